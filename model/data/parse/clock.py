"""Clock times that pass midnight or noon. After 23:40, 00:20 is 24:20, and after 12:30, 1:00 is 13:00."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ...arrays import Mask, Vector
from .patterns import MOST, groups_of, numbers_in
from .time_style import SEVERAL_DAYS, TimeStyle

_CLOCK = (
    r"^(?P<hour>[0-9]{1,4}):(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9](?:[.,][0-9]+)?))?"
    r"(?i: ?(?P<half>[ap])\.?m\.?)?$"
)
WITH_AM_OR_PM = r"(?i)^[0-9:]{4,8} ?[ap]\.?m\.?$"
_HALF_A_DAY = 12
"""A longer step forwards is a shorter one backwards."""
_FEWEST_IN_ORDER, _FEWEST_IN_A_PATTERN = 6, 3
"""Fewer times may be so by chance."""
_A_SECOND = 1 / 3600
_NEAR_MIDNIGHT = 2
"""In hours, between the latest time before it and the earliest after."""
_MORE_THAN_STRAYS = 0.1
"""The share of the times that must lie on each side of midnight, where their order says nothing."""
_USUAL_BREAK = 3
"""A log's step over midnight is at most this many times its median step. A longer one is the night between two days."""
LONGEST_STEP_OVER_NOON = 4
"""In hours, as from 10:00 to 2:00."""


@dataclass(frozen=True, eq=False)
class Clock:
    hours: Vector
    """Since the midnight before the first."""
    next_day_before: float
    is_doubtful: bool = False
    hours_on_dial: int = 24


def from_12_hours(hour: Vector, half: pl.Series) -> Vector:
    """The hour of the day, where `half` begins with the A of AM or the P of PM. 12 AM is 0."""
    is_pm = half.str.contains("^[Pp]").fill_null(False).to_numpy()
    return np.where(half.is_null(), hour, hour % 12 + 12 * is_pm)


def clock_hours(text: pl.Series) -> Vector:
    """Hours since midnight, which 26:00 counts on past a day. NaN for a cell that is no time."""
    *digits, half = groups_of(text, _CLOCK)
    hour, minute, second = map(numbers_in, digits)
    hours: Vector = from_12_hours(hour.to_numpy(), half) + (minute / 60).to_numpy()
    return np.asarray(hours + (second.fill_null(0) / 3600).to_numpy())


def past_midnight(hours: Vector, is_told: bool) -> Clock | None:
    """The times counted on through midnight, or None if they make more sense as times within a day.

    With `is_told`, the user has said that they pass midnight, and it only remains to find where.
    """
    known = ~np.isnan(hours)
    if np.count_nonzero(known) < 2:
        return None
    night = _as_one_night(hours[known], is_told)
    # Bedtimes in no order are one night, and not a new day at each step backwards.
    is_one_night = night and np.ptp(night.hours) <= _HALF_A_DAY and _counted_on(hours[known], is_told=False) is None
    clock = night if is_one_night else _as_a_log(hours[known], is_told) or night
    if clock is None:
        return None
    counted = hours.copy()
    counted[known] = clock.hours
    return Clock(counted, clock.next_day_before, clock.is_doubtful and not is_told)


def past_noon(hours: Vector) -> Clock | None:
    """Times with no AM or PM counted on through noon, or None unless the rows go round a dial of 12 hours."""
    known = np.flatnonzero(~np.isnan(hours))
    if not np.all((hours[known] >= 1) & (hours[known] < 13)):
        return None
    for rows in (known, known[::-1]):
        times = hours[rows]
        steps = np.diff(times)
        is_noon = steps < 0
        if not is_noon.any() or times[0] == times.min():  # Several runs from 1:00 to 12:00 each start afresh.
            continue
        longest = min(_USUAL_BREAK * np.median(steps[steps != 0] % 12), LONGEST_STEP_OVER_NOON)
        counted = times + 12 * np.append(0, np.cumsum(is_noon))
        if np.any(steps[is_noon] % 12 > longest) or _may_be_chance(counted):
            continue
        is_next_morning = (counted[:-1] >= 13) & (steps > longest) & (times[1:] >= times[0])
        if is_next_morning.any():
            turn = float(times[:-1][is_next_morning].max() + times[0]) / 2
            counted = times + 12 * (times < turn)
        else:
            turn = float(times[0] + counted[-1] - 12) / 2 if np.ptp(counted) < 12 else SEVERAL_DAYS
        all_rows = hours.copy()
        all_rows[rows] = counted
        return Clock(all_rows, turn, hours_on_dial=12)
    return None


