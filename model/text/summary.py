"""One column at a glance."""

from dataclasses import dataclass

import numpy as np

from ..data.columns import ParsedTable
from ..data.field import Field
from ..data.table import Kind
from ..i18n import _, listing, ngettext, number
lazy from ..data.parse.dates import date_of


@dataclass(frozen=True)
class Summary:
    text: str
    histogram: tuple[int, ...] = ()


def summarise(parsed: ParsedTable, field: Field) -> Summary:
    contents = field.contents
    rows = parsed.rows_in_play()
    values = contents.values[rows & ~np.isnan(contents.values)]
    parts = [_("gaps: {count:,}").format(count=np.count_nonzero(contents.gaps & rows))]
    if len(contents.bad):
        parts.append(_("bad cells: {count:,}").format(count=len(contents.bad)))
    if not len(values):
        return Summary(" · ".join([_("free text") if contents.kind is Kind.TEXT else _("empty"), *parts]))
    if contents.kind is Kind.CATEGORY:
        count = len(contents.levels)
        about = ngettext("{count} category: {names}", "{count} categories: {names}", count)
        about = about.format(count=count, names=listing(contents.levels, 4))
        return Summary(" · ".join([about, *parts]), tuple(np.bincount(values.astype(np.intp))[:16].tolist()))
    low, high = values.min(), values.max()
    show = date_of if contents.kind is Kind.DATE else number
    mean = (values / len(values)).sum()
    about = _("{low} to {high} · mean {mean}").format(low=show(low), high=show(high), mean=show(mean))
    places = (values / 2 - low / 2) / (high / 2 - low / 2 or 1)
    return Summary(" · ".join([about, *parts]), tuple(np.histogram(places, 12, (0, 1))[0].tolist()))
