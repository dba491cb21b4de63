import re
import runpy

import fastexcel
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from model.cli.fit_command import fit
from tests.program import assert_contains, fit_json
from tests.tables import make_survey

FAMILIES = {"squared": sm.families.Gaussian(), "logistic": sm.families.Binomial(), "poisson": sm.families.Poisson()}


def make_cases(loss, row_count=400, seed=0):
    """Return independent cases with few distinct values, so that they tabulate into a short frequency table."""
    random = np.random.default_rng(seed)
    x = random.integers(0, 5, row_count)
    if loss == "logistic":
        return pd.DataFrame({"x": x, "y": (random.random(row_count) < 0.2 + 0.12 * x).astype(int)})
    return pd.DataFrame({"x": x, "y": random.poisson(np.exp(0.2 * x))})


def tabulate_cases(cases, name):
    return cases.value_counts().rename(name).reset_index().sort_values(["x", "y"])


def make_trials(overdispersion=0.0, row_count=12, seed=0):
    random = np.random.default_rng(seed)
    dose, tested = np.linspace(1, 6, row_count).round(2), random.integers(15, 60, row_count)
    log_odds = dose - 3.5 + overdispersion * random.normal(size=row_count)
    return pd.DataFrame({"dose": dose, "tested": tested, "dead": random.binomial(tested, 1 / (1 + np.exp(-log_odds)))})


@pytest.fixture
def fit_frame(write):
    def fit_frame(frame, *flags):
        return fit_json(write(frame.to_csv(index=False)), "--target", "y", "--features", "x", *flags)

    return fit_frame


@pytest.mark.parametrize("standard_errors", ["classical", "robust"])
@pytest.mark.parametrize("loss", FAMILIES)
def test_frequency_table_gives_the_results_of_its_cases(fit_frame, loss, standard_errors):
    cases, flags = make_cases(loss), ["--loss", loss, "--standard-errors", standard_errors]
    expected = fit_frame(cases, *flags)
    actual = fit_frame(tabulate_cases(cases, "w"), *flags, "--weights", "w", "--weight-type", "frequency")
    assert (actual["sample_size"], actual["weight_type"]) == (len(cases), "frequency")
    for key in ("coefficients", "standard_errors", "residual_standard_error", "dispersion"):
        assert_contains(actual["exact"][key], expected["exact"][key])
    for key in expected["cross_validation"].keys() - {"rows"}:
        assert_contains(actual["cross_validation"][key], expected["cross_validation"][key], 1e-3)


@pytest.mark.parametrize("loss", ["logistic", "poisson"])
@pytest.mark.parametrize("name", ["Freq", "count", "频数", "Anzahl", "weight", "z"])
def test_frequency_table_is_recognized_and_matches_statsmodels(fit_frame, loss, name):
    cases = make_cases(loss)
    result = fit_frame(tabulate_cases(cases, name), "--loss", loss, "--weights", name)
    expected = smf.glm("y ~ x", cases, family=FAMILIES[loss]).fit()
    assert result["exact"]["standard_errors"] == pytest.approx(expected.bse.tolist(), rel=1e-5)
    assert result["exact"]["dispersion"] is None
    assert any("frequency weights" in note and "N = 400" in note for note in result["notes"])


@pytest.mark.parametrize(
    ("name", "scale", "loss", "expected_type"),
    [
        ("weight", 1, "logistic", "sampling"),
        ("population", 1, "poisson", "sampling"),
        ("population count", 1, "logistic", "sampling"),
        ("人口数", 1, "logistic", "sampling"),
        ("count", 0.37, "logistic", "sampling"),
        ("count", 1, "logistic", "frequency"),
        ("count", 1, "squared", "precision"),
    ],
)
def test_frequencies_need_two_signals(fit_frame, name, scale, loss, expected_type):
    frame = make_survey(loss)
    frame[name] = frame.pop("w") * scale
    assert fit_frame(frame, "--weights", name, "--loss", loss)["weight_type"] == expected_type


def test_survey_of_few_distinct_values_is_not_a_contingency_table(fit_frame):
    frame = make_cases("logistic").assign(weight=np.random.default_rng(1).integers(200, 3000, 400))
    assert fit_frame(frame, "--weights", "weight")["weight_type"] == "sampling"


