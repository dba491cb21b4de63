"""The schema of an experiment file, in every released version. docs/files.md describes each key.

A field's name is its key in the file, unless it has a `name=`. Keys never change: to rename a field, give it a `name=`.
No class of the rest of the program appears here, so renaming anything there cannot alter the format.
"""

import datetime
from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct, field

from .. import limits

FORMAT = "gradient-lab-experiment"
VERSION = 4

type Count = Annotated[int, Meta(ge=0, le=limits.CELLS)]
type Role = Literal["feature", "target", "ignored"]
type Period = Literal["months", "quarters", "half-years", "weeks", "school-years"]
type WeightType = Literal["frequency", "sampling", "precision", "errors"]
type ExclusionReason = Literal["left_out", "units", "total", "note", "too_long", "too_short"]


class Header(Struct):
    format: str
    version: int


class Node(Struct, omit_defaults=True):
    """A node of a term's expression tree. Exactly one of column, number, date, text and call is set."""

    column: Count | None = None
    number: float | None = None
    date: datetime.date | None = None
    text: str | None = None
    call: str | None = None
    arguments: list[Node] = field(default_factory=list, name="of")


class Term(Struct):
    term: Node
    role: Role


class Search(Struct):
    target: Count
    terms: list[Node]
    added: list[Node]
    optimism: Annotated[float, Meta(ge=1, le=1e100)]
    groups: Count | None = None


class Weighting(Struct):
    term: Node
    are_errors: bool
    weight_type: WeightType | None = field(default=None, name="type")


class ValueFormat(Struct, frozen=True):
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    gaps: tuple[str, ...] = ()
    keep_codes: bool = False
    letter_case: Literal["keep", "ignore"] | None = None
    first_year: int | None = None
    periods: Period | None = None
    midnight: Literal["next-day", "same-day"] | None = None
    utc_offsets: Literal["apply", "ignore"] | None = None
    year_start: int | None = None
    as_release_2: bool = False
    """Only version 3 sets it, for a table that it had opened from an earlier version."""


class Dialect(Struct, frozen=True):
    encoding: str = "utf-8"
    separator: str = ","
    newline: str = "\r\n"
    sep_line: bool = False
    titles: tuple[tuple[str, ...], ...] = ()
    has_header: bool = True
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    empty_last_rows: int = 0
    quotes_row_names: bool = False
    row_names: bool = False
    offset: tuple[int, int] = (0, 0)
    cell_range: str = ""
    other_blocks: tuple[str, ...] = ()


class Table(Struct, kw_only=True):
    headers: list[str]
    roles: list[Role | None] = []
    types: list[Literal["number", "category", "date"] | None] = []
    declared: list[Literal["number", "category", "date", "text"] | None] = []
    value_labels: list[dict[str, float]] = []
    terms: list[Term] = []
    searched: Search | None = None
    weighting: Weighting | None = None
    groups: Count | Literal["none"] | None = None
    condition: Node | None = None
    baselines: list[str] = []
    feature_order: list[Count] = []
    omitted_features: list[str] = []
    blank_labels_are_groups: bool = False
    duplicates_are_independent: bool = False
    rows_out: dict[ExclusionReason, list[Count]] = {}
    value_format: ValueFormat = field(default=ValueFormat(), name="spelling")
    dialect: Dialect = field(default=Dialect(), name="form")
    blocks: list[Raw]
    """Each is a list of columns of text. It is the file's last key, so that it can be written a block at a time."""


class Settings(Struct, frozen=True):
    learning_rate: float | None = None
    epochs: int | None = None
    start: Literal["random", "zeros"] | tuple[float, ...] = "random"
    optimizer: str | None = None
    momentum: float | None = None
    epsilon: float | None = None
    batch_size: int | None = None
    decay: float = 0.0
    loss: str | None = None
    curve: str | None = None
    dose_scale: str | None = None
    standardise: bool = True
    intercept: bool = True
    degree: int = 1
    ridge: float = 0.0
    lasso: float = 0.0
    validation: float = 0.0
    hold_out_at_random: bool = False
    standard_errors: str | None = None
    seed: int = 42


