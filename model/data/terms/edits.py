"""Edits of a table's terms. As with its cells, each returns a new table."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from ... import limits
from ..edits import set_roles
from ..region import Gone
from ..table import Role, Table, Term
from .expression import Node, Reference, call, column_keys, substituted


def use_terms(table: Table, expressions: Iterable[Node], role: Role = Role.FEATURE) -> Table:
    """Give each a role, and add those that the table lacks. A lone column is given the role itself."""
    terms = {term.expression: term for term in table.terms}
    roles: dict[int, Role | None] = {}
    for expression in expressions:
        columns = _columns_of(table, expression)
        if isinstance(expression, Reference):
            roles[columns[0]] = role
        else:
            terms[expression] = replace(terms.get(expression, Term(expression)), role=role)
    limits.check_terms(len(terms))
    return set_roles(replace(table, terms=tuple(terms.values())), roles)


def set_target(table: Table, expression: Node) -> Table:
    """Make a column or a term the target. Its first column gets the role too, which keeps it out of the features."""
    kept = tuple(term for term in table.terms if term.role is not Role.TARGET)
    table = set_roles(replace(table, terms=kept), {_columns_of(table, expression)[0]: Role.TARGET})
    return table if isinstance(expression, Reference) else use_terms(table, [expression], Role.TARGET)


def set_condition(table: Table, condition: Node | None) -> Table:
    if condition:
        _columns_of(table, condition)
    return replace(table, condition=condition)


def delete_terms(table: Table, expressions: Collection[Node]) -> Table:
    return replace(table, terms=tuple(term for term in table.terms if term.expression not in expressions))


def rewrite_term(table: Table, old: Node, new: Node) -> Table:
    """The new term takes the old one's role and place."""
    term = next((term for term in table.terms if term.expression == old), None)
    if term is None:
        raise Gone
    if term.role is Role.TARGET:
        return set_target(table, new)
    if isinstance(new, Reference):
        return use_terms(delete_terms(table, [old]), [new], term.role)
    _columns_of(table, new)
    return _with_terms(table, (replace(each, expression=new) if each is term else each for each in table.terms))


def fill_gaps(table: Table, column: Reference, is_feature: bool) -> Table:
    """Wherever the column is used to predict, it is used with its gaps filled."""
    filled = call("fill", column)
    terms = (
        term if term.role is Role.TARGET else replace(term, expression=substituted(term.expression, {column: filled}))
        for term in table.terms
    )
    table = _with_terms(table, terms)
    return use_terms(use_terms(table, [column], Role.IGNORED), [filled]) if is_feature else table


def ignore_everywhere(table: Table, *keys: object) -> Table:
    """Ignore these columns, and each term that uses one."""
    features = (term.expression for term in table.terms if term.role is Role.FEATURE)
    used = [term for term in features if not set(keys).isdisjoint(column_keys(term))]
    return use_terms(table, [*map(Reference, keys), *used], Role.IGNORED)


def _with_terms(table: Table, terms: Iterable[Term]) -> Table:
    """The table with these terms. Of two that have become the same, one that is in use stays."""
    distinct: dict[Node, Term] = {}
    for term in terms:
        if term.expression not in distinct or distinct[term.expression].role is Role.IGNORED:
            distinct[term.expression] = term
    return replace(table, terms=tuple(distinct.values()))


def _columns_of(table: Table, expression: Node) -> list[int]:
    if not set(keys := column_keys(expression)) <= table.positions.keys():
        raise Gone
    return [table.positions[key] for key in keys]
