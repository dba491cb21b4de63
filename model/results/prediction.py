"""Using the formula on one new row that is typed into a form."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..data.dataset import Dataset, why_undefined
from ..data.terms.expression import Call, Node
from ..data.terms.learned import Categories, Evaluation, Sources, Variable, needed_variables
from ..data.terms.notation import name_of
from ..errors import InputError
from ..i18n import _, listing
from .extrapolation import amplified
from .intervals import Intervals, Margins
from .new_rows import Extent, typed_value, written
from .outlook import Outlook
from .snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Prediction:
    value: float
    contributions: tuple[float, ...]
    """Each feature's part of the total, then the intercept. A forecast is no such sum, and has none."""
    intervals: Intervals | None
    warnings: tuple[str, ...]


def predict_typed(
    snapshot: Snapshot,
    typed: Mapping[Variable, str],
    ranges: Mapping[Variable, Extent],
    margins: Margins | None,
    outlook: Outlook | None = None,
) -> Prediction:
    """A field may be left empty if the formula fills its gaps."""
    formula, dataset = snapshot.formula, snapshot.problem.dataset
    values, outside = {}, {}
    for variable, text in typed.items():
        is_gap = not text.strip() and variable in filled_variables(dataset)
        values[variable.column] = value = np.array([np.nan]) if is_gap else typed_value(variable, text)
        extent = ranges[variable]
        if value[0] < extent.low or value[0] > extent.high:
            message = _("{name} lies outside the training range, {low} to {high}, so the prediction is less sure.")
            low, high = written(variable, extent.low), written(variable, extent.high)
            outside[variable] = message.format(name=variable.name, low=low, high=high)
    sources = Sources(values)
    x = dataset.x(slice(None), sources)
    for at in np.flatnonzero(np.isnan(x[0]))[:1]:
        raise InputError(why_no_value(next(Evaluation(sources).causes(dataset.features[at].node))[0]))
    predicted = float(formula.predict_from(x)[0])
    if not abs(predicted) < 1e150:
        raise InputError(_("These numbers are too large to predict from."))
    warnings = list(outside.values())
    if amplified(dataset, ranges, Evaluation(sources), np.array([predicted])).any():
        warnings.insert(0, _("This is far beyond anything that the formula has seen. Do not trust it."))
    terms = np.append(x[0], 1.0)[: len(formula.coefficients)] * formula.coefficients
    if outlook and not np.isnan(forecast := outlook.ahead(sources, np.arange(1))).any():
        others = (said for variable, said in outside.items() if variable not in outlook.timetable.clock.variables)
        intervals = Intervals(forecast[1:], np.full((2, 1), np.nan))
        return Prediction(float(forecast[0, 0]), (), intervals, (*others, outlook.why_not_the_formula))
    return Prediction(
        predicted,
        tuple(terms.tolist()),
        margins.intervals_at(formula, sources) if margins and snapshot.is_optimal else None,
        tuple(warnings),
    )


def filled_variables(dataset: Dataset) -> set[Variable]:
    """Those whose value the formula can do without."""
    needed = (variable for term in dataset.groups for factor in term.factors for variable in needed_variables(factor))
    return set(dataset.variables) - set(needed)


def why_no_value(cause: Node) -> str:
    """`cause` is the innermost part of a term that has none."""
    if isinstance(cause, Call):
        return why_undefined(cause)
    if isinstance(cause, Categories):
        return unseen_category(name_of(cause), [cause.label(level) for level in range(len(cause.values))])
    return _("{name} has a gap.").format(name=name_of(cause))


def unseen_category(name: str, levels: list[str]) -> str:
    return _("{name} has a category that no training row had. They had: {levels}.").format(
        name=name, levels=listing(levels)
    )
