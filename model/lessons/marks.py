"""A class's marks, from a folder of what its students have handed in."""

import re
import stat
from collections import Counter, defaultdict
from collections.abc import Callable
from copy import replace
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..errors import InputError
from ..files import cause_of
from ..i18n import _, shortened
from ..progress import Progress, unwatched
from .hand_in import HandIn, in_order
from .progress import Attempt, LessonProgress, Result
from .reading import course
from .students import Student, plain
from .submission_file import decode_submissions

_MOST_FILES, _MOST_BYTES, _MOST_TASKS = 5000, 50_000_000, 5000
_NUMBER = r"(?:[-+−] ?)?[0-9]+(?:\.[0-9]+)?"
_LEFT_BY_THE_SYSTEM = ("thumbs.db", "desktop.ini")


@dataclass(eq=False)
class Task:
    """A column of the marks. Students may have had different versions of its lesson, or their own numbers."""

    title: str
    step: int
    sample: Attempt
    """The first that was met."""
    attempts: dict[int, Attempt] = field(default_factory=dict)
    """By each student's place in the class."""

    @property
    def is_marked(self) -> bool:
        return self.sample.kind == "marked"

    @property
    def question(self) -> str:
        """Numbers that differ between students are left blank."""
        questions = {attempt.question for attempt in self.attempts.values()}
        has_own_numbers = len(questions) > 1 == len(set(map(_without_numbers, questions)))
        if not has_own_numbers:
            return self.sample.question
        versions = zip(*(re.split(f"({_NUMBER})", question) for question in questions), strict=False)
        return "".join(parts[0] if len(set(parts)) == 1 else _blank(parts) for parts in versions)


@dataclass(frozen=True)
class Miss:
    task: Task
    tried: int
    missed: int
    """Wrong at the first try, or shown."""
    wrong_answers: list[tuple[str, int]]
    """The commonest first answers, each with how many gave it."""


@dataclass(frozen=True, eq=False)
class Marks:
    students: list[HandIn]
    set_aside: list[tuple[str, str]]
    """Files, each with the reason."""

    @classmethod
    def of(cls, folder: Path, progress: Progress = unwatched) -> Marks:
        """Where a student has handed in a lesson twice, the later counts."""
        handed: list[tuple[str, HandIn]] = []
        paths, listing_errors = _list_files(folder)
        message = _("This folder cannot be listed, so its files are not marked. {cause}")
        set_aside = [
            (_format_relative_path(Path(error.filename), folder), message.format(cause=cause_of(error)))
            for error in listing_errors
        ]
        for index, path in enumerate(paths):
            progress(index / len(paths))
            name = _format_relative_path(path, folder)
            try:
                handed += ((name, submission) for submission in _read_submissions(path))
            except InputError as refusal:
                set_aside.append((name, str(refusal)))
        if not handed:
            said = _("{folder} has no file that Hand in has made.").format(folder=folder.name)
            raise InputError("\n".join([said, *(f"{shortened(name, 60)}: {why}" for name, why in set_aside[:5])]))
        students: dict[tuple[str, str], tuple[str, HandIn]] = {}
        numbers = defaultdict[str, set[str]](set)
        for _name, each in handed:
            if each.student and each.number:
                numbers[plain(each.student)].add(plain(each.number))
        for name, each in sorted(handed, key=lambda pair: (pair[1].made, -len(pair[0])), reverse=True):
            own_numbers = list(numbers[plain(each.student)])
            if not each.number and len(own_numbers) == 1:  # They gave it in another file.
                each = replace(each, number=own_numbers[0])
            key = (plain(each.number), plain(each.student) or ("" if each.number else name))
            if key not in students:
                if namesake := next(
                    (file for (number, _name), (file, _each) in students.items() if number and number == key[0]), None
                ):
                    said = _("It has the student number of {file}, and another name. Both are counted.")
                    set_aside.append((name, said.format(file=namesake)))
                students[key] = name, each if any(key[:1]) or each.student else replace(each, student=name)
                continue
            latest, kept = students[key]
            more = tuple(lesson for lesson in each.lessons if lesson.name not in {own.name for own in kept.lessons})
            conclusions = filter(None, ["" if each.conclusion in kept.conclusion else each.conclusion, kept.conclusion])
            students[key] = latest, replace(kept, lessons=kept.lessons + more, conclusion="\n".join(conclusions))
            if len(more) < len(each.lessons) or not more:
                set_aside.append(
                    (name, _("It is repeated. Where both have a lesson, {file} counts.").format(file=latest))
                )
        ordered = sorted(students, key=lambda key: (not key[0], len(key[0]), key))
        return cls([students[key][1] for key in ordered], sorted(set_aside))

    @cached_property
    def tasks(self) -> list[Task]:
        """Those of every lesson that anyone has handed in. The course's are in the teacher's language."""
        own = {file.name: Student().progress_in(file) for file in course()}
        handed = [(place, lesson) for place, student in enumerate(self.students) for lesson in student.lessons]
        columns: dict[str, list[Task]] = {lesson.name: [] for lesson in in_order(lesson for _at, lesson in handed)}
        for name in own.keys() & columns.keys():
            columns[name] = [Task(own[name].title, step, attempt) for step, attempt in own[name].attempts.items()]
        for place, lesson in sorted(handed, key=lambda pair: -len(pair[1].attempts)):
            _enter(lesson, place, columns[lesson.name])
        tasks = [task for each in columns.values() for task in sorted(each, key=lambda task: task.step)]
        if len(tasks) > _MOST_TASKS:
            raise InputError(_("The marks can have at most {limit:,} steps.").format(limit=_MOST_TASKS))
        return tasks

    def misses(self) -> list[Miss]:
        """The marked steps that anyone missed, the most missed first."""
        found = []
        for task in filter(lambda task: task.is_marked, self.tasks):
            tried = [attempt for attempt in task.attempts.values() if attempt.is_begun]
            if missed := [attempt for attempt in tried if attempt.result is not Result.FIRST_TRY]:
                firsts = Counter(attempt.answers[0] for attempt in missed if attempt.answers)
                found.append(Miss(task, len(tried), len(missed), firsts.most_common(3)))
        return sorted(found, key=lambda miss: -miss.missed)


