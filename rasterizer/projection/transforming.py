"""From the vertices of posed objects to points on the screen."""

import numpy as np

from rasterizer.jit.arrays import F64Out, F64x2, F64x2Out, I64x2, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, bits, load, pack, prefetch_to_write, store, vmax, vmin
from rasterizer.scene.placing import mapped, pose_axes, pose_vector

# A point is (x, y, reversed-Z depth, 1/w). Its code has a bit for each bound that it is outside:
# the lows of x, y and depth, then their highs. A RAW point is too near or too far aside to divide
# by w with any precision, and holds its clip coordinates instead.
FAR, NEAR, OUTSIDE, RAW = 4, 32, 63, 64
GUARD = 65536.0
_BLOCK = 128


@helper
def divided(clip: Simd) -> Simd:
    """The point for clip coordinates, or the clip coordinates for a point."""
    return pack(clip[0], clip[1], clip[2], 1.0) * (1.0 / clip[3])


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
        x, y, z = pose_axes(poses, i)
        axes = mapped(matrix, x), mapped(matrix, y), mapped(matrix, z)
        offset = pose_vector(poses, i, 4) - load(camera, 16, 3)
        centre = mapped(matrix, offset) + load(camera, 12, 4)
        middle = pose_vector(poses, i, 3)
        end = min(first + count, stop)
        for block in range(max(first, start), end, _BLOCK):
            # In one loop, each point's long chain of steps would keep the next ones waiting.
            for at in range(block, min(block + _BLOCK, end)):
                row = np.uint64(source + at - first)
                clip = (
                    axes[0] * (vertices[row, 0] - middle[0])
                    + axes[1] * (vertices[row, 1] - middle[1])
                    + axes[2] * (vertices[row, 2] - middle[2])
                )
                store(points, 4 * at, clip + centre)
            for at in range(block, min(block + _BLOCK, end)):
                clip = load(points, 4 * at, 4)
                prefetch_to_write(points, 4 * (at + _BLOCK))
                code = bits(clip < low * clip[3]) & 7 | (bits(clip > high * clip[3]) & 7) << 3
                point = divided(clip)
                if code and (code & NEAR or not max(abs(point[0]), abs(point[1])) < GUARD):
                    code, point = code | RAW, clip
                else:
                    lowest, highest = vmin(point, lowest), vmax(point, highest)
                store(points, 4 * at, point)
                codes[np.uint64(at)] = code
                combined |= code
    store(extent, 0, lowest)
    store(extent, 4, highest)
    return combined
