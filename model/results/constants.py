"""The constants of a named curve, each with its unit and its uncertainty."""

import math
from dataclasses import dataclass

import numpy as np

from ..data.terms.dose_scale import DoseScale
from ..data.terms.learned import Variable
from ..training.problem import Problem
from .covariance import Covariance


@dataclass(frozen=True)
class Measured:
    key: str
    title: str
    """Untranslated."""
    unit: str
    value: float
    standard_error: float
    """NaN if there is none."""


def constants_of(problem: Problem) -> list[Measured]:
    """Of the exact fit. Their standard errors are those of the linearised fit, as in scipy's `curve_fit`."""
    if (curve := problem.dataset.curve) is None:
        return []
    a, count = float(problem.exact.slopes[0]), len(curve.inner) + 1 + problem.settings.intercept
    own, root = np.array([a, *curve.inner, problem.exact.intercept]), np.full((1, count), np.nan)
    if (covariance := Covariance.of(problem)) and problem.linearised.size == count and a:
        # The coefficient of an inner constant's slope is a times the change in its logarithm.
        units = np.array([1, *(each / a for each in curve.inner), 1])[:count]
        root = covariance.standard.to_original(covariance.root.T) * units * math.sqrt(covariance.dispersion)
    column = curve.dose if isinstance(curve.dose, Variable) else curve.x
    unit = {"x": column.unit if isinstance(column, Variable) else "", "y": problem.dataset.target.unit, "": ""}
    found = []
    for each in curve.law.constants(a, curve.inner):
        if any(each.weights[:count]):
            error = float(np.linalg.norm(root @ each.weights[:count]))
            found.append(Measured(each.key, each.title, unit[each.unit], float(own @ each.weights), error))
            if each.unit == "x" and curve.dose_scale.base:
                found.append(_convert_to_log_scale(found[-1], curve.dose_scale))
    return found


def _convert_to_log_scale(dose: Measured, scale: DoseScale) -> Measured:
    """Return a constant such as EC50 on the feature's own `scale`, with its standard error by the delta method."""
    assert scale.base
    value = scale.sign * math.log(dose.value, scale.base)
    standard_error = dose.standard_error / (dose.value * math.log(scale.base))
    return Measured(f"log_{dose.key}", scale.prefix + dose.title, "", value, standard_error)


def unsettled(problem: Problem) -> list[Measured]:
    """The constants that the rows cannot settle. It is the inner ones that tell: each must at least have a sign."""
    curve, found = problem.dataset.curve, constants_of(problem)
    if curve is None:
        return []
    of_the_law = curve.law.constants(1, curve.inner)
    inner = {each.key for each in of_the_law if any(each.weights[1:-1])}
    loose = [each for each in found if each.key in inner and not 2 * each.standard_error < abs(each.value)]
    return loose or [each for each in found if each.key in inner and curve.runs_away]
