"""Targets that are a yes or a no: which column is one, and which of its values is the yes."""

from ..errors import InputError
from ..i18n import _, listing, shortened
from .class_labels import ClassLabel, find_duplicate_spellings, find_positive_index, parse_code_definitions
from .columns import ParsedTable
from .field import Field
from .parse.categories import position_of
from .table import Kind
from .terms.expression import Call, Node, Number, Reference, Text, call

MOST_CLASSES = 30
"""A column with more categories is not offered as a target."""


class ManyClasses(InputError):
    """The target has more than two categories, and none has been chosen as the yes."""


def classes_of(field: Field) -> tuple[str, ...]:
    """The values that could be the yes: a few categories, or two numbers. Empty for any other column."""
    if field.contents.kind is Kind.CATEGORY:
        return field.contents.levels if len(field.contents.levels) <= MOST_CLASSES else ()
    found = field.contents.only_two if field.contents.kind is Kind.NUMBER else None
    return tuple(f"{value + 0.0:.15g}" for value in found or ())


def infer_positive_class(parsed: ParsedTable, field: Field) -> str | None:
    """Return the default positive class of a binary `field`, or None for any other field.

    The definitions of its codes decide, then its category labels. Otherwise it is the last in sort order, as in R.
    """
    classes = classes_of(field)
    if len(classes) != 2:
        return None
    index = _find_defined_positive_index(parsed, field)
    if index is None and field.contents.kind is Kind.CATEGORY:
        index = find_positive_index([ClassLabel.from_value(value) for value in classes], field.header)
    return classes[1 if index is None else index]


def chosen_yes(parsed: ParsedTable) -> str | None:
    """The value of the target's column that counts as yes, if the target is that column or a test for one value."""
    match parsed.target_term:
        case Reference() if parsed.target:
            return infer_positive_class(parsed, parsed.target)
        case Call("=", (Reference(), Text(label))) if parsed.target:
            at = position_of(label, parsed.target.contents.levels)
            return None if at is None else parsed.target.contents.levels[at]
        case Call("=", (Reference(), Number(value))):
            return f"{value + 0.0:.15g}"
    return None


def as_a_test(parsed: ParsedTable, target: Node, takes_two_numbers: bool) -> Node:
    """The target as a term that is 1 for yes and 0 for no, if it is a column of categories or of two other numbers."""
    if not isinstance(target, Reference):
        return target
    field = parsed.field_of(target.key)
    if field.contents.kind is Kind.CATEGORY:
        _check_spellings(field)
        if yes := infer_positive_class(parsed, field):
            return _test(target, field, yes)
        if len(field.contents.levels) < 2:
            message = _("{name} is the same in every row, so there is nothing to learn. Choose another target.")
            raise InputError(message.format(name=field.name))
        message = _("{name} has {count} categories: {levels}. Choose the one to predict against the rest.")
        raise ManyClasses(
            message.format(name=field.name, count=len(field.contents.levels), levels=listing(field.contents.levels))
        )
    if (takes_two_numbers or _is_binary_by_default(parsed, field)) and (yes := infer_positive_class(parsed, field)):
        return target if (classes_of(field), yes) == (("0", "1"), "1") else _test(target, field, yes)
    return target


def yes_term(parsed: ParsedTable, field: Field, value: str) -> Node:
    """The target for which this value of this column is the yes."""
    classes, column = field.contents.levels or classes_of(field), parsed.reference(field)
    _check_spellings(field)
    if not classes:
        raise InputError(_("{name} has more than two numbers, so none of them can be the yes.").format(name=field.name))
    if (at := position_of(value, classes)) is None:
        message = _("{name} has no value “{value}”. It has: {levels}.")
        raise InputError(message.format(name=field.name, value=shortened(value), levels=listing(classes, 12)))
    is_default = classes[at] == infer_positive_class(parsed, field) and _is_binary_by_default(parsed, field)
    return column if is_default else _test(column, field, classes[at])


def other_number(parsed: ParsedTable, target: Node) -> str:
    """The number that is the no, if the target tests a column of two for the other one."""
    match target:
        case Call("=", (Reference(key), Number(value))) if value in (
            both := parsed.field_of(key).contents.only_two or ()
        ):
            return next(f"{other + 0.0:.15g}" for other in both if other != value)
    return ""


def _is_binary_by_default(parsed: ParsedTable, field: Field) -> bool:
    """Return whether the two values of `field` are classes under any loss.

    Numbers other than 0 and 1 are classes if their definitions name the positive one, unless the user has set the
    column's type to number.
    """
    if field.contents.kind is Kind.CATEGORY or classes_of(field) == ("0", "1"):
        return True
    is_set_to_number = parsed.table.columns[field.index].kind is Kind.NUMBER
    return not is_set_to_number and _find_defined_positive_index(parsed, field) is not None


def _find_defined_positive_index(parsed: ParsedTable, field: Field) -> int | None:
    """Return the index of the class that the file's value labels or the header define as positive, if any."""
    codes = classes_of(field)
    if len(codes) != 2:
        return None
    value_labels = {f"{code:.15g}": label for label, code in parsed.table.columns[field.index].value_labels}
    definitions = value_labels or parse_code_definitions(field.header, codes)
    labels = [ClassLabel.from_definition(code, definitions.get(code, "")) for code in codes]
    return find_positive_index(labels, field.header)


def _check_spellings(field: Field) -> None:
    """Refuse a `field` with two spellings of one answer: with Yes as the positive class, Y would be negative."""
    if spellings := find_duplicate_spellings(field.contents.levels):
        message = _("{name} has one answer in two spellings: {spellings}. Make them the same in the table.")
        raise InputError(message.format(name=field.name, spellings=listing(spellings)))


def _test(column: Reference, field: Field, yes: str) -> Node:
    return call("=", column, Text(yes) if field.contents.kind is Kind.CATEGORY else float(yes))
