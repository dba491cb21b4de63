"""A forecast as rows of text, and in sentences: what it is made of, and how it did."""

import math
import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from ..data.terms.learned import MONTHS, WEEKDAYS
from ..forecasting.calendar import Cycle
from ..forecasting.labels import moment_of
from ..forecasting.method import is_last_astray
from ..forecasting.seasons import periods_needed
from ..i18n import N_, _, listing, number, roughly, sentences, with_unit
from ..results.forecast import Forecast
from ..results.outlook import Outlook, Timetable
from .tables import in_target_digits

_MOST_SEASONS_LISTED = 12
_A_CYCLE_BEFORE = {
    Cycle.NONE: N_("the same as a cycle before"),
    Cycle.YEAR: N_("the same as a year before"),
    Cycle.WEEK: N_("the same as a week before"),
    Cycle.DAY: N_("the same as a day before"),
}
_FLOW = re.compile(
    "sales|revenue|turnover|demand|units|orders|passengers|visit|cost|profit|spend|volume|output|production|usage"
    "|销|收入|营收|额|量|利润|成本|支出|订单|人次",
    re.IGNORECASE,
)
_NO_FLOW = re.compile("price|rate|index|mean|average| per |%|价|率|指数|均|余额|含量|质量|重量|存量", re.IGNORECASE)
_MIN_FILLED_FRACTION = 0.8
"""With fewer periods that have their usual rows, the series counts as sparse or uneven."""
_STEADY = 0.0005
"""A trend that changes by a smaller share each period is said to hold."""


def forecast_table(forecast: Forecast) -> list[list[str]]:
    timetable, headers, columns = forecast.forecaster.timetable, [], [forecast.values]
    if forecast.intervals is not None:
        headers, columns = [_("95% from"), _("95% to")], [*columns, *forecast.intervals]
    show = partial(in_target_digits, timetable.problem)
    rows = ([timetable.label(time), *map(show, values)] for time, *values in zip(forecast.times, *columns, strict=True))
    time_title = " ".join(each.title for each in timetable.clock.variables)
    return [[time_title, timetable.problem.dataset.target.title, *headers], *rows]


def about_forecast(forecast: Forecast) -> list[str]:
    """A few paragraphs."""
    if (outlook := forecast.forecaster.outlook) is None:
        return [_("These are the formula's own values.")]
    cautions = list(_cautions(outlook, forecast))
    return [
        *cautions,
        *_in_all(outlook, forecast),
        _level_and_trend(outlook),
        *_seasons(outlook),
        _trial(outlook),
        outlook.why_not_the_formula,
    ]


def summary_of_forecast(forecast: Forecast) -> str:
    """For the head of a workbook."""
    first, last = map(forecast.forecaster.timetable.label, forecast.times[[0, -1]].tolist())
    said = [_("The sheet Forecast has {first} to {last}.").format(first=first, last=last)]
    if outlook := forecast.forecaster.outlook:
        said += *_in_all(outlook, forecast), _trial(outlook), outlook.why_not_the_formula
    return sentences(said)


def _in_all(outlook: Outlook, forecast: Forecast) -> list[str]:
    """Only of a target that is named like an amount for each period. Prices and temperatures have no total."""
    dataset, count = outlook.timetable.problem.dataset, len(forecast.values)
    if count < 2 or outlook.sizes.max() > 1 or not _FLOW.search(name := dataset.target.name) or _NO_FLOW.search(name):
        return []
    total = float(forecast.values.sum())
    text = _("These {count} periods come to {total}.")
    rows = outlook.timetable.rows[outlook.timetable.periods > outlook.timetable.last - count]
    if len(rows) == count:
        text = _("These {count} periods come to {total}, against {before} in the last {count}.")
    amounts = (roughly(each, 5) for each in (total, float(dataset.actual[rows].sum())))
    now, before = (with_unit(each, dataset.target.unit) for each in amounts)
    return [text.format(count=count, total=now, before=before)]


def _cautions(outlook: Outlook, forecast: Forecast) -> Iterator[str]:
    timetable, sizes = outlook.timetable, outlook.sizes
    found, filled = timetable.calendar, np.flatnonzero(sizes)
    usual, last = int(np.median(sizes[filled])), timetable.label(timetable.last_time)
    if usual > 1:
        yield _("A period has several rows, so this forecasts one row and not their total.")
    yield from _describe_missing_units(outlook)
    if len(filled) < _MIN_FILLED_FRACTION * len(sizes):
        message = _("Only {filled:,} of {count:,} periods have a row. The others count as unknown, not as 0.")
        yield message.format(filled=len(filled), count=len(sizes))
    if outlook.panel is None and sizes[-1] < usual and np.mean(sizes[filled[:-1]] == usual) > _MIN_FILLED_FRACTION:
        yield _("The last period, {period}, has fewer rows than the others, which may mislead.").format(period=last)
    elif len(filled) > 3 and filled[-1] - filled[-2] > max(found.seasons, 3 * int(np.diff(filled[:-1]).max())):
        yield _("The last row, {period}, comes long after the others. Check its date.").format(period=last)
    elif is_last_astray(outlook.values, found.seasons, found.pace):
        yield _("The value for {period} is far from the earlier ones, and the forecast follows it. Check it.").format(
            period=last
        )
    if outlook.is_never_negative and np.any(forecast.values == 0):
        target = timetable.problem.dataset.target.name
        yield _("{target} has never been negative, so the forecast stops at 0.").format(target=target)


