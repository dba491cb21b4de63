"""What one change would do most for a formula: a column, a product, a curve, or a logarithm of the target.

Candidates are screened on a sample. The best of each kind is then fitted as the user would get it, so its figure holds.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, partial

import numpy as np

from .. import limits
from ..arrays import Indices, holds, mean_square, sampled
from ..data.columns import ParsedTable, parse
from ..data.edits import keeping_features
from ..data.field import Field
from ..data.leaks import follows
from ..data.table import Table
from ..data.terms.edits import set_target, use_terms
from ..data.terms.expression import Node, Reference, call, column_keys, substituted
from ..errors import InputError
from ..progress import Progress
from ..training.influence import Influence
from ..training.metrics import R2, Unit
from ..training.problem import Problem, dataset_for
from ..training.settings import Specification
from .candidates import Factor, expression_of, factors_of, with_lower_terms
from .cross_validation import cross_validate, training_predictions
from .fit import PERFECT, Fit
from .pool import Pool
from .recommendation import MIN_RESIDUAL_DEGREES_OF_FREEDOM, RejectionReason, find_rejection_reason
from .screen import Screen, hidden_pair
from .usable import Usability
lazy from .reweighted import as_least_squares

_SCREENED_ROWS = 2000
_FITTED_ROWS = 20_000
_MOST_VALUES = 4_000_000
_WORTH_SAYING = 0.95
"""A change must leave at most this share of the misfit."""
_BEYOND_CHANCE = 10
"""The least gain: noise reaches it about once in 600 tries."""


class Omitted(StrEnum):
    """`fit --json` gives these names."""

    COLUMN = "ignored"
    PRODUCT = "product"
    CURVE = "curved"
    LOGARITHM = "logarithm"


@dataclass(frozen=True, eq=False)
class Omission:
    kind: Omitted
    parsed: ParsedTable
    terms: list[Node]
    """To add, the chief one last; or the new target."""
    left: float
    """The share of the training rows' `misfit` that it leaves."""
    influence: Influence
    """Of the fit with the change, on a sample of a large table."""
    rejection_reason: RejectionReason | None
    """Why the change is not recommended, although it lowers the training error significantly."""

    @property
    def edit(self) -> Callable[[Table], Table]:
        return partial(_changed, self.parsed, kind=self.kind, terms=self.terms)


def can_find_omissions(problem: Problem) -> bool:
    """Whether to look. After a search they have all been weighed already, or were barred."""
    has_rows = min(problem.rows, _SCREENED_ROWS) - problem.size >= MIN_RESIDUAL_DEGREES_OF_FREEDOM
    return (
        has_rows
        and problem.optimum.exists
        and not problem.is_perfect
        and problem.dataset.optimism is None
        and not problem.dataset.curve
    )


def omissions(parsed: ParsedTable, influence: Influence, outliers: Indices, progress: Progress) -> list[Omission]:
    """The most valuable first. Outliers have no say in what is tried."""
    problem = influence.problem
    if not can_find_omissions(problem):
        return []
    rows = sampled(problem.dataset.distinct_training_rows, _SCREENED_ROWS)
    screening = _Screening(parsed, problem, rows[~np.isin(rows, outliers)], progress)
    proposed = {}
    for kind in Omitted:
        progress(0)
        proposed[kind] = screening.best(kind)
    if not any(proposed.values()):
        return []
    rows = rows_to_refit(problem)
    before = influence if len(rows) == problem.rows else refitted(parsed, problem.settings, rows, progress)
    found = []
    for kind, terms in proposed.items():
        if terms and before:
            after = refitted(
                parse(_changed(parsed, parsed.table, kind, terms), parsed), problem.settings, rows, progress
            )
            if after and not before.problem.is_perfect and (left := _misfit(after) / _misfit(before)) < _WORTH_SAYING:
                reason = find_rejection_reason(after.problem, _is_better_on_new_rows(after, before))
                if reason is not RejectionReason.NOT_BETTER:
                    found.append(Omission(kind, parsed, terms, left, after, reason))
    return sorted(found, key=lambda omission: omission.left)


def _changed(parsed: ParsedTable, table: Table, kind: Omitted, terms: list[Node]) -> Table:
    return (
        set_target(table, terms[0]) if kind is Omitted.LOGARITHM else use_terms(keeping_features(parsed, table), terms)
    )


