"""Dates and durations in the formats that SPSS, Stata and Weka declare, written so that they can be read in one way."""

import datetime
import re

import numpy as np
import polars as pl

from ...arrays import Vector
from ..parse.centuries import likeliest_years
from ..parse.date_parts import MONTH_NAMES
from ..parse.heading import Heading
from ..table import Kind, texts
from .looks import written_duration, written_minutes

_A_DAY = 86_400
_SPSS_EPOCH, _STATA_EPOCH = np.datetime64("1582-10-14", "ms"), np.datetime64("1960-01-01", "ms")
_SPSS_DATE = re.compile(r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[0-9.]*")
_SPSS_DURATION = re.compile(r"[DM]?TIME[0-9.]*")
_STATA_TIME = re.compile(r"%-?(?:t(?P<unit>[cCdwmqhy])|d)(?P<display>.*)")
_STATA_CLOCK_ALONE = re.compile(r"(?:[Hh]{2}|MM|mm|SS|ss|\.s+|[AaPp]\.?[Mm]\.?|[:._ ])+")
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}
_LEAP_SECONDS = np.array(
    "1972-07 1973-01 1974-01 1975-01 1976-01 1977-01 1978-01 1979-01 1980-01 1981-07 1982-07 1983-07 1985-07 1988-01 "
    "1990-01 1991-01 1992-07 1993-07 1994-07 1996-01 1997-07 1999-01 2006-01 2009-01 2012-07 2015-07 2017-01".split(),
    "datetime64[ms]",
)
"""Each came just before one of these months."""
_FARTHEST = 8000 * 365 * _A_DAY
"""In seconds from an epoch. A date beyond it has no year of four digits."""
_LONGEST_DURATION = 9999 * 3600
"""In seconds. A longer one is not read as hours, minutes and seconds."""

_JAVA_FIELDS = {
    **{"y": "year", "Y": "year", "M": "month", "L": "month", "d": "day", "D": "day_of_year"},
    **{"H": "hour", "k": "hour", "h": "hour", "K": "hour", "m": "minute", "s": "second", "S": "millisecond"},
}
_ZONE = r"(?P<zone>Z|[A-Za-z]*[+-][0-9:]+|UTC|GMT)"
_JAVA_WORDS = {"a": "(?P<half>[AaPp])[Mm]", "E": "[A-Za-z]+", "Z": _ZONE, "X": _ZONE, "z": _ZONE}
_JAVA_TOKEN = re.compile(r"'[^']*'|([A-Za-z])\1*|.")


def declared_times(values: Vector, code: str) -> tuple[pl.Series, Kind] | None:
    """The cells of a column whose format in SPSS or Stata is one of time, and what they hold."""
    if _SPSS_DATE.fullmatch(code):
        return _moments(_SPSS_EPOCH, values), Kind.DATE
    if _SPSS_DURATION.fullmatch(code):
        return _durations(values), Kind.NUMBER
    found = _STATA_TIME.fullmatch(code)
    if not found or found["unit"] == "y":  # A year is stored as itself.
        return None
    unit = found["unit"] or "d"
    if unit in "cC" and _STATA_CLOCK_ALONE.fullmatch(found["display"]) and not np.any(values > 365_000 * _A_DAY):
        return _durations(values / 1000), Kind.NUMBER
    return _moments(_STATA_EPOCH, _stata_seconds(values, unit)), Kind.DATE


