"""An unexpected exception shows a message, goes to a log file, and costs no data."""

import contextlib
import logging
import sys
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from types import TracebackType

from PySide6.QtCore import QObject, QTimer

from gui.platform.paths import log_path, own_folder
from model.i18n import _, shortened
from model.memory import is_out_of_memory, out_of_memory


def start_log() -> None:
    with contextlib.suppress(OSError):  # A read-only home must not stop the start.
        own_folder().mkdir(0o700, parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), maxBytes=500_000, backupCount=1, encoding="utf-8")
        logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s", force=True)
        logging.captureWarnings(True)


def catch_exceptions(window: QObject, report: Callable[[str], None]) -> None:
    told: set[str] = set()

    def tell(summary: str) -> None:
        message = _("Something went wrong: {error}\n\nYour table is unchanged. The details are in {path}")
        report(message.format(error=summary, path=log_path()))

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        logging.getLogger(__name__).error("Unexpected exception", exc_info=(kind, error, trace))
        is_short = is_out_of_memory(error)
        summary = out_of_memory() if is_short else shortened(f"{kind.__name__}: {error}", 200)
        # A fault in painting comes back with every frame, and cannot open a dialog from where it is raised.
        if summary not in told:
            told.add(summary)
            QTimer.singleShot(0, window, lambda: report(summary) if is_short else tell(summary))

    sys.excepthook = hook