@pytest.mark.parametrize("weight_type", ["auto", "sampling", "precision"])
@pytest.mark.parametrize("loss", FAMILIES)
def test_results_do_not_depend_on_the_scale_of_other_weights(fit_frame, loss, weight_type):
    frame, flags = make_survey(loss), ["--loss", loss, "--weights", "w", "--weight-type", weight_type]
    original, scaled = fit_frame(frame, *flags), fit_frame(frame.assign(w=frame.w / 7000), *flags)
    assert original["sample_size"] == scaled["sample_size"] == len(frame)
    for key in ("coefficients", "standard_errors", "dispersion"):
        assert_contains(scaled["exact"][key], original["exact"][key])
    assert_contains(scaled["cross_validation"], original["cross_validation"])
    assert original["notes"] == scaled["notes"]


@pytest.mark.parametrize("loss", FAMILIES)
def test_sampling_weights_get_statas_sandwich(fit_frame, loss):
    frame = make_survey(loss)
    result = fit_frame(frame, "--loss", loss, "--weights", "w", "--weight-type", "sampling")
    model = smf.glm("y ~ x", frame, family=FAMILIES[loss], var_weights=frame.w.to_numpy(float))
    uncorrected = model.fit(cov_type="HC0", tol=1e-12).bse
    correction = len(frame) / (len(frame) - (2 if loss == "squared" else 1))
    assert result["standard_errors"] == "robust"
    assert result["exact"]["standard_errors"] == pytest.approx((uncorrected * correction**0.5).tolist(), rel=1e-6)


def test_weight_type_without_weights_is_refused(capsys):
    assert fit(["--weight-type", "frequency"]) == 2
    assert "needs weights" in capsys.readouterr().err


@pytest.mark.parametrize(("overdispersion", "scale"), [(0, None), (1.0, "X2")])
def test_successes_out_of_trials_match_statsmodels(write, overdispersion, scale):
    frame = make_trials(overdispersion)
    flags = ["--target", "dead/tested", "--weights", "tested", "--loss", "logistic"]
    result = fit_json(write(frame.to_csv(index=False)), *flags)
    model = sm.GLM(
        frame.dead / frame.tested, sm.add_constant(frame.dose), FAMILIES["logistic"], var_weights=frame.tested
    )
    expected = model.fit(scale=scale)
    assert [result["intercept"], *result["coefficients"]] == pytest.approx(expected.params.tolist(), rel=1e-6)
    assert result["exact"]["standard_errors"] == pytest.approx(expected.bse.tolist(), rel=1e-5)
    assert (result["sample_size"], result["weight_type"]) == (frame.tested.sum(), "frequency")


@pytest.mark.filterwarnings("ignore:.*(non-interactive|missing from font)")
@pytest.mark.usefixtures("own_plot_settings")
def test_successes_out_of_trials_score_as_their_cases_do_in_every_export(write, tmp_path):
    frame = make_trials()
    rows = frame.loc[frame.index.repeat(frame.tested)]
    cases = pd.DataFrame({"dose": rows.dose, "y": (rows.groupby(level=0).cumcount() < rows.dead).astype(int)})
    expected = fit_json(write(cases.to_csv(index=False)), "--group", "none")
    flags = ["--target", "dead/tested", "--weights", "tested", "--loss", "logistic", "--statistics"]
    for flag, name in {"script": "a.py", "report": "a.html", "workbook": "a.xlsx", "output": "a.csv"}.items():
        flags += [f"--{flag}", tmp_path / name]
    result = fit_json(write(frame.to_csv(index=False)), *flags)
    script = runpy.run_path(tmp_path / "a.py")
    for key in ("log_loss", "accuracy", "auc"):
        assert (result[key], script[key]) == pytest.approx((expected[key],) * 2, rel=1e-6), key
    assert script["losses"][-1] == pytest.approx(expected["log_loss"], rel=1e-6)
    assert result["cross_validation"]["accuracy"] == pytest.approx(expected["accuracy"], abs=0.03)


def test_proportions_without_trials_are_refused_with_the_remedy(write, capsys):
    assert fit([str(write(make_trials().to_csv(index=False))), "--target", "dead/tested", "--loss", "logistic"]) == 2
    assert "number of trials" in capsys.readouterr().err


