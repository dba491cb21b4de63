"""The window: it makes the parts and joins them, and handles being closed or having a file dropped on it."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow

from gui.commands import menus
from gui.commands.enabling import enable_commands
from gui.commands.registry import Commands, fill
from gui.commands.teaching import Teaching
from gui.controllers.appearance import Appearance
from gui.controllers.exporting import Exporting
from gui.controllers.files import Files
from gui.controllers.improving import Improving
from gui.controllers.recovery import Recovery
from gui.controllers.saving import Saving
from gui.panels.result import ResultPanel
from gui.panels.settings.basic import SettingsPanel
from gui.panels.status import StatusLine
from gui.panels.timeline import Timeline
from gui.panes import Panes
from gui.platform.preferences import Preferences
from gui.stage.theatre import Theatre
from gui.state.jobs import Jobs
from gui.state.workspace import Workspace
from gui.table.panel import DataPanel
from gui.tabs import Tabs
from gui.widgets import dialogs, theme
from gui.widgets.layout import holder, row
from model.errors import InputError
from model.examples import HOUSE_PRICES
from model.i18n import _

_LARGEST_ZOOM_WITH_LABELS = 130
"""Beyond this, the tool bar has no room for words beside its icons."""


class MainWindow(QMainWindow):
    def __init__(self, jobs: Jobs | None = None) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.preferences = Preferences.load()
        self.jobs = jobs or Jobs(dialogs.is_open)
        self.jobs.setParent(self)
        self.workspace = workspace = Workspace(self.jobs, self)
        self.bench = workspace.bench
        self.appearance = Appearance(
            self,
            self.bench,
            self.preferences,
            lambda: self.theatre.enlargement,
            lambda: [self.menuBar(), *self.theatre.parts],
        )
        self.saving = Saving(self, workspace, self.preferences)
        self.files = Files(self, workspace, self.preferences, self.saving)
        self.exporting = Exporting(self, workspace, self.preferences, self.saving)
        self.improving = Improving(self, workspace)
        self.recovery = Recovery(self, workspace, self.files)
        self.data = DataPanel(workspace)
        self.settings = SettingsPanel(workspace)
        self.result = ResultPanel(workspace)
        self.tabs = Tabs(workspace)
        self.timeline = Timeline(workspace)
        self.status = StatusLine(workspace)
        self.panes = Panes(self.data, self.settings, self.result, self.tabs, self.preferences)
        self._may_close = False
        self._lay_out()
        self.theatre = Theatre(self, workspace, self._whole, self.saving.confirm_discard)
        self.teaching = Teaching(self, workspace, self.preferences, self.theatre, self.tabs)
        self.commands = Commands(self, workspace.requests.finish_typing)
        self._add_commands()
        self._restyle()
        self.appearance.changed.connect(self._restyle)
        # Once the panels have taken their new sizes.
        self.appearance.changed.connect(lambda: QTimer.singleShot(50, self, self.panes.restore_share))
        self.jobs.refused.connect(lambda message: dialogs.tell(self, message))
        # Queued, because a save can fail while a lesson step is only partly set up.
        workspace.progress.save_failed.connect(self._report_unsaved_answers, Qt.ConnectionType.QueuedConnection)
        self.preferences.on_save_failed = workspace.requests.remark
        self.bench.edited.connect(self._show_title)
        self.bench.prepared_changed.connect(self._show_title)
        self.bench.opened.connect(self.panes.restore_share)
        self.theatre.changed.connect(self._set_the_stage)
        workspace.requests.command_wanted.connect(lambda name: self.commands[name].trigger())
        self.files.open_example(HOUSE_PRICES)

    def report_fault(self, message: str) -> None:
        """Tell the user of a fault, after keeping unsaved edits and stopping whatever may raise it again."""
        self.recovery.keep()
        self.bench.pause()
        dialogs.tell(self, message)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        QTimer.singleShot(0, self, self.appearance.fit_text)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.workspace.requests.finish_typing()
        self.files.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        def allow() -> None:
            self._may_close = True
            if not asking:  # A long edit or save has ended since.
                self.close()

        if not self._may_close:
            asking = True
            self.workspace.requests.finish_typing()
            self.files.stop_opening()
            self.saving.confirm_quit(allow)
            asking = False
        event.setAccepted(self._may_close)
        if self._may_close:
            self._shut_down()

    def _report_unsaved_answers(self, cause: str) -> None:
        message = _(
            "Your lesson answers cannot be saved. This window keeps them and tries again after each answer. "
            "You can still hand them in as a PDF.\n\n{cause}"
        )
        self.jobs.refuse(InputError(message.format(cause=cause)))

    def _lay_out(self) -> None:
        self._whole = row(self.panes, shares=(1,))
        self.setCentralWidget(holder(self._whole))
        self._whole.setContentsMargins(6, 0, 6, 0)
        self.setStatusBar(self.status)
        # Large text would otherwise push the window off a small screen.
        self.setMinimumSize(900, 560)
        if not self.restoreGeometry(self.preferences.geometry):
            self.resize(
                QSize(1440, 860).boundedTo(self.screen().availableSize() - QSize(4, 28)).expandedTo(QSize(1000, 640))
            )

    def _add_commands(self) -> None:
        commands, bench, files, theatre = self.commands, self.bench, self.files, self.theatre
        self._exports = menus.export_menu(commands, self.exporting)
        fill(
            self.menuBar(),
            menus.file_menu(commands, files, self.saving, self.exporting, self._exports, self.preferences),
            menus.edit_menu(commands, bench, self.data),
            menus.train_menu(commands, bench, files, self.improving, self.timeline),
            menus.view_menu(commands, self.tabs, self.panes, theatre, self.appearance),
            menus.learn_menu(commands, theatre, files, self.teaching, self.workspace.progress),
            menus.help_menu(commands, self.workspace.requests),
        )
        self.addActions(menus.stage_keys(commands, theatre))
        self._tool_bar = menus.tool_bar(commands, self.timeline)
        self.addToolBar(self._tool_bar)
        self.status.change.setDefaultAction(commands["change_reading"])
        for changed in (bench.scene_changed, bench.edited, bench.edits.busy_changed, theatre.changed):
            changed.connect(self._enable_commands)

    def _enable_commands(self) -> None:
        enable_commands(self.commands, self._exports, self.workspace, self.theatre.is_on_stage)

    def _set_the_stage(self) -> None:
        for part in (self.panes, self._tool_bar, self.status):
            part.setVisible(not self.theatre.is_on_stage)
        self._whole.setContentsMargins(6, 0, 6, 6 if self.theatre.is_on_stage else 0)
        QTimer.singleShot(0, self, self.appearance.fit_text)

    def _restyle(self) -> None:
        self.commands.restyle()
        self._tool_bar.setIconSize(QSize(theme.pixels(16), theme.pixels(16)))
        style, has_labels = Qt.ToolButtonStyle, self.appearance.zoom <= _LARGEST_ZOOM_WITH_LABELS
        self._tool_bar.setToolButtonStyle(style.ToolButtonTextBesideIcon if has_labels else style.ToolButtonIconOnly)

    def _show_title(self) -> None:
        document = self.bench.document
        self.setWindowTitle(f"{document.title.replace('[*]', '[*][*]')}[*] – " + _("Gradient Lab"))
        self.setWindowModified(document.has_edited_cells if self.workspace.in_lesson else document.modified)

    def _shut_down(self) -> None:
        self.bench.pause()
        self.recovery.discard()
        self.jobs.close()
        self.theatre.leave_the_stage()
        self.preferences.geometry = bytes(self.saveGeometry().data())
        self.preferences.save()
