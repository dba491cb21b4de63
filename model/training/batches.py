"""The rows that each update of an epoch learns from."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from ..arrays import Indices
from .objective import Objective
from .plan import Plan

_VALUES_AT_ONCE, _BATCHES_AT_ONCE = 40_000, 1000
"""Gathering many batches in one call costs far less than gathering each. This much takes a few milliseconds."""


def shuffled(plan: Plan, epoch: int) -> Indices:
    """Positions among the training rows. They depend on the seed and the epoch alone, so an epoch can be replayed."""
    return np.random.default_rng([plan.seed, epoch]).permutation(plan.problem.rows)


def batches(plan: Plan, epoch: int, check_cancelled: Callable[[], None]) -> Iterable[Objective]:
    """The objective of each update: all rows at once, or a few at a time in a new order.

    `check_cancelled` is called every few milliseconds, and may raise to stop the epoch.
    """
    if plan.batch_size is None:
        return (plan.problem.objective,)
    return _mini_batches(plan, plan.batch_size, shuffled(plan, epoch), check_cancelled)


def _mini_batches(plan: Plan, size: int, order: Indices, check_cancelled: Callable[[], None]) -> Iterator[Objective]:
    table = plan.problem.over_rows
    whole = len(order) - len(order) % size
    at_once = size * max(1, min(_BATCHES_AT_ONCE, _VALUES_AT_ONCE // (size * plan.problem.size)))
    groups = [order[start : min(start + at_once, whole)].reshape(-1, size) for start in range(0, whole, at_once)]
    if whole < len(order):  # The rows that are left over make a smaller batch.
        groups.append(order[None, whole:])
    for rows in groups:
        check_cancelled()
        yield from plan.problem.objective.batches(table, rows)
