"""The positive class of a column whose header defines its codes, in the real window."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

from tests.journeys.test_yes_or_no import choose
from tests.losses import claims


@pytest.mark.parametrize(("yes", "no"), [(1, 2), (0, 1)])
def test_defined_code_is_selected_and_can_be_changed(user, write, yes, no):
    frame = claims(150)
    expected = smf.logit("crashed ~ age + power", frame).fit(disp=0).params[1:]
    codes = {f"crashed ({yes}=yes, {no}=no)": np.where(frame.crashed, yes, no)}
    user.open(write(frame[["age", "power"]].assign(**codes).to_csv(index=False)))
    user.train()
    combo_box = user.window.settings.yes.box
    assert combo_box.currentText() == str(yes)
    np.testing.assert_allclose(user.bench.result.formula.slopes, expected, rtol=1e-5)
    choose(user, combo_box, str(no))
    user.train()
    np.testing.assert_allclose(user.bench.result.formula.slopes, -expected, rtol=1e-5)
