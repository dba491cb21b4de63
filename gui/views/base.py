"""What the panels are made from."""

from collections.abc import Sequence
from typing import Any, cast

from matplotlib.backend_bases import MouseButton
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QEnterEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QLayout, QPushButton, QToolButton, QWidget

from gui.state.requests import Requests
from gui.state.workspace import Workspace
from gui.widgets import theme
from gui.widgets.canvas import Canvas
from gui.widgets.controls import tool_button
from gui.widgets.labels import Line, name_label
from gui.widgets.layout import column, holder, named, row
from gui.widgets.retranslate import say
from model.i18n import N_, _
from model.plotting.plot import Plot
from model.plotting.scene import Scene
from model.text.verdict import Remedy


def copy_text(requests: Requests, text: str, remark: str = "") -> None:
    """Put a text on the clipboard, and say so."""
    QApplication.clipboard().setText(text)
    requests.remark(remark or _("Copied."))


def show_remedies(buttons: Sequence[QPushButton], remedies: Sequence[Remedy]) -> None:
    for at, offered in enumerate(buttons):
        offered.setVisible(at < len(remedies))
        offered.setText(remedies[at].label.replace("&", "&&") if at < len(remedies) else "")


class Panel(QWidget):
    """A view of the workbench that is brought up to date only while it can be seen."""

    suits_the_stage = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.bench = workspace.bench
        self.requests = workspace.requests
        self.view_state = workspace.view_state
        self.bench.scene_changed.connect(self.refresh_if_visible)

    def refresh(self) -> None:
        raise NotImplementedError

    def apply(self, remedy: Remedy) -> None:
        """Carry out a remedy, unless it was offered for a table that has just changed."""
        if self.bench.is_settling or self.bench.edits.busy:
            return
        if remedy.command:
            self.requests.run(remedy.command)
        else:
            self.bench.apply(remedy)

    def twin(self) -> Panel:
        """Another like it, for the stage."""
        raise NotImplementedError

    def stage_button(self) -> QToolButton:
        about = N_("Fill the window with this (double-click; F11 for the whole screen)")
        made = tool_button(lambda: self.requests.stage_wanted.emit(self), accessibleName=about, toolTip=about)
        made.setIcon(theme.icon("stage", theme.colours().muted))
        return named("stage_button", made)

    def refresh_if_visible(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()


class PlotCard(Panel):
    """A canvas under its title and caption. Clicking a mark selects its row, and a double-click enlarges it."""

    suits_the_stage = True

    def __init__(self, workspace: Workspace, plot: Plot, *controls: QWidget) -> None:
        super().__init__(workspace)
        self.plot = plot
        self.canvas = say(Canvas(plot), accessibleName=plot.title)
        self.caption = Line(size=0.92, align=Qt.AlignmentFlag.AlignRight)
        about = N_("Save this plot…")
        self.save_button = tool_button(
            lambda: self.requests.picture_wanted.emit(self.plot), accessibleName=about, toolTip=about, text="↓"
        )
        self._title = name_label(plot.title)
        self._buttons = holder(row(self.save_button, self.stage_button(), spacing=0))
        policy = self._buttons.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._buttons.setSizePolicy(policy)
        heading = row(self._title, *controls, self.caption, self._buttons, spacing=0)
        for at in range(max(1, len(controls)), 0, -1):
            heading.insertSpacing(at, 8)
        heading.setContentsMargins(8, 0, 0, 0)
        holder(column(heading, self.canvas, spacing=0, shares=(0, 1)), into=self)
        self.canvas.mpl_connect("button_press_event", self._pressed)

    def twin(self) -> PlotCard:
        return PlotCard(self.workspace, self.plot.twin())

    @property
    def scene(self) -> Scene | None:
        scene = self.bench.scene
        return scene if scene and self.plot.suits(scene.problem) else None

    def refresh(self) -> None:
        scene = self.scene
        self._title.setText(self.plot.heading)
        self.caption.setText(self.plot.caption(scene) if scene else "")
        self.canvas.present(scene)
        self._show_buttons(self.underMouse())

    def enterEvent(self, event: QEnterEvent) -> None:
        self._show_buttons(True)

    def leaveEvent(self, event: QEvent) -> None:
        self._show_buttons(False)

    def _show_buttons(self, is_pointed_at: bool) -> None:
        """Show the buttons under the mouse, or once there is a result. They would crowd the first screen."""
        self._buttons.setVisible(is_pointed_at or self.bench.result is not None)

    def _pressed(self, event: Any) -> None:
        if event.button == MouseButton.LEFT and event.dblclick:
            self.requests.stage_wanted.emit(self)
        elif event.button == MouseButton.LEFT and self.bench.current_scene and event.inaxes:
            picked = self.plot.row_at(event.x, event.y)
            if picked is not None:
                self.requests.row_wanted.emit(picked)


def swapped(old: PlotCard, new: PlotCard) -> PlotCard:
    """Put the new card where the old one stands."""
    cast(QLayout, cast(QWidget, old.parentWidget()).layout()).replaceWidget(old, new)
    old.hide()
    old.deleteLater()
    new.show()
    return new
