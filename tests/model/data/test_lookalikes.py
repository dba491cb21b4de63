"""Cells that pass for other numbers than they are: each is read rightly or named, and its clean twin is left alone."""

import json
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
import xlsxwriter

from model.cli.fit_command import fit
from model.data.columns import parse
from model.data.dataset import make_dataset
from model.data.edits import set_kinds
from model.data.io.reading import read_table, read_text
from model.data.table import Kind, Mark, ValueFormat
from model.errors import InputError
from model.export.experiment_file import open_file
from model.export.spreadsheet.one_cell import spreadsheet_formula
from model.results.new_rows import NewColumns, typed_value
from model.text.assumptions import assumptions
from model.text.guesses import guesses
from tests.model.data.test_dates import clock, contents, days, months, table
from tests.tables import trained


def said(cells, header="x"):
    return " ".join(assumptions(parse(table(cells, header)), None))


def as_stored(dates):
    return [str(float(f"{each.year}.{each.month}")) for each in dates]


YEAR = months(2023, 12)
AFTERNOON = clock(9, 12, 30, "%I:%M")


@pytest.mark.parametrize(
    ("header", "dates"),
    [
        ("月份", YEAR),
        ("t", YEAR),
        ("t", months(2023, 18)[6:]),
        ("Month", months(2022, 36)[::-1]),
        ("Month", YEAR[:10]),
        ("Month", YEAR[9:] + months(2024, 3)),
        ("Month", YEAR * 3),
        ("Month", [month for month in YEAR for _ in range(3)]),
        ("Month", months(2022, 8, 3)),
    ],
)
def test_october_without_its_zero_is_known_by_its_place(header, dates):
    assert contents(as_stored(dates), header).values.tolist() == days(dates)
    assert "January or October" in said(as_stored(dates), header)


@pytest.mark.parametrize("dates", [YEAR[:9], YEAR[:9] * 3, YEAR[:6] + months(2024, 6), months(2023, 15)[10:]])
def test_a_true_january_stays_one(dates):
    assert contents(as_stored(dates), "Month").values.tolist() == days(dates)
    assert said(as_stored(dates), "Month") == ""


def test_an_october_that_the_order_cannot_place_is_named():
    shuffled = [YEAR[at] for at in (4, 9, 1, 11, 0, 7, 2, 10, 5, 8, 3, 6)]
    assert "2023.1 read as January" in said(as_stored(shuffled), "Month")


def test_a_new_month_is_placed_by_its_neighbours_or_refused():
    [variable] = trained(table(as_stored(YEAR), "Month")).problem.dataset.variables
    new = parse(table(["2024.8", "2024.9", "2024.1", "2024.11"], "Month"))
    assert NewColumns(new).read(variable, new.fields[0]).contents.values.tolist() == days(months(2024, 11)[7:])
    assert typed_value(variable, "2024.10").tolist() == days([date(2024, 10, 1)])
    with pytest.raises(InputError):
        typed_value(variable, "2024.1")


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (AFTERNOON, np.arange(9, 15, 0.5)),
        (AFTERNOON[::-1], np.arange(9, 15, 0.5)[::-1]),
        (AFTERNOON * 2, [*np.arange(9, 15, 0.5)] * 2),
        (clock(9, 12, 30, "%I:%M:%S"), np.arange(540, 900, 30)),
        (["12:15", "12:45", "", "1:15"], [12.25, 12.75, np.nan, 13.25]),
        (["9:00", "11:00", "1:00", "3:00"], [9, 11, 13, 15]),
        (clock(8, 15, 60, "%I:%M"), range(8, 23)),
    ],
)
def test_times_with_no_am_or_pm_count_on_past_noon(cells, hours):
    np.testing.assert_allclose(contents(cells).values, list(hours))
    assert "past noon" in said(cells)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("x", clock(1, 12, 60) * 2),
        ("x", clock(1, 12, 60)[::-1]),
        ("x", ["9:00", "10:00", "11:00", "12:00"] * 3),
        ("x", ["10:12", "12:40", "9:05", "1:30", "11:10", "4:45", "7:20"]),
        ("x", ["12:30", "1:00"]),
        ("Duration", AFTERNOON),
    ],
)
def test_other_times_below_thirteen_are_as_they_are_written(header, cells):
    np.testing.assert_allclose(contents(cells, header).values, [int(c[:-3]) + int(c[-2:]) / 60 for c in cells])


