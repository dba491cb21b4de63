"""Numbers that stand for "no value".

It takes two witnesses: a number that people choose for the purpose, such as −999, and a place far from all the
column's other values. The less usual the number, the further off it must lie, and the more often it must stand.
"""

import re
from collections.abc import Collection

import numpy as np

from ...arrays import Vector, spread_over

_NINES = re.compile(r"-99(\.9+)?|-?9{3,}(\.9+)?")
_MADE_UP = re.compile(r"-[1-9]0+|-?(?P<digit>[1-8])(?P=digit){2,}|-9|-9+[78]|9{2,}[78]|-32768|32767|65535")
"""Round, all one digit, next to the nines, or the end of a 16-bit logger's range."""
_SUSPECT = re.compile(rf"-1|99|{_NINES.pattern}|{_MADE_UP.pattern}")
_LARGEST_USUAL_LOSS = -100
"""All of a stake, or a hundred percent, may well be lost again and again."""
_FEWEST_OTHERS = 3
_FEWEST_REPEATS = 3
_FEWEST_DIFFERENT_VALUES = 5
"""With fewer, the column may be a choice among amounts, as a bet's outcomes are."""


def missing_value_codes(values: Vector) -> tuple[float, ...]:
    """The column's lowest or highest values, for as long as those are codes."""
    codes: list[float] = []
    while len(values) > _FEWEST_OTHERS and (ends := _suspect_ends(values)):
        others = values[~np.isin(values, ends) & ~np.isnan(values)]
        found = [code for code in ends if _is_code(code, int(np.count_nonzero(values == code)), others)]
        if not found:  # One end may be an ordinary value, such as an age of 99.
            others = values[~np.isnan(values)]
            found = [code for code in ends if _is_code(code, int(np.sum(others == code)), others[others != code])]
        if not found:
            break
        codes += found
        values = values[~np.isin(values, found)]
    return tuple(codes)


def shared_codes(values: Vector, codes: Collection[float]) -> tuple[float, ...]:
    """Those of other columns' codes that stand here too, as the one negative value of a positive column."""
    low = float(np.fmin.reduce(values, initial=np.inf))
    is_shared = low < 0 and low in codes and np.any(values > low) and not np.any((values > low) & (values < 0))
    return (low,) if is_shared else ()


def suspected_code(values: Vector) -> float | None:
    """A value that may be a code, but lies too near the others to be taken for one: −1 among ages, say."""
    for end in _suspect_ends(values):
        others = values[(values != end) & ~np.isnan(values)]
        if np.count_nonzero(values == end) < _FEWEST_REPEATS or not _are_varied(others):
            continue
        if (end < 0 < others.min()) or end > 2 * others.max() > 0:
            return end
    return None


def _suspect_ends(values: Vector) -> list[float]:
    ends = {float(np.fmin.reduce(values, initial=np.inf)), float(np.fmax.reduce(values, initial=-np.inf))}
    return [end for end in sorted(ends) if _SUSPECT.fullmatch(f"{end:.12g}")]


def _are_varied(values: Vector) -> bool:
    return len(np.unique(values[spread_over(len(values), 1000)])) >= _FEWEST_DIFFERENT_VALUES


def _is_code(code: float, count: int, others: Vector) -> bool:
    others = others[~np.isin(others, (-999, -99)) | (code > -1000)]  # A second code is no neighbour.
    if len(others) < _FEWEST_OTHERS:
        return False
    low, high = float(others.min()), float(others.max())
    width, written = high - low, f"{code:.12g}"
    is_far_above = code - high > 4 * width and code > 4 * high  # A price may well be 999.
    is_far_below = low - code > 2 * width and code < 2 * low
    if _NINES.fullmatch(written):
        if code > 0:
            return count > 1 and is_far_above
        is_impossible = low >= 0 and (code < -100 or count > 1 or low - code > width)
        return is_impossible or is_far_below
    if not _MADE_UP.fullmatch(written) or count < _FEWEST_REPEATS or not _are_varied(others):
        return False
    if code > 0:
        return is_far_above
    is_clear_of_positives = low >= 0 and low - code > (width / 2 if code < _LARGEST_USUAL_LOSS else width)
    return is_far_below or is_clear_of_positives
