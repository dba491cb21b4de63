"""Detecting a categorical column of seasons, which shows that a table with a row counter is a time series."""

import re

import numpy as np

from ..arrays import Indices, Vector
from .field import Field
from .names import in_words

_SEASON_HEADER = re.compile(
    r"\b(seasons?|saison|quarter|qtr|quartal|trimestre|month|monat|mois|mes|weekday|day|dow|period|semester)\b"
    r"|季|月|星期|周|时段|学期"
)
_SEASON_LABEL = re.compile(
    r"spring|summer|autumn|fall|winter|(q|qtr|quarter|h) ?[1-4]|"
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*|"
    r"[春夏秋冬][季天]?|.+(季度?|月份?)|(周|星期).|[上下]半年"
)
_MIN_REGULAR_FRACTION = 0.8
"""The fraction of transitions that must follow the cycle. Missing rows account for the others."""


def is_season_column(field: Field, counter: Vector) -> bool:
    """Return whether `field` is named or labelled as seasons, and its levels repeat cyclically along `counter`.

    Both signals are required: treatments can be assigned in rotation, and customers have a month of birth.
    """
    has_season_labels = all(_SEASON_LABEL.fullmatch(in_words(level)) for level in field.contents.levels)
    if not (has_season_labels or _SEASON_HEADER.search(in_words(field.header))):
        return False
    codes = field.contents.values[np.argsort(counter, kind="stable")]
    return _is_cyclic(codes[~np.isnan(codes)].astype(np.intp), len(field.contents.levels))


def _is_cyclic(codes: Indices, level_count: int) -> bool:
    """Return whether the runs of equal `codes` return to a level, and each run's level determines the next run."""
    run_starts = np.flatnonzero(np.diff(codes, prepend=-1))
    run_levels = codes[run_starts]
    if len(run_levels) <= level_count:
        return False
    # Runs of two levels always alternate, so their lengths must be regular instead.
    outcomes = np.diff(run_starts) if level_count == 2 else run_levels[1:]
    regular_count = sum(
        np.bincount(outcomes[run_levels[:-1] == level], minlength=1).max() for level in range(level_count)
    )
    return bool(regular_count >= _MIN_REGULAR_FRACTION * len(outcomes))
