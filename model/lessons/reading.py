"""Reading a lesson file, and naming what is wrong with it."""

import re
import tomllib
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import msgspec

from .. import examples, limits
from ..data.columns import parse
from ..data.dataset import has_a_yes_or_a_no
from ..data.io.reading import read_table, read_text
from ..data.table import Kind, Table
from ..data.terms.choosing import with_terms
from ..data.terms.expression import Reference
from ..errors import InputError
from ..examples import load_example
from ..experiment import Experiment, PlaybackPosition
from ..files import opening
from ..i18n import _, listing
from ..progress import Progress, unwatched
from ..resources import RESOURCES
from ..training.losses import SquaredError
from ..training.settings import Settings
from .checks import check_step
from .lesson import Lesson, SetUp
from .lesson_schema import LessonSchema
from .mistakes import content_mistake, in_step, long_number_mistake, syntax_mistake
from .personal import filled_in
from .settings import apply_overrides
from .values import check_values

LESSON_SUFFIX = ".toml"
_MOST_BYTES = 2_000_000
_OTHER_STUDENTS = 40
"""Sums of their own numbers are tried for so many, so that the teacher meets a division by 0 first."""


@dataclass(frozen=True, eq=False)
class LessonFile:
    key: str
    """What progress is stored under. Another version of a teacher's file has another, and takes the progress over."""
    number: int
    """In the course, or 0 for a teacher's own."""
    lesson: Lesson
    path: Path
    is_personal: bool = False
    """Whether each student has their own numbers."""
    warnings: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.key if self.number else next(iter(self.lesson.titles), self.path.stem)

    @property
    def heading(self) -> str:
        return f"{self.number}. {self.lesson.title}" if self.number else str(self.lesson.title)

    def experiment_for(self, step: int) -> Experiment:
        set_up, *changes = self.lesson.set_ups_for(step)
        experiment = self._source(set_up)
        settings = experiment.settings if set_up.settings is None else apply_overrides(Settings(), set_up.settings)
        table, target, features = experiment.table, set_up.target, set_up.features
        for change in changes:
            settings = apply_overrides(settings, change.settings or {})
            target, features = change.target or target, change.features or features
        is_told = any("hold_out_at_random" in (each.settings or {}) for each in (set_up, *changes))
        if settings.validation and not is_told:
            settings = replace(settings, hold_out_at_random=True)  # The figures that a lesson quotes rest on its seed.
        if features or target:
            table = with_terms(parse(table), str(target), list(map(str, features))).table
        if settings.loss is None and not set_up.example and self._may_expect_a_line(table):
            settings = replace(settings, loss=SquaredError.name)
        opens_at = (set_up, *changes)[-1].epoch
        epoch = limits.EPOCHS + 1 if opens_at == "end" else opens_at
        return Experiment(table, settings, position=PlaybackPosition(0, epoch) if epoch else None)

    def _may_expect_a_line(self, table: Table) -> bool:
        """Whether the lesson may have been written for release 2.0.0, which fitted a line to a target of 0 and 1.

        A lesson file names no version. But that release took no target of words, and could show no classifier.
        """
        if self.lesson.is_about_classifying or not has_a_yes_or_a_no(table):
            return False
        parsed = parse(table)
        target = parsed.target_term
        return not (isinstance(target, Reference) and parsed.kind_of(target.key) is Kind.CATEGORY)

    def _source(self, set_up: SetUp) -> Experiment:
        if len(set_up.source) != 1:
            raise InputError(_("An experiment needs one of: {names}.").format(names="example, table, file"))
        if set_up.example:
            if set_up.example not in examples.TITLES:
                raise InputError(_("The example must be one of: {names}.").format(names=listing(examples.TITLES)))
            return load_example(set_up.example)
        if not set_up.file:
            return Experiment(read_text(str(set_up.table)))
        if re.search(r"[/\\:]", set_up.file):
            raise InputError(_("The table's file must stand beside the lesson, and be given by its name alone."))
        with opening(path := self.path.parent / set_up.file):
            _check_size(path)
        return Experiment(read_table(path))


@cache
def course() -> list[LessonFile]:
    """The lessons that ship."""
    paths = sorted((RESOURCES / "lessons").glob("*" + LESSON_SUFFIX))
    return [
        LessonFile(path.stem, at, msgspec.toml.decode(path.read_bytes(), type=LessonSchema).to_lesson(), path)
        for at, path in enumerate(paths, 1)
    ]


def read_lesson(
    path: Path, check_mathematics: Callable[[str], object], progress: Progress = unwatched, student_number: str = ""
) -> LessonFile:
    """Read a teacher's lesson. Every step is set up once, so that a mistake shows now and not in front of a class."""
    with opening(path):
        _check_size(path)
        content = path.read_bytes()
        try:
            document = tomllib.loads(text := content.decode("utf-8-sig"))
            check_values(document)
            for other in range(_OTHER_STUDENTS if "numbers" in document else 0):
                filled_in(document, str(other))
            check_values(own := filled_in(document, student_number))
            lesson = msgspec.convert(own, LessonSchema).to_lesson()
        except UnicodeDecodeError as error:
            raise InputError(_("A lesson must be saved as UTF-8.")) from error
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(syntax_mistake(str(error), text)) from error
        except msgspec.ValidationError as error:
            raise InputError(content_mistake(str(error))) from error
        except ValueError as error:  # Python refuses to read thousands of digits.
            raise InputError(long_number_mistake(text)) from error
        found = LessonFile(f"{path.stem}-{zlib.crc32(content):08x}", 0, lesson, path.absolute(), "numbers" in document)
        warnings = []
        for at, step in enumerate(lesson.steps):
            try:
                if at == 0 and step.experiment is None:
                    raise InputError(_("The first step needs an experiment."))
                if warning := check_step(step, found.experiment_for(at), check_mathematics, progress):
                    warnings.append(in_step(at, warning))
            except InputError as refusal:
                raise InputError(in_step(at, str(refusal))) from refusal
    return replace(found, warnings=tuple(warnings))


def _check_size(path: Path) -> None:
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(_("A lesson, or its table, can be at most {limit} MB.").format(limit=_MOST_BYTES // 1_000_000))
