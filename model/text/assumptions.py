"""Telling the user what was assumed in reading a table, and what stays out of the fit."""

import numpy as np

from ..data.columns import ParsedTable, bad_cell
from ..data.dataset import Dataset
from ..data.table import SEPARATORS, Kind, Mark, Period
from ..data.terms.writing import write_term
from ..i18n import N_, _, listing, ngettext, number
from .times import time_assumptions

WHY_OUT = {
    Mark.LEFT_OUT: N_("left out by you"),
    Mark.UNITS: N_("units or types"),
    Mark.TOTAL: N_("total or average"),
    Mark.NOTE: N_("note"),
    Mark.TOO_LONG: N_("more cells than the header"),
    Mark.TOO_SHORT: N_("fewer cells than the others"),
}
_ENCODING_NAMES = {"gb18030": "GBK", "cp950": "Big5", "big5hkscs": "Big5", "big5": "Big5"}


def encoding_name(codec: str) -> str:
    return _ENCODING_NAMES.get(codec, codec.upper().replace("CP125", "Windows-125").removesuffix("-SIG"))


def assumptions(parsed: ParsedTable, dataset: Dataset | None) -> list[str]:
    """Short phrases, and none at all for a clean file."""
    table, dialect = parsed.table, parsed.table.dialect
    used = [parsed.used[at] for at in sorted(parsed.used)]
    said = []
    if len(dialect.sheets) > 1:
        said.append(_("sheet {name}").format(name=dialect.sheet))
    if count := len(dialect.other_blocks):
        phrase = ngettext("{range}; {count} other block", "{range}; {count} other blocks", count)
        said.append(phrase.format(range=dialect.cell_range, count=count))
    elif dialect.cell_range:
        said.append(dialect.cell_range)
    if not dialect.encoding.startswith(("utf-8", "ascii")):
        said.append(encoding_name(dialect.encoding))
    if dialect.separator != ",":
        said.append(_(SEPARATORS.get(dialect.separator, "")) or dialect.separator)
    if any(field.contents.decimal == "," and field.contents.kind is Kind.NUMBER for field in used):
        said.append(_("decimal commas"))
    if count := sum(any(map(str.strip, line)) for line in dialect.titles):
        said.append(ngettext("{count} title line skipped", "{count} title lines skipped", count).format(count=count))
    if not dialect.has_header:
        said.append(_("no header"))
    for mark, why in WHY_OUT.items():
        if count := len(table.rows_marked(mark)):
            phrase = ngettext("{count:,} row out ({why})", "{count:,} rows out ({why})", count)
            said.append(phrase.format(count=count, why=_(why)))
    if table.condition and (count := len(parsed.filtered_out)):
        phrase = ngettext("{count:,} row out ({why})", "{count:,} rows out ({why})", count)
        condition = write_term(table.condition, parsed)
        said.append(phrase.format(count=count, why=_("only {condition} is used").format(condition=condition)))
    has_years = any(
        field.contents.kind is Kind.DATE or parsed.hints[field.index].heading.period is Period.YEARS for field in used
    )
    for field in used:
        said += time_assumptions(field, has_years)
        if table.columns[field.index].value_labels and field.contents.kind is Kind.NUMBER:
            said.append(_("{name} read as the numbers behind its labels").format(name=field.name))
        if field.contents.converted:
            said.append(
                _("{name}: {units} converted to {unit}").format(
                    name=field.name, units=listing(field.contents.converted), unit=field.unit or _("plain numbers")
                )
            )
    if codes := dict.fromkeys(code for field in used for code in field.contents.codes):
        said.append(_("{markers} read as a gap").format(markers=listing(number(code, 9) for code in codes)))
    if footnotes := dict.fromkeys(mark for field in used for mark in field.contents.footnotes):
        said.append(_("footnote marks ignored ({marks})").format(marks=listing(footnotes, 4)))
    if table.value_format.gaps:
        said.append(_("{markers} read as a gap").format(markers=listing(table.value_format.gaps)))
    if dataset is None:
        return said
    undefined = len(np.unique(np.concatenate([np.arange(0), *(each.rows for each in dataset.undefined)])))
    if undefined:
        phrase = ngettext(
            "{count:,} row is outside a term's domain", "{count:,} rows are outside a term's domain", undefined
        )
        said.append(phrase.format(count=undefined))
    if count := dataset.weightless:
        said.append(
            ngettext("{count:,} row has a weight of 0", "{count:,} rows have a weight of 0", count).format(count=count)
        )
    unlabelled_count = 0
    if column := dataset.group_column if table.grouping else None:
        unlabelled_count = int(np.count_nonzero(column.get_unlabelled_mask(dataset.with_gaps)))
        if unlabelled_count:
            phrase = ngettext("{count:,} row out ({why})", "{count:,} rows out ({why})", unlabelled_count)
            why = _("no group label in {name}").format(name=column.field.name)
            said.append(phrase.format(count=unlabelled_count, why=why))
    if count := len(dataset.with_gaps) - undefined - dataset.weightless - unlabelled_count:
        phrase = ngettext("{count:,} row has gaps", "{count:,} rows have gaps", count)
        if any(len(field.contents.bad) for field in used):
            phrase = ngettext("{count:,} row has a bad cell", "{count:,} rows have bad cells or gaps", count)
        said.append(phrase.format(count=count))
    if count := len(dataset.unseen):
        said.append(_("held-out rows with a category unseen in training: {count:,}").format(count=count))
    return said


def bad_cells(parsed: ParsedTable, most: int = 5) -> list[str]:
    places = sorted((int(row), field.index) for field in parsed.used.values() for row in field.contents.bad[:most])
    return [bad_cell(parsed, row, parsed.fields[column]) for row, column in places[:most]]
