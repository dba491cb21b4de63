"""Cutting lines into cells, tolerantly. A record is one row: a line, or several if a quoted cell has line breaks."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from ...errors import InputError
from ...i18n import _
from ..parse.numbers import unit_of
from ..table import EITHER_COMMA, MARKDOWN, SPACES, Row
from . import markdown
from .spaced import SpacedColumns, words_of

_LONGEST_CELL = 1_000_000
_DITTO_OR_INCHES = re.compile(r'(.*[0-9] ?)?"')
_COMPARED_ROWS = 12
_LONGEST_NOTE = 50
"""Lines. More than these, all like rows, are rows."""
csv.field_size_limit(2 * _LONGEST_CELL)


type _Shape = tuple[bool, bool] | None
"""Whether a cell begins with a space, and whether it is a number. A blank, or a lone ditto mark, has none."""


class UnclosedQuote(InputError):
    def __init__(self) -> None:
        super().__init__(_("A cell starts with a quotation mark that is never closed. Close it or remove it."))


class Splitter:
    def __init__(self, separator: str, sample: Sequence[str] = ()) -> None:
        """With no sample of the lines, every quotation mark that opens a cell is taken at its word."""
        self.separator = separator
        self._delimiter = "," if separator == EITHER_COMMA else separator
        sign = r"\s" if separator == SPACES else re.escape(separator)
        self._quoted = re.compile(rf'(?:^|(?<=[{sign}])) *("(?:[^"]|"")*+")')
        self._whole_quoted_cell = re.compile(rf"{self._quoted.pattern}(?= *(?:[{sign}\r\n]|$))")
        self._opening = re.compile(rf'(?:^|[{sign}]) *"')
        self._plain_lines = [line for line in sample if line.count('"') < 2 and separator != MARKDOWN]
        self.width = usual_width(map(self._literal, self._plain_lines)) if len(self._plain_lines) > 2 else 0
        self._columns = SpacedColumns(sample, usual_width(map(words_of, sample))) if separator == SPACES else None

    def records(self, lines: Iterable[str], more: Callable[[], str] = str) -> Iterator[tuple[list[str], str]]:
        """Each record's cells and its text. `more` gives a further line, if the last record needs one.

        Markdown's prose has no cells.
        """
        waiting = deque(lines)
        has_rules = self.separator == MARKDOWN and any(map(markdown.is_rule, waiting))
        in_table = False

        def peek(ahead: int = 0) -> str:
            while len(waiting) <= ahead and (line := more()):
                waiting.append(line)
            return waiting[ahead] if ahead < len(waiting) else ""

        while waiting:
            text = waiting.popleft()
            if self.separator == MARKDOWN:
                is_header = "|" in text and markdown.is_rule(peek())
                in_table = is_header or ("|" in text and (in_table or not has_rules))
                cells = markdown.cells_of(text) if in_table else []
                if is_header:
                    text += waiting.popleft()
            elif '"' not in text:
                cells = self._columns.cells(text) if self._columns else self._literal(text)
            elif not self._opening.search(self._quoted.sub("", text)):
                cells = self._by_the_book(text)
            elif self._has_a_stray_mark(text, peek):
                cells = self._literal(text)
            else:
                text = _closed(text, lambda: peek() and waiting.popleft())
                cells = self._by_the_book(text)
            yield cells, text

    def _literal(self, line: str) -> list[str]:
        """With quotation marks as characters like any other."""
        if self.separator == SPACES:
            return line.split()
        line = line.rstrip("\r\n")
        if self.separator == EITHER_COMMA:
            line = line.replace("，", ",")
        return line.split(self._delimiter) if line else []

    def _is_a_row(self, line: str) -> bool:
        cells = self._literal(line)
        return len(cells) == self.width > 1 and any(unit_of(cell) is not None for cell in cells)

    def _has_a_stray_mark(self, line: str, peek: Callable[[int], str]) -> bool:
        """Whether a quotation mark that is still open at the line's end is only a character, such as a ditto mark."""
        if not self._is_a_row(line) or (peek(0) and not self._is_a_row(peek(0))):
            return False
        lines = [line]
        while len(lines) < _LONGEST_NOTE and (following := peek(len(lines) - 1)):
            lines.append(following)
            if following.count('"') % 2:
                return not self._is_one_record("".join(lines)) or self._are_rows_between_marks(lines)
        return True

    def _is_one_record(self, text: str) -> bool:
        """Whether the text is a row of the table by the book: every quoted cell ends at a separator."""
        bare = self._whole_quoted_cell.sub("-", text).rstrip("\r\n")
        return not re.search("[\r\n]", bare) and len(self._literal(bare)) == self.width

    def _are_rows_between_marks(self, lines: list[str]) -> bool:
        """Whether lines that could be one record are each just like the other rows.

        Two lines are more likely a note, unless the marks are ditto marks or the last one stands for inches.
        """
        opening = next(cell for cell in reversed(self._literal(lines[0])) if '"' in cell)
        closing = next(cell for cell in self._literal(lines[-1]) if '"' in cell)
        if len(lines) == 2 and opening.strip() != '"' and not _DITTO_OR_INCHES.fullmatch(closing.strip()):
            return False
        others = list(islice((cells for line, cells in self._plain_rows if line not in lines), _COMPARED_ROWS))
        usual = [{None, *map(_shape_of, column)} for column in zip(*others, strict=True)]
        for cells in map(self._literal, lines[1:]):
            is_usual = all(_shape_of(cell) in shapes for cell, shapes in zip(cells, usual, strict=False))
            if len(cells) != self.width or not is_usual:
                return False
        return True

    @cached_property
    def _plain_rows(self) -> list[tuple[str, list[str]]]:
        """The sample's lines that are rows and have no quotation mark, with their cells."""
        return [(line, self._literal(line)) for line in self._plain_lines if '"' not in line and self._is_a_row(line)]

    def _by_the_book(self, text: str) -> list[str]:
        if self._columns:
            cells = self._columns.cells(text)
        else:
            plain = text.replace("，", ",") if self.separator == EITHER_COMMA else text
            if ' "' in plain:  # Spaces before a quoted cell would have it cut at its commas.
                plain = self._quoted.sub(r"\1", plain)
            try:
                cells = next(csv.reader([plain], delimiter=self._delimiter))
            except csv.Error as error:
                raise UnclosedQuote from error
        has_ditto_marks = len(cells) < self.width and '"' in map(str.strip, self._literal(text))
        return self._literal(text) if has_ditto_marks and self._is_a_row(text) else cells


def _shape_of(cell: str) -> _Shape:
    bare = cell.replace('"', "")
    return (cell.startswith(" "), unit_of(bare) is not None) if bare.strip() else None


def usual_width(rows: Iterable[Row]) -> int:
    """The commonest number of cells in a row. Titles and notes, which have one, do not count."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _closed(line: str, following: Callable[[], str]) -> str:
    lines, size = [line], len(line)
    while size < _LONGEST_CELL and (line := following()):
        lines.append(line)
        size += len(line)
        if line.count('"') % 2:
            return "".join(lines)
    raise UnclosedQuote
