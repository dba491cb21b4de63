from dataclasses import replace

import numpy as np
import pytest

from model.data.columns import parse
from model.data.dataset import make_dataset
from model.data.edits import set_kinds, set_roles
from model.data.io.options import ReadOptions
from model.data.io.reading import read_table, read_text
from model.data.parse.units import split_headers
from model.data.questions import AmbiguousFormatError
from model.data.split import deal
from model.data.table import Kind, Role, Table, ValueFormat
from model.errors import InputError
from model.text.assumptions import assumptions
from model.text.summary import summarise
from tests.tables import trained

NAN = float("nan")


def field(cells, header="x"):
    return parse(Table.of([header], [[cell] for cell in cells])).fields[0]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["1,5", "1.234,5", "7"], [1.5, 1234.5, 7], ""),
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567], ""),
        (["1.234.567", "1.234", "12"], [1234567, 1234, 12], ""),
        (["1 234,5", "1\u00a0000", "2'500"], [1234.5, 1000, 2500], ""),
        ([" $32,370.00 ", " $(4,533.75)", " $-   ", "-$3", "($2)"], [32370, -4533.75, 0, -3, -2], "$"),
        (["−3", "－４．５", "+2", "7-", "1e3"], [-3, -4.5, 2, -7, 1000], ""),
        (["12%", "5.5 %", "-3％"], [12, 5.5, -3], "%"),
        (["132", "89㎡", "77", "95㎡", "60"], [132, 89, 77, 95, 60], "㎡"),
        (["76.76平米", "80㎡", "45平方米"], [76.76, 80, 45], "㎡"),
        (["共247次带看", "共3次带看"], [247, 3], "次带看"),
        (["USD 5", "USD 7.5"], [5, 7.5], "USD"),
        (["335万", "420万", "1.2亿"], [335, 420, 12000], "万"),
        (["2 kg", "3 kg", "500 g"], [2, 3, 0.5], "kg"),
        (["1.2万", "3万", "8000"], [1.2, 3, 0.8], "万"),
        (["335万", "420万", "340"], [335, 420, NAN], "万"),
        (["$1.5M", "$2M", "$800K"], [1.5, 2, 0.8], "$M"),
        (["900", "2.5K", "40K", "310K"], [0.9, 2.5, 40, 310], "K"),
        (["900", "2.5K", "40K", "1.2T"], [0.9, 2.5, 40, 1.2e9], "K"),
        (["1.2T", "500 kg", "700 kg"], [1200, 500, 700], "kg"),
        (["5.2 p", "143.9#", "7", "8*", "9 (e)", "3"], [5.2, 143.9, 7, 8, 9, 3], ""),
        (["0:25:00", "1:20:00", "52:30", "26:00:06.0"], [25, 80, 52.5, 1560.1], "min"),
        (["12pcs", "14pcs", "12pcs", "14pcs"], [12, 14, 12, 14], "pcs"),
        (["3.1", "-999", "5.2", "-9999", "8.7"], [3.1, NAN, 5.2, NAN, 8.7], ""),
        (["34", "999", "51", "999", "28"], [34, NAN, 51, NAN, 28], ""),
        (["-999", "-1500", "300", "-20"], [-999, -1500, 300, -20], ""),
        (["-999", "-600", "300", "1200"], [-999, -600, 300, 1200], ""),
        (["19", "25", "999", "31"], [19, 25, 999, 31], ""),
        (["1 year", "2 years", "3 years"], [1, 2, 3], "years"),
        (["1", "", "?", "N/A", "NaN", "inf", "#DIV/0!", "2"], [1, *[NAN] * 6, 2], ""),
        (["1", "2", "3", "abc", "<5"], [1, 2, 3, NAN, NAN], ""),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, values, unit):
    read = field(cells)
    np.testing.assert_allclose(read.contents.values, values)
    assert (read.contents.kind, read.unit) == (Kind.NUMBER, unit)


@pytest.mark.parametrize(
    "cells",
    [
        ["Q1", "Q2", "Q3"],
        ["3室2厅", "2室1厅", "1室1厅"],
        ["1班", "2班", "3班"],
        ["Room 1", "Room 2", "Room 9"],
        ["1Fam"] * 5 + ["Duplex", "Twnhs"],
        ["1Story", "2Story"] * 3,
        ["1#", "2#", "3#"],
    ],
)
def test_labels_with_digits_are_not_numbers(cells):
    assert field(cells).contents.kind is not Kind.NUMBER


def test_bad_cells_are_told_from_gaps():
    assert field(["1", "", "oops", "4", "5"]).contents.bad.tolist() == [2]


def test_units_that_cannot_be_converted_are_never_mixed():
    with pytest.raises(InputError, match=r"price mixes units.*\$, €"):
        make_dataset(parse(read_text("x,price\n1,$5\n2,€6\n3,$7\n4,€9\n")))


def test_a_marker_that_the_user_names_is_a_gap_however_it_is_written(write):
    table = read_table(
        write("x;y\n1,5;-200\n2,5;-200,0\n3;7\n4;9\n"), ReadOptions(value_format=ValueFormat(gaps=("−200",)))
    )
    assert make_dataset(parse(table)).training.tolist() == [2, 3]


