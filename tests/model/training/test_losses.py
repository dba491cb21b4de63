"""Huber, weights, the lasso and Newton's method, against statsmodels and scikit-learn."""

import json
import runpy

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.optimize import curve_fit
from sklearn import metrics
from sklearn.linear_model import Lasso, LogisticRegression

from model.cli.fit_command import fit
from model.data.io.reading import read_text
from model.pipeline import prepare
from model.reporting.exports import EXPORTS
from model.results.arithmetic import update_from
from model.results.classification import Cases, Ranking
from model.selection.lasso_path import LassoPath
from model.text.steps import Step
from model.text.worked_example import WorkedExample
from model.training import optimum
from model.training.blockwise import Blockwise
from model.training.losses import LOSSES
from model.training.objective import Objective
from model.training.optimizers import Newton
from model.training.settings import Settings
from tests.losses import claims
from tests.tables import frame_table, standardised, trained

pytestmark = pytest.mark.filterwarnings("ignore:.*(non-interactive|missing from font)")

FRAME = claims(120)
TARGETS = {"squared": "premium", "huber": "premium", "logistic": "crashed", "poisson": "visits"}


@pytest.fixture
def said(tmp_path, capsys):
    def said(target, *flags, frame=FRAME, features=("age", "power")):
        frame.to_csv(source := tmp_path / "claims.csv", index=False)
        code = fit([str(source), "--target", target, "--features", *features, "--json", *map(str, flags)])
        out, error = capsys.readouterr()
        return json.loads(out) if code == 0 else error

    return said


def agrees(result, reference):
    assert result["status"] == "converged"
    np.testing.assert_allclose([result["intercept"], *result["coefficients"]], reference.params, rtol=1e-6)
    np.testing.assert_allclose(result["exact"]["standard_errors"], reference.bse, rtol=1e-6)


@pytest.mark.parametrize("name", LOSSES)
def test_each_loss_has_the_derivatives_of_its_value(name):
    totals, y = np.linspace(-2.9, 3.1, 20), np.arange(20.0) % 2
    loss = LOSSES[name].rescaled(totals, y)
    for function, derivative in ((loss.value, loss.derivative), (loss.derivative, loss.curvature)):
        slopes = (function(totals + 1e-6, y) - function(totals - 1e-6, y)) / 2e-6
        np.testing.assert_allclose(derivative(totals, y), slopes, atol=1e-6)


@pytest.mark.parametrize("name", LOSSES)
def test_reading_the_rows_in_blocks_gives_the_numbers_of_the_plain_form(name):
    random = np.random.default_rng(0)
    x, y, at = random.normal(size=(50_000, 4)), random.integers(0, 2, 50_000) * 1.0, random.normal(size=4) / 2
    given = LOSSES[name].rescaled(x @ at, y), x, y, np.full(4, 0.1), None, random.uniform(0, 2, 50_000)
    plain, fast = Objective(*given), Blockwise(*given)
    assert fast.value(at) == pytest.approx(plain.value(at), rel=1e-12)
    np.testing.assert_allclose(fast.gradient(at), plain.gradient(at), rtol=1e-10)
    np.testing.assert_allclose(*(root.T @ root for root in (fast.hessian_root(at), plain.hessian_root(at))), rtol=1e-8)


def test_huber_is_the_robust_linear_model_of_statsmodels(said):
    agrees(
        said("premium", "--loss", "huber"),
        smf.rlm("premium ~ age + power", FRAME).fit(tol=1e-14, conv="coefs", maxiter=500),
    )


def test_poisson_allows_for_overdispersion_only_where_there_is_some(said):
    def reference(frame, **how):
        return smf.glm("visits ~ age + power", frame, family=sm.families.Poisson()).fit(tol=1e-13, **how)

    agrees(plain := said("visits", "--loss", "poisson"), reference(FRAME))
    frame = FRAME.assign(visits=FRAME.visits * np.random.default_rng(0).integers(0, 4, len(FRAME)))
    agrees(wider := said("visits", "--loss", "poisson", frame=frame), reference(frame, scale="X2"))
    assert ["times as much as Poisson's" in " ".join(each["notes"]) for each in (plain, wider)] == [False, True]


