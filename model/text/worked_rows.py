"""A small table with each row's prediction and error worked out beside it, and their sums."""

from collections.abc import Collection

import numpy as np

from ..arrays import Vector, holds
from ..data.columns import ParsedTable
from ..data.table import Role
from ..i18n import _, number
from ..results.snapshot import Snapshot, own_spread
from .steps import feature_letter


def worked_rows(
    parsed: ParsedTable, snapshot: Snapshot, figures: Collection[str], concealed: Collection[str] = ()
) -> list[list[str]]:
    """A header, the rows and, if `figures` asks for totals, their sum and their mean."""
    dataset = snapshot.problem.dataset
    rows = np.union1d(dataset.training, dataset.held_out)
    fields = sorted(parsed.used.values(), key=lambda field: (field.role is Role.TARGET, field.index))
    predicted = snapshot.predict(rows)
    errors = predicted - dataset.actual[rows]
    errors[np.abs(errors) < 1e-7 * own_spread(snapshot.problem)[0]] = 0
    first = snapshot.problem.scaling.apply(dataset.x(rows))[:, 0]
    with np.errstate(over="ignore"):
        worked = {
            "predicted": (_("Predicted ŷ"), predicted),
            "error": (_("Error e"), errors),
            "square": ("e²", errors**2),
            "product": (f"e × {feature_letter(snapshot.problem)}", errors * first),
        }
    worked = {name: column for name, column in worked.items() if name in figures}
    table = [[_("Row"), *(field.title for field in fields), *(title for title, _values in worked.values())]]
    for at, row in enumerate(rows.tolist()):
        cells = ("?" if name in concealed else number(values[at]) for name, (_title, values) in worked.items())
        mark = "◇ " if holds(dataset.held_out, row) else ""
        table.append([f"{mark}{row + 1}", *(parsed.table.cell(row, field.index) for field in fields), *cells])
    for title, count in ((_("Sum"), 1), (_("Mean"), len(rows))) if "totals" in figures else ():
        totals = (
            "" if name == "predicted" else "?" if {name, "totals"} & set(concealed) else _total(values, count)
            for name, (_title, values) in worked.items()
        )
        table.append([title, *[""] * len(fields), *totals])
    return table


def _total(values: Vector, count: int) -> str:
    total = float(values.sum())
    return number(total / count if abs(total) > 1e-7 * np.abs(values).sum() else 0)
