"""Train a regression by gradient descent on a table. docs/api.md describes these names, which are the public API.

Nothing in this package imports Qt, and matplotlib is loaded only to plot.
"""

lazy from .data.questions import AmbiguousFormatError
lazy from .data.table import Table
lazy from .errors import DivergenceError, InputError
lazy from .i18n import set_language
lazy from .input_data import read_table
lazy from .regression import Regression, TermSelection, read_experiment
lazy from .regression_results import Diagnostic, ForecastResults, RegressionResults
lazy from .reporting.summary import Summary
lazy from .specification import ModelSpecification, OptimizerOptions

__all__ = [
    "AmbiguousFormatError",
    "Diagnostic",
    "DivergenceError",
    "ForecastResults",
    "InputError",
    "ModelSpecification",
    "OptimizerOptions",
    "Regression",
    "RegressionResults",
    "Summary",
    "Table",
    "TermSelection",
    "read_experiment",
    "read_table",
    "set_language",
]
