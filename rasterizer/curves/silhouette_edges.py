"""Which edges are silhouettes. Faces are oriented and lengths scaled as in `dihedrals`.

Edges come in blocks that face alike. A box round a block's planes rules out most blocks at once.
In the rest, rounded copies of the planes settle all but the edges whose faces the view grazes.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.curves.dihedrals import LEAST_ROUNDING
from rasterizer.curves.features import dihedrals_of
from rasterizer.jit.arrays import (
    F64,
    I32,
    I64,
    F64Out,
    F64x2,
    F64x2Out,
    I16Out,
    I32x2,
    I64Out,
    I64x2,
    joined,
)
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.jit.simd import Simd, bits, cast, load, lowest_bit, prefetch, store, vmax, vmin
from rasterizer.jit.vectors import add, cross, dot, length, row, square, step
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.topology import ranges, starts_of

_BLOCK = 32
_ONE = 16384.0  # In a rounded plane.
# The greatest slope at which a triangle can count as thin. On a tiny fillet it can at a greater
# one, if it looks half as wide and the triangle beside it is this many times as steep.
_GRAZING, _GLANCING, _STEEPER = 0.01, 0.12, 1.7
_THIN = 4
_SHARE = 1500  # Blocks that are worth waking another thread for.

Eye = tuple[float, float, float, float]


class Blocks(NamedTuple):
    """The edges of some meshes that can be silhouettes. Five fields are as in `Dihedrals`."""

    points: F64x2
    triangles: I32x2
    planes: F64x2
    adjacent: I32x2
    edges: I64
    boxes: F64x2
    rounded: I16Out
    widths: F64  # Of each block's narrowest triangle.
    frames: F64x2  # Each mesh's centre and scale,
    runs: I64x2  # and its first edge, which starts a block, and its count of them.


def silhouettes(
    blocks: Blocks, meshes: I64, eyes: F64x2, blurs: F64, shifts: I64, threads: int
) -> I64:
    """The packed edges of the silhouette of `meshes[i]` from each homogeneous eye i, with that
    eye's shift added."""
    runs = blocks.runs
    if len(runs) == 1:
        total = len(eyes) * len(blocks.boxes)
    else:
        total = int((-(-runs[:, 1] // _BLOCK)).take(meshes).sum())

    def find(first: int, last: int) -> I64:
        edges = np.empty(_BLOCK * (last - first), np.int64)
        return edges[: _find(*blocks, meshes, eyes, blurs, shifts, first, last, edges)]

    return joined(threading.in_shares(find, total, _SHARE, threads))


@derived
def blocks_of(mesh: Mesh, *, threads: int = 1) -> Blocks:
    found = dihedrals_of(mesh)
    count = -(-len(found.adjacent) // _BLOCK)
    boxes, rounded = np.empty((count, 8)), np.zeros(count * 8 * _BLOCK, np.int16)
    shape, widths = (found.points, found.triangles, found.planes), np.empty(count)
    known = found.planes, found.widths, found.adjacent.reshape(-1)
    threading.in_shares(partial(_gather, *known, boxes, rounded, widths), count, _SHARE, threads)
    parts = *shape, found.adjacent, found.edges, boxes, rounded, widths
    frames = np.array([[*found.centre.tolist(), found.scale]])
    return Blocks(*parts, frames, np.array([[0, len(found.adjacent)]], np.int64))


def blocks_together(meshes: Sequence[Mesh]) -> Blocks:
    """Those of several meshes, in turn. Edges keep their own meshes' numbers of vertices."""
    each = [blocks_of(mesh) for mesh in meshes]
    sizes = np.array([[len(array) for array in own[:4]] for own in each], np.int32)
    points, triangles, _, counts = sizes.T
    every = Blocks._make(map(np.concatenate, zip(*each, strict=True)))
    firsts = starts_of(-(-counts // _BLOCK)) * _BLOCK
    adjacent, edges = np.zeros((firsts[-1], 2), np.int32), np.zeros(firsts[-1], np.int64)
    places = ranges(firsts[:-1], counts)
    adjacent[places] = every.adjacent + 2 * starts_of(triangles)[:-1, None].repeat(counts, axis=0)
    edges[places] = np.concatenate([own.edges[: len(own.adjacent)] for own in each])
    every.triangles[:] += starts_of(points)[:-1, None].repeat(triangles, axis=0)
    every.runs[:, 0] = firsts[:-1]
    return every._replace(adjacent=adjacent, edges=edges)


@kernel
def _gather(
    planes: F64x2,
    widths: F64,
    faces: I32,
    boxes: F64x2Out,
    rounded: I16Out,
    narrowest: F64Out,
    first: int,
    last: int,
) -> None:
    """A box is a middle and a half size. A block has a row for each part of each face's plane."""
    for block in range(first, last):
        low = high = load(planes, 0, 4)
        width = math.inf
        for place in range(min(2 * _BLOCK, len(faces) - 2 * _BLOCK * block)):
            face = int(faces[2 * _BLOCK * block + place])
            soon = int(faces[min(2 * _BLOCK * block + place + _BLOCK, len(faces) - 1)]) >> 1
            prefetch(planes, 4 * soon)
            prefetch(widths, soon)
            plane = load(planes, 4 * (face >> 1), 4) * (1.0 - 2 * (face & 1))
            low, high = (vmin(low, plane), vmax(high, plane)) if place else (plane, plane)
            width, parts = min(width, widths[face >> 1]), cast(plane * _ONE, np.int32)
            for k in range(4):
                rounded[(8 * block + 4 * (place & 1) + k) * _BLOCK + (place >> 1)] = parts[k]
        narrowest[block] = width + 1e-300
        store(boxes, 8 * block, (low + high) / 2.0)
        store(boxes, 8 * block + 4, (high - low) / 2.0)


@helper
def _heights(rounded: I16Out, first_row: int, eye: Eye) -> Simd:
    """About how high the eye is over one face of each of a block's edges, times `_ONE`."""
    total = cast(load(rounded, first_row * _BLOCK, _BLOCK), np.float32) * eye[0]
    for k in range(1, 4):
        total = total + cast(load(rounded, (first_row + k) * _BLOCK, _BLOCK), np.float32) * eye[k]
    return total


@helper
def _apply(rows: F64x2, i: int, at: int, eye: Eye) -> float:
    x, y = rows[i, at] * eye[0], rows[i, at + 1] * eye[1]
    return float(x + y + rows[i, at + 2] * eye[2] + rows[i, at + 3] * eye[3])


@helper
def framed_eye(frames: F64x2, mesh: int, eyes: F64x2, i: int) -> Eye:
    """An eye in the coordinates of a mesh's points, scaled so that no product overflows."""
    (x, y, z), w = add(row(eyes, i), row(frames, mesh), -eyes[i, 3]), eyes[i, 3] / frames[mesh, 3]
    largest = max(max(abs(x), abs(y)), max(abs(z), abs(w))) + 1e-300
    return x / largest, y / largest, z / largest, w / largest


@routine
def _facing(
    points: F64x2, triangles: I32x2, t: int, height: float, beside: float, eye: Eye, narrow: float
) -> int:
    """How a triangle is turned, with the eye at these heights over it and over the one `beside` it:
    1, -1, 0 or _THIN."""
    a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
    ray = (
        eye[0] - eye[3] * points[a, 0],
        eye[1] - eye[3] * points[a, 1],
        eye[2] - eye[3] * points[a, 2],
    )
    if 3 * height * height <= narrow * narrow * square(ray):  # No triangle is longer than √3.
        return 0
    slope = _GLANCING if abs(beside) > _STEEPER * abs(height) else _GRAZING
    if height * height <= slope * slope * square(ray):
        narrow *= 1.0 if height * height <= _GRAZING * _GRAZING * square(ray) else 0.5
        # Its width is twice its area over its longest side, both as seen along the ray.
        u, v = cross(step(points, a, b), ray), cross(step(points, a, c), ray)
        area, w = dot(u, step(points, a, c)), (u[0] - v[0], u[1] - v[1], u[2] - v[2])
        if area * area <= narrow * narrow * max(square(u), max(square(v), square(w))):
            return _THIN
    return 1 if height > 0 else -1


@kernel
def _find(
    points: F64x2,
    triangles: I32x2,
    planes: F64x2,
    adjacent: I32x2,
    edges: I64,
    boxes: F64x2,
    rounded: I16Out,
    widths: F64,
    frames: F64x2,
    runs: I64x2,
    meshes: I64,
    eyes: F64x2,
    blurs: F64,
    shifts: I64,
    first: int,
    last: int,
    found: I64Out,
) -> int:
    """List each eye's silhouette edges, plus its shift, and count them. With the blocks counted on
    from eye to eye, only those from `first` up to `last` are searched.

    A triangle faces the eye, faces away or lies in a plane that is edge-on. Where any two of these
    meet is a silhouette, so a step that is seen edge-on keeps its line. So is every bent edge of a
    grazed triangle that looks hardly wider than that eye's blur. When lines are hidden, one within
    a blur of a nearer one is behind it, so the far side needs the near side to stand in.

    Eyes and blurs are in the mesh's coordinates, which its frame takes to the points'.
    """
    count = 0
    for i in range(len(eyes)):
        mesh = meshes[i]
        scale, start, stop = frames[mesh, 3], runs[mesh, 0], runs[mesh, 0] + runs[mesh, 1]
        own = (runs[mesh, 1] + _BLOCK - 1) // _BLOCK
        begin, end = start // _BLOCK + max(first, 0), start // _BLOCK + min(last, own)
        first, last = first - own, last - own
        eye = framed_eye(frames, mesh, eyes, i)
        sizes = abs(eye[0]), abs(eye[1]), abs(eye[2]), abs(eye[3])
        farthest = length((eye[0], eye[1], eye[2])) + sizes[3]
        narrow = min(3 * max(blurs[i] * scale, 2 * LEAST_ROUNDING), _GRAZING)
        for block in range(begin, end):
            low = farthest * min(max(0.5 * narrow / widths[block], _GRAZING), _GLANCING)
            if abs(_apply(boxes, block, 0, eye)) > _apply(boxes, block, 4, sizes) + low:
                continue
            doubt = low * _ONE + 5  # Each of a plane's four parts is out by up to one.
            one, other = _heights(rounded, 8 * block, eye), _heights(rounded, 8 * block + 4, eye)
            lower, higher = vmin(one, other), vmax(one, other)
            sure = bits((lower < -doubt) & (higher > doubt))
            todo = bits((lower <= doubt) & (higher >= -doubt))
            todo &= (1 << min(int(stop) - block * _BLOCK, _BLOCK)) - 1
            while todo:
                lane, todo = lowest_bit(todo), todo & todo - 1
                edge, change = block * _BLOCK + lane, sure >> lane & 1
                for k in range(0 if change else 2):
                    t, sign = adjacent[edge, k] >> 1, 1 - 2 * ((adjacent[edge, k] ^ k) & 1)
                    height = _apply(planes, t, 0, eye)
                    facing = 1 if height > 0 else -1
                    if abs(height) <= low:
                        beside = _apply(planes, adjacent[edge, 1 - k] >> 1, 0, eye)
                        facing = _facing(points, triangles, t, height, beside, eye, narrow)
                    change += _THIN if facing == _THIN else sign * facing
                found[count] = edges[edge] + shifts[i]
                count += 1 if change else 0
    return count
