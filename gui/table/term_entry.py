"""A box to type a term into. It completes names, and points at a fault."""

import re
from typing import cast

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QLineEdit

from model.data.columns import ParsedTable
from model.data.terms.operators import FUNCTIONS
from model.data.terms.writing import quoted
lazy from model.data.terms.reading import SIGNS, TermError

_MOST_OFFERED = 50


class TermEntry(QLineEdit):
    entered = Signal()
    escaped = Signal()

    def __init__(self) -> None:
        super().__init__(maxLength=2000)
        self._names: dict[str, str] = {}
        """What can be completed, by the text that it is found by."""
        self._offered = QStringListModel(self)
        self.completion = QCompleter(self._offered, self)
        self.completion.setWidget(self)
        self.completion.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completion.activated.connect(self._complete)
        self._popup = cast(QAbstractItemView, self.completion.popup())
        self.textEdited.connect(self._offer)

    def know(self, parsed: ParsedTable) -> None:
        self._names = {field.name.casefold(): quoted(field.name) for field in parsed.fields}
        self._names |= {f"{name}(": f"{name}(" for name in FUNCTIONS}

    def point_at(self, error: TermError) -> None:
        start, end = (len(self.text()[:place].encode("utf-16-le")) // 2 for place in (error.start, error.end))
        self.setFocus()
        self.setCursorPosition(start)
        if end > start:
            self.setSelection(start, end - start)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            chosen = self._popup.currentIndex().data() if self._popup.isVisible() else None
            self._popup.hide()
            if chosen:
                self._complete(chosen)
            else:
                self.entered.emit()
        elif event.key() == Qt.Key.Key_Tab and self._popup.isVisible():
            self._popup.hide()
            self._complete(self._popup.currentIndex().data() or self._offered.stringList()[0])
        elif event.key() == Qt.Key.Key_Escape and not self._popup.isVisible():
            self.escaped.emit()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return not self._popup.isVisible() and super().focusNextPrevChild(forwards)

    def _word(self) -> str:
        """What has been typed of a name, up to the cursor."""
        before = self.text().encode("utf-16-le")[: 2 * self.cursorPosition()].decode("utf-16-le", "ignore")
        if before.count("`") % 2:
            return before[before.rindex("`") :]
        return re.split(f"[{re.escape(SIGNS)}`]", before)[-1].lstrip()

    def _offer(self) -> None:
        word = self._word().lstrip("`").casefold()
        is_number = re.fullmatch(r"[0-9.]*", word)
        found = sorted((key for key in self._names if word in key), key=lambda key: not key.startswith(word))
        if is_number or not found or found == [word]:
            self._popup.hide()
            return
        self._offered.setStringList([self._names[key] for key in found[:_MOST_OFFERED]])
        self.completion.complete()
        self._popup.setCurrentIndex(self._popup.model().index(-1, 0))

    def _complete(self, name: str) -> None:
        size = len(self._word().encode("utf-16-le")) // 2
        self.setSelection(self.cursorPosition() - size, size)
        self.insert(name)
        self._popup.hide()
