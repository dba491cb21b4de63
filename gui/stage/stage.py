"""A few views with the formula above them and the controls below, and nothing else."""

from collections.abc import Collection, Mapping, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton, QWidget

from gui.panels.settings.basic import BasicSettings
from gui.panels.timeline import Timeline
from gui.stage.cards import BallCard, BatchCard
from gui.stage.rows_view import RowsView
from gui.stage.setting_slider import CHOICES, SettingSlider
from gui.state.workspace import Workspace
from gui.views.base import Panel
from gui.views.by_hand import LineSliders
from gui.views.dragged_cards import LassoCard, ThresholdCard
from gui.views.figures import Figures
from gui.widgets import theme
from gui.widgets.labels import Text
from gui.widgets.layout import STRETCH, card, column, holder, row
from gui.widgets.retranslate import say
from model.i18n import N_, shortened, unbroken
from model.lessons.facts import precision_and_recall
from model.lessons.lesson import Slider
from model.text import tables
from model.text.verdict import verdict

_BUTTONS = {"reset": "train", "step_back": "step", "train": "train", "pause": "train", "step": "step", "skip": "train"}
"""Each command, and the control that it is part of."""


class Stage(Panel):
    def __init__(self, workspace: Workspace, commands: Mapping[str, QAction]) -> None:
        super().__init__(workspace)
        self.views: list[QWidget] = []
        self.sliders: LineSliders | None = None
        self._items: Collection[str] = ()
        self.formula, self.figures, self.verdict = Text(), Figures(1.25, " = "), Text(muted=True)
        self.leave = say(
            QToolButton(), text="✕", toolTip=N_("Leave the stage (Esc)"), accessibleName=N_("Leave the stage (Esc)")
        )
        self.buttons = {name: QToolButton() for name in _BUTTONS}
        for name, made in self.buttons.items():
            made.setDefaultAction(commands[name])
        self.buttons["train"].setObjectName("primary")
        self.timeline = Timeline(workspace, has_speed=False)
        self.rate = BasicSettings(workspace)
        self.rate.show_only_the_slider()
        self.settings = {name: SettingSlider(workspace, name) for name in CHOICES}
        self._grid = QGridLayout()
        self._grid.setSpacing(6)
        self._play = row(*self.buttons.values(), self.timeline, STRETCH, spacing=2)
        self._controls = holder(
            column(
                self.rate,
                *self.settings.values(),
                self._play,
                spacing=2,
            )
        )
        head = row(
            column(self.formula, self.figures, self.verdict, spacing=2), column(self.leave, STRETCH), shares=(1,)
        )
        self._lines = column(head, self._grid, self._controls, shares=(0, 1))
        holder(column(card(self._lines)), into=self)

    def present(self, views: list[QWidget], items: Collection[str], sliders: Sequence[Slider] = ()) -> None:
        """`items` names the readouts and the controls, as a lesson's `show` does."""
        for old in filter(None, [*self.views, self.sliders]):
            old.hide()
            old.deleteLater()
        self.views, self._items = views, items
        self.sliders = LineSliders(self.workspace, sliders) if sliders else None
        if self.sliders:
            self._lines.insertWidget(2, self.sliders)
        self._arrange()
        for name, made in self.buttons.items():
            made.setVisible(_BUTTONS[name] in items)
        parts: dict[str, list[QWidget]] = {
            "formula": [self.formula],
            "verdict": [self.verdict],
            "timeline": [self.timeline],
            "rate": [self.rate],
            **{name: [slider] for name, slider in self.settings.items()},
            "leave": [self.leave],
        }
        for name, widgets in parts.items():
            for widget in widgets:
                widget.setVisible(name in items)
        self._play.setStretch(len(self.buttons) + 1, int("timeline" not in items))
        self.rate.refresh()
        self.refresh()

    def unlock(self, is_unlocked: bool) -> None:
        """With the plots that are controls too."""
        handled = (view for view in self.views if isinstance(view, BallCard | BatchCard | LassoCard | ThresholdCard))
        for part in filter(None, [self._controls, self.sliders, *handled]):
            part.setEnabled(is_unlocked)

    def refresh(self) -> None:
        scene = self.bench.scene
        for made in self.buttons.values():
            made.setIconSize(QSize(theme.pixels(16), theme.pixels(16)))
            has_room = (
                made is self.buttons["train"] or "timeline" not in self._items or self.width() > theme.pixels(820)
            )
            made.setToolButtonStyle(
                Qt.ToolButtonStyle.ToolButtonTextBesideIcon if has_room else Qt.ToolButtonStyle.ToolButtonIconOnly
            )
        if self.formula.font().pixelSize() != theme.pixels(17):
            self.formula.setStyleSheet(f"font-size: {theme.pixels(17)}px")
        if scene is None:
            self.formula.setText(str(self.bench.prepared.refusal or "") if self.bench.prepared else "")
            return
        snapshot = scene.snapshot
        self.formula.setText(unbroken(shortened(snapshot.formula.briefly(), 200)))
        figures = [tables.loss_figure(snapshot), *tables.figures(snapshot, self.bench.player.residuals)]
        if {"precision", "recall"} & set(self._items):
            figures += tables.precision_figures(*precision_and_recall(snapshot, scene.threshold))
        self.figures.show_figures(shown := [figure for figure in figures if figure.keys & set(self._items)])
        self.figures.setVisible(bool(shown))
        self.verdict.setText(verdict(snapshot).text if "verdict" in self._items else "")

    def _arrange(self) -> None:
        """Side by side, or two by two. A short table stands above its plots."""
        views = self.views
        is_short_table = len(views) > 1 and isinstance(views[0], RowsView) and self.bench.table.height <= 4
        plots = views[is_short_table:]
        abreast = 2 if len(plots) == 4 else len(plots)
        for at in range(4):
            self._grid.setColumnStretch(at, int(at < abreast))
            self._grid.setRowStretch(at, int(0 <= at - is_short_table < len(plots) / max(1, abreast)))
        if is_short_table:
            self._grid.addWidget(views[0], 0, 0, 1, abreast)
        for at, view in enumerate(plots):
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._grid.addWidget(view, is_short_table + at // abreast, at % abreast)
        for view in views:
            for extra in view.findChildren(QToolButton, "stage_button"):
                extra.hide()
