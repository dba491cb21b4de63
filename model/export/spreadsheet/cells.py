"""How a spreadsheet's formula gets a column's values from its cells, as they are written.

A spreadsheet holds 12% as 0.12, 1.1万 as text and 20240115 as twenty million. Each way of writing that the column has
is given its own reading. Any other gives an error, and a column in which two cannot be told apart is refused.
"""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...arrays import Indices
from ...data.columns import ParsedTable
from ...data.field import Field
from ...data.parse import units
from ...data.parse.categories import differ_by_case
from ...data.parse.contents import read_as_categories
from ...data.parse.numbers import gap_codes, split_numbers, tidy
from ...data.parse.powers_of_ten import POWER_OF_TEN
from ...data.table import Kind, Mark, Table
from ...data.terms.learned import Variable
from .capacity import FIRST_DAY, LONGEST_LITERAL, length
from .refusals import misread, mixed, too_early
from .times import ISO_TEXT, date_reading, duration_reading

NO_VALUE = "NA()"
_MOST_AFFIXES = 40
"""Each is tried within the IF of the one before."""
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
"""Spreadsheets keep, drop or replace these as they please."""
_HELD_AS_NUMBER = re.compile(r"[\s+\-()$€£¥%]*")
_MAY_BE_TAKEN_FOR_A_NUMBER = r"(?i)^(?:[\s+\-($€£¥]*[0-9][0-9\s.,:/\-]*[%)€]?|true|false)$"


@dataclass(frozen=True)
class Cells:
    """Formulas in which {0} stands for the cell."""

    if_number: str = "{0}"
    if_text: str = NO_VALUE
    gaps: tuple[str, ...] = ("",)
    levels: tuple[tuple[str, ...], ...] = ()
    """The spellings of each category."""
    keeps_case: bool = False
    """Whether letter case tells its categories apart."""
    has_early_dates: bool = False
    """Whether some of its dates lie before a spreadsheet's first."""

    @property
    def are_plain(self) -> bool:
        return (self.if_number, self.if_text) == ("{0}", NO_VALUE)

    def value(self, cell: str) -> str:
        """The formula for the cell's value, which gives an error if it has none."""
        return f"IF(ISNUMBER({{0}}),{self.if_number},{self.if_text})".format(cell)

    def is_gap(self, cell: str) -> str:
        return _is_any_of(self.gaps, cell, self.keeps_case)

    def is_level(self, cell: str, level: int) -> str:
        return _is_any_of(self.levels[level], cell, self.keeps_case)


def cells_of(variable: Variable, parsed: ParsedTable) -> Cells:
    field, table = parsed.fields[variable.column], parsed.table
    rows = np.flatnonzero(table.marks <= Mark.LEFT_OUT)
    text = table.columns[field.index].cells.fill_null("")
    gaps = ("", *text.gather(rows[field.contents.gaps[rows]]).unique(maintain_order=True))
    if variable.kind is Kind.CATEGORY:
        spellings = text.gather(rows).unique(maintain_order=True)
        codes = read_as_categories(spellings, table.value_format, variable.levels).values
        levels = tuple((level, *spellings.filter(codes == at)) for at, level in enumerate(variable.levels))
        _check_categories(field, levels, is_text_file=not table.dialect.sheets)
        return Cells(gaps=gaps, levels=levels, keeps_case=differ_by_case(variable.levels))
    read = rows[~np.isnan(field.contents.values[rows])]
    affixes: list[tuple[str, str, float]] = []
    if variable.kind is Kind.DATE:
        for example in text.gather(read[field.contents.values[read] < FIRST_DAY][:1]):
            raise too_early(field, example)
        if_number, if_text = date_reading(field, text.gather(read)), ISO_TEXT
    elif text.gather(read).str.contains("[0-9]:[0-9]").any():
        if_number, if_text = duration_reading(field, text.gather(read))
    else:
        factor, affixes = _factors(field, text, read)
        if_number = NO_VALUE if factor is None else "{0}" + _times(factor)
        if_text = _text_reading(affixes, field.contents.decimal)
    _check_bad_cells(field, text, np.intersect1d(field.contents.bad, rows), if_number != NO_VALUE, affixes)
    if codes_for_gaps := gap_codes(
        field.contents.codes, table.value_format, field.contents.decimal, field.contents.unit
    ):
        tests = ",".join(f"{{0}}={code:.15g}" for code in codes_for_gaps)
        if_number = f"IF(OR({tests}),NA(),{if_number})"
    return Cells(if_number, if_text, gaps)


def check_marks(field: Field, table: Table, has_decimal_commas: bool) -> None:
    """Refuse a text file's number such as 10.150, which is ten thousand to one spreadsheet and ten to another."""
    if (
        field.contents.kind is Kind.NUMBER
        and not table.dialect.sheets
        and (field.contents.decimal == ",") != has_decimal_commas
    ):
        cells = table.columns[field.index].cells
        for example in cells.filter(cells.str.contains(r"^\s*-?[1-9][0-9]{0,2}[.,][0-9]{3}\s*$")).head(1):
            raise misread(field, example)


def quoted(text: str) -> str:
    """Text within a formula. It is joined from pieces if it is long, or has tabs or line breaks."""
    pieces = []
    for run in filter(None, re.split(r"([\t\n])", re.sub(r"\r\n?", "\n", text))):
        if run in ("\t", "\n"):
            pieces.append(f"CHAR({ord(run)})")
            continue
        # A quotation mark is doubled, and some characters count as two.
        size = LONGEST_LITERAL if length(run) + run.count('"') <= LONGEST_LITERAL else LONGEST_LITERAL // 2
        pieces += ('"' + run[start : start + size].replace('"', '""') + '"' for start in range(0, len(run), size))
    return "&".join(pieces) or '""'


