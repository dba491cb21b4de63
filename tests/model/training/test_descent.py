import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.errors import InputError
from model.examples import load_example
from model.pipeline import prepare
from model.results.snapshot import Snapshot, summarise_residuals
from model.text.verdict import verdict
from model.training import history, plan
from model.training.optimizers import Conjugate, Plain
from model.training.run import Run, Status
from model.training.settings import LABELS, Settings
from tests.tables import houses, least_squares, plain_descent, random_data, standardised, table_of, trained


def example(**settings):
    return trained(load_example().table, **{"learning_rate": 0.03, "epochs": 200, **settings})


@pytest.mark.parametrize(
    ("epoch", "loss", "weights", "bias"),
    [
        (0, 18602.396891, [0.00496714, -0.00138264, 0.00647689, 0.01523030], 0),
        (1, 17292.219209, [1.73260326, 1.65487482, -1.39027960, -1.46146153], 5.516667),
        (10, 9511.232012, [11.75964415, 10.51762334, -8.20511200, -8.87787082], 48.284786),
        (200, 9.043166, [37.15527723, 17.64269662, 0.90376842, -5.13609374], 183.473072),
    ],
)
def test_the_example_has_its_reference_values_to_every_digit(epoch, loss, weights, bias):
    snapshot = Snapshot(example().run, epoch)
    assert snapshot.trained[:4].round(8).tolist() == weights
    assert (round(snapshot.loss, 6), round(snapshot.trained[4], 6)) == (loss, bias)


def test_the_examples_result():
    result = example()
    terms = "2.032323 × Area + 3.086829 × Floor + 0.170636 × Age − 0.022037 × Bus distance − 17.706999"
    assert str(result.formula) == f"Price = {terms}"
    figures = (*summarise_residuals(result).metrics.values(), result.run.plan.stable_limit)
    assert [round(figure, 6) for figure in figures] == [18.086332, 4.252803, 3.593583, 0.994662, 0.550628]


@pytest.mark.parametrize("rows", [30, 50_000])
def test_every_epoch_is_that_of_a_plain_loop_over_the_rows(rows):
    x, y = random_data(rows)
    run = trained(table_of(x, y), learning_rate=0.1, epochs=40).run
    for epoch in (1, 7, 40):
        theta = plain_descent(x, y, 0.1, epoch, run.plan.start)
        np.testing.assert_allclose(run.parameters(epoch), theta, rtol=1e-11)
        assert run.history.losses[epoch, 0] == pytest.approx(np.mean((standardised(x) @ theta - y) ** 2) / 2, rel=1e-10)


@pytest.mark.parametrize("settings", [{}, {"ridge": 0.3}, {"standardise": False, "ridge": 0.1}, {"intercept": False}])
def test_the_gradient_is_the_slope_of_the_loss(settings):
    objective = trained(table_of(*random_data()), epochs=0, **settings).problem.objective
    theta, nudges = np.arange(objective.x.shape[1]) - 1.3, 1e-4 * np.eye(objective.x.shape[1])
    slopes = (objective.value(theta + nudges) - objective.value(theta - nudges)) / 2e-4
    np.testing.assert_allclose(objective.gradient(theta), slopes, rtol=1e-6)


@pytest.mark.parametrize("settings", [{}, {"ridge": 0.3}, {"standardise": False, "ridge": 0.1}, {"intercept": False}])
def test_the_fast_form_gives_the_numbers_of_the_plain_one(settings):
    problem = trained(table_of(*random_data(5000)), epochs=0, **settings).problem
    fast, plain, theta = problem.objective, problem.over_rows, np.arange(problem.size) - 1.3
    assert (len(fast.y), len(plain.y)) == (5, 5000)
    groups = np.arange(12).reshape(3, 4)
    for one, other in [(fast, plain), *zip(fast.batches(plain, groups), plain.batches(plain, groups), strict=True)]:
        np.testing.assert_allclose(one.gradient(theta), other.gradient(theta), rtol=1e-10)
        np.testing.assert_allclose(one.value(np.array([theta, -theta])), other.value(np.array([theta, -theta])))
        hessians = [each.hessian_root(theta).T @ each.hessian_root(theta) for each in (one, other)]
        np.testing.assert_allclose(*hessians, atol=1e-10)


