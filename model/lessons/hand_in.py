"""What a student hands in. It travels inside their PDF, so that one file serves a reader and the marks alike."""

import re
from collections import Counter
from collections.abc import Iterable

import msgspec

from ..i18n import _, number
from .progress import MARKS, Attempt, LessonProgress, Result


class HandIn(msgspec.Struct, frozen=True):
    student: str = ""
    number: str = ""
    conclusion: str = ""
    lessons: tuple[LessonProgress, ...] = ()
    made: str = ""
    """When, in UTC, as ISO 8601 has it."""


def in_order(lessons: Iterable[LessonProgress]) -> list[LessonProgress]:
    """The course's by their numbers, then a teacher's."""

    def place(lesson: LessonProgress) -> list[str]:
        return [part.zfill(9) if part.isdigit() else part for part in re.split("([0-9]+)", lesson.name or lesson.title)]

    return sorted(lessons, key=place)


def totals(attempts: Iterable[Attempt]) -> list[tuple[str, str]]:
    attempts = list(attempts)
    marks = [attempt.mark for attempt in attempts if attempt.mark is not None]
    counts = Counter(attempt.result for attempt in attempts)
    counted = ((_(result.value), str(counts[result])) for result in Result if counts[result] or result in MARKS)
    return [(_("Marks"), f"{number(sum(marks), 6)} / {len(marks)}"), *counted]


def answers_table(lesson: LessonProgress) -> list[list[str]]:
    rows = [["#", _("Task"), _("Answers"), _("Result"), _("Tries")]]
    for step, attempt in sorted(lesson.attempts.items()):
        is_marked = attempt.kind == "marked" and attempt.answers
        answers = "" if attempt.kind == "free_text" else " → ".join(attempt.answers)
        rows.append(
            [str(step + 1), attempt.question, answers, _(attempt.result.value), str(attempt.tries) if is_marked else ""]
        )
    return rows


def about_marks() -> str:
    return _(
        "A step earns 1 at the first try, 0.5 at a later one, and 0 if its answer was shown. Predictions and free text "
        "are not marked. This is for homework and not for examinations: the answers are in the lesson, and a student "
        "can start again."
    )
