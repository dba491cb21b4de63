import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gui.state.document import Document, Origin
from model import limits
from model.data import edits
from model.data.columns import parse
from model.data.io.reading import read_text
from model.data.region import Gone, Region
from model.data.table import Mark, Table, grid_of
from model.experiment import Experiment
from tests.tables import flats, random_data, table_of


def lines(table):
    return [table.headers, *map(list, table.grid().fill_null("").rows())]


def edited_both_ways(table, kind, row, column, text):
    """The edit, and what it should do to plain lists."""
    header, *rows = lines(table)
    row, column = row % table.height, column % table.width
    if kind == "set":
        rows[row][column] = text
        return edits.fill(Region.of(table, [row], [column]), text), [header, *rows]
    if kind == "insert row":
        return edits.insert_rows(table, row), [header, *rows[:row], [""] * table.width, *rows[row:]]
    if kind == "delete rows" and table.height > 2:
        kept = [cells for at, cells in enumerate(rows) if at not in (0, row)]
        return edits.delete_rows(table, np.unique([0, row])), [header, *kept]
    if kind == "delete column" and table.width > 2:
        return edits.delete_columns(table, [column]), [
            cells[:column] + cells[column + 1 :] for cells in [header, *rows]
        ]
    if kind == "fill down":
        filled = [[*cells[:column], rows[0][column], *cells[column + 1 :]] for cells in rows]
        return edits.fill_down(Region.of(table, range(table.height), [column])), [header, *filled]
    if kind == "transpose":
        return edits.transpose(table), list(map(list, zip(header, *rows, strict=True)))
    grown = [[*cells[:column], "", *cells[column:]] for cells in rows]
    return edits.insert_columns(table, column, [text]), [[*header[:column], text, *header[column:]], *grown]


KINDS = ["set", "insert row", "delete rows", "delete column", "fill down", "transpose", "insert column"]


@given(
    st.lists(st.tuples(st.sampled_from(KINDS), st.integers(0, 9), st.integers(0, 9), st.text(max_size=3)), max_size=12)
)
def test_any_series_of_edits_does_what_lists_would_and_undoes_to_the_start(steps):
    document = Document(Experiment(read_text(flats())), Origin())
    versions = [lines(document.table)]
    for step in steps:
        table, expected = edited_both_ways(document.table, *step)
        document.change(table)
        assert lines(table) == expected
        versions.append(expected)
    for expected in reversed(versions[:-1]):
        document.undo()
        assert lines(document.table) == expected
    for _ in steps:
        document.redo()
    assert lines(document.table) == versions[-1]


def test_sorting_is_by_value_and_leaves_totals_where_they_are():
    table = edits.mark_rows(read_text("x,y\n10万,1\n,2\n9万,3\n1亿,4\nTotal,10\n"), np.array([0]), Mark.LEFT_OUT)
    result = edits.sort(parse(table), 0, descending=False)
    assert [row[0] for row in lines(result)[1:]] == ["9万", "10万", "1亿", "", "Total"]
    assert result.marks.tolist() == [0, Mark.LEFT_OUT, 0, 0, Mark.TOTAL]


def test_pasting_past_the_edge_grows_the_table():
    cells = grid_of([["2", "3"], ["4"]])
    table = edits.write(edits.covered_by(cells, Table.of(["a"], [["1"]]), 1, 0), cells)
    assert lines(table) == [["a", ""], ["1", ""], ["2", "3"], ["4", ""]]


def test_find_goes_row_by_row_and_round_again():
    table = Table.of(["a", "b"], [["x", "A.b"], ["a.B", "aXb"]])
    assert [edits.find(table, "a.b", after) for after in [(-1, -1), (0, 1), (1, 0)]] == [(0, 1), (1, 0), (0, 1)]
    assert edits.find(table, "z", (0, 0)) is None


def test_a_block_is_written_into_the_rows_that_were_seen_wherever_they_have_gone():
    seen = Table.of(["a", "b"], [["3", "x"], ["1", "y"], ["2", "z"]])
    now = edits.insert_columns(edits.sort(parse(seen), 0, descending=False), 0, ["new"])
    cells = grid_of([["first"], ["second"]])
    written = edits.write(edits.covered_by(cells, seen, 0, 1).found_in(now), cells)
    assert lines(written)[1:] == [["", "1", "second"], ["", "2", "z"], ["", "3", "first"]]


def test_a_row_that_is_gone_is_not_taken_for_a_newer_one():
    table = Table.of(["a"], [["1"]])
    seen = Region.of(edits.insert_rows(table, 1), [1], [0])
    for other in (table, edits.insert_rows(table, 1), Table.of(["a"], [["1"], ["2"]])):
        with pytest.raises(Gone):
            seen.found_in(other)


def test_undo_forgets_old_sorts_to_stay_within_its_memory_but_never_the_last(monkeypatch):
    document = Document(Experiment(table_of(*random_data(5000))), Origin())
    first = weakref.ref(document.table)
    monkeypatch.setattr(limits, "UNDO_BYTES", 800_000)  # A sort copies 16 bytes a cell and 9 a row: 365,000.
    for at in range(10):
        document.change(edits.sort(parse(document.table), at % 4, descending=False))
    assert (len(document.edits.undoable), first(), document.modified) == (3, None, True)
    monkeypatch.setattr(limits, "UNDO_BYTES", 200_000)
    for row in range(20):
        document.change(edits.set_cell(document.table, row, 0, "1"))
    assert len(document.edits.undoable) == 21
