"""Actual against predicted values. A perfect fit lies on y = x."""

from ..i18n import N_, _
from .axes import set_scales
from .plot import SamplePlot
from .ranges import Range, padded, padded_by_ratio, widened, within_reach
from .scene import Scene


class FitPlot(SamplePlot):
    title = N_("Actual against predicted")

    def build(self, scene: Scene) -> None:
        target = scene.problem.dataset.target.title
        self.label(_("Actual {name}").format(name=target), _("Predicted {name}").format(name=target))
        set_scales(self.ax, *[scene.problem.dataset.is_a_power_law] * 2)
        low, high = self.limits(scene)[0]
        diagonal = self.ax.axline((low, low), (high, high), color=self.colours.optimum, linestyle="--", linewidth=1.2)
        self.legend({**self.marks(scene, self.colours.predicted), "y = x": diagonal})
        self._ring = self.ring()

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        if scene.problem.dataset.is_a_power_law:
            return padded_by_ratio(scene.sample.y), padded_by_ratio(scene.sample.y)
        return padded(scene.sample.y), predictions_range(scene)

    def move(self, scene: Scene) -> None:
        self.put(scene, scene.sample.y, within_reach(scene.predicted, self.ax.get_ylim()))
        self._ring.set_data(*scene.chosen[1:])


def predictions_range(scene: Scene) -> Range:
    """The range of the actual values, widened in steps while predictions lie outside it."""
    return widened(padded(scene.sample.y, 0.12), scene.predicted)
