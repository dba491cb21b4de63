import weakref

import fastexcel
import numpy as np
import pandas as pd
import pytest

from model.forecasting.method import Parts
from model.results.outlook import Outlook
from tests.program import fit_json
from tests.tables import frame_table, monthly, trained


def forecast(write, times, periods=3, header="date", *flags):
    values = (50 + np.arange(len(times)) + np.random.default_rng(0).normal(0, 2, len(times))).round(1)
    path = write(pd.DataFrame({header: times, "sales": values}).to_csv(index=False))
    return fit_json(path, "--forecast", periods, *flags)


def dates(start, count, step, form="%Y-%m-%d"):
    return pd.date_range(start, periods=count, freq=step).strftime(form).tolist()


@pytest.mark.parametrize(
    ("step", "count", "form"),
    [
        ("MS", 30, "%Y-%m"),
        ("MS", 30, "%b %Y"),
        ("MS", 30, "%Y年%-m月"),
        ("ME", 14, "%d/%m/%Y"),
        ("BMS", 29, "%Y-%m-%d"),
        ("BME", 26, "%Y-%m-%d"),
        ("WOM-2TUE", 20, "%Y-%m-%d"),
        ("QE", 9, "%Y-%m-%d"),
        ("YS", 6, "%Y-%m-%d"),
        ("W-FRI", 20, "%Y/%-m/%-d"),
        ("2W", 20, "%Y-%m-%d"),
        ("B", 34, "%Y-%m-%d"),
        ("D", 20, "%Y-%m-%d 08:00"),
        ("h", 70, "%Y-%m-%d %H:%M"),
        ("bh", 79, "%Y-%m-%d %H:%M"),
        ("15min", 300, "%Y-%m-%dT%H:%M:%S"),
    ],
)
def test_the_next_periods_follow_the_calendar_and_are_written_as_the_table_has_them(write, step, count, form):
    moments = pd.date_range("2022-01-03 09:00", periods=count + 3, freq=step)
    plain = form.replace("%-m", "{0.month}").replace("%-d", "{0.day}").replace("%Y年", "{0.year}年")
    times = [plain.format(each) if "年" in form else each.strftime(plain.format(each)) for each in moments]
    assert [period["label"] for period in forecast(write, times[:-3])["forecast"]] == times[-3:]


def test_quarters_stay_quarters(write):
    times = [f"{year} Q{quarter}" for year in range(2021, 2025) for quarter in (1, 2, 3, 4)]
    first = forecast(write, times)["forecast"][0]
    assert (first["label"], first["x"]) == ("2025 Q1", "2025-01-01")


@pytest.mark.parametrize(
    ("times", "following"),
    [
        ([*dates("2024-01-05", 9, "W-FRI"), "2024-03-07"], "2024-03-15"),
        (sorted([*dates("2023-01-01", 18, "MS"), "2023-06-02"]), "2024-07-01"),
        ([each for each in dates("2024-01-01", 30, "B") if each != "2024-01-15"], "2024-02-12"),
        ([each for each in dates("2021-01-01", 30, "MS") if not each.startswith("2022-0")], "2023-07-01"),
    ],
    ids=["a holiday", "an extra row", "a missing day", "missing months"],
)
def test_one_odd_row_does_not_change_the_period(write, times, following):
    assert forecast(write, times)["forecast"][0]["x"] == following


@pytest.mark.parametrize(
    ("header", "times", "following"),
    [
        ("Year", range(2018, 2024), 2024),
        ("Année", [2000, 2005, 2010, 2012, 2013, 2014, 2015], 2016),
        ("Fiscal Year", [2020, 2020, 2021, 2021, 2022, 2022, 2023, 2023], 2024),
        ("Week #", range(1, 21), 21),
        ("anything", [10, 20, 30, 40, 50], 60),
    ],
)
def test_any_series_that_a_user_would_call_one_is_forecast(write, header, times, following):
    first = forecast(write, list(times), 1, header)["forecast"][0]
    assert first["x"] == following and first["low"] < first["y"] < first["high"]


