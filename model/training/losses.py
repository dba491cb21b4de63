"""What it costs to get one row wrong. To add a loss, write a class and name it in LOSSES.

A row's total is the sum of its features times their weights, plus the bias. The loss's link turns that into the
prediction ŷ; under squared error the two are the same. Each method takes many rows at once.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ..arrays import Matrix, Vector
from ..data.terms.expression import Node, Number, Symbol, call
from ..data.terms.links import IDENTITY, Link, Logarithm, Logit
from ..i18n import N_, _
from .metrics import ACCURACY, AUC, DEVIANCE, HUBER_LOSS, LOG_LOSS, MAE, MSE, R2, RMSE, Metric

TOTAL, Y_HAT, Y, ERROR = Symbol("total"), Symbol("y_hat"), Symbol("y"), Symbol("error")
DELTA = Symbol("delta")

_LARGEST_EXPONENT = 700
"""exp of any more would overflow."""
_HUBERS_CONSTANT = 1.345
"""In standard deviations. With it, Huber's fit to normal errors is 95% as precise as least squares."""
_MEDIAN_OF_A_NORMAL_ERROR = 0.6744897501960817
_NO_SCALE = 1e-5
"""Of the spread of the target's values. A smaller δ is on its way to 0."""
_MIN_VARIANCE = 1e-300
"""A probability that is rounded to 1 has a variance of 0."""


@dataclass(frozen=True)
class Line:
    """One row's arithmetic in one step. This epoch shows it as mathematics and with numbers, and the script runs it."""

    about: str
    """An untranslated sentence."""
    formula: Node
    """Made of TOTAL, Y_HAT, Y, the loss's constants and, once that is known, ERROR."""


class Loss(ABC):
    name: ClassVar[str]
    """As flags and files have it."""
    title: ClassVar[str]
    hint: ClassVar[str]
    """What it is for, in an untranslated sentence."""
    about: ClassVar[str]
    """What J is, likewise."""
    regression: ClassVar[str] = N_("Linear regression")
    """What a fit under this loss is called."""
    link: ClassVar[Link] = IDENTITY
    ratio: ClassVar[str] = ""
    """What exp of a coefficient is called, if that means anything."""
    why_no_optimum: ClassVar[str] = N_("some predictions get better the further they go")
    """The end of a sentence that says why J may fall for ever."""
    metrics: ClassVar[tuple[Metric, ...]]
    """The first is the score by which runs are compared: the mean of `value_line`."""
    on_new_rows: ClassVar[Metric] = RMSE
    """What cross-validation measures, to choose terms and penalties by."""
    error_line: ClassVar[Line]
    """`derivative`, written out."""
    value_line: ClassVar[Line]
    """`value` times the `divisor`, written out."""
    curvature_formula: ClassVar[Node]
    """`newton_weight`, written out."""
    divisor: ClassVar[int] = 1
    is_robust: ClassVar[bool] = False
    """Whether it sets its own constants from the errors, so as to discount outliers."""

    @abstractmethod
    def value(self, totals: Matrix, y: Vector) -> Matrix:
        """Each row's loss. It must be convex in the total, and 0 for a perfect prediction."""

    @abstractmethod
    def derivative(self, totals: Vector, y: Vector) -> Vector:
        """Each row's error e: how fast its loss rises with its total."""

    @abstractmethod
    def curvature(self, totals: Vector, y: Vector) -> Vector:
        """How fast each row's error rises with its total."""

    def why_unsuitable(self, y: Vector) -> str:
        """Why it cannot be fitted to these values of the target, in a sentence. Empty if it can."""
        return ""

    # A loss need not change what follows.

    @property
    def score(self) -> Metric:
        return self.metrics[0]

    @property
    def is_likelihood(self) -> bool:
        """Whether it is the negative log-likelihood of a generalised linear model with a nonlinear link."""
        return not self.link.is_identity

    @property
    def constants(self) -> dict[Symbol, float]:
        return {}

    def newton_weight(self, totals: Vector, y: Vector) -> Vector:
        """The curvature that Newton's method assumes for each row. It must be above 0."""
        return self.curvature(totals, y)

    def all_three(self, totals: Vector, y: Vector) -> tuple[Vector, Vector, Vector]:
        """`value`, `derivative` and `newton_weight`, for a loss that can share work among them on a large table."""
        return self.value(totals, y), self.derivative(totals, y), self.newton_weight(totals, y)

    def rescaled(self, totals: Vector, y: Vector) -> Self:
        """With its constants set to suit these errors, if it `is_robust`."""
        return self

    def dispersion(self, totals: Vector, y: Vector, weights: Vector | float, freedom: int) -> float:
        """Estimate the variance that standard errors are scaled by, from the errors at the optimum."""
        errors, curvatures = self.derivative(totals, y), self.curvature(totals, y)
        return float(np.sum(weights * errors**2) / freedom / np.average(curvatures, weights=weights * np.ones(len(y))))

    def implies_unit_dispersion(self, y: Vector) -> bool:
        """Return whether the distribution of `y` has no scale parameter, so that its dispersion should be 1."""
        return False


