"""What a cell can hold. These are Excel's limits, which are the narrowest."""

import re

from ...data.parse.dates import SERIAL_OF_1970
from ...i18n import _

LONGEST_FORMULA = 8192
LONGEST_TEXT = 32_767
LONGEST_LITERAL = 255
"""Of a text in quotes within a formula."""
FIRST_DAY = 61 - SERIAL_OF_1970
"""1 March 1900, in days since 1970. Excel has no dates before that year, and gives it a 29 February."""
_DEEPEST = 64
_MOST_ARGUMENTS = 255


def length(text: str) -> int:
    """The text's length as a spreadsheet counts it: an emoji or a rare Chinese character is two."""
    return len(text.encode("utf-16-le")) // 2


def excess_of(formula: str) -> str:
    """Why no cell can take the formula, or nothing if one can."""
    if length(formula) > LONGEST_FORMULA:
        message = _("The formula has {count:,} characters, and a cell takes {limit:,}.")
        return message.format(count=length(formula), limit=LONGEST_FORMULA)
    open_brackets: list[str] = []
    arguments: list[int] = []
    for sign in re.findall(r'"[^"]*"|[A-Z]?\(|[),;]', formula):
        if sign.endswith("("):
            open_brackets.append(sign)
            arguments.append(1)
        elif sign == ")":
            del open_brackets[-1], arguments[-1]
        elif sign in (",", ";"):
            arguments[-1] += 1
        if len(open_brackets) - open_brackets.count("(") > _DEEPEST:
            return _("The formula has more than {limit} functions inside one another.").format(limit=_DEEPEST)
        if arguments and arguments[-1] > _MOST_ARGUMENTS:
            return _("A function in the formula has more than {limit} arguments.").format(limit=_MOST_ARGUMENTS)
    return ""
