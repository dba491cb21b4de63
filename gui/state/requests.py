"""What one part of the window asks of another, without knowing which part answers."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from model.text.verdict import Command


class Requests(QObject):
    row_wanted = Signal(int)
    picture_wanted = Signal(object)
    prediction_wanted = Signal()
    remark_wanted = Signal(str)
    typing_end_wanted = Signal()
    command_wanted = Signal(str)
    stage_wanted = Signal(object)
    lesson_file_wanted = Signal(Path)
    marks_wanted = Signal(Path)
    student_changed = Signal()

    def run(self, command: Command) -> None:
        self.command_wanted.emit(command.value)

    def remark(self, text: str) -> None:
        """Show a text in the status line, for a few seconds."""
        self.remark_wanted.emit(text)

    def finish_typing(self) -> None:
        """Enter the text of any open cell or box, so that it is not lost to a command."""
        self.typing_end_wanted.emit()
