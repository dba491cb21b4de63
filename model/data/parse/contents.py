"""What one column holds: numbers, dates, a few categories or free text."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ... import limits
from ...arrays import Indices, Mask, Vector, spread_over, two_values
from ..table import Kind, ValueFormat, ValueLabels
from .categories import find_levels, read_levels
from .clock import (
    LONGEST_STEP_OVER_NOON,
    WITH_AM_OR_PM,
    clock_hours,
    is_a_log,
    past_midnight,
    past_noon,
)
from .heading import Heading
from .numbers import NUMBER_GAPS, Numbers, are_markers, read_numbers, tidy
from .patterns import MOST, mostly_match
from .time_style import Doubt, Guesses, TimeStyle
from .units import is_unit
lazy from .dates import are_dates_in_digits, read_dates
lazy from .lookalikes import are_clock_times, lack_a_year, start_again_each_year
lazy from .periods import are_decimal_years, are_periods, are_ratios

if TYPE_CHECKING:
    from .saved_values import SavedValues

MOST_CATEGORIES = 100
_MOST_CHOSEN_CATEGORIES = 10 * limits.FEATURES
_SAMPLE = 2000
_EARLIEST_YEAR_IN_DIGITS = 1700
_LATE_MORNING = 13 - LONGEST_STEP_OVER_NOON
"""Times that are all earlier pass neither noon nor midnight."""


@dataclass(frozen=True, eq=False)
class Contents(Numbers):
    """A column's values: numbers, days since 1970, or positions in `levels`."""

    kind: Kind = Kind.NUMBER
    levels: tuple[str, ...] = ()
    time_style: TimeStyle = field(default_factory=TimeStyle)
    guesses: Guesses = field(default_factory=Guesses)
    doubt: Doubt | None = None
    """What must be asked about its dates or times."""
    is_restored: bool = False
    """Whether the values are those that an experiment was saved with, and not the current parser's."""

    @property
    def is_ambiguous(self) -> bool:
        """Whether the user must settle its format or its unit before it can be fitted."""
        return bool(self.doubt or self.doubtful or self.clashing)

    @cached_property
    def unusable(self) -> Indices:
        """The rows with a gap or a bad cell."""
        return np.flatnonzero(np.isnan(self.values))

    @cached_property
    def only_two(self) -> tuple[float, float] | None:
        return two_values(self.values)

    @property
    def count(self) -> int:
        return len(self.values) - len(self.unusable)

    @cached_property
    def bad(self) -> Indices:
        if self.kind is Kind.TEXT:
            return self.unusable[:0]
        return self.unusable[~self.gaps[self.unusable]]

    def is_bad(self, row: int) -> bool:
        return self.kind is not Kind.TEXT and bool(np.isnan(self.values[row]) and not self.gaps[row])


@dataclass(frozen=True)
class Hint:
    """What is known of a column before its cells are read."""

    unit: str = ""
    heading: Heading = field(default_factory=Heading)
    kind: Kind | None = None
    """The user's word, or else the file's."""
    value_labels: ValueLabels = ()
    saved_values: SavedValues | None = None


def read_contents(cells: pl.Series, value_format: ValueFormat, decimal: str | None, hint: Hint) -> Contents:
    if hint.kind is Kind.NUMBER:
        cells = with_codes(cells, hint.value_labels)
        return _with_clock_times(read_numbers(cells, value_format, decimal, hint.unit), cells, value_format, hint)
    if hint.kind is Kind.DATE:
        dates = read_as_dates(cells, value_format, hint.heading)
        if _share_read(dates.values, dates.gaps) > MOST:
            return dates
        return _with_lookalikes(dates, cells, value_format, replace(hint.heading, is_day=True))
    if hint.kind is Kind.TEXT:
        return _read_words(cells, value_format)
    if hint.kind is Kind.CATEGORY:
        return read_as_categories(cells, value_format, find_levels(cells, value_format, _MOST_CHOSEN_CATEGORIES))
    contents = _read_as_what_it_seems(cells, value_format, decimal, hint)
    return _with_lookalikes(contents, cells, value_format, hint.heading)


