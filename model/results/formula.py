"""A fitted model written out in the table's own units."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Vector
from ..data.terms.expression import Node, Symbol, call, is_call
from ..data.terms.features import Feature
from ..data.terms.notation import Readable
from ..data.terms.operators import Binding
from ..i18n import number
from ..training.fitted_model import FittedModel
from ..training.problem import Problem

_LARGEST_EXPONENT = 100
_RETYPED = 1e-5
"""Of the totals' spread: the most that rounding a coefficient may move its term by."""


@dataclass(frozen=True, eq=False)
class Formula(FittedModel):
    problem: Problem
    """It says how many digits matter."""

    @classmethod
    def of(cls, problem: Problem, coefficients: Vector) -> Formula:
        return cls(problem.dataset.target, problem.dataset.features, problem.link, coefficients, problem)

    def rounded(self) -> list[str]:
        """Each coefficient with enough digits that retyping them changes no prediction to speak of."""
        allowed = _RETYPED * self.problem.sizes.spread / np.append(self.problem.moments.magnitudes[:-1], 1.0)
        noise = self.problem.optimum.noise
        # Without an intercept, the last of `allowed` is not needed.
        return list(map(_rounded, self.coefficients.tolist(), allowed.tolist(), noise.tolist(), strict=False))

    def in_full(self) -> list[str]:
        return [repr(value) for value in self.coefficients.tolist()]

    def sum_of_terms(self, numbers: list[str], term: Callable[[str, Feature], str], minus: str = "-") -> str:
        """The total in any notation, with each sign set between the terms. Those that the lasso drops are left out."""
        parts: list[str] = []
        for at, text in enumerate(numbers):
            size = text.removeprefix("-")
            if size == "0" and self.problem.settings.lasso and (parts or at < len(numbers) - 1):
                continue
            parts += [
                "+" if size == text else minus,
                term(size, self.features[at]) if at < len(self.features) else size,
            ]
        return parts[0].strip("+") + " ".join(parts[1:])

    def expression(self, terms: str, correction: Node | None = None) -> Node:
        """The prediction, for the notation in which the sum of the `terms` is written."""
        return self.link.expression(Symbol(terms, is_sum=True), correction)

    def __str__(self) -> str:
        return self._with_numbers(self.rounded())

    def briefly(self) -> str:
        """With four digits, to be read from afar."""
        is_noise = np.abs(self.coefficients) <= 2 * self.problem.optimum.noise
        shown = np.where(is_noise, 0, self.coefficients).tolist()
        return self._with_numbers([number(value).replace("−", "-") for value in shown])

    def equation(self, terms: str) -> str:
        return f"{self.target.name} = {Readable().write(self.expression(terms))}"

    def as_powers(self, numbers: list[str], notation: Readable, written: Callable[[str], str] = str) -> str | None:
        """y = A × xᵇ × exp(other terms), if logarithms are fitted to logarithms. `written` sets a number's text."""
        powers = [
            at
            for at, feature in enumerate(self.features)
            if feature.node.parts and is_call(feature.node, self.target.logarithm)
        ]
        if not powers or self.problem.settings.lasso or abs(self.intercept) > _LARGEST_EXPONENT:
            return None
        digits = max(len(text.lstrip("-0.").replace(".", "")) for text in numbers) + (numbers == self.rounded())
        factor = float(self.link.predict(np.array(self.intercept)))
        parts = [notation.number(float(f"{factor:.{max(1, digits)}g}"))]
        parts += (
            notation.write(
                call("^", self.features[at].node.parts[0], float(numbers[at].replace(",", ""))), Binding.POWER
            )
            for at in powers
        )
        times = notation.signs["*"]
        if others := [at for at in range(len(self.features)) if at not in powers]:
            rest = replace(
                self, features=tuple(self.features[at] for at in others), link=replace(self.link, correction=1)
            )
            terms = rest.sum_of_terms(
                [written(numbers[at]) for at in others],
                lambda size, feature: f"{size} {times} {notation.write(feature.node, Binding.PRODUCT)}",
                notation.signs.get("-", "-"),
            )
            parts.append(notation.write(rest.expression(terms), Binding.PRODUCT))
        return f" {times} ".join(parts)

    def _with_numbers(self, numbers: list[str]) -> str:
        if powers := self.as_powers(numbers, Readable()):
            return f"{self.target.name} = {powers}"
        return self.equation(self.sum_of_terms(numbers, lambda size, feature: f"{size} × {feature.factor}", "−"))


def _rounded(value: float, allowed: float, noise: float) -> str:
    if abs(value) <= min(2 * noise, allowed):
        return "0"
    exponent = math.floor(math.log10(abs(value)))
    usual = 6 if exponent < -2 else min(8, exponent + 7)
    digits = min(17, max(usual, exponent + 1 + math.ceil(-math.log10(2 * allowed))))
    if -6 <= exponent < 15:
        return np.format_float_positional(value, digits, fractional=False, trim="-")
    return np.format_float_scientific(value, digits - 1, trim="-", exp_digits=1).replace("+", "").replace(".e", "e")
