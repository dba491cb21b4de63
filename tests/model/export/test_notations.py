"""Every notation gives the program's number, or no number."""

import csv
import io
import math
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from model.data.columns import parse
from model.data.edits import insert_columns, transpose
from model.data.io.reading import read_table, read_text
from model.data.table import ValueFormat
from model.data.terms.choosing import with_terms
from model.data.terms.reading import read_term
from model.data.terms.writing import write_term
from model.errors import InputError
from model.export.latex import latex
from model.export.python_function import python_function
from model.export.spreadsheet.one_cell import first_row, spreadsheet_formula
from model.export.spreadsheet.workbook import write_workbook
from model.pipeline import Prepared, prepare
from model.results.snapshot import Snapshot
from model.training.settings import Settings
from tests.effort import cases
from tests.spreadsheets import GERMAN, calculated, filled_down, forget_results, needs_libreoffice, numbers
from tests.tables import chosen, people, trained

FRAME = people(60)
TEXT = FRAME.to_csv(index=False)
PARSED = parse(read_text(TEXT))


def _calls(inner):
    return st.one_of(
        st.builds("({}{}{})".format, inner, st.sampled_from(["+", "-", "*", "/", ">", "<=", "=", "!="]), inner),
        st.builds("{}({})".format, st.sampled_from(["log", "log10", "log2", "sqrt", "abs", "-", "fill"]), inner),
        st.builds("{}({},{})".format, st.sampled_from(["min", "max"]), inner, inner),
        st.builds("({})^{}".format, inner, st.sampled_from(["2", "3", "-1", "0.5", "(1/3)"])),
    )


_LEAVES = ["age", "bmi", "kids", "day", "(bmi-30)", "(age-40)", "(kids-1.5)", "(region=north)", "(day>2024-01-01)"]
_NUMERIC = st.recursive(st.sampled_from(_LEAVES), _calls, max_leaves=4)
_CATEGORIES = st.sampled_from(
    ["smoker", "region", "fill(region)", "month(day)", "weekday(day)", "category(kids)", "fill(category(bmi>30))"]
)
FORMULAS = st.tuples(
    st.lists(
        st.one_of(_NUMERIC, _CATEGORIES, st.builds("{}*{}".format, _CATEGORIES, _NUMERIC)), min_size=1, max_size=3
    ),
    st.sampled_from(["cost", "log(cost)", "log10(cost)", "log2(cost)"]),
)


def fit(features, target):
    try:
        parsed = with_terms(PARSED, target, features)
        run = prepare(parsed.table, Settings(epochs=0), earlier=Prepared(parsed, Settings())).new_run()
        return parsed, Snapshot(run, 0, exact=True)
    except InputError:
        reject()


def assert_same(theirs, result):
    ours = result.predict(slice(None))
    np.testing.assert_allclose(theirs, ours, rtol=1e-6, atol=1e-7 * FRAME.cost.std(), err_msg=str(result.formula))


def attempt(function, *arguments):
    try:
        return float(function(*arguments))
    except ValueError, TypeError, ArithmeticError:
        return math.nan


@given(FORMULAS)
def test_the_python_function_has_a_number_for_just_the_rows_that_the_program_has(formula):
    _, result = fit(*formula)
    exec(python_function(result.formula, ValueFormat()), space := {})
    columns = [FRAME[variable.name].tolist() for variable in result.problem.dataset.variables]
    assert_same([attempt(space["predict"], *row) for row in zip(*columns, strict=True)], result)


@given(FORMULAS)
def test_a_term_that_is_written_reads_as_itself(formula):
    parsed, _ = fit(*formula)
    for term in parsed.feature_terms:
        assert read_term(write_term(term, parsed), parsed) == term


