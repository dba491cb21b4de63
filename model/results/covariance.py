"""How uncertain the exact fit's coefficients are. A penalty biases the fit, and then none of this holds."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
lazy from scipy.special import chdtrc, fdtrc, stdtrit

from ..arrays import Mask, Matrix, Vector, length, triangular_factor
from ..data.duplicates import Duplicates
from ..data.series import in_time_order
from ..data.terms.expression import Node
from ..data.terms.learned import Categories, variables_of
from ..i18n import _
from ..training.groups import Groups
from ..training.influence import squared_distances
from ..training.least_squares import LeastSquares
from ..training.problem import Problem
from ..training.scaling import Scaling

_SINGULAR = 1e-7
"""A coefficient with no more than this share of its standard error to itself cannot be tested beside the others."""


def why_no_covariance(problem: Problem) -> str:
    if problem.settings.ridge:
        return _("A ridge penalty shrinks the coefficients on purpose, so standard errors and intervals do not hold.")
    if problem.settings.lasso:
        return _("The lasso shrinks the coefficients on purpose, so standard errors and intervals do not hold.")
    if not problem.optimum.exists:
        return _("No coefficients are best, so there are no standard errors or intervals.")
    if problem.freedom <= 0:
        return _("There are no more rows than parameters, so nothing is left to measure the uncertainty with.")
    return ""


def leaves_no_scatter(problem: Problem) -> bool:
    """Whether the fit is perfect, and its standard errors would be made of rounding alone."""
    rests_on_errors = problem.chi_squared is not None and problem.standard_errors == "classical"
    return problem.is_perfect and not rests_on_errors


def allows_for_overdispersion(problem: Problem) -> bool:
    """Return whether a likelihood's classical standard errors are scaled by an estimated dispersion."""
    return problem.loss.is_likelihood and problem.standard_errors == "classical" and problem.dispersion is not None


def residual_error(problem: Problem) -> float:
    """s under squared error. With precision weights, it is that of a row whose weight is 1 as the table gives it."""
    weights = problem.dataset.weights
    scale = weights.mean if weights and weights.are_inverse_variances else 1
    return math.sqrt(problem.optimum.score * scale * problem.dataset.case_count / problem.freedom)


def chance_of(chi_squared: float, freedom: int) -> float:
    """Of a χ² at least as large."""
    return float(chdtrc(freedom, chi_squared))


