"""Log doses, unreachable readings and fiscal years in the real window."""

import pytest

from gui.panels.predict.tab import BACKWARDS
from tests.model.results.test_dose_scale import LOG_DOSES, write_table
from tests.model.results.test_series_periods import make_fiscal_frame
from tests.program import fit_json


def read_listing(user, listing, qapp):
    user.click(listing.copy)
    return [line.split("\t") for line in qapp.clipboard().text().splitlines()[1:]]


def test_each_reading_gets_an_answer_or_a_reason_and_the_dose_scale_can_be_changed(user, write, qapp):
    path = write_table(write, "log10 conc", LOG_DOSES)
    user.open(path)
    curve, dose_scale = user.window.settings.more.curve, user.window.settings.more.dose_scale
    curve.activated.emit(curve.findText("Sigmoid (four parameters)"))
    user.wait()
    user.train()
    assert "10^log10 conc" in user.formula
    tab = user.tab("predict")
    user.wait()
    tab.modes.setCurrentIndex(BACKWARDS)
    page = tab.backwards
    page.entry.setText("52; 500")
    user.wait()
    reachable, unreachable = read_listing(user, page.listing, qapp)
    assert float(reachable[1]) == pytest.approx(2.3, abs=0.1) and unreachable[1] == "above the curve"

    dose_scale.activated.emit(dose_scale.findText("dose"))
    user.wait()
    user.train()
    assert user.formula == fit_json(path, "--curve", "sigmoid", "--dose-scale", "linear")["formula"]


def test_fiscal_years_are_forecast_in_their_order_until_that_is_undone(user, write, qapp):
    frame = make_fiscal_frame(format_year=lambda year: f"{year}-{year % 100 + 1}").drop(columns="date")
    user.open(write(frame.to_csv(index=False)))
    user.train()
    page = user.tab("predict").forecast
    assert read_listing(user, page.listing, qapp)[0][0] == "2024-25 Apr"

    (offer,) = (line for line in user.window.data.offers.lines if "starts with Month Apr" in line.text.text())
    user.click(offer.accept)
    user.train()
    assert read_listing(user, page.listing, qapp)[0][0] == "2024-25 Jan"
