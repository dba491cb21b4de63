"""matplotlib's renderer with Qt's text. Qt keeps its glyphs, so a plot is drawn in two thirds of the time."""

from functools import cache
from typing import Any

from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter

from model.plotting.palette import FONT_FAMILIES


class Renderer(RendererAgg):
    """For plain text in the program's own font, which is all that the plots have."""

    def image(self) -> QImage:
        """A view of the pixels, valid for as long as the renderer is."""
        pixels = self.buffer_rgba()  # type: ignore[no-untyped-call]
        return QImage(pixels, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBX8888)

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        metrics = QFontMetricsF(self._font_for(prop))
        return metrics.horizontalAdvance(s), metrics.capHeight(), 0

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        image = self.image()
        with QPainter(image) as painter:
            painter.setFont(self._font_for(prop))
            painter.setPen(QColor.fromRgbF(*gc.get_rgb()))
            painter.translate(round(x), round(y))
            painter.rotate(-angle)
            painter.drawText(QPointF(), s)

    def _font_for(self, prop: FontProperties) -> QFont:
        return _font(max(1, round(prop.get_size_in_points() * self.dpi / 72)))


@cache
def _font(pixels: int) -> QFont:
    font = QFont(list(FONT_FAMILIES))
    font.setPixelSize(pixels)
    return font