class Estimates(Struct):
    target: str
    names: tuple[str, ...]
    coefficients: tuple[float, ...]
    standard_errors: tuple[float | None, ...]
    degrees_of_freedom: float | tuple[float | None, ...] | None = field(name="freedom")
    """Version 3 has one value for all coefficients."""
    kind: str
    groups: str
    rows: int
    which_rows: int
    r2: float | None
    adjusted_r2: float | None
    weights: str = ""
    weight_type: WeightType | None = None
    condition: str = ""
    baselines: tuple[str, ...] = ()
    is_overdispersed: bool = False
    unsettled: tuple[str, ...] = ()
    fixed_effects: tuple[str, ...] = ()
    cluster_count: Count = 0
    effective_cluster_count: float = 0.0
    has_classical_fixed_effects: bool = False
    omitted: tuple[str, ...] = ()


class Run(Struct, kw_only=True):
    name: str
    fingerprint: str = field(name="data")
    settings: Settings
    status: Literal["converged", "stopped", "diverged"]
    needed: Count | None
    score: float = field(name="mse")
    validation_score: float | None = field(name="validation_mse")
    terms: tuple[str, ...]
    epochs: list[Count]
    losses: list[float]
    coefficients: list[list[float]]
    overlaid: bool = False
    number: Count = 0
    is_logarithm: bool = False
    target: str = ""
    formula: tuple[str, ...] = ()
    rows: Count = 0
    error_on_new_rows: float | None = None
    loss: str = "squared"
    estimates: Estimates | None = None
    held_out: Literal["rows", "groups", "periods"] | None = None


class PlaybackPosition(Struct):
    epochs: Count
    epoch: Count
    exact: bool = False
    name: str = ""
    number: Count = 0
    overlaid: bool = False


class Tuning(Struct):
    optimizer: str
    learning_rate: float
    momentum: float | None = None
    epsilon: float | None = None
    start: tuple[float, ...] | None = None


class Decisions(Struct, omit_defaults=True):
    held_out: list[Count] | None = None
    held_out_by: Literal["row", "time"] | Count | None = None
    """A number is the index of the column of groups."""
    tuning: Tuning | None = None
    fingerprint: str = field(default="", name="data")


class TimeFormat(Struct, frozen=True, omit_defaults=True):
    order: Literal["dmy", "mdy", "ymd"] | None = None
    first_year: int | None = None
    period: Period | None = None
    mark: str | None = None
    drops_zero: bool = False
    january_may_be_october: bool = False
    has_six_digit_days: bool = False
    utc_offset: float | None = None
    next_day_before: float | Literal["several-days"] | None = None
    hours_on_dial: Literal[12, 24] = 24


class Column(Struct, omit_defaults=True):
    """A column's resolved format, and whatever of its values the text does not show by itself."""

    type: Literal["number", "category", "date", "text", "empty"]
    unit: str = ""
    decimal: Literal[".", ","] = "."
    affixes: tuple[str, str] = ("", "")
    converted_units: tuple[str, ...] = ()
    missing_value_codes: tuple[float, ...] = ()
    footnotes: tuple[str, ...] = ()
    has_colons: bool = False
    is_duration: bool = False
    is_abbreviated: bool = False
    levels: tuple[str, ...] = ()
    time: TimeFormat = TimeFormat()
    invalid_rows: list[Count] = []
    values: list[Raw] = []
    """Blocks with a number or null for each row. Empty if each cell is a plain number, exactly a level, or missing."""


class Model(Struct):
    """What each choice about the model came to, and the exact solution that they gave."""

    loss: str
    positive_class: str | None
    weight_type: WeightType | None
    groups: Count | None
    standard_errors: str
    dose_scale: str | None
    year_start: int | None
    omitted_features: list[str]
    has_duplicates: bool
    coefficients: tuple[float, ...] | None


class Resolved(Struct):
    """The outcome of every automatic choice. It is ignored if the file's inputs no longer have this `checksum`."""

    checksum: int
    columns: list[Column | None]
    """None for a column whose format the user has yet to settle."""
    model: Model | None


class Experiment(Header, kw_only=True):
    settings: Settings = Settings()
    shown: PlaybackPosition | None = None
    decided: Decisions = field(default_factory=Decisions)
    runs: list[Run] = []
    resolved: Resolved | None = None
    table: Table


class Inputs(Struct):
    """The keys that `Resolved.checksum` covers, as the file has them, whichever version wrote it."""

    table: dict[str, Raw]
    settings: Raw = Raw(b"{}")
