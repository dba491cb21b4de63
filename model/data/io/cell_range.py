"""A rectangle of a sheet's cells, and its address."""

import re
from dataclasses import dataclass

from ... import limits
from ...errors import InputError
from ...i18n import _, shortened

_ADDRESS = re.compile(r"([A-Z]{1,3})([0-9]{1,9})?:([A-Z]{1,3})([0-9]{1,9})?")


@dataclass(frozen=True, order=True)
class CellRange:
    """Positions from 0. As in a slice, the bottom and the right are just past the last cell."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def from_address(cls, address: str) -> CellRange:
        """B3:F40, or B:F for whole columns."""
        found = _ADDRESS.fullmatch(re.sub(r"[\s$]", "", address.upper().replace("：", ":")))
        if found:
            top, bottom = sorted([int(found[2] or 1), int(found[4] or limits.CELLS)])
            left, right = sorted([column_number(found[1]), column_number(found[3])])
            if top > 0:
                return cls(top - 1, left - 1, bottom, right)
        raise InputError(_("“{text}” is not a range of cells. Write it like B3:F40.").format(text=shortened(address)))

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row < self.bottom and self.left <= column < self.right

    def overlaps(self, other: CellRange) -> bool:
        shares_rows = self.top < other.bottom and other.top < self.bottom
        return shares_rows and self.left < other.right and other.left < self.right

    def __str__(self) -> str:
        return f"{column_letters(self.left)}{self.top + 1}:{column_letters(self.right - 1)}{self.bottom}"


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def column_number(letters: str) -> int:
    """From 1."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))
