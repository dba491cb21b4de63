"""Gradient descent itself.

An epoch is one pass through the table. For each batch of rows it asks which way the loss rises, and steps the other
way. With the default batch of all the rows, that is one step an epoch.
"""

from collections.abc import Callable, Iterator
from itertools import count

from .batches import batches
from .optimizers import State
from .plan import Plan


def descend(
    plan: Plan, state: State, first_epoch: int, check_cancelled: Callable[[], None] = lambda: None
) -> Iterator[State]:
    """Yield the state after each epoch, without end. A state is the parameters, then what the optimiser remembers."""
    optimizer = plan.optimizer
    updates = first_epoch * plan.updates_per_epoch
    for epoch in count(first_epoch):
        rate = plan.rate_at(epoch)
        for batch in batches(plan, epoch, check_cancelled):
            gradient = optimizer.gradient(state, batch)
            updates += 1
            state = optimizer.step(state, gradient, rate, updates, batch)
        yield state


def batch_by_batch(plan: Plan, state: State, epoch: int) -> Iterator[State]:
    """The same for one epoch, with the state after each batch. It is for drawing."""
    for updates, batch in enumerate(batches(plan, epoch, lambda: None), epoch * plan.updates_per_epoch + 1):
        yield (
            state := plan.optimizer.step(
                state, plan.optimizer.gradient(state, batch), plan.rate_at(epoch), updates, batch
            )
        )
