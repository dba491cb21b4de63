"""Numbers that are typed into a box or a flag. They are read as a table's cells are."""

import math
import re

from ...errors import InputError
from ...i18n import _, shortened
from ..table import ValueFormat, texts
from . import units
from .numbers import Numbers, read_numbers, usual_decimal


def read_typed(text: str, decimal: str | None = None, unit: str = "") -> Numbers:
    """`decimal` is the mark to expect. With none, 1.250 has a decimal point and 1,250 is refused as ambiguous."""
    cell = texts([text.encode(errors="replace").decode()])  # A flag may hold bytes that are no text.
    numbers = read_numbers(cell, ValueFormat(), decimal or usual_decimal(cell, "\t"), unit)
    if numbers.doubtful:
        whole, part = numbers.doubtful.replace(",", ""), numbers.doubtful.replace(",", ".")
        message = _("“{text}” could mean {whole} or {part}. Type one of those.")
        raise InputError(message.format(text=shortened(text), whole=shortened(whole), part=shortened(part)))
    return numbers


def typed_number(text: str, decimal: str | None = None) -> float:
    """A plain number, which may have a multiplier: 5%, 10k or 2万."""
    numbers = read_typed(text, decimal)
    kind, multiplier = units.measure(numbers.unit)
    value = float(numbers.values[0])
    if multiplier != 1:
        value = float(f"{value * multiplier:.15g}")
    if kind or not math.isfinite(value):
        raise InputError(_("“{text}” is not a number.").format(text=shortened(text)))
    return value


def typed_whole_number(text: str) -> int:
    """Where a whole number is wanted, 1,000 and 1.000 can only be a thousand."""
    value = max(typed_number(text, "."), typed_number(text, ","), key=abs)
    if not value.is_integer():
        raise InputError(_("“{text}” is not a whole number.").format(text=shortened(text)))
    return int(value)


def typed_share(text: str) -> float:
    """20, 20% and 0.2 all mean a fifth."""
    value = typed_number(text)
    return value / 100 if value >= 1 and not read_typed(text).unit else value


def typed_numbers(text: str, count: int | None = None) -> tuple[float, ...]:
    """A list. Commas part its numbers, unless spaces or semicolons do and the commas are decimal ones: 1,5; 2,5."""
    parts = re.findall(r"[^\s,;，；]+", text)
    wider = [part.strip(",，") for part in re.findall(r"[^\s;；]+", text) if part.strip(",，")]
    has_semicolons = bool(re.search("[;；]", text))
    if has_semicolons or len(wider) == count or (len(wider) > 1 and len(parts) != count):
        parts = wider
    if not parts:
        raise InputError(_("“{text}” is not a number.").format(text=shortened(text)))
    return tuple(map(typed_number, parts))
