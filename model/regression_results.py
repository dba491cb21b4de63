"""The results of one training run at one epoch. Everything but the coefficients is computed on request."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
lazy import matplotlib
lazy from matplotlib.figure import Figure

from .arrays import Matrix, Vector
from .errors import DivergenceError, InputError, InvalidChoiceError
from .experiment import Experiment, PlaybackPosition
from .i18n import _
from .input_data import Data, FilePath, convert_to_table
from .pipeline import Prepared
from .progress import unwatched
from .results import comparison
from .results.snapshot import Snapshot, summarise_residuals
from .specification import ModelSpecification, extract_specification
lazy from .export.experiment_file import is_experiment, save_experiment
lazy from .plotting.pictures import PlotGrid, plots_of
lazy from .plotting.scene import Scene
lazy from .reporting.exports import EXPORTS, PLOT_KINDS, check_suffix
lazy from .reporting.subject import Subject
lazy from .reporting.summary import Summary, build_summary, render_formula_html
lazy from .results.curve import Curve, check_is_invertible
lazy from .results.forecast import Forecast
lazy from .results.inference import Inference
lazy from .results.intervals import Margins
lazy from .results.predicted_table import PredictedTable, predict_file, predict_table
lazy from .selection.cross_validation import cross_validate
lazy from .text.forecasts import about_forecast
lazy from .text.outcome import Outcome, describe_cross_validation
lazy from .training.influence import Influence

_DRAWING_EXPORTS = ("report", "plot", "gif")
"""They change matplotlib's settings, which belong to the caller."""


@dataclass(frozen=True)
class Diagnostic:
    """A possible fault in the data, the model or the training."""

    kind: str
    text: str


@dataclass(frozen=True, eq=False)
class ForecastResults:
    """The next periods of a series."""

    labels: tuple[str, ...]
    values: Vector
    intervals: Matrix | None
    """The lower and the upper 95% bound, with a row for each period."""
    notes: tuple[str, ...]


