"""Whether one variable's effect is better told by a law than by the terms that a search has found.

A polynomial can follow any law among the rows, so errors on new rows hardly tell the two apart. They are compared
by the Bayesian information criterion, which favours the one with fewer constants.
"""

import math

import numpy as np

from ..arrays import Indices, Vector, holds, sampled
from ..data.terms.expression import Number, is_call, walk
from ..training.problem import Problem

_ROWS = 2000
_FOR_A_LINE = 6
"""A straight line is left alone unless a curve beats it by this much."""
_FOR_A_CHOICE = 2
"""For each term that the search chose from many."""
_FOR_UNEVEN_ERRORS = 4
_FLOORS = (0.02, 0.25)
"""Errors may be in proportion to the prediction, plus this share of the largest."""


def likeliest(line: Problem, searched: Problem, laws: list[Problem]) -> Problem:
    """All have one variable and one target, and the `line` is straight in them."""
    rows = sampled(line.dataset.distinct_training_rows, _ROWS)
    rivals = [each for each in (line, searched, *laws) if holds(each.dataset.training, rows).all()]
    actual = line.dataset.actual[rows]
    predictions = (each.exact.predict(each.dataset.sources, rows) for each in rivals)
    level = np.abs(min(predictions, key=lambda predicted: np.abs(predicted - actual).sum()))
    deviations = [np.ones(len(rows)), *(level / level.max() + floor for floor in _FLOORS)]
    if weights := line.dataset.weights:
        deviations = [weights.of(rows) ** -0.5]

    def score(problem: Problem) -> float:
        size = problem.linearised.size
        if problem.dataset.target.logarithm:  # Its errors are in proportion already.
            misfit = _misfit(problem, rows, deviations[0]) + 2 * float(np.log(actual).sum()) + _FOR_UNEVEN_ERRORS
        else:
            misfit = min(
                _misfit(problem, rows, each) + _FOR_UNEVEN_ERRORS * bool(at) for at, each in enumerate(deviations)
            )
        if problem is line:
            misfit -= _FOR_A_LINE
        elif problem is searched:
            parts = (part for feature in problem.dataset.features for part in walk(feature.node))
            size += len(
                {
                    part.parts[-1]
                    for part in parts
                    if is_call(part, "-", "min", ">") and isinstance(part.parts[-1], Number)
                }
            )
            misfit += _FOR_A_CHOICE * len(problem.dataset.groups)
        return misfit + size * (math.log(len(rows)) + 1)

    return min(rivals, key=score)


def _misfit(problem: Problem, rows: Indices, deviations: Vector) -> float:
    """−2 × the log-likelihood of normal errors in proportion to these deviations, less a constant."""
    linear = problem.linearised
    x, y = linear.standard.apply(linear.dataset.x(rows)) / deviations[:, None], linear.dataset.y[rows] / deviations
    errors = y - x @ np.linalg.lstsq(x, y)[0]
    return len(rows) * math.log(errors @ errors + 1e-13 * (y @ y)) + 2 * float(np.log(deviations).sum())
