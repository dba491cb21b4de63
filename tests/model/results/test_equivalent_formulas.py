"""What is said of a fit does not depend on how its formula is written."""

import numpy as np
import pandas as pd
import pytest

from model.data.terms.writing import write_term
from model.results.effects import Effects
from model.results.new_rows import extents
from model.selection.search import improve
from model.text.explanation import Explanation
from model.training.settings import Settings
from tests.tables import chosen, frame_table, monthly, outcome, people


def effects_said(*arguments, **settings):
    found = outcome(*arguments, **settings)
    problem = found.snapshot.problem
    return Explanation.of(found.snapshot, found.diagnostics, Effects(problem), extents(problem.dataset)).effects


@pytest.mark.parametrize(
    ("target", "intercept"), [("log10(sales)", True), ("log2(sales)", True), ("log(sales)", False)]
)
def test_the_trend_and_the_seasons_are_described_alike(target, intercept):
    table, terms = frame_table(monthly()), ["date", "month(date)"]
    usual = effects_said(table, terms, "log(sales)")
    assert len(usual) == 2
    assert effects_said(table, terms, target, intercept=intercept) == usual


def test_categories_in_place_of_the_intercept_are_not_taken_for_overfitting():
    frame = pd.DataFrame({"g": list("abc") * 6, "x": np.arange(18) % 7})
    frame["y"] = 50 + 2 * frame.x + np.random.default_rng(0).normal(size=18)
    found = outcome(frame_table(frame), ["g", "x"], "y", intercept=False)
    assert "overfitting" not in [finding.key for finding in found.advice]


def test_the_search_keeps_the_logarithm_that_was_chosen():
    parsed = chosen(frame_table(people(gaps=False)), ["age"], "log10(cost)")
    assert write_term(improve(parsed, Settings()).target, parsed) == "log10(cost)"
