"""Reading a column of dates as days since 1970, in the way that makes sense of the whole column."""

import datetime
import re
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import polars as pl

from ...arrays import Vector
from ..table import ValueFormat
from .centuries import Years, century_around, likeliest_years, within_century, years_from
from .date_order import Orders, likeliest_orders
from .date_parts import DATE, Calendar, DateParts
from .heading import Heading
from .patterns import sampled_matches
from .period_spellings import standardize_periods
from .periods import are_periods, as_first_days
from .short_periods import as_dates_with_short_years
from .time_style import Doubt, Guesses, TimeStyle

SERIAL_OF_1970 = 25569
_FIRST_DAY = datetime.date(1970, 1, 1)
SERIAL_NUMBERS = (20_000, 69_999)
"""A spreadsheet's numbers for the days from 1954 to 2091."""
_YEAR = r"((?:19|20)[0-9]{2})"
_DAY, _HOUR, _SIXTY = r"((?:18|19|20)[0-9]{2})([0-9]{2})([0-9]{2})", r"([01][0-9]|2[0-3])", r"([0-5][0-9])"
_IN_DIGITS = {
    rf"^{_DAY}(?:\.0)?$": "$1-$2-$3",
    rf"^{_DAY}{_HOUR}$": "$1-$2-$3 $4:00",
    rf"^{_DAY}{_HOUR}{_SIXTY}$": "$1-$2-$3 $4:$5",
    rf"^{_DAY}[t _]?{_HOUR}{_SIXTY}{_SIXTY}(z|[+-][0-9]{{4}})?$": "$1-$2-$3 $4:$5:$6$7",
}
_YEAR_ALONE = rf"^{_YEAR}年?$"
_UNSPACED = r"^([0-9]{1,2})([a-z]{3})([0-9]{2}|[0-9]{4})$"
"""As Stata and SAS write a day: 03jan1965."""
_SIX_DIGITS = r"^([0-9]{2})([0-9]{2})([0-9]{2})$"
_YEAR_AND_MONTH = r"^(?:1[7-9]|20)[0-9]{2}(?:0[1-9]|1[0-2])$"
_NEVER_DATES_BY_CHANCE = 4
"""One number of eight digits in thirty is a date, even among those that begin as a year does."""
_LONG_WEEKEND = 4
_MOST_SLIPS = 0.1
"""The share of cells that may be no date in a column of dates in digits."""


@dataclass(frozen=True, eq=False)
class Dates:
    days: Vector
    style: TimeStyle
    guesses: Guesses
    doubt: Doubt | None


def looks_like_date(cell: str) -> bool:
    found = re.match(DATE, cell.strip().lower())
    return bool(found and found["c"] and (found["a"] + found["b"]).strip("abcdefghijklmnopqrstuvwxyz"))


def date_of(days: float) -> datetime.date:
    return _FIRST_DAY + datetime.timedelta(days=int(np.floor(days)))


def read_dates(
    text: pl.Series,
    told: ValueFormat | None,
    heading: Heading | None = None,
    trained: TimeStyle | None = None,
    with_years: bool = False,
) -> Dates:
    """What the cells leave open is settled by what the user has `told`, by the `trained` rows or by the column.

    A month, a quarter, a week and, `with_years`, a year stand for their first day.
    """
    told, heading = told or ValueFormat(), heading or Heading()
    plain = text.str.to_lowercase()
    if told.release is None:
        plain = standardize_periods(plain, is_time_column=heading.is_about_time or trained is not None)
    has_six_digit_days = trained.has_six_digit_days if trained else _are_six_digit_days(plain, told, heading)
    if has_six_digit_days:
        plain = plain.str.replace(_SIX_DIGITS, "$1-$2-$3")
    periods = as_first_days(plain, told, heading, trained)
    plain, short_period = as_dates_with_short_years(periods.text, heading, trained)
    plain = _written_out(plain, with_years)
    parts = DateParts(plain)

    @cache
    def read_in(order: str) -> tuple[Vector, Years | None]:
        return _days(parts.calendar(order), told.first_year, trained.first_year if trained else None, heading.is_birth)

    orders = Orders((told.date_order,)) if told.date_order else None
    orders = orders or likeliest_orders(parts, lambda order: read_in(order)[0], trained.order if trained else None)
    order = orders.best[0] if orders.best else "dmy"
    days, years = read_in(order)
    time, utc_offset, has_several_offsets = _on_one_clock(parts, told, trained)
    days = _with_serial_numbers(days + time, plain)

    doubt = periods.doubt
    if len(orders.best) > 1:
        differs = np.abs(read_in(orders.best[0])[0] - read_in(orders.best[-1])[0]) > 0
        doubt = Doubt("date_order", orders.best, text[int(differs.argmax())])
    elif years and years.other_first_year:
        doubt = _century_doubt(text, parts.calendar(order), years.first_year, years.other_first_year)
    style = replace(
        periods.style,
        order=order if len(orders.best) == 1 else None,
        first_year=years.first_year if years else _century_of(days),
        period=short_period or periods.style.period,
        has_six_digit_days=has_six_digit_days,
        utc_offset=utc_offset,
    )
    short_years = (int(years.in_full.min()), int(years.in_full.max())) if years else None
    guesses = replace(
        periods.guesses,
        is_order_inferred=orders.is_inferred,
        short_years=short_years,
        has_several_offsets=has_several_offsets,
    )
    return Dates(days, style, guesses, doubt)


