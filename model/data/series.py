"""Telling a series over time from a table whose rows are in no order."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

import numpy as np
import polars as pl

from ..arrays import Indices, Vector
from .columns import ParsedTable
from .field import Field
from .names import in_words
from .table import Kind, Role
from .terms.learned import Sources, Variable
from .year_parts import PartOfYear, YearColumns, YearLabels, infer_year_start
lazy from .parse.date_order import is_in_order


class Counted(Enum):
    """What a column of numbers counts, by the words that it may be called."""

    YEARS = "years?|yr|fy|ann[ée]es?|a[ñn]o|anno|jahr|jaar|år|rok|год|年份?|年度|财年|学年|년|연도"
    QUARTERS = "quarters?|qtr|quartal|trimestre|季度?"
    MONTHS = "months?|mois|mes|mês|mese|monat|maand|месяц|月份?"
    WEEKS = "weeks?|wk|semaine|semana|settimana|woche|kw|неделя|周次?"
    DAYS = "days?|jour|d[ií]a|giorno|tag|день|天数?|日"
    HOURS = "hours?|heure|hora|stunde|小时"
    TIME = "t|time|temps|tiempo|zeit|p[ée]riode?s?|per[ií]odo|时间|期数?"


_QUALIFIER = (
    "fiscal|fiscale|financial|calendar|school|academic|tax|report|reporting|sales|trading|no|nr|number|num|index"
    "|water|crop|business|accounting|budget"
)
_NAMES = {
    counted: re.compile(
        f"((?:{_QUALIFIER}) |第|会计|财政|财务|gesch[aä]fts|kalender)?(?:{counted.value})( (?:{_QUALIFIER}))?"
    )
    for counted in Counted
}
_FEWEST_MOMENTS = 10
_YEARS = (1700, 2200)
IN_A_YEAR = {Counted.QUARTERS: 4, Counted.MONTHS: 12, Counted.WEEKS: 52}


@dataclass(frozen=True, eq=False)
class Clock:
    """A column that the table may be forecast along."""

    variable: Variable
    cells: pl.Series
    counted: Counted | None
    """None for dates."""
    part: PartOfYear | None = None
    years: YearLabels | None = None
    """Set with `part`, if the years are not plain numbers."""
    label_columns: tuple[tuple[Field, pl.Series], ...] = ()
    """The other columns that may identify a store or a similar unit, each with its cells."""

    @classmethod
    def of(
        cls, parsed: ParsedTable, used: list[Field], time: Field | None, learn: Callable[[Field], Variable]
    ) -> Clock | None:
        """Of the `used` columns, the one that tells the time, however uneven its rows; or else the table's `time`."""
        if time is None and (columns := find_year_columns(parsed, used)):
            start = parsed.table.value_format.year_start or infer_year_start(columns)
            year, part = learn(columns.year), PartOfYear.from_columns(columns, learn(columns.part), start)
            label_columns = _list_label_columns(parsed, [columns.year, columns.part])
            return cls(year, pl.Series(), Counted.YEARS, part, YearLabels.from_columns(columns, year), label_columns)
        clocks = [field for field in used if _tells_time(field)]
        field = clocks[0] if len(clocks) == 1 and (len(used) == 1 or time is None) else time
        if field is None:
            return None
        cells = parsed.table.columns[field.index].cells
        return cls(learn(field), cells, what_it_counts(field), label_columns=_list_label_columns(parsed, [field]))

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.variable, self.part.variable) if self.part else (self.variable,)

    def covers(self, variables: tuple[Variable, ...]) -> bool:
        """Whether these are nothing but the time."""
        return all(each in self.variables for each in variables)

    def times(self, sources: Sources) -> Vector:
        """Each row's, with a part of a year as its decimals. NaN throughout if a column is missing."""
        if not all(each.column in sources.values for each in self.variables):
            return np.full(sources.height, np.nan)
        times = sources.values[self.variable.column]
        if self.part is None:
            return times
        years = self.years.decode_years(times) if self.years else times
        return years + self.part.compute_year_fractions(sources.values[self.part.variable.column])

    def rows_at(self, times: Vector) -> Sources:
        if self.part is None:
            return Sources({self.variable.column: times})
        years, indices = self.part.split_times(times)
        values = self.years.encode_years(years) if self.years else years
        return Sources({self.variable.column: values, self.part.variable.column: self.part.codes[indices]})


def find_year_columns(parsed: ParsedTable, used: list[Field]) -> YearColumns | None:
    """Return the columns of years and of their quarters, months or weeks, if one is `used` and no date column is."""
    named = {_by_name(field): field for field in parsed.fields if field.role is not Role.TARGET}
    year = named.get(Counted.YEARS)
    counted = next((counted for counted in reversed(IN_A_YEAR) if counted in named), None)
    if year is None or counted is None or not (year in used or named[counted] in used):
        return None
    if any(_tells_time(field) and field.contents.kind is Kind.DATE and field is not year for field in used):
        return None
    columns = YearColumns(year, named[counted], IN_A_YEAR[counted], parsed.table.columns[year.index].cells)
    return columns if columns.are_valid else None


def _list_label_columns(parsed: ParsedTable, time_fields: list[Field]) -> tuple[tuple[Field, pl.Series], ...]:
    return tuple(
        (field, parsed.table.columns[field.index].cells)
        for field in parsed.fields
        if field.role is not Role.TARGET
        and field not in time_fields
        and field.contents.kind in (Kind.CATEGORY, Kind.TEXT, Kind.NUMBER)
    )


def _by_name(field: Field) -> Counted | None:
    name = in_words(field.name)
    return next((counted for counted, pattern in _NAMES.items() if pattern.fullmatch(name)), None)


def what_it_counts(field: Field) -> Counted | None:
    """By its name or, if they are all different years, by its numbers."""
    if field.contents.kind is not Kind.NUMBER:
        return None
    counted, values = _by_name(field), field.contents.values
    if counted in (None, Counted.TIME) and len(values) <= _YEARS[1] - _YEARS[0] and not field.unit:
        years = values[~np.isnan(values)]
        are_years = len(years) > 2 and _YEARS[0] <= years.min() and years.max() <= _YEARS[1]
        if are_years and (counted or (not np.any(years % 1) and np.median(np.diff(np.sort(years))) == 1)):
            return Counted.YEARS
    return counted


def time_column(parsed: ParsedTable) -> Field | None:
    """Dates that are in order or evenly spaced, or evenly spaced numbers with a name such as Year.

    It need not be a feature, so that all formulas for one target are judged alike.
    """
    for field in parsed.fields:
        if _tells_time(field) and field.contents.count >= 0.9 * parsed.data_rows:
            values = field.contents.values[~np.isnan(field.contents.values)]
            if _is_regular(values) or (field.contents.kind is Kind.DATE and is_in_order(values, _FEWEST_MOMENTS)):
                return field
    return None


def in_time_order(times: Vector, rows: Indices) -> Indices:
    """Positions in `rows`. Those with no time come first."""
    return np.argsort(np.nan_to_num(times[rows], nan=-np.inf), kind="stable")


def _tells_time(field: Field) -> bool:
    return field.role is not Role.TARGET and (field.contents.kind is Kind.DATE or what_it_counts(field) is not None)


def _is_regular(values: Vector) -> bool:
    if len(values) < _FEWEST_MOMENTS or len(np.unique(values[:1000])) < len(values[:1000]):
        return False
    steps = np.diff(np.sort(values))
    return bool(steps.min() > 0 and np.mean(steps < 1.15 * steps.min()) > 0.75)
