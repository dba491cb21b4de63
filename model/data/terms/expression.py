"""A term as the user gave it: a tree whose leaves are columns and constants."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any


class Node:
    @property
    def parts(self) -> tuple[Node, ...]:
        return ()


@dataclass(frozen=True)
class Reference(Node):
    """A column, by its key, so that it is still found when it has been renamed or moved."""

    key: object


@dataclass(frozen=True)
class Number(Node):
    value: float


@dataclass(frozen=True)
class Date(Node):
    days: float
    """Since 1970."""


@dataclass(frozen=True)
class Text(Node):
    """The name of a category."""

    text: str


@dataclass(frozen=True)
class Symbol(Node):
    """Text that every notation writes as it is: a letter in a loss's formula, or a part that is already written."""

    text: str
    is_sum: bool = False
    """Whether it needs brackets wherever a sum would."""


@dataclass(frozen=True)
class Call(Node):
    name: str
    """One of `OPERATORS`."""
    arguments: tuple[Node, ...]

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.arguments


def call(name: str, *arguments: Node | float) -> Call:
    return Call(name, tuple(each if isinstance(each, Node) else Number(float(each)) for each in arguments))


def is_call(node: Node, *names: str) -> bool:
    return isinstance(node, Call) and node.name in names


def walk(node: Node, into_fills: bool = True) -> Iterator[Node]:
    """The node and everything under it, from left to right."""
    yield node
    if into_fills or not is_call(node, "fill"):
        for part in node.parts:
            yield from walk(part, into_fills)


def column_keys(node: Node, into_fills: bool = True) -> list[object]:
    return list(dict.fromkeys(part.key for part in walk(node, into_fills) if isinstance(part, Reference)))


def substituted(node: Node, replacements: Mapping[Any, Node]) -> Node:
    """The node with some of its parts replaced, all at once. A part that is a replacement already stays as it is."""
    if node in replacements:
        return replacements[node]
    if isinstance(node, Call) and node not in replacements.values():
        return Call(node.name, tuple(substituted(argument, replacements) for argument in node.arguments))
    return node
