"""A tile's triangles, lined up from near to far so that an edge can pick out its few at once.

Boxes and depths are kept as 16-bit keys, and a few instructions compare 32 triangles' with an
edge's.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.kernels.arrays import I32, F64Out, F64x2, I16Out, I32Out, I32x2, U64Out
from rasterizer.kernels.jit import helper
from rasterizer.kernels.lanes import Lanes, bits, cast, least, load, most
from rasterizer.kernels.occlusion import PLANES, corners_of, store_planes

CHUNK = 32
STEPS = 32767.0
LEVELS, LEVEL_SHIFT = 64, 9
# A tile with more triangles than this has many layers, and the nearest all hide the same part of
# an edge. In a scrambled order, the first few already hide all of most edges.
_MIXED = 768


class Lineup(NamedTuple):
    """Room for n triangles, where n is a multiple of two chunks."""

    planes: F64Out  # PLANES·n
    keys: I16Out  # 5n. For each chunk: the four sides of the boxes, then the nearest depths.
    depths: F64Out  # 2n
    levels: I32Out  # LEVELS + 1. How many triangles reach each level of depth, or a nearer one.
    signatures: U64Out  # 4n, for `covers`.


@helper
def box_key(box: Lanes, tile: Lanes, scale: Lanes) -> Lanes:
    return cast(least(most((box - tile) * scale, 0.0), STEPS), np.int32)


@helper
def depth_key(nearness: float, nearest: float, scale: float) -> int:
    return int(min(max((nearest - nearness) * scale, 0.0), STEPS))


@helper
def _level(item: int, depth: int, mixed: bool) -> int:
    return (item * 2654435761 >> 26) % LEVELS if mixed else depth >> LEVEL_SHIFT


@helper
def line_up(
    points: F64x2, triangles: I32x2, members: I32, tile: Lanes, scale: Lanes, lineup: Lineup
) -> tuple[float, float]:
    """Fill the lineup. Returns the nearest depth, and the scale of depth keys."""
    planes, keys, depths, levels, _ = lineup
    nearest, farthest = -np.inf, np.inf
    for item in range(len(members)):
        p, q, r = corners_of(points, triangles, members[item])
        depths[item] = depth = max(p[2], q[2], r[2])
        nearest, farthest = max(nearest, depth), min(farthest, depth)
    mixed = len(members) > _MIXED
    depth_scale = STEPS / max(nearest - farthest, 1e-200)
    for level in range(LEVELS + 1):
        levels[level] = 0
    for item in range(len(members)):
        levels[_level(item, depth_key(depths[item], nearest, depth_scale), mixed) + 1] += 1
    for level in range(LEVELS):
        levels[level + 1] += levels[level]
    for item in range(len(members)):
        depth_of = depth_key(depths[item], nearest, depth_scale)
        level = _level(item, depth_of, mixed)
        place = int(levels[level])
        levels[level] = place + 1
        p, q, r = corners_of(points, triangles, members[item])
        key = box_key(store_planes(planes, PLANES * place, p, q, r), tile, scale)
        at = 5 * (place & -CHUNK) + (place & CHUNK - 1)
        for side in range(4):
            keys[at + side * CHUNK] = key[side]
        keys[at + 4 * CHUNK] = depth_of
    for level in range(LEVELS if mixed else 0):
        levels[level] = len(members)
    return nearest, depth_scale


@helper
def overlapping(keys: I16Out, first: int, wanted: I16Out, at: int) -> int:
    """A bit for each triangle in a chunk whose five keys are at most those from `wanted[at]` on."""
    near = load(keys, 5 * first, CHUNK) <= wanted[at]
    for key in range(1, 5):
        near = near & (load(keys, 5 * first + key * CHUNK, CHUNK) <= wanted[at + key])
    return bits(near)
