"""The fitted line to play with: drag it or a point, and add or remove points."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

import numpy as np
from matplotlib.backend_bases import MouseButton
from PySide6.QtWidgets import QCheckBox, QVBoxLayout

from gui.state.edit_queue import Edit
from gui.state.jobs import Enquiry
from gui.state.workspace import Workspace
from gui.views.base import PlotCard
from gui.views.by_hand import LineSliders, start_from
from gui.widgets.retranslate import say
from model.arrays import Vector
from model.data import edits
from model.data.region import Region
from model.data.table import Kind, Table, grid_of
from model.data.terms.learned import Variable
from model.i18n import N_
from model.plotting.line import LinePlot
from model.plotting.scene import Scene
from model.results.curve import is_straight
from model.results.formula import Formula
from model.results.intervals import Margins
from model.results.outlook import Outlook

_SLIP = 6
"""A click that moves by fewer pixels than this is no drag."""
_REACH = 0.09
"""A click within this many inches of the line takes hold of it."""


class LineCard(PlotCard):
    plot: LinePlot

    def __init__(self, workspace: Workspace, can_edit: bool = True) -> None:
        """In a lesson the points stay where they are, and there are no bands."""
        self.squares = say(QCheckBox(), text=N_("squared errors"))
        self.by_hand = say(
            QCheckBox(), text=N_("by hand"), toolTip=N_("Sliders for the line. Click to add or remove a point.")
        )
        super().__init__(workspace, LinePlot(), self.squares, self.by_hand)
        self.sliders = LineSliders(workspace)
        self.sliders.hide()
        cast(QVBoxLayout, self.layout()).addWidget(self.sliders)
        self._can_edit = can_edit
        self._point: tuple[Region, float, float] | None = None
        """The row that is held, and the pixel at which it was taken."""
        self._line: tuple[Formula, float] | None = None
        """The line that is held, and the x at which it was taken."""
        self._bands = Enquiry[tuple[Margins | None, Outlook | None]](workspace.jobs, self.refresh_if_visible)
        self.destroyed.connect(self._bands.forget)
        for box in (self.squares, self.by_hand):
            box.setVisible(can_edit)
            box.toggled.connect(self.refresh_if_visible)
        self.canvas.mpl_connect("motion_notify_event", self._moved)
        self.canvas.mpl_connect("button_release_event", self._released)

    def twin(self) -> LineCard:
        twin = LineCard(self.workspace)
        twin.squares.setChecked(self.squares.isChecked())
        twin.by_hand.setChecked(self.by_hand.isChecked())
        return twin

    def refresh(self) -> None:
        scene = self.scene
        is_playable = self._can_edit and scene is not None and is_straight(scene.problem)
        self.by_hand.setVisible(is_playable)
        self.sliders.setVisible(is_playable and self.by_hand.isChecked())
        self.plot.squares = self.squares.isChecked()
        if scene and self._can_edit and scene.snapshot.is_optimal:
            found = self._bands.ask(scene.problem, lambda _work: (Margins.of(scene.problem), Outlook.of(scene.problem)))
            self.plot.margins, self.plot.outlook = found or (None, None)
        super().refresh()

    def _pressed(self, event: Any) -> None:
        self._point = self._line = None
        if event.dblclick and self.sliders.isVisible():
            return
        super()._pressed(event)
        scene = self.bench.current_scene
        if event.dblclick or not (scene and self.scene and event.inaxes and event.button == MouseButton.LEFT):
            return
        picked = self.plot.row_at(event.x, event.y) if self._can_edit else None
        if picked is not None:
            self._point = (Region.of(self.bench.table, [picked]), event.x, event.y)
        elif (self._can_edit or scene.ranges) and self._is_on_the_line(scene, event):
            self._line = (scene.snapshot.formula, event.xdata)
            self.bench.set_dragging(True)
        elif self.sliders.isVisible():
            self._write(Region.of(self.bench.table), (event.xdata, event.ydata))

    def _is_on_the_line(self, scene: Scene, event: Any) -> bool:
        if not is_straight(scene.problem):
            return False
        ends = np.array(self.plot.ax.get_xlim())
        first, last = self.plot.ax.transData.transform(
            np.column_stack([ends, scene.snapshot.formula.predict_from(ends[:, None])])
        )
        along, to_mouse = last - first, (event.x, event.y) - first
        area = abs(along[0] * to_mouse[1] - along[1] * to_mouse[0])  # The distance, times the line's length.
        return bool(area < _REACH * self.canvas.figure.dpi * np.hypot(*along))

    def _moved(self, event: Any) -> None:
        if not event.inaxes:
            return
        if self._line:
            formula, x = self._line
            start_from(self.bench, formula.problem, self._through(formula, x, event.ydata))
        elif self._point and (
            self.plot.dragged or np.hypot(event.x - self._point[1], event.y - self._point[2]) > _SLIP
        ):
            self.plot.dragged = (event.xdata, event.ydata)
            self.refresh()

    def _through(self, formula: Formula, x: float, y: float) -> Vector:
        """The line's parameters once dragged to (x, y). Held near the middle it shifts, and near an end it turns."""
        if not formula.has_intercept:
            return np.array([y / x]) if x else formula.coefficients
        left, right = self.plot.ax.get_xlim()
        slope, middle = formula.slopes[0], (left + right) / 2
        if abs(x - middle) > (right - left) / 6:
            slope = (y - slope * middle - formula.intercept) / (x - middle)
        return np.array([slope, y - slope * x])

    def _released(self, _event: Any) -> None:
        point, line, place = self._point, self._line, self.plot.dragged
        self._point = self._line = self.plot.dragged = None
        if line:
            self.bench.set_dragging(False)
        elif point and place:
            self._write(point[0], place)
        elif point and self.sliders.isVisible():
            self._edit(lambda table: edits.delete_rows(table, point[0].found_in(table).rows))
        self.refresh()

    def _write(self, region: Region, place: tuple[float, float]) -> None:
        """Write a point into the region's row or, if it has none, into a new one."""
        scene, parsed, ax = self.bench.current_scene, self.bench.parsed, self.plot.ax
        if not (scene and parsed and region.table is parsed.table):
            return
        variables, cells = (scene.problem.dataset.variables[0], scene.problem.dataset.target.own), {}
        for variable, value, (low, high) in zip(variables, place, (ax.get_xlim(), ax.get_ylim()), strict=True):
            if isinstance(variable, Variable) and variable.kind is Kind.NUMBER:
                cells[variable.column] = parsed.fields[variable.column].contents.written(value, (high - low) / 100)
        if cells:
            cell_region, block = replace(region, columns=tuple(cells)), grid_of([list(cells.values())])
            self._edit(lambda table: edits.write(cell_region.found_in(table), block))

    def _edit(self, change: Callable[[Table], Table]) -> None:
        self.bench.edit(Edit(change, is_instant=True, refits=True))
