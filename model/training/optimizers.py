"""The rules that turn a gradient into a step. To add one, write a class and name it in OPTIMIZERS.

A rule keeps nothing itself. It takes a state, which is the parameters (the weights w, then the bias b) followed by
whatever it remembers, and returns the next state; so any epoch can be replayed.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from ..arrays import Matrix, Vector
from ..i18n import N_
from .least_squares import LeastSquares
from .objective import Objective
lazy from . import newton

type State = tuple[Vector, ...]


@dataclass(frozen=True)
class StepScales:
    """What the shape of the loss says about step sizes. Automatic settings are chosen from it."""

    safe_rate: float
    """A rate at which plain descent neither overshoots nor is over in a blink."""
    flattest: float
    """The smallest curvature of the loss."""
    reach: float
    """About how far a parameter has to travel."""


@dataclass(frozen=True)
class Optimizer(ABC):
    title: ClassVar[str]
    memory: ClassVar[tuple[str, ...]] = ()
    """The symbols of what the rule remembers for each parameter."""
    takes_rate: ClassVar[bool] = True
    """If not, it finds the length of each step itself, which takes all the rows."""
    takes_lasso: ClassVar[bool] = False
    needs_squared_error: ClassVar[bool] = False
    about: ClassVar[str] = N_("Move each parameter against its gradient g; η is the learning rate.")
    lines: ClassVar[tuple[tuple[str, str], ...]]
    """Each line of the rule twice: as a book has it, and with places such as "{w} − {rate} × {g} = {new_w}".

    A place names w, g, rate, t, a field of the rule or a symbol in its memory; with new_ before it, after the step.
    The window fills the places with numbers, and the exported script with names. What holds for w holds for b too.
    """

    @abstractmethod
    def step(self, state: State, gradient: Vector, rate: float, t: int, batch: Objective) -> State:
        """The next state. `t` counts updates from 1, and `batch` is what gave the gradient."""

    def scalars(self, state: State, gradient: Vector, batch: Objective) -> dict[str, float]:
        """The numbers that a step works out once for all parameters, by their places in `lines`."""
        return {}

    def tuned(self, scales: StepScales) -> tuple[Self, float]:
        """The automatic form of this rule, and its learning rate."""
        return self, scales.safe_rate

    def stable_limit(self, steepest: float) -> float | None:
        """The rate above which it diverges. Only rules that are linear in the gradient have one."""
        return None

    def comes_to_rest(self, rate: float, steepest: float) -> bool:
        """Whether full-batch steps die away near the optimum. If not, the rule hovers about it or diverges."""
        limit = self.stable_limit(steepest)
        return limit is not None and rate < limit

    def begin(self, parameters: Vector, batch: Objective) -> State:
        """The state at epoch 0, with nothing remembered yet."""
        return (parameters, *(np.zeros_like(parameters) for _symbol in self.memory))

    def gradient(self, state: State, batch: Objective) -> Vector:
        return batch.gradient(state[0])


@dataclass(frozen=True)
class Plain(Optimizer):
    title = N_("Plain descent")
    takes_lasso = True
    lines = (("w ← w − η·g", "{w} − {rate} × {g} = {new_w}"),)

    def step(self, state: State, gradient: Vector, rate: float, t: int, batch: Objective) -> State:
        """w ← w − η·∇J, and then towards 0 if there is a lasso penalty"""
        return (batch.shrunk(state[0] - rate * gradient, rate),)

    def stable_limit(self, steepest: float) -> float:
        return 2 / steepest


@dataclass(frozen=True)
class Momentum(Optimizer):
    beta: float = 0.9

    title = N_("Momentum")
    memory = ("v",)
    lines: ClassVar[tuple[tuple[str, str], ...]] = (
        ("v ← β·v + g", "{beta} × {v} + {g} = {new_v}"),
        ("w ← w − η·v", "{w} − {rate} × {new_v} = {new_w}"),
    )

    def step(self, state: State, gradient: Vector, rate: float, t: int, batch: Objective) -> State:
        parameters, velocity = state
        velocity = self.beta * velocity + gradient
        return parameters - rate * velocity, velocity

    def tuned(self, scales: StepScales) -> tuple[Self, float]:
        """Just enough friction that the flattest direction does not swing past the bottom."""
        friction = 1 - (1 - math.sqrt(scales.safe_rate * scales.flattest)) ** 2
        return replace(self, beta=min(0.999999, round(1 - rounded(friction), 12))), scales.safe_rate

    def stable_limit(self, steepest: float) -> float:
        return 2 * (1 + self.beta) / steepest


@dataclass(frozen=True)
class Nesterov(Momentum):
    title = N_("Nesterov")
    lines = (
        ("v ← β·v + g", "{beta} × {v} + {g} = {new_v}"),
        ("w ← w − η·(g + β·v)", "{w} − {rate} × ({g} + {beta} × {new_v}) = {new_w}"),
    )

    def step(self, state: State, gradient: Vector, rate: float, t: int, batch: Objective) -> State:
        parameters, velocity = state
        velocity = self.beta * velocity + gradient
        return parameters - rate * (gradient + self.beta * velocity), velocity

    def stable_limit(self, steepest: float) -> float:
        return 2 * (1 + self.beta) / (1 + 2 * self.beta) / steepest


@dataclass(frozen=True)
class RMSProp(Optimizer):
    rho: float = 0.9
    epsilon: float = 1e-8

    title = N_("RMSProp")
    memory = ("s",)
    lines = (
        ("s ← ρ·s + (1 − ρ)·g²", "{rho} × {s} + (1 − {rho}) × {g}² = {new_s}"),
        ("w ← w − η·g / (√s + ε)", "{w} − {rate} × {g} / (√({new_s}) + {epsilon}) = {new_w}"),
    )

    def step(self, state: State, gradient: Vector, rate: float, t: int, batch: Objective) -> State:
        parameters, square = state
        square = self.rho * square + (1 - self.rho) * gradient**2
        return parameters - rate * gradient / (np.sqrt(square) + self.epsilon), square

    def tuned(self, scales: StepScales) -> tuple[Self, float]:
        """With a tiny ε the steps never shrink. With this one they end as those of safe plain descent, and settle."""
        rate = rounded(scales.reach / 10)
        return replace(self, epsilon=rounded(rate / scales.safe_rate / 1.5)), rate

    def comes_to_rest(self, rate: float, steepest: float) -> bool:
        """Once √s is small beside ε, this is plain descent at the rate η / ε."""
        return rate / self.epsilon < 2 / steepest


@dataclass(frozen=True)
class Adam(Optimizer):
    beta: float = 0.9
    rho: float = 0.999
    epsilon: float = 1e-8

    title = N_("Adam")
    memory = ("m", "s")
    lines = (
        ("m ← β·m + (1 − β)·g", "{beta} × {m} + (1 − {beta}) × {g} = {new_m}"),
        ("s ← ρ·s + (1 − ρ)·g²", "{rho} × {s} + (1 − {rho}) × {g}² = {new_s}"),
        (
            "w ← w − η·(m / (1 − βᵗ)) / (√(s / (1 − ρᵗ)) + ε)",
            "{w} − {rate} × ({new_m} / (1 − {beta}^{t})) / (√({new_s} / (1 − {rho}^{t})) + {epsilon}) = {new_w}",
        ),
    )

    def step(self, state: State, gradient: Vector, rate: float, t: int, batch: Objective) -> State:
        parameters, mean, square = state
        mean = self.beta * mean + (1 - self.beta) * gradient
        square = self.rho * square + (1 - self.rho) * gradient**2
        direction = mean / (1 - self.beta**t) / (np.sqrt(square / (1 - self.rho**t)) + self.epsilon)
        return parameters - rate * direction, mean, square

    def tuned(self, scales: StepScales) -> tuple[Self, float]:
        """As for RMSProp, but the running mean of the gradient keeps steps ten times as long stable."""
        rate = rounded(scales.reach / 10)
        return replace(self, epsilon=rounded(rate / scales.safe_rate / 10)), rate

    def comes_to_rest(self, rate: float, steepest: float) -> bool:
        """Once √s is small beside ε, this is momentum at the rate (1 − β)·η / ε."""
        return (1 - self.beta) * rate / self.epsilon < 2 * (1 + self.beta) / steepest


@dataclass(frozen=True)
class Conjugate(Optimizer):
    """The best step along a direction that remembers the last, and so does not undo it. The loss cannot rise.

    The errors are moved along with the parameters, as the last part of the state. Worked out afresh, their rounding
    would swamp the gradient along a flat valley.
    """

    title = N_("Conjugate gradients")
    memory = ("d", "p")
    """The direction, and the previous gradient."""
    takes_rate = False
    needs_squared_error = True
    about = N_(
        "Go along d as far as the loss falls. p is the last gradient, H the curvature; · sums over all parameters."
    )
    lines = (
        ("β = g·g / p·p", "{now} / {before} = {beta}"),
        ("d ← β·d − g", "{beta} × {d} − {g} = {new_d}"),
        ("η = −g·d / dᵀHd", "−{slope} / {curvature} = {eta}"),
        ("w ← w + η·d", "{w} + {eta} × {new_d} = {new_w}"),
    )

    def begin(self, parameters: Vector, batch: Objective) -> State:
        x, y = _fewest_rows(batch)
        return (*super().begin(parameters, batch), x @ parameters - y)

    def gradient(self, state: State, batch: Objective) -> Vector:
        gradient: Vector = state[-1].dot(_fewest_rows(batch)[0])
        return gradient

    def step(self, state: State, gradient: Vector, rate: float, t: int, batch: Objective) -> State:
        parameters, direction, _previous, errors = state
        found = self.scalars(state, gradient, batch)
        direction = found["beta"] * direction - gradient
        step = found["eta"] * direction
        return parameters + step, direction, gradient, errors + _fewest_rows(batch)[0].dot(step)

    def scalars(self, state: State, gradient: Vector, batch: Objective) -> dict[str, float]:
        """Along a line the loss is a parabola, and η is the way to its bottom. The first step has no β."""
        _parameters, direction, previous, _errors = state
        now, before = gradient.dot(gradient), previous.dot(previous)
        beta = _ratio(now, before)
        direction = beta * direction - gradient
        change = _fewest_rows(batch)[0].dot(direction)
        slope, curvature = gradient.dot(direction), change.dot(change)
        eta = _ratio(-slope, curvature)
        return {"now": now, "before": before, "beta": beta, "slope": slope, "curvature": curvature, "eta": eta}

    def comes_to_rest(self, rate: float, steepest: float) -> bool:
        return True


@dataclass(frozen=True)
class Newton(Optimizer):
    """Straight to the bottom of the bowl that matches the loss here. Under squared error one step is enough."""

    title = N_("Newton's method")
    memory = ("d",)
    takes_rate = False
    about = N_("Divide the gradient by the curvature H to get the step d. η is 1, or is halved until the loss falls.")
    lines = (
        ("d = H⁻¹·g", "{inverse_times_g} = {new_d}"),
        ("w ← w − η·d", "{w} − {eta} × {new_d} = {new_w}"),
    )

    def step(self, state: State, gradient: Vector, rate: float, t: int, batch: Objective) -> State:
        parameters = state[0]
        direction = newton.direction(batch, parameters, batch.hessian_root(parameters))
        return parameters - newton.step_length(batch, parameters, direction) * direction, direction

    def begin(self, parameters: Vector, batch: Objective) -> State:
        batch.read_ahead(parameters)
        return super().begin(parameters, batch)

    def scalars(self, state: State, gradient: Vector, batch: Objective) -> dict[str, float]:
        direction = newton.direction(batch, state[0], batch.hessian_root(state[0]))
        return {"eta": newton.step_length(batch, state[0], direction)}

    def comes_to_rest(self, rate: float, steepest: float) -> bool:
        return True


OPTIMIZERS: dict[str, type[Optimizer]] = {
    "gd": Plain,
    "momentum": Momentum,
    "nesterov": Nesterov,
    "rmsprop": RMSProp,
    "adam": Adam,
    "conjugate": Conjugate,
    "newton": Newton,
}


def _fewest_rows(batch: Objective) -> tuple[Matrix, Vector]:
    assert isinstance(batch, LeastSquares)
    return batch.fewest_rows()


def _ratio(above: float, below: float) -> float:
    """0 where there is nothing left to divide by, or the squares have left the range of a float."""
    return above / below if 1e-290 < below < math.inf and math.isfinite(above) else 0.0


def rounded(value: float) -> float:
    """Two significant digits, so that an automatic setting can be read out and typed back."""
    return float(f"{value:.2g}")
