"""Giving widgets their words, so that they can be given again in another language."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import Qt as GuiQt
from PySide6.QtWidgets import QComboBox, QTabBar, QTabWidget

from model.i18n import _


def say[Speaker: QObject](speaker: Speaker, **messages: str | list[str]) -> Speaker:
    """Set Qt properties such as `text` or `toolTip` from untranslated messages. `items` names items or tabs."""
    speaker.setProperty("messages", {**(speaker.property("messages") or {}), **messages})
    _speak(speaker)
    return speaker


def retranslate(root: QObject) -> None:
    for speaker in (root, *root.findChildren(QObject)):
        _speak(speaker)


def literally(text: str) -> str:
    """Escape text for tool tips and message boxes, which would read a column called <b> as markup."""
    return GuiQt.convertFromPlainText(text, Qt.WhiteSpaceMode.WhiteSpaceNormal) if text else ""


def _speak(speaker: QObject) -> None:
    for name, message in (speaker.property("messages") or {}).items():
        if isinstance(message, str):
            speaker.setProperty(name, _(message))
            continue
        for at, item in enumerate(message):
            if isinstance(speaker, QTabWidget | QTabBar):
                if isinstance(speaker, QTabBar) and at == speaker.count():
                    speaker.addTab("")
                speaker.setTabText(at, _(item))
            elif isinstance(speaker, QComboBox):
                if at < speaker.count():
                    speaker.setItemText(at, _(item))
                else:
                    speaker.addItem(_(item))
