"""What a search found, for the terminal and the window alike."""

from ..data.terms.expression import is_call
from ..data.terms.laws import LAWS
from ..data.terms.operators import LOGARITHMS
from ..data.terms.writing import write_term
from ..i18n import _, listing, ngettext, number, sentences, with_unit
from ..proposal import Excuse, Proposal, suspects_in
from ..results.formula import Formula
from ..selection.recommendation import MIN_RESIDUAL_DEGREES_OF_FREEDOM, RejectionReason
from ..selection.search import Improvement
from ..selection.usable import LEAKAGE
from ..training.metrics import Unit
from ..training.problem import Problem
from .long_formula import coefficient_of
from .tables import in_a_sentence

_NOTICEABLE = 0.998
"""An error that is lower by less looks the same on the chart."""


def search_table(improvement: Improvement, fitted: Problem | None) -> list[list[str]]:
    """A header, then a row for each length of formula. The coefficients are those of the one that is `fitted`."""
    coefficients = {}
    if fitted and fitted.optimum.exists:
        formula = Formula.of(fitted, fitted.optimum.coefficients)
        coefficients = {term.expression: coefficient_of(formula, own) for term, own in fitted.dataset.groups.items()}
    terms = list(fitted.dataset.groups)[0:1] if fitted and fitted.dataset.curve else []
    rows = [[_("Length"), _("Adds"), _("Coefficient"), error_title(improvement)]]
    for count, (term, error) in enumerate(
        zip([each.expression for each in terms] or improvement.terms, improvement.errors, strict=True), 1
    ):
        rows.append([str(count), write_term(term, improvement.parsed), coefficients.get(term, ""), number(error, 3)])
    return rows


def error_title(improvement: Improvement) -> str:
    return _("{score} on new rows").format(score=_(improvement.metric.title))


def left_out_of_search(improvement: Improvement) -> str:
    names = [f"{field.name} ({_(reason)})" for field, reason in improvement.left_out.items()]
    return _("Not searched: {names}.").format(names=listing(names, 30, 80)) if names else ""


def about_choice(proposal: Proposal, count: int) -> list[str]:
    """A paragraph on the formula of so many terms and the one in use, and another for each doubt."""
    found = proposal.improvement
    text = ngettext(
        "With {count} term the {score} on new rows is {error}.",
        "With {count} terms the {score} on new rows is {error}.",
        count,
    )
    said = [text.format(count=count, score=in_a_sentence(found.metric), error=_written(found, found.errors[count - 1]))]
    if is_call(found.target, *LOGARITHMS):
        said.append(_("It fits {name}.").format(name=write_term(found.target, found.parsed)))
    if curve := proposal.prepared.settings.curve:
        said.insert(
            0, _("The rows follow a law: {title}, {form}.").format(title=_(LAWS[curve].title), form=LAWS[curve].form)
        )
    if present := proposal.present:
        text = _("The present one has {error}.")
        if present.unanswered:
            text = _("The present one has {error}, and no answer for {count:,} of the rows.")
        said.append(text.format(error=_written(found, present.on_new_rows.error), count=present.unanswered))
    if count == found.chosen:
        said += _explain_recommendation(proposal)
    return [sentences(said), *_about_groups(proposal), *_about_leaks(proposal, count)]


def about_the_star(found: Improvement) -> str:
    """Why the suggested length is not the one with the lowest error. Empty if it is."""
    lowest = found.fewest + int(found.errors[found.fewest - 1 :].argmin())
    share = found.errors[lowest - 1] / (found.errors[found.chosen - 1] or 1)
    if share > _NOTICEABLE or not found.errors[found.chosen - 1]:
        return ""
    text = _(
        "★ is where the search on all rows stopped. Length {count} scores {share:.1%} lower, "
        "but that rests on a few trials and may be chance."
    )
    return text.format(count=lowest, share=1 - share)


def _written(found: Improvement, error: float) -> str:
    has_unit = found.metric.unit is Unit.TARGET and found.parsed.target
    return with_unit(number(error, 3), found.parsed.target.unit if has_unit and found.parsed.target else "")


def _explain_recommendation(proposal: Proposal) -> list[str]:
    """Return why the proposal is not recommended, or why it is recommended despite a larger error."""
    if reason := proposal.rejection_reason:
        text = {
            RejectionReason.NO_OPTIMUM: _(
                "The new formula is not recommended: without a penalty its loss has no minimum."
            ),
            RejectionReason.TOO_FEW_DEGREES_OF_FREEDOM: _(
                "The new formula is not recommended: it leaves fewer than {count} residual degrees of freedom."
            ),
            RejectionReason.NOT_BETTER: _("The search found nothing better, so keep the present formula."),
        }[reason]
        return [text.format(count=MIN_RESIDUAL_DEGREES_OF_FREEDOM)]
    if proposal.excuse is None:
        return []
    text = {
        Excuse.LEFT_OUT: _("The new one is worse because it does without {names}."),
        Excuse.RATIOS: _(
            "The few largest rows decide that figure. The rows scatter by factors, which the new one allows for."
        ),
        Excuse.KEPT: _("The new one is worse, but has the columns that you keep."),
        Excuse.GROUPS: _("The new one seems worse because it alone is judged on unseen groups."),
        Excuse.MORE_ROWS: _("The new one seems worse, but it answers rows that the present one cannot."),
        Excuse.SHORTER: _("The new one is a little worse, but it is shorter."),
    }[proposal.excuse]
    return [text.format(names=listing(field.name for field in proposal.dropped))]


def _about_groups(proposal: Proposal) -> list[str]:
    found, present = proposal.improvement, proposal.present
    if found.groups:
        text = _("The rows come in groups by {name}, so the search was judged on groups that it had not seen.")
        return [text.format(name=found.groups.name)]
    if present and present.on_new_rows.groups and proposal.proposed and not proposal.proposed.on_new_rows.groups:
        name = present.on_new_rows.groups
        if any(variable.name == name for variable in proposal.proposed.problem.dataset.variables):
            text = _(
                "The new formula has a coefficient for each {name}, so it cannot predict a new one, as the present "
                "formula does. For that, name {name} as the groups and search again."
            )
            return [text.format(name=name)]
    return []


def _about_leaks(proposal: Proposal, count: int) -> list[str]:
    found, said = proposal.improvement, []
    target = found.parsed.target.name if found.parsed.target else ""
    if barred := [field.name for field, reason in found.left_out.items() if reason == LEAKAGE]:
        text = _("Left out, since name and numbers both show it to be worked out from {target}: {names}.")
        said.append(text.format(target=target, names=listing(barred)))
    if suspects := suspects_in(found, count):
        doubt = [
            _("So close to {target} that it may have been worked out from it: {name}."),
            _("Bar whatever is not known before {target} is."),
        ]
        if proposal.error_without_suspects is not None:
            doubt.insert(1, _("The {score} on new rows is {error} with that, and {without} without."))
        said.append(
            sentences(doubt).format(
                name=listing(field.name for field in suspects),
                target=target,
                score=in_a_sentence(found.metric),
                error=_written(found, found.errors[count - 1]),
                without=_written(found, proposal.error_without_suspects or 0),
            )
        )
    return said
