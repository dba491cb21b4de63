"""Finding a sheet's blocks: its table, and whatever else stands beside, above or below it.

Blocks are parted by empty columns, by a new header, or by empty rows or a change in the number of fields where the rows
that follow are of another kind. Rows of the same kind, under no header or the same one, continue the table, unless
their title or their numbers show them to be its fitted values.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ...arrays import Mask, Matrix, runs
from .body import Body, Punctuation
from .cell_range import CellRange
from .cells import Cell
from .header import find_header, is_plainly_a_header
from .outline import Outline
from .strips import cut_at_empty_columns, cut_at_results
from .summaries import REGRESSION_OUTPUT, names_a_result

_DERIVED = re.compile(
    r"\b(fit(s|ted)?|predict\w*|forecasts?|projections?|projected|residuals?|estimate[sd]|trend ?line|extrapolat\w*)\b"
    r"|拟合|擬合|预测|預測|残差|殘差|估计值",
    re.IGNORECASE,
)
_YEAR = r"(19|20)[0-9]{2}"
_PERIODS = (_YEAR, _YEAR + r"[-/.]?(0[1-9]|1[0-2])", _YEAR + r"[-/.]?[01][0-9][-/.]?[0-3][0-9]")
_SAMPLE = 30
_MOST_TITLES = 400
_FEWEST_ROWS = 3
"""Fewer may be odd rows of another table, so they show neither a table of their own nor a lasting change."""
_LONGEST_TITLE_LIST = 9
_OUTPUT_HEADING_ROWS = 6
"""A regression tool's heading stands this near to its first figure."""
_DEEPEST_NESTING = 3
_ABOUT_AS_LARGE = 0.8
_ONE_COLUMN_OF_VALUES, _ONE_COLUMN, _OUTPUT = 4, 10, 1e9
"""How many times less such a block's rows count than those of a table that can be fitted."""
_ON_THE_LINE = 0.1
"""Of the scatter about a table's fit. Rows that all lie nearer than this were worked out from it."""


@dataclass(frozen=True)
class Block:
    cells: CellRange
    """From its header to its last row."""
    search_top: int
    """The header is looked for from this row down."""
    title_top: int
    data_rows: int
    value_columns: int
    is_output: bool
    """Whether it is part of what a spreadsheet's regression tool writes."""
    is_results: bool = False
    """Whether it is that, or a list of labelled figures such as a slope and an intercept."""
    names: tuple[str, ...] = ()
    """Its header, in lower case, if it has one."""
    first_data: int = 0

    @property
    def weight(self) -> float:
        """How likely it is to be the table that the sheet is for."""
        weight = float(self.data_rows)
        if self.value_columns < 2:
            weight /= _ONE_COLUMN_OF_VALUES if self.cells.right - self.cells.left > 1 else _ONE_COLUMN
        return weight / _OUTPUT if self.is_output else weight


def find_blocks(grid: pl.DataFrame, punctuation: Punctuation) -> list[Block]:
    """A sheet's blocks, from the top left. There is none only in a sheet that is empty."""
    if grid.is_empty():
        return []
    outline = Outline.of(grid)
    blocks = _blocks_in(outline, CellRange(0, 0, *outline.cells.shape), punctuation, depth=0)
    return sorted(blocks, key=lambda block: block.cells)


def markdown_blocks(grid: pl.DataFrame) -> list[Block]:
    """Markdown marks its tables itself. One that is waiting to be filled in counts for more than one of words."""
    blocks = []
    for rows in runs(grid.to_series().is_not_null().to_numpy()) if grid.width else []:
        cells = Outline.of(grid[rows.start : rows.stop])
        body = cells.cells[1:]
        value_columns = int((body == Cell.VALUE).any(axis=0).sum())
        data_rows = len(rows) if value_columns else int(not body.any())
        area = CellRange(rows.start, 0, rows.stop, int(cells.fields.max()))
        blocks.append(Block(area, rows.start, rows.start, data_rows, value_columns, is_output=False))
    return blocks


