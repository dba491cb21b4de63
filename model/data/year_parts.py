"""A column of years with a column of their quarters, months or weeks, in calendar or fiscal order."""

import calendar
import math
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ..arrays import Indices, Vector
from ..errors import InputError
from ..i18n import _
from .field import Field
from .names import in_words
from .table import Kind, Period
from .terms.learned import MONTHS, Variable

_CHINESE_NUMERALS = ("一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二")
_CHINESE_PART = re.compile("第?([一二三四五六七八九十]+)(?:季度?|月份?)")
_YEAR_IN_LABEL = re.compile("(?<![0-9])(?:[0-9]{4}|[0-9]{2})(?![0-9])")
_FISCAL_NAME = re.compile("fiscal|financial|fy|school|academic|tax|water|crop|geschäft|财|会计|学年")
_DAYS_PER_YEAR = 365.2425
_MIN_VALID_FRACTION = 0.95
_MAX_ORDER_SAMPLE_SIZE = 20_000
_MIN_ORDER_Z_SCORE = 3.6
"""With it, under 2% of shuffled tables pass for ordered, and two fiscal years of quarters still do."""
_MAX_DESCENT_FRACTION = 0.25
"""The fraction of steps that go back to the first quarter when each store lists its four quarters in turn."""


@dataclass(frozen=True, eq=False)
class YearColumns:
    """A column that is named like years, and one that is named like a part of a year."""

    year: Field
    part: Field
    parts_per_year: int
    year_cells: pl.Series

    @property
    def are_valid(self) -> bool:
        """Whether the values agree with the names."""
        return self._has_years() and self._has_parts()

    @cached_property
    def part_numbers(self) -> Vector:
        """Each row's quarter, month or week, from 1. Week 53 counts as week 52."""
        values, levels = self.part.contents.values, self.part.contents.levels
        if self.part.contents.kind is Kind.CATEGORY:
            numbers = np.array([*map(_parse_part_number, levels), np.nan])
            values = numbers[np.nan_to_num(values, nan=-1).astype(np.intp)]
        return np.clip(np.ceil(values), 1, self.parts_per_year)

    def list_labels(self) -> list[str]:
        """Return every part's label in calendar order. One that no row has is written like the others."""
        levels = {_parse_part_number(level): level for level in self.part.contents.levels}
        examples = list(levels.values()) or ["1"]
        return [levels.get(number) or _format_part(number, examples) for number in range(1, self.parts_per_year + 1)]

    def _has_years(self) -> bool:
        contents = self.year.contents
        if contents.kind is Kind.CATEGORY:
            years = [_parse_year(level) for level in contents.levels]
            return None not in years and all(year == years[0] + index for index, year in enumerate(years) if years[0])
        return contents.kind is Kind.NUMBER or contents.time_style.period is Period.YEARS

    def _has_parts(self) -> bool:
        contents, valid_numbers = self.part.contents, range(1, self.parts_per_year + 1)
        if contents.kind is Kind.NUMBER:
            values = contents.values[~np.isnan(contents.values)]
            return bool(np.isin(values, valid_numbers).mean() > _MIN_VALID_FRACTION)
        numbers = {_parse_part_number(level) for level in contents.levels}
        return 1 < len(numbers) == len(contents.levels) and numbers <= set(valid_numbers)


@dataclass(frozen=True, eq=False)
class PartOfYear:
    """A column of quarters, months or weeks. `codes` and `labels` are in the order in which a year runs."""

    variable: Variable
    codes: Vector
    """The column's value for each part. A category that no training row has gets a code beyond `variable.levels`."""
    labels: tuple[str, ...]
    start: int
    """The calendar number of the first part: 4 for a year of months from April."""

    @classmethod
    def from_columns(cls, columns: YearColumns, variable: Variable, start: int) -> PartOfYear:
        if start > columns.parts_per_year:
            message = _("Years cannot start in period {start}: {name} runs from 1 to {count}.")
            raise InputError(message.format(start=start, name=variable.name, count=columns.parts_per_year))
        labels = columns.list_labels()
        codes = np.arange(1.0, len(labels) + 1)
        if variable.kind is Kind.CATEGORY:
            levels = list(dict.fromkeys([*variable.levels, *labels]))
            codes = np.array([float(levels.index(label)) for label in labels])
        return cls(variable, np.roll(codes, 1 - start), (*labels[start - 1 :], *labels[: start - 1]), start)

    def compute_year_fractions(self, values: Vector) -> Vector:
        """Return the fraction of the year that precedes each of the column's `values`. Week 53 counts as week 52."""
        order = np.argsort(self.codes)
        indices = order[self.codes[order].searchsorted(values).clip(0, len(order) - 1)]
        return np.where(np.isnan(values), np.nan, indices / len(order))

    def split_times(self, times: Vector) -> tuple[Vector, Indices]:
        """Return the year of each decimal time, and the index of its part in `codes`."""
        years, indices = np.divmod(np.round(times * len(self.codes)), len(self.codes))
        return years, indices.astype(np.intp)


