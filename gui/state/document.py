"""One piece of work: its table, settings and runs, where it came from, and whether it is saved."""

import uuid
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from gui.state.run_history import RunHistory
from gui.state.undo import UndoStack, UndoStep
from model.data.io.formats import READ_ONLY_SUFFIXES
from model.data.io.options import ReadOptions
from model.data.table import Table
from model.examples import example_title, load_example
from model.experiment import Experiment
from model.export.experiment_file import is_experiment
from model.i18n import _
from model.training.settings import Settings, Specification


@dataclass(frozen=True)
class Origin:
    """Where a document came from, or was last saved."""

    path: Path | None = None
    stamp: tuple[int, int] | None = None
    """The file's time and size when it was last read or written here."""
    renamed: bool = False
    """Whether `path` is a name that it was saved under, and no longer the file that was opened."""
    options: ReadOptions = field(default_factory=ReadOptions)
    example: str | None = None
    as_saved: Table | None = None
    """The table with the place that it has in the file, once that has been written here."""


@dataclass(frozen=True)
class Setup:
    """The user's work outside the table, which only saving an experiment stores.

    It excludes the optimiser's settings, which do not move the optimum, and runs that are neither named nor ticked.
    """

    specification: Specification
    run_annotations: frozenset[tuple[int, str, bool]]


@dataclass(frozen=True)
class Version:
    """What a save would hold. Two are equal only if a save of one has all the work of the other."""

    table: Table
    settings: Settings
    runs_revision: int
    setup: Setup


class Document:
    """A table with its settings, runs and undo history. Only the workbench changes it."""

    def __init__(self, experiment: Experiment, origin: Origin, is_saved: bool = True, key: str = "") -> None:
        """It `is_saved` if it could be had again without saving. `key` names the folder for its unsaved edits."""
        self.table = experiment.table
        self.settings = experiment.settings
        self.decisions = experiment.decisions
        self.runs = RunHistory(experiment.runs, experiment.position)
        self.origin = origin
        self.key = key or uuid.uuid4().hex
        self.edits = UndoStack()
        self._first_added_id = self.table.id_source.issued
        self._saved = self.version if is_saved else None
        self._saved_setup = self.setup if is_saved else Setup(Settings().specification, frozenset())
        """The setup when the document was opened or last saved as an experiment."""

    @property
    def path(self) -> Path | None:
        return self.origin.path

    @property
    def version(self) -> Version:
        return Version(self.table, self.settings, self.runs.revision, self.setup)

    @property
    def setup(self) -> Setup:
        return Setup(self.settings.specification, self.runs.annotations)

    @property
    def title(self) -> str:
        if self.path:
            return self.path.name
        return example_title(self.origin.example) if self.origin.example else _("Untitled")

    @property
    def is_experiment(self) -> bool:
        return self.path is not None and is_experiment(self.path)

    @property
    def is_workbook(self) -> bool:
        if self.path is None or self.origin.renamed or self.is_experiment:
            return False
        return bool(self.table.dialect.sheets) or self.path.suffix.lower() in READ_ONLY_SUFFIXES

    @property
    def is_typed_here(self) -> bool:
        return self.path is None and self.origin.example is None

    @property
    def modified(self) -> bool:
        """Whether closing would lose work: any change to an experiment, and otherwise the table or the `Setup`."""
        if self._saved is None:
            return True
        if self.is_experiment:
            return self.version != self._saved
        return (
            self.has_edited_cells
            or self.setup != self._saved_setup
            or not _has_same_metadata(self.table, self._saved.table)
        )

    @property
    def has_edited_cells(self) -> bool:
        return self._saved is None or not self.table.has_text_of(self._saved.table)

    @property
    def in_file(self) -> Table | None:
        """The table as the user's own file has it."""
        if self.path is None or self.is_experiment:
            return None
        return self.origin.as_saved or (self._saved.table if self._saved else None)

    def is_added(self, row: int) -> bool:
        return self.is_typed_here or bool(self.table.row_ids[row] >= self._first_added_id)

    def change(self, table: Table, refits: bool = False, settings: Settings | None = None) -> None:
        forgotten = self.edits.push(self.table, table, refits, (self.settings, settings) if settings else None)
        self.table, self.settings = table, settings or self.settings
        if self._saved and any(step.before is self._saved.table for step in forgotten):
            self._saved = None  # Undo can no longer reach it, so it need not be held.

    def undo(self) -> UndoStep | None:
        if step := self.edits.undo():
            self.table = step.before
            if step.settings:
                self._turn_settings(*step.settings[::-1])
        return step

    def redo(self) -> UndoStep | None:
        if step := self.edits.redo():
            self.table = step.after
            if step.settings:
                self._turn_settings(*step.settings)
        return step

    def _turn_settings(self, old: Settings, new: Settings) -> None:
        """Set to `new` the settings that an undo step changed, unless the user has set them since."""
        names = set(old.differences(new)) - set(old.differences(self.settings))
        self.settings = replace(self.settings, **{name: getattr(new, name) for name in names})

    def mark_saved(self, version: Version, origin: Origin) -> None:
        self._saved = version
        self.origin = origin
        if self.is_experiment:
            self._saved_setup = version.setup

    def translate_example(self) -> bool:
        """Give an example that has not been edited its headers in the language of the moment, if they differ."""
        if self.origin.example is None or self.edits.undoable or self.edits.redoable:
            return False
        headers = load_example(self.origin.example).table.headers
        if headers == self.table.headers:
            return False
        columns = (replace(column, header=header) for column, header in zip(self.table.columns, headers, strict=True))
        self.table = replace(self.table, columns=tuple(columns))
        self._saved = self.version
        return True


def _has_same_metadata(table: Table, other: Table) -> bool:
    """Return whether two tables with the same cells also agree in everything that the user can set about them."""
    return (
        (table.choices, table.value_format) == (other.choices, other.value_format)
        and np.array_equal(table.marks, other.marks)
        and all(
            (column.role, column.kind, column.rank) == (other_column.role, other_column.kind, other_column.rank)
            for column, other_column in zip(table.columns, other.columns, strict=True)
        )
    )


def stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
