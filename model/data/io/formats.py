"""Telling the kinds of file apart, without loading their readers."""

import re

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".data", ".md")
PACKAGE_SUFFIXES = (".sav", ".zsav", ".dta")
READ_ONLY_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", *PACKAGE_SUFFIXES, ".arff")
"""Such files hold more than a table's text, so none is ever written."""
TABLE_SUFFIXES = (*TEXT_SUFFIXES, *READ_ONLY_SUFFIXES)
ZIP_SIGNATURE, XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_markup(sample: str) -> bool:
    start = re.match(r"\ufeff?\s*<(\?xml|!doctype|!--|html|head|meta|body|table|style|div|workbook)\b", sample, re.I)
    return bool(start and re.search(r"<(table|\w*:?workbook)[\s>]", sample, re.IGNORECASE))
