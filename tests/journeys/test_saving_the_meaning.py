"""In the window: a save that could change what the data means asks first, and the reader's guesses can be undone."""

import csv

import pytest
import xlsxwriter
from PySide6.QtWidgets import QApplication

from tests.tables import FLATS, flats
from tests.user import Button

pytestmark = pytest.mark.not_about_plots

SIDE_BY_SIDE = "x,y,,t,u\n3,7,,1,2\n1,4,,2,4\n2,5,,3,5\n4,9,,4,9\n"


def sort_by_first_column(user):
    user.table.go_to(0, 0)
    user.do("sort_up")


@pytest.mark.parametrize(
    ("answer", "second_line"),
    [("Yes, keep them with their rows", "1,4,,2,4"), ("No, leave them where they are", "1,4,,1,2")],
)
def test_cells_beside_moved_rows_are_asked_about_once(answer, second_line, user, write):
    user.open(path := write(SIDE_BY_SIDE))
    user.type_in_cell(3, 1, "10")
    user.do("save")
    sort_by_first_column(user)
    user.do("save", None)
    assert ("D1:E5" in user.told[-1], path.read_text("utf-8-sig")) == (True, SIDE_BY_SIDE.replace("4,9,,", "4,10,,"))
    user.do("save", answer)
    user.type_in_cell(3, 1, "11")
    user.do("save")
    assert path.read_text("utf-8-sig").splitlines()[1::3] == [second_line, "4,11,,4,9"]


def test_cells_beside_a_table_still_go_with_their_rows_after_a_crash(user, write):
    user.open(path := write(SIDE_BY_SIDE + "\n=SUM(A2:A5)\n"))
    sort_by_first_column(user)
    user.window.recovery.keep()
    user.wait()
    user.window.recovery._held[1].unlock()
    user.start_again()
    user.answers.append(Button.Yes)
    user.window.recovery.offer()
    user.wait()
    user.do("save", "Yes, keep them with their rows")
    assert path.read_text("utf-8-sig") == "x,y,,t,u\n1,4,,2,4\n2,5,,3,5\n3,7,,1,2\n4,9,,4,9\n\n=SUM(A2:A5)\n"


def test_a_total_with_no_label_is_still_one_after_a_cell_is_changed_and_saved(user, write):
    user.open(path := write(flats() + "713.75,70,12328.75\n"))
    user.type_in_cell(2, 2, "1200")
    user.train()
    shown = user.formula
    user.do("save")
    user.open(path)
    user.train()
    assert (user.formula, user.bench.plan.problem.moments.count) == (shown, 8)


def test_a_save_that_would_open_as_another_fit_offers_an_experiment(user, write, tmp_path):
    user.open(path := write(text := flats() + "713.75,70,12328.75\n"))
    user.table.go_to(2, 0)
    user.do("delete_rows")
    user.do("save", "Save as an experiment…", tmp_path / "kept")
    assert ("8 rows, not 7" in user.told[-2], path.read_text()) == (True, text)
    user.open(tmp_path / "kept.gradlab")
    assert user.bench.plan.problem.moments.count == 7


def test_the_spreadsheet_formula_follows_a_workbooks_table_into_its_csv_file(user, tmp_path):
    def copied():
        user.train()
        entries = user.window.result.copy.menu().actions()
        next(entry for entry in entries if entry.text() == "Formula for a spreadsheet").trigger()
        user.wait()
        return QApplication.clipboard().text()

    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for at, line in enumerate([("area", "floor", "price"), *FLATS]):
            sheet.write_row(at + 1, 1, line)
    user.open(tmp_path / "book.xlsx")
    assert "COUNT(B3,C3)" in copied()
    user.do("save", tmp_path / "book.csv")
    assert "COUNT(A2,B2)" in copied()
    assert list(csv.reader((tmp_path / "book.csv").read_text("utf-8-sig").splitlines()))[1][:2] == ["48.5", "2"]


UNDONE = {
    "Read as a number": flats() + "60,3,-999\n",
    "Read as a gap": flats() + "60,-1,900\n70,-1,1000\n80,-1,1300\n",
    "Use as data": flats() + "713.75,70,12328.75\n",
    "Leave out": flats() + "\nSecond visit\n" + flats(),
    "Ignore them": "name,x,y,,a,b\nAnn,1,4,,7,2\nBo,2,5,,3,9\nCy,3,9,,8,4\nDi,5,11,,1,6\n",
    "Use as a feature": "ID,x,y\n10,3,22\n12,1,29\n15,4,32\n20,2,47\n25,6,55\n",
}


@pytest.mark.parametrize(("button", "text"), UNDONE.items(), ids=UNDONE)
def test_a_save_asks_once_a_guess_is_undone_since_opening_would_make_it_again(button, text, user, write):
    user.open(write(text))
    line = user.window.data.offers.lines[0]
    assert line.accept.text() == button
    user.click(line.accept)
    user.do("save", "Save only the cells")
    assert any("would give another fit" in told for told in user.told)


def test_a_row_that_was_set_aside_is_named_and_one_click_brings_it_back(user, write):
    user.open(write("town,x,y\na,12,30\nb,15,41\nc,9,22\nTotal,36,93\n"))
    line = user.window.data.offers.lines[0]
    assert (line.isVisible(), "row 4 (Total)" in line.text.text()) == (True, True)
    user.click(line.accept)
    assert (user.bench.plan.problem.moments.count, line.isVisible()) == (4, False)
    user.do("undo")
    assert (user.bench.plan.problem.moments.count, line.isVisible()) == (3, True)
