"""The periods of fiscal years and of series that skip periods, against pandas' calendars."""

from calendar import month_abbr

import numpy as np
import pandas as pd
import pytest

from model.cli.fit_command import fit
from model.forecasting.calendar import of_dates
from tests.program import fit_json


def make_fiscal_frame(start_month=4, format_month="{:%b}".format, format_year=int, year_header="Year"):
    """Return three fiscal years from 2021, with the calendar month in `date`."""
    dates, steps = pd.date_range(f"2021-{start_month}", periods=36, freq="MS"), np.arange(36)
    sales = 200 + 4 * steps + 30 * np.sin(steps * np.pi / 6) + np.random.default_rng(0).normal(0, 2, 36)
    years = [format_year(2021 + step // 12) for step in range(36)]
    return pd.DataFrame({"date": dates, year_header: years, "Month": map(format_month, dates), "sales": sales.round()})


def run_forecast(write, frame, *flags):
    return fit_json(write(frame.to_csv(index=False)), "--forecast", 2, *flags)


def get_labels(result):
    return [row["label"] for row in result["forecast"]]


@pytest.mark.parametrize("start_month", [1, 2, 4, 7, 10, 12])
@pytest.mark.parametrize("format_month", ["{:%b}".format, "{0.month}".format], ids=["names", "numbers"])
def test_fiscal_years_are_forecast_like_their_dates(write, start_month, format_month):
    frame = make_fiscal_frame(start_month, format_month)
    result, expected = run_forecast(write, frame.drop(columns="date")), run_forecast(write, frame[["date", "sales"]])
    assert [row["y"] for row in result["forecast"]] == pytest.approx([row["y"] for row in expected["forecast"]])
    assert get_labels(result)[0] in (f"2024 {frame.Month[0]}", f"2024-{start_month:02}")
    seasons = [note for note in expected["forecast_parts"]["notes"] if note.startswith("Seasons")]
    assert seasons[0] in result["forecast_parts"]["notes"]
    assert any("starts with" in note for note in result["notes"]) == (start_month > 1)


@pytest.mark.parametrize(
    ("format_year", "expected"),
    [
        ("FY{}".format, "FY2024 Apr"),
        (lambda year: f"FY{year % 100}", "FY24 Apr"),
        (lambda year: f"{year}-{year % 100 + 1}", "2024-25 Apr"),
        (lambda year: f"{year}/{year + 1}", "2024/2025 Apr"),
    ],
)
def test_fiscal_year_labels_are_continued(write, format_year, expected):
    result = run_forecast(write, make_fiscal_frame(format_year=format_year).drop(columns="date"))
    assert get_labels(result)[0] == expected
    assert result["forecast"][0]["y"] == pytest.approx(200 + 4 * 36, rel=0.03)


@pytest.mark.parametrize(
    "reorder",
    [
        lambda frame: frame[::-1],
        lambda frame: frame.sort_values("Year", ascending=False, kind="stable"),
        lambda frame: frame.iloc[np.arange(36).reshape(3, 12).T.ravel()],
        lambda frame: frame[5:].drop([9, 20, 21]),
        lambda frame: pd.concat([frame, frame]),
    ],
    ids=["reversed", "years reversed", "by month", "missing rows", "two blocks"],
)
def test_fiscal_order_is_found_in_other_layouts(write, reorder):
    assert get_labels(run_forecast(write, reorder(make_fiscal_frame().drop(columns="date"))))[0] == "2024 Apr"


def test_fiscal_quarters(write):
    frame = pd.DataFrame({"Year": np.repeat([2021, 2022, 2023], 4), "Quarter": ["Q3", "Q4", "Q1", "Q2"] * 3})
    assert get_labels(run_forecast(write, frame.assign(sales=np.arange(12) ** 1.5))) == ["2024 Q3", "2024 Q4"]


@pytest.mark.parametrize("format_month", ["{:%b}".format, "{0.month}月".format], ids=["en", "zh"])
def test_calendar_years_in_any_row_order_stay_calendar_years(write, format_month):
    frame = make_fiscal_frame(1, format_month).drop(columns="date")
    shuffled = [frame.sample(frac=1, random_state=seed) for seed in range(3)]
    for rows in (frame[3:], frame.sort_values(["Year", "Month"]), pd.concat([frame[3:], frame]), *shuffled):
        assert get_labels(run_forecast(write, rows))[0] in ("2024 Jan", "2024-01")


def test_an_explicit_year_start_overrides_the_row_order_and_is_saved(write, tmp_path, capsys):
    frame, experiment = make_fiscal_frame().drop(columns="date"), tmp_path / "sales.gradlab"
    run_forecast(write, frame, "--year-start", 1, "--save", experiment)
    assert get_labels(fit_json(experiment, "--forecast", 1)) == ["2024 Jan"]
    assert get_labels(run_forecast(write, frame.sort_values("Month"), "--year-start", 4))[0] == "2024 Apr"
    assert fit([str(experiment), "--year-start", "13"]) == 2
    assert "Month runs from 1 to 12" in capsys.readouterr().err


SPARSE_INDICES = np.cumsum([0, 4, 4, 1, 4, 4, 4, 3, 4, 4])


@pytest.mark.parametrize("frequency", ["D", "W-FRI", "MS", "ME", "WOM-2TUE", "QS", "YS"])
def test_sparse_dates_keep_their_period(write, frequency):
    dates = pd.date_range("1990-01-01", periods=35, freq=frequency).strftime("%Y-%m-%d")
    result = run_forecast(write, pd.DataFrame({"date": dates[SPARSE_INDICES], "units": 7 + np.sin(SPARSE_INDICES)}))
    assert get_labels(result) == dates[33:].tolist()
    assert any("10 of 33 periods" in note for note in result["forecast_parts"]["notes"])


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"year": 1990 + SPARSE_INDICES}, ["2023", "2024"]),
        ({"week": 1 + SPARSE_INDICES}, ["34", "35"]),
        ({"year": 2021 + SPARSE_INDICES // 12, "month": 1 + SPARSE_INDICES % 12}, ["2023-10", "2023-11"]),
        (
            {"year": 2021 + SPARSE_INDICES // 12, "month": [month_abbr[1 + index % 12] for index in SPARSE_INDICES]},
            ["2023 Oct", "2023 Nov"],
        ),
    ],
)
def test_sparse_numbered_periods_keep_their_period(write, columns, expected):
    assert get_labels(run_forecast(write, pd.DataFrame(columns | {"units": 7 + np.sin(SPARSE_INDICES)}))) == expected


def make_days(frequency, count):
    return pd.date_range("2001-01-01", periods=count, freq=frequency).to_numpy().astype("datetime64[D]").astype(float)


@pytest.mark.parametrize("frequency", ["D", "B", "W-FRI", "2W-FRI", "MS", "BME", "QS", "YS"])
def test_random_subsets_of_a_calendar_keep_its_period(frequency):
    days, generator, correct_count = make_days(frequency, 103), np.random.default_rng(0), 0
    for _ in range(40):
        indices = np.sort(generator.choice(100, 25, replace=False))
        calendar = of_dates(days[indices])
        following = calendar.times_of(calendar.periods_of(days[indices[-1:]]) + np.arange(1, 4))
        correct_count += np.array_equal(following, days[indices[-1] + 1 :][:3])
    assert correct_count >= 38


@pytest.mark.parametrize(
    ("frequency", "jitter_days"), [("3D", 0), ("W", 2), ("SMS", 0), ("4W", 0), ("MS", 3), ("4MS", 0), ("QS", 20)]
)
def test_a_schedule_with_jitter_keeps_its_period(frequency, jitter_days):
    days = make_days(frequency, 30)
    calendar = of_dates(days + np.random.default_rng(0).integers(-jitter_days, jitter_days + 1, 30))
    assert np.diff(calendar.times_of(np.arange(13))).mean() == pytest.approx(np.diff(days).mean(), rel=0.1)
