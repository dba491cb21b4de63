"""The tabs. Each is loaded and built when it is first shown, which keeps the start quick."""

from collections.abc import Callable
from importlib import import_module

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTabWidget, QWidget

from gui.panels.training import TrainingTab
from gui.state.jobs import Worker
from gui.state.workspace import Workspace
from gui.views.base import Panel
from gui.widgets.layout import column, holder
from gui.widgets.retranslate import say
from model.i18n import N_, _
from model.results.curve import has_a_fitted_line
lazy from gui.panels.advice import AdviceTab
lazy from gui.panels.landscape import LandscapeTab
lazy from gui.panels.predict.tab import PredictTab
lazy from gui.panels.runs import RunsTab
lazy from gui.panels.statistics import StatisticsTab
lazy from gui.panels.this_epoch import ThisEpochTab

TABS = {
    "training": N_("Training"),
    "epoch": N_("This epoch"),
    "landscape": N_("Landscape"),
    "advice": N_("Effects and advice"),
    "statistics": N_("Statistics"),
    "runs": N_("Runs"),
    "predict": N_("Predict"),
}


class Tabs(QTabWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.bench = workspace.bench
        self._workspace = workspace
        self.pages: dict[str, QWidget] = {}
        self.tabBar().setDrawBase(False)
        for _name in TABS:
            self.addTab(QWidget(), "")
        say(self, items=list(TABS.values()), accessibleName=N_("Views"))
        self.currentChanged.connect(self._build)
        self._build(0)
        self.bench.scene_changed.connect(self._retitle)
        self._rest = QTimer(self, singleShot=True, interval=250)
        self._rest.timeout.connect(self._load_ahead)
        self.bench.scene_changed.connect(self._rest.start)

    def show_tab(self, name: str) -> None:
        self.setCurrentIndex(list(TABS).index(name))

    @property
    def current_name(self) -> str:
        return list(TABS)[self.currentIndex()]

    def views_for_the_stage(self) -> list[Panel]:
        return [view for view in self.findChildren(Panel) if view.suits_the_stage and view.isVisible()]

    def _build(self, at: int) -> None:
        name = list(TABS)[at]
        if name not in self.pages:
            self.pages[name] = _page(name, self._workspace)
            holder(column(self.pages[name]), into=self.widget(at))

    def _load_ahead(self) -> None:
        """Load scipy in the first lull. Loading it while a tab's plots are first drawn would stall the window."""
        if self.bench.result and not self.bench.player.active:
            self.bench.scene_changed.disconnect(self._rest.start)
            Worker(self._workspace.jobs).start(lambda _progress: import_module("scipy.special"), lambda _module: None)

    def _retitle(self) -> None:
        if not self.bench.player.playing:
            count, scene = len(self.bench.findings), self.bench.scene
            has_line = scene is not None and has_a_fitted_line(scene.problem)
            titles = {
                "advice": _("Effects and advice") + (f" ({count})" if count else ""),
                "landscape": _("Fitted line and landscape") if has_line else _("Landscape"),
            }
            for name, title in titles.items():
                if title != self.tabText(at := list(TABS).index(name)):
                    self.setTabText(at, title)


def _page(name: str, workspace: Workspace) -> QWidget:
    """Only this tab's code is loaded."""
    pages: dict[str, Callable[[], QWidget]] = {
        "training": lambda: TrainingTab(workspace),
        "epoch": lambda: ThisEpochTab(workspace),
        "landscape": lambda: LandscapeTab(workspace),
        "advice": lambda: AdviceTab(workspace),
        "statistics": lambda: StatisticsTab(workspace),
        "runs": lambda: RunsTab(workspace),
        "predict": lambda: PredictTab(workspace),
    }
    return pages[name]()
