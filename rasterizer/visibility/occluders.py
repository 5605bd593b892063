"""A tile's triangles, bucket-sorted from near to far, so that an edge picks out its few at once.

Boxes and depths are quantised to 16-bit keys, and a few instructions compare 32 triangles' keys
with an edge's.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F64Out, I16Out, I32Out
from rasterizer.jit.decorators import helper
from rasterizer.jit.hashing import SCATTER
from rasterizer.jit.simd import Simd, bits, cast, load, pack, shuffled, store, vmax, vmin
from rasterizer.visibility.occlusion import Occluder, corners_of, occluder_of
from rasterizer.visibility.records import Geometry
from rasterizer.visibility.tolerances import MIN_AREA, TINY

CHUNK = 32
MAX_KEY = 32767.0
BUCKETS, BUCKET_SHIFT = 64, 9
# A tile with more triangles than this has many layers, and the nearest all hide the same part of
# an edge. In a shuffled order, the first few already hide all of most edges.
_SHUFFLED = 1024


class SortedOccluders(NamedTuple):
    setups: F64Out  # An `Occluder` for each.
    keys: I16Out  # For each chunk: the four sides of the boxes, then the nearest depths.
    depths: F64Out  # Two for each, in the order given.
    bucket_ends: I32Out  # How many reach each bucket of depth, or a nearer one.

    @staticmethod
    def empty(triangles: int) -> "SortedOccluders":
        room = (triangles // (2 * CHUNK) + 1) * 2 * CHUNK
        keys, ends = np.empty(5 * room, np.int16), np.empty(BUCKETS + 1, np.int32)
        return SortedOccluders(np.empty(24 * room), keys, np.empty(2 * room), ends)


class Quantiser(NamedTuple):
    """How a tile makes keys. Depth is taken from a plane with its triangles' mean slope, so that
    of stacked layers only those above an edge come out nearer than it."""

    box: Simd
    box_scale: Simd
    slope: Simd
    nearest: float
    depth_scale: float


@helper
def box_key(box: Simd, quantiser: Quantiser) -> Simd:
    return cast(vmin(vmax((box - quantiser.box) * quantiser.box_scale, 0.0), MAX_KEY), np.int32)


@helper
def depth_key(depth: float, quantiser: Quantiser) -> int:
    return int(min(max((quantiser.nearest - depth) * quantiser.depth_scale, 0.0), MAX_KEY))


@helper
def tilted_depth(p: Simd, slope: Simd) -> float:
    return float(p[2] - p[0] * slope[0] - p[1] * slope[1])


@helper
def occluder_at(setups: F64Out, place: int) -> Occluder:
    at = 24 * place
    x, y, constant = load(setups, at, 4), load(setups, at + 4, 4), load(setups, at + 8, 4)
    steepness, box = load(setups, at + 12, 4), load(setups, at + 16, 4)
    return Occluder(x, y, constant, steepness, box, load(setups, at + 20, 4))


@helper
def _bucket(item: int, key: int, shuffle: bool) -> int:
    return (item * SCATTER >> 26) % BUCKETS if shuffle else key >> BUCKET_SHIFT


@helper
def sort_occluders(
    geometry: Geometry, members: I32, box: Simd, scale: Simd, into: SortedOccluders
) -> Quantiser:
    points, triangles, (setups, keys, depths, ends) = geometry.points, geometry.triangles, into
    normal = pack(0.0, 0.0, TINY, 1.0)
    for item in range(0, len(members), 1 + len(members) // 16):
        p, q, r = corners_of(points, triangles, members[item])
        u, v = q - p, r - p
        own = shuffled(u, 2, 0, 0, 0) * shuffled(v, 1, 2, 1, 0)
        own = own - shuffled(v, 2, 0, 0, 0) * shuffled(u, 1, 2, 1, 0)
        normal = normal + own * math.copysign(1.0, own[2])
    slope = normal / max(normal[2], MIN_AREA / (scale[0] * scale[1]))
    nearest, farthest = -np.inf, np.inf
    for item in range(len(members)):
        p, q, r = corners_of(points, triangles, members[item])
        depth = max(tilted_depth(p, slope), tilted_depth(q, slope), tilted_depth(r, slope))
        depths[item], nearest, farthest = depth, max(nearest, depth), min(farthest, depth)
    quantiser = Quantiser(box, scale, slope, nearest, MAX_KEY / max(nearest - farthest, TINY))
    shuffle = len(members) > _SHUFFLED
    for bucket in range(BUCKETS + 1):
        ends[bucket] = 0
    for item in range(len(members)):
        ends[_bucket(item, depth_key(depths[item], quantiser), shuffle) + 1] += 1
    for bucket in range(BUCKETS):
        ends[bucket + 1] += ends[bucket]
    for item in range(len(members)):
        rank = depth_key(depths[item], quantiser)
        bucket = _bucket(item, rank, shuffle)
        place = int(ends[bucket])
        ends[bucket] = place + 1
        occluder = occluder_of(points, triangles, members[item], geometry.tolerance.errors)
        for field in range(6):
            store(setups, 24 * place + 4 * field, occluder[field])
        key, at = box_key(occluder.box, quantiser), 5 * (place & -CHUNK) + (place & CHUNK - 1)
        for side in range(4):
            keys[at + side * CHUNK] = key[side]
        keys[at + 4 * CHUNK] = rank
    for bucket in range(BUCKETS if shuffle else 0):
        ends[bucket] = len(members)
    return quantiser


@helper
def overlapping(keys: I16Out, first: int, wanted: I16Out, at: int) -> int:
    """A bit for each triangle in a chunk whose five keys are at most those from `wanted[at]` on."""
    near = load(keys, 5 * first, CHUNK) <= wanted[at]
    for key in range(1, 5):
        near = near & (load(keys, 5 * first + key * CHUNK, CHUNK) <= wanted[at + key])
    return bits(near)
