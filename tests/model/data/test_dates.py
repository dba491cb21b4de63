"""A column of dates or times is read in the way that makes sense of it as a whole, and new rows in the same way."""

import json
import random
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from model.cli.fit_command import fit
from model.data.columns import parse
from model.data.dataset import make_dataset
from model.data.io.reading import read_text
from model.data.questions import AmbiguousFormatError
from model.data.table import Kind, Table, ValueFormat
from model.errors import InputError
from model.export.experiment_file import open_file
from model.export.python_function import python_function
from model.export.spreadsheet.one_cell import spreadsheet_formula
from model.results.new_rows import typed_value
from model.results.predicted_table import predict_table
from model.text.assumptions import assumptions
from tests.model.export.test_notations import with_formula
from tests.spreadsheets import calculated, needs_libreoffice, numbers
from tests.tables import trained


def table(cells, header="x"):
    return Table.of([header, "y"], [[cell, str(at + at * at % 5)] for at, cell in enumerate(cells)])


def contents(cells, header="x"):
    return parse(table(cells, header)).fields[0].contents


def days(dates):
    return [(each - date(1970, 1, 1)).days for each in dates]


def months(year, count, step=1, day=1):
    return [date(year + at // 12, at % 12 + 1, day) for at in range(0, count * step, step)]


def daily(first, count, step=1):
    return [first + timedelta(at * step) for at in range(count)]


def clock(first, count, minutes, code="%H:%M"):
    return [f"{datetime(2024, 1, 1, first) + timedelta(minutes=at * minutes):{code}}" for at in range(count)]


def quarter(pattern):
    return lambda day: pattern.format(day.year, (day.month + 2) // 3)


def school_year(pattern):
    return lambda day: pattern.format(day.year, day.year + 1, (day.year + 1) % 100)


def written(dates, how):
    return [how(each) if callable(how) else f"{each:{how}}" for each in dates]


BIRTHS = [date(1925 + at * 37 % 81, at % 12 + 1, at % 28 + 1) for at in range(60)]
MONDAYS = daily(date(2020, 11, 2), 20, 7)
COLUMNS = {
    "named months": ("x", months(1960, 240), "%b-%y"),
    "named months through 2000": ("x", months(1995, 120), "%b-%y"),
    "named months long ago": ("x", months(1949, 144), "%b-%y"),
    "named months, year first": ("x", months(1960, 240), "%y-%b"),
    "named months, unspaced": ("x", months(1960, 240), "%b%y"),
    "months in digits": ("Month", months(1995, 120), "%m/%y"),
    "as Stata writes them": ("x", daily(date(1965, 1, 3), 30, 200), "%d%b%y"),
    "short quarters": ("x", months(1968, 20, 3), lambda day: f"Q{(day.month + 2) // 3}-{day:%y}"),
    "short seasons": ("Season", months(1995, 20, 12), lambda day: f"{day:%y}/{(day.year + 1) % 100:02}"),
    "school years with one digit": ("x", months(2001, 8, 12), lambda day: f"{day.year}/{(day.year + 1) % 10}"),
    "quarters with a decimal comma": ("x", months(2018, 9, 3), quarter("{},{}")),
    "eight digits before 1900": ("x", daily(date(1895, 1, 3), 20, 30), "%Y%m%d"),
    "days in six digits": ("date", daily(date(2020, 11, 20), 60), "%y%m%d"),
    "through 1930": ("x", months(1921, 240, 3, 15), "%d/%m/%y"),
    "a plan": ("x", months(2024, 360, day=15), "%m/%d/%y"),
    "births": ("DOB", BIRTHS, "%d-%b-%y"),
    "old births": ("birth date", months(1922, 30, 12, 20), "%d.%m.%y"),
    "year first": ("date", daily(date(2024, 1, 20), 40), "%y-%m-%d"),
    "firsts of months": ("date", months(1965, 14, 3), "%m/%d/%y"),
    "eight digits": ("stamp", daily(date(2022, 1, 20), 24), "%Y%m%d"),
    "eight digits in one month": ("ds", daily(date(2022, 1, 3), 9), "%Y%m%d"),
    "eight digits, far apart": ("sold", daily(date(2019, 1, 3), 9, 47), "%Y%m%d"),
    "ten digits": ("x", daily(date(2022, 1, 20), 24), "%Y%m%d00"),
    "six digits": ("x", months(2018, 15), "%Y%m"),
    "weeks": ("x", MONDAYS, "%GW%V"),
    "ISO weeks": ("x", MONDAYS, "%G-W%V"),
    "Chinese weeks": ("x", MONDAYS, lambda day: f"{day:%G}年第{day:%V}周"),
    "weeks in digits": ("Week", daily(date(2020, 1, 6), 9, 7), "%G%V"),
    "weeks with a dash": ("week", daily(date(2020, 1, 6), 9, 7), "%G-%V"),
    "weeks through a year's end": ("x", MONDAYS, "%G%V"),
    "colon months": ("obs", months(2018, 14), "%Y:%m"),
    "colon quarters": ("obs", months(2018, 4, 3), quarter("{}:{}")),
    "padded colon quarters": ("obs", months(2018, 9, 3), quarter("{}:0{}")),
    "dotted quarters": ("x", months(2018, 9, 3), quarter("{}.{}")),
    "dotted quarters as dates": ("date", months(2018, 9, 3), quarter("{}.{}")),
    "a year of quarters": ("Quarter", months(2018, 4, 3), quarter("{}.{}")),
    "five digits": ("date", months(2018, 9, 3), quarter("{}{}")),
    "dotted months": ("month", months(2018, 15), lambda day: f"{day.year}.{day.month}"),
    "school years": ("x", months(2015, 6, 12), school_year("{0}/{2:02}")),
    "school years like months": ("x", months(2003, 9, 12), school_year("{0}-{2:02}")),
    "school years through 2000": ("x", months(1997, 20, 12), school_year("{0}-{2:02}")),
    "Chinese school years": ("x", months(2015, 6, 12), school_year("{0}-{1}学年")),
    "months like a school year": ("x", months(2011, 14), "%Y-%m"),
    "four months of each year": ("x", [*months(2018, 4), *months(2019, 4)], "%Y-%m"),
}


@pytest.mark.parametrize("order", ["rising", "falling", "shuffled"])
@pytest.mark.parametrize("name", COLUMNS)
def test_dates_are_read_as_they_were_meant_in_any_order_of_rows(name, order):
    header, dates, how = COLUMNS[name]
    dates = random.Random(1).sample(dates, len(dates)) if order == "shuffled" else dates
    dates = dates[::-1] if order == "falling" else dates
    read = contents(written(dates, how), header)
    assert (read.kind, read.doubt, read.values.tolist()) == (Kind.DATE, None, days(dates))


@pytest.mark.parametrize("name", COLUMNS)
def test_one_new_row_is_read_as_the_training_rows_were(name):
    header, dates, how = COLUMNS[name]
    cells = written(dates, how)
    result = trained(table(cells, header))
    [variable] = result.problem.dataset.variables
    exec(python_function(result.formula, ValueFormat()), space := {})
    for at in (0, 2, len(cells) - 1):
        expected = result.predict(slice(None))[at]
        assert typed_value(variable, cells[at]).tolist() == days([dates[at]])
        assert typed_value(variable, str(dates[at])).tolist() == days([dates[at]])
        predicted = predict_table(result, Table.of([header], [[cells[at]]])).table
        assert float(predicted.cell(0, 1).replace(",", ".")) == pytest.approx(expected)
        assert space["predict"](dates[at]) == pytest.approx(expected)
        with suppress(ValueError):
            assert space["predict"](cells[at]) == pytest.approx(expected)


def test_a_series_of_more_than_a_century_keeps_rising():
    dates = months(1890, 131, 12)
    assert contents(written(dates, "%d %b %y")).values.tolist() == days(dates)


def test_two_digit_years_stand_beside_those_that_are_written_in_full():
    assert contents(["15/01/1921", "15/01/22", "15/01/1925"]).values[1] == days([date(1922, 1, 15)])[0]


def test_october_without_its_zero_is_october_in_a_new_row_too():
    result = trained(table(["2018.08", "2018.09", "2018.1", "2018.11"], "month"))
    assert typed_value(result.problem.dataset.variables[0], "2019.1").tolist() == days([date(2019, 10, 1)])


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("x", [f"2018.{at}" for at in range(1, 10)]),
        ("date", [f"{2018 + at / 10:.1f}" for at in range(25)]),
        ("x", ["2018.1", "2018.2", "2018.3", "2018.4"]),
        ("x", ["1999.2", "2003.4", "2010.1", "2011.3", "2015.2", "2020.1"]),
        ("price", ["19990000", "20110315", "20500000", "20250101", "20120202"]),
        ("price", ["20100101", "20201010"]),
        ("order id", written(daily(date(2022, 1, 20), 24), "%Y%m%d")),
        ("student", [f"2022{group:02}{seat:02}" for group in (1, 2, 3) for seat in range(1, 16)]),
        ("x", [str(202001 + at) for at in range(40)]),
        ("sales per week", ["202005", "201012", "199930"]),
        ("income per month", ["36627", "48852", "44687", "45317"]),
        ("student", [f"2022{group:02}{seat:02}" for group, size in ((1, 32), (2, 28)) for seat in range(1, size + 1)]),
        ("Week", ["1", "2", "3", "4"]),
    ],
)
def test_numbers_that_only_look_like_dates_stay_numbers(header, cells):
    read = contents(cells, header)
    assert (read.kind, read.values.tolist()) == (Kind.NUMBER, list(map(float, cells)))


@pytest.mark.parametrize(
    "cells",
    [
        ["1990-1994", "1995-1999", "2000-2004"],
        ["19-20", "20-21", "21-22"],
        ["2000:1", "1800:1", "1900:1"],
        ["Q1-10", "Q1-11", "Q1-12"],
    ],
)
def test_spans_scores_ratios_and_numbered_questions_stay_categories(cells):
    assert contents(cells * 3).kind is Kind.CATEGORY


@pytest.mark.parametrize("slip", ["20220230", "99999999", "0"])
def test_one_slip_among_dates_in_digits_is_a_bad_cell_and_the_rest_are_dates(slip):
    dates = daily(date(2022, 1, 20), 20)
    read = contents([*written(dates, "%Y%m%d"), slip])
    assert (read.values[:-1].tolist(), read.bad.tolist()) == (days(dates), [20])


NIGHT = [22 + at / 3 for at in range(12)]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (clock(22, 12, 20), NIGHT),
        (clock(22, 12, 20)[::-1], NIGHT[::-1]),
        (sorted(clock(22, 12, 20)), NIGHT[6:] + NIGHT[:6]),
        (clock(22, 12, 20) * 2, NIGHT * 2),
        (clock(22, 12, 20, "%H:%M:%S"), [60 * each for each in NIGHT]),
        (clock(22, 12, 20, "%I:%M %p"), NIGHT),
        (["21:00", "21:30", "", "23:15", "23:45", "2:00", "6:30"], [21, 21.5, np.nan, 23.25, 23.75, 26, 30.5]),
        (["23:06", "23:45", "00:15", "00:30"], [23.1, 23.75, 24.25, 24.5]),
        (clock(8, 25, 60), range(8, 33)),
    ],
)
def test_clock_times_count_on_past_midnight(cells, values):
    read = contents(cells)
    assert read.doubt is None
    np.testing.assert_allclose(read.values, list(values))


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("x", ["1:23", "1:25", "1:22", "1:21", "1:26", "1:24", "1:20"]),
        ("x", ["23:10", "24:50", "25:30", "21:05", "22:40", "0:55", "1:10"]),
        ("x", ["0:45", "1:10", "2:30", "23:10", "0:20", "3:05", "1:40", "0:55", "2:00", "4:10", "0:30"]),
        ("lap time", clock(22, 12, 20)),
        ("x", ["08:00", "12:00", "16:00"] * 4),
        ("x", clock(0, 72, 60)),
        ("x", clock(6, 19, 60) * 3),
        ("x", clock(8, 15, 60) + clock(8, 4, 60)),
    ],
)
def test_laps_and_times_that_repeat_daily_are_as_they_are_written(header, cells):
    read = contents(cells, header)
    assert read.doubt is None
    np.testing.assert_allclose(read.values, [int(cell[:-3]) + int(cell[-2:]) / 60 for cell in cells])


