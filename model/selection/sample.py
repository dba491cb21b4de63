"""The rows that a search learns from, and the folds that it is judged on."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Indices, Mask, Vector, holds, sampled
from ..data.field import Field
from ..data.table import Kind
from ..training.groups import Groups
from .folds import Fold, Folds

_MOST_ROWS = 8000
_MOST_VALUES = 8_000_000
"""Of all the factors together. These two bound a search's time and memory."""
_LATE_FOLDS = 3
"""With much less of a series than it really has, the search would seem worse than it is."""
_FEWEST_EARLIER_ROWS = 4
"""Fewer leave nothing to judge a line by, once one of them is left out."""


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Indices
    """Of the table. Folds and pools count from the first of these."""
    y: Vector
    is_random: Mask
    """False for a row that was added for being extreme. It would bias an estimate of the error."""
    folds: list[Fold]
    is_series: bool
    groups: Groups | None = None
    """Of these rows, if the search is judged on unseen ones."""

    @classmethod
    def of(cls, usable: Indices, y: Vector, fields: list[Field], time: Field | None) -> Sample:
        """Of a large table: rows at random, and each column's extremes, where a term that runs wild shows it."""
        drawn = sampled(usable, min(_MOST_ROWS, _MOST_VALUES // _values_in_a_row(len(fields))))
        added = np.setdiff1d(_extremes(fields, usable), drawn) if len(drawn) < len(usable) else drawn[:0]
        rows = np.sort(np.concatenate([drawn, added]))
        return cls(rows, y[rows], holds(drawn, rows), _folds(rows, time), is_series=time is not None)

    def in_groups(self, groups: Groups) -> Sample:
        return replace(self, folds=list(Folds.by_group(groups.codes)), is_series=False, groups=groups)


def _values_in_a_row(columns: int) -> int:
    """About how many factors there will be: 40 a column, until the columns must share their knots."""
    return min(40 * columns + 1, 1500 + 6 * columns)


def _extremes(fields: list[Field], rows: Indices) -> Indices:
    """The rows with each numeric column's lowest and highest value."""
    columns = (field.contents.values[rows] for field in fields if field.contents.kind is Kind.NUMBER)
    ends = [end(values) for values in columns if not np.isnan(values).all() for end in (np.nanargmin, np.nanargmax)]
    return rows[np.array(ends, np.intp)]


def _folds(rows: Indices, time: Field | None) -> list[Fold]:
    """By time in a series that is long enough, and otherwise by row."""
    if time:
        times = time.contents.values[rows]
        if later := [fold for fold in Folds.by_time(times, times) if len(fold[0]) >= _FEWEST_EARLIER_ROWS]:
            return later[-_LATE_FOLDS:]
    return list(Folds.by_row(len(rows)))
