"""A calibration curve read on either side of its standards, against the algebra."""

import numpy as np
import pytest
import statsmodels.api as sm

from model.errors import InputError
from model.results.curve import Curve
from model.results.intervals import Margins
from tests.tables import table_of, trained

DECADES = 10.0 ** np.arange(1, 8)
NOISE = np.array([1, -2, 0.5, 2, -1, -1.5, 1]) / 100


def read_back(result, y):
    return Curve(result.problem).solve(result.formula, Margins.of(result.problem), y)


@pytest.mark.parametrize(
    ("term", "function", "standards", "wanted"),
    [
        ("log(x1)", np.log, DECADES, [1e-6, 0.5, 6, 9.9, 11, 2e7, 1e15]),
        ("log10(x1)", np.log10, DECADES * 1e-13, [1e-15, 9e-13, 2e-12, 1e-3]),
        ("log2(x1)", np.log2, DECADES, [3, 1e9]),
        ("log(x1-5)", lambda x: np.log(x - 5), DECADES, [5.001, 7, 1e9]),
        ("sqrt(x1)", np.sqrt, DECADES, [0.01, 6, 2e7, 1e13]),
        ("1/x1", np.reciprocal, DECADES / 100, [1e-5, 0.09, 0.2, 1e6]),
        ("1/(x1+3)", lambda x: 1 / (x + 3), DECADES / 100, [-2.999, 0.01, 1e6]),
        ("x1", np.positive, DECADES, [-1e12, 6, 2e7, 1e13]),
    ],
)
def test_a_value_is_found_however_near_or_far_beyond_the_standards(term, function, standards, wanted):
    x = function(standards)
    y = 30 - 3 * x + NOISE
    result, line = trained(table_of(standards[:, None], y), [term], "y"), sm.OLS(y, sm.add_constant(x)).fit()
    for value in wanted:
        (found,) = read_back(result, float(result.formula.totals(np.array([[function(value)]]))[0]))
        assert found.x == pytest.approx(value, rel=1e-6, abs=0)
        assert found.is_within_data == (standards[0] <= value <= standards[-1])
        assert found.low < found.x < found.high
        if term.startswith("log"):
            ends = line.get_prediction(np.c_[[1, 1], function(np.array([found.low, found.high]))]).conf_int(obs=True)
            assert [ends[0, 0], ends[1, 1]] == pytest.approx([line.params @ [1, function(value)]] * 2, rel=1e-6)


@pytest.mark.parametrize("target", ["log(y)", "log10(y)", "log2(y)"])
def test_a_power_law_is_read_back_in_its_own_units(target):
    result = trained(table_of(DECADES[:, None], 3 * DECADES**0.5), ["log10(x1)"], target)
    assert [read_back(result, y)[0].x for y in (6, 30, 3e4)] == pytest.approx([4, 100, 1e8], rel=1e-5)


def test_the_end_of_the_standards_is_within_them():
    result = trained(table_of(DECADES[:, None], np.log10(DECADES)), ["log(x1)"], "y")
    assert [read_back(result, y)[0].is_within_data for y in (1, 7, 0.999, 7.001)] == [True, True, False, False]


def test_a_parabola_is_read_up_to_its_top_and_no_further():
    x = np.arange(1.0, 8)
    result = trained(table_of(x[:, None], 1000 - (x - 30) ** 2), degree=2)
    for y in (0, 160, 600, 999.9999):
        assert [each.x for each in read_back(result, y)] == pytest.approx([30 - np.sqrt(1000 - y)], abs=1e-3)
    with pytest.raises(InputError, match="never gives"):
        read_back(result, 1000.01)


def test_of_two_answers_beyond_the_standards_the_one_on_their_own_branch_is_given():
    decades = np.log10(DECADES)
    result = trained(table_of(DECADES[:, None], (decades + 2) ** 2), ["log10(x1)", "log10(x1)^2"], "y")
    assert [each.x for each in read_back(result, 100)] == pytest.approx([1e8], rel=1e-5)


def test_a_root_is_not_read_below_zero():
    result = trained(table_of(DECADES[:, None], 5 + np.sqrt(DECADES) + 10 * NOISE), ["sqrt(x1)"], "y")
    assert read_back(result, 5.1)[0].low == 0
    with pytest.raises(InputError, match="never gives"):
        read_back(result, 4)
