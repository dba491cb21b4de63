"""Plots as files: PNG, SVG, PDF, and the training as a GIF."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..errors import InputError
from ..files import replacing
from ..i18n import _
from ..progress import Progress
from ..results.classification import has_a_boundary, is_classifier
from ..results.curve import is_curve
from ..results.effects import Effects
from ..results.forecast import Forecast
from ..results.intervals import Margins
from ..results.outlook import Outlook
from ..results.quantiles import Quantiles
from ..results.snapshot import Snapshot
from ..selection.lasso_path import LassoPath
from ..training.problem import Problem
from .bars import BarsPlot
from .classes import BoundaryPlot
from .coefficients import CoefficientsPlot
from .effect import EffectPlot
from .errors import ErrorPlot
from .fit import FitPlot
from .landscape import ContourPlot, ParabolaPlot, SurfacePlot
from .lasso import LassoPlot
from .lettering import use_fonts
from .line import LinePlot
from .loss import LossPlot
from .palette import LIGHT, Style
from .plot import Plot
from .residuals import QuantilePlot, ResidualPlot
from .scene import Scene
from .suited import beside_the_loss, s_curve
from .verdicts import CalibrationPlot, ConfusionPlot, RocPlot

FORMATS = ("png", "svg", "pdf")
MOST_EFFECTS = 20
_STYLE = Style(LIGHT, 10)
PLOTS: dict[str, type[Plot]] = {
    "loss": LossPlot,
    "fit": FitPlot,
    "errors": ErrorPlot,
    "bars": BarsPlot,
    "landscape": ContourPlot,
    "surface": SurfacePlot,
    "coefficients": CoefficientsPlot,
    "residuals": ResidualPlot,
    "boundary": BoundaryPlot,
    "confusion": ConfusionPlot,
    "roc": RocPlot,
    "calibration": CalibrationPlot,
    "lasso": LassoPlot,
}
"""Plots by the names that `--plot-kind` and the lessons give them."""


class PlotGrid:
    """Plots two abreast on one figure, each under its title."""

    def __init__(self, plots: Sequence[Plot], scene: Scene, dpi: int = 100) -> None:
        use_fonts()
        self.plots = plots
        across, down = min(2, len(plots)), -(-len(plots) // 2)
        self.figure = Figure((5.6 * across, 3.6 * down), dpi)
        self.canvas = FigureCanvasAgg(self.figure)
        self.captions = []
        for at, plot in enumerate(plots):
            left, top = at % 2 / across, 1 - at // 2 / down
            plot.attach(self.figure)
            plot.style = _STYLE
            plot.place(left, top - 1 / down, 1 / across, 0.89 / down)
            plot.show(scene, _STYLE)
            self.figure.text(left + 0.03 / across, top - 0.08 / down, plot.picture_heading, size=12, color=LIGHT.text)
            corner = (left + 0.96 / across, top - 0.08 / down)
            self.captions.append(self.figure.text(*corner, plot.subtitle(scene), ha="right", size=9, color=LIGHT.muted))

    def save(self, file: IO[bytes], kind: str) -> None:
        self.figure.savefig(file, format=kind, dpi=160)


def plots_of(kind: str, snapshot: Snapshot, periods: int | None = None) -> list[Plot]:
    """A line is drawn as far as a forecast of so many `periods` goes."""
    problem = snapshot.problem
    if kind == "line" and not is_curve(problem):
        raise InputError(_("The fitted line can be drawn only with one numeric feature."))
    if kind in ("landscape", "surface") and problem.size == 1:
        return [ParabolaPlot()]
    if kind == "line":
        line = LinePlot(Margins.of(problem), Outlook.of(problem))
        if periods:
            forecast = Forecast.asked_for(snapshot, periods)
            line.marked = tuple(zip(forecast.times[-1:].tolist(), forecast.values[-1:].tolist(), strict=True))
        return [line]
    if kind == "effects":
        return [EffectPlot(effect) for effect in Effects(problem).largest(MOST_EFFECTS)]
    if kind == "quantiles":
        return [QuantilePlot(Quantiles.of(snapshot))]
    if kind == "training":
        return [LossPlot(), *(_made(plot, problem) for plot in beside_the_loss(problem))]
    if kind == "lasso" and not problem.settings.lasso:
        raise InputError(_("The weights can be drawn against λ only under the lasso."))
    plot = _made(s_curve(problem) if kind == "s-curve" else PLOTS[kind], problem)
    if not plot.suits(problem) or (kind == "s-curve" and not is_classifier(problem)):
        raise InputError(
            _("This plot needs a target of yes and no. The decision boundary also needs two numeric columns.")
        )
    return [plot]


def checks_of(problem: Problem) -> list[str]:
    """The kinds of plot by which a report's reader can judge the fit."""
    if not is_classifier(problem):
        return ["fit", "errors", "residuals", "quantiles"]
    return ["boundary" if has_a_boundary(problem) else "s-curve", "confusion", "roc", "calibration"]


def _made(plot: type[Plot], problem: Problem) -> Plot:
    return LassoPlot(LassoPath.of(problem)) if plot is LassoPlot else plot()


def save_picture(plots: Sequence[Plot], scene: Scene, path: Path) -> None:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise InputError(_("A picture's name must end in .png, .svg or .pdf."))
    with replacing(path) as file:
        PlotGrid(plots, scene).save(file, kind)


def save_film(snapshot: Snapshot, path: Path, progress: Progress) -> None:
    first, *rest = _frames(snapshot, progress)
    with replacing(path) as file:
        first.save(
            file, "GIF", save_all=True, append_images=rest, duration=[100] * len(rest) + [2000], loop=0, optimize=False
        )


def _frames(snapshot: Snapshot, progress: Progress) -> Iterator[Image.Image]:
    run, scene = snapshot.run, Scene.of(snapshot)
    epochs = np.unique(np.geomspace(10, run.epochs + 10, 48).round().astype(int) - 10).tolist()
    grid = PlotGrid(plots_of("training", snapshot), scene, dpi=80)
    counter = grid.figure.text(0.015, 0.012, "", size=12, color=LIGHT.text)
    moving = [counter, *grid.captions, *(artist for plot in grid.plots for artist in plot.moving)]
    for artist in moving:
        artist.set_animated(True)
    background = colours = None
    for done, epoch in enumerate(epochs):
        progress(done / len(epochs))
        scene = replace(scene, snapshot=Snapshot(run, epoch))
        changed = [plot.show(scene, _STYLE) for plot in grid.plots]
        if any(changed) or background is None:
            grid.canvas.draw()  # type: ignore[no-untyped-call]
            background = grid.canvas.copy_from_bbox(grid.figure.bbox)  # type: ignore[no-untyped-call]
        grid.canvas.restore_region(background)  # type: ignore[no-untyped-call]
        counter.set_text(_("Epoch {epoch:,}").format(epoch=epoch))
        for plot, caption in zip(grid.plots, grid.captions, strict=True):
            caption.set_text(plot.subtitle(scene))
        for artist in moving:
            grid.figure.draw_artist(artist)
        frame = Image.fromarray(np.asarray(grid.canvas.buffer_rgba())[..., :3])  # type: ignore[no-untyped-call]
        colours = colours or frame.quantize(128)
        yield frame.quantize(palette=colours, dither=Image.Dither.NONE)
