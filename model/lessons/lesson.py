"""A lesson and its steps. `lesson_schema.py` builds these classes from a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ..i18n import _, language
lazy from .markup import paragraphs_of

# The values of these types appear in lesson files.
type Fact = Literal[
    "epoch", "status", "loss", "mse", "validation_mse", "mean_error", "w", "b", "learning_rate", "degree", "row",
    "worked_step", "epochs_from_best", "improved", "ridge", "lasso", "zeros", "threshold", "precision", "recall",
]  # fmt: skip
type View = Literal[
    "table", "line", "squares", "landscape", "surface", "valleys", "loss", "fit", "errors", "bars", "coefficients",
    "training", "epoch", "matrix", "predict", "advice", "workbench", "batches", "race", "degrees", "samples",
    "row_loss", "lasso", "s-curve", "boundary", "confusion", "roc",
]  # fmt: skip
type Readout = Literal[
    "formula", "J", "MSE", "RMSE", "MAE", "R²", "score", "validation", "verdict", "precision", "recall"
]
type Control = Literal["train", "step", "timeline", "rate", "degree", "ridge", "seed"]
type RowFigure = Literal["predicted", "error", "square", "product", "totals"]
type Epoch = int | Literal["end"]
type WorkedStepName = Literal["standardise", "predict", "error", "loss", "gradient", "update", "units"]

OF_A_CLASSIFIER = {"s-curve", "boundary", "confusion", "roc", "precision", "recall", "threshold"}
"""The views, readouts and facts that only a classifier has."""
_TOLERANCE = 0.005
"""The share by which an answer may be off, unless `within` is given. It allows for rounding to three digits."""


@dataclass(frozen=True)
class Words:
    en: str
    zh: str

    def __str__(self) -> str:
        return str(getattr(self, language())) or self.en or self.zh


type Wording = str | Words


def in_each_language(wording: Wording) -> list[str]:
    return list(filter(None, [wording.en, wording.zh] if isinstance(wording, Words) else [wording]))


@dataclass(frozen=True)
class Condition:
    fact: Fact
    least: float
    most: float
    equals: str | None

    def holds(self, facts: Mapping[Fact, float | str]) -> bool:
        value = facts[self.fact]
        return value == self.equals if isinstance(value, str) else self.least <= value <= self.most


@dataclass(frozen=True)
class Slider:
    """Sets one starting parameter by hand."""

    name: str
    low: float
    high: float
    step: float


@dataclass(frozen=True)
class SetUp:
    """The experiment that a step begins with. With no `example`, `table` or `file`, it changes the one before."""

    example: str
    table: Wording
    file: str
    target: Wording
    features: tuple[Wording, ...]
    settings: dict[str, Any] | None
    epoch: Epoch

    @property
    def source(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.example, str(self.table), self.file)))


@dataclass(frozen=True)
class Solution:
    """What "Show me" does to reach the goal."""

    settings: dict[str, Any]
    epoch: Epoch
    worked_step: WorkedStepName | None
    threshold: float | None
    improve: bool


@dataclass(frozen=True)
class Choice:
    text: Wording
    right: bool
    hint: Wording


@dataclass(frozen=True)
class Answer:
    """A number to type, or a box to click in."""

    number: float | None
    within: float | None
    x: tuple[float, float] | None
    y: tuple[float, float]
    hint: Wording

    def matches(self, given: float | tuple[float, float]) -> bool:
        if isinstance(given, tuple):
            return self.x is not None and self.x[0] <= given[0] <= self.x[1] and self.y[0] <= given[1] <= self.y[1]
        if self.number is None:
            return False
        return (
            abs(given - self.number) <= (_TOLERANCE * abs(self.number) if self.within is None else self.within) + 1e-12
        )


@dataclass(frozen=True)
class Ask(Answer):
    choices: tuple[Choice, ...]
    predict: bool
    """Whether the choice comes first, and is judged only once the goal has shown the outcome."""
    free_text: bool
    wrong: tuple[Answer, ...]
    """Likely mistakes, each with the hint that fits it."""

    def hint_for(self, given: float | tuple[float, float]) -> str:
        if known := next((wrong for wrong in self.wrong if wrong.matches(given)), None):
            return str(known.hint)
        if not isinstance(given, tuple) and self.matches(-given):
            return _("The size is right. Look at the sign again.")
        return str(self.hint) or _("Not yet. Try again.")


@dataclass(frozen=True)
class LessonStep:
    text: Wording
    after: Wording
    """Shown while the step is done."""
    experiment: SetUp | None
    show: tuple[View | Readout | Control, ...]
    columns: tuple[RowFigure, ...]
    hide: tuple[Literal["optimum", "slope", "limit"] | RowFigure, ...]
    sliders: tuple[Slider, ...]
    ask: Ask | None
    goal: tuple[Condition, ...]
    solution: Solution

    @property
    def has_task(self) -> bool:
        return bool(self.ask or self.goal)

    @property
    def paragraphs(self) -> list[str]:
        return paragraphs_of(self.text)

    @property
    def slider_ranges(self) -> tuple[tuple[float, float], ...]:
        return tuple((slider.low, slider.high) for slider in self.sliders)


@dataclass(frozen=True)
class Lesson:
    title: Wording
    steps: tuple[LessonStep, ...]

    @property
    def titles(self) -> list[str]:
        return in_each_language(self.title)

    @property
    def is_about_classifying(self) -> bool:
        names = (name for step in self.steps for name in (*step.show, *(each.fact for each in step.goal)))
        return not OF_A_CLASSIFIER.isdisjoint(names)

    def set_ups_for(self, step: int) -> list[SetUp]:
        """The last one that names a table, and those that have changed it since."""
        given = [each.experiment for each in self.steps[: step + 1] if each.experiment]
        return given[max((at for at, each in enumerate(given) if each.source), default=0) :]
