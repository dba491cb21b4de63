"""Dates and times that cannot be read as such, and that would otherwise pass for numbers or words with no warning."""

import numpy as np
import polars as pl

from ...arrays import Vector
from ..table import Period
from .date_parts import MONTH_NAMES
from .heading import Heading
from .patterns import MOST, mostly_match
from .periods import IN_A_YEAR

_DAY, _MONTH = r"(0?[1-9]|[12][0-9]|3[01])", r"(0?[1-9]|1[0-2])"
_NAME = f"({'|'.join(MONTH_NAMES)})[a-z]{{0,6}}"
_DAY_IN_WORDS = (
    rf"(?i)^({_DAY}(st|nd|rd|th)?[-/. ]*{_NAME}|{_NAME}[-/. ]*{_DAY}(st|nd|rd|th)?|{_MONTH}月{_DAY}[日号]?)$"
)
_DAY_IN_DIGITS = rf"^({_MONTH}[-/.]{_DAY}|{_DAY}[-/.]{_MONTH})\.?$"
_HOUR = r"([01]?[0-9]|2[0-4])"
_FEWEST = 4
"""Different cells. Fewer may look like days or times by chance."""
_NEVER_MINUTES_BY_CHANCE = 12
"""So many different pairs of last digits all lie below 60 once in 500 columns."""


def lack_a_year(text: pl.Series, heading: Heading) -> bool:
    """Whether the cells are days like 25-Dec or, under a header that says so, 25/12 or 3.10."""
    if mostly_match(text, _DAY_IN_WORDS):
        return True
    if not heading.is_day or text.n_unique() < _FEWEST or text.str.ends_with(".5").all():
        return False
    return text.str.contains(_DAY_IN_DIGITS).all()


def are_clock_times(text: pl.Series, values: Vector, heading: Heading) -> bool:
    """Whether numbers like 0930 or 9.30, under a header such as Time, behave as hours and minutes."""
    if not heading.mentions_time:
        return False
    if text.str.contains(rf"^{_HOUR}([.,][0-5][0-9]?)?$").all():
        values = np.round(100 * values)
    elif not text.str.contains(rf"^{_HOUR}?[0-5]?[0-9]$").all():
        return False
    distinct = np.unique(values[~np.isnan(values)])
    hours, minutes = np.divmod(distinct, 100)
    if len(distinct) < _FEWEST or np.any(minutes >= 60) or np.ptp(hours) == 0:
        return False
    if text.str.contains("^0[0-9]{3}$").any() and minutes.any():
        return True
    steps = np.diff(60 * hours + minutes)
    is_more_even = len(np.unique(steps)) < len(np.unique(np.diff(distinct)))
    if is_more_even and np.mean(steps == np.median(steps)) > MOST:
        return True
    # Small measurements crowd below 1.6, and would pass the last test for that alone.
    return len(np.unique(minutes)) >= _NEVER_MINUTES_BY_CHANCE and len(np.unique(hours[hours > 0])) >= _FEWEST


def start_again_each_year(values: Vector, unit: str, heading: Heading) -> bool:
    """Whether the numbers of months, quarters or weeks run through the end of a year, as 11, 12, 1, 2 do."""
    period = Period.MONTHS if unit in ("月", "月份") else heading.period
    if period not in IN_A_YEAR:
        return False
    known = values[~np.isnan(values)]
    for forwards in (known, known[::-1]):
        is_new_year = (forwards[:-1] >= IN_A_YEAR[period]) & (forwards[1:] == 1)
        if is_new_year.any() and np.all(is_new_year | np.isin(np.diff(forwards), (0, 1))):
            return bool(known.max() <= IN_A_YEAR[period] + (period is Period.WEEKS))
    return False
