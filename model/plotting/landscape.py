"""The loss as a landscape: contours or a surface over two parameters, a parabola over one."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator

from ..arrays import Matrix, Vector
from ..i18n import N_, _, number
from ..results.landscape import landscape_over, least_widths
from ..results.snapshot import Snapshot
from ..training.problem import Problem
from .lettering import fitted, use_plain_text
from .loss import overlay_colour
from .paths import RunPath
from .plot import Plot
from .ranges import Range, view_of, within_reach
from .scene import Scene


class LandscapePlot(Plot):
    title = N_("Landscape")
    _course: Line2D
    options = ("over", "is_to_scale")

    def __init__(self) -> None:
        super().__init__()
        self.over = [0, 1]
        """The parameters along the axes."""
        self.is_to_scale = False
        """Whether a unit is as long on both axes, so that a round valley looks round."""
        self._path = RunPath()
        self._widths_for: object = None

    def suits(self, problem: Problem) -> bool:
        return max(self.over) < problem.size

    def caption(self, scene: Scene) -> str:
        return _("loss now: J = {loss}").format(loss=number(scene.snapshot.loss))

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        if scene.ranges:
            return scene.ranges[self.over[0]], scene.ranges[self.over[-1]]
        run = scene.snapshot.run
        course, ends = self._path.whole(run)[1], np.array([run.plan.start, scene.problem.best])
        if self._widths_for != (asked := (run.plan, tuple(self.over))):
            self._widths_for, self._widths = asked, least_widths(scene.problem, run.plan.start, self.over)
        views = [
            view_of(course[:, at], np.append(ends[:, at], ends[1, at] + width * np.array([-1, 1])))
            for at, width in zip(self.over, self._widths, strict=True)
        ]
        if self.is_to_scale:
            lengths = self.ax.bbox.size
            halves = (np.ptp(views, axis=1) / lengths).max() * lengths / 2
            views = [(np.mean(view) - half, np.mean(view) + half) for view, half in zip(views, halves, strict=True)]
        return views[0], views[-1]

    def show_entries(self, scene: Scene, slope: dict[str, Line2D], star: Line2D) -> None:
        """The legend, and only those marks that give no answer away."""
        entries = {} if scene.ranges else {_("path"): self._course}
        for marks, is_shown in ((slope, "slope" not in scene.concealed), ({_("optimum"): star}, scene.shows_optimum)):
            for name, mark in marks.items():
                mark.set_visible(is_shown)
                if is_shown:
                    entries[name] = mark
        if entries:
            self.legend(entries)

    def axis_name(self, problem: Problem, parameter: int) -> str:
        is_standardised = problem.settings.standardise
        if parameter == len(problem.dataset.features):
            return _("bias b (standardised)") if is_standardised else _("bias b")
        if len(problem.dataset.features) == 1:
            return _("weight w (standardised)") if is_standardised else _("weight w")
        name = _("{name}: standardised weight") if is_standardised else _("{name}: weight")
        return name.format(name=problem.parameter_names[parameter])


class ContourPlot(LandscapePlot):
    def depends_on(self, scene: Scene) -> object:
        return tuple(self.over), self.limits(scene), scene.overlays

    def build(self, scene: Scene) -> None:
        problem, ax, colours = scene.problem, self.ax, self.colours
        landscape = landscape_over(problem, self.over)
        self.label(*(self.axis_name(problem, at) for at in self.over))
        ax.grid(False)
        across, up = self.limits(scene)
        highest = landscape.loss(np.array([(x, y) for x in across for y in up])).max() - landscape.lowest
        for ring, share in enumerate(np.linspace(1, 0.04, 11)):
            shade = _blend(colours.surface, colours.actual, 0.04 + 0.045 * ring)
            outline = landscape.contour(landscape.lowest + highest * share**3)
            ax.add_artist(
                Polygon(outline, facecolor=shade, edgecolor=_blend(shade, colours.actual, 0.3), linewidth=0.6)
            )
        terms = tuple(feature.stored_key for feature in problem.dataset.features)
        for at, record in enumerate(scene.overlays):
            if record.terms == terms and record.settings.intercept == problem.settings.intercept:
                course = self._visible(problem.scaling.from_original(record.coefficients), (across, up))
                ax.plot(*course, color=overlay_colour(colours.series, at), linewidth=1.1)
        star = ax.plot(*landscape.centre, "*", color=colours.optimum, markersize=14, markeredgecolor=colours.surface)[0]
        self._course = self.line(colours.text, linewidth=1.1, marker="o", markersize=2.5, markeredgewidth=0)
        self._arrow = self.line(colours.danger, linewidth=1.8, solid_capstyle="round")
        self._now = self.dots(colours.predicted, 9, markeredgecolor=colours.text, markeredgewidth=1)
        self.show_entries(scene, {_("next step"): self._arrow}, star)

    def move(self, scene: Scene) -> None:
        snapshot, view = scene.snapshot, (self.ax.get_xlim(), self.ax.get_ylim())
        if (course := self._path.by_batches(snapshot, scene.batches)) is None:
            course = np.vstack([self._path.so_far(snapshot)[1], following(snapshot)])
        course = self._visible(np.vstack([course, scene.problem.best]), view)
        self._course.set_data(*course[:, :-2])
        self._now.set_data(*course[:, -3:-2])
        now, after, best = self.ax.transData.transform(course[:, -3:].T)
        self._arrow.set_data(
            *self.ax.transData.inverted().transform(_arrow(now, after, best, self.ax.figure.dpi / 14)).T
        )

    def _visible(self, parameters: Matrix, view: tuple[Range, Range]) -> Matrix:
        return np.array([within_reach(parameters[:, at], limits) for at, limits in zip(self.over, view, strict=True)])


class ParabolaPlot(LandscapePlot):
    def __init__(self) -> None:
        super().__init__()
        self.over = [0]

    def suits(self, problem: Problem) -> bool:
        return problem.size == 1

    def depends_on(self, scene: Scene) -> object:
        return self.limits(scene)

    def caption(self, scene: Scene) -> str:
        if "slope" in scene.concealed:
            return f"J = {number(scene.snapshot.loss)}"
        slope = scene.problem.sketch.gradient(scene.snapshot.trained)[0]
        return _("J = {loss}, slope {slope}").format(loss=number(scene.snapshot.loss), slope=number(slope))

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        best = scene.problem.best[0]
        reach = max(abs(end - best) for end in super().limits(scene)[0])
        top = float(scene.problem.sketch.value(np.array([best + reach])))
        return scene.ranges[0] if scene.ranges else (best - reach, best + reach), (-0.06 * top, top)

    def build(self, scene: Scene) -> None:
        problem, colours = scene.problem, self.colours
        self.label(self.axis_name(problem, 0), "J")
        weights = np.linspace(*self.limits(scene)[0], 101)
        self.ax.plot(weights, problem.sketch.value(weights[:, None]), color=colours.actual, linewidth=2)
        star = self.ax.plot(problem.best, problem.optimum.loss, "*", color=colours.optimum, markersize=14)[0]
        self._course = self.line(colours.text, linewidth=0.8, marker="o", markersize=3, markeredgewidth=0)
        self._tangent = self.line(colours.danger, linewidth=1.6)
        self._now = self.dots(colours.predicted, 9, markeredgecolor=colours.text, markeredgewidth=1)
        self.show_entries(scene, {_("tangent"): self._tangent}, star)

    def move(self, scene: Scene) -> None:
        objective, (left, right) = scene.problem.sketch, self.ax.get_xlim()
        weights = within_reach(self._path.so_far(scene.snapshot)[1], (left, right))
        losses = objective.value(weights)
        self._course.set_data(weights[:, 0], losses)
        self._now.set_data(weights[-1], losses[-1:])
        reach = np.array([-0.2, 0.2]) * (right - left)
        self._tangent.set_data(weights[-1] + reach, losses[-1] + objective.gradient(weights[-1]) * reach)


class SurfacePlot(LandscapePlot):
    """Turned by dragging."""

    ax: Any

    def attach(self, figure: Figure) -> None:
        use_plain_text()
        self.ax = figure.add_axes((0, 0, 1, 1), projection="3d", computed_zorder=False)
        self._built = None

    def place(self, left: float, bottom: float, width: float, height: float) -> None:
        """The names of the two lower axes stand outside the box, and take a few lines of text."""
        across, up = self.style.points / 72 / self.ax.get_figure(root=True).get_size_inches()
        below, beside = min(2.6 * up, height / 4), min(4.5 * across, width / 3)
        self._letters = (min(24, int(min(width / across, height / up) * 0.8)), 24)
        self.ax.set_position((left + across, bottom + below, width - beside - across, height - below))

    def depends_on(self, scene: Scene) -> object:
        return tuple(self.over), self.limits(scene)

    def build(self, scene: Scene) -> None:
        ax, colours, size = self.ax, self.colours, self.style.points
        self._landscape = landscape_over(scene.problem, self.over)
        grid = np.meshgrid(*(np.linspace(*view, 19) for view in self.limits(scene)))
        heights = self._landscape.loss(np.stack(grid, axis=-1))
        ax.plot_surface(
            *grid, heights, color=colours.actual, alpha=0.3, linewidth=0.3, edgecolor=colours.actual, shade=False
        )
        ax.set_zlim(self._landscape.lowest, max(heights.max(), self._landscape.lowest * (1 + 1e-9)))
        names = [*(self.axis_name(scene.problem, at) for at in self.over), "J"]
        if any(fitted(name, self._letters[0]) != name for name in names):  # Slanting names have little room.
            names[:2] = (scene.problem.parameter_names[at] for at in self.over)
        for axis, name in zip((ax.xaxis, ax.yaxis, ax.zaxis), names, strict=True):
            axis.set_label_text(fitted(name, self._letters[0]), fontsize=size, color=colours.muted)
            axis.labelpad = 1
            axis.set_major_locator(MaxNLocator(4))
            axis.set_pane_color(colours.window)
            axis.line.set_color(colours.muted)
        ax.zaxis.set_rotate_label(False)
        ax.tick_params(labelsize=size - 1, colors=colours.muted, pad=0, grid_color=colours.line)
        if scene.shows_optimum:
            ax.plot(*self._landscape.centre, self._landscape.lowest, "*", color=colours.optimum, markersize=13)
        self._course: Any = self.animated(ax.plot([], [], [], color=colours.text, linewidth=1.3)[0])
        self._now: Any = self.animated(ax.plot([], [], [], "o", color=colours.predicted, markersize=8)[0])

    def move(self, scene: Scene) -> None:
        low, high = np.array(self.limits(scene)).T
        points = np.clip(self._path.so_far(scene.snapshot)[1][:, self.over], low, high)
        course = np.vstack([points.T, self._landscape.loss(points)])
        self._course.set_data_3d(*course)
        self._now.set_data_3d(*course[:, -1:])


def following(snapshot: Snapshot) -> Vector:
    """The parameters one epoch on or, at the end of a run, after one more step that learns from all the rows."""
    run = snapshot.run
    if snapshot.epoch < run.epochs:
        return run.parameters(snapshot.epoch + 1)
    plan, state = run.plan, run.state(snapshot.epoch)
    with np.errstate(all="ignore"):
        gradient = plan.optimizer.gradient(state, run.problem.sketch)
        updates = snapshot.epoch * plan.updates_per_epoch + 1
        after = plan.optimizer.step(state, gradient, plan.rate_at(snapshot.epoch), updates, run.problem.sketch)[0]
    return after if np.isfinite(after).all() else snapshot.trained


def _arrow(tail: Vector, tip: Vector, best: Vector, head: float) -> Matrix:
    """In pixels. A step too short to see is drawn longer, so that its direction shows, unless it is near the `best`."""
    size, is_near = float(np.hypot(*(tip - tail))), np.hypot(*(best - tail)) < 4 * head
    if size < (head if is_near else 1e-4):
        return np.array([tail])
    along = (tip - tail) / size
    tip = tail + along * max(size, 0 if is_near else 3 * head)
    side = head * 0.5 * np.array([-along[1], along[0]])
    return np.array([tail, tip, tip - head * along + side, tip, tip - head * along - side])


def _blend(base: Any, other: str, share: float) -> tuple[float, float, float]:
    red, green, blue = (1 - share) * np.array(to_rgb(base)) + share * np.array(to_rgb(other))
    return red, green, blue
