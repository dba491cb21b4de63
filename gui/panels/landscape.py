"""The landscape of the loss, the coefficients' courses and, with one feature, the fitted line."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QStackedWidget

from gui.state.workspace import Workspace
from gui.views.base import Panel, PlotCard
from gui.views.landscape_card import LandscapeCard
from gui.views.line_card import LineCard
from gui.widgets.controls import choice, set_items
from gui.widgets.labels import Text, name_label
from gui.widgets.layout import column, holder, row
from gui.widgets.retranslate import say
from model.i18n import N_, _, language, sentences
from model.plotting.coefficients import CoefficientsPlot
from model.plotting.landscape import ContourPlot, ParabolaPlot, SurfacePlot
from model.results.curve import has_a_fitted_line, is_straight
from model.results.landscape import follows_the_others
from model.training.problem import Problem


class LandscapeTab(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._contours = ContourPlot()
        self._surface = SurfacePlot()
        self._courses = CoefficientsPlot()
        self.axes = [choice(N_("Across")), choice(N_("Up"))]
        self.solid = say(QCheckBox(), text=N_("3D"))
        self.coefficient = choice(N_("Coefficient"))
        self.views = QStackedWidget()
        self.cards = [
            LandscapeCard(workspace, self._contours),
            PlotCard(workspace, self._surface),
            LandscapeCard(workspace, ParabolaPlot()),
        ]
        for card in self.cards:
            self.views.addWidget(card)
        self.line = LineCard(workspace)
        self.courses = PlotCard(workspace, self._courses, self.coefficient)
        self.note = Text(muted=True)
        self._chooser = holder(
            row(name_label(N_("Across")), self.axes[0], name_label(N_("Up")), self.axes[1], self.solid, None)
        )
        self._problem: Problem | None = None
        self._language = language()
        self._others = row(column(self.views, self._chooser), self.courses, spacing=2)
        holder(column(row(self.line, self._others, shares=(5, 4)), self.note, shares=(1, 0)), 8, self)

        for moved, box in enumerate(self.axes):
            box.activated.connect(lambda _at, moved=moved: self._choose_axes(moved))
        self.coefficient.activated.connect(self._redraw)
        self.solid.toggled.connect(self._redraw)
        self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """The fitted line gets the most room, and the other two stand one above the other beside it."""
        is_stacked = not self.line.isHidden() and self.width() < 3 * self.height()
        self._others.setDirection(QBoxLayout.Direction.TopToBottom if is_stacked else QBoxLayout.Direction.LeftToRight)
        self._others.setStretch(0, 3)
        self._others.setStretch(1, 2 if is_stacked else 3)

    def refresh_if_visible(self) -> None:
        # When the tab is shown its cards draw before it hears of it, so they must already suit a new problem.
        if self.isVisible() or (self.bench.scene and self.bench.scene.problem) is not self._problem:
            self.refresh()

    def refresh(self) -> None:
        """Runs before the cards' own, which were connected later, and so sets what they draw."""
        problem = self.bench.scene.problem if self.bench.scene else None
        if problem and (problem is not self._problem or language() != self._language):
            names = problem.parameter_names
            same = self._problem is not None and self._problem.size == problem.size
            for box, usual in zip(self.axes, (0, 1), strict=True):
                set_items(box, problem.trained_names, box.currentIndex() if same else usual)
            set_items(
                self.coefficient,
                [_("all"), *names],
                self.coefficient.currentIndex() if same else int(len(problem.dataset.features) == 1),
            )
        self._problem, self._language = problem, language()
        size = problem.size if problem else 2
        self._contours.over = self._surface.over = [box.currentIndex() for box in self.axes]
        self._courses.only = self.coefficient.currentIndex() - 1 if self.coefficient.currentIndex() > 0 else None
        self.views.setCurrentIndex(2 if size == 1 else int(self.solid.isChecked()))
        self._chooser.setVisible(size > 1)
        has_line = problem is not None and has_a_fitted_line(problem)
        self.line.setVisible(has_line)
        self._arrange()
        notes = [
            _("Drag to turn the surface.")
            if self.views.currentIndex() == 1
            else _("Click the landscape to start from there.")
        ]
        if has_line:
            notes.append(
                _("Drag the line, or a point.")
                if problem and is_straight(problem)
                else _("Drag a point of the data to change the table.")
            )
        if problem and size > 2:
            notes.append(
                _("Contours show the lowest loss that the other parameters allow.")
                if follows_the_others(problem)
                else _("Contours hold the other parameters where they end.")
            )
            notes.append(_("The path is a projection, so some steps seem to climb."))
        self.note.setText(sentences(notes))

    def _redraw(self) -> None:
        self.refresh()
        for card in (*self.cards, self.line, self.courses):
            card.refresh_if_visible()

    def _choose_axes(self, moved: int) -> None:
        if self.axes[0].currentIndex() == self.axes[1].currentIndex():
            self.axes[1 - moved].setCurrentIndex(self._contours.over[moved])
        self._redraw()
