"""The loss over two of the parameters, with the others at their best for each pair of values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Matrix, Vector, triangular_factor
from ..training.problem import Problem

_ANGLES = 241
_RAYS, _REACHES = 37, np.geomspace(1e-2, 1e2, 21)
"""Contours with no closed form are traced along rays from the optimum, at these multiples of a usual distance."""


def landscape_over(problem: Problem, over: list[int]) -> Landscape:
    centre, lowest = problem.best[over], problem.optimum.loss
    if not follows_the_others(problem):
        shape = np.diag(_steepness(problem, problem.best * 0)[over] ** -0.5)
        return _TracedLandscape(centre, lowest, shape, problem, np.eye(problem.size)[over])
    # The inverse of the Hessian is WᵀW; keeping two columns of W minimises over the other parameters.
    root = problem.scaling.from_original(problem.standard.to_original(problem.optimum.inverse_root.T))
    shape = triangular_factor(root[:, over]).T
    if problem.is_least_squares:
        return Landscape(centre, lowest, shape)
    return _TracedLandscape(centre, lowest, shape, problem, np.linalg.solve(shape @ shape.T, root[:, over].T @ root))


def follows_the_others(problem: Problem) -> bool:
    """Whether the other parameters follow the two. Where the optimum is a corner or there is none, they stand still."""
    return problem.optimum.exists and not problem.settings.lasso


def least_widths(problem: Problem, start: Vector, over: list[int]) -> Vector:
    """How much of each axis to show. One along which the run hardly moves gets a share of the other's rise in J."""
    steepness = _steepness(problem, start)[over]
    rise = steepness @ np.square(start - problem.best)[over] + problem.sizes.baseline / problem.loss.divisor
    return np.asarray(0.2 * np.sqrt(rise / steepness))


def _steepness(problem: Problem, start: Vector) -> Vector:
    """How sharply J curves along each parameter: at the optimum or at the start, whichever is more."""
    return np.max([problem.sketch.hessian_diagonal(at) for at in (start, problem.best)], axis=0)


@dataclass(frozen=True, eq=False)
class Landscape:
    """A bowl, J = lowest + ‖L⁻¹(point − centre)‖² / 2, as under squared error. Its contours are ellipses."""

    centre: Vector
    lowest: float
    shape: Matrix
    """L, which takes a circle to a contour."""

    def loss(self, points: Matrix) -> Vector:
        distances = (points - self.centre) @ np.linalg.inv(self.shape).T
        return np.asarray(self.lowest + np.vecdot(distances, distances) / 2)

    def contour(self, loss: float) -> Matrix:
        angles = np.linspace(0, 2 * np.pi, _ANGLES)
        return self._points(angles, self._radii(angles, loss))

    def _radii(self, angles: Vector, loss: float) -> Vector:
        return np.full(len(angles), np.sqrt(2 * (loss - self.lowest)))

    def _points(self, angles: Vector, radii: Matrix) -> Matrix:
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        return np.asarray(self.centre + radii[..., None] * circle @ self.shape.T)


@dataclass(frozen=True, eq=False)
class _TracedLandscape(Landscape):
    """The true loss, which is a bowl only near the optimum. The other parameters move in straight lines."""

    problem: Problem
    others: Matrix
    """How every parameter moves with each of the two."""

    def loss(self, points: Matrix) -> Vector:
        with np.errstate(all="ignore"):
            return np.fmin(self.problem.sketch.value(self.problem.best + (points - self.centre) @ self.others), 1e300)

    @cached_property
    def _rays(self) -> tuple[Vector, Vector, Matrix]:
        """Their angles, distances along them, and the rise in J at each distance on each ray."""
        angles, radii = np.linspace(0, 2 * np.pi, _RAYS), _REACHES * self.problem.sizes.baseline**0.5
        rises = self.loss(self._points(angles, radii[:, None])) - self.lowest
        return angles, radii, np.maximum(rises.T, 1e-300)

    def _radii(self, angles: Vector, loss: float) -> Vector:
        """A convex loss rises along every ray, about as a power of the distance."""
        traced, radii, rises = self._rays
        found = [np.interp(np.log(loss - self.lowest), np.log(ray), np.log(radii)) for ray in rises]
        return np.exp(np.interp(angles, traced, found))
