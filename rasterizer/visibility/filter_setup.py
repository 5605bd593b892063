"""Setting up a tile's triangles and edges for the float32 filter, eight at a time."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F32Out, I16Out, aligned
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, cast, ramp, select, store, vabs, vmax, vmin
from rasterizer.jit.vectors import cross
from rasterizer.visibility.occluders import CHUNK
from rasterizer.visibility.occlusion import depth_tolerance, errors_of, ties_at
from rasterizer.visibility.records import Geometry
from rasterizer.visibility.soa import (
    LANES,
    Tile,
    area_and_length,
    corner,
    groups_in,
    put_fields,
    slab,
    total,
)
from rasterizer.visibility.tolerances import INSET, SINGLE, SLOPE_BIAS, SMALL, SURE, THIN, TINY

f32 = np.float32

FUNCTIONS, ENDS, KEYS = 12, 8, 5
_MAX_KEY, _NO_KEY = 32000.0, 32767
_COARSE = 1 / 16  # In gaps. With a greater error in depth, too many edges would be in doubt.


class Setups(NamedTuple):
    """Keys are the four sides of a box, and a depth. A triangle may hide an edge only if none of
    its keys is greater than the edge's."""

    functions: F32Out  # For each triangle: per_x, per_y and the constant, of its sides and plane,
    depth_ties: F32Out  # and how far behind it an edge still lies on it.
    triangle_keys: I16Out  # A row of each key, for each chunk.
    ends: F32Out  # For each edge: where its piece in the tile starts and stops, as x, y, z and t.
    edge_keys: I16Out  # A row of each key, for each group.

    @staticmethod
    def empty(triangles: int, edges: int) -> "Setups":
        functions, ties = aligned(FUNCTIONS * triangles, f32), aligned(triangles, f32)
        keys = aligned(KEYS * triangles, np.int16), aligned(KEYS * edges, np.int16)
        return Setups(functions, ties, keys[0], aligned(ENDS * edges, f32), keys[1])


class Ties(NamedTuple):
    """Bounds on the tolerances of a tile's edges, in pixels.

    As a rule float32 is finer than e, so an edge that it cannot tell from a face lies on that. In
    a tile that is many times as deep as its objects, that holds only across the screen. There
    `flush` is negative, and such an edge is left to the exact test.
    """

    least_e: float
    most_e: float
    gap: float  # The least.
    pixel_depth: float  # The least.
    sure: float  # In `depth_ties`, how far behind a face is surely hidden.
    error: float  # Of float32. Unless it is below `least_e`, the filter is of no use.
    flush: float  # How far behind a face an edge is still taken as not hidden.


class Axes(NamedTuple):
    """What a pixel along x, a pixel along y and a unit of depth come to in keys."""

    cos: float
    sin: float
    depth: float


@helper
def ties_of(geometry: Geometry, chosen: I32, low: Simd, high: Simd, reach: Simd) -> Ties:
    """For edges whose ends lie between two points, in a tile whose points `reach` so far."""
    tolerance, mixed = geometry.tolerance, len(geometry.tolerance.errors) > 1
    least = most = errors_of(geometry.edges, chosen[0], tolerance.errors)
    for item in range(len(chosen) if mixed else 0):
        own = errors_of(geometry.edges, chosen[item], tolerance.errors)
        least, most = vmin(least, own), vmax(most, own)
    least_e, gap, _ = ties_at(least, low[3], tolerance)
    most_e = ties_at(most, high[3], tolerance)[0]
    rounding = tolerance.max_rounding * tolerance.scale * high[3]
    widest = depth_tolerance(
        high[2], max(tolerance.max_e if mixed else most_e, rounding), tolerance
    )
    pixel_depth = max(depth_tolerance(low[2], 1.0, tolerance), TINY)
    sure = SURE * widest / (pixel_depth * least_e + TINY)
    across = SINGLE * max(reach[0], reach[1])
    error = max(across, SINGLE * reach[2] / pixel_depth)
    if least_e <= error < _COARSE * gap:
        return Ties(least_e, most_e, gap, pixel_depth, sure + 2 * error / least_e, across, -error)
    return Ties(least_e, most_e, gap, pixel_depth, sure, error, error / 2)


