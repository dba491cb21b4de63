"""A table with a prediction beside each row: another file, or the one that was trained on."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path

import numpy as np
import polars as pl

from ..arrays import Indices, Matrix, Vector, holds
from ..data.columns import ParsedTable, bad_cell, decimal_of, parse
from ..data.dataset import Dataset
from ..data.edits import in_order, with_header, with_totals_as_data
from ..data.field import Field
from ..data.io.options import ReadOptions
from ..data.io.reading import read_sheet, read_table
from ..data.questions import AmbiguousFormatError
from ..data.table import Column, Kind, Mark, Table, ValueFormat, as_cells, blanks
from ..data.terms.features import Target
from ..data.terms.learned import Evaluation, Sources, Variable, variables_of
from ..data.terms.notation import name_of
from ..errors import InputError
from ..files import opening
from ..i18n import _, listing, number, sentences, shortened
from ..progress import Progress, unwatched
from ..training.influence import Influence
from .covariance import why_no_covariance
from .extrapolation import amplified, far_values
from .intervals import Margins
from .new_rows import NewColumns, extents, matched
from .outlook import Outlook
from .prediction import unseen_category, why_no_value
from .score import Score
from .snapshot import Snapshot

_MOST_BLOCKS = 20
_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class PredictedTable:
    table: Table
    notes: list[str]
    """What the user should know about the predictions."""
    score: Score | None
    predictions: Vector
    """One for each row of the table, or NaN."""
    intervals: Matrix | None
    """The lower and the upper 95% bound for each row of the table."""
    has_probabilities: bool

    def likeliest_first(self) -> Table:
        """Rows with no probability come last."""
        assert self.has_probabilities
        return in_order(self.table, np.argsort(-self.predictions, kind="stable"))


def predict_file(
    snapshot: Snapshot, path: Path, value_format: ValueFormat, progress: Progress = unwatched, statistics: bool = False
) -> PredictedTable:
    options = ReadOptions(value_format=value_format)
    try:
        return predict_table(
            snapshot, _rows_to_predict(snapshot.problem.dataset, path, options, progress), progress, statistics
        )
    except InputError as refusal:
        if isinstance(refusal, AmbiguousFormatError) or len(snapshot.problem.dataset.variables) > 1:
            raise
        # A file of one column has no separator, so the spaces of its name or its decimal commas pass for one.
        with suppress(InputError):
            column = read_table(path, replace(options, separator="\t"), progress)
            if column.width == 1:
                return predict_table(snapshot, column, progress, statistics)
        raise


def predict_table(
    snapshot: Snapshot, table: Table, progress: Progress = unwatched, statistics: bool = False
) -> PredictedTable:
    """With `statistics`, the interval of the mean is given too."""
    # Among rows to predict, one that is labelled Minimum or Average is a case like any other.
    table = with_totals_as_data(table)
    parsed, dataset = parse(table, progress=progress), snapshot.problem.dataset
    rows = np.flatnonzero(parsed.rows_in_play())
    found, columns, ranges = _needed_columns(dataset, parsed), NewColumns(parsed), extents(dataset)
    fields = {variable: columns.read(variable, found[variable], ranges[variable]) for variable in dataset.variables}
    notes: list[str] = []
    for variable, field in fields.items():
        notes += _bad_cells(parsed, variable, field, rows)
        values = field.contents.values[rows]
        if count := np.count_nonzero((values < ranges[variable].low) | (values > ranges[variable].high)):
            notes.append(
                _("{name} is outside the training range in {count:,} of the rows.").format(name=field.name, count=count)
            )
    sources, outlook = _sources(_optional_columns(dataset, parsed, columns) | fields), Outlook.of(snapshot.problem)
    added = _predictions(snapshot, outlook, sources, rows, statistics)
    if outlook and not np.isnan(outlook.ahead(sources, rows)[0]).all():
        notes.append(outlook.why_not_the_formula)
    predicted = next(iter(added.values()))
    far = [(remark, rows[among]) for remark, among in far_values(dataset, ranges, Evaluation(sources, rows))]
    reasons = [*_why_unpredicted(dataset, sources, rows[np.isnan(predicted)]), *far]
    remarks = _remarks(table.height, reasons)
    if (withheld := amplified(dataset, ranges, Evaluation(sources, rows), predicted)).any():
        message = _("The formula would give {value}, far beyond anything that it has seen.")
        said = zip(remarks.gather(rows[withheld]), predicted[withheld].tolist(), strict=True)
        cells = [sentences([remark, message.format(value=number(value))]).strip() for remark, value in said]
        remarks = remarks.scatter(rows[withheld], cells)
        for values in added.values():
            values[withheld] = np.nan
    result = _with_classes(_with_columns(table, rows, added), dataset.target, rows, predicted)
    if reasons or withheld.any():
        result = replace(result, columns=(*result.columns, Column(_("Note"), remarks)))
    notes += (_("Row {row}: {remark}").format(row=at[0] + 1, remark=remark) for remark, at in far[:_MOST_NAMED])
    if lacking := np.count_nonzero(np.isnan(predicted)):
        notes.append(_("No prediction for {count:,} of the rows. The column Note says why.").format(count=lacking))
    if dataset.target.is_probability:
        message = _("“{yes}” is the likelier in {count:,} of {total:,} rows.")
        count = np.count_nonzero(predicted >= 0.5)
        notes.insert(
            0, message.format(yes=shortened(dataset.target.classes[1]), count=count, total=len(rows) - lacking)
        )
    score = None
    if set(targets := variables_of([dataset.target.own])) <= set(found):
        with suppress(InputError):  # The target is not needed, so one that cannot be read is no reason to stop.
            known = _sources({variable: columns.read(variable, found[variable]) for variable in targets})
            weights = dataset.weights.of_new_rows(sources, rows) if dataset.weights else None
            score = Score.of(snapshot.problem.loss, predicted, Evaluation(known, rows).of(dataset.target.own), weights)
    values = np.full((table.height, len(added)), np.nan)
    values[rows] = np.column_stack(list(added.values()))
    notes = [*([str(score)] if score else []), *notes, *_skipped(parsed)]
    intervals = values[:, 1:3] if len(added) > 1 else None
    return PredictedTable(result, notes, score, values[:, 0], intervals, dataset.target.is_probability)


def predict_own_table(snapshot: Snapshot, table: Table, statistics: bool) -> Table:
    """With each row's error too and, with `statistics`, its weight on the fit."""
    dataset = snapshot.problem.dataset
    rows = np.flatnonzero(table.marks <= Mark.LEFT_OUT)
    added = _predictions(snapshot, Outlook.of(snapshot.problem), dataset.sources, rows, statistics)
    predicted = next(iter(added.values()))
    result = _with_columns(table, rows, added | {_("Error"): predicted - dataset.actual[rows]})
    result = _with_classes(result, dataset.target, rows, predicted)
    if not (statistics and snapshot.is_optimal) or why_no_covariance(snapshot.problem):
        return result
    influence = Influence.of(snapshot.problem)
    about_rows = {_("Leverage"): influence.leverage}
    if snapshot.problem.is_least_squares:
        about_rows[_("Studentised residual")] = influence.studentised
    return _with_columns(result, dataset.training, about_rows)