@pytest.mark.parametrize(("text", "decimal"), [("x\ty\n1,250\t3\n2,500\t4\n", 1.25), ("x;y\n1.250;3\n2.500;4\n", 1.25)])
def test_two_equally_likely_readings_become_a_question(text, decimal, write):
    with pytest.raises(AmbiguousFormatError, match=r"x: in 1.250") as asked:
        make_dataset(parse(read_text(text)))
    answers = [read_table(write(text), ReadOptions(value_format=answer)) for answer in asked.value.answers.values()]
    assert [make_dataset(parse(table)).sources.values[0][0] for table in answers] == [decimal, 1250]


def test_other_columns_settle_an_ambiguous_one():
    assert parse(read_text("x;y\n1.250;3,5\n2.500;4,25\n")).fields[0].contents.values[0] == 1250


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-28", "2024-03-01"],
        ["2024/2/28", "2024/3/1"],
        ["2024年2月28日", "2024年3月1日"],
        ["28/02/2024", "01/03/2024"],
        ["2/28/24", "3/1/24"],
        ["20240228", "20240301"],
        ["45350", "45352"],
        ["28.02.2024", "01.03.2024"],
        ["Feb 28, 2024", "March 1, 2024"],
        ["28-Feb-24", "1-MAR-24"],
        ["2024-02-28T00:00:00", "2024-03-01 12:00 AM"],
    ],
)
def test_dates_in_any_spelling_are_days_since_the_first(cells):
    table = Table.of(["Date", "y"], [[cell, str(at)] for at, cell in enumerate(cells)])
    dataset = make_dataset(parse(set_roles(table, {0: Role.FEATURE})))
    assert (dataset.features[0].name, dataset.x(slice(None))[:, 0].tolist()) == ("days(Date since 2024-02-28)", [0, 2])


def test_an_ambiguous_date_is_asked_about_only_when_it_is_used():
    table = read_text("day,x,y\n1/2/2024,1,1\n3/4/2024,2,5\n")
    assert len(make_dataset(parse(table)).features) == 1
    with pytest.raises(AmbiguousFormatError, match="day or the month"):
        make_dataset(parse(set_roles(table, {0: Role.FEATURE})))


def test_categories_ignore_case_and_spacing_and_none_is_one_of_them():
    contents = field(["Low", "ｌow. ", "None", "HIGH", "Low", "", "None", "HIGH"]).contents
    assert contents.levels == ("HIGH", "Low", "None")
    np.testing.assert_array_equal(contents.values, [1, 1, 2, 0, 1, NAN, 2, 0])


@pytest.mark.parametrize("header", ["编号", "序号", "ID", "No.", "#", "index", "", "customer_id"])
def test_a_header_that_marks_a_row_number_is_ignored_with_the_reason(header):
    first = parse(read_text(f"{header},x,y\n1,5,2\n2,3,9\n3,8,4\n")).fields[0]
    assert (first.role, first.why_ignored) == (Role.IGNORED, "row number")


def test_default_roles():
    parsed = parse(read_text("week,index,name,y,note\n1,1.5,ann,2,\n2,1.7,bo,9,\n3,1.6,cy,4,\n"))
    assert [field.why_ignored or field.role for field in parsed.fields] == [
        "feature",
        "feature",
        "free text",
        "target",
        "empty",
    ]


def test_names_and_units_are_split_only_where_there_is_a_unit():
    headers = ["面积 x₁/㎡", "房价 y/万元", "m (kg)", "speed/km/h", "Y/P", "CO(GT)", "Score (final)"]
    expected = [("面积", "㎡"), ("房价", "万元"), ("m", "kg"), ("speed", "km/h")] + [(h, "") for h in headers[4:]]
    assert split_headers(headers) == expected


def test_a_summary_has_gaps_range_mean_and_a_histogram():
    parsed = parse(read_text("x,y\n1,1\n,2\n4,3\n10,4\nTotal,10\n"))
    summary = summarise(parsed, parsed.fields[0])
    assert (summary.text, sum(summary.histogram)) == ("1 to 10 · mean 5 · gaps: 1", 3)


def test_categories_and_scaling_come_from_the_training_rows_alone():
    rows = [[kind, str(at)] for at, kind in enumerate("ab" * 10)]

    def split_dataset():
        parsed = parse(set_roles(Table.of(["kind", "y"], rows), {0: Role.FEATURE}))
        return make_dataset(parsed, split=deal(parsed, 0.2, seed=0))

    held_out = split_dataset().held_out
    rows[held_out[0]][0] = "rare"
    dataset = split_dataset()
    assert (dataset.variables[0].levels, dataset.unseen.tolist()) == (("a", "b"), [held_out[0]])
    assert len(dataset.training) + len(dataset.held_out) == 19


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x,y\n" + '"1,037",1\n' * 200 + '"1,22",1\n', [*[1037] * 200, NAN]),
        ('x,y\n"1,037",1.5\n"2,500",2.5\n"1,22",1.5\n', [1037, 2500, NAN]),
        ('x,y\n1.250,1.5\n2.500,2.5\n"1,3",1.5\n', [1.25, 2.5, 1.3]),
        ("x;y\n1,250;1,5\n2,500;2,5\n5.1;1,5\n", [1.25, 2.5, 5.1]),
        ("x;y\n1.125;1,5\n3.5;2,5\n2,5;1,5\n4,5;3,5\n6,5;3,5\n", [NAN, NAN, 2.5, 4.5, 6.5]),
        ("x,y\n1.125,1\n2.375,2\n3.5,4\n", [1.125, 2.375, 3.5]),
    ],
)
def test_one_odd_cell_never_rescales_its_column(text, values):
    np.testing.assert_array_equal(parse(read_text(text)).fields[0].contents.values, values)


