"""Taking the powers of a column about its middle, where powers of the column itself would lose the fit to rounding.

A curve of degree 6 through the years 1990 to 2023 is a sum of terms near 1e16 that cancel to about 100, and a float
keeps only 16 digits. Powers of (year − 2010) give the same curves with no such loss:

    xᵃ, xᵃ⁺¹, …, xᵇ   span the same functions as   xᵃ, xᵃ·(x − c), …, xᵃ·(x − c)ᵇ⁻ᵃ

That needs every power from a to b, so each unbroken run of powers is centred from its own lowest.
"""

import math
from collections import Counter
from dataclasses import replace
from functools import cache, partial, reduce

import numpy as np

from ...arrays import EPSILON, Indices, spread_over
from .expression import Call, Node, Number, call, is_call
from .features import Feature, LearnedTerm
from .learned import Categories, Evaluation, Sources, variables_of
from .suggestions import roundest

_MOST_CANCELLATION = 1e-5 / EPSILON
"""A formula is printed to 1e-5 of the target's spread. Terms that cancel by more than this cannot keep to that."""
_ROWS = 2000
"""Enough to tell where a column's values lie."""

type Powers = Counter[Node]
"""A product, as the exponent of each of its factors."""


def centred(features: list[Feature], sources: Sources, rows: Indices, has_constant: bool) -> list[Feature]:
    """Features that give the same fits. Unless their powers cancel too far, they are these themselves."""
    terms = list(dict.fromkeys(feature.term for feature in features))
    products = [_powers(term) for term in terms]
    constant: list[Powers] = [Counter()] if has_constant else []
    sample = Evaluation(sources, rows[spread_over(len(rows), _ROWS)])
    extent = cache(partial(_extent, sample))

    shifted: dict[Node, Node] = {}
    known = _keys([*products, *constant])
    for powers in products:
        steps = {base: count for base in powers if (count := _steps(powers, base, known))}
        if steps and powers.total() > 1:
            cancellation = sum(_log_cancellation(*extent(base), count) for base, count in steps.items())
            if cancellation > math.log(_MOST_CANCELLATION):
                shifted |= {base: node for base in steps if (node := _shifted(base, *extent(base)))}
    if not shifted:
        return features

    for base, node in shifted.items():
        known = _keys([*products, *constant])
        products = [_about(powers, base, node, _steps(powers, base, known)) for powers in products]
    rewritten = {
        term: replace(
            term, factors=_factors(powers), centred=tuple(each for each in shifted.values() if each in powers)
        )
        for term, powers in zip(terms, products, strict=True)
        if powers != _powers(term)
    }
    return [_as_part_of(rewritten[each.term], each) if each.term in rewritten else each for each in features]


def _powers(term: LearnedTerm) -> Powers:
    powers: Powers = Counter()
    for factor in term.factors:
        match factor:
            case Call("^", (base, Number(exponent))) if exponent >= 1 and exponent.is_integer():
                powers[base] += int(exponent)
            case _:
                powers[factor] += 1
    return powers


def _factors(powers: Powers) -> tuple[Node, ...]:
    factors: list[Node] = []
    for base, exponent in powers.items():
        if exponent == 1 or isinstance(base, Categories):
            factors += [base] * exponent
        else:
            factors.append(call("^", base, exponent))
    return tuple(factors)


def _keys(products: list[Powers]) -> set[frozenset[tuple[Node, int]]]:
    return {frozenset(powers.items()) for powers in products}


def _steps(powers: Powers, base: Node, known: set[frozenset[tuple[Node, int]]]) -> int:
    """How many times the base's exponent can be lowered by one, with each product on the way a term too."""
    if isinstance(base, Categories) or not variables_of([base]):
        return 0
    steps = 0
    while steps < powers[base] and frozenset((powers - Counter({base: steps + 1})).items()) in known:
        steps += 1
    return steps


def _extent(sample: Evaluation, base: Node) -> tuple[float, float]:
    """The middle of its values, and how far they reach to either side."""
    values = sample.of(base)
    low, high = float(np.min(values)), float(np.max(values))
    return low / 2 + high / 2, high / 2 - low / 2


def _log_cancellation(middle: float, reach: float, degree: int) -> float:
    """The logarithm of how much larger a polynomial's terms can be than its values. Chebyshev's is the worst."""
    if not 0 < reach < math.inf:
        return 0.0
    return degree * math.acosh(1 + 2 * abs(middle) / reach) - math.log(2)


def _shifted(base: Node, middle: float, reach: float) -> Node | None:
    """The base less a round number near its middle. None if that is 0."""
    centre = roundest(middle - reach / 4, middle + reach / 4) if 0 < reach < math.inf else 0
    return call("-" if centre > 0 else "+", base, abs(centre)) if centre else None


def _about(powers: Powers, base: Node, shifted: Node, steps: int) -> Powers:
    """The product, with `steps` of the base's factors shifted."""
    moved: Powers = Counter()
    for factor, exponent in powers.items():
        moved[factor] += exponent
        if factor == base:
            moved[base] -= steps
            moved[shifted] += steps
    return +moved


def _as_part_of(term: LearnedTerm, feature: Feature) -> Feature:
    """The feature of the new term that is for the same categories."""
    indicators = dict(zip(feature.term.factors, _multiplied(feature.node), strict=True))
    factors = (indicators[factor] if isinstance(factor, Categories) else factor for factor in term.factors)
    return Feature(term, reduce(partial(call, "*"), factors))


def _multiplied(node: Node) -> list[Node]:
    return [factor for part in node.parts for factor in _multiplied(part)] if is_call(node, "*") else [node]
