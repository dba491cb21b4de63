import pytest

from model.data.parse.typed import typed_number, typed_numbers, typed_share, typed_whole_number
from model.errors import InputError
from model.results.new_rows import extents, typed_value
from tests.tables import trained


@pytest.mark.parametrize(
    ("read", "text", "value"),
    [
        (typed_number, "1,5", 1.5),
        (typed_number, "2,5e-3", 0.0025),
        (typed_number, "0,001", 0.001),
        (typed_number, "1.250", 1.25),
        (typed_number, "1,250.5", 1250.5),
        (typed_number, " −０。５ ", -0.5),
        (typed_number, "7%", 0.07),
        (typed_whole_number, "1,000", 1000),
        (typed_whole_number, "1.000", 1000),
        (typed_whole_number, "10 000", 10_000),
        (typed_whole_number, "2万", 20_000),
        (typed_whole_number, "1e5", 100_000),
        (typed_share, "20", 0.2),
        (typed_share, "0,2", 0.2),
        (typed_share, "0.5％", 0.005),
    ],
)
def test_a_typed_number_means_what_it_would_in_a_cell(read, text, value):
    assert read(text) == value


@pytest.mark.parametrize("text", ["1,250", "fast", "nan", "inf", "1e999", "5 kg", "1,2,3", "1e"])
def test_what_is_ambiguous_or_no_number_is_refused(text):
    with pytest.raises(InputError, match=text):
        typed_number(text)


def test_a_fraction_is_no_whole_number():
    with pytest.raises(InputError, match="whole number"):
        typed_whole_number("1,5")


@pytest.mark.parametrize(
    ("text", "count", "values"),
    [
        ("1,5", 2, (1, 5)),
        ("1,5", 1, (1.5,)),
        ("1,5; 2,5", 4, (1.5, 2.5)),
        ("1,5 2,5", 2, (1.5, 2.5)),
        ("1.5, -2, 3", 3, (1.5, -2, 3)),
        ("1,2, 3", 3, (1, 2, 3)),
    ],
)
def test_a_list_may_have_decimal_commas(text, count, values):
    assert typed_numbers(text, count) == values


@pytest.mark.parametrize("text", ["1,250", "1.250", "2,5", "2.5", "1.250,5", "1,250.5"])
@pytest.mark.parametrize(
    "table", ["x;y\n1,5;2\n2,25;3\n3,5;9\n{};", 'x,y\n1.5,2\n2.25,3\n3.5,9\n"{}",', "x;y\n1;2,5\n2;3,5\n3;9,5\n{};"]
)
def test_the_prediction_form_reads_a_number_as_the_same_text_in_a_cell(table, text):
    dataset = trained(table.format(text)).problem.dataset
    assert typed_value(dataset.variables[0], text).tolist() == [dataset.sources.values[0][3]]


def test_the_forms_own_suggestion_is_written_as_it_will_be_read():
    [(variable, extent)] = extents(trained("x;y\n1,125;2\n2,125;3,5\n3,5;9\n").problem.dataset).items()
    assert typed_value(variable, extent.typical).tolist() == [2.125]


def test_the_form_asks_where_the_table_does_not_show_its_decimal_mark():
    with pytest.raises(InputError, match="could mean"):
        typed_value(trained("x;y\n1;2\n2;3\n3;9\n").problem.dataset.variables[0], "1,250")
