"""A table's series, carried on from where it is now. Every view takes its future from here.

What the formula's other variables add is taken out of the target, the rest is forecast, and their part is put back.
The formula's own terms in time are not used: they fit the whole past, and may end far from the last row.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np

from ..arrays import Indices, Matrix, Vector
from ..data.dataset import blocks_of, feature_matrix
from ..data.series import IN_A_YEAR, Clock, Counted
from ..data.table import Kind
from ..data.terms.expression import is_call
from ..data.terms.features import Feature
from ..data.terms.learned import Sources
from ..forecasting import calendar
from ..forecasting.calendar import Calendar, Cycle
from ..forecasting.labels import in_full, writer_like
from ..forecasting.method import FEWEST_PERIODS, Parts, Trial
from ..forecasting.panel import Panel
from ..forecasting.seasons import likely_cycle
from ..forecasting.smoothing import MOST_PERIODS
from ..i18n import _, listing, sentences
from ..training.problem import Problem
from .new_rows import written
from .panel_units import PanelUnits

_CYCLES = {
    Counted.YEARS: (Cycle.YEAR, 1),
    Counted.QUARTERS: (Cycle.YEAR, 4),
    Counted.MONTHS: (Cycle.YEAR, 12),
    Counted.WEEKS: (Cycle.YEAR, 52),
    Counted.DAYS: (Cycle.WEEK, 7),
    Counted.HOURS: (Cycle.DAY, 24),
}
_WITH_A_PART = {4: "{} Q{}", 12: "{}-{:0>2}", 52: "{}-W{:0>2}"}
"""By the number of parts in a year."""
_REMEMBERED, _REMEMBERED_CYCLES = 600, 10
"""Earlier periods would have all but no weight."""
_ONE_A_PERIOD = 0.8
"""With other variables, it is a series only if this share of its periods have a row, and of its rows a period."""
_SEASONAL = 0.3
"""Seasons that are this large beside the formula's errors are something that it lacks."""
_A_SAMPLE = 3
"""With this many rows a year, as in a table of cars, the year may be an ordinary predictor."""
_LAST_DAY = 2_900_000
"""In the year 9909."""
_NORMAL_REACH = 1.96
_IN_USE: WeakValueDictionary[Problem, Outlook] = WeakValueDictionary()
"""While the diagnosis holds a problem's outlook, the Predict tab and the exports get that same one."""


@dataclass(frozen=True, eq=False)
class Timetable:
    """The periods of a problem's rows, up to the last that has a target."""

    problem: Problem
    clock: Clock
    calendar: Calendar
    rows: Indices
    periods: Indices
    """For each of those rows."""

    @classmethod
    def of(cls, problem: Problem, clock: Clock) -> Timetable | None:
        dataset = problem.dataset
        times = clock.times(dataset.sources)
        rows = dataset.used_rows
        rows = rows[~np.isnan(times[rows])]
        distinct = np.unique(times[rows])
        if len(distinct) < 2 or (clock.counted is None and distinct[-1] > _LAST_DAY):
            return None
        if clock.counted is None:
            found = calendar.of_dates(distinct)
        elif clock.counted in IN_A_YEAR and _starts_again(times[rows], IN_A_YEAR[clock.counted]):
            return None
        else:
            found = calendar.of_numbers(distinct, *_CYCLES.get(clock.counted, (Cycle.NONE, 1)))
            if clock.counted is Counted.TIME and len(distinct) == len(rows):
                in_order = dataset.actual[rows[np.argsort(times[rows])]]
                found = replace(found, seasons=likely_cycle(in_order[-_REMEMBERED:]))
        return cls(problem, clock, found, rows, found.periods_of(times[rows]))

    @cached_property
    def last(self) -> int:
        return int(self.periods.max())

    @cached_property
    def last_time(self) -> float:
        return float(self.clock.times(self.problem.dataset.sources)[self.rows].max())

    @property
    def usual_horizon(self) -> int:
        """A cycle, or two weeks of days. Of years, a third as many as there are."""
        seasons = self.calendar.seasons
        if seasons == 1:
            return int(np.clip(math.ceil((self.last - self.periods.min() + 1) / 3), 3, 10))
        return 2 * seasons if seasons < 8 and self.calendar.cycle is not Cycle.YEAR else seasons

    def following(self, count: int) -> Vector:
        times = self.calendar.times_of(self.last + 1 + np.arange(count))
        return times if self.clock.counted else times[times < _LAST_DAY]

    @cached_property
    def label(self) -> Callable[[float], str]:
        """It writes a time as the table does."""
        variable = self.clock.variable
        if self.clock.counted:
            return self._numbered
        rows = self.rows[np.argsort(self.periods)[-40:]]
        days = self.problem.dataset.sources.values[variable.column][rows]
        like = writer_like(self.clock.cells.gather(rows).fill_null("").to_list(), days.tolist())
        ahead = self.following(60).tolist()
        return like if like and len(set(map(like, ahead))) == len(ahead) else in_full

    def _numbered(self, time: float) -> str:
        clock = self.clock
        if clock.part is None:
            return written(clock.variable, time)
        years, indices = clock.part.split_times(np.array([time]))
        year = clock.years.format_year(int(years[0])) if clock.years else written(clock.variable, float(years[0]))
        template = _WITH_A_PART[len(clock.part.codes)] if clock.part.variable.kind is Kind.NUMBER else "{} {}"
        return template.format(year, clock.part.labels[indices[0]])


