"""What all plots share.

A plot has a still part (axes, labels, reference lines), which is slow to draw, and a few moving artists, which are
quick. `show` moves the second and reports whether the first has changed, so that a canvas can keep it as a picture.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..arrays import Indices, Vector, holds
from ..i18n import _, language
from ..training.problem import Problem
from .axes import round_ticks
from .lettering import fitted, use_plain_text
from .palette import Palette, Style
from .ranges import Range
from .scene import Scene


class Plot(ABC):
    title: ClassVar[str]
    """Untranslated."""
    options: ClassVar[tuple[str, ...]] = ()
    """The attributes that the user sets."""
    ax: Axes

    def __init__(self) -> None:
        self.moving: list[Artist] = []
        self.style = Style()
        self.pickable: tuple[Indices, Vector, Vector] | None = None
        """Rows of the table, and where each is drawn."""
        self._letters = (56, 28)
        """About how many fit along each axis."""
        self._built: tuple[object, object] | None = None
        self._limits: tuple[Range, Range] | None = None

    @abstractmethod
    def build(self, scene: Scene) -> None:
        """Make the artists on empty axes."""

    @abstractmethod
    def limits(self, scene: Scene) -> tuple[Range, Range]:
        """The ranges of the axes. They should change seldom in a run, since each change draws the still part again."""

    @abstractmethod
    def move(self, scene: Scene) -> None:
        """Put the moving artists where the scene has them."""

    def depends_on(self, scene: Scene) -> object:
        """Whatever besides the problem the still part is made from."""
        return None

    def suits(self, problem: Problem) -> bool:
        """Whether it can be drawn, with the options that it has."""
        return True

    def caption(self, scene: Scene) -> str:
        """Text that changes with the epoch. It is not an artist, because matplotlib draws text slowly."""
        return ""

    def subtitle(self, scene: Scene) -> str:
        """The caption of a saved picture, which has to stand alone."""
        return self.caption(scene)

    @property
    def heading(self) -> str:
        return _(self.title)

    @property
    def picture_heading(self) -> str:
        """The heading of a saved picture, which has more room for it."""
        return self.heading

    @property
    def colours(self) -> Palette:
        return self.style.colours

    def twin(self) -> Self:
        """The same plot with the same options, for drawing on another figure."""
        twin = type(self)()
        for name in self.options:
            setattr(twin, name, getattr(self, name))
        return twin

    def attach(self, figure: Figure) -> None:
        use_plain_text()
        self.ax = figure.add_axes((0, 0, 1, 1))
        self._built = None

    def is_made_for(self, scene: Scene, style: Style) -> bool:
        """Whether it already shows this problem, in this style and language."""
        return self._built is not None and self._built[0] == _setting(scene, style)

    def show(self, scene: Scene, style: Style) -> bool:
        """Bring the artists up to date. Returns whether the still part must be drawn again."""
        if scene.is_held and self.is_made_for(scene, style):
            self.move(scene)
            return False
        basis = (_setting(scene, style), (self._letters, self.depends_on(scene)))
        if basis != self._built:
            if self._built is None or style != self.style:
                self.style = style
                self._restyle()
            self._limits = None
            self._empty()
            self.build(scene)
            self._built = basis
        limits = self.limits(scene)
        changed = limits != self._limits
        if changed:
            self._limits = limits
            self.ax.set_xlim(limits[0])
            self.ax.set_ylim(limits[1])
        self.move(scene)
        return changed

    def place(self, left: float, bottom: float, width: float, height: float) -> None:
        """Take this share of the figure. Margins follow the size of the text, so no layout engine has to run."""
        figure = self.ax.get_figure(root=True)
        assert figure
        across, up = self.style.points / 72 / figure.get_size_inches()
        room = (max(0.05, width - 7.4 * across), max(0.05, height - 5.3 * up))
        self._letters = (int((room[0] / across + 3) * 0.5) * 4, int((room[1] / up + 3) * 0.5) * 4)
        self.ax.set_position((left + 5.8 * across, bottom + 3.5 * up, *room))

    def row_at(self, x: float, y: float) -> int | None:
        """The table row drawn at this pixel, if any."""
        if self.pickable is None or not len(self.pickable[0]):
            return None
        rows, across, up = self.pickable
        distances = np.hypot(*(self.ax.transData.transform(np.column_stack([across, up])) - (x, y)).T)
        distances = np.nan_to_num(distances, nan=np.inf)
        near = 1.5 * self.style.points * self.ax.figure.dpi / 72
        return int(rows[distances.argmin()]) if distances.min() < near else None

    def animated[A: Artist](self, artist: A) -> A:
        artist.set_animated(True)
        self.moving.append(artist)
        return artist

    def patch[P: Patch](self, patch: P) -> P:
        """Add a moving shape."""
        self.ax.add_artist(patch)
        return self.animated(patch)

    def line(self, colour: str, **look: Any) -> Line2D:
        """A moving line, empty as yet."""
        return self.animated(self.ax.plot([], [], color=colour, **look)[0])

    def dots(self, colour: str, size: float = 5, marker: str = "o", **look: Any) -> Line2D:
        return self.line(colour, linestyle="", marker=marker, markersize=size, **{"markeredgewidth": 0, **look})

    def ring(self) -> Line2D:
        """The mark of the selected row."""
        return self.dots(self.colours.text, 11, markerfacecolor="none", markeredgewidth=1.5)

    def label(self, across: str, up: str) -> None:
        look: dict[str, Any] = {"fontsize": self.style.points, "color": self.colours.muted, "labelpad": 2}
        self.ax.set_xlabel(fitted(across, self._letters[0]), **look)
        self.ax.set_ylabel(fitted(up, self._letters[1]), **look)

    def legend(self, entries: Mapping[str, Artist]) -> None:
        """One row above the axes, where it covers no data; a longer list stands in the top right corner."""
        is_row = len(entries) <= 4
        crowded = sum(len(name) + 5 for name in entries) > self._letters[0]
        self.ax.legend(
            entries.values(),
            [
                fitted(name, max(7, self._letters[0] // len(entries) - 4) if is_row and crowded else 20)
                for name in entries
            ],
            loc="lower right" if is_row else "upper right",
            bbox_to_anchor=(1, 1),
            ncols=len(entries) if is_row else 1,
            labelspacing=0.15,
            frameon=False,
            fontsize=self.style.points,
            labelcolor=self.colours.muted,
            borderpad=0,
            borderaxespad=0.3,
            handlelength=1.3,
            handletextpad=0.4,
            columnspacing=1,
        )

    def _empty(self) -> None:
        """This is much quicker than `Axes.clear`, which makes every tick anew."""
        ax = self.ax
        for artist in (*ax.lines, *ax.collections, *ax.patches, *ax.texts, *filter(None, [ax.get_legend()])):
            artist.remove()
        self.moving, self.pickable = [], None
        ax.set_autoscale_on(False)
        for axis in (ax.xaxis, ax.yaxis):
            if axis.get_scale() == "linear":
                axis.set_major_locator(round_ticks(3))

    def _restyle(self) -> None:
        ax, colours, size = self.ax, self.colours, self.style.points - 0.5
        ax.figure.set_facecolor(colours.surface)
        ax.set_facecolor(colours.surface)
        for side, spine in ax.spines.items():
            spine.set(visible=side == "bottom", color=colours.line)
        ax.grid(color=colours.line, linewidth=0.6)
        ax.set_axisbelow(True)
        ax.tick_params(length=0, bottom=False, left=False, labelsize=size, labelcolor=colours.muted)
        for axis in (ax.xaxis, ax.yaxis):
            axis.get_offset_text().set(fontsize=size, color=colours.muted)


class SamplePlot(Plot):
    """A plot with a mark for each row of the sample."""

    def marks(self, scene: Scene, colour: str) -> dict[str, Line2D]:
        """Dots for the training rows and then, if there are any, hollow diamonds for the held-out ones."""
        size = 5.5 if len(scene.sample.rows) < 60 else 3.5 if len(scene.sample.rows) < 400 else 2.5
        self._marks = {_("training"): self.dots(colour, size, alpha=0.85)}
        if scene.problem.validation:
            self._marks[_("held out")] = self.dots(
                self.colours.text, size, "D", markerfacecolor="none", markeredgewidth=0.9
            )
        return self._marks if scene.problem.validation else {}

    def put(self, scene: Scene, across: Vector, up: Vector, rows: Indices | None = None) -> None:
        """Move the marks to these places. They are for the sample's rows, unless others are given."""
        held_out = scene.sample.held_out if rows is None else holds(scene.problem.dataset.held_out, rows)
        for marks, among in zip(self._marks.values(), (~held_out, held_out), strict=False):
            marks.set_data(across[among], up[among])
        self.pickable = (scene.sample.rows if rows is None else rows, across, up)

    def caption(self, scene: Scene) -> str:
        return sample_note(len(scene.sample.rows), scene.sample.total)


def _setting(scene: Scene, style: Style) -> object:
    return scene.problem, style, language(), scene.concealed


def sample_note(shown: int, total: int) -> str:
    return _("{shown} of {total:,} rows, worst included").format(shown=shown, total=total) if shown < total else ""


def sticks(across: Vector, start: Vector, end: Vector) -> tuple[Vector, Vector]:
    """Upright segments as the data of one line, which draws far faster than a collection."""
    return np.repeat(across, 3), np.column_stack([start, end, np.full(len(end), np.nan)]).ravel()
