"""A save never changes what the data means."""

import csv
import io
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.data import edits
from model.data.columns import parse
from model.data.io.cell_range import CellRange
from model.data.io.options import ReadOptions
from model.data.io.reading import read_table
from model.data.io.reopening import OpensDifferently, options_after_saving, save_checked
from model.data.io.writing import as_saved, in_dialect_for, write_table
from model.data.surroundings import Tie
from model.pipeline import prepare
from model.training.settings import Settings
from tests.effort import cases
from tests.tables import flats

PUPILS = [("Ann", 14, 160, 71, 80), ("Bo", 12, 151, 55, 62), ("Cy", 15, 172, 90, 84), ("Di", 13, 149, 66, 70)]


def lines_of(path, separator=","):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"), newline=""), delimiter=separator))


def sorted_and_cut(table):
    """By age, and then without the first row."""
    return edits.delete_rows(edits.sort(parse(table), table.headers.index("age"), descending=False), np.array([0]))


@pytest.mark.parametrize("address", [None, "A1:C5", "B1:C5", "A:C"])
@pytest.mark.parametrize("spacer", [[""], []])
def test_each_person_keeps_their_own_scores(address, spacer, write):
    lines = [
        [*map(str, row[:3]), *spacer, *map(str, row[3:])] for row in [("name", "age", "height", "a", "b"), *PUPILS]
    ]
    path = write("".join(",".join(line) + "\n" for line in lines))
    table = read_table(path, ReadOptions(cell_range=address and CellRange.from_address(address)))
    table = sorted_and_cut(table)
    assert not table.surroundings.is_in_doubt(table.row_ids, True)
    write_table(table, path)
    assert lines_of(path) == [lines[0], lines[4], lines[1], lines[3]]


SIDES = {
    "numbers on the same lines": (["t,u", "1,2", "2,4", "3,5", "4,9", "5,8", "6,3"], Tie.UNKNOWN),
    "a shorter block under the same header line": (["t,u", "1,2", "2,4", "3,5"], Tie.UNKNOWN),
    "a few remarks": (["", "", "checked twice", "", "max effort"], Tie.UNKNOWN),
    "a block that starts further down": (["", "", "t,u", "1,2", "2,4", "3,5"], Tie.LINE),
    "a block with the same first column": (["x,u", "1,2", "2,4", "3,5"], Tie.LINE),
    "results": (["slope,2", "intercept,1"], Tie.LINE),
    "results as formulas": (["", 'slope,"=SLOPE(B2:B7,A2:A7)"'], Tie.LINE),
}


@pytest.mark.parametrize(("side", "tie"), SIDES.values(), ids=SIDES)
def test_cells_beside_a_table_stay_with_their_rows_unless_they_are_plainly_another_table(side, tie, write):
    rows = ["x,y", "1,9", "2,7", "3,8", "4,3", "5,4", "6,1"]
    path = write("".join(f"{row},,{beside}\n" for row, beside in zip(rows, side + [""] * 7, strict=False)))
    before, table = lines_of(path), read_table(path)
    assert not table.surroundings.is_in_doubt(edits.insert_rows(table, 6).row_ids, True)
    table = edits.sort(parse(table), 1, descending=False)
    assert table.surroundings.is_in_doubt(table.row_ids, True) == (tie is Tie.UNKNOWN)
    write_table(table, path)
    if tie is Tie.UNKNOWN:
        assert sorted(lines_of(path)) == sorted(before)
        write_table(replace(table, surroundings=table.surroundings.settled(Tie.LINE)), path)
    assert [line[2:] for line in lines_of(path)] == [line[2:] for line in before]


def test_formulas_and_dashes_that_the_file_had_are_saved_as_they_were(write):
    text = 'x,y,note,,\n1,3,- keep me,,"=SLOPE(B2:B5,A2:A5)"\n2,5,=A3*2,,\n3,8,\'=1+1,,- me too\n4,9,,,\n'
    write_table(edits.set_cell(read_table(path := write(text)), 3, 2, "=typed"), path)
    assert path.read_text("utf-8-sig") == text.replace("4,9,", "4,9,'=typed")


