"""A summary of a fit, as text for a terminal and as HTML for a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from ..results.inference import Inference
from ..results.snapshot import Snapshot
from ..text import statistics_notes, tables
from ..text.explanation import on_new_rows
from ..text.outcome import Outcome
from ..text.verdict import verdict


@dataclass(frozen=True, repr=False)
class Summary:
    """The same summary in two forms. `print` shows the text, and a notebook the HTML."""

    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def build_summary(outcome: Outcome, inference: Inference | None, extra_notes: Sequence[str]) -> Summary:
    snapshot = outcome.snapshot
    parts = [render_formula_html(snapshot, inference)]
    if snapshot.has_formula:
        scores = tables.figures(snapshot, outcome.residuals)
        parts.append(_render_table([[score.title for score in scores], [score.text for score in scores]]))
        paragraphs = statistics_notes.about_constants(outcome.diagnostics.constants)
        parts += map(_render_paragraph, [*paragraphs, on_new_rows(outcome.diagnostics, snapshot)])
    if inference:
        parts.append(_render_table([["", ""], *tables.fit_table(inference, snapshot.is_optimal)]))
    if inference and inference.term_tests:
        parts.append(_render_table(tables.term_test_columns(inference).table()))
    notes = [outcome.rows_used, *outcome.notes, *extra_notes, *(finding.text for finding in outcome.advice)]
    parts.append("<ul>" + "".join(f"<li>{escape(note)}</li>" for note in notes) + "</ul>")
    return Summary("\n\n".join([outcome.text(statistics=True), *extra_notes]), _wrap("\n".join(parts)))


def render_formula_html(snapshot: Snapshot, inference: Inference | None) -> str:
    """Return the formula, the state of training and the table of coefficients as an HTML fragment."""
    parts = [_render_paragraph(verdict(snapshot).text)]
    if snapshot.has_formula:
        parts.insert(0, f"<p><b>{escape(str(snapshot.formula))}</b></p>")
        parts.append(_render_table(tables.coefficient_columns(snapshot, inference).table()))
        parts.append(_render_paragraph(statistics_notes.inference_note(snapshot)))
    return _wrap("\n".join(parts))


def _wrap(html: str) -> str:
    """Return `html` in an element that MathJax skips, so that a $ in a column's name stays a dollar sign."""
    return f'<div class="tex2jax_ignore mathjax_ignore">\n{html}\n</div>'


def _render_paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def _render_table(rows: Sequence[Sequence[str]]) -> str:
    """Return a table whose first row is the header, unless that is blank."""

    def render_row(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    header = render_row(rows[0], "th") if any(rows[0]) else ""
    return "<table>" + header + "".join(render_row(cells, "td") for cells in rows[1:]) + "</table>"
