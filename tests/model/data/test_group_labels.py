import numpy as np
import pytest

from model.cli.fit_command import fit
from tests.panel_data import compute_clustered_errors, make_panel
from tests.program import fit_json

NAMED_FLAGS = ("--features", "x", "--group", "unit")
LABELS = pytest.mark.parametrize("labels", [None, [str(7 * index + 1) for index in range(30)]], ids=["text", "numbers"])


def blank_labels(frame, is_blank):
    return frame.assign(unit=frame.unit.mask(is_blank))


def assert_clustered_like(result, frame):
    assert (result["group"], result["rows_used"]) == ("unit", len(frame))
    assert result["exact"]["standard_errors"] == pytest.approx(compute_clustered_errors(frame).tolist())


@LABELS
@pytest.mark.parametrize("flags", [NAMED_FLAGS, ("--features", "x")], ids=["named", "detected"])
def test_merged_cells_are_filled_down(labels, flags, write):
    frame = make_panel(np.random.default_rng(0).integers(3, 10, 30), labels)
    result = fit_json(write(blank_labels(frame, frame.unit.duplicated()).to_csv(index=False)), *flags)
    assert_clustered_like(result, frame)
    assert "Blank cells in unit are read as merged cells" in " ".join(result["notes"])


@LABELS
@pytest.mark.parametrize("marker", ["", "NA"])
def test_rows_without_a_label_in_the_named_column_are_excluded(labels, marker, write):
    frame = blank_labels(make_panel([6] * 30, labels), np.arange(180) % 9 == 4)
    result = fit_json(write(frame.to_csv(index=False, na_rep=marker)), *NAMED_FLAGS)
    assert_clustered_like(result, frame.dropna())
    notes = " ".join(result["notes"])
    assert "20 rows out (no group label in unit)" in notes and "gaps" not in notes


def test_scattered_labels_are_not_filled_down(write):
    frame = make_panel([6] * 30)
    frame = blank_labels(frame, frame.unit.duplicated())
    frame = frame.iloc[[0, *np.random.default_rng(0).permutation(np.arange(1, 180))]]
    assert_clustered_like(fit_json(write(frame.to_csv(index=False)), *NAMED_FLAGS), frame.dropna())


def test_repeated_labels_with_regular_blanks_are_not_filled_down(write):
    frame = blank_labels(make_panel([6] * 30), np.arange(180) % 2 == 1)
    assert_clustered_like(fit_json(write(frame.to_csv(index=False)), *NAMED_FLAGS), frame.dropna())


def test_detected_groups_keep_unlabelled_rows_in_one_cluster(write):
    frame = blank_labels(make_panel([6] * 30), np.arange(180) % 9 == 4)
    result = fit_json(write(frame.to_csv(index=False)))
    assert_clustered_like(result, frame)
    assert "20 rows have no unit and count together as one group" in " ".join(result["notes"])


def test_text_among_numeric_labels_is_a_label(write):
    frame = make_panel([6] * 30, ["A7", *map(str, range(29))])
    assert_clustered_like(fit_json(write(frame.to_csv(index=False)), *NAMED_FLAGS), frame)


def test_validation_fraction_counts_only_labelled_rows(write):
    frame = blank_labels(make_panel([6] * 30), np.arange(180) >= 120)
    result = fit_json(write(frame.to_csv(index=False)), *NAMED_FLAGS, "--validation", "0.25")
    assert result["rows_used"] == 90


def test_group_column_without_labels_is_refused(write, capsys):
    path = write(make_panel([6] * 30).assign(unit="").to_csv(index=False))
    assert fit([str(path), *NAMED_FLAGS]) == 2
    assert "Group column unit has a label in 0 of the usable rows" in capsys.readouterr().err
