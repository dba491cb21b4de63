"""Reading the cells of an experiment as release 2.0.0 and earlier ones did, where today's rules differ."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from ..arrays import spread_over
from ..data.columns import ParsedTable, parse
from ..data.edits import set_kinds
from ..data.field import Field
from ..data.parse.categories import differ_by_case
from ..data.parse.dates import read_dates
from ..data.parse.numbers import read_numbers, tidy
from ..data.table import Kind, Period, Table, ValueFormat

_NINES = re.compile(r"-99(\.9+)?|-?9{3,}(\.9+)?")
_FIRST_YEAR = 1970
_NAMED_AS_DATES = re.compile(
    r"(.+[ _])?date|datum|(.+[ _/-])?(month|period)|year_?month|yyyymm|ym|monat|.*(日期|月份|年月|月度)|月|期间",
    re.IGNORECASE,
)
"""This and the pattern below are that release's, and must not follow later changes to the reader."""
_YEAR, _PART = r"(19|20)[0-9]{2}", r"([0-9]{1,4}|[a-z]{3,9})(st|nd|rd|th)?"
_WRITTEN_AS_DATES = re.compile(
    rf"{_PART}[-/.年 ] ?{_PART}([-/.月, ] ?[0-9]{{1,4}}[日号]?|月)?"
    r"([ t][0-9]{1,2}:[0-9]{2}(:[0-9.]+)? ?(am|pm)?(z|[+-][0-9]{2}:?[0-9]{2})?)?"
    r"|[2-6][0-9]{4}(\.[0-9]+)?|[a-z]{3,9}[-/ '.]{1,2}[0-9]{2}"  # 45322, Jan-22
    rf"|{_YEAR}([0-9]{{4}}|m?(0[1-9]|1[0-2])|[-/ ]?q[1-4]|年?第?[1-4一二三四]季度?)"  # 20220120, 202201, 2022Q1
    rf"|(q[1-4]|[1-4]q)[-/ ]?{_YEAR}",
    re.IGNORECASE,
)
_READ_ONLY_SINCE = re.compile(r"[0-9]{4}[-/] ?[0-9]{4}|[0-9]{2}-[a-z]{3}|(wk|week) .*", re.IGNORECASE)
"""These have the shape of a date in two parts, but were none."""
_SAMPLE = 2000


def as_release_2_read_it(table: Table) -> Table:
    """The earlier reading is written down as the user's own choice, so the result is the one that was saved.

    What no choice can express is left in `value_format.release`.
    """
    table = _with_earlier_times(replace(table, value_format=replace(table.value_format, release=2)))
    parsed, value_format = parse(table), table.value_format
    later = replace(value_format, release=3)
    if not _loses_its_fit(parsed, parse(replace(table, value_format=later))):
        value_format = later
    if any(differ_by_case(field.contents.levels) for field in parsed.fields):
        value_format = replace(value_format, letter_case="ignore")
    codes = [f"{code:.12g}" for field in parsed.fields for code in field.contents.codes]
    if not all(map(_NINES.fullmatch, codes)):  # It knew no codes but those made of nines.
        nines = dict.fromkeys(filter(_NINES.fullmatch, codes))
        value_format = replace(value_format, keep_codes=True, gaps=(*value_format.gaps, *nines))
    return replace(table, value_format=value_format)


def _loses_its_fit(earlier: ParsedTable, today: ParsedTable) -> bool:
    """Whether a column in use now has other values. With units that clashed, there was no fit to lose."""
    pairs = [(earlier.fields[at].contents, today.fields[at].contents) for at in earlier.used | today.used]
    if any(field.contents.clashing for field in earlier.used.values()):
        return False
    return not all(np.array_equal(then.values, now.values, equal_nan=True) for then, now in pairs)


def _with_earlier_times(table: Table) -> Table:
    parsed = parse(table)
    automatic = [field for field in parsed.fields if table.columns[field.index].kind is None]
    kinds = {field.index: kind for field in automatic if (kind := _earlier_kind(field, parsed))}
    if kinds:
        parsed = parse(set_kinds(table, kinds), parsed)
    value_format = table.value_format
    for field in parsed.used.values():
        value_format = _with_earlier_style(field, value_format)
    return replace(parsed.table, value_format=value_format)


def _earlier_kind(field: Field, parsed: ParsedTable) -> Kind | None:
    """What the column was read as, where that was dates and is not now, or the other way round."""
    contents = field.contents
    is_named_as_date = _NAMED_AS_DATES.fullmatch(field.label.without_unit) is not None
    if contents.kind is not Kind.DATE and not (is_named_as_date and contents.kind is Kind.NUMBER):
        return None
    rows = np.flatnonzero(~contents.gaps)
    cells = tidy(parsed.table.columns[field.index].cells.gather(rows[spread_over(len(rows), _SAMPLE)]))
    value_format = parsed.table.value_format
    numbers = read_numbers(cells, value_format, parsed.decimal)
    are_numbers = np.mean(np.isfinite(numbers.values)) > 0.5
    were_dates = (is_named_as_date or not are_numbers) and _share_of_dates(cells) > 0.8
    if were_dates == (contents.kind is Kind.DATE):
        return None
    if were_dates:
        return Kind.DATE
    if are_numbers:
        return Kind.NUMBER
    return Kind.CATEGORY if field.index in parsed.used else None


def _share_of_dates(cells: pl.Series) -> float:
    """The number after a year was always a month, and no two-digit year came first."""
    is_known = np.array(
        [bool(_WRITTEN_AS_DATES.fullmatch(cell) and not _READ_ONLY_SINCE.fullmatch(cell)) for cell in cells]
    )
    value_format = ValueFormat(periods=Period.MONTHS, first_year=_FIRST_YEAR, release=2)
    formats = replace(value_format, date_order="dmy"), replace(value_format, date_order="mdy")
    return max(float(np.mean(is_known & np.isfinite(read_dates(cells, each).days))) for each in formats)


def _with_earlier_style(field: Field, value_format: ValueFormat) -> ValueFormat:
    contents = field.contents
    style, years = contents.time_style, contents.guesses.short_years
    is_in_doubt, choices = (contents.doubt.setting, contents.doubt.choices) if contents.doubt else (None, ())
    if style.order == "ymd" or ("ymd" in choices and not style.order):
        value_format = replace(
            value_format, date_order="mdy" if choices == ("mdy", "ymd") else "dmy", first_year=_FIRST_YEAR
        )
    if is_in_doubt == "first_year" or not all(_FIRST_YEAR <= year < _FIRST_YEAR + 100 for year in years or ()):
        value_format = replace(value_format, first_year=_FIRST_YEAR)
    if is_in_doubt == "periods" or (style.mark is not None and style.period is not Period.MONTHS):
        value_format = replace(value_format, periods=Period.MONTHS)
    if contents.guesses.has_several_offsets:
        value_format = replace(value_format, utc_offsets="ignore")
    if style.next_day_before:
        value_format = replace(value_format, midnight="same-day")
    return value_format
