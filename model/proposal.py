"""A search's formula, compared with the one in use. A worse one is recommended only for a reason in `Excuse`."""

from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from .data.columns import parse
from .data.field import Field
from .data.series import Counted
from .data.split import deal
from .data.table import Kind
from .data.terms.expression import Reference, call, column_keys
from .data.terms.laws import LAWS
from .errors import InputError
from .pipeline import Decisions, Prepared, best_penalty, prepare
from .progress import Progress, unwatched
from .results.constants import unsettled
from .results.curve import is_curve
from .results.snapshot import baseline_mse
from .selection.cross_validation import CrossValidation, cross_validate
from .selection.laws import likeliest
from .selection.recommendation import MIN_RESIDUAL_DEGREES_OF_FREEDOM, RejectionReason, find_rejection_reason
from .selection.search import Constraints, Improvement, improve
from .selection.stepwise import MOST_TERMS
from .training.influence import Influence
from .training.problem import Problem
from .training.settings import Settings

_MAX_ERROR_RATIO_FOR_BREVITY = 1.15
"""A formula that can be read is worth this beside one that cannot."""
_SAME = 1.001
_WIDE_IN_LOGARITHMS = 0.15


class Excuse(Enum):
    """Why a formula is recommended though its error is the larger."""

    LEFT_OUT = auto()
    """It does without a column that the one in use should not have."""
    KEPT = auto()
    RATIOS = auto()
    """It is judged by ratios, where the few largest rows decide the other's error."""
    GROUPS = auto()
    """It alone is judged on unseen groups."""
    MORE_ROWS = auto()
    SHORTER = auto()
    """The formula in use has more terms than a search may choose."""


@dataclass(frozen=True, eq=False)
class ValidatedFit:
    """A formula, and how it does on new rows."""

    problem: Problem
    on_new_rows: CrossValidation

    @classmethod
    def of(cls, prepared: Prepared) -> ValidatedFit | None:
        found = prepared.problem and cross_validate(Influence.of(prepared.problem))
        return cls(prepared.problem, found) if prepared.problem and found else None

    @property
    def unanswered(self) -> int:
        """The rows that have a target, and a gap that the formula cannot do with."""
        dataset = self.problem.dataset
        return int(np.count_nonzero(~np.isnan(dataset.actual[dataset.with_gaps]))) - dataset.weightless


@dataclass(frozen=True, eq=False)
class Proposal:
    improvement: Improvement
    prepared: Prepared
    """With the chosen number of terms."""
    proposed: ValidatedFit | None
    present: ValidatedFit | None
    error_without_suspects: float | None
    """Of another search, if the chosen terms have a column that looks worked out from the target."""

    @property
    def error(self) -> float:
        return float(self.improvement.errors[self.improvement.chosen - 1])

    @property
    def is_worse(self) -> bool:
        if self.present is None or (self.proposed and self.proposed.problem.is_perfect):
            return False
        return self.error > _SAME * self.present.on_new_rows.error

    @property
    def dropped(self) -> list[Field]:
        """The columns of the formula in use that the search was not to have."""
        found = self.improvement
        barred = (*found.left_out, *map(found.parsed.field_of, found.constraints.barred))
        used = {each.column for each in self.present.problem.dataset.variables} if self.present else set()
        return [field for field in barred if field.index in used]

    @property
    def excuse(self) -> Excuse | None:
        if not (self.present and self.is_worse):
            return None
        if self.dropped:
            return Excuse.LEFT_OUT
        is_in_logarithms = self.proposed and self.proposed.on_new_rows.factors
        if is_in_logarithms and not (self.improvement.is_chosen_by_search or self.present.on_new_rows.factors):
            return Excuse.RATIOS
        if self.improvement.groups and not self.present.on_new_rows.groups:
            return Excuse.GROUPS
        if self.improvement.constraints.kept:
            return Excuse.KEPT
        if self.proposed and self.proposed.unanswered < self.present.unanswered:
            return Excuse.MORE_ROWS
        is_too_long = len(self.present.problem.dataset.groups) > MOST_TERMS
        is_close = self.error < _MAX_ERROR_RATIO_FOR_BREVITY * self.present.on_new_rows.error
        return Excuse.SHORTER if is_too_long and is_close else None

    @property
    def rejection_reason(self) -> RejectionReason | None:
        if self.prepared.problem is None:  # The refusal in `prepared` gives the cause.
            return RejectionReason.NOT_BETTER if self.is_worse else None
        return find_rejection_reason(self.prepared.problem, not self.is_worse or self.excuse is not None)

    @property
    def is_recommended(self) -> bool:
        return self.rejection_reason is None

    def with_terms(self, count: int, progress: Progress = unwatched) -> Prepared:
        if count == self.improvement.chosen:
            return self.prepared
        return _prepared(self.improvement, count, self.prepared.settings, self.prepared.decisions, progress)


