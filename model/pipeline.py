"""From a table and settings to a plan that is ready to train, for the window and for `fit` alike.

Table → ParsedTable → Dataset → Problem → Plan
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from .data.columns import ParsedTable, parse
from .data.dataset import Fingerprints
from .data.split import Split, by_group, deal
from .data.table import Table
from .data.terms.expression import Node
from .data.terms.learned import Evaluation
from .errors import InputError
from .i18n import _
from .progress import Progress, unwatched
from .selection.cross_validation import cross_validate
from .training.influence import Influence
from .training.optimizers import rounded
from .training.plan import Plan, Tuning, make_plan
from .training.problem import Problem, dataset_for
from .training.redundancy import Redundant
from .training.run import Run
from .training.settings import Penalty, Settings
lazy from .selection.lasso_path import OVERWHELMING, strongest_lasso

_LEAST_RIDGE = 1 / 2.5**2
"""The least ridge × n under separation: a normal prior with a deviation of 2.5 on each standardised weight.

Leaving out one row cannot show that: it leaves the others as separable as before, and so rewards certainty.
"""


@dataclass(frozen=True, eq=False)
class Decisions:
    """The split and the tuning that the program chose. An experiment stores them, to outlast a change of the rules."""

    split: Split | None = None
    tuning: Tuning | None = None
    settings: Settings = field(default_factory=Settings)
    fingerprint: str = ""
    """The tuning holds for these settings, with any number of epochs, on the numbers with this fingerprint."""

    def tuning_for(self, problem: Problem, settings: Settings) -> Tuning | None:
        if self.tuning is None or replace(self.settings, epochs=settings.epochs) != settings:
            return None
        return self.tuning if self.fingerprint == problem.dataset.fingerprint else None


@dataclass(frozen=True, eq=False)
class Prepared:
    """A table taken as far along the pipeline as it and the settings allow."""

    parsed: ParsedTable
    settings: Settings
    split: Split | None = None
    problem: Problem | None = None
    plan: Plan | None = None
    refusal: InputError | None = None
    """Why there is no plan."""

    @property
    def table(self) -> Table:
        return self.parsed.table

    @property
    def fingerprint(self) -> str:
        """Of the numbers that the plan trains on; empty if there is no plan."""
        return self.plan.problem.dataset.fingerprint if self.plan else ""

    @property
    def decisions(self) -> Decisions:
        if self.plan is None:
            return Decisions(self.split)
        return Decisions(self.split, self.plan.tuning, self.settings, self.fingerprint)

    def new_run(self, at_least: int = 0) -> Run:
        if self.plan is None:
            raise self.refusal or ValueError("The table has only been parsed.")
        return Run(self.plan.problem, self.settings, self.plan, at_least)


@dataclass(frozen=True, eq=False)
class Fingerprinted(Prepared):
    """A prepared table that holds its fingerprints, so that the window can compare it without reading the rows."""

    fingerprints: Fingerprints = field(kw_only=True)

    @property
    def fingerprint(self) -> str:
        return self.fingerprints.training


def prepare(
    table: Table,
    settings: Settings,
    decisions: Decisions | None = None,
    earlier: Prepared | None = None,
    progress: Progress = unwatched,
) -> Prepared:
    """Decisions that still apply are kept, and whatever `earlier` has worked out is not worked out again."""
    decisions = decisions or Decisions()
    if earlier and earlier.table is table:
        parsed, problem, split = earlier.parsed, earlier.problem, earlier.split
    else:
        parsed = parse(table, earlier.parsed if earlier else None, lambda done: progress(done * 0.7))
        problem = split = None
    if problem is None or problem.settings != settings.specification:
        problem = None
        split = decisions.split
        if settings.validation:
            split = deal(parsed, settings.validation, settings.seed, split, settings.hold_out_at_random)
    try:
        if problem is None:
            held_out = split if settings.validation else None
            problem = _problem(parsed, settings, held_out, lambda done: progress(0.7 + done * 0.3))
            if held_out and (better := _following_the_groups(parsed, held_out, problem)):
                split, problem = better, None
                problem = _problem(parsed, settings, split, lambda _part: progress(1))
        tuning = decisions.tuning_for(problem, settings)
        plan = make_plan(problem, tuning.applied_to(settings) if tuning else settings)
    except InputError as refusal:
        return Prepared(parsed, settings, split, problem, refusal=refusal.with_traceback(None))
    return Prepared(parsed, settings, split, problem, plan)


def _following_the_groups(parsed: ParsedTable, split: Split, problem: Problem) -> Split | None:
    """Another split, if this one does not keep whole the groups that cross-validation does. Only a fit shows those."""
    field = problem.unseen_groups.column.field if problem.unseen_groups else None
    if problem.settings.hold_out_at_random or split.groups is (parsed.reference(field).key if field else None):
        return None
    return by_group(parsed, field, split) if field else deal(parsed, split.fraction, split.seed)


def _problem(parsed: ParsedTable, settings: Settings, split: Split | None, progress: Progress) -> Problem:
    """A term that is dropped from the fit gives back the rows that its gaps had taken."""
    without: set[Node] = set()
    dropped: tuple[Redundant, ...] = ()
    while True:
        dataset = dataset_for(parsed, settings, split, without)
        problem = Problem.from_dataset(dataset, settings, progress)
        gaps = Evaluation(dataset.sources, dataset.with_gaps)
        unused = (term for term in dataset.terms if term not in problem.dataset.groups)
        costly = [term for term in unused if any(np.isnan(gaps.of(factor)).any() for factor in term.factors)]
        if not costly:
            return replace(problem, dropped_features=dropped + problem.dropped_features)
        without |= {term.expression for term in costly}
        dropped += tuple(entry for entry in problem.dropped_features if entry.feature.term in costly)


def best_penalty(prepared: Prepared, kind: Penalty, progress: Progress = unwatched) -> float:
    """The strength with the least error on unseen rows: among the powers of ten, and then near the best of them."""
    errors: dict[float, float] = {}

    def problem_at(strength: float) -> Problem:
        settings = prepared.settings.with_penalty(kind, strength)
        return _problem(
            prepared.parsed,
            settings,
            prepared.split if settings.validation else None,
            lambda _part: progress(len(errors) / 15),
        )

    def best_of(strengths: list[float]) -> float:
        for strength in strengths:
            with suppress(InputError):  # With too few rows, only a penalty settles the formula.
                if strength not in errors and (found := cross_validate(Influence.of(problem_at(strength)))):
                    errors[strength] = found.error
        if not errors:
            raise prepared.refusal or InputError(_("There are too few rows to tell how it will do on new ones."))
        return min(errors, key=errors.__getitem__)

    if kind == "ridge":
        least = 0.0
        with suppress(InputError):
            if not (unpenalised := problem_at(0)).optimum.exists:
                least = float(f"{_LEAST_RIDGE / unpenalised.rows:.1g}")
        rough = best_of([max(least, strength) for strength in (0.0, *(10.0**power for power in range(-7, 3)))])
        return rough and best_of([max(least, float(f"{rough * times:.1g}")) for times in (0.2, 0.5, 2, 5)])
    strongest = strongest_lasso(problem_at(OVERWHELMING))
    rough = best_of([rounded(strongest * times) for times in (0.5, 0.2, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0001)])
    return best_of([rounded(rough * times) for times in (1.8, 1.35, 0.75, 0.55)])


def with_fingerprints(prepared: Prepared) -> Fingerprinted:
    """Take the fingerprints, which the window always needs and `fit` often does not. It reads every value."""
    fingerprints = Fingerprints.of(prepared.plan.problem.dataset) if prepared.plan else Fingerprints()
    return Fingerprinted(**vars(prepared), fingerprints=fingerprints)
