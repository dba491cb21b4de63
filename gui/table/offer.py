"""Lines above the table, shown only when it seems to stand the wrong way or the reader has made a guess about it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gui.state.jobs import Action, Worker
from gui.state.workspace import Workspace
from gui.widgets.controls import button, tool_button
from gui.widgets.labels import Text
from gui.widgets.layout import column, holder, row
from model.data.columns import ParsedTable
from model.i18n import N_
from model.text.guesses import guesses
from model.text.offers import ANSWERING, offer
from model.text.verdict import Finding, Remedy

_MOST_LINES = 2
"""Any more would take the table's room. Closing one shows the next."""


class OfferLine(QWidget):
    def __init__(self, accept: Action, decline: Action) -> None:
        super().__init__()
        self.text = Text()
        self.accept = button("", accept)
        self.decline = tool_button(decline, text="×", accessibleName=N_("No, thanks"), toolTip=N_("No, thanks"))
        holder(row(self.text, self.accept, self.decline, shares=(1,)), into=self)


class Offers(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._bench = workspace.bench
        self._worker = Worker(workspace.jobs)
        self._found: list[Finding] = []
        self._found_in: ParsedTable | None = None
        self._declined: set[str] = set()
        self.lines = [OfferLine(partial(self._accept, at), partial(self._decline, at)) for at in range(_MOST_LINES)]
        holder(column(*self.lines, spacing=2), into=self)
        self.hide()
        self._bench.opened.connect(self._forget)
        self._bench.prepared_changed.connect(self._refresh)

    @property
    def _shown(self) -> list[Finding]:
        return [found for found in self._found if found.key not in self._declined][:_MOST_LINES]

    def _forget(self) -> None:
        self._declined.clear()
        self._take(None, [])

    def _refresh(self) -> None:
        if (parsed := self._bench.parsed) and self._bench.prepared:
            is_refused = self._bench.prepared.refusal is not None
            self._worker.start(lambda _progress: _offers(parsed, is_refused), partial(self._take, parsed))

    def _take(self, parsed: ParsedTable | None, found: list[Finding]) -> None:
        self._found_in, self._found = parsed, found
        self._show()

    def _show(self) -> None:
        shown = self._shown
        self.setVisible(bool(shown))
        for at, line in enumerate(self.lines):
            line.setVisible(at < len(shown))
            if at < len(shown) and (remedy := shown[at].remedy):
                line.text.setText(shown[at].text)
                line.accept.setText(remedy.label.replace("&", "&&"))

    def _accept(self, at: int) -> None:
        remedy = self._shown[at].remedy
        if remedy and self._bench.parsed is self._found_in and not self._bench.edits.busy:
            self._bench.apply(remedy, trains=False)

    def _decline(self, at: int) -> None:
        self._declined.add(self._shown[at].key)
        self._show()


def _offers(parsed: ParsedTable, is_refused: bool) -> list[Finding]:
    found = [Finding(guess.key, guess.text, Remedy(guess.undoing, edit=guess.undo)) for guess in guesses(parsed)]
    offered = offer(parsed)
    # Beside a refusal, the button that answers it stands with its reason.
    return [offered, *found] if offered and not (is_refused and offered.key in ANSWERING) else found
