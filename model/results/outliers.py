"""A few rows that lie far off the fit of all the others. They are tested together, since one can hide another."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Indices, Mask, Vector, beyond, largest
from ..data.table import Kind
from ..training.influence import PINNED, Influence
from ..training.problem import Problem

_MOST = 10
_FEWEST_OTHERS = 5
_FAR = 3
"""A value is far out if it lies this many widths beyond the range of the other rows."""
_SKEWED, _TAILED = 0.5, 1.5
_GAP = 2.5
"""The least of the outliers' errors over the largest of the others'."""


def can_judge_rows(problem: Problem) -> bool:
    has_rows = problem.rows > _FEWEST_OTHERS and problem.rows - problem.size > 1
    weights = problem.dataset.weights
    if weights and not weights.are_inverse_variances:  # The test takes a row of greater weight to be more precise.
        return False
    return has_rows and problem.is_least_squares and not (problem.settings.is_penalised or problem.is_perfect)


@dataclass(frozen=True, eq=False)
class Outliers:
    rows: Indices
    """Of the table."""
    share: float
    """Of the squared error, the part that would go with them."""


def find_outliers(influence: Influence) -> Outliers | None:
    problem, count = influence.problem, len(influence.residuals)
    if not can_judge_rows(problem):
        return None
    most = min(_MOST, max(1, (count - problem.size) // 3))
    shares = np.fmax(influence.shares, 0)
    levers = np.flatnonzero((influence.leverage > 0.1) & (shares > 0))
    levers = levers[np.argsort(-influence.leverage[levers])[:most]]
    levers = levers[_are_far_out(problem, levers)] if len(levers) else levers
    suspects = np.array(list(dict.fromkeys([*levers, *largest(shares, most)])))
    suspects = suspects[: min(count - _FEWEST_OTHERS, count - problem.size - 1)]
    while len(suspects):
        is_outlier, surprise, share = _judge(influence, suspects)
        if is_outlier.all() and (np.isin(suspects, levers).all() or _stand_apart(influence, suspects, levers)):
            # Long tails always have some rows that far out. They matter if they are few and weigh on the fit.
            matter = share > 0.2 or np.isin(suspects, levers).any() or (surprise.min() > 8 and len(suspects) < _MOST)
            return Outliers(np.sort(problem.dataset.training[suspects]), share) if matter else None
        suspects = np.delete(suspects, np.where(is_outlier & ~is_outlier.all(), np.inf, surprise).argmin())
    return None


def _stand_apart(influence: Influence, suspects: Indices, levers: Indices) -> bool:
    """Where the other errors have a long tail too, the end of that tail is no fault. It takes a wide gap."""
    errors = influence.scaled_residuals
    others = np.delete(errors, suspects)
    centred = (others - others.mean()) / (others.std() or 1)
    is_skewed = abs(np.mean(centred * centred * centred)) > max(_SKEWED, 2 * math.sqrt(6 / len(others)))
    is_tailed = np.mean(np.square(centred * centred)) - 3 > max(_TAILED, 3 * math.sqrt(24 / len(others)))
    least = np.abs(errors[np.setdiff1d(suspects, levers)] - others.mean()).min()
    return bool(not (is_skewed or is_tailed) or least > _GAP * np.abs(others - others.mean()).max())


def _judge(influence: Influence, suspects: Indices) -> tuple[Mask, Vector, float]:
    """Against the fit without them: which are outliers, by how many standard errors, and their share of error."""
    problem, count = influence.problem, len(influence.residuals)
    rows = problem.dataset.training[suspects]
    whitened = problem.standard.apply(problem.dataset.x(rows)) @ problem.optimum.inverse_root
    if problem.dataset.weights:
        whitened *= np.sqrt(problem.dataset.weights.of(rows))[:, None]
    inverse = np.linalg.inv((1 + PINNED) * np.eye(len(rows)) - whitened @ whitened.T / count)
    residuals, total = inverse @ influence.scaled_residuals[suspects], problem.optimum.score * count
    share = min(1 - 1e-14, float(residuals @ influence.scaled_residuals[suspects] / total))
    freedom = count - len(rows) - problem.size
    variance = max(total * (1 - share) / freedom, _rounding(problem) ** 2 / 12)
    surprise = np.abs(residuals) / np.sqrt(variance * np.abs(np.diag(inverse)))
    # The left side is near chi-squared for any degrees of freedom; noise passes in about one table of a thousand.
    is_outlier = freedom * np.log1p(surprise**2 / freedom) > 2 * math.log(count) + 12
    is_off = np.abs(residuals) > 3 * math.sqrt(variance)
    if np.any(is_off & ~is_outlier & ((influence.leverage[suspects] > 0.1) | (count < 100))):
        spread = np.ptp(np.delete(problem.dataset.training_y, suspects))
        is_outlier |= is_off & (np.abs(residuals) > spread) & _are_far_out(problem, suspects)
    return is_outlier, surprise, share


def _rounding(problem: Problem) -> float:
    """The finest step between the target's values. Rows that fit exactly say nothing of errors smaller than that."""
    steps = np.diff(np.unique(problem.dataset.y[problem.dataset.training[:1000]]))
    return float(steps.min()) if len(steps) > 3 else 0.0


def _are_far_out(problem: Problem, suspects: Indices) -> Mask:
    """In the target or any numeric column."""
    dataset, found = problem.dataset, np.zeros(len(suspects), bool)
    numbers = (dataset.sources.values[each.column] for each in dataset.variables if each.kind is not Kind.CATEGORY)
    others = np.delete(dataset.training, suspects)
    for values in (dataset.y, *numbers):
        usual = values[others]
        low, high = float(np.fmin.reduce(usual)), float(np.fmax.reduce(usual))
        if low < high:
            found |= beyond(values[dataset.training[suspects]], low, high) > _FAR
    return found
