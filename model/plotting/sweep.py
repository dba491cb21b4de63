"""The final loss against the learning rate."""

import numpy as np
from matplotlib.artist import Artist

from ..arrays import Vector
from ..i18n import N_, _, number
from .axes import logarithmic
from .plot import Plot
from .ranges import Range
from .scene import Scene


class SweepPlot(Plot):
    title = N_("Rate sweep")

    def depends_on(self, scene: Scene) -> object:
        return scene.sweep

    def caption(self, scene: Scene) -> str:
        best = scene.sweep and scene.sweep.best_rate
        return _("best rate {rate}").format(rate=number(best)) if best else ""

    def build(self, scene: Scene) -> None:
        ax, colours, sweep = self.ax, self.colours, scene.sweep
        ax.set(xscale="log", yscale="log")
        logarithmic(ax.xaxis)
        logarithmic(ax.yaxis)
        self._now = self.line(colours.predicted, linewidth=1.6)
        entries: dict[str, Artist] = {_("this run"): self._now}
        if sweep:
            self.label(_("Learning rate"), _("J after {count:,} epochs").format(count=sweep.epochs))
            ax.plot(sweep.rates, _losses(scene), "o-", color=colours.actual, markersize=3.5, linewidth=1.4)
            lost = sweep.rates[np.isnan(sweep.losses)]
            top = np.full(len(lost), 0.95)
            crosses = ax.plot(lost, top, "x", color=colours.danger, transform=ax.get_xaxis_transform())
            entries[_("diverged")] = crosses[0]
        self.legend(entries)

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        if not scene.sweep or scene.sweep.best_rate is None:
            return (1e-4, 1), (1, 10)
        rates, losses = scene.sweep.rates, _losses(scene)
        return (rates[0] / 1.4, rates[-1] * 1.4), (np.nanmin(losses) / 2, np.nanmax(losses) * 4)

    def move(self, scene: Scene) -> None:
        self._now.set_data([scene.snapshot.run.plan.rate] * 2, self.ax.get_ylim())


def _losses(scene: Scene) -> Vector:
    assert scene.sweep
    return np.maximum(scene.sweep.losses, 1e-12 * scene.problem.sizes.baseline)
