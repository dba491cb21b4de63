"""Carrying a student's work over to a lesson as it is now. Its file may have been corrected, or have gained steps."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from copy import replace
from difflib import SequenceMatcher

import msgspec

from ..errors import InputError
from .answers import read_answer
from .lesson import Ask, Lesson, LessonStep, in_each_language
from .lesson_schema import ConditionSchema
from .markup import as_plain_text, paragraphs_of
from .progress import Attempt, Kind, LessonProgress

_REWORDED = 0.6
"""Questions with this much in common, and the same answer, are one question."""


def carried_over_to(progress: LessonProgress, lesson: Lesson, is_the_same_file: bool) -> LessonProgress:
    """With an attempt for each of the lesson's tasks."""
    places = {at: at for at in progress.attempts} if is_the_same_file else _places(progress, lesson)
    attempts = {}
    for at, step in enumerate(lesson.steps):
        if step.has_task:
            earlier = progress.attempts[places[at]] if at in places else Attempt()
            if not _has_the_answer(earlier, step):
                earlier = _judged_again(earlier, step)
            question = as_plain_text(step.paragraphs[-1]) if step.paragraphs else ""
            attempts[at] = replace(earlier, question=question, kind=_kind_of(step), solution=_solution_of(step))
    return replace(progress, attempts=attempts)


def is_of_a_version(progress: LessonProgress, lesson: Lesson, has_its_file_name: bool) -> bool:
    """Whether it has the title, and most of its answers. Next week's lesson may have the same words, but not those."""
    if not (progress.attempts and (progress.title in lesson.titles or progress.name in lesson.titles)):
        return False
    kept = [_has_the_answer(progress.attempts[was], lesson.steps[at]) for at, was in _places(progress, lesson).items()]
    corrected = has_its_file_name and not all(kept)
    return 2 * (sum(kept) + corrected) > len(progress.attempts) - has_its_file_name


def _places(progress: LessonProgress, lesson: Lesson) -> dict[int, int]:
    """For each step that was there before, its place then."""

    def is_asked_alike(attempt: Attempt, step: LessonStep) -> bool:
        return attempt.question in _questions_of(step)

    def is_unchanged(attempt: Attempt, step: LessonStep) -> bool:
        return is_asked_alike(attempt, step) and _has_the_answer(attempt, step)

    def is_reworded(attempt: Attempt, step: LessonStep) -> bool:
        likenesses = (SequenceMatcher(None, attempt.question, each).ratio() for each in _questions_of(step))
        return _has_the_answer(attempt, step) and max(likenesses, default=1) >= _REWORDED

    steps, free = {at: step for at, step in enumerate(lesson.steps) if step.has_task}, dict(progress.attempts)
    places = {}
    rules: list[Callable[[Attempt, LessonStep], bool]] = [is_unchanged, is_asked_alike, is_reworded]
    for rule in rules:
        for at, step in list(steps.items()):
            nearest_first = sorted(free, key=lambda place: abs(place - at))
            if (place := next((place for place in nearest_first if rule(free[place], step)), None)) is not None:
                places[at] = place
                del steps[at], free[place]
    return places


def _judged_again(attempt: Attempt, step: LessonStep) -> Attempt:
    """The right answer has changed. Whoever gave the new one is right, and the others begin the step afresh."""
    if step.ask is None or step.ask.predict:
        return attempt
    for count, given in enumerate(attempt.answers, 1):
        if _is_right(given, step.ask):
            return Attempt(answers=attempt.answers[:count], is_right=True, is_done=attempt.is_done or not step.goal)
    return Attempt()


def _is_right(given: str, ask: Ask) -> bool:
    if ask.number is not None:
        with suppress(InputError):  # The target's unit is not on record, so 220万 may have been meant as 220.
            return any(ask.matches(read_answer(given, unit)) for unit in ("", "万", "亿"))
    return any(given in map(as_plain_text, in_each_language(each.text)) for each in ask.choices if each.right)


def _questions_of(step: LessonStep) -> set[str]:
    return {as_plain_text(last) for text in in_each_language(step.text) for last in paragraphs_of(text)[-1:]}


def _has_the_answer(attempt: Attempt, step: LessonStep) -> bool:
    """Release 2.0.0 stored none."""
    return attempt.solution in (0, _solution_of(step))


def _kind_of(step: LessonStep) -> Kind:
    if step.ask and step.ask.free_text:
        return "free_text"
    return "prediction" if step.ask and step.ask.predict else "marked"


def _solution_of(step: LessonStep) -> int:
    ask = step.ask
    goal = list(map(ConditionSchema.from_condition, step.goal))
    answer = (ask.number, ask.x, [choice.right for choice in ask.choices]) if ask else goal
    return zlib.crc32(msgspec.json.encode(answer))
