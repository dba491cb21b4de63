"""The named curves. Each is a·f(x) + c, where f has a constant or two inside it.

Once those inner constants are known the curve is an ordinary term, and a and c are its coefficient and the intercept.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np

from ...arrays import Vector
from ...i18n import N_
from .dose_scale import LINEAR, DoseScale
from .expression import Node, call

type Inner = tuple[float, ...]

_STEP = 1e-4
_FAR_FROM_ZERO = 20
"""In time constants. exp of an x that lies further from 0 would need a coefficient with as many digits."""


@dataclass(frozen=True)
class Constant:
    """A constant that people name, as a weighted sum of the curve's own: a, the inner ones, and c."""

    key: str
    title: str
    """Untranslated."""
    weights: tuple[float, ...]
    unit: str = ""
    """x or y, for that of the variable or the target."""


class Law(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    form: ClassVar[str]
    has_intercept: ClassVar[bool]
    needs_positive_x: ClassVar[bool] = True
    is_dose_response: ClassVar[bool] = False
    """Whether x is a dose, which a table may hold as a logarithm."""

    @abstractmethod
    def shape(self, x: Node, inner: Inner, lowest: float) -> Node:
        """f(x). `lowest` is the least x in the table."""

    @abstractmethod
    def starts(self, x: Vector) -> list[Inner]:
        """Inner constants that cover all that these values could show."""

    @abstractmethod
    def constants(self, a: float, inner: Inner) -> list[Constant]: ...


class Decay(Law):
    name, title, form = "decay", N_("Decay or growth towards a level"), "c + a·exp(±x/τ)"
    has_intercept, needs_positive_x = True, False

    def shape(self, x: Node, inner: Inner, lowest: float) -> Node:
        (tau,) = inner
        if abs(lowest) > _FAR_FROM_ZERO * abs(tau):
            x = call("-", x, lowest) if lowest > 0 else call("+", x, -lowest)
        exponent = call("/", x, abs(tau))
        return call("exp", call("negative", exponent) if tau > 0 else exponent)

    def starts(self, x: Vector) -> list[Inner]:
        shares = (*np.geomspace(0.004, 10, 16), *-np.geomspace(0.04, 10, 10))
        return [(float(share * np.ptp(x)),) for share in shares]

    def constants(self, a: float, inner: Inner) -> list[Constant]:
        halving = Constant("half_life", N_("Half-life"), (0, math.log(2), 0), "x")
        if inner[0] < 0:
            halving = Constant("doubling_time", N_("Doubling time"), (0, -math.log(2), 0), "x")
        return [
            halving,
            Constant("tau", N_("Time constant τ"), (0, math.copysign(1, inner[0]), 0), "x"),
            Constant("c", N_("Level c"), (0, 0, 1), "y"),
            Constant("a", N_("Amplitude a"), (1, 0, 0), "y"),
        ]


class Saturation(Law):
    name, title, form = "saturation", N_("Saturation (Michaelis–Menten)"), "Vmax·x/(Km + x)"
    has_intercept, is_dose_response = False, True

    def shape(self, x: Node, inner: Inner, lowest: float) -> Node:
        return call("/", x, call("+", inner[0], x))

    def starts(self, x: Vector) -> list[Inner]:
        return [(float(half),) for half in np.geomspace(x[x > 0].min() / 5, 5 * x.max(), 15)]

    def constants(self, a: float, inner: Inner) -> list[Constant]:
        return [
            Constant("Vmax", "Vmax", (1, 0, 0), "y"),
            Constant("Km", "Km", (0, 1, 0), "x"),
            Constant("c", N_("Level c"), (0, 0, 1), "y"),
        ]


class Sigmoid(Law):
    name, title, form = "sigmoid", N_("Sigmoid (four parameters)"), "c + a/(1 + (x/EC50)^h)"
    has_intercept, is_dose_response = True, True

    def shape(self, x: Node, inner: Inner, lowest: float) -> Node:
        return call("/", 1, call("+", 1, call("^", call("/", x, inner[0]), inner[1])))

    def starts(self, x: Vector) -> list[Inner]:
        middles = np.quantile(np.unique(x[x > 0]), np.linspace(0, 1, 9)).tolist()
        return list(product(middles, (0.5, 1.0, 2.0, 5.0, 12.0, 40.0)))

    def constants(self, a: float, inner: Inner) -> list[Constant]:
        at_zero, at_the_end = (1, 0, 0, 1), (0, 0, 0, 1)
        return [
            Constant("EC50", "EC50", (0, 1, 0, 0), "x"),
            Constant("h", N_("Hill slope h"), (0, 0, 1, 0)),
            Constant("bottom", N_("Bottom"), at_zero if a < 0 else at_the_end, "y"),
            Constant("top", N_("Top"), at_the_end if a < 0 else at_zero, "y"),
        ]


class Power(Law):
    name, title, form = "power", N_("Power law"), "a·x^p"
    has_intercept = False

    def shape(self, x: Node, inner: Inner, lowest: float) -> Node:
        return call("^", x, inner[0])

    def starts(self, x: Vector) -> list[Inner]:
        signs = (1, -1) if x.min() > 0 else (1,)
        return [(float(sign * power),) for sign in signs for power in np.geomspace(0.05, 8, 12)]

    def constants(self, a: float, inner: Inner) -> list[Constant]:
        return [
            Constant("p", N_("Exponent p"), (0, 1, 0)),
            Constant("a", N_("Factor a"), (1, 0, 0)),
            Constant("c", N_("Level c"), (0, 0, 1), "y"),
        ]


LAWS: dict[str, Law] = {law.name: law for law in (Decay(), Saturation(), Sigmoid(), Power())}


@dataclass(frozen=True, eq=False)
class NamedCurve:
    """A law with the inner constants that fit the training rows best."""

    law: Law
    x: Node
    inner: Inner
    lowest: float
    runs_away: bool
    """Whether the fit only got better as an inner constant went to 0 or to infinity."""
    dose_scale: DoseScale = LINEAR
    """The scale of `x`. The inner constants and `lowest` are doses on every scale."""

    @property
    def dose(self) -> Node:
        """The law's argument: `x`, or its antilogarithm."""
        return self.dose_scale.build_dose_expression(self.x)

    def shape(self, x: Node) -> Node:
        return self.law.shape(self.dose_scale.build_dose_expression(x), self.inner, self.lowest)

    def slopes(self) -> list[Node]:
        """f's derivative by the logarithm of each inner constant, as a central difference."""

        def moved(at: int, by: float) -> Node:
            inner = tuple(value * math.exp(by * (place == at)) for place, value in enumerate(self.inner))
            is_shifted = abs(self.lowest) > _FAR_FROM_ZERO * abs(self.inner[0])
            return self.law.shape(self.dose, inner, self.lowest if is_shifted else 0.0)

        return [call("/", call("-", moved(at, _STEP), moved(at, -_STEP)), 2 * _STEP) for at in range(len(self.inner))]
