"""The lines of a Markdown table."""

import re

_RULE = re.compile(r"\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?)?\s*")
_LONGEST_RULE = 10_000


def is_rule(line: str) -> bool:
    """Whether this is the line of dashes under a header."""
    return len(line) < _LONGEST_RULE and bool(_RULE.fullmatch(line))


def cells_of(line: str) -> list[str]:
    if not line.strip():
        return []
    cells = re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", line.strip()))
    return [cell.strip().replace("\\|", "|").replace("<br>", "\n") for cell in cells]