@helper
def axes_along(groups: F32Out, edges: int, tile: Tile, depth_range: float) -> Axes:
    """The principal axes of some edges. Near an outline triangles are slivers that lie along it,
    and boxes on these axes fit them far better than upright ones."""
    cos2 = sin2 = corner(groups, 0)[0] * 0.0
    for group in range(groups_in(edges)):
        a, b = corner(groups, 2 * group), corner(groups, 2 * group + 1)
        dx, dy = b[0] - a[0], b[1] - a[1]
        cos2, sin2 = cos2 + (dx * dx - dy * dy), sin2 + dx * dy * 2.0
    x, y = float(total(cos2)[0]), float(total(sin2)[0])
    x, y = math.sqrt(x * x + y * y) + abs(x) + TINY, y if x >= 0 else -y  # Half the angle.
    scale = _MAX_KEY / (math.sqrt(x * x + y * y) * (tile.half_width + tile.half_height))
    return Axes(x * scale, y * scale, _MAX_KEY / max(depth_range, SMALL))


@helper
def along(point: tuple[Simd, Simd, Simd], axes: Axes) -> tuple[Simd, Simd, Simd]:
    (x, y, z), cos, sin = point, f32(axes.cos), f32(axes.sin)
    return x * cos + y * sin, y * cos - x * sin, z * f32(-axes.depth)


@helper
def key_of(values: Simd) -> Simd:
    return cast(cast(vmin(vmax(values, -_MAX_KEY), _MAX_KEY), np.int32), np.int16)


@helper
def _side(p: tuple[Simd, ...], q: tuple[Simd, ...], scale: Simd) -> tuple[Simd, Simd, Simd]:
    per_x, per_y = p[1] - q[1], q[0] - p[0]
    scale = scale / (vabs(per_x) + vabs(per_y) + SMALL)
    per_x, per_y = per_x * scale, per_y * scale
    return per_x, per_y, 1.0 - (per_x * p[0] + per_y * p[1])


@helper
def _between(p: tuple[Simd, ...], q: tuple[Simd, ...]) -> tuple[Simd, Simd, Simd]:
    x, y, z = q[0] - p[0], q[1] - p[1], q[2] - p[2]
    return cast(x, np.float64), cast(y, np.float64), cast(z, np.float64)


@helper
def slopes_of(p: tuple[Simd, ...], q: tuple[Simd, ...], r: tuple[Simd, ...]) -> tuple[Simd, Simd]:
    """Of the planes through three corners. In float32, a needle's would be lost to cancellation."""
    x, y, z = cross(_between(p, q), _between(p, r))
    return cast(x / (0.0 - z), f32), cast(y / (0.0 - z), f32)


