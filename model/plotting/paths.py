"""The course of a run's parameters, thinned for drawing."""

import numpy as np

from ..arrays import Indices, Matrix, Vector
from ..results.snapshot import Snapshot
from ..training.history import History
from ..training.run import Run
from ..training.trainer import batch_by_batch

_MOST_BATCHES = 600


class RunPath:
    """Thins a run again only when it has grown."""

    def __init__(self) -> None:
        self._known: tuple[History, tuple[Indices, Matrix]] | None = None
        self._batches: tuple[Run | None, list[Vector]] = None, []

    def whole(self, run: Run) -> tuple[Indices, Matrix]:
        history = run.history
        if self._known is None or self._known[0] is not history:
            self._known = (history, run.path(400))
        return self._known[1]

    def so_far(self, snapshot: Snapshot) -> tuple[Indices, Matrix]:
        epochs, parameters = self.whole(snapshot.run)
        before = np.searchsorted(epochs, snapshot.epoch)
        return np.append(epochs[:before], snapshot.epoch), np.vstack([parameters[:before], snapshot.trained])

    def by_batches(self, snapshot: Snapshot, further: int) -> Matrix | None:
        """The parameters after each batch, to one past so many into the next epoch. None if they are too many."""
        run, count = snapshot.run, snapshot.run.plan.updates_per_epoch
        if count == 1 or run.history.stride > 1 or (snapshot.epoch + 1) * count > _MOST_BATCHES:
            return None
        if self._batches[0] is not run:
            self._batches = run, [run.plan.start]
        known = self._batches[1]
        with np.errstate(all="ignore"):
            for epoch in range((len(known) - 1) // count, snapshot.epoch + 1):
                known += (state[0] for state in batch_by_batch(run.plan, run.state(epoch), epoch))
        return np.nan_to_num(known[: snapshot.epoch * count + further + 2])
