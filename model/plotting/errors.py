"""Each sample's error."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from ..i18n import N_, _
from .plot import SamplePlot, sticks
from .ranges import Range, padded, rung, within_reach
from .scene import Scene


class ErrorPlot(SamplePlot):
    title = N_("Error of each row")

    def build(self, scene: Scene) -> None:
        self.label(_("Row"), _("Error in {name}").format(name=scene.problem.dataset.target.title))
        self.ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        self.ax.axhline(0, color=self.colours.muted, linewidth=0.8)
        self._sticks = self.line(self.colours.error, linewidth=1.3, alpha=0.6)
        self._sticks.set_visible(len(scene.sample.rows) < (100 if scene.error_bars is None else 400))
        entries = self.marks(scene, self.colours.error) or {_("predicted − actual"): self._marks[_("training")]}
        self.legend(entries if scene.error_bars is None else entries | {"± σ": self._sticks})
        self._ring = self.ring()

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        """The errors' range is even about zero, and zooms in steps as they shrink."""
        reaches = scene.errors if scene.error_bars is None else scene.errors - scene.error_bars
        size = 1.06 * rung(float(np.abs(reaches).max()), 1.05 * float(np.abs(scene.sample.y).max()) or 1, 2.2)
        return padded(scene.sample.numbers, 0.04), (-size, size)

    def move(self, scene: Scene) -> None:
        numbers, errors = scene.sample.numbers, within_reach(scene.errors, self.ax.get_ylim())
        ends = (0 * errors, errors) if scene.error_bars is None else errors - scene.error_bars
        self._sticks.set_data(*sticks(numbers, *ends))
        self.put(scene, numbers, errors)
        rows, actual, predicted = scene.chosen
        self._ring.set_data(rows + 1, predicted - actual)