@dataclass(frozen=True, eq=False)
class Covariance:
    """V = dispersion · root · rootᵀ, of the standardised weights. scipy is slow to load, so only tails import it."""

    standard: Scaling
    root: Matrix
    dispersion: float
    """In the classical kind under squared error, s²: the variance of a row's error."""
    freedom: float
    """The degrees of freedom of the dispersion. They are infinite where it is known, and then t is normal."""
    cluster_count: int | None = None
    fixed_effects: FixedEffects | None = None

    @classmethod
    def classical(cls, problem: Problem) -> Covariance:
        """For independent cases whose errors are as the loss assumes. Under squared error it is s²(XᵀX)⁻¹."""
        root, weights = problem.optimum.inverse_root, problem.dataset.weights
        if problem.loss.is_robust:  # Huber's formula has the rows as they are, and the outliers in the dispersion.
            root = np.linalg.inv(LeastSquares.summarising(problem.moments, problem.standard).fewest_rows()[0])
        root = root / math.sqrt(problem.rows * (weights.mean if weights and weights.are_frequencies else 1))
        if problem.dispersion is None:  # With measurement errors, it is 1 for a row whose σ is 1.
            return cls(problem.standard, root, 1 / weights.mean if weights and weights.are_errors else 1.0, math.inf)
        return cls(problem.standard, root, problem.dispersion, problem.dispersion_degrees_of_freedom)

    @classmethod
    def sandwich(cls, problem: Problem, clusters: Groups | Duplicates | None) -> Covariance:
        """H⁻¹(Σssᵀ)H⁻¹, where s is a case's or a cluster's part of the gradient. It assumes nothing of the variance.

        Its corrections are Stata's. A linear model has n / (n − k), which is HC1, or for G groups
        G / (G − 1) · (n − 1) / (n − k), with t tests. A likelihood has n / (n − 1) or G / (G − 1), with z tests.
        Each set of duplicate rows counts as one case.
        """
        root = _bread(problem)
        sample_size = problem.dataset.case_count if problem.dataset.has_counted_rows else problem.rows
        if clusters:
            meat = triangular_factor(_sum_scores(problem, clusters))
            cluster_count, freedom = clusters.count, clusters.count - 1.0
        else:
            meat = triangular_factor(np.vstack(list(map(triangular_factor, _scores(problem, as_cases=True)))))
            cluster_count, freedom = sample_size, cls.classical(problem).freedom
        if isinstance(clusters, Duplicates):
            sample_size, freedom = clusters.count, max(1.0, clusters.count - problem.size)
        correction = cluster_count / max(1, cluster_count - 1)
        if problem.loss.is_likelihood:
            freedom = math.inf
        else:
            correction *= (sample_size - 1) / max(1, sample_size - problem.size)
        covariance = cls(problem.standard, root @ (meat @ root).T / problem.rows, correction, freedom)
        if isinstance(clusters, Groups) and (mask := find_fixed_effects(problem, clusters)).any():
            covariance = replace(covariance, fixed_effects=FixedEffects(mask, cls.classical(problem)))
        return replace(covariance, cluster_count=clusters.count if clusters else None)

    @classmethod
    def newey_west(cls, problem: Problem) -> Covariance:
        """The sandwich for errors that follow each other in time, with Stata's correction n / (n − k).

        Sums over a moving window of rows have Bartlett's weights in their products. A long window leaves few degrees
        of freedom: 3n / 2(lags + 1), after Tukey.
        """
        assert problem.dataset.time
        count, window, root = problem.rows, problem.lags + 1, _bread(problem)
        order = in_time_order(problem.dataset.time.contents.values, problem.dataset.training)
        running = np.pad(np.vstack(list(_scores(problem, as_cases=True)))[order], ((window, window - 1), (0, 0)))
        np.cumsum(running, axis=0, out=running)
        meat = triangular_factor(running[window:] - running[:-window]) / math.sqrt(window)
        freedom = min(problem.freedom, 1.5 * count / window)
        correction = problem.dataset.case_count / (problem.dataset.case_count - problem.size)
        return cls(problem.standard, root @ (meat @ root).T / count, correction, freedom)

    @classmethod
    def of(cls, problem: Problem) -> Covariance | None:
        """Of the kind that the problem has. Any but the classical takes a pass over the rows.

        Of a named curve, it is that of the linearised problem.
        """
        if why_no_covariance(problem):
            return None
        problem = problem.linearised
        if leaves_no_scatter(problem):
            return replace(cls.classical(problem), dispersion=0.0)
        if problem.standard_errors == "classical":
            return cls.classical(problem)
        if problem.standard_errors == "newey-west":
            return cls.newey_west(problem)
        clusters = problem.groups or problem.duplicates
        return cls.sandwich(problem, clusters if problem.standard_errors == "clustered" else None)

    @property
    def standard_errors(self) -> Vector:
        """Of the coefficients in original units: one a feature, then the intercept's."""
        errors = length(self.standard.to_original(self.root.T)) * math.sqrt(self.dispersion)
        if self.fixed_effects is None:
            return errors
        return np.where(self.fixed_effects.mask, self.fixed_effects.covariance.standard_errors, errors)

    @property
    def degrees_of_freedom(self) -> Vector:
        """Of the t distribution that tests each coefficient."""
        if self.fixed_effects is None:
            return np.full(len(self.root), self.freedom, float)
        return np.where(self.fixed_effects.mask, self.fixed_effects.covariance.freedom, self.freedom)

    def variances_at(self, x: Matrix) -> Vector:
        """Of the total, for each row of features. It includes the uncertainty of the row's own fixed effect."""
        variances = self.dispersion * squared_distances(self.root, self.standard.apply(x))
        if self.fixed_effects is None:
            return variances
        return np.maximum(variances, self.fixed_effects.covariance.variances_at(x))

    @property
    def critical_t(self) -> float:
        """The number of standard errors on each side of a 95% interval."""
        return float(stdtrit(self.freedom, 0.975))

    def select_for(self, indices: list[int]) -> Covariance:
        """Return the covariance that tests these coefficients jointly: the classical one, if any is a fixed effect."""
        if self.fixed_effects and self.fixed_effects.mask[indices].any():
            return self.fixed_effects.covariance
        return self

    def wald_test(self, coefficients: Vector, among: list[int], without: list[int]) -> tuple[float, float]:
        """F and p for the hypothesis that these coefficients are 0, in the formula that is `without` some others.

        F = wᵀV⁻¹w / their number. It is NaN if the groups are too few to test so many at once.
        """
        both = [*without, *among]
        factor = triangular_factor(self.root[both].T)
        sizes = np.abs(factor.diagonal())
        if not self.dispersion or len(both) > len(sizes):
            return math.nan, math.nan
        if self.cluster_count and (len(both) >= self.cluster_count or np.any(sizes <= _SINGULAR * length(factor))):
            return math.nan, math.nan
        whitened = np.linalg.solve(factor.T, self.standard.from_original(coefficients)[both])[len(without) :]
        f, is_known = float(whitened @ whitened) / len(among) / self.dispersion, math.isinf(self.freedom)
        return f, chance_of(f * len(among), len(among)) if is_known else float(fdtrc(len(among), self.freedom, f))