@pytest.mark.parametrize(("term", "weights"), [("sigma", FRAME.sigma), ("1/power^2", FRAME.power**-2)])
def test_row_weights_are_those_of_weighted_least_squares(said, term, weights):
    result, reference = (
        said("premium", "--weights", term),
        smf.wls("premium ~ age + power", FRAME, weights=weights).fit(),
    )
    agrees(result, reference)
    assert result["r2"] == pytest.approx(reference.rsquared)
    assert result["exact"]["residual_standard_error"] == pytest.approx(reference.scale**0.5)


def test_weighted_logistic_regression_takes_the_weights_as_counts_of_rows(said):
    frame = FRAME.assign(n=np.arange(len(FRAME)) % 4)
    repeated = frame.loc[frame.index.repeat(frame.n)]
    agrees(said("crashed", "--weights", "n", frame=frame), smf.logit("crashed ~ age + power", repeated).fit(disp=0))


def test_measurement_errors_give_absolute_standard_errors_and_chi_squared(said):
    x = sm.add_constant(FRAME[["age", "power"]].to_numpy())
    found, covariance = curve_fit(
        lambda x, *c: x @ c, x, FRAME.premium, [1, 1, 1], FRAME.sigma, True, jac=lambda x, *_c: x
    )
    exact = said("premium", "--errors", "sigma")["exact"]
    np.testing.assert_allclose([exact["intercept"], *exact["coefficients"]], found, rtol=1e-6)
    np.testing.assert_allclose(exact["standard_errors"], np.sqrt(np.diag(covariance)), rtol=1e-6)
    assert exact["chi_squared"] == pytest.approx((((x @ found - FRAME.premium) / FRAME.sigma) ** 2).sum())


def test_measurement_errors_are_carried_over_to_a_fitted_logarithm(said):
    reference = smf.wls(
        "np.log10(cost) ~ age + power", FRAME, weights=(FRAME.cost * np.log(10) / FRAME.sigma) ** 2
    ).fit()
    exact = said("log10(cost)", "--errors", "sigma")["exact"]
    np.testing.assert_allclose(exact["coefficients"], reference.params[1:], rtol=1e-7)
    assert exact["chi_squared"] == pytest.approx(reference.ssr)


def test_a_weight_below_zero_is_refused_by_its_row(said):
    assert said("premium", "--weights", "sigma", frame=FRAME.assign(sigma=3 - FRAME.index)).startswith(
        "Row 5: the weight"
    )


@pytest.mark.parametrize("strength", [1, 4, 20])
def test_the_lasso_has_the_coefficients_and_the_exact_zeros_of_scikit_learn(said, strength):
    names = ["age", "power", "sigma", "visits", "cost"]
    result = said("premium", "--lasso", strength, features=names)
    reference = Lasso(strength, tol=1e-14, max_iter=100_000).fit(
        standardised(FRAME[names].to_numpy())[:, :-1], FRAME.premium
    )
    assert result["status"] == "converged"
    np.testing.assert_allclose(result["coefficients"] * FRAME[names].std(ddof=0), reference.coef_, rtol=1e-6, atol=0)
    assert [name in result["formula"] for name in names] == list(reference.coef_ != 0)


def test_the_logistic_lasso_and_its_path_are_those_of_scikit_learn():
    names = ["age", "power", "sigma", "premium"]
    problem = trained(frame_table(FRAME), names, "crashed", lasso=0.02).problem
    path, z = LassoPath.of(problem), standardised(FRAME[names].to_numpy())[:, :-1]
    for strength, weights in list(zip(path.strengths, path.weights, strict=True))[2:30:9]:
        reference = LogisticRegression(
            alpha=strength * len(z), l1_ratio=1, solver="saga", tol=1e-11, max_iter=50_000, random_state=0
        )
        np.testing.assert_allclose(weights, reference.fit(z, FRAME.crashed).coef_[0], atol=1e-6)
    assert (path.weights[0].any(), path.weights[1].any()) == (False, True)


