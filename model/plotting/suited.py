"""Which plots suit a problem. Those of a yes or a no, and the lasso's, are loaded only when one comes."""

from ..results.classification import has_a_boundary, is_classifier
from ..training.problem import Problem
from .bars import BarsPlot
from .errors import ErrorPlot
from .fit import FitPlot
from .plot import Plot
lazy from ..results.curve import is_curve
lazy from .classes import BoundaryPlot, SCurvePlot, TotalsPlot
lazy from .lasso import LassoPlot
lazy from .verdicts import ConfusionPlot, RocPlot


def beside_the_loss(problem: Problem | None) -> list[type[Plot]]:
    """The three other plots of training."""
    plots: list[type[Plot]] = [FitPlot, ErrorPlot, BarsPlot]
    if problem and is_classifier(problem):
        plots = [BoundaryPlot if has_a_boundary(problem) else s_curve(problem), ConfusionPlot, RocPlot]
    return [*plots[:2], LassoPlot] if problem and problem.settings.lasso else plots


def s_curve(problem: Problem) -> type[Plot]:
    return SCurvePlot if is_curve(problem) else TotalsPlot
