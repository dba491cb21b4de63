"""What a run has been through, in bounded memory."""

from dataclasses import dataclass

import numpy as np

from .. import limits
from ..arrays import Matrix

# The losses of the longest run take 80 MB, and a full buffer of states is copied when it grows.
STATE_BYTES = limits.HISTORY_BYTES * 2 // 5


@dataclass(frozen=True, eq=False)
class History:
    """Epoch k is the state after k epochs of updates; epoch 0 is the start.

    A history never changes, so one thread can read it while another builds the next. The next one shares its
    buffers and writes only past its end.
    """

    epochs: int
    last: Matrix
    stride: int
    """Every `stride`-th state is kept. The others are replayed when asked for."""
    state_buffer: Matrix
    loss_buffer: Matrix

    @classmethod
    def beginning(cls, state: Matrix, losses: Matrix) -> History:
        return cls(0, state, 1, state[None], losses)

    @property
    def states(self) -> Matrix:
        return self.state_buffer[: self.epochs // self.stride + 1]

    @property
    def losses(self) -> Matrix:
        """A row an epoch: the training loss and then, if rows are held out, the validation loss."""
        return self.loss_buffer[: self.epochs + 1]

    def extended(self, states: Matrix, losses: Matrix) -> History:
        epochs = self.epochs + len(states)
        stride, kept, buffer = self.stride, self.states, self.state_buffer
        most = max(2, STATE_BYTES // self.last.nbytes)
        while epochs // stride + 1 > most:
            stride, kept = stride * 2, kept[::2]
        new = states[-(self.epochs + 1) % stride :: stride]
        if stride != self.stride or len(kept) + len(new) > len(buffer):
            buffer = _with_capacity(kept, min(most, 2 * (len(kept) + len(new))))
        buffer[len(kept) : len(kept) + len(new)] = new
        loss_buffer = self.loss_buffer
        if epochs >= len(loss_buffer):
            loss_buffer = _with_capacity(self.losses, min(2 * epochs, limits.EPOCHS) + 1)
        loss_buffer[self.epochs + 1 : epochs + 1] = losses
        return History(epochs, states[-1].copy(), stride, buffer, loss_buffer)


def _with_capacity(rows: Matrix, capacity: int) -> Matrix:
    buffer = np.empty((capacity, *rows.shape[1:]))
    buffer[: len(rows)] = rows
    return buffer
