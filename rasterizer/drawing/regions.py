"""The part of the picture that each fill shows in, as closed rings for a vector format.

The colour in front can only change across an outline, or where two faces cross. Those lines cut
the window into cells, one point tells each cell's colour, and the cells of a colour are joined.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from rasterizer.color import RGBA
from rasterizer.drawing.artwork import Artwork
from rasterizer.drawing.cutting import lines_within
from rasterizer.drawing.layering import Layers, crossings, front_ranks, layers_of_solid
from rasterizer.drawing.outlines import outline_of
from rasterizer.drawing.solids import Solid
from rasterizer.drawing.spans import flat_spans
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64x2
from rasterizer.mesh.derived import derived
from rasterizer.scene.style import NO_INK, Pen, Style

# Lines are cut on a grid with this many steps to a pixel. Whole numbers are the same everywhere.
_STEPS = 256
_MOST_LINES = 200_000  # Where they all cross, as in hair, this many take minutes.
_warned: WeakValueDictionary[int, Style] = WeakValueDictionary()


class Region(NamedTuple):
    """All that shows of one colour: what lies within an odd number of the rings.

    A ring is (n, 2) pixels, and its last point is joined to its first. No two regions overlap.
    """

    color: RGBA
    rings: list[F64x2]


@derived
def regions_of(artwork: Artwork) -> list[Region]:
    """A region for each colour of fill that shows. They lie under all lines."""
    if any(solid.lit is not None for solid in artwork.solids):
        _say_unshaded(artwork.style)
    rings: dict[RGBA, list[F64x2]] = defaultdict(list)
    for solid in artwork.solids:
        for color, shape in _shapes(solid):
            rings[color] += _rings(shape)
    return [Region(color, own) for color, own in rings.items() if own]


def _say_unshaded(style: Style) -> None:
    """Once is enough for the frames of an animation or a batch, which share their style."""
    if _warned.get(id(style)) is not style:
        _warned[id(style)] = style
        logging.getLogger("rasterizer").warning("shading is for pixels only: here the fill is flat")


def _shapes(solid: Solid) -> Iterator[tuple[RGBA, Any]]:
    import shapely

    layers, colors = layers_of_solid(solid)
    lines = shapely.multilinestrings(shapely.linestrings(_borders(solid, layers) * _STEPS))
    cells = shapely.get_parts(shapely.polygonize([shapely.union_all(lines, grid_size=1)]))
    # Lines have moved by up to a step, so a point very near a cell's border may tell wrong.
    points = shapely.point_on_surface(cells)
    doubtful = shapely.dwithin(points, shapely.boundary(cells), 2) & (shapely.area(cells) > 4096)
    points[doubtful] = shapely.get_point(shapely.maximum_inscribed_circle(cells[doubtful]), 0)
    ranks = front_ranks(layers, shapely.get_coordinates(points) / _STEPS)
    order = np.argsort(ranks, kind="stable")
    present, firsts = np.unique(ranks[order], return_index=True)
    for rank, own in zip(present, np.split(cells[order], firsts[1:]), strict=False):
        if rank >= 0 and colors[rank]:
            red, green, blue, alpha = colors[rank : rank + 1].view(np.uint8).tolist()
            yield (red, green, blue, alpha), shapely.coverage_union_all(own)


def _borders(solid: Solid, layers: Layers) -> F64x2:
    """The (n, 2, 2) ends of every line at which the colour may change, the window's among them."""
    ends = solid.points[outline_of(solid), :2]
    if not solid.uniform:
        # These end on each other only as nearly as rounding lets them, so they are drawn out.
        cuts = crossings(layers)
        ways = cuts[:, 1] - cuts[:, 0]
        ways *= 2 / _STEPS / np.maximum(abs(ways).max(axis=1, keepdims=True), 1e-9)
        ends = np.concatenate([ends, cuts + np.stack([-ways, ways], 1)])
    ends = lines_within(flat_spans(ends, Pen(NO_INK, 0.0)), solid.window, 2)[0]
    if len(ends) > _MOST_LINES:
        raise RasterizerError(
            f"the fill's outlines have {len(ends):,} sides, past the limit of {_MOST_LINES:,} "
            "for a vector format: use PNG, or no fill"
        )
    left, top, right, bottom = solid.window
    frame = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    return np.concatenate([ends, np.stack([frame[:-1], frame[1:]], 1)])


def _rings(shape: Any) -> list[F64x2]:
    """A shape's rings, in an order and from starts that depend on their points alone."""
    import shapely

    rings = shapely.get_rings(shapely.get_parts(shapely.normalize(shape)))
    rings = rings[shapely.area(shapely.polygons(rings)) > shapely.length(rings)]  # No hairlines.
    points = (_straightened(shapely.get_coordinates(ring)[:-1]) for ring in rings)
    return sorted((ring / _STEPS for ring in points), key=lambda ring: ring[:2].tolist())


def _straightened(ring: F64x2) -> F64x2:
    """A ring without the points that hidden lines left along its straight sides."""
    for turn in range(16):
        before, behind = ring - np.roll(ring, 1, 0), np.roll(ring, -1, 0) - ring
        (a, b), (c, d) = before.T, behind.T
        straight = abs(a * d - b * c) <= 1.5 * abs(before + behind).max(1)
        if not (straight := straight & (a * c + b * d > 0)).any():
            break
        straight[turn % 2 :: 2] = False  # Each is judged by its neighbours, which must stay.
        ring = ring[~straight]
    return ring