@dataclass(frozen=True, eq=False)
class FixedEffects:
    """The coefficients that belong to single clusters.

    A cluster's errors sum to 0 along such a coefficient's feature, so its clustered variance would be about 0.
    """

    mask: Mask
    covariance: Covariance
    """The classical one, which they get instead."""


def find_fixed_effects(problem: Problem, groups: Groups) -> Mask:
    """Return a mask of the parameters that belong to single groups.

    These are the terms with the groups as a factor, and the baseline group's: the intercept beside firm, and x beside
    firm × x.
    """
    mask, indices_by_term = np.zeros(problem.size, bool), problem.dataset.groups
    baseline_factors = []
    for term, indices in indices_by_term.items():
        other_factors = [factor for factor in term.factors if not _labels_groups(factor, groups)]
        if len(other_factors) < len(term.factors):
            mask[indices] = True
            baseline_factors.append(Counter(other_factors))
    for term, indices in indices_by_term.items():
        mask[indices] |= Counter(term.factors) in baseline_factors
    if problem.settings.intercept:
        mask[-1] = Counter() in baseline_factors
    return mask


def _labels_groups(factor: Node, groups: Groups) -> bool:
    columns = [variable.column for variable in variables_of([factor])]
    return isinstance(factor, Categories) and columns == [groups.column.field.index]


def own_standard_errors(problem: Problem, covariance: Covariance) -> Vector:
    """One for each of the problem's coefficients, without those of a named curve's inner constants."""
    return drop_curve_parameters(problem, covariance.standard_errors)


def drop_curve_parameters(problem: Problem, values: Vector) -> Vector:
    """Return `values` of the linearised problem's parameters, without those of a named curve's inner constants."""
    return np.delete(values, slice(len(problem.dataset.features), len(problem.linearised.dataset.features)))


def _bread(problem: Problem) -> Matrix:
    """R⁻¹, where RᵀR is the true Hessian of J in the standardised weights."""
    if not problem.loss.is_robust:
        return problem.optimum.inverse_root
    rows = problem.objective  # Rows beyond δ add no curvature, though Newton's method gave them some.
    curvatures = problem.loss.curvature(rows.x @ problem.best, rows.y)
    root = np.linalg.pinv(triangular_factor(rows.x * np.sqrt(curvatures / problem.rows)[:, None]))
    return problem.standard.from_original(problem.scaling.to_original(root.T)).T


def _sum_scores(problem: Problem, clusters: Groups | Duplicates) -> Matrix:
    """Return the sum of the scores in each cluster, with a row for each."""
    sums, start = np.zeros((problem.size, clusters.count)), 0
    for block in _scores(problem, as_cases=False):
        for parameter_sums, scores in zip(sums, block.T, strict=True):
            np.add.at(parameter_sums, clusters.codes[start : start + len(block)], scores)
        start += len(block)
    return sums.T


def _scores(problem: Problem, as_cases: bool) -> Iterator[Matrix]:
    """Each training row's weighted error times its standardised features, a block at a time.

    Taken `as_cases`, a row that counts several cases stands for so many independent ones.
    """
    dataset, best = problem.dataset, problem.standard.from_original(problem.optimum.coefficients)
    for rows in dataset.blocks(dataset.training):
        z = problem.standard.apply(dataset.x(rows))
        errors = problem.loss.derivative(z @ best, dataset.y[rows])
        if dataset.weights:
            errors = errors * dataset.weights.of(rows)
            if as_cases and dataset.has_counted_rows:
                errors /= np.sqrt(dataset.weights.values[rows])
        yield z * errors[:, None]
