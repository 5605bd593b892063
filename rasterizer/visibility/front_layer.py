"""Occluder selection for the filter: in a deep tile, the front layer alone hides most edges.

A few samples of depth guess how deep that layer lies, and edges meet only the triangles that reach
in front of it. A wrong guess costs only time, as an edge that is not found hidden is tried again.
"""

import numpy as np

from rasterizer.jit.arrays import F32Out, U8Out
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, cast, load, pack, ramp, select, store, vmax, vmin
from rasterizer.visibility.filter_setup import ENDS, FUNCTIONS, KEYS, Axes, Setups, key_of
from rasterizer.visibility.soa import LANES, Tile, fields, groups_in

f32 = np.float32

_SIDE = 4
SAMPLES = _SIDE * _SIDE
_REACH = 0.95  # Of the way from the tile's middle to its border, where the outer samples are.


@helper
def _sample_depths(setups: Setups, triangles: int, tile: Tile) -> Simd:
    """The nearest at each sample, row by row. Where there is none, it is minus infinity."""
    step, functions = 2 * _REACH / (_SIDE - 1), setups.functions
    xs = (cast(ramp(SAMPLES) & _SIDE - 1, f32) * f32(step) - f32(_REACH)) * f32(tile.half_width)
    ys = (cast(ramp(SAMPLES) >> 2, f32) * f32(step) - f32(_REACH)) * f32(tile.half_height)
    nearest = xs * 0.0 - np.inf
    for triangle in range(triangles):
        at = FUNCTIONS * triangle
        within = f32(1.0) if setups.depth_ties[triangle] < np.inf else f32(-1.0)  # Or a sliver.
        within = xs * 0.0 + within
        for side in range(at, at + 3):
            own = xs * functions[side] + ys * functions[side + 4] + functions[side + 8]
            within = vmin(own, within)
        depth = xs * functions[at + 3] + ys * functions[at + 7] + functions[at + 11]
        nearest = vmax(select(within >= 0.0, depth, -np.inf), nearest)
    return nearest


@helper
def _floors_at(x: Simd, y: Simd, tile: Tile, floors: F32Out) -> Simd:
    middle, last = (_SIDE - 1) / 2, f32(_SIDE - 2)
    column = vmin(vmax(x * f32(middle / tile.half_width) + middle, 0.0), last)
    row = vmin(vmax(y * f32(middle / tile.half_height) + middle, 0.0), last)
    at = cast(cast(row, np.int32) * _SIDE + cast(column, np.int32), np.uint32)
    a, b, c, d = floors[at[0]], floors[at[1]], floors[at[2]], floors[at[3]]
    return pack(a, b, c, d, floors[at[4]], floors[at[5]], floors[at[6]], floors[at[7]])


@routine
def limit_to_front(
    setups: Setups,
    triangles: int,
    edges: tuple[int, int],
    tile: Tile,
    axes: Axes,
    floors: F32Out,
    limited: U8Out,
) -> None:
    """Lower the depth keys of a range of edges, and set a bit for each that was `limited`."""
    store(floors, 0, _sample_depths(setups, triangles, tile))
    for cell in range(SAMPLES - _SIDE - 1):  # Each takes the farthest of its corners.
        below = min(floors[cell + _SIDE], floors[cell + _SIDE + 1])
        floors[cell] = min(floors[cell], floors[cell + 1], below)
    for group in range(edges[0] // LANES, groups_in(edges[1])):
        p = fields(setups.ends, ENDS * LANES * group, ENDS)
        q = fields(setups.ends, ENDS * LANES * group + 4, ENDS)
        floor = vmin(_floors_at(p[0], p[1], tile, floors), _floors_at(q[0], q[1], tile, floors))
        at = (KEYS * group + 4) * LANES
        own, limit = load(setups.edge_keys, at, LANES), key_of(floor * f32(-axes.depth) + 2.0)
        # An edge of the front layer itself may well be seen, and would be tried twice.
        behind = vmax(p[2], q[2]) < floor
        store(setups.edge_keys, at, select(behind, limit, own))
        limited[group] = bits(behind)