class _UnitDispersionLoss(Loss):
    """The loss of a distribution whose mean fixes its variance. With the canonical link, that is the curvature."""

    def dispersion(self, totals: Vector, y: Vector, weights: Vector | float, freedom: int) -> float:
        """Return Pearson's χ² per degree of freedom."""
        variances = np.maximum(self.curvature(totals, y), _MIN_VARIANCE)
        return float(np.sum(weights * self.derivative(totals, y) ** 2 / variances)) / freedom


class SquaredError(Loss):
    name = "squared"
    title = N_("Squared error")
    hint = N_("For a quantity. It predicts the mean.")
    about = N_("The loss that training lowers: half of the MSE.")
    metrics = (MSE, RMSE, MAE, R2)
    error_line = Line(N_("How far each prediction is from the actual value."), call("-", Y_HAT, Y))
    value_line = Line(N_("Square the errors, average them, and halve the result."), call("^", ERROR, 2))
    curvature_formula = Number(1)
    divisor = 2

    def value(self, totals: Matrix, y: Vector) -> Matrix:
        """(ŷ − y)² / 2. The half cancels the 2 that the derivative brings down."""
        return (totals - y) ** 2 / 2

    def derivative(self, totals: Vector, y: Vector) -> Vector:
        """e = ŷ − y"""
        return totals - y

    def curvature(self, totals: Vector, y: Vector) -> Vector:
        """1 everywhere, so J is a bowl of the same shape wherever one stands."""
        return np.ones_like(totals)


@dataclass(frozen=True)
class Huber(Loss):
    """Squared error for errors up to δ, and a straight line beyond, so that no row can pull harder than δ."""

    delta: float = math.inf

    name = "huber"
    title = N_("Huber")
    hint = N_("For a quantity with outliers. Rows that lie far off count for less.")
    about = N_("The loss that training lowers: half of a small error's square, and only in proportion for a large one.")
    regression = N_("Robust regression")
    metrics = (HUBER_LOSS, MAE, RMSE)
    on_new_rows = MAE
    error_line = Line(
        N_("How far each prediction is from the actual value, but no further than δ. The errors' median size sets δ."),
        call("min", call("max", call("-", Y_HAT, Y), call("negative", DELTA)), DELTA),
    )
    value_line = Line(
        N_("A row within δ costs half of its squared error. Beyond δ the cost rises in a straight line."),
        call("*", ERROR, call("-", call("-", Y_HAT, Y), call("/", ERROR, 2))),
    )
    curvature_formula = call("/", DELTA, call("max", call("abs", call("-", Y_HAT, Y)), DELTA))
    is_robust = True

    def value(self, totals: Matrix, y: Vector) -> Matrix:
        """e·(ŷ − y − e/2), which is e²/2 within δ."""
        errors = self.derivative(totals, y)
        return errors * (totals - y - errors / 2)

    def derivative(self, totals: Vector, y: Vector) -> Vector:
        """e = ŷ − y, clipped to ±δ"""
        return np.clip(totals - y, -self.delta, self.delta)

    def curvature(self, totals: Vector, y: Vector) -> Vector:
        return (np.abs(totals - y) <= self.delta).astype(np.float64)

    @property
    def constants(self) -> dict[Symbol, float]:
        return {DELTA: self.delta}

    def newton_weight(self, totals: Vector, y: Vector) -> Vector:
        """δ / |ŷ − y| beyond δ, where the true curvature of 0 would give a step without end."""
        return 1 / np.maximum(np.abs(totals - y) / self.delta, 1)

    def why_unsuitable(self, y: Vector) -> str:
        if math.isinf(self.delta) or self.delta > _NO_SCALE * np.median(np.abs(np.unique(y) - np.median(y))):
            return ""
        return _(
            "Most rows fit exactly, so Huber's loss cannot tell how large a usual error is. "
            "Use squared error, and leave out any rows that are wrong."
        )

    def rescaled(self, totals: Vector, y: Vector) -> Self:
        """δ follows the median error, which outliers cannot move. Most rows may fit exactly, so it has a floor."""
        deviation = float(np.median(np.abs(totals - y))) / _MEDIAN_OF_A_NORMAL_ERROR
        return type(self)(max(_HUBERS_CONSTANT * deviation, 1e-9 * float(y.std())))

    def dispersion(self, totals: Vector, y: Vector, weights: Vector | float, freedom: int) -> float:
        """With Huber's correction for the number of parameters (1981), which statsmodels calls H1."""
        inside = float(self.curvature(totals, y).mean())
        correction = 1 + (len(y) - freedom) / len(y) * (1 - inside) / inside
        return correction**2 * float(np.sum(self.derivative(totals, y) ** 2)) / freedom / inside**2


