"""Asking who is at the keyboard, and what they hand in."""

import datetime
from copy import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QWidget,
)

from gui.state.stored_progress import StoredProgress
from gui.widgets import dialogs, theme
from gui.widgets.labels import Text
from gui.widgets.layout import column, holder
from model.i18n import N_, _
from model.lessons.hand_in import HandIn, in_order
from model.lessons.progress import LessonProgress, Result
from model.lessons.reading import course
from model.lessons.students import Student


class _NameDialog(QDialog):
    def __init__(self, parent: QWidget, progress: StoredProgress) -> None:
        super().__init__(parent)
        self._progress, earlier = progress, progress.student
        self.student, self.number = QLineEdit(earlier.name, maxLength=100), QLineEdit(earlier.number, maxLength=100)
        self._form = QFormLayout()
        self._form.addRow(_("Student"), self.student)
        self._form.addRow(_("Student number"), self.number)
        self.student.textChanged.connect(self._drop_the_last_number)

    @property
    def given(self) -> tuple[str, str]:
        return self.student.text().strip(), self.number.text().strip()

    def _drop_the_last_number(self) -> None:
        """Another name must not go with the last student's number by oversight."""
        if (
            self._progress.student.name
            and self.number.text() == self._progress.student.number
            and not self.number.isModified()
        ):
            self.number.clear()


class SignInDialog(_NameDialog):
    def __init__(self, parent: QWidget, progress: StoredProgress, why: str) -> None:
        super().__init__(parent, progress)
        self.setWindowTitle(_("Who is learning?"))
        holder(column(Text(why), self._form, dialogs.ok_and_cancel(self), spacing=10), 14, self)
        self.student.selectAll()
        self.student.setFocus()
        self.setMinimumWidth(theme.pixels(380))


class HandInDialog(_NameDialog):
    def __init__(self, parent: QWidget, progress: StoredProgress, conclusion: str, has_a_result: bool) -> None:
        super().__init__(parent, progress)
        self.setWindowTitle(_("Hand in"))
        self.conclusion = QPlainTextEdit(conclusion, tabChangesFocus=True)
        self.conclusion.setPlaceholderText(_("What did you find, and how far do you trust it?"))
        self.lessons = QListWidget()
        self._listed: list[LessonProgress] = []
        self.own_work = QCheckBox(_("With the report on the table that I trained"))
        self.own_work.setEnabled(has_a_result)
        self.own_work.setChecked(has_a_result)
        self._form.addRow(_("Lessons"), self.lessons)
        self._form.addRow("", self.own_work)
        self._form.addRow(_("My conclusion"), self.conclusion)
        about = Text(
            N_("Hand in the PDF as it is. Printing it to another PDF loses what your teacher marks."), muted=True
        )
        holder(column(self._form, about, dialogs.ok_and_cancel(self), spacing=10), 14, self)
        for entry in (self.student, self.number):
            entry.textChanged.connect(self._list_lessons)
        self._list_lessons()
        (self.conclusion if progress.student.name else self.student).setFocus()
        self.resize(theme.pixels(540), theme.pixels(440))

    @property
    def hand_in(self) -> HandIn:
        ticks = (self.lessons.item(at).checkState() is Qt.CheckState.Checked for at in range(len(self._listed)))
        lessons = tuple(lesson for lesson, is_ticked in zip(self._listed, ticks, strict=True) if is_ticked)
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
        return HandIn(*self.given, self.conclusion.toPlainText(), lessons, now)

    def _list_lessons(self) -> None:
        """Those that the student of this name has begun."""
        student = self._progress.register.find(*self.given, may_correct=True) or Student()
        own = {file.key: student.progress_in(file) for file in course() if file.key in student.lessons}
        lessons = (replace(each, name=each.name or each.title) for each in (student.lessons | own).values())
        if (listed := in_order(each for each in lessons if each.is_begun)) != self._listed:
            self._listed = listed
            self.lessons.clear()
            for lesson in listed:
                done = sum(attempt.result is not Result.UNDONE for attempt in lesson.attempts.values())
                item = QListWidgetItem(f"{lesson.title}  ({done}/{len(lesson.attempts)})", self.lessons)
                item.setCheckState(Qt.CheckState.Checked)
