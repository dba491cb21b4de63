"""The students' records, synchronised with students.json, which several windows may share."""

import logging
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, Signal

from gui.platform.paths import own_folder
from gui.platform.preferences import read_preferences_or_defaults
from gui.platform.storage import lock_file, read_json, write_json
from model.errors import InputError
from model.lessons.progress import LessonProgress
from model.lessons.progress_schema import RegisterSchema, Release2ProgressSchema, StudentSchema
from model.lessons.students import Register, Student
lazy from model.lessons.reading import LessonFile

_FILE_NAME = "students.json"

type _Change = Callable[[Register], object]


class StoredProgress(QObject):
    """The register in memory is the file's content plus the changes that have not been saved yet.

    A save reads the file under a lock, applies those changes to it and writes it. If any of that fails, the file is
    left unchanged, and the changes stay pending until a later save succeeds.
    """

    save_failed = Signal(str)
    """Emitted with the cause, for the first of consecutive failures only."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.save_error = ""
        """The cause of the last save's failure, or empty if it succeeded."""
        self._stored: RegisterSchema | None = None
        """The file's content at the last successful read or write."""
        self._baseline = Register([Student()])
        """The register without `_pending_changes`."""
        self._pending_changes: list[_Change] = []
        self._register = Register([Student()])
        with suppress(InputError):  # It is reported when there is something to save.
            self._stored = _read_register() or _read_release_2_register()
            self._baseline = self._stored.to_register()
            self._register = self._baseline.copy()
        self.is_confirmed = self._stored is not None and not any(student.title for student in self._register.students)
        """Whether it is known who is at the keyboard. It may be another than at the last start."""

    @property
    def register(self) -> Register:
        """The register, including what other windows have saved, if the file can be read."""
        with suppress(InputError):
            self._merge_file()
        return self._register

    @property
    def student(self) -> Student:
        return self.register.current

    def is_signed_in(self, student: Student) -> bool:
        return student is self._register.current

    def sign_in(self, name: str, number: str, may_correct: bool = False) -> None:
        self._commit(lambda register: register.sign_in(name, number, may_correct))
        self.is_confirmed = True

    def update(self, file: LessonFile, change: Callable[[LessonProgress], LessonProgress]) -> LessonProgress:
        """Apply `change` to the student's latest progress in `file`. It must be pure, since it may be applied again."""
        self._commit(lambda register: register.current.keep(file, change(register.current.progress_in(file))))
        return self._register.current.lessons[file.key]

    def forget(self) -> None:
        self._commit(lambda register: register.current.lessons.clear())

    def save_pending_changes(self) -> bool:
        """Retry a failed save, and return whether every change is now in the file."""
        if self._pending_changes:
            self._commit(lambda _register: None)
        return not self._pending_changes

    def _commit(self, change: _Change) -> None:
        """Apply `change` to the latest register in memory, and save the result if the file could be read."""
        path, is_applied = own_folder(_FILE_NAME), False
        try:
            with lock_file(path):
                self._merge_file()
                change(self._register)
                is_applied = True
                write_json(path, stored := RegisterSchema.from_register(self._register))
        except InputError as error:
            if not is_applied:
                change(self._register)
            self._pending_changes.append(change)
            previous_error, self.save_error = self.save_error, str(error)
            if not previous_error:
                logging.getLogger(__name__).exception("%s was not saved", path)
                self.save_failed.emit(self.save_error)
        else:
            self._stored, self._baseline = stored, self._register.copy()
            self._pending_changes, self.save_error = [], ""

    def _merge_file(self) -> None:
        """Read the file and, if it has changed, apply the pending changes to its new content."""
        stored = _read_register() or self._stored or _read_release_2_register()
        if stored == self._stored:
            return
        self._stored = stored
        self._baseline.take_from(stored.to_register())
        merged = self._baseline.copy()
        for change in self._pending_changes:
            change(merged)
        # Callers detect a change of student by identity, so the signed-in student stays the same object.
        student = self._register.current
        student.name, student.number = merged.current.name, merged.current.number
        student.lessons = merged.current.lessons
        self._register.students = [*merged.students[:-1], student]


def _read_register() -> RegisterSchema | None:
    """Return the content of students.json, or None if it is missing or lists no student."""
    stored = read_json(own_folder(_FILE_NAME), RegisterSchema, RegisterSchema.VERSION)
    return stored if stored and stored.students else None


def _read_release_2_register() -> RegisterSchema:
    """Return the single record of release 2.0.0, which is empty if that release was never used."""
    lessons = read_json(own_folder("progress.json"), Release2ProgressSchema) or {}
    preferences = read_preferences_or_defaults()
    student = StudentSchema(name=preferences.student_name, number=preferences.student_number, lessons=lessons)
    return RegisterSchema(students=[student])
