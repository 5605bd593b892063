"""A tile's triangles, lined up from near to far so that an edge can pick out its few at once.

Boxes and depths are kept as 16-bit keys, and a few instructions compare 32 triangles' with an
edge's.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F64Out, F64x2, I16Out, I32Out, I32x2, U64Out
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import Simd, bits, cast, load, pack, shuffled, vmax, vmin
from rasterizer.visibility.occlusion import PLANES, corners_of, store_planes

CHUNK = 32
STEPS = 32767.0
LEVELS, LEVEL_SHIFT = 64, 9
# A tile with more triangles than this has many layers, and the nearest all hide the same part of
# an edge. In a scrambled order, the first few already hide all of most edges.
_MIXED = 1024


class Lineup(NamedTuple):
    """Room for n triangles, where n is a multiple of two chunks."""

    planes: F64Out  # PLANES·n
    keys: I16Out  # 5n. For each chunk: the four sides of the boxes, then the nearest depths.
    depths: F64Out  # 2n
    levels: I32Out  # LEVELS + 1. How many triangles reach each level of depth, or a nearer one.
    signatures: U64Out  # 4n, for `covers`.


@helper
def box_key(box: Simd, tile: Simd, scale: Simd) -> Simd:
    return cast(vmin(vmax((box - tile) * scale, 0.0), STEPS), np.int32)


@helper
def depth_key(depth: float, ruler: Simd) -> int:
    return int(min(max((ruler[2] - depth) * ruler[3], 0.0), STEPS))


@helper
def depth_of(p: Simd, ruler: Simd) -> float:
    """A point's nearness, measured from a tilted plane."""
    return float(p[2] - p[0] * ruler[0] - p[1] * ruler[1])


@helper
def _level(item: int, rank: int, mixed: bool) -> int:
    return (item * 2654435761 >> 26) % LEVELS if mixed else rank >> LEVEL_SHIFT


@helper
def line_up(
    points: F64x2, triangles: I32x2, members: I32, tile: Simd, scale: Simd, lineup: Lineup
) -> Simd:
    """Fill the lineup. Returns its ruler: two slopes, the nearest depth, and the scale of keys.

    The slopes are the triangles' mean, so that of stacked layers only those above an edge come out
    nearer than it.
    """
    planes, keys, depths, levels, _ = lineup
    normal = pack(0.0, 0.0, 1e-300, 1.0)
    for item in range(0, len(members), 1 + len(members) // 16):
        p, q, r = corners_of(points, triangles, members[item])
        u, v = q - p, r - p
        own = shuffled(u, 2, 0, 0, 0) * shuffled(v, 1, 2, 1, 0)
        own = own - shuffled(v, 2, 0, 0, 0) * shuffled(u, 1, 2, 1, 0)
        normal = normal + own * math.copysign(1.0, own[2])
    ruler = normal / max(normal[2], 1e-6 / (scale[0] * scale[1]))
    nearest, farthest = -np.inf, np.inf
    for item in range(len(members)):
        p, q, r = corners_of(points, triangles, members[item])
        depths[item] = depth = max(depth_of(p, ruler), depth_of(q, ruler), depth_of(r, ruler))
        nearest, farthest = max(nearest, depth), min(farthest, depth)
    ruler = pack(ruler[0], ruler[1], nearest, STEPS / max(nearest - farthest, 1e-200))
    mixed = len(members) > _MIXED
    for level in range(LEVELS + 1):
        levels[level] = 0
    for item in range(len(members)):
        levels[_level(item, depth_key(depths[item], ruler), mixed) + 1] += 1
    for level in range(LEVELS):
        levels[level + 1] += levels[level]
    for item in range(len(members)):
        rank = depth_key(depths[item], ruler)
        level = _level(item, rank, mixed)
        place = int(levels[level])
        levels[level] = place + 1
        p, q, r = corners_of(points, triangles, members[item])
        key = box_key(store_planes(planes, PLANES * place, p, q, r), tile, scale)
        at = 5 * (place & -CHUNK) + (place & CHUNK - 1)
        for side in range(4):
            keys[at + side * CHUNK] = key[side]
        keys[at + 4 * CHUNK] = rank
    for level in range(LEVELS if mixed else 0):
        levels[level] = len(members)
    return ruler


@helper
def overlapping(keys: I16Out, first: int, wanted: I16Out, at: int) -> int:
    """A bit for each triangle in a chunk whose five keys are at most those from `wanted[at]` on."""
    near = load(keys, 5 * first, CHUNK) <= wanted[at]
    for key in range(1, 5):
        near = near & (load(keys, 5 * first + key * CHUNK, CHUNK) <= wanted[at + key])
    return bits(near)
