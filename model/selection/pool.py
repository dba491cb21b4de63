"""The candidates on one set of rows, and the penalty that a term must pay to be chosen.

A term's gain is n·log of the factor by which it lowers the squared error. Its penalty grows with the number of
candidates of its kind, since the best of many fits noise too, and with how hard it is to read. For m candidates
that is 2·log m, as in the risk inflation criterion and the extended BIC, or half as much for a plain column. The BIC's
own log n is not charged: the leave-one-out error already charges for each parameter.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices, Matrix, Vector
from .candidates import Candidate, Factor, Shape

PARAMETER_PENALTY = 2
"""What the leave-one-out error charges for a parameter, as AIC does. A gain in the training error pays it instead."""
ROWS_THAT_COUNT = 1500
"""With more, every trifle would pay for itself."""
_FEWEST_ROWS = 25
"""A term that rests on fewer, and on under a tenth of the rows, describes only a corner of the data."""
_KINDS_A_COLUMN = (3, 8, 30)
"""About how many curves, bends and steps of one column fit noise independently. A step fits it best."""
_PLAIN_PENALTY, _SHAPE_PENALTY, _PRODUCT_PENALTY = 0.7, 3, 6
"""For being hard to read: a column as it is; a curve, bend or step; and each factor of a product."""
_IN_A_PRODUCT = (0, 0, 2, 5, 5)
"""What each `Shape` adds to that as a factor."""
_KNOT_PENALTY = 2
"""For each other knot that the column has, so that one curve comes before a staircase."""
_CONSTANT = 1e-12
"""A feature that varies by less than this share of its mean does so only by rounding."""


class Pool:
    """The factors on some of their rows, with a penalty for each term that can be made of them."""

    def __init__(
        self, factors: Sequence[Factor], rows: Indices, row_weights: Vector | None = None, weight: float | None = None
    ) -> None:
        """`row_weights` have a mean of 1. Weighted least squares is plain least squares on rows times their `roots`.

        `weight` is how much a row counts in a gain.
        """
        self.factors, self.rows, self.row_weights = factors, rows, row_weights
        self.roots = np.ones(len(rows)) if row_weights is None else np.sqrt(row_weights)
        self.sizes = np.array([len(factor.values) for factor in factors])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.positions = {factor: at for at, factor in enumerate(factors)}
        self.columns = np.array([factor.column for factor in factors])
        self.freedom = np.maximum(self.sizes - 1, 1)
        self.weight = weight or min(1.0, ROWS_THAT_COUNT / len(rows))
        self.penalties, self.penalties_in_products = _penalties(factors)
        self._knots = np.array([np.nan if factor.knot is None else factor.knot for factor in factors])
        self.can_multiply = np.array([factor.can_multiply for factor in factors])
        self._features: dict[Candidate, Matrix] = {}

    def reweighted(self, by: Vector) -> Pool:
        weights = by * self.roots**2
        return Pool(self.factors, self.rows, weights / weights.mean(), self.weight)

    def mean(self, values: Matrix) -> Matrix:
        """Of each row of values, over this pool's rows."""
        if self.row_weights is None:
            return np.asarray(values.mean(axis=-1, keepdims=True))
        return np.asarray(values @ self.row_weights / len(self.rows))[..., None]

    @cached_property
    def screened(self) -> NDArray[np.float32]:
        """Every factor's rows, centred, weighted and scaled. Powers are those of the centred column."""
        values = np.concatenate([factor.values for factor in self.factors]).take(self.rows, axis=1)
        values -= self.mean(values)
        for factor, start in zip(self.factors, self.starts, strict=True):
            if factor.base:
                plain = self.starts[self.positions[factor.base.base or factor.base]]
                values[start] = values[plain] ** 2 * (values[plain] if factor.base.base else 1)
                values[start] -= self.mean(values[start])
        if self.row_weights is not None:
            values *= self.roots
        values /= np.maximum(np.sqrt(np.vecdot(values, values) / len(self.rows)), 1e-300)[:, None]
        return values.astype(np.float32)

    @cached_property
    def screened_squares(self) -> NDArray[np.float32]:
        return np.square(self.screened)

    def unweighted(self, at: Indices | slice) -> NDArray[np.float32]:
        """Some of the `screened` rows without their weights, which the other factor of a product brings."""
        return self.screened[at] / self.roots.astype(np.float32)

    def penalties_along(self, terms: list[Candidate]) -> Vector:
        """Of the first 0, 1, 2 … of the terms together."""
        crowded = [crowding(terms[:size]) for size in range(len(terms) + 1)]
        return np.asarray(np.cumsum([0.0, *map(self.penalty, terms)]) + crowded)

    def penalty(self, term: Candidate) -> float:
        at = [self.positions[factor] for factor in term]
        if len(at) == 1:
            return float(self.penalties[at[0]])
        return float(self.penalties_in_products[at].sum() + self.freedom[at].prod() - 1)

    def rests_on_few_rows(self, term: Candidate) -> bool:
        """Whether a bend or a step cuts off only a corner of the data. Its effective number of rows is 1 / Σx⁴."""
        if all(factor.knot is None for factor in term) or any(factor.shape is Shape.CATEGORIES for factor in term):
            return False
        weights = self.own_features([term])[0] ** 2
        return bool(weights @ weights * min(_FEWEST_ROWS, len(weights) / 10) > 1)

    def crowding_beside(self, terms: Iterable[Candidate]) -> Vector:
        """What each factor would add to the `crowding` of these terms."""
        others, is_new = np.zeros(len(self.factors)), ~np.isnan(self._knots)
        for column, knot in set(knots_of(terms)):
            others += (is_alike := self.columns == column)
            is_new &= ~is_alike | (self._knots != knot)
        return np.where(is_new, _KNOT_PENALTY * others, 0.0)

    def features(self, term: Candidate) -> Matrix:
        """A term's features on all the factors' rows, but centred on this pool's and of length 1 there."""
        if term not in self._features:
            first, *others = (factor.features for factor in term)
            values = (first[:, None] * others[0]).reshape(-1, first.shape[1]) if others else first
            own = values.take(self.rows, axis=1)
            means = self.mean(own)
            lengths = np.linalg.norm((own - means) * self.roots, axis=1, keepdims=True)
            self._features[term] = (values - means) / np.where(lengths > _CONSTANT * np.abs(means), lengths, np.inf)
        return self._features[term]

    def own_features(self, terms: Sequence[Candidate]) -> Matrix:
        """The features of at least one term, on this pool's rows and weighted."""
        return np.concatenate(list(map(self.features, terms))).take(self.rows, axis=1) * self.roots


