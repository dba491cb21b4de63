"""Values that TOML allows and no lesson can use, wherever in the file they stand."""

import math
import re

from ..errors import InputError
from ..i18n import _, shortened
from .mistakes import TOO_LARGE, at_place

_LARGEST = 1e150
"""Its square, and so a loss, is still a number."""
_BOUND = re.compile(r"\.(least|most|[xy]\[[01]\])$")
"""These may be inf or -inf, for a range that is open at one end."""
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
"""Between double quotes, \\frac and \\beta begin with one."""


def check_values(value: object, place: str = "") -> None:
    """Refuse the first such value, with the keys that lead to it."""
    if isinstance(value, dict):
        for key, part in value.items():
            check_values(part, f"{place}.{shortened(key)}".removeprefix("."))
    elif isinstance(value, list):
        for at, part in enumerate(value):
            check_values(part, f"{place}[{at}]")
    elif cause := _fault_in(value, is_bound=bool(_BOUND.search(place))):
        raise InputError(at_place(place, cause))


def _fault_in(value: object, is_bound: bool) -> str:
    if isinstance(value, str) and (found := _CONTROL.search(value)):
        message = _("It holds the control character {code}. Remove it, or put text with a backslash in single quotes.")
        return message.format(code=f"U+{ord(found[0]):04X}")
    if isinstance(value, float) and math.isnan(value):
        return _("nan is not a number. Write one in digits.")
    if isinstance(value, int | float) and abs(value) > _LARGEST and not (is_bound and abs(value) == math.inf):
        return _(TOO_LARGE)
    return ""
