"""Months, quarters and school years whose year has two digits, such as Jan-60, Q1-68 or 95/96."""

import re
from itertools import pairwise

import polars as pl

from ..table import Period
from .date_parts import MONTH_NAMES
from .heading import Heading
from .patterns import sampled_matches
from .time_style import TimeStyle

_YEAR = r"(?P<year>[0-9]{2})"
_NAME = f"(?P<name>{'|'.join(MONTH_NAMES)})"
_IN_WORDS = {
    rf"^{_NAME}(?:[a-z]{{0,6}}[-/ '.]{{1,2}})?{_YEAR}$": Period.MONTHS,
    rf"^{_YEAR}-{_NAME}$": Period.MONTHS,
    rf"^q(?P<quarter>[1-4])[-/ ']{{1,2}}{_YEAR}$": Period.QUARTERS,
    rf"^(?P<quarter>[1-4])q[- ']?{_YEAR}$": Period.QUARTERS,
    rf"^{_YEAR}[- ]?q(?P<quarter>[1-4])$": Period.QUARTERS,
}
_MONTH_IN_DIGITS = rf"^(?P<month>0?[1-9]|1[0-2])[-/]{_YEAR}$"
_SCHOOL_YEAR = rf"^{_YEAR}[-/](?P<following>[0-9]{{2}})$"
_LAST_DAY = 31


def as_dates_with_short_years(
    text: pl.Series, heading: Heading, trained: TimeStyle | None
) -> tuple[pl.Series, Period | None]:
    """Write each such cell as its first day, like 1 jan 60, and say what they count. The text is in lower case."""
    named = trained.period if trained else heading.period
    forms = dict(_IN_WORDS)
    # In digits alone they may be scores or ranges, so the header or the training rows must be a second witness.
    if named is Period.YEARS:
        forms[_SCHOOL_YEAR] = Period.YEARS
    elif named is Period.MONTHS or heading.is_date:
        forms[_MONTH_IN_DIGITS] = Period.MONTHS
    for pattern, period in forms.items():
        found = [each for cell in sampled_matches(text, pattern) if (each := re.match(pattern, cell))]
        if found and ((trained and named is period) or period is Period.YEARS or _are_years(found)):
            distinct = text.filter(text.str.contains(pattern)).unique()
            matches = filter(None, (re.match(pattern, cell) for cell in distinct))
            return text.replace({each[0]: _first_day(each) for each in matches}), period
    return text, None


def _are_years(cells: list[re.Match[str]]) -> bool:
    """Jan-22, Feb-22, Mar-22 are months, where Jan-22, Jan-23, Jan-24 may be days of a year that is not given."""
    if not all(1 <= int(cell["year"]) <= _LAST_DAY for cell in cells):
        return True
    same_number = sum(one["year"] == other["year"] for one, other in pairwise(cells))
    same_month = sum(_month(one) == _month(other) for one, other in pairwise(cells))
    return same_number >= same_month


def _first_day(cell: re.Match[str]) -> str:
    """Nothing for a cell like 95/98, which is no school year."""
    following = cell.groupdict().get("following")
    if following and int(following) != (int(cell["year"]) + 1) % 100:
        return ""
    return f"1 {_month(cell)} {cell['year']}"


def _month(cell: re.Match[str]) -> str:
    parts = cell.groupdict()
    if "name" in parts:
        return parts["name"]
    if "quarter" in parts:
        return MONTH_NAMES[3 * (int(parts["quarter"]) - 1)]
    return MONTH_NAMES[int(parts.get("month", 1)) - 1]
