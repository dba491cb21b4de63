"""The public API, against statsmodels and the command line."""

import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf

from model import (
    AmbiguousFormatError,
    DivergenceError,
    InputError,
    ModelSpecification,
    OptimizerOptions,
    Regression,
    read_experiment,
    read_table,
)
from model.reporting.exports import EXPORTS
from model.resources import HOME
from model.training.settings import Settings
from tests.program import assert_contains, fit_json
from tests.tables import monthly, people, plain_descent, uniform

COST = ModelSpecification(target="cost", features=["age", "log(bmi)", "region"])
API_PAGE = (HOME / "docs" / "api.md").read_text(encoding="utf-8")


def run_installed(code, directory):
    """Run `code` in a new interpreter that finds the project only as the package gradient_lab."""
    setup = "import sys, types; sys.modules['gradient_lab'] = package = types.ModuleType('gradient_lab')"
    script = f"{setup}; package.__path__ = [{str(HOME)!r}]\n{code}"
    run = subprocess.run([sys.executable, "-I", "-X", "utf8", "-c", script], cwd=directory, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()


def test_documented_examples_run_without_qt_or_a_changed_path(tmp_path):
    examples = re.findall(r"```python\n(.*?)```", API_PAGE, re.DOTALL)
    check = "assert sys.path == original_path and not {'PySide6', 'model', 'gui'} & set(sys.modules)"
    run_installed("\n".join(["original_path = list(sys.path)", *examples, check]), tmp_path)
    assert len(examples) == 4 and (tmp_path / "houses.html").exists()


def test_fitting_loads_no_plotting_library(tmp_path):
    fit = "from gradient_lab.model import Regression; Regression({'x': [1.5, 2, 4], 'y': [2, 3, 9]}).fit().coefficients"
    run_installed(f"{fit}; assert not {{'matplotlib', 'scipy'}} & set(sys.modules)", tmp_path)


def test_every_setting_is_a_documented_field():
    names = {field.name for options in (ModelSpecification, OptimizerOptions) for field in fields(options)}
    assert {field.name for field in fields(Settings)} <= names <= set(re.findall(r"`(\w+)`", API_PAGE))


@pytest.mark.parametrize("form", ["pandas", "nullable", "polars", "lists", "arrays", "path", "table"])
def test_every_form_of_data_matches_statsmodels(form, write):
    frame = people()
    path = write(frame.to_csv(index=False))
    data = {
        "pandas": lambda: frame.astype({"region": "category"}),
        "nullable": frame.convert_dtypes,
        "polars": lambda: pl.read_csv(path, try_parse_dates=True),
        "lists": lambda: frame.to_dict("list"),
        "arrays": lambda: {name: values.to_numpy() for name, values in frame.items()},
        "path": lambda: str(path),
        "table": lambda: read_table(path),
    }[form]()
    results = Regression(data, COST).fit()
    expected = smf.ols("cost ~ age + np.log(bmi) + region", frame).fit()
    order = ["Intercept", "age", "np.log(bmi)", "region[T.north]", "region[T.south]"]
    assert results.feature_names == ["age", "log(bmi)", "region=north", "region=south"]
    np.testing.assert_allclose([results.intercept, *results.coefficients], expected.params[order], rtol=1e-6)
    np.testing.assert_allclose(results.standard_errors, expected.bse[order], rtol=1e-9)
    np.testing.assert_allclose(results.p_values, expected.pvalues[order], rtol=1e-7)
    np.testing.assert_allclose(results.confidence_intervals, expected.conf_int().loc[order], rtol=1e-7)
    np.testing.assert_allclose(results.predict(data), expected.fittedvalues.reindex(frame.index), rtol=1e-5)
    assert results.scores["r2"] == pytest.approx(expected.rsquared)


@pytest.mark.parametrize(
    ("fields", "flags"),
    [
        ({"loss": "huber", "where": "age>25"}, "--loss huber --where age>25"),
        ({"weights": "age", "weight_type": "sampling"}, "--weights age --weight-type sampling"),
        ({"ridge": "auto", "validation": 0.2, "seed": 3}, "--ridge auto --validation 0.2 --seed 3"),
        ({"target": "smoker", "positive": "no"}, "--target smoker --positive no"),
        ({"features": ["region"], "baseline": {"region": "south"}}, "--features region --baseline region=south"),
        ({"types": {"kids": "category"}, "group": "region"}, "--type kids=category --group region"),
        ({"features": "age", "curve": "saturation"}, "--features age --curve saturation"),
    ],
)
def test_fields_give_the_results_of_their_flags(fields, flags, write):
    path = write(people().to_csv(index=False))
    results = Regression(path, ModelSpecification(**fields)).fit()
    dictionary, expected = results.build_dictionary(), fit_json(path, "--statistics", *flags.split())
    for key in ("features", "coefficients", "standard_errors", "positive", "validation", "cross_validation"):
        assert_contains(dictionary[key], expected[key], 1e-9)
    assert_contains(results.cross_validate(), expected["cross_validation"], 1e-9)
    assert [vars(diagnostic) for diagnostic in results.compute_diagnostics()] == expected["findings"]
    np.testing.assert_allclose(Regression(path, results.specification).fit().coefficients, results.coefficients)


def test_epochs_follow_plain_gradient_descent():
    frame, noise = uniform(30, "ab")
    x, y = frame.to_numpy(), frame.a - frame.b + noise
    model = Regression(frame.assign(y=y))
    run = model.fit(OptimizerOptions(learning_rate=0.1, epochs=20, start=[1, 2, 3]))
    weights = plain_descent(x, y, 0.1, 7, [1, 2, 3])
    np.testing.assert_allclose(run.select_epoch(7).coefficients, weights[:2] / x.std(axis=0))
    assert (run.status, run.epoch, len(run.loss_history)) == ("stopped", 20, 21)
    assert run.loss_history[7] == pytest.approx(np.mean((run.select_epoch(7).predict() - y) ** 2) / 2)
    assert run.predict_interval() is None
    np.testing.assert_allclose(run.select_exact_solution().coefficients, model.fit().coefficients, rtol=1e-6)
    assert run.compare_optimizers()["newton"] == 1 and min(run.compare_learning_rates().values()) > 0


def test_intervals_match_statsmodels_and_can_be_inverted():
    frame, noise = uniform(25, "x")
    frame["y"] = 2 * frame.x + noise - 10
    results, new_rows = Regression(frame).fit(), pd.DataFrame({"x": [2.5, np.nan, 7]})
    expected = smf.ols("y ~ x", frame).fit().get_prediction(new_rows.dropna()).conf_int(obs=True)
    intervals = results.predict_interval(new_rows)
    np.testing.assert_allclose(intervals[[0, 2]], expected, rtol=1e-5)
    assert np.isnan(intervals[1]).all()
    [[x, low, high]] = results.predict_inverse(0)
    assert x == pytest.approx(-results.intercept / results.coefficients[0])
    assert results.predict_interval({"x": [low, high]}).ravel()[1:3] == pytest.approx([0, 0], abs=1e-4)


def test_forecast_of_a_frame_equals_that_of_its_file(write):
    frame = monthly()
    forecast = Regression(frame).fit().compute_forecast(3)
    expected = fit_json(write(frame.to_csv(index=False)), "--forecast", 3)["forecast"]
    assert list(forecast.labels) == [period["label"] for period in expected]
    rows = [[period[key] for key in ("y", "low", "high")] for period in expected]
    np.testing.assert_allclose(np.column_stack([forecast.values, forecast.intervals]), rows)


def test_selected_terms_and_their_error_equal_those_of_improve(write):
    path = write(people().to_csv(index=False))
    selection, expected = Regression(path).select_terms(), fit_json(path, "--improve")
    assert list(selection.terms) == expected["search"]["terms"]
    assert selection.model.specification.target == expected["target_term"] == "log(cost)"
    assert_contains(selection.model.fit().cross_validate(), expected["cross_validation"], 1e-9)


def test_saved_results_open_at_their_epoch(tmp_path):
    results = Regression(people(), COST).fit(OptimizerOptions(optimizer="adam", epochs=30)).select_epoch(12)
    results.save(tmp_path / "a.gradlab")
    opened = read_experiment(tmp_path / "a.gradlab")
    assert (opened.epoch, opened.specification) == (12, results.specification)
    assert list(opened.coefficients) == list(results.coefficients) == fit_json(tmp_path / "a.gradlab")["coefficients"]


def test_exports_and_plots_leave_matplotlibs_settings_unchanged(tmp_path):
    results = Regression(people(gaps=False), COST).fit(OptimizerOptions(epochs=4))
    with matplotlib.rc_context({"font.family": "serif", "text.parse_math": True}):
        for export in EXPORTS:
            results.export(export.flag, path := tmp_path / f"{export.flag}{export.suffixes[0]}")
            assert path.stat().st_size
        assert len(results.plot("loss").axes) == 1
        assert (matplotlib.rcParams["font.family"], matplotlib.rcParams["text.parse_math"]) == (["serif"], True)


def test_html_shows_column_names_as_text():
    results = Regression({"<b>$x$": [1.5, 2, 4, 7], "y": [2, 3, 9, 13]}).fit()
    for html in (results._repr_html_(), results.build_summary()._repr_html_()):
        assert "<td>&lt;b&gt;$x$</td>" in html and "<b>$x$" not in html and "mathjax_ignore" in html
    assert results.formula in str(results.build_summary())


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: Regression({"x": [1, 2], "y": [1]}), "lengths"),
        (lambda: Regression({"x": 1, "y": [1]}), "one-dimensional"),
        (lambda: Regression(np.eye(3)), "ndarray"),
        (lambda: Regression(Path("absent.csv")), "absent.csv"),
        (lambda: Regression("work.gradlab"), "read_experiment"),
        (lambda: read_table("table.csv", date_order="sideways"), "date_order"),
        (lambda: Regression(people(), ModelSpecification(target="price")), "no column called price"),
        (lambda: Regression(people(), ModelSpecification(loss="hinge")), "loss must be one of"),
        (lambda: Regression(people(), ModelSpecification(types={"age": "float"})), "float"),
        (lambda: Regression(people()).fit(OptimizerOptions(learning_rate=-1)), "must lie between"),
        (lambda: Regression(people()).fit().select_epoch(10**6), "epoch must lie"),
        (lambda: Regression(people()).fit().predict({"age": [30]}), "lacks columns"),
        (lambda: Regression(people()).fit().export("report", "a.docx"), "cannot write"),
    ],
)
def test_invalid_input_raises_an_error_with_the_cause(action, cause):
    with pytest.raises(InputError, match=cause):
        action()


def test_ambiguity_and_divergence_have_their_own_errors(write):
    path = write("x;y\n1,250;3\n2,500;5\n4,125;8\n1.500;4\n")
    with pytest.raises(AmbiguousFormatError):
        Regression(path).fit()
    assert Regression(read_table(path, decimal=",")).fit().status == "converged"
    diverged = Regression(people()).fit(OptimizerOptions(learning_rate=50, epochs=30))
    with pytest.raises(DivergenceError):
        diverged.predict()
