"""The timeline, the epoch that it stands at, and the speed of playback."""

import math

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QSlider

from gui.state.workspace import Workspace
from gui.views.base import Panel
from gui.widgets import theme
from gui.widgets.controls import choice
from gui.widgets.labels import Line, name_label
from gui.widgets.layout import holder, row
from gui.widgets.retranslate import say
from model.i18n import N_, _

_SPEEDS = {"¼×": 0.25, "½×": 0.5, "1×": 1.0, "2×": 2.0, "4×": 4.0, N_("instant"): math.inf}


class Counter(Line):
    def sizeHint(self) -> QSize:
        return QSize(theme.pixels(170), super().sizeHint().height())


class Timeline(Panel):
    def __init__(self, workspace: Workspace, has_speed: bool = True) -> None:
        """The one that `has_speed` is the tool bar's."""
        super().__init__(workspace)
        self.slider = say(QSlider(Qt.Orientation.Horizontal), accessibleName=N_("Timeline"))
        if has_speed:
            self.slider.setObjectName("timeline")
        self.slider.valueChanged.connect(self._dragged)
        self.counter = Counter("text")
        self.counter.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.speed = choice(N_("Speed"), list(_SPEEDS))
        self.speed.setCurrentText("1×")
        self.speed.currentIndexChanged.connect(lambda at: self.bench.player.set_speed(list(_SPEEDS.values())[at]))
        speed = holder(row(name_label(N_("Speed")), self.speed, spacing=8))
        holder(row(self.slider, self.counter, speed, spacing=8), into=self)
        speed.setVisible(has_speed)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def change_speed(self, by: int) -> None:
        self.speed.setCurrentIndex(min(max(0, self.speed.currentIndex() + by), len(_SPEEDS) - 1))

    def refresh(self) -> None:
        run, epoch = self.bench.player.run, self.bench.player.epoch
        length = run.expected_epochs if run else 0
        with QSignalBlocker(self.slider):
            self.slider.setEnabled(run is not None)
            self.slider.setRange(0, length)
            self.slider.setPageStep(max(1, length // 10))
            self.slider.setValue(epoch)
        known = run is not None and (run.finished or run.settings.epochs is not None)
        text = _("epoch {epoch:,} / {length:,}") if known else _("epoch {epoch:,}")
        self.counter.setText(text.format(epoch=epoch, length=length))

    def _dragged(self, epoch: int) -> None:
        self.bench.seek(epoch)
        self.refresh()  # If training has not come that far yet, the handle stays with the epoch that is shown.
