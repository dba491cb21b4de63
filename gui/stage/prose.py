"""A lesson's words, on the screen."""

import base64
import html
import io

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from gui.state.jobs import Jobs
from gui.views.maths import Maths
from gui.widgets import theme
from gui.widgets.layout import column, holder
from model.errors import InputError
from model.lessons.markup import as_html, mathematics_in
from model.plotting.typesetting import typeset

_SHARPNESS = 2
"""Mathematics within a line is set this many times as large as it is shown, for dense screens."""


def rich_label(paragraph: str) -> QLabel:
    label = QLabel(as_html(paragraph, _as_picture), textFormat=Qt.TextFormat.RichText, wordWrap=True)
    policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    policy.setHeightForWidth(True)
    label.setSizePolicy(policy)
    return label


def _as_picture(tex: str) -> str:
    """What cannot be set stays as it was written, since dollars are money too."""
    try:
        ink = Image.fromarray(typeset(tex, _SHARPNESS * theme.pixels(15)))
    except InputError:
        return html.escape(f"${tex}$")
    picture, content = Image.new("RGB", ink.size, theme.colours().text), io.BytesIO()
    picture.putalpha(ink)
    picture.save(content, "png")
    source = "data:image/png;base64," + base64.b64encode(content.getvalue()).decode()
    return f'<img src="{source}" width="{ink.width // _SHARPNESS}" style="vertical-align: middle">'


class Prose(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.paragraphs: list[str] = []
        self._jobs = jobs
        self._parts: list[QWidget] = []
        self._look: object = None
        self._lines = column(spacing=8)
        holder(self._lines, into=self)

    def show_paragraphs(self, paragraphs: list[str]) -> None:
        if (paragraphs, theme.style()) == (self.paragraphs, self._look):
            return
        self.paragraphs, self._look = paragraphs, theme.style()
        for part in self._parts:
            part.hide()
            part.deleteLater()
        self._parts = list(map(self._part, paragraphs))
        for part in self._parts:
            self._lines.addWidget(part)
        self.setVisible(bool(paragraphs))

    def _part(self, paragraph: str) -> QWidget:
        if tex := mathematics_in(paragraph):
            maths = Maths(self._jobs, 1.3, is_snug=True)
            maths.show_tex(tex)
            return maths
        return rich_label(paragraph)
