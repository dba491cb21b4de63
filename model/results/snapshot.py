"""One epoch of one run. Every view is a function of a snapshot, so no two can disagree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Indices, Matrix, Vector, as_slice, largest
from ..progress import Progress, unwatched
from ..training.metrics import Metric, Predictions
from ..training.problem import Problem
from ..training.run import Run, Status
from .classification import Ranking
from .formula import Formula

_WORST = 10
LARGEST = 1e140
"""Early in a run, exp(ŷ) may be beyond any number. It is held to this, whose square can still be summed."""


@dataclass(frozen=True, eq=False)
class ResidualSummary:
    """What only a pass over every training row can tell. All of it is in the target's own units."""

    metrics: dict[Metric, float]
    validation_score: float | None
    worst_rows: Indices
    extreme_rows: Indices
    """Those with the lowest and the highest target."""
    ranking: Ranking | None
    """Of a yes or a no."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    run: Run
    epoch: int
    exact: bool = False
    """Whether the exact solution stands in for this epoch's parameters."""

    def __post_init__(self) -> None:
        if self.exact and not self.problem.optimum.exists:  # A choice that was made for another problem has lapsed.
            object.__setattr__(self, "exact", False)

    @classmethod
    def final(cls, run: Run) -> Snapshot:
        return cls(run, run.epochs, falls_short(run))

    @property
    def problem(self) -> Problem:
        return self.run.problem

    @cached_property
    def trained(self) -> Vector:
        return self.run.parameters(self.epoch)

    @property
    def parameters(self) -> Vector:
        return self.problem.best if self.exact else self.trained

    @cached_property
    def formula(self) -> Formula:
        problem = self.problem
        coefficients = problem.optimum.coefficients if self.exact else problem.scaling.to_original(self.trained)
        return Formula.of(problem, coefficients)

    @property
    def status(self) -> Status:
        # A run may blow up after this epoch was first looked at.
        return Status.DIVERGING if self.run.blew_up else self._status

    @cached_property
    def _status(self) -> Status:
        return self.run.status(self.epoch)

    @property
    def has_formula(self) -> bool:
        """Whether the formula may be copied, exported or predicted from. That of a diverging run may not."""
        return self.exact or self.status is not Status.DIVERGING

    @property
    def is_a_random_guess(self) -> bool:
        """Then its formula and figures would tell a reader nothing."""
        return (
            self.epoch == 0 and not self.exact and self.run.settings.start == "random" and self.run.settings.epochs != 0
        )

    @property
    def is_optimal(self) -> bool:
        return self.exact or self.status is Status.CONVERGED

    @property
    def loss(self) -> float:
        return float(self.run.history.losses[self.epoch, 0])

    @cached_property
    def score(self) -> float:
        """The loss's own figure, such as the MSE. If a logarithm is fitted, it is that of the logarithm."""
        problem = self.problem
        if self.exact:
            return problem.optimum.score
        return problem.loss.divisor * max(0.0, self.loss - float(problem.objective.penalty(self.trained)))

    @property
    def validation_score(self) -> float | None:
        problem = self.problem
        if problem.best_validation_loss is None:
            return None
        loss = problem.best_validation_loss if self.exact else float(self.run.history.losses[self.epoch, 1])
        return problem.loss.divisor * loss

    @property
    def known_metrics(self) -> dict[Metric, float]:
        """Those that take no pass over the rows. The score of a logarithm is not in the target's own units."""
        problem, score = self.problem, self.problem.loss.score
        if problem.dataset.target.logarithm and not score.is_of_the_fit:
            return {}
        if not problem.is_least_squares:
            return {score: self.score}
        baseline = baseline_mse(problem)
        return {metric: metric.from_mse(self.score, baseline) for metric in problem.loss.metrics if metric.from_mse}

    def predict(self, rows: Indices | slice) -> Vector:
        return self.formula.predict(self.problem.dataset.sources, rows)

    def fitted(self, x: Matrix) -> Vector:
        """ŷ for each row of features, as the loss sees it: if a logarithm is fitted, so is this."""
        return self.problem.loss.link.inverse(self.formula.totals(x))


def baseline_mse(problem: Problem) -> float:
    """What R² compares with. With no intercept that is predicting zero, not the mean, as in statistics packages."""
    moments = problem.moments
    return float(moments.deviations[-1] if problem.has_a_level else moments.magnitudes[-1]) ** 2


def falls_short(run: Run) -> bool:
    """Whether settings that were all left to the program ended without converging."""
    settings = run.settings
    chosen = (settings.learning_rate, settings.epochs, settings.optimizer, run.plan.batch_size, settings.decay or None)
    is_automatic = all(choice is None for choice in chosen) and run.problem.optimum.exists
    return is_automatic and run.finished and run.status(run.epochs) is not Status.CONVERGED


def own_spread(problem: Problem) -> tuple[float, float]:
    """About how far the target's values lie from their mean, and from the best formula, in its own units."""
    spread = float(problem.moments.deviations[-1])
    slope = problem.dataset.target.link.slope(problem.moments.means[-1] - spread)  # A little below the middle.
    return spread * slope, problem.typical_error * slope


def summarise_residuals(snapshot: Snapshot, progress: Progress = unwatched) -> ResidualSummary:
    problem, dataset, metrics = snapshot.problem, snapshot.problem.dataset, snapshot.known_metrics
    validation_score, is_known = snapshot.validation_score, bool(metrics)
    training = _predictions(snapshot.formula, dataset.training, progress)
    if validation_score is not None and not is_known:
        validation_score = problem.loss.score.of(_predictions(snapshot.formula, dataset.held_out, progress))
    return ResidualSummary(
        {metric: metrics[metric] if metric in metrics else metric.of(training) for metric in problem.loss.metrics},
        validation_score,
        worst_rows=dataset.training[largest(training.misses, _WORST)],
        extreme_rows=dataset.training[[training.actual.argmin(), training.actual.argmax()]],
        ranking=Ranking.of_predictions(training, dataset, dataset.training) if dataset.target.is_probability else None,
    )


def _predictions(formula: Formula, rows: Indices, progress: Progress) -> Predictions:
    dataset = formula.problem.dataset
    predicted, done = np.empty(len(rows)), 0
    for block in dataset.blocks(rows):
        progress(done / len(rows))
        some = formula.predict_from(dataset.x(block))
        np.clip(some, -LARGEST, LARGEST, out=predicted[done : done + len(some)])
        done += len(some)
    actual = dataset.actual[as_slice(rows)]
    if formula.target.logarithm:
        actual = np.minimum(actual, LARGEST)
    return Predictions(predicted, actual, formula.problem.has_a_level, dataset.weights_among(rows))


def best_epoch(run: Run, until: int | None = None) -> int | None:
    """The epoch with the lowest validation loss."""
    losses = run.history.losses[: None if until is None else until + 1]
    return int(losses[:, 1].argmin()) if run.problem.validation else None
