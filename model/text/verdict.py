"""One line on how training stands, and the way on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from .. import limits
from ..data.edits import mark_rows
from ..data.region import Region
from ..data.table import Mark, Table
from ..i18n import _, listing, ngettext, number, sentences
from ..results.snapshot import Snapshot, falls_short
from ..training.optimizers import Plain
from ..training.problem import Problem
from ..training.run import Run, Status
from ..training.settings import Settings
from .tables import shown_loss


class Tone(StrEnum):
    NEUTRAL = "neutral"
    GOOD = "good"
    CAUTION = "caution"
    BAD = "bad"


class Command(StrEnum):
    """Remedies that one of the window's commands carries out, by its name."""

    IMPROVE = "improve"
    RIDGE = "choose_ridge"
    LASSO = "choose_lasso"
    FORECAST = "tab_predict"
    LEARN = "continue_course"


@dataclass(frozen=True)
class Remedy:
    """What a button offers: go to an epoch, or train after changing the settings or the table."""

    label: str
    settings: Settings | None = None
    rows: tuple[int, ...] = ()
    """To leave out."""
    edit: Callable[[Table], Table] | None = None
    """Of the table as a whole."""
    epoch: int | None = None
    command: Command | None = None
    loss: str | None = None
    """To train under, with descent left to the program."""
    standard_errors: str | None = None

    def settings_from(self, present: Settings) -> Settings | None:
        """The settings that it trains with, if it changes them."""
        if self.standard_errors:
            return replace(present, standard_errors=self.standard_errors)
        return replace(present.automatic(), loss=self.loss) if self.loss else self.settings

    def change_to(self, seen: Table) -> Callable[[Table], Table] | None:
        """The edit that it makes, if any. `seen` is the table that it was offered for."""
        if self.rows:
            region = Region.of(seen, list(self.rows))
            return lambda table: mark_rows(table, region.found_in(table).rows, Mark.LEFT_OUT)
        return self.edit


@dataclass(frozen=True)
class Finding:
    key: str
    text: str
    remedy: Remedy | None = None
    tone: Tone = Tone.CAUTION
    alternative: Remedy | None = None
    quotes_the_fit: bool = False
    """Whether it has a figure of the exact fit, such as its R²."""

    @property
    def remedies(self) -> list[Remedy]:
        return list(filter(None, [self.remedy, self.alternative]))


def verdict(snapshot: Snapshot, is_doubted: bool = False) -> Finding:
    """It speaks of descent alone, and so is not shown as good news while the formula `is_doubted`."""
    found = _verdict(snapshot)
    return replace(found, tone=Tone.NEUTRAL) if is_doubted and found.tone is Tone.GOOD else found


def _verdict(snapshot: Snapshot) -> Finding:
    run, status = snapshot.run, snapshot.status
    at_end = run.finished and snapshot.epoch == run.epochs
    if status is Status.DIVERGING:
        return diverging(run)
    if status is Status.CONVERGED:
        text = ngettext("Converged after {count:,} epoch.", "Converged after {count:,} epochs.", snapshot.epoch)
        said = [text.format(count=snapshot.epoch), _("These are the best coefficients for these terms.")]
        if run.problem.settings.ridge:
            said[1] = _("These are the best coefficients under the ridge penalty.")
        if run.problem.settings.lasso:
            text = _("These are the best coefficients under the lasso, which sets {zeros} of the {count} to 0.")
            slopes = run.problem.exact.slopes
            said[1] = text.format(zeros=np.count_nonzero(slopes == 0), count=len(slopes))
        if run.settings.optimizer is None and not isinstance(run.plan.optimizer, Plain):
            said.append(_("Optimiser: {name}.").format(name=_(run.plan.optimizer.title)))
        return Finding("converged", sentences(said), tone=Tone.GOOD)
    if at_end and snapshot.exact and falls_short(run):
        if not run.settings.standardise:
            text = _("Showing the exact solution: without standardising, descent did not reach it in {count:,} epochs.")
        else:
            text = _(
                "Showing the exact solution: the features are so alike "
                "that descent did not reach it in {count:,} epochs."
            )
        return Finding("exact", text.format(count=run.epochs))
    if run.epochs == 0 and not run.finished:
        return Finding("ready", _("Not trained yet. Press Train."), tone=Tone.NEUTRAL)
    if not run.problem.optimum.exists:
        return no_optimum(run.problem)
    now, best = shown_loss(run.problem, snapshot.loss), shown_loss(run.problem, run.problem.optimum.loss)
    if status is Status.SETTLED:
        return _settled(snapshot, now, best)
    remedy = None
    if at_end and run.epochs < limits.EPOCHS:
        remedy = Remedy(_("Continue"), replace(run.settings, epochs=None))
    text = _("Not converged yet: the loss J is {now} and the best possible is {best}.")
    return Finding("stopped", text.format(now=now, best=best), remedy, Tone.CAUTION if at_end else Tone.NEUTRAL)


def _settled(snapshot: Snapshot, now: str, best: str) -> Finding:
    run = snapshot.run
    text = _("Settled: noisy steps keep the loss J hovering near {now}, and the best possible is {best}.")
    text = text.format(now=now, best=best)
    if snapshot.loss < 1.01 * run.problem.optimum.loss:
        return Finding("settled", text, tone=Tone.GOOD)
    calmer = replace(run.plan.tuning.applied_to(run.settings), learning_rate=run.plan.rate / 5)
    return Finding("settled", text, Remedy(_("Take smaller steps"), calmer))


def no_optimum(problem: Problem) -> Finding:
    features = zip(problem.dataset.features, problem.optimum.runaways, strict=False)
    names = listing((feature.name for feature, runs_away in features if runs_away), 4)
    text = _("No formula is best: {cause}. The longer it trains, the larger the weights grow ({names}).")
    text = text.format(cause=_(problem.loss.why_no_optimum), names=names or _("Intercept"))
    return Finding("no_optimum", text, Remedy(_("Choose a ridge penalty"), command=Command.RIDGE))


def safe_settings(run: Run) -> Settings:
    """The limit itself is a poor remedy: just below it, descent zigzags for ever."""
    safe = replace(run.settings, learning_rate=None, epsilon=None)
    return safe.automatic() if safe == run.settings else safe


def diverging(run: Run) -> Finding:
    plan, limit = run.plan, run.plan.stable_limit
    if limit is not None and plan.rate >= limit:
        text = _("Diverging: the learning rate {rate} is above this table's stable limit, {limit}.")
    else:
        text = _("Diverging: the learning rate {rate} is too large for these settings.")
    text = text.format(rate=number(plan.rate, 6), limit=number(limit or 0, 6))
    return Finding("diverging", text, Remedy(_("Use a safe rate"), safe_settings(run)), Tone.BAD)
