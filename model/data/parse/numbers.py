"""Reading a column of numbers as people write them: 1.234,5 or $(4,533.75) or 共247次带看."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from ...arrays import Indices, Mask, Vector, spread_over
from ..table import ValueFormat, texts
from . import units
from .alike import is_long, read_alike, read_plain
from .codes import missing_value_codes
from .decimal_mark import AMBIGUOUS, as_numbers, column_mark, table_mark
from .number_tokens import PARTS, Form, cut_at_digits, form_of, rows_by_form
from .patterns import groups_of, numbers_in
from .powers_of_ten import with_exponent, with_exponents
lazy from .common_unit import common_unit, decades_apart

GAPS = (
    *("", "?", "n/a", "na", "n.a.", "nan", "<na>", "null", "inf", "-inf", "+inf", "infinity", "-infinity"),
    *("#div/0!", "#n/a", "#value!", "#ref!", "#num!", "#name?", "#null!"),
    *("#spill!", "#calc!", "#field!", "#blocked!", "#connect!", "#busy!", "#unknown!", "#getting_data"),
    *("#python!", "#timeout!", "#external!", "#error!"),
)
# Among numbers these mean "nothing here". Among words, "none" is an answer like any other.
NUMBER_GAPS = (
    *GAPS,
    *("none", "-", "--", "---", ".", "..", "...", "…", "/", ":", "*", "**", "***", "****", "*****"),
    *("无", "暂无", "暂无数据", "缺失", "未知"),
)

_ODD = "０１２３４５６７８９．。，＋－％（）＄￥？／−–—\u00a0\u202f\u2009\u3000’"
_PLAIN = "0123456789..,+-%()$¥?/---    '"
# Padding, invisible marks, and the ways in which a spreadsheet is told to keep a number as text: '007 and ="007".
_WRAPPING = '^="(.*)"$|^[\\s\u200b-\u200f\ufeff\']+|[\\s\u200b-\u200f\ufeff]+$'
_DURATION = r"^(?:(?P<hours>[0-9]{1,4}):)?(?P<minutes>[0-9]{1,4}):(?P<seconds>[0-5][0-9](?:[.,][0-9]+)?)$"
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")
_PUTS_THE_MARK_IN_DOUBT = r"[0-9],[0-9]|\.[0-9]{3}\."
_SAMPLE = 1000
_WORTH_A_PATTERN = _SAMPLE / 20
"""With fewer sampled cells that are more than plain digits, reading those one by one is as fast."""
_ALIKE_PER_ODD_CELL = 50
"""Among so many, the odd cells can decide neither the decimal mark nor the unit."""
_ALIKE = 0.3
"""Powers of ten: about a factor of two."""
_TO_PLAIN = str.maketrans(_ODD, _PLAIN)


@dataclass(frozen=True, eq=False)
class Numbers:
    values: Vector
    """NaN for a gap and for a cell that cannot be read."""
    gaps: Mask
    unit: str = ""
    decimal: str = "."
    affixes: tuple[str, str] = ("", "")
    """The text before and after the digits in most cells."""
    converted: tuple[str, ...] = ()
    clashing: tuple[str, ...] = ()
    """Units that cannot be converted and that too many cells use for them to be slips."""
    doubtful: str | None = None
    """A cell such as 1,250 when nothing says which mark is the decimal one."""
    codes: tuple[float, ...] = ()
    """Numbers such as −999 that were read as gaps."""
    footnotes: tuple[str, ...] = ()
    has_colons: bool = False
    """Whether the cells are written as 25:30 or 1:20:00."""
    is_duration: bool = False
    is_abbreviated: bool = False
    """Whether the unit only shortens some of the numbers, as K does among 900, 2.5K and 1.2M."""

    def written(self, value: float, precision: float) -> str:
        """A new cell in the manner of the others."""
        places = -math.floor(math.log10(precision))
        digits = f"{round(value, places):.{max(0, places)}f}".replace(".", self.decimal)
        return self.affixes[0] + digits + self.affixes[1]


@dataclass(frozen=True, eq=False)
class _Tokens:
    sizes: Vector
    """What each cell's digits come to."""
    plain_rows: Indices
    forms: list[tuple[Form, Indices]]
    """The other rows that hold numbers, by what stands around their digits."""
    decimal: str
    doubtful: str | None


def tidy(cells: pl.Series) -> pl.Series:
    return cells.fill_null("").str.replace_many(list(_ODD), list(_PLAIN)).str.replace_all(_WRAPPING, "$1")


def tidy_text(cell: str) -> str:
    return re.sub(_WRAPPING, r"\1", cell.translate(_TO_PLAIN))


