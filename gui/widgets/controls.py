"""Buttons and drop-down boxes."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QPushButton, QToolButton

from gui.widgets import theme
from gui.widgets.retranslate import say
from model.i18n import shortened


def button(message: str, pressed: Callable[[], object]) -> QPushButton:
    made = say(QPushButton(autoDefault=False), text=message) if message else QPushButton(autoDefault=False)
    made.clicked.connect(lambda: pressed())
    return made


def tool_button(pressed: Callable[[], object], **messages: str) -> QToolButton:
    """A flat button. Its `messages` are as for `say`."""
    made = say(QToolButton(), **messages)
    made.clicked.connect(lambda: pressed())
    return made


def choice(name: str, items: list[str] | None = None) -> QComboBox:
    """A box of translated `items`, or else of names from the table, however long."""
    box = say(QComboBox(), accessibleName=name, items=items or [])
    if items:
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    else:
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setMinimumContentsLength(7)
    return box


def set_items(box: QComboBox, names: list[str], current: int) -> None:
    names = [shortened(name, 48) for name in names]
    if names != [box.itemText(at) for at in range(box.count())]:
        box.clear()
        box.addItems(names)
        box.view().setMinimumWidth(min(theme.pixels(360), max(map(len, names), default=0) * theme.pixels(9)))
    box.setCurrentIndex(current)
