"""A file that could not be read is never overwritten, and answers survive a failed save."""

import errno
import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from PySide6.QtCore import QLockFile

from gui.platform.preferences import Preferences
from gui.state.stored_progress import StoredProgress
from model.lessons.reading import course
from model.resources import HOME
from tests.journeys.test_homework import signing
from tests.lesson_scripts import Student
from tests.user import Button

pytestmark = pytest.mark.not_about_plots

FILES = HOME / "tests" / "files"
STUDENT_COUNT = 30


@pytest.fixture
def register_path(own_folder):
    """A students.json of release 3.0.0 in which each student has one finished lesson."""
    template = json.loads((FILES / "release-3.0.0" / "class" / "students.json").read_bytes())["students"][0]
    students = [template | {"name": f"S{index}", "number": str(index)} for index in range(STUDENT_COUNT)]
    path = own_folder / "students.json"
    path.write_text(json.dumps({"students": students}))
    return path


def read_students(path):
    return {student["name"]: student["lessons"] for student in json.loads(path.read_bytes())["students"]}


def read_answers(path, name, step_index=0):
    return read_students(path)[name][course()[0].key]["attempts"][str(step_index)]["answers"]


@contextmanager
def inject_io_error(path, methods=("read_bytes", "stat")):
    """Make the `methods` of `Path` raise EIO for `path`, as a failing disk or network share does."""

    def wrap_method(method):
        def call_method(self, *arguments, **keywords):
            if path in (self, *arguments):
                raise OSError(errno.EIO, "Input/output error")
            return method(self, *arguments, **keywords)

        return call_method

    with pytest.MonkeyPatch.context() as patch:
        for name in methods:
            patch.setattr(Path, name, wrap_method(getattr(Path, name)))
        patch.setattr(
            Path, "exists", lambda self, exists=Path.exists: exists(self) and (self != path or "stat" not in methods)
        )
        yield


@contextmanager
def replace_content(path, content):
    original = path.read_bytes()
    path.write_text(content)
    yield
    assert path.read_text() == content
    path.write_bytes(original)


@contextmanager
def hold_lock(path):
    lock = QLockFile(str(path.with_suffix(".lock")))
    assert lock.tryLock(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gui.platform.storage._LOCK_TIMEOUT_MILLISECONDS", 0)
        yield
    lock.unlock()


FAILURES = {
    "Input/output error": lambda path: inject_io_error(path, ["read_bytes"]),
    "was not saved": lambda path: inject_io_error(path, ["replace"]),
    "is damaged": lambda path: replace_content(path, '{"students": [{"name": "A"'),
    "unknown field": lambda path: replace_content(path, '{"students": [{"name": "A", "class": "3B"}]}'),
    "newer Gradient Lab": lambda path: replace_content(path, '{"version": 2, "students": {}}'),
    "has locked": hold_lock,
}


@pytest.mark.parametrize("cause", FAILURES)
def test_answers_are_merged_once_the_failure_ends(cause, register_path, user):
    original_content, original_students = register_path.read_bytes(), read_students(register_path)
    with FAILURES[cause](register_path):
        user.start_again()
        user.do("lesson_1", signing("S7", "7"), Button.Ok)
        student = Student(user)
        student.type(49)
        student.type(50)
        assert student.panel.is_done and len(user.told) == 2
        assert "cannot be saved" in user.told[-1] and cause in user.told[-1]
    assert register_path.read_bytes() == original_content
    user.click(student.panel.next)
    students = read_students(register_path)
    assert read_answers(register_path, "S7") == ["49", "50"]
    del students["S7"][course()[0].key]
    assert students == original_students


def test_pending_answers_are_merged_with_those_of_another_window(register_path, user):
    user.do("lesson_1", signing("S7", "7"))
    with inject_io_error(register_path):
        user.answers.append(Button.Ok)
        Student(user).type(49)
        user.click(Student(user).panel.next)
        user.do("change_student", signing("New", "99"))
        Student(user).type(48)
        user.click(Student(user).panel.next)
    StoredProgress().sign_in("Other", "100")
    user.window.close()
    assert (read_answers(register_path, "S7"), read_answers(register_path, "New")) == (["49"], ["48"])
    assert read_answers(register_path, "S7", 1) == [] and len(read_students(register_path)) == STUDENT_COUNT + 2


def test_closing_asks_about_unsaved_answers(register_path, user):
    user.do("lesson_1", signing("S7", "7"))
    with inject_io_error(register_path):
        user.answers.append(Button.Ok)
        Student(user).type(50)
        user.do("quit", Button.Retry, Button.Cancel)
        assert user.window.isVisible() and all("closing discards them" in text for text in user.told[-2:])
    user.do("quit")
    assert not user.window.isVisible() and read_answers(register_path, "S7") == ["50"]


def test_answer_reads_the_register_once(register_path, user, monkeypatch):
    user.do("lesson_1", signing("S7", "7"))
    paths, read_bytes = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: paths.append(path) or read_bytes(path))
    Student(user).type(49)
    Student(user).type(50)
    assert Student(user).panel.is_done and paths.count(register_path) == 2