def are_markers(lower_case: pl.Series, usual: tuple[str, ...], value_format: ValueFormat) -> Mask:
    """Which cells say that there is no value, in one of the `usual` ways or the user's own."""
    return lower_case.is_in([*usual, *(tidy_text(marker).lower() for marker in value_format.gaps)]).to_numpy()


def unit_of(cell: str) -> str | None:
    """The unit of one cell that is written as a number ("" if it has none), or None if it is not."""
    if _PLAIN_NUMBER.fullmatch(cell) or (":" in cell and re.match(_DURATION, tidy_text(cell))):
        return ""
    text = tidy_text(cell)
    if not text.startswith(("10^", "10**")):  # Under a header, a bare 10^9 may be the column's unit.
        text = with_exponent(text)
    form = form_of(text)
    return form.unit if form else None


def usual_decimal(cells: pl.Series, separator: str, expected: str | None = None) -> str | None:
    """The decimal mark that a sample of a whole table suggests, else the `expected`, or None if it could be either."""
    if separator == "," != expected and not re.search("[,，]", "".join(cells.drop_nulls().to_list())):
        return "."  # The commonest case needs no vote.
    return table_mark(groups_of(tidy(cells), PARTS)["digits"].drop_nulls(), separator, expected)


def read_numbers(
    cells: pl.Series, value_format: ValueFormat, usual: str | None = ".", header_unit: str = ""
) -> Numbers:
    usual = value_format.decimal or usual
    read = partial(_read_each, value_format=value_format, usual=usual, header_unit=header_unit)
    numbers = (is_long(cells) and _read_by_pattern(cells, read)) or read(cells)
    values, gaps = numbers.values, numbers.gaps
    if value_format.gaps:
        gaps |= np.isin(values, gap_codes((), value_format, numbers.decimal, numbers.unit))
        values[gaps] = np.nan
    if not value_format.keep_codes and (codes := missing_value_codes(values)):
        gaps |= np.isin(values, codes)
        values[gaps] = np.nan
        numbers = replace(numbers, codes=codes)
    return numbers


def gap_codes(found: tuple[float, ...], value_format: ValueFormat, decimal: str, unit: str) -> list[float]:
    """The numbers that stand for a gap: those that were `found` in a column, and those that the user named.

    `decimal` and `unit` are the column's.
    """
    decimal = "." if value_format.release == 2 else decimal
    named = (read_numbers(texts([marker]), ValueFormat(), decimal) for marker in value_format.gaps)
    return [
        *found,
        *(float(each.values[0]) for each in named if np.isfinite(each.values[0]) and each.unit in ("", unit)),
    ]


def split_numbers(cells: pl.Series, decimal: str) -> pl.DataFrame:
    """What stands `before` and `after` each cell's digits, and the `size` that those alone have."""
    parts = groups_of(tidy(cells), PARTS)
    return parts.select("before", "after", size=as_numbers(parts["digits"], decimal, is_told=False))


def _read_by_pattern(cells: pl.Series, read: Callable[[pl.Series], Numbers]) -> Numbers | None:
    """A quick way through a long column whose cells are nearly all written alike, or None where it would not be safe.

    Only the odd cells are `read` one by one, among enough of the others that they stay a small minority.
    """
    sample = cells.gather(spread_over(len(cells), _SAMPLE))
    first = read(sample)
    if first.doubtful or np.count_nonzero(np.isnan(read_plain(sample, first.decimal)) & ~first.gaps) < _WORTH_A_PATTERN:
        return None  # The decimal mark is in doubt, or the cells are plain digits anyway.
    affixes = groups_of(sample, PARTS).drop_nulls().select(pl.col("before").str.strip_chars("-"), "after")
    if affixes.is_empty():
        return None
    before, after = Counter(affixes.iter_rows()).most_common(1)[0][0]
    values = read_alike(cells, before, after, first.decimal)
    odd, alike = np.flatnonzero(np.isnan(values)), np.flatnonzero(~np.isnan(values))
    count = max(_SAMPLE, _ALIKE_PER_ODD_CELL * int(cells.gather(odd).str.contains("[0-9]").sum()))
    if count > len(alike) / 2:
        return None  # Too many cells are odd.
    some = alike[spread_over(len(alike), count)]
    numbers = read(cells.gather(np.append(some, odd)))
    if not np.array_equal(numbers.values[:count], values[some]):
        return None  # The two ways of reading disagree.
    gaps = np.zeros(len(cells), bool)
    values[odd], gaps[odd] = numbers.values[count:], numbers.gaps[count:]
    return replace(numbers, values=values, gaps=gaps)


