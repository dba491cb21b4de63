"""Settings with every "automatic" decided."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Vector
from ..errors import InputError
from ..i18n import _, listing
from .convergence import epochs_needed
from .optimizers import OPTIMIZERS, Conjugate, Momentum, Newton, Optimizer, StepScales, rounded
from .problem import Problem
from .settings import Settings

TOO_MANY_EPOCHS = 100_000
"""Automatic settings turn to conjugate gradients where plain descent would need more epochs than this."""
TOO_MANY_EPOCHS_WITH_TERMS = 2000
"""The same, with powers or other terms. They resemble their columns, which is no fault of the table's to be shown."""
_MOST_EPOCHS, _MOST_MULTIPLICATIONS = 1_000_000, 20_000_000_000
"""A run "until converged" gives up after some seconds' work."""
_MOST_CONJUGATE_EPOCHS, _MOST_NEWTON_EPOCHS = 20_000, 300
_MOST_LASSO_EPOCHS = 20_000
"""Where each reads the rows. No faster optimiser takes the lasso, so the exact solution soon has to stand in."""
_WATCHED_MULTIPLICATIONS = 300_000_000
"""Where an epoch reads the rows, plain descent is chosen only if it is over within this many: a quarter of a second."""
_MOST_BATCH_EPOCHS, _MOST_BATCH_UPDATES, _FEWEST_BATCH_EPOCHS = 20_000, 1_000_000, 12
_SLOWEST_PACE = 0.2
"""The most of the way to the optimum that one step may go, so that even an easy table has something to watch."""
_RANDOM_START = 0.01
"""The size of the random starting weights."""
_LARGEST_LOSS, _LARGEST_GRADIENT = 1e280, 1e140
"""Beyond these, the first steps would overflow."""


@dataclass(frozen=True)
class Tuning:
    """What the automatic settings came to. Typed in, these values give the same run."""

    optimizer: str
    learning_rate: float
    momentum: float | None = None
    epsilon: float | None = None
    start: tuple[float, ...] | None = field(default=None, compare=False)
    """In place of a random one, on a large table."""

    def applied_to(self, settings: Settings) -> Settings:
        """Values that a typed rate would get anyway are left as they were."""
        usual = OPTIMIZERS[self.optimizer]()
        settings = replace(settings, learning_rate=self.learning_rate, start=self.start or settings.start)
        if self.optimizer != (settings.optimizer or "gd"):
            settings = replace(settings, optimizer=self.optimizer, momentum=None)
        if self.momentum != getattr(usual, "beta", None):
            settings = replace(settings, momentum=self.momentum)
        if self.epsilon != getattr(usual, "epsilon", None):
            settings = replace(settings, epsilon=self.epsilon)
        return settings


