"""The fonts of the plots, and fitting users' names into them."""

import warnings
from functools import cache

import matplotlib
from matplotlib import font_manager

from ..i18n import shortened
from .palette import FONT_FAMILIES, FONT_FILE, SYSTEM_FAMILIES


def use_plain_text() -> None:
    """A $ in a column's name is a dollar, not the start of mathematics."""
    matplotlib.rcParams.update({"text.parse_math": False, "axes.formatter.limits": (-3, 6)})


def use_fonts() -> None:
    """For saved pictures. In the window, Qt draws the text."""
    matplotlib.rcParams["font.family"] = _register_fonts()


@cache
def _register_fonts() -> list[str]:
    """Add the bundled font to matplotlib's, and return the installed families in order of preference."""
    font_manager.fontManager.addfont(FONT_FILE)
    installed = set(font_manager.fontManager.get_font_names())
    warnings.filterwarnings("ignore", "Glyph .* missing from font")
    return [*FONT_FAMILIES, *(family for family in SYSTEM_FAMILIES if family in installed)]


def fitted(text: str, places: int) -> str:
    """Shortened to about this many Latin letters' width."""
    attempts = (shortened(text, most) for most in range(min(places, len(text)), 3, -1))
    return next((each for each in attempts if _width(each) <= places), shortened(text, min(places, 3)))


def _width(text: str) -> float:
    return sum(1.9 if sign > "\u2e7f" else 1 for sign in text)
