"""Everything that can be exported, listed once for the window's menu and for `fit`.

Loading all the writers would take longer than most fits do, so each is imported when it is called.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..data.dataset import Fingerprints
from ..errors import InputError
from ..files import write_text
from ..i18n import N_, _, listing, system_has_decimal_commas
from ..progress import Progress
from ..results.comparison import Record, for_a_paper
from ..results.estimates import Estimates
from ..results.snapshot import Snapshot
from .subject import Subject
lazy from ..export.epoch_log import write_history
lazy from ..export.latex import latex
lazy from ..export.notebook import write_notebook
lazy from ..export.paper import write_tables
lazy from ..export.predictions import write_predictions
lazy from ..export.python_function import python_function
lazy from ..export.script import write_script
lazy from ..export.spreadsheet.one_cell import spreadsheet_formula
lazy from ..export.spreadsheet.workbook import Additions, write_workbook
lazy from ..plotting.pictures import plots_of, save_film, save_picture
lazy from ..plotting.scene import Scene
lazy from ..results.diagnostics import diagnose
lazy from ..results.forecast import Forecast
lazy from ..results.predicted_table import predict_own_table
lazy from ..text.curve_tables import unknowns_table
lazy from ..text.explanation import summary_of
lazy from ..text.forecasts import summary_of_forecast
lazy from ..text.paper import PaperTable, about_the_columns, check_has_optimum, models_table
lazy from .contents import contents
lazy from .pdf import write_pdf
lazy from .web_page import write_web_page

_BINARY_SUFFIXES = {".doc", ".docx", ".ppt", ".pptx", ".xls", ".xlsx", ".ods", ".pdf", ".png", ".jpg", ".jpeg", ".gif"}
_TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".html"}
"""These and the binary ones promise a kind of file. Any other suffix is accepted."""
PLOT_KINDS = (
    "training",
    "loss",
    "fit",
    "errors",
    "bars",
    "landscape",
    "surface",
    "line",
    "coefficients",
    "residuals",
    "quantiles",
    "effects",
    "s-curve",
    "boundary",
    "confusion",
    "roc",
    "calibration",
    "lasso",
)


@dataclass(frozen=True)
class FormulaFormat:
    flag: str
    title: str
    suffix: str
    text: Callable[[Subject], str]
    reads_cells: bool = False
    """Whether it looks through the table, and so may take a while."""


@dataclass(frozen=True)
class Export:
    flag: str
    title: str
    suffixes: tuple[str, ...]
    write: Callable[[Subject, Path, Progress], object]
    of_training: bool = False
    """Whether it shows the training, and so is worth having even of a run that diverged."""

    def suits(self, snapshot: Snapshot) -> bool:
        return self.of_training or snapshot.has_formula


def check_suffix(export: Export, path: Path) -> None:
    """Raise InputError if the suffix of `path` promises another kind of file than `export` writes."""
    suffix, is_binary = path.suffix.lower(), export.suffixes[0] in _BINARY_SUFFIXES
    if suffix in _BINARY_SUFFIXES.difference(export.suffixes) or (suffix in _TEXT_SUFFIXES and is_binary):
        message = _("The export '{kind}' cannot write {file}. End the name in one of: {endings}.")
        raise InputError(message.format(kind=export.flag, file=path.name, endings=listing(export.suffixes)))


def _spreadsheet(subject: Subject) -> str:
    return spreadsheet_formula(subject.snapshot.formula, subject.parsed, subject.in_file, uses_semicolons(subject))


def uses_semicolons(subject: Subject) -> bool:
    if subject.semicolons is not None:
        return subject.semicolons
    has_commas = any(field.contents.decimal == "," for field in subject.parsed.used.values())
    return has_commas or system_has_decimal_commas()


def _python(subject: Subject) -> str:
    return python_function(subject.snapshot.formula, subject.parsed.table.value_format)


SPREADSHEET = FormulaFormat("spreadsheet", N_("Formula for a spreadsheet"), ".txt", _spreadsheet, reads_cells=True)
FORMULA_FORMATS = (
    FormulaFormat("formula", N_("Formula as text"), ".txt", lambda subject: str(subject.snapshot.formula)),
    FormulaFormat("latex", N_("Formula as LaTeX"), ".tex", lambda subject: latex(subject.snapshot.formula)),
    SPREADSHEET,
    FormulaFormat("python", N_("Formula as a Python function"), ".py", _python),
)


def _as_file(form: FormulaFormat) -> Export:
    def write(subject: Subject, path: Path, progress: Progress) -> None:
        write_text(path, form.text(subject).rstrip("\n") + "\n")

    return Export(form.flag, form.title, (form.suffix,), write)


def _predictions(subject: Subject, path: Path, progress: Progress) -> None:
    write_predictions(predict_own_table(subject.snapshot, subject.parsed.table, subject.statistics), path, progress)


def _workbook(subject: Subject, path: Path, progress: Progress) -> None:
    snapshot, tables = subject.snapshot, []
    with suppress(InputError):  # A run with no exact fit has no such tables, and its workbook does without.
        tables = _paper_tables(subject)
    summary = summary_of(snapshot, diagnose(subject.parsed, snapshot.problem))
    if (forecast := Forecast.for_a_reader(snapshot, subject.periods)) and len(forecast.times):
        summary.insert(1, summary_of_forecast(forecast))
    additions = Additions(summary, forecast, tables, unknowns_table(snapshot, subject.parsed, progress))
    write_workbook(snapshot.formula, subject.parsed, path, progress, additions)


def _paper_tables(subject: Subject) -> list[PaperTable]:
    """The ticked runs or, if none is, the fit itself; and the description of its columns."""
    problem = subject.snapshot.problem
    own = replace(Record.of(subject.snapshot.run, Fingerprints()), estimates=Estimates.of(subject.parsed, problem))
    records = for_a_paper(subject.runs, own)
    if own in records:
        check_has_optimum(problem)
    return [models_table(records), *about_the_columns(problem)]


def _tables(subject: Subject, path: Path, progress: Progress) -> None:
    write_tables(_paper_tables(subject), path)


def _history(subject: Subject, path: Path, progress: Progress) -> None:
    write_history(subject.snapshot.run, path, progress)


def _script(subject: Subject, path: Path, progress: Progress) -> None:
    write_script(subject.snapshot, path, progress)


def _notebook(subject: Subject, path: Path, progress: Progress, is_exercise: bool = False) -> None:
    write_notebook(subject.snapshot, path, progress, is_exercise)


def _report(subject: Subject, path: Path, progress: Progress) -> None:
    if path.suffix.lower() == ".pdf":
        write_pdf(contents(subject, progress), path)
    else:
        write_web_page(contents(subject, progress), path)


def _picture(subject: Subject, path: Path, progress: Progress) -> None:
    save_picture(plots_of(subject.plot_kind, subject.snapshot, subject.periods), Scene.of(subject.snapshot), path)


def _film(subject: Subject, path: Path, progress: Progress) -> None:
    save_film(subject.snapshot, path, progress)


REPORT = Export("report", N_("Report (HTML or PDF)"), (".html", ".pdf"), _report, of_training=True)
WORKBOOK = Export("workbook", N_("Workbook with live formulas (XLSX)"), (".xlsx",), _workbook)
EXPORTS = (
    REPORT,
    Export("plot", N_("Training plots (PNG, SVG or PDF)"), (".png", ".svg", ".pdf"), _picture, of_training=True),
    Export("gif", N_("Training as an animation (GIF)"), (".gif",), _film, of_training=True),
    Export("output", N_("Predictions (CSV or XLSX)"), (".csv", ".xlsx"), _predictions),
    WORKBOOK,
    Export("tables", N_("Tables for a paper (HTML or LaTeX)"), (".html", ".tex"), _tables),
    Export("history", N_("Every epoch (CSV)"), (".csv",), _history, of_training=True),
    Export("script", N_("Training script (numpy)"), (".py",), _script, of_training=True),
    Export("notebook", N_("Jupyter notebook"), (".ipynb",), _notebook, of_training=True),
    Export("exercise", N_("Jupyter notebook with lines to fill in"), (".ipynb",), partial(_notebook, is_exercise=True)),
    *map(_as_file, FORMULA_FORMATS),
)