def test_a_time_beside_its_date_is_no_feature_though_it_passes_midnight():
    rows = [[f"2024-01-0{1 + (at > 5)}", time, str(at % 5), str(at)] for at, time in enumerate(clock(22, 12, 20))]
    assert [field.name for field in parse(Table.of(["day", "time", "x", "y"], rows)).features] == ["x"]


@pytest.mark.parametrize(("code", "an_hour"), [("%H:%M", 1), ("%H:%M:%S", 60), ("%I:%M %p", 1)])
def test_a_new_time_past_midnight_is_on_the_next_day(code, an_hour):
    [variable] = trained(table(clock(22, 12, 20, code))).problem.dataset.variables
    typed = [typed_value(variable, text)[0] / an_hour for text in ("21:00", "02:00", "2:30:00", "26:00", "3:00 am")]
    assert typed == pytest.approx([21, 26, 26.5, 26, 27])
    assert typed_value(variable, "25")[0] == 25


def test_a_new_time_is_refused_where_the_training_rows_ran_over_several_days():
    result = trained(replace(table(clock(8, 72, 60)), value_format=ValueFormat(midnight="next-day")))
    [variable] = result.problem.dataset.variables
    assert typed_value(variable, "50:30")[0] == 50.5
    with pytest.raises(InputError, match="several days"):
        typed_value(variable, "09:00")


