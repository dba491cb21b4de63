"""Whether a step of a teacher's lesson can be shown and done."""

import math
from collections.abc import Callable
from typing import get_args

from .. import limits
from ..data.columns import bad_cell
from ..errors import InputError
from ..experiment import Experiment
from ..i18n import _, listing, number
from ..pipeline import Prepared, prepare
from ..progress import Progress
from ..results.classification import has_a_boundary, is_classifier
from ..results.comparison import STATUS_WORDS
from ..results.curve import is_curve
from ..results.snapshot import Snapshot
from ..text.steps import Step
from ..training.problem import Problem
from .facts import WORKED_STEPS, facts_of
from .lesson import OF_A_CLASSIFIER, Ask, Control, LessonStep, View, in_each_language
from .markup import mathematics_in, paragraphs_of
from .refits import ROWS_IN_A_SAMPLE
from .settings import apply_overrides

_MOST_ROWS = 2000
_MOST_PARAMETERS = 30
_MOST_VIEWS = 4
_TEXT_FACT_VALUES: dict[str, list[str]] = {"status": list(STATUS_WORDS), "worked_step": list(WORKED_STEPS)}


def check_step(
    step: LessonStep, experiment: Experiment, check_mathematics: Callable[[str], object], progress: Progress
) -> str:
    """Refuse a step that cannot, and return a warning, if there is one, about a step that can."""
    check_rows(experiment.table.height)
    prepared = prepare(experiment.table, experiment.settings)
    problem = prepared.new_run().problem
    for field in prepared.parsed.fields:
        if len(field.contents.bad):
            raise InputError(bad_cell(prepared.parsed, int(field.contents.bad[0]), field))
    limits.check_features(problem.size, _MOST_PARAMETERS)
    _check_views(step, problem, prepared.settings.batch_size is not None)
    if step.ask:
        _check_question(step.ask, step)
    for condition in step.goal:
        words = _TEXT_FACT_VALUES.get(condition.fact)
        if words and condition.equals not in words:
            raise InputError(
                _("{name} needs equals, with one of: {names}.").format(name=condition.fact, names=listing(words))
            )
        if not words and (condition.equals or (condition.least, condition.most) == (-math.inf, math.inf)):
            raise InputError(_("{name} needs least or most.").format(name=condition.fact))
    for text in (step.text, step.after):
        for wording in in_each_language(text):
            for tex in filter(None, map(mathematics_in, paragraphs_of(wording))):
                check_mathematics(tex)
    _check_goal(step, prepared, progress)
    if step.goal:
        epoch = experiment.position.epoch if experiment.position else 0
        run = prepared.new_run().train(progress, epoch)
        at_first = facts_of(Snapshot(run, min(epoch, run.epochs)), None, Step.PREDICT, 0.5)
        if all(condition.holds(at_first) for condition in step.goal):
            return _("Its goal is met from the start, so the student has nothing to do.")
    return ""


def check_rows(count: int) -> None:
    if count > _MOST_ROWS:
        raise InputError(_("A lesson's table can have at most {limit:,} rows.").format(limit=_MOST_ROWS))


def _check_goal(step: LessonStep, prepared: Prepared, progress: Progress) -> None:
    """Refuse a goal that the solution does not reach, or that the student has no means to."""
    solution = step.solution
    run = prepare(prepared.table, apply_overrides(prepared.settings, solution.settings), earlier=prepared).new_run()
    if not step.goal or solution.improve:
        return
    last = math.inf if solution.epoch == "end" else solution.epoch
    snapshot = Snapshot(run.train(progress, last), int(min(last, run.epochs)))
    facts = facts_of(snapshot, None, WORKED_STEPS[solution.worked_step or "predict"], solution.threshold or 0.5)
    for condition in step.goal:
        if condition.fact != "row" and not condition.holds(facts):
            value = facts[condition.fact]
            message = _("The solution does not reach the goal: its {name} is {value}.")
            raise InputError(
                message.format(name=condition.fact, value=value if isinstance(value, str) else number(value))
            )
    for slider, start in zip(step.sliders, run.plan.start, strict=False):
        if not slider.low <= start <= slider.high:
            raise InputError(_("The solution lies beyond the slider {name}.").format(name=slider.name))
    controls = get_args(Control.__value__)
    has_means = step.sliders or {*controls, "workbench", "epoch", "batches", "lasso", "confusion"} & set(step.show)
    if not has_means and any(condition.fact != "row" for condition in step.goal):
        raise InputError(_("A goal needs sliders, or one of these in show: {names}.").format(names=listing(controls)))


def _check_views(step: LessonStep, problem: Problem, has_batches: bool) -> None:
    views = [name for name in step.show if name in get_args(View.__value__)]
    if not 0 < len(views) <= _MOST_VIEWS:
        message = _("show must name from 1 to {limit} of: {names}.")
        raise InputError(message.format(limit=_MOST_VIEWS, names=listing(get_args(View.__value__), 40)))
    has_line, has_surface = is_curve(problem), problem.size > 1
    is_a_line = has_line and not is_classifier(problem)
    suits = {
        **dict.fromkeys(("line", "squares"), has_line),
        **dict.fromkeys(("surface", "valleys", "race"), has_surface),
        "boundary": has_a_boundary(problem),
        "batches": has_surface and has_batches,
        "degrees": is_a_line and problem.validation is not None,
        "samples": is_a_line and problem.rows >= 2 * ROWS_IN_A_SAMPLE,
        "lasso": bool(problem.settings.lasso),
    }
    if not is_classifier(problem) and (named := [name for name in views if name in OF_A_CLASSIFIER]):
        message = _("{name} needs a target of yes or no, and this one is {target}. Name another as experiment.target.")
        raise InputError(message.format(name=named[0], target=problem.dataset.target.name))
    if unsuited := [name for name in views if not suits.get(name, True)]:
        raise InputError(_("{name} cannot be drawn for these features.").format(name=unsuited[0]))
    if step.sliders and (len(step.sliders) != problem.size or problem.size > 2 or problem.settings.standardise):
        raise InputError(_("Sliders need one feature, standardise = false, and one slider for each parameter."))
    if not all(0 < (slider.high - slider.low) / slider.step <= 100_000 for slider in step.sliders):
        raise InputError(_("A slider's high must lie above its low, by at most 100,000 steps."))


def _check_question(ask: Ask, step: LessonStep) -> None:
    if sum((ask.number is not None, ask.x is not None, bool(ask.choices), ask.free_text)) != 1:
        raise InputError(_("A question needs one of: {names}.").format(names="number, choices, x, free_text"))
    for answer in (ask, *ask.wrong):
        if answer.within is not None and answer.within < 0:
            raise InputError(_("within cannot be below 0."))
        if any(low >= high for low, high in filter(None, (answer.x, answer.y))):
            raise InputError(_("Write x and y as [low, high], with the smaller number first."))
    if ask.choices and not any(choice.right for choice in ask.choices):
        raise InputError(_("One of the choices needs right = true."))
    if ask.predict and not (ask.choices and step.goal):
        raise InputError(_("A prediction needs choices, and a goal that shows the outcome."))
    if ask.x and not {
        "line",
        "squares",
        "landscape",
        "loss",
        "fit",
        "errors",
        "coefficients",
        "degrees",
        "s-curve",
        "boundary",
        "roc",
    } & set(step.show):
        raise InputError(_("A click needs a plot in show."))
