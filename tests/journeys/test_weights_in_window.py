import json

from PySide6.QtWidgets import QComboBox

from tests.tables import make_survey
from tests.user import Button


def test_weight_type_is_named_and_can_be_changed(user, write):
    frame = make_survey("logistic")
    user.open(write(frame.to_csv(index=False)))
    user.set("row_weights", "w")
    user.train()
    formula, hint = user.formula, user.window.settings.more.hints["weights"]
    assert "sampling weights" in hint.text()
    box = user.window.findChild(QComboBox, "weight_type")
    box.setCurrentText("frequency")
    box.activated.emit(box.currentIndex())
    user.wait()
    assert f"N = {frame.w.sum():,}" in hint.text()
    assert (user.formula, user.bench.result.problem.standard_errors) == (formula, "classical")


def test_older_experiment_keeps_its_choices_unless_the_user_takes_the_current_rules(user, write):
    frame = make_survey("logistic").astype(str)
    table = {"headers": list(frame), "blocks": [frame.T.to_numpy().tolist()]}
    table["weighting"] = {"term": {"column": 1}, "are_errors": False}
    path = write(json.dumps({"format": "gradient-lab-experiment", "version": 3, "table": table}), "old.gradlab")
    for answer, expected_type in ((Button.Ok, "frequency"), ("Use the current rules", "sampling")):
        user.open(path, answer)
        assert "Weight type: frequency" in user.told[-1]
        assert user.bench.prepared.problem.dataset.weights.weight_type == expected_type