def test_a_new_time_is_on_the_same_dial_and_the_same_day_undoes_it():
    [variable] = trained(table(AFTERNOON)).problem.dataset.variables
    typed = [typed_value(variable, text)[0] for text in ("8:00", "3:00", "15:00", "3:00 am", "0:30")]
    assert typed == [8, 15, 15, 3, 0.5]
    assert (
        parse(replace(table(AFTERNOON), value_format=ValueFormat(midnight="same-day"))).fields[0].contents.values[8]
        == 1
    )


@pytest.mark.parametrize(
    ("header", "cells", "phrase"),
    [
        ("Time", clock(9, 12, 30, "%H%M"), "clock time"),
        ("时间", clock(10, 12, 20, "%H%M"), "clock time"),
        ("Time", clock(9, 12, 30, "%H.%M"), "clock time"),
        ("Time", "9 9.3 10 10.3 11 11.3".split(), "clock time"),
        ("月份", [f"{month % 12 + 1}月" for month in range(6, 18)], "add the year"),
        ("Week", "50 51 52 1 2 3".split(), "add the year"),
        ("x", clock(9, 6, 30), "in hours"),
        ("x", clock(9, 6, 30, "%I:%M %p"), "in hours"),
        ("x", clock(9, 6, 30, "%H:%M:%S"), "in minutes"),
    ],
)
def test_the_notes_say_how_a_time_was_counted(header, cells, phrase):
    assert phrase in said(cells, header)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Time", "100 200 300 400 500"),
        ("Time", "0 15 30 45 120 240"),
        ("Time", "0.5 1.0 1.5 2.0 2.5 3.0"),
        ("Time", "0.25 0.50 1.00 2.00 4.00"),
        ("Time", "9.58 9.63 9.69 9.72 10.01"),
        ("Price", "9.00 9.30 10.00 10.30 11.00"),
        ("Period", "1.1 1.4 1.7 2.01 2.2"),
        ("Date", "1.5 2.5 3.5 4.5"),
        ("Month", "1 2 3 4 5 6 7 8 9 10 11 12"),
        ("Month", "12 1 6 24 3"),
        ("t", "2023.1 2023.2 2023.3 2023.4 2023.5 2023.6 2023.7 2023.8 2023.9 2024.0 2024.1"),
    ],
)
def test_plain_numbers_under_such_headers_get_no_word(header, cells):
    assert contents(cells.split(), header).values.tolist() == list(map(float, cells.split()))
    assert said(cells.split(), header) == ""


def test_months_beside_their_year_get_no_word():
    rows = "".join(f"{each.year},{each.month},{at * at % 7}\n" for at, each in enumerate(months(2022, 24)))
    assert assumptions(parse(read_text("Year,Month,y\n" + rows)), None) == []


def test_a_workbooks_times_are_in_minutes_and_say_so(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Time", "y"])
        sheet.write_column(1, 0, [9 / 24, 10 / 24, 11 / 24], book.add_format({"num_format": "h:mm"}))
        sheet.write_column(1, 1, [3, 5, 4])
    parsed = parse(read_table(tmp_path / "t.xlsx"))
    assert (parsed.fields[0].contents.values.tolist(), assumptions(parsed, None)) == (
        [540, 600, 660],
        ["Time read in minutes"],
    )


@pytest.mark.parametrize("flags", [[], ["--type", "Date=date"], ["--features", "Date"]])
@pytest.mark.parametrize(
    "cells", ["30-Dec 31-Dec 1-Jan 2-Jan", "3.4 3.7 3.10 3.13", "30/12 31/12 1/1 2/1", "3月4日 3月7日 3月10日 4月1日"]
)
def test_dates_with_no_year_are_refused_as_that(cells, flags, write, capsys):
    path = write("Date,y\n" + "".join(f"{cell},{at * at}\n" for at, cell in enumerate(cells.split())))
    assert fit([str(path), "--language", "en", *flags]) == 2
    assert "no year" in capsys.readouterr().err


def test_days_with_no_year_are_numbers_if_the_user_says_so():
    parsed = parse(set_kinds(table("3.4 3.7 3.10 3.13".split(), "Date"), {0: Kind.NUMBER}))
    assert make_dataset(parsed).sources.values[0].tolist() == [3.4, 3.7, 3.1, 3.13]


def test_statas_months_are_no_square_metres():
    assert contents([f"{each.year}m{each.month}" for each in months(2020, 24)], "t").values.tolist() == days(
        months(2020, 24)
    )
    assert contents(["1800m2", "1950m2", "2010m2"]).values.tolist() == [1800, 1950, 2010]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("100 µg|200 µg|1 mg", [100, 200, 1000]),
        ("500 ng|1 ug|2 ug|3 mcg|4 μg", [0.5, 1, 2, 3, 4]),
        ("500 µM|1 mM|2 mM", [0.5, 1, 2]),
        ("500 µL|1 ml|2 ml", [0.5, 1, 2]),
        ("500 ng/mL|1 mg/L|2 mg/L", [0.5, 1, 2]),
        ("500 Hz|1 kHz|2 kHz", [0.5, 1, 2]),
        ("10^1|10^2|10^-3|10^(-2)|10**4", [10, 100, 0.001, 0.01, 1e4]),
        ("1.5×10^3|2 x 10^4|-3*10^2|700", [1500, 20000, -300, 700]),
        ("10³|1.5×10⁻³|10⁴", [1000, 0.0015, 1e4]),
        ("1,5·10^3|2,25·10^3", [1500, 2250]),
        ("2×10^3 CFU|10^4 CFU|10^5 CFU", [2000, 1e4, 1e5]),
        ("1|2|3|4|110^2|10^2.5|10^999", [1, 2, 3, 4, np.nan, np.nan, np.nan]),
    ],
)
def test_metric_prefixes_and_powers_of_ten_are_read(cells, values):
    np.testing.assert_allclose(contents(cells.split("|")).values, values)


