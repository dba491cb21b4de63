"""Edits are made in the order that they were asked for, and the window never waits for one."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from gui.state.document import Document
from gui.state.jobs import Action, Jobs, Worker, nothing
from gui.state.undo import UndoStep
from model.data.region import Gone
from model.data.table import Table
from model.errors import InputError
from model.i18n import N_, _
from model.training.settings import Settings


@dataclass(frozen=True)
class Edit:
    change: Callable[[Table], Table]
    """It is given the table as earlier edits have left it, so it finds its cells through a `Region`."""
    is_instant: bool = False
    """Whether it takes no time whatever the number of rows, like typing a cell. Any other edit is a job."""
    refits: bool = False
    then: Action = nothing
    label: str = N_("Editing…")
    settings: Settings | None = None
    """To take effect with it, and be undone with it."""


class EditQueue(QObject):
    changed = Signal(bool)
    """The table has changed. With True, it is to be trained again at once."""
    busy_changed = Signal()
    missed = Signal(str)
    """Why an edit no longer applies."""

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._worker = Worker(jobs, waits_for_dialogs=True)
        self._waiting: deque[Action] = deque()

    @property
    def busy(self) -> bool:
        return self._worker.busy or bool(self._waiting)

    def add(self, document: Document, edit: Edit) -> None:
        # After a wait even an instant edit has to look for its rows.
        make = self._make_now if edit.is_instant and not self.busy else self._make_in_a_job
        self.after(partial(make, document, edit))

    def undo(self, document: Document) -> None:
        self.after(lambda: self._announce(document.undo()))

    def redo(self, document: Document) -> None:
        self.after(lambda: self._announce(document.redo()))

    def after(self, action: Action) -> None:
        """Act once the edits asked for so far are made, and before any later one."""
        self._waiting.append(action)
        self._go_on()

    def clear(self) -> None:
        self._waiting.clear()
        self._worker.abandon()

    def _go_on(self) -> None:
        while self._waiting and not self._worker.busy:
            self._waiting.popleft()()
        self.busy_changed.emit()

    def _make_now(self, document: Document, edit: Edit) -> None:
        try:
            table = edit.change(document.table)
        except InputError as refusal:
            self._refused(refusal)
        else:
            self._apply(document, edit, table)

    def _make_in_a_job(self, document: Document, edit: Edit) -> None:
        before = document.table

        def done(table: Table) -> None:
            try:
                self._apply(document, edit, table)
            finally:
                self._go_on()

        self._worker.start(lambda _progress: edit.change(before), done, _(edit.label), self._go_on, self._refused)

    def _apply(self, document: Document, edit: Edit, table: Table) -> None:
        if table is not document.table:
            document.change(table, edit.refits, edit.settings)
            self.changed.emit(edit.refits)
        edit.then()

    def _announce(self, step: UndoStep | None) -> None:
        if step:
            self.changed.emit(step.refits)

    def _refused(self, refusal: InputError) -> None:
        if isinstance(refusal, Gone):
            self.missed.emit(str(refusal))
        else:
            self._jobs.refuse(refusal)
