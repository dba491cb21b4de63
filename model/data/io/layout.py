"""Making a table of a block of cells: its titles, its header, and a mark on each row that is no data."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...errors import InputError
from ...i18n import _
from ..table import SPACES, Column, Dialect, Mark, Table, ValueFormat, empty_last_rows, rows_of
from .body import Body, Punctuation
from .cells import cell_at, filled
from .delimited import HEAD_ROWS
from .header import Head, column_names, fills_in, find_header, is_wide, lacks_a_name_for_row_names
from .notes import mark_inner_headings, mark_last_notes
from .totals import mark_totals

_SEARCHED_CELLS, _FEWEST_SEARCHED_ROWS = 50_000, 60
"""The header of a very wide table is looked for in fewer rows, to keep opening it quick."""
_SLIPPED_SHARE, _SLIPPED_ROWS = 0.2, 2
"""More rows that are too long than both of these are no slips: the file writes all its numbers so."""


def lay_out(
    grid: pl.DataFrame, dialect: Dialect, value_format: ValueFormat, header_row: int | None, punctuation: Punctuation
) -> Table:
    """Find the header, name the columns and mark the rows.

    `header_row` counts the grid's rows from 1; 0 means that there is no header, and None leaves it to be found.
    """
    searched = min(HEAD_ROWS, max(_FEWEST_SEARCHED_ROWS, _SEARCHED_CELLS // max(1, grid.width)))
    top = rows_of(grid.head((header_row or 0) + searched))
    if not any(map(filled, top)):
        raise InputError(_("The file is empty."))
    body = Body(top[header_row or 0 :])
    head = _as_told(find_header(top, body, punctuation), header_row)

    header, names, start = head.header, [], head.first_data
    if header is not None:
        dialect = replace(dialect, row_names=lacks_a_name_for_row_names(top[header], body, punctuation))
        if header_row is None and header + 1 < head.first_data and fills_in(top[header + 1], top[header], body):
            header += 1
        names = column_names(top, header, body, dialect)
        dialect = replace(dialect, quotes_row_names=punctuation.has_quoted_rows and not cell_at(names, 0))
        start = header + 1
    cells = grid.slice(start)
    titles = tuple(map(tuple, top[: start if header is None else header]))

    marks = np.zeros(cells.height, np.int8)
    for at in range(start, head.first_data):
        marks[at - start] = Mark.UNITS if is_wide(top[at], body) else Mark.NOTE
    mark_inner_headings(marks, cells, [] if header is None else top[header], body)
    mark_last_notes(marks, cells, body)
    doubted = mark_totals(marks, cells, body, value_format)
    mark_last_notes(marks, cells, body)  # Those between the data and the totals.
    _mark_too_long(marks, cells, len(names) or body.width, dialect.separator)
    if dialect.separator == SPACES:
        _mark_too_short(marks, cells, body.width)

    columns = [Column(cell_at(names, at), column) for at, column in enumerate(cells.get_columns())]
    while len(columns) > max(1, len(names)) and columns[-1].cells.null_count() == cells.height:
        columns.pop()
    dialect = replace(dialect, titles=titles, has_header=header is not None, empty_last_rows=empty_last_rows(columns))
    return replace(Table.new(columns, marks, value_format, dialect), may_be_totals=doubted)


def _as_told(found: Head, header_row: int | None) -> Head:
    """The user's word on the header wins over what was found."""
    if header_row == 0:
        return Head(None, found.first_data if found.header is None else found.header)
    if header_row is None or found.header == header_row - 1:
        return found
    return Head(header_row - 1, header_row)


def _mark_too_short(marks: NDArray[np.int8], cells: pl.DataFrame, width: int) -> None:
    """Between spaces that do not align the columns, nothing says which cell a short line lacks."""
    if 1 < width <= cells.width:
        is_short = cells.to_series(0).is_not_null() & cells.to_series(width - 1).is_null()
        marks[is_short.to_numpy() & (marks == Mark.DATA)] = Mark.TOO_SHORT


def _mark_too_long(marks: NDArray[np.int8], cells: pl.DataFrame, width: int, separator: str) -> None:
    """A number past the header's end means that a separator slipped into the row, as in 1,105 with no quotes."""
    # Where every row has one, the header may just lack a name; but between commas that cannot be told from 55,5.
    if cells.width <= width or not (separator == "," or cells.to_series(width).has_nulls()):
        return
    has_number = cells.to_series(width).str.contains(r"^\s*[-+]?[0-9]").fill_null(False).to_numpy()
    slipped = np.flatnonzero(has_number & (marks == Mark.DATA))
    if len(slipped) > max(_SLIPPED_ROWS, _SLIPPED_SHARE * len(marks)):
        message = _(
            "Row {row} and {count} more have more cells than the header. "
            "A number such as 1,105 must be in quotes, or written as 1105."
        )
        raise InputError(message.format(row=int(slipped[0]) + 1, count=len(slipped) - 1))
    marks[slipped] = Mark.TOO_LONG
