"""Powers of columns that lie far from 0, against least squares in exact fractions."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from model.data.table import ValueFormat
from model.export.python_function import python_function
from model.export.spreadsheet.workbook import write_workbook
from model.text.outcome import about_formula
from tests.spreadsheets import calculated, forget_results, needs_libreoffice, numbers
from tests.tables import chosen, frame_table, trained

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame({"year": np.arange(1985, 2025), "x": RANDOM.integers(1, 9, 40), "g": list("ab") * 20})
FRAME["y"] = (100 + 30 * np.sin(np.arange(40) / 4) + FRAME.x + RANDOM.normal(size=40)).round(1)
TABLE = frame_table(FRAME)
YEARS, X = ([int(value) for value in FRAME[name]] for name in ("year", "x"))
IS_B = [0, 1] * 20


def exact_fit(columns, y=FRAME.y):
    """The fitted values, by Gram–Schmidt with no rounding at all."""
    basis = []

    def left_of(values):
        values = np.array([Fraction(value) for value in values])
        for direction in basis:
            values = values - direction * (direction.dot(values) / direction.dot(direction))
        return values

    for column in columns:
        basis.append(left_of(column))
    return np.asarray(y) - left_of(y).astype(float)


def powers(exponents, times=(1,) * 40, of=YEARS):
    return [[value**exponent * factor for value, factor in zip(of, times, strict=True)] for exponent in exponents]


def typed(exponents, times=""):
    return [f"year^{exponent}{times}" for exponent in exponents]


def assert_gives(result, expected):
    assert result.problem.dropped_features == ()
    assert result.is_optimal
    np.testing.assert_allclose(result.predict(slice(None)), expected, atol=1e-4)


@pytest.mark.parametrize("degree", range(2, 13))
@pytest.mark.parametrize("intercept", [True, False])
def test_a_polynomial_in_years_keeps_every_power(degree, intercept):
    result = trained(TABLE, ["year"], "y", degree=degree, intercept=intercept)
    assert_gives(result, exact_fit(powers(range(not intercept, degree + 1))))


@pytest.mark.parametrize(
    ("terms", "columns"),
    [
        (typed([6, 2, 4, 1, 3, 5]), powers(range(7))),
        (["year", "year*year", "year^2*year", "year^2*year^2", "year^5"], powers(range(6))),
        (["x", *typed(range(1, 6)), *typed(range(1, 6), "*x")], powers(range(6)) + powers(range(6), X)),
        (["g", *typed(range(1, 6)), *typed(range(1, 6), "*g")], powers(range(6)) + powers(range(6), IS_B)),
        ([*typed(range(1, 6)), *typed(range(1, 6), "*g")], powers(range(6)) + powers(range(1, 6), IS_B)),
        (["year", "year^5"], powers([0, 1, 5])),
    ],
)
def test_typed_powers_and_products_do_too(terms, columns):
    assert_gives(trained(TABLE, terms, "y"), exact_fit(columns))


@needs_libreoffice
def test_a_workbook_calculates_the_fit(tmp_path):
    parsed = chosen(TABLE, ["year"], "y")
    write_workbook(trained(parsed.table, degree=8).formula, parsed, book := tmp_path / "book.xlsx")
    forget_results(book)
    (rows,) = calculated([book])
    np.testing.assert_allclose(numbers(row[4] for row in rows[1:]), exact_fit(powers(range(9))), atol=1e-4)


def test_categories_that_stand_in_for_the_intercept_serve_as_well():
    result = trained(TABLE, ["g", "year"], "y", degree=7, intercept=False)
    assert_gives(result, exact_fit([IS_B, *powers(range(8))]))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (pd.date_range("2020-01-01", periods=40, freq="7D"), range(0, 280, 7)),
        (1_700_000_000 + 7 * np.arange(40), range(40)),
        (-np.arange(1985, 2025), range(40)),
    ],
)
@pytest.mark.parametrize("degree", [2, 6, 12])
def test_so_do_dates_clock_readings_and_negative_numbers(cells, values, degree):
    result = trained(frame_table(pd.DataFrame({"t": cells, "y": FRAME.y})), ["t"], "y", degree=degree)
    assert_gives(result, exact_fit(powers(range(degree + 1), of=values)))


def test_the_formula_as_printed_and_as_exported_gives_the_fit():
    result, expected = trained(TABLE, ["year"], "y", degree=6), exact_fit(powers(range(7)))
    assert "Powers are taken of year − 2000." in about_formula(result.problem)[0]
    code = str(result.formula).removeprefix("y = ")
    code = code.translate(str.maketrans({"×": "*", "−": "-"} | {sign: f"**{at}" for at, sign in enumerate("²³⁴⁵⁶", 2)}))
    np.testing.assert_allclose([eval(code, {"year": float(year)}) for year in YEARS], expected, atol=2e-3)
    exec(python_function(result.formula, ValueFormat()), space := {})
    np.testing.assert_allclose([space["predict"](float(year)) for year in YEARS], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("column", "settings"), [("year", {"degree": 3}), ("x", {"degree": 7}), ("year", {"degree": 6, "ridge": 0.1})]
)
def test_powers_that_keep_their_digits_are_of_the_column_itself(column, settings):
    result = trained(TABLE, [column], "y", **settings)
    assert [each.key for each in result.formula.features][:2] == [column, f"{column}^2"]
    assert about_formula(result.problem) == []


def test_powers_that_cannot_be_centred_are_not_said_to_follow_exactly():
    notes = about_formula(trained(TABLE, typed([2, 4, 6, 8, 10, 12, 14]), "y").problem)
    assert "16 digits are too few" in notes[0]
    assert "terms nearly cancel" in notes[-1]
    assert "exactly" not in " ".join(notes)


def test_where_rounding_does_move_the_predictions_the_note_says_by_how_much():
    result = trained(TABLE, typed(range(3, 9)), "y")
    error = np.abs(result.predict(slice(None)) - exact_fit(powers([0, *range(3, 9)]))).max() / FRAME.y.std()
    assert 0.1 < error / result.problem.cancellation_error < 10
    assert "terms nearly cancel" in about_formula(result.problem)[-1]


def test_a_power_that_does_follow_exactly_is_said_to():
    table = frame_table(FRAME.assign(year=2020 + FRAME.x % 4))
    reasons = [str(each) for each in trained(table, ["year"], "y", degree=5).problem.dropped_features]
    assert ["follows exactly" in reason for reason in reasons] == [True, True]
