"""The note that says on which scale a dose–response curve reads its feature."""

from ..data.terms.dose_scale import find_named_scale
from ..data.terms.notation import name_of
from ..i18n import _
from ..training.problem import Problem


def describe_dose_scale(problem: Problem) -> list[str]:
    """Return a note if the feature is read as a logarithm, or is named like one but automatically read as doses."""
    curve = problem.dataset.curve
    if curve is None or not curve.law.is_dose_response:
        return []
    if curve.dose_scale.base:
        message = _("{name} is read as {scale}, so the curve is fitted to {dose}.")
        return [message.format(name=name_of(curve.x), scale=_(curve.dose_scale.title), dose=name_of(curve.dose))]
    if problem.settings.dose_scale is None and find_named_scale(curve.x):
        message = _("{name} is read as doses: its name suggests logarithms, but its values do not.")
        return [message.format(name=name_of(curve.x))]
    return []
