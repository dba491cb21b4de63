"""The `settings` tables of a lesson file, which have the keys of an experiment's settings."""

from collections.abc import Mapping
from typing import Any

import msgspec

from ..errors import InputError
from ..export import experiment_schema
from ..export.run_storage import decode_settings, encode_settings
from ..i18n import _, listing
from ..training.settings import Settings
from .mistakes import content_mistake


def apply_overrides(base: Settings, overrides: Mapping[str, Any]) -> Settings:
    """Return `base` with the values of `overrides`, a `settings` table of a lesson file."""
    values = _encode_settings(base)
    if unknown_keys := overrides.keys() - values.keys():
        message = _("There is no setting called {name}. The settings are: {names}.")
        raise InputError(message.format(name=listing(sorted(unknown_keys)), names=listing(values, len(values))))
    try:
        return decode_settings(msgspec.convert(values | dict(overrides), experiment_schema.Settings))
    except msgspec.ValidationError as error:
        raise InputError(content_mistake(str(error))) from error


def compute_overrides(settings: Settings) -> dict[str, Any]:
    """Return the `settings` table that turns the default settings into `settings`."""
    defaults = _encode_settings(Settings())
    return {key: value for key, value in _encode_settings(settings).items() if value != defaults[key]}


def _encode_settings(settings: Settings) -> dict[str, Any]:
    return dict(msgspec.to_builtins(encode_settings(settings)))