def test_an_automatic_lasso_keeps_what_matters_and_drops_most_of_the_noise(said):
    noise = {f"n{at}": column for at, column in enumerate(np.random.default_rng(0).normal(size=(12, len(FRAME))))}
    result = said("premium", "--lasso", "auto", frame=FRAME.assign(**noise), features=["age", "power", *noise])
    assert all(result["coefficients"][:2])
    assert np.count_nonzero(result["coefficients"][2:]) <= 6


def test_newtons_method_takes_one_step_under_squared_error_and_the_textbook_ones_otherwise():
    assert trained(frame_table(FRAME), ["age", "power"], "premium", optimizer="newton").epoch == 1
    run = trained(frame_table(FRAME), ["age", "power"], "crashed", optimizer="newton", start="zeros").run
    z, w = standardised(FRAME[["age", "power"]].to_numpy()), np.zeros(3)
    for epoch in range(1, 5):
        p = 1 / (1 + np.exp(-z @ w))
        w -= np.linalg.solve(z.T * (p * (1 - p)) @ z, z.T @ (p - FRAME.crashed))
        np.testing.assert_allclose(run.parameters(epoch), w, rtol=1e-9)
    for line in WorkedExample(update_from(run, 1), digits=12).written_out(Step.UPDATE)[1:]:
        left, right = line.partition(":")[2].strip().replace("−", "-").replace("×", "*").split(" = ")
        assert eval(left) == pytest.approx(eval(right), rel=1e-8)


def test_a_large_table_is_trained_by_newtons_method_from_a_sample():
    frame = claims(110_000)
    result = trained(frame_table(frame[["age", "power", "crashed"]]))
    assert isinstance(result.run.plan.optimizer, Newton)
    assert (result.is_optimal, result.exact, result.epoch <= 4) == (True, False, True)
    reference = smf.logit("crashed ~ age + power", frame).fit(disp=0)
    np.testing.assert_allclose(result.formula.coefficients, np.roll(reference.params, -1), rtol=1e-7)


def test_the_figures_of_a_yes_or_a_no_are_those_of_scikit_learn(said):
    result, p = said("crashed"), smf.logit("crashed ~ age + power", FRAME).fit(disp=0).predict().round(12)
    assert result["log_loss"] == pytest.approx(metrics.log_loss(FRAME.crashed, p))
    assert result["auc"] == pytest.approx(metrics.roc_auc_score(FRAME.crashed, p))
    assert result["accuracy"] == pytest.approx(metrics.accuracy_score(FRAME.crashed, p >= 0.5))
    ranking = Ranking(*(Cases(np.sort(p[FRAME.crashed == value])) for value in (0, 1)))
    np.testing.assert_array_equal(ranking.confusion(0.3), metrics.confusion_matrix(FRAME.crashed, p >= 0.3))
    np.testing.assert_allclose(
        ranking.roc(), metrics.roc_curve(FRAME.crashed, p, drop_intermediate=False)[:2], atol=1e-12
    )
    predicted, shares, _errors = ranking.calibration()
    groups = np.argsort(p).reshape(10, -1)
    np.testing.assert_allclose(
        [predicted, shares], [p[groups].mean(axis=1), FRAME.crashed.to_numpy()[groups].mean(axis=1)]
    )


@pytest.mark.parametrize(
    ("loss", "flags"),
    [
        *((loss, f"--optimizer {optimizer} --ridge 0.01") for loss in TARGETS for optimizer in ("gd", "newton")),
        ("logistic", "--weights sigma --lasso 0.02"),
        ("logistic", "--weights sigma --optimizer newton --no-intercept"),
        ("poisson", "--weights sigma --batch-size 50"),
        ("squared", "--errors sigma --optimizer conjugate"),
        ("squared", "--weights sigma --lasso 2 --no-standardise"),
        ("squared", "--weights sigma --ridge 0.1 --exact"),
    ],
)
def test_the_script_repeats_the_run(said, tmp_path, own_plot_settings, loss, flags):
    result = said(TARGETS[loss], "--loss", loss, *flags.split(), "--epochs", 3, "--script", path := tmp_path / "run.py")
    space = runpy.run_path(str(path))
    np.testing.assert_allclose(space["coefficients"], result["coefficients"], rtol=1e-7)
    for metric in LOSSES[loss].metrics:
        assert space[metric.key] == pytest.approx(result[metric.key], rel=1e-7)


