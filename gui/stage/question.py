"""Where a step's question is answered: a box for a number or for free text, or a button for each choice."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QPlainTextEdit, QWidget

from gui.stage.prose import rich_label
from gui.widgets import theme
from gui.widgets.controls import button
from gui.widgets.layout import column, holder, named, row
from gui.widgets.retranslate import say
from model.i18n import N_
from model.lessons.lesson import Ask
from model.lessons.markup import as_plain_text

MOST_LETTERS = 2000


class ChoiceButton(QAbstractButton):
    """Its text wraps, which that of Qt's own buttons does not."""

    def __init__(self, text: str) -> None:
        super().__init__(checkable=True, autoExclusive=True)
        self.setAccessibleName(as_plain_text(text))
        label = rich_label(text)
        label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        holder(column(label), 8, self)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.actual if self.isChecked() or self.hasFocus() else colours.edge))
            painter.setBrush(QColor(colours.selection if self.isChecked() else colours.surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 5, 5)


class QuestionBox(QWidget):
    typed = Signal(str)
    chosen = Signal(int)
    written = Signal(str)
    submitted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.entry = say(
            named("answer", QLineEdit(maxLength=40)),
            placeholderText=N_("Your answer"),
            accessibleName=N_("Your answer"),
        )
        self.check = button(N_("Check"), lambda: self.typed.emit(self.entry.text()))
        self.entry.returnPressed.connect(self.check.click)
        self.choices: list[ChoiceButton] = []
        self._number = holder(row(self.entry, self.check))
        self.free_text = say(
            QPlainTextEdit(tabChangesFocus=True), placeholderText=N_("Your answer"), accessibleName=N_("Your answer")
        )
        self.free_text.textChanged.connect(lambda: self.written.emit(self.free_text.toPlainText().strip()))
        self.submit = button(N_("Done"), self.submitted.emit)
        self._lines = column(self._number, self.free_text, self.submit, spacing=4)
        holder(self._lines, into=self)

    def show_question(self, ask: Ask | None, chosen: int | None) -> None:
        for old in self.choices:
            old.hide()
            old.deleteLater()
        self.choices = [ChoiceButton(str(choice.text)) for choice in ask.choices] if ask else []
        for at, choice in enumerate(self.choices):
            choice.setChecked(at == chosen)
            choice.clicked.connect(lambda _checked, at=at: self.chosen.emit(at))
            self._lines.addWidget(choice)
        self._number.setVisible(ask is not None and ask.number is not None)
        for part in (self.free_text, self.submit):
            part.setVisible(ask is not None and ask.free_text)
        self.free_text.setFixedHeight(theme.pixels(130))
        # An answer that has been settled must still be read from the back of the room.
        self.setStyleSheet(f"QLabel, QLineEdit {{ color: {theme.colours().text} }}")
