"""`fit`: the window's training, from flags to text or JSON."""

import argparse
import json
import math
import re
import sys
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from ..data.columns import ParsedTable
from ..data.questions import AmbiguousFormatError
from ..errors import InputError
from ..experiment import Experiment, train_to_position
from ..i18n import _, sentences, set_language, shortened, terminal_language
from ..pipeline import Prepared, best_penalty, prepare
from ..specification import ModelSpecification, apply_baseline, apply_specification
from ..text.outcome import Outcome
from ..training.plan import takes_epsilon, takes_momentum
from ..training.run import Status
from ..training.settings import PENALTIES, Penalty, Settings
from . import DIVERGED, REFUSED, RESULT, extras, outputs, reading
from .arguments import fit_parser
lazy from ..proposal import Proposal, propose
lazy from ..selection.search import Constraints


def fit(arguments: list[str]) -> int:
    flags = fit_parser().parse_args(arguments)
    set_language(flags.language or terminal_language())
    try:
        return _fit(flags)
    except AmbiguousFormatError as question:
        message = f"{question} " + _("Answer with {flag}.").format(flag=question.flag)
    except InputError as refusal:
        message = str(refusal)
    with suppress(OSError):  # The status must tell of the refusal even where standard error cannot.
        print(message, file=sys.stderr)
    return REFUSED


def _fit(flags: argparse.Namespace) -> int:
    _check_texts(flags)
    outputs.check(flags)
    experiment = reading.opened(flags)
    prepared, proposal = _prepare(reading.parsed_as_asked(experiment, flags), experiment, flags)
    position = experiment.position if _is_as_saved(experiment, prepared, flags) else None
    snapshot = train_to_position(prepared, position)
    fitted = extras.Fitted(flags, snapshot if flags.exact is None else replace(snapshot, exact=flags.exact))
    outcome = Outcome.of(prepared.parsed, fitted.snapshot)
    data, texts = _described(outcome, fitted, proposal)
    if experiment.notes:
        data["notes"] += (notes := [*experiment.notes, _("To use the current rules, add --read-again.")])
        texts.append("\n".join(notes))

    predicted = outputs.predictions(fitted, prepared.table.value_format)
    if flags.save:
        outputs.save(fitted, experiment, prepared, position)
    failures = outputs.export(fitted, experiment, outcome, predicted)
    if predicted:
        data |= {"prediction_notes": predicted.notes, "prediction": predicted.score and predicted.score.data}
        texts += predicted.notes
    print(json.dumps(_finite(data), ensure_ascii=False) if flags.json else "\n\n".join(texts))
    if failures:
        raise InputError("\n".join(failures))
    return DIVERGED if fitted.snapshot.status is Status.DIVERGING else RESULT


def _prepare(
    parsed: ParsedTable, experiment: Experiment, flags: argparse.Namespace
) -> tuple[Prepared, Proposal | None]:
    """Chooses the terms and the penalties, and plans the training. A refusal also says what else can be tried."""
    settings = _settings(experiment.settings, flags)
    proposal = None
    try:
        parsed = _apply_column_flags(parsed, flags)
        earlier = experiment.prepared
        if earlier is None or earlier.table is not parsed.table:
            earlier = Prepared(parsed, settings)
        prepared = prepare(parsed.table, settings, experiment.decisions, earlier)
        if flags.improve:
            proposal = _improve(prepared, _settings(experiment.settings.for_new_terms(), flags), flags)
            prepared = proposal.prepared if proposal.is_recommended else prepared
            parsed, settings = prepared.parsed, prepared.settings
        for kind in _automatic_penalties(flags):
            settings = settings.with_penalty(kind, best_penalty(prepared, kind))
            prepared = prepare(parsed.table, settings, experiment.decisions, prepared)
        if prepared.refusal:
            raise prepared.refusal
    except AmbiguousFormatError:
        raise
    except InputError as refusal:
        raise InputError(sentences([str(refusal), *reading.ways_out(parsed, refusal)])) from refusal
    return prepared, proposal


