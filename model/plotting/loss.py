"""The loss against epochs."""

import numpy as np
from matplotlib.artist import Artist

from ..arrays import Indices, Matrix
from ..i18n import N_, _
from ..results.snapshot import best_epoch
from ..text.tables import loss_label, shown_loss
from ..training.history import History
from ..training.run import thinned
from .axes import LONG_RUN, epoch_range, last_epoch, logarithmic, round_ticks, set_epoch_axis
from .plot import Plot
from .ranges import Range, rung
from .scene import Scene


class LossPlot(Plot):
    title = N_("Loss")
    options = ("logarithmic",)

    def __init__(self) -> None:
        super().__init__()
        self.logarithmic = True
        self._drawn: tuple[History, Indices, int | None] | None = None

    def depends_on(self, scene: Scene) -> object:
        return self.logarithmic, self._last(scene) > LONG_RUN, scene.previous, scene.overlays

    def caption(self, scene: Scene) -> str:
        problem = scene.problem
        now, best = (shown_loss(problem, loss) for loss in (scene.snapshot.loss, problem.optimum.loss))
        if not scene.shows_optimum:
            return f"J = {now}"
        return _("J = {now}, best possible {best}").format(now=now, best=best)

    def build(self, scene: Scene) -> None:
        ax, colours, problem = self.ax, self.colours, scene.problem
        set_epoch_axis(ax, self._last(scene) > LONG_RUN)
        ax.set_yscale("log" if self.logarithmic else "linear")
        if self.logarithmic:
            logarithmic(ax.yaxis)
        else:
            ax.yaxis.set_major_locator(round_ticks())
        self.label(_("Epoch"), loss_label(problem))
        self._curves = [self.line(colours.actual, linewidth=2)]
        self._ahead = self.line(colours.actual, linewidth=1, alpha=0.25)
        self._now = self.dots(colours.actual, 7, clip_on=True)
        entries: dict[str, Artist] = {_("training") if problem.validation else _("this run"): self._curves[0]}
        if problem.validation:
            self._curves.append(self.line(colours.error, linewidth=1.6))
            self._best = self.dots(colours.error, 12, "*")
            entries[_("held out")] = self._curves[1]
        if scene.previous and not scene.overlays:
            faint = ax.plot(scene.previous.epochs, scene.previous.losses, color=colours.muted, linewidth=1, alpha=0.5)
            entries[_("last run")] = faint[0]
        best = ax.axhline(max(problem.optimum.loss, 1e-300), color=colours.optimum, linestyle="--", linewidth=1.2)
        best.set_visible(scene.shows_optimum)
        for at, record in enumerate(scene.overlays):
            curve = ax.plot(record.epochs, record.losses, color=overlay_colour(colours.series, at), linewidth=1.3)[0]
            if at < 7:
                entries[record.title] = curve
        self.legend(entries if len(entries) > 3 or not scene.shows_optimum else {**entries, _("best possible"): best})

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        best = scene.problem.optimum.loss
        losses, epochs, _best = self._course(scene)
        start = max(float(losses[0].max()), best, 1e-20 * scene.problem.sizes.baseline)
        highest = max([float(losses[epochs].max()), *(float(record.losses[0]) for record in scene.overlays), start])
        across = epoch_range(self._last(scene))
        if not self.logarithmic:
            return across, (0, 1.05 * rung(highest, start, 4, top=1))
        lowest = max(best, start * 1e-12)
        if scene.problem.validation:
            lowest = max(rung(min(float(losses[epochs, 1].min()), lowest), lowest, 3) / 3, start * 1e-12)
        highest = rung(highest, start, 1000)
        margin = min(2, 1.02 * (highest / lowest) ** 0.2)  # A log loss may fall by only a tenth.
        return across, (lowest / margin, margin * highest)

    def move(self, scene: Scene) -> None:
        epoch = scene.snapshot.epoch
        losses, epochs, best = self._course(scene)
        so_far = np.append(epochs[: np.searchsorted(epochs, epoch)], epoch)
        floor, ceiling = self.ax.get_ylim()
        for at, curve in enumerate(self._curves):
            curve.set_data(so_far, np.clip(losses[so_far, at], floor / 10, ceiling * 20))
        ahead = epochs[max(0, len(so_far) - 2) :]
        self._ahead.set_data(ahead, np.clip(losses[ahead, 0], floor / 10, ceiling * 20))
        self._now.set_data([epoch], [min(max(losses[epoch, 0], floor), ceiling)])
        if best is not None:
            self._best.set_data([best], [max(losses[best, 1], floor)])

    def _last(self, scene: Scene) -> int:
        return max([last_epoch(scene.snapshot.run), *(int(record.epochs[-1]) for record in scene.overlays)])

    def _course(self, scene: Scene) -> tuple[Matrix, Indices, int | None]:
        """The losses, the epochs that are drawn and the best one. All are of one moment, though training goes on."""
        run = scene.snapshot.run
        history = run.history
        if self._drawn is None or self._drawn[0] is not history:
            self._drawn = (history, thinned(history.epochs + 1, 400), best_epoch(run, history.epochs))
        return history.losses, *self._drawn[1:]


def overlay_colour(series: tuple[str, ...], position: int) -> str:
    """The first colour of the series is the current run's."""
    return series[1 + position % (len(series) - 1)]