def are_dates_in_digits(text: pl.Series, heading: Heading) -> bool:
    """Whether numbers like 20220120 are dates under a header that does not call them that."""
    if heading.is_identifier or (~text.str.contains("|".join(_IN_DIGITS))).sum() > _MOST_SLIPS * len(text):
        return False
    days, numbers = read_dates(text, None).days, text.cast(pl.Float64, strict=False).to_numpy()
    is_slip = np.isnan(days)
    # 20220132 after 20220131 is no slip, but the next serial number.
    if is_slip.mean() > _MOST_SLIPS or np.isin(numbers[is_slip] - 1, numbers[~is_slip]).any():
        return False
    days, numbers = days[~is_slip], numbers[~is_slip]
    if heading.mentions_time or heading.is_birth:
        return True
    if len(np.unique(days)) < _NEVER_DATES_BY_CHANCE:
        return False
    # Serial numbers made of a year, a class and a seat count up too, but never from a month's end into the next.
    numbers, first = np.unique(numbers, return_index=True)
    counts_up = np.diff(numbers) == 1
    is_a_short_step = np.diff(days[first]) <= _LONG_WEEKEND
    return bool(counts_up.mean() <= 0.5 or np.any(is_a_short_step & ~counts_up))


def _are_six_digit_days(text: pl.Series, told: ValueFormat, heading: Heading) -> bool:
    """Whether cells like 220120 are days: the header calls them dates, and they are no years with a month or a week."""
    if not heading.is_date or heading.period or told.periods:
        return False
    sample = sampled_matches(text, _SIX_DIGITS)
    others = (~sample.str.contains(_YEAR_AND_MONTH)).sum()
    return others > _MOST_SLIPS * len(sample) and not are_periods(sample, heading)


def _written_out(text: pl.Series, with_years: bool) -> pl.Series:
    """The text with 20220120, 20jan2022 and 2022 as dates whose numbers stand apart."""
    for pattern, date in _IN_DIGITS.items():
        if not text.str.contains("^[0-9]{8}").any():
            break
        text = text.str.replace(pattern, date)
    if len(sampled_matches(text, _UNSPACED)):
        text = text.str.replace(_UNSPACED, "$1 $2 $3")
    if with_years and len(sampled_matches(text, _YEAR_ALONE)):
        text = text.str.replace(_YEAR_ALONE, "$1-01")
    return text


def _days(calendar: Calendar, told: int | None, trained: int | None, are_births: bool) -> tuple[Vector, Years | None]:
    """Each cell's day, and what the two-digit years among them came to. `told` and `trained` are first years."""
    if not calendar.is_short.any():
        return calendar.days(calendar.year), None
    short, in_full = calendar.year[calendar.is_short], calendar.year[calendar.year >= 1000]
    if told:
        years = Years(within_century(short, told), told)
    elif trained:
        years = years_from(short, trained)
    elif len(in_full) >= len(short):
        years = years_from(short, century_around(in_full))
    else:
        years = likeliest_years(short, are_births)
    year = calendar.year.copy()
    year[calendar.is_short] = years.in_full
    return calendar.days(year), years


def _century_of(days: Vector) -> int | None:
    """The first of the hundred years around these days."""
    if np.isnan(days).all():
        return None
    ends = np.array([np.nanmin(days), np.nanmax(days)]).astype("datetime64[D]")
    return century_around(ends.astype("datetime64[Y]").astype(float) + 1970)


def _century_doubt(text: pl.Series, calendar: Calendar, one: int, other: int) -> Doubt:
    """The years between two first years are read a century apart."""
    early, late = sorted((one, other))
    is_between = calendar.is_short & ((calendar.year - early) % 100 < late - early)
    return Doubt("first_year", (early, late), text[int(is_between.argmax())])


def _on_one_clock(parts: DateParts, told: ValueFormat, trained: TimeStyle | None) -> tuple[Vector, float | None, bool]:
    """The times of day at one offset from UTC, that offset, and whether any time had another.

    It is the commonest, and not 0, so that a day and a weekday stay those of the place.
    """
    time, offsets = parts.time_of_day(), parts.utc_offsets()
    stated = offsets[~np.isnan(offsets)]
    if told.utc_offsets == "ignore" or not len(stated):
        return time, None, False
    if trained:
        usual = trained.utc_offset
    elif time.any() or told.utc_offsets == "apply":
        distinct, counts = np.unique(stated, return_counts=True)
        usual = float(distinct[counts.argmax()])
    else:
        usual = None  # Midnights alone are days of the calendar, however long a change of the clocks makes one.
    if usual is None:
        return time, None, False
    return time + np.nan_to_num(usual - offsets) / 24, usual, bool(np.any(stated != usual))


def _with_serial_numbers(days: Vector, text: pl.Series) -> Vector:
    unread = np.flatnonzero(np.isnan(days))
    numbers = text.gather(unread).str.extract(r"^([0-9]{5}(?:\.[0-9]+)?)$").cast(pl.Float64)
    days[unread] = (
        np.where(numbers.floor().is_between(*SERIAL_NUMBERS).fill_null(False), numbers, np.nan) - SERIAL_OF_1970
    )
    return days
