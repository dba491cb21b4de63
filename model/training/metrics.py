"""Figures that say how well some rows are predicted. Each loss names those that suit it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from ..arrays import Mask, Vector, mean_square
from ..i18n import N_

_TINY = 1e-300
_LEAST_PROBABILITY = 1e-15
"""A probability that has been rounded to 0 would give an infinite loss."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """Of some rows, in the target's own units."""

    predicted: Vector
    actual: Vector
    has_intercept: bool = True
    weights: Vector | None = None
    """Their mean is 1."""

    def mean(self, values: Vector | Mask) -> float:
        return float(values.mean() if self.weights is None else values @ self.weights / len(values))

    def mean_square(self, values: Vector) -> float:
        return mean_square(values if self.weights is None else values * np.sqrt(self.weights))

    @cached_property
    def misses(self) -> Vector:
        """The size of each row's error."""
        errors = self.predicted - self.actual
        return np.abs(errors, out=errors)

    @cached_property
    def mse(self) -> float:
        return self.mean_square(self.misses)

    @property
    def outcomes(self) -> Predictions:
        """These rows with 0 or 1 as each actual value: a proportion becomes a weighted success and failure."""
        if not np.any((self.actual > 0) & (self.actual < 1)):
            return self
        weights = np.concatenate([1 - self.actual, self.actual])
        if self.weights is not None:
            weights *= np.tile(self.weights, 2)
        predicted, actual = np.tile(self.predicted, 2), np.repeat([0.0, 1.0], len(self.actual))
        occurs = weights > 0
        return Predictions(predicted[occurs], actual[occurs], weights=weights[occurs] / weights[occurs].mean())

    @cached_property
    def ranked(self) -> tuple[Vector, Vector]:
        """Of a yes or a no: the probabilities that the noes were given, and those of the yeses, in ascending order."""
        signed = np.sort(np.copysign(self.predicted + _TINY, self.actual - 0.5))  # One sort parts them too.
        noes = signed.searchsorted(0)
        return -signed[:noes][::-1], signed[noes:]

    @property
    def baseline_mse(self) -> float:
        """That of always predicting the mean or, for a formula with no intercept, zero."""
        return self.mean_square(self.actual - self.mean(self.actual) if self.has_intercept else self.actual)


def r_squared(mse: float, baseline_mse: float) -> float:
    return 1 - mse / baseline_mse if baseline_mse else math.nan


class Unit(Enum):
    """What a metric is measured in, which settles how it is written."""

    TARGET = auto()
    TARGET_SQUARED = auto()
    SHARE = auto()
    PERCENT = auto()
    NONE = auto()


@dataclass(frozen=True)
class Metric:
    key: str
    """Its name in `fit --json` and in the exported script."""
    title: str
    about: str
    of: Callable[[Predictions], float]
    code: str
    """The same in numpy, from `total`, `y`, `predicted`, `actual`, `errors`, `baseline` and the loss's constants."""
    unit: Unit = Unit.NONE
    is_of_the_fit: bool = False
    """Whether it is the mean loss as training has it, and cannot be worked out from predictions alone."""
    from_mse: Callable[[float, float], float] | None = None
    """The same from the MSE and the baseline's, which least squares knows at every epoch without reading the rows."""


MSE = Metric(
    key="mse",
    title="MSE",
    about=N_("Mean squared error: square each row's error, and take the mean. It is twice the loss J."),
    of=lambda rows: rows.mse,
    code="np.mean(errors**2)",
    unit=Unit.TARGET_SQUARED,
    from_mse=lambda mse, _baseline: mse,
)
RMSE = Metric(
    key="rmse",
    title="RMSE",
    about=N_("The root of the MSE: a typical error, in the target's own unit."),
    of=lambda rows: math.sqrt(rows.mse),
    code="np.sqrt(np.mean(errors**2))",
    unit=Unit.TARGET,
    from_mse=lambda mse, _baseline: math.sqrt(mse),
)
MAE = Metric(
    key="mae",
    title="MAE",
    about=N_("Mean absolute error: the plain average size of an error. One wild row sways it less than the RMSE."),
    of=lambda rows: rows.mean(rows.misses),
    code="np.mean(np.abs(errors))",
    unit=Unit.TARGET,
)
R2 = Metric(
    key="r2",
    title="R²",
    about=N_(
        "The share of the target's variation that the formula explains: 1 is all, and 0 is no better than the mean."
    ),
    of=lambda rows: r_squared(rows.mse, rows.baseline_mse),
    code="1 - np.mean(errors**2) / np.mean((actual - baseline) ** 2)",
    unit=Unit.SHARE,
    from_mse=r_squared,
)


