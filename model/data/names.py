"""What columns are called."""

import re
from collections import Counter
from dataclasses import dataclass

from ..i18n import N_, _, in_every_language
from .parse.units import split_headers, unit_in
from .table import Mark, Table

_DEFAULT = N_("Column {number}")
_SUFFIX = re.compile(r" ?(?:[/／].+|[(\[{（［【].*[)\]}）］】](?: ?[/／].+)?)")
"""What may follow a name in its header: anything in brackets, or after a slash."""


@dataclass(frozen=True)
class ColumnName:
    """A column with no header is called "Column 3", in the language of the moment. No two are called the same."""

    index: int
    written: str
    without_unit: str

    @property
    def header(self) -> str:
        return self.written or default_name(self.index)

    @property
    def short(self) -> str:
        return self.without_unit or default_name(self.index)

    def is_suffixed(self, name: str) -> bool:
        """Whether the header is this name and then a suffix, as DNA (fg) and DNA/fg are for DNA."""
        header, name = (" ".join(text.casefold().split()) for text in (self.written, name))
        return bool(name and header.startswith(name) and _SUFFIX.fullmatch(header, len(name)))

    @property
    def untranslated(self) -> str:
        return self.written or _DEFAULT.format(number=self.index + 1)


def default_name(index: int) -> str:
    return _(_DEFAULT).format(number=index + 1)


def is_default_name(header: str, index: int) -> bool:
    return not header.strip() or header in (name.format(number=index + 1) for name in in_every_language(_DEFAULT))


def names_and_units(table: Table) -> tuple[list[ColumnName], list[str]]:
    written = [header.strip() for header in table.headers]
    split = split_headers(written)
    counts = Counter(name for name, _unit in split)
    short = [name if counts[name] == 1 else header for header, (name, _unit) in zip(written, split, strict=True)]
    units = [unit for _name, unit in split]
    for row in table.rows_marked(Mark.UNITS)[:1]:
        below = (unit_in(table.cell(int(row), index)) for index in range(table.width))
        units = [unit or cell for unit, cell in zip(units, below, strict=True)]
    return list(map(ColumnName, range(table.width), _distinct(written), _distinct(short), strict=True)), units


def _distinct(names: list[str]) -> list[str]:
    blank = [index for index, name in enumerate(names) if not name]
    taken = {default.format(number=index + 1) for index in blank for default in in_every_language(_DEFAULT)}
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        candidate = name
        while name and candidate in taken:
            seen[name] += 1
            candidate = f"{name} ({seen[name] + 1})"
        taken.add(candidate)
        distinct.append(candidate)
    return distinct


def in_words(name: str) -> str:
    """In small letters with single spaces, so that unitPrice, unit_price and Unit Price are alike."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower().replace("/", " per ")))