@dataclass(frozen=True, eq=False)
class Plan:
    problem: Problem
    optimizer: Optimizer
    rate: float
    decay: float
    batch_size: int | None
    """None for all rows."""
    seed: int
    start: Vector
    stable_limit: float | None
    """The rate above which it diverges, if its optimiser has one."""

    def rate_at(self, epoch: int) -> float:
        """ηₖ = η / (1 + decay·k)"""
        return self.rate / (1 + self.decay * epoch)

    @property
    def updates_per_epoch(self) -> int:
        return _updates(self.problem, self.batch_size)

    @cached_property
    def needed(self) -> int | None:
        """The epochs until it has converged, if foreseeable: exactly under squared error, and else roughly."""
        return epochs_needed(self.problem, self.optimizer, self.rate, self.start) if self.can_be_foreseen else None

    @property
    def is_unstable(self) -> bool:
        """Whether the rate is above the limit, and no decay will bring it below in time."""
        return self.stable_limit is not None and self.rate_at(TOO_MANY_EPOCHS) >= self.stable_limit

    @property
    def comes_to_rest(self) -> bool:
        steepest = float(self.problem.curvature[0][0])
        return self.batch_size is None and self.optimizer.comes_to_rest(self.rate, steepest)

    @property
    def tuning(self) -> Tuning:
        name = next(name for name, rule in OPTIMIZERS.items() if type(self.optimizer) is rule)
        beta, epsilon = getattr(self.optimizer, "beta", None), getattr(self.optimizer, "epsilon", None)
        return Tuning(name, self.rate, beta, epsilon, tuple(self.start.tolist()) if self.starts_from_a_sample else None)

    @property
    def starts_from_a_sample(self) -> bool:
        return self.problem.sample_start is not None and np.array_equal(self.start, self.problem.sample_start)

    @property
    def can_be_foreseen(self) -> bool:
        """Whether `needed` is known. If it is None all the same, the run would never converge."""
        is_steady = self.stable_limit is not None and not self.is_noisy and not self.decay
        return is_steady and self.problem.optimum.exists and not self.problem.settings.lasso

    def takes_the_steps_of(self, other: Plan) -> bool:
        """Whether the two make the same run, given the same numbers."""
        same_rule = (self.tuning, self.decay, self.batch_size) == (other.tuning, other.decay, other.batch_size)
        same_batches = self.batch_size is None or self.seed == other.seed
        return same_rule and same_batches and np.array_equal(self.start, other.start)

    @property
    def is_noisy(self) -> bool:
        """Whether it may hover about the optimum for ever."""
        return self.batch_size is not None or (self.stable_limit is None and self.optimizer.takes_rate)

    @property
    def cap(self) -> int:
        """Where a run "until converged" gives up: after some seconds' work, or sooner if it has no hope."""
        if self.batch_size is not None:
            return max(_FEWEST_BATCH_EPOCHS, min(_MOST_BATCH_EPOCHS, _MOST_BATCH_UPDATES // self.updates_per_epoch))
        most = _most_epochs(self.problem)
        if isinstance(self.optimizer, Newton):
            return _MOST_NEWTON_EPOCHS
        if not self.problem.optimum.exists:
            return min(most, TOO_MANY_EPOCHS_WITH_TERMS)
        if not self.optimizer.takes_rate:
            return min(most, _MOST_CONJUGATE_EPOCHS)
        if self.problem.settings.lasso and not self.problem.is_least_squares:
            return min(most, _MOST_LASSO_EPOCHS)
        return most if self.needed is not None and self.needed <= most else min(most, TOO_MANY_EPOCHS)


def make_plan(problem: Problem, settings: Settings) -> Plan:
    batch_size = settings.batch_size if (settings.batch_size or math.inf) < problem.rows else None
    optimizer, rate = OPTIMIZERS[settings.optimizer or "gd"](), settings.learning_rate
    start = _start(problem, settings)
    if reason := why_unsuitable(type(optimizer), problem, batch_size):
        raise InputError(reason)
    if rate is None or not optimizer.takes_rate:
        optimizer, rate = _tuned(optimizer, problem, settings, batch_size, start)
    is_automatic = settings.optimizer is None and settings.start == "random"
    if is_automatic and isinstance(optimizer, Newton) and problem.sample_start is not None:
        start = problem.sample_start
    if settings.momentum is not None and takes_momentum(settings.optimizer):
        optimizer = replace(optimizer, beta=settings.momentum)  # type: ignore[call-arg]
    if settings.epsilon is not None and takes_epsilon(settings.optimizer):
        optimizer = replace(optimizer, epsilon=settings.epsilon)  # type: ignore[call-arg]
    limit = optimizer.stable_limit(float(problem.curvature[0][0]))
    plan = Plan(problem, optimizer, rate, settings.decay, batch_size, settings.seed, start, limit)
    _check_first_step(plan)
    return plan


def _tuned(
    optimizer: Optimizer, problem: Problem, settings: Settings, batch_size: int | None, start: Vector
) -> tuple[Optimizer, float]:
    """The automatic learning rate. If the optimiser is automatic too, plain descent gives way where it is too slow."""
    scales = _step_scales(problem, batch_size, start)
    if settings.optimizer is None and batch_size is None and not (settings.decay or settings.lasso):
        plain = epochs_needed(problem, optimizer, scales.safe_rate, start) if problem.optimum.exists else None
        if plain is None or plain > _most_plain_epochs(problem):
            optimizer = Conjugate() if problem.is_least_squares else Newton()
    if batch_size and isinstance(optimizer, Momentum):
        # Momentum adds up the noise of the batches, so its steps must be shorter in proportion.
        beta = optimizer.beta if settings.momentum is None else settings.momentum
        return optimizer, rounded(scales.safe_rate * (1 - beta))
    return optimizer.tuned(scales)


def _most_plain_epochs(problem: Problem) -> int:
    if not problem.is_least_squares:
        return min(TOO_MANY_EPOCHS_WITH_TERMS, _WATCHED_MULTIPLICATIONS // problem.objective.cost)
    has_terms = problem.dataset.has_terms or problem.settings.degree > 1
    return min(TOO_MANY_EPOCHS_WITH_TERMS if has_terms else TOO_MANY_EPOCHS, _most_epochs(problem))


def why_unsuitable(optimizer: type[Optimizer], problem: Problem, batch_size: int | None) -> str:
    if batch_size and not optimizer.takes_rate:
        return _("This optimiser needs all the rows in each step. Clear the batch size.")
    if optimizer.needs_squared_error and not problem.is_least_squares:
        return _("Conjugate gradients need squared error. Choose another optimiser.")
    if problem.settings.lasso and not optimizer.takes_lasso:
        return _("Only plain descent can set weights to exactly 0, as the lasso does. Choose it, or clear the lasso.")
    return ""


def takes_rate(optimizer: str | None) -> bool:
    return OPTIMIZERS[optimizer or "gd"].takes_rate


def takes_momentum(optimizer: str | None) -> bool:
    return hasattr(OPTIMIZERS[optimizer or "gd"], "beta")


def takes_epsilon(optimizer: str | None) -> bool:
    return hasattr(OPTIMIZERS[optimizer or "gd"], "epsilon")


def _check_first_step(plan: Plan) -> None:
    """Refuse numbers that would overflow. Unstandardised, a gradient is a product of two columns' sizes."""
    if plan.problem.settings.standardise or plan.stable_limit is not None or not plan.optimizer.takes_rate:
        return
    steepest_slope = np.abs(plan.problem.sketch.gradient(plan.start)).max()
    if not (steepest_slope < _LARGEST_GRADIENT and 1e-300 <= getattr(plan.optimizer, "epsilon", 1) <= 1e300):
        raise InputError(
            _("The numbers are too large or too small for {optimizer} as they are. Turn standardising on.").format(
                optimizer=_(plan.optimizer.title)
            )
        )


def _step_scales(problem: Problem, batch_size: int | None, start: Vector) -> StepScales:
    """A step of 1 / curvature goes straight to the bottom along the steepest axis, and no further."""
    steepest, flattest = problem.curvature[0][[0, -1]].tolist()
    if not problem.is_least_squares:  # Its loss may curve more sharply on the way than at the end.
        steepest = max(steepest, float(np.linalg.matrix_norm(problem.sketch.hessian_root(start), ord=2)) ** 2)
    if batch_size is not None:
        # One batch can curve far more sharply than the whole table, by up to its longest row.
        rows = problem.over_rows
        curvatures = np.maximum(*(problem.loss.newton_weight(rows.x @ at, rows.y) for at in (start, problem.best)))
        if rows.row_weights is not None:
            curvatures *= rows.row_weights
        steepest = 2 * (steepest + float((curvatures * np.vecdot(rows.x, rows.x)).max()) / batch_size)
    pace = _SLOWEST_PACE if batch_size is None else 1 / _updates(problem, batch_size)
    reach = problem.sizes.magnitude * np.median(problem.scaling.scales / problem.standard.scales)
    return StepScales(rounded(min(1 / steepest, pace / flattest)), flattest, float(reach))


def _start(problem: Problem, settings: Settings) -> Vector:
    start = np.zeros(problem.size)
    if settings.start == "random":
        weights = len(problem.dataset.features)
        start[:weights] = np.random.RandomState(settings.seed).randn(weights) * _RANDOM_START
    elif settings.start != "zeros":
        if len(settings.start) != problem.size:
            raise InputError(
                _("The start needs {count} numbers, one each for: {names}.").format(
                    count=problem.size, names=listing(problem.trained_names)
                )
            )
        start[:] = settings.start
    with np.errstate(all="ignore"):
        if not problem.sketch.value(start) < _LARGEST_LOSS:
            raise InputError(_("The starting parameters are too large. Start nearer to zero."))
    return start


def _updates(problem: Problem, batch_size: int | None) -> int:
    return 1 if batch_size is None else math.ceil(problem.rows / batch_size)


def _most_epochs(problem: Problem) -> int:
    most = _MOST_EPOCHS if problem.is_least_squares else TOO_MANY_EPOCHS
    return min(most, max(_FEWEST_BATCH_EPOCHS, _MOST_MULTIPLICATIONS // problem.objective.cost))