def propose(
    present: Prepared,
    settings: Settings,
    constraints: Constraints | None = None,
    progress: Progress = unwatched,
    may_add_ridge: bool = True,
    may_be_a_law: bool = True,
) -> Proposal:
    """Search the table of the `present` formula. `settings` are those that the new one would be trained with."""
    parsed, constraints = present.parsed, constraints or Constraints()
    split = None
    if settings.validation:
        split = deal(parsed, settings.validation, settings.seed, present.split, settings.hold_out_at_random)
    found = improve(parsed, settings, split, constraints, progress)
    prepared = _prepared(found, found.chosen, settings, Decisions(split), lambda _part: progress(1))
    if may_add_ridge and prepared.problem and not prepared.problem.optimum.exists:  # The classes are separable.
        penalised = settings.with_penalty("ridge", best_penalty(prepared, "ridge", lambda _part: progress(1)))
        prepared = prepare(prepared.table, penalised, Decisions(split), prepared)
    if may_be_a_law and (law := _as_a_law(found, prepared, lambda _part: progress(1))):
        found, prepared = law
    if (proposed := ValidatedFit.of(prepared)) and (estimate := found.errors[found.chosen - 1]):
        # The search saw a sample, and left out a fifth of the groups at a time. Every screen is to give one figure.
        found = replace(found, errors=found.errors * (proposed.on_new_rows.error / estimate))
    without = None
    if suspects_in(found, found.chosen):
        barred = constraints.barred | {parsed.reference(field).key for field in found.suspects}
        with suppress(InputError):  # No other column may be left.
            other = improve(parsed, settings, split, replace(constraints, barred=barred), lambda _part: progress(1))
            without = float(other.errors[other.chosen - 1])
    return Proposal(found, prepared, proposed, ValidatedFit.of(present), without)


def _as_a_law(found: Improvement, prepared: Prepared, progress: Progress) -> tuple[Improvement, Prepared] | None:
    """A straight line, a named curve or a log–log line, if the terms have one variable and that tells it better."""
    searched, settings = prepared.problem, prepared.settings
    if searched is None or not (is_curve(searched) and searched.is_least_squares) or settings.is_penalised:
        return None
    dataset, table = searched.dataset, found.parsed.table
    variable, is_given = dataset.variables[0], found.parsed.target_term == found.target and not table.searched
    is_a_series = variable.kind is Kind.DATE or (dataset.clock and dataset.clock.counted is Counted.YEARS)
    if is_a_series or (dataset.target.logarithm and is_given):
        return None
    x, y = (
        Reference(table.columns[variable.column].key),
        found.target.parts[0] if dataset.target.logarithm else found.target,
    )
    one = replace(
        found,
        target=y,
        terms=[x],
        errors=np.ones(1),
        optimism=np.ones(1),
        fewest=1,
        chosen=1,
        is_chosen_by_search=False,
    )
    logarithms = replace(one, target=call("log", y), terms=[call("log", x)])
    tried = [(one, settings.with_curve(name)) for name in (None, *LAWS)] + [(logarithms, settings)]
    line, *laws = [(each, _prepared(each, 1, own, prepared.decisions, progress)) for each, own in tried]
    sound = {each.problem: (law, each) for law, each in laws if each.problem and _is_sound(each.problem)}
    if (straight := line[1].problem) is None:
        return None
    best = likeliest(straight, searched, list(sound))
    return line if best is straight and searched.size > straight.size else sound.get(best)


def _is_sound(law: Problem) -> bool:
    """Logarithms are for rows that scatter by factors. With less, the named power law says the same."""
    if law.dataset.curve is None:
        return law.typical_error > _WIDE_IN_LOGARITHMS and law.optimum.score < baseline_mse(law) / 2
    try:
        return law.freedom >= MIN_RESIDUAL_DEGREES_OF_FREEDOM and not unsettled(law)
    except InputError:  # Its constants have run so far away that their errors cannot be worked out.
        return False


def suspects_in(found: Improvement, count: int) -> list[Field]:
    used = {key for term in found.terms[:count] for key in column_keys(term)}
    return [field for field in found.suspects if found.parsed.reference(field).key in used]


def _prepared(found: Improvement, count: int, settings: Settings, decisions: Decisions, progress: Progress) -> Prepared:
    parsed = parse(found.applied(count), found.parsed)
    return prepare(parsed.table, settings, Decisions(decisions.split), Prepared(parsed, settings), progress)
