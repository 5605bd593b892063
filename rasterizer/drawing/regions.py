"""The part of the picture that each fill shows in, as closed rings for a vector format."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from rasterizer.color import RGBA
from rasterizer.drawing.arrangement import exact_rings
from rasterizer.drawing.artwork import Artwork
from rasterizer.drawing.layering import ranks_of
from rasterizer.drawing.plotting import Polylines
from rasterizer.drawing.solids import Solid
from rasterizer.jit.arrays import I64, F64x2
from rasterizer.mesh.derived import derived
from rasterizer.scene.style import Style

_warned: WeakValueDictionary[int, Style] = WeakValueDictionary()


class Region(NamedTuple):
    """What lies within an odd number of some rings. No two regions overlap.

    Ring r is the pixels from `points[firsts[r]]` up to `points[firsts[r + 1]]`, and its last point
    is joined to its first.
    """

    color: RGBA
    points: F64x2
    firsts: I64

    @property
    def polylines(self) -> Polylines:
        """Each goes round a ring, and ends where it began."""
        firsts = self.firsts
        pairs = np.arange(firsts[-1], dtype=np.int32)[:, None] + np.array([0, 1], np.int32)
        pairs[firsts[1:] - 1, 1] = firsts[:-1]
        return Polylines(self.points, pairs, firsts, 2 * np.arange(len(firsts) - 1, dtype="i8"))


@derived
def regions_of(artwork: Artwork, *, threads: int = 1) -> list[Region]:
    """A region for each colour of fill that shows, or more in a crowd. They lie under all lines."""
    if any(solid.lit is not None for solid in artwork.solids):
        _say_unshaded(artwork.style)
    return _regions(artwork.solids, threads, whole=False)


def profile_of(artwork: Artwork, threads: int) -> list[Polylines]:
    """The loops round all that is filled, in whatever colours: what a cutter would follow."""
    solids = [
        solid._replace(
            colors=(solid.colors != 0).astype(np.int32), uniform=bool(solid.colors.all())
        )
        for solid in artwork.solids
    ]
    return [region.polylines for region in _regions(solids, threads, whole=True)]


def _regions(solids: Iterable[Solid], threads: int, *, whole: bool) -> list[Region]:
    exact: dict[int, list[F64x2]] = defaultdict(list)
    found: list[tuple[int, F64x2, I64]] = []
    for solid in solids:
        ranks = ranks_of(solid)
        if (colors := exact_rings(solid, ranks)) is None:
            from rasterizer.drawing.strands import scanned_rings

            found += scanned_rings(solid, ranks, threads, whole=whole)
        for color, rings in colors or ():
            exact[color] += rings
    found += [
        (color, np.concatenate(rings), np.cumsum([0, *map(len, rings)], dtype=np.int64))
        for color, rings in exact.items()
        if rings
    ]
    return [Region(_channels(color), points, firsts) for color, points, firsts in found]


def _channels(bits: int) -> RGBA:
    red, green, blue, alpha = bits.to_bytes(4, "little", signed=True)
    return red, green, blue, alpha


def _say_unshaded(style: Style) -> None:
    """Once is enough for the frames of an animation or a batch, which share their style."""
    if _warned.get(id(style)) is not style:
        _warned[id(style)] = style
        logging.getLogger("rasterizer").warning(
            "shading is for pixels only: here the fill is flat", extra={"shared": True}
        )
