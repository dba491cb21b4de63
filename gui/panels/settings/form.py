"""What both groups of settings share: a grid of labelled controls, each with a line of explanation."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from gui.panels.settings.controls import Entry
from gui.state.workspace import Workspace
from gui.widgets import theme
from gui.widgets.labels import Line, name_label
from gui.widgets.layout import holder, row
from gui.widgets.retranslate import say
from model.data.parse.typed import typed_number
from model.errors import InputError
from model.training.settings import LABELS


class SettingsForm(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.bench = workspace.bench
        self.requests = workspace.requests
        self.hints: dict[str, Line] = {}
        self.parts: dict[str, list[QWidget]] = {}
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setVerticalSpacing(2)
        self.grid.setColumnStretch(1, 1)
        self.grid.setColumnMinimumWidth(0, theme.pixels(96))
        self.bench.prepared_changed.connect(self.refresh)

    def refresh(self) -> None:
        raise NotImplementedError

    def add(self, name: str, *controls: QWidget | None, title: str = "") -> None:
        line, self.hints[name], title = self.grid.rowCount(), Line(size=0.88), title or LABELS[name]
        self.parts[name] = [label := name_label(title), beside := holder(row(*controls)), self.hints[name]]
        self.grid.addWidget(label, line, 0)
        self.grid.addWidget(beside, line, 1)
        self.grid.addWidget(self.hints[name], line + 1, 0, 1, 2)
        for control in filter(None, controls):
            say(control, accessibleName=title)

    def entry(self, name: str, read: Callable[[str], Any] = typed_number, blank: Any = None) -> Entry:
        entry = Entry()
        entry.setObjectName(name)
        entry.setMaximumWidth(theme.pixels(92))

        def entered(text: str) -> None:
            try:
                self.change(**{name: read(text) if text.strip() else blank})
            except InputError as refusal:
                self.refresh()
                self.requests.remark(str(refusal))

        entry.entered.connect(entered)
        self.requests.typing_end_wanted.connect(entry.commit)
        return entry

    def switch(self, message: str, toggled: Callable[[bool], None]) -> QCheckBox:
        box = say(QCheckBox(), text=message) if message else QCheckBox()
        box.clicked.connect(lambda: toggled(box.isChecked()))
        return box

    def change(self, **changes: Any) -> None:
        self.bench.configure(replace(self.bench.settings, **changes))
