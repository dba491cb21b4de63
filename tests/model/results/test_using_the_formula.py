import csv
import datetime
import re

import numpy as np
import pytest

from model.data.edits import set_roles
from model.data.io.reading import read_text
from model.data.table import Role, Table, ValueFormat
from model.errors import InputError
from model.examples import load_example
from model.export.epoch_log import write_history
from model.export.latex import latex
from model.export.python_function import python_function
from model.results.intervals import Margins
from model.results.new_rows import extents
from model.results.predicted_table import predict_file, predict_table
from model.results.prediction import predict_typed
from model.results.snapshot import Snapshot
from model.training import history
from tests.tables import flats, random_data, table_of, trained

HOSTILE = ['a"); import os #\n', "class", "面积 $x_{1}$ \\ 100%", "day"]
LEVELS = ['N "north"', "s\\outh", "=east"]


@pytest.fixture(scope="module")
def hostile():
    x, y = random_data(40, 2)
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(at * at % 97) for at in range(40)]
    rows = [
        [repr(a), repr(b), LEVELS[at % 3], str(days[at]), repr(float(y[at]))] for at, (a, b) in enumerate(x.tolist())
    ]
    table = set_roles(Table.of([*HOSTILE, "y'''"], rows), {2: Role.FEATURE, 3: Role.FEATURE})
    return table, rows, trained(table, degree=2)


def test_the_python_function_gives_the_same_predictions(hostile):
    _, rows, result = hostile
    exec(python_function(result.formula, ValueFormat()), space := {})
    predicted = [space["predict"](float(a), float(b), level.upper(), day) for a, b, level, day, _ in rows]
    np.testing.assert_allclose(predicted, result.predict(slice(None)), rtol=1e-12)
    with pytest.raises(ValueError, match="unknown category"):
        space["predict"](1, 2, "west", "2024-01-01")


def test_the_latex_and_the_text_give_the_same_predictions(hostile):
    result = hostile[2]
    x = result.problem.dataset.x(slice(None))
    name = r"(?:\\left\()?\\text\{(?:\\[a-z]+\{\}|\\.|[^{}\\])*\}(?:\\right\)\^\{2\})?"
    columns = iter(range(x.shape[1]))
    code = re.sub(name, lambda _: f"x[:, {next(columns)}]", re.sub(f"^{name} = ", "", latex(result.formula)))
    code = re.sub(r" \\times 10\^\{(.*?)\}", r"e\1", code).replace(r"\cdot", "*")
    text = str(result.formula).split(" = ", 1)[1]
    for at, feature in enumerate(result.formula.features):
        text = text.replace(f"× {feature.name} ", f"* x[:, {at}] ", 1)
    for each in (code, text.replace("−", "-")):
        np.testing.assert_allclose(eval(each, {"x": x}), result.predict(slice(None)), atol=1e-3)


def test_latex_keeps_names_as_text():
    result = trained("a_b & $c,y{%}\n1,3e-9\n2,5e-9\n")
    expected = r"\text{y\{\%\}} = 2 \times 10^{-9} \cdot \text{a\_b \& \$c} + 1 \times 10^{-9}"
    assert latex(result.formula) == expected


@pytest.mark.parametrize("offset", [0, 2000, 1.7e9])
def test_retyping_the_formula_gives_the_same_predictions(offset):
    x, y = random_data()
    result = trained(table_of(x + offset, y))
    typed = str(result.formula).split("=")[1].replace("×", "*").replace("−", "-")
    retyped = eval(typed, {f"x{at + 1}": column + offset for at, column in enumerate(x.T)})
    np.testing.assert_allclose(retyped, result.predict(slice(None)), atol=4e-5 * y.std())


@pytest.mark.parametrize("room", [10**6, 1000])
def test_the_history_file_has_every_epoch(room, tmp_path, monkeypatch):
    monkeypatch.setattr(history, "STATE_BYTES", room)
    write_history(trained(load_example().table, learning_rate=0.03, epochs=200).run, tmp_path / "h.csv")
    rows = list(csv.DictReader((tmp_path / "h.csv").read_text("utf-8-sig").splitlines()))
    assert [row["Epoch"] for row in rows] == list(map(str, range(201)))
    assert (round(float(rows[10]["Loss J"]), 6), round(float(rows[200]["Age"]), 6)) == (9511.232012, 0.170636)


def test_a_typed_row_gets_its_prediction_interval_and_warnings():
    result = trained(load_example().table)
    ranges = extents(result.problem.dataset)
    prediction = predict_typed(
        result, dict(zip(ranges, ["100", "10", "5", "0.5 km"], strict=True)), ranges, Margins.of(result.problem)
    )
    ends = [prediction.intervals.new_row[0, 0], sum(prediction.contributions), prediction.intervals.new_row[1, 0]]
    assert ends == pytest.approx([191.293421, 202.561120, 213.828819], abs=1e-6)
    assert not prediction.warnings
    far = predict_typed(
        Snapshot(result.run, 5),
        dict(zip(ranges, ["300", "10", "5", "500"], strict=True)),
        ranges,
        Margins.of(result.problem),
    )
    assert far.intervals is None
    assert far.warnings[0].startswith("Area lies outside the training range, 55 to 120")


