"""Taking a pinhole's picture through a lens's distortion.

Lines and triangles are first halved until each side stays all but straight. Then only their
points need to be moved.
"""

import math
from typing import Any

import numpy as np

from rasterizer import limits
from rasterizer import threads as threading
from rasterizer.camera.distortion import SAG, Distortion, distorted
from rasterizer.jit.arrays import I32, I64, F64x2, F64x2Out, I32Out, I32x2, I32x2Out, I64Out, U8Out
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.jit.simd import (
    Simd,
    bits,
    concat,
    load,
    pack,
    select,
    shuffled,
    store,
    vmax,
    vmin,
    vsqrt,
)
from rasterizer.projection.clipping import numbered
from rasterizer.projection.screen import Runs, Screen
from rasterizer.projection.transforming import GUARD

# A midpoint is a generation after its ends. Part of a side may bend more than the whole, and
# halving would then go on for ever, so a side with an end this late is left whole.
_LAST_GENERATION = 40
_SHARE = 20_000  # Points that are worth waking another thread for.


def picture_points(screen: Screen, threads: int = 1) -> F64x2:
    """The screen's points where the picture shows them."""
    points = screen.points[: screen.used]  # The rest is stale memory, which must not be pickled.
    if (lens := screen.distortion) is None:
        return points
    shown = np.empty_like(points)
    threading.in_shares(
        lambda a, b: _move(lens, points[a:b], shown[a:b]), len(points), _SHARE, threads
    )
    return shown