def rows_to_refit(problem: Problem) -> Indices:
    return sampled(problem.dataset.training, max(_SCREENED_ROWS, min(_FITTED_ROWS, _MOST_VALUES // problem.size)))


def refitted(parsed: ParsedTable, settings: Specification, rows: Indices, progress: Progress) -> Influence | None:
    """The fit of a changed table to these rows. None if it is refused, or loses many of them."""
    try:
        dataset = dataset_for(parsed, settings)
        dataset = replace(dataset, training=rows[holds(dataset.training, rows)])
        if len(dataset.training) < 0.9 * len(rows):
            return None
        return Influence.of(Problem.from_dataset(dataset, replace(settings, standard_errors=None), progress), progress)
    except InputError:
        return None


def _is_better_on_new_rows(candidate: Influence, current: Influence) -> bool:
    candidate_result, current_result = cross_validate(candidate), cross_validate(current)
    return bool(candidate_result and current_result and candidate_result.error < current_result.error)


def _misfit(influence: Influence) -> float:
    """1 − R² under squared error. Under another loss, its error on the training rows, squared if it has a unit."""
    metric, fitted = influence.problem.loss.on_new_rows, training_predictions(influence)
    if influence.problem.is_least_squares:
        return 1 - R2.of(fitted)
    return metric.of(fitted) ** (2 if metric.unit is Unit.TARGET else 1)


class _Screening:
    def __init__(self, parsed: ParsedTable, problem: Problem, rows: Indices, progress: Progress) -> None:
        self._progress = progress
        self._parsed, self._dataset, self._rows = parsed, problem.dataset, rows
        self._groups = problem.unseen_groups
        self._y, self._weights = problem.dataset.y[rows], problem.dataset.weights_among(rows)
        self._can_take_logarithm = problem.is_least_squares and self._weights is None
        x = problem.dataset.x(rows)
        if not problem.is_least_squares:
            self._y, curvatures = as_least_squares(problem.loss, problem.exact.totals(x), self._y)
            weights = curvatures if self._weights is None else curvatures * self._weights
            self._weights = weights / weights.mean()
        roots = np.ones(len(rows)) if self._weights is None else np.sqrt(self._weights)
        centred = (self._y - np.average(self._y, weights=self._weights)) * roots
        fit = Fit.of_the_mean(centred / (np.linalg.norm(centred) or 1), roots)
        self._fit = fit.extended(fit.directions(problem.standard.apply(x).T * roots / len(rows) ** 0.5))
        self._freedom = len(rows) - len(self._fit.basis)

    def best(self, kind: Omitted) -> list[Node]:
        """Nothing, unless it is beyond chance."""
        if self._freedom < MIN_RESIDUAL_DEGREES_OF_FREEDOM or self._fit.residuals @ self._fit.residuals < PERFECT:
            return []
        if kind is Omitted.LOGARITHM:
            return self._logarithm() if self._can_take_logarithm else []
        if kind is Omitted.COLUMN:
            return self._best_among([factor for factor in self._factors(self._unused()) if factor.is_simple], False)
        if kind is Omitted.PRODUCT:
            return self._best_among([factor for factor in self._used if factor.is_simple], True)
        return self._best_among(self._used, False)

    @cached_property
    def _used(self) -> list[Factor]:
        return self._factors([self._parsed.fields[variable.column] for variable in self._dataset.variables])

    def _factors(self, fields: list[Field]) -> list[Factor]:
        return factors_of(self._parsed, fields, self._rows, self._progress)

    def _unused(self) -> list[Field]:
        """Without those that all but equal the target: whoever ignores one of them knows why."""
        parsed = self._parsed
        fields = [field for field in parsed.fields if field.index not in parsed.used][: limits.SEARCHED_COLUMNS]
        if not fields:
            return []
        actual = self._dataset.actual[self._rows]
        found = Usability.of(parsed, [*parsed.used.values(), *fields], self._rows, actual)
        fields = [field for field in fields if not found.reasons[field] and field not in found.suspects]
        groups = self._groups.column.field if self._groups and self._groups.column.is_numeric else None
        return [each for each in fields if each is not groups and not follows(each.contents.values[self._rows], actual)]

    def _best_among(self, factors: list[Factor], are_products: bool) -> list[Node]:
        if not factors:
            return []
        pool, fit = Pool(factors, np.arange(len(self._rows)), self._weights), self._fit
        screen = Screen(pool, fit)
        for factor in (*hidden_pair(pool, fit), *factors) if are_products else ():
            self._progress(0)
            screen.add_parent(factor, fit)
        tries = len({(factor.column, factor.shape) for factor in factors})
        trials = []
        for term in screen.best(fit, 3):
            lower = [each for each in with_lower_terms(term)[:-1] if len(fit.directions(pool.own_features([each])))]
            directions = fit.directions(pool.own_features([*lower, term]))
            left = fit.after(directions)[0]
            gain = (self._freedom - len(directions)) * math.log(fit.residuals @ fit.residuals / (left @ left + PERFECT))
            by_chance = _BEYOND_CHANCE + 2 * (math.log(tries) + len(directions) - 1)
            if (len(term) > 1) == are_products and gain > max(by_chance, pool.penalty(term) + _BEYOND_CHANCE / 2):
                is_power = term[0].base is not None  # Beside x, any curve bends alike, and a square is the plainest.
                has_enough_rows = self._freedom - len(directions) >= MIN_RESIDUAL_DEGREES_OF_FREEDOM
                trials.append(((has_enough_rows, gain - pool.penalty(term) + 3 * is_power), [*lower, term]))
        terms = max(trials, key=lambda trial: trial[0])[1] if trials else []
        return [self._as_in_use(expression_of(term)) for term in terms]

    def _as_in_use(self, term: Node) -> Node:
        """Gaps that the formula does not fill are not filled in the new term either."""
        keys = (key for each in self._parsed.feature_terms for key in column_keys(each, into_fills=False))
        return substituted(term, {call("fill", Reference(key)): Reference(key) for key in keys})

    def _logarithm(self) -> list[Node]:
        """By the likelihood of Box and Cox, which sees errors that grow with the target."""
        target, fit = self._dataset.target, self._fit
        if target.logarithm or np.any(self._dataset.actual[self._parsed.rows_in_play()] <= 0):
            return []
        logarithms = np.log(self._y)
        left = (logarithms - (fit.basis @ logarithms) @ fit.basis) * np.exp(logarithms.mean()) / self._y.std()
        gain = self._freedom * math.log(fit.residuals @ fit.residuals / (mean_square(left) + PERFECT))
        return [call("log", target.expression)] if gain > _BEYOND_CHANCE else []