@pytest.mark.parametrize(("name", "separator"), [("t.csv", ","), ("t.tsv", "\t")])
@pytest.mark.parametrize("old", ["\t", "|"])
def test_another_separator_keeps_the_other_blocks(name, separator, old, write, tmp_path):
    lines = [
        ["Flats, sold"],
        ["x", "y", "", "slope", "2"],
        ["1", "3"],
        ["2", "5"],
        ["3", "8"],
        ["4", "9"],
        [],
        ["t", "u"],
    ]
    lines += [["1", "=A9"], ["7", "2"]]
    table = read_table(write("".join(old.join(line) + "\n" for line in lines), "t.txt"), ReadOptions(separator=old))
    write_table(in_dialect_for(table, path := tmp_path / name), path)
    assert [line if any(line) else [] for line in lines_of(path, separator)] == lines


@pytest.mark.parametrize(
    "note", ["retested:\n7.9, 8.1", "retested:\n7.9, 8.1, 8.3", "see\n7.9,8.1,ok", "\n7.9, 8.1, 3\n1, 2, 3"]
)
@pytest.mark.parametrize("header", ["x,y,note", "note,x,y", "x,note"])
def test_a_quoted_note_of_several_lines_is_one_cell_whatever_numbers_it_holds(note, header, write):
    rows = [{"x": at, "y": at * at, "note": note if at == 3 else "ok"} for at in range(7)]
    writer = csv.DictWriter(text := io.StringIO(), header.split(","), extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    table = read_table(path := write(text.getvalue()))
    assert (table.height, table.cell(3, table.headers.index("note"))) == (7, note)
    write_table(table, path)
    assert path.read_text("utf-8-sig") == text.getvalue()


def test_a_save_that_would_open_as_another_fit_leaves_the_file_as_it_was(write):
    path = write(text := flats() + "713.75,70,12328.75\n")
    table = edits.delete_rows(read_table(path), np.array([2]))
    with pytest.raises(OpensDifferently) as found:
        save_checked(table, path, ReadOptions())
    assert found.value.differences == {"rows": "The fit would have 8 rows, not 7."}
    assert [file.read_text() for file in path.parent.iterdir()] == [text]
    save_checked(table, path, ReadOptions(), accepted={"rows"})
    assert len(lines_of(path)) == 9


def test_sorting_keeps_rows_under_their_own_title(write):
    text = "Spring A,\nLoad,Ext\n{}\nSpring B,\nLoad,Ext\n{}"
    path = write(text.format("2,59\n5,72\n3,63\n", "4,128\n1,110\n6,154\n"))
    save_checked(edits.sort(parse(read_table(path)), 0, descending=True), path, ReadOptions())
    assert path.read_text("utf-8-sig") == text.format("5,72\n3,63\n2,59\n", "6,154\n4,128\n1,110\n")


def test_sorting_keeps_rows_between_their_groups_name_and_its_subtotal(write):
    text = "Region,Rep,Calls,Sales\nEast,{}\n,{}\nEast Total,,7,131\nWest,{}\n,{}\nWest Total,,13,151\n"
    path = write(text.format("Ann,2,59", "Bob,5,72", "Gus,4,64", "Fay,9,87"))
    save_checked(edits.sort(parse(read_table(path)), 3, descending=True), path, ReadOptions())
    assert path.read_text("utf-8-sig") == text.format("Bob,5,72", "Ann,2,59", "Fay,9,87", "Gus,4,64")


def random_sheet(chance):
    """The lines of a file, how many of them are records, and a range that cuts those in two or none."""
    count = chance.randint(6, 14)
    x = np.array([round(chance.uniform(1, 90), 2) for _ in range(count)])
    y = (2 * x + [chance.gauss(0, 9) for _ in x]).round(2)
    fitted = np.polyval(np.polyfit(x, y, 1), x).round(3)
    columns = {"name": [f"p{chr(97 + at)}" for at in range(count)]} if chance.random() < 0.5 else {}
    columns |= {"x": x, "y": y}
    notes = ["", "", "ok", "- keep me", "=A1", "again:\n7.9, 8.1", 'a 5" nail']
    scores = {name: [chance.randint(100, 999) for _ in x] for name in ("a", "b")}
    columns |= chance.choice(
        [
            {},
            {"fit": fitted, "resid": (y - fitted).round(3)},
            {"c": fitted, "d": (y - fitted).round(3)},
            {"note": [chance.choice(notes) for _ in x]},
            {"": [""] * count, **scores},
            scores,
        ]
    )
    lines = [list(columns), *([str(cell) for cell in row] for row in zip(*columns.values(), strict=True))]
    address = chance.choice([None, None, f"A1:{'C' if 'name' in columns else 'B'}{count + 1}"])
    if chance.random() < 0.4:
        sums = [f"{np.sum(cells):.3f}" if not isinstance(cells[0], str) else "" for cells in columns.values()]
        lines.append([chance.choice(["Total", ""]), *sums[1:]] if "name" in columns else sums)
    if chance.random() < 0.3:
        lines += [[], ["year", "rain"], ["2020", "31"], ["2021", "48"]]
    return lines, count, address and CellRange.from_address(address)


def random_edit(table, chance, count, touched):
    records = np.flatnonzero(table.row_ids < count)
    row, parsed = int(chance.choice(records)), parse(table)
    change = edits.pin_roles(parsed) if parsed.workings else table  # As the window does.
    match chance.choice(["cell", "cell", "sort", "delete", "insert"]):
        case "sort":
            return edits.sort(parse(change), chance.randrange(table.width), chance.random() < 0.5)
        case "insert":
            change = edits.insert_rows(change, row)
            for name in "xy":
                change = edits.set_cell(change, row, table.headers.index(name), f"{chance.uniform(1, 90):.3f}")
            return change
        case "delete":
            touched.add(int(table.row_ids[row]))
            return edits.delete_rows(change, np.array([row]))
    touched.add(int(table.row_ids[row]))
    return edits.set_cell(change, row, table.headers.index(chance.choice("xy")), f"{chance.uniform(1, 200):.1f}")


def fit_of(table):
    problem = prepare(table, Settings()).problem
    return problem and (
        problem.dataset.target.key,
        problem.moments.count,
        problem.optimum.coefficients.round(6).tolist(),
    )


@settings(max_examples=cases(150))
@given(seed=st.integers(0, 10**6))
def test_after_any_edits_and_a_save_every_other_record_is_whole_and_the_fit_is_the_one_shown(seed, tmp_path):
    chance = random.Random(seed)
    lines, count, cells = random_sheet(chance)
    separator, name = chance.choice([(",", "t.csv"), (",", "t.csv"), (",", "t.tsv"), ("\t", "t.csv")])
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(lines)
    (source := tmp_path / "source.txt").write_bytes(text.getvalue().encode())
    options, touched = ReadOptions(cell_range=cells), set()
    table = read_table(source, options)
    for _ in range(chance.randint(1, 3)):
        table = random_edit(table, chance, count, touched)

    table = as_saved(in_dialect_for(table, path := tmp_path / name))
    options, was_asked = options_after_saving(table, options), False
    try:
        save_checked(table, path, options)
    except OpensDifferently as found:
        was_asked = True
        save_checked(table, path, options, found.differences)

    saved = lines_of(path, table.dialect.separator)
    assert [line for at, line in enumerate(lines, -1) if any(line) and at not in touched and line not in saved] == []
    assert (fit_of(read_table(path, options)) == fit_of(table)) != was_asked
    has_fragile_guess = (len(lines) > count + 1 and lines[count + 1]) or {"c", "fit"} & set(lines[0])
    assert has_fragile_guess or not was_asked
