"""How many epochs a run will need, worked out without running it.

Along each axis of the loss, one update of a linear rule multiplies the distance from the optimum by a small matrix.
Squaring that matrix skips ahead any number of epochs. That is exact under squared error. Under another loss it holds
near the optimum, which is where most epochs are spent.
"""

import numpy as np

from ..arrays import Matrix, Vector
from .optimizers import Optimizer
from .optimum import POLISHED
from .problem import Problem

_MOST_DOUBLINGS = 50


def epochs_needed(problem: Problem, optimizer: Optimizer, rate: float, start: Vector) -> int | None:
    """With full batches and a fixed rate. None if it never gets there, or the rule is not linear."""
    curvatures, axes = problem.curvature
    limit = optimizer.stable_limit(curvatures[0])
    if limit is None or rate >= limit:
        return None

    def arrived(state: Matrix) -> bool:
        distance = problem.scaling.to_original(state[:, 0, 0] @ axes)
        return bool(problem.optimum.is_reached(problem.optimum.coefficients + distance, POLISHED))

    slots = 1 + len(optimizer.memory)
    state = np.zeros((problem.size, slots, 1))
    state[:, 0, 0] = axes @ (start - problem.best)
    if arrived(state):
        return 0
    units = (tuple(np.outer(unit, np.ones(problem.size))) for unit in np.eye(slots))
    leaps = [np.array([optimizer.step(unit, curvatures * unit[0], rate, 1, problem.objective) for unit in units]).T]
    with np.errstate(all="ignore"):
        while not arrived(leaps[-1] @ state):
            if len(leaps) > _MOST_DOUBLINGS:
                return None
            leaps.append(leaps[-1] @ leaps[-1])
    epochs = 0
    for power in reversed(range(len(leaps) - 1)):
        if not arrived(ahead := leaps[power] @ state):
            state, epochs = ahead, epochs + 2**power
    return epochs + 1 + (_epochs_on_the_way(problem, rate, start) if problem.loss.is_robust else 0)


def _epochs_on_the_way(problem: Problem, rate: float, start: Vector) -> int:
    """Far from the optimum a robust loss is a straight slope, down which every step is equally short."""
    step = rate * np.linalg.norm(problem.sketch.gradient(start))
    return int(min(np.linalg.norm(start - problem.best) / step, 1e15)) if step else 0
