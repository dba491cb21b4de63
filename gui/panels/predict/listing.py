"""A table of answers, with a button that copies it."""

from gui.state.requests import Requests
from gui.views.base import copy_text
from gui.widgets.controls import button
from gui.widgets.grid import Grid, rows_as_text
from model.i18n import N_


class Listing(Grid):
    def __init__(self, name: str, requests: Requests) -> None:
        """Its owner gives the button `copy` a place."""
        super().__init__(name)
        self.table: list[list[str]] = [[]]
        self.copy = button(N_("Copy table"), lambda: copy_text(requests, rows_as_text(self.table)))

    def show_table(self, table: list[list[str]]) -> None:
        self.table = table
        self.show_rows(table)
        self.copy.setEnabled(len(table) > 1)