def from_latex(code):
    code = re.sub(r"\\log_\{(\d+)\}", r"log\1", code.replace(r"\textgreater{}", ">"))
    code = re.sub(r"\\(left|right)([][()])", r"\2", code).replace(r"\left|", "abs(").replace(r"\right|", ")")
    code = re.sub(r"\\(?:text|operatorname)\{([^{}]*)\}", r"\1", re.sub(r" \\times 10\^\{(.*?)\}", r"e\1", code))
    for command, text in {"cdot": "×", "left": "", "le": "≤", "ge": "≥", "ne": "≠", "ln": "log"}.items():
        code = code.replace(f"\\{command}", text)
    for _depth in range(code.count("{")):
        code = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1) / (\2))", code)
        code = re.sub(r"(\\sqrt|\^)\{([^{}]*)\}", r"\1(\2)", code)
    return code.replace("\\", "")


def by_hand(text, row):
    """The right-hand side, as a reader would work it out."""

    def category(found):
        name, sign, level = found.groups()
        return str(int(is_level(name, level) == (sign == "=")))

    def is_level(name, level):
        if name in ("month(day)", "weekday(day)"):
            return row.day.strftime("%b" if name == "month(day)" else "%a") == level
        return level == ("missing" if row[name] != row[name] else str(row[name]))

    code = re.sub(r"\[(smoker|region|kids|\w+\(day\)) ([=≠]) (\w+)\]", category, text.split(" = ", 1)[1])
    code = re.sub(
        r"\[\[bmi > 30\] = (\w+)\]",
        lambda found: str(int(found[1] == ("missing" if row.bmi != row.bmi else str(int(row.bmi > 30))))),
        code,
    )
    code = re.sub(r"days\(day since (.{10})\)", lambda found: str((row.day - type(row.day)(found[1])).days), code)
    code = code.replace("day > 2024-01-01", str(row.day > type(row.day)("2024-01-01")))
    signs = {
        "×": "*",
        "−": "-",
        "^": "**",
        "²": "**2",
        "³": "**3",
        "≤": "<=",
        "≠": "!=",
        " = ": "==",
        "[": "int(",
        "]": ")",
    }
    for sign, python in signs.items():
        code = code.replace(sign, python)
    names = {name: float(row[name]) for name in ("age", "bmi", "kids")}
    return eval(code, {**vars(math), **names, "fill": lambda value, median: median if value != value else value})


@given(FORMULAS.filter(lambda formula: not re.search(r"fill\((?!bmi\)|age\)|region\)|category)", " ".join(formula[0]))))
def test_the_text_and_the_latex_work_out_to_the_programs_predictions(formula):
    _, result = fit(*formula)
    ours = result.predict(slice(None))
    rows = np.flatnonzero(np.isfinite(ours))[:12]
    for text in (str(result.formula), from_latex(latex(result.formula))):
        theirs = [by_hand(text, FRAME.iloc[row]) for row in rows]
        np.testing.assert_allclose(theirs, ours[rows], rtol=1e-3, atol=1e-3 * FRAME.cost.std(), err_msg=text)


def with_formula(path, text, formula, line, separator=","):
    """The file with the formula filled down from that line, in column AZ."""
    rows = [cells + [""] * (51 - len(cells)) for cells in csv.reader(io.StringIO(text), delimiter=separator)]
    with path.open("w", encoding="utf-8", newline="") as file:
        for number, cells in enumerate(rows, 1):
            csv.writer(file, delimiter=separator).writerow(
                [*cells, filled_down(formula, number - line) if number >= line else ""]
            )
    return path


@needs_libreoffice
def test_the_spreadsheet_formula_and_the_workbook_calculate_the_programs_predictions(tmp_path):
    results = []

    @settings(max_examples=cases(50))
    @given(FORMULAS, st.booleans())
    def export(formula, semicolons):
        parsed, result = fit(*formula)
        results.append(result)
        write_workbook(result.formula, parsed, book := tmp_path / f"book{len(results)}.xlsx")
        forget_results(book)
        code = spreadsheet_formula(result.formula, parsed, None, semicolons)
        with_formula(tmp_path / f"cell{len(results)}.csv", TEXT, code, 2)

    export()
    for name, column in (("cell{}.csv", 51), ("book{}.xlsx", 7)):
        sheets = calculated([tmp_path / name.format(at + 1) for at in range(len(results))])
        for result, rows in zip(results, sheets, strict=True):
            assert_same(numbers(row[column] for row in rows[1:]), result)


