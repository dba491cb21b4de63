from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from model.cli.fit_command import fit
from model.data.table import Grouping
from model.results.inference import Inference
from tests.program import fit_json
from tests.tables import chosen, frame_table, trained


def make_panel(firm_count=25, year_count=12, seed=0):
    """Return a panel whose x and errors both drift within each firm, so that clustering matters."""
    random = np.random.default_rng(seed)
    firm, year = np.divmod(np.arange(firm_count * year_count), year_count)
    x, error = random.normal(size=(2, firm_count, year_count)).cumsum(axis=2).reshape(2, -1)
    frame = pd.DataFrame({"firm": [f"F{index:02}" for index in firm], "year": 2000 + year, "x": x})
    return frame.assign(y=0.2 * x + 3 * random.normal(size=firm_count)[firm] + error)


def infer_with_firm_clusters(frame, features, **settings):
    table = chosen(frame_table(frame), features, "y").table
    return Inference.of(trained(replace(table, grouping=Grouping(table.columns[0].key)), **settings).problem)


def test_slope_is_clustered_and_fixed_effects_stay_classical():
    frame = make_panel()
    inference = infer_with_firm_clusters(frame, ["x", "firm"])
    model = smf.ols("y ~ x + firm", frame)
    classical = model.fit()
    clustered = model.fit(cov_type="cluster", cov_kwds={"groups": pd.factorize(frame.firm)[0]}, use_t=True)
    own = [*(name for name in classical.params.index if name.startswith("firm")), "Intercept"]
    assert clustered.bse["x"] > 1.5 * classical.bse["x"]
    np.testing.assert_allclose(inference.standard_errors, [clustered.bse["x"], *classical.bse[own]], rtol=1e-8)
    np.testing.assert_allclose(inference.p, [clustered.pvalues["x"], *classical.pvalues[own]], rtol=1e-6)
    np.testing.assert_allclose(inference.intervals[0], clustered.conf_int().loc["x"], rtol=1e-8)
    [firm_test] = inference.term_tests.values()
    expected = sm.stats.anova_lm(classical, typ=2).loc["firm"]
    assert (firm_test.f, firm_test.p) == pytest.approx((expected["F"], expected["PR(>F)"]), rel=1e-6)
    assert (inference.overall.f, inference.overall.denominator_freedom) == pytest.approx(
        (classical.fvalue, classical.df_resid)
    )


def test_slopes_of_single_groups_stay_classical():
    frame = make_panel(firm_count=6)
    inference = infer_with_firm_clusters(frame, ["x", "firm", "x*firm"])
    assert inference.standard_errors[0] == pytest.approx(smf.ols("y ~ x * firm", frame).fit().bse["x"])


@pytest.mark.parametrize("loss", ["logistic", "poisson"])
def test_clustered_likelihood_has_statas_correction_and_z_tests(loss):
    frame = make_panel()
    frame["y"] = (frame.y > 0).astype(int) if loss == "logistic" else np.exp(frame.y / 4).round()
    inference = infer_with_firm_clusters(frame, ["x"], loss=loss)
    family = sm.families.Binomial() if loss == "logistic" else sm.families.Poisson()
    options = {"groups": pd.factorize(frame.firm)[0], "use_correction": False}
    expected = smf.glm("y ~ x", frame, family=family).fit(cov_type="cluster", cov_kwds=options, tol=1e-12)
    standard_error = expected.bse["x"] * (25 / 24) ** 0.5
    assert inference.standard_errors[0] == pytest.approx(standard_error, rel=1e-6)
    assert inference.p[0] == pytest.approx(2 * stats.norm.sf(abs(expected.params["x"]) / standard_error), rel=1e-5)


def test_numeric_fixed_effects_are_named_in_the_tables(write, tmp_path):
    flags = ["--features", "x", "category(year)", "--tables", tmp_path / "a.tex", "--workbook", tmp_path / "a.xlsx"]
    fit_json(write(make_panel().to_csv(index=False)), *flags)
    assert "year fixed effects & Yes" in (tmp_path / "a.tex").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("p", "stars"), [(0.101, ""), (0.099, "*"), (0.051, "*"), (0.049, "**"), (0.0101, "**"), (0.0099, "***")]
)
def test_stars_mark_p_below_ten_five_and_one_percent(write, tmp_path, p, stars):
    x, noise = np.arange(20.0), np.random.default_rng(0).normal(size=20)
    noise_fit = sm.OLS(noise, sm.add_constant(x)).fit()
    slope = stats.t.isf(p / 2, 18) * noise_fit.bse[1]
    frame = pd.DataFrame({"x": x * 1.5 + 0.1, "y": slope * x + noise_fit.resid})
    fit_json(write(frame.to_csv(index=False)), "--standard-errors", "classical", "--tables", tmp_path / "a.tex")
    lines = (tmp_path / "a.tex").read_text(encoding="utf-8").splitlines()
    coefficient_line, correlation_line = (
        next(each for each in lines if each.startswith("{}" + start)) for start in ("x &", "(2) x")
    )
    assert coefficient_line.count("*") == correlation_line.count("*") == len(stars)


def test_refused_export_names_the_cause_and_the_others_are_written(write, tmp_path, capsys):
    path = write("x,y\n" + "".join(f"{x / 2},{int(x > 9)}\n" for x in range(20)))
    assert fit([str(path), "--tables", str(tmp_path / "a.tex"), "--formula", str(tmp_path / "a.txt")]) == 2
    printed = capsys.readouterr()
    assert printed.err.startswith("--tables:") and "told apart" in printed.err and "tick" not in printed.err
    assert (tmp_path / "a.txt").read_text(encoding="utf-8").strip() in printed.out


def test_paper_table_names_omitted_terms_and_classical_errors(write, tmp_path):
    frame = make_panel(firm_count=6)
    frame["size"] = frame.groupby("firm").x.transform("first")
    flags = ["--target", "y", "--features", "size", "x", "firm", "--group", "firm", "--tables", tmp_path / "a.tex"]
    fit_json(write(frame.to_csv(index=False)), *flags)
    table = (tmp_path / "a.tex").read_text(encoding="utf-8")
    assert "Omitted as collinear: size." in table and "own coefficients are classical" in table
