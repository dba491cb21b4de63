import os
import subprocess
import sys

import pytest
import xlsxwriter
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSplitter

from gui.platform.preferences import Preferences
from model.resources import HOME
from tests.tables import FLATS, flats
from tests.user import Button, User

pytestmark = pytest.mark.not_about_plots


def roles(user):
    return [field.role for field in user.bench.parsed.fields]


def click_role(user, column):
    user.click(user.table.header.viewport(), at=user.table.header.chip(column).center())


def test_a_table_is_typed_from_nothing(user):
    user.do("new")
    assert "no rows" in user.verdict
    for row, (x, y) in enumerate([("1", "3"), ("2", "5"), ("4", "9")]):
        user.type_in_cell(row, 0, x)
        user.type_in_cell(row, 1, y)
    user.table.go_to(0, 0)
    user.do("rename_column", "Time (s)")
    user.train()
    assert user.formula == "y = 2 × Time + 1"


def test_tab_enter_and_the_right_arrow_move_as_in_a_spreadsheet(user):
    user.do("new")
    user.table.go_to(0, 0)
    keys = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return, ">": Qt.Key.Key_Right}
    for sign in "1\t3\n2\t5.1\n9>11\n":
        QTest.keyClick(QApplication.focusWidget(), keys.get(sign, sign))
        user.wait()
    assert user.cells()[:4] == [["1", "3"], ["2", "5.1"], ["9", "11"], ["", ""]]


def test_one_click_changes_a_role_and_the_box_changes_the_target(user):
    assert user.table.header.lines(0) == ("No.", "row number")
    click_role(user, 2)
    assert roles(user) == ["ignored", "feature", "ignored", "feature", "feature", "target"]
    QTest.keyClick(user.window.data.target, Qt.Key.Key_Up)
    user.train()
    assert user.formula.startswith("Bus distance = ")
    assert "Price" in user.formula
    assert user.window.isWindowModified()


def test_a_category_becomes_a_feature_with_one_click(user, write):
    user.open(write("side,x,y\nnorth,1,2\nsouth,2,14\nnorth,3,6\nSouth,5,20\n"))
    click_role(user, 0)
    user.train()
    assert user.formula.lower() == "y = 10 × [side = south] + 2 × x + 0"
    assert "The baseline is side = north" in user.window.result.notes.text()


def test_every_edit_can_be_undone_and_redone(user):
    versions = [(user.bench.table.headers, user.cells())]
    for command in (
        "insert_row",
        "delete_rows",
        "insert_column",
        "delete_columns",
        "fill_down",
        "clear",
        "cut",
        "sort_down",
        "transpose",
    ):
        user.select(1 + len(versions), 1, 2 + len(versions), 1 + (command == "cut"))
        user.do(command)
        versions.append((user.bench.table.headers, user.cells()))
        assert versions[-1] != versions[-2], command
    for version in reversed(versions[:-1]):
        user.do("undo")
        assert (user.bench.table.headers, user.cells()) == version
    assert not user.window.isWindowModified()
    for _ in versions[1:]:
        user.do("redo")
    assert user.cells() == versions[-1][1]


