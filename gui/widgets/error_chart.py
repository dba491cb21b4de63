"""Error against the number of terms. A click, or an arrow key, takes another number."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gui.widgets import theme
from gui.widgets.retranslate import say
from model.i18n import N_, _, number
from model.plotting.axes import round_ticks
from model.plotting.ranges import Range, padded


class ErrorChart(QWidget):
    count_changed = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        say(self, accessibleName=N_("Error on new rows"))
        self.errors: list[float] = []
        self.suggested = self.count = 1
        self.setMinimumHeight(theme.pixels(150))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_errors(self, errors: list[float], suggested: int, count: int) -> None:
        self.errors, self.suggested, self.count = errors, suggested, count
        self.update()

    def point_of(self, count: int) -> QPointF:
        box, (low, high) = self._box, self._range
        height = min(1.0, (self.errors[count - 1] - low) / (high - low))
        return QPointF(
            box.left() + box.width() * (count - 0.5) / len(self.errors), box.bottom() - box.height() * height
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.count_changed.emit(
            1 + int((event.position().x() - self._box.left()) / self._box.width() * len(self.errors))
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.count_changed.emit(self.count + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(colours.surface))
            self._paint_axes(painter)
            points = [self.point_of(count + 1) for count in range(len(self.errors))]
            painter.setPen(QPen(QColor(colours.actual), 1.8))
            painter.drawPolyline(points)
            for count, point in enumerate(points, 1):
                painter.setBrush(QColor(colours.actual if count <= self.count else colours.surface))
                size = theme.pixels(6 if count == self.count else 3)
                painter.drawEllipse(point, size, size)
                if self.errors[count - 1] > self._range[1]:  # The list below has its figure.
                    self._write(painter, point + QPointF(0, theme.pixels(14)), "↑")
            painter.setPen(QColor(colours.optimum))
            self._write(painter, points[self.suggested - 1] - QPointF(0, theme.pixels(17)), "★")

    @property
    def _box(self) -> QRectF:
        return QRectF(self.rect()).adjusted(*map(theme.pixels, (64, 46, -12, -38)))

    @property
    def _range(self) -> Range:
        """The range of errors shown. The first few may be far worse than the rest, and are then held at the top."""
        errors = np.array(self.errors)
        return padded(np.minimum(errors, max(4 * errors.min(), np.median(errors))), 0.1)

    def _paint_axes(self, painter: QPainter) -> None:
        box, colours, (low, high) = self._box, theme.colours(), self._range
        for tick in round_ticks().tick_values(low, high):
            if max(0, low) <= tick <= high:
                up = box.bottom() - box.height() * (tick - low) / (high - low)
                painter.setPen(QColor(colours.line))
                painter.drawLine(QPointF(box.left(), up), QPointF(box.right(), up))
                painter.setPen(QColor(colours.muted))
                self._write(painter, QPointF(box.left() / 2, up), number(tick))
        painter.setPen(QColor(colours.muted))
        for count in range(1, len(self.errors) + 1):
            self._write(painter, QPointF(self.point_of(count).x(), box.bottom() + theme.pixels(10)), str(count))
        self._write(
            painter, QPointF(box.center().x(), box.bottom() + theme.pixels(27)), _("Number of terms (★ suggested)")
        )
        painter.drawText(QPointF(theme.pixels(8), theme.pixels(16)), _("Error on new rows"))

    def _write(self, painter: QPainter, centre: QPointF, text: str) -> None:
        painter.drawText(
            QRectF(centre - QPointF(200, 20), centre + QPointF(200, 20)), Qt.AlignmentFlag.AlignCenter, text
        )
