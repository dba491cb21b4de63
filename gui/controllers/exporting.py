"""Exports from the window: choose a name, then write in a job."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from gui.controllers.saving import Saving
from gui.platform.preferences import Preferences
from gui.state.jobs import Action, Worker, nothing
from gui.state.workspace import Workspace
from gui.widgets import dialogs
from model.data.io.formats import TABLE_SUFFIXES
from model.data.questions import AmbiguousFormatError
from model.data.table import ValueFormat
from model.errors import InputError
from model.files import free_name, real_path
from model.i18n import _, listing
from model.plotting.plot import Plot
from model.progress import Progress
from model.reporting.exports import REPORT, WORKBOOK, Export
from model.reporting.subject import Subject
from model.results.snapshot import Snapshot
lazy from gui.controllers.student_dialogs import HandInDialog
lazy from model.export.predictions import write_predictions
lazy from model.lessons.submission_file import encode_submission
lazy from model.plotting.pictures import FORMATS, save_picture
lazy from model.reporting.contents import homework
lazy from model.reporting.pdf import write_pdf
lazy from model.results.predicted_table import PredictedTable, predict_file
lazy from model.results.score import Score

type Write = Callable[[Path, Progress], object]


class Exporting(QObject):
    def __init__(self, window: QWidget, workspace: Workspace, preferences: Preferences, saving: Saving) -> None:
        super().__init__(window)
        self._window = window
        self._preferences = preferences
        self._saving = saving
        self._bench = workspace.bench
        self._own_work = workspace.own_work
        self._jobs = workspace.jobs
        self._progress = workspace.progress
        self._conclusion = ""
        """Kept for a second try, even after Cancel."""
        self._scores: dict[tuple[str, str], Score] = {}
        """By the formula, and the name of the file that it predicted."""
        self._requests = workspace.requests
        self._requests.picture_wanted.connect(self.save_plot)
        self._requests.prediction_wanted.connect(self.predict_file)

    def export(self, export: Export) -> None:
        snapshot = self._bench.result
        if snapshot and (subject := self._subject(snapshot)) and export.suits(snapshot):
            name = "predictions" if export.flag == "output" else export.flag
            suggestion = self._saving.suggestion(self._bench.document, f"-{name}{export.suffixes[0]}")
            self._write(suggestion, export.suffixes, partial(export.write, subject))

    def hand_over(self) -> None:
        """Export the report, and then the workbook beside it under a name that is free."""
        snapshot = self._bench.result
        if snapshot and snapshot.has_formula and (subject := self._subject(snapshot)):
            suggestion = self._saving.suggestion(self._bench.document, "-report.pdf")
            if report := self._choose_path(suggestion, (".pdf", ".html")):
                workbook = free_name(report.with_suffix(".xlsx"))
                then = partial(self._start, workbook, partial(WORKBOOK.write, subject), [report])
                self._start(report, partial(REPORT.write, subject), then=then)

    def hand_in(self) -> None:
        """Ask for a student's details, and export their answers and their report as one PDF."""
        scene, prepared, result = self._bench.current_scene, self._bench.prepared, self._bench.result
        subject = self._subject(scene.snapshot) if scene and not self._own_work.is_parked else None
        dialog = HandInDialog(self._window, self._progress, self._conclusion, bool(subject and result))
        is_accepted, given = dialogs.run(dialog), dialog.hand_in
        self._conclusion = given.conclusion
        if not is_accepted:
            return
        if given.lessons and not dialog.own_work.isChecked():
            subject = None
        elif subject is None:
            dialogs.tell(self._window, _("There is nothing to hand in under this name. Do a lesson, or train a table."))
            return

        earlier = self._progress.student
        self._progress.sign_in(given.student, given.number, may_correct=True)
        if self._progress.student is not earlier:
            self._requests.student_changed.emit()

        def write(path: Path, progress: Progress) -> None:
            own = None
            if subject and prepared:  # With no lessons to hand in, an untrained run is trained to its end.
                own = replace(subject, snapshot=result or Snapshot.final(prepared.new_run().train(progress)))
            write_pdf(homework(given, own, progress), path, encode_submission(given))

        name = re.sub(r"[^\w-]+", "-", f"{given.number} {given.student}".strip())[:60] or "report"
        suggestion = self._saving.suggestion(self._bench.document, f"-{name}.pdf")
        self._write(suggestion if subject else suggestion.with_name(f"{name}.pdf"), (".pdf",), write)

    def _subject(self, snapshot: Snapshot) -> Subject | None:
        document, parsed = self._bench.document, self._bench.parsed
        self._bench.note_run()
        runs = tuple(self._bench.runs.records)
        source = "" if document.is_typed_here else document.title
        scores = {name: score for (formula, name), score in self._scores.items() if formula == str(snapshot.formula)}
        return Subject(parsed, snapshot, document.in_file, source=source, runs=runs, scores=scores) if parsed else None

    def save_plot(self, plot: Plot) -> None:
        if self._bench.scene:
            scene, twin = replace(self._bench.scene, selected=None), plot.twin()
            suggestion = self._saving.suggestion(self._bench.document, f"-{_(plot.title)}.png")
            suffixes = tuple(f".{kind}" for kind in FORMATS)
            self._write(suggestion, suffixes, lambda path, _progress: save_picture([twin], scene, path))

    def predict_file(self) -> None:
        snapshot = self._bench.result
        if snapshot is None or not snapshot.has_formula:
            return
        if source := dialogs.choose_to_open(self._window, self._preferences.folder, TABLE_SUFFIXES):
            self._predict(snapshot, source, self._bench.table.value_format)

    def _predict(self, snapshot: Snapshot, source: Path, value_format: ValueFormat) -> None:
        def refused(refusal: InputError) -> None:
            if not isinstance(refusal, AmbiguousFormatError):
                self._jobs.refuse(refusal)
            elif answer := dialogs.choose(self._window, f"{source.name}\n{refusal}", list(refusal.answers)):
                self._predict(snapshot, source, refusal.answers[answer])

        def save(predicted: PredictedTable) -> None:
            table = predicted.table
            if predicted.score and not (own and real_path(own) == real_path(source)):
                self._scores[str(snapshot.formula), source.name] = predicted.score
            ways = {_("Save the predictions…"): lambda: table}
            if predicted.has_probabilities:
                ways[_("Save with the likeliest first…")] = predicted.likeliest_first
            notes, answers = "\n".join(predicted.notes), list(ways)
            answer = dialogs.choose(self._window, notes, answers, dialogs.Button.Close) if notes else answers[0]
            if answer:
                suffixes = (".xlsx", ".csv") if source.suffix.lower() in (".xlsx", ".xls") else (".csv", ".xlsx")
                suggestion = source.with_name(f"{source.stem}-predictions{suffixes[0]}")
                self._write(
                    suggestion, suffixes, lambda path, progress: write_predictions(ways[answer](), path, progress)
                )

        own, label = self._bench.document.path, _("Opening {file}…").format(file=source.name)
        worker = Worker(self._jobs, waits_for_dialogs=True)
        worker.start(
            partial(predict_file, snapshot, source, value_format, statistics=True), save, label, refused=refused
        )

    def _write(self, suggestion: Path, suffixes: tuple[str, ...], write: Write) -> None:
        if path := self._choose_path(suggestion, suffixes):
            self._start(path, write)

    def _choose_path(self, suggestion: Path, suffixes: tuple[str, ...]) -> Path | None:
        path = dialogs.choose_to_save(self._window, suggestion, suffixes)
        in_use = [document.path for document in (self._bench.document, self._own_work.document)]
        if path and any(used and real_path(used) == real_path(path) for used in in_use):
            message = _("{file} is already in use here and would be lost. Choose another name.")
            dialogs.tell(self._window, message.format(file=path.name))
            return None
        return path

    def _start(self, path: Path, write: Write, earlier: Sequence[Path] = (), then: Action = nothing) -> None:
        """Write a file in a job. `earlier` are the files that the same command has saved."""

        def saved(_result: object) -> None:
            names = listing((each.name for each in (*earlier, path)), longest=200)
            self._requests.remark(_("Saved {file}.").format(file=names))
            then()

        Worker(self._jobs, writes=True).start(
            partial(write, path),
            saved,
            _("Saving {file}…").format(file=path.name),
            failed=partial(self._requests.remark, _("{file} was not saved.").format(file=path.name)),
        )
