"""The formula for one cell beside the user's own table, to be filled down."""

import re
from decimal import Decimal

import numpy as np

from ...data.columns import ParsedTable
from ...data.io.cell_range import column_letters
from ...data.table import Mark, Table
from ...data.terms.operators import Binding
from ...errors import InputError
from ...i18n import _, sentences
from ...results.formula import Formula
from .capacity import excess_of
from .cells import cells_of, check_marks
from .notation import SheetNotation


def spreadsheet_formula(formula: Formula, parsed: ParsedTable, in_file: Table | None, semicolons: bool) -> str:
    """`in_file` is the table as its file has it, if it has one: columns may have been moved here since."""
    variables, table = formula.problem.dataset.variables, in_file or parsed.table
    keys = [parsed.table.columns[variable.column].key for variable in variables]
    if not table.positions.keys() >= set(keys):
        raise InputError(
            _("The file does not have these columns as they stand here. Save the table, or export the workbook.")
        )
    for variable in variables:
        check_marks(parsed.fields[variable.column], parsed.table, has_decimal_commas=semicolons)
    letters = (column_letters(table.dialect.offset[1] + table.positions[key]) for key in keys)
    addresses = {variable: f"{column}{first_row(table)}" for variable, column in zip(variables, letters, strict=True)}
    notation = SheetNotation(addresses, {variable: cells_of(variable, parsed) for variable in variables})
    terms = formula.sum_of_terms(
        [size.upper() for size in formula.in_full()],
        lambda size, feature: f"{size}*{notation.write(feature.node, Binding.PRODUCT)}",
    )
    text = "=" + notation.checked(notation.write(formula.expression(terms)))
    written = _with_semicolons(text) if semicolons else text
    if excess := excess_of(written):
        raise InputError(sentences([excess, _("Export the workbook instead.")]))
    return written


def first_row(table: Table) -> int:
    """The spreadsheet's number for the table's first row of data, whether or not that is trained on."""
    dialect, data = table.dialect, np.flatnonzero(table.marks <= Mark.LEFT_OUT)
    first = next((row for row in data[:1000].tolist() if any(table.cell(row, at) for at in range(table.width))), 0)
    return dialect.offset[0] + len(dialect.titles) + dialect.has_header + first + 1


def _with_semicolons(formula: str) -> str:
    """1.25 is written 125E-2, which reads the same whichever the decimal mark is."""

    def converted(found: re.Match[str]) -> str:
        if found[0] == ",":
            return ";"
        if found[0].startswith('"'):
            return found[0]
        _sign, digits, exponent = Decimal(found[0]).as_tuple()
        return "".join(map(str, digits)) + f"E{exponent}"

    return re.sub(r'"[^"]*"|,|[0-9]+\.[0-9]+(?:[eE][-+]?[0-9]+)?', converted, formula)
