"""Links: how the sum of a formula's terms becomes a prediction.

The sum of the terms is called the total here. Statistics packages call it the linear predictor.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...arrays import Matrix
from ...i18n import N_, _, roughly, with_unit
from .expression import Node, Number, call
from .operators import LOGARITHMS, OPERATORS

_LARGEST_EXPONENT = 200
"""exp of this can still be squared and summed."""


@dataclass(frozen=True)
class Link:
    """The identity link, under which the total is the prediction. Every other link is a subclass."""

    correction: float = 1.0
    """What a prediction is multiplied by, so that it is a mean and not a typical value."""

    scale: ClassVar[str] = ""
    """What the total is, in untranslated words. Empty if it is in the target's own units."""
    gives_probability: ClassVar[bool] = False

    @property
    def is_identity(self) -> bool:
        return not self.scale

    def apply(self, values: Matrix) -> Matrix:
        """From the target's units to totals."""
        return values

    def inverse(self, totals: Matrix) -> Matrix:
        """From totals to the target's units."""
        return totals

    def slope(self, total: float) -> float:
        """The derivative of `inverse`."""
        return 1.0

    def inverse_expression(self, total: Node) -> Node:
        """`inverse` as a term, which any notation can write."""
        return total

    def change(self, step: float) -> float:
        """What adding this to the total does to a prediction, in the measure that `in_words` speaks of."""
        return step

    def in_words(self, change: float, unit: str) -> str:
        return _adding(change, with_unit(roughly(abs(change)), unit))

    def predict(self, totals: Matrix) -> Matrix:
        with np.errstate(over="ignore"):
            return self.inverse(totals) if self.correction == 1 else self.correction * self.inverse(totals)

    def expression(self, total: Node, correction: Node | None = None) -> Node:
        """`predict` as a term. A workbook has the `correction` in a cell."""
        if self.correction == 1:
            return self.inverse_expression(total)
        return call("*", correction or Number(self.correction), self.inverse_expression(total))

    def of_scale(self, figure: str, in_own_units: str = "") -> str:
        """The name of a figure that is worked out from totals, such as “R² of the logarithm”."""
        if self.is_identity:
            return in_own_units or figure
        return _("{figure} of {scale}").format(figure=figure, scale=_(self.scale))


IDENTITY = Link()


@dataclass(frozen=True, kw_only=True)
class Logarithm(Link):
    """Terms add to the logarithm, and so multiply the prediction."""

    name: str = "log"
    """One of `LOGARITHMS`."""

    scale = N_("the logarithm")

    @property
    def _log_of_base(self) -> float:
        return math.log(LOGARITHMS[self.name])

    def apply(self, values: Matrix) -> Matrix:
        with np.errstate(all="ignore"):
            return np.asarray(OPERATORS[self.name].compute(values))

    def inverse(self, totals: Matrix) -> Matrix:
        with np.errstate(over="ignore"):
            return np.exp(self._log_of_base * totals)

    def slope(self, total: float) -> float:
        return self._log_of_base * math.exp(self._log_of_base * total)

    def inverse_expression(self, total: Node) -> Node:
        return call("exp", total) if self.name == "log" else call("^", LOGARITHMS[self.name], total)

    def change(self, step: float) -> float:
        """A share of the prediction."""
        return math.expm1(min(self._log_of_base * step, _LARGEST_EXPONENT))

    def in_words(self, change: float, unit: str) -> str:
        return _adding(change, f"{roughly(abs(change) * 100)}%")

    def smeared(self, residuals: Matrix) -> Matrix:
        """exp of each residual. Their mean is the correction: Duan's smearing estimate (1983)."""
        return np.exp(np.minimum(self._log_of_base * residuals, _LARGEST_EXPONENT))


@dataclass(frozen=True)
class Logit(Link):
    """The total is the log-odds of a yes, so terms multiply the odds, and the prediction is a probability."""

    scale = N_("the log-odds")
    gives_probability = True

    def apply(self, values: Matrix) -> Matrix:
        with np.errstate(all="ignore"):
            return np.log(values / (1 - values))

    def inverse(self, totals: Matrix) -> Matrix:
        """The S-curve."""
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(-totals))

    def inverse_expression(self, total: Node) -> Node:
        return call("/", 1, call("+", 1, call("exp", call("negative", total))))

    def change(self, step: float) -> float:
        """That of the log-odds, so that halving the odds is as large as doubling them."""
        return float(np.clip(np.nan_to_num(step), -_LARGEST_EXPONENT, _LARGEST_EXPONENT))

    def in_words(self, change: float, unit: str) -> str:
        """With two digits of how far the factor lies from 1: 0.97, 1.0042 or 13."""
        factor = math.exp(change)
        if not 0.1 < factor < 10:
            return _("multiplies the odds by about {factor}").format(factor=roughly(factor))
        places = (
            1
            if factor > 2
            else min(8, max(2, -math.floor(math.log10(abs(factor - 1) or 1)) + (abs(factor - 1) < 0.01)))
        )
        return _("multiplies the odds by about {factor}").format(factor=f"{factor:.{places}f}")


def _adding(change: float, size: str) -> str:
    return (_("adds about {size}") if change >= 0 else _("takes off about {size}")).format(size=size)
