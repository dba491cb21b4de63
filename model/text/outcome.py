"""A snapshot with everything that is said about it, as plain text or as data for other programs."""

import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..data.columns import ParsedTable
from ..data.table import Kind, Role
from ..data.terms.expression import Node, Reference, is_call, walk
from ..data.terms.learned import Variable
from ..data.terms.notation import name_of
from ..data.terms.writing import quoted, write_term
from ..i18n import _, listing, number, sentences
from ..progress import Progress, unwatched
from ..results.comparison import status_word
from ..results.covariance import Covariance, own_standard_errors, residual_error
from ..results.diagnostics import Diagnostics, diagnose
from ..results.snapshot import ResidualSummary, Snapshot, best_epoch, summarise_residuals
from ..selection.cross_validation import CrossValidation
from ..training.fitted_model import FittedModel
from ..training.problem import Problem
from ..training.redundancy import describe_dropped_features
from . import statistics_notes, tables
from .advice import findings
from .assumptions import assumptions, bad_cells
from .dose_scale import describe_dose_scale
from .formula_advice import formula_findings, what_was_checked
from .guesses import Guess, guesses
from .verdict import Finding, verdict
lazy from ..results.inference import Inference
lazy from .explanation import on_new_rows

SMALL_TABLE = 50

_NOTICEABLE_ROUNDING = 1e-4
"""Of the target's spread: ten times what the printed coefficients are rounded to."""


