"""Rewrite the many spellings of a quarter or a named month, such as Q1_86, FY18 Q1 or Jan_2020, in one form."""

import numpy as np
import polars as pl

from .date_parts import MONTH_NAMES
from .patterns import sampled_matches

_SEPARATOR = r"[-/ _.:,'年]"
_YEAR = r"(?:fy ?)?'?(?P<year>(?:1[7-9]|20)?[0-9]{2})"
_QUARTER = r"(?:q|qtr|quarter)[ .]?(?P<quarter>[1-4])"
_QUARTER_PATTERNS = (
    rf"^{_YEAR}{_SEPARATOR}*{_QUARTER}$",
    rf"^{_QUARTER}(?:{_SEPARATOR}+|fy){_YEAR}$",
    rf"^(?P<quarter>[1-4])q{_SEPARATOR}*{_YEAR}$",
    rf"^{_YEAR}年第?(?P<quarter>[1-4])季度?$",
)
_MONTH_PATTERN = rf"^(?P<month>(?:{'|'.join(MONTH_NAMES)})[a-z]{{0,6}})_{_YEAR}$"
_SAMPLE_SIZE = 500


def standardize_periods(text: pl.Series, is_time_column: bool) -> pl.Series:
    """Return the lower-case `text` with quarters as q1-86 or q1-1986, and months as jan-86 or jan-1986.

    Q1_86 could also label a questionnaire's item. It is rewritten only if a header or a training column says that this
    `is_time_column`, or if the rows step from quarter to quarter.
    """
    if len(sampled_matches(text, _MONTH_PATTERN)):
        text = text.str.replace(_MONTH_PATTERN, "${month}-${year}")
    for pattern in _QUARTER_PATTERNS:
        if len(sampled_matches(text, pattern)) and (is_time_column or _are_quarters(text, pattern)):
            text = text.str.replace(pattern, "q${quarter}-${year}")
    return text


def _are_quarters(text: pl.Series, pattern: str) -> bool:
    """Return whether the first matches of `pattern` have four-digit years, or mostly lie a quarter apart."""
    matches = text.filter(text.str.contains(pattern)).head(_SAMPLE_SIZE).unique(maintain_order=True)
    parts = matches.str.extract_groups(pattern).struct.unnest().cast(pl.Int64)
    years, quarters = parts["year"].to_numpy(), parts["quarter"].to_numpy()
    steps = np.diff(4 * years + quarters)
    return bool(years.min() >= 100 or 2 * np.count_nonzero(np.abs(steps) == 1) > len(steps))
