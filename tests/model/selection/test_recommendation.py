"""The advice and Improve recommend only terms with an optimum, enough rows and a lower error on new rows."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from model.pipeline import prepare
from model.proposal import propose
from model.selection.search import Constraints
from model.text.formula_advice import what_was_checked
from model.text.search import about_choice
from model.training.settings import Settings
from tests.tables import chosen, frame_table, outcome, uniform


def make_polynomial_table(row_count, degree):
    x = np.arange(1.0, row_count + 1)
    return frame_table(pd.DataFrame({"x": x, "y": (x - 3.1) ** degree - 9 + 0.003 * np.sin(7 * x)}))


def get_findings(result):
    return {finding.key: finding for finding in result.advice}


@pytest.mark.parametrize(("row_count", "degree", "is_advised"), [(5, 3, False), (5, 2, False), (6, 2, True)])
def test_advised_terms_leave_three_degrees_of_freedom(row_count, degree, is_advised):
    result = outcome(make_polynomial_table(row_count, degree))
    assert ("curved" in get_findings(result)) == is_advised
    assert ("missing curve" in what_was_checked(result.diagnostics, result.advice)) == is_advised


@pytest.mark.parametrize(("noise_scale", "is_advised"), [(0, False), (4, True)])
def test_terms_that_separate_classes_are_not_advised(noise_scale, is_advised):
    frame, noise = uniform(120, "a")
    result = outcome(frame_table(frame.assign(y=1 * ((frame.a - 5) ** 2 + noise_scale * noise > 6))))
    assert ("curved" in get_findings(result)) == is_advised
    assert ("missing curve" in what_was_checked(result.diagnostics, result.advice)) == is_advised


@pytest.mark.parametrize("may_add_ridge", [False, True])
def test_improve_recommends_separating_terms_only_with_penalty(may_add_ridge):
    frame, _noise = uniform(80, "ab")
    parsed = chosen(frame_table(frame.assign(y=1 * (frame.a + frame.b > 11))), ["a"], "y")
    proposal = propose(prepare(parsed.table, Settings()), Settings(), may_add_ridge=may_add_ridge)
    assert proposal.is_recommended == proposal.prepared.problem.optimum.exists == may_add_ridge
    assert ("has no minimum" in about_choice(proposal, proposal.improvement.chosen)[0]) != may_add_ridge


def test_improve_rejects_kept_columns_that_leave_two_degrees_of_freedom():
    frame, noise = uniform(8, "abcde")
    current = prepare(frame_table(frame.assign(y=frame.sum(axis=1) + noise)), Settings())
    kept = frozenset(column.key for column in current.table.columns[:5])
    proposal = propose(current, Settings(), Constraints(kept=kept))
    assert not proposal.is_recommended
    assert "fewer than 3 residual degrees" in about_choice(proposal, proposal.improvement.chosen)[0]


def test_improve_does_not_recommend_shorter_formula_with_larger_error():
    frame, noise = uniform(100, "abc")
    proposal = propose(prepare(frame_table(frame.assign(y=frame.a + noise - 5)), Settings()), Settings())
    assert proposal.improvement.chosen < 3
    for ratio in (0.97, 1.03):
        result = replace(proposal.present.on_new_rows, error=proposal.error / ratio)
        assert replace(proposal, present=replace(proposal.present, on_new_rows=result)).is_recommended == (ratio < 1)


def test_improve_shortens_a_formula_of_over_twenty_terms_at_a_small_cost():
    frame, noise = uniform(100, [f"x{index}" for index in range(22)])
    proposal = propose(prepare(frame_table(frame.assign(y=frame.x0 + noise - 5)), Settings()), Settings())
    for ratio in (1.1, 1.2):
        result = replace(proposal.present.on_new_rows, error=proposal.error / ratio)
        assert replace(proposal, present=replace(proposal.present, on_new_rows=result)).is_recommended == (ratio < 1.15)


def test_model_worse_than_mean_is_called_worse():
    frame, noise = uniform(12, "abcdefghi")
    text = get_findings(outcome(frame_table(frame.assign(y=noise))))["weak"].text
    design = np.column_stack([frame, np.ones(12)])
    errors = [
        noise[index] - design[index] @ np.linalg.lstsq(np.delete(design, index, 0), np.delete(noise, index))[0]
        for index in range(12)
    ]
    quoted = re.search(r"does worse than the mean: its RMSE is (.+), and the mean's (.+)\.$", text).groups()
    expected = np.sqrt(np.mean(np.square(errors))), noise.std() * 12 / 11
    assert tuple(map(float, quoted)) == pytest.approx(expected, rel=0.01)


def test_classifier_worse_than_constant_probability_is_called_worse():
    frame, noise = uniform(40, "abcdefgh")
    text = get_findings(outcome(frame_table(frame.assign(y=1 * (noise > 0)))))["weak"].text
    assert "does worse than giving every row the same probability" in text
