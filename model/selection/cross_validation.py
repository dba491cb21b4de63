"""How far the exact fit is off on rows that it has not seen.

Each row is predicted from all the others, which its leverage gives without fitting again. Rows that come in groups are
predicted from the other groups. A series is predicted a part at a time, from the rows before that part. Under the lasso
a row can change which terms are in the fit, so that is really made again, five times.
The copies of a row are always left out with it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..arrays import Indices, Matrix, Vector, as_slice
from ..progress import Progress, unwatched
from ..training.groups import Groups
from ..training.influence import PINNED, Influence
from ..training.least_squares import LeastSquares
from ..training.metrics import R2, RMSE, Predictions
from ..training.moments import measure
from ..training.optimum import Minimum, minimum
from ..training.problem import Problem, over_rows, penalties
from .folds import Folds

_FEWEST_ROWS = 3
_MOST_ROWS_REFITTED = 20_000
"""Among more, one row hardly ever changes which terms the lasso keeps."""
_MOST_ROWS_RANKED = 50_000
_WRONG_PER_LOG_LOSS, _MSE_PER_LOG_LOSS = 0.3, 0.25
"""About how the share of wrong answers, and the squared error, rise with the log loss that a search has hidden."""
_WORSE_THAN_CHANCE_Z = 2
"""The z score of a sign test, beyond which an accuracy under 50% is not put down to sampling error."""
_LEAST_PENALTY = 1e-10
"""It gives no weight to a feature that does not vary until later."""


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """In the target's own units."""

    error: float
    """By the metric that the loss names for new rows."""
    error_of_the_mean: float
    """What predicting the mean of the rows learned from would give."""
    rmse: float
    rmse_of_the_mean: float
    r2: float
    rows: int
    half_within: float
    most_within: float
    """The errors that half of new rows, and 19 in 20, do not exceed. Of under 19 rows, the second is the worst."""
    half_within_of_the_mean: float
    factors: tuple[float, float] | None = None
    """If a logarithm is fitted: the factors that half of new rows, and 19 in 20, are within."""
    on_later_rows: bool = False
    groups: str = ""
    """The column whose groups were left out whole."""
    verdicts: Matrix | None = None
    """Of a yes or a no: the share of rows for each actual class (down) and predicted one (across), no before yes."""

    def allowing_for(self, optimism: float) -> CrossValidation:
        """With every error so many times larger. For a yes or a no, that error is exp of the log loss."""
        if self.verdicts is None:
            r2 = 1 - (1 - self.r2) * optimism**2
            return replace(self, error=self.error * optimism, rmse=self.rmse * optimism, r2=r2)
        rise, (right_no, right_yes) = math.log(optimism), self.verdicts.diagonal()
        moved = np.minimum(rise * _WRONG_PER_LOG_LOSS / 2, np.array([right_no, right_yes]) / 2)
        verdicts = self.verdicts - np.diag(moved) + np.fliplr(np.diag(moved))
        mse = min(1, self.rmse**2 + rise * _MSE_PER_LOG_LOSS)
        r2 = 1 - mse / self.rmse_of_the_mean**2
        return replace(self, error=self.error + rise, rmse=math.sqrt(mse), r2=r2, verdicts=verdicts)


def cross_validate(influence: Influence, progress: Progress = unwatched) -> CrossValidation | None:
    """None if the rows are too few, or no fit is best. After a search it allows for the choice of the terms too."""
    problem, dataset, found = influence.problem, influence.problem.dataset, None
    groups, can_refit = problem.unseen_groups, problem.rows <= _MOST_ROWS_REFITTED and not dataset.has_counted_rows
    if dataset.time and not groups:
        times = dataset.time.contents.values
        found = _on_folds(problem, Folds.by_time(times[dataset.training], times[~np.isnan(dataset.actual)]), progress)
    elif problem.settings.lasso and can_refit:
        clusters = groups or problem.duplicates
        found = _on_folds(problem, Folds.by_group(clusters.codes) if clusters else Folds.by_row(problem.rows), progress)
    found = found or (_leave_each_group_out(influence, groups) if groups else leave_one_out(influence))
    if found and groups:
        found = replace(found, groups=groups.name)
    return found.allowing_for(dataset.optimism) if found and dataset.optimism is not None else found


