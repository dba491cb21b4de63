"""Workbooks with their looks, and the files of other programs."""

import datetime
import sys

import numpy as np
import polars as pl
import pyreadstat
import pytest
import xlsxwriter
import xlwt
from odf import opendocument
from odf import table as odf_table
from odf import text as odf_text

from model import limits
from model.data.columns import parse
from model.data.io.reading import read_table
from model.data.io.writing import write_table
from model.data.table import Table, ValueFormat
from model.errors import InputError
from model.results.predicted_table import predict_file
from tests.tables import FLATS, FLATS_ANSWER, trained

ROWS = [("10", "4", "2", "5%"), ("10", "1", "7", "7.25%"), ("20", "6", "3", "110%"), ("20", "2", "9", "29%")]
# top, left, rows, columns, value. The rates are shown as percentages.
CELLS = [
    *[(0, 0, 2, 1, "剂量"), (0, 1, 1, 2, "距离"), (0, 3, 2, 1, "rate"), (1, 1, 1, 1, "bus"), (1, 2, 1, 1, "school")],
    *[(2, 0, 2, 1, 10), (4, 0, 2, 1, 20)],
    *((2 + at, 1 + side, 1, 1, int(row[1 + side])) for at, row in enumerate(ROWS) for side in (0, 1)),
    *((2 + at, 3, 1, 1, rate) for at, rate in enumerate([0.05, 0.0725, 1.1, 0.29])),
]


