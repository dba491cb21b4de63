import contextlib
import itertools

import numpy as np
import pytest
from scipy.sparse.linalg import cg
from sklearn.linear_model import Ridge
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer, SGDOptimizer

from model.errors import InputError
from model.examples import load_example
from model.pipeline import prepare
from model.progress import Cancelled
from model.results.snapshot import Snapshot
from model.text.verdict import verdict
from model.training.optimizers import OPTIMIZERS
from model.training.run import Run, Status
from model.training.settings import Settings
from tests.tables import houses, least_squares, random_data, standardised, table_of, trained


class ReferenceRMSProp:
    squares = (0.0,) * 4

    def update_params(self, parameters, gradients):
        self.squares = [0.9 * old + 0.1 * slope * slope for old, slope in zip(self.squares, gradients[0], strict=True)]
        for at, slope in enumerate(gradients[0]):
            parameters[0][at] -= 0.05 * slope / (self.squares[at] ** 0.5 + 1e-8)


REFERENCES = {
    "gd": lambda theta: SGDOptimizer([theta], 0.05, momentum=0, nesterov=False),
    "momentum": lambda theta: SGDOptimizer([theta], 0.05, momentum=0.9, nesterov=False),
    "nesterov": lambda theta: SGDOptimizer([theta], 0.05, momentum=0.9, nesterov=True),
    "rmsprop": lambda theta: ReferenceRMSProp(),
    "adam": lambda theta: AdamOptimizer([theta], 0.05),
}


@pytest.mark.parametrize("name", REFERENCES)
@pytest.mark.parametrize("batch_size", [None, 7, 1])
def test_each_optimiser_agrees_with_an_independent_one(name, batch_size):
    x, y = random_data(20)
    run = trained(table_of(x, y), optimizer=name, learning_rate=0.05, epochs=5, batch_size=batch_size, seed=3).run
    z, theta = standardised(x), run.plan.start.copy()
    reference = REFERENCES[name](theta)
    for epoch in range(5):
        order = np.random.default_rng([3, epoch]).permutation(20)
        for rows in itertools.zip_longest(*[iter(order)] * (batch_size or 20)):
            rows = [row for row in rows if row is not None]
            reference.update_params([theta], [z[rows].T @ (z[rows] @ theta - y[rows]) / len(rows)])
    np.testing.assert_allclose(run.parameters(5), theta, rtol=1e-6)


@pytest.mark.parametrize("name", OPTIMIZERS)
@pytest.mark.parametrize("data", [houses(), random_data(), random_data(200, 1, 4)])
def test_each_optimiser_converges_on_automatic_settings(name, data):
    result = trained(table_of(*data), optimizer=name)
    assert result.status is Status.CONVERGED
    np.testing.assert_allclose(result.formula.coefficients, least_squares(*data), rtol=1e-7)


@pytest.mark.parametrize("standardise", [True, False])
def test_ridge_agrees_with_scikit_learn_even_on_repeated_columns(standardise):
    x, y = random_data()
    x = np.column_stack([x, x[:, 0]])
    reference = Ridge(alpha=0.4 * len(y)).fit(standardised(x)[:, :-1], y)
    result = trained(table_of(x, y), ridge=0.4, standardise=standardise)
    assert result.status is Status.CONVERGED
    np.testing.assert_allclose(result.formula.slopes, reference.coef_ / x.std(axis=0), rtol=1e-7)
    np.testing.assert_allclose(result.predict(slice(None)), reference.predict(standardised(x)[:, :-1]), rtol=1e-6)


def test_decay_divides_the_rate():
    run = trained("x,y\n1,2\n-1,-2\n", learning_rate=0.5, decay=1.0, epochs=3, start="zeros").run
    assert run.parameters(3)[0] == pytest.approx(2 - 2 * (1 - 0.5) * (1 - 0.5 / 2) * (1 - 0.5 / 3))


