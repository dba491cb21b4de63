"""The search for a good formula, and an honest figure for how well what it finds will predict."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from .. import limits
from ..arrays import Indices, Vector, sampled, two_values
from ..data.checks import checked_target, checked_weighting
from ..data.classes import as_a_test
from ..data.columns import ParsedTable
from ..data.duplicates import drop_duplicates, find_duplicates
from ..data.field import Field
from ..data.groups import find_unlabelled_rows, named_groups, possible_groups
from ..data.leaks import plain_errors
from ..data.roles import GROUPS, ROW_NUMBER
from ..data.series import time_column
from ..data.split import Split
from ..data.table import Kind, Searched, Table, WeightType
from ..data.terms.choosing import only_features
from ..data.terms.edits import delete_terms, set_target
from ..data.terms.expression import Node, call, column_keys, is_call, substituted, walk
from ..data.terms.learned import Evaluation
from ..data.terms.learning import Learner
from ..data.terms.links import IDENTITY, Link
from ..data.terms.operators import LOGARITHMS
from ..data.terms.suggestions import bend
from ..data.weight_types import infer_weight_type
from ..data.weights import are_counts, compute_weighting_effect, sample_cases, weights_from
from ..errors import InputError
from ..i18n import N_, _
from ..progress import Progress, unwatched
from ..training.groups import Groups, find_groups, named
from ..training.losses import Binomial, Loss
from ..training.metrics import Metric
from ..training.problem import loss_for
from ..training.settings import Settings
from .candidates import Candidate, Factor, categories_of, expression_of, factors_of, simplest_factors
from .optimism import at_step, errors_and_optimism
from .sample import Sample
from .scales import LOGARITHM, Finding, Search
from .stepwise import MOST_TERMS
from .usable import LEAKAGE, Usability

_FEWEST_ROWS = 8
"""With fewer, a fold has too little to choose a term by."""
_MOST_CASES = 8000
_CHECKED_ROWS = 2000
"""Row numbers and leakage are plain to see in a sample."""
_WIDEST_RANGE = 1e100
"""A target's range must lie between this and its inverse, for its errors to be squared."""
_WORTH_THE_LENGTH = 0.95
"""All the columns, or another number of terms, are taken if they leave this share of the error. Less may be chance."""
_RECOGNISED = 1.15
"""If leaving out whole groups raises the error by this factor, the formula has memorised them."""


@dataclass(frozen=True)
class Constraints:
    """The user's word on columns, by their keys."""

    among: frozenset[object] | None = None
    kept: frozenset[object] = frozenset()
    barred: frozenset[object] = frozenset()


@dataclass(frozen=True, eq=False)
class Improvement:
    """Formulas of 1, 2, 3 … terms, each with the terms of the one before."""

    parsed: ParsedTable
    constraints: Constraints
    target: Node
    terms: list[Node]
    metric: Metric
    errors: Vector
    """That metric for each on unseen rows, from repeating the search without them."""
    optimism: Vector
    """How many times larger that is than cross-validating the same terms would make it seem."""
    fewest: int
    chosen: int
    """These two are numbers of terms: the least that has the kept columns, and the best."""
    left_out: dict[Field, str]
    """Columns that were not searched, each with an untranslated reason."""
    suspects: list[Field]
    """Columns that were searched though they look worked out from the target."""
    groups: Field | None
    """The column on whose unseen groups it was judged."""
    is_chosen_by_search: bool = True
    """A law is not: it is one of a few, and its constants can be taken at their word."""

    def applied(self, count: int) -> Table:
        """The table with the formula of that many terms. Those of an earlier search go, and the user's are ignored."""
        table = self.parsed.table
        if table.searched:
            table = delete_terms(table, table.searched.added)
        own = {term.expression for term in table.terms}
        terms = sorted(self.terms[:count], key=partial(_place, table))
        table = only_features(set_target(table, self.target), self.parsed.features, terms)
        searched = Searched(
            column_keys(self.target)[0],
            frozenset(terms),
            frozenset({self.target, *terms} - own),
            float(self.optimism[count - 1]),
            self.parsed.reference(self.groups).key if self.groups else None,
        )
        return replace(table, searched=searched if self.is_chosen_by_search else None)


