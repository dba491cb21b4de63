"""The numbers of one update, exactly as the trainer computes them."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..arrays import Indices, Matrix, Vector
from ..progress import Progress, unwatched
from ..training.batches import batches, shuffled
from ..training.optimizers import Newton, State
from ..training.run import Run


@dataclass(frozen=True, eq=False)
class Update:
    """One update made from the state at an epoch. With full batches, its result is the next epoch."""

    run: Run
    rows: Indices
    before: State
    loss: float
    gradient: Vector
    rate: float
    count: int
    scalars: dict[str, float]
    after: State
    inverse_hessian: Matrix | None
    """For Newton's method."""


def update_from(run: Run, epoch: int, batch_number: int = 0, progress: Progress = unwatched) -> Update:
    """With mini-batches this shuffles every row, so a window asks for it in a job."""
    plan, rows = run.plan, run.problem.dataset.training
    rate, count, after = plan.rate_at(epoch), epoch * plan.updates_per_epoch, run.state(epoch)
    with np.errstate(all="ignore"):
        for batch in islice(batches(plan, epoch, lambda: progress(0)), batch_number + 1):
            before, count = after, count + 1
            gradient = plan.optimizer.gradient(before, batch)
            after = plan.optimizer.step(before, gradient, rate, count, batch)
        scalars = plan.optimizer.scalars(before, gradient, batch)
        loss = float(batch.value(before[0]))
        root = (
            np.linalg.pinv(np.nan_to_num(batch.hessian_root(before[0]))) if isinstance(plan.optimizer, Newton) else None
        )
    if size := plan.batch_size:
        rows = rows[shuffled(plan, epoch)[batch_number * size : (batch_number + 1) * size]]
    return Update(
        run, rows, before, loss, gradient, rate, count, scalars, after, None if root is None else root @ root.T
    )
