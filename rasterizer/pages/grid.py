"""Arranging views in the columns and rows of a sheet."""

import math
from collections.abc import Sequence
from itertools import accumulate, count
from typing import NamedTuple

from rasterizer.camera.view import View
from rasterizer.pages.pencil import Box

Cell = tuple[int, int]
Extent = tuple[float, float]

# (column, row) in third-angle projection: each view lies on the side from which it looks.
_PLACES = {
    "front": (0, 0),
    "top": (0, -1),
    "bottom": (0, 1),
    "left": (-1, 0),
    "right": (1, 0),
    "side": (1, 0),
    "back": (2, 0),
}


class Track(NamedTuple):
    """A column or a row: the room for its views, and that for their notes before and after."""

    before: float
    middle: float
    after: float


def cells_of(views: Sequence[View], projection: str, extra_columns: int = 0) -> list[Cell]:
    """Each view's column and row. Those with no place of their own fill the gaps."""
    owners: dict[Cell, int] = {}
    for index, view in enumerate(views):
        if view.name in _PLACES and view.azimuth is None and view.elevation is None:
            x, y = _PLACES[view.name]
            mirrored = projection == "first" and view.name != "back"
            owners.setdefault((-x, -y) if mirrored else (x, y), index)
    columns, rows = (sorted({place[axis] for place in owners}) for axis in (0, 1))
    cells = {index: (columns.index(x), rows.index(y)) for (x, y), index in owners.items()}
    wide = max(len(columns), math.isqrt(len(views) - 1) + 1 + extra_columns, 1)
    taken = set(cells.values())
    free = ((x, y) for y in count() for x in range(wide) if (x, y) not in taken)
    return [cells.get(index) or next(free) for index in range(len(views))]


def tracks_of(
    cells: Sequence[Cell], extents: Sequence[Extent], margins: Sequence[Box], axis: int
) -> list[Track]:
    """The columns (or rows) that hold views of these extents, with these margins round them."""
    tracks = []
    for line in range(max(cell[axis] for cell in cells) + 1):
        own = [k for k, cell in enumerate(cells) if cell[axis] == line]
        middle = max((extents[k][axis] for k in own), default=0.0)
        # A small view has some of its margin in the room that a larger one needs.
        before, after = (
            max([0.0, *(margins[k][side] - (middle - extents[k][axis]) / 2 for k in own)])
            for side in (axis, axis + 2)
        )
        tracks.append(Track(before, middle, after))
    return tracks


def length_of(tracks: Sequence[Track]) -> float:
    return math.fsum(part for track in tracks for part in track)


def borders_of(tracks: Sequence[Track], start: float, stop: float) -> list[int]:
    """Where tracks start and the last ends, with the spare room shared evenly."""
    spare = (stop - start - length_of(tracks)) / len(tracks)
    return [round(at) for at in accumulate((sum(track) + spare for track in tracks), initial=start)]
