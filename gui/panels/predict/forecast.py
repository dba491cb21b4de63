"""The next periods of a series."""

from PySide6.QtWidgets import QSpinBox

from gui.panels.predict.listing import Listing
from gui.panels.predict.page import Groundwork, Page, Points
from gui.state.jobs import Worker
from gui.state.workspace import Workspace
from gui.widgets.labels import Text, name_label
from gui.widgets.layout import STRETCH, column, holder, row
from gui.widgets.retranslate import say
from model.errors import InputError
from model.forecasting.smoothing import MOST_PERIODS
from model.i18n import N_, language
from model.progress import Progress
from model.results.snapshot import Snapshot
from model.text.forecasts import about_forecast, forecast_table


class ForecastPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.periods = say(QSpinBox(minimum=1, maximum=MOST_PERIODS), accessibleName=N_("Periods ahead"))
        self.periods.valueChanged.connect(self.changed)
        self.listing = Listing(N_("Forecast"), workspace.requests)
        self.note = Text()
        """For the tab to put beside the page."""
        self._worker = Worker(workspace.jobs)
        self._asked: object = None
        self._last: Points = []
        top = row(name_label(N_("Periods ahead")), self.periods, STRETCH, self.listing.copy)
        holder(column(top, self.listing, shares=(0, 1)), into=self)

    def set_up(self, groundwork: Groundwork, suggests: bool) -> None:
        if suggests:
            self.periods.setValue(groundwork.periods)

    def answer(self, snapshot: Snapshot | None, groundwork: Groundwork | None) -> Points:
        """Forecast in a job, and mark the last period. During playback each job is let finish before the next."""
        periods = self.periods.value()
        if snapshot is None or groundwork is None or (forecaster := groundwork.forecaster) is None:
            self._worker.abandon()
            self._asked = None
            self._show([[]], [], [])
        elif (asked := (snapshot, forecaster, periods, language())) != self._asked and not self._worker.busy:
            self._asked = asked

            def work(_progress: Progress) -> tuple[list[list[str]], list[str], Points]:
                try:
                    found = forecaster.forecast(snapshot, groundwork.margins, periods)
                except InputError as refusal:
                    return [[]], [str(refusal)], []
                years, times = forecaster.timetable.clock.years, found.times[-1:]
                x = years.encode_years(times // 1) if years else times
                last = list(zip(x.tolist(), found.values[-1:].tolist(), strict=True))
                return forecast_table(found), about_forecast(found), [] if forecaster.needs_rows else last

            self._worker.start(work, self._take)
        return self._last

    def _take(self, found: tuple[list[list[str]], list[str], Points]) -> None:
        self._show(*found)
        self.changed.emit()

    def _show(self, table: list[list[str]], said: list[str], last: Points) -> None:
        self._last = last
        self.listing.show_table(table)
        self.note.setText("\n".join(said))