def _describe_missing_units(outlook: Outlook) -> Iterator[str]:
    """Yield which units, such as stores, have imputed periods, and which are taken to have closed."""
    if outlook.panel is None or outlook.units is None:
        return
    panel, format_unit = outlook.panel, outlook.units.format_unit
    is_incomplete = ~panel.is_observed.all(axis=0)
    if names := [format_unit(index) for index in np.flatnonzero(is_incomplete & panel.is_active).tolist()]:
        message = _("Some periods have no row for {names}. Those values are estimated from the period's other rows.")
        yield message.format(names=listing(names))
    if names := [format_unit(index) for index in np.flatnonzero(~panel.is_active).tolist()]:
        message = _("Taken as closed and left out of the forecast, after a long time with no row: {names}.")
        yield message.format(names=listing(names))


def _amount(outlook: Outlook, value: float, digits: int = 4) -> str:
    return with_unit(number(value, digits), outlook.timetable.problem.dataset.target.unit)


def _level_and_trend(outlook: Outlook) -> str:
    trend = outlook.parts.trend
    text = _("The level is now {level}. The trend is {trend} a period, and holds.")
    if trend.fade < 1 - _STEADY:
        text = _("The level is now {level}. The trend is {trend} a period, and fades by {share}% each period.")
    elif trend.fade > 1 + _STEADY:
        text = _("The level is now {level}. The trend is {trend} a period, and grows by {share}% each period.")
    step = ("+" if trend.trend > 0 else "") + _amount(outlook, trend.trend, 3)
    return text.format(level=_amount(outlook, trend.level), trend=step, share=roughly(100 * abs(1 - trend.fade), 2))


def season_names(outlook: Outlook) -> dict[int, str]:
    """By season, from that of the next period on."""
    count = outlook.timetable.calendar.seasons
    seasons = outlook.parts.seasons_of(np.arange(1, count + 1)).tolist()
    names = map(partial(_season_name, outlook.timetable), outlook.timetable.following(count).tolist())
    return dict(zip(seasons, names, strict=False))


def _season_name(timetable: Timetable, time: float) -> str:
    cycle, count = timetable.calendar.cycle, timetable.calendar.seasons
    if timetable.clock.counted and not (timetable.clock.part and count <= 12):
        return f"{timetable.label(time)}:"
    if part := timetable.clock.part:
        time = (time + (part.start - 1) / len(part.codes)) % 1 * 365 + 15
    moment = moment_of(time)
    if cycle is Cycle.YEAR:
        if count == 4:
            return _("Q{quarter}").format(quarter=(moment.month + 2) // 3)
        return _(MONTHS[moment.month - 1]) if count <= 12 else moment.strftime("%m-%d")
    weekday = _(WEEKDAYS[moment.weekday()])
    return moment.strftime("%H:%M") if cycle is Cycle.DAY else weekday if count <= 7 else f"{weekday} {moment:%H:%M}"


def _seasons(outlook: Outlook) -> list[str]:
    seasons, names = outlook.parts.seasons, season_names(outlook)
    needed = periods_needed(len(seasons.effects))
    if 1 < len(seasons.effects) <= _MOST_SEASONS_LISTED and np.count_nonzero(outlook.sizes) < needed:
        return [_("It takes {count} periods to tell seasons from noise, so none are used.").format(count=needed)]
    if not (seasons.effects.any() and names):
        return []

    def share(season: int) -> str:
        effect = float(seasons.effects[season])
        size = (
            f"{math.expm1(effect):+z.1%}".replace("-", "−")
            if seasons.are_factors
            else ("+" * (effect > 0)) + number(effect, 3)
        )
        return f"{names[season]}\u00a0{size}"

    if len(names) <= _MOST_SEASONS_LISTED:
        return [_("Seasons: {shares}.").format(shares=listing(map(share, names), _MOST_SEASONS_LISTED))]
    lowest, *_between, highest = sorted(names, key=lambda season: seasons.effects[season])
    return [_("Seasons range from {lowest} to {highest}.").format(lowest=share(lowest), highest=share(highest))]


def _trial(outlook: Outlook) -> str:
    if (trial := outlook.trial) is None:
        return _("The series is too short to try the forecast on its own last periods.")
    text = _("Tried on the last {count} periods, it was off by {error} on average, and “{naive}” by {other}.")
    if trial.periods == 1:
        text = _("Tried on the last period, it was off by {error}, and “{naive}” by {other}.")
    naive = _(_A_CYCLE_BEFORE[outlook.timetable.calendar.cycle]) if trial.is_seasonal else _("the same as the last")
    error, other = (_amount(outlook, each, 3) for each in (trial.error, trial.naive_error))
    said = [text.format(count=trial.periods, error=error, naive=naive, other=other)]
    if trial.error >= trial.naive_error:
        said.append(_("So it did no better than that."))
    return sentences(said)
