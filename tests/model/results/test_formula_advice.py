import re

import numpy as np
import pandas as pd
import pytest

from model.pipeline import prepare
from model.results.effects import Effects
from model.results.new_rows import extents
from model.results.snapshot import Snapshot
from model.text.explanation import Explanation
from model.text.outcome import Outcome
from model.training.settings import Settings
from tests.tables import frame_table, least_squares, monthly, outcome, trained, uniform


def advice(frame, features=None, target=None, **settings):
    result = outcome(frame_table(frame), features, target, **settings)
    return result, {finding.key: finding for finding in result.advice}


def remedied(result, finding):
    table = result.parsed.table
    return outcome(finding.remedy.change_to(table)(table))


def lacking(kind, rows):
    frame, noise = uniform(rows, "abc")
    frame["smoker"] = np.where(frame.pop("c") > 7, "yes", "no")
    frame["y"] = {
        "ignored": frame.a + frame.b + 20 * (frame.smoker == "yes") + noise,
        "product": frame.a * frame.b + noise - 9,
        "curved": frame.a + (frame.b - 5) ** 2 + noise - 9,
        "logarithm": np.exp(frame.a / 3 + frame.b / 5 + noise / 5),
    }[kind]
    return frame


@pytest.mark.parametrize("rows", [40, 30_000])
@pytest.mark.parametrize(
    ("kind", "terms", "target"),
    [
        ("ignored", ["a", "b", "smoker"], "y"),
        ("product", ["a", "b", "a*b"], "y"),
        ("curved", ["a", "b", "b^2"], "y"),
        ("logarithm", ["a", "b"], "log(y)"),
    ],
)
def test_what_a_formula_lacks_is_named_first_and_its_remedy_keeps_the_promise(kind, terms, target, rows):
    before, found = advice(lacking(kind, rows))
    assert next(iter(found)) == kind
    after = remedied(before, found[kind])
    assert (after.data()["terms"], after.data()["target_term"], after.advice) == (terms, target, [])
    share, r2 = map(float, re.search(r"(\d+)% off the RMSE, and raise R² to ([\d.]+)\.$", found[kind].text).groups())
    assert share / 100 == pytest.approx(1 - after.data()["rmse"] / before.data()["rmse"], abs=0.01)
    assert r2 == pytest.approx(after.data()["r2"], abs=0.006)


def test_a_formula_that_explains_nothing():
    frame, noise = uniform(300, "ab")
    x = np.column_stack([frame, np.ones(300)])
    assert "no better than the mean" in advice(frame.assign(y=noise - x @ least_squares(frame, noise)))[1]["weak"].text
    result, found = advice(frame.assign(y=noise + frame.a / 12))
    assert f"{result.data()['r2']:.1%}" in found["weak"].text


@pytest.mark.parametrize(("rows", "features"), [(12, 11), (30, 22), (100, 45)])
def test_overfitting_is_named_without_held_out_rows(rows, features):
    frame, noise = uniform(rows, [f"x{at}" for at in range(features)])
    assert advice(frame.assign(y=frame.x0 / 3 + noise))[1]["overfitting"].remedy.command == "choose_ridge"


def test_rows_lost_to_one_columns_gaps_are_brought_back():
    frame, noise = uniform(100, "ab")
    frame["y"] = frame.a + frame.b / 9 + noise
    frame.loc[:29, "b"] = frame.loc[29:30, "a"] = np.nan
    before, found = advice(frame)
    assert found["gaps"].text.startswith("29 of the 100 rows are lost to the gaps of b")
    assert remedied(before, found["gaps"]).snapshot.problem.moments.count == before.snapshot.problem.moments.count + 29


def test_errors_that_follow_each_other_in_time():
    frame, noise = uniform(200, "a")
    frame.insert(0, "day", pd.date_range("2020-01-01", periods=200))
    assert advice(frame.assign(y=frame.a + noise))[1] == {}
    frame["y"] = frame.a + np.convolve(noise, np.ones(4), "same") / 2
    residuals = frame.y - np.polyval(np.polyfit(frame.a, frame.y, 1), frame.a)
    text = advice(frame.sample(frac=1, random_state=0))[1]["serial"].text
    assert float(re.search(r"correlation ([\d.]+)", text)[1]) == pytest.approx(residuals.autocorr(), abs=0.015)


SIX = {"age": [31, 45, 22, 58, 37, 26], "height": [162, 168, 171, 775, 180, 186], "weight": [55, 63, 64, 71, 74, 84]}


@pytest.mark.parametrize("target", ["height", "weight"])
@pytest.mark.parametrize("columns", [["height", "weight"], ["age", "height", "weight"]])
def test_a_slip_in_a_table_of_six(columns, target):
    found = advice(pd.DataFrame(SIX)[columns], target=target)[1]
    assert next(iter(found)) == "dominant" and found["dominant"].remedy.rows == (3,)


@pytest.mark.parametrize("rows", [40, 250, 5000])
def test_wild_rows_do_not_hide_each_other(rows):
    frame, noise = uniform(rows, "ab")
    noise[[3, 4, 17, 20, 33]] = 14
    before, found = advice(frame.assign(y=frame.a + frame.b + noise))
    assert found["dominant"].text.startswith("Rows 4, 5, 18, 21, 34 lie")
    after = remedied(before, found["dominant"])
    assert f"{1 - after.snapshot.score * (rows - 5) / (before.snapshot.score * rows):.0%}" in found["dominant"].text


