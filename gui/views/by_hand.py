"""Setting a straight line by hand. That sets where training starts."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from gui.state.workbench import Workbench
from gui.state.workspace import Workspace
from gui.views.base import Panel
from gui.widgets import theme
from gui.widgets.labels import Line
from gui.widgets.layout import column, holder, row
from model.arrays import Vector
from model.i18n import _, number
from model.lessons.lesson import Slider
from model.results.curve import is_straight
from model.training.problem import Problem


def start_from(bench: Workbench, problem: Problem, coefficients: Vector) -> None:
    start = problem.scaling.from_original(coefficients).tolist()
    bench.configure(replace(bench.settings, start=tuple(float(f"{value:.12g}") for value in start)))


def usual_sliders(problem: Problem) -> list[Slider]:
    """Wide enough for any line through the data, in round steps."""
    moments, best = problem.moments, problem.optimum.coefficients
    slope = 2 * moments.deviations[-1] / problem.standard.scales[0]
    reaches = (slope, 2 * moments.deviations[-1] + slope * abs(moments.means[0]))
    names = (_("Coefficient"), _("Intercept")) if problem.settings.standardise else ("w", "b")
    sliders = []
    for name, middle, reach in zip(names, best.tolist(), reaches, strict=False):
        step = 10.0 ** math.floor(math.log10(reach / 100))
        sliders.append(Slider(name, (middle - reach) // step * step, (middle + reach) // step * step, step))
    return sliders


class LineSliders(Panel):
    """One for each coefficient, in the table's units. They follow the line as it trains."""

    def __init__(self, workspace: Workspace, given: Sequence[Slider] = ()) -> None:
        super().__init__(workspace)
        self._given = self._about = given
        self.sliders = [QSlider(Qt.Orientation.Horizontal) for _at in range(2)]
        self._values = [Line("text") for _slider in self.sliders]
        self._moved: dict[int, float] = {}
        """Values that have been set, and are not yet those of the scene."""
        for at, slider in enumerate(self.sliders):
            slider.valueChanged.connect(partial(self._slide, at))
            slider.sliderPressed.connect(partial(self.bench.set_dragging, True))
            slider.sliderReleased.connect(partial(self.bench.set_dragging, False))
        lines = (row(value, slider) for value, slider in zip(self._values, self.sliders, strict=True))
        holder(column(*lines, spacing=2), 4, self)

    def refresh(self) -> None:
        scene = self.bench.current_scene
        if scene is None:
            return
        self._moved = {}
        self._about = self._given or (usual_sliders(scene.problem) if is_straight(scene.problem) else ())
        coefficients = scene.snapshot.formula.coefficients
        for at, (slider, label) in enumerate(zip(self.sliders, self._values, strict=True)):
            is_used = at < len(self._about) == len(coefficients)
            slider.setVisible(is_used)
            label.setVisible(is_used)
            if is_used:
                about = self._about[at]
                label.setFixedWidth(theme.pixels(80 if len(about.name) == 1 else 130))
                label.setText(f"{about.name} = {number(round(coefficients[at] / about.step, 5) * about.step)}")
                with QSignalBlocker(slider):
                    slider.setAccessibleName(about.name)
                    slider.setRange(0, round((about.high - about.low) / about.step))
                    slider.setValue(round((min(max(coefficients[at], about.low), about.high) - about.low) / about.step))

    def _slide(self, at: int, position: int) -> None:
        if scene := self.bench.scene:
            self._moved[at] = self._about[at].low + position * self._about[at].step
            coefficients = scene.snapshot.formula.coefficients.copy()
            coefficients[list(self._moved)] = list(self._moved.values())
            start_from(self.bench, scene.problem, coefficients)
