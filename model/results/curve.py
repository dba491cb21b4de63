"""A formula in one variable, as a curve: drawn on past the data, and read backwards."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..arrays import Indices, Matrix, Vector, spread_over
from ..data.table import Kind
from ..data.terms.expression import Node, is_call, walk
from ..data.terms.learned import Evaluation, Sources, Variable, can_fail, variables_of
from ..errors import InputError
from ..i18n import _, number, sentences, with_unit
from ..training.fitted_model import FittedModel
from ..training.problem import Problem
lazy from .intervals import Margins
lazy from .new_rows import written

_POINTS = 400
_MOST_SOLUTIONS = 4
_DAYS = (-354_285, 2_567_655)
"""From the year 1000 to 9000."""
_AT_AN_END = 1e-6
"""An answer that misses the first or last x of the data by only this share is that x, but for rounding."""
_NOISE = 1e-9
"""A change by this share of the curve's heights is rounding, and no turn."""
_REACH = np.concatenate([np.geomspace(1e-3, 1e4, 600), np.geomspace(1e4, 1e8, 41)[1:]])
"""How far beyond the data to look, in widths of it. Further out, a coefficient that is only rounding would decide."""
_APPROACH = np.geomspace(1e-40, 1e40, 801)
"""The same about a point such as 0, for a logarithm, a root or an inverse. They change by the decade."""


def is_curve(problem: Problem) -> bool:
    variables = problem.dataset.variables
    return len(variables) == 1 and variables[0].kind is not Kind.CATEGORY


def has_a_fitted_line(problem: Problem) -> bool:
    """Whether it is a curve through quantities. The S-curve of a yes or a no is among the plots of training."""
    return is_curve(problem) and not problem.dataset.target.is_probability


def is_straight(problem: Problem) -> bool:
    """Whether the formula is a straight line in one column of numbers."""
    features = problem.dataset.features
    is_one_number = len(features) == 1 and features[0].is_plain and problem.dataset.variables[0].kind is Kind.NUMBER
    return is_one_number and problem.link.is_identity


def check_is_invertible(problem: Problem) -> None:
    """Raise InputError unless the formula has one numeric variable to solve for."""
    if not is_curve(problem):
        raise InputError(_("A formula can be read backwards only if it has one numeric variable."))


@dataclass(frozen=True)
class Solution:
    """An x that gives the wanted y. Its interval holds the x whose 95% prediction interval has that y in it."""

    x: float
    low: float | None
    high: float | None
    """Infinite where the data set no bound; None where the fit has no intervals."""
    is_within_data: bool
    passes: int
    """How often the curve reaches that y, or jumps past it, among the data."""
    is_reached: bool = True
    """If not, the curve only comes closest to y there, and within the scatter of its rows."""


