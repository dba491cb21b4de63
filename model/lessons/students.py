"""The students who have used one computer, each with their own record."""

import unicodedata
from copy import replace

import msgspec

from .progress import LessonProgress
lazy from .reading import LessonFile
lazy from .revisions import carried_over_to, is_of_a_version


def plain(text: str) -> str:
    """A name or a student number, however its spaces, case and width were typed."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


class Student(msgspec.Struct):
    name: str = ""
    number: str = ""
    lessons: dict[str, LessonProgress] = {}
    """By each lesson's key, the one last visited last."""

    @property
    def title(self) -> str:
        return f"{self.number} {self.name}".strip()

    def progress_in(self, file: LessonFile) -> LessonProgress:
        """What they did in it or, if it is a teacher's, in an earlier version of it."""
        key = self._key_for(file)
        found = carried_over_to(self.lessons.get(key, LessonProgress()), file.lesson, key == file.key)
        is_taken = any(other.name == file.name for each, other in self.lessons.items() if each != key)
        name = found.name or (f"{file.name} ({file.path.stem})" if is_taken else file.name)
        title = file.heading if name == file.name else name
        return replace(found, title=title, name=name, path="" if file.number else str(file.path))

    def keep(self, file: LessonFile, progress: LessonProgress) -> None:
        self.lessons.pop(self._key_for(file), None)
        self.lessons[file.key] = progress

    def _key_for(self, file: LessonFile) -> str:
        if file.number or file.key in self.lessons:
            return file.key
        earlier = (
            key
            for key, progress in reversed(self.lessons.items())
            if is_of_a_version(progress, file.lesson, key.rpartition("-")[0] == file.path.stem)
        )
        return next(earlier, file.key)


class Register(msgspec.Struct):
    students: list[Student]
    """The one at the keyboard is the last. One with no name has not said who they are."""

    @property
    def current(self) -> Student:
        return self.students[-1]

    def copy(self) -> Register:
        """Return an independent copy. It shares the `LessonProgress` objects, which are immutable."""
        return Register([replace(student, lessons=dict(student.lessons)) for student in self.students])

    def find(self, name: str, number: str, may_correct: bool = False) -> Student | None:
        """Both must agree, where both are known. A new student is whoever has worked with no name.

        With `may_correct`, the one at the keyboard can give another number under the same name.
        """

        def is_that(student: Student) -> bool:
            known = [
                plain(own) == plain(given)
                for own, given in ((student.name, name), (student.number, number))
                if own and given
            ]
            return bool(known) and all(known)

        if found := next(filter(is_that, reversed(self.students)), None):
            return found
        if not self.current.title or (may_correct and name and plain(name) == plain(self.current.name)):
            return self.current
        return None if name or number else next((each for each in self.students if not each.title), None)

    def take_from(self, newer: Register) -> None:
        """Take every record as the newer register has it. The one at the keyboard stays there, as the same object."""
        own = next((each for each in newer.students if each.title == self.current.title), self.current)
        self.current.lessons = own.lessons
        self.students = [*(each for each in newer.students if each is not own), self.current]

    def sign_in(self, name: str, number: str, may_correct: bool = False) -> None:
        student = self.find(name, number, may_correct) or Student()
        student.name, student.number = name or student.name, number or student.number
        others = (other for other in self.students if other is not student and (other.title or other.lessons))
        self.students = [*others, student]
