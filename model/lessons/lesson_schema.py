"""The schema of a lesson file, as documented in docs/lessons.md, and its conversion to the domain classes.

The encoded field names are the keys of teachers' files and must never change.
"""

import math
from typing import Annotated, Any, Literal

import msgspec

from .. import limits
from .lesson import (
    Answer,
    Ask,
    Choice,
    Condition,
    Control,
    Fact,
    Lesson,
    LessonStep,
    Readout,
    RowFigure,
    SetUp,
    Slider,
    Solution,
    View,
    Wording,
    Words,
    WorkedStepName,
)

type ShowSchema = tuple[View | Readout | Control, ...]
type EpochSchema = Annotated[int, msgspec.Meta(ge=0, le=limits.EPOCHS)] | Literal["end"]


class _TomlTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A TOML table in which an unknown key is an error, so that a misspelt key is reported."""


class TranslationsSchema(_TomlTable, frozen=True):
    en: str = ""
    zh: str = ""


type TextSchema = str | TranslationsSchema


def _convert_text(text: TextSchema) -> Wording:
    return text if isinstance(text, str) else Words(en=text.en, zh=text.zh)


class ConditionSchema(_TomlTable, frozen=True, omit_defaults=False):
    """One condition of a goal. Students' records store a checksum of its JSON, so the field order is fixed too."""

    fact: Fact
    minimum: float = msgspec.field(default=-math.inf, name="least")
    maximum: float = msgspec.field(default=math.inf, name="most")
    equals: str | None = None

    @classmethod
    def from_condition(cls, condition: Condition) -> ConditionSchema:
        return cls(fact=condition.fact, minimum=condition.least, maximum=condition.most, equals=condition.equals)

    def to_condition(self) -> Condition:
        return Condition(fact=self.fact, least=self.minimum, most=self.maximum, equals=self.equals)


class SliderSchema(_TomlTable, frozen=True):
    name: str
    low: float
    high: float
    step: Annotated[float, msgspec.Meta(gt=0)]

    def to_slider(self) -> Slider:
        return Slider(name=self.name, low=self.low, high=self.high, step=self.step)


class ExperimentSchema(_TomlTable, frozen=True):
    example: str = ""
    table: TextSchema = ""
    file: str = ""
    target: TextSchema = ""
    features: tuple[TextSchema, ...] = ()
    settings: dict[str, Any] | None = None
    """A subset of the keys of `SettingsSchema`."""
    epoch: EpochSchema = 0

    def to_set_up(self) -> SetUp:
        return SetUp(
            example=self.example,
            table=_convert_text(self.table),
            file=self.file,
            target=_convert_text(self.target),
            features=tuple(map(_convert_text, self.features)),
            settings=self.settings,
            epoch=self.epoch,
        )


class SolutionSchema(_TomlTable, frozen=True):
    settings: dict[str, Any] = {}
    """A subset of the keys of `SettingsSchema`."""
    epoch: EpochSchema = "end"
    worked_step: WorkedStepName | None = None
    threshold: Annotated[float, msgspec.Meta(ge=0.01, le=0.99)] | None = None
    improve: bool = False

    def to_solution(self) -> Solution:
        return Solution(
            settings=self.settings,
            epoch=self.epoch,
            worked_step=self.worked_step,
            threshold=self.threshold,
            improve=self.improve,
        )


class ChoiceSchema(_TomlTable, frozen=True):
    text: TextSchema
    is_correct: bool = msgspec.field(default=False, name="right")
    hint: TextSchema = ""

    def to_choice(self) -> Choice:
        return Choice(text=_convert_text(self.text), right=self.is_correct, hint=_convert_text(self.hint))


class AnswerSchema(_TomlTable, frozen=True):
    number: float | None = None
    tolerance: float | None = msgspec.field(default=None, name="within")
    x: tuple[float, float] | None = None
    y: tuple[float, float] = (-math.inf, math.inf)
    hint: TextSchema = ""

    def to_answer(self) -> Answer:
        return Answer(number=self.number, within=self.tolerance, x=self.x, y=self.y, hint=_convert_text(self.hint))


class QuestionSchema(AnswerSchema, frozen=True):
    choices: tuple[ChoiceSchema, ...] = ()
    is_prediction: bool = msgspec.field(default=False, name="predict")
    is_free_text: bool = msgspec.field(default=False, name="free_text")
    incorrect_answers: tuple[AnswerSchema, ...] = msgspec.field(default=(), name="wrong")

    def to_question(self) -> Ask:
        return Ask(
            **vars(self.to_answer()),
            choices=tuple(choice.to_choice() for choice in self.choices),
            predict=self.is_prediction,
            free_text=self.is_free_text,
            wrong=tuple(answer.to_answer() for answer in self.incorrect_answers),
        )


class StepSchema(_TomlTable, frozen=True, kw_only=True):
    experiment: ExperimentSchema | None = None
    show: ShowSchema = ()
    columns: tuple[RowFigure, ...] = ()
    hide: tuple[Literal["optimum", "slope", "limit"] | RowFigure, ...] = ()
    sliders: tuple[SliderSchema, ...] = ()
    question: QuestionSchema | None = msgspec.field(default=None, name="ask")
    goal: tuple[ConditionSchema, ...] = ()
    solution: SolutionSchema = SolutionSchema()
    text: TextSchema
    completion_text: TextSchema = msgspec.field(default="", name="after")

    def to_step(self) -> LessonStep:
        return LessonStep(
            text=_convert_text(self.text),
            after=_convert_text(self.completion_text),
            experiment=self.experiment.to_set_up() if self.experiment else None,
            show=self.show,
            columns=self.columns,
            hide=self.hide,
            sliders=tuple(slider.to_slider() for slider in self.sliders),
            ask=self.question.to_question() if self.question else None,
            goal=tuple(condition.to_condition() for condition in self.goal),
            solution=self.solution.to_solution(),
        )


class LessonSchema(_TomlTable, frozen=True):
    """A lesson file after its `numbers` have been substituted and removed."""

    title: TextSchema
    steps: Annotated[tuple[StepSchema, ...], msgspec.Meta(min_length=1, max_length=200)]

    def to_lesson(self) -> Lesson:
        return Lesson(title=_convert_text(self.title), steps=tuple(step.to_step() for step in self.steps))


class NumberRangeSchema(_TomlTable, frozen=True):
    low: float
    high: float
    step: Annotated[float, msgspec.Meta(ge=1e-9)] = 1


class NumbersSchema(msgspec.Struct):
    """The `numbers` table of a lesson file, which is read before the other keys."""

    numbers: dict[str, NumberRangeSchema] = {}