def _penalties(factors: Sequence[Factor]) -> tuple[Vector, Vector]:
    """Each factor's penalty as a term by itself, and as half of a product."""
    columns = len({factor.column for factor in factors})
    shapes, surcharges = [factor.shape for factor in factors], np.array([factor.surcharge for factor in factors])
    plain = math.log(columns) + _PLAIN_PENALTY
    shaped = 2 * np.log((columns + 1) * np.array(_KINDS_A_COLUMN)) + _SHAPE_PENALTY
    half = math.log(1 + columns**2 / 2) + _PRODUCT_PENALTY
    return np.array([plain, plain, *shaped])[shapes] + surcharges, np.array(_IN_A_PRODUCT)[shapes] + surcharges + half


def crowding(terms: Iterable[Candidate]) -> float:
    """The penalty of having several knots in one column."""
    counts = Counter(column for column, _knot in set(knots_of(terms)))
    return _KNOT_PENALTY * sum(math.comb(count, 2) for count in counts.values())


def crowding_by_each(terms: Sequence[Candidate]) -> dict[Candidate, float]:
    """By how much `crowding` would fall without each term."""
    uses = Counter(knots_of(terms))
    counts = Counter(column for column, _knot in uses)
    return {
        term: _KNOT_PENALTY * sum(counts[factor.column] - 1 for factor in term if uses[factor.column, factor.knot] == 1)
        for term in terms
    }


def knots_of(terms: Iterable[Candidate]) -> Iterator[tuple[int, float | None]]:
    return ((factor.column, factor.knot) for term in terms for factor in term if factor.knot is not None)