def _without_numbers(question: str) -> str:
    return re.sub(_NUMBER, "□", question)


def _blank(numbers: tuple[str, ...]) -> str:
    """A blank, after the sign that they all have or ± if they differ."""
    signs = {number.rstrip("0123456789.") for number in numbers}
    return (signs.pop() if len(signs) == 1 else "± " if "" not in signs else "") + "□"


def _enter(lesson: LessonProgress, place: int, columns: list[Task]) -> None:
    """Put each attempt under its question or, failing that, under its step, if the versions have the same steps."""
    has_the_same_steps = sorted(lesson.attempts) == sorted(task.step for task in columns)
    rules: list[Callable[[int, Attempt, Task], bool]] = [
        lambda step, attempt, task: step == task.step and attempt.question == task.sample.question,
        lambda _step, attempt, task: attempt.question == task.sample.question,
        lambda _step, attempt, task: _without_numbers(attempt.question) == _without_numbers(task.sample.question),
        lambda step, _attempt, task: has_the_same_steps and step == task.step,
        lambda _step, attempt, task: attempt.solution == task.sample.solution != 0,
    ]
    left = dict(lesson.attempts)
    for rule in rules:
        for step, attempt in list(left.items()):
            if task := next(
                (task for task in columns if place not in task.attempts and rule(step, attempt, task)), None
            ):
                task.attempts[place] = left.pop(step)
    title = columns[0].title if columns else lesson.title
    columns += (Task(title, step, attempt, {place: attempt}) for step, attempt in left.items())


def _list_files(root: Path) -> tuple[list[Path], list[OSError]]:
    """Return the files under `root`, recursively, and an error for each directory that cannot be listed."""
    if not root.is_dir():
        raise InputError(_("{folder} is not a folder.").format(folder=root))
    paths: list[Path] = []
    errors: list[OSError] = []
    for directory, subdirectory_names, file_names in root.walk(on_error=errors.append):
        subdirectory_names[:] = [name for name in subdirectory_names if not name.startswith((".", "__MACOSX"))]
        paths += (directory / name for name in file_names if name[0] != "." and name.lower() not in _LEFT_BY_THE_SYSTEM)
        if len(paths) > _MOST_FILES:
            message = _("The folder has over {limit:,} files. Choose one with a class's work alone.")
            raise InputError(message.format(limit=_MOST_FILES))
    return sorted(paths), errors


def _format_relative_path(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix().encode(errors="replace").decode()


def _read_submissions(path: Path) -> list[HandIn]:
    if path.suffix.lower() in (".zip", ".rar", ".7z"):
        raise InputError(_("It is an archive. Unpack it first."))
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MOST_BYTES:
            raise InputError(_("It is not a file that Hand in makes."))
        return decode_submissions(path.read_bytes())
    except OSError as error:
        raise InputError(cause_of(error)) from error
