"""With one variable: the data, the fitted curve with its band, and each error as a stick or a square."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path

from ..arrays import Matrix, Vector
from ..data.table import Kind
from ..data.terms.laws import Sigmoid
from ..forecasting.smoothing import MOST_PERIODS
from ..i18n import N_, _
from ..results.curve import Curve, is_curve
from ..results.intervals import Margins
from ..results.outlook import Outlook
from ..training.problem import Problem
from .axes import set_date_axis, set_scales
from .lettering import fitted
from .plot import SamplePlot, sticks
from .ranges import Range, padded, padded_by_ratio, rung, widened, within_reach
from .scene import Scene

_NARROW = 40
"""In letters. A narrower plot has no room for a legend of its bands."""
_FORECAST = 0.25
"""How far past its last date a series is drawn, as a share of its length."""


def _has_a_log_axis(curve: Curve) -> bool:
    """A power law is straight on logarithmic axes, and doses are spaced by ratios."""
    dataset, doses = curve.problem.dataset, curve.seen[curve.seen > 0]
    is_sigmoid = dataset.curve is not None and isinstance(dataset.curve.law, Sigmoid)
    if dataset.curve and dataset.curve.dose_scale.base and dataset.curve.x == curve.variable:
        return False  # The column is a logarithm already.
    return dataset.is_a_power_law or bool(is_sigmoid and len(doses) and doses[-1] > 50 * doses[0])


class LinePlot(SamplePlot):
    title = N_("The fitted line")
    options = ("squares", "errors", "margins", "outlook", "marked")

    def __init__(self, margins: Margins | None = None, outlook: Outlook | None = None) -> None:
        super().__init__()
        self.squares = False
        self.errors = True
        self.margins, self.outlook = margins, outlook
        """For the bands and the forecast. They are slow to work out, so they are given."""
        self.marked: tuple[tuple[float, float], ...] = ()
        """Points that were asked about. The axes reach them."""
        self.dragged: tuple[float, float] | None = None
        self._curve: Curve | None = None

    def suits(self, problem: Problem) -> bool:
        return is_curve(problem)

    def subtitle(self, scene: Scene) -> str:
        return self.caption(scene) or fitted(str(scene.snapshot.formula), 58)

    def depends_on(self, scene: Scene) -> object:
        return self._margins(scene), self._outlook(scene), self._across(scene)

    def build(self, scene: Scene) -> None:
        problem, colours, curve = scene.problem, self.colours, self._curve_of(scene)
        self.label(curve.variable.title, problem.dataset.target.title)
        set_date_axis(self.ax, curve.variable.kind is Kind.DATE, self._letters[0] // 14)
        set_scales(self.ax, is_log := _has_a_log_axis(curve), problem.dataset.is_a_power_law)
        low, high = self._across(scene)
        grid, exact = np.geomspace(low, high, 400) if is_log else curve.grid(low, high), problem.exact
        if outlook := self._outlook(scene):
            grid = grid[grid <= curve.seen[-1]]
        self._grid = grid[~np.isnan(curve.predict(exact, grid))]
        self._x = curve.features(self._grid)
        best = curve.predict(exact, self._grid)
        reach = padded(np.append(scene.sample.y, [y for _x, y in self.marked]))
        entries: dict[str, Artist] = {}
        self._ahead: Vector = best[:0]
        if (margins := self._margins(scene)) and len(self._grid):
            intervals = margins.intervals_at(exact, curve.sources(self._grid))
            if intervals.new_row is not None:
                entries[_("95% of rows")] = self._band(self._grid, within_reach(intervals.new_row, reach), 0.1)
            name = _("95% interval") if intervals.new_row is None else _("mean")
            entries[name] = self._band(self._grid, within_reach(intervals.mean, reach), 0.25)
        if outlook:
            entries = {_("forecast"): self._forecast(outlook, self._across(scene)[1], reach), **entries}
        dashed = self.ax.plot(
            self._grid, within_reach(best, reach), color=colours.optimum, linestyle="--", linewidth=1.2
        )
        if outlook:
            self.ax.axvline(curve.seen[-1], color=colours.muted, linewidth=0.8, linestyle=":")
        self._squares = self.patch(PathPatch(Path([(0, 0)]), color=colours.error, alpha=0.25, linewidth=0.6))
        self._sticks = self.line(colours.error, linewidth=1 if len(scene.sample.rows) < 60 else 0.4)
        self._bars = self.line(colours.actual, linewidth=1, marker="_", markersize=5)
        marks = self.marks(scene, colours.actual)
        self._line = self.line(colours.predicted, linewidth=2)
        self._guides = self.line(colours.text, linewidth=0.8, linestyle=":")
        self._marked = self.dots(colours.predicted, 9, markeredgecolor=colours.text, markeredgewidth=1)
        dashed[0].set_visible(scene.shows_optimum)
        entries = {_("fitted"): self._line, **({_("exact"): dashed[0]} if scene.shows_optimum else {}), **entries}
        most = 3 if marks else 4
        if self._letters[0] < _NARROW:
            most = 1
        self.legend(dict([*list(marks.items())[1:], *list(entries.items())[:most]]))
        self._ring = self.ring()

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        if scene.problem.dataset.is_a_power_law:
            return self._across(scene), padded_by_ratio(np.append(scene.sample.y, [y for _x, y in self.marked]))
        if scene.ranges:
            return self._across(scene), padded(scene.sample.y, 0.4)
        seen = padded(scene.sample.y, 1.5)
        shown = [scene.sample.y, np.clip(self._ahead, *seen), np.array([y for _x, y in self.marked])]
        if scene.error_bars is not None:
            shown.append(np.clip(scene.sample.y + scene.error_bars, *seen).ravel())
        return self._across(scene), widened(padded(np.concatenate(shown), 0.08), scene.predicted)

    def move(self, scene: Scene) -> None:
        view, formula = self.ax.get_ylim(), scene.snapshot.formula
        source = scene.problem.dataset.sources.values[self._curve_of(scene).variable.column]
        x, y = source[scene.sample.rows], scene.sample.y
        if self.ax.get_xscale() == "log":  # A blank's dose of 0 is drawn at the left edge.
            x = np.maximum(x, self.ax.get_xlim()[0])
        predicted = within_reach(scene.predicted, view)
        self._line.set_data(self._grid, within_reach(formula.predict_from(self._x), view))
        self._sticks.set_visible(self.errors and len(x) < 400)
        self._sticks.set_data(*sticks(x, y, predicted))
        if scene.error_bars is not None:
            self._sticks.set_visible(False)
            self._bars.set_data(*sticks(x, *within_reach(y + scene.error_bars, view)))
        self._squares.set_visible(self.squares)
        if self.squares:
            self._squares.set_path(self._squares_path(x, y, predicted))
        self.put(scene, x, y)
        rows, actual, _predicted = scene.chosen
        self._ring.set_data(*(np.array(self.dragged)[:, None] if self.dragged else (source[rows], actual)))
        left, gap = self.ax.get_xlim()[0], (np.nan, np.nan)
        guides = [point for at, up in self.marked for point in ((left, up), (at, up), (at, view[0]), gap)]
        self._guides.set_data(*np.reshape(guides, (-1, 2)).T)
        self._marked.set_data(*np.reshape(self.marked, (-1, 2)).T)

    def _curve_of(self, scene: Scene) -> Curve:
        if self._curve is None or self._curve.problem is not scene.problem:
            self._curve = Curve(scene.problem)
        return self._curve

    def _margins(self, scene: Scene) -> Margins | None:
        """The bands are those of the exact fit, so they wait until training has reached it."""
        is_known = self.margins is not None and self.margins.problem is scene.problem
        return self.margins if is_known and scene.snapshot.is_optimal else None

    def _across(self, scene: Scene) -> Range:
        curve = self._curve_of(scene)
        dataset = scene.problem.dataset
        seen = np.append(
            curve.seen, dataset.sources.values[curve.variable.column][scene.sample.rows[scene.sample.held_out]]
        )
        if _has_a_log_axis(curve):
            seen = np.append(seen, [x for x, _y in self.marked])
            return padded_by_ratio(seen[seen > 0])
        is_series = curve.variable.kind is Kind.DATE or self._outlook(scene) is not None
        low, high = padded(seen, 0.02 if is_series else 0.1)
        step = _FORECAST * (high - low)
        marked = [x for x, _y in self.marked]
        before, after = low - min([low, *marked]), max([high, *marked]) - high
        low -= rung(max(1.1 * before, step), step, 2) if before else 0
        high += rung(max(1.1 * after, step), step, 2) if after or is_series else 0
        return curve.possible(low, high)

    def _outlook(self, scene: Scene) -> Outlook | None:
        """None unless the axis is the one that the series runs along."""
        if self.outlook is None or self.outlook.timetable.problem is not scene.problem:
            return None
        return self.outlook if self.outlook.timetable.clock.variables == (self._curve_of(scene).variable,) else None

    def _forecast(self, outlook: Outlook, until: float, reach: Range) -> Artist:
        times = outlook.timetable.following(MOST_PERIODS)
        times = times[: max(2, int(times.searchsorted(until)) + 1)]
        forecast = outlook.ahead(outlook.timetable.clock.rows_at(times), np.arange(len(times)))
        times, forecast = times[~np.isnan(forecast[0])], forecast[:, ~np.isnan(forecast[0])]
        self._ahead = forecast.ravel()
        if len(times):
            self._band(times, within_reach(forecast[1:], reach), 0.18)
        return self.ax.plot(times, within_reach(forecast[0], reach), color=self.colours.optimum, linewidth=2)[0]

    def _band(self, grid: Vector, ends: Matrix, alpha: float) -> Artist:
        outline = np.column_stack([np.append(grid, grid[::-1]), np.append(ends[0], ends[1, ::-1])])
        return self.ax.add_artist(Polygon(outline, color=self.colours.optimum, alpha=alpha, linewidth=0))

    def _squares_path(self, x: Vector, y: Vector, predicted: Vector) -> Path:
        """Square on the screen, whatever the scales of the axes."""
        box, view = self.ax.bbox, self.ax.viewLim
        sides = np.abs(predicted - y) * (box.height / view.height) / (box.width / view.width)
        # Each lies on the side of its row that has more room, and is moved inwards if even that is too little.
        x = np.where(x < (view.x0 + view.x1) / 2, x, x - sides)
        x = np.maximum(np.minimum(x, view.x1 - sides), view.x0)
        other = x + sides
        corners = np.array([(x, y), (x, predicted), (other, predicted), (other, y)]).transpose(2, 0, 1)
        return Path.make_compound_path_from_polys(corners)