@pytest.mark.parametrize("cells", ["1 µg|2 µg|3 ml", "1 mg/L|2 mg/L|3 mg/kg", "1 mV|2 mV|3 mA"])
def test_units_of_different_things_are_still_refused(cells):
    with pytest.raises(InputError, match="cannot be converted"):
        make_dataset(parse(table(cells.split("|"))))


@pytest.mark.parametrize("unit", ["10^3", "10^9/L"])
def test_a_power_of_ten_in_a_row_of_units_is_a_unit(unit):
    assert read_text(f"a,y\n{unit},kg\n1,3\n2,5\n4,4\n").marks[0] == Mark.UNITS


@pytest.mark.parametrize("cells", [AFTERNOON, ["10^1", "10^2", "10^3"], as_stored(YEAR)])
def test_the_one_cell_formula_refuses_what_a_spreadsheet_would_read_otherwise(cells):
    parsed = parse(read_text("t,y\n" + "".join(f"{cell},{at * at}\n" for at, cell in enumerate(cells))))
    with pytest.raises(InputError, match="misread"):
        spreadsheet_formula(trained(parsed.table).formula, parsed, None, False)


@pytest.mark.parametrize(
    ("header", "cells", "values", "is_said"),
    [
        ("月份", "2023.8|2023.9|2023.1|2023.11", [19570, 19601, 19358, 19662], True),
        ("t", "|".join(as_stored(YEAR[5:])), [2023.6, 2023.7, 2023.8, 2023.9, 2023.1, 2023.11, 2023.12], False),
        ("Time", "12:00|12:30|1:00|1:30", [12, 12.5, 1, 1.5], False),
        ("日期", "3.4|3.7|3.10|3.13", [3.4, 3.7, 3.1, 3.13], True),
        ("x", "1 mg|2 mg|3 mg|4 mg|5 mg|500 µg", [1, 2, 3, 4, 5, np.nan], True),
        ("x", "1|2|3|10^3", [1, 2, 3, np.nan], True),
        ("x", "10^1|10^1|10^2|10^2|10^3|10^3", [0, 0, 1, 1, 2, 2], True),
        ("x", "1|2|3|5", [1, 2, 3, 5], False),
    ],
)
def test_an_experiment_of_release_2_keeps_its_numbers(header, cells, values, is_said, write):
    column = cells.split("|")
    stored = {
        "headers": [header, "y"],
        "roles": ["feature", "target"],
        "blocks": [[column, list("1427589"[: len(column)])]],
    }
    path = write(json.dumps({"format": "gradient-lab-experiment", "version": 2, "table": stored}), "e.gradlab")
    parsed = parse(open_file(path).table)
    np.testing.assert_allclose(make_dataset(parsed).sources.values[0], values)
    assert ("restored" in [guess.key for guess in guesses(parsed)]) == is_said