def test_the_forecast_can_be_worked_out_from_its_parts(write):
    data = fit_json(write(monthly(60).to_csv(index=False)), "--forecast", 14)
    parts, level = data["forecast_parts"], data["forecast_parts"]["level"]
    for ahead, period in enumerate(data["forecast"]):
        level += parts["trend"] * parts["fade"] ** ahead
        assert period["y"] == pytest.approx(level * parts["factors"][ahead % 12])
    assert [period["y"] for period in data["forecast"]] == pytest.approx(monthly(74).sales[60:].tolist(), rel=0.1)
    assert parts["trial"]["naive_error"] == pytest.approx(monthly(60).sales.diff(12)[48:].abs().mean())


def test_a_forecast_starts_from_where_the_series_is_now(write):
    values = np.where(np.arange(60) < 50, 100, 200) + np.random.default_rng(0).normal(0, 3, 60)
    path = write(monthly(60).assign(sales=values).to_csv(index=False))
    assert fit_json(path, "--forecast", 1)["forecast"][0]["y"] == pytest.approx(200, abs=9)


def test_a_falling_quantity_stays_above_zero(write):
    path = write("Year,cases\n" + "".join(f"{2010 + at},{cases}\n" for at, cases in enumerate([90, 77, 58, 45, 26, 9])))
    assert min(period["low"] for period in fit_json(path, "--forecast", 9)["forecast"]) >= 0


def test_intervals_hold_and_widen_and_the_forecast_beats_last_year():
    random, months, held, errors = np.random.default_rng(0), np.arange(84), [], []
    for _series in range(100):
        level = 200 + random.normal(0, 1) * months + random.normal(0, random.uniform(0, 3), 84).cumsum()
        values = level * (1 + 0.2 * np.sin(months * np.pi / 6)) + random.normal(0, 6, 84)
        y, low, high = Parts.of(values[:72], 12, 12).at(np.arange(1, 14))
        assert high[12] - low[12] > high[0] - low[0] or y[12] < y[0]
        held.append((low[:12] <= values[72:]) & (values[72:] <= high[:12]))
        errors.append([np.abs(each - values[72:]).mean() for each in (y[:12], values[60:72])])
    ours, naive = np.mean(errors, axis=0)
    assert 0.92 < np.mean(held) < 0.99 and ours < 0.65 * naive


def test_every_export_has_the_one_forecast_with_other_variables_too(write):
    frame = monthly(63).assign(offer=np.arange(63) % 5 == 1).astype({"offer": int})[["date", "offer", "sales"]]
    frame["sales"] += 40 * frame.offer
    truth, frame.loc[60:, "sales"] = frame.sales[60:].tolist(), np.nan
    path = write(frame.to_csv(index=False))
    own, new, book, report = (path.with_name(name) for name in ("own.csv", "out.csv", "b.xlsx", "r.html"))
    data = fit_json(path, "--forecast", 3, "--output", own, "--workbook", book, "--report", report)
    fit_json(path, "--predict", write(frame[60:].to_csv(index=False), "new.csv"), "--output", new)
    expected = pd.DataFrame(data["forecast"])[["y", "low", "high"]].to_numpy()
    assert expected[:, 0] == pytest.approx(truth, rel=0.1)
    for file in (own, new):
        np.testing.assert_allclose(pd.read_csv(file)[["Predicted sales", "95% from", "95% to"]][-3:], expected)
    sheets = fastexcel.read_excel(book).load_sheet
    np.testing.assert_allclose(sheets("Forecast").to_polars()[:3, 1:], expected)
    np.testing.assert_allclose(sheets("Data").to_polars()[-3:, 3], expected[:, 0])
    assert f"{expected[0, 1]:.2f}" in report.read_text(encoding="utf-8")


def test_a_law_in_elapsed_time_keeps_the_formulas_own_values(write):
    t = np.arange(1, 16)
    path = write(
        pd.DataFrame({"t": t, "s": 4.9 * t**2 + np.random.default_rng(0).normal(0, 1, 15)}).to_csv(index=False)
    )
    assert fit_json(path, "--degree", 2, "--forecast", 5)["forecast"][-1]["y"] == pytest.approx(4.9 * 400, rel=0.005)


