"""Columns whose numbers would be a guess."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..errors import InputError
from ..i18n import N_, _, listing, shortened
from .field import Field
from .parse.time_style import Doubt
from .table import Period, ValueFormat

DATE_ORDERS = {"dmy": N_("Day first"), "mdy": N_("Month first"), "ymd": N_("Year first")}
PERIODS = {
    Period.MONTHS: N_("Months"),
    Period.QUARTERS: N_("Quarters"),
    Period.HALVES: N_("Half-years"),
    Period.WEEKS: N_("Weeks"),
    Period.YEARS: N_("School years"),
}
MIDNIGHT = {"next-day": N_("The next day"), "same-day": N_("The same day")}


class AmbiguousFormatError(InputError):
    """Two readings of a column are equally likely and give different numbers, so the user must choose."""

    def __init__(self, message: str, flag: str, answers: Mapping[str, ValueFormat]) -> None:
        super().__init__(message)
        self.flag = flag
        self.answers = answers


def check_readable(field: Field, value_format: ValueFormat) -> None:
    """Refuse a column whose numbers would be a guess."""
    contents = field.contents
    if contents.clashing:
        raise InputError(
            _("{name} mixes units that cannot be converted: {units}. Use one unit, or ignore the column.").format(
                name=field.name, units=listing([contents.unit, *contents.clashing])
            )
        )
    if contents.doubt:
        raise _about_times(field.name, contents.doubt, value_format)
    if contents.doubtful:
        comma = "," in contents.doubtful
        raise AmbiguousFormatError(
            _("{name}: in {cell}, is “{mark}” a decimal mark or a thousands mark?").format(
                name=field.name, cell=shortened(contents.doubtful), mark="," if comma else "."
            ),
            "--decimal point|comma",
            {
                _("Decimal mark"): replace(value_format, decimal="," if comma else "."),
                _("Thousands mark"): replace(value_format, decimal="." if comma else ","),
            },
        )


def check_has_year(field: Field) -> None:
    if cell := field.contents.guesses.without_year:
        message = _("{name} holds dates with no year, such as {cell}. Add the year, as in 2024-12-25.")
        raise InputError(message.format(name=field.name, cell=shortened(cell)))


def _about_times(name: str, doubt: Doubt, value_format: ValueFormat) -> AmbiguousFormatError:
    titles: Mapping[Any, str] = {}
    match doubt.setting:
        case "date_order" if "ymd" in doubt.choices:
            message, titles = _("{name}: in {cell}, which number comes first?"), DATE_ORDERS
        case "date_order":
            message, titles = _("{name}: in {cell}, does the day or the month come first?"), DATE_ORDERS
        case "periods":
            message, titles = _("{name}: what kind of period is {cell}?"), PERIODS
        case "midnight":
            message, titles = _("{name}: is {cell} past midnight, on the next day?"), MIDNIGHT
        case _:
            message = _("{name}: which century is {cell} in?")
    flag = f"--{doubt.setting.replace('_', '-')} {'|'.join(map(str, doubt.choices))}"
    answers = {}
    for choice in doubt.choices:
        setting: dict[str, Any] = {doubt.setting: choice}
        title = f"{choice}–{choice + 99}" if isinstance(choice, int) else _(titles[choice])
        answers[title] = replace(value_format, **setting)
    return AmbiguousFormatError(message.format(name=name, cell=shortened(doubt.cell)), flag, answers)