def _rows_to_predict(dataset: Dataset, path: Path, options: ReadOptions, progress: Progress) -> Table:
    """The file's main block, unless only another one has the columns that the formula needs."""
    sheet = read_sheet(path, options, progress)
    with opening(path):
        main = sheet.table(options)
    others = sheet.blocks[:_MOST_BLOCKS] if main.dialect.other_blocks else []
    for block in (None, *others):
        with suppress(InputError):
            table = sheet.table(replace(options, cell_range=block.cells)) if block else main
            if others:
                _needed_columns(dataset, parse(table, progress=progress))
            return table
    return main


def _needed_columns(dataset: Dataset, parsed: ParsedTable) -> dict[Variable, Field]:
    """Those of the features, and the target's if it is there."""
    if len(dataset.variables) == len(parsed.fields) == 1 and not parsed.table.dialect.has_header:
        return {dataset.variables[0]: parsed.fields[0]}
    found = matched(dataset.variables, parsed)
    if missing := [variable.label.header for variable in dataset.variables if variable not in found]:
        raise InputError(_("The file lacks columns that the formula needs: {names}.").format(names=listing(missing)))
    free = replace(parsed, fields=tuple(field for field in parsed.fields if field not in found.values()))
    return matched(variables_of([dataset.target.own]), free) | found


def _optional_columns(dataset: Dataset, parsed: ParsedTable, columns: NewColumns) -> dict[Variable, Field]:
    """Those of the row weights and of time, if the file has them. They set a row's own interval, and its forecast."""
    nodes = [*([dataset.weights.node] if dataset.weights else ()), *(dataset.clock.variables if dataset.clock else ())]
    with suppress(InputError):
        found = matched(variables_of(nodes), parsed)
        return {variable: columns.read(variable, field) for variable, field in found.items()}
    return {}


