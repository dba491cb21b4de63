"""The step of a series whose rows may skip periods, from the gaps between rows in whole calendar units."""

import numpy as np

from ..arrays import Indices

_MAX_IRREGULAR_FRACTION = 0.1
_SETTLED_GAP_COUNT = 6
"""This many equal gaps at the end show the current schedule, whatever came before."""
_MAX_DIVISOR = 1000
"""It bounds the search where times are large numbers, such as seconds."""
_MIN_STEP_WITH_JITTER = 7
_MAX_JITTER = 0.3
"""As a fraction of the step: a weekly row may come two days early or late."""
_MAX_OFFSET_RANGE = 0.7
"""As a fraction of the step. Rows that stay this close to a fixed schedule have one period each."""


def find_step(gaps: Indices, usual_gap: int) -> int:
    """Return `usual_gap` if the rows keep to it, and otherwise the largest step that divides nearly all `gaps`."""
    if (unit := int(np.gcd.reduce(gaps, initial=usual_gap))) > 1:  # Such as quarters, when `gaps` are in months.
        return unit * find_step(gaps // unit, usual_gap // unit)
    if usual_gap <= 1 or is_regular(gaps, usual_gap):
        return usual_gap
    divisors = range(min(usual_gap - 1, _MAX_DIVISOR), 1, -1)
    return next((step for step in divisors if np.mean(gaps % step > 0) <= _MAX_IRREGULAR_FRACTION), 1)


def is_regular(gaps: Indices, step: int) -> bool:
    """Return whether `gaps` are multiples of `step`, apart from jitter and a few extra rows or shifts of phase."""
    if len(gaps) >= _SETTLED_GAP_COUNT and np.all(gaps[-_SETTLED_GAP_COUNT:] == step):
        return True
    offsets = np.cumsum(np.append(0, gaps - step))
    if gaps.min() > 1 and np.ptp(offsets) < _MAX_OFFSET_RANGE * step:
        return True
    irregular_gaps, extra_row_count = [], 0
    remaining = gaps.tolist()
    while remaining:
        gap = remaining.pop()
        if _is_near_multiple(gap, step):
            continue
        if remaining and (gap + remaining[-1]) % step == 0:  # One row off the schedule makes two irregular gaps.
            remaining.pop()
            extra_row_count += 1
        else:
            irregular_gaps.append(gap)
    # One exception is always allowed, unless it is a gap of one unit, which shows that the unit is the period.
    allowed_count = max(_MAX_IRREGULAR_FRACTION * len(gaps), 1 not in irregular_gaps)
    return len(irregular_gaps) + extra_row_count <= allowed_count


def _is_near_multiple(gap: int, step: int) -> bool:
    if step < _MIN_STEP_WITH_JITTER:
        return gap % step == 0
    return abs(gap - step) <= _MAX_JITTER * step or (gap > step and (gap + 1) % step <= 2)
