"""Applies the preferred language, theme and text size to the window, and changes them."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from gui.platform.preferences import ZOOMS, Preferences
from gui.state.workbench import Workbench
from gui.widgets import theme
from gui.widgets.retranslate import retranslate


class Appearance(QObject):
    changed = Signal()

    def __init__(
        self,
        window: QWidget,
        bench: Workbench,
        preferences: Preferences,
        enlargement: Callable[[], float],
        stage_parts: Callable[[], list[QWidget]],
    ) -> None:
        """`enlargement` says how much larger the stage wants the text; 0 when there is no stage.

        `stage_parts` gives the widgets that can be seen beside it, and the stage itself.
        """
        super().__init__(window)
        self.preferences = preferences
        self.zoom = preferences.zoom
        """The size of the text in per cent, which on the stage may be more than is preferred."""
        self._window, self._bench, self._enlargement = window, bench, enlargement
        self._stage_parts = stage_parts
        theme.apply(preferences)
        window.setStyleSheet(theme.style_sheet())
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def prefer(self, name: str, value: str | int | None) -> None:
        setattr(self.preferences, name, value)
        self.preferences.save()
        self._apply()

    def step_zoom(self, by: int) -> None:
        now = min(range(len(ZOOMS)), key=lambda at: abs(ZOOMS[at] - self.preferences.zoom))
        self.prefer("zoom", ZOOMS[min(max(0, now + by), len(ZOOMS) - 1)])

    def fit_text(self) -> None:
        """Resize the text if the stage or the window's size now calls for it."""
        if self._wanted_zoom() != self.zoom:
            self._resize_text()
            self._show_again()
        self._restyle(only_the_stage=bool(self._enlargement()))

    def _wanted_zoom(self) -> int:
        """The preferred size or, on the stage, one that grows with the window in steps of 25%."""
        scale = min(self._window.height() / 768, self._window.width() / 1300)
        return max(self.preferences.zoom, 25 * round(scale * self._enlargement() * 4))

    def _apply(self) -> None:
        self._resize_text()
        retranslate(self._window)
        self._show_again()
        self._restyle(only_the_stage=False)

    def _resize_text(self) -> None:
        self.zoom = self._wanted_zoom()
        theme.apply(replace(self.preferences, zoom=self.zoom))

    def _restyle(self, only_the_stage: bool) -> None:
        """Restyling every widget is slow, so the workbench keeps its look while the stage hides it."""
        sheet = theme.style_sheet()
        shown = [part for part in self._stage_parts() if part.isVisible()]
        for part in shown if only_the_stage else [self._window, *filter(QWidget.styleSheet, shown)]:
            if part.styleSheet() != sheet:
                part.setStyleSheet(sheet)

    def _show_again(self) -> None:
        self.changed.emit()
        QTimer.singleShot(0, self, self._bench.show_again)  # With the restyling, it would stall the window.
