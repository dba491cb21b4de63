"""Findings: each a plain sentence with numbers and, where there is one, a remedy."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..i18n import _, number, sentences
from ..results.comparison import score_title
from ..results.snapshot import Snapshot, best_epoch
from ..training.run import Run, Status
from .verdict import Finding, Remedy, diverging, safe_settings


def findings(snapshot: Snapshot, about_formula: list[Finding]) -> list[Finding]:
    """Those about training come first. A key is used once."""
    found = [*_about_descent(snapshot), *_about_scales(snapshot.run), *_about_validation(snapshot)]
    return found + at_epoch(
        [each for each in about_formula if each.key not in {other.key for other in found}], snapshot
    )


def at_epoch(about_formula: list[Finding], snapshot: Snapshot) -> list[Finding]:
    """They are judged at the exact fit. Beside an epoch's other figures, those that quote its figures say so."""
    return [
        replace(each, text=_("Once converged: {sentence}").format(sentence=each.text))
        if each.quotes_the_fit and not snapshot.is_optimal
        else each
        for each in about_formula
    ]


def _about_descent(snapshot: Snapshot) -> Iterator[Finding]:
    run, plan = snapshot.run, snapshot.run.plan
    if snapshot.status is Status.DIVERGING:
        yield diverging(run)
        return
    if run.has_overshot(snapshot.epoch):
        text = _("Overshooting: the steps are so large that the loss has risen from {start} to {now}.")
        text = text.format(start=number(run.history.losses[0, 0], 3), now=number(snapshot.loss, 3))
        yield Finding("overshoot", text, Remedy(_("Use a safe rate"), safe_settings(run)))
        return
    limit = plan.stable_limit if run.settings.learning_rate and not plan.is_noisy else None
    # Each plain step multiplies the error along the steepest axis by 1 − ηλ; below −½ the swings are plain to see.
    if limit and plan.rate_at(snapshot.epoch) > 0.75 * limit:
        text = _(
            "Zigzagging: the learning rate {rate} is close to the stable limit, {limit}, "
            "so each step jumps across the valley instead of following it."
        ).format(rate=number(plan.rate), limit=number(limit))
        yield Finding("zigzag", text, Remedy(_("Use the automatic rate"), replace(run.settings, learning_rate=None)))
    if snapshot.status is Status.UNDER_WAY and run.epochs and plan.can_be_foreseen:
        if plan.needed is None:
            text = _("Too slow: at this pace it would never converge.")
        elif plan.needed > 1.5 * run.goal:
            text = _("Too slow: about {count:,} more epochs are needed to converge with these settings.")
        else:
            return
        automatic = run.settings.automatic()
        remedy = None if automatic == run.settings else Remedy(_("Use automatic settings"), automatic)
        yield Finding("slow", text.format(count=int(float(f"{(plan.needed or 0) - snapshot.epoch:.3g}"))), remedy)


def _about_scales(run: Run) -> Iterator[Finding]:
    if run.settings.standardise:
        return
    names = run.problem.parameter_names
    sizes = np.append(run.problem.moments.magnitudes[:-1], 1.0)[: len(names)]
    if sizes.max() > 20 * sizes.min():
        text = _(
            "Very different scales: what multiplies {large} is about {ratio} times what multiplies {small}, "
            "so no one learning rate suits both."
        ).format(large=names[sizes.argmax()], small=names[sizes.argmin()], ratio=number(sizes.max() / sizes.min(), 2))
        standardised = replace(run.settings, standardise=True, learning_rate=None, start="random")
        yield Finding("scales", text, Remedy(_("Standardise"), standardised))


def _about_validation(snapshot: Snapshot) -> Iterator[Finding]:
    run, held_out = snapshot.run, snapshot.validation_score
    best = best_epoch(run, snapshot.epoch)
    if held_out is None or best is None or snapshot.status is Status.DIVERGING:
        return
    lowest = run.problem.loss.divisor * float(run.history.losses[best, 1])
    few_rows = run.problem.rows < 10 * run.problem.size
    if held_out < 1e-12 * run.problem.sizes.baseline or held_out < 2 * snapshot.score or not few_rows:
        return
    if held_out > 1.5 * lowest or (snapshot.epoch and held_out > 4 * snapshot.score and snapshot.is_optimal):
        key = "overfitting"
        text = _(
            "Overfitting: the {score} is {training} on the training rows but {validation} on the held-out rows. "
            "Use lower powers, fewer features or a ridge penalty."
        )
        if run.problem.dataset.holds_out_last_periods:  # Too stiff a formula fails there just as well.
            key = "last_periods"
            text = _(
                "The formula does not carry over to the last periods: the {score} is {training} on the training rows "
                "but {validation} on the held-out rows. It may overfit, or the trend may have changed."
            )
        text = text.format(
            score=score_title(run.problem.loss), training=number(snapshot.score, 3), validation=number(held_out, 3)
        )
        if (target := run.problem.dataset.target).logarithm:
            text = sentences([text, _("These figures are those of {name}.").format(name=target.fitted_name)])
        remedy = Remedy(_("Go to the best epoch, {epoch:,}").format(epoch=best), epoch=best)
        yield Finding(key, text, remedy if held_out > 1.5 * lowest else None)
