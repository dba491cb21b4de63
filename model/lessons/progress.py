"""What a student has done in one lesson."""

from copy import replace
from enum import Enum
from typing import Literal

import msgspec

from ..i18n import N_
lazy from .lesson import Lesson

_LATEST_ANSWERS = 9
"""So many are kept, after the first."""

type Kind = Literal["marked", "prediction", "free_text"]


class Result(Enum):
    FIRST_TRY = N_("right at the first try")
    LATER_TRY = N_("right at a later try")
    SHOWN = N_("answer shown")
    UNDONE = N_("not done")
    PREDICTED = N_("predicted (not marked)")
    WRITTEN = N_("written (for the teacher to read)")


MARKS = {Result.FIRST_TRY: 1.0, Result.LATER_TRY: 0.5, Result.SHOWN: 0.0, Result.UNDONE: 0.0}


class Attempt(msgspec.Struct, frozen=True):
    """A step that has something to do, and what the student has done of it."""

    question: str = ""
    answers: tuple[str, ...] = ()
    """The first, and then the latest."""
    is_right: bool = False
    was_shown: bool = False
    """Before the student had answered it."""
    is_done: bool = False
    further_tries: int = 0
    """Those that `answers` has no room for."""
    kind: Kind = "marked"
    solution: int = 0
    """A checksum of the right answer, by which the step is known again if its wording is corrected."""

    @property
    def tries(self) -> int:
        return len(self.answers) + self.further_tries

    @property
    def is_begun(self) -> bool:
        return bool(self.answers or self.is_done or self.was_shown)

    @property
    def is_answered(self) -> bool:
        return self.is_right or self.was_shown or (self.kind == "prediction" and bool(self.answers))

    @property
    def result(self) -> Result:
        if self.kind == "free_text":
            return Result.WRITTEN if self.answers else Result.UNDONE
        if self.was_shown:
            return Result.SHOWN
        if self.kind == "prediction" or (self.is_done and not self.is_right):  # Release 2.0.0 stored no kind.
            return Result.PREDICTED if self.answers else Result.UNDONE
        if self.is_right:
            return Result.LATER_TRY if self.tries > 1 else Result.FIRST_TRY
        return Result.UNDONE

    @property
    def mark(self) -> float | None:
        return MARKS.get(self.result) if self.kind == "marked" else None

    def answered(self, written: str, is_right: bool) -> Attempt:
        """Once a step is settled, nothing changes it."""
        if self.is_answered:
            return self
        answers = (*self.answers[:1], *(*self.answers, written)[bool(self.answers) :][-_LATEST_ANSWERS:])
        return replace(self, answers=answers, further_tries=self.tries + 1 - len(answers), is_right=is_right)

    def shown(self) -> Attempt:
        return self if self.is_answered else replace(self, was_shown=True)

    def finished(self, has_question: bool) -> Attempt:
        return replace(self, is_done=True, is_right=self.is_right or not (has_question or self.was_shown))


class LessonProgress(msgspec.Struct, frozen=True):
    title: str = ""
    step: int = 0
    attempts: dict[int, Attempt] = {}
    name: str = ""
    """The same for every student and language, and for a teacher's corrected file."""
    path: str = ""
    """Of a teacher's file, so that it can be gone on with."""

    @property
    def is_begun(self) -> bool:
        return any(attempt.is_begun for attempt in self.attempts.values())

    @property
    def done(self) -> int:
        return sum(attempt.is_done for attempt in self.attempts.values())

    @property
    def is_finished(self) -> bool:
        return self.done == len(self.attempts)

    def with_attempt(self, step: int, attempt: Attempt) -> LessonProgress:
        return replace(self, attempts=self.attempts | {step: attempt})

    def next_step(self, lesson: Lesson) -> int:
        """The first unfinished one from where the student left off, or else from the start."""
        later = (
            at for at in range(max(0, self.step), len(lesson.steps)) if not self.attempts.get(at, Attempt()).is_done
        )
        earlier = (at for at, attempt in self.attempts.items() if not attempt.is_done)
        return 0 if self.is_finished and self.attempts else next(later, next(earlier, 0))
