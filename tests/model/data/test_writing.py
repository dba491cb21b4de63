import csv
import errno
import io
import os
import stat
import subprocess
import sys
import time
from dataclasses import replace
from itertools import dropwhile

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from model.data import edits
from model.data.io.options import ReadOptions
from model.data.io.reading import read_cells, read_table
from model.data.io.writing import clipboard_text, in_dialect_for, write_table
from model.data.table import Dialect, Table
from model.errors import InputError
from model.resources import HOME
from tests.tables import flats

cells = st.text(st.sampled_from("ab1. ,;\t\n\r\"'=+-@|，面é"), max_size=6)
grids = st.integers(2, 4).flatmap(
    lambda width: st.lists(st.lists(cells, min_size=width, max_size=width), min_size=1, max_size=6)
)


@pytest.mark.parametrize(
    "text",
    [
        flats(newline="\r\n"),
        "标题，第一行\n\n"
        + flats("面积;楼层;价格", ";", cell=lambda v: str(v).replace(".", ","))
        + ";;\n合计;70;1\n来源：中介\n",
        "标题，第一行，春季\n" + flats() + "注：来自中介，未经核实，仅供参考。\n",
        "sep=;\n" + flats("a;b;c", ";"),
        flats("", "\t"),
        flats("a b c", " "),
        flats("a，b，c", "，"),
        flats(newline="\r"),
        flats() + ",,\n\n",
        'x,note\r48.5,"a\nb\nc\nd\ne"\r2,c\r',
        'id,x,y\n007,48.5,1.50\n12345678901234567890,-3,"a,""b"""\n+5,-,\n',
    ],
)
def test_editing_one_cell_changes_only_that_cell_of_the_file(text, write):
    path = write(text)
    table = read_table(path)
    column = next(at for at in range(table.width) if table.cell(0, at).startswith("48"))
    write_table(edits.set_cell(table, 0, column, "49"), path)
    assert path.read_bytes() == b"\xef\xbb\xbf" + text.replace(table.cell(0, column), "49", 1).encode()


@example(rows=[["", "", "1"], ["", "", ""], ["", "1", ""]], separator=",")
@given(rows=grids, separator=st.sampled_from(",;\t"))
def test_any_table_survives_saving_and_reopening(rows, separator, tmp_path):
    below_a_gap = dropwhile(lambda row: "".join(row).strip(), rows)
    assume(all(cell in ("", "1") for row in below_a_gap for cell in row))  # Words there are a note, and another block.
    headers = [f"name {letter}" for letter in "abcd"[: len(rows[0])]]
    dialect = Dialect(separator=separator, empty_last_rows=len(rows))
    write_table(replace(Table.of(headers, rows), dialect=dialect), tmp_path / "t.csv")
    for options in (ReadOptions(), ReadOptions(separator=separator, header_row=1)):
        table = read_table(tmp_path / "t.csv", options)
        lines = [
            *map(list, table.dialect.titles),
            *[table.headers] * table.dialect.has_header,
            *map(list, table.grid().rows()),
        ]
        assert lines == [headers, *rows]


@given(rows=grids)
def test_any_range_survives_copying_and_pasting(rows):
    assert read_cells(clipboard_text(rows)).rows() == list(map(tuple, rows))


def test_text_that_a_spreadsheet_would_run_gets_an_apostrophe(tmp_path):
    dangerous, harmless = (
        ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", " =A1", "'=1"],
        ["-5", "+3.5", "-", "-1,200.5", "-3%", "'a"],
    )
    write_table(Table.of(["=h", "y"], [[cell, "1"] for cell in dangerous + harmless]), tmp_path / "t.csv")
    written = [row[0] for row in csv.reader(io.StringIO((tmp_path / "t.csv").read_text("utf-8-sig")))]
    assert written == ["'" + cell for cell in ["=h", *dangerous]] + harmless


def test_a_full_disk_leaves_the_old_file_whole(write, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "")

    path = write(flats())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"table\.csv was not saved: The disk is full"):
        write_table(Table.of(["a"], [["1"]]), path)
    assert [file.read_text() for file in path.parent.iterdir()] == [flats()]