def test_one_odd_cell_among_few_with_nothing_else_to_go_by_is_asked_about():
    with pytest.raises(AmbiguousFormatError, match="in 1,250"):
        make_dataset(parse(read_text('x,y\n"1,25",1\n"1,250",2\n"2,500",4\n"3,750",5\n')))


def test_a_code_that_is_read_as_a_gap_is_stated_and_can_be_kept():
    table = read_text("x,y\n1,3\n2,-999\n3,7\n4,9\n")
    assert assumptions(parse(table), None) == ["−999 read as a gap"]
    kept = replace(table, value_format=ValueFormat(keep_codes=True))
    assert parse(kept).fields[1].contents.values[1] == -999


@pytest.mark.parametrize(
    ("others", "is_a_level"), [(["EU", "AS"], True), (["Gd", "TA"], False), (["YES", "NO"], False)]
)
def test_na_is_a_category_only_beside_codes_like_it(others, is_a_level):
    contents = field([*others, "NA"] * 3).contents
    assert ("NA" in contents.levels, contents.count) == (is_a_level, 9 if is_a_level else 6)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Month", ["202207", "202210", "202301"]),
        ("月份", ["2022.07", "2022.1", "2023.01"]),
        ("x", ["Jul-22", "Oct-22", "Jan-23"]),
        ("x", ["2022Q3", "2022-Q4", "Q1 2023"]),
        ("x", ["2022年第三季度", "2022年4季度", "2023年第一季度"]),
        ("x", ["2022M07", "2022M10", "2023M01"]),
    ],
)
def test_months_and_quarters_are_dates_and_train_at_once_beside_one_series(header, cells):
    table = Table.of([header, "y"], [[cell, str(at)] for at, cell in enumerate(cells)])
    dataset = make_dataset(parse(table))
    assert (dataset.features[0].name, dataset.x(slice(None))[:, 0].tolist()) == (
        f"days({header} since 2022-07-01)",
        [0, 92, 184],
    )


@pytest.mark.parametrize(("header", "cells"), [("price", ["202207", "202210"]), ("x", ["Jan-22", "Jan-23", "Jan-24"])])
def test_what_only_looks_like_months_is_no_date(header, cells):
    assert field(cells, header).contents.kind is not Kind.DATE


def test_the_time_of_day_beside_a_date_is_no_feature():
    parsed = parse(read_text("day,time,x,y\n2024-01-01,8:30,1,2\n2024-01-02,17:45,3,5\n"))
    assert [field.name for field in parsed.features] == ["x"]


@pytest.mark.parametrize(("numbers", "counts"), [([2, 7, 3, 9], False), ([2, 3, 7, 9], True), ([2, 0, 3, 1], True)])
def test_a_nameless_column_is_a_row_number_only_if_it_counts(numbers, counts):
    text = ",x,y\n" + "".join(f"{number},{at * at},{at}\n" for at, number in enumerate(numbers))
    assert (parse(read_text(text)).fields[0].role is Role.IGNORED) == counts


def test_a_column_that_is_dropped_from_the_fit_takes_no_rows_with_it():
    result = trained("k,x,twice,y\n1,1,2,3\n,2,4,5\n1,3,,8\n1,4,8,9\n1,6,12,14\n1,7,14,15\n")
    assert (result.problem.moments.count, len(result.problem.dropped_features)) == (6, 2)


def test_the_user_can_make_a_column_a_number_a_category_or_a_date():
    rows = [[f"district {at % 200}", str(at % 11), f"{at % 2 + 1}Story", str(2000 + at % 9)] for at in range(260)]
    table = Table.of(["district", "rooms", "style", "year"], rows)
    kinds = {0: Kind.CATEGORY, 1: Kind.CATEGORY, 2: Kind.NUMBER, 3: Kind.DATE}
    district, rooms, style, year = (field.contents for field in parse(set_kinds(table, kinds)).fields)
    assert (len(district.levels), rooms.levels[-2:]) == (200, ("9", "10"))
    assert (style.values[:2].tolist(), np.diff(year.values[:2])) == ([1, 2], 366)


def test_a_lone_code_under_positive_values_is_a_gap_and_a_numbered_footnote_is_ignored():
    (field,) = parse(Table.of(["rain"], [["1040"], ["1160[1]"], ["-99"], ["1940"], ["1380"]])).fields
    np.testing.assert_array_equal(field.contents.values, [1040, 1160, np.nan, 1940, 1380])
