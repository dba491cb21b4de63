"""The parts of a term once it has learned from the training rows, and their values on any rows."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...arrays import Indices, Mask, Vector
from ...i18n import N_, _, titled
from ..names import ColumnName
from ..parse.time_style import TimeStyle
from ..table import Kind
from .expression import Call, Date, Node, Number, is_call, walk
from .operators import OPERATORS, difference

MISSING = N_("missing")
MONTHS = (
    *(N_("Jan"), N_("Feb"), N_("Mar"), N_("Apr"), N_("May"), N_("Jun")),
    *(N_("Jul"), N_("Aug"), N_("Sep"), N_("Oct"), N_("Nov"), N_("Dec")),
)
WEEKDAYS = (N_("Mon"), N_("Tue"), N_("Wed"), N_("Thu"), N_("Fri"), N_("Sat"), N_("Sun"))


@dataclass(frozen=True)
class Variable(Node):
    """A column. Its values are numbers, days since 1970, or positions in `levels`."""

    label: ColumnName
    unit: str
    kind: Kind = Kind.NUMBER
    levels: tuple[str, ...] = ()
    """The categories that the training rows have."""
    decimal: str | None = "."
    time_style: TimeStyle = field(default_factory=TimeStyle)
    codes: tuple[float, ...] = ()
    is_abbreviated: bool = False
    """These say how its cells were written, which new rows may leave in doubt."""

    @property
    def column(self) -> int:
        return self.label.index

    @property
    def name(self) -> str:
        return self.label.short

    @property
    def title(self) -> str:
        return titled(self.name, self.unit)


@dataclass(frozen=True)
class Days(Node):
    """A date as a number."""

    date: Node
    origin: float
    """The first training row's day."""

    @property
    def parts(self) -> tuple[Node, ...]:
        return (self.date,)


@dataclass(frozen=True, eq=False)
class Categories(Node):
    """Its value is a position in `labels`."""

    source: Node
    values: tuple[float, ...]
    """Those of the source that the training rows have, ascending."""
    labels: tuple[str, ...]
    """One for each value, and then one for gaps if they are a category of their own. Untranslated."""
    gap_level: int | None = None
    """The category that a gap counts as."""
    baseline: int = 0
    """The category that has no feature, where one need not."""

    @property
    def parts(self) -> tuple[Node, ...]:
        return (self.source,)

    @property
    def column(self) -> Variable | None:
        """The column, if these are the categories that its cells name."""
        return self.source if isinstance(self.source, Variable) and self.source.kind is Kind.CATEGORY else None

    def label(self, level: int) -> str:
        is_our_word = level >= len(self.values) or is_call(self.source, "month", "weekday")
        return _(self.labels[level]) if is_our_word else self.labels[level]


@dataclass(frozen=True, eq=False)
class Indicator(Node):
    """1 in the rows of one category, and 0 in those of the others."""

    categories: Categories
    level: int

    @property
    def parts(self) -> tuple[Node, ...]:
        return (self.categories,)


@dataclass(frozen=True, eq=False)
class Sources:
    """The values of each variable, by its column in the table that was trained on."""

    values: Mapping[int, Vector]
    bad: Mapping[int, Mask] = field(default_factory=dict)
    """Where a value is NaN though its cell is no gap: it is unreadable, or an unknown category. Nothing fills it."""

    @property
    def height(self) -> int:
        return len(next(iter(self.values.values())))


class Evaluation:
    """The values of terms on some rows. What several features share is worked out once."""

    def __init__(self, sources: Sources, rows: Indices | slice = slice(None)) -> None:
        self._sources = sources
        self._rows = rows
        self._known: dict[int, Vector] = {}

    def of(self, node: Node) -> Vector:
        if not isinstance(node, Variable | Categories):
            return self._compute(node)
        if id(node) not in self._known:
            self._known[id(node)] = self._compute(node)
        return self._known[id(node)]

    def is_bad(self, node: Node) -> Mask:
        """Where any of the node's columns has a bad cell."""
        found = np.zeros((), bool)
        for variable in variables_of([node]):
            if variable.column in self._sources.bad:
                found = found | self._sources.bad[variable.column][self._rows]
        return found

    def causes(self, node: Node, among: Mask | None = None) -> Iterator[tuple[Node, Mask]]:
        """Why a node has no value: each innermost part that has none, and in which rows."""
        lacking = np.isnan(self.of(node))
        if among is not None:
            lacking = lacking & among
        for part in node.parts:
            if lacking.any():
                for cause, rows in self.causes(part, lacking):
                    lacking = lacking & ~rows
                    yield cause, rows
        if lacking.any():
            yield node, lacking

    def _compute(self, node: Node) -> Vector:
        match node:
            case Variable():
                return self._sources.values[node.column][self._rows]
            case Number(value) | Date(value):
                return np.asarray(value)
            case Days(date, origin):
                return self.of(date) - origin
            case Indicator(categories, level):
                levels = self.of(categories)
                return np.where(np.isnan(levels), np.nan, levels == level)
            case Categories():
                return self._levels(node)
        assert isinstance(node, Call)
        with np.errstate(all="ignore"):
            values: Vector = OPERATORS[node.name].compute(*map(self.of, node.arguments))
        if node.name == "fill":
            return np.where(self.is_bad(node), np.nan, values)
        return np.where(np.isinf(values), np.nan, values) if can_fail(node) else values

    def _levels(self, node: Categories) -> Vector:
        levels = values = self.of(node.source)
        if not node.column and node.values:
            known = np.array(node.values)
            nearest = np.searchsorted(known[:-1] / 2 + known[1:] / 2, values)
            levels = np.where(difference(values, known[nearest]) == 0, nearest, np.nan)
        elif not node.column:
            levels = np.full_like(values, np.nan)
        if node.gap_level is None:
            return levels
        return np.where(np.isnan(values) & ~self.is_bad(node), node.gap_level, levels)


def can_fail(node: Node) -> bool:
    """Whether some numbers lie outside its domain. A whole power has a value for all."""
    match node:
        case Call("^", (_, Number(exponent))) if exponent >= 1 and exponent.is_integer():
            return False
    return isinstance(node, Call) and bool(OPERATORS[node.name].why_undefined)


def variables_of(nodes: Iterable[Node]) -> tuple[Variable, ...]:
    found = {part.column: part for node in nodes for part in walk(node) if isinstance(part, Variable)}
    return tuple(found.values())


def needed_variables(node: Node) -> Iterator[Variable]:
    """Those in which a gap leaves the node with no value."""
    if isinstance(node, Variable):
        yield node
    elif not is_call(node, "fill") and not (isinstance(node, Categories) and node.gap_level is not None):
        for part in node.parts:
            yield from needed_variables(part)
