"""Cutting a sheet into strips that stand side by side: at empty columns, and where a list of results begins."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...arrays import Mask, runs
from .cell_range import CellRange
from .cells import Cell
from .outline import Outline
from .summaries import names_a_result

_FEWEST_ROWS = 3
"""Fewer do not show that they are a table."""
_SHARED_ROWS = 0.7
"""Two sides of one table are both filled in this share of their rows, since some values may be missing."""
_NEARLY_ALL, _HARDLY_ANY = 0.8, 0.2


def cut_at_empty_columns(outline: Outline, area: CellRange) -> list[CellRange]:
    """An empty column that only spaces one table out cuts nothing. An empty area has no strips."""
    cells = outline.cells[area.top : area.bottom, area.left : area.right]
    if not _filled_rows(cells).any():
        return []
    cells = cells[np.count_nonzero(cells != Cell.BLANK, axis=1) > 1]  # A title or a note bridges nothing.
    spans = runs((cells != Cell.BLANK).any(axis=0))
    strips = spans[:1]
    for previous, span in pairwise(spans):
        left, right = cells[:, strips[-1]], cells[:, span]
        if _is_spacer(left, right, len(previous)) or _share_their_records(left, right):
            strips[-1] = range(strips[-1].start, span.stop)
        else:
            strips.append(span)
    if len(strips) < 2:
        return [area]
    return [replace(area, left=area.left + strip.start, right=area.left + strip.stop) for strip in strips]


def cut_at_results(outline: Outline, area: CellRange) -> list[CellRange]:
    """Cut off labelled results, such as "slope, 2.9", that touch a table's side where its header has ended."""
    cells = outline.cells[area.top : area.bottom, area.left : area.right]
    is_labelled = (cells[:, :-1] == Cell.WORDS) & (cells[:, 1:] == Cell.VALUE)
    for at in np.flatnonzero(is_labelled.any(axis=0)).tolist():
        table_rows = np.count_nonzero(cells[:, :at] != Cell.BLANK, axis=1) > 1
        if not table_rows.any() or cells[table_rows.argmax(), at + 1] == Cell.WORDS:
            continue
        if np.count_nonzero(np.count_nonzero(cells[:, :at] == Cell.VALUE, axis=1) > 1) < _FEWEST_ROWS:
            continue
        rows = np.flatnonzero(is_labelled[:, at] & table_rows)
        labels = [outline.text.item(area.top + row, area.left + at).strip() for row in rows.tolist()]
        is_list = len(set(labels)) == len(labels) < np.count_nonzero(table_rows[1:] & table_rows[:-1]) + 1
        if is_list and any(map(names_a_result, labels)):
            return [replace(area, right=area.left + at), replace(area, left=area.left + at)]
    return [area]


def _filled_rows(cells: np.ndarray) -> Mask:
    return np.asarray((cells != Cell.BLANK).any(axis=1))


def _is_spacer(left: np.ndarray, right: np.ndarray, nearest_width: int) -> bool:
    """An empty column is only spacing if the sides share their rows, and one of them is no table by itself."""
    left_rows, right_rows = _filled_rows(left), _filled_rows(right)
    is_level = abs(int(left_rows.argmax()) - int(right_rows.argmax())) <= 1
    if not is_level or np.sum(left_rows & right_rows) < _SHARED_ROWS * np.sum(left_rows | right_rows):
        return False
    has_values = all(np.any(side == Cell.VALUE) for side in (left, right))
    return nearest_width == 1 or right.shape[1] == 1 or not has_values


def _share_their_records(left: np.ndarray, right: np.ndarray) -> bool:
    """Whether the left side names each row, and the right has only values, on exactly the same lines."""
    left_rows, right_rows = (np.flatnonzero(_filled_rows(side)) for side in (left, right))
    if len(left_rows) < _FEWEST_ROWS or (left_rows[0], left_rows[-1]) != (right_rows[0], right_rows[-1]):
        return False
    left_words, right_words = (np.mean(side[left_rows[1:], 0] == Cell.WORDS) for side in (left, right))
    are_named = left_words > _NEARLY_ALL and right_words < _HARDLY_ANY
    return bool(are_named and np.isin(right_rows, left_rows).all() and np.all(right[right_rows[0]] == Cell.WORDS))