def test_the_epoch_that_the_package_works_by_hand():
    result = trained("x,y\n-1,2\n1,6\n", start="zeros", learning_rate=0.1, epochs=1)
    assert result.trained == pytest.approx([0.2, 0.4])


def test_every_setting_is_listed_and_only_what_is_fitted_makes_a_new_problem():
    assert set(LABELS) == set(vars(Settings()))
    first = prepare(table := table_of(*random_data()), Settings())
    others = {"learning_rate": 0.1, "epochs": 3, "start": "zeros", "optimizer": "adam", "batch_size": 4, "seed": 1}
    assert prepare(table, Settings(**others), earlier=first).problem is first.problem
    for name, value in {"standardise": False, "intercept": False, "degree": 2, "ridge": 1, "validation": 0.2}.items():
        assert prepare(table, Settings(**{name: value}), earlier=first).problem is not first.problem


@given(powers=st.lists(st.integers(-30, 30), min_size=4, max_size=4), seed=st.integers(0, 99))
def test_automatic_settings_reach_least_squares_whatever_the_scales(powers, seed):
    x, y = random_data(seed=seed)
    scales = 10.0 ** np.array(powers)
    result = trained(table_of(x * scales[:3], y * scales[3]))
    assert (result.status, result.exact) == (Status.CONVERGED, False)
    np.testing.assert_allclose(
        result.formula.coefficients, least_squares(x, y) * scales[3] / [*scales[:3], 1], rtol=1e-7
    )


@pytest.mark.parametrize("rows", [40, 20_000])
def test_a_large_offset_costs_no_digits(rows):
    x, y = random_data(rows)
    x = x.round()
    np.testing.assert_allclose(trained(table_of(x + 1.7e12, y)).formula.slopes, least_squares(x, y)[:3], rtol=1e-7)


def nearly_repeated(gap):
    x, y = random_data()
    x[:, 1] = x[:, 0] + gap * x[:, 1]
    return x, y


def test_conjugate_gradients_are_chosen_only_where_plain_descent_is_too_slow():
    assert isinstance(trained(load_example().table).run.plan.optimizer, Plain)
    x, y = nearly_repeated(0.005)
    result = trained(table_of(x, y))
    assert isinstance(result.run.plan.optimizer, Conjugate)
    assert "Optimiser: Conjugate gradients" in verdict(result).text
    np.testing.assert_allclose(result.formula.coefficients, least_squares(x, y), rtol=1e-7)


def test_where_descent_cannot_get_there_the_exact_solution_is_shown_with_the_reason(monkeypatch):
    monkeypatch.setattr(plan, "_MOST_CONJUGATE_EPOCHS", 2)
    x, y = nearly_repeated(1e-6)
    result = trained(table_of(x, y))
    assert (result.exact, result.status) == (True, Status.UNDER_WAY)
    assert "exact solution: the features are so alike" in verdict(result).text
    np.testing.assert_allclose(result.formula.coefficients, least_squares(x, y), rtol=1e-6)


def test_just_above_the_limit_is_diverging_though_the_loss_has_fallen():
    result = example(learning_rate=0.551)
    assert result.loss < result.run.history.losses[0, 0]
    assert "stable limit, 0.550628" in verdict(result).text
    assert trained(load_example().table, **vars(verdict(result).remedy.settings)).status is not Status.DIVERGING
    assert example(learning_rate=0.55).status is Status.UNDER_WAY


