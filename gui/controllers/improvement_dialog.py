"""What a search found: take a shorter or a longer formula, keep or bar columns, and apply it or not."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from gui.state.jobs import Enquiry, Jobs, Worker
from gui.widgets import dialogs, theme
from gui.widgets.controls import button
from gui.widgets.error_chart import ErrorChart
from gui.widgets.grid import Grid
from gui.widgets.labels import Text
from gui.widgets.layout import column, holder, row
from model.data.field import Field
from model.data.table import Role
from model.data.terms.expression import column_keys
from model.errors import InputError
from model.i18n import N_, _, sentences
from model.pipeline import Prepared
from model.progress import Progress
from model.proposal import Proposal
from model.selection.search import Constraints, Improvement
from model.text.search import about_choice, about_the_star, search_table

Button = QDialogButtonBox.StandardButton


class ImprovementDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        search: Callable[[Constraints, Progress], Proposal],
        proposal: Proposal,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Improve the formula"))
        found = proposal.improvement
        self.proposal, self.count = proposal, found.chosen
        self._search, self._worker = search, Worker(jobs)
        self._fitted = Enquiry[Prepared](jobs, self._show)
        self._constraints = found.constraints
        first_used = [found.parsed.field_of(key) for term in found.terms for key in column_keys(term)]
        self._fields = [
            field for field in dict.fromkeys([*first_used, *found.parsed.fields]) if field.role is not Role.TARGET
        ]
        self.summary, self.chart = Text(), ErrorChart()
        self.terms = Grid(N_("Formula"), text_columns=(0, 1))
        self.terms.setSelectionMode(Grid.SelectionMode.NoSelection)
        self.columns = Grid(N_("Columns"), text_columns=(0, 1))
        self.keep = button(N_("Keep"), partial(self._constrain, keep=True, bar=False))
        self.bar = button(N_("Bar"), partial(self._constrain, keep=False, bar=True))
        self.free = button(N_("Let it choose"), partial(self._constrain, keep=False, bar=False))
        self.buttons = dialogs.ok_and_cancel(self)
        self.buttons.button(Button.Ok).setText(_("Apply and train"))
        self.finished.connect(self._worker.abandon)
        self.finished.connect(self._fitted.forget)
        self.chart.count_changed.connect(self._take_count)
        self.terms.clicked.connect(lambda index: self._take_count(index.row() + 1))
        self.columns.selectionModel().selectionChanged.connect(self._enable)
        hint = Text(N_("Select columns to keep in the formula, or to bar from it."), muted=True)
        sides = row(
            column(self.chart, self.terms, shares=(2, 3)),
            column(self.columns, hint, row(self.keep, self.bar, self.free)),
            spacing=12,
            shares=(2, 1),
        )
        self.method = Text(muted=True)
        below = row(self.method, self.buttons, shares=(1,))
        holder(column(self.summary, sides, below, spacing=10, shares=(0, 1)), 12, self)
        self.resize(QSize(theme.pixels(860), theme.pixels(580)).boundedTo(parent.size()))
        self._show()

    @property
    def improvement(self) -> Improvement:
        return self.proposal.improvement

    def _take_count(self, count: int) -> None:
        if not self._worker.busy:
            self.count = min(max(count, self.improvement.fewest), len(self.improvement.terms))
            self._show()

    def _show(self) -> None:
        proposal, found, count = self.proposal, self.improvement, self.count
        if self._worker.busy:
            return
        self.summary.setText("\n".join(about_choice(proposal, count)))
        method = _("Each error comes from repeating the whole search without the rows that it is tested on.")
        self.method.setText(sentences([method, about_the_star(found)]).strip())
        self.buttons.button(Button.Ok if proposal.is_recommended else Button.Cancel).setDefault(True)
        fitted = self._fitted.ask((proposal, count), partial(proposal.with_terms, count))
        self.chart.show_errors(found.errors.tolist(), found.chosen, count)
        header, *rows = search_table(found, fitted.problem if fitted else None)
        ticked = ([f"{size}  ✓" if int(size) <= count else size, *rest] for size, *rest in rows)
        self.terms.show_rows([header, *ticked])
        self.terms.fit_columns()
        used = {key for term in found.terms[:count] for key in column_keys(term)}
        self.columns.show_rows([[_("Column"), ""], *([field.name, self._state(field, used)] for field in self._fields)])
        self._enable()

    def _state(self, field: Field, used: set[object]) -> str:
        key, found = self._key(field), self.improvement
        if key in self._constraints.barred:
            return _("barred")
        if field in found.left_out:
            return _(found.left_out[field])
        if field in found.suspects and key in used:
            return _("may be a leak")
        return (_("kept") if key in self._constraints.kept else _("used")) if key in used else ""

    def _key(self, field: Field) -> object:
        return self.improvement.parsed.reference(field).key

    def _enable(self) -> None:
        self.buttons.button(Button.Ok).setEnabled(not self._worker.busy)
        for each in (self.keep, self.bar, self.free):
            each.setEnabled(bool(self.columns.chosen_rows()))

    def _constrain(self, keep: bool, bar: bool) -> None:
        """Keep, bar or free the selected columns, and search again."""
        keys = frozenset(self._key(self._fields[at]) for at in self.columns.chosen_rows())
        kept, barred = self._constraints.kept - keys, self._constraints.barred - keys
        self._constraints = Constraints(kept=kept | keys if keep else kept, barred=barred | keys if bar else barred)
        self._worker.start(partial(self._search, self._constraints), self._take, refused=self._refused)
        self.summary.setText(_("Searching for terms…"))
        self._enable()

    def _take(self, proposal: Proposal) -> None:
        self.proposal, self.count = proposal, proposal.improvement.chosen
        self._show()

    def _refused(self, refusal: InputError) -> None:
        self._constraints = self.improvement.constraints
        self._show()
        self.summary.setText(str(refusal))
