"""Convert a table, with its roles and terms, to and from the schema of an experiment file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import msgspec
import numpy as np
import polars as pl
from msgspec.structs import asdict

from .. import limits
from ..data.edits import order_features, set_baseline, set_kinds
from ..data.table import (
    SEPARATORS,
    Column,
    Dialect,
    Grouping,
    Kind,
    Mark,
    Period,
    Role,
    SavedChoices,
    Searched,
    Table,
    ValueFormat,
    Weighting,
    WeightType,
    texts,
)
from ..data.terms.edits import set_target, use_terms
from ..data.terms.expression import Call, Date, Node, Number, Reference, Text, column_keys, walk
from ..data.terms.kinds import check_count
from ..data.terms.operators import OPERATORS
from ..progress import Progress
from . import experiment_schema as schema
lazy from ..data.parse.dates import date_of

_CELLS_PER_BLOCK = 100_000
_MARKS: dict[schema.ExclusionReason, Mark] = {
    "left_out": Mark.LEFT_OUT,
    "units": Mark.UNITS,
    "total": Mark.TOTAL,
    "note": Mark.NOTE,
    "too_long": Mark.TOO_LONG,
    "too_short": Mark.TOO_SHORT,
}


def encode_table(table: Table) -> schema.Table:
    """Return everything about `table` but its cells, which `encode_blocks` gives."""
    columns, weighting = table.columns, table.weighting
    ranks = [*(column.rank for column in columns), *(term.rank for term in table.terms)]
    value_format = dict(vars(table.value_format))
    del value_format["release"]
    return schema.Table(
        headers=table.headers,
        roles=msgspec.to_builtins([column.role for column in columns]),
        types=msgspec.to_builtins([column.kind for column in columns]),
        declared=msgspec.to_builtins([column.declared for column in columns]),
        value_labels=[dict(column.value_labels) for column in columns],
        terms=[schema.Term(_encode_node(term.expression, table), term.role.value) for term in table.terms],
        searched=_encode_search(table),
        weighting=_encode_weighting(weighting, table) if weighting else None,
        groups=_encode_grouping(table.grouping, table) if table.grouping else None,
        condition=_encode_node(table.condition, table) if table.condition else None,
        baselines=[column.baseline for column in columns],
        feature_order=[index for _rank, index in sorted((rank, i) for i, rank in enumerate(ranks) if rank is not None)],
        omitted_features=sorted(table.saved_choices.omitted_features),
        blank_labels_are_groups=table.saved_choices.blank_labels_are_groups,
        duplicates_are_independent=table.saved_choices.duplicates_are_independent,
        rows_out={reason: rows for reason, mark in _MARKS.items() if (rows := table.rows_marked(mark).tolist())},
        value_format=schema.ValueFormat(**value_format),
        dialect=schema.Dialect(**vars(table.dialect)),
        blocks=[],
    )


def encode_blocks(table: Table, progress: Progress) -> Iterator[bytes]:
    """Yield the cells as JSON, a batch of rows at a time, so that a large table is never in memory twice."""
    row_count = max(1, _CELLS_PER_BLOCK // table.width)
    for start in range(0, table.height, row_count):
        progress(start / table.height)
        yield msgspec.json.encode([column.cells.slice(start, row_count).to_list() for column in table.columns])


def decode_table(stored: schema.Table, progress: Progress) -> Table:
    """Return the stored table. Raise ValueError or IndexError if its parts do not fit together."""
    table = _decode_columns(stored, progress)
    limits.check_terms(len(stored.terms))
    for term in stored.terms:
        expression, role = _decode_term(term.term, table), Role(term.role)
        table = set_target(table, expression) if role is Role.TARGET else use_terms(table, [expression], role)
    if stored.weighting:
        table = replace(table, weighting=_decode_weighting(stored.weighting, table))
    if stored.condition:
        table = replace(table, condition=_decode_term(stored.condition, table))
    for column, baseline in zip(table.columns, stored.baselines, strict=False):
        table = set_baseline(table, column.key, baseline) if baseline else table
    if stored.groups is not None:
        table = replace(table, grouping=Grouping(None if stored.groups == "none" else table.columns[stored.groups].key))
    if stored.searched:
        table = replace(table, searched=_decode_search(stored.searched, table))
    saved_choices = SavedChoices(
        omitted_features=frozenset(stored.omitted_features),
        blank_labels_are_groups=stored.blank_labels_are_groups,
        duplicates_are_independent=stored.duplicates_are_independent,
    )
    table = replace(table, saved_choices=saved_choices)
    kinds = {index: Kind(kind) for index, kind in enumerate(stored.types) if kind}
    return order_features(set_kinds(table, kinds), stored.feature_order)


def _decode_columns(stored: schema.Table, progress: Progress) -> Table:
    width, separator = len(stored.headers), stored.dialect.separator
    if not width or not (separator in SEPARATORS or len(separator) == 1):
        raise ValueError("table")
    cells = _decode_blocks(stored.blocks, width, progress)
    marks = np.zeros(cells.height, np.int8)
    for reason, rows in stored.rows_out.items():
        marks[rows] = _MARKS[reason]
    roles = [Role(role) if role else None for role in stored.roles] or [None] * width
    declared_kinds = [Kind(kind) if kind else None for kind in stored.declared] or [None] * width
    value_labels = [tuple(labels.items()) for labels in stored.value_labels] or [()] * width
    columns = [
        Column(header, text, role, declared=kind, value_labels=labels)
        for header, text, role, kind, labels in zip(
            stored.headers, cells, roles, declared_kinds, value_labels, strict=True
        )
    ]
    return Table.new(columns, marks, _decode_value_format(stored.value_format), Dialect(**asdict(stored.dialect)))


def _decode_blocks(blocks: list[msgspec.Raw], width: int, progress: Progress) -> pl.DataFrame:
    names = [str(index) for index in range(width)]
    frames, row_count = [pl.DataFrame({name: texts([]) for name in names})], 0
    for index, block in enumerate(blocks):
        progress(index / len(blocks))
        columns = msgspec.json.decode(block, type=list[list[str | None]])
        frames.append(pl.DataFrame(dict(zip(names, map(texts, columns), strict=True))))
        row_count += frames[-1].height
        limits.check_shape(row_count, width)
    return pl.concat(frames)


def _decode_value_format(stored: schema.ValueFormat) -> ValueFormat:
    fields: dict[str, Any] = asdict(stored) | {"periods": stored.periods and Period(stored.periods)}
    del fields["as_release_2"]  # The migration reads it.
    return ValueFormat(**fields)


def _encode_grouping(grouping: Grouping, table: Table) -> int | Literal["none"]:
    return "none" if grouping.key is None else table.positions[grouping.key]


def _encode_weighting(weighting: Weighting, table: Table) -> schema.Weighting:
    weight_type = msgspec.to_builtins(weighting.weight_type)
    return schema.Weighting(_encode_node(weighting.expression, table), weighting.are_errors, weight_type)


def _decode_weighting(stored: schema.Weighting, table: Table) -> Weighting:
    weight_type = WeightType(stored.weight_type) if stored.weight_type else None
    return Weighting(
        _decode_term(stored.term, table), WeightType.MEASUREMENT_ERROR if stored.are_errors else weight_type
    )


def _encode_search(table: Table) -> schema.Search | None:
    """Return the record of a search, without the terms whose columns have been deleted."""
    search = table.searched
    if search is None or search.target not in table.positions:
        return None

    def encode_terms(terms: frozenset[Node]) -> list[schema.Node]:
        remaining = (term for term in terms if table.positions.keys() >= set(column_keys(term)))
        return sorted((_encode_node(term, table) for term in remaining), key=repr)

    return schema.Search(
        target=table.positions[search.target],
        terms=encode_terms(search.terms),
        added=encode_terms(search.added),
        optimism=search.optimism,
        groups=table.positions.get(search.groups),
    )


def _decode_search(stored: schema.Search, table: Table) -> Searched:
    return Searched(
        target=table.columns[stored.target].key,
        terms=frozenset(_decode_node(node, table) for node in stored.terms),
        added=frozenset(_decode_node(node, table) for node in stored.added),
        optimism=stored.optimism,
        groups=None if stored.groups is None else table.columns[stored.groups].key,
    )


def _encode_node(node: Node, table: Table) -> schema.Node:
    match node:
        case Reference(key):
            return schema.Node(column=table.positions[key])
        case Number(value):
            return schema.Node(number=value)
        case Date(days):
            return schema.Node(date=date_of(days))
        case Text(text):
            return schema.Node(text=text)
    assert isinstance(node, Call)
    return schema.Node(call=node.name, arguments=[_encode_node(argument, table) for argument in node.arguments])


def _decode_term(stored: schema.Node, table: Table) -> Node:
    expression = _decode_node(stored, table)
    if not column_keys(expression) or len(list(walk(expression))) > limits.TERM_PARTS:
        raise ValueError("terms")
    return expression


def _decode_node(stored: schema.Node, table: Table) -> Node:
    if stored.column is not None:
        return Reference(table.columns[stored.column].key)
    if stored.number is not None:
        return Number(stored.number)
    if stored.date is not None:
        return Date(float((stored.date - date_of(0)).days))
    if stored.text is not None:
        return Text(stored.text)
    if stored.call not in OPERATORS:
        raise ValueError("terms")
    node = Call(stored.call, tuple(_decode_node(argument, table) for argument in stored.arguments))
    check_count(node)
    return node
