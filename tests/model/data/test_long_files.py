"""A long file is read by quicker ways than a short one, and must come out the same."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.data.io.reading import read_text
from model.data.parse import alike, numbers
from model.data.table import Mark, ValueFormat, texts
from tests.effort import cases

ROWS = 21_000
STYLES = {
    "{:.1f}平米": str, "${:,.2f}": str, "{:,.0f}": str, "{:.2f} kg": str, "{:.1f}%": str, "Rs. {:.0f}": str,
    "{:,.2f} €": lambda text: text.translate(str.maketrans(".,", ",.")),
    "{:.3f}万": lambda text: text.replace(".", ","),
}  # fmt: skip
ODD = ["", "n/a", "(12)", "1,22", "3.5", "2 t", "1.2万", "５５", "x", "-999", "7*", "1e3", " 4 ", None]


@settings(max_examples=cases(40))
@given(
    st.sampled_from(list(STYLES)),
    st.lists(st.sampled_from(ODD), max_size=6),
    st.sampled_from([".", ",", None]),
    st.integers(0, 9),
)
def test_cells_that_are_read_by_one_pattern_are_read_as_one_by_one(style, odd, usual, seed):
    random = np.random.default_rng(seed)
    cells = [STYLES[style](style.format(value)) for value in random.normal(900, 700, ROWS)]
    for cell in odd:
        cells[random.integers(ROWS)] = cell
    quick = numbers.read_numbers(texts(cells), ValueFormat(), usual)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(alike, "_LONG", ROWS)
        np.testing.assert_equal(vars(quick), vars(numbers.read_numbers(texts(cells), ValueFormat(), usual)))


def test_amounts_of_money_have_their_values():
    values = np.random.default_rng(0).normal(0, 5000, ROWS).round(2)
    cells = [f"{'-' * int(value < 0)}${abs(value):,.2f}" for value in values]
    assert not np.isnan(alike.read_alike(texts(cells), "$", "", ".")).any()
    np.testing.assert_array_equal(numbers.read_numbers(texts(cells), ValueFormat()).values, values)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_odd_lines_far_down_a_long_file_move_no_other_cell(ending):
    rows = [[str(at), f"{at / 8}", str(at % 7)] for at in range(40_000)]
    rows[15_000], rows[30_000] = ["5", "6"], ["Total", "1", "2"]
    table = read_text(ending.join(["a,b,c", *map(",".join, rows), "a note"]))
    assert [[cell for cell in row if cell is not None] for row in table.grid().iter_rows()] == [*rows, ["a note"]]
    assert table.rows_marked(Mark.TOTAL).tolist() == [30_000]
