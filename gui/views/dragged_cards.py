"""Plots in which one number is chosen by pointing at it: the threshold of a yes, and the lasso's strength."""

from dataclasses import replace
from functools import partial
from typing import Any

from matplotlib.backend_bases import MouseButton
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDoubleSpinBox

from gui.state.jobs import Enquiry
from gui.state.workspace import Workspace
from gui.views.base import PlotCard
from gui.widgets.layout import named
from gui.widgets.retranslate import say
from model.i18n import N_
from model.plotting.lasso import LassoPlot
from model.plotting.plot import Plot
from model.plotting.verdicts import ConfusionPlot
from model.selection.lasso_path import LassoPath
from model.training.optimizers import rounded


def card_for(workspace: Workspace, plot: type[Plot]) -> PlotCard:
    if plot is ConfusionPlot:
        return ThresholdCard(workspace)
    return LassoCard(workspace) if plot is LassoPlot else PlotCard(workspace, plot())


class ThresholdCard(PlotCard):
    def __init__(self, workspace: Workspace) -> None:
        self.threshold = named("threshold", QDoubleSpinBox(minimum=0.01, maximum=0.99, singleStep=0.05))
        about = N_("The probability from which a row is called yes in these plots. Drag the line to move it.")
        say(self.threshold, accessibleName=N_("Threshold"), toolTip=about)
        super().__init__(workspace, ConfusionPlot(), self.threshold)
        self._before_the_click = self.view_state.threshold
        self.threshold.setKeyboardTracking(False)
        self.threshold.valueChanged.connect(self.view_state.set_threshold)
        self.canvas.setCursor(Qt.CursorShape.SplitHCursor)
        self.canvas.mpl_connect("motion_notify_event", self._follow)

    def twin(self) -> ThresholdCard:
        return ThresholdCard(self.workspace)

    def refresh(self) -> None:
        with QSignalBlocker(self.threshold):
            if self.threshold.value() != self.view_state.threshold:
                self.threshold.setValue(self.view_state.threshold)
        super().refresh()

    def _pressed(self, event: Any) -> None:
        if event.dblclick:  # It asks for the stage, so its first click is taken back.
            self.threshold.setValue(self._before_the_click)
        else:
            self._before_the_click = self.threshold.value()
            self._follow(event)
        super()._pressed(event)

    def _follow(self, event: Any) -> None:
        if event.inaxes and event.button == MouseButton.LEFT:
            self.threshold.setValue(event.xdata)


class LassoCard(PlotCard):
    plot: LassoPlot

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, LassoPlot())
        say(self.canvas, toolTip=N_("Click to train with that λ."))
        self._path = Enquiry[LassoPath](workspace.jobs, self.refresh_if_visible)
        self.destroyed.connect(self._path.forget)

    def twin(self) -> LassoCard:
        return LassoCard(self.workspace)

    def refresh(self) -> None:
        if (scene := self.bench.scene) and scene.problem.settings.lasso:
            self.plot.path = self._path.ask(scene.problem, partial(LassoPath.of, scene.problem))
        super().refresh()

    def _pressed(self, event: Any) -> None:
        super()._pressed(event)
        if event.inaxes and event.button == MouseButton.LEFT and not event.dblclick and self.bench.current_scene:
            self.bench.configure(replace(self.bench.settings, lasso=rounded(event.xdata)), at_once=True)
