"""A teacher's commands: marking a folder of homework, and saving the screen as a step of a lesson."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QInputDialog, QWidget

from gui.platform.preferences import Preferences
from gui.stage.theatre import Theatre
from gui.state.jobs import Worker
from gui.state.workspace import Workspace
from gui.tabs import Tabs
from gui.widgets import dialogs
from model.i18n import _
lazy from gui.stage.scenery import names_of_tab, names_of_views
lazy from model.cli.marks_command import mark, suggested_name
lazy from model.lessons.reading import LESSON_SUFFIX
lazy from model.lessons.writing import add_step
lazy from model.plotting.typesetting import typeset

_MOST_LINES = 9


class Teaching:
    def __init__(
        self, window: QWidget, workspace: Workspace, preferences: Preferences, theatre: Theatre, tabs: Tabs
    ) -> None:
        self._window, self._workspace, self._preferences = window, workspace, preferences
        self._theatre, self._tabs = theatre, tabs
        self._lesson: Path | None = None
        """That which was last added to."""
        workspace.requests.marks_wanted.connect(self.mark)

    def choose_and_mark(self) -> None:
        if folder := dialogs.choose_folder(self._window, self._preferences.folder):
            self.mark(folder)

    def mark(self, folder: Path) -> None:
        def tell(lines: list[str]) -> None:
            dialogs.choose(self._window, "\n".join(lines[:_MOST_LINES]), [], dialogs.Button.Ok)

        if path := dialogs.choose_to_save(self._window, suggested_name(folder), (".xlsx",)):
            worker = Worker(self._workspace.jobs, writes=True)
            worker.start(partial(mark, folder, path), tell, _("Saving {file}…").format(file=path.name))

    def save_step(self) -> None:
        bench, theatre = self._workspace.bench, self._theatre
        scene, parsed = bench.current_scene, bench.parsed
        if not (scene and parsed):
            dialogs.tell(self._window, _("Open a table that can be trained first."))
            return
        if self._workspace.in_lesson:
            views: list[str] = list(theatre.lesson.step.show)
        elif theatre.is_on_stage:
            views = names_of_views(theatre.stage.views)
        else:
            views = names_of_tab(self._tabs.current_name, scene.problem)
        question = QInputDialog(self._window)
        question.setOption(QInputDialog.InputDialogOption.UsePlainTextEditForTextInput)
        question.setWindowTitle(_("Save this screen as a step"))
        question.setLabelText(_("What should the step say? It goes at the end of the lesson that you choose next."))
        suggestion = self._lesson or Path(self._preferences.folder or Path.home(), _("Lesson") + LESSON_SUFFIX)
        if not dialogs.run(question):
            return
        text = question.textValue()
        if path := dialogs.choose_to_save(self._window, suggestion, (LESSON_SUFFIX,), adds_to_it=True):
            self._lesson = path
            Worker(self._workspace.jobs, writes=True).start(
                lambda _progress: add_step(path, parsed, scene.snapshot, views, text, partial(typeset, pixels=12)),
                lambda _done: self._workspace.requests.remark(_("Saved {file}.").format(file=path.name)),
                _("Saving {file}…").format(file=path.name),
            )
