"""What a paper reports of a model. It is small, so that a run's record keeps it when the rows are gone."""

import math
from dataclasses import dataclass

import numpy as np

from ..data.columns import ParsedTable
from ..data.table import WeightType
from ..data.terms.expression import walk
from ..data.terms.features import Feature, LearnedTerm
from ..data.terms.learned import Categories, Indicator
from ..data.terms.writing import write_term
from ..training.metrics import r_squared
from ..training.problem import Problem
from .constants import constants_of, unsettled
from .covariance import Covariance, allows_for_overdispersion, own_standard_errors
from .snapshot import baseline_mse

INTERCEPT = ""
"""The intercept's name, which is put into words only when it is shown."""

_MANY_CATEGORIES = 10


@dataclass(frozen=True)
class Estimates:
    """Of the exact fit."""

    target: str
    names: tuple[str, ...]
    coefficients: tuple[float, ...]
    standard_errors: tuple[float | None, ...]
    degrees_of_freedom: tuple[float | None, ...]
    """Of the t distribution that tests each. None for the normal distribution."""
    kind: str
    """Of the standard errors, as the settings name it. Empty if there are none."""
    groups: str
    rows: int
    """The sample size, which under frequency weights is their sum."""
    which_rows: int
    """A checksum of the rows' ids."""
    r2: float | None
    adjusted_r2: float | None
    """Both belong to squared error. Under a likelihood the first is the share of the deviance explained."""
    weights: str = ""
    weight_type: WeightType | None = None
    condition: str = ""
    baselines: tuple[str, ...] = ()
    """As column = category."""
    is_overdispersed: bool = False
    """Whether the standard errors of counts follow their own scatter."""
    unsettled: tuple[str, ...] = ()
    """Constants of a curve, untranslated."""
    fixed_effects: tuple[str, ...] = ()
    """Terms with so many categories that a paper only says that they are there. Their coefficients are left out."""
    cluster_count: int = 0
    """0 unless the standard errors are clustered."""
    effective_cluster_count: float = 0.0
    has_classical_fixed_effects: bool = False
    """Whether coefficients of single clusters are listed, whose standard errors are classical."""
    omitted: tuple[str, ...] = ()
    """The terms that were dropped as constant or collinear."""

    @classmethod
    def of(cls, parsed: ParsedTable, problem: Problem) -> Estimates | None:
        if not problem.optimum.exists:
            return None
        dataset, covariance = problem.dataset, Covariance.of(problem)
        names = [*(feature.name for feature in dataset.features), INTERCEPT][: problem.size]
        values = problem.optimum.coefficients.tolist()
        errors = own_standard_errors(problem, covariance).tolist() if covariance else [math.nan] * problem.size
        freedoms = covariance.degrees_of_freedom.tolist() if covariance else [math.inf] * problem.size
        if constants := constants_of(problem):
            names, values = [each.title for each in constants], [each.value for each in constants]
            errors, freedoms = [each.standard_error for each in constants], freedoms[:1] * len(constants)
        fixed = [term for term, own in dataset.groups.items() if _are_fixed_effects(term, len(own))]
        hidden = {at for term in fixed for at in dataset.groups[term]}
        listed = [at for at in range(len(names)) if at not in hidden]
        ids, condition = parsed.table.row_ids[dataset.training].astype(np.uint64), parsed.table.condition
        r2, fixed_effects = _explained(problem), covariance.fixed_effects if covariance else None
        clusters = problem.groups if covariance and problem.standard_errors == "clustered" else None
        is_adjusted = r2 is not None and problem.is_least_squares and covariance is not None
        return cls(
            target=dataset.target.fitted_name if dataset.target.logarithm else dataset.target.name,
            names=tuple(names[at] for at in listed),
            coefficients=tuple(values[at] for at in listed),
            standard_errors=tuple(errors[at] if 0 < errors[at] < math.inf else None for at in listed),
            degrees_of_freedom=tuple(freedoms[at] if freedoms[at] < math.inf else None for at in listed),
            kind=problem.standard_errors if covariance else "",
            groups=problem.groups.name if problem.groups else "",
            has_classical_fixed_effects=bool(fixed_effects and fixed_effects.mask[listed].any()),
            omitted=tuple(dict.fromkeys(entry.get_name(dataset) for entry in problem.dropped_features)),
            rows=dataset.case_count,
            cluster_count=clusters.count if clusters else 0,
            effective_cluster_count=clusters.effective_count if clusters else 0.0,
            which_rows=int((ids * ids * ids + ids).sum()) % 2**31,
            r2=r2,
            adjusted_r2=adjusted(r2 or 0, problem) if is_adjusted else None,
            weights=dataset.weights.name if dataset.weights else "",
            weight_type=dataset.weights.weight_type if dataset.weights else None,
            condition=write_term(condition, parsed) if condition else "",
            baselines=_baselines(problem, hidden),
            fixed_effects=tuple(term.name for term in fixed),
            is_overdispersed=bool(covariance) and allows_for_overdispersion(problem),
            unsettled=tuple(each.title for each in unsettled(problem)),
        )


def _are_fixed_effects(term: LearnedTerm, features: int) -> bool:
    return len(term.factors) == 1 and term.has_categories and features >= _MANY_CATEGORIES - 1


def _baselines(problem: Problem, hidden: set[int]) -> tuple[str, ...]:
    features = [feature for at, feature in enumerate(problem.dataset.features) if at not in hidden]
    shown = {part for feature in features for part in walk(feature.node) if isinstance(part, Indicator)}
    in_order = (part for each in features for part in walk(each.node) if isinstance(part, Categories))
    left_out = (Indicator(categories, categories.baseline) for categories in dict.fromkeys(in_order))
    return tuple(Feature(problem.dataset.terms[0], each).name for each in left_out if shown and each not in shown)


def adjusted(r2: float, problem: Problem) -> float:
    return 1 - (1 - r2) * (problem.dataset.case_count - problem.has_a_level) / problem.freedom


def _explained(problem: Problem) -> float | None:
    if problem.is_least_squares:
        r2 = r_squared(problem.optimum.score, baseline_mse(problem))
        return r2 if math.isfinite(r2) else None
    if problem.loss.is_robust:
        return None
    mean = problem.null_loss
    return 1 - problem.optimum.score / problem.loss.divisor / mean if mean > 0 else None
