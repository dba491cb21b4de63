"""What is said of a fit comes true as often as it says. tests/claims.py has the tables."""

import numpy as np
import pandas as pd
import pytest

from model.pipeline import prepare
from model.results.effects import Effects
from model.results.new_rows import extents
from model.text.explanation import Explanation
from model.training.settings import Settings
from tests.claims import CAUSES, ERRORS, TIED_DESIGNS, about_a_column, about_errors, measure_coverage, predict_intervals
from tests.program import fit_json
from tests.tables import frame_table, outcome, uniform


@pytest.mark.parametrize("errors", ERRORS)
def test_intervals_and_errors_on_new_rows_come_true(errors):
    rates = about_errors(errors, 600, 12)
    assert 0.93 < rates["interval"] < 0.975 and rates["fifths"] > 0.92
    assert (rates["half"], rates["19 in 20"]) == pytest.approx((0.5, 0.95), abs=0.035)
    expected = {"textbook": errors == "even", "groups": errors == "grouped", "growth": errors == "growing"}
    assert {claim: rates[claim] for claim in expected} == expected


@pytest.mark.parametrize("improve", [False, True])
@pytest.mark.parametrize(
    ("design", "loss"), [(design, loss) for design in TIED_DESIGNS for loss in TIED_DESIGNS[design]]
)
def test_intervals_cover_each_fifth_when_predictions_are_tied(design, loss, improve):
    rates = measure_coverage(design, 600, 3, loss, improve)
    assert rates["interval"] > 0.93 and rates["fifths"] > 0.9 and rates["width"] < 1.25


def test_intervals_keep_each_tied_level_at_its_own_scale():
    rooms = np.repeat([1, 2, 3], 400)
    scales = np.array([1, 10, 2])
    y = 100 * rooms + scales[rooms - 1] * np.random.default_rng(0).normal(size=len(rooms))
    problem = prepare(frame_table(pd.DataFrame({"rooms": rooms, "y": y})), Settings()).problem
    _predicted, low, high = predict_intervals(problem, pd.DataFrame({"rooms": [1, 2, 3], "y": 0}))
    assert high - low == pytest.approx(2 * 1.96 * scales, rel=0.15)


def test_interval_includes_a_count_that_its_bound_nearly_reaches():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.uniform(0, 1, 500), "visits": random.poisson(0.2, 500)})
    problem = prepare(frame_table(frame), Settings()).problem
    _predicted, low, high = predict_intervals(problem, frame)
    assert low.max() == 0 and high.min() >= 1  # A count of 1 has a probability of 16%.


def test_classical_interval_is_not_used_where_a_point_mass_lies_just_outside():
    # The residuals have no skewness and a kurtosis of 3.5, yet 20% of them lie 2.04 standard deviations out.
    dose, residuals = np.repeat([1, 2, 3, 4], 200), np.tile(np.repeat([-1, -0.22, 0.22, 1], [20, 80, 80, 20]), 4)
    frame = pd.DataFrame({"dose": dose, "grade": 2 * dose + residuals})
    problem = prepare(frame_table(frame), Settings()).problem
    _predicted, low, high = predict_intervals(problem, frame)
    assert frame.grade.between(low, high).mean() > 0.9


@pytest.mark.parametrize(("positive_counts", "expected"), [((50, 50), 0.5), ((50, 90), 0.7), ((20, 90), 0.85)])
def test_accuracy_on_new_rows_is_chance_for_rows_tied_at_the_threshold(write, positive_counts, expected):
    y = np.concatenate([np.arange(100) < count for count in positive_counts]).astype(int)
    frame = pd.DataFrame({"member": np.repeat([0, 1], 100), "bought": y})
    assert fit_json(write(frame.to_csv(index=False)))["cross_validation"]["accuracy"] == pytest.approx(expected)


def test_small_clean_tables_keep_the_textbook_and_raise_no_alarm():
    rates = about_errors("even", 30, 40)
    assert rates["textbook"] > 0.95 and max(rates["growth"], rates["typing errors"]) < 0.05


@pytest.mark.parametrize("kind", CAUSES)
def test_improve_keeps_a_strong_cause(kind):
    rates = about_a_column(kind, 2)
    assert (rates["used"], rates["barred"]) == (1, 0)


@pytest.mark.parametrize(
    ("kind", "fate"), [("another unit", "doubted"), ("bands", "doubted"), ("graded", "barred"), ("named", "barred")]
)
def test_improve_lets_no_leak_pass_unremarked(kind, fate):
    assert about_a_column(kind, 2)[fate] == 1