def _starts_again(numbers: Vector, in_a_year: int) -> bool:
    """As months do that run to 12, and then on from 1."""
    return bool(np.any((numbers[:-1] >= in_a_year) & (numbers[1:] == 1)) and numbers.max() <= in_a_year + 1)


@dataclass(frozen=True, eq=False)
class Outlook:
    timetable: Timetable
    others: list[int]
    """The features whose part is put back."""
    slopes: Vector
    """Theirs: the formula's, corrected for seasons that it lacks."""
    usual_part: float
    """Their mean total. What is forecast is the series with them at that."""
    values: Vector
    """That series, one value a period."""
    scatter: float
    """The variance of a single row about its period's mean, where periods have several."""
    is_never_negative: bool
    sizes: Indices
    """The rows in each period."""
    units: PanelUnits | None = None
    panel: Panel | None = None
    """Both are set if some periods lack a unit, such as a store. `values` are then means over the active units."""

    @classmethod
    def of(cls, problem: Problem) -> Outlook | None:
        """None if the table is no series, or if the formula is a law that needs no help."""
        if outlook := _IN_USE.get(problem) or cls._worked_out(problem):
            _IN_USE[problem] = outlook
        return outlook

    @classmethod
    def _worked_out(cls, problem: Problem) -> Outlook | None:
        dataset = problem.dataset
        if dataset.clock is None or dataset.target.is_probability or problem.is_perfect or not problem.optimum.exists:
            return None
        if dataset.curve or (timetable := Timetable.of(problem, dataset.clock)) is None:
            return None
        count = max(_REMEMBERED, _REMEMBERED_CYCLES * timetable.calendar.seasons)
        recent = timetable.periods > timetable.last - count
        rows, places = timetable.rows[recent], timetable.periods[recent] - timetable.periods[recent].min()
        sizes = np.bincount(places)
        filled = int(np.count_nonzero(sizes))
        is_alone = dataset.clock.covers(dataset.variables)
        if filled < FEWEST_PERIODS or not (is_alone or filled >= _ONE_A_PERIOD * max(len(rows), len(sizes))):
            return None
        others = [at for at, feature in enumerate(dataset.features) if _is_put_back(feature, timetable)]
        slopes = _slopes_beside_seasons(timetable, others, rows, places)
        usual, is_never_negative = problem.moments.means[others] @ slopes, dataset.actual[timetable.rows].min() >= 0
        outlook = cls(timetable, others, slopes, float(usual), np.zeros(0), 0.0, bool(is_never_negative), sizes)
        rest = outlook._with_part(dataset.actual[rows], -outlook._part(dataset.sources, rows))
        values = np.bincount(places, rest) / np.where(sizes, sizes, np.nan)
        # The periods' means have some of the rows' scatter in them already.
        outlook = replace(outlook, values=values, scatter=float(np.mean((rest - values[places]) ** 2)))
        units = PanelUnits.find(dataset.clock, rows, places)
        panel = units and Panel.from_observations(units.periods, units.build_matrix(rest), timetable.calendar.seasons)
        if panel:  # The formula is fitted to the incomplete periods as they are, so it cannot replace the forecast.
            values[panel.periods] = panel.means
            return replace(outlook, values=values, scatter=panel.variance, units=units, panel=panel)
        return None if outlook._residuals_are_noise(rows, places) else outlook

    @cached_property
    def parts(self) -> Parts:
        found = self.timetable.calendar
        return Parts.of(self.values, found.seasons, found.pace, len(self.others))

    @cached_property
    def trial(self) -> Trial | None:
        found = self.timetable.calendar
        return Trial.of(self.values, found.seasons, found.pace, self.timetable.usual_horizon)

    @property
    def why_not_the_formula(self) -> str:
        said = [_("Later periods are forecast from where the series is now, not by the formula, which fits its past.")]
        features = self.timetable.problem.dataset.features
        if names := dict.fromkeys(features[at].term.name for at in self.others):
            said.append(_("The effects of {names} are added to that.").format(names=listing(names)))
        return sentences(said)

    def ahead(self, sources: Sources, rows: Indices) -> Matrix:
        """Each ascending row's forecast, then the lower ends, then the upper. NaN for one not in the future."""
        timetable, found = self.timetable, np.full((3, len(rows)), np.nan)
        times = timetable.clock.times(sources)[rows]
        places = np.flatnonzero(np.abs(times) < 1e15)
        steps = timetable.calendar.places_of(times[places]) - timetable.last
        is_ahead = (steps > 0) & (steps <= MOST_PERIODS) & (times[places] > timetable.last_time)
        places, forecast = places[is_ahead], self.parts.at(steps[is_ahead])
        reaches = np.hypot(forecast[1:] - forecast[0], _NORMAL_REACH * math.sqrt(self.scatter))
        forecast[1:] = forecast[0] + reaches * [[-1], [1]]
        found[:, places] = self._with_part(forecast, self._part(sources, rows[places]))
        return np.maximum(found, 0) if self.is_never_negative else found

    def over(self, predicted: Vector, sources: Sources, rows: Indices) -> Vector:
        """The formula's predictions for these rows, with a forecast in the place of each that is in the future."""
        forecast = self.ahead(sources, rows)[0]
        return np.where(np.isnan(forecast), predicted, forecast)

    def _part(self, sources: Sources, rows: Indices) -> Vector:
        """What the other variables add to each row's total, beyond the usual."""
        model = self.timetable.problem.exact
        if not (self.others and len(rows)):
            return np.zeros(len(rows))
        features = [model.features[at] for at in self.others]
        blocks = (feature_matrix(features, sources, block) for block in blocks_of(rows, len(features)))
        return np.concatenate([x @ self.slopes for x in blocks]) - self.usual_part

    def _with_part(self, values: Matrix, part: Vector) -> Matrix:
        link = self.timetable.problem.link
        return values + part if link.is_identity else values * link.inverse(part)

    def _residuals_are_noise(self, rows: Indices, places: Indices) -> bool:
        """Whether the formula's errors are only noise, in an experiment or in a sample of many rows a year."""
        problem, counted = self.timetable.problem, self.timetable.clock.counted
        if counted is None or (counted is Counted.YEARS and self.sizes[self.sizes > 0].mean() < _A_SAMPLE):
            return False
        errors = problem.dataset.actual[rows] - problem.exact.predict(problem.dataset.sources, rows)
        errors = np.bincount(places, errors)[self.sizes > 0] / self.sizes[self.sizes > 0]
        is_wandering = errors[1:] @ errors[:-1] > 2 / math.sqrt(len(errors)) * (errors @ errors)
        seasons = self.parts.seasons
        size = seasons.effects.std() * (np.nanmean(self.values) if seasons.are_factors else 1)
        is_seasonal = seasons.parameters > len(seasons.effects) / 2 and size > _SEASONAL * errors.std()
        return not (is_wandering or is_seasonal)


