"""A model of one table, which can be fitted any number of times."""

from dataclasses import dataclass, replace
from pathlib import Path

from .data.columns import parse
from .data.io.options import ReadOptions
from .data.terms.writing import write_term
from .experiment import train_to_position
from .export.experiment_file import open_file
from .input_data import Data, FilePath, convert_to_table
from .pipeline import Prepared, best_penalty, prepare
from .regression_results import RegressionResults
from .specification import (
    ModelSpecification,
    OptimizerOptions,
    apply_options,
    apply_specification,
    build_settings,
    extract_specification,
)
from .training.settings import PENALTIES, Penalty, Settings
lazy from .proposal import propose
lazy from .selection.search import Constraints
lazy from .text.search import about_choice


class Regression:
    """A table with a specification. It never changes, and its fits share all work that the optimiser does not affect.

    `data` is a path, a pandas or polars DataFrame, a dictionary of columns, or a `Table` from `read_table`.
    """

    def __init__(self, data: Data, specification: ModelSpecification | None = None) -> None:
        self._specification = specification or ModelSpecification()
        settings = build_settings(self._specification)
        parsed = apply_specification(parse(convert_to_table(data)), self._specification)
        self._base = Prepared(parsed, settings)
        """The settings and the last prepared problem, for the next fit to reuse."""
        self._has_chosen_penalties = False

    @classmethod
    def _from_prepared(cls, prepared: Prepared) -> Regression:
        model = cls.__new__(cls)
        model._specification = extract_specification(prepared.parsed, prepared.settings)
        model._base, model._has_chosen_penalties = prepared, True
        return model

    @property
    def specification(self) -> ModelSpecification:
        """What is fitted."""
        return self._specification

    def fit(self, options: OptimizerOptions | None = None) -> RegressionResults:
        """Train by gradient descent and return the last epoch. With no `options`, train until convergence."""
        if not self._has_chosen_penalties:
            for penalty in self._get_automatic_penalties():
                prepared = self._prepare(self._base.settings)
                self._base = self._prepare(prepared.settings.with_penalty(penalty, best_penalty(prepared, penalty)))
            self._has_chosen_penalties = True
        self._base = prepared = self._prepare(apply_options(self._base.settings, options or OptimizerOptions()))
        return RegressionResults(prepared, train_to_position(prepared, None))

    def select_terms(self) -> TermSelection:
        """Search for the terms that predict new rows best, among the columns of `features` or else all usable ones."""
        automatic_penalties = self._get_automatic_penalties()
        current = self._prepare(apply_options(self._base.settings, OptimizerOptions()))
        proposal = propose(
            current,
            current.settings.for_new_terms(),
            Constraints(current.parsed.feature_column_keys if self._specification.features else None),
            may_add_ridge="ridge" not in automatic_penalties,
            may_be_a_law=not automatic_penalties,
        )
        model, search = self, proposal.improvement
        if proposal.is_recommended:
            model = self._from_prepared(proposal.prepared)
            if automatic_penalties:
                penalties = {penalty: getattr(self._specification, penalty) for penalty in automatic_penalties}
                model._specification, model._has_chosen_penalties = replace(model.specification, **penalties), False
        return TermSelection(
            model=model,
            terms=tuple(write_term(term, search.parsed) for term in search.terms),
            errors=tuple(search.errors.tolist()),
            selected_count=search.chosen,
            is_recommended=proposal.is_recommended,
            notes=tuple(about_choice(proposal, search.chosen)),
        )

    def _get_automatic_penalties(self) -> list[Penalty]:
        return [penalty for penalty in PENALTIES if getattr(self._specification, penalty) == "auto"]

    def _prepare(self, settings: Settings) -> Prepared:
        return prepare(self._base.table, settings, None, self._base)


@dataclass(frozen=True)
class TermSelection:
    """The outcome of `Regression.select_terms`."""

    model: Regression
    """The model with the selected terms if they are recommended, and otherwise the original one."""
    terms: tuple[str, ...]
    """The candidates, from the most to the least useful."""
    errors: tuple[float, ...]
    """The cross-validated error with the first 1, 2, 3 … of `terms`."""
    selected_count: int
    is_recommended: bool
    notes: tuple[str, ...]


def read_experiment(path: FilePath, *, read_again: bool = False) -> RegressionResults:
    """Return the results that a .gradlab file was saved with. With `read_again`, the current rules apply instead."""
    experiment = open_file(Path(path), ReadOptions(use_current_rules=read_again))
    prepared = prepare(experiment.table, experiment.settings, experiment.decisions, experiment.prepared)
    snapshot = train_to_position(prepared, None if read_again else experiment.position)
    return RegressionResults(prepared, snapshot, experiment)
