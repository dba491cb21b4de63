"""A formula as a list of its terms, in which each term with categories can be folded to one line."""

from collections.abc import Collection
from dataclasses import dataclass

from ..data.terms.expression import Node
from ..i18n import _, ngettext, number
from ..results.formula import Formula


@dataclass(frozen=True)
class TermLine:
    coefficient: str
    name: str
    folds: Node | None = None
    """The term that a click on this line folds or unfolds."""


def heading(formula: Formula) -> str:
    return formula.equation(_("the sum of these terms"))


def coefficient_of(formula: Formula, features: list[int]) -> str:
    """That of a term, in brief. With categories it is the range of theirs."""
    slopes = formula.slopes[features]
    return number(slopes[0]) if len(features) == 1 else f"{number(slopes.min(), 3)} … {number(slopes.max(), 3)}"


def term_lines(formula: Formula, unfolded: Collection[Node] = ()) -> list[TermLine]:
    sizes = ["−" + size[1:] if size.startswith("-") else "+" + size for size in formula.rounded()]
    lines = []
    for term, features in formula.problem.dataset.groups.items():
        if formula.problem.settings.lasso and formula.coefficients.any() and not formula.slopes[features].any():
            continue
        if len(features) > 1:
            is_open = term.expression in unfolded
            count = len(features) + (len(term.baselines) == 1)
            name = ngettext("{name}, {count} category", "{name}, {count} categories", count)
            name = ("▾ " if is_open else "▸ ") + name.format(name=term.name, count=count)
            lines.append(TermLine("" if is_open else coefficient_of(formula, features), name, term.expression))
        if len(features) == 1 or term.expression in unfolded:
            lines += (TermLine(sizes[at], f"× {formula.features[at].factor}") for at in features)
    if formula.has_intercept:
        lines.append(TermLine(sizes[-1], _("Intercept")))
    return lines
