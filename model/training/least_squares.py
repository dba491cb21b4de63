"""The fast form of the objective under squared error. It gives the same numbers as the plain one in `objective.py`.

A sum of squared errors depends on the rows only through their moments. So a handful of made-up rows can stand for
the whole table, and an epoch costs the same for ten million rows as for ten.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import repeat
from typing import override

import numpy as np

from ..arrays import Indices, Matrix, Vector, triangular_factor
from .losses import SquaredError
from .moments import Moments
from .objective import Objective
from .scaling import Scaling


@dataclass(slots=True, eq=False)
class LeastSquares(Objective):
    """Its rows have been multiplied by √(weight / n) beforehand, which turns every mean into a plain sum."""

    _fewest: tuple[Matrix, Vector] | None = field(default=None, init=False)

    @classmethod
    def summarising(
        cls, moments: Moments, scaling: Scaling, ridge: Vector | None = None, lasso: Vector | None = None
    ) -> LeastSquares:
        """Rows for the spread of the columns about their means, and one more for the means."""
        spread, means = moments.triangle, moments.means
        x = np.zeros((len(spread) + 1, len(scaling.scales) + scaling.intercept))
        x[:-1, : len(scaling.scales)] = spread[:, :-1] / scaling.scales
        x[-1:] = scaling.apply(means[None, :-1])
        return cls(SquaredError(), x, np.append(spread[:, -1], means[-1]), ridge, lasso)

    @override
    def gradient(self, parameters: Vector) -> Vector:
        errors = self.x.dot(parameters) - self.y
        gradient: Vector = errors.dot(self.x)
        return gradient if self.ridge is None else gradient + self.ridge * parameters

    @override
    def mean_loss(self, parameters: Matrix) -> Vector:
        errors = parameters @ self.x.T - self.y
        return np.asarray(np.vecdot(errors, errors) / 2)

    @override
    def batches(self, rows: Objective, groups: Indices) -> Iterator[Objective]:
        x, y = rows.x.take(groups, axis=0), rows.y.take(groups)
        weights = np.ones((1, 1)) if rows.row_weights is None else rows.row_weights.take(groups)
        scales = np.sqrt(weights / groups.shape[1])
        x *= scales[..., None]
        return map(LeastSquares, repeat(self.loss), x, y * scales, repeat(self.ridge), repeat(self.lasso))

    @property
    @override
    def cost(self) -> int:
        return int(self.x.shape[1] ** 2)

    @override
    def hessian_root(self, parameters: Vector) -> Matrix:
        return self.fewest_rows()[0]

    @override
    def hessian_diagonal(self, parameters: Vector) -> Vector:
        return np.asarray(np.square(self.hessian_root(parameters)).sum(axis=0))

    def fewest_rows(self) -> tuple[Matrix, Vector]:
        """A triangle R and targets t, a row for each parameter, such that the gradient is Rᵀ(Rw − t)."""
        if self._fewest is None:
            factor = triangular_factor(self._with_ridge(np.column_stack([self.x, self.y])))[: self.x.shape[1]]
            self._fewest = np.ascontiguousarray(factor[:, :-1]), factor[:, -1]
        return self._fewest
