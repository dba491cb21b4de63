"""Cells that name a period, such as 2018Q1, 2018.1, 2020W05 or 2018/19. Each stands for its first day."""

import datetime
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

import polars as pl

from ..table import Period, ValueFormat
from .heading import Heading
from .october import find_octobers
from .patterns import MOST, sampled_matches
from .time_style import Doubt, Guesses, TimeStyle

_YEAR = r"(?P<year>(?:1[7-9]|20)[0-9]{2})"
_QUARTER, _NUMBER = r"(?P<number>[1-4一二三四])", r"(?P<number>[0-9]{1,2})"
_YEAR_AND_NUMBER = rf"^{_YEAR}(?P<mark>[-/.,:]?){_NUMBER}$"
"""It does not say what its number counts."""
_NAMED = {
    rf"^{_YEAR}[-/ :._]?q(?:tr ?)?{_QUARTER}$": Period.QUARTERS,
    rf"^{_YEAR}年?第?{_QUARTER}季度?$": Period.QUARTERS,
    rf"^q{_QUARTER}[-/ ]?{_YEAR}$": Period.QUARTERS,
    rf"^{_QUARTER}q[-/ ]?{_YEAR}$": Period.QUARTERS,
    rf"^{_YEAR}[-/ ]?h(?P<number>[12])$": Period.HALVES,
    rf"^{_YEAR}m{_NUMBER}$": Period.MONTHS,
    rf"^{_YEAR}[-/ _]?(?:w|wk|[ck]w|week) ?{_NUMBER}(?:-?(?P<weekday>[1-7]))?$": Period.WEEKS,
    rf"^{_YEAR}年第?{_NUMBER}周$": Period.WEEKS,
    rf"^(?:w|wk|[ck]w|week) ?{_NUMBER}[-/ ,]+{_YEAR}$": Period.WEEKS,
    rf"^(?:[afs]y ?)?{_YEAR} ?[-/~至] ?(?:1[7-9]|2[01]){_NUMBER} ?(?:学年度?|年度?|赛季|财年)?$": Period.YEARS,
    rf"^{_YEAR}[-/~至]{_NUMBER} ?(?:学年度?|年度|赛季|财年)$": Period.YEARS,
    rf"^[afs]y ?{_YEAR}[-/]{_NUMBER}$": Period.YEARS,
}
_ANY_PERIOD = "|".join(re.sub(r"\?P<\w+>", "?:", pattern) for pattern in (_YEAR_AND_NUMBER, *_NAMED))
_CHINESE_DIGITS = str.maketrans("一二三四", "1234")
_DASHES = ("-", "/")
IN_A_YEAR = {Period.HALVES: 2, Period.QUARTERS: 4, Period.MONTHS: 12, Period.WEEKS: 52}
_SHORTEST_RUN = 5
_FULL_RUN = 0.75
"""The share of the periods between its ends that a series has rows for."""
_MOSTLY_FULL = 0.6
"""The same, where neither January nor October is counted."""
_NO_COINCIDENCE = 3
"""So many different cells like 2009-10 and 2010-11 are not months by chance."""


@dataclass(frozen=True)
class _Cell:
    text: str
    year: int
    mark: str
    digits: str

    @property
    def number(self) -> int:
        return int(self.digits)

    @property
    def is_padded(self) -> bool:
        return len(self.digits) == 2 and self.digits.startswith("0")


@dataclass(frozen=True, eq=False)
class Periods:
    text: pl.Series
    """The column, with each period written as its first day."""
    style: TimeStyle
    doubt: Doubt | None = None
    guesses: Guesses = field(default_factory=Guesses)


