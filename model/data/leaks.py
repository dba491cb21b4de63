"""Columns that may have been worked out from the target. They would predict well and mean nothing.

The numbers alone cannot tell such a leak from a strong cause: mass follows volume as closely as a price follows its
rank. So they only make a column a suspect, and it takes its name as well to prove it.
"""

import re
from enum import Enum, auto

import numpy as np

from ..arrays import Indices, Vector
from .field import Field
from .names import in_words
from .table import Kind

_GRADES = (
    "band|bands|bin|bins|binned|bracket|grade|subgrade|tier|quartile|quintile|decile|percentile|等级|档次|档位|分档"
)
_BANDS = f"{_GRADES}|range|class|category|cat|level|group|grp|segment|级别|分组|区间|类别|段"
_RANKS = "rank|ranking|ranked|order|排名|名次|排序"
_WORKINGS = (
    "l|ln|log|lg|sqrt|squared|z|zscore|std|scaled|norm|normalised|normalized|rounded|copy|pct|percent|ratio|total|unit"
    "|in|k|thousands|millions|usd|eur|gbp|cny|rmb|对数|标准化|取整|万元|单|总"
)
_MAKES_ANOTHER_FORM = re.compile(f"(?:{_BANDS}|{_RANKS}|{_WORKINGS}|[0-9 ])*")
_NAMES_GRADES, _NAMES_BANDS, _NAMES_A_RANK = (
    re.compile(f"(?<![a-z])(?:{words})(?![a-z])") for words in (_GRADES, _BANDS, _RANKS)
)
_FEWEST_ROWS = 8
"""Fewer may follow the target by chance."""
_ALIKE = 0.9992
"""A correlation above this leaves room for rounding, and hardly for errors of measurement."""
_UNRELATED = 0.3
"""Below this correlation a column is not worth sorting, to see if it has the target's order."""
_MOST_STEPS = 15
"""A column with no more values may have the target's order because it is the dose in an experiment."""
_FEWEST_BANDED_ROWS, _ROWS_A_BAND, _MOST_BANDS = 40, 4, 100
_MISPLACED_BY_A_CUT, _MOST_MISPLACED = 0.01, 0.12
"""The share of the rows that may lie outside their band, as where the cuts were moved during the year."""
_MANY_GRADES = 12
_WIDEST_GAP = 0.15
"""At a cut, in standard deviations."""
_VALLEY = 3
"""Rows that lie this many times thinner at the cuts than inside the bands are groups that really lie apart."""
_ENOUGH_ALONE = 0.99
"""A column with this correlation gives the target without help, so its partner is not to blame."""
_EXPLAINED = 0.2
"""A column that follows the target is suspected only if the others reach this R². Otherwise it is the one cause."""
_MOST_COLUMNS, _MOST_LEVELS = 200, 9
"""They keep a plain fit quick."""


class Leak(Enum):
    SUSPECTED = auto()
    PROVEN = auto()


def find_leaks(fields: list[Field], rows: Indices, y: Vector, target: Field, time: Field | None) -> dict[Field, Leak]:
    """`y` is for `rows`. Time is never worked out from anything."""
    if len(rows) < _FEWEST_ROWS:
        return {}
    numbers = {field: field.contents.values[rows] for field in fields if field.contents.kind is Kind.NUMBER}
    is_a_trend = time is not None and follows(time.contents.values[rows], y)
    found, followers = {}, []
    for field in fields:
        values = field.contents.values[rows]
        known = ~np.isnan(values)
        if field is time or field.contents.kind is Kind.DATE or np.count_nonzero(known) < _FEWEST_ROWS:
            continue
        is_named = _is_named_after(field, target)
        if leak := _by_bands(field, values[known], y[known], is_named):
            if is_named or not _is_a_pay_scale(field, fields, rows, y):
                found[field] = leak
        elif field in numbers and follows(values[known], y[known]):
            if is_named or _NAMES_A_RANK.search(in_words(field.name)):
                found[field] = Leak.PROVEN
            elif not is_a_trend:
                followers.append(field)
        elif field in numbers and (is_named or _shares_a_word(field, target)):
            partners = (each for other, each in numbers.items() if other is not field)
            if any(_gives_with(values, each, y) for each in partners):
                found[field] = Leak.PROVEN if is_named else Leak.SUSPECTED
    others = [field for field in fields if field not in found and field not in followers]
    if followers and 1 - plain_errors(others, rows, y).var() / (y.var() or 1) > _EXPLAINED:
        found |= dict.fromkeys(followers, Leak.SUSPECTED)
    return found


