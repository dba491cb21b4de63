"""A series' periods: which one each time falls in, and when the next ones are.

The period is the usual gap between the rows, fitted to the calendar. So a holiday, an extra row or a missing one does
not change it. If the rows do not keep to that gap, they skip periods, and the period is the gaps' common divisor.
Periods are numbered, from any origin. Dates are days since 1970.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

import numpy as np

from ..arrays import Indices, Vector
from .spacing import find_step, is_regular

_RECENT = 400
"""The latest times, by which the period is judged."""
_MONTH = 30.44
_SECONDS = 86_400
_MONDAY = 4
"""The first one since 1970."""
_SELDOM = 0.3
"""A weekday or an hour with under this share of the usual one's rows is no part of the series."""
_LONGEST_CYCLE = 200
_USUAL_PACE = 4
_MIN_MATCHING_FRACTION = 0.85
"""A rule such as "every Friday" or "the last working day" holds if this fraction of the dates follows it."""
_MIN_FILLED_FRACTION = 0.7
"""Weekdays make a schedule if this fraction of their dates has a row."""
_MAX_CHANCE_OF_ABSENCE = 0.01


class Cycle(Enum):
    """What the seasons come round in."""

    NONE = auto()
    DAY = auto()
    WEEK = auto()
    YEAR = auto()


@dataclass(frozen=True, eq=False)
class Calendar(ABC):
    cycle: Cycle
    seasons: int
    """The periods in a cycle."""

    @abstractmethod
    def periods_of(self, times: Vector) -> Indices: ...

    @abstractmethod
    def times_of(self, periods: Indices) -> Vector: ...

    def places_of(self, times: Vector) -> Vector:
        """The periods, with decimals for a time that lies between two."""
        return self.periods_of(times) + 0.0

    @property
    def pace(self) -> float:
        """The number of periods over which the smoothers' rates of forgetting apply: 12 for monthly data."""
        if self.cycle is Cycle.NONE:
            return max(_USUAL_PACE, self.seasons)
        return 13 if self.seasons > 24 else self.seasons


@dataclass(frozen=True, eq=False)
class Steps(Calendar):
    """Equal steps: weeks, years as numbers, or any count."""

    origin: float
    step: float

    def periods_of(self, times: Vector) -> Indices:
        return np.floor((times - self.origin) / self.step + 0.5).astype(np.intp)

    def times_of(self, periods: Indices) -> Vector:
        return np.round(self.origin + self.step * periods, 9)

    def places_of(self, times: Vector) -> Vector:
        return np.round((times - self.origin) / self.step, 6) if self.seasons == 1 else self.periods_of(times) + 0.0


@dataclass(frozen=True, eq=False)
class Slots(Calendar):
    """The same moments in each week: every day, working days, every hour, or opening hours."""

    slots: Vector
    """In days from Monday."""

    def periods_of(self, times: Vector) -> Indices:
        weeks, within = np.divmod(times - _MONDAY, 7)
        around = np.concatenate([self.slots[-1:] - 7, self.slots, self.slots[:1] + 7])
        nearest = np.searchsorted(around[:-1] / 2 + around[1:] / 2, within) - 1
        return np.asarray(weeks.astype(np.intp) * len(self.slots) + nearest)

    def times_of(self, periods: Indices) -> Vector:
        weeks, slots = np.divmod(periods, len(self.slots))
        return np.asarray(_MONDAY + 7 * weeks + self.slots[slots])


@dataclass(frozen=True, eq=False)
class Months(Calendar):
    """Months, quarters or years, each on its usual day."""

    origin: int
    step: int
    """These two are in months."""
    day_in: Callable[[Indices], Indices]
    """The day that stands for each of these months."""
    shift: int
    """Days to add before taking a date's month, as a first of the month may come a day early."""
    time_of_day: float
    before: int
    """The months of a period that come before the one that stands for it."""

    def periods_of(self, times: Vector) -> Indices:
        return (_months(times + self.shift) - self.origin + self.before) // self.step

    def times_of(self, periods: Indices) -> Vector:
        return self.day_in(self.origin + self.step * periods) + self.time_of_day


