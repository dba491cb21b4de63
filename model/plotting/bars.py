"""Actual and predicted values side by side."""

import numpy as np
from matplotlib.patches import Patch, Polygon

from ..arrays import Indices, Matrix, Vector, spread_over
from ..i18n import N_, _
from .fit import predictions_range
from .plot import Plot, sample_note
from .ranges import Range, within_reach
from .scene import Sample, Scene

_MOST = 30


class BarsPlot(Plot):
    title = N_("Actual and predicted")

    def depends_on(self, scene: Scene) -> object:
        return scene.sample.rows[_shown(scene.sample)].tolist()

    def caption(self, scene: Scene) -> str:
        return sample_note(len(_shown(scene.sample)), scene.sample.total)

    def build(self, scene: Scene) -> None:
        self._shown = _shown(scene.sample)
        self._rows = scene.sample.rows[self._shown]
        self._places = np.arange(len(self._rows), dtype=float)
        self.label(_("Row"), scene.problem.dataset.target.title)
        labelled = slice(None, None, -(-len(self._rows) * (len(str(self._rows[-1])) + 1) // 30))
        self.ax.set_xticks(self._places[labelled], [str(row + 1) for row in self._rows[labelled]])
        self.ax.xaxis.grid(False)
        actual = Polygon(_bars(self._places - 0.4, scene.sample.y[self._shown]), color=self.colours.actual, linewidth=0)
        self._predicted = self.animated(Polygon(np.zeros((1, 2)), color=self.colours.predicted, linewidth=0))
        self.ax.add_artist(actual)
        self.ax.add_artist(self._predicted)
        self.legend(
            {_("actual"): Patch(color=self.colours.actual), _("predicted"): Patch(color=self.colours.predicted)}
        )
        self._ring = self.ring()

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        low, high = predictions_range(scene)
        # Bars stand on zero, and a prediction just below it is not worth half the plot.
        lowest = min(scene.sample.y.min(), scene.predicted.min() + 0.05 * (high - low))
        return (-0.7, len(self._rows) - 0.3), (low if lowest < 0 else 0, max(high, 0))

    def move(self, scene: Scene) -> None:
        predicted = within_reach(scene.predicted[self._shown], self.ax.get_ylim())
        self._predicted.set_xy(_bars(self._places, predicted))
        chosen = self._rows == scene.selected
        self._ring.set_data(self._places[chosen] + 0.2, predicted[chosen])
        self.pickable = (self._rows, self._places, predicted)

    def row_at(self, x: float, y: float) -> int | None:
        place = round(self.ax.transData.inverted().transform((x, y))[0])
        return int(self._rows[place]) if 0 <= place < len(self._rows) else None


def _shown(sample: Sample) -> Indices:
    """Which rows get a bar, as positions in the sample: the worst few, and others evenly spread."""
    if len(sample.rows) <= _MOST:
        return np.arange(len(sample.rows))
    others = np.flatnonzero(~np.isin(sample.rows, sample.worst))
    return np.union1d(others[spread_over(len(others), _MOST - 10)], np.searchsorted(sample.rows, sample.worst[:5]))


def _bars(lefts: Vector, heights: Vector) -> Matrix:
    """One outline that runs along the baseline and over each bar."""
    across = lefts[:, None] + (0, 0, 0.4, 0.4)
    return np.column_stack([across.ravel(), (heights[:, None] * (0, 1, 1, 0)).ravel()])
