"""The rows of a yes or a no, with the formula drawn among them."""

from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from ..arrays import Matrix, Vector
from ..data.terms.learned import Sources
from ..i18n import N_, _
from ..results.classification import has_a_boundary, is_classifier
from ..text.accuracy import class_names
from ..training.fitted_model import FittedModel
from ..training.problem import Problem
from .line import LinePlot
from .plot import Plot, sample_note
from .ranges import Range, padded, rung, within_reach
from .scene import Scene

_GRID = 70
_SHADES = (0, 1.1, 2.2)
"""Each side darkens at these log-odds beyond the threshold: at odds of 1, 3 and 9 times its own."""
_FAR = 1e6


class SCurvePlot(LinePlot):
    """With one variable, the rows stand still and the curve moves."""

    title = N_("The S-curve")

    def __init__(self) -> None:
        super().__init__()
        self.errors = False


class _ClassPlot(Plot):
    """A mark for each row, in the colour and the shape of its class."""

    def suits(self, problem: Problem) -> bool:
        return is_classifier(problem)

    def caption(self, scene: Scene) -> str:
        return sample_note(len(scene.sample.rows), scene.sample.total)

    def marks(self, scene: Scene) -> dict[str, Line2D]:
        size = 6 if len(scene.sample.rows) < 60 else 4.5 if len(scene.sample.rows) < 400 else 3
        self._marks = [
            self.dots(self.colours.actual, size, alpha=0.7),
            self.dots(self.colours.danger, size, "^", alpha=0.7),
        ]
        self._ring = self.ring()
        return dict(zip(class_names(scene.problem.dataset.target), self._marks, strict=True))

    def put(self, scene: Scene, across: Vector, up: Vector) -> None:
        for answer, marks in enumerate(self._marks):
            is_in_class = (scene.sample.y >= 0.5) == answer  # A proportion is marked as its commoner outcome.
            marks.set_data(across[is_in_class], up[is_in_class])
        chosen = scene.sample.rows == scene.selected
        self._ring.set_data(across[chosen], up[chosen])
        self.pickable = (scene.sample.rows, across, up)


class TotalsPlot(_ClassPlot):
    """With any number of variables, the curve stands still and the rows move along it."""

    title = N_("The S-curve")

    def build(self, scene: Scene) -> None:
        problem, totals = scene.problem, np.sinh(np.linspace(-8, 8, 321))
        self.label(_("The sum of the terms (log-odds)"), problem.dataset.target.title)
        curve = self.ax.plot(totals, problem.link.inverse(totals), color=self.colours.predicted, linewidth=2)[0]
        self._heights = scene.sample.y + np.random.default_rng(0).uniform(-0.05, 0.05, len(scene.sample.y))
        self.legend({**self.marks(scene), _("probability"): curve})

    def depends_on(self, scene: Scene) -> object:
        return scene.sample.rows.tobytes()

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        reach = rung(max(float(np.quantile(np.abs(self._totals(scene)), 0.99)), 4), 5, 2, top=8)
        return (-reach, reach), (-0.12, 1.12)

    def move(self, scene: Scene) -> None:
        self.put(scene, within_reach(self._totals(scene), self.ax.get_xlim()), self._heights)

    def _totals(self, scene: Scene) -> Vector:
        return np.nan_to_num(scene.snapshot.formula.totals(scene.sample.x)).clip(-_FAR, _FAR)


class BoundaryPlot(_ClassPlot):
    """With two variables: the line along which the probability is the threshold."""

    title = N_("Decision boundary")

    def suits(self, problem: Problem) -> bool:
        return has_a_boundary(problem)

    def depends_on(self, scene: Scene) -> object:
        return self.limits(scene)

    def build(self, scene: Scene) -> None:
        dataset, colours = scene.problem.dataset, self.colours
        self.label(*(variable.title for variable in dataset.variables))
        self._grid = np.meshgrid(*(np.linspace(*view, _GRID) for view in self.limits(scene)))
        values = {each.column: grid.ravel() for each, grid in zip(dataset.variables, self._grid, strict=True)}
        self._x = dataset.x(slice(None), Sources(values))
        self._shades = [
            self.patch(PathPatch(Path([(0, 0)]), facecolor=colour, alpha=0.06, linewidth=0))
            for colour in (colours.actual, colours.danger)
            for _shade in _SHADES
        ]
        self._exact = self.line(colours.optimum, linestyle="--", linewidth=1.2, visible=scene.shows_optimum)
        entries = self.marks(scene)
        self._boundary = self.line(colours.text, linewidth=1.8)
        self.legend(entries | {_("now"): self._boundary} | ({_("exact"): self._exact} if scene.shows_optimum else {}))

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        across, up = (padded(values[~np.isnan(values)]) for values in self._places(scene))
        return across, up

    def move(self, scene: Scene) -> None:
        now, exact = (self._contours(model, scene.threshold) for model in (scene.snapshot.formula, scene.problem.exact))
        bands = [*((-np.inf, -shade) for shade in _SHADES), *((shade, np.inf) for shade in _SHADES)]
        for patch, band in zip(self._shades, bands, strict=True):
            [points], [codes] = now.filled(*band)
            patch.set_path(Path([(0, 0)]) if points is None else Path(points, codes))
        for line, contours in ((self._boundary, now), (self._exact, exact)):
            [[points]] = contours.lines(0)
            line.set_data(*(np.empty((2, 0)) if points is None else points.T))
        self.put(scene, *self._places(scene))

    def _contours(self, model: FittedModel, threshold: float) -> Any:
        """Of how far the log-odds lie above the threshold's."""
        heights = model.totals(self._x).clip(-_FAR, _FAR) - model.link.apply(np.array(threshold))
        kinds: dict[str, Any] = {"line_type": "ChunkCombinedNan", "fill_type": "ChunkCombinedCode"}
        return contour_generator(self._grid[0], self._grid[1], heights.reshape(_GRID, _GRID), **kinds)

    def _places(self, scene: Scene) -> Matrix:
        dataset = scene.problem.dataset
        return np.array([dataset.sources.values[each.column][scene.sample.rows] for each in dataset.variables])
