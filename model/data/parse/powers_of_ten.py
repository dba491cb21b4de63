"""Numbers that are written with a power of ten, such as 10^3 or 1.5×10⁻³."""

import re

import polars as pl

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
POWER_OF_TEN = (
    r"^(?P<sign>[-+]?)(?:(?P<factor>[0-9]+(?:[.,][0-9]+)?) ?[×xX*·] ?)?10"
    rf"(?P<exponent>(?:\^|\*\*)(?:[-+]?[0-9]+|\([-+]?[0-9]+\))|[⁻⁺]?[{_RAISED[:10]}]+)(?P<unit>[^0-9.,{_RAISED}].*)?$"
)
_TO_DIGITS = str.maketrans(_RAISED, "0123456789-+", "^*()")


def with_exponent(cell: str) -> str:
    """1.5×10^3 as 1.5e3, and any other cell as it is."""
    found = re.match(POWER_OF_TEN, cell)
    if not found:
        return cell
    return f"{found['sign']}{found['factor'] or 1}e{found['exponent'].translate(_TO_DIGITS)}{found['unit'] or ''}"


def with_exponents(text: pl.Series) -> pl.Series:
    powers = text.filter(text.str.contains(POWER_OF_TEN)).unique()
    return text.replace({cell: with_exponent(cell) for cell in powers}) if len(powers) else text
