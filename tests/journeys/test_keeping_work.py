"""No ordinary editing, however impatient, loses or alters work."""

import json

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.tables import flats
from tests.user import Button

pytestmark = pytest.mark.not_about_plots


def saved(path):
    return path.read_text("utf-8-sig")


@pytest.mark.parametrize("text", ["Sales\n" + flats("Area,Rooms,Price") + "Source: agent\n", flats("x;y;z", ";")])
def test_cutting_everything_and_pasting_it_back_leaves_the_file_as_it_was(text, user, write):
    user.open(path := write(text))
    with user.slowly():
        user.table.selectAll()
        user.do("cut")
        user.do("paste")
        user.do("save")
    assert saved(path) == text
    user.do("cut")
    user.do("paste")
    user.do("save")
    assert saved(path) == text


@pytest.mark.parametrize("pasted", ["1\t2\n3\t4\n", "area\tPRICE\n1\t2\n3\t4\n", "Area,Price\n1,2\n3,4\n"])
def test_pasting_into_a_template_keeps_its_names(pasted, user, write):
    user.open(path := write("Area,Price\n"))
    QApplication.clipboard().setText(pasted)
    user.do("paste")
    user.do("save")
    assert saved(path) == "Area,Price\n1,2\n3,4\n"


def test_pasting_into_a_new_table_keeps_the_names_given_to_it(user, tmp_path):
    user.do("new")
    user.do("rename_column", "Time")
    QApplication.clipboard().setText("1\t2\n3\t4\n")
    user.do("paste")
    user.do("save", tmp_path / "t")
    assert saved(tmp_path / "t.csv") == "Time,y\n1,2\n3,4\n"


def late(user, answer):
    """The answer to a dialog that stays open until every job is done."""

    def reply(dialog):
        user.let_jobs_end()
        user.idle(70)
        user.reply(dialog, answer)

    return reply


def test_save_as_while_another_file_loads_saves_the_table_that_was_on_screen(user, write):
    user.open(mine := write(flats(), "mine.csv"))
    with user.slowly():
        user.open(write("a,b\n1,2\n3,5\n", "large.csv"))
        user.do("save_as", late(user, mine))
    assert (saved(mine), user.bench.table.headers) == (flats(), ["a", "b"])


def test_a_rename_dialog_left_open_renames_the_column_that_it_was_opened_on(user, write):
    user.open(mine := write(flats(), "mine.csv"))
    with user.slowly():
        user.open(write("a,b\n1,2\n3,5\n", "large.csv"))
        user.do("rename_column", late(user, "size"), Button.Save)
    assert (saved(mine), user.bench.table.headers) == (flats("size,floor,price"), ["a", "b"])


def test_typing_and_deleting_during_a_sort_hit_the_rows_that_were_seen(user, write):
    user.open(write("x,y\n1,10\n2,20\n3,30\n4,40\n"))
    with user.slowly():
        user.do("sort_down")
        user.type_in_cell(0, 1, "11")
        user.table.go_to(1, 0)
        user.do("delete_rows")
        user.do("delete_rows")
        user.type_in_cell(3, 1, "4", finish=False)
    QTest.keyClicks(user.table.editor, "4\r")
    user.wait()
    assert user.cells() == [["4", "44"], ["3", "30"], ["1", "11"]]
    assert "no longer in the table" in user.window.status.remark.text()


def test_a_new_row_has_the_cursor_at_once_however_wide_the_table(user, write):
    user.open(write(",".join(f"c{at}" for at in range(2500)) + "\n" + ("1," * 2499 + "2\n") * 3))
    user.window.data.editing.append_row()
    assert user.table.currentIndex().row() == 3


def test_cancel_stops_only_the_job_that_it_stands_beside(user, write):
    user.open(path := write(flats()))
    user.type_in_cell(0, 0, "49")
    status = user.window.status
    with user.slowly():
        user.do("train")
        user.do("save")
        user.wait(lambda: status.cancel.isVisible() and status.job.text() == "Training…")
        user.click(status.cancel)
    assert (saved(path), user.timeline.value()) == (flats().replace("48.5", "49"), 0)
    user.type_in_cell(0, 0, "50")
    with user.slowly():
        user.do("save")
        user.wait(lambda: status.cancel.isVisible() and status.job.text().startswith("Saving"))
        user.click(status.cancel)
    assert (status.remark.text(), user.window.isWindowModified()) == ("table.csv was not saved.", True)


def test_closing_waits_for_the_edits_and_the_save_that_are_under_way(user, write):
    user.open(path := write("x,y\n1,10\n2,20\n"))
    with user.slowly():
        user.do("sort_down")
        user.do("save")
        user.do("quit")
        assert user.window.isVisible()
    assert (saved(path), user.window.isVisible()) == ("x,y\n2,20\n1,10\n", False)


def test_a_file_that_arrives_waits_for_the_cell_that_is_being_typed_and_then_asks(user, write):
    user.window.jobs.gate.clear()
    user.open(write(flats()))
    user.type_in_cell(0, 1, "5", finish=False)
    user.let_jobs_end()
    user.idle(80)
    user.answers.append(Button.Cancel)
    QTest.keyClicks(user.table.editor, "6\r")
    user.wait()
    assert (user.cell(0, 1), len(user.answers)) == ("56", 0)


