"""The kinds of control that settings use."""

import math

from PySide6.QtCore import QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QStyle, QWidget

from gui.widgets import theme
from model.training.optimizers import rounded

_STEPS_A_DECADE = 50


class Entry(QLineEdit):
    """Speaks up only when the user has changed its text and moved on."""

    entered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.editingFinished.connect(self.commit)

    def commit(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text())

    def show_value(self, text: str, placeholder: str = "") -> None:
        self.setPlaceholderText(placeholder)
        if not (self.hasFocus() and self.isModified()) and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)


class RateSlider(QSlider):
    """Logarithmic, with the rates past the stable limit underlined in the colour of danger."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.setPageStep(_STEPS_A_DECADE // 2)
        self.setSingleStep(2)
        self.limit: float | None = None
        self.shows_limit = True

    @property
    def rate(self) -> float:
        return rounded(10 ** (self.value() / _STEPS_A_DECADE))

    def show_rate(self, rate: float, limit: float | None) -> None:
        self.limit = limit
        if not self.isSliderDown():
            with QSignalBlocker(self):
                if limit or not self.minimum() < _position(rate) < self.maximum():
                    top = _position(limit * 4 if limit else rate * 30)
                    self.setRange(top - 4 * _STEPS_A_DECADE, top)
                if self.rate != rate:
                    self.setValue(_position(rate))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.limit and self.shows_limit:
            handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
            share = (_position(self.limit) - self.minimum()) / (self.maximum() - self.minimum())
            left = handle / 2 + share * (self.width() - handle)
            with QPainter(self) as painter:
                painter.fillRect(
                    QRectF(left, self.height() / 2 + 4, self.width() - left - 2, 3), QColor(theme.colours().danger)
                )
        super().paintEvent(event)


def _position(rate: float) -> int:
    return round(math.log10(rate) * _STEPS_A_DECADE)