@dataclass(frozen=True, eq=False)
class Outcome:
    parsed: ParsedTable
    snapshot: Snapshot
    residuals: ResidualSummary
    diagnostics: Diagnostics

    @classmethod
    def of(cls, parsed: ParsedTable, snapshot: Snapshot, progress: Progress = unwatched) -> Outcome:
        with ThreadPoolExecutor(1) as beside:
            residuals = beside.submit(summarise_residuals, snapshot)
            diagnostics = diagnose(parsed, snapshot.problem, progress)
            return cls(parsed, snapshot, residuals.result(), diagnostics)

    @cached_property
    def advice(self) -> list[Finding]:
        return findings(self.snapshot, formula_findings(self.parsed, self.diagnostics))

    @cached_property
    def guesses(self) -> list[Guess]:
        return guesses(self.parsed)

    @property
    def notes(self) -> list[str]:
        """How the table was read, and what stayed out of the fit."""
        notes = []
        if assumed := assumptions(self.parsed, self.snapshot.problem.dataset):
            notes.append(_("Read as: {assumptions}.").format(assumptions=_(", ").join(assumed)))
        notes += (guess.text for guess in self.guesses)
        ignored = self.parsed.ignored_columns
        if self.snapshot.problem.dataset.optimism is not None:  # The search, or the user, has passed over them.
            ignored = [field.name for field in self.parsed.fields if field.index not in self.parsed.used]
        if ignored:
            notes.append(_("Ignored columns: {names}.").format(names=listing(ignored, 60)))
        notes += bad_cells(self.parsed)
        for term in self.parsed.table.terms:
            if term.role is Role.FEATURE and self.parsed.uses_target(term):
                name = write_term(term.expression, self.parsed)
                notes.append(_("{name} is left out: it is made from the target.").format(name=name))
        return notes + about_formula(self.snapshot.problem) + statistics_notes.about_dispersion(self.snapshot.problem)

    @property
    def rows_used(self) -> str:
        return _("{used:,} of {rows:,} rows used for training.").format(
            used=self.snapshot.problem.rows, rows=self.parsed.data_rows
        )

    def prediction_rows(self) -> list[list[str]]:
        """Each row's prediction, for a small table."""
        problem = self.snapshot.problem
        if self.parsed.table.height > SMALL_TABLE or not self.snapshot.has_formula:
            return []
        predicted = self.snapshot.predict(slice(None))
        if outlook := self.diagnostics.outlook:
            predicted = outlook.over(predicted, problem.dataset.sources, np.arange(len(predicted)))
        rows = [[_("Row"), _("Actual"), _("Predicted"), _("Error")]]
        for row in np.setdiff1d(np.flatnonzero(np.isfinite(predicted)), self.parsed.not_data):
            actual = problem.dataset.actual[row]
            results = (tables.in_target_digits(problem, value) for value in (predicted[row], predicted[row] - actual))
            rows.append([str(row + 1), number(actual, 12), *results])
        return rows

    def text(self, statistics: bool = False) -> str:
        snapshot = self.snapshot
        parts = [verdict(snapshot).text]
        if snapshot.has_formula:
            figures = "    ".join(f"{each.title} {each.text}" for each in tables.figures(snapshot, self.residuals))
            parts = [
                str(snapshot.formula),
                *statistics_notes.about_constants(self.diagnostics.constants),
                figures,
                on_new_rows(self.diagnostics, snapshot),
                *parts,
            ]
        plan = snapshot.run.plan
        how = _("{optimizer}, learning rate {rate}, epochs: {epochs:,}.")
        if not plan.optimizer.takes_rate:
            how = _("{optimizer}, with no learning rate, epochs: {epochs:,}.")
        parts.append(how.format(optimizer=_(plan.optimizer.title), rate=number(plan.rate), epochs=snapshot.epoch))
        blocks = ["\n".join(parts), "\n".join([self.rows_used, *self.notes])]
        if advice := [f"• {finding.text}" for finding in self.advice if finding.key != "diverging"]:
            blocks.append("\n".join(advice))
        elif snapshot.has_formula:
            blocks.append(what_was_checked(self.diagnostics, []))
        if statistics:
            inference = Inference.of(snapshot.problem)
            blocks.append(aligned(tables.coefficient_columns(snapshot, inference).table()))
            if inference and (constants := self.diagnostics.constants):
                blocks.append(aligned(tables.constant_columns(constants, inference.covariance.critical_t).table()))
            if inference:
                blocks.append(aligned(tables.fit_table(inference, snapshot.is_optimal)))
            if inference and inference.term_tests:
                blocks.append(
                    f"{aligned(tables.term_test_columns(inference).table())}\n{statistics_notes.about_term_tests()}"
                )
            blocks += filter(None, [statistics_notes.inference_note(snapshot)])
        if rows := self.prediction_rows():
            blocks.append(aligned(rows))
        return "\n\n".join(blocks)

    def data(self, statistics: bool = False) -> dict[str, Any]:
        snapshot, problem, run = self.snapshot, self.snapshot.problem, self.snapshot.run
        formula, score, validation = snapshot.formula, problem.loss.score, None
        weighting = self.parsed.table.weighting
        if problem.validation:
            validation = {
                "rows": len(problem.dataset.held_out),
                score.key: self.residuals.validation_score,
                "best_epoch": best_epoch(run),
            }
        data = {
            "target": formula.target.key,
            "target_term": _as_argument(formula.target.expression, self.parsed),
            "loss": problem.loss.name,
            "positive": _cell_of_a_yes(self.parsed, problem) if formula.target.is_probability else None,
            "weights": weighting and _as_argument(weighting.expression, self.parsed),
            "weight_type": problem.dataset.weights and problem.dataset.weights.weight_type,
            "where": self.parsed.table.condition and _as_argument(self.parsed.table.condition, self.parsed),
            "curve": _about_the_curve(self.diagnostics),
            "group": problem.groups and problem.groups.column.field.header,
            "duplicate_rows": problem.rows - problem.duplicates.count if problem.duplicates else 0,
            "standard_errors": problem.standard_errors,
            "terms": [_as_argument(term.expression, self.parsed) for term in problem.dataset.groups],
            "features": [feature.key for feature in formula.features],
            "rows": self.parsed.data_rows,
            "rows_used": problem.rows,
            "sample_size": problem.dataset.case_count,
            "epochs": snapshot.epoch,
            "status": status_word(snapshot.status),
            "solution": "exact" if snapshot.exact else "trained",
            **_coefficients(formula),
            "correction": problem.link.correction,
            "formula": str(formula),
            **{metric.key: value for metric, value in self.residuals.metrics.items()},
            "exact": _about_the_exact_fit(replace(snapshot, exact=True)) if problem.optimum.exists else None,
            "validation": validation,
            "cross_validation": describe_cross_validation(problem, self.diagnostics.cross_validation),
            "training": {
                "optimizer": run.plan.optimizer.title,
                "learning_rate": run.plan.rate if run.plan.optimizer.takes_rate else None,
                **asdict(run.plan.optimizer),
                "ridge": problem.settings.ridge,
                "lasso": problem.settings.lasso,
            },
            "verdict": verdict(snapshot).text,
            "findings": [{"kind": finding.key, "text": finding.text} for finding in self.advice],
            "notes": self.notes + statistics_notes.about_optimism(problem),
        }
        if statistics and (inference := Inference.of(problem)):
            data["term_tests"] = [
                {
                    "term": write_term(term.expression, self.parsed),
                    "df": test.freedom,
                    "f": test.f,
                    "p": test.p,
                    "type": "II",
                }
                for term, test in inference.term_tests.items()
            ]
        return data