def improve(
    parsed: ParsedTable,
    settings: Settings,
    split: Split | None = None,
    constraints: Constraints | None = None,
    progress: Progress = unwatched,
) -> Improvement:
    """Searches for the terms and the link that predict best. Rows that the split holds out take no part."""
    if not settings.intercept:
        raise InputError(_("The search needs an intercept. Turn it on first."))
    constraints = constraints or Constraints()
    y, targets = _targets(parsed, settings)
    weights = _weights(parsed)
    usable = _usable_rows(parsed, y if weights is None else np.where(weights > 0, y, np.nan), split)
    loss = _loss(parsed, settings, y[usable])
    weight_type = None
    if weights is not None:
        weight_type = infer_weight_type(parsed, usable, weights[usable], y[usable], loss.link)
        if weight_type is WeightType.FREQUENCY and are_counts(weights[usable]) and not isinstance(loss, Binomial):
            usable, weights = usable[sample_cases(weights[usable], _MOST_CASES)], None
    if len(usable) < _FEWEST_ROWS:
        raise _refuse_few_rows(len(usable))
    if not loss.link.is_identity:
        targets = {IDENTITY: targets.get(IDENTITY) or targets[LOGARITHM].parts[0]}
    checked = sampled(usable, _CHECKED_ROWS)
    fields, left_out, suspects = _fields(parsed, checked, y[checked], constraints)
    if len(fields) == 1:  # With its one variable made up, a row would teach nothing. It may be an unknown to read off.
        usable = usable[~np.isnan(fields[0].contents.values[usable])]
    sample = Sample.of(usable, y, fields, time_column(parsed))
    groups = _possible_groups(parsed, fields, sample, y)
    is_named = named_groups(parsed) is not None
    factors = factors_of(parsed, fields, sample.rows)
    if groups and groups.column.field in fields and (is_named or groups.column.is_numeric):
        factors = _as_labels(parsed, factors, groups, sample, constraints, left_out)
    searched = {factor.column for factor in factors}
    left_out |= {each: _why_no_factor(each) for each in fields if each.index not in searched and each not in left_out}
    if not factors:
        raise InputError(_("There is no column to search among."))

    sampled_weights = None if weights is None else weights[sample.rows]
    search = Search(factors, sample.y, sampled_weights, loss, _kept(parsed, factors, constraints), list(targets))
    if sampled_weights is not None and weight_type is WeightType.SAMPLING:
        search = replace(search, weighting_effect=compute_weighting_effect(sampled_weights))
    every_row = np.arange(len(sample.rows))
    findings = search.run(every_row, at_step(progress, 0))
    others = [factor for factor in factors if groups and factor.column != groups.column.field.index]
    if groups and others and _must_be_unseen(search, findings[0], groups, is_named):
        search, sample = replace(search, factors=others, groups=groups), sample.in_groups(groups)
        findings = search.run(every_row, at_step(progress, 0))

    best, errors, optimism = _best(search, findings, sample, progress)
    fewest, chosen = max(1, len(search.kept)), max(1, best.path.size)
    if best is findings[0]:  # The first few of all the columns would be a choice, which their errors do not allow for.
        chosen = _best_size(errors, fewest, chosen)
    unfilled = {call("fill", column): column for column in map(parsed.reference, fields) if len(fields) == 1}
    return Improvement(
        parsed=parsed,
        constraints=constraints,
        target=targets[best.link],
        metric=loss.on_new_rows,
        terms=[substituted(term, unfilled) for term in _as_written(best.path.terms)],
        errors=errors[1:],
        optimism=optimism[1:],
        fewest=fewest,
        chosen=chosen,
        left_out=left_out,
        suspects=suspects,
        groups=sample.groups.column.field if sample.groups else None,
    )


