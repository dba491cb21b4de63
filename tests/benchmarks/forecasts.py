"""Forecasts beside the Theta method's, and their time beside that of statsforecast's AutoETS, if it is installed.

A series is a dictionary of its `set`, the periods in a `season`, and its `past` and `future` values.
"""

from importlib.util import find_spec
from itertools import groupby

import numpy as np
from statsmodels.tsa.forecasting.theta import ThetaModel

from model.forecasting.method import Parts
from tests.benchmarks.measure import ratio, side_by_side


def forecast(series):
    past, season = np.array(series["past"], float), int(series["season"])
    return Parts.of(past, season, season).at(np.arange(1, len(series["future"]) + 1))


def scores(series):
    """Our mean absolute scaled error, Theta's, and the share of the future that our intervals held."""
    past, future, season = np.array(series["past"], float), np.array(series["future"]), int(series["season"])
    ours, lows, highs = forecast(series)
    theta = ThetaModel(past, period=season, deseasonalize=1 < season <= len(past) / 2).fit().forecast(len(future))
    scale = np.abs(past[season:] - past[:-season]).mean()
    misses = [np.abs(np.asarray(each) - future).mean() / scale for each in (ours, theta)]
    return *misses, np.mean((lows <= future) & (future <= highs))


def errors(all_series):
    found = []
    for name, members in groupby(sorted(all_series, key=lambda each: each["set"]), lambda each: each["set"]):
        each = list(map(scores, members))
        ours, theta, held = np.mean(each, axis=0)
        found.append((ours / theta, held))
        yield [name, f"{len(each):,}", f"{ours / theta:.2f}", f"{held:.0%}"]
    ratios, held = np.transpose(found)
    yield ["**All**", f"{len(all_series):,}", f"**{np.exp(np.log(ratios).mean()):.2f}**", f"{held.mean():.0%}"]


def times(all_series):
    if find_spec("statsforecast") is None:
        return
    from statsforecast.models import AutoETS

    def both(series):
        past, periods = np.array(series["past"], float), len(series["future"])
        return side_by_side(lambda: forecast(series), lambda: AutoETS(12).forecast(past, periods, level=[95]), 3)

    pairs = list(map(both, [series for series in all_series if series["season"] == 12][:60]))
    median = sorted(pairs, key=lambda pair: pair[1] / pair[0])[len(pairs) // 2]
    yield ratio("The median monthly series, against AutoETS", *median, 2)
