"""A row, a column or a spelling is set aside only on two witnesses, and what was guessed is named and can be undone."""

import json
import shlex
from dataclasses import replace

import numpy as np
import pytest

from model.cli.fit_command import fit
from model.data.columns import parse
from model.data.io.reading import read_text
from model.data.table import Table, ValueFormat
from model.export.experiment_file import open_file
from model.export.python_function import python_function
from model.text.guesses import guesses
from tests.tables import FLATS, chosen, flats, trained

X = [3.2, 5.4, 3.1, 8.6, 5.9, 4.3, 2.2, 6.2, 4.8, 7.9]


def table_of(**columns):
    return Table.of(list(columns), [list(map(str, row)) for row in zip(*columns.values(), strict=False)])


def roles(table):
    parsed = parse(table)
    return parsed.target.name, [field.name for field in parsed.features]


@pytest.mark.parametrize(
    ("header", "numbers", "is_ignored"),
    [
        ("Observation", range(1, 11), True),
        ("Obs.", [3, 1, 2, 6, 5, 4, 9, 10, 7, 8], True),
        ("NO", range(1, 11), True),
        ("No.", [2, 5, 9, 14, 15, 21, 30, 31, 38, 44], True),
        ("ID", [40213, 10877, 93001, 55120, 71009, 20034, 81265, 37770, 64412, 19958], True),
        ("id", [1, 1, 2, 2, 3, 3, 4, 4, 5, 5], True),
        ("CustomerID", [17, 3, 45, 3, 88, 17, 61, 20, 9, 52], True),
        ("NO", [31, 24, 40, 12, 18, 9, 27, 33, 15, 22], False),
        ("Index", [100, 103, 107, 112, 118, 121, 127, 134, 138, 145], False),
        ("Index", [3, 1, 5, 2, 4, 4, 1, 5, 3, 2], False),
        ("Observation", [12, 19, 7, 33, 21, 15, 40, 26, 9, 30], False),
        ("ID", [12, 25, 18, 40, 12, 32, 25, 50, 15, 20], False),
        ("id", [38, 152, 152, 182, 222, 226, 233, 233, 253, 314], True),
        ("week", range(1, 11), False),
    ],
)
def test_a_column_is_a_row_number_only_where_its_name_and_its_numbers_agree(header, numbers, is_ignored):
    assert roles(table_of(**{header: numbers}, x=X, out=X[::-1])) == ("out", ["x"] if is_ignored else [header, "x"])


@pytest.mark.parametrize("header", ["Observation", "No.", "序号"])
def test_a_count_that_is_the_only_feature_stays_one(header):
    assert roles(table_of(**{header: range(1, 11)}, out=X)) == ("out", [header])


def test_an_id_is_still_one_when_a_few_patients_come_back():
    ids = np.random.default_rng(0).integers(10, 900, 100)
    assert len(set(ids)) < 100
    assert roles(table_of(ID=ids, x=X * 10, out=sorted(X * 10))) == ("out", ["x"])


@pytest.mark.parametrize(
    ("inner", "outer", "features"),
    [
        ([10, 12, 15, 20, 25], [12, 17, 18, 28, 31], ["ID", "OD"]),
        ([10, 12, 15, 20, 25], [0.2, 0.5, 0.4, 0.9, 0.7], ["OD"]),
        ([1, 2, 3, 4, 5], [12, 17, 18, 28, 31], ["OD"]),
    ],
)
def test_an_id_within_an_od_is_a_diameter(inner, outer, features):
    assert roles(table_of(ID=inner, OD=outer, out=X)) == ("out", features)


@pytest.mark.parametrize(("header", "numbers"), [("ID", range(1, 11)), ("user_id", range(3, 40, 4))])
def test_a_row_number_that_is_beyond_doubt_is_no_guess(header, numbers):
    assert guesses(parse(table_of(**{header: numbers}, x=X, out=X[::-1]))) == []


@pytest.mark.parametrize("name", ["5k time", "100m", "Test 1", "2024 sales"])
@pytest.mark.parametrize("cells", [["22:10", "23:40", "21:55"], ["12.5", "14", "11"]])
def test_a_lone_columns_name_may_hold_a_number(name, cells):
    table = read_text("\n".join([name, *cells]))
    assert (table.headers, table.height) == ([name], 3)


@pytest.mark.parametrize(
    "text", ["5 kg\n6 kg\n8 kg", "2.5K\n900\n1.2M", "$5\n6\n8", "2.5K\n900\n750", "22:10\n23:40\n21:55"]
)
def test_a_lone_column_of_numbers_with_units_has_no_header(text):
    assert read_text(text).height == 3


