"""How a column's dates or times were read where their cells leave it open, and what could not be decided."""

import math
from dataclasses import dataclass

from ..table import Period

SEVERAL_DAYS = math.inf
"""In place of `next_day_before`, for clock times that go round more than once."""


@dataclass(frozen=True)
class TimeStyle:
    """New rows are read in the style of the training rows."""

    order: str | None = None
    """One of dmy, mdy and ymd. None unless the cells, or the user, have settled it."""
    first_year: int | None = None
    """A two-digit year is among the hundred that begin with this one."""
    period: Period | None = None
    """What the number after the year counts, in 2018.1 or 2011-12."""
    mark: str | None = None
    """What stands before that number. None if the cells name their period, as 2018Q1 does."""
    drops_zero: bool = False
    """Whether 2018.1 is October, as it is among 2018.09 and 2018.11."""
    january_may_be_october: bool = False
    """Whether 2018.1 may be January or October, as it may among 2018.9 and 2018.11."""
    has_six_digit_days: bool = False
    """Whether 201201 is a day, as it is among 201130 and 201202, and no month of 2012."""
    utc_offset: float | None = None
    """Times that state an offset are moved to this one. In hours."""
    next_day_before: float | None = None
    """A clock time before this hour is past midnight. None if the column was not read as a clock's."""
    hours_on_dial: int = 24
    """With 12, the times have no AM or PM, and those before `next_day_before` are past noon."""


@dataclass(frozen=True)
class Doubt:
    """Several readings make sense of a column."""

    setting: str
    """The field of `ValueFormat` that settles it."""
    choices: tuple[str | int, ...]
    cell: str
    """One that they read differently."""


@dataclass(frozen=True)
class Guesses:
    """What was assumed about a column of dates or times that the user should be told."""

    is_order_inferred: bool = False
    """Whether the order of day, month and year follows from the column as a whole, and from no one cell."""
    short_years: tuple[int, int] | None = None
    """The earliest and the latest of the years that are written in two digits."""
    has_several_offsets: bool = False
    is_from_digits: bool = False
    """Whether cells that could be numbers were read as dates, though the header does not call them that."""
    has_octobers: bool = False
    """Whether the order of the rows showed some cell like 2023.1 to be October."""
    may_be_october: str | None = None
    """Such a cell that the order leaves open, and that was read as January."""
    without_year: str | None = None
    """A cell of a column of days like 25-Dec, which cannot be read."""
    like_a_clock_time: str | None = None
    """A cell of a column like 0930 or 9.30, which was read as plain numbers."""
    starts_again_each_year: bool = False
    """Whether it numbers months or weeks through the end of a year, and was read as plain numbers."""