def _log_loss(rows: Predictions) -> float:
    rows = rows.outcomes
    given = 1 - rows.misses
    return -rows.mean(np.log(np.maximum(given, _LEAST_PROBABILITY, out=given), out=given))


def _compute_accuracy(rows: Predictions) -> float:
    return rows.mean(np.where(rows.predicted >= 0.5, rows.actual, 1 - rows.actual))


def _auc(rows: Predictions) -> float:
    """The Mann–Whitney statistic: each yes is counted against the noes below it, and half of those level with it."""
    rows = rows.outcomes
    noes, yeses = rows.ranked
    if not (len(noes) and len(yeses)):
        return math.nan
    if rows.weights is None:
        lower = noes.searchsorted(yeses)
        is_level = noes.take(lower, mode="clip") == yeses
        level = noes.searchsorted(yeses[is_level], "right") - lower[is_level]
        return float((lower.sum() + level.sum() / 2) / len(yeses) / len(noes))
    is_yes = rows.actual == 1
    yeses, noes = rows.predicted[is_yes], rows.predicted[~is_yes]
    order = np.argsort(noes)
    below, noes = np.append(0, np.cumsum(rows.weights[~is_yes][order])), noes[order]
    beaten = (below[noes.searchsorted(yeses, "left")] + below[noes.searchsorted(yeses, "right")]) / 2 / below[-1]
    return float(np.average(beaten, weights=rows.weights[is_yes]))


def _deviance(rows: Predictions) -> float:
    actual, predicted = rows.actual, np.maximum(rows.predicted, 1e-300)
    return 2 * rows.mean(predicted - actual + actual * np.log((actual + (actual == 0)) / predicted))


LOG_LOSS = Metric(
    key="log_loss",
    title=N_("Log loss"),
    about=N_("Minus the logarithm of the probability that was given to what happened, on average. A coin has 0.693."),
    of=_log_loss,
    code=f"-np.mean(actual * np.log(np.maximum(predicted, {_LEAST_PROBABILITY!r}))"
    f" + (1 - actual) * np.log(np.maximum(1 - predicted, {_LEAST_PROBABILITY!r})))",
)
ACCURACY = Metric(
    key="accuracy",
    title=N_("Accuracy"),
    about=N_(
        "The share of rows that are right, if a probability of 0.5 or more counts as yes. A rare yes flatters it."
    ),
    of=_compute_accuracy,
    code="np.mean(np.where(predicted >= 0.5, actual, 1 - actual))",
    unit=Unit.PERCENT,
)
AUC = Metric(
    key="auc",
    title="AUC",
    about=N_("How often a yes gets a higher probability than a no: 1 is always, and 0.5 is no better than a coin."),
    of=_auc,
    code="auc_of(predicted, actual, np.ones(n))",
    unit=Unit.SHARE,
)
DEVIANCE = Metric(
    key="deviance",
    title=N_("Mean deviance"),
    about=N_("The mean Poisson deviance, which is to counts what the MSE is to quantities. It is twice the loss J."),
    of=_deviance,
    code="2 * np.mean(errors + actual * np.log((actual + (actual == 0)) / predicted))",
)
HUBER_LOSS = Metric(
    key="huber_loss",
    title=N_("Huber loss"),
    about=N_("Half of the squared error of a row within δ, and only in proportion for one beyond, on average."),
    of=lambda _rows: math.nan,
    code="np.mean(np.minimum(misses := np.abs(total - y), delta) * (misses - np.minimum(misses, delta) / 2))",
    is_of_the_fit=True,
)
