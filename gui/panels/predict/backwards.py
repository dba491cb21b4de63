"""Reading a curve backwards."""

import re
from functools import partial

from PySide6.QtWidgets import QLineEdit, QSizePolicy

from gui.panels.predict.listing import Listing
from gui.panels.predict.page import Groundwork, Page, Points
from gui.state.jobs import Worker
from gui.state.workspace import Workspace
from gui.widgets.labels import Text
from gui.widgets.layout import STRETCH, column, holder, named, row
from gui.widgets.retranslate import say
from model.data.parse.typed import typed_number
from model.data.terms.learned import Variable
from model.errors import InputError
from model.i18n import N_, _, language, shortened
from model.results.curve import Curve
from model.results.intervals import Margins
from model.results.new_rows import typed_value
from model.results.snapshot import Snapshot
from model.text.curve_tables import MOST_TARGETS, about_the_marks, backwards_table, labels_of


class BackwardsPage(Page):
    """Which value of the one variable gives a wanted target, as when an unknown is read off a calibration line."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.entry = say(
            QLineEdit(), accessibleName=N_("Read backwards"), placeholderText=N_("One value, or several: 0.25; 0.4")
        )
        self.entry.textChanged.connect(self.changed)
        self.question, self.value, self.interval = Text(), named("answer_line", Text()), Text(muted=True)
        self.listing = Listing(N_("Read backwards"), workspace.requests)
        self.listing.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self._bench = workspace.bench
        self._worker = Worker(workspace.jobs)
        self._asked: object = None
        self._points: Points = []
        lines = (self.question, row(self.entry, self.listing.copy), self.value, self.listing, self.interval, STRETCH)
        holder(column(*lines, spacing=4, shares=(0, 0, 0, 100)), into=self)
        self._show()

    def set_up(self, groundwork: Groundwork, suggests: bool) -> None:
        if suggests:
            self.entry.setText(groundwork.typed_targets)

    def answer(self, snapshot: Snapshot | None, groundwork: Groundwork | None) -> Points:
        margins = groundwork.margins if groundwork else None
        names = self._names(groundwork) if snapshot and groundwork else []
        asked = (snapshot, margins, names, self.entry.text(), language())
        if asked != self._asked:
            self._asked, self._points = asked, []
            self._worker.abandon()
            self.entry.setEnabled(snapshot is not None)
            self._show()
            try:
                if snapshot:
                    self._solve(snapshot, margins, names)
            except InputError as refusal:
                self._show(about=str(refusal))
        return self._points

    def _names(self, groundwork: Groundwork) -> list[list[str]]:
        """The unknowns' labels in the table; none if other readings have been typed."""
        parsed = self._bench.parsed
        is_unchanged = self.entry.text() == groundwork.typed_targets
        return labels_of(parsed, groundwork.unknowns) if parsed and is_unchanged else []

    def _solve(self, snapshot: Snapshot, margins: Margins | None, names: list[list[str]]) -> None:
        curve, target = Curve(snapshot.problem), snapshot.formula.target
        question = _("Which {variable} gives this {target}?")
        self.question.setText(
            question.format(variable=shortened(curve.variable.name, 20), target=shortened(target.name, 20))
        )
        texts = [text for text in re.split(r"[;；，\t\n]|, ", self.entry.text()) if text.strip()]
        if len(texts) > MOST_TARGETS:
            raise InputError(_("At most {limit} values can be read at once.").format(limit=MOST_TARGETS))
        own = target.own
        targets = [
            float(typed_value(own, text)[0]) if isinstance(own, Variable) else typed_number(text) for text in texts
        ]
        if len(targets) > 1:
            self._worker.start(partial(backwards_table, snapshot, targets, names), self._take_table)
        elif targets:
            solutions = curve.solve(snapshot.formula, margins if snapshot.is_optimal else None, targets[0])
            (first, about), *others = map(curve.describe, solutions)
            also = (_("Also: {value}. {about}").format(value=value, about=more) for value, more in others)
            self._show(first, "\n".join([about, *also]))
            self._points = [(solution.x, targets[0]) for solution in solutions]

    def _take_table(self, found: tuple[list[list[str]], Points]) -> None:
        table, self._points = found
        self._show(about=about_the_marks(table), table=table)
        self.changed.emit()

    def _show(self, value: str = "", about: str = "", table: list[list[str]] | None = None) -> None:
        self.value.setText(value)
        self.interval.setText(about)
        self.listing.show_table(table or [[]])
        self.value.setVisible(bool(value))
        self.interval.setVisible(bool(about))
        self.listing.setVisible(bool(table))
        self.listing.copy.setVisible(bool(table))
