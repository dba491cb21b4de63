"""Marking the lines of prose among and under a table's rows."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...arrays import Indices
from ..table import Mark, Row, rows_of
from .body import Body
from .cells import Cell, cell_at, filled, kind_at, kind_of

_MOST_NOTES = 40
_MOST_HEADINGS = 2000


def mark_last_notes(marks: NDArray[np.int8], cells: pl.DataFrame, body: Body) -> None:
    """Mark the lines of prose under the last row of data."""
    if not body.value_columns:
        return
    for at, row in reversed(last_rows(cells, _MOST_NOTES).items()):
        if filled(row) and not marks[at]:
            if not _is_note(row, body):
                return
            marks[at] = Mark.NOTE


def last_rows(cells: pl.DataFrame, count: int) -> dict[int, Row]:
    """The last rows, by position. They end with the last row that has any text."""
    for end in range(cells.height, 0, -count):
        rows = rows_of(cells[max(0, end - count) : end])
        if empty := next((at for at, row in enumerate(reversed(rows), 1) if filled(row)), 0):
            end -= empty - 1
            start = max(0, end - count)
            return dict(enumerate(rows_of(cells[start:end]), start))
    return {}


def mark_inner_headings(marks: NDArray[np.int8], cells: pl.DataFrame, header: Row, body: Body) -> None:
    """Mark where two blocks were joined: a repeated header, and a title that it or an empty row sets off."""
    headers = _repeats_of(header, cells)
    marks[headers] = Mark.NOTE
    if len(body.value_columns) < 2 or body.value_columns[-1] >= cells.width:
        return
    is_blank = cells.to_series(body.value_columns[-1]).str.len_bytes().fill_null(0) == 0
    blank = is_blank.arg_true().head(_MOST_HEADINGS).to_numpy()
    rows = dict(zip(blank.tolist(), rows_of(cells[blank]), strict=True))
    for at, row in rows.items():
        is_set_off = (at - 1 in rows and (not filled(rows[at - 1]) or marks[at - 1] == Mark.NOTE)) or at + 1 in headers
        if is_set_off and filled(row) == 1 and Cell.WORDS in map(kind_of, row) and not marks[at]:
            marks[at] = Mark.NOTE


def _repeats_of(header: Row, cells: pl.DataFrame) -> Indices:
    """The rows that have the header's text in every cell."""
    at = next((at for at, name in enumerate(header[:2]) if kind_of(name) is Cell.WORDS), None)
    if at is None:
        return np.arange(0)
    rows = (cells.to_series(at) == header[at]).arg_true().to_numpy()
    is_header = pl.all_horizontal(pl.nth(at).fill_null("") == cell_at(header, at) for at in range(cells.width))
    return rows[cells[rows].select(is_header).to_series().to_numpy()] if len(rows) else rows.astype(np.intp)


def _is_note(row: Row, body: Body) -> bool:
    """One marker in several columns, as in 9, 19.3, n.d., n.d., n.d., does not make a row prose."""
    values, _labels = body.values_and_labels(row)
    words = {cell_at(row, at).strip() for at in body.value_columns if kind_at(row, at) is Cell.WORDS}
    if values:
        return len(words) > values
    return bool(words) or (filled(row) == 1 and Cell.WORDS in map(kind_of, row))
