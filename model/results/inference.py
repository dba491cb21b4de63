"""The statistics of the exact fit: each coefficient's test and interval, and tests of whole terms."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import stdtr, stdtrit

from ..arrays import Matrix, Vector
from ..data.terms.features import LearnedTerm
from ..training.problem import Problem
from .covariance import (
    Covariance,
    chance_of,
    drop_curve_parameters,
    leaves_no_scatter,
    own_standard_errors,
)
from .diagnostics import variance_inflation


@dataclass(frozen=True)
class JointTest:
    """Would the fit be as good without some of its features?"""

    freedom: int
    """The number of those features."""
    f: float
    p: float
    denominator_freedom: float
    """Of the F distribution. If it is infinite, `f` times `freedom` is χ²."""
    is_wald: bool = True


@dataclass(frozen=True, eq=False)
class Inference:
    """Vectors hold one value a feature, then the intercept's. Making it loads scipy, so a window does that in a job."""

    problem: Problem
    covariance: Covariance
    standard_errors: Vector
    t: Vector
    p: Vector
    intervals: Matrix
    """At 95%. A row for each coefficient."""
    inflation: Vector
    overall: JointTest
    """Of all the features."""
    term_tests: dict[LearnedTerm, JointTest]
    """Of each term with categories in it. They are of type II, and so do not depend on which category is the first."""

    @classmethod
    def of(cls, problem: Problem) -> Inference | None:
        covariance, coefficients = Covariance.of(problem), problem.optimum.coefficients
        if covariance is None:
            return None

        def test(features: list[int], without: list[int]) -> JointTest:
            selected = covariance.select_for([*features, *without])
            f, p = math.nan, math.nan
            if not leaves_no_scatter(problem):
                f, p = selected.wald_test(problem.linearised.optimum.coefficients, features, without)
            return JointTest(len(features), f, p, selected.freedom)

        errors, groups = own_standard_errors(problem, covariance), problem.dataset.groups
        degrees_of_freedom = drop_curve_parameters(problem, covariance.degrees_of_freedom)
        with np.errstate(all="ignore"):
            known = np.where(errors > 0, errors, np.nan)
            t, margins = coefficients / known, stdtrit(degrees_of_freedom, 0.975) * known
        return cls(
            problem,
            covariance,
            errors,
            t,
            2 * stdtr(degrees_of_freedom, -np.abs(t)),
            np.column_stack([coefficients - margins, coefficients + margins]),
            variance_inflation(problem),
            _likelihood_ratio(problem) or test(list(range(len(problem.linearised.dataset.features))), []),
            {term: test(own, _products_of(term, groups)) for term, own in groups.items() if term.has_categories},
        )


def _products_of(term: LearnedTerm, groups: dict[LearnedTerm, list[int]]) -> list[int]:
    """The features of the terms that have this one as a factor.

    Beside them its own coefficients hold only for their baseline, so a type II test leaves them out.
    """
    return [at for other, own in groups.items() if Counter(term.factors) < Counter(other.factors) for at in own]


def _likelihood_ratio(problem: Problem) -> JointTest | None:
    """Against the intercept alone, where the loss is a likelihood with nothing else to estimate."""
    has_known_dispersion = problem.loss.is_likelihood and problem.dispersion is None
    if not (has_known_dispersion and problem.settings.intercept and problem.standard_errors == "classical"):
        return None
    count = len(problem.dataset.features)
    fall = max(0.0, 2 * problem.dataset.case_count * (problem.null_loss - problem.optimum.loss))
    return JointTest(count, fall / count, chance_of(fall, count), math.inf, is_wald=False)