def as_first_days(text: pl.Series, told: ValueFormat, heading: Heading, trained: TimeStyle | None) -> Periods:
    """Rewrite a column's periods as dates. The text is in lower case."""
    if sampled_matches(text, _ANY_PERIOD).is_empty():
        return Periods(text, TimeStyle())
    distinct = text.filter(text.str.contains(_ANY_PERIOD)).unique(maintain_order=True)
    named = {cell: found for cell in distinct if (found := _named_period(cell))}
    first_days = {cell: day for cell, (_period, day) in named.items()}
    style, doubt = TimeStyle(period=next((period for period, _day in named.values()), None)), None
    if cells := _years_and_numbers(distinct):
        readings = _readings(cells, style.period or heading.period)
        mark = _usual_mark(cells)
        drops_zero = any(cell.mark == "." and cell.is_padded for cell in cells)
        if trained and trained.period and _is_written_as(trained, mark):
            readings, drops_zero = [trained.period], drops_zero or trained.drops_zero
        elif told.periods and (told.periods is Period.MONTHS or _fits(cells, told.periods)):
            readings = [told.periods]
        style = TimeStyle(period=readings[0], mark=mark, drops_zero=drops_zero)
        doubt = Doubt("periods", tuple(readings), cells[-1].text) if len(readings) > 1 else None
        first_days |= {cell.text: _rewritten(cell, readings[0], drops_zero) for cell in cells}
    periods = Periods(text.replace(first_days), style, doubt)
    may_have_lost_zeros = (style.period, style.mark, style.drops_zero) == (Period.MONTHS, ".", False)
    if may_have_lost_zeros and told.release != 2 and all(cell.number != 10 for cell in cells):
        return _with_octobers(periods, text, any(cell.number > 10 for cell in cells), trained)
    return periods


def _with_octobers(periods: Periods, text: pl.Series, goes_past_october: bool, trained: TimeStyle | None) -> Periods:
    """The months with each 2023.1 as January or October. In new rows, one that could be either is a bad cell."""
    is_october, is_open = find_octobers(text)
    january_may_be_october = bool(is_october.any() or goes_past_october or (trained and trained.january_may_be_october))
    days = periods.text.str.replace("-01-01$", "-10-01").zip_with(pl.Series(is_october), periods.text)
    example = next(iter(text.filter(is_open)), None) if january_may_be_october else None
    if trained and trained.january_may_be_october:
        days = days.set(pl.Series(is_open), "")
    guesses = Guesses(has_octobers=bool(is_october.any()), may_be_october=example)
    return Periods(days, replace(periods.style, january_may_be_october=january_may_be_october), periods.doubt, guesses)


def are_periods(text: pl.Series, heading: Heading) -> bool:
    """Whether cells that would pass for numbers or durations, such as 2018.1, 202005 and 2018:01, are periods."""
    if heading.is_identifier or not text.str.contains(_YEAR_AND_NUMBER).all():
        return False
    cells = _years_and_numbers(text.unique())
    if _usual_mark(cells) == ":" and not heading.is_duration and _fits(cells, Period.MONTHS):
        return not are_ratios(text, heading)
    is_named = heading.period in (Period.HALVES, Period.QUARTERS, Period.WEEKS)
    return bool(_running_period(cells) or (is_named and heading.period and _fits(cells, heading.period)))


def are_decimal_years(text: pl.Series) -> bool:
    """2018.0 and 2019 are no months, so neither is the 2018.9 between them."""
    in_tenths = text.str.contains(rf"^{_YEAR}([.,][0-9])?$")
    is_whole = text.str.contains(rf"^{_YEAR}([.,]0)?$")
    return bool(in_tenths.all() and is_whole.any())


def are_ratios(text: pl.Series, heading: Heading) -> bool:
    """Whether cells like 2000:1 and 1800:1 lie too far apart to be quarters, under a header that names no time."""
    if heading.is_about_time or not text.str.contains(rf"^{_YEAR}:[0-9]$").all():
        return False
    cells = _years_and_numbers(text.unique())
    years = [cell.year for cell in cells]
    return bool(cells) and max(years) - min(years) >= len(cells)


def _years_and_numbers(distinct: pl.Series) -> list[_Cell]:
    found = filter(None, (re.match(_YEAR_AND_NUMBER, cell) for cell in distinct))
    return [_Cell(each[0], int(each["year"]), each["mark"].replace(",", "."), each["number"]) for each in found]


def _usual_mark(cells: list[_Cell]) -> str:
    return Counter(cell.mark for cell in cells).most_common(1)[0][0]


def _is_written_as(trained: TimeStyle, mark: str) -> bool:
    """Whether new cells count what the training cells did. Beside quarters like 2018.1, 2019-03 is still March."""
    return mark == trained.mark or mark not in _DASHES or trained.period in (Period.WEEKS, Period.YEARS)


