"""Recognising that memory has run out, which each library reports in its own way."""

import errno
import re

from .i18n import _

_SIGNS = re.compile(
    r"can't start new thread|could not spawn threads|can't allocate lock|failed to map segment|cannot map zero-fill"
    r"|cannot allocate memory|out of memory|bad_alloc|paging file is too small",
    re.IGNORECASE,
)
"""A new thread needs memory for its stack, and a library for its code."""


def is_out_of_memory(error: BaseException) -> bool:
    """Whether a lack of memory raised this error, or one that led to it."""
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
        return True
    earlier = error.__cause__ or error.__context__
    return bool(_SIGNS.search(str(error))) or (earlier is not None and is_out_of_memory(earlier))


def out_of_memory() -> str:
    """What to tell the user."""
    return _("There is not enough memory. Close other programs, or use fewer rows, columns or terms.")
