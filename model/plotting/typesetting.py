"""Mathematics set from TeX, by matplotlib."""

import re
import threading
from functools import lru_cache

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser, VectorParse
from numpy.typing import NDArray

from ..errors import InputError
from ..i18n import _, shortened

_ONE_AT_A_TIME = threading.Lock()
"""All share one parser."""
_WIDEST, _TALLEST = 200, 50
"""In ems. More could not be read on any screen, and its picture could fill the memory."""
_MOST_CHARACTERS = 3000
"""Parsing is slow, and nothing can interrupt it."""


@lru_cache(maxsize=200)
def typeset(tex: str, pixels: int) -> NDArray[np.uint8]:
    """How much ink each pixel has. The first call takes a fifth of a second, so a window makes it in a job."""
    if re.search(r"[\u2e80-\uffff]", tex):
        raise InputError(_("Write Chinese outside the $$ marks: {tex}").format(tex=shortened(tex, 80)))
    font = FontProperties(size=pixels, math_fontfamily="stix")
    with _ONE_AT_A_TIME:
        try:
            if len(tex) <= _MOST_CHARACTERS and _fits(MathTextParser("path").parse(f"${tex}$", 72, font), pixels):
                return np.array(MathTextParser("agg").parse(f"${tex}$", 72, font).image)
        except MemoryError:
            raise
        except Exception as error:  # The parser lets errors of many kinds through.
            raise InputError(
                _("This is not mathematics that can be set: {tex}").format(tex=shortened(tex, 80))
            ) from error
    message = _("This mathematics is too large to show. Shorten it, or part it into several lines: {tex}")
    raise InputError(message.format(tex=shortened(tex, 80)))


def _fits(layout: VectorParse, pixels: int) -> bool:
    """Whether all of it lies near enough to be drawn. A negative space takes ink outside the box."""
    places = [(0.0, 0.0), (layout.width, layout.height), *(glyph[-2:] for glyph in layout.glyphs)]
    places += [corner for x, y, width, height in layout.rects for corner in ((x, y), (x + width, y + height))]
    return all(abs(x) <= _WIDEST * pixels and abs(y) <= _TALLEST * pixels for x, y in places)
