import csv
import io
import random

import numpy as np
import pytest
import xlsxwriter
from hypothesis import example, given, settings
from hypothesis import strategies as st

from model.data import edits
from model.data.columns import parse
from model.data.io.cell_range import CellRange
from model.data.io.options import ReadOptions
from model.data.io.reading import read_table, read_text
from model.data.io.writing import write_table
from model.errors import InputError
from model.experiment import Experiment
from model.export.experiment_file import save_experiment
from model.text.assumptions import assumptions
from tests.effort import cases
from tests.tables import FLATS, FLATS_ANSWER, flats, least_squares, trained

TABLE = [["area", "floor", "price"], *map(list, FLATS)]
REGRESSION_OUTPUT = [
    ["SUMMARY OUTPUT"],
    [],
    ["Regression Statistics"],
    *(["Multiple R", 0.99], ["R Square", 0.98], ["Standard Error", 3.1], ["Observations", 8]),
    [],
    ["ANOVA"],
    ["", "df", "SS", "MS", "F", "Significance F"],
    *(["Regression", 2, 182.4, 91.2, 890.2, 1e-6], ["Residual", 5, 0.39, 0.08], ["Total", 7, 182.8]),
    [],
    ["", "Coefficients", "Standard Error", "t Stat", "P-value"],
    *(["Intercept", 1.05, 0.25, 4.2, 0.01], ["area", 2, 0.04, 43.5, 0.001], ["floor", 3, 0.4, 7.5, 0.002]),
    [],
    ["RESIDUAL OUTPUT"],
    [],
    ["Observation", "Predicted price", "Residuals"],
    *([at, 800.5 + at, at / 8] for at in range(1, 41)),
]


def sheet_of(*placed):
    """Each block as its top row, its left column and its lines."""
    cells = {
        (top + down, left + across): cell
        for top, left, lines in placed
        for down, line in enumerate(lines)
        for across, cell in enumerate(line)
    }
    height, width = (max(place) + 1 for place in zip(*cells, strict=True))
    return [[cells.get((row, column), "") for column in range(width)] for row in range(height)]


def saved(path, *sheets):
    if path.suffix == ".csv":
        csv.writer(text := io.StringIO()).writerows(sheets[0])
        path.write_bytes(text.getvalue().encode())
        return path
    with xlsxwriter.Workbook(path) as book:
        for lines in sheets:
            sheet = book.add_worksheet()
            for at, line in enumerate(lines):
                sheet.write_row(at, 0, line)
    return path


def other_block(generator, most_rows):
    def number():
        return round(generator.uniform(-50, 2000), generator.choice([0, 1, 3]))

    rows = generator.randint(2, most_rows)
    names = generator.sample(["year", "visitors", "rain", "sun", "cost", "n", "weight", "t"], generator.randint(2, 5))
    return generator.choice(
        [
            [names, *([number() for _ in names] for _ in range(rows))],
            [["Another table"], names, *([number() for _ in names] for _ in range(rows))],
            [["name", *names], *([f"item {'abcdefghij'[at % 10]}", *(number() for _ in names)] for at in range(rows))],
            [[label, number()] for label in ("slope", "intercept", "r squared")],
            [["Checked by the second group"], ["Do not edit"]],
            REGRESSION_OUTPUT,
        ]
    )