def _apply_column_flags(parsed: ParsedTable, flags: argparse.Namespace) -> ParsedTable:
    """Return `parsed` with the terms that the flags name. A baseline is checked against the rows of --where."""
    parsed = apply_specification(parsed, ModelSpecification(where=flags.where or ()))
    for assignment in flags.baseline:
        parsed = apply_baseline(parsed, assignment)
    names = ("target", "features", "positive", "weights", "weight_type", "errors", "group")
    return apply_specification(parsed, ModelSpecification(**{name: getattr(flags, name) for name in names}))


def _described(outcome: Outcome, fitted: extras.Fitted, proposal: Proposal | None) -> tuple[dict[str, Any], list[str]]:
    """The result, what was chosen automatically, and each analysis: as data for --json, and as paragraphs."""
    flags = fitted.flags
    data, texts = outcome.data(flags.statistics), [outcome.text(flags.statistics)]
    if hints := reading.hints(outcome, flags):
        data["notes"] += hints
        texts.append("\n".join(hints))
    if proposal:
        data["search"], text = extras.search(proposal)
        data["notes"] += data["search"]["notes"]
        texts.append(text)
    settings = fitted.snapshot.run.settings
    chosen = _automatic_penalties(flags) or (["ridge"] if proposal and settings.ridge and "ridge" not in flags else [])
    texts += map(settings.describe, chosen)
    for key, (found, text) in extras.analyses(fitted).items():
        data[key] = found
        texts.append(text)
    return data, texts


def _improve(present: Prepared, settings: Settings, flags: argparse.Namespace) -> Proposal:
    return propose(
        present,
        settings,
        Constraints(present.parsed.feature_column_keys if flags.features else None),
        may_add_ridge="ridge" not in flags,
        may_be_a_law=not _automatic_penalties(flags),
    )


def _is_as_saved(experiment: Experiment, prepared: Prepared, flags: argparse.Namespace) -> bool:
    """Whether the flags leave the saved run as it was. A file of release 1.0.0 has no fingerprint to tell by."""
    if (
        experiment.position is None
        or _settings_given(flags)
        or flags.features
        or flags.improve
        or flags.read_again
        or flags.positive
        or flags.weights
        or flags.errors
    ):
        return False
    saved = experiment.decisions.fingerprint
    if saved:
        return saved == prepared.decisions.fingerprint
    return not (flags.target or flags.transpose or flags.types or flags.gaps or flags.decimal)


def _finite(data: Any) -> Any:
    """JSON has no infinity and no NaN, so they become null."""
    if isinstance(data, dict):
        return {key: _finite(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_finite(value) for value in data]
    return None if isinstance(data, float) and not math.isfinite(data) else data


def _check_texts(flags: argparse.Namespace) -> None:
    """A terminal in another encoding passes bytes that are no text. Only a file's name may hold those."""
    for value in vars(flags).values():
        for text in value if isinstance(value, list) else [value]:
            text = text[0] if isinstance(text, tuple) else text
            if isinstance(text, str) and (readable := re.sub(r"[\x00\ud800-\udfff]", "?", text)) != text:
                message = _("“{text}” has characters that cannot be read. Set the terminal to UTF-8 and type it again.")
                raise InputError(message.format(text=shortened(readable)))


def _automatic_penalties(flags: argparse.Namespace) -> list[Penalty]:
    """`--ridge auto` is stored as None. A flag that is left out is not in `flags` at all."""
    return [kind for kind in PENALTIES if kind in flags and getattr(flags, kind) is None]


def _settings_given(flags: argparse.Namespace) -> dict[str, Any]:
    return {field.name: getattr(flags, field.name) for field in fields(Settings) if field.name in flags}


def _settings(base: Settings, flags: argparse.Namespace) -> Settings:
    given = _settings_given(flags)
    for kind in _automatic_penalties(flags):
        del given[kind]
    settings = replace(base.with_curve(given.get("curve", base.curve)), **given)
    if flags.improve and given.get("curve"):
        raise InputError(_("--improve tries the named curves itself. Leave out --curve."))
    if flags.improve and given.get("degree", 1) > 1:
        raise InputError(_("--improve chooses the powers itself. Leave out --degree."))
    if "momentum" in flags and not takes_momentum(settings.optimizer):
        raise InputError(_("--momentum needs an optimiser that has one, such as --optimizer momentum."))
    if "epsilon" in flags and not takes_epsilon(settings.optimizer):
        raise InputError(_("--epsilon needs an optimiser that has one, such as --optimizer adam."))
    return settings
