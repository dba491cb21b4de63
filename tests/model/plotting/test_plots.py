"""What each plot holds, against numbers that are worked out here."""

import numpy as np
import pytest
from scipy import stats

from model.plotting.pictures import PlotGrid, plots_of
from model.plotting.scene import Scene
from tests.tables import plain_descent, random_data, standardised, table_of, trained

X, Y = random_data(20, 1)
RATE, EPOCHS = 0.3, 12


@pytest.fixture(scope="module")
def snapshot():
    return trained(table_of(X, Y), learning_rate=RATE, epochs=EPOCHS, start="zeros")


def theta(epoch=EPOCHS):
    return plain_descent(X, Y, RATE, epoch, [0, 0])


PREDICTED = standardised(X) @ theta()


def drawn(kind, snapshot):
    """The points of every line and set of marks."""
    [plot] = plots_of(kind, snapshot)
    PlotGrid([plot], Scene.of(snapshot))
    return plot, [line.get_xydata() for line in plot.ax.lines]


def holds(lines, across, up):
    wanted = np.column_stack([across, up])
    return any(line.shape == wanted.shape and np.allclose(line, wanted) for line in lines)


def losses():
    return [np.mean((standardised(X) @ theta(epoch) - Y) ** 2) / 2 for epoch in range(EPOCHS + 1)]


@pytest.mark.parametrize(
    ("kind", "across", "up"),
    [
        ("loss", np.arange(EPOCHS + 1), losses()),
        ("fit", Y, PREDICTED),
        ("errors", np.arange(1, 21), PREDICTED - Y),
        ("residuals", PREDICTED, PREDICTED - Y),
        ("quantiles", stats.norm.ppf((np.arange(20) + 0.5) / 20), np.sort(PREDICTED - Y)),
        ("line", X[:, 0], Y),
        ("coefficients", np.arange(EPOCHS + 1), [theta(epoch)[0] for epoch in range(EPOCHS + 1)]),
        ("landscape", *np.transpose([theta(epoch) for epoch in range(EPOCHS + 1)])),
    ],
)
def test_a_plot_holds_the_numbers_that_its_axes_name(kind, across, up, snapshot):
    assert holds(drawn(kind, snapshot)[1], across, up)


def test_the_fitted_and_the_exact_line_are_where_they_belong(snapshot):
    plot, lines = drawn("line", snapshot)
    ends = np.union1d(np.linspace(*plot.ax.get_xlim(), 400), X)
    assert holds(lines, ends, (ends - X.mean()) / X.std() * theta()[0] + theta()[1])
    assert holds(lines, ends, np.polyval(np.polyfit(X[:, 0], Y, 1), ends))


def test_the_bars_are_as_high_as_the_actual_and_the_predicted_values(snapshot):
    heights = [patch.get_xy()[1::4, 1] for patch in drawn("bars", snapshot)[0].ax.patches]
    np.testing.assert_allclose(heights, [Y, PREDICTED])


def test_the_star_is_at_the_optimum_and_the_loss_is_the_same_all_round_a_contour(snapshot):
    plot, lines = drawn("landscape", snapshot)
    assert holds(lines, *np.linalg.lstsq(standardised(X), Y)[0][:, None])
    for contour in plot.ax.patches:
        around = np.mean((contour.get_xy() @ standardised(X).T - Y) ** 2, axis=1)
        np.testing.assert_allclose(around, around[0])


@pytest.mark.parametrize("rows", [300, 30_000])
def test_the_quantile_plot_shows_the_wildest_rows_at_their_true_ranks(rows):
    x, y = random_data(rows, 1)
    y[[5, 17, 50, 99, 200]] += 12
    result = trained(table_of(x, y))
    plot, lines = drawn("quantiles", result)
    dots = max(lines, key=len)
    wanted = np.column_stack([stats.norm.ppf((np.arange(rows) + 0.5) / rows), np.sort(result.predict(slice(None)) - y)])
    np.testing.assert_allclose(dots[-100:], wanted[-100:], atol=1e-9)
    np.testing.assert_allclose(dots[:100], wanted[:100], atol=1e-9)
    assert len(dots) == rows or rows > 2000
    assert all(map(plot.ax.viewLim.contains, *dots.T, strict=True))
