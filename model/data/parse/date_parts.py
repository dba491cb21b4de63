"""Cutting dates into their numbers, and counting the days that those come to."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...arrays import Mask, Vector
from .clock import from_12_hours
from .patterns import groups_of

DATE = (
    r"^(?P<a>[0-9]{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?P<mark>[-/.年 ]) ?(?P<b>[0-9]{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
    r"(?:[-/.月, ] ?(?P<c>[0-9]{1,4})[日号]?|月)?"
    r"(?:[ t](?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}(?:\.[0-9]+)?))? ?(?P<half>am|pm)?"
    r"(?P<zone> ?(?:z|utc|gmt|(?:utc|gmt)?[+-][0-9]{1,2}(?::?[0-9]{2})?)(?: utc)?)?)?$"
)
_OFFSET = r"(?P<sign>[+-])(?P<hours>[0-9]{1,2}?):?(?P<minutes>[0-9]{2})?(?: utc)?$"
MONTH_NAMES = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTHS = {name: month for month, name in enumerate(MONTH_NAMES, start=1)}
_FARTHEST_ZONE = 14
"""In hours from UTC."""
_OFFSETS_OF_A_PLACE = 2
"""Its winter's and its summer's."""
_LONGEST_INTERVAL = 12
"""In hours."""


@dataclass(frozen=True, eq=False)
class Calendar:
    """A year, a month and a day for each cell."""

    year: Vector
    month: Vector
    day: Vector
    is_short: Mask
    """Where the year has two digits."""

    def days(self, year: Vector) -> Vector:
        """Since 1970, given the years in full. NaN where there is no such day."""
        valid = (year >= 1000) & (self.month >= 1) & (self.month <= 12) & (self.day >= 1)
        months = np.where(valid, (year - 1970) * 12 + self.month - 1, 0).astype(np.int64).astype("datetime64[M]")
        next_months = months + np.timedelta64(1, "M")
        first, following = (start.astype("datetime64[D]").astype(float) for start in (months, next_months))
        return np.asarray(np.where(valid & (first + self.day <= following), first + self.day - 1, np.nan))


class DateParts:
    """The numbers of a column of dates in lower case: `a`, `b` and `c` as they are written, and the time of day."""

    def __init__(self, text: pl.Series) -> None:
        self._parts = groups_of(text, DATE)
        self.a, self.b, self.c = map(self._value, "abc")
        self._begins_with_year = self._holds("a", "^[0-9]{4}$")
        self._begins_with_name, self._has_name_second = self._holds("a", "[a-z]"), self._holds("b", "[a-z]")
        self._ends_in_two_digits = self._holds("c", "^[0-9]{2}$")
        is_in_digits = ~(self._begins_with_year | self._begins_with_name | self._has_name_second)
        self.is_open: Mask = is_in_digits & ~np.isnan(self.c)
        """Where the cell does not show which number is which, as in 1/2/24."""
        self.may_begin_with_year: Mask = self.is_open & self._holds("a", "^[0-9]{2}$") & (self.c < 100)

    @property
    def has_dots(self) -> bool:
        return bool(self._holds("mark", r"\.")[self.is_open].all())

    def calendar(self, order: str) -> Calendar:
        """`order` is dmy, mdy or ymd. It matters only where a cell leaves that open."""
        a, b, c = self.a, self.b, self.c
        has_no_day = np.isnan(c)
        short_year_first = self.may_begin_with_year & (order == "ymd")
        year_first = self._begins_with_year | short_year_first
        month_first = has_no_day | self._begins_with_name | (self.is_open & (order == "mdy"))
        return Calendar(
            year=np.where(year_first, a, np.where(has_no_day, b, c)),
            month=np.where(month_first & ~year_first, a, b),
            day=np.where(has_no_day, 1, np.where(year_first, c, np.where(month_first, b, a))),
            is_short=short_year_first | (self._ends_in_two_digits & ~year_first),
        )

    def time_of_day(self) -> Vector:
        """As a share of a day."""
        hour, minute, second = map(self._value, ("hour", "minute", "second"))
        hour = from_12_hours(hour, self._parts["half"])
        return np.asarray(np.nan_to_num(hour / 24 + minute / 1440) + np.nan_to_num(second / 86400))

    def utc_offsets(self) -> Vector:
        """In hours. NaN where a cell states none."""
        zones = self._parts["zone"]
        hours = {zone: _hours_ahead(zone) for zone in zones.drop_nulls().unique()}
        if hours:
            offsets = zones.replace_strict(hours, default=None, return_dtype=pl.Float64).to_numpy()
            if not self._are_ends_of_intervals(offsets, list(hours.values())):
                return offsets
        return np.full(len(zones), np.nan)

    def _are_ends_of_intervals(self, offsets: Vector, distinct: list[float]) -> bool:
        """In a column of 08:00-09:00, 09:00-10:00 and so on, what follows the dash is no offset."""
        if max(distinct) > 0 or self._parts["second"].is_not_null().any():
            return False
        if min(distinct) < -_FARTHEST_ZONE:
            return True
        lengths = (-offsets - 24 * self.time_of_day()) % 24
        return len(distinct) > _OFFSETS_OF_A_PLACE and not np.any(lengths > _LONGEST_INTERVAL)

    def _value(self, part: str) -> Vector:
        numbers = self._parts[part].cast(pl.Float64, strict=False)
        if numbers.null_count() > self._parts[part].null_count():
            names = self._parts[part].str.head(3)
            numbers = numbers.fill_null(names.replace_strict(_MONTHS, default=None, return_dtype=pl.Float64))
        return numbers.to_numpy()

    def _holds(self, part: str, pattern: str) -> Mask:
        return self._parts[part].str.contains(pattern).fill_null(False).to_numpy()


def _hours_ahead(zone: str) -> float:
    found = re.search(_OFFSET, zone)
    if not found:
        return 0.0
    hours = int(found["hours"]) + int(found["minutes"] or 0) / 60
    return -hours if found["sign"] == "-" else hours