def leave_one_out(influence: Influence) -> CrossValidation | None:
    """Predict each row from the others. One that is alone in its category would get no prediction, and is skipped."""
    problem, dataset, count = influence.problem, influence.problem.dataset, influence.problem.rows
    free = 1 - influence.joint_leverage
    judged = slice(None) if free.min() > PINNED else np.flatnonzero(free > PINNED)
    rows = dataset.training[judged]
    if len(rows) < max(_FEWEST_ROWS, count / 2) or not problem.optimum.exists:
        return None
    if dataset.has_counted_rows:
        count = dataset.case_count
    actual = dataset.actual[as_slice(rows)]
    mean = np.average(dataset.training_actual, weights=dataset.weights_among(dataset.training))
    left_out_counts = duplicates.sizes[duplicates.codes[judged]] if (duplicates := problem.duplicates) else 1
    means = actual + (mean - actual) * (count / (count - left_out_counts))
    return _judged(problem, rows, influence.left_out[judged], means, influence.joint_leverage[judged])


def _leave_each_group_out(influence: Influence, groups: Groups) -> CrossValidation | None:
    problem, dataset = influence.problem, influence.problem.dataset
    if not problem.optimum.exists or len(judged := np.flatnonzero(np.isfinite(influence.unseen))) < problem.rows / 2:
        return None
    weights = dataset.weights.of(dataset.training) if dataset.weights else np.ones(problem.rows)
    sums, sizes = (np.bincount(groups.codes, each) for each in (weights * dataset.training_actual, weights))
    means = ((sums.sum() - sums) / (sizes.sum() - sizes))[groups.codes]
    leverage = influence.leverage[judged] * groups.design_effect
    return _judged(problem, dataset.training[judged], influence.unseen[judged], means[judged], leverage)


def _on_folds(problem: Problem, folds: Folds, progress: Progress) -> CrossValidation | None:
    """Fit again for each fold, and predict the part that it did not see."""
    dataset, refit = problem.dataset, _refitting(problem, folds, progress)
    totals, means = np.full((2, problem.rows), np.nan)
    for part in folds.parts if problem.optimum.exists else ():
        known, places = folds.learned_from(part), folds.rows_of(part)
        learned = dataset.training[folds.rows_of(*known)]
        if len(learned) > (1 if problem.settings.lasso else problem.size):
            if not (fit := refit(known)).exists:  # The rows learned from have only one class, or only zero counts.
                if folds.is_forward:
                    continue
                return None
            weights, blocks = fit.parameters, dataset.blocks(dataset.training[places])
            totals[places] = np.concatenate([problem.standard.apply(dataset.x(block)) @ weights for block in blocks])
            means[places] = np.average(dataset.actual[learned], weights=dataset.weights_among(learned))
    if np.count_nonzero(judged := ~np.isnan(means)) < _FEWEST_ROWS:
        return None
    found = _judged(problem, dataset.training[judged], totals[judged], means[judged])
    return replace(found, on_later_rows=folds.is_forward)


def _refitting(problem: Problem, folds: Folds, progress: Progress) -> Callable[[list[int]], Minimum]:
    """A function from some of the parts to the best standardised weights for their rows."""
    dataset, standard = problem.dataset, problem.standard
    settings = replace(problem.settings, ridge=max(problem.settings.ridge, _LEAST_PENALTY))
    ridge, lasso = penalties(settings, standard, standard)

    @cache
    def summary(part: int) -> tuple[float, Matrix]:
        """This part's total weight, and a few rows with the same sums of squares and products as its own."""
        rows = dataset.training[folds.rows_of(part)]
        squares = LeastSquares.summarising(measure(dataset, rows, progress), standard)
        weight = float(dataset.weights.of(rows).sum()) if dataset.weights else len(rows)
        return weight, math.sqrt(weight) * np.column_stack([squares.x, squares.y])

    def from_summaries(parts: list[int]) -> Minimum:
        weights, rows = zip(*map(summary, parts), strict=True)
        stacked = np.vstack(rows) / math.sqrt(sum(weights))
        return minimum(LeastSquares(problem.loss, stacked[:, :-1], stacked[:, -1], ridge, lasso), 1)

    def from_rows(parts: list[int]) -> Minimum:
        objective = over_rows(problem.loss, dataset, dataset.training[folds.rows_of(*parts)], standard, ridge, lasso)
        start = standard.from_original(problem.optimum.coefficients)
        return minimum(objective, problem.sizes.spread, progress, start)

    return from_summaries if problem.is_least_squares else from_rows


