"""One step of Newton's method: to the bottom of the bowl that matches J where one stands.

For these losses that is a least-squares fit with the rows reweighted, so repeating it is also known as IRLS.
"""

import numpy as np

from ..arrays import Matrix, Vector
from .objective import Objective

SHORT_STEP = 2e-7
"""After a step this short, the curvature is the same to six digits."""
_MOST_HALVINGS = 200
_ROUNDING_OF_J = 1e-13
_TINY_RIDGE = 1e-12
"""Of each parameter's curvature. It lets weights that repeat each other be solved for under the lasso."""


def direction(objective: Objective, parameters: Vector, root: Matrix) -> Vector:
    """d = H⁻¹g, where H = RᵀR. The bottom of the bowl is at w − d."""
    gradient = objective.gradient(parameters)
    if objective.lasso is None:
        try:
            return np.asarray(np.linalg.solve(root, np.linalg.solve(root.T, gradient)))
        except np.linalg.LinAlgError:  # So far out that no row curves the loss any more. Downhill is still known.
            return gradient
    hessian = root.T @ root
    return parameters - lasso_minimum(hessian, hessian @ parameters - gradient, objective.lasso, parameters)


def step_length(objective: Objective, parameters: Vector, direction: Vector) -> float:
    """1, halved until J does not rise. Far from the optimum the bowl may be a poor match."""
    if objective.loss.is_robust or np.abs(direction).max() < SHORT_STEP:  # Then J cannot rise.
        return 1.0
    length, highest = 1.0, objective.value(parameters) * (1 + _ROUNDING_OF_J)
    with np.errstate(all="ignore"):
        for _halving in range(_MOST_HALVINGS):
            objective.read_ahead(after := parameters - length * direction)
            if objective.value(after) <= highest:
                break
            length /= 2
    return length


def lasso_minimum(hessian: Matrix, pulls: Vector, lasso: Vector, start: Vector) -> Vector:
    """The w that minimises wᵀHw / 2 − pullsᵀw + Σλⱼ|wⱼ|, by the active-set method of Osborne, Presnell and Turlach.

    With the signs of the weights fixed, the penalty is a straight slope and the minimum solves linear equations. A
    weight that would change sign on the way there is set to 0; one whose gradient outweighs its penalty is set free.
    """
    weights, signs = start.copy(), np.sign(start)
    is_free = (start != 0) | (lasso == 0)
    hessian = hessian + _TINY_RIDGE * np.diag(np.diag(hessian))
    for _change in range(50 * len(start)):
        wanted = np.zeros(len(start))
        wanted[is_free] = np.linalg.solve(hessian[np.ix_(is_free, is_free)], (pulls - lasso * signs)[is_free])
        crossing = np.flatnonzero((wanted * signs < 0) & (lasso > 0))
        if len(crossing):
            shares = weights[crossing] / (weights[crossing] - wanted[crossing])
            weights += shares.min() * (wanted - weights)
            first = crossing[shares.argmin()]
            weights[first], signs[first], is_free[first] = 0, 0, False
            continue
        weights = wanted
        slopes = pulls - hessian @ weights
        excess = np.where(is_free, 0, np.abs(slopes) - lasso * (1 + 1e-9))
        if excess.max() <= 0:
            break
        freed = excess.argmax()
        signs[freed], is_free[freed] = np.sign(slopes[freed]), True
    return weights
