"""A numpy program that repeats a run, for a student to read and change."""

from pathlib import Path

import polars as pl

from ..arrays import Vector
from ..data.dataset import Dataset
from ..data.io.writing import write_table
from ..data.table import Column, Table
from ..files import free_name, removed_on_failure, write_text
from ..i18n import _
from ..progress import Progress, unwatched
from ..results.snapshot import Snapshot
from .code import sections, title

LOAD_ROWS = 'table = np.loadtxt(path, delimiter=",", skiprows=1, encoding="utf-8-sig", ndmin=2)'


def write_script(snapshot: Snapshot, path: Path, progress: Progress = unwatched) -> None:
    table = write_rows_beside(snapshot.problem.dataset, path, progress)
    loading = ["from pathlib import Path", "", f"path = Path(__file__).with_name({table.name!r})", LOAD_ROWS]
    with removed_on_failure(table):
        parts = ("\n".join([f"# {section.about}", *section.lines]) for section in sections(snapshot, loading))
        write_text(path, "\n\n".join([f'"""{title(snapshot)}"""', *parts]) + "\n")


def training_columns(dataset: Dataset) -> list[Vector]:
    """Any row weights, each feature, and the target."""
    weights = [dataset.weights.values[dataset.training]] if dataset.weights else []
    return [*weights, *dataset.columns(dataset.training), dataset.training_y]


def write_rows_beside(dataset: Dataset, path: Path, progress: Progress) -> Path:
    """The training rows, under a name that is free."""
    table_path = free_name(path.with_name(f"{path.stem}_data.csv"))
    headers = [*(feature.name for feature in dataset.features), dataset.target.fitted_name]
    if dataset.weights:
        headers.insert(0, _("Row weight"))
    columns = (
        Column(" ".join(header.split()), pl.Series(cells).cast(pl.String))
        for header, cells in zip(headers, training_columns(dataset), strict=True)
    )
    write_table(Table.new(list(columns)), table_path, progress)
    return table_path
