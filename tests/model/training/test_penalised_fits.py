"""Penalised fits whose rows, or the rows of one fold, have a single class or only zero counts."""

import numpy as np
import pytest

from model.pipeline import best_penalty, prepare
from model.selection.cross_validation import cross_validate
from model.selection.folds import Folds
from model.training.influence import Influence
from model.training.losses import LOSSES
from model.training.objective import Objective
from model.training.optimum import minimum
from model.training.settings import Settings
from tests.tables import frame_table, uniform

X = np.column_stack([np.random.default_rng(0).normal(size=(30, 2)), np.ones(30)])
STRENGTHS = np.array([0.01, 0.01, 0])


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize(("loss", "target"), [("logistic", 0), ("logistic", 1), ("poisson", 0)])
def test_target_at_limit_of_link_has_no_optimum(loss, target, penalty):
    result = minimum(Objective(LOSSES[loss], X, np.full(30, float(target)), **{penalty: STRENGTHS}), 1)
    assert (result.exists, result.is_unfinished) == (False, False)


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_constant_positive_count_has_optimum(penalty):
    result = minimum(Objective(LOSSES["poisson"], X, np.full(30, 4.0), **{penalty: STRENGTHS}), 1)
    assert result.exists
    np.testing.assert_allclose(result.parameters, [0, 0, np.log(4)], atol=1e-8)


@pytest.mark.parametrize("loss", ["logistic", "poisson"])
@pytest.mark.parametrize("positive_count", [1, 2])
def test_automatic_lasso_handles_fold_with_every_positive_row(loss, positive_count):
    frame, _noise = uniform(80, "ab")
    positive_rows = Folds.by_row(80).rows_of(0)[:positive_count]
    table = frame_table(frame.assign(y=1 * frame.index.isin(positive_rows)))
    strength = best_penalty(prepare(table, Settings(loss=loss)), "lasso")
    problem = prepare(table, Settings(loss=loss, lasso=strength)).problem
    # An unpenalised intercept makes the mean prediction equal the mean target.
    assert problem.exact.predict(problem.dataset.sources).mean() == pytest.approx(positive_count / 80)
    result = cross_validate(Influence.of(problem))
    assert result.error < 1.5 * result.error_of_the_mean