def test_a_suspect_is_put_to_the_user_with_the_error_both_ways(write):
    frame, noise = uniform(200, "ab")
    frame["y"] = 9 * frame.a + 5 * noise
    frame["b"] = 0.9 * frame.y + noise[::-1] / 20
    search = fit_json(write(frame.to_csv(index=False)), "--improve")["search"]
    assert search["suspects"] == ["b"] and search["without_suspects"] == pytest.approx(5, rel=0.15)
    assert any("with that, and" in note for note in search["notes"])


def test_improve_keeps_a_formula_that_it_cannot_beat(write):
    frame, noise = uniform(200, "ab")
    frame["y"] = np.exp(-frame.a * frame.b / 9) + noise / 1000
    data = fit_json(write(frame.to_csv(index=False)), "--features", "exp(-a*b/9)", "--improve")
    assert not data["search"]["applied"] and data["cross_validation"]["rmse"] < 0.0012
    assert "found nothing better" in data["search"]["notes"][0]


def test_a_pay_scale_is_no_leak(write):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"grade": random.integers(0, 6, 300), "service": random.uniform(0, 22, 300)})
    frame["salary"] = 21_000 + 9000 * frame.grade + 400 * frame.service + random.normal(0, 100, 300)
    data = fit_json(write(frame.to_csv(index=False)), "--improve")
    assert "grade" in data["terms"] and not data["search"]["suspects"]


def test_intervals_follow_a_category_that_scatters_more(write):
    frame, noise = uniform(2000, "ab")
    frame["b"] = np.where(frame.b > 5.5, "old", "new")
    frame["y"] = 20 * frame.a + noise * np.where(frame.b == "old", 6, 1)
    path = write(frame[:600].to_csv(index=False))
    fit_json(
        path,
        "--features",
        "a",
        "b",
        "--predict",
        write(frame[600:].to_csv(index=False), "n.csv"),
        "--output",
        path.with_name("o.csv"),
    )
    out = pd.read_csv(path.with_name("o.csv"))
    assert out.y.between(out["95% from"], out["95% to"]).groupby(out.b).mean().between(0.92, 0.98).all()


def test_the_end_of_a_long_tail_is_seldom_called_a_typing_error():
    assert about_errors("skewed", 200, 20)["typing errors"] <= 0.15


def standards(seed=0):
    x, random = np.repeat([0.5, 1, 5, 10, 50, 100, 500, 1000], 3), np.random.default_rng(seed)
    return pd.DataFrame({"conc": x, "signal": 20 * x * (1 + 0.02 * random.normal(size=len(x)))})


@pytest.mark.parametrize("seed", range(5))
def test_errors_that_grow_are_no_typing_errors(seed):
    found = {finding.key: finding for finding in outcome(frame_table(standards(seed))).advice}
    assert "dominant" not in found and found["uneven"].remedy.label == "Weight by 1/conc^2"


def test_a_typing_error_is_no_growth():
    frame = standards()
    frame["signal"] = 20 * frame.conc + np.random.default_rng(0).normal(size=24)
    frame.loc[23, "signal"] += 900
    assert [finding.key for finding in outcome(frame_table(frame)).advice] == ["dominant"]


@pytest.mark.parametrize("weights", ["1/conc^2", "1/signal^2"])
def test_a_readings_interval_follows_the_weight_at_its_own_level(write, weights):
    path = write(standards().to_csv(index=False))
    for conc in (1, 500):
        found = fit_json(path, "--weights", weights, "--inverse", str(20 * conc))["inverse"][0]
        assert (found["high"] - found["low"]) / conc == pytest.approx(2 * 2.07 * 0.02, rel=0.4)


def test_a_curve_is_not_read_on_a_branch_far_from_its_rows(write):
    x = np.repeat(0.05 * 2.0 ** np.arange(8), 2)
    y = -0.13 * x + 1.2 * x**0.5 - 0.125 * np.log(x) - 0.6 + np.tile([-0.02, 0.02], 8)
    path = write(pd.DataFrame({"x": x, "y": y}).to_csv(index=False))
    (found,) = fit_json(path, "--features", "x", "sqrt(x)", "log(x)", "--inverse", str(y[0]))["inverse"]
    assert found["low"] < found["x"] < 0.1 and found["high"] > 0.05


def test_effects_ignore_an_extreme_row_and_do_not_count_a_yes_in_units():
    frame, noise = uniform(25, "ab")
    frame["b"] = (frame.b > 5).astype(int)
    frame.loc[3, "a"] = 900
    result = outcome(frame_table(frame.assign(y=9 * np.log(frame.a) + 4 * frame.b + noise / 9)), ["log(a)", "b"])
    problem = result.snapshot.problem
    said = Explanation.of(result.snapshot, result.diagnostics, Effects(problem), extents(problem.dataset))
    assert "900" not in " ".join([*said.effects, said.limits])
    assert said.effects[1].startswith("b: going from 0 to 1 adds about")
