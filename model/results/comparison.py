"""Runs side by side: a small record of each, a sweep of learning rates and a race of optimisers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..arrays import Indices, Matrix, Vector
from ..data.dataset import Dataset, Fingerprints
from ..i18n import N_, _, listing, ngettext, number
from ..progress import Progress, unwatched
from ..training.losses import LOSSES, Loss
from ..training.optimizers import OPTIMIZERS, rounded
from ..training.plan import takes_rate, why_unsuitable
from ..training.problem import Problem
from ..training.run import Run, Status
from ..training.settings import LABELS, Settings
from .estimates import Estimates
from .snapshot import Snapshot

RUN_TITLE = N_("Run {number}")
STATUS_WORDS = {"converged": N_("converged"), "stopped": N_("stopped"), "diverged": N_("diverged")}


type HeldOut = Literal["rows", "groups", "periods"]
_HELD_OUT = {
    "rows": N_("validated on random rows"),
    "groups": N_("validated on whole groups"),
    "periods": N_("validated on the last periods"),
}


@dataclass(frozen=True, eq=False)
class Record:
    """What is kept of a run once another is shown: enough to list it and draw it, whatever its size."""

    name: str
    """Empty unless the user gave one."""
    number: int
    """Its place among the runs made, or 0 for one of a race."""
    fingerprint: str
    settings: Settings
    status: str
    needed: int | None
    """The epoch from which it had converged."""
    score: float
    """The loss's own figure, such as the MSE."""
    validation_score: float | None
    terms: tuple[str, ...]
    epochs: Indices
    losses: Vector
    coefficients: Matrix
    """In original units, a row for each of `epochs`."""
    overlaid: bool = False
    is_logarithm: bool = False
    """Whether the losses and errors are those of the target's logarithm."""
    target: str = ""
    """The fingerprint of the target's values."""
    formula: tuple[str, ...] = ()
    """The terms as they are typed, with a logarithm of the target among them."""
    rows: int = 0
    error_on_new_rows: float | None = None
    """Of the exact fit, by its loss's metric."""
    loss: str = "squared"
    estimates: Estimates | None = None
    held_out: HeldOut | None = None

    @classmethod
    def of(cls, run: Run, fingerprints: Fingerprints, name: str = "", number: int = 0) -> Record:
        problem = run.problem
        epochs, path = run.path(max(40, min(400, 8000 // problem.size)))
        end = Snapshot(run, int(epochs[-1]))
        return cls(
            name=name,
            number=number,
            fingerprint=fingerprints.training,
            settings=run.settings,
            status=status_word(end.status),
            needed=(run.converged_at or end.epoch) if end.status is Status.CONVERGED else None,
            score=end.score,
            validation_score=end.validation_score,
            terms=tuple(feature.stored_key for feature in problem.dataset.features),
            epochs=epochs,
            losses=run.history.losses[epochs, 0],
            coefficients=problem.scaling.to_original(path),
            is_logarithm=bool(problem.dataset.target.logarithm),
            target=fingerprints.target,
            formula=_formula_of(problem.dataset),
            rows=problem.rows,
            loss=problem.loss.name,
            held_out=_held_out(problem.dataset),
        )

    @property
    def title(self) -> str:
        if self.name:
            return self.name
        if self.number:
            return _(RUN_TITLE).format(number=self.number)
        return self.settings.shown("optimizer")

    def figures(self, beside: Loss) -> list[str]:
        """Under the `figure_titles` of that loss. A figure of another kind says which it is."""
        own = LOSSES[self.loss]
        scale = " (log)" if self.is_logarithm else ""
        if own.score is not beside.score:
            scale += f" ({_(own.score.title)})"
        metric = "" if own.on_new_rows is beside.on_new_rows else f" ({_(own.on_new_rows.title)})"
        has_error = self.error_on_new_rows is not None and self.status != "diverged"
        return [
            _(STATUS_WORDS[self.status]),
            f"{self.epochs[-1] if self.needed is None else self.needed:,}",
            number(self.score) + scale,
            "" if self.validation_score is None else number(self.validation_score) + scale,
            number(self.error_on_new_rows or 0) + metric if has_error else "",
        ]


@dataclass(frozen=True, eq=False)
class Sweep:
    epochs: int
    rates: Vector
    losses: Vector
    """NaN where the run diverged."""
    limit: float | None
    lowest: float

    @property
    def best_rate(self) -> float | None:
        return None if np.isnan(self.losses).all() else float(self.rates[np.nanargmin(self.losses)])


def score_title(loss: Loss, is_held_out: bool = False) -> str:
    title = _(loss.score.title)
    return _("Validation {score}").format(score=title) if is_held_out else title


def figure_titles(loss: Loss) -> list[str]:
    scores = score_title(loss), score_title(loss, is_held_out=True)
    return [_("Result"), _("Epochs"), *scores, _("Error on new rows")]


def _held_out(dataset: Dataset) -> HeldOut | None:
    if not len(dataset.held_out):
        return None
    return "groups" if dataset.held_out_groups else "periods" if dataset.holds_out_last_periods else "rows"


def status_word(status: Status) -> str:
    return {Status.CONVERGED: "converged", Status.DIVERGING: "diverged"}.get(status, "stopped")


def for_a_paper(records: Sequence[Record], current: Record | None) -> list[Record]:
    """Those that are ticked, or else the run on screen. A race is of optimisers, and has only the one model."""
    ticked = [record for record in records if record.overlaid and (record.name or record.number)]
    return ticked or list(filter(None, [current]))


def comparable(records: Iterable[Record], fingerprints: Fingerprints) -> list[Record]:
    """Those with the same target. Release 1.0.0 noted only the fingerprint of the whole dataset."""
    return [each for each in records if each.target == fingerprints.target or each.fingerprint == fingerprints.training]


def what_differs(records: Sequence[Record]) -> list[str]:
    """For each record of one target: its terms, rows and settings, where they are not the same in all of them."""
    varied = {name for record in records for name in record.settings.differences(records[0].settings)}
    all_terms = dict.fromkeys(term for record in records for term in record.formula)
    terms = [term for term in all_terms if any(record.formula and term not in record.formula for record in records)]
    rows_differ = len({record.rows for record in records if record.rows}) > 1
    held_out_differs = len({record.held_out for record in records if record.held_out}) > 1
    names = [name for name in LABELS if name in varied] or ([] if terms or rows_differ else ["learning_rate"])
    said = []
    for record in records:
        parts = []
        if terms and record.formula:
            own = [term for term in terms if term in record.formula]
            parts.append((_("with {terms}") if own else _("without {terms}")).format(terms=listing(own or terms, 20)))
        if rows_differ and record.rows:
            parts.append(ngettext("{count:,} row", "{count:,} rows", record.rows).format(count=record.rows))
        if held_out_differs and record.held_out:
            parts.append(_(_HELD_OUT[record.held_out]))
        said.append(_("; ").join(filter(None, [*parts, listing(map(record.settings.describe, names), 20)])))
    return said


def _formula_of(dataset: Dataset) -> tuple[str, ...]:
    target = (dataset.target.fitted_name,) if dataset.target.logarithm else ()
    return (*target, *(term.stored_key for term in dataset.groups))


def sweep(problem: Problem, settings: Settings, progress: Progress = unwatched) -> Sweep:
    """The loss after the same number of epochs, at rates from far too small to too large."""
    if not takes_rate(settings.optimizer):
        settings = replace(settings, optimizer="gd")
    chosen, automatic = (Run(problem, replace(settings, learning_rate=rate)).plan for rate in (1.0, None))
    epochs = settings.epochs or max(1, 200 // chosen.updates_per_epoch)
    top = 3 * (chosen.stable_limit or 10 * automatic.rate)
    rates = np.array([rounded(rate) for rate in np.geomspace(top / 10_000, top, 25)])
    losses = np.full(len(rates), np.nan)
    for at, rate in enumerate(rates.tolist()):
        run = _train(problem, replace(settings, learning_rate=rate, epochs=epochs), progress, at, len(rates))
        if run.status(run.epochs) is not Status.DIVERGING:
            losses[at] = run.history.losses[-1, 0]
    return Sweep(epochs, rates, losses, chosen.stable_limit, problem.optimum.loss)


def race(problem: Problem, settings: Settings, progress: Progress = unwatched) -> list[Record]:
    """Every optimiser from the same start, each on its automatic settings, until it converges."""
    records, fingerprints = [], Fingerprints.of(problem.dataset)
    names = [name for name, rule in OPTIMIZERS.items() if not why_unsuitable(rule, problem, settings.batch_size)]
    for at, name in enumerate(names):
        own = replace(settings, optimizer=name, learning_rate=None, momentum=None, epsilon=None, epochs=None)
        records.append(Record.of(_train(problem, own, progress, at, len(names)), fingerprints))
    return records


def _train(problem: Problem, settings: Settings, progress: Progress, done: int, count: int) -> Run:
    return Run(problem, settings).train(lambda part: progress((done + part) / count))
