"""A yes or a no, counts, outliers, weights and the lasso, in the real window."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gui.table.offer import Offers
from gui.tabs import TABS
from tests.losses import claims
from tests.tables import uniform
from tests.user import Button

FRAME = claims(150)
WORDS = FRAME[["age", "power"]].assign(crashed=np.where(FRAME.crashed, "yes", "no"))
REFERENCE = smf.logit("crashed ~ age + power", FRAME).fit(disp=0)


def shows(user, reference):
    np.testing.assert_allclose(np.roll(user.bench.result.formula.coefficients, 1), reference, rtol=1e-6)


def choose(user, box, text):
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())
    user.wait()


def plots(user):
    return [card.plot.heading for card in user.tab("training").cards]


def every_tab(user):
    for name in TABS:
        user.tab(name)


def test_one_click_predicts_the_last_column_and_the_views_follow(user, write):
    user.open(write(WORDS.to_csv(index=False)))
    assert not user.window.settings.yes.isVisible()
    user.click(user.window.findChild(Offers).lines[0].accept)
    user.train()
    shows(user, REFERENCE.params)
    assert user.formula.startswith("P(crashed = yes) = 1 / (1 + exp(")
    assert user.window.result.on_new_rows.text().startswith("Right for")
    assert plots(user) == ["Loss", "Decision boundary", "Confusion matrix", "ROC curve"]
    age, power = user.tab("training").cards[1].plot._boundary.get_data()
    np.testing.assert_allclose(REFERENCE.predict(pd.DataFrame({"age": age, "power": power})), 0.5, atol=1e-6)
    every_tab(user)
    assert "interval of the probability" in user.tab("predict").one_row.interval.text()

    choose(user, user.window.settings.yes.box, "no")
    user.train()
    shows(user, -REFERENCE.params)
    user.open(write("x,y\n1,2\n2,5\n3,5\n", "line.csv"), Button.Discard)
    assert plots(user) == ["Loss", "Actual against predicted", "Error of each row", "Actual and predicted"]


def test_dragging_the_threshold_moves_the_counts_and_the_boundary(user, write):
    user.open(write(FRAME[["age", "power", "crashed"]].to_csv(index=False)))
    user.train()
    _loss, boundary, card, _roc = user.tab("training").cards
    QTest.mousePress(card.canvas, Qt.MouseButton.LeftButton, pos=user.point_of(card, 0.5, 0))
    QTest.mouseMove(card.canvas, user.point_of(card, 0.2, 0))
    QTest.mouseRelease(card.canvas, Qt.MouseButton.LeftButton, pos=user.point_of(card, 0.2, 0))
    user.wait()
    assert card.threshold.value() == 0.2
    assert [int(text.get_text().strip("✓✗ ")) for text in card.plot._counts] == list(REFERENCE.pred_table(0.2).ravel())
    age, power = boundary.plot._boundary.get_data()
    np.testing.assert_allclose(REFERENCE.predict(pd.DataFrame({"age": age, "power": power})), 0.2, atol=1e-6)


def test_a_target_of_three_categories_asks_which_to_predict(user, write):
    frame = WORDS.assign(crashed=np.where(FRAME.crashed, "wreck", np.where(FRAME.index % 2, "dent", "fine")))
    user.open(write(frame.to_csv(index=False)))
    choose(user, user.window.data.target, "crashed")
    assert user.window.settings.yes.isVisible()
    assert user.window.result.buttons[2].text() == "wreck against the rest"
    user.click(user.window.result.buttons[2])
    user.do("skip")
    shows(user, REFERENCE.params)


def test_separable_classes_are_mended_by_the_penalty_that_is_offered(user, write):
    user.open(write(FRAME[["power"]].assign(y=1 * (FRAME.power > 90)).to_csv(index=False)))
    user.train()
    assert user.verdict.startswith("No formula is best")
    assert (plots(user)[1], user.window.result.exact.isEnabled()) == ("The S-curve", False)
    every_tab(user)
    user.click(user.window.result.buttons[0])
    user.do("skip")
    assert user.verdict.startswith("Converged")


def test_outliers_are_discounted_and_counts_get_their_loss_in_one_click(user, write):
    frame, noise = uniform(60, "x")
    frame = frame.assign(y=2 * frame.x + noise + 40 * (frame.index == 7))
    user.open(write(frame.to_csv(index=False)))
    user.train()
    user.click(user.window.result.alternative)
    user.do("skip")
    shows(user, smf.rlm("y ~ x", frame).fit(tol=1e-14, conv="coefs", maxiter=500).params)
    every_tab(user)

    frame = frame.assign(y=np.random.default_rng(0).poisson(np.exp(frame.x / 2 - 2)))
    user.open(write(frame.to_csv(index=False), "counts.csv"), Button.Discard)
    user.train()
    assert user.window.result.remedy.text() == "Use the Poisson loss"
    user.click(user.window.result.remedy)
    user.do("skip")
    shows(user, smf.glm("y ~ x", frame, family=sm.families.Poisson()).fit(tol=1e-13).params)
    every_tab(user)


def test_a_last_column_of_errors_is_neither_feature_nor_target_and_gives_error_bars(user, write):
    user.open(write(FRAME[["power", "premium", "sigma"]].to_csv(index=False)))
    user.window.settings.toggle.click()
    user.set("row_weights", "sigma")
    choose(user, user.window.settings.more.weighting, "errors σ")
    user.train()
    reference = smf.wls("premium ~ power", FRAME, weights=FRAME.sigma**-2).fit()
    shows(user, reference.params)
    assert f"χ² = {reference.ssr:.4g}" in user.window.result.notes.text()
    ends = user.tab("landscape").line.plot._bars.get_ydata().reshape(-1, 3)
    np.testing.assert_allclose(ends[:, 1] - ends[:, 0], 2 * FRAME.sigma)
    every_tab(user)
    assert user.bench.document.modified
    user.do("undo")
    user.do("undo")
    assert (user.window.settings.more.weights.text(), user.bench.document.modified) == ("", False)


def test_the_lasso_is_chosen_drawn_and_set_by_a_click(user, write):
    user.open(write(FRAME[["age", "power", "sigma", "visits", "premium"]].to_csv(index=False)))
    user.do("choose_lasso")
    user.do("skip")
    assert "under the lasso" in user.verdict
    card = user.tab("training").cards[3]
    user.click(card.canvas, at=user.point_of(card, 40, 0))
    assert user.bench.settings.lasso == pytest.approx(40, rel=0.05)
    assert list(user.bench.result.formula.slopes != 0) == [False, True, False, False]
    every_tab(user)


def test_newtons_method_is_stepped_like_any_other(user, write):
    user.open(write(FRAME[["age", "power", "crashed"]].to_csv(index=False)))
    choose(user, user.window.settings.more.optimizer, "Newton's method")
    after = user.tab("epoch").worked.after
    user.do("step")
    np.testing.assert_allclose(user.bench.result.trained, after)
    user.train()
    assert user.timeline.value() < 10
    shows(user, REFERENCE.params)


def test_a_double_click_for_the_stage_leaves_the_threshold(user, write):
    user.open(write(FRAME[["age", "power", "crashed"]].to_csv(index=False)))
    user.show_plots(True)
    user.train()
    card = user.window.tabs.pages["training"].cards[2]
    point = user.point_of(card, 0.3, np.mean(card.plot.ax.get_ylim()))
    user.click(card.canvas, at=point)
    assert card.view_state.threshold == pytest.approx(0.3, abs=0.02)
    QTest.mouseDClick(card.canvas, Qt.MouseButton.LeftButton, pos=point)
    user.wait()
    assert user.window.theatre.is_on_stage and card.view_state.threshold == 0.5
