"""Cutting written numbers into their tokens: -$1,250.50* has a sign, a unit, digits and a footnote mark."""

import re
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from ...arrays import Indices
from . import units
from .decimal_mark import VALID
from .patterns import groups_of

_DIGITS = r"(?:[0-9]+(?:[.,'][0-9]+| [0-9]{3})*[.]?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?"
"""Digits with any marks among them, and an exponent: 1,250.50, 1 250, 1'250, .5 or 2e-3."""
PARTS = rf"^(?P<before>[^0-9]*?)(?P<digits>{_DIGITS})(?P<after>(?:[^0-9]|m[23]|\[[0-9]{{1,2}}\])*)$"
"""One run of digits with text on both sides. The only digits after it are those of m2, m3 or a footnote like [1]."""
_ACCOUNTING_ZERO = r"^([$€£¥]) *-$|^- *([$€£¥])$"
_FOOTNOTE = re.compile(r"\s*([*†‡]+|\[\w{1,2}\])$")
# Beside plain numbers these are footnotes too. On every cell they are labels or units: 3#, 5 p.
_FLAG = re.compile(r"\s*#$|\s+[bcdefnpruz]{1,3}$|\s*\([a-zA-Z]\)$")
_QUALIFIER = re.compile(r"^(大约|总共|共计|共|约|近|~|≈|ca\.|approx\.?)")
# These make a number part of a name: 3号楼, 2班, 1st.
_LABEL = re.compile(r"[号號班组組栋棟#]|(st|nd|rd|th)$|[^\w°℃㎡%‰/$€£¥₹₩₽\"']|_")
_MOST_FORMS = 200
"""A column that has more is prose with numbers in it, and its rarest forms are not worth the time."""


@dataclass(frozen=True)
class Form:
    """What the text around a number's digits means."""

    sign: int
    unit: str
    affixes: tuple[str, str]
    """The text before and after the digits, without the sign and the footnote mark."""
    footnote: str


def cut_at_digits(text: pl.Series) -> pl.DataFrame:
    """Each cell's `digits`, and the text `before` and `after` them. An accountant's $- is $0."""
    return groups_of(text.str.replace(_ACCOUNTING_ZERO, "${1}${2}0"), PARTS)


def rows_by_form(parts: pl.DataFrame, has_plain_numbers: bool) -> list[tuple[Form, Indices]]:
    """Each `row` of the parts under its form, the commonest first. Cells that turn out to be words are left out."""
    has_plain_numbers = has_plain_numbers or (parts["after"] == "").any()
    groups = parts.group_by("before", "after").agg("row").sort(pl.col("row").list.len(), descending=True)
    affixes = groups.head(_MOST_FORMS).select("before", "after").iter_rows()
    forms = [_form(before, after, has_plain_numbers) for before, after in affixes]
    return [(form, groups["row"][at].to_numpy()) for at, form in enumerate(forms) if form]


def form_of(cell: str) -> Form | None:
    """The form of one cell, or None if it is no number."""
    found = re.match(PARTS, re.sub(_ACCOUNTING_ZERO, r"\1\g<2>0", cell))
    if not found or not any(re.match(pattern, found["digits"]) for pattern in VALID.values()):
        return None
    after = found["after"].removesuffix("#") if "." in found["digits"] else found["after"]
    return _form(found["before"], after, has_plain_numbers=False)


@lru_cache(maxsize=1024)
def _form(before: str, marked: str, has_plain_numbers: bool) -> Form | None:
    """None if the text `before` the digits, or the `marked` text after them, makes a word, as in Q3 or <5."""
    after = _FOOTNOTE.sub("", marked)
    if has_plain_numbers:
        after = _FLAG.sub("", after)
    prefix, suffix = _QUALIFIER.sub("", before.replace(" ", "")), after.strip()
    is_bracketed = "(" in prefix and ")" in suffix
    if is_bracketed:
        prefix, suffix = prefix.replace("(", "", 1), suffix.replace(")", "", 1).strip()
    negations = prefix.count("-") + (suffix == "-") + is_bracketed  # Accountants write 5- or (5) for -5.
    unit = _unit(prefix.strip("+-"), "" if suffix == "-" else suffix)
    if unit is None or negations > 1 or (is_bracketed and not units.is_plain_amount(unit)):
        return None
    affixes = (before.strip(" +-("), after.strip(" -)"))
    return Form(-1 if negations else 1, unit, affixes, marked.removeprefix(after).strip())


def _unit(prefix: str, suffix: str) -> str | None:
    """The unit that the text on both sides of a number makes, or None if it makes the number part of a name."""
    if _LABEL.search(suffix.replace(" ", "").removesuffix(".")):
        return None
    is_word = prefix.isalpha() and (len(prefix) == 1 if prefix.isascii() else not units.is_plain_amount(prefix))
    if not prefix or (units.is_unit(prefix) and not is_word):
        return prefix + suffix
    # A caption in words may stand before a number only if a unit follows it: 单价52000元/平米.
    is_caption = prefix.isalpha() and not prefix.isascii()
    return suffix if is_caption and units.is_unit(suffix) else None
