"""The coefficients with their uncertainty, tests of categories, each row's influence, and the residuals' plots."""

from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QCheckBox, QSplitter

from gui.state.jobs import Enquiry, Worker
from gui.state.workspace import Workspace
from gui.views.base import Panel, PlotCard, copy_text
from gui.widgets import theme
from gui.widgets.controls import button, choice
from gui.widgets.grid import Grid, rows_as_text
from gui.widgets.labels import Line
from gui.widgets.layout import column, holder, row
from gui.widgets.retranslate import say
from model.arrays import Indices
from model.i18n import N_, _, sentences
from model.plotting.residuals import QuantilePlot, ResidualPlot
from model.plotting.scene import Scene
from model.plotting.verdicts import CalibrationPlot, RocPlot
from model.progress import Progress
from model.results.classification import is_classifier
from model.results.inference import Inference
from model.results.quantiles import Quantiles
from model.results.snapshot import Snapshot
from model.text import statistics_notes, tables
from model.training.influence import Influence
from model.training.problem import Problem

_COEFFICIENTS, _TESTS, _ROWS = range(3)


class StatisticsTab(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view = choice(N_("Statistics"), [N_("Coefficients"), N_("Tests of categories"), N_("Each row")])
        self.grid, self.fit, self.note = Grid(N_("Coefficients"), is_sortable=True), Line("text"), Line(size=0.92)
        self.enlarge = say(QCheckBox(), text=N_("Enlarge"), toolTip=N_("Give the table the plots' room."))
        self.copy = button(N_("Copy table"), self._copy)
        self._quantiles = QuantilePlot()
        self.cards = [PlotCard(workspace, ResidualPlot()), PlotCard(workspace, self._quantiles)]
        self.yes_or_no_cards = [PlotCard(workspace, CalibrationPlot()), PlotCard(workspace, RocPlot())]
        self._plots = holder(row(*self.cards, *self.yes_or_no_cards, spacing=2))
        self._inference: Inference | None = None
        self._rows: Influence | None = None
        self._ranked: Snapshot | None = None
        self._shared: object = None
        self._worked_out = Enquiry[tuple[Inference | None, Influence | None]](workspace.jobs, self.refresh)
        self._row_order = Enquiry[Indices](workspace.jobs, self.refresh)
        self._ranker, self._copier = Worker(workspace.jobs), Worker(workspace.jobs)
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self._splitter.addWidget(holder(column(self.grid, self.fit, spacing=2)))
        self._splitter.addWidget(self._plots)
        holder(
            column(row(self.view, self.note, self.enlarge, self.copy), self._splitter, spacing=3, shares=(0, 1)),
            8,
            self,
        )
        self.view.activated.connect(lambda: self.grid.set_sorting(None))
        self.grid.sorting_changed.connect(self.refresh)
        self.grid.clicked.connect(self._pick)
        self.enlarge.toggled.connect(self._plots.setHidden)

    def refresh(self) -> None:
        scene = self.bench.scene
        self.copy.setEnabled(scene is not None)
        if scene:
            found = self._worked_out.ask(scene.problem, partial(_work_out, scene.problem))
            self._inference, self._rows = found or (None, None)
            if found is None:
                self._row_order.forget()
        columns = self._columns(scene) if scene else None
        if columns:
            self.grid.show_lazily(*columns.rows(order=self._order(columns)))
        else:
            self.grid.show_rows([[]])
        inference, is_reached = (self._inference, scene.snapshot.is_optimal) if scene else (None, False)
        self.fit.setText("     ".join(map(" ".join, tables.fit_table(inference, is_reached))) if inference else "")
        self.note.setText(self._note(scene) if scene else "")
        self._share_height()
        is_yes_or_no = scene is not None and is_classifier(scene.problem)
        for card in (*self.cards, *self.yes_or_no_cards):
            card.setVisible((card in self.yes_or_no_cards) == is_yes_or_no)
        if scene and len(scene.sample.rows) < scene.sample.total and not is_yes_or_no:
            self._rank(scene.snapshot)
        elif scene:
            self._quantiles.of_all_rows = None

    def _columns(self, scene: Scene) -> tables.Columns | None:
        if self.view.currentIndex() == _COEFFICIENTS:
            if self._inference and (found := self.bench.diagnosis.of(scene.problem)) and found.constants:
                return tables.constant_columns(found.constants, self._inference.covariance.critical_t)
            return tables.coefficient_columns(scene.snapshot, self._inference)
        if self.view.currentIndex() == _TESTS:
            return tables.term_test_columns(self._inference) if self._inference else None
        return tables.influence_columns(self._rows) if self._rows else None

    def _note(self, scene: Scene) -> str:
        if self._inference and self.view.currentIndex() == _TESTS:
            if not self._inference.term_tests:
                return _("The formula has no categories.")
            return sentences([*statistics_notes.kind_of_errors(scene.problem), statistics_notes.about_term_tests()])
        if self._inference and self.view.currentIndex() == _ROWS:
            return statistics_notes.about_rows(scene.problem)
        return statistics_notes.inference_note(scene.snapshot)

    def _order(self, columns: tables.Columns) -> Indices | None:
        """The rows may be millions, so they are sorted in a job."""
        sorting = self.grid.sorting
        if sorting is None or sorting[0] > len(columns.numbers):
            return None
        if self.view.currentIndex() != _ROWS:
            return columns.order(*sorting)
        return self._row_order.ask((self._rows, sorting), lambda _progress: columns.order(*sorting))

    def _share_height(self) -> None:
        """The table gets what it needs, up to a little over half. The user may then drag the line between."""
        wanted, height = theme.pixels(22) * self.grid.rows.count + theme.pixels(58), self._splitter.height()
        if (wanted, height) != self._shared:
            self._shared = (wanted, height)
            top = min(wanted, height * 11 // 20)
            self._splitter.setSizes([top, height - top])

    def _rank(self, snapshot: Snapshot) -> None:
        def show(quantiles: Quantiles) -> None:
            self._quantiles.of_all_rows = quantiles
            self.cards[1].refresh_if_visible()
            self.refresh_if_visible()

        if snapshot is not self._ranked and not self._ranker.busy:
            self._ranked = snapshot
            self._ranker.start(partial(Quantiles.of, snapshot), show)

    def _pick(self, index: QModelIndex) -> None:
        if self.view.currentIndex() == _ROWS and self.bench.current_scene:
            self.requests.row_wanted.emit(int(self.grid.rows.cells(index.row())[0]) - 1)

    def _copy(self) -> None:
        def in_full(value: float, _digits: int) -> str:
            return repr(float(value))

        columns = self._columns(self.bench.scene) if self.bench.scene else None
        if columns:
            order, fit = self._order(columns), []
            if self._inference and self.view.currentIndex() == _COEFFICIENTS:
                fit = [[], *tables.fit_table(self._inference, True, in_full)]
            put = partial(copy_text, self.requests)
            self._copier.start(lambda _progress: rows_as_text(columns.table(in_full, order) + fit), put, _("Copying…"))


def _work_out(problem: Problem, progress: Progress) -> tuple[Inference | None, Influence | None]:
    inference = Inference.of(problem)
    rows = Influence.of(problem, progress) if inference else None
    if rows:
        tables.influence_columns(rows)
    return inference, rows
