"""95% intervals about a prediction."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Indices, Matrix, Vector, as_slice, mean_square, sampled
from ..data.leaks import correlation
from ..data.terms.learned import Sources
from ..training.fitted_model import FittedModel
from ..training.influence import Influence
from ..training.optimum import CONVERGED
from ..training.problem import Problem
from .covariance import Covariance
from .scatter import Profile, RankedLevels, Scatter, Spread, are_even_and_normal, bin_means, possible_range
from .snapshot import Snapshot

_MOST_ROWS, _MOST_VALUES = 50_000, 2_000_000
_MOST_LEVELS = 40
_RELATED = 0.5
"""Row weights with this rank correlation to the prediction are taken to follow it."""


@dataclass(frozen=True, eq=False)
class Intervals:
    """In the target's own units. Each has the lower ends, and then the upper."""

    new_row: Matrix | None
    """A yes or a no has none."""
    mean: Matrix

    @property
    def of_the_prediction(self) -> Matrix:
        """The one that stands beside a prediction: a new row's or, for a yes or a no, that of the probability."""
        return self.mean if self.new_row is None else self.new_row


@dataclass(frozen=True, eq=False)
class Margins:
    """What the exact fit's intervals are made from. Making it reads the rows, so a window does that in a job.

    A level is a prediction as the loss sees it: if a logarithm is fitted, so is the level.
    """

    problem: Problem
    covariance: Covariance
    critical_t: float
    dispersion: float
    """The variance of a row's error, if the errors are even."""
    by_weight: Profile | None = None
    """1 / √weight at each level, if the rows' weights are inverse variances."""
    scatter: Scatter | None = None
    """Where the textbook's intervals would not hold."""
    spread: Spread | None = None
    usual_variance: float = 0.0
    """Of a training row's total. The errors that the scatter was learned from already have that much."""

    @classmethod
    def of(cls, problem: Problem, influence: Influence | None = None) -> Margins | None:
        """`influence` spares a pass over the rows, if it is at hand."""
        if (covariance := Covariance.of(problem)) is None:
            return None
        classical, critical_t = Covariance.classical(problem.linearised), covariance.critical_t
        # A row's own scatter is known from all the rows, however few degrees of freedom the coefficients have.
        margins = cls(problem, covariance, critical_t, classical.dispersion * (classical.critical_t / critical_t) ** 2)
        if problem.dataset.target.is_probability:
            return margins
        return margins._with_scatter(influence or Influence.of(problem))

    @classmethod
    def at_epoch(cls, snapshot: Snapshot) -> Margins | None:
        """None until training has reached the exact fit."""
        return cls.of(snapshot.problem) if snapshot.is_optimal else None

    def _with_scatter(self, influence: Influence) -> Margins:
        problem, dataset, inverse = influence.problem, influence.problem.dataset, self.problem.loss.link.inverse
        duplicates = problem.duplicates
        if duplicates:
            places = sampled(duplicates.first_indices, _MOST_ROWS)
        else:
            places = dataset.sample_case_indices(dataset.training, _MOST_ROWS)
        # Rows are ranked by their fitted values: within a tie, out-of-fold predictions are ordered by the residual.
        # Shuffled, since tied rows would otherwise stay in the table's order, which may be that of the target.
        places = np.random.default_rng(0).permutation(places)
        places = places[np.argsort(influence.totals[places], kind="stable")]
        rows, levels = dataset.training[places], inverse(influence.totals[places])
        by_weight, margins = np.ones(len(rows)), self
        if dataset.weights and dataset.weights.are_inverse_variances:
            by_weight = dataset.weights.of(rows) ** -0.5
            margins = replace(self, by_weight=_following(levels, by_weight))

        unseen = inverse(influence.unseen[places])
        known = np.flatnonzero(np.isfinite(unseen))
        if len(known) < 3 or problem.is_perfect:
            return margins
        deviations = by_weight * self._by_level(levels)
        errors, some = (dataset.y[rows] - unseen) / deviations, sampled(known, _MOST_VALUES // problem.size)
        if problem.chi_squared is not None and not problem.unseen_groups:
            return margins
        design_effect = problem.unseen_groups.design_effect if problem.unseen_groups else 1
        variance_ratios = influence.joint_leverage[places]
        if problem.unseen_groups:
            variance_ratios = np.maximum(influence.leverage[places] * design_effect, variance_ratios)
        ranked = RankedLevels(levels, deviations * np.sqrt(variance_ratios * mean_square(errors[known])))
        if not problem.unseen_groups:
            z = problem.standard.apply(dataset.x(rows[some]))
            standardised = errors[known] * np.sqrt(1 - influence.joint_leverage[places[known]])
            if problem.settings.intercept and (spread := Spread.of(z, ranked.select_rows(some), errors[some])):
                known, margins = some, replace(margins, spread=spread)
                deviations[some] *= spread.at(z)
            elif problem.is_least_squares and not duplicates and are_even_and_normal(standardised):
                return margins
        actual = dataset.actual[as_slice(dataset.distinct_training_rows)]  # Copies of the least value make no bound.
        low, high = dataset.target.link.apply(np.array(possible_range(actual, dataset.target.title))).tolist()
        variances = self.covariance.variances_at(dataset.x(sampled(rows, 2000)))
        count = min(round(dataset.case_count / design_effect), len(known))
        scatter = Scatter.of(
            ranked.select_rows(known), dataset.y[rows[known]], unseen[known], deviations[known], (low, high), count
        )
        return replace(margins, scatter=scatter, usual_variance=float(np.quantile(variances, 0.95)))

    def intervals_at(self, model: FittedModel, sources: Sources, rows: Indices | slice = slice(None)) -> Intervals:
        """The mean's is ŷ ± t·s·√h, where h = xᵀ(XᵀX)⁻¹x."""
        x = self.problem.linearised.dataset.x(rows, sources)
        with np.errstate(all="ignore"):
            totals, variances, new_row = (
                model.totals(x[:, : len(model.features)]),
                self.covariance.variances_at(x),
                None,
            )
            if not model.target.is_probability:
                levels = self.problem.loss.link.inverse(totals)
                deviations = self._by_weight(levels, sources, rows) * self._by_level(levels)
                if self.spread:
                    deviations = deviations * self.spread.at(self.covariance.standard.apply(x))
                ends = self._about_a_row(levels, variances, deviations)
                # The link's correction turns a typical value into a mean. One row's bounds need none.
                new_row = model.target.link.inverse(ends)
            return Intervals(new_row, model.link.predict(totals + self._either_side(variances)))

    def _about_a_row(self, levels: Vector, variances: Vector, deviations: Vector | float) -> Matrix:
        """The textbook's is ŷ ± t·s·√(1/weight + h). `variances` are those of the totals."""
        widening = self.problem.dataset.widening
        if self.scatter is None:
            return levels + widening * self._either_side(variances + self.dispersion * deviations**2)
        further = np.maximum(variances - self.usual_variance, 0) * self._by_level(levels) ** 4
        return self.scatter.ends(levels, deviations, further, widening)

    def _either_side(self, variances: Vector) -> Matrix:
        """Even a perfect fit is known only as finely as training has converged."""
        margins = np.maximum(self.critical_t * np.sqrt(variances), CONVERGED * self.problem.sizes.spread)
        return np.array([-margins, margins])

    def _by_level(self, levels: Vector) -> Vector | float:
        """A count's deviation is the root of its mean, which is also how fast it rises with the total."""
        return 1.0 if self.problem.loss.link.is_identity else np.sqrt(np.maximum(levels, 1e-300))

    def _by_weight(self, levels: Vector, sources: Sources, rows: Indices | slice) -> Vector | float:
        """A new row whose weight is not known scatters as the training rows at its level do."""
        weights = self.problem.dataset.weights
        if weights is None or self.by_weight is None:
            return 1.0
        own, usual = weights.of_new_rows(sources, rows), self.by_weight.at(levels)
        return usual if own is None else np.where(np.isfinite(own), own**-0.5, usual)


def _following(levels: Vector, deviations: Vector) -> Profile:
    """The deviations' root mean square at each of these ascending levels, or over all if they do not follow them."""
    is_related = correlation(np.arange(len(levels), dtype=float), deviations.argsort().argsort() + 0.0) > _RELATED
    bins = min(len(levels), _MOST_LEVELS) if is_related else 1
    return Profile(bin_means(levels, bins), np.sqrt(bin_means(deviations**2, bins)))
