"""A paper's tables with their three rules: as HTML, which Word and WPS take as real tables, and as LaTeX."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path

from ..data.terms.latex import as_text
from ..files import write_text
from ..text.paper import PaperTable

_THICK, _THIN = "1.5pt solid #000", "0.75pt solid #000"


def as_html(tables: Sequence[PaperTable]) -> str:
    """A word processor keeps only the styles that stand on the cells themselves."""
    body = "\n".join(map(_html_table, tables))
    return f'<!DOCTYPE html>\n<html><head><meta charset="utf-8"></head><body>\n{body}\n</body></html>\n'


def _html_table(table: PaperTable) -> str:
    rows, lines = [*table.head, *table.body], []
    for at, cells in enumerate(rows):
        top = _THICK if at == 0 else "none"
        bottom = _THICK if at == len(rows) - 1 else _THIN if at == len(table.head) - 1 else "none"
        style = f"border-top:{top};border-bottom:{bottom};border-left:none;border-right:none;padding:1pt 6pt"
        written = (
            f'<td style="{style}" align="{"center" if place else "left"}">{escape(cell) or "&nbsp;"}</td>'
            for place, cell in enumerate(cells)
        )
        lines.append(f"<tr>{''.join(written)}</tr>")
    return "\n".join(
        [
            f"<p><b>{escape(table.title)}</b></p>",
            '<table width="100%" cellspacing="0" style="border-collapse:collapse">',
            *lines,
            "</table>",
            f'<p style="font-size:9pt">{escape(table.note)}</p>',
        ]
    )


def as_latex(tables: Sequence[PaperTable]) -> str:
    return "% Needs \\usepackage{booktabs}.\n" + "\n".join(map(_latex_table, tables))


def _latex_table(table: PaperTable) -> str:
    def lines(rows: list[list[str]]) -> list[str]:
        # The braces keep a row that begins with [ or * from being taken for an argument of \\.
        return ["{}" + " & ".join(map(_latex_cell, cells)) + r" \\" for cells in rows]

    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering",
            rf"\caption{{{as_text(table.title)}}}",
            rf"\begin{{tabular}}{{l{'c' * (len(table.head[0]) - 1)}}}",
            r"\toprule",
            *lines(table.head),
            r"\midrule",
            *lines(table.body),
            r"\bottomrule",
            r"\end{tabular}",
            rf"\par\smallskip{{\footnotesize {_latex_cell(table.note)}}}",
            r"\end{table}",
            "",
        ]
    )


def _latex_cell(text: str) -> str:
    signs = {"−": "$-$", "×": r"$\times$", "²": "$^2$", "³": "$^3$", "≥": r"$\ge$", "≤": r"$\le$", "≠": r"$\ne$"}
    signs |= {"τ": r"$\tau$", "λ": r"$\lambda$"}
    return re.sub(r"(?<=\d)(\*+)$", r"$^{\1}$", as_text(text).translate(str.maketrans(signs)))


def write_tables(tables: Sequence[PaperTable], path: Path) -> None:
    write_text(path, as_latex(tables) if path.suffix.lower() == ".tex" else as_html(tables))
