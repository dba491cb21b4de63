"""Rows, columns, cards and scrolling areas."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

STRETCH = None


def named[Thing: QObject](name: str, thing: Thing) -> Thing:
    thing.setObjectName(name)
    return thing


def frameless[Framed: QFrame](frame: Framed) -> Framed:
    frame.setFrameShape(QFrame.Shape.NoFrame)
    return frame


def row(*items: QWidget | QLayout | None, spacing: int = 6, shares: tuple[int, ...] = ()) -> QHBoxLayout:
    return _arranged(QHBoxLayout(), items, spacing, shares)


def column(*items: QWidget | QLayout | None, spacing: int = 6, shares: tuple[int, ...] = ()) -> QVBoxLayout:
    return _arranged(QVBoxLayout(), items, spacing, shares)


def holder(layout: QLayout, margin: int = 0, into: QWidget | None = None) -> QWidget:
    widget = into or QWidget()
    layout.setContentsMargins(margin, margin * 4 // 5, margin, margin * 4 // 5)
    widget.setLayout(layout)
    return widget


def card(layout: QLayout) -> QWidget:
    return holder(layout, 10, named("card", QFrame()))


def scrolling(content: QWidget) -> QScrollArea:
    area = frameless(QScrollArea(widgetResizable=True))
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    area.viewport().setAutoFillBackground(False)
    content.setAutoFillBackground(False)
    return area


def _arranged[Box: QBoxLayout](
    layout: Box, items: tuple[QWidget | QLayout | None, ...], spacing: int, shares: tuple[int, ...]
) -> Box:
    """Put the items into the layout. `shares` says how spare room is divided among the first items."""
    layout.setSpacing(spacing)
    layout.setContentsMargins(0, 0, 0, 0)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item)
        else:
            layout.addLayout(item)
    for at, share in enumerate(shares):
        layout.setStretch(at, share)
    return layout
