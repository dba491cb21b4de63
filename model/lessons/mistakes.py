"""A library's complaint about a lesson file, in a teacher's words."""

import difflib
import re
from collections.abc import Iterator

import msgspec

from ..i18n import N_, _, sentences, shortened
from .lesson_schema import LessonSchema

_SLIPS = {
    r"[=,\[{]\s*[“‘]|[\d\"'\]}]\s*，|^[\w.]+\s*＝": N_("Outside text, write quotes, commas and = as in English."),
    r"\\": N_("Text with a backslash needs single quotes around it, three if it has several lines."),
    r"=\s*(True|False)": N_("Write true and false in small letters."),
}
TOO_LARGE = N_("The number is too large. Write a smaller one.")
_KINDS = {
    "float": N_("a number, without quotes"),
    "int": N_("a whole number, without quotes"),
    "str": N_("text in quotes"),
    "bool": N_("true or false"),
    "array": N_("a list in square brackets"),
}


def in_step(at: int, cause: str) -> str:
    return _("Step {step}: {cause}").format(step=at + 1, cause=cause)


def syntax_mistake(complaint: str, text: str) -> str:
    found = re.search(r"at line (\d+)", complaint)
    if not found:
        return _("A quote or a bracket is opened and never closed.")
    line = text.split("\n")[int(found[1]) - 1].strip()
    hint = next((_(hint) for slip, hint in _SLIPS.items() if re.search(slip, line)), complaint)
    return _("In line {number}, {line}: {hint}").format(number=found[1], line=shortened(line, 80), hint=hint)


def long_number_mistake(text: str) -> str:
    """Name the line with the longest run of digits."""
    longest = max(re.finditer(r"[0-9_]*", text), key=lambda digits: len(digits[0]))
    at = text.count("\n", 0, longest.start())
    line = shortened(text.split("\n")[at], 60)
    return _("In line {number}, {line}: {hint}").format(number=at + 1, line=line, hint=_(TOO_LARGE))


def content_mistake(complaint: str) -> str:
    """Reword msgspec's complaint about a key or a value, and say where it stands."""
    if " - at " in complaint:
        complaint = complaint.removesuffix("`")
    cause, _at, place = complaint.partition(" - at `$.")
    if found := re.fullmatch(r"(?:Object contains unknown field|Invalid enum value) .(.*).", cause, re.DOTALL):
        near = difflib.get_close_matches(
            found[1], set(_words_in(msgspec.json.schema(LessonSchema))) - {found[1]}, 1, 0.7
        )
        unknown = _("“{name}” is not known here.").format(name=shortened(found[1]))
        cause = sentences([unknown, *(_("Did you mean {name}?").format(name=name) for name in near)])
    elif found := re.fullmatch(r"Object missing required field `(.*)`", cause):
        cause = _("{name} is missing.").format(name=found[1])
    elif (found := re.match(r"Expected `(\w+)[^`]*`, got", cause)) and found[1] in _KINDS:
        cause = _("It must be {kind}.").format(kind=_(_KINDS[found[1]]))
    return at_place(place, cause)


def at_place(place: str, cause: str) -> str:
    """Put the place before the cause. `place` is a path of keys, such as steps[0].ask.number."""
    step = re.fullmatch(r"steps\[(\d+)\]\.?(.*)", place)
    cause = f"{step[2] if step else place}: {cause}".removeprefix(": ")
    return in_step(int(step[1]), cause) if step else cause


def _words_in(schema: object) -> Iterator[str]:
    """Every key and every name that a lesson may have."""
    if isinstance(schema, dict):
        yield from (*schema.get("properties", ()), *schema.get("enum", ()))
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from _words_in(part)
