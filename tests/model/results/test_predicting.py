import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from model.data.io.reading import read_text
from model.errors import InputError
from model.results.curve import Curve
from model.results.intervals import Margins
from model.results.new_rows import extents
from model.results.predicted_table import predict_table
from model.results.prediction import predict_typed
from tests.tables import people, random_data, table_of, trained

TEXT = people().to_csv(index=False)


def test_a_row_that_cannot_be_predicted_is_left_blank_with_its_reason():
    result = trained(TEXT, ["fill(region)", "log(age)", "category(kids)"])
    new = "region,age,kids\neast,30,1\nmars,30,1\n,30,1\neast,0,1\neast,30,9\neast,,1\neast,old,1\neast,40,1\n"
    predicted = predict_table(result, read_text(new))
    assert [bool(cell) for cell in predicted.table.columns[3].cells] == [1, 0, 1, 0, 0, 0, 0, 1]
    assert [note[:27] for note in predicted.table.columns[-1].cells] == [
        *("", "region has a category that ", "", "log(age) has no value: a lo"),
        *("kids has a category that no", "age has a gap.", "age cannot be read.", ""),
    ]
    assert predicted.notes[0].startswith("Row 2, region: the category “mars”")


def test_a_file_that_has_the_target_is_scored_on_it():
    new = people(50, seed=1, gaps=False)
    predicted = predict_table(trained(TEXT, ["age", "smoker*bmi"], "log(cost)"), read_text(new.to_csv(index=False)))
    values = predicted.table.columns[7].cells.cast(float)
    scores = (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
    assert list(predicted.score.data.values()) == pytest.approx([50, *(score(new.cost, values) for score in scores)])
    assert predicted.notes[0] == str(predicted.score)


def test_a_typed_row_may_lack_what_is_filled_and_is_told_of_a_domain():
    result = trained(TEXT, ["fill(bmi)", "log(age)"])
    ranges = extents(result.problem.dataset)
    typed = predict_typed(result, dict(zip(ranges, ["", str(people().age[0])], strict=True)), ranges, None)
    assert typed.value == pytest.approx(result.predict(slice(1))[0])
    with pytest.raises(InputError, match="a logarithm needs"):
        predict_typed(result, dict(zip(ranges, ["30", "-1"], strict=True)), ranges, None)


def solve(result, y):
    return Curve(result.problem).solve(result.formula, Margins.of(result.problem), y)


def test_a_line_read_backwards_has_the_textbooks_calibration_interval():
    x, y = random_data(15, 1)
    x, wanted = x[:, 0], y.mean() + 1
    slope, intercept = np.polyfit(x, y, 1)
    margin = stats.t.ppf(0.975, 13) ** 2 * np.sum((y - slope * x - intercept) ** 2) / 13
    # (wanted − ŷ)² = t²s²(1 + 1/n + d²/Sxx), with d = x − x̄
    ends = np.roots([slope**2 - margin / (15 * x.var()), -2 * slope, 1 - margin * (1 + 1 / 15)]) + x.mean()
    [found] = solve(trained(table_of(x[:, None], y)), wanted)
    assert [found.x, found.low, found.high] == pytest.approx([(wanted - intercept) / slope, *np.sort(ends)], rel=1e-6)


def test_a_curve_read_backwards_gives_each_answer_or_says_that_there_is_none():
    x = np.linspace(-3, 3, 13)
    result = trained(table_of(x[:, None], x**2), degree=2)
    assert [each.x for each in solve(result, 4)] == pytest.approx([-2, 2])
    assert not solve(result, 100)[0].is_within_data
    with pytest.raises(InputError, match="never gives"):
        solve(result, -1)
    with pytest.raises(InputError, match="never gives"):
        solve(trained(table_of(x[:, None], 1.0 * (x > 0)), ["x1>0"]), 0.5)
