"""The columns that identify the units of a series with several rows a period, such as a store, or a store's product."""

from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np
import polars as pl

from ..arrays import Indices, Matrix, Vector
from ..data.field import Field
from ..data.series import Clock
from ..data.table import Kind

_MAX_CANDIDATE_COUNT = 8
_MAX_KEY_LENGTH = 3
_MAX_DUPLICATE_FRACTION = 0.02
_MIN_FILLED_FRACTION = 0.25
"""Of all pairs of a period and a unit. It also bounds the panel's memory by four times the rows."""
_MIN_ROWS_PER_UNIT = 3


@dataclass(frozen=True, eq=False)
class PanelUnits:
    columns: tuple[tuple[Field, pl.Series], ...]
    """The key's columns, each with its cells."""
    example_rows: Indices
    """One table row for each unit."""
    cell_indices: Indices
    """For each row, its flat index in a matrix with a row for each period and a column for each unit."""
    periods: Indices
    """Those that have a row, ascending."""

    @classmethod
    def find(cls, clock: Clock, rows: Indices, periods: Indices) -> PanelUnits | None:
        """Return the shortest key that is unique within a period and recurs across periods, if there is one."""
        distinct_periods, period_indices, row_counts = np.unique(periods, return_inverse=True, return_counts=True)
        if row_counts.max() < 2:
            return None
        max_unit_count = min(len(rows) / _MIN_ROWS_PER_UNIT, len(rows) / len(distinct_periods) / _MIN_FILLED_FRACTION)
        candidates = []
        for column in sorted(clock.label_columns, key=lambda column: column[0].contents.kind is Kind.NUMBER):
            labels = _read_labels(*column, rows)
            if 1 < labels.n_unique() <= max_unit_count:
                candidates.append((column, labels))
            if len(candidates) == _MAX_CANDIDATE_COUNT:
                break
        largest_period = period_indices == row_counts.argmax()
        for key in chain.from_iterable(combinations(candidates, length + 1) for length in range(_MAX_KEY_LENGTH)):
            frame = pl.DataFrame({str(index): labels for index, (_column, labels) in enumerate(key)})
            if frame.filter(largest_period).n_unique() < row_counts.max() / 2:  # A fast rejection.
                continue
            ranks = frame.select(pl.struct(pl.all()).rank("dense")).to_series().to_numpy()
            _ranks, first_indices, units = np.unique(ranks, return_index=True, return_inverse=True)
            if len(first_indices) > max_unit_count:
                continue
            cell_indices = period_indices * len(first_indices) + units
            if np.count_nonzero(np.bincount(cell_indices)) >= (1 - _MAX_DUPLICATE_FRACTION) * len(rows):
                return cls(
                    tuple(column for column, _labels in key), rows[first_indices], cell_indices, distinct_periods
                )
        return None

    def build_matrix(self, values: Vector) -> Matrix:
        """Return the rows' `values` with a row for each period and a column for each unit, and NaN where missing."""
        shape = len(self.periods), len(self.example_rows)
        counts = np.bincount(self.cell_indices, minlength=shape[0] * shape[1])
        sums = np.bincount(self.cell_indices, values, len(counts))
        return np.asarray(sums / np.where(counts, counts, np.nan)).reshape(shape)

    def format_unit(self, unit_index: int) -> str:
        """Return a unit's name, such as "store C"."""
        row = int(self.example_rows[unit_index])
        return " / ".join(f"{field.name} {(cells[row] or '').strip()}" for field, cells in self.columns)


def _read_labels(field: Field, cells: pl.Series, rows: Indices) -> pl.Series:
    return cells.gather(rows) if field.contents.kind is Kind.TEXT else pl.Series(field.contents.values[rows])
