"""Scoring thousands of candidates at once, roughly, so that only the best few need be fitted."""

import math

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices, Mask, Matrix, Vector
from ..data.terms.expression import is_call
from .candidates import MOST_PRODUCT_FEATURES, Candidate, Factor
from .fit import PERFECT, Fit
from .pool import PARAMETER_PENALTY, Pool

DISCOUNT = 0.5
"""The share of its penalty at which a term is let in on trial."""
_MOST_PARENT_ROWS = 36
"""Each is multiplied by every factor at every step, which is where the time goes."""
_ROUNDING_SHARE, _ROUNDING = 1e-4, 1e-9
"""Added to a squared length, so that in single precision a product that lies in the basis does not seem to gain."""
_LARGEST_SHARE = 0.999999
"""Of the error that a candidate removes. All of it would be an infinite gain."""


class Screen:
    """The gain of every factor, alone and times each parent, from one product of matrices.

    A parent is a factor that products are tried with. As in MARS, those are the factors already in the formula.
    """

    def __init__(self, pool: Pool, fit: Fit) -> None:
        self._pool = pool
        self.parents: list[Factor] = []
        self._starts = [0]
        self._rows = np.ones((1, len(pool.rows)), np.float32)
        self._whole = np.full((1, len(pool.screened)), len(pool.rows), np.float32)
        self._outside = self._whole - self._along(self._rows, fit.basis)
        """The squared length of each product that lies outside the basis."""
        self._penalties = (pool.penalties + PARAMETER_PENALTY * pool.freedom)[None]
        self._overcount = (pool.freedom / pool.sizes)[None]

    def add_parent(self, factor: Factor, fit: Fit) -> None:
        """Screens this factor's products from now on, if it can have any and there is room."""
        pool, at = self._pool, self._pool.positions[factor]
        start, size = pool.starts[at], int(pool.sizes[at])
        if factor in self.parents or not factor.can_multiply or len(self._rows) + size > _MOST_PARENT_ROWS:
            return
        # Once centred, either of two categories says all that the other does.
        rows = pool.unweighted(slice(start + 1 if size == 2 else start, start + size))
        whole = np.square(rows) @ pool.screened_squares.T
        freedom = pool.freedom[at] * pool.freedom
        penalties = pool.penalties_in_products[at] + pool.penalties_in_products + (1 + PARAMETER_PENALTY) * freedom - 1
        penalties[~self._partners(factor) | (freedom > MOST_PRODUCT_FEATURES)] = np.inf
        self.parents.append(factor)
        self._starts.append(len(self._rows))
        self._rows, self._whole = np.vstack([self._rows, rows]), np.vstack([self._whole, whole])
        self._outside = np.vstack([self._outside, whole - self._along(rows, fit.basis)])
        self._penalties = np.vstack([self._penalties, penalties])
        self._overcount = np.vstack([self._overcount, freedom / (len(rows) * pool.sizes)])

    def _partners(self, parent: Factor) -> Mask:
        """Which factors a parent may multiply: those of other columns, and for a season its own date's trend."""
        pool, is_season = self._pool, is_call(parent.expression, "month", "weekday")
        return np.asarray(pool.can_multiply & ((pool.columns != parent.column) | (is_season & (pool.sizes == 1))))

    def take(self, directions: Matrix) -> None:
        """Allows for directions that the fit has gained."""
        self._outside -= self._along(self._rows, directions)

    def bar(self, term: Candidate) -> None:
        """Never offers this term again."""
        for *parent, factor in {term, term[::-1]}:
            if not parent or parent[0] in self.parents:
                row = self.parents.index(parent[0]) + 1 if parent else 0
                self._penalties[row, self._pool.positions[factor]] = np.inf

    def best(self, fit: Fit, count: int, crowding: Vector | float = 0.0) -> list[Candidate]:
        """The most promising factors, and as many products."""
        pool, gains, penalties = self._pool, self._gains(fit), self._penalties + crowding
        net = np.where(gains > DISCOUNT * penalties, gains - penalties, -np.inf)
        found: list[Candidate] = [(pool.factors[at],) for at in _largest(net[0], count).tolist()]
        for at in _largest(net[1:].ravel(), count).tolist():
            parent, factor = divmod(at, len(pool.factors))
            found.append(tuple(sorted((self.parents[parent], pool.factors[factor]), key=pool.positions.__getitem__)))
        return list(dict.fromkeys(found))

    def _gains(self, fit: Fit) -> Matrix:
        """−(n − p)·log(1 − r²), where r is a candidate's partial correlation with the target. A row for each parent."""
        pool = self._pool
        residuals = (fit.residuals / math.sqrt(fit.residuals @ fit.residuals + PERFECT)).astype(np.float32)
        lengths = np.maximum(self._outside, 0) + _ROUNDING_SHARE * self._whole + _ROUNDING
        shares = np.square((self._rows * residuals) @ pool.screened.T) / lengths
        shares = np.add.reduceat(np.add.reduceat(shares, pool.starts, axis=1), self._starts) * self._overcount
        gains: Matrix = -(len(pool.rows) - len(fit.basis)) * pool.weight * np.log1p(-np.minimum(shares, _LARGEST_SHARE))
        return gains

    def _along(self, rows: NDArray[np.float32], directions: Matrix) -> NDArray[np.float32]:
        """The squared length of each product that lies along these directions."""
        products = (directions.astype(np.float32)[:, None] * rows).reshape(-1, rows.shape[1]) @ self._pool.screened.T
        return np.asarray(np.square(products).reshape(len(directions), len(rows), -1).sum(axis=0))


def hidden_pair(pool: Pool, fit: Fit) -> list[Factor]:
    """Two columns may matter only together, so the likeliest pair gives a parent though neither is in use."""
    simple = [at for at, factor in enumerate(pool.factors) if factor.is_simple and pool.sizes[at] <= 2]
    if len(simple) < 2:
        return []
    rows = pool.screened[pool.starts[simple]]
    together = np.abs(np.triu((pool.unweighted(pool.starts[simple]) * fit.residuals.astype(np.float32)) @ rows.T, 1))
    return [pool.factors[simple[int(together.argmax()) // len(simple)]]]


def _largest(values: Vector, count: int) -> Indices:
    finite = np.flatnonzero(values > -np.inf)
    return finite[np.argpartition(values[finite], -count)[-count:]] if len(finite) > count else finite