@dataclass(frozen=True, eq=False)
class Curve:
    problem: Problem

    @property
    def variable(self) -> Variable:
        return self.problem.dataset.variables[0]

    @cached_property
    def seen(self) -> Vector:
        """Distinct training values, ascending. On a large table they are a sample, with both ends."""
        dataset = self.problem.dataset
        values = dataset.sources.values[self.variable.column][dataset.training]
        some = values[spread_over(len(values), 5000)]
        return np.unique(np.append(some[~np.isnan(some)], [np.nanmin(values), np.nanmax(values)]))

    def unknowns(self) -> Indices:
        """The rows that have a target but lack the variable, as a calibration's samples do."""
        dataset = self.problem.dataset
        x, y = dataset.sources.values[self.variable.column][dataset.with_gaps], dataset.actual[dataset.with_gaps]
        return dataset.with_gaps[np.isnan(x) & ~np.isnan(y)]

    def shown(self, x: float) -> str:
        return written(self.variable, x) if self.variable.kind is Kind.DATE else number(x, 5)

    def grid(self, low: float, high: float) -> Vector:
        """Where to draw it. Seasons are steps, so a series that has them is drawn through its own dates alone."""
        within = self.seen[(self.seen >= low) & (self.seen <= high)]
        if any(term.is_season for term in self.problem.dataset.groups):
            return within
        return np.union1d(np.linspace(low, high, _POINTS), within[spread_over(len(within), 500)])

    def predict(self, formula: FittedModel, x: Vector) -> Vector:
        return formula.predict(self.sources(x))

    def features(self, x: Vector) -> Matrix:
        return self.problem.dataset.x(slice(None), self.sources(x))

    def sources(self, x: Vector) -> Sources:
        return Sources({self.variable.column: x})

    def possible(self, low: float, high: float) -> tuple[float, float]:
        return (max(low, _DAYS[0]), min(high, _DAYS[1])) if self.variable.kind is Kind.DATE else (low, high)

    @cached_property
    def _search_grid(self) -> Vector:
        """Even among the data, ever wider beyond it, and ever finer towards each point where a term has no value."""
        low, high = self.seen[0], self.seen[-1]
        reach, approach = (high - low) * _REACH, (high - low) * _APPROACH
        grid = np.concatenate([low - reach[::-1], np.linspace(low, high, 2001), high + reach])
        if limited := self._limited_parts():
            about_zero = np.concatenate([-approach[::-1], [0], approach])
            grid = np.union1d(grid, about_zero)
            for part in limited:
                for edge in _crossings(partial(self._values_of, part), grid)[:_MOST_SOLUTIONS]:
                    if abs(edge) > approach[0]:
                        grid = np.union1d(grid, edge + about_zero)
        return grid[(grid > _DAYS[0]) & (grid < _DAYS[1])] if self.variable.kind is Kind.DATE else grid

    def _limited_parts(self) -> list[Node]:
        """The parts of the terms that must not be 0, or below it: divisors, and what logarithms and roots are of."""
        parts = (part for feature in self.problem.dataset.features for part in walk(feature.node))
        limited = (part.parts[-1 if is_call(part, "/") else 0] for part in parts if can_fail(part))
        return [part for part in dict.fromkeys(limited) if variables_of([part])]

    def _values_of(self, part: Node, x: Vector) -> Vector:
        return Evaluation(self.sources(x)).of(part)

    def solve(self, formula: FittedModel, margins: Margins | None, y: float) -> list[Solution]:
        """Those among the data or, if there are none, the nearest."""
        low, high = self.seen[0], self.seen[-1]

        def miss(x: Vector) -> Vector:
            return self.predict(formula, x) - y

        def outside(x: Vector) -> Vector:
            assert margins
            ends = margins.intervals_at(formula, self.sources(x)).of_the_prediction
            return np.asarray(np.nan_to_num(np.maximum(ends[0] - y, y - ends[1]), nan=1.0))

        grid = self._branch(miss, np.union1d(self._search_grid, _turning_points(miss, self._search_grid)))
        crossings = _crossings(miss, grid)
        # At a threshold the curve jumps past y without ever having it.
        tolerance = 1e-6 * (np.nanmax(np.abs(miss(self.seen))) or 1)
        roots = crossings[np.abs(miss(crossings)) <= tolerance]
        is_reached = len(roots) > 0 and bool(np.isfinite(formula.link.apply(np.array(y))))  # exp only nears 0.
        if not is_reached:
            roots = _closest(miss, grid, low, high)
            if len(crossings) or margins is None or outside(roots)[0] > 0:
                raise InputError(self._never(formula, y, None if len(crossings) else float(roots[0])))
        # Nearness is measured along the curve. Along x, all that lies below the data of a logarithm would be near.
        roots = _candidates(roots, low, high)
        nearest = np.clip(roots, low, high)
        slack = _AT_AN_END * np.where(nearest == 0, high - low, np.minimum(np.abs(nearest), high - low))
        beyond = np.where(np.abs(roots - nearest) <= slack, 0, np.maximum(np.abs(miss(nearest)), tolerance))
        solutions, passes = [], int(np.count_nonzero((crossings >= low) & (crossings <= high)))
        for x in roots[beyond == beyond.min()][:_MOST_SOLUTIONS].tolist():
            x_low, x_high = self._find_interval(formula, outside, x) if margins else (None, None)
            solutions.append(Solution(x, x_low, x_high, not beyond.min(), passes, is_reached))
        return solutions

    def _find_interval(
        self, formula: FittedModel, outside: Callable[[Vector], Vector], x: float
    ) -> tuple[float, float]:
        """Return the interval around `x` in which `outside` is not positive, within the curve's domain.

        Each side is searched separately, because `x` may itself be an end of the domain, as a blank's dose of 0 is.
        """
        grid = self._search_grid
        low = self._find_bound(formula, outside, np.append(x, grid[grid < x][::-1]), unbounded=-np.inf)
        high = self._find_bound(formula, outside, np.append(x, grid[grid > x]), unbounded=np.inf)
        curve = self.problem.dataset.curve
        if curve and curve.law.needs_positive_x and curve.dose == self.variable and x >= 0:
            low = max(low, 0.0)
        return low, high

    def _find_bound(
        self, formula: FittedModel, outside: Callable[[Vector], Vector], path: Vector, unbounded: float
    ) -> float:
        """Return the first sign change of `outside` along `path`, or `unbounded` if there is none."""
        exit_indices = np.flatnonzero(outside(path[1:]) > 0)
        if not len(exit_indices):
            return unbounded
        bracket = path[exit_indices[0] : exit_indices[0] + 2]
        bound = float(next(iter(_crossings(outside, bracket)), bracket[0]))
        if abs(bound) <= np.ptp(self.seen) * _APPROACH[0]:  # Where a logarithm or a root ends.
            return 0.0
        return unbounded if self._overflows_on_plateau(formula, bracket) else bound

    def _overflows_on_plateau(self, formula: FittedModel, bracket: Vector) -> bool:
        """Return whether the curve is level up to `bracket` and undefined after it, as when 10^x overflows."""
        nearest = np.clip(bracket[0], self.seen[0], self.seen[-1])
        midway, last, following = self.predict(formula, np.append((nearest + bracket[0]) / 2, bracket))
        is_level = abs(last - midway) <= _NOISE * np.ptp(self.predict(formula, self.seen))
        return bool(np.isnan(following) and is_level and abs(bracket[0] - nearest) > np.ptp(self.seen))

    def _branch(self, function: Callable[[Vector], Vector], grid: Vector) -> Vector:
        """The grid among the data, and beyond them only until the curve turns round. No row supports what follows."""
        values = function(grid)
        first, last = grid.searchsorted(self.seen[0]), min(grid.searchsorted(self.seen[-1]), len(grid) - 1)
        noise = _NOISE * np.nanmax(np.abs(function(self.seen)))
        return grid[first - _steps_one_way(values[first::-1], noise) : last + _steps_one_way(values[last:], noise) + 1]

    def _never(self, formula: FittedModel, y: float, closest: float | None) -> str:
        text = _("The formula never gives {target} = {value}.")
        if closest is not None:
            text = _("Near its rows the formula never gives {target} = {value}. The closest is {closest}.")
        nearest = number(self.predict(formula, np.array([closest or 0.0]))[0])
        return text.format(target=formula.target.name, value=number(y, 7), closest=nearest)

    def describe(self, solution: Solution) -> tuple[str, str]:
        """The value, and what is to be said of it."""
        variable, shown, said = self.variable, self.shown, []
        if solution.low is not None and solution.high is not None:
            if np.isfinite([solution.low, solution.high]).all():
                said.append(
                    _("95% interval: {low} to {high}.").format(low=shown(solution.low), high=shown(solution.high))
                )
            elif np.isfinite(solution.high):
                said.append(_("95% interval: anything up to {high}.").format(high=shown(solution.high)))
            elif np.isfinite(solution.low):
                said.append(_("95% interval: anything from {low} up.").format(low=shown(solution.low)))
            else:
                said.append(_("The curve is too flat or too uncertain here to give an interval."))
        if not solution.is_reached:
            said.append(_("The curve does not quite reach this value. This is where it comes closest."))
        if solution.passes > 2:
            said.append(
                _("It is only one answer: the curve passes this value {count} times.").format(count=solution.passes)
            )
        if not solution.is_within_data:
            said.append(_("It lies outside the training range, so it is less sure."))
        return f"{variable.name} = {with_unit(shown(solution.x), variable.unit)}", sentences(said)


