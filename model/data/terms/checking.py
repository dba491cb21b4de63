"""Refusing a term whose parts do not suit each other, such as the logarithm of a category."""

from typing import TYPE_CHECKING

from ...errors import InputError
from ...i18n import _, shortened
from .expression import Node
from .kinds import Mismatch, yield_of
from .writing import write_term

if TYPE_CHECKING:
    from ..columns import ParsedTable


def check_kinds(term: Node, parsed: ParsedTable) -> None:
    try:
        yield_of(term, parsed.kind_of)
    except Mismatch as mismatch:
        cause = _("In {term}: {cause}").format(term=shortened(write_term(term, parsed), 80), cause=mismatch)
        raise InputError(cause) from mismatch
