"""Telling January from October among months like 2023.9, where a spreadsheet has stored 2023.10 as 2023.1."""

import numpy as np
import polars as pl

from ...arrays import Mask, Vector
from .patterns import groups_of, numbers_in

_MONTH = r"^(?P<year>[0-9]{4})[.,](?P<month>[1-9]|1[0-2])$"
_IN_ORDER = 0.8
"""The share of the steps between rows that go one way. The others begin the next shop's or subject's rows."""


def find_octobers(text: pl.Series) -> tuple[Mask, Mask]:
    """The cells like 2023.1 that the rows around them show to be October, and those that they leave open."""
    year, month = (numbers_in(group).to_numpy() for group in groups_of(text, _MONTH))
    months = 12 * year + month
    is_one, clear = month == 1, np.flatnonzero(month > 1)
    steps = np.sign(np.diff(months[clear]))
    rising, falling = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if max(rising, falling) <= _IN_ORDER * (rising + falling):
        return np.zeros(len(text), bool), is_one
    following = np.searchsorted(clear, np.arange(len(text)))
    padded = np.concatenate([[np.nan], months[clear], [np.nan]])
    above, below = padded[following], padded[following + 1]
    earlier, later = (above, below) if rising > falling else (below, above)
    as_january, as_october = (_distance(12 * year + each, earlier, later) for each in (1, 10))
    return is_one & (as_october < as_january), is_one & (as_october == as_january)


def _distance(month: Vector, earlier: Vector, later: Vector) -> Vector:
    """In months, to the nearer of two neighbouring rows. It is infinite where the month would be out of order."""
    since, until = month - earlier, later - month
    starts_again = later < earlier
    is_out_of_order = np.where(starts_again, (since < 0) & (until < 0), (since < 0) | (until < 0))
    nearest = np.fmin(np.where(since < 0, np.inf, since), np.where(until < 0, np.inf, until))
    return np.where(is_out_of_order, np.inf, nearest)