def test_an_amount_above_times_is_their_name():
    assert read_text("5k\n22:10\n23:40").headers == ["5k"]


def test_an_id_beside_categories_is_not_made_the_only_feature():
    assert roles(table_of(ID=range(1, 11), drug="ababababab", out=X)) == ("out", ["drug"])


@pytest.mark.parametrize(
    ("headers", "target"),
    [("y x1 x2", "y"), ("X_1 Y X_2", "Y"), ("y x", "y"), ("x y z", "z"), ("x y depth", "depth"), ("x1 y1 x2", "x2")],
)
def test_y_beside_numbered_xs_is_the_target_wherever_it_stands(headers, target):
    values = np.random.default_rng(0).normal(size=(3, 10)).round(3)
    assert roles(table_of(**dict(zip(headers.split(), values, strict=False))))[0] == target


@pytest.mark.parametrize(
    ("spellings", "levels"),
    [
        ("AA Aa aa AA Aa aa", "AA Aa aa"),
        ("TT TT TT TT Tt Tt Tt tt", "TT Tt tt"),
        ("AaBb AABB aabb AaBb AABB aabb", "AABB AaBb aabb"),
        ("Co CO Fe Co CO Fe", "CO Co Fe"),
        ("mPa MPa mPa MPa", "MPa mPa"),
        ("Male male MALE Male Female female Female", "Female Male"),
        ("M m F f M m F f M F", "F M"),
        ("No no no No No Yes Yes", "No Yes"),
        ("NY ny NY ny NY CA ca CA ca CA", "CA NY"),
        ("A A A a B B B", "A B"),
    ],
)
def test_letter_case_makes_another_category_only_where_it_is_part_of_a_code(spellings, levels):
    assert parse(table_of(g=spellings.split())).fields[0].contents.levels == tuple(levels.split())


def test_genotypes_stay_apart_in_terms_and_in_the_exported_function():
    table = table_of(g=["AA", "Aa", "aa"] * 2, y=[1, 5, 20, 3, 7, 22])
    assert trained(table, ['g = "aa"']).formula.coefficients == pytest.approx([17, 4])
    exec(python_function(trained(table, ["g"]).formula, table.value_format), made := {})
    assert [made["predict"](each) for each in ("AA", "Aa", "aa")] == pytest.approx([2, 6, 21])


@pytest.mark.parametrize(
    ("others", "code", "is_a_gap"),
    [
        (X, -200, True),
        ([20 + 8 * each for each in X], -200, True),
        (X, -888, True),
        (X, 9998, True),
        ([each - 5 for each in X], -200, True),
        ([100 * each - 500 for each in X], -400, False),
        ([150 * each - 300 for each in X], -100, False),
        ([100] * 10, -100, False),
        (X, -17.3, False),
        ([10 * each for each in X], -1, False),
        (X, 0, False),
    ],
)
def test_a_value_is_a_code_only_where_it_looks_like_one_and_lies_far_off(others, code, is_a_gap):
    assert parse(table_of(x=[*others, code, code, code])).fields[0].contents.codes == ((code,) if is_a_gap else ())


def test_a_code_in_one_column_is_one_in_a_wider_column_too():
    table = table_of(a=[*X, -200, -200, -200], b=[-200, *(200 * each for each in X), 12, 40])
    assert [field.contents.count for field in parse(table).fields] == [10, 12]


def test_an_experiment_of_release_2_keeps_the_reading_that_it_was_saved_with(write):
    columns = [["AA", "Aa", "aa", "BB"] * 4, list(map(str, [*X, -200, -200, -200, -999, 4, 5]))]
    stored = {"format": "gradient-lab-experiment", "version": 2, "table": {"headers": ["g", "x"], "blocks": [columns]}}
    g, x = parse(open_file(write(json.dumps(stored), "e.gradlab")).table).fields
    assert (len(g.contents.levels), x.contents.count, np.nanmin(x.contents.values)) == (2, 15, -200)