def _readings(cells: list[_Cell], named: Period | None) -> list[Period]:
    """What the numbers after the years count. With more than one answer, the user must say."""
    if _fits(cells, Period.YEARS):
        return _years_or_months(cells, named)
    named = named if named and _fits(cells, named) else None
    witnessed = [period for period in dict.fromkeys([named, _running_period(cells)]) if period]
    if witnessed:
        return witnessed
    mark = _usual_mark(cells)
    if _fits(cells, Period.QUARTERS) and not any(cell.is_padded for cell in cells):
        if mark == ":":  # As gretl and EViews write quarters. They give a month two digits.
            return [Period.QUARTERS]
        if mark == ".":
            return [Period.MONTHS, Period.QUARTERS]
    return [Period.MONTHS]


def _years_or_months(cells: list[_Cell], named: Period | None) -> list[Period]:
    """For cells like 2011-12, in which the number is that of the next year."""
    if named is Period.YEARS or not _fits(cells, Period.MONTHS):
        return [Period.YEARS]
    is_named_month = named is Period.MONTHS
    if len(cells) >= _NO_COINCIDENCE and not is_named_month:
        return [Period.YEARS]
    if len(cells) == 1 or (len(cells) < _NO_COINCIDENCE and is_named_month):
        return [Period.MONTHS]
    return [Period.MONTHS, Period.YEARS]


def _fits(cells: list[_Cell], period: Period) -> bool:
    """Whether the cells can be such periods. A fifth quarter is no slip, but a sign of months."""
    count = sum(_rewritten(cell, period) not in ("", cell.text) for cell in cells)
    return count > MOST * len(cells) if period in (Period.YEARS, Period.WEEKS) else count == len(cells)


def _running_period(cells: list[_Cell]) -> Period | None:
    """The kind of period in which the cells follow each other, through the end of a year and into the next."""
    # 2018-01 to 2018-04 of each year are four months, to everyone but gretl and EViews.
    are_months = _usual_mark(cells) != ":" and any(cell.is_padded for cell in cells)
    for period, count in IN_A_YEAR.items():
        if are_months and count < IN_A_YEAR[Period.MONTHS]:
            continue
        if not all(1 <= cell.number <= count + (period is Period.WEEKS) for cell in cells):
            continue
        places = sorted({cell.year * count + min(cell.number, count) - 1 for cell in cells})
        if period is Period.MONTHS and {".9", ".11", ".12"} <= {cell.mark + cell.digits for cell in cells}:
            # No decimals run 2023.9, 2023.11, 2023.12. A 2023.1 among them may be October, so it has no say.
            places = [place for place in places if place % count]
            return period if len(places) >= max(_SHORTEST_RUN, _MOSTLY_FULL * (places[-1] - places[0] + 1)) else None
        turns_a_year = any(after == before + 1 and after % count == 0 for before, after in pairwise(places))
        if turns_a_year and len(places) >= max(_SHORTEST_RUN, _FULL_RUN * (places[-1] - places[0] + 1)):
            return period
    return None


def _rewritten(cell: _Cell, period: Period, drops_zero: bool = False) -> str:
    """The first day of the cell's period, or nothing if there is no such period."""
    if not cell.mark and len(cell.digits) == 1 and period not in (Period.HALVES, Period.QUARTERS):
        return cell.text  # 20181 is a spreadsheet's number for a day in 1955.
    if period is Period.YEARS:
        is_next_year = cell.mark in _DASHES and str(cell.year + 1).endswith(cell.digits)
        return f"{cell.year}-01-01" if is_next_year else ""
    lost_its_zero = drops_zero and period is Period.MONTHS and (cell.mark, cell.digits) == (".", "1")
    return _first_day(period, cell.year, 10 if lost_its_zero else cell.number)


def _named_period(cell: str) -> tuple[Period, str] | None:
    for pattern, period in _NAMED.items():
        if found := re.match(pattern, cell):
            year, number = int(found["year"]), int(found["number"].translate(_CHINESE_DIGITS))
            return period, _first_day(period, year, number, int(found.groupdict().get("weekday") or 1))
    return None


def _first_day(period: Period, year: int, number: int, weekday: int = 1) -> str:
    """A week is one of ISO 8601, from a Monday. A year like 2018/19 is the first of its two."""
    if period is Period.YEARS:
        return f"{year}-01-01" if number == (year + 1) % 100 else ""
    if period is Period.WEEKS:
        last_week = datetime.date(year, 12, 28).isocalendar().week
        return str(datetime.date.fromisocalendar(year, number, weekday)) if 1 <= number <= last_week else ""
    count = IN_A_YEAR[period]
    return f"{year}-{(number - 1) * 12 // count + 1:02}-01" if 1 <= number <= count else ""