def test_workbook_and_paper_table_follow_the_weights(fit_frame, tmp_path):
    flags = ["--weights", "n", "--weight-type", "frequency", "--workbook", tmp_path / "a.xlsx"]
    cases = make_cases("squared")
    fit_frame(tabulate_cases(cases, "n"), *flags, "--tables", tmp_path / "a.tex")
    expected = smf.ols("y ~ x", cases).fit()
    notes = fastexcel.read_excel(tmp_path / "a.xlsx").load_sheet("Coefficients").to_polars()["Term"].drop_nulls()
    [r2] = re.findall(r"R² ([0-9.]+)", " ".join(notes))
    assert float(r2) == pytest.approx(expected.rsquared, rel=1e-3)
    table = (tmp_path / "a.tex").read_text(encoding="utf-8")
    assert re.search(r"N & 400\b", table) and f"{expected.rsquared_adj:.3f}" in table
    assert re.search(rf"y & 400 & {cases.y.mean():.3f} & {cases.y.std():.3f}", table)


@pytest.mark.parametrize("loss", FAMILIES)
def test_improve_and_intervals_treat_a_frequency_table_as_its_cases(write, tmp_path, loss):
    cases, new_rows, results = make_cases(loss).sort_values(["x", "y"]), write("x\n0\n2\n4\n", "new.csv"), []
    for frame, flags in ((cases, []), (tabulate_cases(cases, "n"), ["--weights", "n", "--weight-type", "frequency"])):
        flags += ["--target", "y", "--loss", loss, "--improve", "--predict", new_rows, "--output", tmp_path / "out.csv"]
        result = fit_json(write(frame.to_csv(index=False)), *flags)
        results.append((result["search"], pd.read_csv(tmp_path / "out.csv")[["95% from", "95% to"]]))
    (expected_search, expected_intervals), (search, intervals) = results
    assert_contains(search, {key: expected_search[key] for key in expected_search.keys() - {"left_out"}})
    np.testing.assert_allclose(intervals, expected_intervals, rtol=1e-5)


def test_improve_finds_a_curve_in_proportions(write):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"dose": np.geomspace(1, 1000, 30).round(2), "noise": random.normal(size=30), "tested": 80})
    frame["dead"] = random.binomial(80, 1 / (1 + (30 / frame.dose) ** 1.2))
    flags = ["--target", "dead/tested", "--weights", "tested", "--loss", "logistic", "--improve"]
    assert fit_json(write(frame.to_csv(index=False)), *flags)["terms"] == ["log(dose)"]


@pytest.mark.parametrize("name", ["Number of people represented", "代表人数", "N_h"])
def test_one_word_of_a_name_does_not_make_large_weights_frequencies(fit_frame, name):
    frame = make_survey("logistic").rename(columns={"w": name})
    assert fit_frame(frame, "--weights", name)["weight_type"] == "sampling"


def test_poisson_rates_weighted_by_exposure_match_statsmodels(write):
    frame = make_survey("poisson").rename(columns={"w": "n"})
    frame["y"] = np.random.default_rng(0).poisson(frame.n / 100)
    result = fit_json(write(frame.to_csv(index=False)), "--target", "y/n", "--weights", "n", "--loss", "poisson")
    expected = smf.glm("y ~ x", frame, family=FAMILIES["poisson"], exposure=frame.n).fit(scale="X2")
    assert (result["weight_type"], result["sample_size"]) == ("precision", len(frame))
    assert result["exact"]["standard_errors"] == pytest.approx(expected.bse.tolist(), rel=1e-5)


def test_rounded_proportions_are_successes_out_of_a_named_total(write):
    frame = make_trials()
    frame = pd.DataFrame({"dose": frame.dose, "Total": frame.tested, "p": (frame.dead / frame.tested).round(3)})
    result = fit_json(write(frame.to_csv(index=False)), "--weights", "Total", "--loss", "logistic")
    assert result["sample_size"] == frame.Total.sum()


def test_improve_finds_no_groups_in_the_cells_of_a_frequency_table(write):
    random = np.random.default_rng(0)
    department = random.integers(0, 6, 4000)
    is_male = random.random(4000) < 0.9 - 0.14 * department
    cases = pd.DataFrame({"department": np.array(list("ABCDEF"))[department], "sex": np.where(is_male, "m", "f")})
    cases["admitted"] = np.where(random.random(4000) < 0.7 - 0.12 * department, "yes", "no")
    path = write(cases.value_counts().rename("Freq").reset_index().to_csv())
    result = fit_json(path, "--target", "admitted", "--weights", "Freq", "--improve")
    assert (result["terms"], result["group"]) == (["department"], None)