NAMED = "name,area,floor,price\n" + "".join(f"flat {chr(97 + at)},{a},{b},{c}\n" for at, (a, b, c) in enumerate(FLATS))
KINDS = "g,x,y\n" + "".join(f"{{{at % 3}}},{x},{2 * x + at % 3 + at % 2}\n" for at, x in enumerate(X + X))
SIZES = "".join(f"{at * at + 9},{x},{3 * x + at % 3}\n" for at, x in enumerate(X))
GUESSED = {
    "a row number": ("ID,x,y\n" + SIZES, [], "ID is ignored", "features", 1, 2),
    "a total": (NAMED + "Total,713.75,70,12328.75\n", [], "row 9 (Total)", "rows_used", 8, 9),
    "a doubt": (NAMED + "SD,99,3,1700\n", [], "row 9 (SD)", "rows_used", 9, 8),
    "a block": (flats() + "\nSecond visit\n" + flats(), [], "rows 12–19 (under “Second visit”)", "rows_used", 16, 8),
    "a code": (flats() + "60,3,-200\n70,4,-200\n80,5,-200\n", [], "−200", "rows_used", 8, 11),
    "a suspect": (flats() + "60,-1,900\n70,-1,1000\n80,-1,1300\n", [], "−1", "rows_used", 11, 8),
    "spellings": (KINDS.format("east", "East", "west"), ["g"], "East / east", "features", 1, 2),
    "genotypes": (KINDS.format("AA", "Aa", "BB"), ["g"], "AA / Aa", "features", 2, 1),
    "columns": (
        NAMED.replace("price", "price,,b,c").replace("5\n", "5,,3,4\n").replace("0\n", "0,,1,9\n"),
        [],
        "b, c",
        "target",
        "c",
        "price",
    ),
}


@pytest.mark.parametrize(("text", "features", "named", "key", "before", "after"), GUESSED.values(), ids=GUESSED)
def test_each_guess_is_named_and_its_button_and_its_flag_undo_it(
    text, features, named, key, before, after, write, capsys
):
    def by_flags(*flags):
        assert fit([str(write(text)), "--json", *(["--features", *features] if features else []), *flags]) == 0
        said = json.loads(capsys.readouterr().out)
        return len(said[key]) if key == "features" else said[key], " ".join(said["notes"])

    parsed = chosen(text, features or None)
    (guess,) = guesses(parsed)
    figure, notes = by_flags()
    assert (figure, named in notes, guess.flag in notes) == (before, True, True)
    assert by_flags(*shlex.split(guess.flag))[0] == after
    undone = trained(guess.undo(parsed.table)).problem
    figures = {
        "rows_used": undone.moments.count,
        "features": len(undone.dataset.features),
        "target": undone.dataset.target.key,
    }
    assert figures[key] == after


def test_nothing_is_guessed_about_a_clean_table():
    assert guesses(parse(read_text(NAMED))) == guesses(parse(read_text(flats(newline="\n\n")))) == []


@pytest.mark.parametrize("heading", ["Fitted values\nx,y", "预测值", "Table 2\nx,y", "x,y"])
def test_fitted_values_under_the_data_are_not_pooled_with_it(heading):
    y = [2 * x + at % 3 for at, x in enumerate(X)]
    fitted = np.polyval(np.polyfit(X, y, 1), X).round(2)
    data, line = ("".join(f"{a},{b}\n" for a, b in zip(X, each, strict=True)) for each in (y, fitted))
    table = read_text(f"x,y\n{data}\n{heading}\n{line}")
    assert (trained(table).problem.moments.count, len(table.dialect.other_blocks)) == (10, 1)


def column_of(*cells, **value_format):
    table = Table.of(["x"], [[cell] for cell in cells])
    return parse(replace(table, value_format=ValueFormat(**value_format))).fields[0].contents.values.tolist()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["2ML", "3ML", "4ML", "800L"], [2, 3, 4, 0.0008]),
        (["500ML", "750ML", "250ML", "1L"], [500, 750, 250, 1000]),
        (["9:00", "9:30", "10:00:30", "10:30"], [540, 570, 600.5, 630]),
        (["58:30", "59:00", "1:02:00", "20:30"], [58.5, 59, 62, 20.5]),
        (["19:30", "22:00", "1:02:00", "20:30"], [19.5, 22, 62, 20.5]),
        (["10%", "20%", "0.3", "40%", "50%"], [10, 20, 30, 40, 50]),
        (["10%", "20%", "2", "40%", "50%"], [10, 20, np.nan, 40, 50]),
    ],
)
def test_a_cell_that_could_be_in_two_units_is_in_the_one_that_keeps_the_column_together(cells, values):
    np.testing.assert_allclose(column_of(*cells), values)


def test_a_named_gap_is_read_as_its_column_is():
    np.testing.assert_array_equal(column_of("1,5", "-1,000", "2,25", gaps=("-1,000",)), [1.5, np.nan, 2.25])
    assert column_of("5", "6", "7", gaps=("5x",)) == [5, 6, 7]


def test_none_among_small_amounts_can_be_made_zero_and_a_dash_among_heights_is_only_a_gap():
    parsed = parse(read_text("kids,height,y\nnone,170,1\n1,-,2\n2,165,4\nNone,180,3\n3,172,7\n"))
    [guess] = guesses(parsed)
    assert parse(guess.undo(parsed.table)).fields[0].contents.values.tolist() == [0, 1, 2, 0, 3]
