"""Keeping states that last a few milliseconds off the screen."""

from PySide6.QtCore import QObject, QTimer, Signal

_MILLISECONDS = 60


class Grace(QObject):
    """Holds back a passing state for a moment: a small table is trained between two frames, and would flicker."""

    ran_out = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._is_spent = False
        self._timer = QTimer(self, singleShot=True, interval=_MILLISECONDS)
        self._timer.timeout.connect(self.spend)

    @property
    def is_holding(self) -> bool:
        return self._timer.isActive()

    def holds_back(self, is_passing: bool) -> bool:
        """Whether to wait a little before showing a state. One that `is_passing` will soon give way to another."""
        if not is_passing:
            self._timer.stop()
            self._is_spent = False
        elif not self._is_spent and not self.is_holding:
            self._timer.start()
        return self.is_holding

    def spend(self) -> None:
        """Hold nothing back until the next lasting state."""
        self._timer.stop()
        self._is_spent = True
        self.ran_out.emit()
