"""What fills the window: the workbench, one view on the stage, or a lesson."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QWidget

from gui.state.jobs import Action, Worker
from gui.state.workspace import Workspace
from gui.views.base import Panel
from gui.widgets import dialogs
from model.i18n import N_, _
from model.lessons.students import plain
from model.progress import Progress
lazy from gui.controllers.student_dialogs import SignInDialog
lazy from gui.stage.lesson_panel import LessonPanel
lazy from gui.stage.stage import Stage
lazy from model.lessons.lesson import LessonStep
lazy from model.lessons.reading import LessonFile, course, read_lesson
lazy from model.plotting.typesetting import typeset

_FREE_STAGE = ("formula", "J", "score", "train", "step", "timeline", "rate", "leave")


class Theatre(QObject):
    changed = Signal()

    def __init__(
        self, window: QWidget, workspace: Workspace, place: QHBoxLayout, confirm_discard: Callable[[Action], None]
    ) -> None:
        """The stage and the lesson's panel go into `place`, once they are needed."""
        super().__init__(window)
        self.is_on_stage = False
        """Whether the stage stands in place of the workbench."""
        self._window, self._workspace, self._bench = window, workspace, workspace.bench
        self._place, self._confirm_discard = place, confirm_discard
        self._reader = Worker(workspace.jobs, waits_for_dialogs=True)
        self._was_maximised = False
        self._bench.opened.connect(self._opened)
        workspace.requests.stage_wanted.connect(self.enlarge)
        workspace.requests.lesson_file_wanted.connect(self.open_lesson)
        workspace.requests.student_changed.connect(self.begin_again)

    @cached_property
    def stage(self) -> Stage:
        stage = Stage(self._workspace, {action.objectName(): action for action in self._window.findChildren(QAction)})
        stage.leave.clicked.connect(self.leave_the_stage)
        stage.hide()
        self._place.insertWidget(1, stage, 1)
        return stage

    @cached_property
    def lesson(self) -> LessonPanel:
        lesson = LessonPanel(self._workspace, self.stage, self._confirm_discard)
        lesson.step_shown.connect(self._set_for)
        lesson.hide()
        self._place.addWidget(lesson)
        return lesson

    @property
    def parts(self) -> list[QWidget]:
        """The stage and the lesson's panel, as far as they have been built."""
        return [vars(self)[name] for name in ("stage", "lesson") if name in vars(self)]

    @property
    def enlargement(self) -> float:
        """The text's scale at 1366×768, or 0 off the stage. A lesson in a window is for one student, not a room."""
        if not self.is_on_stage:
            return 0
        return 1.25 if self._workspace.in_lesson and not self._window.isFullScreen() else 1.5

    def enlarge(self, view: Panel) -> None:
        if not self.is_on_stage and not self._workspace.in_lesson:
            self.stage.present([view.twin()], _FREE_STAGE)
            self.stage.unlock(True)
            self._show_stage(True)
        elif not self._workspace.in_lesson:
            self.leave_the_stage()

    def toggle_full_screen(self, views: list[Panel]) -> None:
        """From the workbench, the first of the `views` goes on the stage, or the one under the mouse."""
        if self._window.isFullScreen():
            self.leave_the_stage()
            return
        if views and not self.is_on_stage:
            self.enlarge(next((view for view in views if view.underMouse()), views[0]))
        self._was_maximised = self._window.isMaximized()
        self._window.showFullScreen()
        self.changed.emit()

    def leave_the_stage(self) -> None:
        """Leave the full screen and go back to the workbench. A lesson goes on, in the window."""
        if self._window.isFullScreen():
            (self._window.showMaximized if self._was_maximised else self._window.showNormal)()
        if self.is_on_stage and not self._workspace.in_lesson:
            self.stage.present([], ())
            self._show_stage(False)
        self.changed.emit()

    def turn_page(self, is_forwards: bool) -> None:
        player = self._bench.player
        has_arrived = player.at_end and player.run and player.run.settings.epochs is None
        if self._workspace.in_lesson:
            (self.lesson.advance if is_forwards else self.lesson.go_back)()
        elif not is_forwards:
            self._bench.step_back()
        elif not has_arrived:  # One click too many would turn "until converged" into a number of epochs.
            self._bench.step()

    def begin_lesson(self, file: LessonFile) -> None:
        def begin() -> None:
            if not self._knows_the_student():
                return
            if not self._workspace.in_lesson:
                self._workspace.requests.finish_typing()
                self._workspace.own_work.park()
                self.lesson.begin_now(file)
            else:
                self._confirm_discard(partial(self.lesson.begin_now, file))

        jobs = self._workspace.jobs
        jobs.when(lambda: not self._bench.edits.busy and not jobs.has_dialog(), begin)

    def continue_the_course(self) -> None:
        """Go to the next unfinished step: in the last lesson, a teacher's too, or else in those that follow."""
        if not self._knows_the_student():
            return
        student, keys = self._workspace.progress.student, [file.key for file in course()]
        last = next(reversed(student.lessons.values()), None)
        if last and last.path and not last.is_finished and Path(last.path).is_file():
            self.open_lesson(Path(last.path))
            return
        at = next((keys.index(key) for key in reversed(student.lessons) if key in keys), 0)
        unfinished = (file for file in course()[at:] + course()[:at] if not student.progress_in(file).is_finished)
        self.begin_lesson(next(unfinished, course()[0]))

    def open_lesson(self, path: Path) -> None:
        if not self._knows_the_student():
            return
        number = plain(self._workspace.progress.student.number)

        def begin(file: LessonFile) -> None:
            if file.is_personal and not number:
                why = N_("This lesson gives each student their own numbers, so it needs your student number.")
                if self._sign_in(why) and self._workspace.progress.student.number:
                    self.open_lesson(path)
                return
            self.begin_lesson(file)

        def read(progress: Progress) -> LessonFile:
            return read_lesson(path, partial(typeset, pixels=12), progress, number)

        self._reader.start(read, begin, _("Opening {file}…").format(file=path.name))

    def change_student(self) -> None:
        if self._sign_in():
            self.begin_again()

    def begin_again(self) -> None:
        """Set up the lesson on screen anew, since the student or their record has changed."""
        if self._workspace.in_lesson:
            file = self.lesson.file
            if file.is_personal:
                self.open_lesson(file.path)
            else:
                self.begin_lesson(file)

    def _knows_the_student(self) -> bool:
        return self._workspace.progress.is_confirmed or self._sign_in()

    def _sign_in(self, why: str = N_("Each student on this computer has their own record.")) -> bool:
        dialog = SignInDialog(self._window, self._workspace.progress, why)
        if is_accepted := dialogs.run(dialog):
            self._workspace.progress.sign_in(*dialog.given)
        return is_accepted

    def _set_for(self, step: LessonStep) -> None:
        self.lesson.show()
        self._show_stage("workbench" not in step.show)

    def _show_stage(self, is_shown: bool) -> None:
        self.is_on_stage = is_shown
        if not is_shown:
            self.stage.hide()
        self.changed.emit()
        self.stage.setVisible(is_shown)

    def _opened(self) -> None:
        if not self._workspace.in_lesson:
            self._workspace.view_state.frame()
            if "lesson" in vars(self):
                self.lesson.hide()
            self.leave_the_stage()
