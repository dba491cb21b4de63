"""Matching a regular expression against a whole column of text."""

import polars as pl

from ...arrays import spread_over

MOST = 0.8
"""The share of a column's cells that must bear out a reading. The rest may be slips."""
_SAMPLE = 500


def groups_of(text: pl.Series, pattern: str) -> pl.DataFrame:
    """A column for each of the pattern's groups, with nulls for a cell that does not match."""
    return text.str.extract_groups(pattern).struct.unnest()


def numbers_in(group: pl.Series) -> pl.Series:
    """The numbers that a group's digits make, with a decimal point or a decimal comma."""
    return group.str.replace(",", ".", literal=True).cast(pl.Float64)


def sampled_matches(text: pl.Series, pattern: str) -> pl.Series:
    """The cells that match, among a few hundred from all over the column. With none, the rest need not be tried."""
    sample = text.gather(spread_over(len(text), _SAMPLE))
    return sample.filter(sample.str.contains(pattern))


def mostly_match(text: pl.Series, pattern: str) -> bool:
    return text.str.contains(pattern).sum() > MOST * len(text)
