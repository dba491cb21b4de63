"""What the terms come to: the features that are trained, and the target."""

from dataclasses import dataclass
from functools import cached_property, partial, reduce

from ...i18n import _, titled
from .expression import Call, Node, Number, call, is_call
from .learned import Categories, Days, Indicator, Variable, variables_of
from .links import IDENTITY, Link, Logarithm
from .notation import name_of
from .operators import LOGARITHMS, Binding
from .writing import Typed, quoted


@dataclass(frozen=True, eq=False)
class LearnedTerm:
    """One feature or, with categories in it, several."""

    expression: Node
    """As the user gave it."""
    factors: tuple[Node, ...]
    baselines: tuple[Categories, ...] = ()
    """The factors whose first category has no feature."""
    centred: tuple[Node, ...] = ()
    """Such as year − 2010, where that stands in for year so that its powers keep their digits."""

    @property
    def name(self) -> str:
        return " × ".join(name_of(factor, Binding.PRODUCT) for factor in self.factors)

    @property
    def stored_key(self) -> str:
        """The same in every language."""
        return Typed(lambda variable: _name(variable, False)).write(reduce(partial(call, "*"), self.factors))

    @property
    def is_season(self) -> bool:
        return is_call(self.expression, "month", "weekday")

    @property
    def has_categories(self) -> bool:
        return any(isinstance(factor, Categories) for factor in self.factors)


@dataclass(frozen=True, eq=False)
class Feature:
    term: LearnedTerm
    node: Node

    @property
    def name(self) -> str:
        """For people."""
        return name_of(self.node)

    @property
    def factor(self) -> str:
        """The name, as it stands after a coefficient."""
        return name_of(self.node, Binding.PRODUCT)

    @property
    def key(self) -> str:
        """For programs: the header as written, then ^2 or =north; or else as a term is typed."""
        return _key(self.node, is_translated=True)

    @property
    def stored_key(self) -> str:
        """The same in every language."""
        return _key(self.node, is_translated=False)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return variables_of([self.node])

    @property
    def is_plain(self) -> bool:
        """Whether it is a column of numbers or dates, as it is or with its gaps filled."""
        node = self.node.date if isinstance(self.node, Days) else self.node
        return isinstance(node.parts[0] if is_call(node, "fill") else node, Variable)


@dataclass(frozen=True, eq=False)
class Target:
    expression: Node
    """As the user gave it."""
    fitted: Node
    is_probability: bool = False
    """Whether what is predicted is the probability that it is 1."""
    other_number: str = ""
    """Where a column of two numbers is tested for one of them."""

    @property
    def classes(self) -> tuple[str, str]:
        """What a 0 and a 1 stand for, if those are its values."""
        match self.fitted:
            case Indicator(categories, level):
                yes, others = categories.label(level), len(categories.labels) - 1
                return categories.label(1 - level) if others == 1 else _("not {value}").format(value=yes), yes
            case Call("=", (Variable(), Number(value))):
                return self.other_number or _("not {value}").format(value=f"{value:.15g}"), f"{value:.15g}"
        return ("0", "1") if isinstance(self.fitted, Variable) else (_("no"), _("yes"))

    @property
    def subject(self) -> Node:
        """What has those classes: a column that is tested for one value, or else the target itself."""
        match self.fitted:
            case Indicator(Categories(source)) | Call("=", (Variable() as source, Number())):
                return source
        return self.own

    @property
    def event(self) -> str:
        """What a probability is of, such as churn = yes."""
        if isinstance(self.subject, Variable):
            return f"{self.subject.name} = {self.classes[1]}"
        return name_of(self.own).removeprefix("[").removesuffix("]")

    @property
    def logarithm(self) -> str:
        """Which one is fitted: log, log10 or log2. Empty if none is."""
        return self.fitted.name if isinstance(self.fitted, Call) and self.fitted.name in LOGARITHMS else ""

    @property
    def link(self) -> Link:
        """From what is fitted back to the target's own units."""
        return Logarithm(name=self.logarithm) if self.logarithm else IDENTITY

    @property
    def own(self) -> Node:
        """What is predicted. A logarithm is only a way of fitting it."""
        return self.fitted.parts[0] if self.logarithm else self.fitted

    @property
    def name(self) -> str:
        return f"P({self.event})" if self.is_probability else name_of(self.own)

    @property
    def fitted_name(self) -> str:
        return name_of(self.fitted)

    @property
    def key(self) -> str:
        return _key(self.subject if self.is_probability else self.own, is_translated=True)

    @property
    def unit(self) -> str:
        return self.own.unit if isinstance(self.own, Variable) and not self.is_probability else ""

    @property
    def title(self) -> str:
        return titled(self.name, self.unit)

    @property
    def fitted_title(self) -> str:
        return self.fitted_name if self.logarithm else self.title

    @property
    def prediction_title(self) -> str:
        """The header of a column of predictions."""
        if self.is_probability:
            return _("Probability of {event}").format(event=self.event)
        return _("Predicted {name}").format(name=self.title)


def _key(node: Node, is_translated: bool) -> str:
    def header(variable: Variable) -> str:
        return variable.label.header if is_translated else variable.label.untranslated

    match node:
        case (Variable() as variable) | Days(Variable() as variable):
            return header(variable)
        case Call("^", ((Variable() as variable) | Days(Variable() as variable), Number(power))):
            return f"{header(variable)}^{power:.15g}"
        case Indicator(categories, level) if categories.column:
            return f"{header(categories.column)}={categories.labels[level]}"
    return Typed(lambda variable: _name(variable, is_translated)).write(node)


def _name(variable: Node, is_translated: bool) -> str:
    assert isinstance(variable, Variable)
    label = variable.label
    return quoted(label.without_unit or (label.header if is_translated else label.untranslated))
