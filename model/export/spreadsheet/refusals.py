"""Why a spreadsheet's formula cannot read a column."""

from ...data.field import Field
from ...errors import InputError
from ...i18n import _, shortened


def misread(field: Field, example: str) -> InputError:
    message = _("A spreadsheet would misread “{text}” in {name}. Correct it, or export the workbook instead.")
    return InputError(message.format(text=shortened(example), name=field.name))


def too_early(field: Field, example: str) -> InputError:
    message = _("{name} has “{text}”, and a spreadsheet's dates begin in March 1900. Export the workbook instead.")
    return InputError(message.format(text=shortened(example), name=field.name))


def mixed(field: Field) -> InputError:
    message = _("{name} is written in several ways that a spreadsheet cannot tell apart. Export the workbook instead.")
    return InputError(message.format(name=field.name))
