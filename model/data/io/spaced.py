"""Text whose columns are parted by spaces. A blank cell shows only in where its neighbours stand."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ...arrays import runs

_WORD = re.compile(r'"(?:[^"]|"")*"(?=\s|$)|\S+')
_NUMBER = re.compile(r"(?<!\S)[-+−]?[.,]?[0-9]")


class SpacedColumns:
    def __init__(self, lines: Sequence[str], width: int) -> None:
        """`width` is the usual number of words in a line."""
        self._spans = _spans([line.expandtabs().rstrip() for line in lines])
        self._width = width

    def cells(self, line: str) -> list[str]:
        """A short line that cannot be placed stays short."""
        words = words_of(line)
        if not words or len(words) == max(self._width, len(self._spans)):
            return words
        if len(words) > self._width:
            # Names such as "sale price" may be set apart by wider gaps.
            phrases = re.split(r"\s{2,}|\t", line.strip())
            if len(phrases) == self._width and '"' not in line:
                return phrases
        if placed := self._placed(line, words):
            return placed
        single_spaced = line.rstrip("\r\n").split(" ")
        is_plain = not self._spans and '"' not in line and len(words) < len(single_spaced) == self._width
        return single_spaced if is_plain and _NUMBER.search(line) else words

    def _placed(self, line: str, words: list[str]) -> list[str]:
        """Each word in the one column that it stands in or above, or nothing if any does not."""
        places = []
        for found in _WORD.finditer(line.expandtabs()):
            under = [
                at for at, span in enumerate(self._spans) if span.start < found.end() and found.start() < span.stop
            ]
            if len(under) != 1 or under[0] in places:
                return []
            places += under
        if len(words) == 1 and not _NUMBER.search(line):
            return []  # A note.
        cells = [""] * max(places[-1] + 1, self._width)
        for at, word in zip(places, words, strict=True):
            cells[at] = word
        return cells


def words_of(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [_unquoted(word) for word in _WORD.findall(line)]


def _unquoted(word: str) -> str:
    is_quoted = len(word) > 1 and word[0] == word[-1] == '"'
    return word[1:-1].replace('""', '"') if is_quoted else word


def _spans(lines: list[str]) -> list[range]:
    """Where the columns stand, if the longest run of lines of numbers is aligned."""

    def holds_numbers(line: str) -> bool:
        return len(_NUMBER.findall(line)) * 3 >= len(line.split()) and not line.startswith("#")

    stretches = [list(run) for is_data, run in groupby(filter(None, lines), holds_numbers) if is_data]
    rows = max(stretches, key=len, default=[])
    if len(rows) < 3 or not any("  " in row for row in rows):
        return []
    words = [[found.span() for found in _WORD.finditer(row)] for row in rows]
    covered = np.zeros(max(map(len, rows)), bool)
    for start, end in {span for row in words for span in row}:
        covered[start:end] = True
    spans = runs(covered)
    return spans if len(spans) >= max(map(len, words)) else []