def bent_runs(screen: Screen, runs: Runs) -> Runs:
    """The runs in pieces that the lens leaves straight, less what lies beyond its disc."""
    if screen.distortion is None:
        return runs
    (pairs, starts, _), room = runs, 2 * len(runs.pairs) + 4096
    screen.make_room(screen.used + room // 2)
    while True:
        kept = np.empty((room, 2), np.int32), np.zeros_like(starts), np.empty(room, np.int32)
        used = _halve_edges(screen.distortion, screen.points, screen.used, pairs, starts, *kept)
        limits.check_counts(vertices=used)
        if screen.make_room(used) and kept[1][-1] <= room:
            screen.used = used
            return runs.refined(*kept)
        room = max(room, int(kept[1][-1]))


def bent_triangles(screen: Screen, lens: Distortion, triangles: I32x2) -> tuple[I32x2, I32]:
    """The same for triangles; and which of them each piece is from. Neighbours split alike."""
    room, stack = 2 * len(triangles) + 65536, np.empty((4 * _LAST_GENERATION, 3), np.int32)
    bends = np.empty(stack.shape)
    while True:
        limits.check_counts(corners=3 * room)
        screen.make_room(screen.used + room // 2)
        kept, origins = np.empty((room, 3), np.int32), np.empty(room, np.int32)
        table = np.full(2 * (len(screen.points) - screen.used) + 1, -1, np.int32)
        known = lens, screen.camera, screen.points, screen.used, triangles
        generations = np.zeros(len(screen.points), np.uint8)
        used, count = _halve_triangles(*known, table, generations, stack, bends, kept, origins)
        if count >= 0:
            screen.used = used
            return kept[:count], origins[:count]
        room *= 4


@helper
def _from_axis(lens: Distortion, point: Simd | tuple[Simd, Simd]) -> tuple[Any, Any]:
    """Of one point, or of several whose x and y are given as lanes."""
    return (point[0] - lens.cx) / lens.fx, (point[1] - lens.cy) / lens.fy


@helper
def _beyond(lens: Distortion, point: Simd) -> bool:
    x, y = _from_axis(lens, point)
    return bool(x * x + y * y > lens.radius * lens.radius)


@helper
def _moved(lens: Distortion, xs: Simd, ys: Simd) -> tuple[Simd, Simd]:
    """Some points' places in the picture. One beyond the disc is first drawn in to its rim."""
    x, y = _from_axis(lens, (xs, ys))
    squares = x * x + y * y
    if bits(squares > lens.radius * lens.radius):
        share = select(squares > lens.radius * lens.radius, lens.radius / vsqrt(squares), 1.0)
        x, y = x * share, y * share
    x, y = distorted(lens.model, x, y)
    x, y = x * lens.fx + lens.cx, y * lens.fy + lens.cy
    return vmin(vmax(x, -GUARD), GUARD), vmin(vmax(y, -GUARD), GUARD)


@routine
def moved(lens: Distortion, point: Simd) -> Simd:
    x, y = _moved(lens, pack(point[0]), pack(point[1]))
    return concat(x, y)


@kernel
def _move(lens: Distortion, points: F64x2, shown: F64x2Out) -> None:
    for row in range(len(points)):
        point = load(points, 4 * row, 4)
        store(shown, 4 * row, concat(moved(lens, point), shuffled(point, 2, 3)))


@helper
def _with_thirds(a: float, b: float) -> Simd:
    """Two numbers, after the two that divide the way between them in three."""
    ends = pack(a, b)
    return concat((ends + ends + shuffled(ends, 1, 0)) * (1 / 3), ends)


@routine
def _bent_length(lens: Distortion, p: Simd, q: Simd) -> float:
    """A side's squared length if it must be halved, or else 0. Its direction makes no difference.

    It is tried at its thirds, since a line through the axis has no error in its middle.
    """
    way = q - p
    length = float(way[0] * way[0] + way[1] * way[1])
    if length <= lens.straight * lens.straight:
        return 0.0
    x, y = _moved(lens, _with_thirds(p[0], q[0]), _with_thirds(p[1], q[1]))
    x, y = x - _with_thirds(x[2], x[3]), y - _with_thirds(y[2], y[3])
    x, y = x * x, y * y
    return length if max(x[0], x[1]) + max(y[0], y[1]) > SAG * SAG else 0.0


@helper
def _within_disc(lens: Distortion, p: Simd, q: Simd) -> tuple[float, float]:
    """From where to where a line is in the disc, as shares of its length."""
    if not (_beyond(lens, p) or _beyond(lens, q)):
        return 0.0, 1.0
    (x, y), (run, rise) = _from_axis(lens, p), _from_axis(lens, q)
    run, rise = run - x, rise - y
    a, b = run * run + rise * rise, x * run + y * rise
    root = b * b - a * (x * x + y * y - lens.radius * lens.radius)
    if not root > 0:
        return 0.0, 0.0
    return max((-b - math.sqrt(root)) / a, 0.0), min((math.sqrt(root) - b) / a, 1.0)


@kernel
def _halve_edges(
    lens: Distortion,
    points: F64x2Out,
    used: int,
    pairs: I32x2,
    starts: I64,
    kept: I32x2Out,
    kept_starts: I64Out,
    origins: I32Out,
) -> int:
    """Returns the points in use. It counts all that it needs, but writes only what fits."""
    count = 0
    for run in range(len(starts) - 1):
        for edge in range(starts[run], starts[run + 1]):
            tip, end = int(pairs[edge, 0]), int(pairs[edge, 1])
            p, q = load(points, 4 * tip, 4), load(points, 4 * end, 4)
            start, stop = _within_disc(lens, p, q)
            p, way = p + (q - p) * start, (q - p) * (stop - start)
            if 0 < start < stop:
                store(points, 4 * min(used, len(points) - 1), p)
                tip, used = used, used + 1
            done, step = 0.0 if start < stop else 1.0, 1.0
            while done < 1:
                while _bent_length(lens, p + way * done, p + way * (done + step)) > 0:
                    step /= 2
                done, head = done + step, end
                if done < 1 or stop < 1:
                    store(points, 4 * min(used, len(points) - 1), p + way * done)
                    head, used = used, used + 1
                if count < len(kept):
                    kept[count, 0], kept[count, 1], origins[count] = tip, head, edge
                tip, count = head, count + 1
                while step < 1 and int(done / step) & 1 == 0:
                    step *= 2
        kept_starts[run + 1] = count
    return used


@helper
def _bend(lens: Distortion, points: F64x2Out, generations: U8Out, i: int, j: int) -> float:
    """The `_bent_length` of a triangle's side."""
    if max(generations[i], generations[j]) >= _LAST_GENERATION:
        return 0.0
    return _bent_length(lens, load(points, 4 * int(i), 4), load(points, 4 * int(j), 4))


@kernel
def _halve_triangles(
    lens: Distortion,
    camera: F64x2,
    points: F64x2Out,
    used: int,
    triangles: I32x2,
    table: I32Out,
    generations: U8Out,
    stack: I32x2Out,
    bends: F64x2Out,
    kept: I32x2Out,
    origins: I32Out,
) -> tuple[int, int]:
    """Returns the points in use and the triangles kept, or -1 for those if room ran out.

    `bends` has the `_bend` of each side of each triangle on the stack.
    """
    count, low, high = 0, load(camera, 20, 4), load(camera, 24, 4)
    for number in range(len(triangles)):
        store(stack, 0, load(triangles, 3 * number, 3))
        for side in range(3):
            bends[0, side] = _bend(
                lens, points, generations, stack[0, side], stack[0, (side + 1) % 3]
            )
        height = 1
        while height:
            if used >= len(points) or count >= len(kept):
                return used, -1
            height -= 1
            i, j, k = stack[height, 0], stack[height, 1], stack[height, 2]
            p, q, r = load(points, 4 * i, 4), load(points, 4 * j, 4), load(points, 4 * k, 4)
            if bits((vmax(vmax(p, q), r) < low) | (vmin(vmin(p, q), r) > high)) & 3:
                continue
            a, b, c = bends[height, 0], bends[height, 1], bends[height, 2]
            if a + b + c == 0 or height + 2 > len(stack):
                kept[count, 0], kept[count, 1], kept[count, 2], origins[count] = i, j, k, number
                count += int(not (_beyond(lens, p) and _beyond(lens, q) and _beyond(lens, r)))
                continue
            if b > a and b >= c:  # The longest side that bends comes first.
                i, j, k, p, q, b, c = j, k, i, q, r, c, a
            elif c > a:
                i, j, k, p, q, b, c = k, i, j, r, p, a, b
            middle = numbered(points, used, table, (p + q) * 0.5)
            if middle == used:
                generations[used], used = max(generations[i], generations[j]) + 1, used + 1
            store(stack, 3 * height, pack(i, middle, k))
            store(stack, 3 * height + 3, pack(np.int32(middle), j, k))
            median = _bend(lens, points, generations, middle, k)
            store(bends, 3 * height, pack(_bend(lens, points, generations, i, middle), median, c))
            store(
                bends, 3 * height + 3, pack(_bend(lens, points, generations, middle, j), b, median)
            )
            height += 2
    return used, count
