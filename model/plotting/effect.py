"""One column's effect on the prediction, over the rows as they would be if the other columns were typical."""

import numpy as np
from matplotlib.artist import Artist

from ..arrays import Vector, spread_over
from ..data.table import Kind
from ..i18n import N_, _
from ..results.effects import Effect
from ..results.new_rows import in_words
from ..results.snapshot import LARGEST
from ..training.problem import Problem
from .axes import set_date_axis
from .lettering import fitted
from .plot import Plot, sticks
from .ranges import Range, padded, within_reach
from .scene import Scene


class EffectPlot(Plot):
    title = N_("Effect")
    options = ("effect",)

    def __init__(self, effect: Effect | None = None) -> None:
        super().__init__()
        self.effect = effect

    @property
    def heading(self) -> str:
        return fitted(self.effect.variable.name, 16) if self.effect else ""

    @property
    def picture_heading(self) -> str:
        return fitted(self.effect.variable.name, 30) if self.effect else ""

    def suits(self, problem: Problem) -> bool:
        return self.effect is not None and self.effect.problem is problem

    def depends_on(self, scene: Scene) -> object:
        return self.effect

    def subtitle(self, scene: Scene) -> str:
        return self.caption(scene) or (_("other columns typical") if len(scene.problem.dataset.variables) > 1 else "")

    def caption(self, scene: Scene) -> str:
        partner = self.effect and self.effect.partner
        return _("by {name}").format(name=partner.name) if partner else ""

    def build(self, scene: Scene) -> None:
        self._ring = self.ring()
        if (effect := self.effect) is None or not len(effect.grid):
            return
        self.label(effect.variable.title, scene.problem.dataset.target.title)
        set_date_axis(self.ax, effect.variable.kind is Kind.DATE, self._letters[0] // 14)
        is_category = effect.variable.kind is Kind.CATEGORY
        grid, across = self._by_category(effect) if is_category else (effect.grid, effect.values)
        size = 4.5 if len(across) < 60 else 3 if len(across) < 400 else 2
        entries: dict[str, Artist] = {}
        for at, curve in enumerate(effect.curves):
            among, colour = effect.nearest_curve == at, self.colours.series[at]
            self.ax.plot(across[among], effect.adjusted[among], "o", color=colour, ms=size, mew=0, alpha=0.35)
            points = (grid, within_reach(curve, self.limits(scene)[1]))
            if is_category:
                points = sticks(points[1], grid - 0.4, grid + 0.4)[::-1]
            line = self.ax.plot(*points, color=colour if effect.partner else self.colours.optimum, lw=2, zorder=3)[0]
            if effect.partner:
                entries[in_words(effect.partner, effect.partner_values[at])] = line
        if entries:
            self.legend(entries)
        self.pickable = (effect.rows, across, effect.adjusted)

    def limits(self, scene: Scene) -> tuple[Range, Range]:
        effect = self.effect
        if effect is None or not len(effect.grid):
            return (0, 1), (0, 1)
        across = (-0.6, len(effect.grid) - 0.4) if effect.variable.kind is Kind.CATEGORY else padded(effect.grid, 0.03)
        heights = np.clip(np.append(effect.adjusted, np.median(effect.curves, axis=1)), -LARGEST, LARGEST)
        return across, padded(np.append(heights, np.clip(effect.curves, *padded(heights, 0.5))))

    def move(self, scene: Scene) -> None:
        if self.pickable:
            rows, across, up = self.pickable
            self._ring.set_data(across[rows == scene.selected], up[rows == scene.selected])

    def _by_category(self, effect: Effect) -> tuple[Vector, Vector]:
        """Where each category stands, from the lowest prediction up, and each row. Of many, only a few are named."""
        order = np.argsort(effect.curves.mean(axis=0), kind="stable")
        places = np.argsort(order).astype(np.float64)
        longest = max(len(in_words(effect.variable, level)) for level in effect.grid)
        named = spread_over(len(order), max(2, self._letters[0] // min(13, longest * 4 // 3 + 3)))
        room = max(4, (self._letters[0] - 4) * 3 // 4 // max(1, len(named)))
        self.ax.set_xticks(named, [fitted(in_words(effect.variable, effect.grid[order[at]]), room) for at in named])
        jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(effect.values))
        return places, np.interp(effect.values, effect.grid, places) + jitter
