from itertools import pairwise

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from model.pipeline import best_penalty, prepare
from model.selection.cross_validation import cross_validate
from model.training.influence import Influence
from model.training.settings import Settings
from tests.tables import frame_table, monthly, people, random_data, table_of, trained


def judged(table, features=None, target=None, **settings):
    return cross_validate(Influence.of(trained(table, features, target, epochs=0, **settings).problem))


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


@pytest.mark.parametrize("intercept", [True, False])
def test_it_is_what_fitting_again_without_each_row_gives(intercept):
    x, y = random_data(25, noise=4)
    predicted = cross_val_predict(LinearRegression(fit_intercept=intercept), x, y, cv=LeaveOneOut())
    found = judged(table_of(x, y), intercept=intercept)
    assert (found.rmse, found.r2) == pytest.approx((rmse(predicted - y), r2_score(y, predicted)))
    assert found.rmse_of_the_mean == pytest.approx(rmse([y[at] - np.delete(y, at).mean() for at in range(25)]))


def ridge_error(x, y, strength):
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    return rmse(cross_val_predict(Ridge(strength * len(y)), z, y, cv=LeaveOneOut()) - y)


def test_under_a_ridge_penalty():
    x, y = random_data(25, noise=4)
    assert judged(table_of(x, y), ridge=0.3).rmse == pytest.approx(ridge_error(x, y, 0.3))


def test_a_logarithms_error_is_in_the_targets_own_units():
    frame = people(40, gaps=False)
    x, logarithms = frame[["age", "bmi"]].to_numpy(), np.log(frame.cost)
    smearing = np.exp(logarithms - LinearRegression().fit(x, logarithms).predict(x)).mean()
    predicted = smearing * np.exp(cross_val_predict(LinearRegression(), x, logarithms, cv=LeaveOneOut()))
    assert judged(frame_table(frame), ["age", "bmi"], "log(cost)").rmse == pytest.approx(rmse(predicted - frame.cost))


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_a_series_is_judged_on_later_rows(is_shuffled):
    frame = monthly(101)
    days, errors = (frame.date - frame.date[0]).dt.days, []
    for start, end in pairwise([50, 60, 70, 80, 90, 101]):
        line = np.polyfit(days[:start], frame.sales[:start], 1)
        errors += list(np.polyval(line, days[start:end]) - frame.sales[start:end])
    found = judged(frame_table(frame.sample(frac=1, random_state=0) if is_shuffled else frame))
    assert (found.on_later_rows, found.rows, found.rmse) == (True, 51, pytest.approx(rmse(errors)))


def test_a_series_is_judged_under_its_ridge_penalty():
    frame = monthly(101)
    days, errors = (frame.date - frame.date[0]).dt.days.to_numpy()[:, None], []
    z = (days - days.mean()) / days.std()
    for start, end in pairwise([50, 60, 70, 80, 90, 101]):
        line = Ridge(0.3 * start).fit(z[:start], frame.sales[:start])
        errors += list(line.predict(z[start:end]) - frame.sales[start:end])
    assert judged(frame_table(frame), ridge=0.3).rmse == pytest.approx(rmse(errors))


def test_a_step_that_comes_late_in_a_series_does_not_upset_the_parts_before_it():
    table = frame_table(monthly(101))
    assert judged(table, ["date", "date>=2023-03-01"]).rmse == pytest.approx(judged(table).rmse)


def test_rows_that_cannot_be_predicted_from_the_others_are_not_counted():
    assert judged("x,y\n1,2\n3,7\n") is None
    assert judged("x,g,y\n1,a,2\n2,a,5\n3,a,5\n4,a,9\n5,a,9\n6,b,40\n", ["x", "g"]).rows == 5


def test_the_automatic_penalty_predicts_about_as_well_as_any():
    x, y = random_data(24, 14, noise=25)
    best = best_penalty(prepare(table_of(x, y), Settings()), "ridge")
    errors = [ridge_error(x, y, strength) for strength in np.geomspace(1e-4, 30, 20)]
    assert ridge_error(x, y, best) < 1.02 * min(errors) < 0.9 * errors[0]


def test_with_more_features_than_rows_a_penalty_is_still_found():
    assert best_penalty(prepare(table_of(*random_data(10, 14)), Settings()), "ridge") > 0
