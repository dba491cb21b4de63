"""Errors that grow with a column, as in a calibration over several decades, and the row weights that even them out.

Weights are compared by the likelihood of normal errors whose variance is 1 / weight.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Matrix, Vector, sampled
from ..data.columns import ParsedTable
from ..data.field import Field
from ..data.table import Kind
from ..data.terms.expression import Node, call
from ..data.terms.learned import Variable
from ..training.problem import Problem

_ROWS = 2000
_MOST_COLUMNS, _MOST_PARAMETERS = 12, 60
_FEWEST_SPARE_ROWS = 5
_BEYOND_CHANCE = 12
"""Twice the gain in log-likelihood. Even errors reach it in about one table of 500."""
_WITHOUT_THE_WORST = 7
"""It must still be this much without the row that lies furthest off, which may be a typing error."""
_DECADES, _OVER_DECADES = 30, 4
"""Errors are seldom even along a column that spans this ratio, so it takes this much less."""
FEWEST_ROWS = 15
"""With fewer, finding no growth says little."""
_FOR_AN_OFFSET = 7
"""1/(x + 2)² is harder to read than 1/x²."""
_LEAST_GROWTH = 3
"""Of the errors' size, from the lowest tenth of the column to the highest. Less hardly moves a fit."""


@dataclass(frozen=True, eq=False)
class Growth:
    field: Field
    weights: Node
    times: float
    """How many times larger the errors are at the column's high end than at its low end."""


def find_growth(parsed: ParsedTable, problem: Problem) -> Growth | None:
    dataset = problem.dataset
    if not can_find_growth(problem):
        return None
    rows = sampled(dataset.distinct_training_rows, _ROWS)
    x, y = problem.standard.apply(dataset.x(rows)), dataset.y[rows]
    trials: list[tuple[float, Growth]] = []
    variables = [each for each in dataset.variables if each.kind is Kind.NUMBER]
    for variable in variables[:_MOST_COLUMNS]:
        values = dataset.sources.values[variable.column]
        if np.all(values[rows] >= 0) and len(np.unique(values[rows])) > 2:
            trials += _trials(parsed, variable, values[rows], x, y, has_zeros=bool(np.nanmin(values) <= 0))
    gain, growth = max(trials, key=lambda trial: trial[0], default=(0, None))
    return growth if growth and gain > 2 * math.log(len(variables)) and growth.times > _LEAST_GROWTH else None


def can_find_growth(problem: Problem) -> bool:
    is_plain = problem.is_least_squares and not (problem.dataset.weights or problem.settings.is_penalised)
    has_rows = problem.size <= min(_MOST_PARAMETERS, len(problem.dataset.distinct_training_rows) - _FEWEST_SPARE_ROWS)
    matters = len(problem.dataset.variables) == 1 or problem.standard_errors == "classical"
    return is_plain and has_rows and matters and not problem.is_perfect


def _trials(
    parsed: ParsedTable, variable: Variable, values: Vector, x: Matrix, y: Vector, has_zeros: bool
) -> Iterator[tuple[float, Growth]]:
    """Each weighting by this column, with how far its gain lies beyond chance."""
    field, scaled = parsed.fields[variable.column], values / values.max()
    x = np.column_stack([x, scaled**2])  # Or a curve that the formula lacks would pass for growing errors.
    errors = np.abs(y - x @ np.linalg.lstsq(x, y)[0])
    low, high = np.quantile(values, [0.1, 0.9], method="nearest")
    if errors[values >= high].mean() <= errors[values <= low].mean():
        return
    others = np.arange(len(y)) != errors.argmax()
    allowance = _OVER_DECADES if high > _DECADES * low > 0 else 0
    even, even_without = _misfit(x, y, np.ones(len(y))), _misfit(x[others], y[others], np.ones(len(y) - 1))
    least = 10.0 ** math.floor(math.log10(values[values > 0].min()))
    offsets = [float(f"{least * times:.1g}") for times in (1, 3, 10, 30, 100) if least * times < values.max() / 10]
    for offset, power in [*([] if has_zeros else [(0.0, 1), (0.0, 2)]), *((offset, 2) for offset in offsets)]:
        deviations = (scaled + offset / values.max()) ** (power / 2)
        gain = (
            allowance
            + even
            - _misfit(x, y, deviations)
            - _BEYOND_CHANCE
            - (_FOR_AN_OFFSET if offset and not has_zeros else 0)
        )
        if (
            gain > 0
            and allowance + even_without - _misfit(x[others], y[others], deviations[others]) > _WITHOUT_THE_WORST
        ):
            column = call("+", parsed.reference(field), offset) if offset else parsed.reference(field)
            weights = call("/", 1, call("^", column, 2) if power == 2 else column)
            yield gain, Growth(field, weights, float(((high + offset) / (low + offset)) ** (power / 2)))


def _misfit(x: Matrix, y: Vector, deviations: Vector) -> float:
    """−2 × the restricted log-likelihood, which does not reward weights that pin the fit to a few rows."""
    weighted = x / deviations[:, None]
    solution, _squares, rank, sizes = np.linalg.lstsq(weighted, y / deviations)
    errors = y / deviations - weighted @ solution
    determinants = float(np.log(deviations).sum() + np.log(sizes[:rank]).sum())
    return (len(y) - int(rank)) * math.log(errors @ errors + 1e-300) + 2 * determinants
