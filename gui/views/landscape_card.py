"""A landscape in which a click starts a run."""

from dataclasses import replace
from typing import Any

from matplotlib.backend_bases import MouseButton

from gui.state.workspace import Workspace
from gui.views.base import PlotCard
from model.plotting.landscape import LandscapePlot
from model.training.settings import Settings


class LandscapeCard(PlotCard):
    plot: LandscapePlot

    def __init__(self, workspace: Workspace, plot: LandscapePlot) -> None:
        super().__init__(workspace, plot)
        self._before: tuple[Settings, bool] | None = None
        """The settings that the last click replaced, and whether their run had begun."""

    def twin(self) -> LandscapeCard:
        return LandscapeCard(self.workspace, self.plot.twin())

    def _pressed(self, event: Any) -> None:
        scene, before, self._before = self.bench.current_scene, self._before, None
        if event.dblclick:
            if before:  # Its first click was not meant to start a run.
                self.bench.pause()
                self.bench.configure(*before)
            super()._pressed(event)
        elif event.inaxes and event.button == MouseButton.LEFT and scene and self.scene:
            start = scene.snapshot.run.plan.start.tolist()
            for at, value in zip(self.plot.over, (event.xdata, event.ydata), strict=False):
                start[at] = float(f"{value:.4g}")
            self._before = (self.bench.settings, scene.snapshot.epoch > 0)
            self.bench.configure(replace(self.bench.settings, start=tuple(start)))
            self.bench.train()
