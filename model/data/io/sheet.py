"""All the cells of a file or of one of its sheets, and the way from those to the table among them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from ...errors import InputError
from ...i18n import _, listing
from ..surroundings import NO_LINE, Surroundings
from ..table import MARKDOWN, Column, Dialect, Mark, Table, rows_of
from .blocks import Block, find_blocks, main_block, markdown_blocks
from .body import Punctuation
from .cell_range import CellRange
from .layout import lay_out
from .lines import text_of_grid
from .markdown import is_rule
from .neighbours import side_columns
from .options import ReadOptions


@contextmanager
def decoding(encoding: str) -> Iterator[None]:
    """Refuse an encoding that is unknown, or that the text is not in."""
    try:
        yield
    except LookupError as error:
        raise InputError(_("{encoding} is not the name of an encoding.").format(encoding=encoding)) from error
    except UnicodeError as error:
        message = _("It is not all {encoding} text: it is damaged, or needs another encoding.")
        raise InputError(message.format(encoding=encoding)) from error


@dataclass(frozen=True, eq=False)
class Sheet:
    grid: pl.DataFrame
    """Text. Every cell has the position that it has in the file."""
    dialect: Dialect
    text_of: Callable[[range], str] | None = None
    """Some rows exactly as a text file has them."""
    has_quoted_rows: bool = False
    is_data_set: bool = False
    """Whether its first row is known to be the header, and all the others to be data."""
    columns: tuple[Column, ...] = ()
    """Those of a data set, with what its file says of each."""
    as_written: pl.DataFrame = field(default_factory=pl.DataFrame)
    """See `Surroundings`."""

    @cached_property
    def blocks(self) -> list[Block]:
        if self.is_data_set and not self.grid.is_empty():
            return [Block(CellRange(0, 0, *self.grid.shape), 0, 0, self.grid.height - 1, self.grid.width, False)]
        if self.dialect.separator == MARKDOWN:
            return markdown_blocks(self.grid)
        return find_blocks(self.grid, self._punctuation)

    @property
    def _punctuation(self) -> Punctuation:
        return Punctuation(self.dialect.separator, self.has_quoted_rows)

    def table(self, options: ReadOptions) -> Table:
        if not self.blocks:
            raise InputError(_("The file is empty."))
        if self.is_data_set and options.cell_range is None:
            columns = self.columns or [Column(cells[0], cells.slice(1)) for cells in self.grid]
            return Table.new(columns, None, options.value_format, self.dialect)
        header_row = options.header_row
        if header_row and header_row > self.grid.height:
            raise InputError(
                _("There is no row {row}: the file has {count}.").format(row=header_row, count=self.grid.height)
            )
        area, title_top = self._area(options)
        if header_row:
            header_row -= area.top
        cells = self.grid[area.top : area.bottom, area.left : area.right]
        table = lay_out(cells, self.dialect, options.value_format, header_row, self._punctuation)
        titles = (*map(tuple, rows_of(self.grid[title_top : area.top, area.left : area.right])), *table.dialect.titles)
        own = replace(area, top=title_top + len(titles))
        others = tuple(str(block.cells) for block in self.blocks if not block.cells.overlaps(own))
        dialect = replace(table.dialect, titles=titles, offset=(title_top, area.left), other_blocks=others)
        table = replace(table, dialect=dialect, surroundings=self._surroundings(own, title_top, table))
        if others or options.cell_range:
            table = replace(table, dialect=replace(dialect, cell_range=str(range_of(table))))
        return table

    def _area(self, options: ReadOptions) -> tuple[CellRange, int]:
        """The cells to look for the header and the rows in, and the row where titles begin."""
        if options.cell_range:
            area = self._within_the_sheet(options.cell_range)
            if options.header_row and not area.top < options.header_row <= area.bottom:
                raise InputError(_("Row {row} is outside {range}.").format(row=options.header_row, range=area))
            return area, area.top
        candidates = self.blocks
        if options.header_row:
            below = [block for block in self.blocks if block.cells.bottom >= options.header_row] or self.blocks[-1:]
            candidates = [block for block in below if block.cells.top < below[0].cells.bottom]
        block = main_block(candidates)
        area = replace(block.cells, top=block.search_top)
        if options.header_row:
            area = replace(area, top=min(area.top, options.header_row - 1), bottom=max(area.bottom, options.header_row))
        return self._with_its_margins(area, block.cells.top), min(block.title_top, area.top)

    def _within_the_sheet(self, wanted: CellRange) -> CellRange:
        area = replace(wanted, bottom=min(wanted.bottom, self.grid.height), right=min(wanted.right, self.grid.width))
        if not any(block.cells.overlaps(area) for block in self.blocks):
            places = listing(str(block.cells) for block in self.blocks)
            raise InputError(
                _("There is no table in {range}. The blocks are: {blocks}.").format(range=wanted, blocks=places)
            )
        return area

    def _with_its_margins(self, area: CellRange, header: int) -> CellRange:
        """A text file's empty columns and last rows are the table's own, unless another block needs the room."""
        if self.dialect.sheets:
            return area
        if self.dialect.separator == MARKDOWN:
            return replace(area, right=self.grid.width)

        def is_free(left: int, right: int) -> bool:
            margin = replace(area, left=left, right=right)
            is_taken = any(block.cells.overlaps(margin) for block in self.blocks)
            return not is_taken and _is_blank(self.grid[header : area.bottom, left:right])

        if is_free(0, area.left):
            area = replace(area, left=0)
        if is_free(area.right, self.grid.width):
            area = replace(area, right=self.grid.width)
        if _is_blank(self.grid[area.bottom :]):
            area = replace(area, bottom=self.grid.height)
        return area

    def _room_under(self, own: CellRange) -> int:
        """How many rows a table can gain before it pushes lines into a longer block beside it."""
        beside = [block.cells.bottom for block in self.blocks if block.cells.top < own.bottom < block.cells.bottom]
        under = self.grid[own.bottom : max(beside, default=0), own.left : own.right]
        if under.is_empty():
            return 0
        is_free = under.select(pl.all_horizontal(pl.all().eq_missing(""))).to_series().to_numpy()
        return len(is_free) if is_free.all() else max(0, int(is_free.argmin()) - 1)

    def _surroundings(self, own: CellRange, title_top: int, table: Table) -> Surroundings | None:
        """None where there is no text to keep as it was, and no cell but the table's and its titles'."""
        if self.text_of is None and self._is_alone(replace(own, top=title_top)):
            return None
        text_of = self.text_of or (lambda rows: text_of_grid(self.grid[rows.start : rows.stop], self.dialect))
        has_header = table.dialect.has_header
        own = replace(own, bottom=own.bottom + self._room_under(own))
        rule = text_of(range(own.top, own.top + 1)).splitlines()[-1] if self.dialect.separator == MARKDOWN else ""
        return Surroundings(
            before=text_of(range(own.top)),
            after=text_of(range(own.bottom, self.grid.height)),
            left=side_columns(self.grid, self.blocks, own, range(own.left)),
            right=side_columns(self.grid, self.blocks, own, range(own.right, self.grid.width)),
            header_line=0 if has_header else NO_LINE,
            row_lines=table.row_ids + has_header,
            own_lines=table.height + has_header,
            rule=rule if is_rule(rule) else "",
            as_written=self.as_written,
        )

    def _is_alone(self, own: CellRange) -> bool:
        grid = self.grid
        return all(map(_is_blank, (grid[: own.top], grid[own.bottom :], grid[:, : own.left], grid[:, own.right :])))


def range_of(table: Table) -> CellRange:
    """Where a table that has just been read stands in its sheet: its header and its rows of data."""
    dialect = table.dialect
    top, left = dialect.offset[0] + len(dialect.titles), dialect.offset[1]
    data = np.flatnonzero(table.marks[: table.height - dialect.empty_last_rows] == Mark.DATA)
    rows = dialect.has_header + (int(data[-1]) + 1 if len(data) else 0)
    used = [at for at, column in enumerate(table.columns) if column.header or (column.cells != "").any()] or [0]
    return CellRange(top, left + used[0], top + max(1, rows), left + used[-1] + 1)


def _is_blank(cells: pl.DataFrame) -> bool:
    return cells.is_empty() or not any(cells.select((pl.all().str.strip_chars() != "").any()).row(0))
