"""Finding the constants inside a named curve, by variable projection (Golub and Pereyra, 1973).

For any inner constants, the best a and c are a linear fit. So a grid of them gives a start, and Gauss–Newton steps on
their logarithms do the rest. Descent then trains a and c, as it would for any term.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Matrix, Vector, sample_of
from ..data.dataset import Dataset
from ..data.names import ColumnName
from ..data.terms.dose_scale import DOSE_SCALES, LINEAR, DoseScale, infer_dose_scale
from ..data.terms.features import Feature, LearnedTerm
from ..data.terms.laws import LAWS, Inner, Law, NamedCurve
from ..data.terms.learned import Evaluation, Sources, Variable
from ..errors import InputError
from ..i18n import _
from .settings import Specification

_X = Variable(ColumnName(0, "x", "x"), "")
_ROWS_FOR_A_START = 2000
_MOST_STEPS, _MOST_HALVINGS = 100, 12
_SETTLED = 1e-9
_REACH = math.log(200)
"""How far a constant may go from its start. The starts cover all that the rows could show."""
_DIGITS = 7
_FLATTEST = 1e-8
"""A shape that varies by a smaller share of its size is a constant."""
_MAX_DOSE_DECADES = 100
"""Doses beyond 10¹⁰⁰ or below 10⁻¹⁰⁰ would overflow when squared or divided."""


def with_curve(dataset: Dataset, settings: Specification) -> Dataset:
    """With the curve that the settings name in the place of its one feature."""
    assert settings.curve
    law, (feature, *others) = LAWS[settings.curve], dataset.features
    if others or feature.term.has_categories:
        raise InputError(_("A named curve takes one feature, of numbers. Ignore the others, or choose no curve."))
    if settings.loss not in (None, "squared") or settings.is_penalised or dataset.target.logarithm:
        raise InputError(_("A named curve is fitted by least squares to the target itself, with no penalty."))
    x = dataset.x(dataset.used_rows)[:, 0]
    scale = LINEAR
    if law.is_dose_response:
        scale = DOSE_SCALES[settings.dose_scale] if settings.dose_scale else infer_dose_scale(feature.node, x)
    _check_domain(law, scale, x, feature.name)
    rows = _Rows(
        law,
        scale.compute_doses(dataset.x(dataset.training)[:, 0]),
        dataset.training_y,
        dataset.weights_among(dataset.training),
        settings.intercept,
    )
    if len(np.unique(rows.x)) < (fewest := len(law.starts(np.arange(3.0))[0]) + 1 + settings.intercept):
        message = _("This curve has {count} constants, so it needs at least as many different values of {name}.")
        raise InputError(message.format(count=fewest, name=feature.name))
    inner, runs_away = _best(rows)
    inner = tuple(float(f"{constant:.{_DIGITS}g}") for constant in inner)
    curve = NamedCurve(law, feature.node, inner, float(rows.x.min()), runs_away, scale)
    shape = Evaluation(dataset.sources, dataset.training).of(curve.shape(feature.node))
    if not (_FLATTEST * np.abs(shape).max() < np.ptp(shape) and np.abs(shape).max() < 1e100):
        raise InputError(
            _("The rows do not follow this curve, so they cannot settle its constants. Choose another, or none.")
        )
    term = LearnedTerm(curve.shape(feature.term.expression), (curve.shape(feature.node),))
    return replace(dataset, terms=(term,), features=(Feature(term, term.factors[0]),), has_terms=True, curve=curve)


def _check_domain(law: Law, scale: DoseScale, values: Vector, feature_name: str) -> None:
    """Raise `InputError` if `law` cannot be evaluated at the feature's `values` on this `scale`."""
    if scale.base:
        if np.abs(values).max() * math.log10(scale.base) > _MAX_DOSE_DECADES:
            message = _("The values of {name} are too large to be {scale}. Choose another dose scale.")
            raise InputError(message.format(name=feature_name, scale=_(scale.title)))
    elif law.needs_positive_x and values.min() < 0:
        message = _("This curve needs {name} to be 0 or more. If it is a logarithm, use a term such as 10^x.")
        if law.is_dose_response:
            message = _("This curve needs {name} to be 0 or more. If it is a logarithm, set the dose scale.")
        raise InputError(message.format(name=feature_name))


def linearised(dataset: Dataset) -> Dataset:
    """With one more feature for each inner constant. Near the optimum, that linear fit behaves as the curve does."""
    assert dataset.curve
    term = dataset.features[0].term
    slopes = (Feature(LearnedTerm(term.expression, (node,)), node) for node in dataset.curve.slopes())
    return replace(dataset, features=(*dataset.features, *slopes), curve=None)


@dataclass(frozen=True, eq=False)
class _Rows:
    law: Law
    x: Vector
    y: Vector
    weights: Vector | None
    has_intercept: bool

    def errors(self, inner: Inner) -> Vector:
        """The weighted residuals of the best a and c."""
        roots = np.ones(len(self.x)) if self.weights is None else np.sqrt(self.weights)
        shape = Evaluation(Sources({0: self.x})).of(self.law.shape(_X, inner, float(self.x.min())))
        with np.errstate(all="ignore"):
            columns = np.array([shape / np.abs(shape).max(), self.y]) * roots
            if self.has_intercept:
                columns -= np.outer(columns @ roots / (roots @ roots), roots)
            errors: Vector = columns[1] - columns[0] * (columns[0] @ columns[1] / (columns[0] @ columns[0]))
        return errors if np.isfinite(errors).all() else columns[1]

    def misfit(self, inner: Inner) -> float:
        return float(np.square(self.errors(inner)).sum())


def _best(rows: _Rows) -> tuple[Inner, bool]:
    """The inner constants, and whether one of them ran away."""
    some = sample_of(len(rows.x), _ROWS_FOR_A_START)
    sample = replace(rows, x=rows.x[some], y=rows.y[some], weights=None if rows.weights is None else rows.weights[some])
    start = np.array(min(rows.law.starts(rows.x), key=sample.misfit))

    def at(moves: Vector) -> Inner:
        return tuple((start * np.exp(moves)).tolist())

    moves = np.zeros(len(start))
    for _step in range(_MOST_STEPS):
        errors = rows.errors(at(moves))
        slopes: Matrix = (
            np.array(
                [rows.errors(at(moves + each)) - rows.errors(at(moves - each)) for each in 1e-5 * np.eye(len(start))]
            ).T
            / 2e-5
        )
        step = -np.linalg.lstsq(slopes, errors)[0]
        step /= max(1, np.abs(step).max())
        for _halving in range(_MOST_HALVINGS):
            if rows.misfit(at(moves + step)) <= errors @ errors:
                break
            step /= 2
        else:
            break
        moves = moves + step
        if np.abs(step).max() < _SETTLED or np.abs(moves).max() > _REACH:
            break
    return at(moves), bool(np.abs(moves).max() > _REACH)
