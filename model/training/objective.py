"""The number J that training makes small, and its gradient."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np

from ..arrays import Indices, Matrix, Vector, triangular_factor
from .losses import Loss

_VALUES_AT_ONCE = 30_000
"""So many fit the processor's cache."""


@dataclass(slots=True, eq=False)
class Objective:
    """J = (the sum of the rows' losses) / n, plus any penalty: Σλⱼwⱼ² / 2 for ridge, and Σλⱼ|wⱼ| for the lasso.

    The parameters w are a weight for each feature and then the bias, which multiplies a column of ones.
    """

    loss: Loss
    x: Matrix
    """A row for each of the n rows, and a column for each parameter."""
    y: Vector
    ridge: Vector | None = None
    lasso: Vector | None = None
    """These two have a strength λⱼ for each parameter."""
    row_weights: Vector | None = None
    """What each row's loss is multiplied by. Their mean over the training rows is 1."""

    def gradient(self, parameters: Vector) -> Vector:
        """∂J/∂wⱼ = Σeᵢxᵢⱼ / n + λⱼwⱼ

        Raising wⱼ by a little raises row i's total by xᵢⱼ times as much, and so its loss by eᵢxᵢⱼ times as much.
        `LeastSquares` and `Blockwise` give the same numbers faster.
        The lasso has no slope at 0, so it is left to `shrunk`.
        """
        n = len(self.y)
        totals = self.x @ parameters
        errors = self._weighted(self.loss.derivative(totals, self.y))
        gradient: Vector = self.x.T @ errors / n
        if self.ridge is not None:
            gradient += self.ridge * parameters
        return gradient

    def shrunk(self, parameters: Vector, rate: float) -> Vector:
        """The lasso's part of a step: each weight moves η·λ towards 0, and stops if it gets there."""
        if self.lasso is None:
            return parameters
        return np.sign(parameters) * np.maximum(np.abs(parameters) - rate * self.lasso, 0) + 0.0

    def mean_loss(self, parameters: Matrix) -> Vector:
        """J without the penalty, for one set of parameters or a row of them each, like the next two."""
        if parameters.ndim == 1 or len(self.y) > _VALUES_AT_ONCE / 2:
            return np.apply_along_axis(self._mean_loss_at, -1, parameters)
        sets = parameters.reshape(-1, parameters.shape[-1])
        blocks = np.array_split(sets, 1 + len(sets) * len(self.y) // _VALUES_AT_ONCE)
        means = [self._weighted(self.loss.value(block @ self.x.T, self.y)).mean(axis=1) for block in blocks]
        return np.concatenate(means).reshape(parameters.shape[:-1])

    def penalty(self, parameters: Matrix) -> Vector:
        of_ridge = 0.0 if self.ridge is None else parameters**2 @ self.ridge / 2
        return np.asarray(of_ridge if self.lasso is None else of_ridge + np.abs(parameters) @ self.lasso)

    def value(self, parameters: Matrix) -> Vector:
        """J"""
        return self.mean_loss(parameters) + self.penalty(parameters)

    def batches(self, rows: Objective, groups: Indices) -> Iterator[Objective]:
        """The same objective on each group of positions among the `rows`."""
        x, y = rows.x.take(groups, axis=0), rows.y.take(groups)
        weights = repeat(None) if rows.row_weights is None else rows.row_weights.take(groups)
        return map(Objective, repeat(self.loss), x, y, repeat(self.ridge), repeat(self.lasso), weights)

    def _mean_loss_at(self, parameters: Vector) -> float:
        return float(self._weighted(self.loss.value(self.x @ parameters, self.y)).mean())

    def _weighted(self, values: Vector) -> Vector:
        return values if self.row_weights is None else self.row_weights * values

    # Gradient descent needs nothing below. Newton's method and the automatic learning rate do.

    @property
    def cost(self) -> int:
        """About how many multiplications a gradient takes. A row's exponential and logarithm count as 40."""
        return len(self.y) * (int(self.x.shape[1]) + 40)

    def hessian_root(self, parameters: Vector) -> Matrix:
        """A matrix R such that RᵀR is the Hessian that Newton's method uses: how the gradient changes with w."""
        return self._root_of(self.loss.newton_weight(self.x @ parameters, self.y))

    def hessian_diagonal(self, parameters: Vector) -> Vector:
        curvatures = self._weighted(self.loss.newton_weight(self.x @ parameters, self.y))
        return np.asarray(curvatures @ np.square(self.x) / len(self.y) + (0 if self.ridge is None else self.ridge))

    def curvature_root(self, parameters: Vector) -> Matrix:
        """The same with the loss's true curvature."""
        if not self.loss.is_robust:
            return self.hessian_root(parameters)
        return self._root_of(self.loss.curvature(self.x @ parameters, self.y))

    def read_ahead(self, parameters: Vector) -> None:
        """Say that the Hessian will be wanted here as well as the value, which `Blockwise` finds in one reading."""

    def on_rows(self, rows: Indices) -> Objective:
        weights = None if self.row_weights is None else self.row_weights[rows]
        return Objective(self.loss, self.x[rows], self.y[rows], self.ridge, self.lasso, weights)

    def with_loss(self, loss: Loss) -> Objective:
        return replace(self, loss=loss)

    def _root_of(self, curvatures: Vector) -> Matrix:
        """The Hessian is Σcᵢxᵢxᵢᵀ / n, so it is that of least squares on rows that are weighted by √(cᵢ / n)."""
        weights = np.sqrt(self._weighted(curvatures) / len(self.y))
        rows = self._with_ridge(self.x * weights[:, None])
        if self.lasso is not None:  # Its steps are solved with RᵀR, so the digits that QR keeps would be lost anyway.
            with suppress(np.linalg.LinAlgError):
                return np.asarray(np.linalg.cholesky(rows.T @ rows, upper=True))
        return triangular_factor(rows)

    def _with_ridge(self, rows: Matrix) -> Matrix:
        """Ridge curves J as further rows would, each of which pulls one parameter towards zero."""
        if self.ridge is None:
            return rows
        return np.vstack([rows, np.eye(len(self.ridge), rows.shape[1]) * np.sqrt(self.ridge)[:, None]])