def seasonal(count, seed=0):
    steps = np.arange(count)
    return (
        (100 + steps) * (1 + 0.3 * np.sin(steps * np.pi / 6)) + np.random.default_rng(seed).normal(0, 2, count)
    ).round(1)


@pytest.mark.parametrize("written", [str, "{}月".format, lambda month: f"{pd.Timestamp(2020, month, 1):%b}"])
def test_years_with_months_and_numbered_periods_are_forecast_as_dates_are(write, written):
    months, values = pd.date_range("2020-01", periods=47, freq="MS"), seasonal(47)
    tables = [
        {"date": months.strftime("%Y-%m")},
        {"Year": months.year, "Month": list(map(written, months.month))},
        {"Period": np.arange(1, 48)},
    ]
    found = [
        fit_json(write(pd.DataFrame(each | {"sales": values}).to_csv(index=False)), "--forecast", 3) for each in tables
    ]
    for each in found[1:]:
        assert [row["y"] for row in each["forecast"]] == pytest.approx([row["y"] for row in found[0]["forecast"]])
    assert [row["label"][:4] for row in found[1]["forecast"]] == ["2023", "2024", "2024"]


def test_a_date_has_its_own_months_forecast_and_a_year_between_periods_lies_between(write, tmp_path):
    def predicted(table, column, times):
        new = tmp_path / "new.csv"
        pd.DataFrame({column: times}).to_csv(new, index=False)
        data = fit_json(
            write(table.to_csv(index=False)), "--forecast", 2, "--predict", new, "--output", tmp_path / "out.csv"
        )
        return [row["y"] for row in data["forecast"]], pd.read_csv(tmp_path / "out.csv").iloc[:, 1].tolist()

    table = pd.DataFrame({"date": dates("2020-01", 48, "MS", "%Y-%m"), "sales": seasonal(48)})
    ahead, found = predicted(table, "date", ["2024-01-31", "2024-02-29"])
    assert found == pytest.approx(ahead)
    table = pd.DataFrame({"Year": range(1950, 2030, 10), "people": [100, 121, 139, 162, 178, 201, 219, 242]})
    ahead, found = predicted(table, "Year", [2030, 2035])
    assert found == pytest.approx([ahead[0], np.mean(ahead)])
    assert ahead == pytest.approx([260, 280], rel=0.02)


def test_another_variable_is_not_given_the_effect_of_the_seasons(write):
    ads = (20 + 8 * np.sin(np.arange(39) * np.pi / 6) + np.random.default_rng(1).normal(0, 5, 39)).round()
    truth = seasonal(39) + 3 * ads
    table = pd.DataFrame({"date": dates("2020-01", 39, "MS"), "ads": ads, "sales": np.append(truth[:36], [np.nan] * 3)})
    found = fit_json(write(table.to_csv(index=False)), "--forecast", 3)["forecast"]
    assert [row["y"] for row in found] == pytest.approx(truth[36:], rel=0.05)


def test_a_slip_in_the_last_row_is_pointed_out_and_a_clean_one_is_not(write):
    def notes(last_date, factor):
        values = np.append(seasonal(48)[:-1], seasonal(48)[-1] * factor)
        table = pd.DataFrame({"date": [*dates("2020-01", 47, "MS", "%Y-%m"), last_date], "sales": values})
        return " ".join(fit_json(write(table.to_csv(index=False)), "--forecast", 1)["forecast_parts"]["notes"])

    assert "Check" not in notes("2023-12", 1)
    assert "The value for 2023-12" in notes("2023-12", 10)
    assert "The last row, 2032-12" in notes("2032-12", 1)


def test_an_outlook_is_worked_out_once_while_it_is_in_use_and_then_let_go():
    problem = trained(frame_table(monthly(48))).problem
    outlook = Outlook.of(problem)
    assert outlook and Outlook.of(problem) is outlook
    watched = weakref.ref(outlook)
    del outlook
    assert watched() is None
