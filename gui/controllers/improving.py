"""The commands that look for a better formula: a search for terms, and one for the strength of a penalty."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from gui.state.edit_queue import Edit
from gui.state.jobs import Action, Worker
from gui.state.transition import State
from gui.state.workspace import Workspace
from gui.widgets import dialogs
from model.i18n import _
from model.pipeline import Prepared, best_penalty
from model.progress import Progress
from model.training.settings import Penalty
lazy from gui.controllers.improvement_dialog import ImprovementDialog
lazy from model.proposal import Proposal, propose
lazy from model.selection.search import Constraints


class Improving(QObject):
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window = window
        self._bench, self._jobs, self._requests = workspace.bench, workspace.jobs, workspace.requests
        self._worker = Worker(workspace.jobs, waits_for_dialogs=True)
        self._constraints: Constraints | None = None
        """Those that were last applied to this document."""
        self._bench.opened.connect(self._forget)

    def improve(self) -> None:
        def start(prepared: Prepared) -> None:
            search = partial(propose, prepared, prepared.settings.for_new_terms())
            offer = partial(self._offer, search)
            self._start(prepared, partial(search, self._constraints), offer, self.improve, _("Searching for terms…"))

        self._when_prepared(start)

    def choose_penalty(self, kind: Penalty) -> None:
        def take(strength: float) -> None:
            if not strength:
                self._requests.remark(_("No penalty predicts new rows better than none."))
            self._bench.configure(self._bench.settings.with_penalty(kind, strength))
            self._bench.train()

        def start(prepared: Prepared) -> None:
            again = partial(self.choose_penalty, kind)
            self._start(prepared, partial(best_penalty, prepared, kind), take, again, _("Trying penalties…"))

        self._when_prepared(start)

    def _when_prepared(self, start: Callable[[Prepared], None]) -> None:
        bench, document = self._bench, self._bench.document

        def go() -> None:
            if bench.document is document and bench.prepared and bench.parsed:
                start(bench.prepared)

        self._jobs.when(lambda: not bench.edits.busy and bench.state is not State.PREPARING, go)

    def _start[T](
        self, prepared: Prepared, work: Callable[[Progress], T], done: Callable[[T], None], again: Action, label: str
    ) -> None:
        """Run a search in a job, and start it `again` if the table or the question has changed meanwhile."""

        document = self._bench.document

        def answer(found: T) -> None:
            bench = self._bench
            is_same = bench.table is prepared.table and bench.settings.specification == prepared.settings.specification
            if is_same and not bench.edits.busy:
                done(found)
            elif bench.document is document:
                again()

        self._worker.start(work, lambda found: self._jobs.when(dialogs.can_open, partial(answer, found)), label)

    def _offer(self, search: Callable[[Constraints, Progress], Proposal], proposal: Proposal) -> None:
        bench, found = self._bench, proposal.improvement
        self._requests.finish_typing()
        if bench.table is not found.parsed.table or bench.edits.busy:
            self.improve()
            return
        dialog = ImprovementDialog(self._window, self._jobs, search, proposal)
        if dialogs.run(dialog) and bench.table is found.parsed.table:
            self._constraints = dialog.improvement.constraints
            table = dialog.improvement.applied(dialog.count)
            bench.edit(Edit(lambda _table: table, is_instant=True, settings=dialog.proposal.prepared.settings))
            bench.train()

    def _forget(self) -> None:
        self._worker.abandon()
        self._constraints = None
