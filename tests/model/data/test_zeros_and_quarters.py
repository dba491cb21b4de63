import numpy as np
import pytest

from model.data.columns import parse
from model.data.table import Kind, Table


def parse_column(header, cells):
    return parse(Table.of([header, "y"], [[cell, str(index * index)] for index, cell in enumerate(cells)])).fields[0]


@pytest.mark.parametrize(
    ("cells", "unit", "expected"),
    [
        ("0|0|10 nM|100 nM|300 nM|1 µM|10 µM", "nM", [0, 0, 10, 100, 300, 1000, 10_000]),
        ("0|0|0|0.0|5 mg|20 mg|1 g", "mg", [0, 0, 0, 0, 5, 20, 1000]),
        ("0|0|0|0|0|0|0|0|0|3 mm|12 mm", "mm", [0] * 9 + [3, 12]),
        ("0|30 s|45 s|50 s|2 min", "s", [0, 30, 45, 50, 120]),
        ("0|7|10 nM|100 nM|300 nM|1 µM|10 µM", "nM", [0, np.nan, 10, 100, 300, 1000, 10_000]),
        ("0|0|0|5%|10%", "", [0, 0, 0, 0.05, 0.1]),
    ],
)
def test_plain_zero_is_zero_in_any_unit(cells, unit, expected):
    field = parse_column("dose", cells.split("|"))
    assert field.unit == unit
    np.testing.assert_allclose(field.contents.values, expected)


@pytest.mark.parametrize("header", ["Quarter", "x"])
@pytest.mark.parametrize(
    "template",
    [
        "Q{q}_{yy}",
        "Q{q}.{yy}",
        "q{q}:{yy}",
        "{yy}_Q{q}",
        "{yy}:Q{q}",
        "FY{yy} Q{q}",
        "Q{q} FY{yy}",
        "Qtr {q} '{yy}",
        "{q}Q_{yy}",
        "Q{q}_19{yy}",
        "19{yy}年Q{q}",
        "{yy}年第{q}季度",
    ],
)
def test_quarters_are_dates_in_any_spelling(header, template):
    quarters = [(year, quarter) for year in (86, 87) for quarter in (1, 2, 3, 4)]
    field = parse_column(header, [template.format(yy=year, q=quarter) for year, quarter in quarters])
    expected = [np.datetime64(f"19{year}-{3 * quarter - 2:02}-01").astype(float) for year, quarter in quarters]
    assert field.contents.kind is Kind.DATE
    np.testing.assert_array_equal(field.contents.values, expected)


def test_month_names_may_be_joined_to_the_year_by_an_underscore():
    values = parse_column("x", ["Nov_86", "Dec_86", "Jan_87"]).contents.values
    np.testing.assert_array_equal(values, np.array(["1986-11-01", "1986-12-01", "1987-01-01"], "M8[D]").astype(float))


def test_questionnaire_items_are_not_quarters():
    items = [f"Q{section}_{item}" for section in (1, 2, 3, 4) for item in range(30, 40)]
    assert parse_column("item", items).contents.kind is Kind.TEXT
