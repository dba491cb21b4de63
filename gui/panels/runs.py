"""The runs of this sitting, laid over each other, and the two one-click comparisons."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from gui.state.jobs import Worker
from gui.state.workspace import Workspace
from gui.views.base import Panel, PlotCard
from gui.widgets import theme
from gui.widgets.clipboard import copy_rich_text
from gui.widgets.controls import button
from gui.widgets.grid import rows_as_text
from gui.widgets.layout import STRETCH, column, frameless, holder, row
from gui.widgets.retranslate import literally, say
from model.data.dataset import Fingerprints
from model.export.paper import as_html
from model.i18n import N_, _
from model.plotting.loss import LossPlot, overlay_colour
from model.plotting.sweep import SweepPlot
from model.progress import Progress
from model.results import comparison
from model.results.comparison import Record, comparable, figure_titles, for_a_paper
from model.text.paper import PaperTable, about_the_columns, check_has_optimum, models_table
from model.training.problem import loss_for

_CHECKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class RunsTab(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.list = say(frameless(QTreeWidget()), accessibleName=N_("Runs"))
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.list.header().setStretchLastSection(False)
        self.list.itemChanged.connect(self._item_changed)
        self.list.itemDoubleClicked.connect(self._rename)
        self.list.itemDelegate().closeEditor.connect(self.refresh, Qt.ConnectionType.QueuedConnection)
        self.list.currentItemChanged.connect(self._enable)
        self.restore = button(N_("Restore settings"), self._restore)
        self.rename = button(N_("Rename"), self._rename)
        self.delete = button(N_("Delete"), self._delete)
        self.sweep = button(N_("Sweep rates"), self._sweep)
        self.race = button(N_("Race optimisers"), self._race)
        self.copy = button(N_("Copy table"), lambda: self._copy(False))
        say(self.copy, toolTip=N_("The ticked runs side by side, as in a paper. Paste it into Word or WPS."))
        self.describe = button(N_("Copy description"), lambda: self._copy(True))
        say(self.describe, toolTip=N_("The columns in use, and their correlations, as in a paper."))
        self.cards = [PlotCard(workspace, LossPlot()), PlotCard(workspace, SweepPlot())]
        self._records: list[Record] = []
        self._listed: object = None
        self._worker, self._copier = Worker(workspace.jobs), Worker(workspace.jobs)
        buttons = row(self.restore, self.rename, self.delete, self.copy, self.describe, STRETCH, self.sweep, self.race)
        holder(column(self.list, buttons, row(*self.cards, spacing=2), shares=(2, 0, 3)), 8, self)
        self.bench.opened.connect(self._worker.abandon)

    def refresh(self) -> None:
        runs, fingerprints = self.bench.runs, self.bench.fingerprints
        self.cards[1].setVisible(bool(self.bench.scene and self.bench.scene.sweep))
        if self.list.state() == QTreeWidget.State.EditingState:
            return  # A new run would move another under the name that is being typed.
        if (
            listed := (
                list(runs.records),
                runs.current,
                fingerprints,
                self.bench.settings.loss,
                theme.style(),
                _("Runs"),
            )
        ) != self._listed:
            self._listed = listed
            with QSignalBlocker(self.list):
                self._list(fingerprints)
        self._enable()

    def _list(self, fingerprints: Fingerprints | None) -> None:
        runs, chosen = self.bench.runs, self.list.currentIndex().row()
        self._records = runs.records[::-1]
        alike, fingerprint = (
            (comparable(self._records, fingerprints), fingerprints.training) if fingerprints else ([], "")
        )
        differences = dict(zip(alike, comparison.what_differs(alike), strict=True))
        overlays = runs.overlays(fingerprint)
        loss = self.bench.scene.problem.loss if self.bench.scene else loss_for(self.bench.settings)
        self.list.setHeaderLabels([_("Run (tick to compare)"), _("What differs"), *figure_titles(loss)])
        while self.list.topLevelItemCount() > len(self._records):
            self.list.takeTopLevelItem(0)
        for at, record in enumerate(self._records):
            item = self.list.topLevelItem(at) or QTreeWidgetItem(self.list)
            about = differences.get(record, _("Other data: not comparable"))
            for place, text in enumerate([record.title, about, *record.figures(loss)]):
                item.setText(place, text)
                item.setForeground(
                    place, QColor(theme.colours().text if record in differences else theme.colours().muted)
                )
            item.setToolTip(1, literally(about))
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setCheckState(0, _CHECKS[record.overlaid])
            swatch, series = QPixmap(10, 10), theme.colours().series
            colour = overlay_colour(series, overlays.index(record)) if record in overlays else "transparent"
            swatch.fill(QColor(series[0] if record is runs.current else colour))
            item.setIcon(0, swatch)
        self.list.setColumnHidden(5, all(record.validation_score is None for record in self._records))
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        if self._records and chosen < 0:
            self.list.setCurrentIndex(self.list.model().index(0, 0))

    def _chosen(self) -> Record:
        return self._records[self.list.currentIndex().row()]

    def _enable(self) -> None:
        for needs_a_run in (self.copy, self.restore, self.rename, self.delete):
            needs_a_run.setEnabled(self.list.currentIndex().isValid())
        for needs_data in (self.describe, self.sweep, self.race):
            needs_data.setEnabled(self.bench.current_scene is not None)

    def _item_changed(self, item: QTreeWidgetItem) -> None:
        record = self.bench.runs.latest(self._records[self.list.indexOfTopLevelItem(item)])
        name, is_ticked = item.text(0).strip(), item.checkState(0) == _CHECKS[True]
        self._listed = None
        if record is None:
            self.refresh()
        elif name in ("", record.title):
            self.bench.change_runs(lambda runs: runs.amend(record, overlaid=is_ticked))
        else:
            self.bench.change_runs(lambda runs: runs.amend(record, name=name))

    def _copy(self, is_description: bool) -> None:
        self.bench.note_run()
        scene, records = self.bench.current_scene, for_a_paper(self.bench.runs.records, self.bench.runs.current)

        def tables(_progress: Progress) -> list[PaperTable]:
            if is_description and scene:
                return about_the_columns(scene.problem)
            if scene and not any(record.overlaid for record in records):
                check_has_optimum(scene.problem)
            return [models_table(records or self._records[:1])]

        def put(found: list[PaperTable]) -> None:
            plain_text = "\n".join(rows_as_text([*table.head, *table.body, [table.note]]) for table in found)
            copy_rich_text(as_html(found), plain_text)
            self.requests.remark(_("Copied. Paste it into Word or WPS."))

        self._copier.start(tables, put, _("Copying…"))

    def _rename(self) -> None:
        self.list.edit(self.list.currentIndex().siblingAtColumn(0))

    def _restore(self) -> None:
        self.bench.configure(self._chosen().settings, at_once=True)

    def _delete(self) -> None:
        if record := self.bench.runs.latest(self._chosen()):
            self.bench.change_runs(lambda runs: runs.delete(record))

    def _sweep(self) -> None:
        if scene := self.bench.current_scene:
            sweep = partial(comparison.sweep, scene.problem, self.bench.settings)
            self._worker.start(sweep, partial(self.bench.show_sweep, problem=scene.problem), _("Sweeping…"))

    def _race(self) -> None:
        def show(records: list[Record]) -> None:
            error = self.bench.diagnosis.error_on_new_rows(scene.problem) if scene else None
            estimates = self.bench.diagnosis.estimates(scene.problem) if scene else None
            raced = [replace(each, error_on_new_rows=error, estimates=estimates) for each in records]
            self.bench.change_runs(lambda runs: runs.compare(raced))

        if scene := self.bench.current_scene:
            self._worker.start(partial(comparison.race, scene.problem, self.bench.settings), show, _("Racing…"))
