import contextlib
import datetime
import random
import zipfile

import numpy as np
import pytest
import xlsxwriter
from odf import opendocument
from odf import table as odf_table
from odf import text as odf_text

from model import limits
from model.data.columns import parse
from model.data.io.options import ReadOptions
from model.data.io.reading import read_table, read_text
from model.data.io.writing import write_table
from model.data.table import Mark
from model.errors import InputError
from model.progress import Cancelled
from model.text.assumptions import assumptions
from tests.effort import cases
from tests.tables import FLATS, FLATS_ANSWER, flats, trained

BODY = flats("")
WIDE = str.maketrans("0123456789.", "０１２３４５６７８９．")


def comma(value):
    return str(value).replace(".", ",")


SAME_TABLE = {
    "crlf": flats(newline="\r\n"),
    "cr": flats(newline="\r"),
    "cr cr lf": flats(newline="\r\r\n"),
    "blank lines": flats(newline="\n\n"),
    "no last newline": flats().rstrip(),
    "tabs": flats("area\tfloor\tprice", "\t"),
    "semicolons and commas": flats("area;floor;price", ";", cell=comma),
    "the same with no header": flats("", ";", cell=comma),
    "quoted decimal commas": flats(cell=lambda value: f'"{comma(value)}"'),
    "sep line": "sep=|\n" + flats("area|floor|price", "|"),
    "spaces": flats("  area   floor price", "   "),
    "spaces under a title": "Flats sold in the spring of 2026\n" + flats("# area floor price", " "),
    "markdown": "| area | floor | price |\n|---|--:|:-:|\n" + "".join(f"| {a} | {b} | {c} |\n" for a, b, c in FLATS),
    "full width": flats("面积，楼层，价格", "，", cell=lambda value: str(value).translate(WIDE)),
    "mixed commas": flats("面积，楼层,价格").replace("2,810", "2，810").replace(",4,", "，4，"),
    "chinese commas in the header only": flats("面积，楼层，价格"),
    "padded": flats(" area , floor , price ", " , "),
    "padded and quoted": flats(separator=", ", cell=lambda value: f'"{value:,}"'),
    "no header": BODY,
    "spaces and decimal commas": flats("", " ", cell=comma),
    "full-width spaces": flats("面积　楼层　价格", "　"),
    "a long block of comments": "# about, this, file and more\n" * 150 + flats(),
    "comments above spaces": "# one, two, three, four\n" * 30 + flats("# area floor price", "  "),
    "1, 2, 3 as headers": flats("1,2,3"),
    "uneven years as headers": flats("2000,2010,2015"),
    "dates as headers": flats("2024-01-31,2024-02-29,2024-03-31"),
    "numbers kept as text": flats(cell=lambda value: f'="{value}"').replace('="2"', "'2").replace('="9"', "\u200b9"),
    "several summaries": flats("name,area,floor,price", cell=str).replace("\n", "\nflat,")[:-5]
    + "Mean,1,2,3\nSD,1,2,3\n",
    "titles": "Sales, spring 2026\nSource: office\n\n" + flats(),
    "a title and no header": "Sales\n" + BODY,
    "key and value above": "Year,2026\nOffice,North\n" + flats(),
    "group row": "flat,flat,sale\n" + flats(),
    "sparse group row": "flat,,sale\n" + flats(),
    "units row": flats("area,floor,price\nm²,,kEUR"),
    "types row": flats("area,floor,price\nfloat,int,float"),
    "years as headers": flats("2019,2020,2021"),
    "counting as headers": flats("0,1,2"),
    "repeated names": flats("a,a,a"),
    "a blank name": flats(",floor,price"),
    "empty columns": flats(",area,,floor,,price,,", ",,").replace("\n", "\n,"),
    "trailing separators": flats(newline=",\n"),
    "total": flats() + "Total,70,12328.75\n",
    "average and note": flats() + "\n平均,8.75,1541.1\n注：数据来自中介，仅供参考。\n",
    "total with no label": flats() + "713.75,70,12328.75\n",
    "subtotal in the middle": flats().replace("91.75,", "Subtotal,30,4645.25\n91.75,"),
    "row names from R": "area,floor,price\n" + "".join(f'"{n}",{line}\n' for n, line in enumerate(BODY.split(), 1)),
    "a note with a line break": flats("area,floor,price,note").replace("810.5", '810.5,"sunny,\nquiet"'),
    "stray quotes": flats("area,floor,price,note").replace("810.5", '810.5,5" tv').replace("1530.0", '1530.0,9" tv'),
    "a repeated header": flats().replace("91.75,", "area,floor,price\n91.75,"),
    "R's rows with any names": '"area" "floor" "price"\n'
    + "".join(
        f'"{n}" {line}\n' for n, line in zip([7, 2, 30, 11, 5, 90, 3, 8], flats("", " ").splitlines(), strict=True)
    ),
    "the same with commas": '"area","floor","price"\n'
    + "".join(f'"{n}",{line}\n' for n, line in zip([7, 2, 30, 11, 5, 90, 3, 8], BODY.split(), strict=True)),
    "a blank in aligned text": "  area  floor    price\n"
    + "".join(f"{a:>6}{b:>7}{c:>9}\n" for a, b, c in [*FLATS[:3], ("", 5, 999.5), (77.5, "", 999.5), *FLATS[3:]]),
    "a short line that cannot be placed": flats("area floor price", " ").replace("91.75", "5 999.5\n91.75"),
    "comments above no header": "# flats sold\n# in the spring of 2026\n" + flats("", " "),
    "sentences above spaces": "North office\nPrices are checked each month by hand\n" + flats("area floor price", " "),
    "a short title above no header": "North office\n" + flats("", " "),
    "spaces inside a text column": "note,area,floor,price\n"
    + "".join(f"1 2 3 4 5 6 7,{row}\n" for row in BODY.split()),
    "two stray quotes": "note,area,floor,price\n"
    + "".join(f"{note},{row}\n" for note, row in zip(["a", '"rod', "b", 'c 3"', *"defg"], BODY.split(), strict=True)),
    "ditto marks": "town,street,area,floor,price\n"
    + "".join(
        f"{note},{row}\n"
        for note, row in zip(["a,b", '",c', '",d', '","', '",e', "f,g", 'h,"', '",i'], BODY.split(), strict=True)
    ),
    "a line break in a middle column": "area,note,floor,price\n"
    + "".join(f'{a},"x\ny",{b},{c}\n' for a, b, c in FLATS),
    "markers in a last row's unused columns": "a,b,c,d,area,floor,price\n"
    + "".join(f"{'n.d.,' * 4 if at == 7 else '1,1,1,1,'}{row}\n" for at, row in enumerate(BODY.split())),
    "a code for a missing value": flats() + "-999,4,1200\n50,3,-9999\n",
    "footnote marks": flats().replace("810.5", "810.5#").replace("70.0", "70.0 p").replace("1530.0", "1530*"),
    "a Chinese full stop": flats().replace("63.25", "63。25"),
    "an unquoted thousands mark": flats() + "99.5,3,1,700.5\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_file_as_people_save_it_gives_the_clean_files_answer(text, write):
    result = trained(read_table(write(text)))
    assert result.problem.moments.count == len(FLATS)
    np.testing.assert_allclose(result.formula.coefficients, FLATS_ANSWER, rtol=1e-7)


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("utf-8", "面积,楼层,价格"),
        ("utf-8-sig", "面积,楼层,价格"),
        ("utf-16", "面积,楼层,价格"),
        ("utf-16-le", "area,floor,price"),
        ("gbk", "面积,楼层,价格"),
        ("big5", "面積,樓層,價格"),
        ("cp1252", "Größe,Geschoß,Preis €"),
        ("cp1252", "Area (m²),Floor,Price (£)"),
        ("cp1252", "NO2 (µg/m³),Temp (°C),y"),
        ("cp932", "面積,階数,価格の合計"),
        ("cp1251", "Площадь,Этаж,Цена"),
    ],
)
def test_names_survive_each_encoding(encoding, header, write):
    assert read_table(write(flats(header), encoding=encoding)).headers == header.split(",")