def _candidates(roots: Vector, low: float, high: float) -> Vector:
    """The first few among the data, and the next on either side."""
    within = roots[(roots >= low) & (roots <= high)]
    return np.concatenate([roots[roots < low][-1:], within[:_MOST_SOLUTIONS], roots[roots > high][:1]])


def _steps_one_way(values: Vector, noise: float) -> int:
    """How many steps the values take before they first turn back, or end."""
    with np.errstate(all="ignore"):
        steps = np.diff(values)
    moves = np.flatnonzero(np.abs(steps) > noise)
    ends = [*moves[np.sign(steps[moves]) != np.sign(steps[moves[:1]])][:1], *np.flatnonzero(np.isnan(values[1:]))[:1]]
    return int(min(ends, default=len(steps)))


def _closest(function: Callable[[Vector], Vector], grid: Vector, low: float, high: float) -> Vector:
    """Where on the grid it is nearest to 0. Of a level stretch, that is the end towards the data."""
    sizes = np.nan_to_num(np.abs(function(grid)), nan=np.inf)
    closest = grid[sizes <= sizes.min() * (1 + _AT_AN_END)]
    return closest[[np.abs(closest - np.clip(closest, low, high)).argmin()]]


def _turning_points(function: Callable[[Vector], Vector], grid: Vector) -> Vector:
    """Where it turns so near to 0 that it may cross twice between two points of the grid. By ternary search."""
    values = function(grid)
    sizes, signs = np.abs(values), np.sign(values)
    is_dip = (sizes[1:-1] < np.minimum(sizes[:-2], sizes[2:])) & (signs[:-2] == signs[2:])
    at = 1 + np.flatnonzero(is_dip & (sizes[1:-1] < np.maximum(sizes[:-2], sizes[2:]) / 2))
    left, right = grid[at - 1], grid[at + 1]
    for _third in range(40 if len(at) else 0):
        first, second = left + (right - left) / 3, right - (right - left) / 3
        is_before = signs[at] * function(first) < signs[at] * function(second)
        left, right = np.where(is_before, left, first), np.where(is_before, second, right)
    return left / 2 + right / 2


def _crossings(function: Callable[[Vector], Vector], grid: Vector) -> Vector:
    """Where it changes sign between two points of the grid, by bisection."""
    values = function(grid)
    is_above = values > 0
    has_value = ~np.isnan(values)
    at = np.flatnonzero((is_above[:-1] != is_above[1:]) & has_value[:-1] & has_value[1:])
    left, right = grid[at], grid[at + 1]
    for _halving in range(50 if len(at) else 0):
        middle = left / 2 + right / 2
        is_left = (function(middle) > 0) == is_above[at]
        left, right = np.where(is_left, middle, left), np.where(is_left, right, middle)
    return left / 2 + right / 2
