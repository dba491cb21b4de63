"""The views that a lesson can show, by the names that it gives them."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from PySide6.QtWidgets import QWidget

from gui.panels.advice import AdviceTab
from gui.panels.predict.tab import PredictTab
from gui.panels.this_epoch import ThisEpochTab
from gui.panels.training import TrainingTab
from gui.stage.cards import BallCard, BatchCard, DegreesCard
from gui.stage.matrix_view import MatrixView
from gui.stage.rows_view import RowsView
from gui.stage.valleys import Valley
from gui.state.workspace import Workspace
from gui.views.base import PlotCard
from gui.views.dragged_cards import card_for
from gui.views.line_card import LineCard
from model.lessons.lesson import LessonStep, View
from model.plotting.classes import SCurvePlot, TotalsPlot
from model.plotting.landscape import ContourPlot, ParabolaPlot
from model.plotting.line import LinePlot
from model.plotting.pictures import PLOTS
from model.plotting.suited import s_curve
from model.plotting.teaching import RacePlot, RowLossPlot, SamplesPlot
from model.results.curve import is_curve
from model.training.problem import Problem

_PANELS: dict[str, Callable[[Workspace], QWidget]] = {
    "training": TrainingTab,
    "epoch": ThisEpochTab,
    "matrix": MatrixView,
    "predict": partial(PredictTab, is_bare=True),
    "advice": AdviceTab,
    "batches": BatchCard,
    "degrees": DegreesCard,
}
_PLOTS = PLOTS | {"race": RacePlot, "samples": SamplesPlot, "row_loss": RowLossPlot}
_ON_A_FREE_STAGE = ("formula", "J", "score", "train", "step", "timeline")


def views_for(step: LessonStep, workspace: Workspace) -> list[QWidget]:
    problem = workspace.bench.plan.problem if workspace.bench.plan else None
    views: list[QWidget] = []
    for name in step.show:
        if name == "table":
            views.append(RowsView(workspace, step.columns))
        elif name in ("line", "squares"):
            line = LineCard(workspace, can_edit=False)
            line.squares.setChecked(name == "squares")
            views.append(line)
        elif name == "landscape":
            landscape = ParabolaPlot() if problem and problem.size == 1 else ContourPlot()
            landscape.is_to_scale = problem is not None and problem.size == 2
            is_clicked_on = step.ask is not None and step.ask.x is not None
            views.append((BallCard if step.sliders and not is_clicked_on else PlotCard)(workspace, landscape))
        elif name == "s-curve" and problem:
            views.append(PlotCard(workspace, s_curve(problem)()))
        elif name == "valleys":
            views += (Valley(workspace, standardise) for standardise in (False, True))
        elif name in _PLOTS:
            views.append(card_for(workspace, _PLOTS[name]))
        elif name in _PANELS:
            views.append(_PANELS[name](workspace))
    return views


def names_of_views(views: list[QWidget]) -> list[str]:
    """What a step must show to look like the stage with these views on it."""
    names = {plot: name for name, plot in PLOTS.items() if name in get_args(View.__value__)}
    names |= {LinePlot: "line", ParabolaPlot: "landscape", SCurvePlot: "s-curve", TotalsPlot: "s-curve"}
    shown = (names.get(type(view.plot), "training") if isinstance(view, PlotCard) else "epoch" for view in views)
    return [*shown, *_ON_A_FREE_STAGE]


def names_of_tab(tab: str, problem: Problem) -> list[str]:
    """The same for a tab of the workbench."""
    if tab == "landscape":
        return [*(["line"] if is_curve(problem) else []), "landscape", *_ON_A_FREE_STAGE]
    return [tab, *_ON_A_FREE_STAGE] if tab in _PANELS else ["workbench"]