def _is_any_of(spellings: tuple[str, ...], cell: str, keeps_case: bool) -> str:
    tests = []
    for spelling in spellings:
        text = re.sub(" +", " ", spelling).strip(" ")
        if keeps_case:
            tests.append(f"EXACT(TRIM({cell}),{quoted(text)})")
        elif any(sign.lower() != sign.upper() for sign in text if not sign.isascii()):
            # A spreadsheet lowers İ and Σ in its own way, and its = may take ß for ss.
            tests.append(f"EXACT(LOWER(TRIM({cell})),LOWER({quoted(text)}))")
        else:
            tests.append(f"LOWER(TRIM({cell}))={quoted(text.lower())}")
        value = _held_as(text)
        if value in ("TRUE()", "FALSE()"):
            tests.append(f"AND(ISLOGICAL({cell}),{cell}={value})")
        elif value and (value != text or "." in text):  # As a number, it would not be written so.
            tests.append(f"AND(ISNUMBER({cell}),{cell}={value})")
    tests = list(dict.fromkeys(tests))
    return tests[0] if len(tests) == 1 else f"OR({','.join(tests)})"


def _held_as(text: str) -> str | None:
    """The number or truth value that a spreadsheet makes of a category as it opens a text file."""
    if text.lower() in ("true", "false"):
        return f"{text.upper()}()"
    if re.fullmatch(r"[-+]?[0-9]{1,15}(\.[0-9]+|,[0-9]{1,2})?([eE][-+]?[0-9]{1,2})?", text):
        return f"{float(text.replace(',', '.')):.15g}"
    return None


def _check_categories(field: Field, levels: tuple[tuple[str, ...], ...], is_text_file: bool) -> None:
    """Refuse categories that a spreadsheet would alter or merge, as it does 01 and 1, or True and TRUE."""
    owners: dict[str, int] = {}
    for level, spellings in enumerate(levels):
        for spelling in spellings:
            value = _held_as(spelling.strip()) if is_text_file else None
            if _UNPRINTABLE.search(spelling) or (value and owners.setdefault(value, level) != level):
                raise misread(field, spelling)


def _factors(field: Field, text: pl.Series, rows: Indices) -> tuple[float | None, list[tuple[str, str, float]]]:
    """What to multiply by: a cell that holds a number, and the digits between each pair of affixes."""
    values, written = field.contents.values, tidy(text.gather(rows).unique(maintain_order=True))
    for example in written.filter(written.str.contains(POWER_OF_TEN)).head(1):
        raise misread(field, example)
    is_plain = text.gather(rows).str.contains(r"^-?[0-9]*[.,]?[0-9]*(?:[eE][-+]?[0-9]+)?$").to_numpy()
    plain = rows[is_plain & (values[rows] != 0)]
    rows = np.append(plain[:20], rows[~is_plain])
    parts = split_numbers(text.gather(rows), field.contents.decimal).with_columns(value=values[rows])
    parts = parts.filter(pl.col("size") > 0, pl.col("size").is_finite())
    factors = parts.group_by("before", "after", maintain_order=True).agg(
        (pl.col("value") / pl.col("size")).median().round_sig_figs(14), pl.len()
    )
    of_numbers, affixes = set(), {}
    for before, after, factor, _count in factors.sort("len", descending=True, maintain_order=True).iter_rows():
        if _HELD_AS_NUMBER.fullmatch(before + after):
            of_numbers.add(float(f"{abs(factor) * (100 if '%' in before + after else 1):.12g}"))
        if before.endswith("-"):
            factor = -factor  # The sign is read with the digits.
        if before.rstrip("+-") or after:
            affixes[before.rstrip("+-"), after] = factor
    if len(of_numbers) > 1 or len(affixes) > _MOST_AFFIXES:
        raise mixed(field)
    # Among 万, a bare 340 may or may not be in 万.
    is_multiple = units.is_plain_amount(field.contents.unit) and units.measure(field.contents.unit)[1] != 1
    usual = None if is_multiple or len(set(map(abs, affixes.values()))) > 1 else 1.0
    return next(iter(of_numbers), usual), [(*pair, factor) for pair, factor in affixes.items()]


def _text_reading(affixes: list[tuple[str, str, float]], decimal: str) -> str:
    reading = NO_VALUE
    marks = '".",","' if decimal == "." else '",","."'
    # Each wraps the ones before, so the longest is tried first.
    for before, after, factor in sorted(affixes, key=lambda each: len(each[0] + each[1])):
        size = len(before + after)
        tests = [f"LEN({{0}})>{size}"]
        for side, affix in (("LEFT", before), ("RIGHT", after)):
            if affix:
                literal = quoted(affix).replace("{", "{{").replace("}", "}}")
                tests.append(f"EXACT({side}({{0}},{len(affix)}),{literal})")
        digits = f"MID({{0}},{len(before) + 1},LEN({{0}})-{size})"
        reading = f"IF(AND({','.join(tests)}),NUMBERVALUE({digits},{marks}){_times(factor)},{reading})"
    return reading


def _times(factor: float) -> str:
    return "" if factor == 1 else f"*{factor:.15g}"


def _check_bad_cells(
    field: Field, text: pl.Series, rows: Indices, takes_numbers: bool, affixes: list[tuple[str, str, float]]
) -> None:
    bad = tidy(text.gather(rows).unique(maintain_order=True))
    between = (
        f"^{pl.escape_regex(before)}[-+0-9.,\\s]+{pl.escape_regex(after)}$" for before, after, _factor in affixes
    )
    for pattern in (*([_MAY_BE_TAKEN_FOR_A_NUMBER] if takes_numbers else []), *between):
        for example in bad.filter(bad.str.contains(pattern)).head(1):
            raise misread(field, example)
