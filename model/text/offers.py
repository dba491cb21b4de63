"""Changes that a table seems to need before it is fitted."""

from dataclasses import replace
from functools import partial

from ..data import edits
from ..data.classes import ManyClasses, chosen_yes, classes_of, yes_term
from ..data.columns import ParsedTable
from ..data.orientation import has_names_in_first_row, has_periods_across, is_turned_round
from ..data.questions import AmbiguousFormatError
from ..data.region import Region
from ..data.replicates import replicates_of_the_target, stacked
from ..data.table import Kind, Role
from ..data.terms.edits import set_target
from ..errors import InputError
from ..i18n import _, listing, shortened
from ..pipeline import Prepared
from ..results.classification import is_classifier
from .verdict import Finding, Remedy

ANSWERING = ("transpose", "yes_or_no")
"""The offers that may be the way out of a refusal."""
MOST_ANSWERS = 3
"""Any other category is chosen in the settings."""


def offer(parsed: ParsedTable) -> Finding | None:
    if has_names_in_first_row(parsed):
        remedy = Remedy(_("Use it as the header"), edit=edits.promote_first_row)
        return Finding("header", _("The first row looks like the columns' names."), remedy)
    if has_periods_across(parsed) and not any(column.role is Role.TARGET for column in parsed.table.columns):
        remedy = Remedy(_("Turn the table round"), edit=edits.transpose)
        return Finding("transpose", _("The years or dates run across."), remedy)
    if fields := replicates_of_the_target(parsed):
        text = _("{names} look like repeated readings.").format(names=listing(field.name for field in fields))
        columns = Region.of(parsed.table, columns=[field.index for field in fields])
        return Finding("replicates", text, Remedy(_("Give each a row"), edit=partial(stacked, columns)))
    return _yes_or_no(parsed)


def _yes_or_no(parsed: ParsedTable) -> Finding | None:
    """A last column of two categories is as likely meant as the last column of numbers, which is the default."""
    last = next((field for field in reversed(parsed.fields) if field.contents.count), None)
    if (
        last is None
        or last is parsed.target
        or last.contents.kind is not Kind.CATEGORY
        or len(last.contents.levels) != 2
    ):
        return None
    if any(column.role is Role.TARGET for column in parsed.table.columns) or parsed.table.columns[last.index].role:
        return None
    text = _("The last column, {name}, is {first} or {second}.")
    first, second = (shortened(level, 16) for level in last.contents.levels)
    remedy = Remedy(
        _("Predict {name}").format(name=shortened(last.name, 16)),
        edit=partial(set_target, expression=parsed.reference(last)),
    )
    return Finding("yes_or_no", text.format(name=shortened(last.name, 24), first=first, second=second), remedy)


def possible_yeses(prepared: Prepared) -> tuple[str, ...]:
    """The values of the target's column, if one of them is the yes or has yet to be chosen as that."""
    parsed, problem = prepared.parsed, prepared.problem
    is_chosen = problem is not None and is_classifier(problem) and chosen_yes(parsed) is not None
    return (
        classes_of(parsed.target) if parsed.target and (is_chosen or isinstance(prepared.refusal, ManyClasses)) else ()
    )


def answers_to(refusal: InputError | None, parsed: ParsedTable) -> list[Remedy]:
    if isinstance(refusal, AmbiguousFormatError):
        return [Remedy(label, edit=partial(replace, value_format=answer)) for label, answer in refusal.answers.items()]
    if isinstance(refusal, ManyClasses) and parsed.target:
        return [
            Remedy(
                _("{value} against the rest").format(value=shortened(value, 16)),
                edit=partial(set_target, expression=yes_term(parsed, parsed.target, value)),
            )
            for value in parsed.target.contents.levels[:MOST_ANSWERS]
        ]
    offered = offer(parsed)
    if offered is None or offered.remedy is None or offered.key not in ANSWERING:
        return []
    if parsed.target is None or not is_turned_round(parsed):
        return [offered.remedy]
    as_it_is = partial(edits.set_roles, roles={parsed.target.index: Role.TARGET})
    return [offered.remedy, Remedy(_("Keep it as it is"), edit=as_it_is)]
