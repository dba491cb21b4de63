"""Parks the user's own document and run while a lesson uses the workbench, and brings them back."""

from gui.state.capture import Capture
from gui.state.document import Document
from gui.state.workbench import Workbench


class OwnWork:
    """The user's own work, whether it is parked or on the workbench."""

    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._parked: Capture | None = None

    @property
    def is_parked(self) -> bool:
        return self._parked is not None

    @property
    def document(self) -> Document:
        return self._parked.document if self._parked else self._bench.document

    def capture(self) -> Capture:
        return self._parked or self._bench.capture()

    def park(self) -> None:
        self._bench.pause()
        self._parked = self.capture()

    def resume(self) -> None:
        parked, self._parked = self._parked, None
        if parked:
            self._bench.restore(parked)

    def give_up(self) -> None:
        self._parked = None