class Logistic(_UnitDispersionLoss):
    """Minus the logarithm of the probability that was given to what happened. y is 1 for yes and 0 for no."""

    name = "logistic"
    title = N_("Logistic")
    hint = N_("For yes or no. It predicts the probability of yes.")
    about = N_("The loss that training lowers: the log loss.")
    regression = N_("Logistic regression")
    link = Logit()
    ratio = N_("Odds ratio")
    why_no_optimum = N_("yes and no can be told apart without fail, in all rows or in some")
    metrics = (LOG_LOSS, ACCURACY, AUC)
    on_new_rows = LOG_LOSS
    error_line = Line(N_("How far each probability is from what happened: 1 for yes, 0 for no."), call("-", Y_HAT, Y))
    value_line = Line(
        N_("A row costs −ln ŷ for a yes, and −ln(1 − ŷ) for a no. Both are −ln(1 − |e|). Average these."),
        call("negative", call("log", call("-", 1, call("abs", ERROR)))),
    )
    curvature_formula = call("*", Y_HAT, call("-", 1, Y_HAT))

    def value(self, totals: Matrix, y: Vector) -> Matrix:
        """−log ŷ for a yes and −log(1 − ŷ) for a no, worked out from the total so that neither is ever log 0."""
        return np.asarray(np.maximum(totals, 0) - y * totals + np.log1p(np.exp(-np.abs(totals))))

    def derivative(self, totals: Vector, y: Vector) -> Vector:
        """e = ŷ − y, just as under squared error"""
        return self.link.inverse(totals) - y

    def curvature(self, totals: Vector, y: Vector) -> Vector:
        """ŷ(1 − ŷ)"""
        probabilities = self.link.inverse(totals)
        return probabilities * (1 - probabilities)

    def why_unsuitable(self, y: Vector) -> str:
        if np.all((y == 0) | (y == 1)):
            return ""
        if y.min() >= 0 and y.max() <= 1:
            return _("The target holds proportions. For the logistic loss, give the number of trials as row weights.")
        return _("The logistic loss needs a target with two values, such as yes and no. Try one like price>100.")

    def all_three(self, totals: Vector, y: Vector) -> tuple[Vector, Vector, Vector]:
        totals = np.maximum(totals, -_LARGEST_EXPONENT)
        odds_against = np.exp(-totals)
        probabilities = 1 / (1 + odds_against)
        return (1 - y) * totals - np.log(probabilities), probabilities - y, odds_against * probabilities * probabilities

    def implies_unit_dispersion(self, y: Vector) -> bool:
        return True


class Binomial(Logistic):
    """The logistic loss for k successes out of n trials: y is k / n, and the row's weight is n."""

    error_line = Line(N_("How far each probability is from the observed proportion."), call("-", Y_HAT, Y))
    value_line = Line(
        N_("A success costs −ln ŷ, and a failure −ln(1 − ŷ). Average these over the trials."),
        call(
            "negative",
            call("+", call("*", Y, call("log", Y_HAT)), call("*", call("-", 1, Y), call("log", call("-", 1, Y_HAT)))),
        ),
    )

    def why_unsuitable(self, y: Vector) -> str:
        if y.min() >= 0 and y.max() <= 1:
            return ""
        return _("The logistic loss needs a target with two values, or proportions from 0 to 1 such as dead/tested.")


class Poisson(_UnitDispersionLoss):
    """Half of the deviance of a count: how much less likely it is under the prediction than under itself."""

    name = "poisson"
    title = N_("Poisson")
    hint = N_("For counts. It predicts the mean count, which is never below zero.")
    about = N_("The loss that training lowers: half of the deviance.")
    regression = N_("Poisson regression")
    link = Logarithm()
    ratio = N_("Rate ratio")
    why_no_optimum = N_("the count is 0 in all the rows of some kind")
    metrics = (DEVIANCE, RMSE, MAE)
    error_line = Line(N_("How far each prediction is from the actual value."), call("-", Y_HAT, Y))
    value_line = Line(
        N_("Work out each row's deviance, average them, and halve the result. A count of 0 has only the first part."),
        call("*", 2, call("+", ERROR, call("*", Y, call("log", call("/", call("+", Y, call("=", Y, 0)), Y_HAT))))),
    )
    curvature_formula = Y_HAT
    divisor = 2

    def value(self, totals: Matrix, y: Vector) -> Matrix:
        """ŷ − y + y·log(y / ŷ)"""
        return np.exp(totals) - y + y * (np.log(y + (y == 0)) - totals)

    def derivative(self, totals: Vector, y: Vector) -> Vector:
        """e = ŷ − y"""
        return np.exp(totals) - y

    def curvature(self, totals: Vector, y: Vector) -> Vector:
        """ŷ"""
        return np.exp(totals)

    def why_unsuitable(self, y: Vector) -> str:
        return _("The Poisson loss is for counts, and this target goes below zero.") if y.min() < 0 else ""

    def implies_unit_dispersion(self, y: Vector) -> bool:
        """Values that are not integers have an arbitrary unit."""
        return not np.any(y % 1)


LOSSES: dict[str, Loss] = {loss.name: loss for loss in (SquaredError(), Huber(), Logistic(), Poisson())}
