"""Every edit of a table. Each returns a new table, so undoing is going back to the old one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from .. import limits
from ..arrays import Indices
from .columns import ParsedTable
from .field import Field
from .names import default_name, is_default_name
from .region import Region
from .surroundings import Tie
from .table import Column, Dialect, Kind, Mark, Role, Row, SavedChoices, Table, blanks, empty_last_rows, texts
from .terms.expression import column_keys

_NEW_HEADERS = ["x", "y"]
_BYTES_A_CELL = 16
"""A cell holds short text itself, and points to longer text, which versions share."""
_BYTES_A_CHUNK = 200
_MOST_CHUNKS = 2000


def empty_table() -> Table:
    return Table.of(_NEW_HEADERS, [["", ""]] * 12)


def is_blank(table: Table) -> bool:
    return empty_last_rows(table.columns) == table.height


def is_untouched(table: Table) -> bool:
    """Whether it is a new table that has been given neither cells nor names."""
    return table.headers == _NEW_HEADERS and table.dialect == Dialect() and is_blank(table)


def set_cell(table: Table, row: int, column: int, text: str) -> Table:
    if table.cell(row, column) == text:
        return table
    return fill(Region.of(table, [row], [column]), text)


def write(region: Region, cells: pl.DataFrame) -> Table:
    """Write a block of cells. What the region has no room for goes into new rows and columns at the table's end."""
    table, rows, places = region.table, region.rows, list(region.columns)
    more_rows = cells.height - len(rows)
    more_columns = cells.width - len(places)
    limits.check_shape(table.height + more_rows, table.width + more_columns)
    if more_rows:
        rows = np.append(rows, np.arange(table.height, table.height + more_rows))
        table = insert_rows(table, table.height, more_rows)
    if more_columns:
        places += range(table.width, table.width + more_columns)
        table = insert_columns(table, table.width, [""] * more_columns)
    columns = list(table.columns)
    for at, new in zip(places, cells, strict=True):
        columns[at] = _overwritten(columns[at], rows, new.fill_null(""))
    return replace(table, columns=tuple(columns))


def covered_by(cells: pl.DataFrame, table: Table, top: int, left: int) -> Region:
    """The part of the table that a block would cover if it were pasted with its corner there."""
    rows = range(top, min(top + cells.height, table.height))
    return Region.of(table, rows, range(left, min(left + cells.width, table.width)))


def fill(region: Region, text: str) -> Table:
    block = texts([text]).new_from_index(0, len(region.rows))
    return write(region, pl.DataFrame({str(at): block for at in region.columns}))


def fill_each(regions: Sequence[Region], text: str, table: Table) -> Table:
    for region in regions:
        table = fill(region.found_in(table), text)
    return table


def fill_down(region: Region) -> Table:
    """Copy the region's first row into its others."""
    first = region.table.grid()[region.row : region.row + 1, list(region.columns)]
    return write(region, first[np.zeros(len(region.rows), np.intp)])


def insert_rows(table: Table, at: int, count: int = 1) -> Table:
    limits.check_shape(table.height + count, table.width)
    new = blanks(count)
    return replace(
        table,
        columns=tuple(_spliced(column, at, 0, new) for column in table.columns),
        marks=np.insert(table.marks, at, np.zeros(count, np.int8)),
        row_ids=np.insert(table.row_ids, at, table.id_source.take(count)),
    )


def delete_rows(table: Table, rows: Indices) -> Table:
    rows = np.sort(rows)
    if not _is_unbroken(rows):
        return in_order(table, np.delete(np.arange(table.height), rows))
    return replace(
        table,
        columns=tuple(_spliced(column, int(rows[0]), len(rows), blanks(0)) for column in table.columns),
        marks=np.delete(table.marks, rows),
        row_ids=np.delete(table.row_ids, rows),
    )


def insert_columns(table: Table, at: int, headers: Sequence[str]) -> Table:
    limits.check_shape(table.height, table.width + len(headers))
    if any(headers):
        table = with_header(table)
    size = _BYTES_A_CELL * table.height
    new = tuple(Column(header, blanks(table.height), allocated=size) for header in headers)
    return replace(table, columns=table.columns[:at] + new + table.columns[at:])


def delete_columns(table: Table, indices: Sequence[int]) -> Table:
    deleted = set(indices)
    kept = tuple(column for at, column in enumerate(table.columns) if at not in deleted)
    keys = {column.key for column in kept}
    terms = tuple(term for term in table.terms if keys.issuperset(column_keys(term.expression)))
    weighting = (
        table.weighting if table.weighting and keys.issuperset(column_keys(table.weighting.expression)) else None
    )
    grouping = table.grouping if table.grouping and table.grouping.key in {None, *keys} else None
    condition = table.condition if table.condition and keys.issuperset(column_keys(table.condition)) else None
    columns = kept or (Column("", blanks(table.height)),)
    return replace(table, columns=columns, terms=terms, weighting=weighting, grouping=grouping, condition=condition)