def _read_each(cells: pl.Series, value_format: ValueFormat, usual: str | None, header_unit: str) -> Numbers:
    """Plain digits with the usual mark are read at once, and only the other cells get a second look."""
    mark = "," if usual == "," and not cells.str.contains(".", literal=True).any() else "."
    values, gaps = read_plain(cells, mark), np.zeros(len(cells), bool)
    rows = np.flatnonzero(~np.isfinite(values))
    if usual == mark and not len(rows):
        return Numbers(values, gaps, decimal=mark)
    text = tidy(cells.gather(rows))
    if usual != mark or text.str.contains(_PUTS_THE_MARK_IN_DOUBT).any():
        rows, text = np.arange(len(cells)), tidy(cells)  # Then every cell has a say.
    is_gap = are_markers(text.str.to_lowercase(), NUMBER_GAPS, value_format)
    values[rows], gaps[rows] = np.nan, is_gap
    rows, text = rows[~is_gap], text.filter(~is_gap)

    first = text.head(_SAMPLE)
    if first.str.contains(_DURATION).sum() > len(first) / 2:
        values[rows], has_hours = _durations(text, value_format)
        is_minutes = has_hours or units.measure(header_unit) == units.measure("s")
        return Numbers(values, gaps, "min" if is_minutes else "", has_colons=True, is_duration=has_hours)
    return _convert(_tokenise(values, rows, text, value_format, usual), gaps, header_unit, value_format)


def _durations(text: pl.Series, told: ValueFormat) -> tuple[Vector, bool]:
    """Their values, and whether any has hours. 1:20:00 is 80 minutes, and 25:30 is 25.5 of its larger unit.

    Beside 1:02:10, 58:30 is in minutes. Beside 10:00:30, 9:30 is in hours: whichever keeps the values together.
    """
    hours, minutes, seconds = map(numbers_in, groups_of(text, _DURATION))
    values, is_long_form = (hours.fill_null(0) * 60 + minutes + seconds / 60).to_numpy(), hours.is_not_null().to_numpy()
    short, long = values[~is_long_form & ~np.isnan(values)], values[is_long_form]
    may_be_hours = len(short) and len(long) and short.max() < 24 and told.release != 2
    if may_be_hours and decades_apart(60 * short, long) < min(_ALIKE, decades_apart(short, long)):
        values = np.where(is_long_form, values, 60 * values)
    return values, bool(len(long))


def _tokenise(plain: Vector, rows: Indices, text: pl.Series, told: ValueFormat, usual: str | None) -> _Tokens:
    """The first stage: cut the `text` of the `rows` that are more than `plain` digits into sizes and forms."""
    if told.release != 2:
        text = with_exponents(text)
    parts = cut_at_digits(text)
    decimal = told.decimal or column_mark(parts["digits"], usual)
    doubtful = None if decimal else next(iter(text.filter(parts["digits"].str.contains(AMBIGUOUS))), None)
    written = as_numbers(parts["digits"], decimal or ".", is_told=bool(told.decimal))
    plain_rows = np.flatnonzero(np.isfinite(plain))
    forms = rows_by_form(parts.with_columns(row=rows).filter(written.is_finite()), len(plain_rows) > 0)
    sizes = plain.copy()
    sizes[rows] = written.to_numpy()
    return _Tokens(sizes, plain_rows, forms, decimal or ".", doubtful)


def _convert(tokens: _Tokens, gaps: Mask, header_unit: str, told: ValueFormat) -> Numbers:
    """The second stage: give each size its sign, and bring all to one unit. One that cannot be brought is NaN."""
    values = np.full(len(gaps), np.nan)
    values[tokens.plain_rows] = tokens.sizes[tokens.plain_rows]
    pieces = {"": [tokens.plain_rows]} if len(tokens.plain_rows) else {}
    affixes: Counter[tuple[str, str]] = Counter()
    for form, rows in tokens.forms:
        values[rows] = form.sign * tokens.sizes[rows] + 0.0  # Adding 0 turns -0 into 0.
        pieces.setdefault(form.unit, []).append(rows)
        affixes[form.affixes] += len(rows)
    rows_by_unit = {unit: np.concatenate(pieces[unit]) for unit in sorted(pieces)}
    common = common_unit({unit: values[rows] for unit, rows in rows_by_unit.items()}, header_unit, told.release)
    for unit, rows in rows_by_unit.items():
        if unit != common.unit:
            is_plain_zero = (values[rows] == 0) & (not unit and told.release is None)
            values[rows] *= np.where(is_plain_zero, 1, common.factors.get(unit, np.nan))
    return Numbers(
        values,
        gaps,
        common.unit,
        tokens.decimal,
        affixes=affixes.most_common(1)[0][0] if common.unit else ("", ""),
        converted=common.converted,
        clashing=common.clashing,
        doubtful=tokens.doubtful,
        footnotes=tuple(dict.fromkeys(form.footnote for form, _rows in tokens.forms if form.footnote)),
        is_abbreviated=common.is_abbreviated,
    )