def test_a_long_file_is_read_the_same_on_the_fast_path_and_the_slow(write):
    rows = [[str(n), f'say "{n}",\nagain' if n % 7 == 0 else "", f"{n / 8}"] for n in range(150_000)]
    text = "n,note,y\r\n" + "".join('{},"{}",{}\r\n'.format(a, b.replace('"', '""'), c) for a, b, c in rows)
    table = read_table(write(text + "Source: nobody\r\n"))
    assert table.grid().head(len(rows)).rows() == list(map(tuple, rows))
    assert table.marks[-1] == Mark.NOTE


def test_an_encoding_is_noticed_far_into_a_file(write):
    table = read_table(write("x,y,note\n" + "1,2,a\n" * 400_000 + "3,4,朝南，采光很好，靠近地铁\n", encoding="gbk"))
    assert table.cell(400_000, 2) == "朝南，采光很好，靠近地铁"


@pytest.mark.parametrize("last", ["Average", "Max", "Total War"])
def test_a_last_row_that_only_sounds_like_a_total_is_data(last):
    grades = ["Good", "Average", "Poor", "Good", "Poor", "Good", "Poor"] if last == "Average" else list("ABCDEFG")
    text = "name,area,floor,price\n" + "".join(f"{a},{b}\n" for a, b in zip([*grades, last], BODY.split(), strict=True))
    assert not read_text(text).marks.any()


