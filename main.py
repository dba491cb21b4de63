"""Gradient Lab. `python main.py [FILE]` opens the window; `fit [FILE]` and `marks FOLDER` work without one.

An old Python must be able to run this file as far as the message that it is too old. So it has no newer syntax, and
imports the program only after that check.
"""

from __future__ import annotations

__lazy_modules__ = ["ctypes", "multiprocessing", "shutil", "subprocess"]

import ctypes
import errno
import gc
import importlib
import io
import multiprocessing
import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

HOME = Path(__file__).resolve().parent
FAILED, INTERRUPTED = 2, 130


def main() -> int:
    without_window = sys.argv[1:2] in (["fit"], ["marks"])
    if sys.version_info < (3, 15):
        message = (
            "Gradient Lab needs Python 3.15 or newer. 需要 Python 3.15 或更新的版本。 https://www.python.org/downloads/"
        )
        return _fail(message, without_window)
    return _guarded(partial(_start, without_window), without_window)


def _start(without_window: bool) -> int:
    _settle()
    from gui.platform.memory_limit import memory_limit, watched

    def work() -> int:
        return _load(without_window)(sys.argv[2:] if without_window else sys.argv[1:])

    if not memory_limit():
        return work()
    importlib.import_module("gui.platform.startup_errors")  # While there is still room for it.
    return watched(partial(_guarded, work, without_window))


def _guarded(work: Callable[[], int], without_window: bool) -> int:
    """Turn whatever goes wrong into a message. Python's own status for an exception is 1, which means divergence."""
    try:
        try:
            status = work()
        except SystemExit as leaving:  # After --help, or a flag that is refused.
            status = FAILED if leaving.code else 0
        if sys.stdout and not sys.stdout.closed:  # A bundle's worker processes pass through here, and close it.
            sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BaseException as error:  # Panics in libraries are not Exceptions.
        return 0 if _is_closed_pipe(error) else _fail(_explain(error, without_window), without_window)
    finally:
        _drop_what_cannot_be_printed()
    return status


def _drop_what_cannot_be_printed() -> None:
    """Discard output that cannot be flushed. Python would try again as it ends, complain, and change the status."""
    for stream in (sys.stdout, sys.stderr):
        try:
            if stream and not stream.closed:
                stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _is_closed_pipe(error: BaseException) -> bool:
    """Whether the reader of the output has gone. Windows calls that an invalid argument."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (os.name == "nt" and is_invalid and sys.stdout is not None)


def _explain(error: BaseException, without_window: bool) -> str:
    try:
        from gui.platform.startup_errors import explain, explain_failed_fit

        return explain_failed_fit(error) if without_window else explain(error)
    except ModuleNotFoundError:  # As when main.py is started from inside a zip file.
        return f"Gradient Lab is incomplete: unpack all of it. 程序不完整，请先全部解压。 ({error})"
    except Exception:  # Even explaining takes memory.
        return f"Gradient Lab cannot go on: memory may be short. 无法继续，可能是内存不足。 ({error!r})"


def _fail(message: str, without_window: bool) -> int:
    """Print the message, and have the system show it too: after a double-click nobody sees standard error."""
    with suppress(OSError):
        print(message, file=sys.stderr, flush=True)
    if without_window:
        return FAILED
    if sys.platform == "win32":
        if sys.stderr is None or sys.stderr.isatty():  # A console that a double-click opened is about to close.
            ctypes.windll.user32.MessageBoxW(None, message, "Gradient Lab", 0x10)
    elif not (sys.stderr.isatty() or stat.S_IFMT(os.fstat(2).st_mode) in (stat.S_IFIFO, stat.S_IFREG)):
        alert = ["-e", "on run {said}", "-e", 'display alert "Gradient Lab" message said', "-e", "end run"]
        boxes = (["osascript", *alert], ["zenity", "--error", "--no-markup", "--text"], ["xmessage", "-center"])
        if box := next((box for box in boxes if shutil.which(box[0])), None):
            subprocess.run([*box, message])
    return FAILED


def _settle() -> None:
    # With a thread for every core, numpy's idle threads spin on the cores that reading and the window need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", str(max(1, (os.cpu_count() or 1) // 2)))
    # Installed, `gui` and `model` live inside this package's folder and not beside other people's.
    if str(HOME) not in sys.path:
        sys.path.insert(0, str(HOME))
    if getattr(sys, "frozen", False):
        _settle_in_bundle()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _settle_in_bundle() -> None:
    from gui.platform.paths import own_folder

    multiprocessing.freeze_support()
    # The bundle's own choice is a new folder at each start, and so a new search for fonts.
    os.environ["MPLCONFIGDIR"] = str(own_folder("matplotlib"))


def _load(without_window: bool) -> Callable[[list[str]], int]:
    from gui.platform import libraries

    gc.disable()  # Loading makes many objects and no garbage.
    libraries.load_polars()
    entry: Callable[[list[str]], int]
    if sys.argv[1:2] == ["marks"]:
        from model.cli.marks_command import marks

        entry = marks
    elif without_window:
        from model.cli.fit_command import fit

        entry = fit
    else:
        _load_the_systems_icu()
        libraries.load_matplotlib()
        from gui.app import run

        entry = partial(run, fail=partial(_fail, without_window=False))
    gc.freeze()
    gc.enable()
    return entry


def _load_the_systems_icu() -> None:
    """Load Windows' own icuuc.dll first. Qt asks for it by its bare name, and cannot use Anaconda's."""
    if sys.platform == "win32":
        only_in_system32 = 0x800
        ctypes.windll.kernel32.LoadLibraryExW("icuuc.dll", None, only_in_system32)


if __name__ == "__main__":
    sys.exit(main())
