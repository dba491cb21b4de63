"""Starting, failing to start, icons, and what the system does to files."""

import ast
import os
import plistlib
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel

from gui.platform import launcher
from model import files
from model.data.io.reading import read_table
from model.errors import InputError
from model.resources import HOME
from tests.program import process

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="Windows' own")


def test_an_old_python_is_told_to_upgrade():
    ast.parse((HOME / "main.py").read_text("utf-8"), feature_version=(3, 8))
    pretend = "import runpy, sys; sys.version_info = (3, 14, 2); runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    done = process("fit", python=["-X", "utf8", "-c", pretend])
    assert (done.returncode, "needs Python 3.15" in done.stderr, "Traceback" in done.stderr) == (2, True, False)


FAULTY_WIDGET = """
import sys
from PySide6.QtWidgets import QApplication, QWidget

class Faulty(QWidget):
    def resizeEvent(self, event):
        [][3]

sys.excepthook = lambda kind, error, trace: print(kind.__name__)
app = QApplication([])
widget = Faulty()
for size in (100, 200):
    try:
        widget.resize(size, size)
        widget.show()
        app.processEvents()
    except IndexError:
        print("IndexError")
print("survived")
"""


def test_an_exception_from_c_code_in_an_event_handler_is_reported_and_survived():
    done = subprocess.run([sys.executable, "-c", FAULTY_WIDGET], capture_output=True, text=True)
    assert (done.returncode, set(done.stdout.split())) == (0, {"IndexError", "survived"})


def test_a_missing_dependency_is_named_with_the_command_that_installs_it():
    done = process(python=["-S"])
    assert (done.returncode, "pip install" in done.stderr, "Traceback" in done.stderr) == (2, True, False)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_with_no_display_it_says_what_to_do():
    done = process(QT_QPA_PLATFORM=None, DISPLAY=None, WAYLAND_DISPLAY=None, XDG_SESSION_TYPE=None)
    assert (done.returncode, "no display" in done.stderr, "fit FILE" in done.stderr) == (2, True, True)


@pytest.mark.skipif(sys.platform != "linux", reason="a freedesktop launcher")
def test_the_launcher_names_this_installation(tmp_path):
    done = process(
        "--create-launcher", HOME=str(tmp_path), XDG_DATA_HOME=None, XDG_CONFIG_HOME=None, XDG_DESKTOP_DIR=None
    )
    paths = [tmp_path / folder / "gradient-lab.desktop" for folder in (".local/share/applications", "Desktop")]
    assert done.stdout.splitlines() == list(map(str, paths))
    assert f'"{HOME / "main.py"}" %f' in paths[1].read_text("utf-8")
    assert "application/x-gradient-lab;" in paths[0].read_text("utf-8")
    assert "*.gradlab" in (tmp_path / ".local/share/mime/packages/gradient-lab.xml").read_text("utf-8")


@pytest.fixture
def broken_qt(tmp_path):
    (tmp_path / "PySide6.py").write_text('raise ImportError("DLL load failed while importing QtCore", name="QtCore")')
    return str(tmp_path)


def test_a_library_that_cannot_load_is_named_and_logged_and_pip_is_not_blamed(broken_qt, own_folder):
    done = process(PYTHONPATH=broken_qt)
    assert (done.returncode, "DLL load failed" in done.stderr, "pip" in done.stderr) == (2, True, False)
    assert "Traceback" in (own_folder / "gradient-lab.log").read_text("utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows shows a box of its own")
def test_where_nobody_sees_standard_error_the_system_shows_the_message(broken_qt, tmp_path):
    (box := tmp_path / "xmessage").write_text(f'#!/bin/sh\necho "$2" > "{tmp_path}/shown"')
    box.chmod(0o755)
    environment = os.environ | {"PYTHONPATH": broken_qt, "PATH": str(tmp_path)}
    subprocess.run([sys.executable, HOME / "main.py"], stderr=subprocess.DEVNULL, env=environment)
    assert "DLL load failed" in (tmp_path / "shown").read_text()


def test_a_closed_pipe_is_no_error():
    command = [sys.executable, HOME / "main.py", "fit"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as fit:
        fit.stdout.close()
        assert (fit.stderr.read(), fit.wait()) == (b"", 0)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs symbolic links")
def test_a_mac_icon_replaces_a_dangling_link_and_owns_experiments(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(launcher.platformdirs, "user_desktop_path", lambda: tmp_path)
    (tmp_path / "Gradient Lab").symlink_to(tmp_path / "gone")
    bundle, link = launcher._macos(["python", "main.py"])
    about = plistlib.loads((link / "Contents" / "Info.plist").read_bytes())
    assert link.samefile(bundle)
    assert about["UTExportedTypeDeclarations"][0]["UTTypeTagSpecification"]["public.filename-extension"] == ["gradlab"]


@on_windows
def test_a_windows_icon_keeps_a_chinese_folder(tmp_path):
    from gui.platform.shell_link import write_link

    script = str(tmp_path / "实验室" / "main.py")
    write_link(tmp_path / "梯度.lnk", [sys.executable, script], tmp_path / "i.ico")
    assert script.encode("utf-16-le") in (tmp_path / "梯度.lnk").read_bytes()


def test_every_command_with_an_f_key_has_another_and_no_key_has_two_commands(user):
    keys = [[key.toString() for key in action.shortcuts()] for action in user.window.findChildren(QAction)]
    assert [each for each in keys if each and all(re.search(r"F\d", key) for key in each)] == []
    with_control = [key for each in keys for key in each if key.startswith("Ctrl")]
    assert len(with_control) == len(set(with_control))


def test_a_save_waits_for_a_scanner_that_holds_the_new_file(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "held")] * 3, Path.replace

    def held(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", held)
    files.write_text(tmp_path / "t.csv", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


def test_a_folder_is_called_a_folder(tmp_path):
    for action in (read_table, lambda path: files.write_text(path, "")):
        with pytest.raises(InputError, match="It is a folder"):
            action(tmp_path)


@on_windows
@pytest.mark.parametrize("name", ["con.csv", "NUL", "com1.tar.csv"])
def test_the_name_of_a_device_is_refused(name, tmp_path):
    for action in (read_table, lambda path: files.write_text(path, "")):
        with pytest.raises(InputError, match="for a device"):
            action(tmp_path / name)
    done = process("fit", "--output", tmp_path / name)
    assert (done.returncode, "for a device" in done.stderr) == (2, True)


def test_the_file_dialog_is_chinese_throughout(user):
    def read(dialog):
        labels.extend(label.text() for label in dialog.findChildren(QLabel))
        dialog.reject()

    labels = []
    user.do("language_zh")
    user.do("open", read)
    assert len(labels) == 3 and not re.search("[a-z]{2}", "".join(labels))