class RegressionResults:
    """What `Regression.fit` and `read_experiment` return. Coefficients and predictions are in the table's own units.

    Standard errors, tests, cross-validation and diagnostics belong to the exact solution, whatever the epoch.
    """

    def __init__(self, prepared: Prepared, snapshot: Snapshot, experiment: Experiment | None = None) -> None:
        self._prepared = prepared
        self._snapshot = snapshot
        self._experiment = experiment

    def __repr__(self) -> str:
        return f"<RegressionResults at epoch {self.epoch}, {self.status}: {self.formula}>"

    def _repr_html_(self) -> str:
        return render_formula_html(self._snapshot, self._inference)

    # The model

    @property
    def specification(self) -> ModelSpecification:
        """The terms and settings that were fitted, with the strength of an automatic penalty."""
        return extract_specification(self._prepared.parsed, self._prepared.settings)

    @property
    def feature_names(self) -> list[str]:
        """The name of each of `coefficients`."""
        return [feature.key for feature in self._snapshot.formula.features]

    @property
    def coefficients(self) -> Vector:
        """One coefficient for each feature, without the intercept."""
        return self._snapshot.formula.slopes.copy()

    @property
    def intercept(self) -> float:
        """The constant term, which is 0 if none is fitted."""
        return self._snapshot.formula.intercept

    @property
    def formula(self) -> str:
        """The fitted equation as text."""
        return str(self._snapshot.formula)

    @property
    def scores(self) -> dict[str, float]:
        """The loss's measures of fit on the training rows, such as "rmse" and "r2"."""
        return {metric.key: value for metric, value in summarise_residuals(self._snapshot).metrics.items()}

    # Training

    @property
    def epoch(self) -> int:
        """The number of epochs behind these coefficients."""
        return self._snapshot.epoch

    @property
    def status(self) -> str:
        """The state of training: "converged", "stopped" or "diverged"."""
        return comparison.status_word(self._snapshot.status)

    @property
    def loss_history(self) -> Vector:
        """The training loss J at each epoch of the whole run, from epoch 0."""
        return self._snapshot.run.history.losses[:, 0].copy()

    @property
    def validation_loss_history(self) -> Vector | None:
        """The loss on the held-out rows at each epoch, or None if there are none."""
        return self._snapshot.run.history.losses[:, 1].copy() if self._snapshot.problem.validation else None

    def select_epoch(self, epoch: int) -> RegressionResults:
        """Return the results of the same run after `epoch` epochs."""
        run = self._snapshot.run
        if not 0 <= epoch <= run.epochs:
            message = _("The epoch must lie between 0 and {last}, but is {epoch}.")
            raise InputError(message.format(last=run.epochs, epoch=epoch))
        return RegressionResults(self._prepared, Snapshot(run, epoch), self._experiment)

    def select_exact_solution(self) -> RegressionResults | None:
        """Return the results with the coefficients that minimise the loss, or None if it has no minimum."""
        if not self._snapshot.problem.optimum.exists:
            return None
        return RegressionResults(self._prepared, replace(self._snapshot, exact=True), self._experiment)

    def compare_learning_rates(self) -> dict[float, float]:
        """Return the final loss for each of a range of learning rates, with NaN where training diverges."""
        sweep = comparison.sweep(self._snapshot.problem, self._snapshot.run.settings)
        return dict(zip(sweep.rates.tolist(), sweep.losses.tolist(), strict=True))

    def compare_optimizers(self) -> dict[str, int | None]:
        """Return the number of epochs that each optimiser takes to converge, with None where it does not."""
        records = comparison.race(self._snapshot.problem, self._snapshot.run.settings)
        return {str(record.settings.optimizer): record.needed for record in records}

    # Inference. Each array starts with the intercept's entry, and is None under a penalty or with no optimum.

    @cached_property
    def _inference(self) -> Inference | None:
        return Inference.of(self._snapshot.problem)

    @property
    def standard_errors(self) -> Vector | None:
        """The standard errors of the intercept and then the coefficients."""
        return self._move_intercept_first(self._inference.standard_errors) if self._inference else None

    @property
    def p_values(self) -> Vector | None:
        """The two-sided p-values of the intercept and then the coefficients."""
        return self._move_intercept_first(self._inference.p) if self._inference else None

    @property
    def confidence_intervals(self) -> Matrix | None:
        """The lower and the upper 95% bound, with a row for the intercept and then for each coefficient."""
        return self._move_intercept_first(self._inference.intervals) if self._inference else None

    def cross_validate(self) -> dict[str, Any] | None:
        """Return the error on unseen rows, with the keys of `cross_validation` in the JSON of `fit`.

        It is None if there are too few rows or no optimum.
        """
        problem = self._snapshot.problem
        return describe_cross_validation(problem, cross_validate(Influence.of(problem)))

    @cached_property
    def _outcome(self) -> Outcome:
        return Outcome.of(self._prepared.parsed, self._snapshot)

    def compute_diagnostics(self) -> list[Diagnostic]:
        """Return the faults that the checks find, such as outliers, collinearity or an omitted term."""
        return [Diagnostic(finding.key, finding.text) for finding in self._outcome.advice]

    # Predictions

    def predict(self, data: Data | None = None) -> Vector:
        """Return a prediction for each row of `data`, or of the fitted table, with NaN where there is none.

        A classifier predicts the probability of its positive class.
        """
        return self._predict_table(data).predictions

    def predict_interval(self, data: Data | None = None) -> Matrix | None:
        """Return the lower and the upper 95% bound for each row of `data`, or of the fitted table.

        They bound a new row's value, or a classifier's probability. They are None before convergence and under a
        penalty.
        """
        return self._predict_table(data).intervals

    def predict_inverse(self, target_value: float) -> Matrix:
        """Return each value of the only variable that gives `target_value`, as a row of x and its 95% bounds."""
        self._check_has_formula()
        snapshot = self._snapshot
        check_is_invertible(snapshot.problem)
        solutions = Curve(snapshot.problem).solve(snapshot.formula, Margins.at_epoch(snapshot), target_value)
        return np.array([[solution.x, solution.low, solution.high] for solution in solutions], float)

    def compute_forecast(self, period_count: int) -> ForecastResults:
        """Return the next `period_count` periods of a series."""
        self._check_has_formula()
        forecast = Forecast.asked_for(self._snapshot, period_count)
        return ForecastResults(
            labels=tuple(map(forecast.forecaster.timetable.label, forecast.times.tolist())),
            values=forecast.values,
            intervals=None if forecast.intervals is None else forecast.intervals.T,
            notes=tuple(about_forecast(forecast)),
        )

    # Output

    def build_summary(self) -> Summary:
        """Return the formula, scores, statistics, notes and diagnostics, to print or to show in a notebook."""
        return build_summary(self._outcome, self._inference, self._get_experiment_notes())

    def build_dictionary(self) -> dict[str, Any]:
        """Return the results with the keys that `fit --statistics --json` prints."""
        dictionary = self._outcome.data(statistics=True)
        dictionary["notes"] += self._get_experiment_notes()
        return dictionary

    def plot(self, kind: str = "training") -> Figure:
        """Return a matplotlib figure of the plot that `--plot-kind` calls `kind`."""
        if kind not in PLOT_KINDS:
            raise InvalidChoiceError("kind", kind, PLOT_KINDS)
        with matplotlib.rc_context():
            grid = PlotGrid(plots_of(kind, self._snapshot), Scene.of(self._snapshot))
            grid.figure.draw_without_rendering()  # Tick labels take their font when they are first laid out.
        return grid.figure

    def export(self, kind: str, path: FilePath) -> None:
        """Write the file that the flag `kind` of `fit` writes, such as "report", "workbook", "script" or "latex"."""
        export = next((export for export in EXPORTS if export.flag == kind), None)
        if export is None:
            raise InvalidChoiceError("kind", kind, [export.flag for export in EXPORTS])
        check_suffix(export, Path(path))
        if not export.of_training:
            self._check_has_formula()
        runs = self._experiment.runs if self._experiment else ()
        subject = Subject(self._prepared.parsed, self._snapshot, in_file=self._prepared.table, runs=runs)
        with matplotlib.rc_context() if kind in _DRAWING_EXPORTS else nullcontext():
            export.write(subject, Path(path), unwatched)

    def save(self, path: FilePath) -> None:
        """Write an experiment, which the window, `fit` and `read_experiment` open at this epoch."""
        if not is_experiment(Path(path)):
            raise InputError(
                _("An experiment's name must end in .gradlab, but is {name}.").format(name=Path(path).name)
            )
        snapshot, runs = self._snapshot, self._experiment.runs if self._experiment else ()
        position = PlaybackPosition(snapshot.run.epochs, snapshot.epoch, snapshot.exact)
        save_experiment(Experiment.of(self._prepared, runs, position), Path(path))

    def _move_intercept_first(self, values: Vector | Matrix) -> Vector | Matrix:
        return np.roll(values, int(self._snapshot.problem.settings.intercept), axis=0)

    def _get_experiment_notes(self) -> list[str]:
        return list(self._experiment.notes) if self._experiment else []

    def _check_has_formula(self) -> None:
        if not self._snapshot.has_formula:
            raise DivergenceError(_("Training diverged, so there is no formula. Lower the learning rate."))

    def _predict_table(self, data: Data | None) -> PredictedTable:
        self._check_has_formula()
        table = self._prepared.table
        if isinstance(data, str | PathLike):
            return predict_file(self._snapshot, Path(data), table.value_format)
        return predict_table(self._snapshot, table if data is None else convert_to_table(data))
