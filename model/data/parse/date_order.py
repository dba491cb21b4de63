"""Whether the day, the month or the year comes first in a column of dates like 01/02/03."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Vector
from .date_parts import DateParts
from .patterns import MOST

_FEWEST_FOR_A_PATTERN = 6
"""Fewer dates may be in order, or evenly spaced, by chance."""
_FEWEST_FOR_YEAR_FIRST = 3
_EVEN = 1.15
"""The longest step of an even series over its shortest, as 31 days are to 28."""
_ENDS_OF_A_MONTH = (1, 28, 29, 30, 31)


@dataclass(frozen=True)
class Orders:
    """The orders that make the most sense. With none, it makes no difference; with several, the user must say."""

    best: tuple[str, ...] = ()
    is_inferred: bool = False
    """Whether the column as a whole decided, where each of its cells could be read another way."""


def likeliest_orders(parts: DateParts, days_in: Callable[[str], Vector], trained: str | None) -> Orders:
    """Those that read the most cells; among them the training rows', or else one that gives a series."""
    if not parts.is_open.any():
        return Orders()
    days = {order: days_in(order)[parts.is_open] for order in ("dmy", "mdy")}
    days = _reading_the_most(days)
    if parts.has_dots and len(days) > 1:  # Nobody writes the month first with dots.
        del days["mdy"]
    if trained in (None, "ymd") and parts.may_begin_with_year[parts.is_open].all():
        year_first = days_in("ymd")[parts.is_open]
        if trained or _is_a_rival(year_first, next(iter(days.values())), parts.a[parts.is_open]):
            days = _reading_the_most(days | {"ymd": year_first})
    if trained in days:
        return Orders((trained,))
    if len(days) == 1:
        return Orders(tuple(days), is_inferred="ymd" in days)
    first, *others = days.values()
    if all(np.array_equal(first, other, equal_nan=True) for other in others):
        return Orders()
    for makes_sense in (is_in_order, _is_evenly_spaced):
        days = {order: values for order, values in days.items() if makes_sense(_known(values))} or days
    return Orders(tuple(days), is_inferred=len(days) == 1)


def _reading_the_most(days: dict[str, Vector]) -> dict[str, Vector]:
    counts = {order: len(_known(values)) for order, values in days.items()}
    return {order: days[order] for order, count in counts.items() if count == max(counts.values())}


def _is_a_rival(year_first: Vector, year_last: Vector, first_numbers: Vector) -> bool:
    """A short year seldom comes first, so that reading must save many cells, or bring the dates closer together."""
    year_first, year_last = _known(year_first), _known(year_last)
    if len(np.unique(year_first)) < _FEWEST_FOR_YEAR_FIRST:
        return False
    if len(year_last) < MOST * len(year_first):
        return True
    return bool(np.ptp(year_first) < np.ptp(year_last) and not np.isin(first_numbers, _ENDS_OF_A_MONTH).all())


def is_in_order(days: Vector, fewest_steps: int = _FEWEST_FOR_A_PATTERN - 1) -> bool:
    steps = np.diff(days)
    return bool(np.count_nonzero(steps) >= fewest_steps and (np.all(steps >= 0) or np.all(steps <= 0)))


def _is_evenly_spaced(days: Vector) -> bool:
    steps = np.diff(np.unique(days))
    return bool(len(steps) + 1 >= _FEWEST_FOR_A_PATTERN and steps.max() <= _EVEN * steps.min())


def _known(days: Vector) -> Vector:
    return days[~np.isnan(days)]
