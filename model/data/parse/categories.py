"""Which spellings in a column of words are one category."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl

from ...arrays import Mask, Vector
from ..table import ValueFormat, texts
from .numbers import GAPS, are_markers

_ALLELE_PAIRS = re.compile(r"(?:([a-z])\1[/ ]?)+|([a-z])/\2")
"""A genotype in lower case: aa, aabb or a/a."""
_ANSWERS = {"y", "n", "no", "ok", "m", "f"}
"""Too short to pass for words, but never told apart by their case."""
_SHORTEST_WORD = 3
_SLIP = 1 / 3
"""A spelling that is at most this share as common as another may be a slip of the hand."""


def find_levels(cells: pl.Series, value_format: ValueFormat, most: int) -> tuple[str, ...]:
    """Each category in its commonest spelling. Numbers are in their own order, and words in the alphabet's."""
    counts = _counted(cells, value_format).head(most)
    keeps_case = value_format.letter_case == "keep" or (value_format.letter_case is None and _case_matters(counts))
    levels: dict[str, str] = {}
    for key, text in zip(_keys(counts["text"], keeps_case), counts["text"], strict=True):
        levels.setdefault(key, " ".join(text.split()))
    if _are_abbreviations(list(levels.values())) and "NA" in cells and "na" not in map(str.lower, value_format.gaps):
        levels["na"] = "NA"
    if all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", key) for key in levels):
        return tuple(levels[key] for key in sorted(levels, key=float))
    return tuple(levels[key] for key in sorted(levels, key=lambda key: (key.lower(), key)))


def read_levels(cells: pl.Series, value_format: ValueFormat, levels: Sequence[str]) -> tuple[Vector, Mask]:
    """Each cell's position in `levels`, or NaN, and which of the cells are gaps."""
    cells = cells.fill_null("")
    if levels:  # The cells repeat, so it is quicker to work on each spelling once.
        spellings = cells.unique()
        keys = cells.replace(spellings, category_keys(spellings, levels))
    else:
        keys = category_keys(cells, levels)
    positions = {key: float(at) for at, key in enumerate(category_keys(texts(levels), levels))}
    values = keys.replace_strict(positions, default=np.nan, return_dtype=pl.Float64).to_numpy()
    is_marker = are_markers(keys.str.to_lowercase() if differ_by_case(levels) else keys, GAPS, value_format)
    return values, is_marker & np.isnan(values)


def position_of(text: str, levels: Sequence[str]) -> int | None:
    """Which of the categories a name that was typed stands for."""
    wanted, *known = category_keys(texts([text, *levels]), levels)
    return known.index(wanted) if wanted in known else None


def category_keys(cells: pl.Series, levels: Sequence[str]) -> pl.Series:
    """The same text for all spellings of a category. Letter case counts only where it tells `levels` apart."""
    return _keys(cells, differ_by_case(levels))


def differ_by_case(levels: Sequence[str]) -> bool:
    return len(set(map(str.lower, levels))) < len(levels)


def case_variants(cells: pl.Series, value_format: ValueFormat) -> list[list[str]]:
    """The groups of spellings that differ in letter case alone, each with its commonest first."""
    return [list(group) for group in _by_letters(_counted(cells, value_format)).values() if len(group) > 1]


def _keys(cells: pl.Series, keeps_case: bool) -> pl.Series:
    """Width, spacing and a last full stop never make another category."""
    plain = cells.fill_null("").str.normalize("NFKC").str.replace_all(r"[\s\x00-\x1f]+", " ").str.strip_chars()
    return (plain if keeps_case else plain.str.to_lowercase()).str.replace(r"(\w)[.。]$", "$1")


def _counted(cells: pl.Series, value_format: ValueFormat) -> pl.DataFrame:
    """Each `text` that is no gap, with its `count`, from the commonest down."""
    counts = cells.drop_nulls().rename("text").value_counts().sort("count", "text", descending=[True, False])
    return counts.filter(~are_markers(_keys(counts["text"], keeps_case=False), GAPS, value_format))


def _by_letters(counts: pl.DataFrame) -> dict[str, dict[str, int]]:
    """How often each spelling stands, under what it is in lower case."""
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for spelling, count in zip(_keys(counts["text"], keeps_case=True), counts["count"], strict=True):
        group = groups[spelling.lower()]
        group[spelling] = group.get(spelling, 0) + count
    return groups


def _case_matters(counts: pl.DataFrame) -> bool:
    """Whether letter case is part of a code, as in the genotypes AA, Aa and aa, and not a typist's habit.

    Spellings are merged on two witnesses: they have the same letters, and they are also a word, or rare, or one of
    several categories that were all typed in more than one way.
    """
    varied = {letters: group for letters, group in _by_letters(counts).items() if len(group) > 1}
    for letters, group in varied.items():
        if _ALLELE_PAIRS.fullmatch(letters) and not all(each.isupper() or each.islower() for each in group):
            return True
        common = [spelling for spelling, count in group.items() if count > max(1, _SLIP * max(group.values()))]
        if sum(not _is_ordinary_case(spelling) for spelling in common) > 1:  # mPa and MPa, or ABc and aBC.
            return True
        is_code = len(letters) < _SHORTEST_WORD and letters not in _ANSWERS
        if is_code and len(common) > 1 and len(varied) == 1:
            return True
    return False


def _is_ordinary_case(text: str) -> bool:
    return text in (text.lower(), text.upper(), text.title(), text.capitalize())


def _are_abbreviations(levels: list[str]) -> bool:
    """Beside EU and AS, NA is a region. Beside YES and NO, or Gd and Ex, it is a gap."""
    is_short = all(re.fullmatch("[A-Z]{2,5}", text) for text in levels)
    return is_short and any(len(text) == 2 for text in levels) and not {"YES", "ON", "TRUE"} & set(levels)