def main_block(blocks: list[Block]) -> Block:
    """The first of those that are about as large as any, and the leftmost of such that stand side by side."""
    heaviest = max(block.weight for block in blocks)
    large = [block for block in blocks if block.weight >= _ABOUT_AS_LARGE * heaviest]
    beside = [block for block in large if block.cells.top < large[0].cells.bottom]
    return min(beside, key=lambda block: block.cells.left)


def _blocks_in(outline: Outline, area: CellRange, punctuation: Punctuation, depth: int) -> Iterator[Block]:
    """Cut an area of the outline into strips, each strip into parts, and those into strips again."""
    for strip in (piece for whole in cut_at_empty_columns(outline, area) for piece in cut_at_results(outline, whole)):
        stack = _Stack(outline, strip, punctuation)
        parts = stack.parts()
        for part in parts:
            rows = replace(strip, top=part.title_top, bottom=part.bottom)
            if len(parts) > 1 and depth < _DEEPEST_NESTING and len(cut_at_empty_columns(outline, rows)) > 1:
                yield from _blocks_in(outline, rows, punctuation, depth + 1)
            else:
                yield stack.block(part)


def _lie_on_the_fit(rows: Matrix, table: Matrix) -> bool:
    """Whether the rows' last column is what the table's least-squares fit predicts. An exact fit tells nothing."""
    if table.shape[1] < 2 or len(table) < table.shape[1] + 2 or len(rows) < _FEWEST_ROWS:
        return False
    with np.errstate(all="ignore"):
        x, new_x = (np.column_stack([each[:, :-1], np.ones(len(each))]) for each in (table, rows))
        coefficients = np.linalg.lstsq(x, table[:, -1])[0]
        scatter = np.std(table[:, -1] - x @ coefficients)
        is_exact = scatter < 1e-6 * table[:, -1].std()
        return bool(not is_exact and np.abs(rows[:, -1] - new_x @ coefficients).max() < _ON_THE_LINE * scatter)


@dataclass
class _Part:
    """A block in the making."""

    title_top: int
    search_top: int
    header: int | None
    data: list[int]
    bottom: int

    @property
    def top(self) -> int:
        return self.data[0] if self.header is None else self.header