def test_another_file_is_matched_by_name_and_unit():
    result = trained(flats("area (m²),floor,price"))
    table, notes, *_ = vars(predict_table(result, read_text("FLOOR,who,area (ha)\n2,a,0.00485\n,b,0.01\n"))).values()
    assert float(table.cell(0, 3)) == pytest.approx(result.predict(slice(1))[0])
    assert (table.cell(1, 3), notes) == ("", ["No prediction for 1 of the rows. The column Note says why."])


@pytest.mark.parametrize(
    ("training", "new", "predicted"),
    [
        ("w (kg),y\n1,3\n2,5\n", "w (kg)\n5000 g\n6 kg\n", 11),
        ("n,y\n10000,3\n20000,5\n", "n\n5万\n", 11),
        ("p,y\n1%,3\n2%,5\n", "p\n5%\n6\n7\n", 11),
        ("x;y\n1.000;3,0\n2.000;5,0\n", "x;z\n5.000;a\n", 11),
        ("day,y\n1/30/2024,3\n1/31/2024,5\n", "day\n2/3/2024\n", 11),
    ],
)
def test_new_rows_are_read_as_the_training_rows_were(training, new, predicted):
    table = predict_table(trained(set_roles(read_text(training), {0: Role.FEATURE})), read_text(new)).table
    assert float(table.cell(0, table.width - 1).replace(",", ".")) == pytest.approx(predicted)


def test_a_new_file_whose_mark_may_differ_from_the_training_files_is_asked_about():
    with pytest.raises(InputError, match="decimal mark"):
        predict_table(trained("x;y\n1.000;3,0\n2.000;5,0\n"), read_text("x\n1.500\n"))


def test_a_missing_column_is_named():
    result = trained(set_roles(read_text("kind,x,y\na,1,2\nb,2,5\na,3,6\nb,4,9\n"), {0: Role.FEATURE}))
    with pytest.raises(InputError, match="needs: x"):
        predict_table(result, read_text("kind,z\na,1\n"))


def predictions(table):
    at = next(at for at, header in enumerate(table.headers) if header.startswith("Predicted"))
    return [round(float(cell.replace(",", ".")), 5) if cell else None for cell in table.columns[at].cells]


def test_rows_labelled_as_summaries_are_predicted_and_any_row_that_is_not_is_named(write):
    new = write("case,x\nMinimum,1\nAverage,2\nMaximum,3\nSource: me\n\nother,table\n1,2\n")
    table, notes, *_ = vars(predict_file(trained("x,y\n1,3\n2,5\n3,7\n"), new, ValueFormat())).values()
    assert predictions(table)[:3] == [3, 5, 7]
    assert notes == ["The file's other blocks were not predicted: A7:B8."]
    table, notes, *_ = vars(
        predict_table(trained("x,y\n1,3\n2,5\n3,7\n"), read_text("case,x\na,1\nb,2\nc,2,500\nd,3\n"))
    ).values()
    assert (predictions(table), notes[0][-19:]) == ([3, 5, None, 7], "e not predicted: 3.")


def test_one_column_never_stands_for_two_whose_names_differ_in_case():
    result = trained("t,T,y\n1,0,1\n0,1,10\n1,1,11\n0,0,0\n")
    assert predictions(predict_table(result, read_text("T,t\n2,3\n")).table) == [23]
    with pytest.raises(InputError, match="needs: T"):
        predict_table(result, read_text("t,z\n2,3\n"))


@pytest.mark.parametrize(
    "text", ["living area\n1.5\n2\n", "living area\n1,5\n2,0\n", "1.5\n2\n", "Living Area\n1.5 m²\n2 m²\n"]
)
def test_a_file_of_one_column_is_predicted(text, write):
    table = predict_file(trained("living area,y\n1,3\n2,5\n"), write(text), ValueFormat()).table
    assert predictions(table) == [4, 5]


def test_the_training_files_code_for_a_gap_is_one_in_new_rows_too():
    table = predict_table(trained("x,y\n1,3\n2,5\n-999,4\n3,7\n"), read_text("x,z\n-999,1\n2,1\n")).table
    assert predictions(table) == [None, 5]


def test_plain_numbers_mean_in_a_new_file_what_they_meant_beside_k_and_m():
    result = trained("views,y\n500,0.5\n2K,2\n30K,30\n40K,40\n1.5M,1500\n")
    for cells in ("500\nb,2000", "500\nb,2K", "0.5K\nb,0.002M"):
        assert predictions(predict_table(result, read_text(f"case,views\na,{cells}\n")).table) == [0.5, 2]


def test_fractions_for_a_column_of_percentages_are_refused():
    result = trained("rate,y\n50%,1\n70%,2\n90%,3\n")
    with pytest.raises(InputError, match="looks like fractions"):
        predict_table(result, read_text("rate\n0.7\n0.9\n"))
    assert predictions(predict_table(result, read_text("rate\n70\n90\n")).table) == [2, 3]
