"""Cutting text into cells: finding the separator, then reading the text a piece at a time."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

import numpy as np
import polars as pl

from ... import limits
from ...errors import InputError
from ...i18n import _
from ..parse.numbers import unit_of
from ..table import EITHER_COMMA, MARKDOWN, SEPARATORS, SPACES, grid_of
from . import markdown
from .csv_injection import unescape_formulas
from .records import Splitter, UnclosedQuote, usual_width

_PIECE = 2_000_000
_SHORT = 20_000
_THREADS = 2
_CR, _LF = b"\r\n"
SAMPLE = 256_000
HEAD_ROWS = 500
"""How far into a file its table may begin."""
_LONGEST_LINE = 10_000_000
_REGULAR_SEPARATORS = (",", ";", "\t", "|")
_NEARLY_ALL_ROWS = 0.95
_SPACED_NUMBER = 0.8
"""What "0 900" counts for as a number, since it is likelier two cells."""
_MOST_AGAINST_SPACES, _LEAST_AGAINST_SPACES = 0.3, 0.02
"""Spaces also part the words of a sentence, so they lose a tie, and score less where cells are not numbers."""
_LOWEST_SCORE = -0.1
"""With no separator above this, the text is one column."""


def find_separator(sample: str) -> str:
    """The separator that cuts the most lines into the same number of cells, and the most cells into numbers."""
    lines = _first_lines(sample)
    if any(map(markdown.is_rule, lines[1:30])):
        return MARKDOWN
    tried = [separator for separator in SEPARATORS if separator != MARKDOWN and any(map(sample.count, separator))]
    if SPACES not in tried and "\u3000" in sample:
        tried.append(SPACES)
    cuts = {separator: cut for separator in tried if (cut := _Cut(lines, separator)).width > 1}
    if SPACES in cuts and _spaces_are_text(cuts, lines):
        del cuts[SPACES]
    # Chinese commas stand in notes too, so both kinds together must find rows that neither finds alone.
    either, *alone = (cuts[comma].numeric_rows() if comma in cuts else 0 for comma in (EITHER_COMMA, ",", "，"))
    if either <= max(alone) and not _has_chinese_header(lines):
        cuts.pop(EITHER_COMMA, None)
    scores = {separator: score for separator, cut in cuts.items() if (score := cut.score()) > _LOWEST_SCORE}
    return max(scores, key=scores.__getitem__, default=",")


class _Cut:
    """The first lines, cut at one separator."""

    def __init__(self, lines: list[str], separator: str) -> None:
        self._separator = separator
        self.rows = []
        with suppress(UnclosedQuote):  # The sample may end inside a cell.
            for cells, _text in Splitter(separator, lines).records(lines):
                if any(cells):
                    self.rows.append(cells)
        self.width = usual_width(self.rows)
        self.regular = [row for row in self.rows if len(row) == self.width]
        self.uncut = sum(len(row) == 1 for row in self.rows)

    def score(self) -> float:
        """The share of cells that are numbers counts in full; regular rows and stray quotation marks count half."""
        cells = [cell for row in self.regular[-20:] for cell in row[:50]]
        numeric = [cell for cell in cells if unit_of(cell) is not None]
        numbers = sum(_SPACED_NUMBER if re.search(r"\d \d", cell) else 1 for cell in numeric) / len(cells)
        quotes_left = sum('"' in cell for cell in cells) / len(cells)
        score = (len(self.regular) - self.uncut) / len(self.rows) / 2 + numbers - quotes_left / 2
        if self._separator == SPACES:
            score -= min(_MOST_AGAINST_SPACES, 1 + _LEAST_AGAINST_SPACES - numbers)
        return score

    def numeric_rows(self) -> int:
        return sum(any(cell.strip()[-1:].isdigit() for cell in row) for row in self.regular)


def _spaces_are_text(cuts: dict[str, _Cut], lines: list[str]) -> bool:
    """Whether the spaces stand within cells, and not between them."""
    if cuts[SPACES].uncut > len(cuts[SPACES].rows) / 2 or all(map(unit_of, lines[1:20])):
        return True  # One column: under a name of several words, or of cells such as "5 kg".
    # A header and its rows agree on their separator, whatever stands between the spaces of a column of text.
    with_header = [cut for cut in cuts.values() if len(cut.rows[0]) == cut.width]
    is_cut_by_another = any(len(cut.regular) >= _NEARLY_ALL_ROWS * len(cut.rows) for cut in with_header)
    return is_cut_by_another and cuts[SPACES] not in with_header


def _first_lines(text: str) -> list[str]:
    """Without a block of comments, which would outnumber the rows."""
    lines = list(islice(io.StringIO(text[:SAMPLE], newline=""), HEAD_ROWS))
    rows = [line for line in lines if not line.startswith("#")]
    return (rows if len(rows) > 1 else lines)[:200]


def _has_chinese_header(lines: list[str]) -> bool:
    """Whether a header typed with Chinese commas stands right above a row of numbers typed with plain ones."""
    if len(lines) < 2 or "，" not in lines[0] or lines[0].count(",") + lines[0].count("，") != lines[1].count(","):
        return False
    return any(unit_of(cell) == "" for cell in lines[1].split(","))


def splitter_for(sample: str, separator: str) -> Splitter:
    lines = io.StringIO(sample, newline="").readlines()
    if len(sample) >= SAMPLE:
        lines.pop()  # It may be cut short.
    if separator != SPACES:
        del lines[HEAD_ROWS:]
    return Splitter(separator, [line for line in lines if not line.startswith("#")])


@dataclass(frozen=True)
class Piece:
    characters: int
    rows: int


@dataclass(frozen=True, eq=False)
class Grid:
    cells: pl.DataFrame
    as_written: pl.DataFrame
    """The same, with the apostrophes that keep text from running as a formula."""
    pieces: list[Piece]


def read_grid(text: TextIO, splitter: Splitter, report: Callable[[], None]) -> Grid:
    """Every row of the text, read in pieces small enough that progress and Cancel stay prompt."""
    grids, as_written, pieces = [], [], []
    height = width = 0
    for grid, piece in _read_pieces(text, splitter):
        if splitter.separator != MARKDOWN:
            as_written.append(grid)
            if "'" in piece:
                grid = unescape_formulas(grid)
        height, width = height + grid.height, max(width, grid.width)
        limits.check_shape(height, width)
        grids.append(grid)
        pieces.append(Piece(len(piece), grid.height))
        report()
    return Grid(_joined(grids), _joined(as_written), pieces)


def _joined(grids: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(grids, how="diagonal", rechunk=False) if grids else pl.DataFrame()


def _read_pieces(text: TextIO, splitter: Splitter) -> Iterator[tuple[pl.DataFrame, str]]:
    """Each piece's cells and its text. Some pieces are cut into cells while the next is decoded."""
    coming: deque[tuple[str, Future[pl.DataFrame | None]]] = deque()

    def begin(piece: str) -> bool:
        if piece:
            coming.append((piece, threads.submit(_read_regular, piece, splitter.separator)))
        return bool(piece)

    with ThreadPoolExecutor(_THREADS) as threads:
        # Title lines need the tolerant reader, so the first piece is short. In Markdown, only the lines above it tell
        # a row from prose.
        begin(_whole_lines(text, -1 if splitter.separator == MARKDOWN else _SHORT // 2))
        while coming:
            while len(coming) <= _THREADS and begin(_whole_lines(text, _PIECE)):
                pass
            piece, regular = coming.popleft()
            if (grid := regular.result()) is not None:
                yield grid, piece
            elif splitter.separator in _REGULAR_SEPARATORS and '"' not in piece:
                yield from _read_in_parts(piece, splitter)
            else:
                ahead = io.StringIO("".join(later for later, _cells in coming), newline="")
                yield _read_ragged(piece, splitter, lambda: ahead.readline() or text.readline(_LONGEST_LINE))  # noqa: B023
                if ahead.tell():  # A quoted cell ran on into them.
                    coming.clear()
                    begin(ahead.read() or _whole_lines(text, _PIECE))


def _read_in_parts(piece: str, splitter: Splitter) -> Iterator[tuple[pl.DataFrame, str]]:
    """A few odd lines, such as a total and a note, then send only their own part the slow way."""
    start = 0
    while start < len(piece):
        end = piece.find("\n", start + _PIECE // 16) + 1 or len(piece)
        part, start = piece[start:end], end
        grid = _read_regular(part, splitter.separator)
        yield _read_ragged(part, splitter) if grid is None else (grid, part)


def _whole_lines(text: TextIO, size: int) -> str:
    piece, rest = text.read(size), text.readline(_LONGEST_LINE)
    if len(rest) == _LONGEST_LINE:
        raise InputError(_("It is not a table: one line has millions of characters."))
    if rest.endswith("\r"):  # Keeps CR CR LF together.
        rest += text.readline(_LONGEST_LINE)
    return piece + rest


def text_of_rows(text: TextIO, splitter: Splitter, pieces: list[Piece], rows: range) -> str:
    """Some of the rows that `read_grid` gave, exactly as the text has them."""
    found, top = [], 0
    for piece in pieces:
        if top >= rows.stop or not rows:
            break
        written = text.read(piece.characters)
        if rows.start <= top and top + piece.rows <= rows.stop:
            found.append(written.replace("\r\r\n", "\r\n"))
        elif top + piece.rows > rows.start:
            records = islice(splitter.records(_lines(written)), max(0, rows.start - top), rows.stop - top)
            found += (record for _cells, record in records)
        top += piece.rows
    return "".join(found)


def _lines(piece: str) -> io.StringIO:
    return io.StringIO(piece.replace("\r\r\n", "\r\n"), newline="")


def _read_regular(piece: str, separator: str) -> pl.DataFrame | None:
    """The fast way, for a piece whose rows are all as long as each other and quoted by the book."""
    if len(piece) < _SHORT or separator not in _REGULAR_SEPARATORS or piece.startswith("\ufeff"):
        return None
    encoded = piece.encode()
    quoted, codes = b'"' in encoded, np.frombuffer(encoded, np.uint8)
    if quoted or (b"\r" in encoded and np.any(codes.take(np.flatnonzero(codes == _CR) + 1, mode="clip") != _LF)):
        sign = re.escape(separator).replace("\\\t", r"\t")
        cell = rf'(?:"(?:[^"]|"")*"|[^"\r\n{sign}]*)'
        if not pl.Series([piece]).str.contains(rf"^(?:{cell}(?:{sign}|\r?\n))*{cell}$").item():
            return None
    lines = _lines(piece[: piece.find("\n") + 1 if not quoted else 1_000_000])
    width = len(next(csv.reader(lines, delimiter=separator), []))
    limits.check_shape(1, width)
    if width < 2:
        return None
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    try:
        grid = pl.read_csv(encoded, has_header=False, separator=separator, schema=schema, empty_string_is_null=False)
    except pl.exceptions.PolarsError:
        return None
    separators = np.count_nonzero(codes == ord(separator))
    if quoted:
        within = pl.all().str.count_matches(separator, literal=True)
        if any(grid.select(((within >= width - 1) & pl.all().str.contains("\n", literal=True)).any()).row(0)):
            return None  # A cell as long as a row may be rows between two stray quotation marks.
        separators -= sum(grid.select(within.sum()).row(0))
    return grid if separators == grid.height * (width - 1) else None


def _read_ragged(piece: str, splitter: Splitter, next_line: Callable[[], str] = str) -> tuple[pl.DataFrame, str]:
    """The tolerant way, and all the text that it read: a quoted cell may run past the piece's end."""
    taken = [piece]

    def more() -> str:
        taken.append(next_line())
        return taken[-1]

    rows = [cells for cells, _text in splitter.records(_lines(piece), more)]
    limits.check_shape(len(rows), max(map(len, rows), default=0))
    return grid_of(rows, 1), "".join(taken)
