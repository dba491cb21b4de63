"""A class's marks as a workbook."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import xlsxwriter

from ..export.spreadsheet.workbook import write_text
from ..files import replacing
from ..i18n import _, shortened
from .hand_in import about_marks
from .marks import Marks, Task
from .progress import MARKS, Attempt, Result

type Cell = str | float | None

_LONGEST = 10_000
_TINTS = {Result.LATER_TRY: "#FFF2CC", Result.SHOWN: "#F8D7DA", Result.UNDONE: "#E7E7E7"}


def write_marks(marks: Marks, path: Path) -> None:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        _write_class(book, marks)
        missed = (
            [
                _label(miss.task),
                miss.task.question,
                miss.tried,
                miss.missed,
                *(cell for pair in miss.wrong_answers for cell in pair),
            ]
            for miss in marks.misses()
        )
        wrong = [(_("Wrong first answer"), 22), (_("Students"), 9)] * 3
        columns = [(_("Lesson step"), 28), (_("Task"), 60), (_("Tried it"), 9), (_("Missed it"), 9), *wrong]
        _write_list(book, _("Most missed"), columns, missed)
        columns = [
            (_("Student number"), 16),
            (_("Student"), 16),
            (_("Lesson step"), 28),
            (_("Task"), 50),
            (_("Answers"), 50),
        ]
        _write_list(book, _("Answers"), [*columns, (_("Result"), 24), (_("Tries"), 7)], _answers(marks))
        _write_list(book, _("Files to check"), [(_("File"), 45), (_("Why"), 80)], marks.set_aside)
    with replacing(path) as file:
        file.write(content.getvalue())


def _label(task: Task) -> str:
    return f"{task.title} ({task.step + 1})"


def _answers(marks: Marks) -> Iterable[list[Cell]]:
    for place, student in enumerate(marks.students):
        for task in marks.tasks:
            if (attempt := task.attempts.get(place)) and attempt.is_begun:
                said = [attempt.question, " → ".join(attempt.answers), _(attempt.result.value)]
                yield [student.number, student.student, _label(task), *said, attempt.tries or None]
        if student.conclusion.strip():
            yield [student.number, student.student, None, _("My conclusion"), student.conclusion]


def _write_class(book: Any, marks: Marks) -> None:
    sheet, tasks = book.add_worksheet(_("Marks")), marks.tasks
    heading = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bottom": 1})
    tints = {result: book.add_format({"bg_color": colour}) for result, colour in _TINTS.items()}
    titles = [_("Student number"), _("Student"), _("Marks"), _("Out of"), *(_(result.value) for result in MARKS)]
    _write_row(sheet, 1, [*titles, *(_short_label(task) for task in tasks)], heading)
    at = len(titles)
    for title, members in groupby(tasks, lambda task: task.title):
        write_text(sheet, 0, at, shortened(title, 100))
        at += len(list(members))
    for place, student in enumerate(marks.students):
        attempts = [_attempt_of(place, task, tasks) for task in tasks]
        earned = [attempt.mark for attempt in attempts if attempt and attempt.mark is not None]
        counts = Counter(attempt.result for attempt in attempts if attempt)
        totals = [sum(earned), len(earned), *(counts[result] for result in MARKS)]
        _write_row(sheet, place + 2, [student.number, student.student, *totals])
        for at, attempt in enumerate(attempts, len(titles)):
            if attempt:
                unmarked = attempt.answers[-1] if attempt.answers else None
                cell = unmarked if attempt.mark is None else attempt.mark
                _write_row(sheet, place + 2, [cell], tints.get(attempt.result), at)
    write_text(sheet, len(marks.students) + 3, 0, about_marks())
    sheet.set_column(0, 1, 16)
    sheet.set_column(2, len(titles) - 1, 12)
    sheet.set_row(1, 32)
    sheet.freeze_panes(2, 4)


def _attempt_of(place: int, task: Task, tasks: list[Task]) -> Attempt | None:
    """None if the student's version of the lesson lacked this step. A lesson that they did not hand in is not done."""
    if place in task.attempts or any(place in other.attempts for other in tasks if other.title == task.title):
        return task.attempts.get(place)
    return Attempt(kind=task.sample.kind)


def _short_label(task: Task) -> str:
    number = task.title.partition(". ")[0]
    return f"{number}.{task.step + 1}" if number.isdigit() else _("Step {step}").format(step=task.step + 1)


def _write_list(book: Any, title: str, columns: Sequence[tuple[str, int]], rows: Iterable[Sequence[Cell]]) -> None:
    sheet, wrapped = book.add_worksheet(title), book.add_format({"text_wrap": True, "valign": "top"})
    _write_row(sheet, 0, [name for name, _width in columns], book.add_format({"bold": True, "bottom": 1}))
    for at, (_name, width) in enumerate(columns):
        sheet.set_column(at, at, width)
    for line, cells in enumerate(rows, 1):
        _write_row(sheet, line, cells, wrapped)
    sheet.freeze_panes(1, 0)


def _write_row(sheet: Any, line: int, cells: Sequence[Cell], look: Any = None, first: int = 0) -> None:
    for at, cell in enumerate(cells, first):
        if isinstance(cell, str):
            write_text(sheet, line, at, cell[:_LONGEST], *filter(None, [look]))
        elif cell is None:
            sheet.write_blank(line, at, None, look)
        else:
            sheet.write_number(line, at, cell, look)
