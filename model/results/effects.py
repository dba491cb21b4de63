"""What each column does to the exact fit's prediction, while the others are held at typical values."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Indices, Mask, Matrix, Vector, sampled, spread_over
from ..data.table import Kind
from ..data.terms.learned import Evaluation, Sources, Variable, variables_of
from ..data.terms.suggestions import round_numbers
from ..selection.candidates import MOST_NUMBERED_LEVELS
from ..training.problem import Problem
from .new_rows import typical_value, usual_values

_ROWS = 1000
_POINTS = 120
_MOST_CURVES = 4


@dataclass(frozen=True, eq=False)
class Effect:
    """In the target's own units. A category's value is its position among the variable's levels."""

    problem: Problem
    variable: Variable
    features: list[int]
    """Those that it is in."""
    grid: Vector
    quotable: Indices
    """Places on the grid whose values suit a sentence."""
    curves: Matrix
    """The prediction along the grid: one row or, with a partner, one for each of `partner_values`."""
    partner: Variable | None
    """The column that its effect depends on most."""
    partner_values: Vector
    rows: Indices
    """Some training rows. The next three have a value for each."""
    values: Vector
    adjusted: Vector
    """The target, had the other columns been typical."""
    nearest_curve: Indices


class Effects:
    """The largest first. Each is worked out when it is first asked for."""

    def __init__(self, problem: Problem) -> None:
        dataset = problem.dataset
        self.problem, self._model = problem, problem.exact
        self._rows = sampled(dataset.training, _ROWS)
        self._values = {each: dataset.sources.values[each.column][self._rows] for each in dataset.variables}
        self._typical = {each: typical_value(each, values) for each, values in self._values.items()}
        self._features: dict[Variable, list[int]] = {each: [] for each in dataset.variables}
        for at, feature in enumerate(dataset.features):
            for variable in feature.variables:
                self._features[variable].append(at)
        self._parts = dataset.x(self._rows) * self._model.slopes
        fitted = problem.loss.link.inverse(self._parts.sum(axis=1) + self._model.intercept)
        self._residuals = dataset.y[self._rows] - fitted
        self._known: dict[Variable, Effect] = {}
        self._order = sorted((each for each in dataset.variables if not np.isnan(self._typical[each])), key=self._size)[
            ::-1
        ]

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, at: int) -> Effect:
        variable = self._order[at]
        if variable not in self._known:
            self._known[variable] = self._effect(variable)
        return self._known[variable]

    def largest(self, count: int) -> list[Effect]:
        return [self[at] for at in range(min(count, len(self)))]

    def _size(self, variable: Variable) -> float:
        """How far the fitted values move when it alone is made typical."""
        features, held = self._features[variable], np.full(len(self._rows), self._typical[variable])
        nodes = [self.problem.dataset.features[at].node for at in features]
        values = {each.column: held if each == variable else self._values[each] for each in variables_of(nodes)}
        then = np.array(list(map(Evaluation(Sources(values)).of, nodes))).T @ self._model.slopes[features]
        return float(np.nan_to_num(self._parts[:, features].sum(axis=1) - then).std())

    def _effect(self, variable: Variable) -> Effect:
        values, partner = self._values[variable], self._partner(variable)
        grid, own = _grid(variable, values), {variable: values}
        if partner is None:
            levels, nearest = np.zeros(0), np.zeros(len(values), np.intp)
            totals = [self._totals({variable: grid})]
        else:
            own[partner], levels = self._values[partner], _levels(partner, self._values[partner])
            nearest = np.nan_to_num(np.abs(own[partner][:, None] - levels), nan=np.inf).argmin(axis=1)
            totals = [self._totals({variable: grid, partner: np.full(len(grid), level)}) for level in levels]
        curves = self._model.link.predict(np.array(totals))
        partial_residuals = self.problem.loss.link.inverse(self._totals(own)) + self._residuals
        adjusted = self._model.target.link.inverse(partial_residuals)
        if self._model.target.is_probability:  # Part of a yes means nothing.
            adjusted = self.problem.dataset.y[self._rows]
        has_value, is_drawn = np.isfinite(curves).all(axis=0), np.isfinite(values + adjusted)
        if partner and partner.kind is Kind.CATEGORY:
            is_drawn &= np.isin(own[partner], levels)
        return Effect(
            self.problem,
            variable,
            self._features[variable],
            grid[has_value],
            np.flatnonzero(
                (np.isin(grid, _quotable(variable, values)) & self._is_in_last_season(variable, grid))[has_value]
            ),
            curves[:, has_value],
            partner,
            levels,
            *(each[is_drawn] for each in (self._rows, values, adjusted, nearest)),  # type: ignore[arg-type]
        )

    def _is_in_last_season(self, variable: Variable, grid: Vector) -> Mask:
        """Only between such dates does the change show the trend alone."""
        found, dates = np.ones(len(grid), bool), Evaluation(Sources({variable.column: grid}))
        for at in self._features[variable]:
            if (feature := self.problem.dataset.features[at]).term.is_season:
                found &= (values := dates.of(feature.node)) == values[-1]
        return found

    def _totals(self, varied: Mapping[Variable, Vector]) -> Vector:
        count = len(next(iter(varied.values())))
        values = {each.column: varied.get(each, np.full(count, typical)) for each, typical in self._typical.items()}
        return self._model.totals(self.problem.dataset.x(slice(None), Sources(values)))

    def _partner(self, variable: Variable) -> Variable | None:
        shared = {
            other: self._parts[:, together].sum(axis=1).std()
            for other in self._order
            if other != variable and (together := sorted({*self._features[variable]} & {*self._features[other]}))
        }
        return max(shared, key=shared.__getitem__, default=None)


def _grid(variable: Variable, values: Vector) -> Vector:
    seen = np.unique(values[~np.isnan(values)])
    if variable.kind is not Kind.NUMBER:
        return seen
    even = np.linspace(seen[0], seen[-1], _POINTS)
    return np.unique(np.concatenate([seen[spread_over(len(seen), _POINTS)], even, _quotable(variable, values)]))


def _quotable(variable: Variable, values: Vector) -> Vector:
    """Values to name in a sentence: round numbers from the low end of the usual ones to the high, or all of a few."""
    values = values[~np.isnan(values)]
    values = values if variable.kind is Kind.CATEGORY else usual_values(values)
    seen, counts = np.unique(values, return_counts=True)
    if variable.kind is Kind.CATEGORY:  # The effect of a rare one is mostly chance.
        return seen[counts >= min(10, len(values) / 20)]
    if variable.kind is not Kind.NUMBER or len(seen) <= MOST_NUMBERED_LEVELS:
        return seen
    rounded = round_numbers(values, 14)
    return np.array(rounded) if len(rounded) > 2 else seen


def _levels(partner: Variable, values: Vector) -> Vector:
    """The commonest categories, or a low, a middle and a high value."""
    values = values[~np.isnan(values)]
    levels, counts = np.unique(values, return_counts=True)
    if partner.kind is Kind.CATEGORY or len(levels) <= 3:
        return np.sort(levels[np.argsort(-counts, kind="stable")[:_MOST_CURVES]])
    return np.unique(np.quantile(_quotable(partner, values), [0.1, 0.5, 0.9], method="nearest"))