def _judged(
    problem: Problem, rows: Indices, totals: Vector, means: Vector, leverage: Vector | float = 0.0
) -> CrossValidation:
    """The errors of these totals for these ascending rows, beside those of predicting the `means`."""
    dataset, metric = problem.dataset, problem.loss.on_new_rows
    actual, predicted = dataset.actual[as_slice(rows)], problem.link.predict(totals)
    if dataset.optimism is not None:
        predicted = clipped(predicted, dataset.training_actual)
    found = Predictions(predicted, actual, weights=dataset.weights_among(rows))
    baseline, verdicts = replace(found, predicted=means), None
    if dataset.target.is_probability:
        verdicts = _compute_confusion_matrix(found, leverage, dataset.case_count / problem.rows)
    errors = metric.of(found), metric.of(baseline), RMSE.of(found), RMSE.of(baseline)
    indices = dataset.sample_case_indices(rows, _MOST_ROWS_RANKED)
    cases = Predictions(predicted[indices], actual[indices])
    factors = _usual_factors(cases, dataset.widening) if dataset.target.logarithm else None
    half, most = (dataset.widening * each for each in _usual_misses(cases))
    half_of_the_mean = _usual_misses(replace(cases, predicted=means[indices]))[0]
    return CrossValidation(
        *errors, R2.of(found), len(actual), half, most, half_of_the_mean, verdicts=verdicts, factors=factors
    )


def _compute_confusion_matrix(predictions: Predictions, leverage: Vector | float, cases_per_row: float) -> Matrix:
    """Return the fraction of cases for each actual class (down) and predicted class (across).

    Leaving out a row moves its probability away from its own class, so rows that are tied at 0.5 are all misclassified.
    Where the rows within a standard error of 0.5 do significantly worse than chance, they are scored at chance.
    """
    is_predicted_positive, actual = predictions.predicted >= 0.5, predictions.actual
    case_counts = cases_per_row * (1 if predictions.weights is None else predictions.weights)

    def count_cases(counts: Vector | float) -> Matrix:
        return np.array([np.bincount(is_predicted_positive, counts * y, minlength=2) for y in (1 - actual, actual)])

    counts = count_cases(case_counts)
    tied = count_cases(case_counts * (np.abs(predictions.predicted - 0.5) < np.sqrt(leverage) / 2))
    correct_count, tied_count = tied.trace(), tied.sum()
    if tied_count - 2 * correct_count > _WORSE_THAN_CHANCE_Z * math.sqrt(tied_count):
        counts = counts - tied + tied.sum(axis=1, keepdims=True) / 2
    return np.asarray(counts / counts.sum())


def _usual_factors(rows: Predictions, widening: float) -> tuple[float, float]:
    logarithms = Predictions(np.log(np.maximum(rows.predicted, 1e-300)), np.log(rows.actual))
    half, most = np.exp(np.minimum(widening * np.array(_usual_misses(logarithms)), 200)).tolist()
    return half, most


def _usual_misses(rows: Predictions) -> tuple[float, float]:
    """The median, and the k-th smallest of n for which k / (n + 1), a new row's chance of being below it, is 0.95."""
    half, most = np.quantile(np.fmin(rows.misses, 1e300), [0.5, 0.95], method="weibull")
    return float(half), float(most)


def clipped(predicted: Matrix, actual: Vector) -> Matrix:
    """Predictions held within one range of the target's own. Further out a searched formula gives none at all."""
    return predicted.clip(actual.min() - np.ptp(actual), actual.max() + np.ptp(actual))


def training_predictions(influence: Influence) -> Predictions:
    """Of the exact fit, in the target's own units."""
    problem, dataset = influence.problem, influence.problem.dataset
    predicted, weights = problem.link.predict(influence.totals), dataset.weights_among(dataset.training)
    return Predictions(predicted, dataset.training_actual, problem.has_a_level, weights)
