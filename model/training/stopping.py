"""The stopping rule. A run ends when it has converged, has blown up, or only hovers about the optimum."""

import numpy as np

from ..arrays import Mask, Matrix, spread_over
from .history import History
from .optimum import POLISHED
from .plan import Plan
from .problem import Problem

OVERSHOT = 10
"""A loss has plainly risen at this many times the usual one: that of the start, or of predicting zero."""
_BLOWN_UP = 1e12
"""At this many times, nothing is left to watch."""

_FEWEST_EPOCHS, _FEWEST_UPDATES = 12, 1000
"""Early swings look like hovering."""
_HEADWAY = 0.6
"""A run whose excess loss still falls to this share from one quarter to the next is making headway."""
_RISING = 1 / 8
"""In a run that hovers, the loss rises in at least this share of the epochs."""
_NEAR_ENOUGH = 1e-4
"""Of the best loss. With batches, no more headway than this is to be had."""
_ENOUGH_SWINGS = 200
_AVERAGED_STATES = 101
_NO_MORE_TO_GAIN = 1e-8
"""A loss with no optimum has come this near to what it falls towards. R's glm stops there too."""


def epochs_before_blowing_up(losses: Matrix, usual_loss: float) -> int | None:
    """None if no epoch blows up. `losses` has a row for each: J, and then any validation loss."""
    is_sound = (losses[:, 0] < _BLOWN_UP * usual_loss) & np.isfinite(losses).all(axis=1)
    return _first(~is_sound)


def epochs_before_overshooting(losses: Matrix, usual_loss: float) -> int | None:
    return _first(losses[:, 0] > OVERSHOT * usual_loss)


def epochs_before_converging(problem: Problem, parameters: Matrix) -> int | None:
    return _first(problem.optimum.is_reached(problem.scaling.to_original(parameters), POLISHED))


def is_futile(plan: Plan, history: History) -> bool:
    """Whether more epochs would bring nothing, though the run has not converged."""
    optimum = plan.problem.optimum
    if not optimum.exists and history.losses[-1, 0] <= optimum.loss + _NO_MORE_TO_GAIN:
        return True
    if plan.is_unstable and not plan.problem.is_least_squares:  # A bounded gradient swings for ever without blowing up.
        return history.epochs >= _ENOUGH_SWINGS
    return hovers(plan, history, history.epochs)


def hovers(plan: Plan, history: History, epoch: int) -> bool:
    """Whether the second half of the run made no headway, and circled the optimum instead of crawling to it."""
    is_early = epoch < _FEWEST_EPOCHS or epoch * plan.updates_per_epoch < _FEWEST_UPDATES
    if not plan.is_noisy or is_early or plan.comes_to_rest:
        return False
    best = plan.problem.optimum.loss
    excess = history.losses[epoch // 2 : epoch + 1, 0] - best
    earlier, later = (float(half.mean()) for half in np.array_split(excess, 2))
    if later < _HEADWAY * earlier or np.count_nonzero(np.diff(excess) > 0) < _RISING * len(excess):
        return False
    if plan.batch_size and later < _NEAR_ENOUGH * best:
        return True
    # The middle of a circle is nearer to the optimum than any point on it. The middle of a slow crawl is not.
    first, last = epoch // 2 // history.stride, epoch // history.stride
    middle = history.states[first + spread_over(last - first + 1, _AVERAGED_STATES), 0].mean(axis=0)
    return bool(plan.problem.sketch.value(middle) - best < later / 2)


def _first(is_so: Mask) -> int | None:
    return int(is_so.argmax()) if is_so.any() else None
