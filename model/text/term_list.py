"""Every term and column, with its type, role and gaps."""

from dataclasses import dataclass

import numpy as np

from ..arrays import in_blocks
from ..data.columns import ParsedTable
from ..data.field import Field
from ..data.table import Kind, Role, Term
from ..data.terms.expression import Node
from ..data.terms.kinds import Mismatch, Yield, yield_of
from ..data.terms.learned import Evaluation
from ..data.terms.learning import Learner
from ..data.terms.writing import write_term
from ..errors import InputError
from ..i18n import N_, _, ngettext
from ..progress import Progress

ROLE_NAMES = {Role.FEATURE: N_("feature"), Role.TARGET: N_("target"), Role.IGNORED: N_("ignored")}
_KIND_NAMES = {Kind.NUMBER: N_("number"), Kind.DATE: N_("date"), Kind.TEXT: N_("free text"), Kind.EMPTY: N_("empty")}
_YIELD_NAMES = {Yield.DATES: N_("date"), Yield.CATEGORIES: N_("categories"), Yield.INTERACTION: N_("by category")}


@dataclass(frozen=True)
class Listed:
    expression: Node
    name: str
    kind: str
    role: str
    gaps: int | None
    """None for a term whose gaps have not been counted."""


def listed(parsed: ParsedTable, gaps: dict[Node, int]) -> list[Listed]:
    """The terms first. `gaps` has those of the terms."""
    terms = (_term(term, parsed, gaps.get(term.expression)) for term in parsed.table.terms)
    return [*terms, *(_column(field, parsed) for field in parsed.fields)]


def role_name(field: Field, parsed: ParsedTable) -> str:
    if field.role is Role.IGNORED and field.index in parsed.used:
        return _("in terms")
    return _(ROLE_NAMES[field.role])


def count_gaps(parsed: ParsedTable, progress: Progress) -> dict[Node, int]:
    """The rows in which each term has no value."""
    rows, counts = np.flatnonzero(parsed.rows_in_play()), {}
    learner = Learner(parsed, rows)
    for term in parsed.table.terms:
        try:
            factors = learner.learned_factors(term.expression)
        except InputError:
            continue
        counts[term.expression] = 0
        for block in in_blocks(rows, 65_536):
            progress(0)
            values = Evaluation(learner.sources, block)
            counts[term.expression] += int(np.count_nonzero(np.isnan(sum(0 * values.of(each) for each in factors))))
    return counts


def _term(term: Term, parsed: ParsedTable, gaps: int | None) -> Listed:
    try:
        kind = _(_YIELD_NAMES.get(yield_of(term.expression, parsed.kind_of), "number"))
    except Mismatch:
        kind = _("wrong type")
    role = _("uses target") if term.role is Role.FEATURE and parsed.uses_target(term) else _(ROLE_NAMES[term.role])
    return Listed(term.expression, write_term(term.expression, parsed), kind, role, gaps)


def _column(field: Field, parsed: ParsedTable) -> Listed:
    contents = field.contents
    if contents.kind is Kind.CATEGORY:
        count = len(contents.levels)
        kind = ngettext("{count} category", "{count} categories", count).format(count=count)
    else:
        kind = _(_KIND_NAMES[contents.kind])
    return Listed(parsed.reference(field), field.title, kind, role_name(field, parsed), parsed.gaps_in(field))