def _best(
    search: Search, findings: list[Finding], sample: Sample, progress: Progress
) -> tuple[Finding, Vector, Vector]:
    """The search's best or, if that is better, every column as it is. With its errors and optimism, by length."""
    errors, optimism = errors_and_optimism(search, findings, sample, progress)
    if not sample.is_series and (plain := search.with_every_column()):
        # Nothing chose its terms, so leaving out each row in turn judges it fairly.
        unchosen = search.errors(plain.left_out[:, sample.is_random], np.flatnonzero(sample.is_random))
        if unchosen[-1] < _WORTH_THE_LENGTH * errors[max(1, findings[0].path.size)]:
            return plain, unchosen, np.ones(len(unchosen))
    return findings[0], errors, optimism


def _possible_groups(parsed: ParsedTable, fields: list[Field], sample: Sample, y: Vector) -> Groups | None:
    """The sample's groups: those that the user named, or those within which a plain fit's errors are alike."""

    @cache
    def errors() -> Vector:
        return plain_errors(fields, sample.rows, sample.y)

    def errors_of(rows: Indices) -> Vector:
        return errors()[sample.rows.searchsorted(rows)]

    if column := named_groups(parsed):
        return named(column, sample.rows, errors_of)
    # The cases of one row of a frequency table have equal errors, so any column would pass for groups among them.
    groups = find_groups(possible_groups(parsed), distinct_rows := np.unique(sample.rows), errors_of, y)
    return named(groups.column, sample.rows, errors_of) if groups and len(distinct_rows) < len(sample.rows) else groups


def _as_labels(
    parsed: ParsedTable,
    factors: list[Factor],
    groups: Groups,
    sample: Sample,
    constraints: Constraints,
    left_out: dict[Field, str],
) -> list[Factor]:
    """Without those of the groups' column, which is no quantity. If the user keeps it, it has categories alone."""
    field = groups.column.field
    others = [factor for factor in factors if factor.column != field.index]
    if parsed.reference(field).key in constraints.kept:
        return [*others, *categories_of(parsed, field, sample.rows)]
    left_out[field] = GROUPS
    return others


def _why_no_factor(field: Field) -> str:
    if len(field.contents.levels) > 1:
        return N_("too many categories")
    return N_("constant or too large")


def _must_be_unseen(search: Search, found: Finding, groups: Groups, is_named: bool) -> bool:
    """Whether to search again on unseen groups: the formula has no term for them, and yet they matter to it.

    Its errors may no longer be alike within them, if it has learnt to recognise each by its other columns.
    """
    size, rows = found.path.size, np.arange(len(search.y))
    if any(factor.column == groups.column.field.index for term in found.path.chosen for factor in term):
        return False
    errors = search.y - found.left_out[size]
    if is_named or groups.are_alike(errors):
        return True
    by_group = search.on_unseen_groups(found, rows, groups).left_out[size]
    by_row, on_groups = search.errors(np.array([found.left_out[size], by_group]), rows)
    return bool(on_groups > _RECOGNISED * by_row)


def _targets(parsed: ParsedTable, settings: Settings) -> tuple[Vector, dict[Link, Node]]:
    """The target in its own units, NaN where it cannot be fitted, and its term under each link that may be tried.

    A logarithm that the user chose stays. One that an earlier search chose must win again.
    """
    given, searched, in_play = checked_target(parsed), parsed.table.searched, parsed.rows_in_play()
    plain = given.parts[0] if is_call(given, *LOGARITHMS) else given
    learner = Learner(parsed, np.flatnonzero(in_play))
    node = learner.number(as_a_test(parsed, plain, settings.loss == "logistic"))
    y = Evaluation(learner.sources).of(node)
    if given != plain and not (searched and given in searched.added and not parsed.table.weighting):
        return np.where(y > 0, y, np.nan), {LOGARITHM: given}
    has_errors = parsed.table.weighting and parsed.table.weighting.are_errors  # They are in the target's own units.
    if has_errors or np.any(y[in_play] <= 0):
        return y, {IDENTITY: plain}
    return y, {IDENTITY: plain, LOGARITHM: call("log", plain)}


def _weights(parsed: ParsedTable) -> Vector | None:
    """Each row's weight, or NaN."""
    if (weighting := checked_weighting(parsed)) is None:
        return None
    learner = Learner(parsed, np.flatnonzero(parsed.rows_in_play()))
    values = weights_from(Evaluation(learner.sources).of(learner.number(weighting.expression)), weighting.are_errors)
    return np.where(np.isfinite(values), values, np.nan)


