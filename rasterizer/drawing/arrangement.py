"""A fill's exact regions, from the arrangement of its outlines.

The colour in front can only change across an outline, or where two faces cross. Those lines cut
the window into cells, one point tells each cell's colour, and the cells of a colour are joined.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from rasterizer.camera.projection import Window
from rasterizer.drawing.cutting import lines_within
from rasterizer.drawing.layering import Layers, Ranks, crossings, front_swatches, layers_of_solid
from rasterizer.drawing.outlines import outline_of
from rasterizer.drawing.solids import Solid
from rasterizer.drawing.spans import flat_spans
from rasterizer.jit.arrays import I32, I64, F64x2
from rasterizer.scene.style import NO_INK, Pen

# Lines are cut on a grid with this many steps to a pixel. Whole numbers are the same everywhere.
_STEPS = 256
# Of sides and their crossings, hidden ones included. This many take about a second.
_MOST_CORNERS = 30_000
_POLLED = 256  # Sides whose crossings are counted,
_AT_ONCE = 8192  # and pairs, which stay in the cache.


def exact_rings(solid: Solid, ranks: Ranks) -> list[tuple[int, list[F64x2]]] | None:
    """Each colour that shows, as the bits of a pixel, and its rings. None for a crowd."""
    outline = outline_of(solid._replace(colors=ranks.of_triangles))
    lines = _within(solid.points[outline, :2], solid.window)
    if _is_crowd(lines):
        return None
    layers = layers_of_solid(solid, ranks)
    if not solid.uniform:
        lines = np.concatenate([lines, _within(_drawn_out(crossings(layers)), solid.window)])
        if _is_crowd(lines):
            return None
    left, top, right, bottom = solid.window
    frame = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    lines = np.concatenate([lines, np.stack([frame[:-1], frame[1:]], 1)])
    return [(color, _rings(shape)) for color, shape in _shapes(lines, layers, ranks.colors)]


def _within(ends: F64x2, window: Window) -> F64x2:
    return lines_within(flat_spans(ends, Pen(NO_INK, 0.0)), window, 2)[0]


def _drawn_out(cuts: F64x2) -> F64x2:
    """Crossings of faces end on each other only as nearly as rounding lets them."""
    ways = cuts[:, 1] - cuts[:, 0]
    ways *= 2 / _STEPS / np.maximum(abs(ways).max(axis=1, keepdims=True), 1e-9)
    return cuts + np.stack([-ways, ways], 1)


def _is_crowd(lines: F64x2) -> bool:
    """Whether there are too many lines and crossings, going by a poll of the lines."""
    if not math.isqrt(2 * _MOST_CORNERS) < (count := len(lines)) <= _MOST_CORNERS:
        return count > _MOST_CORNERS
    (x, y), (dx, dy) = lines[:, 0].T.copy(), (lines[:, 1] - lines[:, 0]).T.copy()
    polled, crossed = np.arange(0, count, max(count // _POLLED, 1))[:, None], 0
    for n in np.array_split(polled, len(polled) // (_AT_ONCE // count + 1)):
        u, v, turn = x - x[n], y - y[n], dx[n] * dy - dy[n] * dx
        here, there = u * dy - v * dx, u * dy[n] - v * dx[n]  # Shares of each, times `turn`.
        crossed += int(np.count_nonzero((here * (turn - here) > 0) & (there * (turn - there) > 0)))
    return count + crossed * count // (2 * len(polled)) > _MOST_CORNERS


def _shapes(lines: F64x2, layers: Layers, colors: I32) -> Iterator[tuple[int, Any]]:
    import shapely

    joined = shapely.multilinestrings(shapely.linestrings(lines * _STEPS))
    cells = shapely.get_parts(shapely.polygonize([shapely.union_all(joined, grid_size=1)]))
    # Lines have moved by up to a step, so a point very near a cell's border may tell wrong.
    points = shapely.point_on_surface(cells)
    doubtful = shapely.dwithin(points, shapely.boundary(cells), 2) & (shapely.area(cells) > 4096)
    points[doubtful] = shapely.get_point(shapely.maximum_inscribed_circle(cells[doubtful]), 0)
    swatches = front_swatches(layers, shapely.get_coordinates(points) / _STEPS)
    order = np.argsort(swatches, kind="stable")
    present, firsts = np.unique(swatches[order], return_index=True)
    for swatch, own in zip(present, np.split(cells[order], firsts[1:]), strict=False):
        if swatch >= 0 and colors[swatch]:
            yield int(colors[swatch]), shapely.coverage_union_all(own)


def _rings(shape: Any) -> list[F64x2]:
    """A shape's rings, in an order and from starts that depend on their points alone."""
    import shapely

    rings = shapely.get_rings(shapely.get_parts(shapely.normalize(shape)))
    rings = rings[shapely.area(shapely.polygons(rings)) > shapely.length(rings)]  # No hairlines.
    points, owners = shapely.get_coordinates(rings, return_index=True)
    opening = np.diff(owners, append=-1) == 0  # A ring's last point repeats its first.
    points, sizes = _straightened(points[opening], owners[opening])
    found = np.split(points / _STEPS, sizes.cumsum())[:-1]
    return sorted(found, key=lambda ring: ring[:2].tolist())


def _straightened(points: F64x2, rings: I64) -> tuple[F64x2, I64]:
    """Rings without the points that hidden lines left along their straight sides, and their sizes.

    `rings` gives each point's ring.
    """
    for turn in range(16):
        stops = (sizes := np.bincount(rings)).cumsum()
        before = points - np.roll(points, 1, 0)
        before[stops - sizes] = points[stops - sizes] - points[stops - 1]
        behind = np.roll(before, -1, 0)
        behind[stops - 1] = before[stops - sizes]
        (a, b), (c, d) = before.T, behind.T
        straight = abs(a * d - b * c) <= 1.5 * np.maximum(abs(a + c), abs(b + d))
        if not (straight := straight & (a * c + b * d > 0)).any():
            break
        # Each is judged by its neighbours, which must stay.
        kept = ~straight | ((np.arange(len(points)) - (stops - sizes)[rings]) % 2 == turn % 2)
        points, rings = points.compress(kept, axis=0), rings[kept]
    return points, np.bincount(rings)
