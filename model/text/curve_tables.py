"""Values read backwards, as rows of text under a header."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from ..data.columns import ParsedTable
from ..data.table import Kind
from ..errors import InputError
from ..i18n import _, number
from ..progress import Progress, unwatched
from ..results.curve import Curve, is_curve
from ..results.intervals import Margins
from ..results.snapshot import Snapshot

MOST_TARGETS = 200
_MOST_LABELS = 2


class NumberCell(str):
    """A number as it is shown, which keeps its full value for a spreadsheet."""

    value: float

    @classmethod
    def of(cls, value: float, text: str) -> NumberCell:
        cell = cls(text)
        cell.value = value
        return cell


def about_the_marks(table: Sequence[list[str]]) -> str:
    """Nothing if no row of this `backwards_table` has one."""
    if not any(row[-1] for row in table[1:]):
        return ""
    return _("⚠ marks a less certain answer: it is outside the training range, or only the curve's closest point.")


def labels_of(parsed: ParsedTable, rows: Sequence[int]) -> list[list[str]]:
    """The first columns of text, such as a well and a sample: their titles, and then their cells in these rows."""
    fields = [field for field in parsed.fields if field.contents.kind in (Kind.TEXT, Kind.CATEGORY)][:_MOST_LABELS]
    cells = ([parsed.table.cell(row, field.index) for field in fields] for row in rows)
    return [[field.title for field in fields], *cells]


def unknowns_table(snapshot: Snapshot, parsed: ParsedTable, progress: Progress = unwatched) -> list[list[str]]:
    """For the rows that have a reading but no value of the one variable. Empty unless they look like samples."""
    if not (snapshot.has_formula and is_curve(snapshot.problem)) or snapshot.problem.dataset.clock:
        return []
    rows = Curve(snapshot.problem).unknowns()
    if not 0 < len(rows) <= MOST_TARGETS or snapshot.problem.dataset.target.is_probability:
        return []
    targets = snapshot.problem.dataset.actual[rows].tolist()
    return backwards_table(snapshot, targets, labels_of(parsed, rows.tolist()), progress)[0]


def backwards_table(
    snapshot: Snapshot, targets: Sequence[float], labels: list[list[str]], progress: Progress = unwatched
) -> tuple[list[list[str]], list[tuple[float, float]]]:
    """A row for each answer, and the points of the curve that those are.

    `labels` is as `labels_of` gives it, or empty. Readings that share their last label also get their mean.
    """
    curve, points = Curve(snapshot.problem), []
    margins = Margins.at_epoch(snapshot)
    titles, *labels = labels or [[]] * (len(targets) + 1)
    rows = [[*titles, snapshot.formula.target.title, curve.variable.title, _("95% from"), _("95% to"), " "]]
    answers = defaultdict[str, list[float]](list)
    for done, (y, label) in enumerate(zip(targets, labels, strict=True)):
        progress(done / len(targets))
        given = [*label, NumberCell.of(y, number(y, 12))]
        try:
            solutions = curve.solve(snapshot.formula, margins, y)
        except InputError:
            solutions = []
            rows.append([*given, _where(curve, snapshot, y), "", "", ""])
        for each in solutions:
            ends = ("" if end is None or math.isinf(end) else _cell(curve, end) for end in (each.low, each.high))
            rows.append([*given, _cell(curve, each.x), *ends, "" if each.is_within_data and each.is_reached else "⚠"])
            points.append((each.x, y))
        if label and label[-1].strip():
            answers[label[-1]].append(solutions[0].x if len(solutions) == 1 else math.nan)
    means = {name: fmean(values) for name, values in answers.items() if len(values) > 1}
    if means:
        rows[0].insert(-1, _("Mean"))
        for row in rows[1:]:
            mean = means.pop(row[len(titles) - 1], math.nan)
            row.insert(-1, "" if math.isnan(mean) else _cell(curve, mean))
    return rows, points


def _cell(curve: Curve, x: float) -> str:
    return curve.shown(x) if curve.variable.kind is Kind.DATE else NumberCell.of(x, curve.shown(x))


def _where(curve: Curve, snapshot: Snapshot, y: float) -> str:
    """Of a reading that the curve never gives."""
    values = curve.predict(snapshot.formula, curve.seen)
    return _("above the curve") if y > values.max() else _("below the curve") if y < values.min() else _("no answer")
