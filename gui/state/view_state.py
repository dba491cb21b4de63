"""What the user has picked out to look at. It is no part of the work, and is not saved."""

from PySide6.QtCore import QObject, Signal

from model.plotting.ranges import Range
from model.text.steps import Step


class ViewState(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.selected: int | None = None
        """A row of the table."""
        self.worked_step = Step.PREDICT
        self.threshold = 0.5
        self.concealed: frozenset[str] = frozenset()
        self.ranges: tuple[Range, ...] = ()
        """What a lesson hides in the plots, and the ranges that it fixes: see `Scene`."""
        self.is_locked = False
        """Whether training waits for the student's prediction."""

    def select(self, row: int | None) -> None:
        if row != self.selected:
            self.selected = row
            self.changed.emit()

    def set_threshold(self, threshold: float) -> None:
        self.threshold = threshold
        self.changed.emit()

    def walk_to(self, step: Step) -> None:
        self.worked_step = step
        self.changed.emit()

    def frame(
        self, concealed: frozenset[str] = frozenset(), ranges: tuple[Range, ...] = (), is_locked: bool = False
    ) -> None:
        if (concealed, ranges, is_locked) != (self.concealed, self.ranges, self.is_locked):
            self.concealed, self.ranges, self.is_locked = concealed, ranges, is_locked
            self.changed.emit()
