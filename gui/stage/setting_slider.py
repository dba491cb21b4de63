"""A slider for one setting. Each move trains to the end at once."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from gui.state.workspace import Workspace
from gui.views.base import Panel
from gui.widgets.labels import Line
from gui.widgets.layout import holder, row
from gui.widgets.retranslate import say
from model.lessons.refits import DEGREES
from model.training.settings import LABELS

CHOICES: dict[str, list[Any]] = {
    "degree": list(DEGREES),
    "ridge": [0.0, *(10.0**power for power in range(-8, 3))],
    "seed": list(range(1, 13)),
}


class SettingSlider(Panel):
    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace)
        self._name, self._value = name, Line("text", snug=True)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(len(CHOICES[name]) - 1)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(self._set)
        holder(row(self._value, say(self.slider, accessibleName=LABELS[name])), into=self)

    def refresh(self) -> None:
        value = getattr(self.bench.settings, self._name)
        self._value.setText(self.bench.settings.describe(self._name))
        with QSignalBlocker(self.slider):
            self.slider.setValue(sum(choice < value for choice in CHOICES[self._name]))

    def _set(self, at: int) -> None:
        self.bench.configure(replace(self.bench.settings, **{self._name: CHOICES[self._name][at]}), at_once=True)