def test_validation_rows_take_no_part_in_training():
    x, y = random_data()
    result = trained(table_of(x, y), validation=0.25)
    kept, held = result.problem.dataset.training, result.problem.dataset.held_out
    answer = least_squares(x[kept], y[kept])
    assert (len(kept), len(held)) == (45, 15)
    np.testing.assert_allclose(result.problem.scaling.centres, x[kept].mean(axis=0))
    assert result.validation_score == pytest.approx(np.mean((x[held] @ answer[:3] + answer[3] - y[held]) ** 2))


@pytest.mark.parametrize("name", REFERENCES)
@pytest.mark.parametrize("batch_size", [1, 32])
def test_a_noisy_run_ends_near_the_optimum_and_is_called_settled(name, batch_size):
    result = trained(table_of(*random_data(500)), optimizer=name, batch_size=batch_size)
    assert result.status is Status.SETTLED
    assert result.score < 1.1 * result.problem.optimum.score
    assert verdict(result).text.startswith("Settled")


def test_a_noisy_run_that_is_still_crawling_is_not_called_settled():
    assert trained(load_example().table, learning_rate=0.003, batch_size=4, epochs=1500).status is Status.UNDER_WAY


def test_a_run_that_is_interrupted_again_and_again_is_the_same_run():
    whole = trained(table_of(*random_data(200)), batch_size=8).run
    run = Run(whole.problem, whole.settings)

    def stop_once_it_has_grown(_fraction):
        if run.epochs > before:
            raise Cancelled

    while not run.finished:
        before = run.epochs
        with contextlib.suppress(Cancelled):
            run.train(stop_once_it_has_grown)
    np.testing.assert_array_equal(run.history.losses, whole.history.losses)


def test_every_combination_of_settings_trains():
    table = table_of(*random_data(24, 2))
    options = {
        "optimizer": list(REFERENCES),
        "batch_size": [None, 5],
        "standardise": [True, False],
        "intercept": [True, False],
        "ridge": [0, 0.1],
        "degree": [1, 2],
        "validation": [0, 0.2],
    }
    for values in itertools.product(*options.values()):
        run = trained(table, epochs=30, decay=0.01, **dict(zip(options, values, strict=True))).run
        assert run.history.losses[-1, 0] < run.history.losses[0, 0], values


@pytest.mark.parametrize(
    "wrong", [{"learning_rate": 0}, {"learning_rate": float("nan")}, {"epochs": 10**9}, {"validation": 1}]
)
def test_a_setting_out_of_range_is_refused(wrong):
    with pytest.raises(InputError, match="must lie between"):
        Settings(**wrong)


@pytest.mark.parametrize("name", ["gd", "momentum", "nesterov"])
def test_the_stable_limit_parts_the_rates_that_converge_from_those_that_do_not(name):
    x, y = houses()
    limit = trained(table_of(x, y), optimizer=name, learning_rate=0.01, epochs=0).run.plan.stable_limit
    z, start = standardised(x), np.mean(y**2)

    def mse_at(rate):
        theta = np.zeros(5)
        reference = SGDOptimizer([theta], rate, momentum=0 if name == "gd" else 0.9, nesterov=name == "nesterov")
        for _ in range(600):
            reference.update_params([theta], [z.T @ (z @ theta - y) / len(y)])
        return np.mean((z @ theta - y) ** 2)

    assert mse_at(0.98 * limit) < start < mse_at(1.02 * limit)


@pytest.mark.parametrize("name", [None, *REFERENCES])
@pytest.mark.parametrize("settings", [{}, {"batch_size": 5, "epochs": 30}, {"degree": 3, "epochs": 30}])
def test_typing_in_what_automatic_chose_gives_the_same_run(name, settings):
    automatic = trained(table_of(*houses()), optimizer=name, **settings).run
    typed = trained(table_of(*houses()), **vars(automatic.plan.tuning.applied_to(automatic.settings))).run
    assert typed.settings.learning_rate
    np.testing.assert_array_equal(typed.history.losses, automatic.history.losses)


