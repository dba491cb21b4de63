"""Keeping unsaved edits on the disk, so that the next start can offer them back after a crash."""

import logging
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from gui.controllers.files import Files
from gui.controllers.recovery_schema import AdjacentContentSchema, OriginSchema
from gui.platform.paths import own_folder
from gui.platform.storage import read_json, write_json
from gui.state.capture import Capture
from gui.state.document import Document, Origin, Version
from gui.state.jobs import Worker
from gui.state.workspace import Workspace
from gui.widgets import dialogs
from model.errors import InputError
from model.experiment import Experiment
from model.export.experiment_file import SUFFIX, open_file, save_experiment
from model.i18n import _
from model.progress import Progress

_FOLDER, _EDITS, _ORIGIN = "unsaved", f"edits{SUFFIX}", "origin.json"


class Recovery(QObject):
    """Each document has a folder, locked while its window lives. A folder with no live lock was left by a crash."""

    def __init__(self, window: QWidget, workspace: Workspace, files: Files) -> None:
        super().__init__(window)
        self._window = window
        self._files = files
        self._bench = workspace.bench
        self._own_work = workspace.own_work
        self._requests = workspace.requests
        self._held: tuple[Path, QLockFile] | None = None
        self._kept: Version | None = None
        self._worker = Worker(workspace.jobs)
        self._soon = QTimer(self, singleShot=True, interval=500)
        self._soon.timeout.connect(self.keep)
        self._bench.edited.connect(self._keep_soon)
        self._bench.opened.connect(self.keep)

    def keep(self) -> None:
        document = self._own_work.document
        folder = own_folder(_FOLDER) / document.key
        if self._held and (self._held[0] != folder or not document.modified):
            self.discard()
        if not document.modified or self._is_kept(document):
            return
        if self._worker.busy:
            self._soon.start()  # A large table would never be kept if each edit cancelled the writing.
            return
        try:
            own_folder().mkdir(0o700, parents=True, exist_ok=True)
            folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            self._cannot_keep(error)
            return
        self._held = self._held or _locked(folder)
        capture = self._own_work.capture()
        path = None if document.is_workbook or not document.path else str(document.path)
        origin = OriginSchema(
            title=document.title,
            path=path,
            stamp=document.origin.stamp,
            is_renamed=document.origin.renamed,
        )
        self._kept = capture.version
        self._worker.start(partial(_write, folder, capture, origin), lambda _none: None, refused=self._cannot_keep)

    def _cannot_keep(self, error: Exception) -> None:
        logging.getLogger(__name__).error("Unsaved edits cannot be kept", exc_info=error)
        self._requests.remark(_("Edits cannot be kept against a crash here, so save often."))

    def discard(self) -> None:
        self._soon.stop()
        self._worker.stop()
        if self._held:
            _remove(*self._held)
        self._held = self._kept = None

    def offer(self) -> None:
        """Offer back the edits that a crash left: one table at each start, while any others wait for the next."""
        for folder in own_folder(_FOLDER).glob("*"):
            if not (held := _locked(folder)):
                continue
            try:
                stored = read_json(folder / _ORIGIN, OriginSchema, OriginSchema.VERSION)
            except InputError:
                logging.getLogger(__name__).exception("The origin of %s was not read", folder)
                stored = None
            question = _("Gradient Lab closed while {file} had unsaved changes. Get them back?").format(
                file=stored.title if stored else _("Untitled")
            )
            button = dialogs.Button
            answer = button.Discard
            if not _is_missing(folder / _EDITS):
                answer = dialogs.ask(self._window, question, button.Yes | button.Discard | button.Cancel, button.Yes)
            if answer == button.Discard:
                _remove(*held)
                continue
            held[1].unlock()
            if answer == button.Yes:
                self._restore(folder, stored)
            return

    def _keep_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _is_kept(self, document: Document) -> bool:
        """Whether the copy is up to date. Outside an experiment, only the table and the `Setup` count."""
        if self._kept is None:
            return False
        if document.is_experiment:
            return self._kept == document.version
        return self._kept.table is document.table and self._kept.setup == document.setup

    def _restore(self, directory: Path, stored_origin: OriginSchema | None) -> None:
        """Open the copy in `directory`. Without `stored_origin` it is untitled, and `directory` is not written to."""
        key = directory.name if stored_origin else ""
        stored = stored_origin or OriginSchema(title=_("Untitled"))
        # Without its surroundings, the table must not be saved over the file that has them.
        path = Path(stored.path) if stored.path and not stored.release_2_texts else None
        origin = Origin(path, stored.stamp, stored.is_renamed)

        def read(progress: Progress) -> tuple[Document, Experiment]:
            experiment = open_file(directory / _EDITS, progress=progress)
            if stored.adjacent_content:
                table = replace(experiment.table, surroundings=stored.adjacent_content.to_surroundings())
                experiment = replace(experiment, table=table)
            return Document(experiment, origin, is_saved=False, key=key), experiment

        self._files.load(read, _("Opening {file}…").format(file=stored.title))


def _write(folder: Path, capture: Capture, origin: OriginSchema, progress: Progress) -> None:
    table = capture.version.table
    if table.surroundings:
        adjacent_content = AdjacentContentSchema.from_surroundings(table.surroundings, table.row_ids)
        origin = msgspec.structs.replace(origin, adjacent_content=adjacent_content)
    write_json(folder / _ORIGIN, origin)
    save_experiment(capture.experiment(progress), folder / _EDITS, progress)


def _is_missing(path: Path) -> bool:
    """Return whether `path` is known not to exist. `Path.exists` is also false after an I/O error."""
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def _locked(folder: Path) -> tuple[Path, QLockFile] | None:
    lock = QLockFile(str(folder / "lock"))
    lock.setStaleLockTime(0)  # Stale only once its process is gone, however old it is.
    return (folder, lock) if lock.tryLock(0) else None


def _remove(folder: Path, lock: QLockFile) -> None:
    lock.unlock()
    shutil.rmtree(folder, ignore_errors=True)