def about_formula(problem: Problem) -> list[str]:
    """What a reader of the formula needs to be told."""
    dataset = problem.dataset
    notes = [*describe_dropped_features(problem.dropped_features, dataset), *statistics_notes.about_groups(problem)]
    notes += describe_dose_scale(problem)
    for entry in dataset.undefined:
        rows = listing((str(row + 1) for row in entry.rows[:6]), 5)
        notes.append(
            sentences([str(entry), _("Rows left out: {count:,} ({rows}).").format(count=len(entry.rows), rows=rows)])
        )
    notes += statistics_notes.describe_weighting(dataset)
    if baselines := dict.fromkeys(each for term in dataset.groups for each in term.baselines):
        levels = listing((f"{name_of(each)} = {each.label(each.baseline)}" for each in baselines), 60)
        notes.append(_("Each [ ] is 1 when true and 0 otherwise. The baseline is {levels}.").format(levels=levels))
    if centred := dict.fromkeys(each for term in dataset.groups for each in term.centred):
        message = _("Powers are taken of {terms}. The fit is the same, and fewer digits are lost to rounding.")
        notes.append(message.format(terms=listing(map(name_of, centred))))
    if problem.cancellation_error > _NOTICEABLE_ROUNDING:
        message = _(
            "The terms nearly cancel, so rounding can move a prediction by about {share}% of the target's spread. "
            "Subtract a round number from a column before taking its powers, as in (x-2000)^6."
        )
        notes.append(message.format(share=number(100 * problem.cancellation_error, 1)))
    if any(is_call(part, "fill") for feature in dataset.features for part in walk(feature.node)):
        notes.append(_("In fill(x, m), m stands in for a gap. Unless it was typed, it is the training rows' median."))
    if problem.link.correction != 1:
        message = _("It includes a factor of {factor}, so that it gives the mean and not the typical value.")
        notes.append(message.format(factor=number(problem.link.correction, 7)))
    elif problem.gives_the_typical_value and not problem.is_perfect:
        notes.append(_("It predicts the typical value, which half of the rows exceed. The mean is higher."))
    return notes


def aligned(rows: list[list[str]]) -> str:
    """Columns for a terminal, where a Chinese character takes two places."""

    def width(text: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(sign) in "WF") for sign in text)

    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(" " * (most - width(cell)) + cell for cell, most in zip(row, widths, strict=True)) for row in rows
    )


def _cell_of_a_yes(parsed: ParsedTable, problem: Problem) -> str:
    """As the table writes it, which for the number 1 may be 1.0."""
    dataset, column = problem.dataset, problem.dataset.target.subject
    if dataset.has_proportions or not (isinstance(column, Variable) and column.kind is Kind.NUMBER):
        return dataset.target.classes[1]
    return parsed.table.cell(int(dataset.training[dataset.training_y.argmax()]), column.column).strip()


def _as_argument(term: Node, parsed: ParsedTable) -> str:
    """One that began with a minus sign would be taken for a flag."""
    text = write_term(term, parsed)
    if not text.startswith("-"):
        return text
    return quoted(text) if isinstance(term, Reference) else f"({text})"


def _about_the_exact_fit(exact: Snapshot) -> dict[str, Any]:
    problem, score, covariance = exact.problem, exact.problem.loss.score, Covariance.of(exact.problem)
    return {
        **_coefficients(problem.exact),
        score.key: summarise_residuals(exact).metrics[score] if exact.formula.target.logarithm else exact.score,
        "standard_errors": covariance
        and np.roll(own_standard_errors(problem, covariance), problem.settings.intercept).tolist(),
        "residual_standard_error": residual_error(problem) if covariance and problem.is_least_squares else None,
        "dispersion": problem.dispersion if covariance and not problem.loss.link.is_identity else None,
        "chi_squared": problem.chi_squared,
        **{symbol.text: value for symbol, value in problem.loss.constants.items()},
    }


def _about_the_curve(diagnostics: Diagnostics) -> dict[str, Any] | None:
    if (curve := diagnostics.problem.dataset.curve) is None:
        return None
    covariance, constants = Covariance.of(diagnostics.problem), {}
    for each in diagnostics.constants:
        margin = each.standard_error * (covariance.critical_t if covariance else np.nan)
        ends = {"low": each.value - margin, "high": each.value + margin}
        constants[each.key] = {"value": each.value, "unit": each.unit, "standard_error": each.standard_error, **ends}
    return {
        "name": curve.law.name,
        "dose_scale": curve.dose_scale.name,
        "constants": constants,
        "is_settled": not diagnostics.unsettled,
    }


def describe_cross_validation(problem: Problem, found: CrossValidation | None) -> dict[str, Any] | None:
    """Return the value of the JSON key `cross_validation`."""
    if found is None:
        return None
    key = problem.loss.on_new_rows.key
    data = {name: getattr(found, name) for name in ("rmse", "rmse_of_the_mean", "r2", "rows", "on_later_rows")}
    data |= {key: found.error, f"{key}_of_the_mean": found.error_of_the_mean}
    data["on_unseen_groups"] = bool(found.groups)
    if found.verdicts is None:
        return data | {"half_within": found.half_within, "most_within": found.most_within}
    return data | {"accuracy": float(found.verdicts.trace())}


def _coefficients(model: FittedModel) -> dict[str, Any]:
    return {"intercept": model.intercept, "coefficients": model.slopes.tolist()}
