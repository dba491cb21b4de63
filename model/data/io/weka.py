"""The lines of Weka's ARFF. The libraries for it have no wheels, or read neither text nor sparse rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..table import Kind

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_UP_TO_A_COMMA = re.compile(rf"((?:{_QUOTED}|[^,])*)(?:,|$)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_BEFORE_A_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=\S)%(?=[,}}]|$))*")
"""The sign that ends a value such as 50% begins no comment."""
_WEIGHT = re.compile(r"(?<=[\s,}])\{\s*([0-9.eE+-]+)\s*\}$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS = {"numeric": Kind.NUMBER, "real": Kind.NUMBER, "integer": Kind.NUMBER, "string": Kind.TEXT, "date": Kind.DATE}


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind | None
    unstated: str = "0"
    """What a sparse row holds where it says nothing."""
    date_format: str = ""


def arff_lines(text: Iterable[str]) -> Iterator[str]:
    """The lines that hold anything, without their comments."""
    for line in text:
        line = line.lstrip("\ufeff").strip()
        if "%" in line and (found := _BEFORE_A_COMMENT.match(line)):
            line = found[0].rstrip()
        if line:
            yield line


def read_attributes(lines: Iterator[str]) -> list[Attribute]:
    """Take the lines up to @data. A header that cannot be read is a ValueError."""
    attributes = []
    for line in lines:
        if line.lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.fullmatch(line):
            attributes.append(_attribute(_unquoted(found[1]), found[2]))
    else:
        raise ValueError("@data")
    if not attributes:
        raise ValueError("@attribute")
    return attributes


def read_row(line: str, attributes: list[Attribute]) -> list[str]:
    """A value for each attribute, and then the row's weight as written, if it has one other than 1."""
    weight = []
    if line.endswith("}") and (found := _WEIGHT.search(line)):
        line = line[: found.start()].rstrip(", \t")
        if float(found[1]) != 1:
            weight.append(found[0])
    if line.startswith("{"):
        return _sparse(line, attributes) + weight
    values = _between_commas(line)
    if len(values) != len(attributes):  # Tabs and spaces part values too.
        values = _WORD.findall(line)
    if len(values) != len(attributes):
        raise ValueError(line)
    return [*map(_unquoted, values), *weight]


def _attribute(name: str, declaration: str) -> Attribute:
    if declaration.startswith("{"):
        listed = declaration.strip("{}")
        levels = _between_commas(listed) if "," in listed else _WORD.findall(listed)
        return Attribute(name, Kind.CATEGORY, unstated=_unquoted(levels[0]) if levels else "")
    kind, *rest = declaration.split(None, 1)
    is_date = kind.lower() == "date"
    return Attribute(name, _KINDS.get(kind.lower()), date_format=_unquoted(rest[0]) if is_date and rest else "")


def _sparse(line: str, attributes: list[Attribute]) -> list[str]:
    """Pairs of a position and a value. Any other is 0, or the first of its categories."""
    row = [attribute.unstated for attribute in attributes]
    pairs = [pair.split(None, 1) for pair in _between_commas(line.strip("{}")) if pair.strip()]
    if "," not in line:
        words = _WORD.findall(line.strip("{}"))
        pairs = [words[at : at + 2] for at in range(0, len(words), 2)]
    for position, value in pairs:
        if not 0 <= int(position) < len(row):
            raise ValueError(line)
        row[int(position)] = _unquoted(value)
    return row


def _between_commas(line: str) -> list[str]:
    if "'" not in line and '"' not in line:
        return line.split(",")
    return [found[1] for found in _UP_TO_A_COMMA.finditer(line) if found[0]]


def _unquoted(value: str) -> str:
    value = value.strip()
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), value[1:-1])
    return "" if value == "?" else value