def _with_lookalikes(contents: Contents, cells: pl.Series, value_format: ValueFormat, heading: Heading) -> Contents:
    """The contents with a warning, if its first rows are dates or times that could not be read as such."""
    is_numeric = contents.kind is Kind.NUMBER
    may_be_times = heading.is_about_time or contents.unit.startswith("月")
    is_unread = contents.kind is Kind.TEXT or (contents.kind is Kind.DATE and len(contents.bad) > 0)
    if not (is_unread or (is_numeric and may_be_times)):
        return contents
    text, values = tidy(cells.head(_SAMPLE).filter(~contents.gaps[:_SAMPLE])), contents.values[:_SAMPLE]
    guesses = contents.guesses
    if lack_a_year(text, heading) and not (is_numeric and value_format.release == 2):
        guesses = replace(guesses, without_year=text[0])
        if is_numeric:
            return Contents(np.full(len(cells), np.nan), contents.gaps, kind=Kind.TEXT, guesses=guesses)
    if is_numeric and are_clock_times(text, values, heading):
        guesses = replace(guesses, like_a_clock_time=text[0])
    if is_numeric and start_again_each_year(values, contents.unit, heading):
        guesses = replace(guesses, starts_again_each_year=True)
    return replace(contents, guesses=guesses)


def _read_as_what_it_seems(cells: pl.Series, value_format: ValueFormat, decimal: str | None, hint: Hint) -> Contents:
    """A sample says which kinds are worth trying; all the cells decide."""
    sample = cells
    if len(cells) > _SAMPLE:
        filled = cells if cells.str.len_bytes().min() else cells.filter(cells != "")
        sample = filled.gather(spread_over(len(filled), _SAMPLE))
    numbers = read_numbers(sample, value_format, decimal, hint.unit)

    written, sample_gaps = sample.filter(~numbers.gaps) if numbers.gaps.any() else sample, numbers.gaps

    def holds_dates() -> bool:
        if not mostly_match(written, r"\d") or are_ratios(written, hint.heading):
            return False
        return _share_read(read_dates(tidy(sample), value_format, hint.heading).days, sample_gaps) > MOST

    # Under a header that says so, 20240131, 2024.01 and 45322 are dates too. 2020m2 and 2020m3 are no area and volume.
    if (hint.heading.is_date or numbers.clashing) and holds_dates() and not are_decimal_years(tidy(written)):
        return read_as_dates(cells, value_format, hint.heading)
    if _are_dates_like_numbers(written, numbers, hint.heading):
        dates = read_as_dates(cells, value_format, hint.heading)
        return replace(dates, guesses=replace(dates.guesses, is_from_digits=True))
    if sample is not cells and (
        _share_read(numbers.values, numbers.gaps) > 0.3 or numbers.clashing or numbers.gaps.all()
    ):
        sample, numbers = cells, read_numbers(cells, value_format, decimal, hint.unit)
    if sample is cells:
        if numbers.gaps.all():
            return Contents(numbers.values, numbers.gaps, kind=Kind.EMPTY)
        if numbers.clashing or _share_read(numbers.values, numbers.gaps) > 0.5:
            if _may_be_codes(numbers) and (words := _read_words(cells, value_format)).kind is Kind.CATEGORY:
                return words
            return _with_clock_times(numbers, cells, value_format, hint)
    if holds_dates():
        return read_as_dates(cells, value_format, hint.heading)
    words = _read_words(cells, value_format)
    if words.kind is Kind.TEXT and _have_am_or_pm(written) and is_a_log(clock_hours(tidy(cells))):
        return read_contents(cells, value_format, decimal, replace(hint, kind=Kind.NUMBER))
    return words


def _are_dates_like_numbers(written: pl.Series, numbers: Numbers, heading: Heading) -> bool:
    """Whether the cells themselves show that 20220120, 2018.1 or 2018:01 is a date."""
    if written.is_empty() or np.mean(numbers.values < _EARLIEST_YEAR_IN_DIGITS) > 1 - MOST:
        return False
    text = tidy(written)
    text = text.filter(text.str.contains("^[0-9]"))  # A word among them is a bad cell either way.
    return len(text) > MOST * len(written) and (are_periods(text, heading) or are_dates_in_digits(text, heading))


def _have_am_or_pm(cells: pl.Series) -> bool:
    first = cells.head(_SAMPLE)
    return mostly_match(first.filter(first != ""), WITH_AM_OR_PM)


