import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

from tests.tables import uniform

pytestmark = pytest.mark.not_about_plots


def test_groups_setting_names_duplicates_and_reverses_them(user, write):
    frame, _noise = uniform(60, "aby")
    user.open(write(pd.concat([frame] * 3).to_csv(index=False)))
    user.train()
    groups = user.window.findChild(QComboBox, "groups")
    assert groups.currentText() == "automatic (duplicate rows)"
    assert user.bench.prepared.problem.standard_errors == "clustered"
    QTest.keyClick(groups, Qt.Key.Key_Down)
    user.wait()
    assert groups.currentText() == "none"
    assert user.bench.prepared.problem.standard_errors == "classical"
