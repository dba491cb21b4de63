"""Two checks on the errors: against the fitted values, and against a normal distribution.

They test what the statistics assume, so if a logarithm is fitted they show the logarithm's errors.
"""

import numpy as np

from ..arrays import Vector
from ..i18n import N_, _
from ..results.quantiles import Quantiles
from ..text.tables import fitted_error_label
from .plot import SamplePlot
from .ranges import Range, padded, rung, widened, within_reach
from .scene import Scene


class ResidualPlot(SamplePlot):
    title = N_("Errors against predicted")

    def build(self, scene: Scene) -> None:
        name = scene.problem.dataset.target.fitted_title
        self.label(_("Predicted {name}").format(name=name), fitted_error_label(scene.problem))
        self.ax.axhline(0, color=self.colours.muted, linewidth=0.8)
        if entries := self.marks(scene, self.colours.error):
            self.legend(entries)
        self._ring = self.ring()

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        y = scene.problem.dataset.y[scene.sample.rows]
        return widened(padded(y, 0.12), scene.fitted), _fitted_to(scene.fitted - y, scene)

    def move(self, scene: Scene) -> None:
        dataset = scene.problem.dataset
        errors = scene.fitted - dataset.y[scene.sample.rows]
        self.put(scene, within_reach(scene.fitted, self.ax.get_xlim()), within_reach(errors, self.ax.get_ylim()))
        rows = scene.chosen[0]
        fitted = scene.snapshot.fitted(dataset.x(rows))
        self._ring.set_data(fitted, fitted - dataset.y[rows])


class QuantilePlot(SamplePlot):
    title = N_("Normal quantiles")
    options = ("of_all_rows",)

    def __init__(self, of_all_rows: Quantiles | None = None) -> None:
        super().__init__()
        self.of_all_rows = of_all_rows
        """For a table that the scene has only a sample of. It takes a pass over the rows, so it is given."""

    def caption(self, scene: Scene) -> str:
        total = scene.sample.total
        return _("ranked among all {total:,} rows").format(total=total) if len(scene.sample.rows) < total else ""

    def build(self, scene: Scene) -> None:
        self.label(_("Normal quantile"), fitted_error_label(scene.problem))
        self._line = self.line(self.colours.optimum, linestyle="--", linewidth=1.2)
        self.legend({**self.marks(scene, self.colours.error), _("if normal"): self._line})
        self._ring = self.ring()

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        quantiles = self._quantiles(scene)
        if quantiles is None:
            return (-3, 3), (-1, 1)
        return padded(quantiles.normal, 0.05), _fitted_to(quantiles.errors, scene)

    def move(self, scene: Scene) -> None:
        quantiles = self._quantiles(scene)
        for artist in self.moving:
            artist.set_visible(quantiles is not None)
        if quantiles is None:
            return
        errors = within_reach(quantiles.errors, self.ax.get_ylim())
        self.put(scene, quantiles.normal, errors, quantiles.rows)
        ends = np.array(self.ax.get_xlim())
        self._line.set_data(ends, within_reach(quantiles.mean + ends * quantiles.deviation, self.ax.get_ylim()))
        chosen = quantiles.rows == scene.selected
        self._ring.set_data(quantiles.normal[chosen], errors[chosen])

    def _quantiles(self, scene: Scene) -> Quantiles | None:
        rows = scene.sample.rows
        if len(rows) < scene.sample.total:
            return self.of_all_rows if self.of_all_rows and self.of_all_rows.problem is scene.problem else None
        return Quantiles.ranking(rows, scene.fitted - scene.problem.dataset.y[rows])


def _fitted_to(errors: Vector, scene: Scene) -> Range:
    """Each side of zero has the room that it needs, in steps."""
    spread, largest = float(scene.problem.moments.deviations[-1]), float(np.abs(errors).max())
    below, above = (max(float(size), largest / 5) for size in (-errors.min(), errors.max()))
    return -1.06 * rung(below, spread, 1.4), 1.06 * rung(above, spread, 1.4)