def test_ranges_go_to_and_from_a_spreadsheet(user):
    user.table.setFocus()
    user.select(0, 1, 1, 2)
    QTest.keyClick(user.table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert QApplication.clipboard().text() == "55\t3\n60\t5\n"
    user.table.go_to(17, 4)
    user.do("paste")
    assert [row[4:] for row in user.cells()[17:]] == [["55", "3"], ["60", "5"]]


def test_a_table_pasted_into_an_empty_one_brings_its_header(user):
    user.do("new")
    QApplication.clipboard().setText(flats("a\tb\tc", "\t", "\r\n"))
    user.do("paste")
    assert (user.bench.table.headers, user.bench.table.height) == (["a", "b", "c"], len(FLATS))


def test_rows_that_are_out_say_why_and_can_be_brought_back(user, write):
    user.open(write(flats().replace("63.25", "6o.25") + "Total,70,12328.75\n"))
    assert user.window.status.facts.text() == "8 rows, 2 features · 1 row out (total or average), 1 row has a bad cell"
    assert "“6o.25” is not a number" in user.table.model().index(1, 0).data(Qt.ItemDataRole.ToolTipRole)
    user.type_in_cell(8, 0, "100")
    user.do("bring_back")
    user.table.go_to(0, 0)
    user.do("leave_out")
    assert user.bench.prepared.problem.dataset.training.tolist() == [2, 3, 4, 5, 6, 7, 8]


def test_find_and_the_column_summary(user):
    QTest.keyClicks(user.window.data.search, "1100\r")
    user.wait()
    assert (user.table.currentIndex().row(), user.table.currentIndex().column()) == (10, 4)
    assert user.window.data.summary.text().startswith("Bus distance: 250 to 1100")


def test_clicking_a_point_selects_its_row_and_marks_it_in_the_plots(user):
    user.train()
    user.show_plots(True)
    fit, errors = user.tab("training").cards[1:3]
    user.click(fit.canvas, at=user.point_of(fit, 298, 289.08))
    assert user.table.currentIndex().row() == 17
    assert errors.plot.moving[-1].get_xydata().round(1).tolist() == [[18, -8.9]]


def test_the_preview_overrules_what_was_assumed(user, write):
    def choose(preview):
        preview.header.setValue(2)
        preview.gaps.setText("9")
        user.wait(lambda: "Rows of data: 7" in preview.outcome.text())
        preview.accept()

    user.open(write(flats()))
    user.do("change_reading", choose)
    assert (user.bench.table.headers, len(user.bench.prepared.problem.dataset.with_gaps)) == (["48.5", "2", "810.5"], 1)


def test_an_ambiguous_file_asks_before_it_gives_a_number(user, write):
    user.open(write("x\ty\n1,250\t3\n2,500\t4\n"))
    assert (user.formula, user.window.result.buttons[1].text()) == ("", "Thousands mark")
    user.click(user.window.result.buttons[1])
    user.do("skip")
    assert user.formula == "y = 0.0008 × x + 2"


def test_a_dropped_file_opens_and_becomes_recent(user, write):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path := write(flats(), "楼 & 价.csv"))])
    drop = QDropEvent(
        QPointF(QPoint(9, 9)), Qt.DropAction.CopyAction, data, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    )
    user.window.dropEvent(drop)
    user.wait()
    assert (user.cell(0, 0), Preferences.load().recent) == ("48.5", [str(path)])


def test_cancelling_an_opening_keeps_the_table(user, write):
    user.window.files.open(write("a b\n" + "1 2\n" * 600_000, "long.txt"))
    user.wait(user.window.status.cancel.isVisible)
    user.click(user.window.status.cancel)
    assert (user.bench.table.height, user.window.status.cancel.isVisible()) == (18, False)


def test_the_look_can_change_while_a_table_is_being_read(user):
    with user.slowly():
        user.type_in_cell(0, 1, "")
        user.do("theme_dark")
        user.do("language_zh")
    assert user.window.status.facts.text() == "18 行，4 个特征 · 1 行有缺失值"


def test_a_refused_file_leaves_the_table_and_its_edits_as_they_were(user, write):
    user.type_in_cell(0, 1, "56")
    user.open(write(b"\x89PNG\r\n\x1a\n" + bytes(99)), Button.Ok)
    assert "not a table" in user.told[-1]
    assert (user.cell(0, 1), user.window.isWindowModified()) == ("56", True)


def test_saving_takes_in_the_cell_that_is_still_being_typed(user, write):
    user.open(path := write(flats()))
    user.type_in_cell(0, 0, "49", finish=False)
    user.do("save")
    assert (path.read_text("utf-8-sig"), user.window.isWindowModified()) == (flats().replace("48.5", "49"), False)


@pytest.mark.parametrize("command", ["new", "example_by_hand", "quit"])
def test_unsaved_edits_are_never_dropped_without_asking(command, user, tmp_path):
    user.type_in_cell(0, 1, "56")
    user.do(command, Button.Cancel)
    user.do(command, Button.Save, None)
    assert (user.cell(0, 1), user.window.isVisible()) == ("56", True)
    user.do(command, Button.Save, tmp_path / "kept")
    assert "1,56,3" in (tmp_path / "kept.csv").read_text("utf-8-sig")
    assert not user.window.isVisible() if command == "quit" else user.bench.table.width == 2


