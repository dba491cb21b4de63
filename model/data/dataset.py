"""The numbers of a fit: which rows, which features, which target."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import limits
from ..arrays import Indices, Mask, Matrix, Vector, as_slice, in_blocks, sample_of, two_values
from ..errors import InputError
from ..i18n import _, listing, sentences, shortened
from .checks import check_features, checked_target, checked_weighting
from .classes import as_a_test, other_number
from .columns import ParsedTable, parse
from .duplicates import Duplicates, drop_duplicates, find_duplicates
from .field import Field
from .groups import GroupColumn, find_unlabelled_rows, named_groups, possible_groups
from .series import Clock, time_column
from .split import Split
from .table import Kind, Table, Weighting
from .terms.centring import centred
from .terms.expression import Call, Node, Reference, column_keys, is_call, walk
from .terms.features import Feature, LearnedTerm, Target
from .terms.laws import NamedCurve
from .terms.learned import Categories, Evaluation, Sources, Variable, can_fail, variables_of
from .terms.learning import Learner, with_powers
from .terms.notation import name_of
from .terms.operators import LOGARITHMS, OPERATORS
from .terms.writing import Typed
from .weights import Weights, are_counts, check_weights, sample_cases

_HIDDEN_BY_A_TERM = 8
"""Choosing one term can understate the error by about this over n: 2·log of the number of candidates."""


@dataclass(frozen=True, eq=False)
class Undefined:
    """Rows whose values lie outside the domain of a part of a term."""

    part: Call
    rows: Indices

    def __str__(self) -> str:
        return why_undefined(self.part)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Values are kept by column for the whole table, and gathered a block of rows at a time."""

    target: Target
    y: Vector
    """What is fitted."""
    actual: Vector
    """In the target's own units. It differs from `y` if that is a logarithm."""
    terms: tuple[LearnedTerm, ...]
    """All that were asked for, though their features may have been dropped since."""
    features: tuple[Feature, ...]
    sources: Sources
    training: Indices
    held_out: Indices
    with_gaps: Indices
    """Rows with a gap, a bad cell or a weight of 0, and those that are `undefined`."""
    undefined: tuple[Undefined, ...]
    unseen: Indices
    """Held-out rows with a category that no training row has."""
    has_terms: bool
    """Whether the user gave any term that is more than a column."""
    time: Field | None
    """The column that makes the table a series, whether or not it is a feature."""
    optimism: float | None
    """As in `Searched`, if a search chose the terms."""
    weights: Weights | None = None
    weightless: int = 0
    """How many of the rows `with_gaps` only have a weight of 0."""
    group_column: GroupColumn | None = None
    """The one that the user named, or that the search was judged by."""
    possible_groups: tuple[GroupColumn, ...] = ()
    clock: Clock | None = None
    curve: NamedCurve | None = None
    held_out_groups: GroupColumn | None = None
    """The column whose groups are each wholly held out or wholly trained on."""
    holds_out_last_periods: bool = False
    omitted_first: frozenset[str] = frozenset()
    """See `SavedChoices.omitted_features`."""
    duplicates: Duplicates | None = None
    """Of all the table's rows."""

    @cached_property
    def distinct_training_rows(self) -> Indices:
        """The training rows, with only the first of each set of copies."""
        return drop_duplicates(self.duplicates, self.training)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return variables_of(feature.node for feature in self.features)

    @cached_property
    def training_actual(self) -> Vector:
        return self.actual[as_slice(self.training)]

    @property
    def training_y(self) -> Vector:
        return self.y[as_slice(self.training)]

    @cached_property
    def is_yes_or_no(self) -> bool:
        """Whether the target is 0 or 1 in every row that has one."""
        return not (self.target.logarithm or self.curve) and two_values(self.y[as_slice(self.used_rows)]) == (0, 1)

    @property
    def used_rows(self) -> Indices:
        return np.union1d(self.training, self.held_out) if len(self.held_out) else self.training

    @cached_property
    def has_proportions(self) -> bool:
        """Whether a probability is fitted to proportions of successes, and not to single outcomes."""
        return self.target.is_probability and bool(np.any(self.y[as_slice(self.used_rows)] % 1))

    @cached_property
    def has_counted_rows(self) -> bool:
        """Whether each row stands for as many identical, independent cases as its weight says."""
        if self.weights is None or not self.weights.are_frequencies or self.has_proportions:
            return False
        return are_counts(self.weights.values[self.training])

    @property
    def case_count(self) -> int:
        """The sample size N: the number of training rows, or the sum of their frequencies."""
        mean_frequency = self.weights.mean if self.weights and self.weights.are_frequencies else 1
        return max(1, round(len(self.training) * mean_frequency))

    @property
    def is_a_power_law(self) -> bool:
        """Whether the target's logarithm is fitted to that of one column."""
        node, *others = (feature.node for feature in self.features)
        return (
            bool(self.target.logarithm)
            and not others
            and is_call(node, *LOGARITHMS)
            and isinstance(node.parts[0], Variable)
        )

    @property
    def widening(self) -> float:
        """How many times larger a usual row's error is than cross-validation shows, if a search chose the terms.

        One wild prediction can make the `optimism`, so it counts for no more than choosing these terms could hide.
        """
        sample_size = self.case_count * len(self.distinct_training_rows) / len(self.training)
        return min(self.optimism or 1.0, 1 + _HIDDEN_BY_A_TERM * len(self.groups) / sample_size)

    def sample_case_indices(self, rows: Indices, max_count: int) -> Indices:
        """Return at most `max_count` ascending indices into `rows`, each as often as its row has cases."""
        if self.weights and self.has_counted_rows:
            return sample_cases(self.weights.values[rows], max_count)
        return sample_of(len(rows), max_count)

    def weights_among(self, rows: Indices) -> Vector | None:
        return self.weights.among(rows) if self.weights else None

    @cached_property
    def groups(self) -> dict[LearnedTerm, list[int]]:
        """The positions of each term's features."""
        groups: dict[LearnedTerm, list[int]] = {}
        for at, feature in enumerate(self.features):
            groups.setdefault(feature.term, []).append(at)
        return groups

    def columns(self, rows: Indices | slice) -> list[Vector]:
        """Each feature's values in these rows."""
        evaluation = Evaluation(self.sources, rows)
        return [evaluation.of(feature.node) for feature in self.features]

    def x(self, rows: Indices | slice, sources: Sources | None = None) -> Matrix:
        """The features of this table's rows or, with their `sources`, of new ones."""
        return feature_matrix(self.features, sources or self.sources, rows)

    @cached_property
    def fingerprint(self) -> str:
        """Equal only for datasets that train on the same rows, values and terms. Experiment files store it."""
        factors = [factor for term in self.terms for factor in term.factors]
        variables = sorted(variables_of(factors), key=lambda variable: variable.column)
        check = zlib.crc32(self.training.astype(np.int64).data)
        for variable in (None, *variables):
            values = self.sources.values[variable.column] if variable else self.y
            if variable and variable.kind is Kind.DATE:
                values = values - np.floor(np.nanmin(values[self.training]))
            for rows in in_blocks(self.training, 1_000_000):
                check = zlib.crc32(np.ascontiguousarray(values[rows]).data, check)
        if self.weights:
            check = zlib.crc32(self.weights.values[self.training].tobytes() + bytes([self.weights.are_errors]), check)
        if baselines := [each.baseline for each in factors if isinstance(each, Categories) and each.baseline]:
            check = zlib.crc32(repr(baselines).encode(), check)
        if self.has_terms:
            nameless = Typed(lambda variable: f"x{variables.index(variable)}")  # type: ignore[arg-type]
            shapes = [list(map(nameless.write, term.factors)) for term in self.terms]
            check = zlib.crc32(repr((bool(self.target.logarithm), shapes)).encode(), check)
        return f"{len(self.training)}-{check:08x}"

    @cached_property
    def target_fingerprint(self) -> str:
        """Equal for datasets that predict the same values, from whatever terms."""
        return f"{len(self.actual)}-{zlib.crc32(np.ascontiguousarray(self.actual).data):08x}"

    def blocks(self, rows: Indices) -> Iterator[Indices | slice]:
        return blocks_of(rows, len(self.features))