@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": "adam", "standardise": False},
        {"optimizer": "rmsprop", "standardise": False},
        {"optimizer": "adam", "learning_rate": 900.0},
        {"learning_rate": 0.45, "batch_size": 2},
        {"learning_rate": 0.7, "decay": 0.02},
    ],
)
def test_a_run_that_is_called_diverging_is_not_called_anything_else_an_epoch_later(settings):
    run = trained(table_of(*houses()), epochs=120, **settings).run
    diverging = [run.status(epoch) is Status.DIVERGING for epoch in range(run.epochs + 1)]
    assert diverging == sorted(diverging)
    assert settings.get("learning_rate") or not any(diverging)


@pytest.mark.parametrize("settings", [{"epochs": 5}, {"batch_size": 2, "learning_rate": 0.05}])
def test_under_ridge_the_best_possible_is_never_above_the_present(settings):
    x, y = houses()
    result = trained(table_of(x, y), ridge=1.0, **settings)
    reference = Ridge(alpha=len(y)).fit(z := standardised(x)[:, :-1], y)
    best = (np.mean((reference.predict(z) - y) ** 2) + reference.coef_ @ reference.coef_) / 2
    assert verdict(result).text.endswith(f"the best possible is {best:.4g}.")
    assert result.loss > best


def test_the_fingerprint_tells_features_targets_and_rows_apart():
    x, y = random_data()
    other = x.copy()
    other[7, 1] += 1
    tables = [(x, y), (x, y), (other, y), (x[:, :2], y), (x, y + 1), (x[1:], y[1:])]
    prints = [trained(table_of(*table), epochs=0).problem.dataset.fingerprint for table in tables]
    assert (prints[0] == prints[1], len(set(prints))) == (True, 5)


def test_a_run_that_was_continued_past_its_end_is_made_again_as_far():
    table, settings = table_of(*random_data(200)), Settings(batch_size=8)
    run = prepare(table, settings).new_run().train()
    first = run.epochs
    run.prolong(settings)
    again = prepare(table, settings).new_run(run.train().epochs).train(until=run.epochs)
    assert again.epochs == run.epochs > first
    np.testing.assert_array_equal(again.history.last, run.history.last)


@pytest.mark.parametrize("ridge", [0, 0.3])
def test_conjugate_gradients_take_the_steps_that_scipys_take(ridge):
    x, y = houses()
    run = trained(table_of(x, y), optimizer="conjugate", ridge=ridge, epochs=3).run
    z, steps = standardised(x), []
    curvature = z.T @ z / len(y) + np.diag([ridge] * 4 + [0])
    cg(curvature, z.T @ y / len(y), run.plan.start, maxiter=3, callback=lambda theta: steps.append(theta.copy()))
    np.testing.assert_allclose([run.parameters(epoch) for epoch in (1, 2, 3)], steps, rtol=1e-9)


@pytest.mark.parametrize(("example", "degree"), [("plant_growth", 6), ("plant_growth", 9), ("house_prices", 3)])
def test_high_powers_converge_soon_and_the_loss_never_rises(example, degree):
    result = trained(load_example(example).table, degree=degree)
    losses = result.run.history.losses[:, 0]
    assert (result.status, result.exact) == (Status.CONVERGED, False)
    assert result.epoch < 200
    assert np.all(np.diff(losses) <= 1e-12 * losses[1:])


@pytest.mark.parametrize("size", [1e-100, 1, 1e100])
def test_conjugate_gradients_stay_put_long_after_converging(size):
    x, y = random_data()
    run = trained(table_of(x, y * size), optimizer="conjugate", start="zeros", epochs=3000).run
    np.testing.assert_allclose(Snapshot(run, 3000).formula.coefficients, least_squares(x, y) * size, rtol=1e-9)


def test_conjugate_gradients_refuse_mini_batches():
    with pytest.raises(InputError, match="needs all the rows"):
        trained(table_of(*random_data()), optimizer="conjugate", batch_size=5)