def column(cells, header="x"):
    lines = io.StringIO()
    csv.writer(lines).writerows([[header, "y"], *([cell, at * at % 7 + at] for at, cell in enumerate(cells))])
    return lines.getvalue()


WRITINGS = {
    "blank": (column(["", "1", "2", "4", "n/a", "7", "abc"]), "x"),
    "filled": (column(["", "1", "2", "4", "n/a", "7", "abc"]), "fill(x)"),
    "title": (",,\n,Sales,\n,,\n,x,y\n,,3\n,1,2\n,2,5\n,4,6\n", "x"),
    "wan": (column(["1.1万", "8000", "2.5万", "1.9万", "9500", "0.2亿"]), "x"),
    "percent": (column(["5%", "12.5%", "-3%", "40%"]), "x"),
    "money": (column(["$1,200", "$950.50", "-$20", "($300)", "$2,000"]), "x"),
    "units": (column(["5 kg", "500 g", "2.5 kg", "7 kg", "-1 kg"]), "x"),
    "codes": (column(["1", "2", "-999", "4", "5", "3"]), "x"),
    "filled codes": (column(["1", "2", "-999", "4", "5", "3"]), "fill(x)"),
    "durations": (column(["1:20:00", "0:45:30", "26:10:00", "2:00:00"]), "x"),
    "compact dates": (column(["20240115", "20240220", "20231231", "20240704"], "date"), "date"),
    "compact months": (column(["202401", "202402", "202312", "202407"], "month"), "month"),
    "dotted months": (column(["2024.01", "2024.1", "2023.12", "2024.07"], "month"), "month"),
    "months": (column(["2024-01", "2024-02", "2023-12", "2024-07"], "month"), "month"),
    "times": (column(["2024-01-15 06:00", "2024-01-16 18:30", "2024-02-01 00:00"], "date"), "date"),
    "spellings": (column(["Yes", "Yes.", "no", " YES", "No", "", "no", "yes"]), "x"),
    "truths": (column(["TRUE", "FALSE", "true", "FALSE", "", "TRUE"]), "x"),
    "hostile": (column(['N "n"', "a,{0}*", 'N "n"', "a,{0}*", "~?", "~?"]), "x"),
}


@needs_libreoffice
@pytest.mark.parametrize("recognises_formats", [False, True])
def test_cells_are_read_as_the_program_read_them(recognises_formats, write, tmp_path):
    results, paths = {}, []
    for name, (text, term) in WRITINGS.items():
        parsed = chosen(read_table(write(text)), [term], "y")
        results[name] = (trained(parsed.table), first_row(parsed.table))
        code = spreadsheet_formula(results[name][0].formula, parsed, None, False)
        paths.append(with_formula(tmp_path / f"{name}.csv", text, code, results[name][1]))
    for (name, (result, line)), rows in zip(
        results.items(), calculated(paths, recognises_formats=recognises_formats), strict=True
    ):
        theirs = numbers(row[51] for row in rows[line - 1 :])
        np.testing.assert_allclose(theirs, result.predict(slice(None)), rtol=1e-9, err_msg=name)


@needs_libreoffice
def test_a_category_that_was_not_trained_on_gets_no_number(tmp_path):
    text = column(["a", "b", "a", "b", "c", "c"])
    parsed = chosen(text, ["x"])
    code = spreadsheet_formula(trained(parsed.table).formula, parsed, None, False)
    [rows] = calculated([with_formula(tmp_path / "new.csv", text + "d,\n0,\n", code, 2)])
    assert np.isnan(numbers(row[51] for row in rows[1:])).tolist() == [False] * 6 + [True] * 2


