"""The tables that ship with the program, each with headers in both languages."""

import csv

from .data.table import Table
from .experiment import Experiment
from .i18n import N_, _, language
from .resources import RESOURCES
from .training.settings import Settings

HOUSE_PRICES = "house_prices"
TITLES = {
    HOUSE_PRICES: N_("House prices"),
    "by_hand": N_("Three rows by hand (synthetic)"),
    "study_hours": N_("Study hours (synthetic)"),
    "parabola": N_("Two rows, one weight (synthetic)"),
    "plant_growth": N_("Plant growth, curved (synthetic)"),
    "exam": N_("Pass or fail, yes or no (synthetic)"),
}
_SETTINGS = {
    HOUSE_PRICES: Settings(learning_rate=0.03, epochs=200),
    "by_hand": Settings(learning_rate=0.1, epochs=2, standardise=False, start="zeros"),
    "parabola": Settings(learning_rate=0.2, epochs=30, standardise=False, intercept=False, start="zeros"),
}


def load_example(name: str = HOUSE_PRICES) -> Experiment:
    lines = (RESOURCES / "examples" / f"{name}.{language()}.csv").read_text(encoding="utf-8").splitlines()
    headers, *rows = csv.reader(lines)
    return Experiment(Table.of(headers, rows), _SETTINGS.get(name, Settings()))


def example_title(name: str) -> str:
    return _(TITLES[name])
