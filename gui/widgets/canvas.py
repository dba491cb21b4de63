"""A plot in the window. Its still part is kept as a picture, and only the moving artists are drawn over it."""

import time
from functools import cache
from typing import Any

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QSizePolicy

from gui.widgets import theme
from gui.widgets.footprint import footprint
from gui.widgets.renderer import Renderer
from model.plotting.palette import Style
from model.plotting.plot import Plot
from model.plotting.scene import Scene

_BUDGET = 0.015
"""Seconds of drawing in one turn of the event loop, after which further plots wait for the next."""
_REST = 1
"""Milliseconds after a slow drawing. With none, Qt would begin the next at once, ahead of the user's input."""
_MOST_TURNS_GIVEN_UP = 4
_MANY_PIXELS = 1_500_000


class _Turn(QTimer):
    """A stretch of drawing. It ends when the event loop turns or, after a slow drawing, has had a rest."""

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance(), singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._began = 0.0

    def has_room(self) -> bool:
        if not self.isActive():
            self._began = time.perf_counter()
            self.start(0)
        return time.perf_counter() - self._began <= _BUDGET


@cache
def _turn() -> _Turn:
    return _Turn()


class Canvas(FigureCanvasQTAgg):
    renderer: Renderer

    def __init__(self, plot: Plot) -> None:
        super().__init__(Figure())  # type: ignore[no-untyped-call]
        self.plot = plot
        self.scene: Scene | None = None
        self._still: Any = None
        self._rendered_at: tuple[int, int, float] | None = None
        self._is_half_done = False
        self._image: QImage | None = None
        self._owner_of_pixels: Renderer | None = None
        """The image is a view of its pixels, so it is kept after a resize has replaced it."""
        self._covered: QRegion | None = None
        """Where the moving artists are, on a canvas so large that it pays to know."""
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self._take_a_turn)
        self._asked_at, self._turns_given_up = 0.0, 0
        self.setMinimumSize(160, 110)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    @property
    def waiting(self) -> bool:
        return self._later.isActive()

    def present(self, scene: Scene | None) -> None:
        self.scene = scene
        if self.waiting:
            return
        if scene is None or self._only_moves():
            self._refresh()
        else:  # It is slow to draw, and the turn that brings it is long already.
            self._put_off(1)

    def draw_idle(self) -> None:
        """matplotlib asks for this when the canvas is resized or a surface is turned."""
        self._still = None
        self._put_off()

    def get_renderer(self) -> Renderer:
        wanted = (*self.get_width_height(physical=True), self.figure.dpi)
        if wanted != self._rendered_at:
            self.renderer, self._rendered_at = Renderer(*wanted), wanted  # type: ignore[no-untyped-call]
        return self.renderer

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._image is None or self._still is None:
                painter.fillRect(self.rect(), QColor(theme.colours().surface))
            if self._image is not None:
                painter.drawImage(0, 0, self._image)

    def _put_off(self, milliseconds: int = 0) -> None:
        self._asked_at = time.perf_counter()
        self._later.start(milliseconds)

    def _take_a_turn(self) -> None:
        """A timer that fires late shows that the window has been busy, so a slow drawing waits for a quieter turn."""
        is_late = time.perf_counter() - self._asked_at > _BUDGET
        if is_late and self._turns_given_up < _MOST_TURNS_GIVEN_UP and not self._only_moves():
            self._turns_given_up += 1
            self._put_off(_REST)
        else:
            self._refresh()

    def _only_moves(self) -> bool:
        is_made = self.scene is None or self.plot.is_made_for(self.scene, Style(theme.colours()))
        return is_made and self._still is not None

    def _refresh(self) -> None:
        if self.scene is None:
            self._image = self._covered = None
            self.update()
        elif self.isVisible() and not _turn().has_room():
            self._put_off()
        elif self.isVisible():
            self._turns_given_up = 0
            if self._still is None:  # A layout that is still to come would have it drawn twice.
                QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            still = self._still
            self._set_up(self.scene)
            # Setting a plot up can take as long as drawing it, so each may have a turn of its own.
            self._is_half_done = self._still is None and not self._is_half_done and not _turn().has_room()
            if self._is_half_done:
                self._put_off()
            else:
                self._render()
                self._repaint(has_only_moved=self._still is still)
            if self._still is None or self._still is not still:
                _turn().start(_REST)

    def _repaint(self, has_only_moved: bool) -> None:
        before = self._covered
        is_large = self.figure.bbox.width * self.figure.bbox.height > _MANY_PIXELS
        self._covered = footprint(self.plot.moving, self.figure, self.device_pixel_ratio) if is_large else None
        if has_only_moved and before is not None and self._covered is not None:
            self.update(before + self._covered)
        else:
            self.update()

    def _set_up(self, scene: Scene) -> None:
        plot = self.plot
        if not self.figure.axes:
            plot.attach(self.figure)
        style = Style(theme.colours())
        if self._rescale() or self._still is None:
            self._still = None
            plot.place(0, 0, 1, 1)
        if plot.show(scene, style):
            self._still = None

    def _render(self) -> None:
        if self._still is None:
            self.draw()  # type: ignore[no-untyped-call]
            self._still = self.copy_from_bbox(self.figure.bbox)  # type: ignore[no-untyped-call]
        else:
            self.restore_region(self._still)  # type: ignore[no-untyped-call]
        for artist in self.plot.moving:
            artist.draw(self.renderer)
        self._image, self._owner_of_pixels = self.renderer.image(), self.renderer
        self._image.setDevicePixelRatio(self.device_pixel_ratio)

    def _rescale(self) -> bool:
        """Text, lines and marks grow with the window's text, as far as that leaves room for the plot itself."""
        points = min(theme.style().points, max(7.5, min(self.height() // 16, self.width() // 30)))
        ratio = self.device_pixel_ratio
        dpi = 100 * ratio * points / Style.points
        if dpi == self.figure.dpi:
            return False
        self.figure.set_dpi(dpi)
        self.figure.set_size_inches(
            (self.width() * ratio + 0.01) / dpi, (self.height() * ratio + 0.01) / dpi, forward=False
        )
        return True
