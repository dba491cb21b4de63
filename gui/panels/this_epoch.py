"""This epoch: the steps of one update, with the trainer's own numbers."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QButtonGroup, QCheckBox, QPlainTextEdit, QSizePolicy, QSpinBox

from gui.state.jobs import Worker
from gui.state.workspace import Workspace
from gui.views.base import Panel
from gui.views.maths import Maths
from gui.widgets import theme
from gui.widgets.controls import choice, set_items
from gui.widgets.grid import Grid
from gui.widgets.labels import Line, Text, name_label
from gui.widgets.layout import column, frameless, holder, named, row
from gui.widgets.retranslate import say
from model.export.code import step_lines
from model.i18n import N_, _, unbroken
from model.results.arithmetic import Update, update_from
from model.text.steps import TITLES, Step, about, in_tex
from model.text.worked_example import MOST_ROWS, WorkedExample
from model.training.run import Run

type _Place = tuple[Run, int, int]
"""A run, an epoch and a batch."""

_MOST_BATCHES = 1000


class StepButton(QAbstractButton):
    """A step's name, and its result."""

    def __init__(self, step: Step) -> None:
        super().__init__(checkable=True)
        say(self, text=TITLES[step], accessibleName=TITLES[step])
        self.result = ""
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)

    def show_result(self, result: str) -> None:
        if result != self.result:
            self.result = result
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(theme.pixels(150), theme.pixels(40))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, theme.pixels(20))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.selection if self.isChecked() else colours.window))
            if self.hasFocus():
                painter.fillRect(0, 0, 3, self.height(), QColor(colours.actual))
            spacing = self.fontMetrics().height()
            lines = [(self.text(), colours.text), (self.result, colours.actual)][: max(1, self.height() // spacing)]
            for at, (text, colour) in enumerate(lines):
                top = (self.height() - spacing * len(lines)) // 2 + at * spacing
                painter.setPen(QColor(colour))
                text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width() - 14)
                painter.drawText(9, top, self.width() - 14, spacing, Qt.AlignmentFlag.AlignLeft, text)


class ThisEpochTab(Panel):
    suits_the_stage = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.worked: WorkedExample | None = None
        self.steps, self._group = [StepButton(step) for step in Step], QButtonGroup(self)
        for step, button in zip(Step, self.steps, strict=True):
            self._group.addButton(button, step)
        self.steps[self.view_state.worked_step].setChecked(True)
        self._group.idToggled.connect(self._walk)
        self.parameter = choice(N_("Parameter"))
        self.parameter.activated.connect(self.refresh)
        self.batch = say(QSpinBox(minimum=1), accessibleName=N_("Batch"))
        self._batch_label = name_label(N_("Batch"))
        self.batch.valueChanged.connect(self.refresh)
        self.heading, self.about, self.grid = Line("text"), Line(size=0.92), Grid(N_("This epoch"))
        self.grid.selectionModel().currentRowChanged.connect(self._pick)
        self.sum = say(
            frameless(QPlainTextEdit(readOnly=True, tabChangesFocus=True)),
            accessibleName=N_("The sum written out"),
        )
        self.sum.setUndoRedoEnabled(False)
        self._update: tuple[_Place, Update] | None = None
        self._worker = Worker(workspace.jobs)
        self.maths, self.code = Maths(workspace.jobs), named("code", Text())
        self.code.setWordWrap(False)
        self.code.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.code.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.more_digits = say(QCheckBox(), text=N_("More digits"))
        self.more_digits.toggled.connect(self.refresh)
        top = row(self.heading, self._batch_label, self.batch, self.parameter, self.more_digits, self.stage_button())
        side_by_side = row(self.maths, self.code, spacing=14, shares=(0, 1))
        right = column(top, self.about, side_by_side, self.grid, self.sum, spacing=4, shares=(0, 0, 0, 3, 2))
        holder(row(column(*self.steps, spacing=2), right, spacing=10), 8, self)

    def twin(self) -> Panel:
        twin = ThisEpochTab(self.workspace)
        twin.more_digits.setChecked(self.more_digits.isChecked())
        return twin

    def refresh(self) -> None:
        scene = self.bench.scene
        if scene is None:
            self._update = None
            self._clear()
            return
        run, epoch = scene.snapshot.run, scene.snapshot.epoch
        set_items(
            self.parameter,
            run.problem.trained_names,
            min(max(0, self.parameter.currentIndex()), run.problem.size - 1),
        )
        with QSignalBlocker(self.batch):
            self.batch.setMaximum(min(run.plan.updates_per_epoch, _MOST_BATCHES))
        for widget in (self.batch, self._batch_label):
            widget.setVisible(run.plan.batch_size is not None)
        wanted = (run, epoch, self.batch.value() - 1)
        if self._update is None or self._update[0] != wanted:
            if run.plan.batch_size is None and run.problem.sketch is run.problem.objective:
                self._worker.abandon()
                self._update = (wanted, update_from(*wanted))
            elif not self._worker.busy:
                self._work_out(wanted)
        if self._update and self._update[0][0] is run:
            self._show(self._update[1], self._update[0][1], scene.selected)
        else:
            self._clear()

    def _work_out(self, wanted: _Place) -> None:
        """It may take a pass over the rows. During playback each answer is shown, and the next asked for."""

        def take(update: Update) -> None:
            self._update = (wanted, update)
            self.refresh_if_visible()

        self._worker.start(partial(update_from, *wanted), take)

    def _clear(self) -> None:
        self.worked = None
        self.grid.show_rows([[]])
        self.sum.clear()
        for button in self.steps:
            button.show_result("")

    def _show(self, update: Update, epoch: int, selected: int | None) -> None:
        step = self.view_state.worked_step
        chosen = np.flatnonzero(update.rows == selected).tolist() if selected is not None else []
        digits, plan = 8 if self.more_digits.isChecked() else 4, update.run.plan
        self.worked = worked = WorkedExample(update, chosen[0] if chosen else 0, self.parameter.currentIndex(), digits)
        self.steps[step].setChecked(True)
        for each in (Step.STANDARDISE, Step.UNITS):
            self.steps[each].setVisible(
                plan.problem.settings.standardise or plan.problem.dataset.has_terms or each is step
            )
        self.maths.show_tex(in_tex(step, plan, worked.is_bias))
        self.code.setText("\n".join(step_lines(step, plan)))
        with np.errstate(all="ignore"):
            for each, button in zip(Step, self.steps, strict=True):
                button.show_result(worked.result(each))
            self.grid.show_lazily(*worked.table(step))
            self.sum.setPlainText(unbroken("\n".join(worked.written_out(step))))
        self.heading.setText(_("From epoch {epoch:,} to {following:,}").format(epoch=epoch, following=epoch + 1))
        cut = step.is_by_row and len(update.rows) > MOST_ROWS
        self.about.setText(
            _("The first {shown} rows are listed; sums cover all {count:,}.").format(
                shown=MOST_ROWS, count=len(update.rows)
            )
            if cut
            else about(step, plan)
        )

    def _walk(self, step: int, checked: bool) -> None:
        if checked and step != self.view_state.worked_step:
            self.view_state.walk_to(Step(step))

    def _pick(self, index: QModelIndex) -> None:
        if self.worked and index.isValid():
            if self.view_state.worked_step.is_by_row:
                self.requests.row_wanted.emit(int(self.worked.update.rows[self.worked.positions[index.row()]]))
            else:
                self.parameter.setCurrentIndex(index.row())
                self.refresh()
