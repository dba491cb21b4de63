"""Everything that follows from the data and the specification, prepared once and shared by every run on them."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..arrays import EPSILON, Indices, Matrix, Vector, as_slice, mean_square
from ..data.columns import ParsedTable
from ..data.dataset import Dataset, make_dataset
from ..data.duplicates import Duplicates
from ..data.series import in_time_order
from ..data.split import Split
from ..data.table import Weighting, WeightType
from ..data.terms.expression import Node
from ..data.terms.links import Link, Logarithm
from ..data.weights import Weights
from ..errors import InputError
from ..i18n import _, sentences
from ..progress import Progress, unwatched
from .fitted_model import FittedModel
from .groups import Groups, columns_of_categories, groups_in
from .least_squares import LeastSquares
from .losses import LOSSES, Binomial, Logistic, Loss, SquaredError
from .moments import Moments, measure
from .objective import Objective
from .optimum import MOST_ROUNDS, Optimum, minimum
from .redundancy import Redundant, without_redundancy
from .scaling import Scaling, Sizes
from .settings import Specification
from .sketch import Sketch
lazy from ..data.weight_types import infer_weight_type
lazy from .blockwise import FEWEST_ROWS, Blockwise
lazy from .inner_constants import linearised, with_curve

_LARGEST, _SMALLEST = 1e120, 1e-120
"""Squares of the values, and of their ratios, must still fit in a float."""
_WIDE_SCATTER = 1.5
"""A power law whose mean is this many times its typical value gives the typical one: a few rows make that mean."""
_SERIAL, _SERIAL_BY_CHANCE = 0.25, 2.5
"""The least serial correlation that counts, as it is and in standard errors."""
_BINOMIAL = Binomial()
_Z_99 = 2.326
"""The 0.99 quantile of the standard normal distribution."""
_PERFECT = 1e-14
"""Of the baseline. A lower score is what rounding leaves of 0."""


@dataclass(frozen=True, eq=False)
class Problem:
    dataset: Dataset
    settings: Specification
    dropped_features: tuple[Redundant, ...]
    moments: Moments
    sizes: Sizes
    standard: Scaling
    scaling: Scaling
    """What training uses: `standard`, or none."""
    objective: Objective
    sketch: Objective
    """What views draw and step on, since the objective itself may take a pass over the rows."""
    validation: Objective | None
    """On the held-out rows, with no penalty."""
    optimum: Optimum
    best: Vector
    """The optimum, in the parameters that training moves."""
    best_validation_loss: float | None
    sample_start: Vector | None
    """See `Minimum`."""
    link: Link
    """From a total to the target's own units. It is the loss's or, if a logarithm is fitted, the target's."""
    groups: Groups | None
    """Of the training rows, if they are not independent."""
    serial_correlation: float | None
    """Of each row's error with the next in time. None unless the table is a series."""

    @classmethod
    def from_dataset(cls, dataset: Dataset, settings: Specification, progress: Progress = unwatched) -> Problem:
        loss = _checked_loss(dataset, settings)
        dataset = replace(dataset, target=replace(dataset.target, is_probability=loss.link.gives_probability))
        moments = _measured(dataset, dataset.training, progress)
        dataset, moments, dropped = without_redundancy(dataset, moments, settings)
        standard = Scaling.standard(moments, settings.intercept)
        scaling = standard if settings.standardise else Scaling.none(len(dataset.features), settings.intercept)

        def objective_on(rows: Indices, moments: Moments, units: Scaling, is_penalised: bool = True) -> Objective:
            ridge, lasso = penalties(settings, standard, units) if is_penalised else (None, None)
            if isinstance(loss, SquaredError):
                return LeastSquares.summarising(moments, units, ridge, lasso)
            return over_rows(loss, dataset, rows, units, ridge, lasso)

        spread = Sizes.spread_of(moments, loss)
        found = minimum(objective_on(dataset.training, moments, standard), spread, progress)
        loss, objective = found.objective.loss, found.objective
        if loss.is_robust and (reason := loss.why_unsuitable(dataset.training_y)):  # Now that it has its constants.
            raise InputError(reason)
        if found.is_unfinished:
            raise InputError(_why_unfinished(loss))
        sizes = Sizes.of(moments, loss, dataset)
        optimum = Optimum.at(found, standard, sizes)
        if not settings.standardise:
            objective = objective_on(dataset.training, moments, scaling)
        best, validation = scaling.from_original(optimum.coefficients), None
        if len(dataset.held_out):
            held_out = _measured(dataset, dataset.held_out, progress)
            validation = objective_on(dataset.held_out, held_out, scaling, is_penalised=False)
        is_perfect = optimum.score < _PERFECT * sizes.baseline
        errors_of = partial(_errors_of, dataset, loss, optimum if optimum.exists and not is_perfect else None)
        return cls(
            dataset=dataset,
            settings=settings.specification,
            dropped_features=dropped,
            moments=moments,
            sizes=sizes,
            standard=standard,
            scaling=scaling,
            objective=objective,
            sketch=Sketch.of(objective, found.parameters if settings.standardise else best),
            validation=validation,
            optimum=optimum,
            best=best,
            best_validation_loss=float(validation.value(best)) if validation else None,
            sample_start=found.sample_start if settings.standardise else None,
            link=_link(dataset, loss, optimum),
            groups=_groups(dataset, settings, errors_of),
            serial_correlation=_serial_correlation(dataset, settings, errors_of),
        )

    @property
    def loss(self) -> Loss:
        return self.objective.loss

    def compute_errors(self, rows: Indices) -> Vector:
        """Return the loss's derivative at the optimum in these ascending rows, times the root of each one's weight."""
        optimum = self.optimum if self.optimum.exists and not self.is_perfect else None
        return _errors_of(self.dataset, self.loss, optimum, rows)

    @property
    def is_least_squares(self) -> bool:
        """Whether the loss is squared error, for which much has a closed form."""
        return isinstance(self.objective, LeastSquares)

    @property
    def size(self) -> int:
        """The number of parameters."""
        return len(self.optimum.coefficients)

    @property
    def rows(self) -> int:
        """The number of training rows."""
        return self.moments.count

    @property
    def has_a_level(self) -> bool:
        """Whether R² compares with the mean. A named curve's does, though the curve may start from 0."""
        return self.settings.intercept or self.dataset.curve is not None

    @property
    def freedom(self) -> int:
        """The residual degrees of freedom: the sample size less all that was fitted."""
        return self.dataset.case_count - self.size - (len(self.dataset.curve.inner) if self.dataset.curve else 0)

    @property
    def dispersion_degrees_of_freedom(self) -> int:
        """As `freedom`, but the trials of one proportion say nothing about overdispersion, so they count once."""
        return self.rows - self.size if self.dataset.has_proportions else self.freedom

    @cached_property
    def linearised(self) -> Problem:
        """The problem whose uncertainty this one has: itself, unless it is of a named curve."""
        if self.dataset.curve is None or self.freedom < 0:
            return self
        try:
            return Problem.from_dataset(linearised(self.dataset), replace(self.settings, curve=None))
        except InputError as refusal:  # It would name a slope that the user has never seen.
            raise InputError(_("The rows do not have this curve's shape. Choose another curve, or none.")) from refusal

    @property
    def unseen_groups(self) -> Groups | None:
        """The groups, unless each has a coefficient of its own: then a new group gets no prediction to be judged."""
        is_a_term = self.groups and self.groups.column.field.index in columns_of_categories(self.dataset)
        return None if is_a_term else self.groups

    @cached_property
    def duplicates(self) -> Duplicates | None:
        """The training rows' sets of copies. Under an exact law, replicates are identical without being copies."""
        duplicates = self.dataset.duplicates and self.dataset.duplicates.select_rows(self.dataset.training)
        return None if duplicates and self.is_perfect and duplicates.count > 2 * self.size else duplicates

    @property
    def standard_errors(self) -> str:
        """Which kind they are: one of STANDARD_ERRORS."""
        if self.settings.standard_errors:
            return self.settings.standard_errors
        if self.groups:
            return "clustered"
        if self.has_serial_errors and self.chi_squared is None:
            return "newey-west"
        if self.duplicates:
            return "clustered"
        weights = self.dataset.weights
        return "robust" if weights and weights.weight_type is WeightType.SAMPLING else "classical"

    @property
    def null_loss(self) -> float:
        """The mean loss of always predicting the mean."""
        alone = self.loss.value(self.link.apply(self.moments.means[-1:]), self.dataset.training_y)
        return float(np.average(alone, weights=self.dataset.weights_among(self.dataset.training)))

    @property
    def has_serial_errors(self) -> bool:
        """Whether the errors follow each other in time, beyond chance and by enough to matter."""
        return (self.serial_correlation or 0) >= max(
            _SERIAL, _SERIAL_BY_CHANCE / len(self.dataset.distinct_training_rows) ** 0.5
        )

    @property
    def lags(self) -> int:
        """For Newey–West standard errors, by Andrews' rule (1991) for errors of this serial correlation."""
        correlation = min(0.97, abs(self.serial_correlation or 0))
        row_count = len(self.dataset.distinct_training_rows)
        lags = round(1.1447 * (row_count * (2 * correlation / (1 - correlation**2)) ** 2) ** (1 / 3))
        return min(self.rows // 2, round((lags + 1) * self.rows / row_count) - 1)

    @property
    def is_perfect(self) -> bool:
        """Whether the exact fit leaves only rounding."""
        return self.is_rounding(self.optimum.score)

    def is_rounding(self, score: float) -> bool:
        return bool(score < _PERFECT * self.sizes.baseline)

    @property
    def cancellation_error(self) -> float:
        """About how far rounding moves the sum of the terms, as a share of its spread."""
        return float(EPSILON * np.abs(self.exact.slopes) @ self.moments.magnitudes[:-1] / self.sizes.spread)

    @property
    def parameter_names(self) -> list[str]:
        return self._names(_("Intercept"))

    @property
    def trained_names(self) -> list[str]:
        """What training moves is the bias, which becomes the intercept only in original units."""
        return self._names(_("bias b"))

    def _names(self, constant: str) -> list[str]:
        names = [feature.name for feature in self.dataset.features]
        return [*names, constant] if self.settings.intercept else names

    @cached_property
    def exact(self) -> FittedModel:
        """The optimum, ready to predict."""
        return FittedModel(self.dataset.target, self.dataset.features, self.link, self.optimum.coefficients)

    @cached_property
    def curvature(self) -> tuple[Vector, Matrix]:
        """How sharply J curves at the optimum along each of its axes, steepest first, and those axes as rows."""
        if self.is_least_squares or self.loss.is_robust or self.settings.lasso:
            root = self.objective.curvature_root(self.best)
        else:  # Finding the optimum gave it already.
            root = np.linalg.inv(self.scaling.from_original(self.standard.to_original(self.optimum.inverse_root.T)).T)
        _left, roots, axes = np.linalg.svd(root, full_matrices=False)
        return np.maximum(roots, roots[0] * 1e-20) ** 2, axes

    @property
    def gives_the_typical_value(self) -> bool:
        """And not the mean, as a fitted logarithm does with no correction."""
        return bool(self.dataset.target.logarithm) and self.link.correction == 1

    @cached_property
    def typical_error(self) -> float:
        """About how far the exact fit lies from the rows, on the scale that is fitted."""
        if self.is_least_squares:
            return math.sqrt(self.optimum.score)
        return math.sqrt(mean_square(self.loss.link.inverse(self.sketch.x @ self.best) - self.sketch.y))

    @cached_property
    def dispersion(self) -> float | None:
        """The estimated variance of one case, or None where the loss or the measurement errors fix it.

        Weights other than frequencies are scaled to a mean of 1, so it does not depend on their scale.
        """
        dataset, weights, freedom = self.dataset, self.dataset.weights, self.dispersion_degrees_of_freedom
        if freedom <= 0 or (weights and weights.are_errors):
            return None
        if self.is_least_squares:
            return self.optimum.score * dataset.case_count / freedom
        is_precision = weights is not None and weights.weight_type is WeightType.PRECISION
        if dataset.target.is_probability and not (dataset.has_proportions or is_precision):
            return None  # A single yes or no cannot vary by more than its probability says.
        rows, case_counts = self.objective, weights.count_cases(dataset.training) if weights else 1.0
        estimate = self.loss.dispersion(rows.x @ self.best, rows.y, case_counts, freedom)
        has_known_scale = self.loss.implies_unit_dispersion(rows.y) and (not weights or weights.are_frequencies)
        return None if has_known_scale and estimate <= _compute_max_dispersion(freedom) else estimate

    @property
    def chi_squared(self) -> float | None:
        """Σ((y − ŷ) / σ)² at the optimum, if each row has a measurement error σ."""
        weights = self.dataset.weights
        return self.optimum.score * self.rows * weights.mean if weights and weights.are_errors else None

    @cached_property
    def over_rows(self) -> Objective:
        """The objective in its plain form, with rows that are quick to shuffle. Only mini-batches need it."""
        dataset, objective = self.dataset, self.objective
        x = self.scaling.apply_to_rows(dataset, dataset.training, by_row=True)
        weights = dataset.weights_among(dataset.training)
        return Objective(self.loss, x, dataset.training_y, objective.ridge, objective.lasso, weights)


def dataset_for(
    parsed: ParsedTable, settings: Specification, split: Split | None = None, without: Collection[Node] = ()
) -> Dataset:
    as_classes = settings.loss is not None and LOSSES[settings.loss].link.gives_probability
    dataset = make_dataset(
        parsed, settings.degree, split, without, settings.intercept, settings.is_penalised, as_classes
    )
    if weights := dataset.weights:
        rows, link = dataset.used_rows, loss_for(settings, dataset.is_yes_or_no, weights).link
        weight_type = infer_weight_type(parsed, rows, weights.values[rows], dataset.y[rows], link)
        dataset = replace(dataset, weights=replace(weights, weight_type=weight_type))
    return with_curve(dataset, settings) if settings.curve else dataset


def over_rows(
    loss: Loss, dataset: Dataset, rows: Indices, units: Scaling, ridge: Vector | None, lasso: Vector | None
) -> Objective:
    form = Blockwise if len(rows) > FEWEST_ROWS else Objective
    x = units.apply_to_rows(dataset, rows)
    return form(loss, x, dataset.y[as_slice(rows)], ridge, lasso, dataset.weights_among(rows))


def penalties(settings: Specification, standard: Scaling, units: Scaling) -> tuple[Vector | None, Vector | None]:
    """Ridge's λ and the lasso's for each parameter.

    They are on the standardised weights whichever units are trained in, and never on the bias.
    """
    sizes = standard.scales / units.scales
    if standard.intercept:
        sizes = np.append(sizes, 0.0)
    return settings.ridge * sizes**2 if settings.ridge else None, settings.lasso * sizes if settings.lasso else None


def loss_for(settings: Specification, is_yes_or_no: bool = False, weighting: Weighting | Weights | None = None) -> Loss:
    """The loss that the settings name or the target calls for."""
    are_errors = weighting is not None and weighting.are_errors
    loss = LOSSES[settings.loss or ("logistic" if is_yes_or_no else "squared")]
    if (are_errors and not isinstance(loss, SquaredError)) or (weighting and loss.is_robust):
        message = _("The loss “{loss}” cannot be used with {weights}. Choose squared error, or clear them.")
        weights = _("measurement errors") if are_errors else _("row weights")
        raise InputError(message.format(loss=_(loss.title), weights=weights))
    return _BINOMIAL if isinstance(loss, Logistic) and weighting and not is_yes_or_no else loss


def _compute_max_dispersion(degrees_of_freedom: int) -> float:
    """Return the 0.99 quantile of χ² per degree of freedom. Its cube root is nearly normal (Wilson and Hilferty)."""
    variance = 2 / (9 * degrees_of_freedom)
    return (1 - variance + _Z_99 * math.sqrt(variance)) ** 3


def _checked_loss(dataset: Dataset, settings: Specification) -> Loss:
    loss = loss_for(settings, dataset.is_yes_or_no, dataset.weights)
    if not (loss.link.is_identity or dataset.target.link.is_identity):
        message = _("The loss “{loss}” takes the target as it is. Fit {name} and not its logarithm.")
        raise InputError(message.format(loss=_(loss.title), name=dataset.target.name))
    for y in (dataset.training_y, dataset.y[dataset.held_out]):
        if len(y) and (reason := loss.why_unsuitable(y)):
            raise InputError(reason)
    return loss


def _why_unfinished(loss: Loss) -> str:
    cause = _("The best coefficients could not be found: Newton's method did not settle in {count:,} rounds.")
    if loss.is_robust:
        way_out = _("Use fewer features, more rows or squared error.")
    else:
        way_out = _("Use fewer features or a stronger penalty.")
    return sentences([cause.format(count=MOST_ROUNDS), way_out])


def _measured(dataset: Dataset, rows: Indices, progress: Progress) -> Moments:
    moments = measure(dataset, rows, progress)
    sizes = moments.magnitudes
    extreme = np.flatnonzero(~(sizes < _LARGEST) | ((sizes < _SMALLEST) & (sizes > 0)))
    if len(extreme):
        names = [*(feature.name for feature in dataset.features), dataset.target.fitted_name]
        message = _("The numbers in {name} are too large or too small to square. Use another unit.")
        raise InputError(message.format(name=names[extreme[0]]))
    return moments


def _errors_of(dataset: Dataset, loss: Loss, optimum: Optimum | None, rows: Indices) -> Vector:
    """Of these ascending rows, each times the root of its weight. They are all 0 without an `optimum`."""
    if optimum is None:
        return np.zeros(len(rows))
    model = FittedModel(dataset.target, dataset.features, loss.link, optimum.coefficients)
    totals = np.concatenate([model.totals(dataset.x(block)) for block in dataset.blocks(rows)])
    errors = loss.derivative(totals, dataset.y[rows])
    return errors * np.sqrt(dataset.weights.of(rows)) if dataset.weights else errors


def _serial_correlation(
    dataset: Dataset, settings: Specification, errors_of: Callable[[Indices], Vector]
) -> float | None:
    if dataset.time is None:
        if settings.standard_errors == "newey-west":
            raise InputError(_("Newey–West standard errors are for a series, and no column gives the rows' time."))
        return None
    rows = dataset.distinct_training_rows
    errors = errors_of(rows)[in_time_order(dataset.time.contents.values, rows)]
    return float(errors[1:] @ errors[:-1] / (errors @ errors)) if errors @ errors else None


def _groups(dataset: Dataset, settings: Specification, errors_of: Callable[[Indices], Vector]) -> Groups | None:
    if dataset.duplicates:  # Copies have equal errors, so any column with many values would pass for groups.
        groups = groups_in(replace(dataset, training=dataset.distinct_training_rows), errors_of)
        return groups and groups_in(replace(dataset, group_column=groups.column), errors_of)
    groups = groups_in(dataset, errors_of)
    if groups is None and settings.standard_errors == "clustered":
        raise InputError(_("Clustered standard errors need groups, and there are none. Name the column that has them."))
    return groups


def _link(dataset: Dataset, loss: Loss, optimum: Optimum) -> Link:
    """A fitted logarithm gives a typical value. Its correction makes that a mean, if there is an intercept to scale."""
    link = dataset.target.link
    if not isinstance(link, Logarithm):
        return loss.link
    model = FittedModel(dataset.target, dataset.features, link, optimum.coefficients)
    if loss.is_robust or not model.has_intercept:  # The outliers that it discounts would make the mean.
        return link
    total = 0.0
    for rows in dataset.blocks(dataset.training):
        factors = link.smeared(dataset.y[rows] - model.totals(dataset.x(rows)))
        total += float(factors @ dataset.weights.of(rows) if dataset.weights else factors.sum())
    correction = float(f"{total / len(dataset.training):.7g}")
    return link if dataset.is_a_power_law and correction > _WIDE_SCATTER else replace(link, correction=correction)