def test_a_column_named_in_a_file_with_no_header_keeps_its_name_and_the_others_their_roles(user, write):
    user.open(path := write(flats("")))
    user.table.go_to(0, 2)
    user.do("rename_column", "price")
    user.do("save")
    user.open(path)
    assert (user.bench.table.headers, roles(user)) == (
        ["Column 1", "Column 2", "price"],
        ["feature", "feature", "target"],
    )


def test_decimal_commas_saved_as_csv_are_never_read_as_thousands(user, write, tmp_path):
    user.open(write("x\ty\n1,250\t3\n2,500\t4\n", "t.txt"))
    user.click(user.window.result.buttons[0])
    user.do("save_as", tmp_path / "t.csv")
    user.open(tmp_path / "t.csv")
    assert "decimal mark or a thousands mark" in user.verdict


def test_a_failed_save_keeps_the_edits(user, write, tmp_path):
    (tmp_path / "gone").mkdir()
    user.open(path := write(flats(), "gone/t.csv"))
    user.type_in_cell(0, 0, "49")
    path.unlink()
    path.parent.rmdir()
    user.do("new", Button.Save, Button.Ok)
    assert "t.csv was not saved" in user.told[-1]
    assert (user.cell(0, 0), user.window.isWindowModified()) == ("49", True)


def test_a_file_changed_by_another_program_is_not_overwritten_silently(user, write):
    user.open(path := write(flats()))
    user.type_in_cell(0, 0, "49")
    path.write_text("theirs")
    user.do("save", Button.No)
    assert path.read_text() == "theirs"
    user.do("save", Button.Yes)
    assert "49,2" in path.read_text("utf-8-sig")


def test_saving_a_workbooks_sheet_asks_for_a_new_name(user, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([("a", "b", "c"), *FLATS]):
            sheet.write_row(at, 0, row)
    before = path.read_bytes()
    user.open(path)
    user.do("save", tmp_path / "sheet.csv")
    user.type_in_cell(0, 0, "49")
    user.do("save")
    assert path.read_bytes() == before
    assert (tmp_path / "sheet.csv").read_text("utf-8-sig").startswith("a,b,c\n49,2,810.5")


EDIT_AND_CRASH = """
import os
from PySide6.QtWidgets import QApplication, QSplitter
from gui.platform.paths import own_folder
from tests.user import User
app = QApplication([])
user = User()
user.type_in_cell(0, 1, "777")
user.wait(lambda: list(own_folder().glob("unsaved/*/edits.gradlab")))
os._exit(9)
"""


def test_after_a_crash_the_unsaved_edits_are_offered_back(user, own_folder):
    assert subprocess.run([sys.executable, "-c", EDIT_AND_CRASH], cwd=HOME, env=os.environ).returncode == 9
    user.answers.append(Button.Yes)
    user.window.recovery.offer()
    user.wait()
    assert (user.cell(0, 1), user.window.isWindowModified()) == ("777", True)
    user.leave()
    assert not list(own_folder.glob("unsaved/*"))


def test_a_second_window_does_not_take_the_first_ones_edits(user):
    user.type_in_cell(0, 1, "777")
    user.window.recovery.keep()
    user.wait()
    second = User()
    second.window.recovery.offer()
    assert (second.told, user.told) == ([], [])
    second.leave()


def test_preferences_are_remembered_and_damaged_ones_do_not_stop_a_start(user, own_folder):
    for command in ("theme_dark", "language_zh", "zoom_in"):
        user.do(command)
    user.window.findChild(QSplitter).moveSplitter(680, 1)
    user.window.close()
    user.start_again()
    assert user.window.findChild(QSplitter).sizes()[0] == pytest.approx(680, abs=8)
    second = User()
    assert (second.formula[:2], second.window.preferences.zoom) == ("点击", 115)
    assert second.window.palette().window().color().lightness() < 50
    second.leave()
    (own_folder / "preferences.json").write_text('{"zoom": -4, "geometry": 7')
    third = User()
    assert third.formula.startswith("Press Train")
    third.leave()
