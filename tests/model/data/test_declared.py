"""What a file declares about its columns wins over any guess."""

import zipfile
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt

from model.data.columns import parse
from model.data.io.options import ReadOptions
from model.data.io.reading import read_table
from model.data.table import Kind
from model.errors import InputError
from model.experiment import Experiment
from model.export.experiment_file import open_file, save_experiment
from model.results.predicted_table import predict_table
from tests.tables import least_squares, trained


def days(*moments):
    return [(datetime.fromisoformat(each) - datetime(1970, 1, 1)) / timedelta(1) for each in moments]


def read(table):
    return {field.name: field.contents for field in parse(table).fields}


def test_statas_formats_of_time_are_dates_however_they_are_displayed(tmp_path):
    noon = (datetime(2020, 1, 1, 12) - datetime(1960, 1, 1)).total_seconds() * 1000
    columns = {
        "own": ("%tdnn/dd/CCYY", 21915, "2020-01-01"),
        "old": ("%-dD_m_Y", -1, "1959-12-31"),
        "w": ("%tw", 60 * 52 + 4, "2020-01-29"),
        "m": ("%tmCCYY-NN", 721, "2020-02-01"),
        "q": ("%tq", -3, "1959-04-01"),
        "h": ("%th", 121, "2020-07-01"),
        "c": ("%tcDDmonCCYY_HH:MM", noon, "2020-01-01 12:00"),
        "leap": ("%tC", noon + 27_000, "2020-01-01 12:00"),
    }
    others = {"year": ("%ty", 2020, 2020), "clock": ("%tcHH:MM", 5_400_000, 90), "date": ("%9.0g", 21915, 21915)}
    frame = pd.DataFrame({name: [value, np.nan] for name, (_code, value, _is) in (columns | others).items()})
    formats = {name: each[0] for name, each in (columns | others).items()}
    pyreadstat.write_dta(frame, str(tmp_path / "t.dta"), variable_format=formats)
    found = read(read_table(tmp_path / "t.dta"))
    expected = {name: (Kind.DATE, *days(each[2])) for name, each in columns.items()}
    expected |= {name: (Kind.NUMBER, each[2]) for name, each in others.items()}
    assert {name: (each.kind, each.values[0]) for name, each in found.items()} == expected
    assert all(each.gaps[1] for each in found.values())


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", ["北京市朝阳区", "上海市浦东新区", "广州市天河区"]),
        ("cp1251", ["Москва", "Новосибирск", "Екатеринбург"]),
        ("cp1252", ["Zürich", "Genève", "Neuchâtel"]),
    ],
)
def test_an_old_stata_file_is_read_in_its_code_page(encoding, words, tmp_path):
    as_bytes = [word.encode(encoding).decode("latin-1") for word in words]
    frame = pd.DataFrame({"text": as_bytes, "labelled": pd.Categorical(as_bytes)})
    frame.to_stata(tmp_path / "t.dta", version=114, write_index=False)
    for options in (None, ReadOptions(encoding=encoding)):
        assert read_table(tmp_path / "t.dta", options).grid().rows() == list(zip(words, words, strict=True))
    with pytest.raises(InputError, match="needs another encoding"):
        read_table(tmp_path / "t.dta", ReadOptions(encoding="utf-8"))


def test_spss_durations_do_not_wrap_round_and_its_quarters_are_dates(tmp_path):
    quarters = [(date(2020, month, 1) - date(1582, 10, 14)).total_seconds() for month in (1, 4, 7)]
    frame = pd.DataFrame({"a": [5400, 93_600, 360_000], "b": [-600, 30, 200_000], "q": quarters}, dtype=float)
    pyreadstat.write_sav(frame, str(tmp_path / "t.sav"), variable_format={"a": "TIME8", "b": "DTIME11", "q": "QYR8"})
    found = read(read_table(tmp_path / "t.sav"))
    np.testing.assert_allclose([found["a"].values, found["b"].values], frame[["a", "b"]].T / 60)
    assert found["q"].values.tolist() == days("2020-01-01", "2020-04-01", "2020-07-01")


