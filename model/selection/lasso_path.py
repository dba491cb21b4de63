"""The lasso's weights against its strength."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Matrix, Vector
from ..progress import Progress, unwatched
from ..training.optimum import minimum
from ..training.problem import Problem, penalties

OVERWHELMING = 1e100
"""A lasso that leaves every weight at 0."""
_POINTS = 50
_WEAKEST = 1e-3
"""Of the strongest useful λ. By then the weights have all but stopped moving."""


@dataclass(frozen=True, eq=False)
class LassoPath:
    problem: Problem
    strengths: Vector
    """λ, descending from the least that leaves every weight at 0."""
    weights: Matrix
    """Standardised, a row for each strength. Of a large table they are those of a sample."""

    @classmethod
    def of(cls, problem: Problem, progress: Progress = unwatched) -> LassoPath:
        strongest, chosen = strongest_lasso(problem), problem.settings.lasso
        strengths = np.geomspace(max(strongest, chosen), min(_WEAKEST * strongest, chosen / 2), _POINTS)
        strengths = np.unique(np.append(strengths, [chosen, strongest]))[::-1]
        found: list[Vector] = []
        for strength in strengths.tolist():
            progress(len(found) / len(strengths))
            found.append(_best_at(problem, strength, found[-1] if found else None))
        sizes = problem.standard.scales / problem.scaling.scales
        return cls(problem, strengths, np.array(found)[:, : len(sizes)] * sizes)


def strongest_lasso(problem: Problem) -> float:
    """The least λ at which every weight is 0: the steepest slope of the loss there."""
    sizes = problem.standard.scales / problem.scaling.scales
    slopes = problem.sketch.gradient(_best_at(problem, OVERWHELMING, None))[: len(sizes)] / sizes
    return max(float(np.abs(slopes).max()), 1e-100)


def _best_at(problem: Problem, strength: float, start: Vector | None) -> Vector:
    lasso = penalties(replace(problem.settings, lasso=strength), problem.standard, problem.scaling)[1]
    return minimum(replace(problem.sketch, lasso=lasso), problem.sizes.spread, start=start).parameters
