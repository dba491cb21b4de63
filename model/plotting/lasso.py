"""The lasso's weights against its strength."""

import numpy as np

from ..i18n import N_, _
from ..selection.lasso_path import LassoPath
from ..training.problem import Problem
from .axes import logarithmic
from .plot import Plot
from .ranges import Range, padded
from .scene import Scene

_MOST_NAMED = 4


class LassoPlot(Plot):
    title = N_("Weights against λ")
    options = ("path",)

    def __init__(self, path: LassoPath | None = None) -> None:
        super().__init__()
        self.path = path
        """It takes many fits, so it is given."""

    def suits(self, problem: Problem) -> bool:
        return self.path is not None and self.path.problem is problem

    def depends_on(self, scene: Scene) -> object:
        return self.path

    def caption(self, scene: Scene) -> str:
        slopes = scene.snapshot.formula.slopes
        return _("{zeros} of {count} are 0").format(zeros=np.count_nonzero(slopes == 0), count=len(slopes))

    def build(self, scene: Scene) -> None:
        assert self.path
        ax, colours, path = self.ax, self.colours, self.path
        ax.set_xscale("log")
        logarithmic(ax.xaxis)
        self.label(_("Lasso penalty λ"), _("Standardised weight"))
        named = np.argsort(-np.count_nonzero(path.weights, axis=0), kind="stable")[:_MOST_NAMED]
        others = np.vstack(
            [np.delete(path.weights, named, axis=1), np.full(path.weights.shape[1] - len(named), np.nan)]
        )
        ax.plot(
            np.tile(np.append(path.strengths, np.nan), others.shape[1]),
            others.T.ravel(),
            color=colours.edge,
            linewidth=0.8,
        )
        ax.axvline(scene.problem.settings.lasso, color=colours.text, linestyle=":", linewidth=1)
        curves = (
            ax.plot(path.strengths, path.weights[:, at], color=colour)[0]
            for at, colour in zip(named, colours.series, strict=False)
        )
        self.legend(dict(zip((scene.problem.parameter_names[at] for at in named), curves, strict=True)))
        self._now = self.dots(colours.text, 4)

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        assert self.path
        return (float(self.path.strengths[-1]), 1.3 * float(self.path.strengths[0])), padded(
            np.append(self.path.weights, 0)
        )

    def move(self, scene: Scene) -> None:
        weights = (scene.snapshot.formula.slopes * scene.problem.standard.scales).clip(*self.ax.get_ylim())
        self._now.set_data(np.full(len(weights), scene.problem.settings.lasso), weights)