def _loss(parsed: ParsedTable, settings: Settings, y: Vector) -> Loss:
    loss = loss_for(settings, two_values(y) == (0, 1), parsed.table.weighting)
    if reason := loss.why_unsuitable(y):
        raise InputError(reason)
    return loss


def _refuse_few_rows(row_count: int) -> InputError:
    message = _("A search needs at least {fewest} rows, and there are {count}.")
    return InputError(message.format(fewest=_FEWEST_ROWS, count=row_count))


def _usable_rows(parsed: ParsedTable, y: Vector, split: Split | None) -> Indices:
    """The rows that have a target and are not held out, without copies, which are no further evidence."""
    usable = parsed.rows_in_play() & ~np.isnan(y)
    usable[find_unlabelled_rows(parsed, usable)] = False
    rows = np.flatnonzero(usable & ~split.held_out(parsed.table) if split else usable)
    rows = drop_duplicates(find_duplicates(parsed), rows)
    if len(rows) < 2:
        raise _refuse_few_rows(len(rows))
    if not 1 / _WIDEST_RANGE < np.ptp(y[rows]) < _WIDEST_RANGE:
        raise InputError(_("The target does not vary, or its numbers are too large to square."))
    return rows


def _fields(
    parsed: ParsedTable, rows: Indices, y: Vector, constraints: Constraints
) -> tuple[list[Field], dict[Field, str], list[Field]]:
    """The columns to search among, why each other one that the user allows is left out, and the suspected leaks."""
    fields, left_out = [], {}
    if len(parsed.fields if constraints.among is None else constraints.among) > limits.SEARCHED_COLUMNS:
        raise InputError(
            _("A search can take at most {limit} columns. Use fewer.").format(limit=limits.SEARCHED_COLUMNS)
        )
    found = Usability.of(parsed, parsed.fields, rows, y)
    for field, reason in found.reasons.items():
        key = parsed.reference(field).key
        if key in constraints.barred or (constraints.among is not None and key not in constraints.among):
            continue
        is_asked_for = key in constraints.kept or constraints.among is not None
        is_readable = field.contents.kind is not Kind.TEXT
        if reason and not (is_asked_for and is_readable and reason in (ROW_NUMBER, LEAKAGE, GROUPS)):
            left_out[field] = reason
        else:
            fields.append(field)
    return fields, left_out, [each for each in fields if each in found.suspects or found.reasons[each] == LEAKAGE]


def _kept(parsed: ParsedTable, factors: list[Factor], constraints: Constraints) -> list[Factor]:
    """The simplest factor of each column that the user keeps."""
    simplest = simplest_factors(factors).items()
    return [factor for at, factor in simplest if parsed.table.columns[at].key in constraints.kept][:MOST_TERMS]


def _best_size(errors: Vector, fewest: int, stopped_at: int) -> int:
    """Where the search stopped, unless another length is clearly better. `errors` begins with no terms."""
    best = fewest + int(errors[fewest:].argmin())
    return best if errors[best] < _WORTH_THE_LENGTH * errors[stopped_at] else stopped_at


def _as_written(terms: list[Candidate]) -> list[Node]:
    """Beside x, min(x,40) is the same bend as max(x-40,0), which says more plainly what changes at 40."""
    written = list(map(expression_of, terms))
    in_products = {factor for term in terms if len(term) > 1 for factor in term}
    for at, (factor, *others) in enumerate(terms):
        if not others and factor not in in_products and is_call(factor.expression, "min") and factor.knot is not None:
            column = factor.expression.parts[0]
            if column in written[:at] and bend(column, factor.knot) not in written:
                written[at] = bend(column, factor.knot)
    return written


def _place(table: Table, term: Node) -> tuple[bool, list[int], int]:
    """Each column's terms stand together, the simplest first, and products come last."""
    columns = [table.positions[key] for key in column_keys(term)]
    return len(columns) > 1, sorted(columns), len(list(walk(term)))
