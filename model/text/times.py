"""Telling the user what was assumed about a column's dates or times."""

from ..data.field import Field
from ..data.parse.centuries import USUAL_FIRST_YEAR
from ..data.parse.contents import Contents
from ..data.parse.heading import Heading
from ..data.table import Period
from ..i18n import N_, _

_PERIODS = {
    Period.MONTHS: N_("{name} read as months"),
    Period.QUARTERS: N_("{name} read as quarters"),
    Period.HALVES: N_("{name} read as half-years"),
    Period.WEEKS: N_("{name} read as ISO weeks, each from its Monday"),
    Period.YEARS: N_("{name} read as years like 2018/19, each as the first of its two"),
}
_ORDERS = {
    "dmy": N_("{name} read with the day first"),
    "mdy": N_("{name} read with the month first"),
    "ymd": N_("{name} read with the year first"),
}
_PLAIN_SHORT_YEARS = range(2000, USUAL_FIRST_YEAR + 100)
"""Nobody needs to be told that 24 is 2024."""


def time_assumptions(field: Field, has_years: bool) -> list[str]:
    """Short phrases, and none for dates that could be read in no other way. `has_years` is said of the whole fit."""
    style, guesses, name = field.contents.time_style, field.contents.guesses, field.name
    said = []
    is_a_guess = style.mark is not None and style.period is not Period.MONTHS
    if style.period and (is_a_guess or guesses.is_from_digits or style.period in (Period.WEEKS, Period.YEARS)):
        said.append(_(_PERIODS[style.period]).format(name=name))
    elif guesses.is_from_digits:
        said.append(_("{name} read as dates").format(name=name))
    if guesses.is_order_inferred and style.order:
        said.append(_(_ORDERS[style.order]).format(name=name))
    are_births = Heading.of(name).is_birth
    if guesses.short_years and (are_births or not all(year in _PLAIN_SHORT_YEARS for year in guesses.short_years)):
        first, last = guesses.short_years
        said.append(_("{name}: two-digit years read as {first} to {last}").format(name=name, first=first, last=last))
    if guesses.has_several_offsets and style.utc_offset is not None:
        said.append(_("{name}: times moved to UTC{offset}").format(name=name, offset=_written(style.utc_offset)))
    phrases = _about_the_clock(field.contents)
    if guesses.has_octobers:
        phrases.append(_("{name}: months ending in .1 read as January or October by the order of the rows"))
    if guesses.may_be_october:
        phrases.append(_("{name}: {month} read as January (if it is October, write it like 2023-10)"))
    if guesses.like_a_clock_time:
        phrases.append(_("{name}: {time} read as a plain number (if it is a clock time, write it like 9:30)"))
    if guesses.starts_again_each_year and not has_years:
        phrases.append(_("{name} read as plain numbers that start again at 1 (for a trend, add the year: 2024-01)"))
    cells = {"month": guesses.may_be_october, "time": guesses.like_a_clock_time}
    return said + [phrase.format(name=name, **cells) for phrase in phrases]


def _about_the_clock(contents: Contents) -> list[str]:
    """The unit of clock times and durations, which their cells do not state, and how they were counted on."""
    style, phrases = contents.time_style, []
    if contents.has_colons and contents.unit == "min":
        phrases.append(_("{name} read in minutes"))
    elif style.next_day_before is not None:
        phrases.append(_("{name} read in hours"))
    elif contents.has_colons:
        phrases.append(_("{name} read in hours (in minutes, if 1:30 means 90 seconds)"))
    if style.hours_on_dial == 12:
        phrases.append(_("{name}: times past noon counted on from 13:00"))
    elif style.next_day_before:
        phrases.append(_("{name}: times past midnight counted on from 24:00"))
    return phrases


def _written(offset: float) -> str:
    hours, minutes = divmod(round(abs(offset) * 60), 60)
    return f"{'−' if offset < 0 else '+'}{hours:02}:{minutes:02}"
