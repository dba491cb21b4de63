"""The language of every message, and how numbers and lists are written in one."""

import gettext
import locale
import math
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from .resources import RESOURCES

LANGUAGES = {"en": "English", "zh": "简体中文"}

_language = "en"


def set_language(code: str) -> None:
    global _language
    _language = code


@cache
def _catalogue_of(code: str) -> gettext.NullTranslations:
    if code == "en":
        return gettext.NullTranslations()
    with (RESOURCES / "translations" / f"{code}.mo").open("rb") as file:
        return gettext.GNUTranslations(file)


def in_every_language(message: str) -> list[str]:
    return [_catalogue_of(code).gettext(message) for code in LANGUAGES]


def language() -> str:
    return _language


def language_of(locale_name: str) -> str:
    return "zh" if locale_name.lower().startswith(("zh", "chinese")) else "en"


def terminal_language() -> str:
    names = (os.environ.get(variable) for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return language_of(next(filter(None, names), None) or locale.setlocale(locale.LC_CTYPE))


def system_has_decimal_commas() -> bool:
    with suppress(locale.Error):  # The system may name a locale that is not installed.
        locale.setlocale(locale.LC_NUMERIC, "")
    return locale.localeconv()["decimal_point"] == ","


def _(message: str) -> str:
    return _catalogue_of(_language).gettext(message) if message else ""


def ngettext(one: str, many: str, count: int) -> str:
    return _catalogue_of(_language).ngettext(one, many, count)


def N_(message: str) -> str:
    """Mark a message that is translated later, where it is shown."""
    return message


def number(value: float, digits: int = 4) -> str:
    """A figure for reading: whole numbers in full, a true minus sign, and a dash for no number."""
    if not math.isfinite(value):
        return "–"
    if 10**digits - 0.5 <= abs(value) < 1e10:
        text = f"{value:,.0f}"
    else:
        text = f"{value + 0.0:.{digits}g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
    return "−" + text[1:] if value < 0 else text


def roughly(value: float, digits: int = 3) -> str:
    """A figure rounded for a sentence: 6,100 and not 6,062.4."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.0f}".replace("-", "−") if 100 <= abs(rounded) < 1e12 else number(rounded, digits + 1)


def two_digits(value: float) -> str:
    """As `roughly`, with a last zero kept: 4.0 says more than 4."""
    text = roughly(value, 2)
    return f"{value:#.2g}" if re.fullmatch(r"(0\.0*)?[1-9]", text) else text


def shortened(text: str, most: int = 40) -> str:
    """The text on one line, cut in the middle if it is long: names often differ only at their ends."""
    text, tail = " ".join(text.split()), max(1, most // 3)
    return text if len(text) <= most else text[: max(1, most - 1 - tail)] + "…" + text[-tail:]


def unbroken(sum_: str) -> str:
    """A sum that wraps only between its terms."""
    sum_ = re.sub(r"\[[^\]]{0,40}\]", lambda term: term[0].replace(" ", "\u00a0"), sum_)
    return sum_.replace(" × ", "\u00a0×\u00a0").replace(" + ", " +\u00a0").replace(" − ", " −\u00a0")


def sentences(parts: Iterable[str]) -> str:
    return ("" if _language == "zh" else " ").join(parts)


def width_of(text: str) -> int:
    """In Latin letters. A Chinese character takes two, as it takes two bytes in GB 18030."""
    return len(text.encode("gb18030", "replace"))


def listing(names: Iterable[str], most: int = 8, longest: int = 40) -> str:
    shown = [shortened(name, longest) for name in names]
    if len(shown) > most:
        shown[most:] = ["…"]
    return ("、" if _language == "zh" else ", ").join(shown)


def with_unit(figure: str, unit: str) -> str:
    return f"{figure} {unit}" if unit else figure


def titled(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name