def rename(table: Table, index: int, header: str) -> Table:
    table = with_header(table)
    columns = list(table.columns)
    columns[index] = replace(columns[index], header=header)
    return replace(table, columns=tuple(columns))


def with_header(table: Table) -> Table:
    """Once one column has a name all need one, or the saved header would be taken for a title."""
    if table.dialect.has_header:
        return table
    columns = tuple(replace(column, header=default_name(at)) for at, column in enumerate(table.columns))
    return replace(table, columns=columns, dialect=replace(table.dialect, has_header=True))


def set_roles(table: Table, roles: Mapping[int, Role | None]) -> Table:
    """A new target sends the old one back to its automatic role, and a term that was the target is ignored."""
    new_target = Role.TARGET in roles.values()
    columns = tuple(
        replace(column, role=roles.get(at, None if new_target and column.role is Role.TARGET else column.role))
        for at, column in enumerate(table.columns)
    )
    targets = [column.key for column in columns if column.role is Role.TARGET]
    terms = (
        replace(term, role=Role.IGNORED)
        if term.role is Role.TARGET and column_keys(term.expression)[0] not in targets
        else term
        for term in table.terms
    )
    return replace(table, columns=columns, terms=tuple(terms))


def set_kinds(table: Table, kinds: Mapping[int, Kind | None]) -> Table:
    columns = (replace(column, kind=kinds.get(at, column.kind)) for at, column in enumerate(table.columns))
    return replace(table, columns=tuple(columns))


def discard_saved_values(table: Table) -> Table:
    """Return `table` with every column parsed by the current rules."""
    return replace(table, columns=tuple(replace(column, saved_values=None) for column in table.columns))


def discard_saved_choices(table: Table) -> Table:
    return replace(table, saved_choices=SavedChoices())


def set_baseline(table: Table, key: object, baseline: str) -> Table:
    columns = (replace(column, baseline=baseline) if column.key == key else column for column in table.columns)
    return replace(table, columns=tuple(columns))


def has_default_names(table: Table) -> bool:
    defaults = (is_default_name(header, at) for at, header in enumerate(table.headers))
    return all(is_default or header in _NEW_HEADERS for is_default, header in zip(defaults, table.headers, strict=True))


def order_features(table: Table, order: Sequence[int]) -> Table:
    """Terms are numbered on from the columns."""
    ranks = {at: rank for rank, at in enumerate(order)}
    columns = (replace(column, rank=ranks.get(at)) for at, column in enumerate(table.columns))
    terms = (replace(term, rank=ranks.get(at)) for at, term in enumerate(table.terms, table.width))
    return replace(table, columns=tuple(columns), terms=tuple(terms))


def pin_roles(parsed: ParsedTable) -> Table:
    """The table with its automatic roles made the user's own. An empty column is left to what is typed into it."""
    roles = {field.index: field.role for field in parsed.fields if field.contents.kind is not Kind.EMPTY}
    return set_roles(parsed.table, roles)


def keeping_features(parsed: ParsedTable, table: Table) -> Table:
    """Dates and categories are features unasked only while nothing else is one. Adding one must not end that."""
    keys = {parsed.reference(field).key for field in parsed.features if field.contents.kind is not Kind.NUMBER}
    kept = [at for at, column in enumerate(table.columns) if column.key in keys and column.role is None]
    return set_roles(table, dict.fromkeys(kept, Role.FEATURE))


def keeping_roles(parsed: ParsedTable, change: Callable[[Table], Table], table: Table) -> Table:
    """Once a number is changed, a sheet's workings no longer add up. They must not become the target for that."""
    pinned = pin_roles(parsed) if table is parsed.table else table
    changed = change(pinned)
    return table if changed is pinned else changed


def mark_rows(table: Table, rows: Indices, mark: Mark) -> Table:
    marks = table.marks.copy()
    # Leaving out a total changes nothing: it is out already, for a better reason.
    marks[rows] = np.where((mark is Mark.LEFT_OUT) & (marks[rows] != Mark.DATA), marks[rows], mark)
    return replace(table, marks=marks)


def with_totals_as_data(table: Table) -> Table:
    return mark_rows(table, table.rows_marked(Mark.TOTAL), Mark.DATA)


def sort(parsed: ParsedTable, index: int, descending: bool) -> Table:
    """Sort by value, gaps last. Titles, headers and totals stay where they are, and no row passes one."""
    table, contents = parsed.table, parsed.fields[index].contents
    if contents.kind is Kind.TEXT:
        keys = table.columns[index].cells.str.strip_chars().str.to_lowercase().replace("", None)
    else:
        keys = pl.Series(contents.values).fill_nan(None)
    movable = np.flatnonzero(table.marks <= Mark.LEFT_OUT)
    groups = np.cumsum(np.isin(table.marks, (Mark.UNITS, Mark.TOTAL, Mark.NOTE)))[movable]
    keyed = pl.DataFrame({"group": groups, "key": keys.gather(movable), "row": movable})
    keyed = keyed.sort("group", "key", descending=[False, descending], nulls_last=True, maintain_order=True)
    order = np.arange(table.height)
    order[movable] = keyed["row"].to_numpy()
    result = in_order(table, order)
    if _only_heads_groups(parsed.fields[0], table.columns[0].cells.gather(movable), groups):
        return replace(result, columns=(table.columns[0], *result.columns[1:]))
    return result


