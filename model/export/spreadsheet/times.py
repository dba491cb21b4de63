"""How a spreadsheet's formula gets dates and durations from their cells. {0} stands for the cell."""

import re

import numpy as np
import polars as pl

from ...data.field import Field
from ...data.parse.dates import looks_like_date
from ...data.parse.numbers import tidy
from ...data.parse.time_style import SEVERAL_DAYS
from ...data.table import Period
from .refusals import misread, mixed

_DATES_IN_DIGITS = {
    "00000000": "IF({0}>1E7,DATE(INT({0}/10000),MOD(INT({0}/100),100),MOD({0},100)),NA())",
    "000000": "IF(AND({0}>1E5,{0}<1E6),DATE(INT({0}/100),MOD({0},100),1),NA())",
    "0000.00": "IF({0}<3000,DATE(INT({0}),ROUND(MOD({0},1)*100,0),1),NA())",
    "0000": "IF({0}<3000,DATE({0},1,1),NA())",
}
_TRUE_DATE = "IF({0}<99999,{0},NA())"
ISO_TEXT = 'IF(MID({0},5,1)="-",IF(LEN({0})>9,VALUE({0}),DATEVALUE({0}&"-01")),NA())'
_FIRST_OF_FEBRUARY = {"dmy": "01/02/2024", "mdy": "02/01/2024", "ymd": "01/02/2024"}
_SAME_IN_EVERY_SPREADSHEET = range(1950, 2030)
"""Written in two digits. Some take 45 for 1945, and others for 2045."""


def date_reading(field: Field, text: pl.Series) -> str:
    _check_style(field, text)
    examples = pl.DataFrame({"text": tidy(text.unique())}).with_columns(
        shape=pl.col("text").str.replace_all("[0-9]", "0")
    )
    readings = set()
    for example, shape in examples.unique("shape").iter_rows():
        shape = re.sub(r"^0000\.0$", "0000.00", shape)
        is_month = re.fullmatch(r"0000[-/年]00?月?|[A-Za-z]+ 0000|00?/0000", shape)
        if shape in _DATES_IN_DIGITS:
            readings.add(_DATES_IN_DIGITS[shape])
        elif is_month or looks_like_date(example) or re.fullmatch(r"0{5}(\.0+)?", shape):
            readings.add(_TRUE_DATE)
        else:
            raise misread(field, example)
    if len(readings) > 1:
        raise mixed(field)
    reading = next(iter(readings), _TRUE_DATE)
    style = field.contents.time_style
    if field.contents.guesses.short_years and style.first_year:
        # In a new row, a spreadsheet may put a two-digit year in another century than the program would.
        reading = f"IF(AND(YEAR({{0}})>={style.first_year},YEAR({{0}})<{style.first_year + 100}),{reading},NA())"
    if examples["text"].str.contains(r"^[0-9]{1,2}[-/][0-9]{1,2}[-/][0-9]").any():
        # A spreadsheet takes such a date in its own country's order, which may not be the table's.
        probe = _FIRST_OF_FEBRUARY[style.order or "dmy"]
        return f'IF(MONTH(DATEVALUE("{probe}"))=2,{reading},NA())'
    return reading


def _check_style(field: Field, text: pl.Series) -> None:
    """Refuse dates that were read with more than a spreadsheet can know from one cell."""
    style, guesses = field.contents.time_style, field.contents.guesses
    if (
        style.period not in (None, Period.MONTHS)
        or (style.order == "ymd" and guesses.short_years)
        or style.has_six_digit_days
        or guesses.has_several_offsets
        or not all(year in _SAME_IN_EVERY_SPREADSHEET for year in guesses.short_years or ())
    ):
        raise misread(field, text[0])
    # As a number 2018.2 is 2018.20, and 2018.1 is October.
    for example in text.filter(text.str.contains(r"^[0-9]{4}\.[2-9]$" if style.drops_zero else r"^[0-9]{4}\.[0-9]$")):
        raise misread(field, example)


def duration_reading(field: Field, text: pl.Series) -> tuple[str, str]:
    """A spreadsheet holds a time as a share of a day, and takes 25:30 for hours and minutes, but not 25:30.5."""
    colons, has_fraction = text.str.count_matches(":"), text.str.contains("[.,]")
    factors = set(np.where(colons == 0, 1, np.where((colons == 2) | has_fraction, 1440, 24)).tolist())
    if len(factors) > 1:
        raise mixed(field)
    factor = factors.pop()
    next_day_before = field.contents.time_style.next_day_before
    if next_day_before == SEVERAL_DAYS or field.contents.time_style.hours_on_dial == 12:
        raise misread(field, text[-1])

    def counted(time: str) -> str:
        if next_day_before:
            time = f"({time}+IF({time}<{next_day_before / 24:.15g},1,0))"
        return f"{time}*{factor}"

    return counted("{0}"), f'IF(ISNUMBER(FIND(":",{{0}})),{counted("VALUE({0})")},NA())'