SPRING = [datetime(2024, 3, 30, 20, tzinfo=UTC) + timedelta(hours=at) for at in range(12)]


@pytest.mark.parametrize("code", ["%Y-%m-%dT%H:%M:%S%:z", "%Y-%m-%d %H:%M:%S %z", "%d/%m/%Y %H:%M UTC%:z"])
def test_a_change_of_the_clocks_neither_adds_nor_loses_an_hour(code):
    cells = written([each.astimezone(ZoneInfo("Europe/Berlin")) for each in SPRING], code)
    np.testing.assert_allclose(np.diff(contents(cells).values) * 24, 1)
    [variable] = trained(table(cells)).problem.dataset.variables
    for same_moment in ("2024-03-30T20:00Z", "2024-03-31 01:30+05:30", "2024-03-30 15:00-05"):
        assert typed_value(variable, same_moment)[0] == pytest.approx(contents(cells).values[0], abs=1e-9)


def test_noon_in_four_zones_is_four_moments():
    cells = [f"2024-01-10T12:00-0{behind}:00" for behind in (5, 6, 7, 8)]
    np.testing.assert_allclose(np.diff(contents(cells).values) * 24, 1)


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["2024-01-01 01:00+08:00", "2024-01-01 03:00+08:00"], [1, 3]),
        (["2024-01-01 00:00:00-05:00", "2024-01-02 00:00:00-04:00"], [0, 24]),
        (["2024-01-01 08:00-09:00", "2024-01-01 09:00-10:00", "2024-01-01 10:00-11:00"], [8, 9, 10]),
    ],
)
def test_one_offset_whole_days_and_intervals_keep_their_local_time(cells, hours):
    np.testing.assert_allclose((contents(cells).values - days([date(2024, 1, 1)])) * 24, hours, atol=1e-6)


