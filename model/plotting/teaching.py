"""Plots that only lessons show."""

import numpy as np

from ..arrays import Matrix
from ..i18n import N_, _, number
from ..lessons.refits import DEGREES, ROWS_IN_A_SAMPLE, fits_to_samples, rivals_of
from ..results.classification import is_classifier
from ..results.curve import Curve, is_curve
from ..training.problem import Problem
from ..training.run import Run
from .axes import logarithmic
from .landscape import ContourPlot
from .plot import Plot
from .ranges import Range, padded, padded_by_ratio, within_reach
from .scene import Scene


class RacePlot(ContourPlot):
    title = N_("Three optimisers")

    def __init__(self) -> None:
        super().__init__()
        self._runs: list[Run] = []

    def runs(self, scene: Scene) -> list[Run]:
        if not self._runs or self._runs[0] is not scene.snapshot.run:
            self._runs = rivals_of(scene.snapshot.run)
        return self._runs

    def caption(self, scene: Scene) -> str:
        epoch = scene.snapshot.epoch
        losses = ((run, run.history.losses[min(epoch, run.epochs), 0]) for run in self.runs(scene))
        return " · ".join(f"{_(run.plan.optimizer.title)} J = {number(loss, 3)}" for run, loss in losses)

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        course = np.vstack([run.path(400)[1] for run in self.runs(scene)[1:] or self.runs(scene)])
        ends = np.array([scene.snapshot.run.plan.start, scene.problem.best])
        return padded(np.append(course[:, 0], ends[:, 0])), padded(np.append(course[:, 1], ends[:, 1]))

    def build(self, scene: Scene) -> None:
        super().build(scene)
        colours = (self.colours.text, self.colours.danger, self.colours.predicted)
        self._lines = [
            self.line(colour, linewidth=1.4, marker="o", markersize=8, markevery=[-1])
            for colour, _run in zip(colours, self.runs(scene), strict=False)
        ]
        self.legend({_(run.plan.optimizer.title): line for run, line in zip(self._runs, self._lines, strict=True)})

    def move(self, scene: Scene) -> None:
        for run, line in zip(self.runs(scene), self._lines, strict=True):
            epochs, course = run.path(1000)
            line.set_data(*self._visible(course[epochs <= scene.snapshot.epoch], self.limits(scene)))


class DegreesPlot(Plot):
    title = N_("Error against the highest power")
    options = ("errors",)

    def __init__(self) -> None:
        super().__init__()
        self.errors: Matrix = np.ones((len(DEGREES), 2))
        """As `errors_by_degree` gives them."""

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        return (DEGREES[0] - 0.3, DEGREES[-1] + 0.3), padded_by_ratio(np.append(self.errors[self.errors > 0], 1))

    def build(self, scene: Scene) -> None:
        self.ax.set_yscale("log")
        logarithmic(self.ax.yaxis)
        self.ax.set_xticks(DEGREES)
        self.label(_("Highest power"), _(scene.problem.loss.score.title))
        looks = ((self.colours.actual, "o"), (self.colours.text, "D"))
        lines = [
            self.ax.plot(DEGREES, errors, color=colour, marker=marker)[0]
            for errors, (colour, marker) in zip(self.errors.T, looks, strict=True)
        ]
        self.ax.axvline(scene.problem.settings.degree, color=self.colours.predicted, linestyle=":")
        self.legend(dict(zip((_("training"), _("held out")), lines, strict=True)))

    def move(self, scene: Scene) -> None:
        """Nothing in it depends on the epoch."""


class SamplesPlot(Plot):
    title = N_("Fits to fresh samples")

    def suits(self, problem: Problem) -> bool:
        return is_curve(problem)

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        return padded(Curve(scene.problem).seen, 0.02), padded(scene.sample.y, 0.35)

    def build(self, scene: Scene) -> None:
        curve, colours, (across, up) = Curve(scene.problem), self.colours, self.limits(scene)
        self.label(curve.variable.title, scene.problem.dataset.target.title)
        x = scene.problem.dataset.sources.values[curve.variable.column][scene.sample.rows]
        rows = self.ax.plot(x, scene.sample.y, ".", color=colours.actual, alpha=0.45, markeredgewidth=0)[0]
        grid, entries = np.linspace(*across, 120), {_("all rows"): rows}
        for fit in fits_to_samples(scene.problem, scene.snapshot.run.settings):
            line = self.ax.plot(grid, within_reach(curve.predict(fit, grid), up), color=colours.predicted, linewidth=1)
            entries[_("fit to {count} rows").format(count=ROWS_IN_A_SAMPLE)] = line[0]
        self.legend(entries)

    def move(self, scene: Scene) -> None:
        """Nothing in it depends on the epoch."""


class RowLossPlot(Plot):
    """The loss in use beside squared error, with a dot for each row."""

    title = N_("What one row costs")

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        if is_classifier(scene.problem):
            return (0, 1.02), (-0.15, 4.8)
        reach = 1.15 * float(np.abs(scene.problem.exact.predict_from(scene.sample.x) - scene.sample.y).max()) or 1
        return (-reach, reach), (-0.015 * reach**2, reach**2 / 2)

    def build(self, scene: Scene) -> None:
        loss, grid = scene.problem.loss, np.linspace(*self.limits(scene)[0], 301)
        if is_classifier(scene.problem):
            self.label(_("Probability given to the right answer"), _("Loss"))
            grid = grid[(grid > 0) & (grid < 1)]
        else:
            self.label(_("Error e"), _("Loss"))
        errors = 1 - grid if is_classifier(scene.problem) else grid
        squared = self.ax.plot(grid, errors**2 / 2, color=self.colours.muted, linestyle="--")[0]
        own = self.ax.plot(grid, self._cost(scene, grid), color=self.colours.actual, linewidth=2)[0]
        self._rows = self.dots(self.colours.error, 6, alpha=0.8)
        self.legend({_("Squared error"): squared, _(loss.score.title): own})

    def move(self, scene: Scene) -> None:
        across = 1 - np.abs(scene.errors) if is_classifier(scene.problem) else scene.errors
        across = within_reach(across, self.ax.get_xlim())
        self._rows.set_data(across, self._cost(scene, across))

    def _cost(self, scene: Scene, across: Matrix) -> Matrix:
        if is_classifier(scene.problem):
            return -np.log(np.maximum(across, 1e-9))
        return scene.problem.loss.value(across, np.zeros(len(across)))
