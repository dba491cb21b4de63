"""Which value of the target is the yes. It is shown only where the target is a yes or a no."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gui.state.edit_queue import Edit
from gui.state.jobs import Worker
from gui.state.workspace import Workspace
from gui.widgets import theme
from gui.widgets.controls import choice, set_items
from gui.widgets.labels import name_label
from gui.widgets.layout import holder, named, row
from model.data.classes import chosen_yes, yes_term
from model.data.columns import ParsedTable
from model.data.terms.edits import set_target
from model.i18n import N_
from model.text.offers import possible_yeses


class YesChoice(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._bench = workspace.bench
        self._worker = Worker(workspace.jobs)
        self._parsed: ParsedTable | None = None
        self._values: tuple[str, ...] = ()
        self.box = named("positive", choice(N_("Counts as yes")))
        self.box.activated.connect(self._choose)
        label = name_label(N_("Counts as yes"))
        label.setMinimumWidth(theme.pixels(96))
        holder(row(label, self.box, shares=(0, 1)), into=self)
        self.hide()
        self._bench.prepared_changed.connect(self._refresh)

    def _refresh(self) -> None:
        if prepared := self._bench.prepared:  # To tell that a column has only two numbers takes a pass over it.
            self._worker.start(lambda _progress: possible_yeses(prepared), partial(self._show, prepared.parsed))

    def _show(self, parsed: ParsedTable, values: tuple[str, ...]) -> None:
        self._parsed, self._values = parsed, values
        self.setVisible(bool(values))
        if values:
            yes = chosen_yes(parsed)
            set_items(self.box, list(values), values.index(yes) if yes in values else -1)

    def _choose(self, at: int) -> None:
        if (parsed := self._parsed) and parsed is self._bench.parsed and parsed.target:
            target = yes_term(parsed, parsed.target, self._values[at])
            self._bench.edit(Edit(partial(set_target, expression=target), is_instant=True))