def _with_clock_times(numbers: Numbers, cells: pl.Series, value_format: ValueFormat, hint: Hint) -> Contents:
    """The numbers as they are, unless they are clock times that pass midnight or are written with AM and PM."""
    contents = Contents(**vars(numbers))
    in_an_hour = 60 if numbers.is_duration else 1
    is_duration = hint.heading.is_duration or (numbers.unit == "min" and not numbers.is_duration)
    may_pass_midnight = value_format.midnight != "same-day" and not is_duration
    is_ever_late = numbers.has_colons and np.any(numbers.values >= _LATE_MORNING * in_an_hour)
    has_am_or_pm = np.isnan(numbers.values).any() and _have_am_or_pm(cells)
    if not (has_am_or_pm or (may_pass_midnight and is_ever_late)):
        return contents
    colons = cells.filter(~numbers.gaps).str.count_matches(":", literal=True)
    if colons.min() == colons.max() and not has_am_or_pm:  # Then the cells need not be read a second time.
        hours = numbers.values / in_an_hour
    else:
        hours = np.where(numbers.gaps, np.nan, clock_hours(tidy(cells)))
    if _share_read(hours, numbers.gaps) <= MOST or np.any(hours > 24):
        return contents
    clock = past_midnight(hours, is_told=value_format.midnight == "next-day") if may_pass_midnight else None
    if clock is None and may_pass_midnight and not has_am_or_pm:
        clock = past_noon(hours)
    if clock is None and not has_am_or_pm:
        return contents
    values = np.where(np.isnan(hours), numbers.values, (clock.hours if clock else hours) * in_an_hour)
    contents = replace(contents, values=values, time_style=TimeStyle(next_day_before=0))
    if clock is None:
        return contents
    example = cells[int(np.argmax(clock.hours > hours))]
    doubt = Doubt("midnight", ("next-day", "same-day"), example) if clock.is_doubtful else None
    style = TimeStyle(next_day_before=clock.next_day_before, hours_on_dial=clock.hours_on_dial)
    return replace(contents, time_style=style, doubt=doubt)


def _may_be_codes(numbers: Numbers) -> bool:
    """1Fam and 2Story end in no known unit, and look like names or stand among other names."""
    if not numbers.unit or is_unit(numbers.unit):
        return False
    return numbers.unit[0].isupper() or _share_read(numbers.values, numbers.gaps) < 0.9


def read_as_dates(
    cells: pl.Series, value_format: ValueFormat, heading: Heading | None = None, trained: TimeStyle | None = None
) -> Contents:
    text = tidy(cells)
    gaps = are_markers(text.str.to_lowercase(), NUMBER_GAPS, value_format)
    if value_format.gaps:  # A marker such as 01/01/00 must have no say in how the others are read.
        text = text.scatter(np.flatnonzero(gaps), "")
    dates = read_dates(text, value_format, heading, trained, with_years=True)
    return Contents(dates.days, gaps, kind=Kind.DATE, time_style=dates.style, guesses=dates.guesses, doubt=dates.doubt)


def read_as_categories(cells: pl.Series, value_format: ValueFormat, levels: tuple[str, ...]) -> Contents:
    values, gaps = read_levels(cells, value_format, levels)
    return Contents(values, gaps, kind=Kind.CATEGORY, levels=levels)


def _read_words(cells: pl.Series, value_format: ValueFormat) -> Contents:
    levels: tuple[str, ...] = ()
    if cells.head(_SAMPLE).n_unique() <= 5 * MOST_CATEGORIES:
        levels = find_levels(cells, value_format, 5 * MOST_CATEGORIES)
    words = read_as_categories(cells, value_format, levels)
    if are_few_and_repeated(len(levels), words.count) and not len(words.bad):
        return words
    return replace(words, values=np.broadcast_to(np.nan, len(cells)), kind=Kind.TEXT, levels=())


def are_few_and_repeated(distinct: int, count: int) -> bool:
    """Whether so many different values among so many cells make categories."""
    return 0 < distinct <= min(MOST_CATEGORIES, max(2, count * 2 / 3))


def with_codes(cells: pl.Series, value_labels: ValueLabels) -> pl.Series:
    """The cells with each label as the number that it stands for."""
    return cells.replace({label: f"{code:.15g}" for label, code in value_labels}) if value_labels else cells


def _share_read(values: Vector, gaps: Mask) -> float:
    return int(np.count_nonzero(np.isfinite(values))) / max(1, int(np.count_nonzero(~gaps)))