BEDTIMES = ["23:30", "00:15", "22:45", "01:00", "23:00", "00:30", "22:10"]


def test_bedtimes_that_are_said_to_pass_midnight_are_one_night_and_not_several():
    told = replace(table(BEDTIMES[:6]), value_format=ValueFormat(midnight="next-day"))
    assert parse(told).fields[0].contents.values.tolist() == [23.5, 24.25, 22.75, 25, 23, 24.5]


EVERY_YEAR = [f"15/06/{at * 37 % 100:02}" for at in range(100)]


@pytest.mark.parametrize(
    ("header", "cells", "flag", "second_values"),
    [
        ("date", ["2018.1", "2018.2", "2018.3"], "--periods months|quarters", [date(2018, 2, 1), date(2018, 4, 1)]),
        ("x", ["2010-11", "2011-12"], "--periods months|school-years", [date(2011, 12, 1), date(2011, 1, 1)]),
        ("x", ["24-03-13", "24-03-14", "24-03-15"], "--date-order dmy|ymd", [date(2014, 3, 24), date(2024, 3, 14)]),
        ("x", ["15/06/50", "15/06/05", *EVERY_YEAR], "--first-year 1900|1930", [date(1905, 6, 15), date(2005, 6, 15)]),
        ("x", ["21:00", "00:30", "02:15", "05:00"], "--midnight next-day|same-day", [24.5, 0.5]),
        ("x", BEDTIMES, "--midnight next-day|same-day", [24.25, 0.25]),
    ],
)
def test_two_sensible_readings_are_a_question_with_buttons_and_a_flag(
    header, cells, flag, second_values, write, capsys
):
    asked = table(cells, header)
    with pytest.raises(AmbiguousFormatError) as question:
        make_dataset(parse(asked))
    answered = [make_dataset(parse(replace(asked, value_format=each))) for each in question.value.answers.values()]
    expected = days(second_values) if isinstance(second_values[0], date) else second_values
    assert [dataset.sources.values[0][1] for dataset in answered] == expected

    path = write(f"{header},y\n" + "".join(f"{cell},{at}\n" for at, cell in enumerate(cells)))
    assert fit([str(path), "--language", "en"]) == 2
    assert flag in capsys.readouterr().err
    name, choices = flag.split()
    assert [fit([str(path), "--language", "en", name, choice]) for choice in choices.split("|")] == [0, 0]


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (written(months(1960, 240), "%b-%y"), ["x: two-digit years read as 1960 to 1979"]),
        (written(months(2020, 24), "%b-%y"), []),
        (written(months(2020, 24), "%Y-%m-%d"), []),
        (written(months(2020, 24), "%m/%d/%Y"), ["x read with the month first"]),
        (written(daily(date(2022, 1, 20), 24), "%Y%m%d"), ["x read as dates"]),
        (written(months(2018, 9, 3), quarter("{}.{}")), ["x read as quarters"]),
        (clock(22, 12, 20), ["x read in hours", "x: times past midnight counted on from 24:00"]),
        (
            ["2024-03-31T01:00+01:00", "2024-03-31T03:00+02:00", "2024-03-31T04:00+02:00"],
            ["x: times moved to UTC+02:00"],
        ),
    ],
)
def test_what_was_assumed_is_said(cells, said):
    assert assumptions(parse(table(cells)), None) == said


