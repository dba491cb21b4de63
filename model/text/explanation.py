"""The exact fit in plain sentences: what it predicts, how well, from what, and where it should not be trusted."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Vector
from ..data.table import Kind
from ..data.terms.expression import Call, is_call
from ..data.terms.learned import Categories, Indicator, Variable
from ..data.terms.operators import LOGARITHMS
from ..i18n import _, language, listing, roughly, sentences, shortened, two_digits, with_unit
from ..results.diagnostics import Diagnostics
from ..results.snapshot import Snapshot
from ..training.problem import Problem
from .accuracy import how_often_right
from .statistics_notes import about_constants, about_groups
from .tables import rough_error
from .verdict import no_optimum
lazy from ..results.effects import Effect, Effects
lazy from ..results.new_rows import Extent, extents, in_words, usual_values

_MOST_EFFECTS = 5
_ONE_IN_TWENTY = 20


@dataclass(frozen=True)
class Explanation:
    opening: list[str]
    effects: list[str]
    limits: str

    @classmethod
    def of(
        cls, snapshot: Snapshot, diagnostics: Diagnostics, effects: Effects, ranges: Mapping[Variable, Extent]
    ) -> Explanation:
        problem, largest = diagnostics.problem, effects.largest(_MOST_EFFECTS)
        variables = problem.dataset.variables
        if len(variables) > 12:  # The list is cut, so those that matter most come first.
            variables = tuple(dict.fromkeys([*(effect.variable for effect in largest), *variables]))
        predicts = _("The formula predicts {target} from {columns}, and was learned from {rows:,} rows.").format(
            target=problem.dataset.target.title,
            columns=listing((variable.name for variable in variables), 12),
            rows=problem.rows,
        )
        opening = [predicts, how_good(diagnostics)]
        if (new := diagnostics.cross_validation) and new.verdicts is None and not new.factors:
            mean = rough_error(problem, new.half_within_of_the_mean)
            opening.append(_("Always guessing the mean, half would be off by under {error}.").format(error=mean))
        opening += [*about_constants(diagnostics.constants), *about_groups(problem)]
        if not problem.optimum.exists:
            return cls([predicts, no_optimum(problem).text], [], _limits(problem, list(variables[:5]), ranges))
        if not snapshot.is_optimal:
            opening.insert(0, _("Training has not converged. This describes the formula that it should reach."))
        said = [sentence for effect in largest if len(effect.grid) > 1 for sentence in _effects(problem, effect)]
        return cls(opening, said, _limits(problem, [effect.variable for effect in largest], ranges))


def summary_of(snapshot: Snapshot, diagnostics: Diagnostics) -> list[str]:
    """A title, and paragraphs for someone who reads nothing else."""
    problem = snapshot.problem
    said = Explanation.of(snapshot, diagnostics, Effects(problem), extents(problem.dataset))
    return [
        title_of(problem),
        shortened(str(snapshot.formula), 1000),
        sentences(said.opening),
        *said.effects,
        said.limits,
    ]


def title_of(problem: Problem) -> str:
    regression = problem.dataset.curve.law.title if problem.dataset.curve else problem.loss.regression
    return _("{regression} of {name}").format(regression=_(regression), name=problem.dataset.target.title)


def how_good(diagnostics: Diagnostics) -> str:
    new = diagnostics.cross_validation
    if not diagnostics.problem.optimum.exists:
        return _("With no best formula, there is no telling how it will do on new rows.")
    if new is None:
        return _("There are too few rows to tell how it will do on new ones.")
    if new.verdicts is not None:
        return how_often_right(diagnostics.problem.dataset.target, new.verdicts, new.on_later_rows)
    if diagnostics.problem.is_perfect and diagnostics.problem.is_rounding(new.rmse**2):
        return _("It gives every row exactly, even one that it was not fitted to.")
    rows = _("later rows") if new.on_later_rows else _("new rows")
    if new.groups:
        rows = _("a new {name}’s rows").format(name=shortened(new.groups, 20))
    text = _("Half of {rows} are off by under {half}, and 19 in 20 by under {most}.")
    if new.rows < _ONE_IN_TWENTY - 1:
        text = _("Half of {rows} are off by under {half}; the worst of {count} tried, by {most}.")
    half, most = (rough_error(diagnostics.problem, each) for each in (new.half_within, new.most_within))
    if new.factors and not new.on_later_rows:
        half, most = (
            f"{two_digits(100 * (each - 1))}%"
            if new.factors[1] < 2
            else _("a factor of {factor}").format(factor=two_digits(each))
            for each in new.factors
        )
    said = text.format(rows=rows, half=half, most=most, count=new.rows)
    dataset = diagnostics.problem.dataset
    return (
        _("Unweighted: {sentence}").format(sentence=said) if dataset.weights and not dataset.has_counted_rows else said
    )


def on_new_rows(diagnostics: Diagnostics, snapshot: Snapshot) -> str:
    """The same, to stand beside the figures of an epoch."""
    if snapshot.is_optimal or diagnostics.cross_validation is None:
        return how_good(diagnostics)
    return _("Once converged: {sentence}").format(sentence=how_good(diagnostics))


def _effects(problem: Problem, effect: Effect) -> Iterator[str]:
    """A date's trend and its seasons are told apart."""
    features = problem.dataset.features
    if trend := [at for at in effect.features if not features[at].term.is_season]:
        yield _effect(problem, effect, trend)
    for term, own in problem.dataset.groups.items():
        if term.is_season and len(own) + len(term.baselines) > 1 and own[0] in effect.features:
            indicators = [features[at].node for at in own]
            levels = {
                node.level: slope
                for node, slope in zip(indicators, problem.optimum.coefficients[own], strict=True)
                if isinstance(node, Indicator)
            }
            season = term.factors[0]
            assert isinstance(season, Categories)
            if term.baselines:
                levels[0] = 0.0
            lowest, highest = min(levels, key=levels.__getitem__), max(levels, key=levels.__getitem__)
            change = _change(problem, levels[highest] - levels[lowest])
            text = _("{name}: going from {start} to {end} {change}, other things equal.")
            yield text.format(name=term.name, start=season.label(lowest), end=season.label(highest), change=change)


