"""The least squares behind stepwise selection: adding features, dropping them, and fitting every first few at once.

Fits are judged by PRESS, the sum of squared leave-one-out residuals. Targets are centred and of length 1.
"""

import math
from functools import cached_property

import numpy as np

from ..arrays import Indices, Matrix, Vector

PERFECT = 1e-11
"""A squared error below this share of the target's is rounding."""
_COLLINEAR = 1e-11
"""A feature with no more than this of its squared length outside the basis adds only rounding."""
_RIDGE = 1e-10
"""It lets features that repeat each other be solved for."""
_PINNED = 1e-6
"""With a leverage this near 1, dividing by 1 − h would only magnify the ridge and rounding."""


class Fit:
    """A least-squares fit, as orthonormal rows that span its features. It grows by Gram–Schmidt."""

    def __init__(self, y: Vector, basis: Matrix, residuals: Vector, leverage: Vector) -> None:
        self.y, self.basis, self.residuals, self.leverage = y, basis, residuals, leverage

    @classmethod
    def of_the_mean(cls, y: Vector, roots: Vector) -> Fit:
        """The fit of the intercept alone, to rows that have been multiplied by these roots of their weights."""
        return cls(y, roots[None] * len(y) ** -0.5, y, roots**2 / len(y))

    def directions(self, features: Matrix) -> Matrix:
        """The orthonormal rows that these features add to the basis."""
        rest: Matrix = features - (features @ self.basis.T) @ self.basis
        gram = rest @ rest.T
        if len(rest) == 1:
            return rest / math.sqrt(gram[0, 0]) if gram[0, 0] > _COLLINEAR else rest[:0]
        sizes, axes = np.linalg.eigh(gram)
        is_new = sizes > _COLLINEAR
        return np.asarray((axes[:, is_new] / np.sqrt(sizes[is_new])).T @ rest)

    def after(self, directions: Matrix) -> tuple[Vector, Vector]:
        """The residuals and the leverage, with these directions added."""
        residuals = self.residuals - (directions @ self.residuals) @ directions
        return residuals, self.leverage + np.vecdot(directions.T, directions.T)

    def extended(self, directions: Matrix) -> Fit:
        return Fit(self.y, np.concatenate([self.basis, directions]), *self.after(directions))

    @cached_property
    def left_out_squares(self) -> Vector:
        return left_out_residuals(self.y, self.residuals, self.leverage) ** 2

    def gain(self, directions: Matrix, is_wary: bool = True) -> float:
        """(n − p)·log(PRESS before / PRESS after). If wary, it counts for less when it comes from a few rows."""
        before = self.left_out_squares
        after = left_out_residuals(np.sqrt(np.maximum(before, self.y**2)), *self.after(directions)) ** 2
        gain = (len(self.y) - len(self.basis)) * math.log((before.sum() + PERFECT) / (after.sum() + PERFECT))
        savings = before - after
        # 4·t² of the rows' savings, which equals the gain when the errors are normal.
        return min(gain, 4 * float(savings.sum() ** 2 / (savings @ savings))) if is_wary and gain > 0 else gain


class NormalEquations:
    """A least-squares fit that features can be dropped from, with no further pass over the rows."""

    def __init__(self, x: Matrix, y: Vector) -> None:
        self._gram, self._moments = _gram(x), x @ y

    def rises(self, blocks: list[slice]) -> list[float]:
        """The share by which the squared error would rise without each block of features, as in a partial F test."""
        inverse = np.linalg.inv(self._gram)
        weights = inverse @ self._moments
        error = max(1 - weights @ self._moments, 0) + 10 * _RIDGE  # An error near the ridge's size is its doing.
        alone = (weights**2 / np.diag(inverse)).tolist()  # Most blocks are one feature, and need no solving.
        rises = (
            alone[at.start] if at.stop - at.start == 1 else weights[at] @ np.linalg.solve(inverse[at, at], weights[at])
            for at in blocks
        )
        return [max(rise, 0) / error for rise in rises]

    def drop(self, at: slice) -> None:
        """Makes these features' equations say that their weights are 0, so that the others keep their places."""
        self._gram[at], self._gram[:, at], self._moments[at] = 0, 0, 0
        self._gram[at, at] = np.eye(at.stop - at.start)


def nested_fits(x: Matrix, widths: Indices, rows: Indices, y: Vector, roots: Vector) -> tuple[Matrix, Matrix]:
    """Fits the first so many features on `rows`, for each of the `widths`, from one Cholesky factor.

    Gives the predictions for all the rows of `x`, and the weighted leave-one-out residuals on `rows`.
    """
    basis = np.linalg.inv(np.linalg.cholesky(_gram(x.take(rows, axis=1) * roots))) @ x
    own = basis.take(rows, axis=1) * roots
    among_first = (np.arange(len(x)) < widths[:, None]).astype(float)
    predicted = (among_first * (own @ y)) @ basis
    leverage = among_first @ own**2 + roots**2 / len(rows)
    left_out = left_out_residuals(np.nan, y - predicted.take(rows, axis=1) * roots, leverage)
    for size, row in np.argwhere(np.isnan(left_out)).tolist():  # Passing through an outlier must earn nothing.
        left_out[size, row] = max(y[row], left_out[size - 1, row], key=abs)
    return predicted, left_out


def left_out_residuals(if_pinned: Vector | float, residuals: Matrix, leverage: Matrix) -> Matrix:
    """e / (1 − h). The fit passes through a row that is alone in its category, so its error is `if_pinned`."""
    free = 1 - leverage
    return np.where(free > _PINNED, residuals / np.maximum(free, _PINNED), if_pinned)


def _gram(x: Matrix) -> Matrix:
    return np.asarray(x @ x.T + _RIDGE * np.eye(len(x)))
