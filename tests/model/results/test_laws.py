import numpy as np
import pandas as pd
import pytest
from scipy.optimize import curve_fit
from scipy.stats import t

from model.cli.fit_command import fit
from tests.claims import about_a_law
from tests.program import fit_json

X = np.array([0, 0.3, 0.6, 1, 2, 3, 5, 8, 12, 20, 30, 45, 60])
LAWS = {
    "decay": (lambda x, c, a, tau: c + a * np.exp(-x / tau), {"c": 22, "a": 60, "tau": 14}),
    "saturation": (lambda x, top, half: top * x / (half + x), {"Vmax": 210, "Km": 4}),
    "sigmoid": (
        lambda x, bottom, top, half, h: top + (bottom - top) / (1 + (x / half) ** h),
        {"bottom": 5, "top": 90, "EC50": 6, "h": 1.6},
    ),
    "power": (lambda x, a, p: a * x**p, {"a": 7, "p": 0.6}),
}


def measured(law):
    function, truth = LAWS[law]
    sigma = 0.5 + X / 30
    return pd.DataFrame(
        {"x (s)": X, "sd": sigma, "y": function(X, *truth.values()) + sigma * np.sin(np.arange(13) ** 2)}
    )


@pytest.mark.parametrize("weighting", [[], ["--weights", "1/sd^2"], ["--errors", "sd"]], ids=str)
@pytest.mark.parametrize("law", LAWS)
def test_constants_and_their_errors_agree_with_scipy(write, law, weighting):
    frame, (function, truth) = measured(law), LAWS[law]
    data = fit_json(write(frame.to_csv(index=False)), "--features", "x", "--curve", law, *weighting)
    sigma, is_absolute = frame.sd if weighting else None, "--errors" in weighting
    values, covariance = curve_fit(
        function, X, frame.y, list(truth.values()), sigma, is_absolute, xtol=1e-13, ftol=1e-13
    )
    ours = pd.DataFrame(data["curve"]["constants"])[list(truth)].T
    assert ours.value.tolist() == pytest.approx(values, rel=1e-5)
    assert ours.standard_error.tolist() == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-4)
    reach = t.ppf(0.975, 1e12 if is_absolute else 13 - len(truth))
    assert ours.high.tolist() == pytest.approx((ours.value + reach * ours.standard_error).tolist())
    assert data["status"] == "converged" and data["curve"]["is_settled"]


def test_a_half_life_has_its_unit_and_the_curve_is_read_backwards_and_saved(write):
    path = write(measured("decay").drop(columns="sd").to_csv(index=False))
    data = fit_json(path, "--curve", "decay", "--inverse", 52, "--save", path.with_name("a.gradlab"))
    half_life, (found,) = data["curve"]["constants"]["half_life"], data["inverse"]
    assert half_life["unit"] == "s" and half_life["low"] < 14 * np.log(2) < half_life["high"]
    assert found["low"] < 14 * np.log(2) < found["high"]
    assert fit_json(path.with_name("a.gradlab"))["curve"] == data["curve"]
    assert fit_json(path, "--features", *data["terms"])["coefficients"] == pytest.approx(data["coefficients"])


@pytest.mark.parametrize("law", ["decay", "saturation", "sigmoid"])
def test_a_curve_that_the_rows_cannot_settle_says_so(write, law):
    path = write(pd.DataFrame({"x": X, "y": 2 * X + np.sin(np.arange(13) ** 2)}).to_csv(index=False))
    data = fit_json(path, "--curve", law)
    assert not data["curve"]["is_settled"] and data["findings"][0]["kind"] == "unsettled"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [([], "one feature"), (["--features", "x", "--ridge", "1"], "no penalty"), (["--features", "x-5"], "0 or more")],
)
def test_a_curve_that_cannot_be_fitted_is_refused_with_the_reason(write, capsys, flags, cause):
    assert fit([str(write(measured("power").to_csv(index=False))), "--curve", "power", *flags]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("law", ["line", *LAWS])
def test_improve_finds_the_law_and_leaves_a_line_alone(law):
    assert about_a_law(law, 6)[law] > 0.8


def test_rows_that_scatter_by_factors_get_a_power_law_as_people_write_it(write):
    random = np.random.default_rng(0)
    body = np.exp(random.uniform(-3, 10, 30))
    frame = pd.DataFrame({"body": body, "brain": 13 * body**0.5 * np.exp(random.normal(0, 1.3, 30))})
    data = fit_json(write(frame.to_csv(index=False)), "--improve")
    power, logarithm = np.polyfit(np.log(body), np.log(frame.brain), 1)
    factor, exponent = data["formula"].removeprefix("brain = ").split(" × body^")
    assert (float(factor), float(exponent)) == pytest.approx((np.exp(logarithm), power), rel=1e-5)
    assert any("typical value" in note for note in data["notes"])


def test_a_product_of_powers_gives_the_predictions(write):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.uniform(1, 9, 30), "b": random.uniform(1, 9, 30), "c": random.normal(size=30)})
    frame["y"] = frame.a**2 / frame.b * np.exp(frame.c / 3 + random.normal(0, 0.2, 30))
    path = write(frame.to_csv(index=False))
    flags = ["--target", "log(y)", "--features", "log(a)", "log(b)", "c", "--output", path.with_name("out.csv")]
    written = fit_json(path, *flags)["formula"].removeprefix("y = ")
    retyped = frame.eval(written.replace("×", "*").replace("^", "**").replace("−", "-"))
    assert "a^" in written and retyped.tolist() == pytest.approx(
        pd.read_csv(flags[-1])["Predicted y"].tolist(), rel=1e-4
    )