class _Stack:
    """The rows of one strip, which may hold several blocks one above the other."""

    def __init__(self, outline: Outline, area: CellRange, punctuation: Punctuation) -> None:
        self._punctuation = punctuation
        self._outline = outline
        self._area = area
        self._cells = outline.cells[:, area.left : area.right]
        self._filled = np.count_nonzero(self._cells != Cell.BLANK, axis=1)

    def parts(self) -> list[_Part]:
        """Go down the runs of data. Each either continues the last table or begins a part of its own."""
        parts: list[_Part] = []
        table = 0  # The part that later rows may continue, even past a few odd ones.
        for run in self._data_runs():
            above = range(parts[-1].bottom if parts else self._area.top, run.start)
            is_parted = not parts or not above or any(self._filled[row] < 2 for row in above)
            header = self._header(above, run, is_parted, is_first=not parts)
            data = [row for row in run if header is None or row > header]
            may_continue = parts and not (is_parted and self._is_derived(parts[table], above, header, data))
            if may_continue and self._continues(parts[table], header, data, is_parted, is_next=table + 1 == len(parts)):
                del parts[table + 1 :]
                parts[table].data += data
                parts[table].bottom = run.stop
            else:
                top = next(row for row in (*above[-_MOST_TITLES:], run.start) if self._filled[row])
                self._add(_Part(top, top, header, data, run.stop), parts)
                if header is not None or len(data) >= _FEWEST_ROWS or table >= len(parts):
                    table = len(parts) - 1
        return self._with_their_notes(parts)

    def _add(self, part: _Part, parts: list[_Part]) -> None:
        """Append a part. It takes in the one above, if that is only its title."""
        if parts and self._is_title(parts[-1], part):
            titles = parts.pop()
            part.title_top = titles.title_top
            if titles.header is None and titles.data == [part.search_top - 1]:  # A row of years above the header.
                part.search_top = titles.search_top
        parts.append(part)

    def block(self, part: _Part) -> Block:
        rows, left = self._outline.rows, self._area.left
        columns = np.flatnonzero((self._cells[part.top : part.bottom] != Cell.BLANK).any(axis=0)) + left
        cells = CellRange(int(rows[part.top]), int(columns[0]), int(rows[part.bottom - 1]) + 1, int(columns[-1]) + 1)
        labels = [
            cell for row in range(part.title_top, part.data[0] + 1)[-_OUTPUT_HEADING_ROWS:] for cell in self._line(row)
        ]
        skipped = rows[part.data[-1]] - rows[part.data[0]] - (part.data[-1] - part.data[0])
        is_output = any(map(REGRESSION_OUTPUT.fullmatch, labels))
        first = int(columns[0]) - left
        are_results = [names_a_result(self._line(row)[first]) for row in part.data[:_SAMPLE]]
        return Block(
            cells,
            search_top=int(rows[part.search_top]),
            title_top=int(rows[part.title_top]),
            data_rows=int(len(part.data) + skipped),
            value_columns=int(self._value_columns(part.data).sum()),
            is_output=is_output,
            is_results=is_output or (len(columns) > 1 and 2 * sum(are_results) >= len(are_results)),
            names=() if part.header is None else tuple(self._names(part.header)[first:]),
            first_data=int(rows[part.data[0]]),
        )

    def _data_runs(self) -> Iterator[range]:
        """Unbroken rows that hold values, cut again where the number of fields changes and stays changed."""
        top, fields = self._area.top, self._outline.fields
        for run in runs((self._cells[top : self._area.bottom] == Cell.VALUE).any(axis=1)):
            start, stop = top + run.start, top + run.stop
            for row in (np.flatnonzero(np.diff(fields[start:stop])) + start + 1).tolist():
                first, end = row - _FEWEST_ROWS, row + _FEWEST_ROWS
                if start <= first and end <= stop and np.ptp(fields[first:row]) == np.ptp(fields[row:end]) == 0:
                    yield range(start, row)
                    start = row
            yield range(start, stop)

    def _line(self, row: int) -> list[str]:
        return self._outline.line(row, self._area.left, self._area.right)

    def _value_columns(self, rows: list[int] | range) -> Mask:
        cells = self._cells[list(rows[-_SAMPLE:])]
        return np.asarray((cells == Cell.VALUE).sum(axis=0) > (cells == Cell.WORDS).sum(axis=0))

    def _header(self, above: range, run: range, is_parted: bool, is_first: bool) -> int | None:
        """The row that heads a run of data: one of those above it, or its own first, as a row of years is."""
        titles = [row for row in above[-_MOST_TITLES:] if self._filled[row]]
        if not titles and (len(run) < _FEWEST_ROWS or not is_parted):
            return None
        rows = [*titles, *run[:_SAMPLE]]
        left, right, fields = self._area.left, self._area.right, self._outline.fields
        lines = [self._outline.line(row, left, min(right, int(fields[row]))) for row in rows]  # A short one stays so.
        body = Body(lines[len(titles) :])
        at = find_header(lines, body, self._punctuation).header
        if at is None or rows[at] > run.start or (rows[at] == run.start and len(run) < _FEWEST_ROWS):
            return None
        if is_first and rows[at] < run.start:
            return rows[at]
        return rows[at] if (is_parted or len(run) > 1) and is_plainly_a_header(lines[at], body, is_parted) else None

    def _is_derived(self, part: _Part, above: range, header: int | None, data: list[int]) -> bool:
        """Whether rows under a table are worked out from it: their title says so, or they lie on its fitted line."""

        def say_so(rows: range) -> bool:
            titles = (self._line(row) for row in rows[-_SAMPLE:] if row != header and self._filled[row] == 1)
            return any(_DERIVED.search(" ".join(title)) for title in titles)

        if say_so(above) and not say_so(range(part.title_top, part.top)):
            return True
        if len(data) < _FEWEST_ROWS:
            return False
        columns = np.flatnonzero(self._value_columns(part.data)) + self._area.left
        return _lie_on_the_fit(self._outline.numbers(data, columns), self._outline.numbers(part.data, columns))

    def _continues(self, part: _Part, header: int | None, data: list[int], is_parted: bool, is_next: bool) -> bool:
        """Whether rows of data go on with a part. `is_next` says that no other part stands between them."""
        if header is not None:
            repeats = part.header is not None and self._names(header) == self._names(part.header)
            return repeats and is_next and self._has_same_periods(part.data, data)
        if not is_parted:
            return is_next
        cells, values = self._cells[data[:_SAMPLE]], self._value_columns(part.data)
        is_unused = (self._cells[part.data[-_SAMPLE:]] == Cell.BLANK).all(axis=0)
        is_waiting = is_unused & (self._cells[part.top] != Cell.BLANK)
        words = np.count_nonzero(cells[:, values] == Cell.WORDS)
        numbers = np.count_nonzero(cells[:, values | is_waiting] == Cell.VALUE)
        if words >= numbers or (not is_next and 2 * numbers <= len(cells) * values.sum()):
            return False
        return self._has_same_columns(part, data) and self._has_same_periods(part.data, data)

    def _names(self, header: int) -> list[str]:
        return [name.casefold() for name in self._line(header)]

    def _has_same_columns(self, part: _Part, data: list[int]) -> bool:
        """Whether rows fill a part's columns. They may lack the last, or have a thousands mark slip past it."""
        used = (self._cells[[part.top, *part.data[-_SAMPLE:]]] != Cell.BLANK).any(axis=0)
        cells = self._cells[data[:_SAMPLE]]
        beyond = np.flatnonzero(~used & (cells == Cell.VALUE).all(axis=0))
        if len(beyond):
            return all(re.fullmatch(r"[0-9]{3}(\.[0-9]+)?", self._line(row)[beyond[0]]) for row in data[:_SAMPLE])
        last = np.flatnonzero((cells != Cell.BLANK).any(axis=0))[-1]
        lacking = int(self._value_columns(part.data)[last + 1 :].sum())
        return len(data) < 2 or lacking < 2

    def _has_same_periods(self, upper: list[int], lower: list[int]) -> bool:
        """Whether both begin with the same kind of period. Years under months are another table."""
        if min(len(upper), len(lower)) < 2:
            return True
        periods = [
            {pattern for pattern in _PERIODS if all(re.fullmatch(pattern, self._line(row)[0]) for row in rows)}
            for rows in (upper[-3:], lower[:3])
        ]
        return not all(periods) or periods[0] == periods[1]

    def _is_title(self, upper: _Part, lower: _Part) -> bool:
        """Whether the upper part is only lines such as "Year, 2026" above a table."""
        if len(upper.data) >= len(lower.data):
            return False
        is_short_list = upper.header is None and len(upper.data) <= _LONGEST_TITLE_LIST
        return len(upper.data) == 1 or (is_short_list and int(self._value_columns(upper.data).sum()) < 2)

    def _with_their_notes(self, parts: list[_Part]) -> list[_Part]:
        """The rows of words right under the last part are its notes. Without any values, all rows are one part."""
        filled = [row for row in range(self._area.top, self._area.bottom) if self._filled[row]]
        if not parts:
            return [_Part(filled[0], filled[0], None, filled, filled[-1] + 1)]
        last = parts[-1]
        while last.bottom < self._area.bottom and self._filled[last.bottom]:
            last.bottom += 1
        rest = [row for row in filled if row > last.bottom]
        if len(rest) > 1 and np.any(self._cells[rest] == Cell.GAP):  # Rows that lack all their values.
            last.bottom = rest[-1] + 1
        return parts