SURVEY = pd.DataFrame({"x": [1.5, 2, 4, 3, 6, 7.5, 5, 9], "mood": [1, 1, 2, 3, 2, 3, 1, 3], "site": [1, 2] * 4})
MOODS = {"mood": {1: "poor", 2: "fair", 3: "good"}}


@pytest.mark.parametrize("measure", ["scale", "ordinal", "stata"])
def test_a_labelled_scale_can_be_the_target_even_after_it_is_saved(measure, tmp_path):
    path = tmp_path / ("t.dta" if measure == "stata" else "t.sav")
    if measure == "stata":
        pyreadstat.write_dta(SURVEY, str(path), variable_value_labels=MOODS)
    else:
        pyreadstat.write_sav(SURVEY, str(path), variable_value_labels=MOODS, variable_measure={"mood": measure})
    table = read_table(path)
    assert read(table)["mood"].kind is (Kind.NUMBER if measure == "scale" else Kind.CATEGORY)
    save_experiment(Experiment(table), tmp_path / "e.gradlab")
    result = trained(open_file(tmp_path / "e.gradlab").table, ["x"], "mood")
    np.testing.assert_allclose(result.formula.coefficients, least_squares(SURVEY.x, SURVEY.mood), rtol=1e-6)
    assert predict_table(result, table).score is not None


def test_spss_nominal_codes_are_categories_but_not_measurements_that_were_left_nominal(tmp_path):
    pyreadstat.write_sav(SURVEY, str(tmp_path / "t.sav"), variable_measure={"x": "nominal", "site": "nominal"})
    found = read(read_table(tmp_path / "t.sav"))
    assert (found["x"].kind, found["site"].levels) == (Kind.NUMBER, ("1", "2"))


def arff(write, attributes, rows):
    head = "".join(f"@attribute {each}\n" for each in attributes)
    return read_table(write(f"@relation r\n{head}@data % rows\n" + "\n".join(rows), "t.arff"))


def test_arffs_types_win_over_what_the_cells_look_like(write):
    table = arff(write, ["a {1,2} % codes", "b STRING", "date numeric"], ["1,007,45000", "2,008,45001", "1,009,45002"])
    assert [each.kind for each in read(table).values()] == [Kind.CATEGORY, Kind.TEXT, Kind.NUMBER]


@pytest.mark.parametrize(
    "row",
    [
        "1\t'p % q'\t2",
        "1  'p % q' 2",
        "1, 'p % q' 2",
        "1,'p % q',2%it's, odd",
        "1,'p % q',2,{1}",
        "{0 1\t2 2} % sparse",
    ],
)
def test_arffs_values_may_be_parted_by_any_space_and_followed_by_a_comment(row, write):
    assert arff(write, ["a real", "b {'p % q' r}", "c real"], [row]).grid().rows() == [("1", "p % q", "2")]


def test_arffs_weights_are_named_as_ignored(write):
    parsed = parse(arff(write, ["x real", "y real"], ["1,2,{3}", "2 5", "{0 3, 1 7}, {0.5}"]))
    assert parsed.table.grid().rows() == [("1", "2", "{3}"), ("2", "5", "{1}"), ("3", "7", "{0.5}")]
    assert (parsed.target.name, parsed.ignored_columns) == ("y", ["instance weight (free text)"])


@pytest.mark.parametrize(
    ("code", "cell", "moment"),
    [
        ("yy-MM-dd", "20-01-02", "2020-01-02"),
        ("MM/dd/yyyy", "01/02/1965", "1965-01-02"),
        ("ddMMyyyy", "01022020", "2020-02-01"),
        ("yyyy", "1999", "1999-01-01"),
        ("yyyy-DDD", "2020-032", "2020-02-01"),
        ("EEE, d MMM yy h:mm a", "Sat, 1 Feb 20 6:00 PM", "2020-02-01 18:00"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSS", "2020-02-01T06:00:00.000", "2020-02-01 06:00"),
    ],
)
def test_an_arff_date_is_read_in_its_declared_format_and_in_no_other(code, cell, moment, write):
    found = read(arff(write, [f'd date "{code}"', "y real"], [f'"{cell}",1', "25.12.2020,2", "?,3"]))["d"]
    assert (found.kind, found.values[0], found.bad.tolist()) == (Kind.DATE, *days(moment), [1])


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#FIELD!", "#GETTING_DATA", "#PYTHON!"])
def test_a_newer_error_in_a_workbook_or_a_text_file_is_a_gap(error, tmp_path, write):
    with xlsxwriter.Workbook(tmp_path / "old.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["x", "y"], [1, 2], [2, 0], [3, 7], [4, 8]]):
            sheet.write_row(at, 0, row)
        sheet.write_formula("B3", "=A1:A2", None, "#REF!")
    with zipfile.ZipFile(tmp_path / "old.xlsx") as old, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"#REF!", error.encode()))
    for path in (tmp_path / "t.xlsx", write(f"x,y\n1,2\n2,{error}\n3,7\n4,8\n")):
        y = read(read_table(path))["y"]
        np.testing.assert_array_equal(y.values, [2, np.nan, 7, 8])
        assert y.gaps[1]