def test_names_with_spaces_are_kept_where_wider_gaps_part_the_columns():
    assert read_text(flats("living area   floor   sale price", "   ")).headers == ["living area", "floor", "sale price"]


def test_a_long_tables_total_is_found_without_a_label():
    rows = [(at % 13, at % 7) for at in range(5000)]
    text = "x,y\n" + "".join(f"{x},{y}\n" for x, y in rows)
    assert not read_text(text).marks.any()
    assert read_text(text + "{},{}\n".format(*map(sum, zip(*rows, strict=True)))).marks[-1] == Mark.TOTAL


def test_small_whole_numbers_are_data_not_a_header_or_a_total():
    for text in ("1,2\n2,4\n3,6\n6,12\n", "1,2,3\n2,5,7\n4,1,9\n5,5,5\n", "0,1\n1,3\n2,5\n"):
        table = read_text(text)
        assert (table.height, table.marks.any()) == (text.count("\n"), False)


def test_what_was_assumed_is_said_and_can_be_overruled(write):
    path = write("成交记录\n2026年春\n" + flats("面积;楼层;价格", ";", cell=comma) + "合计;70;1\n", encoding="gbk")
    said = ["GBK", "semicolons", "decimal commas", "2 title lines skipped", "1 row out (total or average)"]
    assert assumptions(parse(read_table(path)), None) == said
    assert read_table(path, ReadOptions(header_row=4)).headers == ["48,5", "2", "810,5"]
    assert read_table(path, ReadOptions(header_row=0)).cell(0, 0) == "面积"
    assert read_table(path, ReadOptions(encoding="latin-1")).headers[0] != "面积"
    assert assumptions(parse(read_text(flats())), None) == []


