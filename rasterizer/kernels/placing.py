"""From the vertices of posed objects to points on the screen.

`vertices` holds each mesh once. Row i of `table` gives object i's first vertex there, its first
point in the output and its count. Row i of `poses` holds five vectors: where the object's x, y
and z axes point (scaled), its centre in the mesh, and where that centre is in the world.
"""

import math

import numpy as np

from rasterizer.kernels.arrays import F64, F64Out, F64x2, F64x2Out, I64x2, U8Out
from rasterizer.kernels.jit import helper, kernel
from rasterizer.kernels.lanes import Lanes, bits, lanes, least, load, most, store

# A point is (x, y, nearness, 1/w). Its code has a bit for each bound that it is outside: the lows
# of x, y and nearness, then their highs. A RAW point is too near or too far aside to divide by
# w with any precision, and holds its clip coordinates instead.
NEAR, OUTSIDE, RAW = 32, 63, 64
GUARD = 65536.0


@helper
def divided(clip: Lanes) -> Lanes:
    """The point for clip coordinates, or the clip coordinates for a point."""
    return lanes(clip[0], clip[1], clip[2], 1.0) * (1.0 / clip[3])


@helper
def _mapped(columns: tuple[Lanes, Lanes, Lanes], vector: Lanes) -> Lanes:
    return columns[0] * vector[0] + columns[1] * vector[1] + columns[2] * vector[2]


@helper
def _pose(poses: F64x2, i: int, vector: int) -> Lanes:
    return load(poses, 15 * i + 3 * vector, 3)


@helper
def _axes(poses: F64x2, i: int) -> tuple[Lanes, Lanes, Lanes]:
    return _pose(poses, i, 0), _pose(poses, i, 1), _pose(poses, i, 2)


@kernel
def project(
    vertices: F64x2,
    table: I64x2,
    poses: F64x2,
    camera: F64x2,
    start: int,
    stop: int,
    points: F64x2Out,
    codes: U8Out,
    extent: F64Out,
) -> int:
    """Write points `start` to `stop` and their codes, and return all the codes' bits together.

    `camera` has seven rows: the columns of `clip_from_offset`, the origin, and the low and high
    bounds. `extent` gets the lowest and the highest of each part of the points that are not RAW.
    """
    low, high = load(camera, 20, 4), load(camera, 24, 4)
    lowest, highest = low * 0.0 + np.inf, low * 0.0 - np.inf
    matrix, combined = (load(camera, 0, 4), load(camera, 4, 4), load(camera, 8, 4)), 0
    for i in range(len(table)):
        source, first, count = table[i, 0], table[i, 1], table[i, 2]
        x, y, z = _axes(poses, i)
        axes = _mapped(matrix, x), _mapped(matrix, y), _mapped(matrix, z)
        centre = _mapped(matrix, _pose(poses, i, 4) - load(camera, 16, 3)) + load(camera, 12, 4)
        middle = _pose(poses, i, 3)
        for at in range(max(first, start), min(first + count, stop)):
            clip = _mapped(axes, load(vertices, 3 * (source + at - first), 3) - middle) + centre
            code = bits(clip < low * clip[3]) & 7 | (bits(clip > high * clip[3]) & 7) << 3
            point = divided(clip)
            if code and (code & NEAR or not max(abs(point[0]), abs(point[1])) < GUARD):
                code, point = code | RAW, clip
            else:
                lowest, highest = least(point, lowest), most(point, highest)
            store(points, 4 * at, point)
            codes[at] = code
            combined |= code
    store(extent, 0, lowest)
    store(extent, 4, highest)
    return combined


@kernel
def reach(
    vertices: F64x2, table: I64x2, poses: F64x2, origin: F64, directions: F64x2, farthest: F64Out
) -> None:
    """Raise `farthest` to how far the objects reach from `origin` in each of eight directions.

    `directions` has rows of x, y and z parts, then of weights for a point's distance from the
    axis that `origin[3:]` gives. These let a direction sweep round that axis.
    """
    best = load(farthest, 0, 8)
    ways = load(directions, 0, 8), load(directions, 8, 8), load(directions, 16, 8)
    sweep = load(directions, 24, 8)
    for i in range(len(table)):
        axes, middle = _axes(poses, i), _pose(poses, i, 3)
        centre = _pose(poses, i, 4) - load(origin, 0, 3)
        for at in range(table[i, 0], table[i, 0] + table[i, 2]):
            p = _mapped(axes, load(vertices, 3 * at, 3) - middle) + centre
            height = p[0] * origin[3] + p[1] * origin[4] + p[2] * origin[5]
            aside = p - load(origin, 3, 3) * height
            radius = math.sqrt(aside[0] * aside[0] + aside[1] * aside[1] + aside[2] * aside[2])
            best = most(_mapped(ways, p) + sweep * radius, best)
    store(farthest, 0, best)
