"""Text on screen. A name from a table is never read as markup."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPalette, QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QLabel, QSizePolicy, QTextBrowser, QWidget

from gui.widgets import theme
from gui.widgets.retranslate import literally, say


class Text(QLabel):
    """Text that wraps and is never read as markup."""

    def __init__(self, message: str = "", muted: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        if muted:
            self.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        if message:
            say(self, text=message)


class Line(QWidget):
    """One line of text that shortens itself to fit. Unlike a label's, its changes never move the layout."""

    def __init__(
        self,
        colour: str = "muted",
        size: float = 1.0,
        align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
        snug: bool = False,
    ) -> None:
        """A `snug` line does take only the room that its text needs."""
        super().__init__()
        self._text, self._colour, self._size, self._align = "", colour, size, align
        self._snug = snug
        self.setSizePolicy(
            QSizePolicy.Policy.Preferred if snug else QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed
        )

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            self.update()
            if self._snug:
                self.updateGeometry()

    def hint_at(self, x: float) -> str:
        """The tool tip."""
        return self._text

    def sizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance(self._text) + 4 if self._snug else theme.pixels(40)
        return QSize(width, round(self.fontMetrics().height() * max(1, self._size)))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            self.setToolTip(literally(self.hint_at(event.x())))
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            font = self.font()
            font.setPixelSize(theme.pixels(13 * self._size))
            painter.setFont(font)
            painter.setPen(QColor(getattr(theme.colours(), self._colour)))
            text = painter.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(
                self.rect(), self._align | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text
            )


def space_out(browser: QTextBrowser) -> None:
    """Put room between Markdown's paragraphs, which Qt sets with none."""
    paragraphs, spacing = QTextCursor(browser.document()), QTextBlockFormat()
    spacing.setTopMargin(theme.pixels(5))
    spacing.setBottomMargin(theme.pixels(9))
    paragraphs.select(QTextCursor.SelectionType.Document)
    paragraphs.mergeBlockFormat(spacing)


def name_label(message: str) -> QLabel:
    return say(QLabel(textFormat=Qt.TextFormat.PlainText), text=message)