def feature_matrix(features: Sequence[Feature], sources: Sources, rows: Indices | slice) -> Matrix:
    """A row for each of the rows and a column for each feature, in original units."""
    evaluation = Evaluation(sources, rows)
    return np.array([evaluation.of(feature.node) for feature in features]).T


def blocks_of(rows: Indices, features: int) -> Iterator[Indices | slice]:
    return in_blocks(rows, block_size(features))


def block_size(features: int) -> int:
    """How many rows fit the processor's cache."""
    return max(4096, 160_000 // (features + 2))


@dataclass(frozen=True)
class Fingerprints:
    """The two checksums of a dataset by which runs are compared. Taking them reads every value."""

    training: str = ""
    target: str = ""

    @classmethod
    def of(cls, dataset: Dataset) -> Fingerprints:
        return cls(dataset.fingerprint, dataset.target_fingerprint)


def make_dataset(
    parsed: ParsedTable,
    degree: int = 1,
    split: Split | None = None,
    without: Collection[Node] = (),
    intercept: bool = True,
    is_penalised: bool = False,
    as_classes: bool = False,
) -> Dataset:
    """`without` names terms that have the role of a feature but are known to add nothing.

    A fit that `is_penalised` keeps its powers as they are: centring them would change what the penalty falls on.
    Taken `as_classes`, a target of any two numbers is a yes or a no, as one of two categories always is.
    """
    given, weighting = checked_target(parsed), checked_weighting(parsed)
    target, of_weights = as_a_test(parsed, given, as_classes), [weighting.expression] if weighting else []
    check_features(parsed)
    all_terms = with_powers(parsed.feature_terms, degree, parsed)
    limits.check_features(len(all_terms))
    terms = [term for term in all_terms if term not in without]
    usable = parsed.rows_in_play()
    complete = _complete(parsed, [target, *terms, *of_weights], usable)
    complete[find_unlabelled_rows(parsed, complete)] = False
    weightless = _weightless(parsed, weighting, np.flatnonzero(complete)) if weighting else np.arange(0)
    complete[weightless] = False
    training, held_out = _divide(np.flatnonzero(complete), parsed.table, split)

    # Rows outside a term's domain show only once it has been learned, and must then have no say in what it learns.
    origins: dict[Node, float] = {}
    undefined: list[Undefined] = []
    for _attempt in range(2):
        learner = Learner(parsed, training, origins)
        fitted = Target(given, learner.number(target), other_number=other_number(parsed, target))
        weight_nodes = list(map(learner.number, of_weights))
        features: list[Feature] = []
        stand_in = None if intercept else learner.stand_in_for_intercept(terms)
        for term in terms:
            features += learner.features(term, all_terms, has_constant=term != stand_in)
            limits.check_features(len(features))
        learned = tuple(dict.fromkeys(feature.term for feature in features))
        factors = [factor for term in learned for factor in term.factors]
        found = _undefined([fitted.fitted, *factors, *weight_nodes], learner.sources, np.flatnonzero(complete))
        if not found:
            break
        undefined += found
        for entry in found:
            complete[entry.rows] = False
        training, held_out = training[complete[training]], held_out[complete[held_out]]
        if len(training) < 2:
            raise InputError(sentences([_too_few(len(training)), str(found[0])]))

    if not is_penalised:
        features = centred(features, learner.sources, training, has_constant=intercept or stand_in is not None)
    is_unseen = np.zeros(len(held_out), bool)
    for factor in (fitted.fitted, *factors) if len(held_out) else ():
        is_unseen |= np.isnan(Evaluation(learner.sources, held_out).of(factor))
    # A row that only stands in for the held-out ones is neither a whole group nor the last period.
    followed = split if split and split.held_out(parsed.table)[held_out].all() else None
    whole, time = Evaluation(learner.sources), time_column(parsed)
    clock = Clock.of(parsed, [parsed.fields[each.column] for each in variables_of(factors)], time, learner.variable)
    return Dataset(
        target=fitted,
        y=whole.of(fitted.fitted),
        actual=whole.of(fitted.own),
        terms=tuple(dict.fromkeys(feature.term for feature in features)),
        features=tuple(features),
        sources=learner.sources,
        training=training,
        held_out=held_out[~is_unseen],
        with_gaps=np.flatnonzero(usable ^ complete),
        undefined=tuple(undefined),
        unseen=held_out[is_unseen],
        has_terms=not all(isinstance(term, Reference) for term in (given, *parsed.feature_terms)),
        time=time,
        clock=clock,
        optimism=_optimism(parsed, target),
        group_column=named_groups(parsed) or _groups_of_the_search(parsed, target),
        possible_groups=possible_groups(parsed),
        held_out_groups=GroupColumn.of(parsed, parsed.field_of(followed.groups))
        if followed and followed.groups
        else None,
        holds_out_last_periods=bool(followed and followed.by_time),
        omitted_first=parsed.table.saved_choices.omitted_features,
        duplicates=find_duplicates(parsed),
        weightless=len(weightless),
        weights=Weights.learned(weight_nodes[0], weighting, learner.sources, training) if weighting else None,
    )


def has_a_yes_or_a_no(table: Table) -> bool:
    """Whether its target, as the table stands, gets the logistic loss unless another is named."""
    try:
        return make_dataset(parse(table)).is_yes_or_no
    except InputError:
        return False


def _weightless(parsed: ParsedTable, weighting: Weighting, rows: Indices) -> Indices:
    """The rows whose weight is 0, which stay out of the fit and of its degrees of freedom."""
    learner = Learner(parsed, rows)
    node = learner.number(weighting.expression)
    values = Evaluation(learner.sources, rows).of(node)
    check_weights(node, weighting.are_errors, values, rows)
    if (count := np.count_nonzero(values)) < 2:
        raise InputError(_too_few(int(count)))
    return rows[values == 0]


def why_undefined(part: Call) -> str:
    reason = OPERATORS[part.name].why_undefined or OPERATORS["exp"].why_undefined
    return _("{term} has no value: {reason}.").format(term=shortened(name_of(part), 60), reason=_(reason))


def _optimism(parsed: ParsedTable, target: Node) -> float | None:
    """Changing a few of the terms by hand does not undo the search."""
    searched = parsed.table.searched
    if searched is None or searched.target not in column_keys(target):
        return None
    return searched.optimism if 2 * len(searched.terms & set(parsed.feature_terms)) >= len(searched.terms) else None


def _groups_of_the_search(parsed: ParsedTable, target: Node) -> GroupColumn | None:
    table = parsed.table
    if table.grouping or table.searched is None or table.searched.groups not in table.positions:
        return None
    field = parsed.field_of(table.searched.groups)
    return None if _optimism(parsed, target) is None or field.index in parsed.used else GroupColumn.of(parsed, field)


def _complete(parsed: ParsedTable, terms: list[Node], usable: Mask) -> Mask:
    """The rows with no bad cell in a column that is used, and no gap but those that are filled."""
    complete = usable.copy()
    needed = dict.fromkeys(key for term in terms for key in column_keys(term, into_fills=False))
    for key in {key for term in terms for key in column_keys(term)}:
        contents = parsed.field_of(key).contents
        complete[contents.unusable if key in needed else contents.bad] = False
    if (count := int(np.count_nonzero(complete))) < 2:
        message = _too_few(count)
        if gappy := [field.name for field in map(parsed.field_of, needed) if field.contents.count < usable.sum()]:
            message += " " + _("Fill the gaps in {names}, or ignore those columns.").format(names=listing(gappy))
        raise InputError(message)
    return complete


def _undefined(nodes: list[Node], sources: Sources, rows: Indices) -> list[Undefined]:
    risky = [node for node in nodes if any(map(can_fail, walk(node)))]
    found: dict[int, tuple[Call, list[Indices]]] = {}
    for block in in_blocks(rows, 65_536) if risky else ():
        evaluation = Evaluation(sources, block)
        for node in risky:
            for part, lacking in evaluation.causes(node):
                if isinstance(part, Call):
                    at = np.flatnonzero(lacking)
                    found.setdefault(id(part), (part, []))[1].append(
                        block.start + at if isinstance(block, slice) else block[at]
                    )
    return [Undefined(part, np.unique(np.concatenate(places))) for part, places in found.values()]


def _too_few(count: int) -> str:
    return _("A fit needs at least two complete rows, and there are {count}.").format(count=count)


def _divide(rows: Indices, table: Table, split: Split | None) -> tuple[Indices, Indices]:
    """The complete rows, as those for training and those held out."""
    if split is None:
        return rows, rows[:0]
    held = split.held_out(table)[rows]
    if not held.any():  # All the held-out rows have gaps or are left out, so one other has to stand in.
        held[split.seed % len(rows)] = True
    if np.count_nonzero(~held) < 2:
        raise InputError(_("Validation would leave fewer than two rows to train on. Hold out fewer rows."))
    return rows[~held], rows[held]