@needs_libreoffice
def test_the_spreadsheet_formula_gives_the_programs_number_or_none(tmp_path):
    columns = {name: (header, written(dates, how)[:240]) for name, (header, dates, how) in COLUMNS.items()}
    columns |= {"night": ("x", clock(22, 12, 20)), "seconds": ("x", clock(22, 12, 20, "%H:%M:%S"))}
    columns["offsets"] = ("x", [each.astimezone(ZoneInfo("Europe/Berlin")).isoformat() for each in SPRING])
    results, paths = {}, []
    for name, (header, cells) in columns.items():
        text = f"{header},y\n" + "".join(f'"{cell}",{at + at * at % 5}\n' for at, cell in enumerate(cells))
        parsed = parse(read_text(text))
        result = trained(parsed.table)
        with suppress(InputError):
            code = spreadsheet_formula(result.formula, parsed, None, False)
            paths.append(with_formula(tmp_path / f"{len(paths)}.csv", text, code, 2))
            results[name] = result
    whole = set()
    for (name, result), rows in zip(results.items(), calculated(paths, recognises_formats=True), strict=True):
        theirs, ours = numbers(row[51] for row in rows[1:]), result.predict(slice(None))
        np.testing.assert_allclose(np.where(np.isnan(theirs), ours, theirs), ours, atol=1e-6, err_msg=name)
        if not np.isnan(theirs).any():
            whole.add(name)
    assert whole >= {"night", "seconds", "eight digits", "six digits", "firsts of months"}


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("x", ["Nov-69", "Dec-69", "Jan-70"], days([date(2069, 11, 1), date(2069, 12, 1), date(1970, 1, 1)])),
        (
            "x",
            [f"15/06/{at % 100:02}" for at in range(70, 191, 20)],
            days(date(1970 + at % 100, 6, 15) for at in range(0, 121, 20)),
        ),
        ("ds", ["20220130", "20220131", "20220201"], [20220130, 20220131, 20220201]),
        ("Week", ["202005", "202006", "202007"], [202005, 202006, 202007]),
        ("date", ["2018:01", "2018:02", "2018:03"], [2018 + 1 / 60, 2018 + 2 / 60, 2018 + 3 / 60]),
        ("date", ["2018.3", "2018.4", "2019.1"], days([date(2018, 3, 1), date(2018, 4, 1), date(2019, 1, 1)])),
        ("x", ["2008-09", "2009-10", "2010-11"], days([date(2008, 9, 1), date(2009, 10, 1), date(2010, 11, 1)])),
        ("x", ["2018/19", "2019/20", "2018/19", "2019/20"], [0, 1, 0, 1]),
        ("x", ["2020W05", "2020W06", "2020W05", "2020W06"], [0, 1, 0, 1]),
        ("x", ["24-03-13", "24-03-14", "24-03-15"], days([date(year, 3, 24) for year in (2013, 2014, 2015)])),
        ("x", ["1970-01-01 06:00 +0100", "1970-01-01 12:00 +0200"], [0.25, 0.5]),
        ("x", ["Q1-68", "Q2-68", "Q1-68", "Q2-68"], [0, 1, 0, 1]),
        ("date", ["220120", "220121", "220122"], [220120, 220121, 220122]),
        ("pay per month", ["25569", "25570", "25579"], [0, 1, 10]),
        ("x", ["23:00", "00:00", "01:00"], [23, 0, 1]),
        ("x", ["1970-01-01T06:00+01:00", "1970-01-01T12:00+02:00"], [0.25, 0.5]),
    ],
)
def test_an_experiment_of_release_2_keeps_the_reading_that_it_was_saved_with(header, cells, values, write):
    stored = {
        "headers": [header, "y"],
        "roles": ["feature", "target"],
        "blocks": [[cells, list("1427589"[: len(cells)])]],
    }
    path = write(json.dumps({"format": "gradient-lab-experiment", "version": 2, "table": stored}), "e.gradlab")
    np.testing.assert_allclose(make_dataset(parse(open_file(path).table)).sources.values[0], values)
