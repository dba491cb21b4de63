"""Dose–response curves on a column of logarithms, against scipy."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import curve_fit

from model.cli.fit_command import fit
from tests.program import fit_json

DOSES = np.repeat([1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000], 2)
LOG_DOSES = np.log10(DOSES)


def compute_sigmoid(dose, ec50, hill_slope, top, bottom):
    return bottom + (top - bottom) / (1 + (dose / ec50) ** hill_slope)


RESPONSES = compute_sigmoid(DOSES, 200, 1.1, 100, 4) + np.random.default_rng(0).normal(0, 2, len(DOSES))


def write_table(write, header, values, responses=RESPONSES):
    return write(pd.DataFrame({header: values, "response": responses}).to_csv(index=False))


@pytest.mark.parametrize(
    ("headers", "scale", "values"),
    [
        (["log10 conc (nM)", "Log Dose", "logdose", "logC", "lg c", "log₁₀[drug]", "conc_log10"], "log10", LOG_DOSES),
        (["Conc (log nM)", "log(dose)", "对数浓度", "剂量对数", "lg浓度", "LogConc", "log.dose"], "log10", LOG_DOSES),
        (["ln dose", "ln(c)", "lnConc", "natural log of dose", "浓度的自然对数", "log dose"], "ln", np.log(DOSES)),
        (["log2 dose", "Log2(conc)", "dose_log_2"], "log2", np.log2(DOSES)),
        (["pCa", "pH", "pX", "p[Ca]", "-log10 conc", "−lg c", "neg_log_dose", "浓度负对数"], "p", -LOG_DOSES),
    ],
)
def test_logarithms_give_the_constants_of_their_doses(write, headers, scale, values):
    expected, covariance = curve_fit(compute_sigmoid, DOSES, RESPONSES, [200, 1, 100, 0])
    for header in headers:
        curve = fit_json(write_table(write, header, values), "--curve", "sigmoid")["curve"]
        ec50, hill_slope = curve["constants"]["EC50"], curve["constants"]["h"]
        assert curve["dose_scale"] == scale, header
        assert [ec50["value"], hill_slope["value"]] == pytest.approx(expected[:2], rel=1e-4)
        assert ec50["standard_error"] == pytest.approx(covariance[0, 0] ** 0.5, rel=1e-3)


@pytest.mark.parametrize("offset", [0, -9], ids=["nanomolar", "molar"])
def test_improve_finds_the_sigmoid_and_reports_log_ec50(write, offset):
    def compute_response(log_dose, log_ec50, *others):
        return compute_sigmoid(10**log_dose, 10**log_ec50, *others)

    expected, covariance = curve_fit(compute_response, LOG_DOSES + offset, RESPONSES, [2.0 + offset, 1, 100, 0])
    result = fit_json(write_table(write, "log10 conc", LOG_DOSES + offset), "--improve")
    log_ec50 = result["curve"]["constants"]["log_EC50"]
    assert log_ec50["value"] == pytest.approx(expected[0], abs=1e-4)
    assert log_ec50["standard_error"] == pytest.approx(covariance[0, 0] ** 0.5, rel=1e-3)
    assert any("is read as log10(dose)" in note for note in result["notes"])


def test_saturation_and_a_logarithm_term_use_doses(write):
    rates = 50 * DOSES / (200 + DOSES)
    result = fit_json(write_table(write, "log10 S", LOG_DOSES, rates), "--curve", "saturation")
    assert result["curve"]["constants"]["Km"]["value"] == pytest.approx(200, rel=1e-5)
    result = fit_json(write_table(write, "S", DOSES, rates), "--features", "log2(S)", "--curve", "saturation")
    assert result["curve"]["constants"]["Km"]["value"] == pytest.approx(200, rel=1e-5)


@pytest.mark.parametrize(
    "header",
    [
        "dose",
        "pO2 (kPa)",
        "pCO2",
        "conc (pM)",
        "charge (pC)",
        "logins",
        "analog input",
        "kiln",
        "log length (m)",
        "phase",
    ],
)
def test_other_headers_are_doses(write, header):
    result = fit_json(write_table(write, header, LOG_DOSES), "--curve", "sigmoid")
    assert result["curve"]["dose_scale"] == "linear"
    assert not any("is read as" in note for note in result["notes"])


@pytest.mark.parametrize("values", [DOSES, DOSES / 3000, 20 + 10 * LOG_DOSES], ids=["large", "dilution", "even"])
def test_values_that_are_not_logarithms_override_the_header(write, values):
    result = fit_json(write_table(write, "dose (log scale)", values), "--curve", "sigmoid")
    assert result["curve"]["dose_scale"] == "linear"
    assert any("its values do not" in note for note in result["notes"])


@pytest.mark.parametrize(("header", "scale", "values"), [("log dose", "linear", LOG_DOSES), ("x", "log10", DOSES)])
def test_an_explicit_scale_overrides_the_header_and_is_saved(write, header, scale, values):
    path = write_table(write, header, LOG_DOSES)
    fit_json(path, "--curve", "sigmoid", "--dose-scale", scale, "--save", path.with_suffix(".gradlab"))
    expected = curve_fit(compute_sigmoid, values, RESPONSES, [np.median(values), 2, 100, 0])[0][0]
    constants = fit_json(path.with_suffix(".gradlab"))["curve"]["constants"]
    assert constants["EC50"]["value"] == pytest.approx(expected, rel=1e-4)


def test_a_scale_that_overflows_is_refused(write, capsys):
    assert fit([str(write_table(write, "dose", DOSES)), "--curve", "sigmoid", "--dose-scale", "log10"]) == 2
    assert "too large to be log10(dose)" in capsys.readouterr().err