def test_a_far_standard_that_lies_on_the_line_is_not_wild():
    assert advice(pd.DataFrame({"x": [1, 2, 4, 6, 10, 100], "y": [2.1, 3.9, 8.2, 11.9, 20.1, 199]}))[1] == {}


def test_only_what_was_checked_is_said_to_have_been():
    frame, noise = uniform(50, "ab")
    text = advice(frame.assign(y=frame.a + frame.b + noise))[0].text()
    assert "None of these was found: ignored columns" in text and "wild rows" in text and "in time" not in text
    assert "wild rows" not in outcome("x,y\n1,2\n2,4.1\n3,6\n4,8.3\n").text()


def explained(frame, features, target=None):
    result = advice(frame, features, target)[0]
    problem = result.snapshot.problem
    return Explanation.of(result.snapshot, result.diagnostics, Effects(problem), extents(problem.dataset))


def test_effects_in_words_are_those_of_the_law_and_the_largest_comes_first():
    frame = lacking("ignored", 200).rename(columns={"a": "area (m²)"})
    smokes = frame.smoker == "yes"
    frame["y"] = 2.19 * frame["area (m²)"] - 0.5 * frame.b + 40 * smokes
    assert explained(frame, ["area", "b", "smoker"]).effects == [
        "smoker: going from no to yes adds about 40, other things equal.",
        "area: each further m² adds about 2.19, other things equal.",
        "b: each further unit takes off about 0.5, other things equal.",
    ]
    frame["y"] = np.exp(0.1 * frame.b)
    assert "each further year " in explained(frame.rename(columns={"b": "b (years)"}), ["b"], "y").effects[0]
    assert "each further unit adds about 10.5%" in explained(frame, ["b"], "log(y)").effects[0]
    frame["y"] = frame.b * (1 + 4 * smokes)
    sentence = next(each for each in explained(frame, ["b", "smoker", "smoker*b"]).effects if each.startswith("b:"))
    pattern = r"b: going from (.+) to (.+) adds about (.+) where smoker is yes, and adds about (.+) where it is no\."
    start, end, smoking, other = map(float, re.fullmatch(pattern, sentence).groups())
    assert (smoking, other) == pytest.approx((5 * (end - start), end - start))


def test_the_rows_of_an_effect_lie_off_its_curve_by_their_residuals():
    frame = lacking("curved", 80)
    snapshot = trained(frame_table(frame), ["a", "b", "b^2"])
    effect = Effects(snapshot.problem)[0]
    off = effect.adjusted - np.interp(frame.b, effect.grid, effect.curves[0])
    np.testing.assert_allclose(off, frame.y - snapshot.predict(slice(None)), atol=1e-5)


def test_a_dates_trend_and_its_seasons_are_told_apart():
    trend, season = explained(monthly(), ["date", "month(date)"], "log(sales)").effects
    assert float(re.search(r"each further year adds about (.+)%", trend)[1]) == pytest.approx(18.7, abs=0.3)
    assert re.match(r"month\(date\): going from Oct to Apr adds about (4[6-9]|5[0-2])", season)


@pytest.mark.parametrize("leak", ["price per area", "rank", "sum"])
def test_a_leak_is_named_and_no_term_is_built_on_it(leak):
    frame, noise = uniform(150, ["area", "age"])
    price = 9 * frame.area - frame.age + 3 * noise + 20
    frame[leak] = {"price per area": price / frame.area, "rank": price.rank(), "sum": price - frame.area}[leak]
    assert list(advice(frame.assign(price=price))[1])[:1] == ["disguise"]
    assert not {"product", "curved"} & set(advice(frame.assign(price=price))[1])


def test_a_tight_law_is_no_leak_and_the_last_digit_no_slip():
    frame, noise = uniform(30, ["concentration", "temperature"])
    assert advice(frame.assign(absorbance=frame.concentration + noise / 15))[1] == {}
    assert advice(pd.DataFrame({"x": range(6), "y": [10.2, 10.4, 10.6, 10.9, 11.0, 11.2]}))[1] == {}


def test_two_slips_in_eight_rows():
    frame = pd.DataFrame({"hours": range(8), "score": [52, 580, 61, 68, 72, 790, 83, 88]})
    assert advice(frame)[1]["dominant"].remedy.rows == (1, 5)


def test_a_term_that_is_advised_is_written_whole():
    first, second = "distance_to_the_nearest_station", "number_of_convenience_stores"
    a, b, noise = np.random.default_rng(0).uniform(1, 9, (3, 200))
    result = prepare(frame_table(pd.DataFrame({first: a, second: b, "y": a * b + noise})), Settings())
    outcome = Outcome.of(result.parsed, Snapshot.final(result.new_run().train()))
    assert any(f"{first}*{second}" in finding.text for finding in outcome.advice)


def test_a_sentence_and_a_typical_row_rest_on_common_categories():
    frame, noise = uniform(402, "a")
    frame["town"] = ["Ash"] * 2 + ["Birch"] * 150 + ["Cedar"] * 250
    frame["y"] = frame.a + frame.town.map({"Ash": 50, "Birch": 0, "Cedar": 10}) + noise
    problem = outcome(frame_table(frame), ["a", "town"], "y").snapshot.problem
    effect = next(each for each in Effects(problem).largest(2) if each.variable.name == "town")
    assert [effect.variable.levels[int(at)] for at in effect.grid[effect.quotable]] == ["Birch", "Cedar"]
    assert extents(problem.dataset)[effect.variable].typical == "Cedar"
