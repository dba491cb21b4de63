from itertools import permutations

import numpy as np
import pytest
import statsmodels.formula.api as smf

from tests.panel_data import make_panel
from tests.tables import frame_table, outcome, trained


@pytest.fixture(scope="module")
def frame():
    frame, random = make_panel([5] * 8), np.random.default_rng(1)
    codes, periods = np.divmod(np.arange(40), 5)
    return frame.assign(
        size=random.uniform(1, 9, 8)[codes],
        region=np.array(["north", "south"])[codes % 2],
        year=2000 + periods,
        age=random.integers(20, 60, 8)[codes] + periods,
    )


@pytest.mark.parametrize(
    ("terms", "formula", "expected_term", "expected_absorbers"),
    [
        (["size", "unit"], "unit", "size", {"unit"}),
        (["region", "unit"], "unit", "region", {"unit"}),
        (["year", "category(year)"], "C(year)", "year", {"year"}),
        (["age", "unit", "category(year)"], "unit + C(year)", "age", {"unit", "year"}),
    ],
    ids=["group-level variable", "nested category", "trend", "two-way fixed effects"],
)
def test_absorbed_variable_is_omitted_in_any_order(frame, terms, formula, expected_term, expected_absorbers):
    expected = smf.ols(f"y ~ x + {formula}", frame).fit()
    for order in permutations(terms):
        problem = trained(frame_table(frame), ["x", *order], "y").problem
        (dropped,) = problem.dropped_features
        name, absorbers = str(dropped).split(" is omitted: it is absorbed by the fixed effects of ")
        assert expected_term in name and all(absorber in absorbers for absorber in expected_absorbers)
        assert sorted(problem.optimum.coefficients) == pytest.approx(sorted(expected.params))
        assert problem.dataset.features[0].name == "x"


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        (["region", "region*category(year)", "year", "category(year)"], "year"),
        (["size*year", "year", "unit", "unit*year"], "size"),
    ],
    ids=["product of categories", "trends by unit"],
)
def test_product_with_categories_keeps_all_its_features(frame, terms, expected):
    for order in (terms, terms[::-1]):
        (dropped,) = trained(frame_table(frame), order, "y").problem.dropped_features
        assert dropped.feature.name.startswith(expected) and not dropped.feature.term.has_categories


def test_absorbed_category_is_named_once(frame):
    frame = frame.assign(region=np.array(["north", "south", "east", "west"]).repeat(10))
    notes = outcome(frame_table(frame), ["x", "region", "unit"], "y").notes
    expected = "region is omitted: it is absorbed by the fixed effects of unit."
    assert [note for note in notes if "omitted" in note] == [expected]


def test_empty_cell_drops_a_product_and_no_main_effect(frame):
    frame = frame[(frame.region == "north") | (frame.year < 2004)]
    problem = trained(frame_table(frame), ["region*category(year)", "region", "category(year)"], "y").problem
    assert [len(dropped.feature.term.factors) for dropped in problem.dropped_features] == [2]
