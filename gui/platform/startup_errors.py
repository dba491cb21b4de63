"""What to tell someone whose machine cannot start the program, or finish `fit`. It must load with nothing installed."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from gui.platform.memory_limit import lack_of_memory, memory_limit
from model.files import cause_of, is_disk_full
from model.i18n import LANGUAGES, _, set_language, shortened, terminal_language
from model.memory import is_out_of_memory
from model.resources import HOME
lazy from gui.platform.paths import log_path

QT_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libx11-xcb1 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1"
)
_PACKAGES = {"PySide6": "PySide6-Essentials", "shiboken6": "PySide6-Essentials", "PIL": "pillow", "fpdf": "fpdf2"}


def explain(error: BaseException) -> str:
    """Say why the program could not start, and log the error."""
    set_language(_wanted_language())
    log = _logged(error)
    if is_out_of_memory(error):
        return lack_of_memory()
    if isinstance(error, ImportError) and "cannot open shared object file" in str(error):
        return _missing_library(str(error).split(":")[0])
    if isinstance(error, ModuleNotFoundError) and not getattr(sys, "frozen", False):
        return _missing_package(error)
    message = _("Gradient Lab could not start: {error}\n\nInstalling it again may help. The details are in {path}")
    return message.format(error=f"{type(error).__name__}: {error}", path=log)


def explain_failed_fit(error: BaseException) -> str:
    """Say why `fit` ended with neither a result nor a refusal, and log the error."""
    if isinstance(error, ImportError) or is_out_of_memory(error):
        return explain(error)
    set_language(_wanted_language())
    if isinstance(error, OSError) and is_disk_full(error):  # A file that fails is refused by name.
        return _("The result could not be printed. {cause}").format(cause=cause_of(error))
    message = _("Gradient Lab stopped at a fault of its own: {error}\n\nThe details are in {path}")
    message = message.format(error=shortened(f"{type(error).__name__}: {error}", 200), path=_logged(error))
    if memory_limit():  # A library that could load only a part of itself fails later, in any way.
        message += "\n\n" + _("The likely cause: {cause}").format(cause=lack_of_memory())
    return message


def _wanted_language() -> str:
    """The language of --language, or else the terminal's. The flags may not have been parsed yet."""
    words = [part for word in sys.argv for part in word.split("=", 1)]
    asked = [code for flag, code in pairwise(words) if flag == "--language" and code in LANGUAGES]
    return asked[-1] if asked else terminal_language()


def _logged(error: BaseException) -> Path:
    try:
        path = log_path()
    except ImportError:
        path = Path(tempfile.mkdtemp(prefix="gradient-lab-"), "start.log")
    with suppress(OSError, MemoryError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as log:
            print(time.strftime("%Y-%m-%d %H:%M:%S"), "The program stopped", file=log)
            traceback.print_exception(error, file=log)
    return path


def _missing_package(error: ModuleNotFoundError) -> str:
    if (HOME / "pyproject.toml").exists():
        command = _command(sys.executable, "-m", "pip", "install", str(HOME))
        if sys.prefix == sys.base_prefix:  # A system's own Python often refuses to install anything.
            python = str(HOME / ".venv" / ("Scripts" if os.name == "nt" else "bin") / "python")
            steps = (
                [sys.executable, "-m", "venv", str(HOME / ".venv")],
                [python, "-m", "pip", "install", str(HOME)],
                [python, str(HOME / "main.py")],
            )
            command = " && ".join(_command(*step) for step in steps)
    else:
        module = (error.name or "").split(".")[0]
        command = _command(sys.executable, "-m", "pip", "install", _PACKAGES.get(module, module))
    return _("Gradient Lab needs {name}, which is not installed. Run: {command}").format(
        name=error.name, command=command
    )


def explain_no_window(qt_said: str) -> str:
    """Say why Qt gave up before it had a window."""
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if sys.platform != "linux":
        return explain(RuntimeError(qt_said))
    if has_display and "could not connect to display" not in qt_said:
        return _missing_library("Qt xcb")
    program = [sys.argv[0]] if not sys.argv[0].endswith(".py") else [sys.executable, sys.argv[0]]
    return _(
        "There is no display to open a window on. Start it from a desktop, or train without a window: {command}"
    ).format(command=_command(*program, "fit", "FILE"))


def _missing_library(name: str) -> str:
    return _("A system library that the window needs is missing ({name}). On Debian or Ubuntu, run: {command}").format(
        name=name, command=f"sudo apt install {QT_PACKAGES}"
    )


def _command(*words: str) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
