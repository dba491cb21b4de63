import os
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from model.resources import HOME
from tests.tables import flats
from tests.user import Button

pytestmark = pytest.mark.not_about_plots

TWO_TABLES = flats() + "\nt,u\n1,3\n2,5\n4,9\n"


def centre(view, row, column):
    return view.visualRect(view.model().index(row, column)).center()


def in_the_preview(user, act, rows):
    def answer(preview):
        user.wait(lambda: "Rows of data: 8" in preview.outcome.text())
        assert (list(map(str, preview.view.blocks)), str(preview.view.chosen)) == (["A11:B14"], "A1:C9")
        act(preview)
        user.wait(lambda: f"Rows of data: {rows}" in preview.outcome.text())
        preview.accept()

    user.do("change_reading", answer)


def test_a_click_in_the_preview_takes_another_block_and_saving_keeps_the_first(user, write):
    def click(preview):
        QTest.mouseClick(preview.view.viewport(), Qt.MouseButton.LeftButton, pos=centre(preview.view, 12, 1))

    user.open(path := write(TWO_TABLES))
    assert user.window.status.facts.text() == "8 rows, 2 features · A1:C9; 1 other block"
    in_the_preview(user, click, 3)
    user.type_in_cell(2, 0, "3")
    user.type_in_cell(2, 1, "7")
    user.train()
    user.do("save")
    assert (user.formula, path.read_text("utf-8-sig")) == ("u = 2 × t + 1", TWO_TABLES.replace("\n4,9", "\n3,7"))


def test_a_drag_or_a_typed_range_takes_any_cells(user, write):
    def drag(preview):
        view = preview.view
        QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=centre(view, 5, 2))
        QTest.mouseMove(view.viewport(), centre(view, 0, 1))
        QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=centre(view, 0, 1))

    user.open(path := write(TWO_TABLES))
    in_the_preview(user, drag, 5)
    assert user.bench.table.headers == ["floor", "price"]
    user.open(path)
    in_the_preview(user, lambda preview: (preview.range.setFocus(), QTest.keyClicks(preview.range, "a1:b5\r")), 4)
    assert user.bench.table.headers == ["area", "floor"]


def test_a_code_is_kept_as_a_number_from_the_preview(user, write):
    def keep(preview):
        preview.codes.click()
        preview.accept()

    user.open(write("x,y\n1,3\n2,-999\n3,7\n4,9\n"))
    assert "−999 read as a gap" in user.window.status.facts.text()
    user.do("change_reading", keep)
    assert user.window.status.facts.text() == "4 rows, 1 feature"


def test_variables_in_rows_are_turned_round_with_one_click(user, write):
    user.open(write("Indicator,2023,2022,2021,2020\nIncome,1,2,4,3\nSpending,3,5,9,7\n"))
    assert [button.text() for button in user.window.result.buttons[:2]] == ["Turn the table round", "Keep it as it is"]
    user.click(user.window.result.buttons[0])
    user.do("skip")
    assert user.formula == "Spending = 0 × Indicator + 2 × Income + 1"


def test_names_typed_into_the_first_row_are_offered_as_the_header(user):
    user.do("new")
    offer = user.window.data.offers.lines[0]
    for row, cells in enumerate([("Hours", "Score"), ("1", "3"), ("2", "5")]):
        for column, cell in enumerate(cells):
            user.type_in_cell(row, column, cell)
    assert offer.isVisible()
    user.click(offer.accept)
    user.train()
    assert (user.formula, offer.isVisible()) == ("Score = 2 × Hours + 1", False)


def test_a_columns_type_is_chosen_undone_and_saved(user, write, tmp_path):
    user.open(write("rooms,x,y\n1,1,1\n2,5,15\n3,2,3\n1,4,4\n2,3,13\n"))
    user.table.go_to(0, 0)
    user.do("type_category")
    user.train()
    formula = "y = 10 × [rooms = 2] + 1 × [rooms = 3] + 1 × x + 0"
    assert user.formula == formula
    user.do("save_experiment", tmp_path / "e")
    user.do("undo")
    assert user.bench.parsed.fields[0].contents.kind == "number"
    user.open(tmp_path / "e.gradlab", Button.Discard)
    assert user.formula == formula


@pytest.mark.parametrize(("answer", "days"), [("Day first", 31), ("Month first", 1)])
def test_the_order_of_a_date_to_predict_is_asked_and_answered(answer, days, user, write, tmp_path):
    user.open(write("day,y\n2024-01-01,0\n2024-03-01,60\n"))
    user.train()
    user.do("predict_file", write("day\n1/2/2024\n", "new.csv"), answer, tmp_path / "out.csv")
    assert float((tmp_path / "out.csv").read_text("utf-8-sig").split(",")[-1]) == pytest.approx(days)


def test_saving_a_data_set_asks_for_a_new_name(user, write, tmp_path):
    text = "@relation r\n@attribute x real\n@attribute y real\n@data\n1,3\n2,5\n"
    user.open(path := write(text, "t.arff"))
    user.do("save", tmp_path / "t.csv")
    assert (path.read_text(), (tmp_path / "t.csv").read_text("utf-8-sig")) == (text, "x,y\n1,3\n2,5\n")


EDIT_AND_CRASH = """
import os, pathlib, sys
from PySide6.QtWidgets import QApplication
from gui.platform.paths import own_folder
from tests.user import User
app = QApplication([])
user = User()
user.open(pathlib.Path(sys.argv[1]))
user.type_in_cell(0, 0, "7")
user.wait(lambda: list(own_folder().glob("unsaved/*/edits.gradlab")))
os._exit(9)
"""


def test_edits_that_come_back_after_a_crash_are_saved_with_the_other_blocks(user, write):
    path = write(text := "x,y,,slope,2\n1,3,,r,1\n2,5,,,\n3,7,,,\n4,9,,,\n\nt,u\n1,2\n")
    assert subprocess.run([sys.executable, "-c", EDIT_AND_CRASH, path], cwd=HOME, env=os.environ).returncode == 9
    user.answers.append(Button.Yes)
    user.window.recovery.offer()
    user.wait()
    user.do("save")
    assert path.read_text("utf-8-sig") == text.replace("1,3", "7,3")


def test_a_worksheets_workings_stay_out_of_the_fit_after_a_number_is_changed(user, write):
    user.open(write("x,y,xy,x²\n1,3,3,1\n2,5,10,4\n3,7,21,9\n4,20,80,16\nSum,35,114,30\n"))
    user.type_in_cell(3, 1, "9")
    user.train()
    assert user.formula == "y = 2 × x + 1"
