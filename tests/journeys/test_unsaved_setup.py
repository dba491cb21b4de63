"""Roles, model settings and ticked runs are not discarded without a prompt, and leaving a lesson restores the rest."""

import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from model.resources import HOME
from tests.tables import flats
from tests.user import Button

pytestmark = pytest.mark.not_about_plots


def set_run_ticked(user, is_ticked=True):
    state = Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked
    user.tab("runs").list.topLevelItem(0).setCheckState(0, state)
    user.wait()


def run_on_column(user, command):
    user.table.go_to(0, 1)
    user.do(command)


def drop_file(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    buttons = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *buttons))
    user.wait()


CHANGES = {
    "tick": set_run_ticked,
    "role": lambda user: run_on_column(user, "make_ignored"),
    "excluded_row": lambda user: run_on_column(user, "leave_out"),
    "penalty": lambda user: user.set("ridge", "0.5"),
    "validation": lambda user: user.set("validation", "30"),
}


@pytest.mark.parametrize("is_example", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_every_action_that_replaces_the_document_prompts(change, is_example, user, write):
    other_path = write("a,b\n1,2\n3,5\n", "other.csv")
    if not is_example:
        user.open(write(flats()))
    user.train()
    document = user.bench.document
    CHANGES[change](user)
    assert user.window.isWindowModified()
    for command in ("quit", "new", "example_study_hours"):
        user.do(command, Button.Cancel)
    user.open(other_path, Button.Cancel)
    user.answers.append(Button.Cancel)
    drop_file(user, other_path)
    assert sum("as an experiment?" in text for text in user.told) == 5
    assert user.window.isVisible() and user.bench.document is document


@pytest.mark.parametrize("is_example", [False, True])
def test_training_and_reverted_changes_do_not_prompt(is_example, user, write):
    if not is_example:
        user.open(write(flats()))
    user.train()
    user.do("step")
    set_run_ticked(user)
    set_run_ticked(user, False)
    user.set("ridge", "0.5")
    user.set("ridge", "0")
    run_on_column(user, "make_ignored")
    user.do("undo")
    user.do("quit")
    assert not user.window.isVisible()


def test_changing_language_keeps_an_examples_setup_unsaved(user):
    user.set("ridge", "0.5")
    user.do("language_zh")
    assert user.bench.table.headers[0] != "Area" and user.window.isWindowModified()


def test_saving_the_cells_leaves_the_setup_unsaved(user, write, tmp_path):
    user.open(path := write(flats()))
    user.type_in_cell(0, 0, "49")
    user.set("ridge", "0.5")
    user.train()
    set_run_ticked(user)
    user.do("save")
    assert path.read_text("utf-8-sig") == flats().replace("48.5", "49") and user.window.isWindowModified()
    user.do("new", Button.Save, tmp_path / "kept.gradlab")
    user.open(tmp_path / "kept.gradlab")
    assert user.bench.settings.ridge == 0.5 and user.bench.runs.current.overlaid
    assert not user.window.isWindowModified()


def test_recovery_restores_the_latest_setup(user, write, own_folder):
    user.open(write(flats()))
    run_on_column(user, "make_ignored")
    user.window.recovery.keep()
    user.set("ridge", "0.5")
    user.train()
    set_run_ticked(user)
    formula = user.formula
    user.idle(600)  # The recovery copy is written 500 ms after a change.
    user.wait()
    (directory,) = own_folder.glob("unsaved/*")
    shutil.copytree(directory, directory.with_name("crashed"), ignore=shutil.ignore_patterns("lock"))
    user.do("new", Button.Discard)
    user.answers.append(Button.Yes)
    user.window.recovery.offer()
    user.wait()
    assert (user.formula, user.bench.settings.ridge, user.bench.runs.current.overlaid) == (formula, 0.5, True)
    user.do("save", "Save only the cells")
    assert user.window.isWindowModified()


@pytest.mark.parametrize("is_trained", [False, True])
def test_advice_returns_after_a_lesson(is_trained, user):
    if is_trained:
        user.train()
    advice = user.tab("advice")
    expected = (advice.summary.text(), advice.checked.text())
    user.do("lesson_1")
    user.click(user.window.theatre.lesson.leave)
    assert (advice.summary.text(), advice.checked.text()) == expected and expected[0]


COPY_AND_EXIT = """
from PySide6.QtWidgets import QApplication
from tests.user import User
app = QApplication([])
user = User(sees_plots=False)
user.train()
user.click(user.tab("runs").copy)
user.leave()
assert "<table" in app.clipboard().mimeData().html()
"""


def test_process_exits_normally_with_a_table_on_the_clipboard():
    assert subprocess.run([sys.executable, "-c", COPY_AND_EXIT], cwd=HOME).returncode == 0
