"""The files that `fit` writes: the experiment, the exports and the predictions."""

import argparse
import errno
from dataclasses import replace
from pathlib import Path

from ..data.dataset import Fingerprints
from ..data.questions import AmbiguousFormatError
from ..data.table import ValueFormat
from ..errors import InputError
from ..examples import HOUSE_PRICES, example_title
from ..experiment import Experiment, PlaybackPosition
from ..export.experiment_file import is_experiment, save_experiment
from ..files import not_saved, real_path
from ..i18n import _
from ..pipeline import Prepared
from ..progress import unwatched
from ..reporting.exports import EXPORTS, Export, check_suffix
from ..reporting.subject import Subject
from ..results.comparison import Record
from ..text.outcome import Outcome
from .extras import Fitted
lazy from ..export.predictions import write_predictions
lazy from ..lessons.hand_in import HandIn
lazy from ..results.predicted_table import PredictedTable, predict_file


def check(flags: argparse.Namespace) -> None:
    """Refuses, before any work is done, names that cannot be written or that would overwrite each other."""
    if flags.predict and not flags.output:
        raise InputError(_("--predict needs --output, the file to write the predictions to."))
    if flags.save and not is_experiment(flags.save):
        raise InputError(_("--save writes an experiment, so the name must end in .gradlab."))
    for each, path in _wanted_exports(flags):
        check_suffix(each, path)
    taken = [real_path(path) for path in (flags.file, flags.predict) if path]
    for path in filter(None, [flags.save, *(path for _export, path in _wanted_exports(flags))]):
        if path.is_dir():
            raise not_saved(path, IsADirectoryError(errno.EISDIR, ""))
        if real_path(path) in taken:
            raise InputError(
                _("{file} is already in use here and would be lost. Choose another name.").format(file=path.name)
            )
        taken.append(real_path(path))


def predictions(fitted: Fitted, value_format: ValueFormat) -> PredictedTable | None:
    """For the rows of --predict, if it is given and there is a formula."""
    flags, snapshot = fitted.flags, fitted.snapshot
    if not (flags.predict and snapshot.has_formula):
        return None
    value_format = replace(value_format, decimal=flags.predict_decimal or value_format.decimal)
    try:
        return predict_file(snapshot, flags.predict, value_format, statistics=flags.statistics)
    except AmbiguousFormatError as question:
        # --decimal would change how the training rows are read too.
        flag = question.flag.replace("--decimal", "--predict-decimal")
        raise AmbiguousFormatError(f"{flags.predict.name}, {question}", flag, question.answers) from question


def save(fitted: Fitted, opened: Experiment, prepared: Prepared, position: PlaybackPosition | None) -> None:
    snapshot = fitted.snapshot
    position = position or PlaybackPosition(snapshot.run.epochs, snapshot.epoch)
    saved = Experiment.of(prepared, (*opened.runs, *fitted.raced), replace(position, exact=snapshot.exact))
    save_experiment(saved, fitted.flags.save)


def export(fitted: Fitted, opened: Experiment, outcome: Outcome, predicted: PredictedTable | None) -> list[str]:
    """Write each export that is asked for, and return a message for each that was refused.

    With --predict, --output takes the `predicted` rows.
    """
    flags, failures = fitted.flags, []
    scores = {flags.predict.name: predicted.score} if predicted and predicted.score else {}
    for each, path in _wanted_exports(flags):
        try:
            if predicted and each.flag == "output":
                write_predictions(predicted.table, path)
            elif each.suits(fitted.snapshot):
                each.write(replace(_subject(flags, opened, outcome, fitted.raced), scores=scores), path, unwatched)
        except InputError as refusal:
            failures.append(f"--{each.flag}: {refusal}")
    return failures


def _subject(flags: argparse.Namespace, experiment: Experiment, outcome: Outcome, raced: list[Record]) -> Subject:
    judged = outcome.diagnostics.cross_validation
    record = Record.of(outcome.snapshot.run, Fingerprints.of(outcome.snapshot.problem.dataset), _("this run"))
    current = replace(record, error_on_new_rows=judged.error if judged else None)
    return Subject(
        outcome.parsed,
        outcome.snapshot,
        in_file=experiment.table,
        plot_kind=flags.plot_kind,
        semicolons=flags.semicolons,
        statistics=flags.statistics,
        source=flags.file.name if flags.file else example_title(HOUSE_PRICES),
        runs=[*experiment.runs, *raced, current],
        periods=flags.forecast,
        hand_in=HandIn(*details) if any(details := (flags.student, flags.student_number, flags.conclusion)) else None,
    )


def _wanted_exports(flags: argparse.Namespace) -> list[tuple[Export, Path]]:
    return [(export, path) for export in EXPORTS if (path := getattr(flags, export.flag, None))]