@pytest.mark.parametrize("rate", [1.0, 1e9, 1e300])
@pytest.mark.parametrize("settings", [{}, {"batch_size": 3}, {"optimizer": "nesterov"}, {"validation": 0.2}])
def test_a_diverging_run_ends_with_finite_numbers(rate, settings):
    result = example(learning_rate=rate, epochs=None, **settings)
    assert result.status is Status.DIVERGING
    assert np.isfinite(
        [*result.formula.coefficients, *result.known_metrics.values(), *result.run.history.losses.flat]
    ).all()


def test_constant_and_dependent_columns_are_left_out_and_named():
    x, y = random_data()
    result = trained(table_of(np.column_stack([np.full(60, 0.1), x, x[:, 0] + 273.15, x[:, 1] - 2 * x[:, 2]]), y))
    assert list(map(str, result.problem.dropped_features)) == [
        "x1 is left out: it is the same in every row.",
        "x5 is left out: it follows exactly from x2.",
        "x6 is left out: it follows exactly from x3, x4.",
    ]
    np.testing.assert_allclose(result.formula.coefficients, least_squares(x, y), rtol=1e-7)


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("a,b\n1,0.1\n2,0.1\n3,0.1\n", "b is the same in every row"),
        ("a,b\n5,1\n5,2\n", "No feature varies from row to row: a"),
        ("a,b,c,y\n1,2,9,4\n2,7,1,5\n", "2 rows cannot settle a formula in a, b, c"),
        ("a,y\n1e200,1\n3e200,2\n", "numbers in a are too large"),
        ("a,y\n1,2\n", "at least two complete rows"),
        ("a,y\n", "no rows"),
        ("a\n1\n2\n", "only a is in use"),
    ],
)
def test_a_table_that_cannot_be_fitted_gets_a_sentence(text, sentence):
    with pytest.raises(InputError, match=sentence):
        trained(text)


def test_rounding_noise_is_shown_as_zero():
    assert str(trained("a,b,y\n1,5,-2\n2,3,-4\n4,9,-8\n7,1,-14\n").formula) == "y = −2 × a + 0 × b + 0"


def test_more_epochs_continue_the_same_run():
    run = example(epochs=77).run
    run.prolong(Settings(learning_rate=0.03, epochs=200))
    np.testing.assert_array_equal(run.train().parameters(200), example().trained)


@pytest.mark.parametrize("settings", [{}, {"optimizer": "adam", "batch_size": 5}])
def test_a_history_past_its_limit_is_thinned_and_replayed_exactly(settings, monkeypatch):
    whole = example(epochs=700, **settings).run
    monkeypatch.setattr(history, "STATE_BYTES", 4000)
    thin = Run(whole.problem, whole.settings).train()
    assert thin.history.state_buffer.nbytes <= 4000
    for epoch in (0, 1, 255, 333, 699, 700):
        np.testing.assert_array_equal(thin.parameters(epoch), whole.parameters(epoch))


def test_without_an_intercept_the_line_passes_through_zero():
    x, y = houses()
    assert str(trained(table_of(x[:, :1], y), intercept=False).formula) == "y = 2.172368 × x1"


def test_powers_come_in_original_units_by_feature_then_power():
    x, _ = random_data(features=2)
    result = trained(table_of(x, 1 + 2 * x[:, 0] - 3 * x[:, 0] ** 2 + 0.5 * x[:, 1] ** 2), degree=2)
    assert str(result.formula) == "y = 2 × x1 − 3 × x1² + 0 × x2 + 0.5 × x2² + 1"


def test_the_exact_solution_of_a_tenth_degree_polynomial_keeps_its_digits():
    x = np.arange(21.0)[:, None]
    optimum = trained(
        table_of(x, sum(x[:, 0] ** power * 10.0 ** (5 - power) for power in range(11))), degree=10, epochs=0
    )
    np.testing.assert_allclose(optimum.problem.optimum.coefficients[:10], 10.0 ** (5 - np.arange(1, 11)), rtol=1e-6)