def test_train_pressed_while_a_file_is_read_trains_that_file(user, write):
    with user.slowly():
        user.open(write("x,y\n1,3\n2,5\n3,7\n"))
        user.do("skip")
    assert " ".join(user.formula.split()) == "y = 2 × x + 1"


def test_opening_the_same_file_and_saving_first_shows_what_was_saved(user, write):
    user.open(path := write(flats()))
    user.type_in_cell(0, 0, "49")
    user.open(path, Button.Save)
    assert (user.cell(0, 0), user.window.isWindowModified()) == ("49", False)


@pytest.mark.parametrize(("preedit", "first"), [("", "É"), ("bei", "北京")])
def test_the_first_text_from_an_input_method_reaches_the_cell(preedit, first, user):
    user.table.setFocus()
    user.table.go_to(0, 0)
    assert user.table.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
    if preedit:
        QApplication.sendEvent(QApplication.focusWidget(), QInputMethodEvent(preedit, []))
        assert QApplication.focusWidget() is user.table  # A change of focus would end the composition.
    commit = QInputMethodEvent()
    commit.setCommitString(first)
    QApplication.sendEvent(QApplication.focusWidget(), commit)
    QTest.keyClicks(QApplication.focusWidget(), "mile\r")
    user.wait()
    assert user.cell(0, 0) == first + "mile"


def test_the_editor_never_cuts_or_changes_a_cell(user, write):
    long = "line\r\n\tof text" * 3000
    user.open(write(f'x,y,note\n1,2,"{long}"\n3,5,b\n'))
    for keys, expected in (("\r", long), ("!\r", long + "!")):
        user.table.go_to(0, 2)
        QTest.keyClick(user.table, Qt.Key.Key_F2)
        QTest.keyClick(user.table.editor, Qt.Key.Key_End)
        QTest.keyClicks(user.table.editor, keys)
        user.wait()
        assert user.cell(0, 2) == expected


@pytest.mark.parametrize("name", ["week3.final", "week3.csv", "v1.2"])
def test_an_experiment_is_one_whatever_it_is_called(name, user, tmp_path):
    user.do("save_experiment", tmp_path / name)
    assert json.loads((tmp_path / f"{name}.gradlab").read_bytes())["format"] == "gradient-lab-experiment"


def test_runs_made_since_an_experiment_was_saved_are_asked_about(user, tmp_path):
    user.do("save_experiment", tmp_path / "e")
    user.train()
    user.do("new", Button.Save)
    user.open(tmp_path / "e.gradlab")
    user.timeline.setValue(7)
    assert not user.window.isWindowModified()
    user.click(user.tab("runs").race)
    user.do("new", Button.Cancel)
    assert "unsaved changes" in user.told[-1]


def test_an_experiment_saved_straight_after_an_edit_keeps_a_result_that_still_holds(user, tmp_path):
    user.set("validation", "30")
    user.table.go_to(2, 1)
    user.do("delete_rows")
    user.do("sort_down")
    user.train()
    user.timeline.setValue(37)
    formula, figures = user.formula, user.window.result.figures.text()
    with user.slowly():
        user.do("rename_column", "Size")
        user.do("save_experiment", tmp_path / "e")
    user.do("new")
    user.open(tmp_path / "e.gradlab")
    assert (user.formula, user.window.result.figures.text()) == (formula.replace("Area", "Size"), figures)


def test_opening_an_experiment_again_and_again_lists_its_runs_once(user, tmp_path):
    user.train()
    user.click(user.tab("runs").race)
    user.do("save_experiment", tmp_path / "e")
    for _ in range(3):
        user.open(tmp_path / "e.gradlab")
    assert sorted(record.title for record in user.bench.runs.records)[-2:] == ["RMSProp", "Run 1"]
    assert len(user.bench.runs.records) == 8


@pytest.mark.parametrize("command", ["make_feature", "make_ignored"])
def test_a_role_given_to_all_columns_leaves_the_target(command, user):
    user.table.selectAll()
    user.do(command)
    assert user.bench.parsed.target.name == "Price"


def test_a_target_that_the_user_did_not_choose_is_announced(user):
    user.table.go_to(0, 5)
    user.do("delete_columns")
    assert user.window.status.remark.text() == "The target is now Bus distance."


def test_leaving_out_a_row_or_sorting_leaves_the_held_out_rows_where_they_are(user):
    def held_out():
        return {user.cell(row, 0) for row in range(18) if user.table.cells.row_state(row)[0] == "◇"}

    user.set("validation", "30")
    before = held_out()
    user.table.go_to(int(np.min(user.bench.prepared.problem.dataset.training)), 2)
    user.do("leave_out")
    user.do("sort_down")
    assert (held_out(), len(before)) == (before, 5)


def test_a_column_of_decimal_commas_pasted_into_a_new_table_stays_one_column(user):
    user.do("new")
    QApplication.clipboard().setText("1,5\n2,5\n3,25\n")
    user.do("paste")
    assert user.cells()[:3] == [["1,5", ""], ["2,5", ""], ["3,25", ""]]