def of_numbers(times: Vector, cycle: Cycle, seasons: int) -> Calendar:
    """`times` are distinct and ascend. A cycle has so many `seasons`, if they go in steps of 1."""
    times = times[-_RECENT:]
    has_decimal_years = cycle is Cycle.YEAR and seasons == 1
    units_per_time = _find_units_per_time(times, has_decimal_years)
    if units_per_time:
        gaps = np.round(np.diff(times) * units_per_time)
    else:
        gaps = np.array([float(f"{gap:.3g}") for gap in np.diff(times).tolist()])
    step = _usual(gaps)
    if len(gaps) > 2 and gaps[-1] == gaps[-2] and 2 * gaps[-1] < step:  # It has come to be recorded more often.
        step = float(gaps[-1])
    elif units_per_time and (cycle is not Cycle.NONE or gaps.min() == 1):
        step = find_step(gaps.astype(np.intp), int(step))
    if units_per_time:
        step /= units_per_time
    elif has_decimal_years and step < 1:
        step = 1 / round(1 / step)
    count = seasons / step
    if abs(count - round(count)) > 0.01 or count < 1:
        count = 1
    return Steps(cycle, round(count), _origin(times, step), step)


def _find_units_per_time(times: Vector, has_decimal_years: bool) -> int | None:
    """Return 1 if `times` are whole numbers apart, or 12 or 52 for decimal years such as 1949.083."""
    for count, tolerance in ((1, 1e-9), (12, 0.09), (52, 0.09)) if has_decimal_years else ((1, 1e-9),):
        gaps = np.diff(times) * count
        if gaps.min() > 0.5 and gaps.max() < 2**31 and np.abs(gaps - gaps.round()).max() <= tolerance:
            return count
    return None


def of_dates(times: Vector) -> Calendar:
    """`times` are distinct and ascend."""
    recent = times[-_RECENT:]
    gap = _usual(np.round(np.diff(recent) * _SECONDS)) / _SECONDS
    middling = float(np.median(np.diff(recent)))
    if middling < 0.6:
        return _within_a_day(times[times > times[-1] - 56], gap)
    days, time_of_day = np.unique(np.floor(recent)), _usual(np.round(recent % 1 * _SECONDS)) / _SECONDS
    gaps = np.diff(days).astype(np.intp) if len(days) > 1 else np.ones(1, np.intp)
    usual_gap = int(_usual(gaps + 0.0))
    is_weekly = np.mean(gaps == usual_gap) > (0.85 if middling > 26 else 0.6) and usual_gap % 7 == 0 and len(gaps) > 1
    is_one_weekday = len(gaps) > 2 and np.mean(days % 7 == _usual(days % 7)) >= _MIN_MATCHING_FRACTION
    if middling > 26 and not is_weekly:
        months = _by_month(days, time_of_day)
        on_usual_day = np.mean(months.day_in(_months(days + months.shift)) == days)
        period_gaps = gaps / (months.step * _MONTH)
        is_monthly = period_gaps.min() > 0.5 and np.mean(period_gaps < 1.5) >= _MIN_MATCHING_FRACTION
        if not is_one_weekday or is_monthly or on_usual_day >= _MIN_MATCHING_FRACTION:
            return months
    if is_weekly or middling > 5:
        step = 7 * round(middling / 7) if abs(middling - 7 * round(middling / 7)) <= 1 else round(middling)
        if is_one_weekday:
            week_gaps = np.maximum(np.round(gaps / 7), 1)
            step = 7 * find_step(week_gaps.astype(np.intp), int(_usual(week_gaps)))
        elif not is_regular(gaps, step):
            step = 7 if is_regular(gaps, 7) else find_step(gaps, step)
        if step > 1:
            seasons = 364 // step if 364 % step == 0 else 1
            return Steps(Cycle.YEAR, seasons, _origin(days, step) + time_of_day, step)
    elif len(_weekdays(days)) == 7 and (step := find_step(gaps, usual_gap)) > 1:
        return Steps(Cycle.NONE, 1, _origin(days, step) + time_of_day, step)
    weekdays = _find_scheduled_weekdays(days)
    return Slots(Cycle.WEEK, len(weekdays), weekdays + time_of_day)


def _usual(values: Vector) -> float:
    """The commonest or, if none is common, a middle one. Of equals, that which came last."""
    distinct, lasts, counts = np.unique(values[::-1], return_index=True, return_counts=True)
    if counts.max() == 1 or counts.max() < 0.2 * len(values):
        return float(np.quantile(values, 0.5, method="lower"))
    return float(distinct[np.lexsort((lasts, -counts))[0]])


def _origin(times: Vector, step: float) -> float:
    """The latest time that is in step with most of the recent ones."""
    latest = times[-12:]
    apart = (latest[:, None] - latest) / step
    agreeing = np.count_nonzero(np.abs(apart - apart.round()) < 0.02, axis=1)
    return float(latest[::-1][agreeing[::-1].argmax()])