def xlsx(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_chartsheet().set_chart(chart := book.add_chart({"type": "line"}))
        sheet, percent = book.add_worksheet("Data"), book.add_format({"num_format": "0.0%"})
        chart.add_series({"values": "=Data!B3:B6"})
        for top, left, rows, columns, value in CELLS:
            if rows * columns > 1:
                sheet.merge_range(top, left, top + rows - 1, left + columns - 1, value)
            else:
                sheet.write(top, left, value, percent if left == 3 else None)


def xls(path):
    sheet = (book := xlwt.Workbook()).add_sheet("Data")
    for top, left, rows, columns, value in CELLS:
        style = xlwt.easyxf(num_format_str="0%" if isinstance(value, float) else '0"%"')
        sheet.write_merge(top, top + rows - 1, left, left + columns - 1, value, style)
    book.save(path)


def ods(path):
    document, sheet = opendocument.OpenDocumentSpreadsheet(), odf_table.Table(name="Data")
    cells = {(top, left): rest for top, left, *rest in CELLS}
    for top in range(6):
        row = odf_table.TableRow(parent=sheet)
        for left in range(4):
            if (top, left) not in cells:
                odf_table.CoveredTableCell(parent=row)
                continue
            rows, columns, value = cells[top, left]
            kind = {"valuetype": "percentage" if left == 3 else "float", "value": value}
            kind = {"valuetype": "string"} if isinstance(value, str) else kind
            cell = odf_table.TableCell(parent=row, numberrowsspanned=rows, numbercolumnsspanned=columns, **kind)
            odf_text.P(parent=cell, text=str(value))
    document.spreadsheet.addElement(sheet)
    document.save(str(path))


def html(path):
    def cell(_top, left, rows, columns, value):
        return f"<td rowspan={rows} colspan='{columns}'><b>{f'{value * 100:g}%' if isinstance(value, float) else value}"

    rows = (
        "".join(cell(*each) for each in sorted(CELLS, key=lambda each: each[:2]) if each[0] == top) for top in range(6)
    )
    path.write_text("<html><meta charset=gbk><table><tr>" + "\n<tr>".join(rows) + "</table></html>", "gbk")


def xml(path):
    def cell(_top, left, rows, columns, value):
        kind, style = ("String", "") if isinstance(value, str) else ("Number", "p" if left == 3 else "")
        place = f'ss:Index="{left + 1}" ss:MergeDown="{rows - 1}" ss:MergeAcross="{columns - 1}" ss:StyleID="{style}"'
        return f'<Cell {place}><Data ss:Type="{kind}">{value}</Data></Cell>'

    rows = (
        "".join(cell(*each) for each in sorted(CELLS, key=lambda each: each[:2]) if each[0] == top) for top in range(6)
    )
    space = '"urn:schemas-microsoft-com:office:spreadsheet"'
    path.write_text(
        f'<?xml version="1.0"?><Workbook xmlns={space} xmlns:ss={space}>'
        '<Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>'
        f'<Worksheet ss:Name="Data"><Table><Row>{"</Row><Row>".join(rows)}</Row></Table></Worksheet></Workbook>',
        "utf-8",
    )


WORKBOOKS = [(xlsx, "t.xlsx"), (xls, "t.xls"), (ods, "t.ods"), (html, "t.xls"), (xml, "t.xls")]


@pytest.mark.parametrize(("make", "name"), WORKBOOKS)
def test_merged_cells_and_percentages_are_read_as_they_are_shown(make, name, tmp_path):
    make(tmp_path / name)
    table = read_table(tmp_path / name)
    assert (table.headers, table.grid().rows()) == (["剂量", "bus", "school", "rate"], ROWS)
    assert len(table.dialect.sheets) == 1


def test_names_that_repeat_under_merged_groups_are_told_apart(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:B1", "Men")
        sheet.merge_range("C1:D1", "Women")
        for at, row in enumerate([["age", "pay"] * 2, [1, 2, 3, 4], [5, 6, 7, 9], [2, 2, 8, 1]], start=1):
            sheet.write_row(at, 0, row)
    assert read_table(tmp_path / "t.xlsx").headers == ["Men age", "Men pay", "Women age", "Women pay"]


def test_a_workbooks_percentages_predict_as_a_text_files_do(tmp_path):
    xlsx(tmp_path / "t.xlsx")
    predicted = predict_file(trained("rate,y\n1%,3\n2%,5\n"), tmp_path / "t.xlsx", ValueFormat())
    assert float(predicted.table.cell(0, 4)) == pytest.approx(11)


def test_times_in_a_workbook_are_durations(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["km", "time", "total"])
        for row, minutes in enumerate([25, 80, 190], start=1):
            sheet.write(row, 0, row)
            sheet.write(row, 1, minutes / 1440, book.add_format({"num_format": "h:mm:ss"}))
            sheet.write(row, 2, minutes / 144, book.add_format({"num_format": "[h]:mm:ss"}))
    fields = parse(read_table(tmp_path / "t.xlsx")).fields
    np.testing.assert_allclose([field.contents.values for field in fields[1:]], [[25, 80, 190], [250, 800, 1900]])


FRAME = pl.DataFrame(FLATS, ["area", "floor", "price"], orient="row").with_columns(
    side=pl.Series([1, 2] * 4), sold=pl.Series([datetime.date(2024, 1, day) for day in range(1, 9)])
)
ARFF = (
    "% flats\n@RELATION flats\n@attribute area real\n@attribute floor integer\n@attribute price numeric\n"
    "@attribute side {north, 'far south'}\n@attribute sold date yyyy-MM-dd\n@data\n"
    + "".join(
        f"{a},{b},{c:.10g},{'north' if side == 1 else repr('far south')},{day}\n" for a, b, c, side, day in FRAME.rows()
    )
    + "?,3,5,?,?\n"
)


def data_set(path):
    labels = {"side": {1: "north", 2: "far south"}, "floor": {1: "ground"}}
    if path.suffix == ".arff":
        path.write_text(ARFF)
    else:
        save = pyreadstat.write_sav if path.suffix == ".sav" else pyreadstat.write_dta
        save(FRAME, str(path), variable_value_labels=labels)
    return path


@pytest.mark.parametrize("name", ["t.sav", "t.dta", "t.arff"])
def test_a_statistics_packages_file_opens_with_its_names_labels_and_dates(name, tmp_path):
    table = read_table(data_set(tmp_path / name))
    assert (table.headers, table.grid().row(1)[1:]) == (FRAME.columns, ("9", "1120", "far south", "2024-01-02"))
    np.testing.assert_allclose(trained(table).formula.coefficients, FLATS_ANSWER, rtol=1e-7)


@pytest.mark.parametrize("name", ["t.sav", "t.dta", "t.arff"])
def test_such_a_file_is_never_overwritten_and_has_the_same_limits_and_refusals(name, tmp_path, monkeypatch):
    path = data_set(tmp_path / name)
    with pytest.raises(InputError, match="never overwritten"):
        write_table(Table.of(["a"], [["1"]]), path)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "CELLS", 20)
        with pytest.raises(InputError, match="more than 20 cells"):
            read_table(path)
    path.write_bytes(path.read_bytes()[:90])
    with pytest.raises(InputError, match=r"cannot be opened\. It is damaged"):
        read_table(path)


def test_a_page_that_claims_more_cells_than_the_limit_is_refused(write):
    with pytest.raises(InputError, match="columns"):
        read_table(write("<table><tr><td colspan=999999999>1</td></tr></table>", "t.xls"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's build of the reader is known to crash on it")
def test_a_file_that_crashes_its_reader_is_refused(tmp_path):
    path = data_set(tmp_path / "t.sav")
    labelled_variable = b"\x04\0\0\0\x01\0\0\0\x04\0\0\0\x07"
    assert labelled_variable in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(labelled_variable, b"\x04\0\0\0\x01\0\0\0\x04\xf1\0\0\x07"))
    with pytest.raises(InputError, match="It is damaged"):
        read_table(path)


def test_times_in_an_ods_file_are_durations(tmp_path):
    document, sheet = opendocument.OpenDocumentSpreadsheet(), odf_table.Table(name="Data")
    for km, time in enumerate(["PT00H25M30S", "PT01H20M00S", "PT31H40M00S"]):
        row = odf_table.TableRow(parent=sheet)
        odf_table.TableCell(parent=row, valuetype="float", value=km)
        odf_table.TableCell(parent=row, valuetype="time", timevalue=time)
    document.spreadsheet.addElement(sheet)
    document.save(str(tmp_path / "t.ods"))
    assert parse(read_table(tmp_path / "t.ods")).fields[1].contents.values.tolist() == [25.5, 80, 1900]


def test_arff_may_have_quotes_escapes_and_sparse_rows(write):
    head = "@relation r\n@attribute 'a, b' numeric\n@attribute c{p,q}\n@attribute d string\n@DATA\n"
    table = read_table(write(head + "1.5, q, 'it\\'s, \"so\"'\n% note\n{0 2, 2 'x y'}\n{1 q}\n?,p,'?'\n", "t.arff"))
    assert table.headers == ["a, b", "c", "d"]
    assert table.grid().rows() == [("1.5", "q", 'it\'s, "so"'), ("2", "p", "x y"), ("0", "q", "0"), ("", "p", "?")]
    for line in ("1,p", "{3 1}", "{a}"):
        with pytest.raises(InputError, match="damaged"):
            read_table(write(head + line, "t.arff"))
