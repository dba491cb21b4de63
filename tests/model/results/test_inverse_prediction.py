"""Inverse prediction of readings that the curve does not reach."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from model.cli.fit_command import fit
from tests.program import fit_json

DOSES = np.repeat([0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30], 3)
VIABILITY = 8 + 92 / (1 + (DOSES / 0.6) ** 1.2) + np.random.default_rng(0).normal(0, 3, len(DOSES))


@pytest.fixture
def assay_path(write):
    return write(pd.DataFrame({"dose": DOSES, "viability": VIABILITY}).to_csv(index=False))


def test_a_reading_past_the_blank_has_an_upper_bound(assay_path, write, tmp_path):
    (solution,) = fit_json(assay_path, "--curve", "sigmoid", "--inverse", 103)["inverse"]
    assert solution["x"] == solution["low"] == 0 < solution["high"]
    new_rows, output = write(f"dose\n{solution['high']}\n", "new.csv"), tmp_path / "output.csv"
    fit_json(assay_path, "--curve", "sigmoid", "--predict", new_rows, "--output", output)
    assert pd.read_csv(output)["95% to"][0] == pytest.approx(103, rel=1e-5)


@pytest.mark.parametrize(("term", "sign", "origin"), [("sqrt(x)", 1, 0), ("sqrt(20-x)", -1, 20)])
def test_the_interval_at_the_end_of_a_domain_matches_statsmodels(write, term, sign, origin):
    distances = np.arange(12.0)
    y = 5 + 3 * np.sqrt(distances) + np.random.default_rng(0).normal(0, 0.3, 12)
    model = sm.OLS(y, sm.add_constant(np.sqrt(distances))).fit()
    reading = model.params[0] - 0.1
    path = write(pd.DataFrame({"x": origin + sign * distances, "y": y}).to_csv(index=False))
    (solution,) = fit_json(path, "--features", term, "--inverse", reading)["inverse"]
    near, far = sorted(abs(solution[key] - origin) for key in ("low", "high"))
    assert near == pytest.approx(0, abs=1e-9)
    assert model.get_prediction([1, far**0.5]).conf_int(obs=True)[0, 0] == pytest.approx(reading, rel=1e-5)


def test_the_interval_on_a_plateau_of_log_doses_is_unbounded(write):
    frame = pd.DataFrame({"log10 dose": np.log10(DOSES[3:]), "viability": VIABILITY[3:]})
    flags = ["--curve", "sigmoid", "--inverse", 103, "--inverse", 6]
    top, bottom = fit_json(write(frame.to_csv(index=False)), *flags)["inverse"]
    assert top["low"] is None and -2 < top["high"] < 0
    assert bottom["high"] is None and 0 < bottom["low"] < 2


def test_an_unreachable_value_keeps_the_other_results(assay_path, capsys):
    flags = ["--curve", "sigmoid", "--inverse", "200", "--inverse", "54"]
    unreachable, reachable = fit_json(assay_path, *flags)["inverse"]
    assert unreachable["x"] is None and "never gives viability = 200" in unreachable["reason"]
    assert reachable["low"] < 0.6 < reachable["high"]
    assert fit([str(assay_path), *flags]) == 0
    output = capsys.readouterr().out
    assert "200 → Near its rows" in output and "54 → dose = " in output


def test_only_unreachable_values_are_refused_with_every_reason(assay_path, capsys):
    assert fit([str(assay_path), "--curve", "sigmoid", "--inverse", "200", "--inverse", "300"]) == 2
    error = capsys.readouterr().err
    assert "viability = 200" in error and "viability = 300" in error
