"""Array types, and small functions on arrays."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

type Vector = NDArray[np.float64]
type Matrix = NDArray[np.float64]
type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)


def spread_over(count: int, most: int) -> Indices:
    """At most `most` positions, evenly spaced from the first of `count` to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def sampled(rows: Indices, most: int) -> Indices:
    """At random, but always the same. Evenly spaced rows might all fall on a Monday."""
    return rows if len(rows) <= most else rows[sample_of(len(rows), most)]


@lru_cache(maxsize=16)
def sample_of(count: int, most: int) -> Indices:
    """At most `most` ascending positions among `count`. The answer is shared, and so cannot be changed."""
    places = np.sort(np.random.default_rng(0).choice(count, most, replace=False)) if count > most else np.arange(count)
    places.flags.writeable = False
    return places


def triangular_factor(rows: Matrix) -> Matrix:
    """R of the QR decomposition: a few rows with the same RᵀR as all of these."""
    return np.asarray(np.linalg.qr(rows, mode="r"))


def length(columns: Matrix) -> Vector:
    """The Euclidean length of each column, safe from overflow and underflow."""
    return np.asarray(np.hypot.reduce(columns, axis=0, initial=0.0))


def mean_square(values: Vector) -> float:
    """Always a number, however large the values."""
    with np.errstate(all="ignore"):
        return min(1e300, float(values @ values) / len(values))


def beyond(values: Vector, low: float, high: float) -> Vector:
    """How many widths of the range each value lies outside it."""
    with np.errstate(over="ignore"):
        return np.asarray(np.fmax(np.maximum(low - values, values - high), 0) / (high - low))


def runs(mask: Mask) -> list[range]:
    """The unbroken stretches that are true."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(map(range, edges[::2], edges[1::2], strict=True))


def in_blocks(rows: Indices, size: int) -> Iterator[Indices | slice]:
    """Ascending rows in pieces."""
    for start in range(0, len(rows), size):
        yield as_slice(rows[start : start + size])


def as_slice(rows: Indices) -> Indices | slice:
    """Ascending rows that are unbroken become a slice, with which indexing makes no copy."""
    return slice(rows[0], rows[-1] + 1) if len(rows) and rows[-1] - rows[0] + 1 == len(rows) else rows


def largest(values: Vector, count: int) -> Indices:
    """Their positions, the largest first. Those of a sample set a floor that few of the others reach."""
    sample = values[:: max(1, len(values) // (1000 * count))]
    above = np.flatnonzero(values >= np.sort(sample)[-count:][0])
    if len(above) > count:
        above = above[np.argpartition(values[above], -count)[-count:]]
    return above[np.argsort(-values[above])]


def holds(ascending: Indices, rows: Indices | int) -> Mask:
    return np.asarray(np.searchsorted(ascending, rows, "left") < np.searchsorted(ascending, rows, "right"))


def two_values(values: Vector) -> tuple[float, float] | None:
    """The lower and the higher, if these are all that occur."""
    glance = values[spread_over(len(values), 200)]  # Most columns show a third value at once.
    if len(np.unique(glance[~np.isnan(glance)])) > 2:
        return None
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    return (float(low), float(high)) if low < high and not np.any((values > low) & (values < high)) else None
