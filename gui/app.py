"""Starting the application."""

import argparse
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from gui.main_window import MainWindow
from gui.platform import crashes
from gui.platform.startup_errors import explain_no_window
from model.errors import InputError
from model.i18n import set_language, terminal_language
from model.version import VERSION
lazy from gui.platform.launcher import create_launchers


class MacApplication(QApplication):
    """Opens a file that is dropped on the icon, which macOS hands over as an event and not as an argument."""

    open_file: Callable[[Path], None] | None = None

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and self.open_file:
            self.open_file(Path(event.file()))
        return super().event(event)


def run(arguments: list[str], fail: Callable[[str], int]) -> int:
    """Open the window, and return the exit status. If it cannot open, `fail` says why without Qt and gives that."""
    parser = argparse.ArgumentParser(
        "gradient-lab",
        description="Open the Gradient Lab window.",
        epilog="gradient-lab fit --help: training with no window. gradient-lab marks --help: a class's marks.",
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table or an experiment to open")
    parser.add_argument("--create-launcher", action="store_true", help="put an icon on the desktop and in the menu")
    parser.add_argument("--version", action="version", version=VERSION)
    flags = parser.parse_args(arguments)
    set_language(terminal_language())
    if flags.create_launcher:
        return _create_launcher()

    crashes.start_log()
    app = _start_qt(fail)
    window = MainWindow()
    crashes.catch_exceptions(window, window.report_fault)
    if isinstance(app, MacApplication):
        app.open_file = window.files.open
    window.show()
    if flags.file:
        window.files.open(flags.file)
    QTimer.singleShot(0, window, window.recovery.offer)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    tune_interpreter()
    return app.exec()


def tune_interpreter() -> None:
    # A worker that trains in Python holds the interpreter lock for this long each time that the window wants it.
    # Windows counts whole milliseconds, and with less the worker would not wait for its own turn at all.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
    # What is loaded by now stays, and collecting through it again would stall the window.
    gc.freeze()


def _start_qt(fail: Callable[[str], int]) -> QApplication:
    said: list[str] = []

    def listen(kind: QtMsgType, _context: QMessageLogContext, message: str) -> None:
        """Log what Qt says. It aborts where it cannot open a window, so leave first, and say what to do."""
        said.append(message)
        logging.getLogger("qt").warning(message)
        if kind == QtMsgType.QtFatalMsg:
            os._exit(fail(explain_no_window("\n".join(said))))

    qInstallMessageHandler(listen)
    # Cocoa sends each argument as a file to open, main.py too, unless Qt knows it for an argument.
    app = QApplication.instance() or (
        MacApplication(sys.orig_argv) if sys.platform == "darwin" else QApplication(["gradient-lab"])
    )
    qInstallMessageHandler(None)
    assert isinstance(app, QApplication)
    app.setApplicationName("gradient-lab")
    return app


def _create_launcher() -> int:
    try:
        print(*create_launchers(), sep="\n")
    except InputError as refusal:
        print(refusal, file=sys.stderr)
        return 2
    return 0