@needs_libreoffice
def test_a_table_with_decimal_commas_gets_a_formula_for_its_spreadsheet(tmp_path):
    text = "x;y\n1,5;2\n2,25;3,5\n1.000,5;7\n4;9\n"
    parsed = chosen(text, ["x", "max(x-2.5,0)"])
    result = trained(parsed.table)
    code = spreadsheet_formula(result.formula, parsed, None, True)
    assert not {".", ","} & set(code)
    [rows] = calculated([with_formula(tmp_path / "de.csv", text, code, 2, ";")], ";", GERMAN)
    np.testing.assert_allclose(numbers(row[51] for row in rows[1:]), result.predict(slice(None)), rtol=1e-9)


@needs_libreoffice
def test_dates_in_another_order_than_the_spreadsheets_get_no_number(tmp_path):
    paths, results = [], []
    for name, last in (("us", "12/25/2024"), ("uk", "25/12/2024")):
        parsed = chosen(text := column(["01/02/2024", "03/04/2024", "11/05/2024", last], "date"), ["date"])
        results.append(trained(parsed.table))
        code = spreadsheet_formula(results[-1].formula, parsed, None, False)
        paths.append(with_formula(tmp_path / f"{name}.csv", text, code, 2))
    us, uk = (numbers(row[51] for row in rows[1:]) for rows in calculated(paths, recognises_formats=True))
    np.testing.assert_allclose(us, results[0].predict(slice(None)), rtol=1e-9)
    assert np.isnan(uk).all()


def test_points_between_thousands_are_refused_for_a_spreadsheet_that_takes_them_for_decimals():
    parsed = chosen("x;y\n10.150;2,5\n9.800;3,5\n1.200.000;7\n", ["x"])
    with pytest.raises(InputError, match=r"misread “10\.150”"):
        spreadsheet_formula(trained(parsed.table).formula, parsed, None, False)


@needs_libreoffice
def test_a_formula_too_long_for_a_cell_is_refused_and_the_workbook_serves(tmp_path):
    parsed = chosen(
        column([f"=town number {at % 95}" for at in range(300)]),
        ["x", 'fill(x)*(x!="=town number 1")'],
    )
    result = replace(trained(parsed.table, epochs=0, ridge=0.1), exact=True)
    with pytest.raises(InputError, match="a cell takes 8,192"):
        spreadsheet_formula(result.formula, parsed, None, False)
    write_workbook(result.formula, parsed, tmp_path / "long.xlsx")
    forget_results(tmp_path / "long.xlsx")
    [rows] = calculated([tmp_path / "long.xlsx"])
    assert rows[1][0] == "=town number 0"
    np.testing.assert_allclose(numbers(row[2] for row in rows[1:]), result.predict(slice(None)), rtol=1e-9)


@pytest.mark.parametrize(
    ("cells", "header", "why"),
    [
        (["5%", "6", "7%", "8%"], "x (%)", "several ways"),
        (["1.5", "2.5", "1/2", "3.5"], "x", "misread “1/2”"),
        (["2022Q1", "2022Q2", "2022Q3"], "date", "misread “2022Q"),
        (["Jan-22", "Feb-22", "Mar-22"], "date", "misread “...-22”"),
    ],
)
def test_a_column_that_a_spreadsheet_would_misread_is_refused(cells, header, why):
    parsed = chosen(column(cells, header), [header])
    with pytest.raises(InputError, match=why):
        spreadsheet_formula(trained(parsed.table).formula, parsed, None, False)


def test_the_formula_points_at_the_columns_of_the_file_and_not_where_they_have_been_moved():
    in_file = read_text("x,y\n1,2\n2,3\n3,7\n")
    moved = parse(insert_columns(in_file, 0, ["new"]))
    assert "*A2" in spreadsheet_formula(trained(moved.table).formula, moved, in_file, False)
    turned = parse(transpose(transpose(in_file)))
    with pytest.raises(InputError, match="does not have these columns"):
        spreadsheet_formula(trained(turned.table).formula, turned, in_file, False)


def test_the_python_function_reads_a_category_as_the_fit_did():
    result = trained(column(["south", "north", "South.", "north", "south"]), ["x"])
    exec(python_function(result.formula, ValueFormat()), space := {})
    assert [space["predict"](cell) for cell in ("south.", " ＳOUTH")] == pytest.approx(
        [result.predict(slice(1))[0]] * 2
    )