SIGN_IN_STUDENTS = """
import sys
from gui.state.stored_progress import StoredProgress
progress = StoredProgress()
print(flush=True)
sys.stdin.read()
for index in range(40):
    progress.sign_in(f"{sys.argv[1]}{index}", "")
while not progress.save_pending_changes():
    pass
"""


def test_concurrent_processes_lose_no_student(register_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", SIGN_IN_STUDENTS, name], cwd=HOME, **pipes) for name in "AB"]
    with processes[0], processes[1]:
        for process in processes:
            process.stdout.readline()
        for process in processes:
            process.stdin.close()
    assert len(read_students(register_path)) == STUDENT_COUNT + 80


def test_unreadable_release_2_progress_is_not_superseded(own_folder):
    legacy_path = Path(shutil.copy(FILES / "release-2.0.0" / "lesson" / "progress.json", own_folder))
    with inject_io_error(legacy_path):
        progress = StoredProgress()
        progress.sign_in("A", "1")
    assert not (own_folder / "students.json").exists()
    assert progress.save_pending_changes()
    assert list(read_students(own_folder / "students.json")["A"]) == list(json.loads(legacy_path.read_bytes()))


PREFERENCES = {
    "language": "zh",
    "theme": "dark",
    "zoom": 150,
    "geometry": "AQI=",
    "table_share": 0.25,
    "folder": "old",
    "recent": ["old.csv"],
}


def test_release_3_preferences_keep_their_values(own_folder):
    (own_folder / "preferences.json").write_text(json.dumps(PREFERENCES))
    loaded = Preferences.load()
    assert (loaded.language, loaded.theme, loaded.zoom, loaded.geometry) == ("zh", "dark", 150, b"\x01\x02")
    assert (loaded.table_share, loaded.folder, loaded.recent) == (0.25, "old", ["old.csv"])


def test_unread_preferences_are_not_overwritten(own_folder):
    path, messages = own_folder / "preferences.json", []
    path.write_text(json.dumps(PREFERENCES))
    with inject_io_error(path, ["read_bytes"]):
        preferences = Preferences.load()
        preferences.on_save_failed = messages.append
        preferences.remember(Path("new.csv"))
    with replace_content(path, '{"version": 2}'):
        preferences.save()
    assert json.loads(path.read_bytes()) == PREFERENCES and len(messages) == 2
    preferences.save()
    expected = PREFERENCES | {"folder": ".", "recent": ["new.csv", "old.csv"]}
    assert json.loads(path.read_bytes()).items() >= expected.items()


def test_corrupt_preferences_are_backed_up(own_folder):
    (own_folder / "preferences.json").write_text('{"zoom": 1')
    Preferences.load().remember(Path("new.csv"))
    assert [path.read_text() for path in own_folder.glob("preferences.json.*")] == ['{"zoom": 1']
    assert Preferences.load().recent == ["new.csv"]


def test_unreadable_lesson_is_not_replaced_by_a_new_step(user, tmp_path):
    path = Path(shutil.copy(FILES / "release-3.0.0" / "class" / "spring.toml", tmp_path))
    content = path.read_bytes()
    with inject_io_error(path):
        user.do("save_step", "Text", path, Button.Ok)
    assert path.read_bytes() == content and "cannot be opened" in user.told[-1]


@pytest.fixture
def recovery_directory(own_folder, user, write):
    """The recovery files of an edited table, with an origin.json as release 3.0.0 wrote it."""
    path = write("Title\nx,y,,note\n1,3,,a\n2,5,,b\n3,7,,c\n")
    directory = own_folder / "unsaved" / "crashed"
    directory.mkdir(parents=True)
    user.open(write("x,y\n7,3\n2,5\n3,7\n", "edited.csv"))
    user.do("save_experiment", directory / "edits.gradlab")
    sides = [[], [[["", "", "", ""], "row"], [["note", "a", "b", "c"], "row"]]]
    around = {"texts": ["Title\n", "", ""], "sides": sides, "header_line": 0, "row_lines": [1, 2, 3], "own_lines": 4}
    origin = {"title": "table.csv", "path": str(path), "stamp": [path.stat().st_mtime_ns, path.stat().st_size]}
    origin |= {"renamed": False, "around": around | {"formulas": []}, "texts": None}
    (directory / "origin.json").write_text(json.dumps(origin))
    user.do("new")
    return directory


def accept_recovery(user, answer=Button.Yes):
    user.answers.append(answer)
    user.window.recovery.offer()
    user.wait()


def test_release_3_recovery_metadata_keeps_its_values(recovery_directory, user, tmp_path):
    accept_recovery(user)
    user.do("save")
    assert (tmp_path / "table.csv").read_text("utf-8-sig") == "Title\nx,y,,note\n7,3,,a\n2,5,,b\n3,7,,c\n"


def test_unread_recovery_metadata_is_not_overwritten(recovery_directory, user):
    path = recovery_directory / "origin.json"
    content = path.read_bytes()
    with inject_io_error(path):
        accept_recovery(user)
    assert (user.cell(0, 0), user.bench.document.path, path.read_bytes()) == ("7", None, content)


def test_inaccessible_recovery_copy_is_not_deleted(recovery_directory, user):
    with inject_io_error(recovery_directory / "edits.gradlab"):
        accept_recovery(user, Button.Cancel)
    assert (recovery_directory / "edits.gradlab").exists()