def _is_put_back(feature: Feature, timetable: Timetable) -> bool:
    """Any that has another variable in it, and the months of a series whose own cycle is shorter than a year."""
    is_a_month = is_call(feature.term.expression, "month") and timetable.calendar.cycle is not Cycle.YEAR
    return is_a_month or not timetable.clock.covers(feature.variables)


def _slopes_beside_seasons(timetable: Timetable, others: list[int], rows: Indices, places: Indices) -> Vector:
    """A formula without seasons gives their effect to whatever moves with them, such as advertising."""
    problem, count = timetable.problem, timetable.calendar.seasons
    slopes = problem.exact.slopes[others]
    if not (others and 1 < count < len(rows) / 2 - len(others) and problem.link.is_identity):
        return slopes
    x = feature_matrix([problem.exact.features[at] for at in others], problem.dataset.sources, rows)
    time = np.column_stack([np.eye(count)[places % count], places])
    within = x - time @ np.linalg.lstsq(time, x)[0]
    spreads = x.std(axis=0)
    is_apart = within.std(axis=0) > 0.1 * spreads  # The others are all but seasons themselves.
    if is_apart.any() and np.isfinite(within).all():
        errors = problem.dataset.actual[rows] - x @ slopes
        slopes[is_apart] += np.linalg.lstsq(within[:, is_apart] / spreads[is_apart], errors, 0.1)[0] / spreads[is_apart]
    return slopes
