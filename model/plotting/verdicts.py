"""How well a yes is told from a no: at one threshold, at every threshold, and as probabilities."""

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from ..i18n import N_, _
from ..results.classification import is_classifier
from ..text.accuracy import class_names
from ..training.problem import Problem
from .plot import Plot, sticks
from .ranges import Range
from .scene import Scene

_EDGES = np.linspace(0, 1, 41)
_SHARES: Range = (-0.03, 1.03)


class _RankingPlot(Plot):
    def suits(self, problem: Problem) -> bool:
        return is_classifier(problem)

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        return _SHARES, _SHARES

    def diagonal(self) -> Line2D:
        return self.ax.plot((0, 1), (0, 1), color=self.colours.muted, linestyle="--", linewidth=1)[0]


class ConfusionPlot(_RankingPlot):
    """The yeses' probabilities above the noes'. The threshold cuts the two into the matrix's four cells."""

    title = N_("Confusion matrix")

    def caption(self, scene: Scene) -> str:
        counts = scene.ranking.confusion(scene.threshold)
        return _("right for {share:.1%}").format(share=counts.trace() / counts.sum())

    def subtitle(self, scene: Scene) -> str:
        return _("threshold {threshold:.2f}, {result}").format(threshold=scene.threshold, result=self.caption(scene))

    def build(self, scene: Scene) -> None:
        colours, (no, yes) = self.colours, class_names(scene.problem.dataset.target, 7)
        self.label(_("← called {no} · probability · called {yes} →").format(no=no, yes=yes), "")
        self.ax.set_yticks((-0.5, 0.5), (no, yes))
        self.ax.yaxis.grid(False)
        self.ax.axhline(0, color=colours.edge, linewidth=1)
        self._heaps = [
            self.patch(Polygon(np.zeros((1, 2)), color=colour, alpha=0.35, linewidth=0))
            for colour in (colours.actual, colours.danger)
        ]
        self._threshold = self.line(colours.text, linewidth=1.6, marker="D", markevery=[1], markersize=7)
        self._counts = [
            self.animated(self.ax.text(0, up, "", ha=side, va="center", size=1.3 * self.style.points, color=colour))
            for up, side, colour in (
                (-0.82, "right", colours.optimum),
                (-0.82, "left", colours.caution),
                (0.82, "right", colours.caution),
                (0.82, "left", colours.optimum),
            )
        ]

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        return _SHARES, (-1, 1)

    def move(self, scene: Scene) -> None:
        ranking, threshold = scene.ranking, scene.threshold
        for heap, cases, side in zip(self._heaps, (ranking.noes, ranking.yeses), (-1, 1), strict=True):
            counts = cases.between(_EDGES[1:-1])
            heights = 0.64 * side * counts / (counts.max() or 1)
            heap.set_xy(np.column_stack([np.repeat(_EDGES, 2), np.pad(np.repeat(heights, 2), 1)]))
        self._threshold.set_data([threshold] * 3, (-1, 0, 1))
        middle = min(max(threshold, 0.22), 0.78)  # The counts stop short of the edges.
        cells = zip(self._counts, ranking.confusion(threshold).ravel(), "✓✗✗✓", (-1, 1, -1, 1), strict=True)
        for text, count, sign, side in cells:
            text.set(text=f"{count:,.0f} {sign}" if side < 0 else f"{sign} {count:,.0f}", x=middle + 0.025 * side)


class RocPlot(_RankingPlot):
    title = N_("ROC curve")

    def caption(self, scene: Scene) -> str:
        false_alarms, found = scene.ranking.rates(np.array([scene.threshold]))[:, 0]
        return _("finds {found:.0%}, false alarms {false:.0%}").format(found=found, false=false_alarms)

    def build(self, scene: Scene) -> None:
        self.label(_("False alarms among the noes"), _("Yeses found"))
        self._curve = self.line(self.colours.actual, linewidth=2)
        self._now = self.dots(self.colours.text, 7, "D")
        self.legend({_("threshold"): self._now, _("a coin"): self.diagonal()})

    def move(self, scene: Scene) -> None:
        self._curve.set_data(*scene.ranking.roc())
        self._now.set_data(*scene.ranking.rates(np.array([scene.threshold])))


class CalibrationPlot(_RankingPlot):
    title = N_("Calibration")

    def build(self, scene: Scene) -> None:
        self.label(_("Predicted probability"), _("Share of yes"))
        self._chance = self.line(self.colours.edge, linewidth=3, solid_capstyle="butt")
        self._groups = self.dots(self.colours.actual, 6)
        self.legend({_("groups of rows"): self._groups, _("95% if true"): self._chance})
        self.diagonal()

    def move(self, scene: Scene) -> None:
        predicted, shares, errors = scene.ranking.calibration()
        self._groups.set_data(predicted, shares)
        self._chance.set_data(*sticks(predicted, *np.clip([predicted - 2 * errors, predicted + 2 * errors], 0, 1)))
