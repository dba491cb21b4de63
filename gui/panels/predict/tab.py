"""The Predict tab: it shows one of three pages, beside the fitted curve if there is only one variable."""

from PySide6.QtWidgets import QBoxLayout, QTabBar

from gui.panels.predict.backwards import BackwardsPage
from gui.panels.predict.forecast import ForecastPage
from gui.panels.predict.one_row import OneRowPage
from gui.panels.predict.page import Groundwork, Page
from gui.state.jobs import Worker
from gui.state.workspace import Workspace
from gui.views.base import Panel, PlotCard
from gui.widgets.controls import button
from gui.widgets.layout import STRETCH, column, holder, row
from gui.widgets.retranslate import say
from model.i18n import N_, language
from model.plotting.line import LinePlot
from model.results.curve import is_curve
from model.training.problem import Problem

ONE_ROW, FORECAST, BACKWARDS = range(3)
_FEW_LINES = 4


class PredictTab(Panel):
    def __init__(self, workspace: Workspace, is_bare: bool = False) -> None:
        """If it `is_bare`, as in a lesson, it only predicts one row."""
        super().__init__(workspace)
        self._is_bare = is_bare
        self._worker = Worker(workspace.jobs)
        self._asked: tuple[Problem, str] | None = None
        """The problem and the language of the groundwork, whether or not it has arrived."""
        self._groundwork: Groundwork | None = None
        self._suggested: tuple[int, str] | None = None
        """The periods and the targets that the table last gave."""
        self.modes = say(
            QTabBar(drawBase=False, expanding=False), items=[N_("One value"), N_("Forecast"), N_("Read backwards")]
        )
        self.one_row = OneRowPage(workspace)
        self.forecast = ForecastPage(workspace)
        self.backwards = BackwardsPage(workspace)
        self._pages: list[Page] = [self.one_row, self.forecast, self.backwards]
        self.from_file = button(N_("Predict a file…"), self.requests.prediction_wanted.emit)
        self._line = LinePlot()
        self._line.errors = False
        self.curve = PlotCard(workspace, self._line)
        left = column(self.modes, *self._pages, row(self.from_file, STRETCH), shares=(0, 1, 1, 1))
        self._sides = row(left, column(self.one_row.details, self.curve, self.forecast.note, shares=(1, 1)), spacing=16)
        holder(self._sides, 12, self)
        self.bench.opened.connect(self._forget)
        for changed in (self.modes.currentChanged, *(page.changed for page in self._pages)):
            changed.connect(lambda *_given: self.refresh_if_visible())
        self._arrange()

    def refresh_if_visible(self) -> None:
        self._arrange()  # The plot must be gone before it hears of a problem that has no curve.
        super().refresh_if_visible()

    def refresh(self) -> None:
        scene, result = self.bench.current_scene, self.bench.result
        self.from_file.setEnabled(self._has_formula)
        self._arrange()
        if scene and (scene.problem, language()) != self._asked:
            self._asked = (scene.problem, language())
            self._groundwork = self._line.margins = self._line.outlook = None
            found = self.bench.diagnosis.of(scene.problem)
            self._worker.start(lambda _progress: Groundwork.of(scene.problem, found), self._take)
        if self._worker.busy and self._has_formula:
            return
        shown = self._page
        # A page that is given no result clears itself.
        points = {page: page.answer(result if page is shown else None, self._groundwork) for page in self._pages}
        if self._has_curve:
            self._line.marked = tuple(points[shown])
            self.curve.refresh_if_visible()

    @property
    def _has_curve(self) -> bool:
        return self.bench.scene is not None and is_curve(self.bench.scene.problem)

    @property
    def _has_modes(self) -> bool:
        return not self._is_bare and (self._has_curve or bool(self._suggested and self._suggested[0]))

    @property
    def _has_formula(self) -> bool:
        return self.bench.result is not None and self.bench.result.has_formula

    @property
    def _page(self) -> Page:
        """The page to show. Until there is a formula it is the first, which says what to do."""
        has_choice = self._has_modes and self._has_formula
        return self._pages[self.modes.currentIndex() if has_choice else ONE_ROW]

    def _arrange(self) -> None:
        has_curve, shown = self._has_curve, self._page
        self.one_row.arrange(has_curve)
        # The table of unknowns has up to eight columns, so the plot goes under it unless it is long as well.
        is_wide = shown is self.backwards and len(self.backwards.listing.table) > _FEW_LINES
        is_above = shown is self.backwards and not is_wide
        self._sides.setDirection(QBoxLayout.Direction.TopToBottom if is_above else QBoxLayout.Direction.LeftToRight)
        for at, share in enumerate((7, 3) if is_wide else (5, 6) if has_curve else (4, 5)):
            self._sides.setStretch(at, share)
        self.modes.setVisible(self._has_modes)
        self.modes.setTabVisible(BACKWARDS, has_curve)
        self.forecast.note.setVisible(shown is self.forecast)
        for page in self._pages:
            page.setVisible(page is shown)
        self.from_file.setVisible(not (self._is_bare or shown is self.backwards))
        self.one_row.details.setVisible(not has_curve and shown is self.one_row)
        needs_rows = bool(self._groundwork and self._groundwork.forecaster and self._groundwork.forecaster.needs_rows)
        self.curve.setVisible(has_curve and not (shown is self.forecast and needs_rows))

    def _take(self, found: Groundwork) -> None:
        """Set the pages up. A series is forecast, and rows that lack the variable are read backwards, unasked."""
        self._groundwork, self._line.margins, self._line.outlook = found, found.margins, found.outlook
        suggests = (found.periods, found.typed_targets) != self._suggested
        self._suggested = (found.periods, found.typed_targets)
        for page in self._pages:
            page.set_up(found, suggests)
        if suggests:
            self.modes.setTabVisible(FORECAST, bool(found.periods))
            is_series = found.forecaster and (len(found.forecaster.future_rows) or not found.forecaster.needs_rows)
            self.modes.setCurrentIndex(FORECAST if is_series else BACKWARDS if found.unknowns else ONE_ROW)
        self.refresh()

    def _forget(self) -> None:
        self._worker.abandon()
        self._asked = self._groundwork = self._suggested = None