def test_a_workbook_keeps_every_digit_and_offers_its_sheets(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Read me").write(0, 0, "The data is on the next sheet.")
        sheet = book.add_worksheet("数据")
        sheet.write_row(0, 0, ["code", "x", "day", "y"])
        for row, x in enumerate([5.55e-13, 1 / 3, 2.0], start=1):
            sheet.write_row(row, 0, ["007", x, None, row])
            sheet.write_datetime(row, 2, datetime.date(2024, 1, row), book.add_format({"num_format": "d/m/yy"}))
    table = read_table(path)
    assert (table.dialect.sheet, table.dialect.sheets) == ("数据", ("Read me", "数据"))
    assert table.grid().row(0) == ("007", "5.55e-13", "2024-01-01", "1")
    assert float(table.cell(1, 1)) == 1 / 3
    assert read_table(path, ReadOptions(sheet="1")).headers == ["The data is on the next sheet."]
    with pytest.raises(InputError, match="Read me, 数据"):
        read_table(path, ReadOptions(sheet="other"))


def test_an_ods_file_opens(tmp_path):
    document, sheet = opendocument.OpenDocumentSpreadsheet(), odf_table.Table(name="flats")
    for cells in [("area", "floor", "price"), *FLATS]:
        row = odf_table.TableRow(parent=sheet)
        for cell in cells:
            kind = {"valuetype": "string"} if isinstance(cell, str) else {"valuetype": "float", "value": cell}
            odf_text.P(parent=odf_table.TableCell(parent=row, **kind), text=str(cell))
    document.spreadsheet.addElement(sheet)
    document.save(str(tmp_path / "flats.ods"))
    np.testing.assert_allclose(
        trained(read_table(tmp_path / "flats.ods")).formula.coefficients, FLATS_ANSWER, rtol=1e-7
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b"PK\x03\x04broken", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (b'x,y\n1,2\n3,"a, b\nc\n', "never closed"),
        (b"x,y\n1,1,100\n2,1,200\n3,1,300\n4,900\n5,950\n6,990\n7,999\n", "in quotes"),
        (b"x,y\n55,5,920,5\n61,2,1105,0\n72,0,1219,2\n", "more cells than the header"),
        (b"1," * 20_000, "columns"),
    ],
)
def test_what_is_no_table_is_refused_with_the_cause(content, cause, write):
    with pytest.raises(InputError, match=f"table.csv cannot be opened.*{cause}"):
        read_table(write(content))


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    for path in (tmp_path / "none.csv", tmp_path):
        with pytest.raises(InputError, match="cannot be opened"):
            read_table(path)


def test_input_past_the_limits_is_refused(tmp_path, write, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1)
        sheet.write(1_000_000, 16_000, 1)
    with pytest.raises(InputError, match="100,000,000 cells"):
        read_table(tmp_path / "far.xlsx")
    monkeypatch.setattr(limits, "FILE_BYTES", 1_000_000)
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/a.xml", bytes(2_000_000))
    for path in (tmp_path / "bomb.xlsx", write("1,2\n" * 300_000)):
        with pytest.raises(InputError, match="limit is 1 MB"):
            read_table(path)