def _sources(fields: Mapping[Variable, Field]) -> Sources:
    contents = {variable.column: field.contents for variable, field in fields.items()}
    bad = {at: np.isnan(each.values) & ~each.gaps for at, each in contents.items() if len(each.bad)}
    return Sources({at: each.values for at, each in contents.items()}, bad)


def _bad_cells(parsed: ParsedTable, variable: Variable, field: Field, rows: Indices) -> Iterator[str]:
    bad = field.contents.bad
    for row in bad[holds(rows, bad)][:_MOST_NAMED].tolist():
        if variable.kind is not Kind.CATEGORY:
            yield bad_cell(parsed, row, field)
            continue
        text = shortened(parsed.table.cell(row, field.index))
        message = _("Row {row}, {name}: the category “{text}” was not in the training rows, which had: {levels}.")
        yield message.format(row=row + 1, name=field.name, text=text, levels=listing(variable.levels))


def _predictions(
    snapshot: Snapshot, outlook: Outlook | None, sources: Sources, rows: Indices, statistics: bool
) -> dict[str, Vector]:
    """By header, the predictions first."""
    formula, dataset = snapshot.formula, snapshot.problem.dataset
    added = {formula.target.prediction_title: formula.predict(sources, rows)}
    if len(rows) and (margins := Margins.at_epoch(snapshot)):
        parts = [margins.intervals_at(formula, sources, block) for block in dataset.blocks(rows)]
        added[_("95% from")], added[_("95% to")] = np.hstack([part.of_the_prediction for part in parts])
        if statistics and not formula.target.is_probability:
            added[_("Mean from")], added[_("Mean to")] = np.hstack([part.mean for part in parts])
    if outlook and (is_ahead := ~np.isnan((forecast := outlook.ahead(sources, rows))[0])).any():
        for values in added.values():
            values[is_ahead] = np.nan
        for header, values in zip((formula.target.prediction_title, _("95% from"), _("95% to")), forecast, strict=True):
            added[header] = np.where(is_ahead, values, added.get(header, np.nan))
    return added


def _with_classes(table: Table, target: Target, rows: Indices, probabilities: Vector) -> Table:
    """With the likelier of yes and no beside each probability."""
    if not target.is_probability:
        return table
    cells = blanks(table.height)
    for label, is_likelier in zip(target.classes, (probabilities < 0.5, probabilities >= 0.5), strict=True):
        cells = cells.scatter(rows[is_likelier], label)
    header = _("Predicted {name}").format(name=name_of(target.subject))
    return replace(table, columns=(*table.columns, Column(header, cells)))


def _with_columns(table: Table, rows: Indices, added: Mapping[str, Vector]) -> Table:
    columns, has_commas = [], decimal_of(table) == ","
    for header, values in added.items():
        whole = np.full(table.height, np.nan)
        whole[rows] = np.where(np.isfinite(values), values, np.nan)
        columns.append(Column(header, as_cells(whole, has_commas)))
    table = with_header(table)
    return replace(table, columns=(*table.columns, *columns), surroundings=None)


def _remarks(height: int, reasons: list[tuple[str, Indices]]) -> pl.Series:
    """For each row, the first reason that applies to it."""
    cells = blanks(height)
    for reason, rows in reversed(reasons):
        cells = cells.scatter(rows, reason)
    return cells


def _why_unpredicted(dataset: Dataset, sources: Sources, rows: Indices) -> Iterator[tuple[str, Indices]]:
    if not len(rows):
        return
    for variable in dataset.variables:
        if variable.column in sources.bad:
            unreadable = _("{name} cannot be read.").format(name=variable.name)
            reason = unseen_category(variable.name, list(variable.levels)) if variable.levels else unreadable
            yield reason, rows[sources.bad[variable.column][rows]]
    for term in dataset.groups:
        for factor in term.factors:
            yield from ((why_no_value(cause), rows[at]) for cause, at in Evaluation(sources, rows).causes(factor))
    yield _("These numbers are too large to predict from."), rows


def _skipped(parsed: ParsedTable) -> list[str]:
    notes, dialect = [], parsed.table.dialect
    rows = [
        row
        for row in parsed.not_data[:1000].tolist()
        if any(map(parsed.table.cell, repeat(row), range(parsed.table.width)))
    ]
    if rows:
        message = _("Rows that are notes or units, or have too many or too few cells, were not predicted: {rows}.")
        notes.append(message.format(rows=listing(str(row + 1) for row in rows)))
    if dialect.other_blocks:
        message = _("The file's other blocks were not predicted: {blocks}.")
        notes.append(message.format(blocks=listing(dialect.other_blocks)))
    return notes