def _only_heads_groups(field: Field, cells: pl.Series, groups: Indices) -> bool:
    """Whether a column names each group once, in its first row. The name is then the group's, and not that row's."""
    if field.contents.kind is Kind.NUMBER or not len(groups) or groups[0] == groups[-1]:
        return False
    is_filled = (cells.fill_null("") != "").to_numpy()
    is_first = np.diff(groups, prepend=-1) > 0
    return bool(is_filled.sum() > 1 and is_first[is_filled].all())


def transpose(table: Table) -> Table:
    """Rows become columns: the first column becomes the header, and the header the first column."""
    has_header = table.dialect.has_header
    limits.check_shape(table.width, table.height + has_header)
    rows: list[Row] = list(table.grid().fill_null("").iter_rows())
    if has_header:
        rows.insert(0, table.headers)
    if not rows:
        return table
    size = _BYTES_A_CELL * table.width
    columns = [Column(row[0], texts(row[1:]), allocated=size) for row in rows]
    # What was out of the fit as a row is so as a column.
    for at in np.flatnonzero(table.marks).tolist():
        if at + has_header > 0:
            columns[at + has_header] = replace(columns[at + has_header], role=Role.IGNORED)
    dialect = replace(table.dialect, has_header=True, row_names=False, quotes_row_names=False)
    # The rows are other ones now, so no cell beside the table can go with its own.
    around = table.surroundings and table.surroundings.settled(Tie.LINE, among=tuple(Tie))
    return replace(Table.new(columns, None, table.value_format, dialect), surroundings=around)


def promote_first_row(table: Table) -> Table:
    """The first row becomes the header."""
    if not table.height:
        return table
    columns = tuple(replace(column, header=table.cell(0, at)) for at, column in enumerate(table.columns))
    table = replace(table, columns=columns, dialect=replace(table.dialect, has_header=True))
    if around := table.surroundings:
        table = replace(table, surroundings=replace(around, header_line=int(around.lines_of(table.row_ids[:1])[0])))
    return delete_rows(table, np.array([0]))


def find(table: Table, text: str, after: tuple[int, int]) -> tuple[int, int] | None:
    """The next cell, row by row and round again from the top, that contains the text in any letter case."""
    places = []
    for at, column in enumerate(table.columns):
        rows = column.cells.str.contains("(?i)" + pl.escape_regex(text)).arg_true().to_numpy()
        following = np.searchsorted(rows, after[0] + (at <= after[1]))
        places += [(int(row), at) for row in (*rows[:1], *rows[following : following + 1])]
    return min(places, key=lambda place: (place <= after, place), default=None)


def memory_taken(before: Table, after: Table) -> int:
    """About how many bytes an edit has added to what `before` holds."""
    earlier = {column.key: column.allocated for column in before.columns}
    size = sum(column.allocated - earlier.get(column.key, 0) + _BYTES_A_CHUNK for column in after.columns)
    for old, new in ((before.marks, after.marks), (before.row_ids, after.row_ids)):
        if new is not old:
            size += new.nbytes
    return size


def _is_unbroken(rows: Indices) -> bool:
    return len(rows) > 0 and bool(np.all(np.diff(rows) == 1))


def _overwritten(column: Column, rows: Indices, new: pl.Series) -> Column:
    unbroken = _is_unbroken(rows)
    old = column.cells.slice(int(rows[0]), len(rows)) if unbroken else column.cells.gather(rows)
    if old.has_nulls():  # A short line stays short unless it is given text.
        new = old.zip_with(old.is_null() & (new == ""), new)
    if unbroken:
        return _spliced(column, int(rows[0]), len(rows), new)
    height = len(column.cells)
    sources = np.arange(height)
    sources[rows] = np.arange(height, height + len(rows))
    return _copied(column, pl.concat([column.cells, new]).gather(sources))


def _spliced(column: Column, at: int, removed: int, new: pl.Series) -> Column:
    """Slices share memory with the old column, so an edit and its undo cost little however long the table is."""
    cells = column.cells.slice(0, at).append(new).append(column.cells.slice(at + removed))
    if cells.n_chunks() > _MOST_CHUNKS:
        return _copied(column, cells.rechunk())
    size = _BYTES_A_CELL * len(new) + _BYTES_A_CHUNK * cells.n_chunks()
    return replace(column, cells=cells, allocated=column.allocated + size)


def _copied(column: Column, cells: pl.Series) -> Column:
    return replace(column, cells=cells, allocated=column.allocated + _BYTES_A_CELL * len(cells))


def in_order(table: Table, rows: Indices) -> Table:
    columns = tuple(_copied(column, column.cells.gather(rows)) for column in table.columns)
    return replace(table, columns=columns, marks=table.marks[rows], row_ids=table.row_ids[rows])
