"""Each coefficient against epochs, with its exact value as a line."""

import numpy as np

from ..arrays import Matrix
from ..i18n import N_, _, number
from ..training.problem import Problem
from .axes import LONG_RUN, epoch_range, last_epoch, set_epoch_axis
from .paths import RunPath
from .plot import Plot
from .ranges import Range, view_of, within_reach
from .scene import Scene

_MOST = 4


class CoefficientsPlot(Plot):
    title = N_("Coefficients")
    options = ("only",)

    def __init__(self) -> None:
        super().__init__()
        self.only: int | None = None
        """One parameter, in original units. None shows several as standardised weights, which share a scale."""
        self._path = RunPath()

    def suits(self, problem: Problem) -> bool:
        return (self.only or 0) < problem.size

    def depends_on(self, scene: Scene) -> object:
        return self.only, last_epoch(scene.snapshot.run) > LONG_RUN

    def caption(self, scene: Scene) -> str:
        problem = scene.problem
        if self.only is None:
            count = len(problem.dataset.features)
            return _("the {shown} largest of {count}").format(shown=_MOST, count=count) if count > _MOST else ""
        now, exact = scene.snapshot.formula.coefficients[self.only], problem.optimum.coefficients[self.only]
        if not scene.shows_optimum:
            return number(now)
        return _("{now}, exact {exact}").format(now=number(now), exact=number(exact))

    def build(self, scene: Scene) -> None:
        problem = scene.problem
        weights = problem.standard.from_original(problem.optimum.coefficients)[: len(problem.dataset.features)]
        self._shown = sorted(np.argsort(-np.abs(weights))[:_MOST].tolist()) if self.only is None else [self.only]
        set_epoch_axis(self.ax, last_epoch(scene.snapshot.run) > LONG_RUN)
        across = _("Epoch (dashed: exact value)") if scene.shows_optimum else _("Epoch")
        self.label(across, _("Standardised weight") if self.only is None else _("Coefficient"))
        self.ax.axhline(0, color=self.colours.muted, linewidth=0.8)
        self._curves = [self.line(colour, linewidth=1.8) for colour in self.colours.series[: len(self._shown)]]
        for curve, exact in zip(self._curves, self._values(problem, problem.best), strict=True):
            self.ax.axhline(exact, color=curve.get_color(), linestyle="--", linewidth=1, visible=scene.shows_optimum)
        self.legend({problem.parameter_names[at]: curve for at, curve in zip(self._shown, self._curves, strict=True)})

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        run, problem = scene.snapshot.run, scene.problem
        ends = self._values(problem, np.array([run.plan.start, problem.best, 0 * problem.best]))
        return epoch_range(last_epoch(run)), view_of(self._values(problem, self._path.whole(run)[1]), ends)

    def move(self, scene: Scene) -> None:
        epochs, parameters = self._path.so_far(scene.snapshot)
        values = within_reach(self._values(scene.problem, parameters), self.ax.get_ylim())
        for curve, course in zip(self._curves, values.T, strict=True):
            curve.set_data(epochs, course)

    def _values(self, problem: Problem, parameters: Matrix) -> Matrix:
        if self.only is not None:
            return problem.scaling.to_original(parameters)[..., self._shown]
        return parameters[..., self._shown] * (problem.standard.scales / problem.scaling.scales)[self._shown]