@dataclass(frozen=True)
class YearLabels:
    """Years that are parsed as dates, such as 2021/22, or as consecutive categories, such as FY21."""

    reference_label: str
    reference_year: int
    """The year that `reference_label` names. For categories, it is that of the first level."""
    are_dates: bool

    @classmethod
    def from_columns(cls, columns: YearColumns, variable: Variable) -> YearLabels | None:
        """Return None for years that are plain numbers."""
        if variable.kind is Kind.NUMBER:
            return None
        if variable.kind is Kind.CATEGORY and variable.levels:
            label = variable.levels[0]
        else:
            label = columns.year_cells[int(np.nanargmin(columns.year.contents.values))].strip()
        return cls(label, _parse_year(label) or 0, variable.kind is Kind.DATE)

    def decode_years(self, values: Vector) -> Vector:
        """Return the year for each of the column's `values`."""
        return 1970 + np.round(values / _DAYS_PER_YEAR) if self.are_dates else self.reference_year + values

    def encode_years(self, years: Vector) -> Vector:
        """Return the column's value for each of `years`."""
        if not self.are_dates:
            return years - self.reference_year
        return (years - 1970).astype(np.int64).view("datetime64[Y]").astype("datetime64[D]").astype(np.float64)

    def format_year(self, year: int) -> str:
        """Return `reference_label` with its years shifted to `year`, keeping their digit counts."""

        def shift_year(match: re.Match[str]) -> str:
            return f"{int(match[0]) + year - self.reference_year:04}"[-len(match[0]) :]

        return _YEAR_IN_LABEL.sub(shift_year, self.reference_label)


def infer_year_start(columns: YearColumns) -> int:
    """Return the part with which each year starts, which is 1 unless the rows are clearly in a fiscal order.

    A start is scored by its descents: the steps between successive rows of one year that go back in time. It must
    have too few for shuffled rows, and save a descent over the calendar order in at least half of the years.
    """
    years, numbers = columns.year.contents.values, columns.part_numbers
    rows = np.flatnonzero(~np.isnan(years + numbers))[:_MAX_ORDER_SAMPLE_SIZE]
    rows = rows[np.argsort(years[rows], kind="stable")]
    years, numbers = years[rows], numbers[rows]
    is_step = (years[:-1] == years[1:]) & (numbers[:-1] != numbers[1:])
    before, after = numbers[:-1][is_step], numbers[1:][is_step]
    if not (step_count := len(before)):
        return 1
    starts = np.union1d([1], numbers)[:, None]
    descents = np.sum((after - starts) % columns.parts_per_year < (before - starts) % columns.parts_per_year, axis=1)
    descents = np.minimum(descents, step_count - descents)  # The rows may be newest first.
    best = int(descents.argmin())
    start = int(starts[best, 0])
    year_count = len(np.unique(years[1:][is_step]))
    if descents[0] - descents[best] < year_count / 2 or descents[best] > _MAX_DESCENT_FRACTION * step_count:
        return 1
    if _FISCAL_NAME.search(in_words(columns.year.name)):
        return start
    # The descent count of a random permutation of n values has mean (n − 1) / 2 and variance (n + 1) / 12.
    z_score = (step_count / 2 - descents[best]) / math.sqrt((step_count + 2 * year_count) / 12)
    labels = [label + columns.part.unit for label in columns.list_labels()]
    is_text_order = [*labels[start - 1 :], *labels[: start - 1]] == sorted(labels)  # 10月, 11月, 12月, 1月, …
    return start if z_score > _MIN_ORDER_Z_SCORE and not is_text_order else 1


def _parse_year(label: str) -> int | None:
    match = _YEAR_IN_LABEL.search(label)
    return int(match[0]) if match else None


def _parse_part_number(label: str) -> int:
    """Return 3 for Q3, 3月, 三月, 第三季度 or March, and 0 for a label with no number."""
    if digits := re.search("[0-9]{1,2}", label):
        return int(digits[0])
    if (match := _CHINESE_PART.fullmatch(label)) and match[1] in _CHINESE_NUMERALS:
        return _CHINESE_NUMERALS.index(match[1]) + 1
    return MONTHS.index(label[:3].title()) + 1 if label[:3].title() in MONTHS else 0


def _format_part(number: int, examples: list[str]) -> str:
    """Return the label of part `number` in the style of `examples`."""
    if re.search("[0-9]", examples[0]) or number > len(MONTHS):
        is_padded = any(re.search("(?<![0-9])0[0-9]", example) for example in examples)
        return re.sub("[0-9]{1,2}|$", f"{number:0{1 + is_padded}}", examples[0], count=1)
    if match := _CHINESE_PART.fullmatch(examples[0]):
        return examples[0].replace(match[1], _CHINESE_NUMERALS[number - 1])
    is_abbreviated = all(len(example) <= len("Sept") for example in examples)
    return MONTHS[number - 1] if is_abbreviated else calendar.Month(number).name.title()
