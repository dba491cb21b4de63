"""Forecasts from several stores a month, against the same table with no row missing."""

import numpy as np
import pandas as pd
import pytest

from tests.program import fit_json

MONTH_COUNT = 60


def make_store_frame(is_multiplicative=True, names=("A", "B", "C")):
    generator, steps = np.random.default_rng(0), np.arange(MONTH_COUNT)
    pattern = 100 + 2 * steps + 20 * np.sin(steps * np.pi / 6)
    months = pd.date_range("2019-01", periods=MONTH_COUNT, freq="MS")
    frames = []
    for name, size in zip(names, (1, 5, 10), strict=True):
        sales = pattern * size if is_multiplicative else pattern + 100 * size - 500
        sales += generator.normal(0, 2, MONTH_COUNT) * (size if is_multiplicative else 1)
        frames.append(pd.DataFrame({"month": months, "store": name, "sales": sales.round(1)}))
    return pd.concat(frames)


def run_forecast(write, frame):
    """Return six months' forecasts, and the notes as one string."""
    result = fit_json(write(frame.to_csv(index=False)), "--features", "month", "--forecast", 6)
    return [row["y"] for row in result["forecast"]], " ".join(result["forecast_parts"]["notes"])


def drop_months(frame, store, month_indices):
    return frame[~((frame.store == store) & frame.index.isin(month_indices))]


@pytest.mark.parametrize("is_multiplicative", [True, False])
@pytest.mark.parametrize("store", ["A", "C"])
@pytest.mark.parametrize(
    "month_indices",
    [range(58, 60), range(52, 60), range(6), range(48, 54), range(54)],
    ids=["last 2", "last 8", "start", "middle", "newly opened"],
)
def test_missing_rows_do_not_move_the_forecast(write, is_multiplicative, store, month_indices):
    frame = make_store_frame(is_multiplicative)
    forecast, notes = run_forecast(write, drop_months(frame, store, month_indices))
    expected, complete_notes = run_forecast(write, frame)
    assert forecast == pytest.approx(expected, rel=0.025)
    assert f"no row for store {store}" in notes and "no row" not in complete_notes


def test_a_closed_store_is_left_out(write):
    frame = make_store_frame()
    forecast, notes = run_forecast(write, drop_months(frame, "C", range(46, 60)))
    assert forecast == pytest.approx(run_forecast(write, frame[frame.store != "C"])[0])
    assert "Taken as closed" in notes and "store C" in notes


def test_stores_may_be_numbered_or_have_several_products(write):
    numbered = make_store_frame(names=(101, 102, 205))
    products = pd.concat([numbered.assign(product="tea"), numbered.assign(product="coffee", sales=3 * numbered.sales)])
    for frame in (numbered, products[["month", "store", "product", "sales"]]):
        forecast = run_forecast(write, drop_months(frame, 205, range(57, 60)))[0]
        assert forecast == pytest.approx(run_forecast(write, frame)[0], rel=0.02)


def test_interchangeable_replicates_are_averaged_as_they_are(write):
    frame = make_store_frame()
    frame["sales"] = 100 + frame.index + np.random.default_rng(1).normal(0, 5, len(frame))
    frame = drop_months(frame, "C", [20, 59])
    forecast, notes = run_forecast(write, frame)
    assert forecast == pytest.approx(run_forecast(write, frame.groupby("month").sales.mean().reset_index())[0])
    assert "estimated from" not in notes
