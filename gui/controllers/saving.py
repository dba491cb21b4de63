"""Saving, and asking about unsaved work. A save writes the document as it stood when the user asked."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtWidgets import QWidget

from gui.platform.preferences import Preferences
from gui.state.capture import Capture
from gui.state.document import Document, Origin, stamp_of
from gui.state.jobs import Action, Worker, nothing
from gui.state.workspace import Workspace
from gui.widgets import dialogs
from gui.widgets.dialogs import Button
from model.data.surroundings import Tie
from model.export.experiment_file import SUFFIX, is_experiment, save_experiment
from model.i18n import _, listing, sentences
from model.progress import Progress
lazy from model.data.io.neighbours import blocks_beside
lazy from model.data.io.reopening import OpensDifferently, options_after_saving, save_checked
lazy from model.data.io.writing import as_saved, in_dialect_for, write_table

_ANY_KIND = (".csv", ".tsv", SUFFIX)


@dataclass
class _Answers:
    """What the user has said about saving one document, so that it is asked once."""

    side_tie: Tie | None = None
    """Whether the cells beside the table go with its rows."""
    accepted: set[str] = field(default_factory=set)
    """The ways in which its text file may open differently."""


class Saving:
    def __init__(self, window: QWidget, workspace: Workspace, preferences: Preferences) -> None:
        self._window = window
        self._preferences = preferences
        self._bench = workspace.bench
        self._own_work = workspace.own_work
        self._jobs = workspace.jobs
        self._requests = workspace.requests
        self._progress = workspace.progress
        self._saver = Worker(self._jobs, writes=True)
        self._answers: WeakKeyDictionary[Document, _Answers] = WeakKeyDictionary()
        self._held_back = 0
        """Saves that wait for an answer. Later ones wait behind them."""

    def save(self) -> None:
        self._in_turn(self._own_path, nothing)

    def save_as(self, suffixes: tuple[str, ...] = _ANY_KIND) -> None:
        self._in_turn(partial(self._new_path, suffixes=suffixes), nothing)

    def suggestion(self, document: Document, ending: str) -> Path:
        if document.path:
            return document.path.with_name(document.path.stem + ending)
        return Path(self._preferences.folder or Path.home()) / (document.title + ending)

    def confirm_quit(self, action: Action) -> None:
        """Run `action` once the lesson answers and the documents are saved or discarded."""

        def confirm_answers() -> None:
            while not self._progress.save_pending_changes():
                question = _("Your lesson answers are still not saved, and closing discards them.\n\n{cause}")
                buttons = Button.Retry | Button.Discard | Button.Cancel
                answer = dialogs.ask(
                    self._window, question.format(cause=self._progress.save_error), buttons, Button.Retry
                )
                if answer == Button.Discard:
                    break
                if answer != Button.Retry:
                    return
            self.confirm_close(action)

        self._jobs.when(lambda: not self._jobs.is_writing and not self._jobs.has_dialog(), confirm_answers)

    def confirm_close(self, action: Action) -> None:
        """Do something that ends the work in hand, and any lesson, once unsaved changes are saved or given up."""

        def leave_the_lesson() -> None:
            if self._own_work.is_parked and self._own_work.document.modified:
                self._own_work.resume()
                self.confirm_discard(action)
            else:
                self._own_work.give_up()
                action()

        self.confirm_discard(leave_the_lesson)

    def confirm_discard(self, action: Action) -> None:
        """Do something that replaces the document on screen, once its changes are saved or given up."""
        self._jobs.when(self._all_is_done, partial(self._ask_about_changes, action))

    def _can_ask(self) -> bool:
        return not self._saver.busy and not self._held_back and not self._jobs.has_dialog()

    def _can_ask_again(self) -> bool:
        return not self._saver.busy and dialogs.can_open()

    def _all_is_done(self) -> bool:
        return self._can_ask() and not self._bench.edits.busy and dialogs.can_open()

    def _ask_about_changes(self, action: Action) -> None:
        self._requests.finish_typing()
        self._bench.note_run()
        document = self._bench.document
        answer, needs_experiment = Button.Discard, not (document.is_experiment or document.has_edited_cells)
        if document.has_edited_cells if self._own_work.is_parked else document.modified:
            question = _("{file} has unsaved changes. Save them?")
            if needs_experiment:
                question = _(
                    "Changes to the model, its rows or its ticked or named runs are not saved. "
                    "Save them with {file} as an experiment?"
                )
            question = question.format(file=document.title)
            answer = dialogs.ask(self._window, question, Button.Save | Button.Discard | Button.Cancel, Button.Save)
        if answer == Button.Save:
            choose = partial(self._new_path, suffixes=(SUFFIX,)) if needs_experiment else self._own_path
            self._in_turn(choose, then=partial(self.confirm_discard, action))
        elif answer == Button.Discard:
            action()

    def _in_turn(self, choose: Callable[[Document], Path | None], then: Action) -> None:
        """After the edits and the saves that were asked for earlier."""

        captured: list[Capture] = []

        def ask() -> None:
            if path := choose(captured[0].document):
                self._write(captured[0], path, then)

        self._bench.edits.after(lambda: captured.append(self._bench.capture()))
        self._jobs.when(lambda: bool(captured) and self._can_ask(), ask)

    def _own_path(self, document: Document) -> Path | None:
        if document.path is None or document.is_workbook:
            return self._new_path(document, _ANY_KIND)
        if document.table.needs_an_experiment and not document.is_experiment:
            answers = [_("Save as an experiment…"), _("Save only the cells")]
            question = _("{file} cannot hold terms. An experiment keeps them with the table.").format(
                file=document.title
            )
            answer = dialogs.choose(self._window, question, answers)
            if answer != answers[1]:
                return self._new_path(document, (SUFFIX,)) if answer else None
        if stamp_of(document.path) not in (document.origin.stamp, None):
            question = _("Another program has changed {file} since it was opened here. Overwrite those changes?")
            if dialogs.ask(self._window, question.format(file=document.title)) != Button.Yes:
                return None
        return document.path

    def _new_path(self, document: Document, suffixes: tuple[str, ...]) -> Path | None:
        if document.is_experiment or document.table.needs_an_experiment:  # Any other kind would leave work behind.
            suffixes = tuple(sorted(suffixes, key=lambda suffix: suffix != SUFFIX))
        return dialogs.choose_to_save(self._window, self.suggestion(document, suffixes[0]), suffixes)

    def _write(self, capture: Capture, path: Path, then: Action) -> None:
        document, table = capture.document, capture.version.table
        origin, around = document.origin, table.surroundings
        answers = self._answers.setdefault(document, _Answers())
        if around and not is_experiment(path) and around.is_in_doubt(table.row_ids, table.dialect.has_header):
            if not (tie := answers.side_tie or self._ask_about_side_cells(document)):
                return
            answers.side_tie = tie
            table = replace(table, surroundings=around.settled(tie))
        # A file that was opened keeps its separator whatever it is called; a new name promises its own kind.
        keeps_dialect = path == origin.path and not origin.renamed
        accepted = frozenset(answers.accepted)

        def write(progress: Progress) -> Origin | OpensDifferently:
            if is_experiment(path):
                save_experiment(capture.experiment(progress), path, progress)
                return Origin(path.absolute(), stamp_of(path), not keeps_dialect)
            saved = as_saved(table if keeps_dialect else in_dialect_for(table, path))
            options = options_after_saving(saved, origin.options)
            try:
                if table.needs_an_experiment:  # The user has been told that they are left behind.
                    write_table(saved, path, progress)
                else:
                    save_checked(saved, path, options, accepted, progress)
            except OpensDifferently as found:
                return found.with_traceback(None)
            return Origin(path.absolute(), stamp_of(path), not keeps_dialect, options, as_saved=saved)

        def written(outcome: Origin | OpensDifferently) -> None:
            if isinstance(outcome, OpensDifferently):
                self._held_back += 1
                self._jobs.when(self._can_ask_again, partial(self._ask_about_reopening, outcome, capture, path, then))
                return
            self._bench.mark_saved(capture, outcome)
            self._preferences.remember(path.absolute())
            self._requests.remark(_("Saved {file}.").format(file=path.name))
            then()

        self._requests.remark("")
        self._saver.start(write, written, _("Saving {file}…").format(file=path.name), partial(self._not_saved, path))

    def _not_saved(self, path: Path) -> None:
        self._requests.remark(_("{file} was not saved.").format(file=path.name))

    def _ask_about_side_cells(self, document: Document) -> Tie | None:
        question = _(
            "Rows have been sorted, added or deleted, and {file} has other cells beside them ({blocks}). "
            "Do those cells belong to the rows?"
        ).format(file=document.title, blocks=listing(blocks_beside(document.table.dialect), 3))
        answers = {_("Yes, keep them with their rows"): Tie.ROW, _("No, leave them where they are"): Tie.LINE}
        return answers.get(dialogs.choose(self._window, question, list(answers)) or "")

    def _ask_about_reopening(self, found: OpensDifferently, capture: Capture, path: Path, then: Action) -> None:
        self._held_back -= 1
        question = [
            _("{file} holds only cells, and would give another fit when it is opened again.").format(file=path.name),
            *found.differences.values(),
            _("An experiment keeps the fit as it is now."),
        ]
        answers = [_("Save as an experiment…"), _("Save only the cells")]
        answer = dialogs.choose(self._window, sentences(question), answers)
        if answer == answers[1]:
            self._answers[capture.document].accepted.update(found.differences)
            self._write(capture, path, then)
        elif answer and (experiment := self._new_path(capture.document, (SUFFIX,))):
            self._write(capture, experiment, then)
        else:
            self._not_saved(path)
