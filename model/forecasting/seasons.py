"""What each season adds to a series, from the changes between one period and the next.

Changes are used because they hold no level, however that has wandered.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Indices, Vector

_MEMORIES = (0.5, 0.75, 1.0)
"""The weight that a cycle keeps with each later one. Seasons drift, so the last of these is seldom the best."""
_USUAL_MEMORY = 1
_USUAL_CYCLES = (4, 7, 12)
_FEWEST_SPARE = 4
"""Changes beyond the first cycle, by which to tell seasons from noise."""
_BEYOND_CHANCE = 2
"""In standard deviations of F. Weaker seasons would be listed, and add nothing."""
_FOR_AMOUNTS = 4
"""Seasons mostly grow with the level. Fixed amounts must fit better by this much, in twice the log-likelihood."""


@dataclass(frozen=True, eq=False)
class Seasons:
    effects: Vector
    """For each season: an amount, or the logarithm of a factor. Their mean is 0."""
    are_factors: bool
    parameters: float = 0.0
    """About how many were estimated: fewer than the seasons, by as much as they were shrunk."""

    @classmethod
    def of(cls, values: Vector, seasons: Indices, count: int, may_be_factors: bool) -> Seasons:
        """`seasons` has each period's season, from 0 to `count` − 1. Gaps in the values are bridged by lines."""
        known = np.flatnonzero(~np.isnan(values))
        if count < 2 or len(known) < periods_needed(count):
            return cls(np.zeros(count), may_be_factors)
        values = np.interp(np.arange(len(values)), known, values[known])
        amounts, misfit = _estimated(values, seasons, count, are_factors=False)
        if not may_be_factors:
            return amounts
        logarithms = np.log(values)
        factors, other = _estimated(logarithms, seasons, count, are_factors=True)
        gain = (len(values) - count) * (math.log(other / misfit) + 2 * logarithms.mean())
        return amounts if gain > _FOR_AMOUNTS else factors

    def removed(self, values: Vector, seasons: Indices) -> Vector:
        return values / np.exp(self.effects[seasons]) if self.are_factors else values - self.effects[seasons]

    def applied(self, values: Vector, seasons: Indices) -> Vector:
        return values * np.exp(self.effects[seasons]) if self.are_factors else values + self.effects[seasons]


def periods_needed(count: int) -> int:
    """To tell so many seasons from noise."""
    return count + max(_FEWEST_SPARE, count // 2) + 1


def likely_cycle(values: Vector) -> int:
    """The seasons of periods that are only numbered: of 1, 4, 7 and 12, that with the best BIC, by a clear margin."""
    changes = np.diff(values)

    def cost(count: int) -> float:
        into = np.arange(len(changes)) % count
        left = changes - (np.bincount(into, changes) / np.bincount(into))[into]
        return len(changes) * math.log(left.var() + 1e-300) + 2 * count * math.log(len(changes))

    if len(values) < 3 * min(_USUAL_CYCLES) or changes.std() <= 1e-9 * np.abs(changes).max():
        return 1
    return min([1, *(count for count in _USUAL_CYCLES if len(values) >= 3 * count)], key=cost)


def _estimated(values: Vector, seasons: Indices, count: int, are_factors: bool) -> tuple[Seasons, float]:
    """The seasons, shrunk by 1 − 1/F as James and Stein would, and the variance of the changes that they leave."""
    changes, into = np.diff(values), seasons[1:]
    weights = _memory(changes, count) ** (np.arange(len(changes))[::-1] / count)
    totals = np.maximum(np.bincount(into, weights, count), 1e-300)
    means = np.bincount(into, weights * changes, count) / totals
    shares = np.bincount(into, weights**2, count) / totals
    variance = float(weights @ (changes - means[into]) ** 2 / (weights.sum() - shares.sum()))
    means -= means.mean()
    f = float(means @ means / (count - 1) / (variance * np.mean(shares / totals) + 1e-300))
    kept = 1 - 1 / f if f > 1 + _BEYOND_CHANCE * math.sqrt(2 / (count - 1)) else 0.0
    effects = np.cumsum(means) * kept
    usual = np.bincount(into, changes, count) / np.maximum(np.bincount(into, minlength=count), 1)
    parameters = kept * (count - 1) * float(np.mean(shares / totals)) * len(changes) / count
    return Seasons(effects - effects.mean(), are_factors, parameters), float(np.var(changes - usual[into])) + 1e-300


def _memory(changes: Vector, count: int) -> float:
    """That with which each cycle's changes are best foretold from the earlier cycles'."""
    cycles = changes[len(changes) % count :].reshape(-1, count)
    if len(cycles) < 4:
        return _MEMORIES[_USUAL_MEMORY]
    ages = np.arange(2, len(cycles))[:, None] - np.arange(len(cycles))
    misses = []
    for memory in _MEMORIES:
        weights = np.where(ages > 0, memory ** np.abs(ages), 0)
        misses.append(np.abs(cycles[2:] - weights / weights.sum(axis=1, keepdims=True) @ cycles).sum())
    return (_MEMORIES[int(np.argmin(misses))] + _MEMORIES[_USUAL_MEMORY]) / 2
