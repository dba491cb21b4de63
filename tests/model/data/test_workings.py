import json

import numpy as np
import pytest

from model.data import edits
from model.data.columns import parse
from model.data.table import Role, Table
from model.export.experiment_file import open_file

X = np.array([2.0, 3, 5, 7, 9, 10, 14, 15])
Z = np.array([4.0, 1, 7, 2, 9, 3, 8, 5])
Y = np.array([4.1, 5.3, 7.0, 10.4, 15.2, 13.9, 21.5, 19.8])
DX, DY, DZ = X - X.mean(), Y - Y.mean(), Z - Z.mean()
FITTED = np.polyval(np.polyfit(X, Y, 1), X)
BOTH = np.column_stack([X, Z, np.ones(8)])


def table_of(**columns):
    return Table.of(list(columns), [[f"{value:.2f}" for value in row] for row in zip(*columns.values(), strict=True)])


def roles(table):
    parsed = parse(table)
    return parsed.target.name, [field.name for field in parsed.features]


@pytest.mark.parametrize(
    "columns",
    [
        {"a": X, "b": Y, "c": X * Y, "d": X**2},
        {"a": X, "b": Y, "c": X**2, "d": Y**2, "e": X * Y},
        {"a": X, "c": DX, "d": DX**2, "b": Y, "e": DY, "f": DX * DY},
        {"a": X, "b": Y, "c": FITTED},
        {"b": Y, "a": X, "c": FITTED - Y, "d": abs(FITTED - Y) / Y},
        {"a": X, "b": Y, "c": (Y - FITTED) ** 2},
    ],
)
def test_a_regression_worked_out_beside_the_data_gives_its_owners_fit(columns):
    assert roles(table_of(**columns)) == ("b", ["a"])


def test_the_workings_of_two_features_or_with_y_first_do_too():
    assert roles(table_of(y=Y, x=X, xy=X * Y, xx=X**2)) == ("y", ["x"])
    assert roles(table_of(b=Y, a=X, c=Z, d=BOTH @ np.linalg.lstsq(BOTH, Y)[0])) == ("b", ["a", "c"])


@pytest.mark.parametrize(
    "columns",
    [
        {"a": X, "b": Z, "c": X**2, "d": X * Z, "target": Y},
        {"a": X, "b": Z, "c": DX, "d": DZ, "e": DX * DZ, "target": Y},
        {"a": X, "b": Z, "target": X * Z},
        {"a": X, "b": Z, "target": 2 * X + 3 * Z + 1},
        {"a": X, "b": 1.8 * X + 32, "target": 1.8 * X + 32},
    ],
)
def test_terms_that_were_meant_and_targets_that_follow_a_law_are_kept(columns):
    assert roles(table_of(**columns)) == ("target", list(columns)[:-1])


def test_terms_that_do_not_hold_the_chosen_target_stay_features():
    table = edits.set_roles(table_of(y=Y, a=X, b=Z, c=X**2, d=X * Z), {0: Role.TARGET})
    assert roles(table) == ("y", ["a", "b", "c", "d"])
    table = edits.set_roles(table_of(y=Y, a=X, c=X**2, d=X * Y), {0: Role.TARGET})
    assert roles(table) == ("y", ["a"])


def test_a_version_1_experiment_keeps_the_roles_that_its_release_gave(write):
    table = table_of(x=X, y=Y, xy=X * Y, xx=X**2)
    cells = {"headers": table.headers, "blocks": [[column.cells.to_list() for column in table.columns]]}
    path = write(json.dumps({"format": "gradient-lab-experiment", "version": 1, "table": cells}), "e.gradlab")
    assert roles(open_file(path).table) == ("xx", ["x", "y", "xy"])


def test_a_rounded_line_or_a_trial_line_with_its_errors_is_working_too():
    trial = 1.4 * X + 1
    assert roles(table_of(a=X, b=Y, c=trial, d=(Y - trial) ** 2)) == ("b", ["a"])
    assert roles(table_of(a=X, b=3 * Y, c=np.round(3 * FITTED))) == ("b", ["a"])


@pytest.mark.parametrize(
    "workings", [{"fit": FITTED, "resid": Y - FITTED}, {"残差": FITTED - Y}, {"xy": X * Y, "x²": X**2}]
)
@pytest.mark.parametrize(
    ("row", "column", "text"), [(2, 1, "7.4"), (0, 1, "30"), (7, 0, "150"), (3, 2, "1"), (4, 1, "")]
)
def test_named_workings_are_still_known_after_a_cell_is_changed(workings, row, column, text):
    assert roles(edits.set_cell(table_of(x=X, y=Y, **workings), row, column, text)) == ("y", ["x"])


@pytest.mark.parametrize(
    "columns",
    [
        {"setting": X, "reading": X + DZ / 10, "error": DZ / 10},
        {"a": X, "b": Y, "predicted": Y + DZ},
        {"a": X, "b": Y, "fit": Z},
    ],
)
def test_a_column_that_is_only_named_like_a_working_is_kept(columns):
    assert roles(table_of(**columns)) == (list(columns)[-1], list(columns)[:-1])
