"""Whether a table has what a fit needs."""

from dataclasses import replace

from ..errors import InputError
from ..i18n import _, listing
from .columns import ParsedTable
from .orientation import is_turned_round
from .questions import check_has_year, check_readable
from .table import Kind, Role, Weighting
from .terms.checking import check_kinds
from .terms.expression import Call, Node, Reference, call, column_keys, is_call, walk
from .terms.kinds import Yield, yield_of
from .terms.operators import LOGARITHMS
from .terms.writing import write_term


def checked_target(parsed: ParsedTable) -> Node:
    """The target's term, once the table is known to have one that can be fitted."""
    target, fields = parsed.target, parsed.features
    if not parsed.data_rows:
        raise InputError(_("The table has no rows of data. Type or paste some, or open a file."))
    if parsed.why_no_subset:
        raise InputError(parsed.why_no_subset)
    if is_turned_round(parsed) and not any(column.role for column in parsed.table.columns):
        raise InputError(_("Each row of this table is a variable, and the years or dates run across."))
    if target is None and sum(field.contents.kind is Kind.NUMBER for field in fields) > 1:
        raise InputError(_("No column is the target. Choose the one to predict."))
    if target is None or parsed.target_term is None:
        raise InputError(_("No column holds numbers to predict. A feature and a target are needed."))
    if isinstance(parsed.target_term, Reference) and not target.can_be(target.role):
        raise InputError(unfit_for(Role.TARGET, target.name))
    check_kinds(parsed.target_term, parsed)
    check_target(parsed.target_term, parsed)
    for key in column_keys(parsed.target_term):
        check_readable(parsed.field_of(key), parsed.table.value_format)
    return parsed.target_term


def check_features(parsed: ParsedTable) -> None:
    for field in parsed.used.values() if parsed.feature_terms else parsed.fields:
        check_has_year(field)
    if not parsed.feature_terms:
        message = _(
            "A feature and a target are needed, and only {name} is in use. Add a column, or make one a feature."
        )
        unused = parsed.ignored_columns
        more = " " + _("Ignored columns: {names}.").format(names=listing(unused)) if unused else ""
        raise InputError(message.format(name=parsed.target and parsed.target.name) + more)
    for field in parsed.features:
        if not field.can_be(field.role):
            raise InputError(unfit_for(field.role, field.name))
    for term in parsed.feature_terms:
        check_kinds(term, parsed)
    for field in parsed.used.values():
        check_readable(field, parsed.table.value_format)


def check_target(term: Node, parsed: ParsedTable) -> None:
    given = yield_of(term, parsed.kind_of)
    if not (given is Yield.NUMBERS or (given is Yield.CATEGORIES and isinstance(term, Reference))):
        raise InputError(unfit_for(Role.TARGET, write_term(term, parsed)))
    if any(is_call(part, "fill") for part in walk(term)):
        raise InputError(
            _("The target's gaps cannot be filled: the formula would learn from values that were made up.")
        )


def checked_weighting(parsed: ParsedTable) -> Weighting | None:
    """Measurement errors are in the target's own units. The error of its logarithm is σ / y, for the natural one."""
    weighting, target = parsed.table.weighting, parsed.target_term
    if weighting is None:
        return None
    check_kinds(weighting.expression, parsed)
    if yield_of(weighting.expression, parsed.kind_of) is not Yield.NUMBERS:
        message = _("{name} does not hold numbers, so it cannot weight the rows.")
        raise InputError(message.format(name=write_term(weighting.expression, parsed)))
    if not (weighting.are_errors and isinstance(target, Call) and target.name in LOGARITHMS):
        return weighting
    share = call("/", weighting.expression, target.parts[0])
    if target.name != "log":
        share = call("/", share, call("log", LOGARITHMS[target.name]))
    return replace(weighting, expression=share)


def unfit_for(role: Role, name: str) -> str:
    if role is Role.TARGET:
        return _("{name} holds neither numbers nor a few categories, so it cannot be the target.").format(name=name)
    message = _("{name} is free text. To use its many different values as a feature, set its type to category.")
    return message.format(name=name)
