"""A table's earlier versions, in bounded memory."""

from dataclasses import dataclass

from model import limits
from model.data.edits import memory_taken
from model.data.table import Table
from model.training.settings import Settings


@dataclass(frozen=True, eq=False)
class UndoStep:
    before: Table
    after: Table
    size: int
    """The bytes that the two versions do not share."""
    refits: bool
    """Whether the edit trained the table again at once, as its undoing then does."""
    settings: tuple[Settings, Settings] | None = None
    """Before and after, if the edit changed them too."""


class UndoStack:
    def __init__(self) -> None:
        self.undoable: list[UndoStep] = []
        self.redoable: list[UndoStep] = []

    def push(
        self, before: Table, after: Table, refits: bool, settings: tuple[Settings, Settings] | None
    ) -> list[UndoStep]:
        """Add a step, and return the oldest steps if they had to be forgotten to make room."""
        self.redoable.clear()
        self.undoable.append(UndoStep(before, after, memory_taken(before, after), refits, settings))
        sizes = [step.size for step in self.undoable]
        forgotten = []
        # The largest step is not counted, so that even a sort of the largest table can be undone.
        while sum(sizes) - max(sizes) > limits.UNDO_BYTES:
            sizes.pop(0)
            forgotten.append(self.undoable.pop(0))
        return forgotten

    def undo(self) -> UndoStep | None:
        return _move(self.undoable, self.redoable)

    def redo(self) -> UndoStep | None:
        return _move(self.redoable, self.undoable)


def _move(source: list[UndoStep], destination: list[UndoStep]) -> UndoStep | None:
    if not source:
        return None
    destination.append(source.pop())
    return destination[-1]