@pytest.mark.parametrize(
    "asked", ["crashed --weights sigma", "premium --loss huber", "visits --loss poisson --lasso 0.1"]
)
def test_every_export_is_written_and_the_experiment_gives_the_same_fit(said, tmp_path, capsys, asked):
    paths = {each.flag: tmp_path / f"{each.flag}{each.suffixes[0]}" for each in EXPORTS if each.flag != "gif"}
    flags = [part for flag, path in paths.items() for part in (f"--{flag}", path)]
    result = said(
        *asked.split(), *flags, "--statistics", "--race", "--sweep", "--save", saved := tmp_path / "e.gradlab"
    )
    predict = runpy.run_path(str(paths["python"]))["predict"]
    written = np.genfromtxt(paths["output"], delimiter=",", skip_header=1)[:, FRAME.shape[1]]
    np.testing.assert_allclose(list(map(predict, FRAME.age, FRAME.power, strict=True)), written, rtol=1e-9)
    assert fit([str(saved), "--json"]) == 0
    again = json.loads(capsys.readouterr().out)
    assert [again[key] for key in ("loss", "weights", "formula")] == [
        result[key] for key in ("loss", "weights", "formula")
    ]


@pytest.mark.parametrize(
    ("text", "settings", "way_out"),
    [
        (
            "a,b,c,y\n0.7,1.1,0.7,2.8\n-0.7,-1.2,1.3,23.4\n1.5,-0.7,-0.0,-1.0\n1.6,-2.0,-0.3,-0.0\n1.0,0.1,-0.5,0.1\n",
            Settings(loss="huber"),
            "squared error",
        ),
        ("x,z,y\n1,3,0\n2,1,0\n3,4,0\n4,1,1\n5,5,1\n7,9,1\n", Settings(ridge=1e-30), "stronger penalty"),
    ],
)
def test_where_newtons_method_runs_out_of_rounds_nothing_is_called_exact(text, settings, way_out):
    prepared = prepare(read_text(text), settings)
    assert prepared.problem is None
    assert "did not settle" in str(prepared.refusal)
    assert way_out in str(prepared.refusal)


def test_nor_is_it_on_a_large_table_that_starts_from_a_sample(monkeypatch):
    for name, value in {"LARGE_TABLE": 100, "_FEWEST_SAMPLED": 60, "MOST_ROUNDS": 2}.items():
        monkeypatch.setattr(optimum, name, value)
    table = read_text("x,y\n" + "".join(f"{n % 17},{n * n % 7 + n % 17}\n" for n in range(200)))
    assert "did not settle" in str(prepare(table, Settings(loss="poisson")).refusal)


@pytest.mark.parametrize("name", ["logistic", "poisson", "huber"])
def test_a_landscapes_many_losses_at_once_are_those_of_each_alone(name):
    random = np.random.default_rng(0)
    x, y, weights = random.normal(size=(900, 3)), random.integers(0, 2, 900) * 1.0, random.uniform(0.5, 1.5, 900)
    objective = Objective(LOSSES[name], x, y, np.array([0.1, 0.2, 0]), None, weights)
    grid = random.normal(size=(7, 11, 3))
    alone = [[np.mean(weights * objective.loss.value(x @ point, y)) for point in row] for row in grid]
    assert objective.mean_loss(grid) == pytest.approx(np.array(alone))
    root = objective.hessian_root(grid[0, 0])
    assert objective.hessian_diagonal(grid[0, 0]) == pytest.approx(np.diag(root.T @ root))