def test_reading_can_be_cancelled(write):
    def cancel(_fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_table(write(flats()), progress=cancel)


def test_damaged_files_give_only_tables_or_refusals(write, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "seed.xlsx") as book:
        book.add_worksheet().write_row(0, 0, [1, 2, "a"])
    seeds = [text.encode() for text in SAME_TABLE.values()] + [(tmp_path / "seed.xlsx").read_bytes()]
    bits = [
        b'"',
        b"\n",
        b"\r",
        b",",
        b";",
        b"\t",
        b"\0",
        b"\xff",
        b"|",
        b"1e999",
        b"-",
        "万".encode(),
        b"1/2/03",
        b"'=",
    ]
    generator, fitted = random.Random(1), 0
    for _ in range(cases(400)):
        data = bytearray(generator.choice(seeds))
        for _ in range(generator.randint(1, 8)):
            at = generator.randrange(len(data) + 1)
            data[at : at + generator.choice([0, 0, 1, 5, 60])] = generator.choice(bits) * generator.choice([0, 1, 1, 3])
        with contextlib.suppress(InputError):
            assert np.isfinite(trained(read_table(write(bytes(data))), epochs=3).formula.coefficients).all()
            fitted += 1
    assert fitted > cases(100)


@pytest.mark.parametrize(("encoding", "unit"), [("cp1252", "£"), ("cp1252", "°C"), ("gbk", "万"), ("big5", "萬元")])
def test_a_unit_that_is_a_files_only_sign_of_its_encoding_survives(encoding, unit, write):
    text = "x,y\n" + "".join(f"{at},{at * 37}{unit}\n" for at in range(60))
    assert read_table(write(text, encoding=encoding)).cell(1, 1) == f"37{unit}"


def test_stray_quotes_far_into_a_long_file_swallow_no_rows(write):
    rows = [f"item,{at},{at % 7}" for at in range(9000)]
    rows[5000], rows[5003] = '"rod,1,2', 'tube 3",3,4'
    assert read_table(write("name,x,y\n" + "\n".join(rows))).height == 9000


def test_rs_header_stays_one_short_through_a_save(write):
    text = "a y\nMazda 1 2\nVolvo 2 5\nFiat 3 7\n"
    write_table(read_table(path := write(text)), path)
    assert path.read_text("utf-8-sig") == text


def test_a_name_in_either_row_of_a_two_row_header_reaches_its_column():
    assert read_text(flats("size,,price\narea,floor,")).headers == ["area", "floor", "price"]
    assert read_text(flats("area,where,price\n,floor,")).headers[::2] == ["area", "price"]


def test_rs_quoted_row_names_are_no_feature_in_any_order_and_after_a_save(write):
    path = write('"","x","y"\n"7",1,3\n"3",2,5\n"19",3,8\n"1",4,9\n')
    for _ in range(2):
        assert [field.name for field in parse(read_table(path)).features] == ["x"]
        write_table(read_table(path), path)


FRACTIONS = ["41.5,12.5,77.1,30.2", "18.2,64.9,25.3,81.7", "73.4,38.6,52.8,9.9", "29.7,85.1,14.6,58.3"] * 2
WHOLE = ["41,12,77,30", "18,64,25,81", "73,38,52,9", "29,85,14,58", "6,47,68,22", "55,3,33,71"]


def cut_to(width, lines):
    return [line.split(",")[:width] for line in lines]


@pytest.mark.parametrize("odd", ["NA", "?", "-", "", "1O.5", "12..3", "<5", "ND", "missing"])
@pytest.mark.parametrize("lines", [FRACTIONS, WHOLE])
def test_one_odd_cell_does_not_cost_a_table_its_first_row(odd, lines):
    for width, at in [(2, 0), (2, 1), (3, 0), (3, 1), (4, 0), (4, 3)]:
        rows = cut_to(width, lines)
        rows[0][at] = odd
        table = read_text("\n".join(map(",".join, rows)))
        assert (table.dialect.has_header, table.height) == (False, len(lines)), rows[0]


@pytest.mark.parametrize(
    "text",
    [
        *(f"cat,{odd}\ndog,12.5\ncat,9.1\ndog,14.2\ncat,8.8\n" for odd in ("NA", "?", "", "1O.5")),
        *(f"{odd}\n12.5\n9.1\n14.2\n8.8\n" for odd in ("NA", "?", "1O.5")),
        "2024-01-01,closed\n2024-01-02,31\n2024-01-03,28\n2024-01-04,35\n2024-01-05,30\n",
        "1;2,7;err\n2;3,1;7,7\n3;2,2;8,4\n4;4,6;9,3\n5;3,9;6,1\n",
    ],
)
def test_nor_does_it_beside_words_or_dates_or_in_a_lone_column(text):
    table = read_text(text)
    assert (table.dialect.has_header, table.height) == (False, 5)


@pytest.mark.parametrize(
    "header",
    [
        *("dose,1,2,3", "name,2019,2020", "dose,10,20,50", "dose,0.5,1,2", "week,12,24,36", "day,7,14,28"),
        *("dose,40,20,10", "dose,10,10,20", "x,1", "year,2019", "1,2,3,total", "nm,260,280,340", "dose,13mg,27mg"),
        *("0,1,2,>2", "age,17,18", "O2,5", "0,1,2,target", "0,y"),
    ],
)
@pytest.mark.parametrize("lines", [FRACTIONS, WHOLE])
def test_numbers_that_name_columns_beside_one_word_are_still_a_header(header, lines):
    rows = cut_to(header.count(",") + 1, lines)
    table = read_text("\n".join([header, *map(",".join, rows)]))
    assert (table.headers, table.height) == (header.split(","), len(lines))
