"""A sheet in outline: which cells are blank, values or words, in the rows where anything changes."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...arrays import Indices, Matrix, runs, spread_over
from .cells import kinds_of

_CELLS_AT_EACH_END = 20_000
_FEWEST_END_ROWS, _MOST_END_ROWS = 15, 300
_AROUND_A_CHANGE = np.arange(-3, 4)
"""Three rows on each side show whether a change lasts."""
_WATCHED_COLUMNS = 10
"""A cell is of one of three kinds, and 3¹⁰ patterns fit the 16-bit number that stands for a row."""
_EXAMPLES = 8
"""Of each kind of change, from the start and from the end."""


@dataclass(frozen=True, eq=False)
class Outline:
    """Of a long sheet it keeps both ends and each change. The rows between those are like their neighbours."""

    rows: Indices
    """The row of the sheet that each of its own stands for."""
    cells: NDArray[np.int8]
    """The kind of each cell, as a `Cell`."""
    text: pl.DataFrame
    fields: Indices
    """How many cells each line of a text file has."""

    @classmethod
    def of(cls, grid: pl.DataFrame) -> Outline:
        rows = _telling_rows(grid)
        sample = grid[rows]
        text = pl.concat(sample.get_columns())
        fields = text.is_not_null().to_numpy().reshape(grid.width, -1).sum(axis=0)
        return cls(rows, kinds_of(text).reshape(grid.width, -1).T, sample, fields)

    def line(self, row: int, left: int, right: int) -> list[str]:
        return [(cell or "").strip() for cell in self.text.row(row)[left:right]]

    def numbers(self, rows: list[int], columns: Indices) -> Matrix:
        """Those of the rows that have a plain number of a sane size in each of the columns."""
        values = self.text[rows, columns.tolist()].cast(pl.Float64, strict=False).to_numpy()
        return np.asarray(values[(np.abs(values) < 1e100).all(axis=1)]) if len(columns) else np.zeros((0, 0))


def _telling_rows(grid: pl.DataFrame) -> Indices:
    """All the rows of a short sheet. Of a long one, both ends and the rows around each change."""
    end = min(_MOST_END_ROWS, max(_FEWEST_END_ROWS, _CELLS_AT_EACH_END // grid.width))
    if grid.height <= 3 * end:
        return np.arange(grid.height)
    ends = np.r_[:end, grid.height - end : grid.height]
    changes = np.union1d(_changes(grid), _edges(grid, ends))
    around = changes[spread_over(len(changes), end), None] + _AROUND_A_CHANGE
    return np.union1d(ends, around.clip(0, grid.height - 1))


def _changes(grid: pl.DataFrame) -> Indices:
    """Some rows of each way in which a row differs from the one above, judged by its cells' first characters."""
    look = pl.lit(0, pl.UInt16)
    for at in _watched_columns(grid):
        cell = pl.nth(at)
        # 0 for a blank, 1 for a digit or a sign, and 2 for a letter: those come after ":" in the alphabet.
        look = look * 3 + ((cell >= ":").cast(pl.UInt8) + (cell.str.len_bytes() > 0).cast(pl.UInt8)).fill_null(0)
    looks = grid.lazy().select(look).collect(engine="streaming").to_series().to_numpy()
    rows = np.flatnonzero(looks[1:] != looks[:-1]) + 1
    changes = pl.DataFrame({"row": rows, "from": looks[rows - 1], "to": looks[rows]})
    examples = changes.group_by("from", "to").agg(pl.col("row").head(_EXAMPLES), last=pl.col("row").tail(_EXAMPLES))
    return np.array([row for name in ("row", "last") for kind in examples[name] for row in kind], np.intp)


def _watched_columns(grid: pl.DataFrame) -> list[int]:
    """The first two and the last of each group of columns that holds something far down the sheet."""
    sample = grid[spread_over(grid.height, 12)[1:-1]]
    filled = np.array(sample.select((pl.all().str.len_bytes() > 0).any()).row(0))
    watched = [at for group in runs(filled) for at in (*group[:2], group[-1])]
    return list(dict.fromkeys(watched or [0]))[:_WATCHED_COLUMNS]


def _edges(grid: pl.DataFrame, ends: Indices) -> Indices:
    """The first and the last filled row of each column that does not run the whole length."""
    last = grid.slice(max(0, grid.height - 5))
    blank = (pl.all().fill_null("") == "").all()
    short = np.logical_or(
        grid[ends[len(ends) // 2 - 5 : len(ends) // 2]].select(blank).row(0), last.select(blank).row(0)
    )
    edges = []
    for at in np.flatnonzero(short).tolist():
        filled = (grid.to_series(at).str.len_bytes() > 0).arg_true()
        edges += [*filled.head(1), *filled.tail(1)]
    return np.array(edges, np.intp)
