"""Setting the target and the features from their texts, all at once."""

import numpy as np

from ...errors import InputError
from ...i18n import _, listing, shortened
from ..columns import ParsedTable, parse
from ..edits import order_features, set_roles
from ..field import Field
from ..parse.categories import position_of
from ..table import Role, Table
from .edits import set_target, use_terms
from .expression import Node, Reference, column_keys
from .writing import write_term
lazy from .reading import read_term


def with_terms(parsed: ParsedTable, target: str | None, features: list[str] | None) -> ParsedTable:
    """The table with this target and these features. What is None stays as the table has it."""
    table = parsed.table
    chosen = list(dict.fromkeys(read_term(text, parsed) for text in features or ()))
    used = {table.positions[key] for term in chosen for key in column_keys(term)}
    if chosen:
        # If the target itself is among them, another is found as it would be in a new table.
        table = set_roles(table, {field.index: None for field in parsed.features} | dict.fromkeys(used, Role.FEATURE))
    if target:
        expression = read_term(target, parsed)
        field = parsed.field_of(column_keys(expression)[0])
        if field.index in used:
            cause = _("{name} cannot be both the target and a feature.").format(name=field.name)
            term = next(term for term in chosen if parsed.reference(field).key in column_keys(term))
            in_term = _("In {term}: {cause}").format(term=shortened(write_term(term, parsed), 80), cause=cause)
            raise InputError(cause if isinstance(term, Reference) else in_term)
        table = set_target(table, expression)
    if table is not parsed.table:
        parsed = parse(table, parsed)
    if not chosen:
        return parsed
    table = set_roles(parsed.table, {parsed.target.index: Role.TARGET}) if parsed.target else parsed.table
    return parse(only_features(table, parsed.features, chosen), parsed)


def read_baseline(text: str, parsed: ParsedTable) -> tuple[object, str]:
    """The column's key and the category, from COL=VALUE. Either may have an equals sign of its own."""
    splits = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "="]
    if not splits:
        raise InputError(_("Write a baseline as column=category."))
    name, value = next((each for each in splits if parsed.named(each[0])), splits[0])
    field = parsed.find(name)
    levels = field.contents.levels or [f"{each + 0.0:.15g}" for each in np.unique(field.contents.values).tolist()]
    if position_of(value, levels) is None:
        message = _("No training row has the category “{text}” of {name}. They have: {levels}.")
        raise InputError(message.format(text=shortened(value), name=field.name, levels=listing(levels, 12)))
    kept = np.delete(field.contents.values, parsed.filtered_out)
    if field.contents.levels and position_of(value, levels) not in kept:
        raise InputError(
            _("No row with {name} = {text} meets the condition.").format(name=field.name, text=shortened(value))
        )
    return parsed.reference(field).key, value


def only_features(table: Table, columns_in_use: list[Field], chosen: list[Node]) -> Table:
    """Make the chosen terms the features, in this order. The others are ignored, and not deleted."""
    others = [
        *(Reference(table.columns[field.index].key) for field in columns_in_use),
        *(term.expression for term in table.terms if term.role is Role.FEATURE),
    ]
    table = use_terms(use_terms(table, others, Role.IGNORED), chosen)
    places: dict[Node, int] = {Reference(key): at for key, at in table.positions.items()}
    places |= {term.expression: at for at, term in enumerate(table.terms, table.width)}
    return order_features(table, [places[term] for term in chosen])
