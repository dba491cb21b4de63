"""Opening. Nothing unsaved is dropped without asking, and a failed open leaves the table as it was."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from gui.controllers.saving import Saving
from gui.platform.preferences import Preferences
from gui.state.document import Document, Origin, stamp_of
from gui.state.edit_queue import Edit
from gui.state.jobs import Action, Worker
from gui.state.workspace import Workspace
from gui.widgets import dialogs
from model.data.edits import empty_table
from model.data.io.formats import TABLE_SUFFIXES
from model.data.io.options import ReadOptions
from model.examples import load_example
from model.experiment import Experiment
from model.export.experiment_file import SUFFIX, is_experiment, open_file
from model.i18n import _, sentences
from model.pipeline import Fingerprinted, prepare, with_fingerprints
from model.progress import Progress
lazy from gui.controllers.preview import Preview
lazy from gui.controllers.recipe_dialog import RecipeDialog
lazy from model.data.io.reading import read_text
lazy from model.lessons.reading import LESSON_SUFFIX
lazy from model.made_up import made_up_table

_READING_SHARE = 0.6
"""Of the progress bar. The rest is for preparing the fit."""


class Files:
    def __init__(self, window: QWidget, workspace: Workspace, preferences: Preferences, saving: Saving) -> None:
        self._window = window
        self._preferences = preferences
        self._saving = saving
        self._bench = workspace.bench
        self._jobs = workspace.jobs
        self._requests = workspace.requests
        self._opener = Worker(self._jobs, waits_for_dialogs=True)
        self._once_open: list[Action] = []

    def new(self) -> None:
        self._replace_document(lambda: self._bench.open_built_in(Experiment(empty_table())))
        self._requests.remark(_("Type or paste the numbers. Double-click a column's name to change it."))

    def open_example(self, name: str) -> None:
        self._replace_document(lambda: self._bench.open_built_in(load_example(name), name))

    def choose_and_open(self, with_preview: bool = False) -> None:
        path = dialogs.choose_to_open(self._window, self._preferences.folder, (*TABLE_SUFFIXES, SUFFIX, LESSON_SUFFIX))
        if path and with_preview and not is_experiment(path):
            self._preview(path, ReadOptions(), None)
        elif path:
            self.open(path)

    def choose_lesson(self) -> None:
        if path := dialogs.choose_to_open(self._window, self._preferences.folder, (LESSON_SUFFIX,)):
            self._requests.lesson_file_wanted.emit(path)

    def make_up(self) -> None:
        if dialogs.run(dialog := RecipeDialog(self._window)):
            recipe = dialog.recipe
            self._replace_document(lambda: self._bench.open_built_in(Experiment(made_up_table(recipe))))

    def open(self, path: Path, options: ReadOptions | None = None) -> None:
        if path.is_dir():
            self._requests.marks_wanted.emit(path)
            return
        if path.suffix.lower() == LESSON_SUFFIX:
            self._requests.lesson_file_wanted.emit(path)
            return

        def read(progress: Progress) -> tuple[Document, Experiment]:
            origin = Origin(path.absolute(), stamp_of(path), options=options or ReadOptions())
            experiment = open_file(path, options, progress)
            return Document(experiment, origin), experiment

        self.load(read, _("Opening {file}…").format(file=path.name))

    def paste_as_table(self) -> None:
        text = QApplication.clipboard().text()

        def read(progress: Progress) -> tuple[Document, Experiment]:
            experiment = Experiment(read_text(text, progress))
            return Document(experiment, Origin(), is_saved=False), experiment

        self.load(read, _("Reading the columns…"))

    def load(self, read: Callable[[Progress], tuple[Document, Experiment]], label: str) -> None:
        """Read a document in a job, and show it. Unsaved edits are asked about last, to cover any made meanwhile."""

        def work(progress: Progress) -> tuple[Document, Fingerprinted, Experiment]:
            document, experiment = read(lambda done: progress(done * _READING_SHARE))
            prepared = prepare(
                experiment.table,
                experiment.settings,
                experiment.decisions,
                experiment.prepared,
                lambda done: progress(_READING_SHARE + done * (1 - _READING_SHARE)),
            )
            return document, with_fingerprints(prepared), experiment

        def arrived(loaded: tuple[Document, Fingerprinted, Experiment]) -> None:
            self._saving.confirm_close(partial(self._show, *loaded, commands))

        commands: list[Action] = []
        self._once_open = commands
        self._opener.start(work, arrived, label)

    def once_open(self, command: Action) -> None:
        """Run the command once any file being read is open: whoever presses Train meanwhile means that file."""
        if self._opener.busy:
            self._once_open.append(command)
        else:
            command()

    def stop_opening(self) -> None:
        """Give up a file that is still being read, so that it does not replace what the user has turned to."""
        self._opener.abandon()

    def change_reading(self) -> None:
        document = self._bench.document
        has_file = document.path is not None and not document.is_experiment and document.path.exists()
        self._preview(document.path if has_file else None, document.origin.options, document)

    def _replace_document(self, action: Action) -> None:
        self.stop_opening()
        self._saving.confirm_close(action)

    def _show(
        self, document: Document, prepared: Fingerprinted, experiment: Experiment, commands: list[Action]
    ) -> None:
        path, shown = document.path, self._bench.document.origin
        if path and path == shown.path and shown.stamp == stamp_of(path) != document.origin.stamp:
            # It was read before the save that has just ended, so what was read is no longer the file.
            self.open(path, document.origin.options)
            self._once_open += commands
            return
        self._bench.open(document, prepared, experiment.position)
        if path:
            self._preferences.remember(path)
        if (
            experiment.notes
            and self._ask_for_current_rules(experiment, can_reopen=document.is_experiment and not document.modified)
            and path
        ):
            self.open(path, ReadOptions(use_current_rules=True))
            self._once_open += commands
            return
        for command in commands:
            command()

    def _ask_for_current_rules(self, experiment: Experiment, can_reopen: bool) -> bool:
        """Show the experiment's notes, and return whether the user wants it opened again under the current rules."""
        answers = [_("Use the current rules")] if can_reopen else []
        return dialogs.choose(self._window, sentences(experiment.notes), answers, dialogs.Button.Ok) is not None

    def _preview(self, path: Path | None, options: ReadOptions, document: Document | None) -> None:
        preview = Preview(self._window, self._jobs, path, options, document.table if document else None)
        if not dialogs.run(preview):
            return
        value_format = preview.options.value_format
        if path and preview.needs_reading_again:
            self.open(path, preview.options)
        elif document is self._bench.document and value_format != self._bench.table.value_format:
            self._bench.edit(Edit(lambda table: replace(table, value_format=value_format), is_instant=True))
