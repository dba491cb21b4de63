"""The two sides of the window: the table and the settings on the left, the result and the tabs on the right."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QScrollArea, QSplitter

from gui.panels.result import ResultPanel
from gui.panels.settings.basic import SettingsPanel
from gui.platform.preferences import Preferences
from gui.table.panel import DataPanel
from gui.tabs import Tabs
from gui.widgets.layout import column, holder


class Panes(QSplitter):
    def __init__(
        self, data: DataPanel, settings: SettingsPanel, result: ResultPanel, tabs: Tabs, preferences: Preferences
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=6)
        self._data, self._settings, self._result, self._tabs = data, settings, result, tabs
        self._preferences = preferences
        self._left, self._right = column(data, settings, shares=(1, 2)), column(result, tabs, shares=(0, 1))
        self._left_side = holder(self._left)
        self.addWidget(self._left_side)
        self.addWidget(holder(self._right))
        self.splitterMoved.connect(self._remember_share)

    def toggle_table(self) -> None:
        """Hide the table, to give the plots the width with only the learning rate under them, or show it again."""
        hide = self._data.isVisible()
        self._settings.show_only_the_rate(hide)
        if hide:
            self._right.addWidget(self._settings, 0)
        else:
            self._left.addWidget(self._settings, 2)
        self._left_side.setVisible(not hide)
        self.restore_share()

    def focus_next(self) -> None:
        """Move the focus to the next part of the window. Tab cannot, since it moves between the table's cells."""
        terms = self._data.terms
        stops = [
            terms.grid if terms and terms.isVisible() else self._data.view,
            self._settings.basic.rate,
            self._result.formula.text,
            self._result.formula.terms,
            self._tabs.tabBar(),
            *self.window().findChildren(QLineEdit, "answer"),
            *self.window().findChildren(QScrollArea, "lesson"),
        ]
        stops = [stop for stop in stops if stop.isVisible()]
        now = next((at for at, stop in enumerate(stops) if stop.hasFocus()), -1)
        if stops:
            stops[(now + 1) % len(stops)].setFocus(Qt.FocusReason.TabFocusReason)

    def restore_share(self) -> None:
        """Give each side its preferred width again, after a lesson, larger text or a hidden table has squeezed it."""
        share = self._preferences.table_share
        self.setSizes([round(10_000 * share), round(10_000 * (1 - share))])  # Only the proportion counts.

    def _remember_share(self) -> None:
        self._preferences.table_share = self.sizes()[0] / sum(self.sizes())