@settings(max_examples=cases(120))
@example(seed=9087, suffix=".csv")
@example(seed=244, suffix=".csv")
@given(seed=st.integers(0, 10**6), suffix=st.sampled_from([".csv", ".xlsx"]))
def test_a_table_among_random_other_blocks_gives_the_fit_that_it_gives_alone(seed, suffix, tmp_path):
    generator = random.Random(seed)
    height = generator.choice([8, 12, 30, 30, 1200])
    values = np.random.default_rng(seed).uniform(1, 900, (height, 3)).round(2)
    table = [TABLE[0], *values.tolist()]
    above, below, left, right = (
        other_block(generator, height * 2 // 3) if generator.random() < 0.55 else [] for _ in range(4)
    )
    top = generator.randint(1, 2) + len(above) if above else generator.randint(0, 2)
    first = generator.randint(1, 2) + max(map(len, left)) if left else generator.randint(0, 2)
    end = first + max(map(len, [*table, *above, *below]))
    lines = sheet_of(
        (0, first, above),
        (top, first, table),
        (top + len(table) + generator.randint(1, 3), first, below),
        (generator.choice([0, top, top + 1]), 0, left),
        (generator.choice([0, top, top + 1]), end + generator.randint(1, 2), right),
    )
    read = read_table(path := saved(tmp_path / f"t{suffix}", lines))
    result = trained(read, epochs=0)
    assert result.problem.moments.count == height
    expected = least_squares(values[:, :2], values[:, 2])
    np.testing.assert_allclose(result.problem.optimum.coefficients, expected, atol=1e-9)
    assert read.dialect.cell_range in ("", str(CellRange(top, first, top + len(table), first + 3)))
    if suffix == ".csv":
        before = path.read_bytes()
        write_table(read, path)
        assert path.read_bytes() == b"\xef\xbb\xbf" + before


OTHER = "year,visitors,rain\n2021,500,3\n2022,640,8\n2023,710,1\n"
ROWS = flats("").splitlines(True)
ONE_TABLE = {
    "a second table below": flats() + "\n" + OTHER,
    "a second table above": OTHER + "\n\nFlats\n" + flats(),
    "a second header with no empty row": flats() + OTHER,
    "a wider table with no header": flats() + "1,2,3,4,5\n2,2,3,4,6\n3,2,3,4,7\n",
    "a narrower one after an empty row": flats() + "\n1\n2\n3\n",
    "years across below": flats() + "\nregion,2020,2021\nnorth,5,6\nsouth,7,9\n",
    "the same header again": flats().replace("91.75,", "\nPage 2\narea,floor,price\n91.75,"),
    "empty rows and a bad one": flats(newline="\n\n").replace("91.75,", "abc,def,7\n\n91.75,"),
    "sums, then results": flats() + "Sum,70,12328.75\nb1,16.2,\nb0,,28.7\n",
    "results of any name under the sums": "name,area,floor,price\n"
    + "".join(f"flat,{row}" for row in ROWS)
    + "Sum,713.75,70,12328.75\nRange,85.75,19,1430.25\nSlope,,,2.006\n",
    "results after an empty row": flats() + "\nslope,16.2\nintercept,-28.7\n",
}


@pytest.mark.parametrize("text", ONE_TABLE.values(), ids=ONE_TABLE)
def test_other_blocks_stay_out_of_the_fit_and_in_the_file(text, write):
    table = read_table(path := write(text))
    np.testing.assert_allclose(trained(table).formula.coefficients, FLATS_ANSWER, rtol=1e-7)
    write_table(table, path)
    assert path.read_text("utf-8-sig") == text


@pytest.mark.parametrize("count", [24, 3000])
def test_years_under_months_are_another_table_though_the_header_is_the_same(count):
    def rows(labels):
        return "".join(f"{label},{at % 7},{at % 5}\n" for at, label in enumerate(labels))

    months = [f"{1900 + at // 12 % 120}{at % 12 + 1:02}" for at in range(count)]
    dialect = read_text(f",a,b\n{rows(months)}\n Annual\n,a,b\n{rows(range(1990, 2000))}").dialect
    assert (dialect.cell_range, dialect.other_blocks) == (f"A1:C{count + 1}", (f"A{count + 4}:C{count + 14}",))


def test_a_second_table_deep_in_a_long_file_is_found_and_kept(write):
    first, second = ("".join(f"{at},{at % 7}.5\n" for at in range(count)) for count in (300_000, 200_000))
    table = read_table(path := write(text := f"x,y\n{first}t,u\n{second}"))
    assert (table.height, table.dialect.other_blocks) == (300_000, ("A300002:B500002",))
    write_table(edits.set_cell(table, 0, 0, "7"), path)
    assert path.read_text("utf-8-sig") == text.replace("0,0.5", "7,0.5", 1)


def test_a_regression_tools_output_on_an_earlier_sheet_is_passed_over(tmp_path):
    assert read_table(saved(tmp_path / "t.xlsx", REGRESSION_OUTPUT, TABLE)).dialect.sheet == "Sheet2"


def test_the_block_that_was_taken_is_stated_and_a_range_takes_another(tmp_path):
    path = saved(tmp_path / "t.xlsx", sheet_of((2, 1, TABLE), (2, 5, [["t", "u"], [1, 2], [2, 5], [4, 6]])))
    assert assumptions(parse(read_table(path)), None) == ["B3:D11; 1 other block"]
    other = read_table(path, ReadOptions(cell_range=CellRange.from_address("$f$3:g5")))
    assert (other.headers, other.height, other.dialect.other_blocks) == (["t", "u"], 2, ("B3:D11",))
    assert read_table(path, ReadOptions(cell_range=CellRange.from_address("F:G"))).cell(2, 1) == "6"
    with pytest.raises(InputError, match=r"no table in K1:L5\. The blocks are: B3:D11, F3:G6"):
        read_table(path, ReadOptions(cell_range=CellRange.from_address("K1:L5")))


@pytest.mark.parametrize("address", ["B3", "3:7", "A0:B4", "B3-F4", ""])
def test_what_is_no_range_is_refused(address):
    with pytest.raises(InputError, match="like B3:F40"):
        CellRange.from_address(address)


def test_the_cells_beside_a_table_keep_their_lines_when_it_is_sorted_or_cut(write):
    table = read_table(path := write('"=== Lab ==="\nx,y,,slope,2\n1,3,,r,1\n2,5,,,\n3,7,,,\n4,9,,,\n'))
    write_table(edits.delete_rows(edits.sort(parse(table), 0, descending=True), np.arange(1, 4)), path)
    assert path.read_text("utf-8-sig") == '"=== Lab ==="\nx,y,,slope,2\n4,9,,r,1\n,,,,\n,,,,\n,,,,\n'


def test_an_experiment_holds_nothing_of_the_other_blocks(write, tmp_path):
    table = read_table(write(flats() + "\nname,salary\nsecret,5\nother,7\n"))
    save_experiment(Experiment(table), tmp_path / "e.gradlab")
    assert "secret" not in (tmp_path / "e.gradlab").read_text("utf-8")


@pytest.mark.parametrize("top", [0, 1])
@pytest.mark.parametrize("results", [[["slope", 2], ["n", 8], ["mean x", 9]], [["Mean", 74.2]], REGRESSION_OUTPUT])
def test_results_that_touch_the_table_are_another_block(results, top, tmp_path):
    table = read_table(saved(tmp_path / "t.xlsx", sheet_of((0, 0, TABLE), (top, 3, results))))
    np.testing.assert_allclose(trained(table).formula.coefficients, FLATS_ANSWER, rtol=1e-7)


def test_a_column_of_names_with_a_max_among_them_is_no_list_of_results():
    assert read_text("1,2,Ann,5\n2,1,Max,7\n3,5,Eve,8\n4,4,Tom,9\n").width == 4


def test_a_table_grows_beside_a_longer_one_without_parting_it(write):
    text = "x,y,,t,u\n1,3,,1,2\n2,5,,2,4\n3,7,,,\n4,9,,,\n5,9,,,\n6,9,,,\n7,9,,,\n\nEnd\n"
    table = read_table(path := write(text), ReadOptions(cell_range=CellRange.from_address("D1:E3")))
    write_table(edits.set_cell(edits.insert_rows(table, 2, 1), 2, 0, "3"), path)
    assert path.read_text("utf-8-sig") == text.replace("3,7,,,", "3,7,,3,")