def _effect(problem: Problem, effect: Effect, features: list[int]) -> str:
    variable, curves = effect.variable, effect.curves
    if problem.settings.lasso and not problem.exact.slopes[features].any():
        return _("{name}: the lasso has left it out.").format(name=variable.name)
    has_two_values = len(np.unique(effect.values)) == 2
    if len(features) == 1 and problem.dataset.features[features[0]].is_plain and not has_two_values:
        step, named = _step(variable, usual_values(effect.values))
        change = problem.optimum.coefficients[features[0]] * step
        text = _("{name}: each further {step} {change}, other things equal.")
        return text.format(name=variable.name, step=named, change=_change(problem, change))
    if (
        len(features) == 1
        and is_call(node := problem.dataset.features[features[0]].node, *LOGARITHMS)
        and node.parts[0] == variable
        and not problem.link.is_identity
    ):
        assert isinstance(node, Call)
        change = problem.optimum.coefficients[features[0]] * math.log(2, LOGARITHMS[node.name])
        return _("{name}: doubling it {change}, other things equal.").format(
            name=variable.name, change=_change(problem, change)
        )
    start, end = _ends(effect)
    with np.errstate(all="ignore"):
        changes = problem.link.apply(curves[:, end]) - problem.link.apply(curves[:, start])
    words = {
        "name": variable.name,
        "start": in_words(variable, effect.grid[start]),
        "end": with_unit(in_words(variable, effect.grid[end]), variable.unit),
    }
    if effect.partner is None or len(changes) == 1:
        text = _("{name}: going from {start} to {end} {change}, other things equal.")
        return text.format(**words, change=_change(problem, changes[0]))
    least, most = sorted(
        (changes.argmin(), changes.argmax()), key=lambda at: abs(problem.link.change(float(changes[at])))
    )
    where, elsewhere = (in_words(effect.partner, effect.partner_values[at]) for at in (most, least))
    return _(
        "{name}: going from {start} to {end} {change} where {partner} is {where}, and {other} where it is {elsewhere}."
    ).format(
        **words,
        change=_change(problem, changes[most]),
        other=_change(problem, changes[least]),
        partner=effect.partner.name,
        where=where,
        elsewhere=elsewhere,
    )


def _step(variable: Variable, values: Vector) -> tuple[float, str]:
    """One unit, unless that is large or tiny beside the column's range."""
    width = float(np.ptp(values))
    if variable.kind is Kind.DATE:
        return (365.25, _one(_("year"))) if width > 1000 else (1.0, _one(_("day")))
    is_one = 2 <= width < 3000 or (width < 2 and not np.any(values % 1))
    step = 1.0 if is_one else 10.0 ** math.floor(math.log10(width / 2) - (width > 2))
    if step == 1:
        return step, _one(variable.unit or _("unit"))
    return step, with_unit(roughly(step), variable.unit)


def _one(unit: str) -> str:
    """English says "each further m²", and "year" for "years", where Chinese needs the number."""
    return f"1 {unit}" if language() == "zh" else re.sub(r"(?<=ch)es$|(?<=[a-z]{2}[^su])s$", "", unit)


def _ends(effect: Effect) -> tuple[int, int]:
    """Places on the grid: where the curve is lowest and highest. Numbers and dates are taken upwards."""
    places, heights = effect.quotable, effect.curves.mean(axis=0)
    if len(places) < 2 or not np.ptp(heights[places]):
        places = np.arange(len(heights))
    lowest, highest = places[[heights[places].argmin(), heights[places].argmax()]].tolist()
    return (lowest, highest) if effect.variable.kind is Kind.CATEGORY or lowest < highest else (highest, lowest)


def _change(problem: Problem, of_the_total: float) -> str:
    """What it does to the prediction, in words."""
    return problem.link.in_words(problem.link.change(of_the_total), problem.dataset.target.unit)


def _limits(problem: Problem, variables: list[Variable], ranges: Mapping[Variable, Extent]) -> str:
    spans = [
        _("{name} from {low} to {high}").format(
            name=each.name,
            low=in_words(each, ranges[each].usual[0]),
            high=with_unit(in_words(each, ranges[each].usual[1]), each.unit),
        )
        for each in variables
        if each.kind is not Kind.CATEGORY
    ]
    said = (
        [_("Do not trust it far beyond where its rows lie: {spans}.").format(spans=_("; ").join(spans))]
        if spans
        else []
    )
    if any(variable.kind is Kind.CATEGORY for variable in problem.dataset.variables):
        said.append(_("It cannot predict a category that it has not seen."))
    return sentences([*said, _("It shows what goes together in this table, not what causes what.")])
