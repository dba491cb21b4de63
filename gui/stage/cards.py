"""Plots that a lesson lets the student handle, or that need more than the fit on screen."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.backend_bases import MouseButton

from gui.state.workspace import Workspace
from gui.views.base import PlotCard
from gui.views.by_hand import start_from
from gui.widgets.controls import button
from model.i18n import N_, _, listing
from model.lessons.refits import errors_by_degree
from model.plotting.landscape import ContourPlot, LandscapePlot
from model.plotting.scene import Scene
from model.plotting.teaching import DegreesPlot
from model.training.batches import shuffled


class BallCard(PlotCard):
    """A landscape whose ball can be dragged as far as the step's sliders go."""

    def __init__(self, workspace: Workspace, plot: LandscapePlot) -> None:
        super().__init__(workspace, plot)
        self.canvas.mpl_connect("motion_notify_event", self._follow)

    def _pressed(self, event: Any) -> None:
        self._follow(event)

    def _follow(self, event: Any) -> None:
        scene = self.bench.current_scene
        if scene and scene.ranges and event.inaxes and event.button == MouseButton.LEFT:
            place = np.clip([event.xdata, event.ydata][: len(scene.ranges)], *np.transpose(scene.ranges))
            start_from(self.bench, scene.problem, place.round(2))


class BatchCard(PlotCard):
    """A landscape that can be stepped through one batch at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self.step = button(N_("One batch"), self._take_a_batch)
        plot = ContourPlot()
        plot.is_to_scale = True
        super().__init__(workspace, plot, self.step)
        self._at: object = None
        self._batches = 0
        """How many have been taken, since that run's epoch."""

    @property
    def scene(self) -> Scene | None:
        if (scene := super().scene) is None:
            return None
        if (at := (scene.snapshot.run, scene.snapshot.epoch)) != self._at:
            self._batches, self._at = 0, at
        return replace(scene, batches=self._batches)

    def refresh(self) -> None:
        super().refresh()
        if (scene := self.scene) and (size := scene.snapshot.run.plan.batch_size):
            order = shuffled(scene.snapshot.run.plan, scene.snapshot.epoch)[self._batches * size :][:size]
            rows = listing(map(str, np.sort(scene.problem.dataset.training[order]) + 1), 5)
            text = _("epoch {epoch:,}, batch {batch} of {count} is next: row {rows}")
            count = scene.snapshot.run.plan.updates_per_epoch
            self.caption.setText(
                text.format(epoch=scene.snapshot.epoch + 1, batch=self._batches + 1, count=count, rows=rows)
            )

    def _take_a_batch(self) -> None:
        if (scene := self.scene) and self._batches + 1 < scene.snapshot.run.plan.updates_per_epoch:
            self._batches += 1
            self.refresh()
        else:
            self.bench.step()


class DegreesCard(PlotCard):
    plot: DegreesPlot

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, DegreesPlot())
        self._known: object = None

    def refresh(self) -> None:
        settings = replace(self.bench.settings, degree=1)
        if (self.bench.table, settings) != self._known:
            self._known, self.plot.errors = (self.bench.table, settings), errors_by_degree(self.bench.table, settings)
        super().refresh()
