"""Saving a table as text, in the form that it came in."""

import codecs
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from ...errors import InputError
from ...files import replacing
from ...i18n import _
from ...progress import Progress, unwatched
from ..columns import decimal_of
from ..surroundings import Surroundings
from ..table import MARKDOWN, SPACES, Dialect, Row, Table, blanks, empty_last_rows, grid_from, grid_of
from . import markdown
from .cells import Cell, kind_of
from .csv_injection import bare_formulas, unescape_formulas
from .formats import READ_ONLY_SUFFIXES
from .lines import text_of_grid
from .records import Splitter

_CELLS_AT_ONCE = 400_000


def write_table(
    table: Table, path: Path, progress: Progress = unwatched, check: Callable[[Path], None] | None = None
) -> None:
    """`check` is given the draft, and keeps it from replacing the file by raising an error."""
    if path.suffix.lower() in READ_ONLY_SUFFIXES:
        raise InputError(
            _("A workbook or a statistics package's file is never overwritten. Save the table as a CSV file.")
        )
    with replacing(path) as file:
        file.writelines(pieces(table, progress))
        if check:
            file.flush()
            check(Path(file.name))


def in_dialect_for(table: Table, path: Path) -> Table:
    """The table as it should be saved under a new name: a .csv, .tsv or .md name promises that kind of file."""
    separator = table.dialect.separator
    if path.suffix.lower() == ".tsv":
        separator = "\t"
    elif path.suffix.lower() == ".md":
        separator = MARKDOWN
    elif path.suffix.lower() == ".csv" and separator not in (",", ";"):
        separator = ";" if decimal_of(table) in (",", None) else ","  # Between commas, 1,250 would read as 1250.
    if separator == table.dialect.separator:
        return table
    dialect, around = replace(table.dialect, separator=separator, row_names=False), table.surroundings
    if around:
        before, after = (_converted(text, table, dialect) for text in (around.before, around.after))
        if separator == MARKDOWN:  # Only an empty line parts a table from prose.
            before, after = before and before + dialect.newline, after and dialect.newline + after
        around = replace(around, before=before, after=after, rule="|---|" if separator == MARKDOWN else "")
    return replace(table, dialect=dialect, surroundings=around)


def as_saved(table: Table) -> Table:
    """The table with the place that it has in a text file. With no surroundings, it starts at the top left."""
    if table.surroundings:
        return table
    titles = () if table.dialect.separator == MARKDOWN else table.dialect.titles
    return replace(table, dialect=replace(table.dialect, titles=titles, offset=(0, 0), cell_range="", other_blocks=()))


def _converted(text: str, table: Table, dialect: Dialect) -> str:
    """Lines from above or below the table, with another separator. A line of prose becomes one cell."""
    assert table.surroundings
    old, lines = table.dialect.separator, io.StringIO(text, newline="").readlines()
    if dialect.separator == MARKDOWN:
        return text
    rows = []
    for cells, record in Splitter(old, lines).records(lines):
        is_prose = not cells or (old == SPACES and 2 * list(map(kind_of, cells)).count(Cell.VALUE) < len(cells))
        rows.append([record.rstrip("\r\n")] if is_prose else cells)
    grid = grid_of(rows, 1) if old == MARKDOWN else unescape_formulas(grid_of(rows, 1))
    return text_of_grid(grid, dialect, spared=bare_formulas(table.surroundings.as_written))


def clipboard_text(cells: pl.DataFrame | Sequence[Row]) -> str:
    """Cells as a spreadsheet pastes them."""
    grid = cells if isinstance(cells, pl.DataFrame) else grid_of(cells)
    return text_of_grid(grid.fill_null(""), Dialect(separator="\t", newline="\n"))


def pieces(table: Table, progress: Progress = unwatched) -> Iterator[bytes]:
    """The bytes of the file. Without the mark at its start, Excel would not know that it is UTF-8."""
    dialect, around = table.dialect, table.surroundings or Surroundings()
    if dialect.separator != MARKDOWN or dialect.encoding == "utf-8-sig":
        yield codecs.BOM_UTF8
    if dialect.sep_line:
        yield f"sep={dialect.separator}{dialect.newline}".encode()
    if table.surroundings:
        yield around.before.encode()
    elif dialect.separator != MARKDOWN:
        yield text_of_grid(grid_of(dialect.titles, 1), dialect).encode()
    left, right = around.arranged(table.row_ids, dialect.has_header)
    spared, done = bare_formulas(around.as_written), 0
    for grid in _grids(table, max(map(len, left + right), default=0), progress):
        grid = grid_from([*_lines_of(left, done, grid.height), *grid, *_lines_of(right, done, grid.height)])
        if done == 0 and dialect.separator == MARKDOWN:
            yield (text_of_grid(grid.head(1), dialect) + _markdown_rule(table, grid.width)).encode()
            grid, done = grid.slice(1), 1
        yield text_of_grid(grid, dialect, grid.width == table.width == 1, spared).encode()
        done += grid.height
    yield around.after.encode()


def _grids(table: Table, lines_beside: int, progress: Progress) -> Iterator[pl.DataFrame]:
    """The header, and then the rows a piece at a time."""
    if table.dialect.has_header:
        yield grid_of([_header(table)], table.width if lines_beside else 0)
    unused = max(0, empty_last_rows(table.columns) - table.dialect.empty_last_rows)
    grid = table.grid().head(table.height - unused)
    # Another table beside this one keeps its lines, however few rows this has left.
    missing = lines_beside - table.dialect.has_header - grid.height
    if missing > 0:
        grid = pl.concat([grid, pl.DataFrame(dict.fromkeys(grid.columns, blanks(missing)))])
    rows = max(1, _CELLS_AT_ONCE // table.width)
    for start in range(0, grid.height, rows):
        progress(start / grid.height)
        yield grid.slice(start, rows)


def _header(table: Table) -> Row:
    # A column that only a few long lines reach had no cell in the header, and gets none.
    reached = [bool(column.header) or not column.cells.has_nulls() for column in table.columns]
    end = max((at + 1 for at, whole in enumerate(reached) if whole), default=1)
    start = 1 if table.dialect.row_names and end > 1 and not table.headers[0] else 0
    return table.headers[start:end]


def _lines_of(side: list[pl.Series], first: int, count: int) -> list[pl.Series]:
    parts = (cells.slice(first, count) for cells in side)
    return [part.extend_constant(None, count - len(part)) for part in parts]


def _markdown_rule(table: Table, width: int) -> str:
    around = table.surroundings
    if around and not around.rule:
        return ""  # It stands above the rows that were read, or the file has none.
    is_kept = around is not None and len(markdown.cells_of(around.rule)) == width
    return (around.rule if around and is_kept else "|" + "---|" * width) + table.dialect.newline
