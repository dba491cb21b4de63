"""What a term can do with numbers. A gap, or a value outside the operator's domain, gives NaN."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import partial, reduce
from operator import eq, ge, gt, le, lt, ne
from typing import Any

import numpy as np

from ...arrays import Vector
from ...i18n import N_

SAME = 2.0**-48
"""Numbers that differ by less than this share are equal, as in a spreadsheet: 0.1 + 0.2 is not above 0.3."""
COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "!=": ne}
LOGARITHMS = {"log": math.e, "log10": 10.0, "log2": 2.0}
"""Each with its base."""
_TOO_LARGE = N_("the result is too large")
_NOT_POSITIVE = N_("a logarithm needs a number above 0")


class Binding(IntEnum):
    """How tightly an operator holds its arguments."""

    COMPARISON = 0
    SUM = 1
    PRODUCT = 2
    POWER = 3
    ATOM = 4


@dataclass(frozen=True)
class Operator:
    compute: Callable[..., Any]
    arguments: tuple[int, int] = (1, 1)
    """The fewest and the most."""
    binding: Binding = Binding.ATOM
    why_undefined: str = ""
    """Untranslated. Empty for an operator that takes any numbers."""


def difference(a: Vector, b: Vector) -> Vector:
    gap = a - b
    return np.where(np.abs(gap) < SAME * np.abs(b), 0.0, gap)


def _compare(test: Callable[..., Any], a: Vector, b: Vector) -> Vector:
    gap = difference(a, b)
    return np.asarray(np.where(np.isnan(gap), np.nan, test(gap, 0)))


def _power(base: Vector, exponent: Vector) -> Vector:
    if np.ndim(exponent) == 0 and exponent != 0 and np.isfinite(exponent):
        return base ** float(exponent)
    return np.where(np.isnan(base + exponent), np.nan, base**exponent)  # To numpy, NaN⁰ is 1.


def _month(days: Vector) -> Vector:
    whole = np.floor(np.nan_to_num(days)).astype(np.int64).view("datetime64[D]")
    return np.where(np.isnan(days), np.nan, whole.astype("datetime64[M]").view(np.int64) % 12 + 1)


def _weekday(days: Vector) -> Vector:
    """Monday is 1. The year 1970 began on a Thursday."""
    return np.asarray((np.floor(days) + 3) % 7 + 1)


def _infix(compute: Callable[..., Any], binding: Binding, why_undefined: str = "") -> Operator:
    return Operator(compute, (2, 2), binding, why_undefined)


FUNCTIONS = {
    "log": Operator(np.log, why_undefined=_NOT_POSITIVE),
    "log10": Operator(np.log10, why_undefined=_NOT_POSITIVE),
    "log2": Operator(np.log2, why_undefined=_NOT_POSITIVE),
    "exp": Operator(np.exp, why_undefined=_TOO_LARGE),
    "sqrt": Operator(np.sqrt, why_undefined=N_("a negative number has no square root")),
    "abs": Operator(np.abs),
    "min": Operator(lambda *values: reduce(np.minimum, values), (2, 20)),
    "max": Operator(lambda *values: reduce(np.maximum, values), (2, 20)),
    "month": Operator(_month),
    "weekday": Operator(_weekday),
    "category": Operator(np.asarray),
    "fill": Operator(lambda values, instead: np.where(np.isnan(values), instead, values), (1, 2)),
}
OPERATORS = {
    **FUNCTIONS,
    **{sign: _infix(partial(_compare, test), Binding.COMPARISON) for sign, test in COMPARISONS.items()},
    "+": _infix(np.add, Binding.SUM),
    "-": _infix(np.subtract, Binding.SUM),
    "*": _infix(np.multiply, Binding.PRODUCT),
    "/": _infix(np.divide, Binding.PRODUCT, N_("it divides by 0")),
    "^": _infix(_power, Binding.POWER, N_("that power of this number is undefined or too large")),
    "negative": Operator(np.negative, binding=Binding.SUM),
}
