"""An export of an awkward table gives the program's number and the user's words, or a refusal that names the cause."""

import json
import os
import re
import runpy
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pypdfium2
import pytest

from model.cli.fit_command import fit
from model.data.io.reading import read_text
from model.data.table import ValueFormat
from model.errors import InputError
from model.export.spreadsheet.one_cell import spreadsheet_formula
from model.export.spreadsheet.workbook import write_workbook
from tests.model.export.test_notations import column, with_formula
from tests.spreadsheets import calculated, forget_results, needs_libreoffice, numbers
from tests.tables import chosen, trained

GENOTYPES = "gene,y\n" + "AA,10\nAa,20\naa,40\nAA,12\nAa,22\naa,42\n" * 2
GENOTYPE_MEANS = [11, 21, 41] * 4
LONG = 'a "long" name 😀 ' * 30
CATEGORIES = {
    "case": ["AA", "Aa", "aa"],
    "long": [LONG + "one", LONG + "two", "short"],
    "lines": ["two\nlines", "a\ttab", "plain"],
    "letters": ["İzmir", "ΟΔΟΣ", "Maße", "Masse"],
    "markup": ["<r>a&b</r>", "_x0041_", "A"],
}
OLD_DATES = ["1500-03-01", "1850-01-15", "1899-12-31 18:00", "1900-01-01", "1900-02-28", "1900-03-01", "1950-01-09"]


def exactly(text, terms):
    parsed = chosen(text, terms, "y")
    return parsed, replace(trained(parsed.table, epochs=0), exact=True)


def workbook(path, parsed, result):
    write_workbook(result.formula, parsed, path)
    forget_results(path)
    return path


@needs_libreoffice
def test_both_spreadsheets_tell_awkward_categories_apart(tmp_path):
    cells, books, means = [], [], []
    for name, levels in CATEGORIES.items():
        parsed, result = exactly(text := column(levels * 4), ["x"])
        y = np.array([at * at % 7 + at for at in range(4 * len(levels))])
        means.append(np.tile(y.reshape(4, -1).mean(axis=0), 4))
        code = spreadsheet_formula(result.formula, parsed, None, False)
        assert all(len(literal.encode("utf-16-le")) <= 2 * 257 for literal in re.findall(r'"(?:[^"]|"")*"', code))
        cells.append(with_formula(tmp_path / f"{name}.csv", text, code, 2))
        books.append(workbook(tmp_path / f"{name} book.xlsx", parsed, result))
    for paths, place in ((cells, 51), (books, 2)):
        for path, rows, expected in zip(paths, calculated(paths), means, strict=True):
            np.testing.assert_allclose(numbers(row[place] for row in rows[1:]), expected, err_msg=path.name)


@needs_libreoffice
def test_a_workbook_calculates_with_dates_before_1900(tmp_path):
    text = column([*OLD_DATES * 3, "1850-02-30", ""], "date")
    fits = [exactly(text, [term]) for term in ("date", "month(date)", "weekday(date)", "date>1860-01-01", "fill(date)")]
    books = [workbook(tmp_path / f"{at}.xlsx", *each) for at, each in enumerate(fits)]
    for (_parsed, result), rows in zip(fits, calculated(books), strict=True):
        np.testing.assert_allclose(numbers(row[2] for row in rows[1:]), result.predict(slice(None)), rtol=1e-9)
        assert [row[0] for row in rows[1:3]] == OLD_DATES[:2]
    with zipfile.ZipFile(books[0]) as book:  # Excel shows a negative date as #####.
        assert not re.search(rb'<c r="A\d+"[^>]*><v>-', book.read("xl/worksheets/sheet1.xml"))


@pytest.mark.parametrize(
    ("cells", "header", "why"),
    [
        (OLD_DATES, "date", "“1500-03-01”, and a spreadsheet's dates begin in March 1900"),
        (OLD_DATES[4:], "date", "“1900-02-28”"),
        (["a\x01b", *["first kind", "second kind"] * 100], "x", "would misread"),
        (["01", "1", "a", "b", "c"] * 3, "category(x)", "would misread"),
    ],
)
def test_what_the_formula_for_one_cell_cannot_read_is_refused(cells, header, why):
    parsed, result = exactly(column(cells, header.removeprefix("category(").removesuffix(")")), [header])
    with pytest.raises(InputError, match=why):
        spreadsheet_formula(result.formula, parsed, None, False)


def test_truth_values_that_differ_only_by_case_are_refused():
    table = replace(read_text(column(["True", "TRUE", "other"] * 3)), value_format=ValueFormat(letter_case="keep"))
    parsed, result = exactly(table, ["x"])
    with pytest.raises(InputError, match="would misread"):
        spreadsheet_formula(result.formula, parsed, None, False)


@pytest.mark.parametrize(
    ("cells", "term", "why"),
    [
        (["1", "2", "4", "7"], "x" + "^0.9)" * 12, r"does not fit a workbook's cell\. .* a cell takes 8,192"),
        (["a" * 40_000, "b"] * 3, "x", "40,000 characters, and a workbook's cell takes 32,767"),
    ],
    ids=["term", "text"],
)
def test_what_a_workbooks_cell_cannot_hold_is_refused(cells, term, why, tmp_path):
    term = "(" * term.count(")") + term.replace("0.9", "(x/9)", 3)
    parsed, result = exactly(column(cells), [term])
    with pytest.raises(InputError, match=why):
        write_workbook(result.formula, parsed, tmp_path / "w.xlsx")
    assert not list(tmp_path.iterdir())


def test_the_other_exports_keep_categories_that_differ_by_case(write, tmp_path, capsys):
    files = {"python": "f.py", "script": "s.py", "notebook": "n.ipynb", "latex": "f.tex", "report": "r.html"}
    flags = [word for flag, name in files.items() for word in (f"--{flag}", str(tmp_path / name))]
    assert fit([str(write(GENOTYPES)), "--features", "gene", *flags]) == 0
    predict = runpy.run_path(tmp_path / "f.py")["predict"]
    assert [predict(gene) for gene in ("AA", "Aa", "aa")] == pytest.approx(GENOTYPE_MEANS[:3])
    cells = json.loads((tmp_path / "n.ipynb").read_text("utf-8"))["cells"]
    notebook = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    for code in (notebook, (tmp_path / "s.py").read_text("utf-8")):
        program = write(code + "\nprint(np.ravel(y_hat).tolist())", "run.py")
        printed = subprocess.check_output([sys.executable, program], env=os.environ | {"MPLBACKEND": "Agg"})
        assert json.loads(printed.splitlines()[-1]) == pytest.approx(GENOTYPE_MEANS, rel=1e-4)
    for name in ("f.tex", "r.html"):
        assert re.search(
            r"10\b.*\[gene = Aa\].*30\b.*\[gene = aa\]", (tmp_path / name).read_text("utf-8").replace("\xa0", " ")
        )


def test_a_pdf_keeps_the_users_words(tmp_path):
    words = ["--student", "Li\tMing {nb}", "--conclusion", "of {nb} pages\tone\x0btwo\u2003three\x1ffour"]
    assert fit([*words, "--report", str(tmp_path / "r.pdf")]) == 0
    with pypdfium2.PdfDocument(tmp_path / "r.pdf") as document:
        text = " ".join(document[0].get_textpage().get_text_range().split())
    assert "Li Ming {nb}" in text
    assert "of {nb} pages one two three four" in text
