"""A line of mathematics."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.state.jobs import Jobs, Worker
from gui.widgets import theme
from model.plotting.typesetting import typeset


class Maths(QWidget):
    def __init__(self, jobs: Jobs, size: float = 1.35, is_snug: bool = False) -> None:
        """Unless it `is_snug` it is tall enough for a fraction, so that nothing moves from one formula to the next."""
        super().__init__()
        self.tex, self._size, self._is_snug = "", size, is_snug
        self._worker = Worker(jobs)
        self._image = QImage()
        self._asked: object = None
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.destroyed.connect(self._worker.abandon)

    def show_tex(self, tex: str) -> None:
        pixels = round(theme.pixels(13 * self._size) * self.devicePixelRatio())
        if (asked := (tex, pixels, theme.colours())) != self._asked:
            self._asked, self.tex = asked, tex
            self.setAccessibleName(tex)
            self._worker.start(lambda _progress: typeset(tex, pixels), self._take)
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        size = self._image.deviceIndependentSize().toSize() + QSize(2, 2)
        return size if self._is_snug else QSize(size.width(), theme.pixels(33 * self._size))

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self._image.deviceIndependentSize()
        if size.width() > self.width() or size.height() > self.height():
            size.scale(self.size().toSizeF(), Qt.AspectRatioMode.KeepAspectRatio)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(QPointF(0, (self.height() - size.height()) // 2), size), self._image)

    def _take(self, ink: NDArray[np.uint8]) -> None:
        pixels = np.empty((*ink.shape, 4), np.uint8)
        pixels[..., :3], pixels[..., 3] = tuple(bytes.fromhex(theme.colours().text[1:])), ink
        self._image = QImage(pixels.data, ink.shape[1], ink.shape[0], QImage.Format.Format_RGBA8888).copy()
        self._image.setDevicePixelRatio(self.devicePixelRatio())
        self.updateGeometry()
        self.update()
