"""Reading a number as a student types it: 18/7, y = 50, 约50分, 负4 or 6万."""

import math
import re
import unicodedata

from ..data.parse.typed import typed_number
from ..errors import InputError
from ..i18n import _, shortened
from .arithmetic import worked_out

_SIGNS = str.maketrans(dict.fromkeys("−–—负", "-") | {"×": "*", "÷": "/", "⁄": "/", "。": ".", "点": "."})
_LEAD = re.compile(r".*[=≈:是为]|(大约|大概|约等于|等于|约|正|about|approx\.?|~)", re.IGNORECASE)
_DIGITS = "零一二三四五六七八九"
_PLACES = {"十": 10, "百": 100, "千": 1000}
_NUMERAL = re.compile(f"(?<![0-9.])[{_DIGITS}两十][{_DIGITS}两十百千]*(\\.[{_DIGITS}]+)?")
_NUMBER = re.compile(
    r"([0-9.][0-9.,]*(?:[eE][-+]?[0-9]+)?)\s*(%|[十百千]?[万亿]|千(?![克米瓦卡])|百|[kK]\b|thousand|[mb]illion)?"
)
_MULTIPLIERS = {"%": 0.01, "k": 1e3, "K": 1e3, "万": 1e4, "亿": 1e8} | _PLACES
_MULTIPLIERS |= {"thousand": 1e3, "million": 1e6, "billion": 1e9}
_UNIT = re.compile(r"(?<=[0-9)])\s*[^\W\d]\D*$|(?<=[0-9)])\s*°[CF]?$")


def read_answer(text: str, unit: str = "") -> float:
    """`unit` is the target's. Where that is 万元, 220万 is 220."""

    def plain(found: re.Match[str]) -> str:
        value = typed_number(found[1])
        if found[2] and not unit.startswith(found[2]):
            value *= _MULTIPLIERS.get(found[2]) or math.prod(_MULTIPLIERS[sign] for sign in found[2])
        return f"({value!r})"

    written = re.sub(r"(?<=[0-9)])[²³]", lambda power: "^" + power[0], text).replace("m²", "m").replace("㎡", "m")
    written = unicodedata.normalize("NFKC", written).strip().translate(_SIGNS).removesuffix(".")
    if lead := _LEAD.match(written):
        written = written[lead.end() :]
    written = _NUMERAL.sub(_in_digits, written.strip().removeprefix("约"))
    written = re.sub(r"([0-9]+)([万亿])([1-9])$", r"\1.\3\2", written)  # 两万五
    written = re.sub(r"([0-9.]+)分之([0-9.]+)", r"\2/\1", written)
    try:
        return worked_out(_UNIT.sub("", _NUMBER.sub(plain, written)))
    except InputError as refusal:
        raise InputError(_("“{text}” is not a number.").format(text=shortened(text))) from refusal


def _in_digits(numeral: re.Match[str]) -> str:
    whole, point, decimals = numeral[0].replace("两", "二").partition(".")
    total = digit = 0
    for sign in whole:
        if sign in _PLACES:
            total, digit = total + (digit or 1) * _PLACES[sign], 0
        else:
            digit = 10 * digit + _DIGITS.index(sign)
    if len(whole) > 1 and whole[-2] in _PLACES and not point:  # 一百二 is 120, and 一百零二 is 102.
        digit *= _PLACES[whole[-2]] // 10
    return f"{total + digit}{point}" + "".join(str(_DIGITS.index(sign)) for sign in decimals)