@routine
def set_up_triangles(
    groups: F32Out, count: int, error: float, ties: Ties, axes: Axes, into: Setups
) -> None:
    """A side's function is measured in `most_e`. It is 1 on the side, so 0 that far outside. The
    plane's is 0 just behind it. A sliver's are positive, and its tie is never passed."""
    functions, keys = into.functions, into.triangle_keys
    for first in range(0, (count + CHUNK - 1) & -CHUNK, LANES):
        group = min(first, count - 1) // LANES
        p, q = corner(groups, 3 * group), corner(groups, 3 * group + 1)
        r = corner(groups, 3 * group + 2)
        (a0, b0, c0), (a1, b1, c1), (a2, b2, c2) = along(p, axes), along(q, axes), along(r, axes)
        area, length = area_and_length(groups, group)
        at = KEYS * (first & -CHUNK) + (first & CHUNK - 1)
        real = (ramp(LANES) < count - first) & (vabs(area) > 0.0)  # One edge-on hides nothing.
        store(keys, at, select(real, key_of(vmin(vmin(a0, a1), a2)), _NO_KEY))
        store(keys, at + CHUNK, key_of(vmin(vmin(b0, b1), b2)))
        store(keys, at + 2 * CHUNK, key_of(0.0 - vmax(vmax(a0, a1), a2)))
        store(keys, at + 3 * CHUNK, key_of(0.0 - vmax(vmax(b0, b1), b2)))
        store(keys, at + 4 * CHUNK, key_of(vmin(vmin(c0, c1), c2)))

        sound = vabs(area) > length * f32(THIN * error)
        slope_x, slope_y = slopes_of(p, q, r)
        slope_x, slope_y = select(sound, slope_x, 0.0), select(sound, slope_y, 0.0)
        per_pixel = (vabs(slope_x) + vabs(slope_y)) * SLOPE_BIAS + f32(ties.pixel_depth)
        tie, flush = per_pixel * f32(ties.least_e), per_pixel * f32(ties.flush)
        plane = select(sound, p[2] - (slope_x * p[0] + slope_y * p[1]) - flush, 1 / SMALL)
        store(into.depth_ties, first, select(sound, tie, np.inf))
        scale = select(sound, area / vabs(area), 0.0) * f32(1 / ties.most_e)
        a, b, c = _side(p, q, scale), _side(q, r, scale), _side(r, p, scale)
        put_fields(functions, FUNCTIONS * first, FUNCTIONS, (a[0], b[0], c[0], slope_x))
        put_fields(functions, FUNCTIONS * first + 4, FUNCTIONS, (a[1], b[1], c[1], slope_y))
        put_fields(functions, FUNCTIONS * first + 8, FUNCTIONS, (a[2], b[2], c[2], plane))


@routine
def set_up_edges(count: int, tile: Tile, ties: Ties, axes: Axes, into: Setups) -> None:
    """Cut the edges that are grouped in `ends` to the tile. One that misses it matches no keys.

    Ends are pulled in, so that triangles which only touch them are missed.
    """
    across, down = f32(tile.half_width + ties.most_e), f32(tile.half_height + ties.most_e)
    margin = f32(2 * ties.most_e * (abs(axes.cos) + abs(axes.sin)))
    tie, keys = f32(ties.flush * ties.pixel_depth * axes.depth), into.edge_keys
    for group in range(groups_in(count)):
        (x, y, z), end = corner(into.ends, 2 * group), corner(into.ends, 2 * group + 1)
        dx, dy, dz = end[0] - x, end[1] - y, end[2] - z
        inset = f32(INSET * ties.gap) / vmax(vmax(vabs(dx), vabs(dy)), f32(4 * ties.gap))
        left, right = slab(0.0 - x - across, across - x, dx)
        top, bottom = slab(0.0 - y - down, down - y, dy)
        first = vmin(vmax(vmax(left, top), inset), 1.0)
        last = vmax(vmin(vmin(right, bottom), 1.0 - inset), 0.0)
        p = x + dx * first, y + dy * first, z + dz * first
        q = x + dx * last, y + dy * last, z + dz * last
        put_fields(into.ends, ENDS * LANES * group, ENDS, (p[0], p[1], p[2], first))
        put_fields(into.ends, ENDS * LANES * group + 4, ENDS, (q[0], q[1], q[2], last))
        (a0, b0, c0), (a1, b1, c1), at = along(p, axes), along(q, axes), KEYS * LANES * group
        store(keys, at, select(first < last, key_of(vmax(a0, a1) + margin), -_NO_KEY))
        store(keys, at + LANES, key_of(vmax(b0, b1) + margin))
        store(keys, at + 2 * LANES, key_of(margin - vmin(a0, a1)))
        store(keys, at + 3 * LANES, key_of(margin - vmin(b0, b1)))
        store(keys, at + 4 * LANES, key_of(vmax(c0, c1) - tie))