def are_in_first_round(text: pl.Series, hours: Vector, style: TimeStyle) -> Mask:
    """Which new times may lie a turn of the dial later than they are written: 02:00 may, and 26:00 may not."""
    if style.hours_on_dial == 24:
        return hours < 24
    return (hours >= 1) & (hours < 13) & ~text.str.contains(WITH_AM_OR_PM).to_numpy()


def is_a_log(hours: Vector) -> bool:
    """Whether the rows go round the clock in one direction."""
    counted = _counted_on(hours[~np.isnan(hours)], is_told=False)
    return counted is not None and not _may_be_chance(counted)


def _counted_on(hours: Vector, is_told: bool) -> Vector | None:
    """The hours with a day added at each midnight, if the rows only go forwards or only backwards."""
    for direction in (1, -1):
        forwards = hours[::direction]
        steps = np.diff(forwards) % 24
        moves = steps[steps > 0]
        if not len(moves) or (moves.mean() if is_told else moves.max()) >= _HALF_A_DAY:
            continue
        midnights = np.append(0, np.cumsum(np.diff(forwards) < 0))
        return np.asarray(forwards + 24 * midnights)[::direction]
    return None


def _may_be_chance(counted: Vector) -> bool:
    """Whether the times are too few for their order to mean much, and are neither evenly spaced nor close together."""
    steps = np.diff(np.unique(counted))
    is_regular = np.ptp(steps) < _A_SECOND or steps.max() <= _NEAR_MIDNIGHT
    return len(steps) + 1 < (_FEWEST_IN_A_PATTERN if is_regular else _FEWEST_IN_ORDER)


def _as_a_log(hours: Vector, is_told: bool) -> Clock | None:
    """Rows that follow each other through a midnight."""
    counted = _counted_on(hours, is_told)
    if counted is None or np.array_equal(counted, hours):
        return None
    first, last = float(counted.min()), float(counted.max())
    is_doubtful = not is_told and _may_be_chance(counted)
    if is_doubtful and (last - first >= _HALF_A_DAY or len(np.unique(counted)) < _FEWEST_IN_A_PATTERN):
        return None
    if last - first < 24:
        return Clock(counted, (first + last - 24) / 2, is_doubtful)
    if is_told:
        return Clock(counted, SEVERAL_DAYS)
    steps = np.abs(np.diff(counted))
    over_midnight = steps[np.diff(counted // 24) != 0]
    days_with_each = np.unique((np.unique(counted) % 24 / _A_SECOND).round(), return_counts=True)[1]
    repeats_daily = np.mean(days_with_each > 1) > MOST
    if repeats_daily or np.any(over_midnight > _USUAL_BREAK * np.median(steps[steps > 0])):
        return None
    return Clock(counted, SEVERAL_DAYS, is_doubtful=last - first > 24)


def _as_one_night(hours: Vector, is_told: bool) -> Clock | None:
    """Rows in any order that gather round midnight, and leave half of the clock empty."""
    distinct = np.unique(hours)
    steps, over_midnight = np.diff(distinct), distinct[0] + 24 - distinct[-1]
    if not len(steps) or steps.max() <= over_midnight:
        return None
    widest = int(steps.argmax())
    turn = float(distinct[widest] + steps[widest] / 2)
    is_next_day = hours < turn
    clock = Clock(hours + 24 * is_next_day, turn)
    if is_told:
        return clock
    if steps[widest] < _HALF_A_DAY or len(distinct) < _FEWEST_IN_ORDER:
        return None
    if np.ptp(np.diff(np.unique(clock.hours))) < _A_SECOND:
        return clock
    on_the_lesser_side = min(is_next_day.mean(), 1 - is_next_day.mean())
    if over_midnight > _NEAR_MIDNIGHT or on_the_lesser_side < _MORE_THAN_STRAYS:
        return None
    return Clock(clock.hours, turn, is_doubtful=True)
