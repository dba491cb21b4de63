"""The fast form of the objective on a large table. It gives the same numbers as the plain one in `objective.py`.

Every epoch must read every row. So rows go through the processor's cache a block at a time, on all cores, and one
reading gives the loss, the gradient and, if asked, the Hessian.
"""

from dataclasses import dataclass, field
from typing import override

import numpy as np

from ..arrays import Indices, Matrix, Vector, triangular_factor
from ..threads import in_parallel
from .objective import Objective

FEWEST_ROWS = 20_000
"""A smaller table is one block anyway."""
_VALUES_IN_A_BLOCK = 150_000
_REMEMBERED = 64
"""The trainer asks for a gradient, and the record for the loss at the same point some epochs later."""
_NEARBY = 1e-6
_WORST_CONDITION = 1e7
"""The Hessian squares the condition number of the rows, so beyond this its root is taken from the rows themselves."""


@dataclass(frozen=True, eq=False)
class _Reading:
    """Means over the rows at one point, without the penalty."""

    loss: float
    gradient: Vector
    hessian: Matrix | None


@dataclass(slots=True, eq=False)
class Blockwise(Objective):
    _readings: dict[bytes, _Reading] = field(default_factory=dict, init=False)
    _last_bowl: tuple[Vector, _Reading] | None = field(default=None, init=False)

    @override
    def gradient(self, parameters: Vector) -> Vector:
        gradient = self._reading(parameters).gradient
        return gradient if self.ridge is None else gradient + self.ridge * parameters

    @override
    def hessian_root(self, parameters: Vector) -> Matrix:
        hessian = self._reading(parameters, with_hessian=True).hessian
        assert hessian is not None
        sizes = np.sqrt(np.diag(hessian))
        if np.all((sizes > 0) & (sizes < np.inf)):
            balanced = hessian / sizes / sizes[:, None]
            if np.linalg.cond(balanced) < _WORST_CONDITION:
                return triangular_factor(self._with_ridge(np.linalg.cholesky(balanced).T * sizes))
        return super().hessian_root(parameters)

    @override
    def read_ahead(self, parameters: Vector) -> None:
        self._reading(parameters, with_hessian=True)

    @override
    def on_rows(self, rows: Indices) -> Objective:
        some = super().on_rows(rows)
        if len(rows) < FEWEST_ROWS:
            return some
        return Blockwise(self.loss, np.asfortranarray(some.x), some.y, self.ridge, self.lasso, some.row_weights)

    @override
    def _mean_loss_at(self, parameters: Vector) -> float:
        return self._reading(parameters).loss

    def _reading(self, parameters: Vector, with_hessian: bool = False) -> _Reading:
        known = self._readings.get(key := parameters.tobytes())
        if known and (known.hessian is not None or not with_hessian):
            return known
        reading = self._from_nearby(parameters) or self._from_the_rows(parameters, with_hessian)
        # A new dictionary, since another thread may be reading the old one.
        self._readings = dict(list(self._readings.items())[-_REMEMBERED:]) | {key: reading}
        return reading

    def _from_nearby(self, parameters: Vector) -> _Reading | None:
        """So near to where the Hessian was last read, J is a parabola to the last digit."""
        if self._last_bowl is None or self.loss.is_robust:  # Huber's Hessian is not its true curvature.
            return None
        centre, there = self._last_bowl
        assert there.hessian is not None
        step = parameters - centre
        change = there.hessian @ step
        if not (np.abs(step).max() < _NEARBY and step @ change < _NEARBY**2):
            return None
        return _Reading(there.loss + step @ (there.gradient + change / 2), there.gradient + change, there.hessian)

    def _from_the_rows(self, parameters: Vector, with_hessian: bool) -> _Reading:
        def sums(rows: slice) -> Vector:
            x, hessian = self.x[rows], np.empty(0)
            with np.errstate(all="ignore"):
                losses, errors, curvatures = self.loss.all_three(x @ parameters, self.y[rows])
                if self.row_weights is not None:
                    weights = self.row_weights[rows]
                    losses, errors, curvatures = weights * losses, weights * errors, weights * curvatures
                if with_hessian:
                    roots = x.T * np.sqrt(curvatures)
                    hessian = np.dot(roots, roots.T)  # Unlike @, it lets other threads run while its answer is small.
                return np.concatenate([[losses.sum()], errors @ x, hessian.ravel()])

        size = len(parameters)
        means = np.sum(in_parallel(sums, len(self.y), max(2000, _VALUES_IN_A_BLOCK // size)), axis=0) / len(self.y)
        if not with_hessian:
            return _Reading(means[0], means[1:], None)
        reading = _Reading(means[0], means[1 : size + 1], means[size + 1 :].reshape(size, size))
        self._last_bowl = parameters.copy(), reading
        return reading