def cuts_into_bands(field: Field, values: Vector, y: Vector) -> bool:
    return _by_bands(field, values, y, is_named=False) is not None


def correlation(a: Vector, b: Vector) -> float:
    """The size of Pearson's r where both are finite, or 0 if there is none."""
    with np.errstate(all="ignore"):
        known = np.isfinite(a) & np.isfinite(b)
        a, b = (each[known] - each[known].sum() / max(1, int(known.sum())) for each in (a, b))
        return float(np.nan_to_num(abs(a @ b) / np.sqrt(a @ a) / np.sqrt(b @ b)))


def follows(values: Vector, y: Vector) -> bool:
    """Whether the values are the target in another unit, or on another scale such as a logarithm or a rank."""
    alike = correlation(values, y)
    if alike > _ALIKE or alike < _UNRELATED:
        return alike > _ALIKE
    is_fine = min(len(np.unique(values)), len(np.unique(y))) > _MOST_STEPS
    return is_fine and (_rises_with(values, y) or _rises_with(-values, y))


def plain_errors(fields: list[Field], rows: Indices, y: Vector) -> Vector:
    """The residuals of a plain fit on the numbers and the few categories among these, scaled up for its parameters."""
    columns: list[np.ndarray] = [np.ones(len(y))]
    for field in fields[:_MOST_COLUMNS]:
        values, levels = field.contents.values[rows], len(field.contents.levels)
        if field.contents.kind is Kind.CATEGORY:
            columns += (values == level for level in range(1, levels if levels <= _MOST_LEVELS else 0))
        elif (known := ~np.isnan(values)).any():
            centred = np.nan_to_num(values - values[known].mean())
            columns.append(centred / (np.abs(centred).max() or 1))
    x = np.column_stack(columns[: len(y) // 2])  # With under two rows a column, anything would fit.
    return np.asarray((y - x @ np.linalg.lstsq(x, y)[0]) * np.sqrt((len(y) - 1) / (len(y) - x.shape[1])))


def _by_bands(field: Field, values: Vector, y: Vector, is_named: bool) -> Leak | None:
    """Its values cut the target into bands, as cheap, middling and dear do. Or a yes or a no is such a cut of it."""
    if len(y) < _FEWEST_BANDED_ROWS:
        return None
    if len(np.unique(y)) == 2:
        is_a_cut = field.contents.kind is Kind.NUMBER and len(np.unique(values)) > 2 and _bands_abut(y, values)
        return (Leak.PROVEN if is_named else Leak.SUSPECTED) if is_a_cut else None
    if (abut := _bands_abut(values, y)) is None:
        return None
    name = in_words(field.name)
    is_a_scale = len(np.unique(values)) >= _MANY_GRADES and _NAMES_GRADES.search(name)  # Each may have one value.
    if is_named or is_a_scale or (abut and _NAMES_BANDS.search(name)):
        return Leak.PROVEN
    return Leak.SUSPECTED if abut else None


def _is_a_pay_scale(field: Field, fields: list[Field], rows: Indices, y: Vector) -> bool:
    """Whether other columns tell where a row lies within its band better than which band it is in.

    So it is with pay by grade and years of service. A band that was cut from the target has no part of its own.
    """
    codes = np.unique(field.contents.values[rows], return_inverse=True)[1]
    within = y - (np.bincount(codes, y) / np.bincount(codes))[codes]
    others = [other for other in fields if other is not field]
    if len(np.unique(y)) == 2 or not within.var():
        return False
    left_within, left = (plain_errors(others, rows, each).var() / each.var() for each in (within, y))
    return bool(left_within < min(0.5, left))


def _bands_abut(labels: Vector, values: Vector) -> bool | None:
    """Whether each label's values end where the next one's begin, and do not lie apart. None if they overlap."""
    _labels, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if not 1 < len(sizes) <= min(_MOST_BANDS, len(values) / _ROWS_A_BAND) or np.sort(sizes)[-2] < _ROWS_A_BAND:
        return None
    ordered = np.sort(values)
    order = np.argsort(np.bincount(codes, ordered.searchsorted(values)) / sizes)
    ends = np.cumsum(sizes[order])
    starts, bands = ends - sizes[order], order.argsort()[codes]
    allowed = min(_MOST_MISPLACED, _MISPLACED_BY_A_CUT * (len(sizes) - 1))
    is_misplaced = (values < ordered[starts[bands]]) | (values > ordered[ends[bands] - 1])
    lows, highs = ordered[starts + (ends - starts) // 4], ordered[ends - 1 - (ends - starts) // 4]
    # Ties could put every row in its band though the bands lie on top of each other.
    if (
        is_misplaced.sum() > allowed * min(len(values), len(sizes) * np.median(sizes))
        or np.mean(highs[:-1] >= lows[1:]) > allowed
    ):
        return None
    reach = np.maximum(4, np.minimum(sizes[order][:-1], sizes[order][1:]) // 20)

    def width_about(places: Indices) -> Vector:
        return ordered.take(places + reach - 1, mode="clip") - ordered.take(places - reach, mode="clip")

    middles = (starts + ends) // 2
    inside = np.maximum(width_about(middles[:-1]), width_about(middles[1:]))
    step = np.median(np.diff(np.unique(ordered))) if np.median(highs - lows) > 0 else 0
    across, gaps = width_about(ends[:-1]), ordered[ends[:-1]] - ordered[ends[:-1] - 1]
    return bool(
        np.mean(
            (across <= _VALLEY * inside + step)
            & (gaps <= np.maximum(np.minimum(across / 2, _WIDEST_GAP * values.std()), 1.5 * step))
        )
        > 0.5
    )


def _rises_with(values: Vector, y: Vector) -> bool:
    """Whether the values never fall, once the rows are in the target's order."""
    return bool(np.all(np.diff(values[np.lexsort((values, y))]) >= 0))


def _is_named_after(field: Field, target: Field) -> bool:
    """Whether one name is the other with words such as log, band or per m². Outdoor and indoor are no such words."""
    shorter, longer = sorted(
        (in_words(re.sub("单价|总价|房价|价格", "价", each.name)) for each in (field, target)), key=len
    )
    rest = re.sub(r"\bper .*|每.*", "", longer.replace(shorter, " ", 1))
    is_a_word = len(shorter) > 1 or not shorter.isascii() or shorter in longer.split()
    return is_a_word and shorter in longer and bool(_MAKES_ANOTHER_FORM.fullmatch(rest))


def _shares_a_word(field: Field, target: Field) -> bool:
    first, second = (set(re.findall(r"[a-z]{4,}|[价额费薪租]", in_words(each.name))) for each in (field, target))
    return bool(first & second)


def _gives_with(values: Vector, other: Vector, y: Vector) -> bool:
    """Whether the two make the target, as the price per m² does with the area."""
    with np.errstate(all="ignore"):
        made = (values * other, values / other, values + other, values - other)
    return correlation(other, y) < _ENOUGH_ALONE and any(correlation(each, y) > _ALIKE for each in made)
