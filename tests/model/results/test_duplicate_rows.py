"""A table with copied rows gives the results of its original."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from model.data.table import Grouping
from model.pipeline import best_penalty, prepare
from model.training.settings import Settings
from tests.claims import predict_intervals, wandering
from tests.program import fit_json
from tests.tables import frame_table, least_squares


def make_noise(row_count=100, feature_count=4, seed=0):
    values = np.random.default_rng(seed).normal(50, 10, (row_count, feature_count + 1)).round(1)
    return pd.DataFrame(values, columns=[*"abcdefghijklmnopqrst"[:feature_count], "y"])


def repeat_rows(frame, copy_count=5):
    return pd.concat([frame] * copy_count).sample(frac=1, random_state=0)


@pytest.fixture
def fit_frame(write):
    return lambda frame, *flags: fit_json(write(frame.to_csv(index=False)), *flags)


def test_cross_validation_matches_refitting_without_each_set_of_copies(fit_frame):
    frame = make_noise(60).sample(120, replace=True, random_state=0)
    x, y, errors, errors_of_mean = frame.to_numpy()[:, :-1], frame.y.to_numpy(), [], []
    for label in frame.index:
        is_other = frame.index != label
        *slopes, intercept = least_squares(x[is_other], y[is_other])
        errors.append(y[~is_other][0] - x[~is_other][0] @ slopes - intercept)
        errors_of_mean.append(y[~is_other][0] - y[is_other].mean())
    result = fit_frame(frame)["cross_validation"]
    expected = np.sqrt(np.mean(np.square([errors, errors_of_mean]), axis=1))
    assert [result["rmse"], result["rmse_of_the_mean"]] == pytest.approx(expected)


def test_standard_errors_match_robust_errors_of_the_original(fit_frame):
    original = make_noise()
    expected = sm.OLS(original.y, sm.add_constant(original.drop(columns="y"))).fit(cov_type="HC1").bse
    result = fit_frame(repeat_rows(original))
    assert result["exact"]["standard_errors"] == pytest.approx(expected.tolist())
    assert (result["standard_errors"], result["duplicate_rows"]) == ("clustered", 400)
    assert any("400 of the 500 rows duplicate" in note for note in result["notes"])


def test_group_none_treats_copies_as_independent(fit_frame):
    frame = repeat_rows(make_noise())
    expected = sm.OLS(frame.y, sm.add_constant(frame.drop(columns="y"))).fit().bse
    result = fit_frame(frame, "--group", "none")
    assert result["exact"]["standard_errors"] == pytest.approx(expected.tolist())
    assert result["duplicate_rows"] == 0 and not any("duplicate" in note for note in result["notes"])


@pytest.mark.parametrize("seed", range(3))
def test_improve_finds_no_structure_in_copied_noise(fit_frame, seed):
    result = fit_frame(repeat_rows(make_noise(seed=seed)), "--improve")
    assert len(result["terms"]) <= 4 and result["cross_validation"]["rmse"] > 8.5


def test_improve_finds_no_structure_in_an_oversampled_class(fit_frame):
    original = make_noise(300).assign(y=(np.arange(300) < 30).astype(int))
    result = fit_frame(pd.concat([original, original[:30].sample(240, replace=True, random_state=0)]), "--improve")
    assert len(result["terms"]) <= 4 and result["cross_validation"]["log_loss"] > 0.66


def test_advice_and_groups_are_not_inferred_from_copies(fit_frame):
    original = make_noise()
    original.insert(0, "school", [f"school {index % 25}" for index in range(100)])
    result = fit_frame(repeat_rows(original, 10))
    assert result["group"] is None
    assert not {finding["kind"] for finding in result["findings"]} & {"ignored", "product", "curved", "uneven"}


def test_copies_share_a_fold_beside_fixed_effects(fit_frame):
    original = make_noise().assign(a=[f"firm {index % 20}" for index in range(100)])
    flags = ("--features", "a", "b", "--group", "a")
    expected = fit_frame(original, *flags)["cross_validation"]["rmse"]
    assert fit_frame(repeat_rows(original), *flags)["cross_validation"]["rmse"] == pytest.approx(expected)


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_automatic_penalty_matches_that_of_the_original(penalty):
    original = make_noise(40, 15)
    expected, actual = (
        best_penalty(prepare(frame_table(frame), Settings()), penalty)
        for frame in (original, pd.concat([original] * 5))
    )
    assert actual == pytest.approx(expected)


def test_intervals_cover_new_rows():
    coverages = []
    for seed in range(10):
        problem = prepare(frame_table(repeat_rows(make_noise(30, 10, seed))), Settings()).problem
        new = make_noise(500, 10, seed + 100)
        _predicted, low, high = predict_intervals(problem, new)
        coverages.append(new.y.between(low, high).mean())
    assert 0.92 < np.mean(coverages) < 0.98


def test_validation_split_keeps_copies_together_once_rows_are_no_longer_independent():
    frame, settings = repeat_rows(make_noise()), Settings(validation=0.2)
    table = frame_table(frame)

    def count_shared_rows(prepared):
        dataset = prepared.problem.dataset
        assert len(dataset.held_out) == 100
        return len(set(frame.index[dataset.training]) & set(frame.index[dataset.held_out]))

    independent = prepare(replace(table, grouping=Grouping(None)), settings)
    assert count_shared_rows(independent) > 0
    assert count_shared_rows(prepare(table, settings)) == 0
    assert count_shared_rows(prepare(table, settings, independent.decisions)) == 0


@pytest.mark.parametrize(("correlation", "expected_kind"), [(0.0, "clustered"), (0.7, "newey-west")])
def test_copies_in_a_series_are_no_serial_correlation(fit_frame, correlation, expected_kind):
    original = wandering(200, 0, correlation)
    expected, result = fit_frame(original), fit_frame(original.loc[original.index.repeat(3)])
    assert result["standard_errors"] == expected_kind
    assert result["exact"]["standard_errors"] == pytest.approx(expected["exact"]["standard_errors"], rel=0.15)


def test_replicates_of_an_exact_law_are_not_reported(fit_frame):
    celsius = np.random.default_rng(0).integers(0, 30, 100)
    assert fit_frame(pd.DataFrame({"celsius": celsius, "fahrenheit": 32 + 1.8 * celsius}))["duplicate_rows"] == 0
