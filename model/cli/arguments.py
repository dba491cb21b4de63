"""The command line's flags."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path

from ..data.io.cell_range import CellRange
from ..data.parse.typed import typed_number, typed_share, typed_whole_number
from ..data.table import FIRST_YEARS, MARKDOWN, SPACES, YEAR_STARTS, Kind, Period, WeightType
from ..data.terms.dose_scale import DOSE_SCALES
from ..data.terms.laws import LAWS
from ..errors import InputError
from ..i18n import LANGUAGES
from ..reporting.exports import EXPORTS, PLOT_KINDS
from ..training.losses import LOSSES
from ..training.optimizers import OPTIMIZERS
from ..training.settings import STANDARD_ERRORS, Start

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": SPACES, "markdown": MARKDOWN}
_DECIMALS = {"point": ".", "comma": ",", ".": ".", ",": ","}


def fit_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "gradient-lab fit",
        description="Train a regression by gradient descent, with no window.",
        epilog="Exit status: 0 a result, 1 training diverged, 2 no result, 130 interrupted.",
    )
    number, whole_number = _explained(typed_number), _explained(typed_whole_number)
    add = parser.add_argument
    add(
        "file", nargs="?", type=Path, metavar="FILE", help="a table or an experiment (default: the house-price example)"
    )
    add("--target", metavar="TERM", help="a header, a position from 1, or a term (default: the last numeric column)")
    add(
        "--features",
        nargs="+",
        metavar="TERM",
        help="columns, or terms such as 'a*b' 'log(x)' 'x^2' 'x>30' 'month(date)' (default: the other numeric columns)",
    )
    add("--positive", metavar="VALUE", help="the target's value that counts as yes (default: yes, true, 1 or 是)")
    weighting = parser.add_mutually_exclusive_group().add_argument
    weighting("--weights", metavar="TERM", help="a column, or a term such as '1/x^2', that weights each row; or none")
    weighting("--errors", metavar="TERM", help="a column or a term that is each row's measurement error")
    add(
        "--weight-type",
        choices=["auto", WeightType.FREQUENCY, WeightType.SAMPLING, WeightType.PRECISION],
        help="what --weights are (default: precision under squared error; else sampling, unless they count cases)",
    )
    add(
        "--group",
        metavar="COL|none",
        help="the column that puts the rows in groups (default: auto, which looks for one)",
    )
    add(
        "--where",
        action="append",
        metavar="TERM",
        help="train on the rows where this is true, such as 'year>=2010'; or none",
    )
    add("--baseline", action="append", default=[], metavar="COL=VALUE", help="the category that gets no term")
    add(
        "--improve",
        action="store_true",
        help="search for a better formula, among all usable columns or those of --features, and train that",
    )
    add("--language", choices=LANGUAGES, help="default: the system's")

    add = parser.add_argument_group("reading the file").add_argument
    add("--encoding", help="such as utf-8, gbk or cp1252")
    add("--separator", type=separator, help="one character, or comma, semicolon, tab, space or markdown")
    add("--decimal", type=_one_of(_DECIMALS), metavar="point|comma", help="the decimal mark")
    add("--date-order", choices=["dmy", "mdy", "ymd"], help="whether 01/02/03 has the day, month or year first")
    add("--first-year", type=first_year, metavar="YEAR", help="two-digit years are among the hundred from this one")
    add("--periods", type=Period, choices=list(Period), help="what 2018.1, 201801 or 2011-12 counts after the year")
    add(
        "--year-start",
        type=int,
        choices=YEAR_STARTS,
        metavar="N",
        help="the month, quarter or week with which each year of a year column starts (default: from the row order)",
    )
    add("--midnight", choices=["next-day", "same-day"], help="which day 00:20 is on, beside 23:40")
    add("--utc-offsets", choices=["apply", "ignore"], help="whether the +02:00 after a time counts")
    add("--header-row", type=row_number, metavar="N", help="the header's row from 1, or 0 for none")
    add("--sheet", help="a sheet's name, or its position from 1")
    add("--range", type=_explained(CellRange.from_address), metavar="B3:F40", help="the cells that hold the table")
    add("--transpose", action="store_true", help="make the rows the columns, as where years run across")
    add(
        "--type",
        dest="types",
        action="append",
        default=[],
        type=column_type,
        metavar="COL=TYPE",
        help="read a column as number, category or date",
    )
    add("--keep-codes", action="store_true", help="read a code such as -999 as a number, not as a gap")
    add("--keep-totals", action="store_true", help="fit the rows that look like totals or statistics too")
    add("--read-again", action="store_true", help="apply this version's rules to an older experiment")
    add("--letter-case", choices=["keep", "ignore"], help="whether AA and aa are two categories or one")
    add("--missing", dest="gaps", action="append", default=[], metavar="TEXT", help="also read this as a gap")

    # A setting that is not given stays as the experiment has it.
    add = parser.add_argument_group("training", argument_default=argparse.SUPPRESS).add_argument
    add("--lr", dest="learning_rate", type=_or_automatic(number), metavar="X", help="the learning rate, or auto")
    add("--epochs", type=_or_automatic(whole_number), metavar="N", help="a number, or auto to go on until converged")
    add(
        "--loss",
        type=_one_of({"auto": None} | {name: name for name in LOSSES}),
        metavar="|".join(["auto", *LOSSES]),
        help="what it costs to get a row wrong (default: logistic for a yes or a no, and else squared)",
    )
    add(
        "--curve",
        type=_one_of({"none": None} | {name: name for name in LAWS}),
        metavar="|".join(["none", *LAWS]),
        help="fit a named curve to the one feature: " + "; ".join(law.form for law in LAWS.values()),
    )
    add(
        "--dose-scale",
        type=_one_of({"auto": None} | {name: name for name in DOSE_SCALES}),
        metavar="|".join(["auto", *DOSE_SCALES]),
        help="whether the feature of a sigmoid or saturation curve is a dose or its logarithm; p is -log10, as in pH",
    )
    add("--standardise", "--standardize", action=argparse.BooleanOptionalAction, help="default: on")
    add("--intercept", action=argparse.BooleanOptionalAction, help="default: on")
    add("--start", type=_explained(start), metavar="random|zeros|W,…,B", help="the starting parameters")
    add("--seed", type=whole_number, metavar="N", help="for the start, the batches and the held-out rows (default: 42)")
    add("--degree", type=whole_number, metavar="N", help="use powers of each numeric feature up to N")
    add(
        "--optimizer",
        "--optimiser",
        choices=OPTIMIZERS,
        help="default: gd, or conjugate or newton where gd is too slow",
    )
    add("--momentum", type=number, metavar="β", help="for momentum, nesterov and adam")
    add("--epsilon", type=number, metavar="ε", help="for rmsprop and adam")
    add("--batch-size", type=whole_number, metavar="N", help="rows an update (default: all)")
    add("--decay", type=number, metavar="D", help="the rate in epoch k is lr / (1 + D·k)")
    add(
        "--ridge",
        type=_or_automatic(number),
        metavar="λ",
        help="add λ/2·‖w‖² on the standardised weights to the loss; auto cross-validates λ",
    )
    add(
        "--lasso",
        type=_or_automatic(number),
        metavar="λ",
        help="add λ·‖w‖₁ on the standardised weights, which sets some to 0; auto cross-validates λ",
    )
    add(
        "--standard-errors",
        type=_one_of({"auto": None} | {name: name for name in STANDARD_ERRORS}),
        metavar="|".join(["auto", *STANDARD_ERRORS]),
        help="default: clustered for groups, newey-west for autocorrelated errors, robust for sampling weights, "
        "else classical",
    )
    add("--validation", type=_explained(typed_share), metavar="FRACTION", help="hold out this share of the rows")
    add(
        "--hold-out-at-random",
        action=argparse.BooleanOptionalAction,
        help="hold out single rows, and not whole groups or the last periods of a series",
    )

    add = parser.add_argument_group("results").add_argument
    add("--json", action="store_true", help="print one JSON object")
    add("--exact", action=argparse.BooleanOptionalAction, help="give the exact solution instead of the last epoch's")
    add(
        "--statistics",
        action="store_true",
        help="also print standard errors, t, p and F; add the mean's interval and each row's leverage to --output",
    )
    add("--sweep", action="store_true", help="also compare learning rates")
    add("--race", action="store_true", help="also compare all optimisers")
    add("--predict", type=Path, metavar="NEW.csv", help="predict the rows of another file")
    add("--predict-decimal", type=_one_of(_DECIMALS), metavar="point|comma", help="the decimal mark of NEW.csv")
    add("--forecast", type=whole_number, metavar="N", help="the next N periods of a series")
    add(
        "--inverse",
        type=number,
        action="append",
        metavar="Y",
        help="with one variable: which value of it gives this target",
    )
    add(
        "--list-separator",
        type=_one_of({"comma": False, "semicolon": True}),
        dest="semicolons",
        metavar="comma|semicolon",
        help="what parts the arguments in --spreadsheet (default: semicolons where decimals have commas)",
    )
    add("--output", type=Path, metavar="OUT.csv", help="where the predictions go (without --predict: of FILE's rows)")
    add("--save", type=Path, metavar="OUT.gradlab", help="save the experiment")
    for export in EXPORTS:
        if export.flag != "output":
            add(f"--{export.flag}", type=Path, metavar=f"OUT{export.suffixes[0]}", help=export.title)
    add("--student", default="", metavar="NAME", help="for the head of --report")
    add("--student-number", default="", metavar="TEXT", help="the student's number, for --report")
    add("--conclusion", default="", metavar="TEXT", help="your own words, for --report")
    add(
        "--plot-kind",
        choices=PLOT_KINDS,
        default="training",
        help="which plot --plot saves (default: the four of training)",
    )
    return parser


def separator(text: str) -> str:
    sign = _SEPARATORS.get(text, text)
    if sign != MARKDOWN and (len(sign) != 1 or sign in '"\r\n'):
        raise ValueError(text)
    return sign


def row_number(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def first_year(text: str) -> int:
    if int(text) not in FIRST_YEARS:
        raise ValueError(text)
    return int(text)


def column_type(text: str) -> tuple[str, Kind]:
    name, _sign, kind = text.rpartition("=")
    if not name or kind not in (Kind.NUMBER, Kind.CATEGORY, Kind.DATE):
        raise ValueError(text)
    return name, Kind(kind)


def start(text: str) -> Start:
    match text:
        case "random" | "zeros":
            return text
    return tuple(map(typed_number, text.split(";" if ";" in text else ",")))


def _explained[T](read: Callable[[str], T]) -> Callable[[str], T]:
    def value(text: str) -> T:
        try:
            return read(text)
        except InputError as refusal:
            raise argparse.ArgumentTypeError(str(refusal)) from refusal

    return value


def _or_automatic[T](read: Callable[[str], T]) -> Callable[[str], T | None]:
    def value(text: str) -> T | None:
        return None if text == "auto" else read(text)

    return value


def _one_of[T](values: Mapping[str, T]) -> Callable[[str], T]:
    def choice(text: str) -> T:
        if text not in values:
            raise ValueError(text)
        return values[text]

    return choice
