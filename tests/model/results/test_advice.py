import re

import numpy as np
import pytest

from model.examples import load_example
from model.results.inference import Inference
from tests.tables import houses, outcome, random_data, table_of, trained


def advice(table, **settings):
    return {finding.key: finding for finding in outcome(table, **settings).advice}


def spoiled(kind):
    x, y = random_data(80, noise=3)
    if kind == "alike":
        x[:, 1] = x[:, 0] + 0.05 * x[:, 1]
    elif kind == "disguise":
        x[:, 2] = (y * 6.5).round(1)
    elif kind == "dominant":
        y[17] *= 100
    elif kind == "curved":
        y += (x[:, 1] - x[:, 1].mean()) ** 2
    elif kind == "scales":
        x[:, 0] *= 1000
    return table_of(x, y)


@pytest.mark.parametrize(
    ("kind", "settings", "words"),
    [
        ("slow", {"learning_rate": 0.001, "epochs": 100}, "more epochs"),
        ("zigzag", {"learning_rate": 1.6}, "stable limit"),
        ("diverging", {"learning_rate": 3.0}, "stable limit"),
        ("scales", {"standardise": False, "epochs": 50}, "x1"),
        ("alike", {}, "x1, x2 nearly repeat"),
        ("disguise", {}, "x3 may be the target"),
        ("dominant", {}, "Row 18 lies far off"),
        ("curved", {}, "along x2"),
    ],
)
def test_each_finding_is_raised_where_it_applies(kind, settings, words):
    finding = advice(spoiled(kind), **settings)[kind]
    assert words in finding.text
    if finding.remedy.settings:
        assert kind not in advice(spoiled(kind), **vars(finding.remedy.settings))


@pytest.mark.parametrize("rows", [15, 40, 400, 8000])
@pytest.mark.parametrize("seed", range(5))
def test_a_healthy_fit_gets_no_findings(rows, seed):
    table = table_of(*random_data(rows, seed=seed, noise=2))
    assert advice(table) == {}
    assert "overfitting" not in advice(table, validation=0.2) or rows < 20


def test_a_perfect_line_is_healthy():
    assert advice("x,y\n1,3\n2,5\n3,7\n4,9\n5,11\n6,13\n7,15\n") == {}


def test_high_powers_on_few_rows_overfit():
    table = load_example("plant_growth").table
    assert "overfitting" not in advice(table, degree=2, validation=0.4, hold_out_at_random=True)
    assert advice(table, degree=6, validation=0.4, hold_out_at_random=True)["overfitting"].remedy.epoch > 0


def test_a_line_that_misses_the_last_periods_of_a_curve_is_not_said_to_overfit():
    found = advice(load_example("plant_growth").table, validation=0.4)
    assert "last_periods" in found
    assert "overfitting" not in found


@pytest.mark.parametrize(
    "settings",
    [
        {"learning_rate": 0.03},
        {"learning_rate": 0.5},
        {"learning_rate": 0.01, "optimizer": "momentum"},
        {"learning_rate": 0.05, "optimizer": "nesterov", "ridge": 0.01},
    ],
)
def test_the_forecast_agrees_with_a_real_run(settings):
    table = table_of(*houses())
    remaining = re.search(r"about ([\d,]+) more", advice(table, epochs=200, **settings)["slow"].text)[1]
    np.testing.assert_allclose(int(remaining.replace(",", "")), trained(table, **settings).epoch - 200, rtol=0.05)


@pytest.mark.parametrize("settings", [{}, {"intercept": False}, {"degree": 2}])
def test_the_advice_quotes_the_variance_inflation_that_the_statistics_show(settings):
    table = table_of(*houses())
    shown = Inference.of(trained(table, epochs=0, **settings).problem).inflation
    quoted = re.search(r"up to ([\d.,]+)", advice(table, epochs=0, **settings)["alike"].text)[1]
    assert np.isclose(shown, float(quoted.replace(",", "")), rtol=5e-3).any()


def test_steps_that_throw_the_loss_far_up_are_named_with_a_remedy():
    finding = advice(table_of(*houses()), optimizer="adam", learning_rate=5000.0, epochs=1)["overshoot"]
    assert finding.remedy.settings.learning_rate is None
