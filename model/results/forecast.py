"""The periods that follow a series' last row, each with its forecast."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from ..arrays import Indices, Matrix, Vector
from ..data.series import Clock, Counted
from ..errors import InputError
from ..forecasting.smoothing import MOST_PERIODS
from ..i18n import _, listing
from ..training.problem import Problem
from .curve import is_curve
from .intervals import Margins
from .outlook import Outlook, Timetable
from .snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Forecaster:
    """What a problem's forecasts are made from. Making it reads the rows, so a window does that in a job."""

    timetable: Timetable
    outlook: Outlook | None
    """Without one, the forecast is the formula's own value."""
    future_rows: Indices
    """Those that the user has added after the last period."""

    @classmethod
    def of(cls, problem: Problem, is_asked_for: bool = False) -> Forecaster | None:
        """If it `is_asked_for`, the formula's one variable counts as time whatever it is called."""
        dataset, outlook = problem.dataset, Outlook.of(problem)
        clock = dataset.clock
        if is_asked_for and is_curve(problem) and clock is None:
            clock = Clock(dataset.variables[0], pl.Series(), Counted.TIME)
        timetable = outlook.timetable if outlook else Timetable.of(problem, clock) if clock else None
        if timetable is None or not (outlook or timetable.clock.covers(dataset.variables) or dataset.time):
            return None
        times = timetable.clock.times(dataset.sources)
        rows = dataset.with_gaps[np.isnan(dataset.actual[dataset.with_gaps]) & ~np.isnan(times[dataset.with_gaps])]
        rows = rows[timetable.calendar.periods_of(times[rows]) > timetable.last]
        return cls(timetable, outlook, rows)

    @property
    def needs_rows(self) -> bool:
        """Whether the formula has other variables, whose future values the user must give."""
        return not self.timetable.clock.covers(self.timetable.problem.dataset.variables)

    @property
    def usual_periods(self) -> int:
        return min(MOST_PERIODS, len(self.future_rows)) or self.timetable.usual_horizon

    def forecast(self, snapshot: Snapshot, margins: Margins | None, periods: int) -> Forecast:
        """Without the periods that the formula has no value for."""
        if not 1 <= periods <= MOST_PERIODS:
            raise InputError(_("A forecast can have from 1 to {limit:,} periods.").format(limit=MOST_PERIODS))
        dataset, clock = snapshot.problem.dataset, self.timetable.clock
        sources, rows = dataset.sources, self.future_rows
        if not self.needs_rows:
            sources = clock.rows_at(self.timetable.following(periods))
            rows = np.arange(sources.height)
        values, ends = snapshot.formula.predict(sources, rows), None
        for variable in dataset.variables:
            if variable.levels:  # A future year such as FY25 is a category that the formula has no coefficient for.
                values = np.where(sources.values[variable.column][rows] >= len(variable.levels), np.nan, values)
        if self.outlook:
            forecast = self.outlook.ahead(sources, rows)
            values, ends = forecast[0], forecast[1:]
        elif margins and snapshot.is_optimal and len(rows):
            ends = margins.intervals_at(snapshot.formula, sources, rows).of_the_prediction
        times = clock.times(sources)[rows]
        kept = np.flatnonzero(~np.isnan(values))
        kept = kept[np.argsort(times[kept], kind="stable")][:periods]
        if self.needs_rows and not len(kept):
            others = (each.name for each in dataset.variables if each not in clock.variables)
            message = _("The forecast needs {names} too. Add a row for each future period, and leave {target} blank.")
            raise InputError(message.format(names=listing(others), target=dataset.target.name))
        return Forecast(self, times[kept], values[kept], None if ends is None else ends[:, kept])


@dataclass(frozen=True, eq=False)
class Forecast:
    forecaster: Forecaster
    times: Vector
    values: Vector
    intervals: Matrix | None
    """At 95%, for one period's value: the lower ends, and then the upper."""

    @classmethod
    def asked_for(cls, snapshot: Snapshot, periods: int) -> Forecast:
        if (forecaster := Forecaster.of(snapshot.problem, is_asked_for=True)) is None:
            message = _(
                "A forecast needs a column of dates, years or periods. Beside other variables, each must have one row. "
                "Months or weeks that start again need a column of years."
            )
            raise InputError(message)
        return forecaster.forecast(snapshot, None if forecaster.outlook else Margins.at_epoch(snapshot), periods)

    @classmethod
    def for_a_reader(cls, snapshot: Snapshot, periods: int | None) -> Forecast | None:
        """Of so many periods if they were asked for, and else of the usual number if the table is a series."""
        if not snapshot.has_formula:
            return None
        if periods:
            return cls.asked_for(snapshot, periods)
        forecaster = Forecaster.of(snapshot.problem)
        with suppress(InputError):
            if forecaster and forecaster.outlook:
                return forecaster.forecast(snapshot, None, forecaster.usual_periods)
        return None
