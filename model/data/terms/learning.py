"""From terms to features. Categories, medians and the first date come from the training rows alone."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import partial, reduce
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from ... import limits
from ...arrays import Indices, Mask, Vector
from ...errors import InputError
from ...i18n import N_, _, listing, shortened
from ..field import Field
from ..parse.categories import position_of
from ..table import Kind
from .expression import Call, Date, Node, Reference, Text, call, is_call
from .features import Feature, LearnedTerm
from .kinds import Yield, yield_of
from .learned import (
    MISSING,
    MONTHS,
    WEEKDAYS,
    Categories,
    Days,
    Evaluation,
    Indicator,
    Sources,
    Variable,
)
from .notation import name_of
from .operators import COMPARISONS, difference

if TYPE_CHECKING:
    from ..columns import ParsedTable


class Learner:
    def __init__(self, parsed: ParsedTable, training: Indices, origins: dict[Node, float] | None = None) -> None:
        """`origins` holds the first days that an earlier learner found, and is added to."""
        self._parsed = parsed
        self._training = training
        self._origins = {} if origins is None else origins
        self._values: dict[int, Vector] = {}
        self._bad: dict[int, Mask] = {}
        self._known: dict[Node, Node] = {}
        self._known_categories: dict[Node, Categories] = {}
        self.sources = Sources(self._values, self._bad)

    def stand_in_for_intercept(self, terms: list[Node]) -> Node | None:
        """The first term of categories alone that has the fewest factors. With every category, it sums to 1."""
        of_categories = (term for term in terms if all(map(self._is_category, self.factors(term))))
        return min(of_categories, key=lambda term: len(self.factors(term)), default=None)

    def features(self, expression: Node, all_terms: Collection[Node], has_constant: bool = True) -> list[Feature]:
        """The features of a term. Categories have a baseline only if the rest of their product is a term too.

        For categories alone, that is the constant: the intercept, or another term that stands in for it.
        """
        factors, learned = self.factors(expression), self.learned_factors(expression)
        choices: list[list[Node]] = []
        baselines = []
        for at, factor in enumerate(learned):
            if not isinstance(factor, Categories):
                choices.append([factor])
                continue
            rest = Counter(factors[:at] + factors[at + 1 :])
            has_baseline = any(Counter(self.factors(term)) == rest for term in all_terms) if rest else has_constant
            has_baseline = has_baseline and len(factor.labels) > 1  # A lone one will be dropped, with the reason.
            choices.append(
                [
                    Indicator(factor, level)
                    for level in range(len(factor.labels))
                    if not (has_baseline and level == factor.baseline)
                ]
            )
            if has_baseline:
                baselines.append(factor)
        limits.check_features(math.prod(map(len, choices)))
        term = LearnedTerm(expression, learned, tuple(baselines))
        features = [Feature(term, reduce(partial(call, "*"), chosen)) for chosen in product(*choices)]
        is_every_group = not baselines and all(isinstance(factor, Categories) for factor in learned)
        return features[1:] if is_every_group and has_constant and len(features) > 1 else features

    def learned_factors(self, expression: Node) -> tuple[Node, ...]:
        self._yield_of(expression)
        factors = self.factors(expression)
        return tuple(self.categories(each) if self._is_category(each) else self.number(each) for each in factors)

    def factors(self, expression: Node) -> list[Node]:
        """The factors of a product, however it is bracketed."""
        if is_call(expression, "*"):
            return [factor for part in expression.parts for factor in self.factors(part)]
        if is_call(expression, "/") and self._yield_of(expression) is Yield.INTERACTION:
            return [*self.factors(expression.parts[0]), call("/", 1, expression.parts[1])]
        return [expression]

    def number(self, expression: Node) -> Node:
        node = self._node(expression)
        if self._yield_of(expression) is not Yield.DATES:
            return node
        if expression not in self._origins:
            self._origins[expression] = float(np.floor(self._seen(node).min()))
        return Days(node, self._origins[expression])

    def categories(self, expression: Node) -> Categories:
        if expression not in self._known_categories:
            self._known_categories[expression] = self._with_baseline(self._learn_categories(expression))
        return self._known_categories[expression]

    def _yield_of(self, expression: Node) -> Yield:
        return yield_of(expression, self._parsed.kind_of)

    def _is_category(self, expression: Node) -> bool:
        return self._yield_of(expression) is Yield.CATEGORIES

    def _node(self, expression: Node) -> Node:
        if expression not in self._known:
            self._known[expression] = self._learn(expression)
        return self._known[expression]

    def _learn(self, expression: Node) -> Node:
        match expression:
            case Reference(key):
                return self.variable(self._parsed.field_of(key))
            case Call("fill", (gappy,)):
                node = self._node(gappy)
                median = float(np.median(self._seen(node)))
                return call("fill", node, Date(math.floor(median)) if self._yield_of(gappy) is Yield.DATES else median)
            case Call("=" | "!=" as sign, (tested, Text(label))):
                indicator = self._indicator(self.categories(tested), label)
                return indicator if sign == "=" else call("=", indicator, 0)
            case Call(name, arguments):
                are_dates = all(self._yield_of(argument) is Yield.DATES for argument in arguments)
                takes_dates = are_dates and name in (*COMPARISONS, "-", "month", "weekday")
                return call(name, *map(self._node if takes_dates else self.number, arguments))
        return expression

    def _learn_categories(self, expression: Node) -> Categories:
        if is_call(expression, "fill"):
            return self._with_gaps(self.categories(expression.parts[0]))
        if is_call(expression, "category"):
            expression = expression.parts[0]
            if self._is_category(expression):
                return self.categories(expression)
        source = self._node(expression)
        if isinstance(source, Variable) and source.kind is Kind.CATEGORY:
            return Categories(source, tuple(map(float, range(len(source.levels)))), source.levels)
        values = np.unique(self._seen(source))
        values = values[np.append(True, difference(values[1:], values[:-1]) != 0)]
        if len(values) > limits.FEATURES:
            message = _("{name} has {count:,} different values, too many to be categories.")
            raise InputError(message.format(name=name_of(source), count=len(values)))
        if is_call(source, "month", "weekday"):
            labels = [(MONTHS if is_call(source, "month") else WEEKDAYS)[int(value) - 1] for value in values]
        else:
            labels = [f"{value + 0.0:.15g}" for value in values]
        return Categories(source, tuple(values.tolist()), tuple(labels))

    def _with_baseline(self, categories: Categories) -> Categories:
        """The user's choice, for as long as the training rows have that category."""
        if not isinstance(categories.source, Variable):
            return categories
        chosen = self._parsed.table.columns[categories.source.column].baseline
        level = position_of(chosen, categories.labels) if chosen else None
        return replace(categories, baseline=level) if level and level != categories.baseline else categories

    def _with_gaps(self, categories: Categories) -> Categories:
        """Give gaps a category: their own or, if no training row has one to learn from, the commonest."""
        if categories.gap_level is not None:
            return categories
        levels = Evaluation(self.sources, self._training).of(categories)
        if not np.isnan(levels).any():
            return replace(categories, gap_level=int(np.bincount(levels.astype(np.intp)).argmax()))
        label = N_("(empty)") if MISSING in map(str.casefold, categories.labels) else MISSING
        return replace(categories, labels=(*categories.labels, label), gap_level=len(categories.labels))

    def _indicator(self, categories: Categories, label: str) -> Indicator:
        level = position_of(label, categories.labels)
        if level is None and not categories.column:  # A month may be given by its number.
            level = position_of(label, [f"{value:g}" for value in categories.values])
        if level is None:
            message = _("No training row has the category “{text}” of {name}. They have: {levels}.")
            raise InputError(
                message.format(text=shortened(label), name=name_of(categories), levels=listing(categories.labels, 12))
            )
        return Indicator(categories, level)

    def _seen(self, node: Node) -> Vector:
        """Its values in the training rows that have one."""
        values = np.atleast_1d(Evaluation(self.sources, self._training).of(node))
        values = values[np.isfinite(values)]
        if not len(values):
            raise InputError(_("{name} has no value in any training row.").format(name=name_of(node)))
        return values

    def variable(self, field: Field) -> Variable:
        contents, values, table = field.contents, field.contents.values, self._parsed.table
        levels = contents.levels
        if contents.kind is Kind.CATEGORY:
            positions = np.fmax(values + 1, 0).astype(np.intp)  # A gap is 0.
            seen = np.flatnonzero(np.bincount(positions[self._training], minlength=1)[1:])
            if len(seen) < len(levels):
                codes = np.full(len(levels) + 1, np.nan)
                codes[seen + 1] = np.arange(len(seen))
                levels, values = tuple(levels[code] for code in seen), codes[positions]
        self._values[field.index] = values
        if values is not contents.values or len(contents.bad):
            self._bad[field.index] = np.isnan(values) & ~contents.gaps
        decimal: str | None = contents.decimal
        is_assumed = decimal == "." and table.dialect.separator != "," and table.value_format.decimal is None
        if is_assumed and not np.any(values[self._training[:1000]] % 1 > 0):
            decimal = None  # Whole numbers show no mark, and such a file may have either.
        unit = field.unit if contents.kind is Kind.NUMBER else ""
        return Variable(
            field.label,
            unit,
            contents.kind,
            levels,
            decimal,
            contents.time_style,
            contents.codes,
            contents.is_abbreviated,
        )


def with_powers(terms: list[Node], degree: int, parsed: ParsedTable) -> list[Node]:
    """Each column of numbers or dates is followed by its powers. No term is listed twice."""
    expanded: list[Node] = []
    for term in terms:
        expanded.append(term)
        column = term.parts[0] if is_call(term, "fill") else term
        if isinstance(column, Reference) and parsed.kind_of(column.key) is not Kind.CATEGORY:
            expanded += (call("^", term, power) for power in range(2, degree + 1))
    return list(dict.fromkeys(expanded))
