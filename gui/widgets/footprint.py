"""The part of a canvas that artists have drawn on. On a large screen, painting only that keeps playback smooth."""

from collections.abc import Iterable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PySide6.QtCore import QRectF
from PySide6.QtGui import QRegion

from model.arrays import Matrix, runs

_TILE = 64


def footprint(artists: Iterable[Artist], figure: Figure, pixel_ratio: float) -> QRegion:
    """The region that the artists cover, in whole tiles and in the widget's own coordinates."""
    width, height = figure.bbox.size
    last = np.array([width, height]) // _TILE
    # Each box adds 1 to its tiles, once its four corners have been summed along both axes.
    corners = np.zeros(last.astype(int) + 2, int)
    for artist in artists:
        low, high = _boxes(artist, figure)
        (left, bottom), (right, top) = (np.clip(ends // _TILE, 0, last).astype(int).T for ends in (low, high))
        for x, y, sign in ((left, bottom, 1), (right + 1, bottom, -1), (left, top + 1, -1), (right + 1, top + 1, 1)):
            np.add.at(corners, (x, y), sign)
    region, size = QRegion(), _TILE / pixel_ratio
    for row, tiles in enumerate(corners.cumsum(axis=0).cumsum(axis=1).T):
        for run in runs(tiles > 0):
            top = height / pixel_ratio - (row + 1) * size
            region += QRectF(run.start * size, top, len(run) * size, size).toAlignedRect()
    return region


def _boxes(artist: Artist, figure: Figure) -> tuple[Matrix, Matrix]:
    """Lower left and upper right corners, in pixels: around each piece of a line, or else around all its axes."""
    if not isinstance(artist, Line2D):
        low, high = (artist.axes.bbox if artist.axes and artist.get_clip_on() else figure.bbox).get_points()
        return low[None] - 2, high[None] + 2
    points = artist.get_transform().transform(np.asarray(artist.get_xydata()))
    following = points if artist.get_linestyle() == "None" else np.concatenate([points[1:], points[-1:]])
    is_drawn = ~np.isnan(points).any(axis=1)
    reach = 2 + (artist.get_markersize() + 2 * artist.get_linewidth()) * figure.dpi / 72
    low, high = np.fmin(points, following)[is_drawn], np.fmax(points, following)[is_drawn]
    return np.clip(low - reach, 0, figure.bbox.size), np.clip(high + reach, 0, figure.bbox.size)
