"""The exact minimum. It sets the automatic rate, judges descent, and underlies every statistic."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import EPSILON, Mask, Matrix, Vector, sample_of
from ..progress import Progress, unwatched
from .least_squares import LeastSquares
from .objective import Objective
from .scaling import Scaling, Sizes
lazy from . import newton

CONVERGED = 1e-7
"""Every coefficient is within this share of its exact value."""
POLISHED = 1e-9
"""A run "until converged" goes on to this, so that the last digit that the formula shows has settled too."""
LARGE_TABLE = 100_000
"""With more rows, Newton's method starts from the best fit to a sample of them."""
MOST_ROUNDS = 1000
"""Of Newton's method. It usually needs under ten, or some dozens under a robust loss."""

_SAMPLE_SHARE = 0.02
_FEWEST_SAMPLED = 20_000
_LEFT_TO_GO = 1e-12
"""Newton's method ends with a short step, once the pace at which steps shrink leaves only this much to go."""
_COLLAPSED = 1e-5
"""A direction that keeps only this share of the root of its curvature leads downhill for ever."""
_RUNAWAY = 0.01
_FINEST, _COARSEST = 1e-13, 1e-10
"""Bounds on the share of the target's spread that counts as rounding."""


@dataclass(frozen=True, eq=False)
class Minimum:
    objective: Objective
    """With the constants that a robust loss has come to."""
    parameters: Vector
    root: Matrix
    """R, where RᵀR is the Hessian there."""
    exists: bool = True
    """If not, J falls for ever, and these are only the parameters at which Newton's method gave up."""
    sample_start: Vector | None = None
    """Of a large table: the best fit to a sample of its rows."""
    is_unfinished: bool = False
    """Whether Newton's method ran out of rounds. The parameters are then a guess, and no exact solution."""


@dataclass(frozen=True, eq=False)
class Optimum:
    coefficients: Vector
    """In original units: one a feature, then the intercept if there is one."""
    noise: Vector
    """The change in each coefficient that is mere rounding beside the target."""
    loss: float
    score: float
    inverse_root: Matrix
    """R⁻¹, where RᵀR is the Hessian of J in standardised weights. Any that the lasso holds at 0 are left out."""
    exists: bool
    """See `Minimum`."""

    @classmethod
    def at(cls, found: Minimum, scaling: Scaling, sizes: Sizes) -> Optimum:
        """`found` is in standardised weights."""
        objective, best = found.objective, found.parameters
        if objective.lasso is None:
            inverse_root = np.linalg.inv(found.root)
        else:
            inverse_root = np.linalg.pinv(found.root * ((best != 0) | (objective.lasso == 0)))
        noise = _noise(best, inverse_root, scaling, sizes)
        score = objective.loss.divisor * float(objective.mean_loss(best))
        return cls(scaling.to_original(best), noise, float(objective.value(best)), score, inverse_root, found.exists)

    @property
    def runaways(self) -> Mask:
        """Where there is no optimum: the parameters along which J has lost its curvature, and which grow for ever."""
        widths = np.linalg.norm(self.inverse_root, axis=1)
        return np.asarray(widths > _RUNAWAY * widths.max())

    def is_reached(self, coefficients: Matrix, tolerance: float) -> Mask:
        allowed = np.maximum(tolerance * np.abs(self.coefficients), self.noise)
        return np.asarray((np.abs(coefficients - self.coefficients) <= allowed).all(axis=-1) & self.exists)


def minimum(
    objective: Objective, spread: float, progress: Progress = unwatched, start: Vector | None = None
) -> Minimum:
    """Where J is lowest. `spread` is about how much the totals vary, and `start` is a guess, if there is one."""
    if isinstance(objective, LeastSquares):
        root, targets = objective.fewest_rows()
        if objective.lasso is None:  # By QR, which loses half as many digits as the normal equations do.
            return Minimum(objective, np.linalg.solve(root, targets), root)
        start = np.zeros(root.shape[1]) if start is None else start
        return Minimum(objective, newton.lasso_minimum(root.T @ root, targets @ root, objective.lasso, start), root)
    if start is None and (rows := len(objective.y)) > LARGE_TABLE:
        sample = sample_of(rows, max(_FEWEST_SAMPLED, int(_SAMPLE_SHARE * rows)))
        with np.errstate(all="ignore"):
            rough = minimum(objective.on_rows(sample), spread, start=np.zeros(objective.x.shape[1]))
        if rough.exists:  # It may not, as when the sample lacks a rare category.
            found = _by_newtons_method(objective.with_loss(rough.objective.loss), rough.parameters, spread, progress)
            return replace(found, sample_start=rough.parameters)
    return _by_newtons_method(objective, np.zeros(objective.x.shape[1]) if start is None else start, spread, progress)


def _by_newtons_method(objective: Objective, parameters: Vector, spread: float, progress: Progress) -> Minimum:
    """Iteratively reweighted least squares. A robust loss sets its constants anew in each round."""
    root = objective.hessian_root(parameters)
    to_first_bowl, last_size = np.linalg.pinv(root), np.inf
    can_be_unbounded = _can_be_unbounded(objective)
    for _round in range(MOST_ROUNDS):
        progress(0)
        step = newton.direction(objective, parameters, root)
        parameters = parameters - newton.step_length(objective, parameters, step) * step
        size = np.abs(step).max() / max(spread, np.abs(parameters[:-1]).max(initial=0))
        if objective.loss.is_robust:
            objective = objective.with_loss(objective.loss.rescaled(objective.x @ parameters, objective.y))
        if size < newton.SHORT_STEP and (size * size < _LEFT_TO_GO * last_size or size >= last_size):
            return Minimum(objective, parameters, root)
        root, last_size = objective.hessian_root(parameters), size
        if can_be_unbounded and np.linalg.svdvals(root @ to_first_bowl)[-1] < _COLLAPSED:
            return Minimum(objective, parameters, root, exists=False)
    return Minimum(objective, parameters, root, is_unfinished=True)


def _can_be_unbounded(objective: Objective) -> bool:
    """Return whether J may have no minimum.

    A penalty bounds the weights but not the intercept, which diverges if every target is at one limit of the link:
    one class under the logistic loss, or zero counts under the Poisson loss. A fold of a rare class can be such rows.
    """
    penalties = [penalty for penalty in (objective.ridge, objective.lasso) if penalty is not None]
    if not penalties:
        return not objective.loss.is_robust
    if np.all(sum(penalties)) or np.ptp(objective.y):
        return False
    return bool(np.isinf(objective.loss.link.apply(objective.y[:1])[0]))


def _noise(best: Vector, inverse_root: Matrix, scaling: Scaling, sizes: Sizes) -> Vector:
    """Descent stalls where a step is smaller than the parameters' rounding, which ill conditioning brings nearer."""
    fineness = min(max(16 * EPSILON * len(best) * np.abs(inverse_root).max() ** 2, _FINEST), _COARSEST)
    largest = max(sizes.spread, np.abs(best[: len(scaling.scales)]).max())
    of_a_weight = fineness * largest + 4 * EPSILON * sizes.magnitude
    noise = of_a_weight / scaling.scales
    if scaling.intercept:
        noise = np.append(noise, of_a_weight + noise @ np.abs(scaling.centres))
    return np.asarray(noise)
