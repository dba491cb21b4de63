"""The JSON schemas of students' records: students.json, release 2.0.0's progress.json and the PDF attachment.

The encoded field names are file keys and must never change. Unknown keys are errors, since a save would drop them.
"""

from typing import ClassVar, Literal

import msgspec

from .progress import Attempt, LessonProgress
from .students import Register, Student
lazy from .hand_in import HandIn


class _JsonObject(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class AttemptSchema(_JsonObject, frozen=True, kw_only=True):
    question: str = ""
    answers: tuple[str, ...] = ()
    is_correct: bool = msgspec.field(default=False, name="is_right")
    was_shown: bool = False
    is_done: bool = False
    # Release 2.0.0 did not store the following keys.
    omitted_answer_count: int = msgspec.field(default=0, name="further_tries")
    kind: Literal["marked", "prediction", "free_text"] = "marked"
    solution_checksum: int = msgspec.field(default=0, name="solution")

    @classmethod
    def from_attempt(cls, attempt: Attempt) -> AttemptSchema:
        return cls(
            question=attempt.question,
            answers=attempt.answers,
            is_correct=attempt.is_right,
            was_shown=attempt.was_shown,
            is_done=attempt.is_done,
            omitted_answer_count=attempt.further_tries,
            kind=attempt.kind,
            solution_checksum=attempt.solution,
        )

    def to_attempt(self) -> Attempt:
        return Attempt(
            question=self.question,
            answers=self.answers,
            is_right=self.is_correct,
            was_shown=self.was_shown,
            is_done=self.is_done,
            further_tries=self.omitted_answer_count,
            kind=self.kind,
            solution=self.solution_checksum,
        )


class LessonProgressSchema(_JsonObject, frozen=True, kw_only=True):
    title: str = ""
    step_index: int = msgspec.field(default=0, name="step")
    attempts: dict[int, AttemptSchema] = {}
    # Release 2.0.0 did not store the following keys.
    name: str = ""
    path: str = ""

    @classmethod
    def from_progress(cls, progress: LessonProgress) -> LessonProgressSchema:
        attempts = {index: AttemptSchema.from_attempt(attempt) for index, attempt in progress.attempts.items()}
        return cls(
            title=progress.title, step_index=progress.step, attempts=attempts, name=progress.name, path=progress.path
        )

    def to_progress(self) -> LessonProgress:
        attempts = {index: attempt.to_attempt() for index, attempt in self.attempts.items()}
        return LessonProgress(title=self.title, step=self.step_index, attempts=attempts, name=self.name, path=self.path)


Release2ProgressSchema = dict[str, LessonProgressSchema]
"""progress.json, which holds the lessons of one student by their keys."""


class StudentSchema(_JsonObject, frozen=True, kw_only=True):
    name: str = ""
    number: str = ""
    lessons: dict[str, LessonProgressSchema] = {}

    @classmethod
    def from_student(cls, student: Student) -> StudentSchema:
        lessons = {key: LessonProgressSchema.from_progress(progress) for key, progress in student.lessons.items()}
        return cls(name=student.name, number=student.number, lessons=lessons)

    def to_student(self) -> Student:
        lessons = {key: progress.to_progress() for key, progress in self.lessons.items()}
        return Student(name=self.name, number=self.number, lessons=lessons)


class RegisterSchema(_JsonObject, frozen=True, kw_only=True):
    """students.json. The last student is the one who was last signed in."""

    VERSION: ClassVar[int] = 1

    version: int = 1
    students: list[StudentSchema]

    @classmethod
    def from_register(cls, register: Register) -> RegisterSchema:
        return cls(version=cls.VERSION, students=list(map(StudentSchema.from_student, register.students)))

    def to_register(self) -> Register:
        return Register(students=[student.to_student() for student in self.students])


class SubmissionSchema(_JsonObject, frozen=True, kw_only=True):
    """The JSON payload of a PDF's attachment."""

    student_name: str = msgspec.field(default="", name="student")
    student_number: str = msgspec.field(default="", name="number")
    conclusion: str = ""
    lessons: tuple[LessonProgressSchema, ...] = ()
    created_at: str = msgspec.field(default="", name="made")

    @classmethod
    def from_submission(cls, submission: HandIn) -> SubmissionSchema:
        """Convert `submission`, omitting the lessons' paths, which are private to the student's computer."""
        lessons = map(LessonProgressSchema.from_progress, submission.lessons)
        return cls(
            student_name=submission.student,
            student_number=submission.number,
            conclusion=submission.conclusion,
            lessons=tuple(msgspec.structs.replace(lesson, path="") for lesson in lessons),
            created_at=submission.made,
        )

    def to_submission(self) -> HandIn:
        return HandIn(
            student=self.student_name,
            number=self.student_number,
            conclusion=self.conclusion,
            lessons=tuple(lesson.to_progress() for lesson in self.lessons),
            made=self.created_at,
        )