def test_a_workbook_is_never_overwritten(write):
    with pytest.raises(InputError, match="workbook"):
        write_table(Table.of(["a"], [["1"]]), write(b"PK", "book.xlsx"))


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions and links")
def test_saving_keeps_permissions_and_follows_a_link(write, tmp_path):
    real = write(flats())
    real.chmod(0o600)
    (tmp_path / "link.csv").symlink_to(real)
    write_table(Table.of(["a"], [["1"]]), tmp_path / "link.csv")
    assert (real.read_text("utf-8-sig"), stat.S_IMODE(real.stat().st_mode)) == ("a\n1\n", 0o600)


SAVE_FOR_EVER = """
import sys, pathlib
from model.data.table import Table
from model.data.io.writing import write_table
tables = [Table.of(["x", "y"], [[digit, digit]] * 50_000) for digit in "12"]
while True:
    for table in tables:
        write_table(table, pathlib.Path(sys.argv[1]))
        print(flush=True)
"""


@pytest.mark.parametrize("delay", [0.001, 0.004, 0.011])
def test_a_process_killed_while_saving_leaves_the_old_file_or_the_new(delay, tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", SAVE_FOR_EVER, tmp_path / "t.csv"], cwd=HOME, stdout=subprocess.PIPE
    ) as saver:
        saver.stdout.readline()
        time.sleep(delay)
        saver.kill()
    assert (tmp_path / "t.csv").read_text("utf-8-sig") in ["x,y\n" + f"{digit},{digit}\n" * 50_000 for digit in "12"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_saving_a_markdown_table_leaves_the_rest_of_the_document_as_it_was(newline, write):
    prose = '# Flats\n\n- point\n  + =indented, "quoted"\n\n' + "A long introduction.\n" * 40
    other = "\n| key   | value |\n|:------|------:|\n| rooms | 3     |\n\n"
    own = "| a | b | c |\n|--:|:-:|---|\n| 48.5 | 2 | x\\|y |\n| 1 | 3 | - z |\n| 2 | 5 | =z |\n"
    text = (prose + other + own + other + "- last, a | b").replace("\n", newline)
    table = read_table(path := write(text, "notes.md"))
    assert (table.headers, table.height) == (["a", "b", "c"], 3)
    write_table(edits.set_cell(table, 0, 0, "49"), path)
    assert path.read_bytes() == text.replace("48.5", "49").encode()
    assert read_table(path, ReadOptions(header_row=47)).headers == ["key", "value"]


def test_rows_that_were_never_used_are_not_saved(tmp_path):
    write_table(edits.set_cell(edits.empty_table(), 1, 1, "5"), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text("utf-8-sig") == "x,y\n,\n,5\n"


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only an administrator can give a file away")
def test_saving_keeps_the_owner_and_the_group(write):
    os.chown(path := write(flats()), 1234, 5678)
    write_table(Table.of(["a"], [["1"]]), path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


def test_a_markdown_table_that_is_waiting_for_its_rows_is_not_passed_over_for_prose(write):
    text = "We model P(y | x).\n\n| term | meaning |\n|---|---|\n| x | dose |\n\n| x | y |\n|---|---|\n|  |  |\n\nEnd\n"
    write_table(edits.set_cell(read_table(path := write(text, "n.md")), 0, 0, "1"), path)
    assert path.read_text() == text.replace("|  |  |", "| 1 |  |")


def test_one_column_of_decimal_commas_stays_one_column(write):
    write_table(edits.delete_columns(read_table(path := write("a;b\n1;3,25\n2;4,5\n")), [0]), path)
    assert read_table(path).grid().rows() == [("3,25",), ("4,5",)]


def test_a_name_that_ends_in_md_gets_markdown(tmp_path):
    write_table(in_dialect_for(Table.of(["a", "b"], [["1", "2"]]), path := tmp_path / "t.md"), path)
    assert path.read_text() == "| a | b |\n|---|---|\n| 1 | 2 |\n"
