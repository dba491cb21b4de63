"""Giving each student their own numbers. They follow from the student number, so they are the same on any computer."""

import hashlib
import re
from typing import Any

import msgspec

from ..errors import InputError
from ..i18n import _
from .arithmetic import worked_out
from .lesson_schema import NumberRangeSchema, NumbersSchema
from .mistakes import at_place

_BLANK = re.compile(r"\{\{([^{}]+)\}\}")
_WORDS = re.compile(r"(^|\.)(title|text|after|hint|en|zh|name)$")
"""The places where a blank that stands alone is still text."""


def _draw_number(number_range: NumberRangeSchema, seed: str) -> float:
    """Return the value in `number_range` that the hash of `seed` selects."""
    low, high, step = number_range.low, number_range.high, number_range.step
    if not low <= high:
        raise InputError(at_place("numbers", _("high cannot be below low.")))
    value_count = int((high - low) / step + 1e-9) + 1
    return low + step * (int.from_bytes(hashlib.sha256(seed.encode()).digest()) % value_count)


def filled_in(document: dict[str, Any], student_number: str) -> dict[str, Any]:
    """A lesson file's contents without its `numbers`, and with each {{sum}} of them worked out."""
    ranges = msgspec.convert(document, NumbersSchema).numbers
    numbers = {name: _draw_number(number_range, f"{student_number}/{name}") for name, number_range in ranges.items()}

    def filled(value: object, place: str) -> Any:
        if isinstance(value, dict):
            return {key: filled(part, f"{place}.{key}".removeprefix(".")) for key, part in value.items()}
        if isinstance(value, list):
            return [filled(part, f"{place}[{at}]") for at, part in enumerate(value)]
        if not (isinstance(value, str) and numbers):
            return value
        try:
            if (alone := _BLANK.fullmatch(value)) and not _WORDS.search(place):
                found = worked_out(alone[1], numbers)
                return int(found) if found.is_integer() else found
            text = _BLANK.sub(lambda blank: f"{worked_out(blank[1], numbers):z.10g}", value)
            return text if text == value else text.replace("+ -", "- ")
        except InputError as refusal:
            raise InputError(at_place(place, str(refusal))) from refusal

    return filled({key: part for key, part in document.items() if key != "numbers"}, "")  # type: ignore[no-any-return]