def _stata_seconds(values: Vector, unit: str) -> Vector:
    """Since 1960. Stata counts milliseconds, days, weeks, months, quarters or half-years from then."""
    if unit == "c":
        return values / 1000
    if unit == "C":
        leaps = (_LEAP_SECONDS - _STATA_EPOCH).astype(float) / 1000 + np.arange(1, len(_LEAP_SECONDS) + 1)
        return values / 1000 - np.searchsorted(leaps, values / 1000, "right")
    if unit == "d":
        return np.floor(values) * _A_DAY
    is_known = np.abs(values) < _FARTHEST / (7 * _A_DAY)
    count = np.floor(np.where(is_known, values, 0)).astype(np.int64)
    # Its years have 52 weeks, the first of which begins on 1 January.
    months, days = (count // 52 * 12, count % 52 * 7) if unit == "w" else (count * _MONTHS_IN[unit], 0)
    starts = (np.datetime64("1960-01") + months.astype("timedelta64[M]")).astype("datetime64[ms]")
    seconds: Vector = (starts - _STATA_EPOCH).astype(float) / 1000 + days * _A_DAY
    return np.where(is_known, seconds, np.nan)


def _moments(epoch: np.datetime64, seconds: Vector) -> pl.Series:
    milliseconds = np.where(np.abs(seconds) < 2 * _FARTHEST, np.round(seconds * 1000), np.nan)
    moments = pl.Series(milliseconds + epoch.astype(np.int64)).fill_nan(None).cast(pl.Int64).cast(pl.Datetime("ms"))
    has_times = np.any(milliseconds % (1000 * _A_DAY) > 0)
    return moments.dt.to_string("%Y-%m-%d %H:%M:%S%.f" if has_times else "%Y-%m-%d").fill_null("")


def _durations(seconds: Vector) -> pl.Series:
    write = written_minutes if np.any(seconds < 0) or np.any(seconds > _LONGEST_DURATION) else written_duration
    return texts("" if np.isnan(each) else write(each / _A_DAY) for each in seconds.tolist())


def in_java_format(cells: pl.Series, code: str, name: str) -> pl.Series | None:
    """Dates that are written as Java's SimpleDateFormat says, as 2024-03-31. None if no cell is such a date.

    A cell that breaks the format is put in brackets, so that it is a bad cell and is not read in some other way.
    """
    pattern = _java_pattern(code)
    distinct = [cell for cell in cells.unique(maintain_order=True) if cell]
    parts = {cell: found.groupdict() for cell in distinct if pattern and (found := pattern.fullmatch(cell))}
    if not parts:
        return None
    years = np.array([float(each["year"]) for each in parts.values()])
    if (is_short := years < 100).any():
        years[is_short] = likeliest_years(years[is_short], Heading.of(name).is_birth).in_full
    written = {cell: _iso(each, int(year)) for (cell, each), year in zip(parts.items(), years, strict=True)}
    return cells.replace({cell: written.get(cell) or f"[{cell}]" for cell in distinct})


def _java_pattern(code: str) -> re.Pattern[str] | None:
    """None for a format that has no year, or has a field that is not known here."""
    tokens = list(_JAVA_TOKEN.finditer(code))
    letters = [token[1] or "" for token in tokens]
    pattern = ""
    for token, letter, following in zip(tokens, letters, [*letters[1:], ""], strict=False):
        if not letter:
            pattern += re.escape(token[0].strip("'") or "'")
        elif letter in _JAVA_WORDS:
            pattern += _JAVA_WORDS[letter]
        elif _JAVA_FIELDS.get(letter) == "month" and len(token[0]) > 2:
            pattern += "(?P<month>[A-Za-z]+)"
        elif letter in _JAVA_FIELDS:
            # Only where two numbers touch does the count of letters say how long one is.
            length = len(token[0]) if following in _JAVA_FIELDS else "1,4"
            pattern += f"(?P<{_JAVA_FIELDS[letter]}>[0-9]{{{length}}})"
        else:
            return None
    fields = re.findall(r"\(\?P<(\w+)>", pattern)
    return re.compile(pattern) if "year" in fields and len(set(fields)) == len(fields) else None


def _iso(parts: dict[str, str], year: int) -> str | None:
    """None if there is no such date."""
    month = parts.get("month", "1")
    hour, minute, second, millisecond = (
        int(parts.get(each, 0)) for each in ("hour", "minute", "second", "millisecond")
    )
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"].lower() == "p")
    try:
        number = int(month) if month.isdecimal() else MONTH_NAMES.index(month[:3].lower()) + 1
        moment = datetime.datetime(
            year, number, int(parts.get("day", 1)), hour % 24, minute, second, 1000 * millisecond
        )
        moment += datetime.timedelta(days=int(parts.get("day_of_year", 1)) - 1)
    except ValueError, OverflowError:
        return None
    return f"{moment}{parts.get('zone', '')}" if "hour" in parts else str(moment.date())
