import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.optimize import minimize
from statsmodels.stats.outliers_influence import variance_inflation_factor

from model.data.table import Weighting
from model.data.terms.learned import Sources
from model.data.terms.reading import read_term
from model.data.weights import set_weighting
from model.errors import InputError
from model.results.inference import Inference
from model.results.intervals import Margins
from model.results.landscape import landscape_over
from model.results.snapshot import summarise_residuals
from model.text.tables import fit_table
from model.training.influence import Influence
from tests.claims import about_a_series, wandering
from tests.tables import chosen, frame_table, houses, random_data, standardised, table_of, trained, uniform


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("data", [houses(), random_data(6000, noise=30)])
def test_inference_agrees_with_statsmodels(data, intercept):
    x, y = data
    design = sm.add_constant(x, prepend=False) if intercept else x
    theirs, ours = sm.OLS(y, design).fit(), Inference.of(trained(table_of(x, y), intercept=intercept, epochs=0).problem)
    interval = theirs.get_prediction(design[:3]).conf_int(obs=True)
    intervals = Margins.of(ours.problem).intervals_at(ours.problem.exact, ours.problem.dataset.sources, slice(3))
    pairs = [
        (ours.standard_errors, theirs.bse),
        (ours.t, theirs.tvalues),
        (ours.p, theirs.pvalues),
        (ours.intervals, theirs.conf_int()),
        (
            [
                0 if value == "<1e-300" else value
                for _name, value in fit_table(ours, True, lambda value, _digits: value)
            ],
            [theirs.rsquared, theirs.rsquared_adj, theirs.fvalue, theirs.f_pvalue, theirs.scale**0.5],
        ),
        (intervals.new_row.T, interval),
        (intervals.mean.T, theirs.get_prediction(design[:3]).conf_int()),
    ]
    if intercept:
        pairs.append((ours.inflation, [variance_inflation_factor(design, at) for at in range(x.shape[1])]))
    for mine, reference in pairs:
        np.testing.assert_allclose(mine, reference, rtol=1e-7)


def test_cooks_distance_agrees_with_statsmodels():
    x, y = random_data()
    y[5] += 90
    distances = sm.OLS(y, sm.add_constant(x)).fit().get_influence().cooks_distance[0]
    np.testing.assert_allclose(Influence.of(trained(table_of(x, y)).problem).cooks_distance, distances)


def test_there_is_no_inference_where_it_would_not_hold():
    assert Inference.of(trained(table_of(*random_data()), ridge=0.1).problem) is None
    assert Inference.of(trained("x,y\n1,2\n3,7\n").problem) is None


@pytest.mark.parametrize("ridge", [0, 0.2])
def test_the_landscape_is_the_lowest_loss_reachable_with_two_values(ridge):
    x, y = houses()
    landscape = landscape_over(trained(table_of(x, y), ridge=ridge, epochs=0).problem, [0, 2])

    def loss(others):
        theta = np.array([12.0, others[0], -7.0, *others[1:]])
        return np.mean((standardised(x) @ theta - y) ** 2) / 2 + ridge / 2 * theta[:4] @ theta[:4]

    assert landscape.loss(np.array([12.0, -7.0])) == pytest.approx(minimize(loss, np.zeros(3)).fun, rel=1e-7)
    np.testing.assert_allclose(landscape.loss(landscape.contour(500)), 500)


def test_errors_that_follow_each_other_get_newey_west_standard_errors():
    frame = wandering(120, 0)
    problem = trained(frame_table(frame.sample(frac=1, random_state=0))).problem
    expected = smf.ols("y ~ x", frame).fit(cov_type="HAC", cov_kwds={"maxlags": problem.lags, "use_correction": True})
    assert (problem.standard_errors, problem.lags > 3) == ("newey-west", True)
    np.testing.assert_allclose(Inference.of(problem).standard_errors, expected.bse[::-1])
    assert trained(frame_table(wandering(120, 0, correlation=0))).problem.standard_errors == "classical"
    with pytest.raises(InputError, match="for a series"):
        trained(frame_table(frame[["x", "y"]]), standard_errors="newey-west")


def test_newey_west_intervals_hold_more_often_than_classical_ones():
    held = about_a_series(100, 25)
    assert held["automatic"] > held["classical"]


def test_a_weight_counts_in_the_smearing_factor_as_so_many_rows_do():
    frame, noise = uniform(30, "x")
    frame["n"], frame["y"] = np.where(noise > 0, 1, 6), np.exp(frame.x / 3 + noise * np.where(noise > 0, 1, 0.1))
    repeated = trained(frame_table(frame.loc[frame.index.repeat(frame.n)]), ["x"], "log(y)").problem
    parsed = chosen(frame_table(frame), ["x"], "log(y)")
    weighted = trained(set_weighting(parsed.table, Weighting(read_term("n", parsed)))).problem
    assert weighted.link.correction == pytest.approx(repeated.link.correction)


def test_the_confusion_matrix_and_the_calibration_count_cases():
    frame = pd.DataFrame({"x": np.repeat([1, 2, 3, 4], 2), "n": [90, 10, 60, 30, 20, 50, 5, 70], "y": [0, 1] * 4})
    repeated = summarise_residuals(trained(frame_table(frame.loc[frame.index.repeat(frame.n), ["x", "y"]]))).ranking
    parsed = chosen(frame_table(frame), ["x"])
    counted = summarise_residuals(trained(set_weighting(parsed.table, Weighting(read_term("n", parsed))))).ranking
    assert counted.confusion(0.5).tolist() == [[150, 25], [40, 120]]
    np.testing.assert_allclose(counted.roc(), repeated.roc())
    np.testing.assert_allclose(counted.calibration(), repeated.calibration(), rtol=1e-6)


@pytest.mark.parametrize(("name", "far"), [("absorbance", 14), ("minutes", -3)])
def test_a_limit_that_was_only_seen_does_not_cut_off_a_prediction_beyond_it(name, far):
    frame, noise = uniform(200, "x")
    values = frame.x / 12 * (1 + noise / 15)
    frame[name] = values * 0.95 / values.max() if name == "absorbance" else np.maximum(7, (6 + 20 * values).round())
    problem = trained(frame_table(frame)).problem
    sources = Sources({0: np.array([float(far)])})
    low, high = Margins.of(problem).intervals_at(problem.exact, sources).new_row[:, 0]
    assert Margins.of(problem).scatter and low < problem.exact.predict(sources)[0] < high