HOURS = [0, 6, 18, 27]


def xlsx(path, from_1904, times=HOURS, code="h:mm"):
    with xlsxwriter.Workbook(path, {"date_1904": from_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["time", "y", "day"])
        for row, hours in enumerate(times, start=1):
            sheet.write(row, 0, hours / 24, book.add_format({"num_format": code}))
            sheet.write(row, 1, row)
            sheet.write_datetime(row, 2, date(2020, 1, row), book.add_format({"num_format": "yyyy-mm-dd"}))


def xls(path, from_1904, times=HOURS, code="h:mm"):
    book = xlwt.Workbook()
    book.dates_1904, sheet = from_1904, book.add_sheet("Data")
    for at, name in enumerate(["time", "y", "day"]):
        sheet.write(0, at, name)
    for row, hours in enumerate(times, start=1):
        sheet.write(row, 0, hours / 24, xlwt.easyxf(num_format_str=code))
        sheet.write(row, 1, row)
        sheet.write(row, 2, date(2020, 1, row), xlwt.easyxf(num_format_str="yyyy-mm-dd"))
    book.save(path)


def xml(path, from_1904):
    def row(*cells):
        data = (f'<Cell><Data ss:Type="{kind}">{value}</Data></Cell>' for kind, value in cells)
        return f"<Row>{''.join(data)}</Row>"

    zero = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31)
    rows = row(*(("String", name) for name in ("time", "y", "day")))
    for at, hours in enumerate(HOURS, start=1):
        time = (zero + timedelta(hours=hours)).isoformat(timespec="milliseconds")
        rows += row(("DateTime", time), ("Number", at), ("DateTime", f"2020-01-0{at}T00:00:00.000"))
    space = '"urn:schemas-microsoft-com:office:spreadsheet"'
    system = '<ExcelWorkbook xmlns="urn:schemas-microsoft-com:office:excel"><Date1904/></ExcelWorkbook>'
    path.write_text(
        f'<?xml version="1.0"?><Workbook xmlns={space} xmlns:ss={space}>{system if from_1904 else ""}'
        f'<Worksheet ss:Name="Data"><Table>{rows}</Table></Worksheet></Workbook>'
    )


@pytest.mark.parametrize("from_1904", [False, True])
@pytest.mark.parametrize(("make", "name"), [(xlsx, "t.xlsx"), (xls, "t.xls"), (xml, "t.xls")])
def test_a_workbooks_times_are_the_same_in_either_calendar_and_run_on_past_midnight(make, name, from_1904, tmp_path):
    make(tmp_path / name, from_1904)
    found = read(read_table(tmp_path / name))
    assert (found["time"].values.tolist(), found["day"].values[0]) == (
        [60 * each for each in HOURS],
        *days("2020-01-01"),
    )


@pytest.mark.parametrize("code", ["h:mm", "[h]:mm"])
@pytest.mark.parametrize(("make", "name"), [(xlsx, "t.xlsx"), (xls, "t.xls")])
def test_the_negative_times_of_a_1904_workbook_keep_their_sign(make, name, code, tmp_path):
    make(tmp_path / name, True, [-2.5, 0, 1.25, -30], code)
    time = read(read_table(tmp_path / name))["time"]
    assert (time.values.tolist(), time.unit) == ([-150, 0, 75, -1800], "min")
