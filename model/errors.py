"""The exceptions whose messages are written for users."""

from collections.abc import Sequence

from .i18n import _, listing


class InputError(Exception):
    """The data or a setting cannot be used. The message names the location, the cause and the remedy."""


class DivergenceError(InputError):
    """Training has diverged, so there is no formula to predict with or to export."""


class InvalidChoiceError(InputError):
    """The parameter `name` has a `value` that is none of its `choices`."""

    def __init__(self, name: str, value: object, choices: Sequence[str]) -> None:
        message = _("{name} must be one of {choices}, but is {value}.")
        super().__init__(message.format(name=name, choices=listing(choices, len(choices)), value=repr(value)))
