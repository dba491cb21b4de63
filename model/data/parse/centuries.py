"""Which century a two-digit year is in: the one that keeps the column's years together."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Vector

USUAL_FIRST_YEAR = 1930
"""Spreadsheets read two digits as 1930 to 2029. Nothing here asks the clock, so a file reads the same in any year."""
_LATEST_RECORD = 2039
"""A column that would end later than this is a century older, unless it is a plan."""
_PLANS_BEGIN, _PLANS_END = range(2010, 2030), 2069
"""A schedule or a projection begins at about the present."""
_LONGEST_STEP = 25
"""In years, between two rows of a series."""
_FEWEST_STEPS = 2
_WIDE_GAP = 10
"""So many empty years can lie between a column's end and, a century on, its beginning."""
_CLEARLY_WIDER = 1.5


@dataclass(frozen=True, eq=False)
class Years:
    in_full: Vector
    first_year: int
    """The first of the hundred years in which further two-digit years are to be placed."""
    other_first_year: int | None = None
    """One that makes as much sense."""


def within_century(short: Vector, first_year: int) -> Vector:
    return first_year + (short - first_year) % 100


def century_around(years: Vector) -> int:
    """The first of the hundred years that have these in their middle, or that end with them if they are more."""
    earliest, latest = int(years.min()), int(years.max())
    return max(latest - 99, (earliest + latest) // 2 - 49)


def years_from(short: Vector, first_year: int) -> Years:
    """Two-digit years among the hundred from `first_year`. A series of more than a hundred ends among those."""
    in_full = within_century(short, first_year)
    series = _as_a_series(short)
    if series is not None and np.ptp(series) >= 100:
        in_full = series - series.max() + in_full[series.argmax()]
    return Years(in_full, first_year)


def likeliest_years(short: Vector, are_births: bool) -> Years:
    """Two-digit years in the order of their rows if they have one, and else with as few empty years as can be."""
    if (series := _as_a_series(short)) is not None:
        return _near_the_present(series, are_births)
    present = np.unique(within_century(short, USUAL_FIRST_YEAR))
    gaps = np.diff(present, prepend=present[-1] - 100)  # Before each year. The first is at the usual turn.
    widest = int(gaps.argmax())
    usual = Years(within_century(short, USUAL_FIRST_YEAR), century_around(present))
    if gaps[0] > _WIDE_GAP and gaps[0] >= gaps[widest] / 2:
        return usual
    together = _near_the_present(within_century(short, int(present[widest])), are_births)
    if gaps[widest] >= _CLEARLY_WIDER * np.sort(gaps)[-2]:
        return together
    other = together.first_year if widest else 1900
    is_the_same = np.array_equal(within_century(short, other), usual.in_full)
    return usual if is_the_same else replace(usual, other_first_year=other)


def _as_a_series(short: Vector) -> Vector | None:
    """The years counted on through 99 and 00, if the rows only go forwards or only backwards in short steps."""
    for direction in (1, -1):
        steps = (direction * np.diff(short)) % 100
        if np.count_nonzero(steps) >= _FEWEST_STEPS and steps.max() <= _LONGEST_STEP:
            return np.asarray(short[0] + direction * np.append(0, np.cumsum(steps)))
    return None


def _near_the_present(years: Vector, are_births: bool) -> Years:
    """The same years, moved by whole centuries."""
    limit = USUAL_FIRST_YEAR + 99 if are_births else _LATEST_RECORD
    years = years + (limit - years.max()) // 100 * 100
    if not are_births and int(years.min()) + 100 in _PLANS_BEGIN and years.max() + 100 <= _PLANS_END:
        years = years + 100
    return Years(years, century_around(years))
