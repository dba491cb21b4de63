"""The window's plots have Qt's text, which must stand where matplotlib's own would."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure

from gui.platform.preferences import Preferences
from gui.widgets import theme
from gui.widgets.renderer import Renderer
from model.plotting.lettering import use_fonts


def inked(renderer, **look):
    """The left, top, right and bottom of a red text."""
    figure = Figure((4, 4), dpi=100)
    figure.text(0.5, 0.5, "房价 (万元) −1.5", size=18, color="red", **look)
    figure.draw(renderer)
    rows, columns = np.nonzero((np.asarray(renderer.buffer_rgba())[..., :3] == (255, 0, 0)).all(axis=2))
    return [columns.min(), rows.min(), columns.max(), rows.max()]


@pytest.mark.parametrize(
    "look", [{}, {"ha": "right", "va": "top"}, {"rotation": 90, "ha": "center", "va": "center"}, {"rotation": -30}]
)
def test_text_stands_where_matplotlib_would_put_it(qapp, look):
    theme.apply(Preferences.load())
    use_fonts()
    assert inked(Renderer(400, 400, 100), **look) == pytest.approx(inked(RendererAgg(400, 400, 100), **look), abs=3)