def _weekdays(days: Vector) -> Vector:
    """Those that the series has, from 0 for Monday. Within its first week, it is taken to have all."""
    counts = np.bincount(((days - _MONDAY) % 7).astype(np.intp), minlength=7)
    return np.flatnonzero((counts > _SELDOM * counts.max()) | (np.ptp(days) < 7)) + 0.0


def _find_scheduled_weekdays(days: Vector) -> Vector:
    """Return `_weekdays`, without dropping a weekday that sparse `days` could lack by chance."""
    usual = _weekdays(days)
    if len(days) >= _MIN_FILLED_FRACTION * len(usual) * (np.ptp(days) + 1) / 7:
        return usual
    present = np.unique((days - _MONDAY) % 7)
    if math.comb(7, len(present)) * (len(present) / 7) ** len(days) < _MAX_CHANCE_OF_ABSENCE:
        return present
    lacks_weekends = present.max() < 5 and (5 / 7) ** len(days) < _MAX_CHANCE_OF_ABSENCE
    return np.arange(5.0 if lacks_weekends else 7.0)


def _within_a_day(times: Vector, gap: float) -> Calendar:
    if not gap or abs(1 / gap - round(1 / gap)) > 0.001 or 1 / gap > _LONGEST_CYCLE:
        gap = gap or 1 / _SECONDS
        return Steps(Cycle.NONE, 1, _origin(times, gap), gap)
    count, offset = round(1 / gap), _origin(times, gap) % gap
    offset = round(offset * _SECONDS) % round(gap * _SECONDS) / _SECONDS
    counts = np.bincount(np.round((times - offset) * count).astype(np.intp) % count, minlength=count)
    moments = np.flatnonzero((counts > _SELDOM * counts.max()) | (np.ptp(times) < 1)) / count + offset
    slots = (_weekdays(np.unique(np.floor(times)))[:, None] + moments).ravel()
    if np.ptp(times) > 20 and len(slots) <= _LONGEST_CYCLE:  # Three weeks show whether weekends differ.
        return Slots(Cycle.WEEK, len(slots), slots)
    return Slots(Cycle.DAY, len(moments), slots)


def _by_month(days: Vector, time_of_day: float) -> Months:
    days = days[-36:]
    in_month = days - _first_days(_months(days))
    usual = _usual(in_month)
    shift = 3 if usual < 5 else -3 if usual > 24 else 0
    months = _months(days + shift)
    shift = shift if np.any(months != _months(days)) else 0
    gaps = np.round(np.diff(days) / _MONTH)
    step = find_step(gaps.astype(np.intp), max(1, round(_usual(gaps))))
    weekday = int(_usual((days - _MONDAY) % 7))
    one_weekday = "".join("1" if at == weekday else "0" for at in range(7))
    rules = [
        partial(_numbered_day, 30 if usual >= 27 and in_month.max() > usual else int(usual)),
        partial(_numbered_day, 30),
        *(partial(_counted_day, "1111100", count) for count in (0, -1)),
        *(partial(_counted_day, one_weekday, count) for count in (0, 1, 2, 3, -1)),
    ]
    if np.all(days == _numbered_day(30, months)):
        del rules[0]
    best = max(rules, key=lambda rule: int(np.count_nonzero(rule(months) == days)))
    origin = int(_origin(months + 0.0, step))
    is_on_the_calendar = 12 % step == 0 and not np.any((months - origin) % step)
    before = origin % step if is_on_the_calendar else (step - 1) // 2
    return Months(Cycle.YEAR, 12 // step if 12 % step == 0 else 1, origin, step, best, shift, time_of_day, before)


def _months(days: Vector) -> Indices:
    return np.floor(days).astype(np.int64).view("datetime64[D]").astype("datetime64[M]").view(np.int64)


def _first_days(months: Indices) -> Indices:
    return months.astype(np.int64).view("datetime64[M]").astype("datetime64[D]").view(np.int64)


def _numbered_day(day: int, months: Indices) -> Indices:
    """That day of each month, from 0, or the last of a shorter one."""
    return np.minimum(_first_days(months) + day, _first_days(months + 1) - 1)


def _counted_day(weekdays: str, count: int, months: Indices) -> Indices:
    """Such as each month's first working day, or its last Friday. `count` is from 0, and −1 is the last."""
    starts = _first_days(months + (count < 0)).view("datetime64[D]")
    return np.asarray(np.busday_offset(starts, count, "forward", weekdays).view(np.int64))
