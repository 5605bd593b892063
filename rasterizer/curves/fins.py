"""Leaving out the silhouettes of fins, which would show as ticks on a smooth face.

Where the columns of a fillet's grid miss the vertices of its rim, a mesher joins them with *fins*:
slivers that stand up from the surface, between a convex fold and a concave one. Seen from behind,
a fin has a silhouette. That is left out if the surface goes on just behind all of it. An outline
has nothing behind it, so it never gets a gap. Lengths are scaled as in `dihedrals`.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.curves.dihedrals import LEAST_ROUNDING, gap_of
from rasterizer.curves.faces.evidence import COARSEST
from rasterizer.curves.features import dihedrals_of, unpacked
from rasterizer.curves.silhouette_edges import blocks_of, framed_eye
from rasterizer.jit.arrays import F64, I32, I64, F64Out, F64x2, I32Out, I32x2, I64Out, U8Out, joined
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, load, pack
from rasterizer.jit.vectors import centroid, crossed, dot, length, square, triple
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import uncut
from rasterizer.mesh.shells import rings_of

_FOLD = gap_of(2.0)  # A fan of fins shares out a steep fold.
_THIN = 0.2  # The most that a fin is high for its length.
_BEHIND = 5  # In a fin's heights: how far the surface behind a tick may be.
_NEAR = 64  # The triangles round an edge that are tried.
_SAMPLES = 62  # Along an edge.
_SHARE = 150  # Edges to try that are worth waking another thread for.


class Fins(NamedTuple):
    """The edges that touch a fin."""

    edges: I64  # Packed and sorted.
    triangles: I32x2  # The two of each.
    heights: F64  # Of the highest fin at each.


@derived
def fins_of(mesh: Mesh) -> Fins | None:
    """None if there are none. A mesher writes only triangles, so other polygons were modelled."""
    if len((whole := uncut(mesh)).corners) > 3 * whole.face_count:
        return None
    found = dihedrals_of(mesh)
    edges, heights = found.edges[: len(found.adjacent)], np.zeros(len(found.points))
    pairs, folds = unpacked(edges), np.zeros(len(found.triangles), np.uint8)
    shape = found.points, found.triangles, found.planes, found.areas, found.widths
    if not _find(*shape, pairs, found.adjacent, found.gaps, folds, heights):
        return None
    heights = np.maximum(*heights.take(pairs).T)
    some = np.flatnonzero(heights)
    some = some[edges[some].argsort()]
    return Fins(edges[some], found.adjacent[some] >> 1, heights[some])


def without_ticks(
    mesh: Mesh, outline: I64, eyes: F64x2, blurs: F64, shifts: I64, threads: int
) -> I64:
    """The packed silhouettes from some eyes, each with its own shift added, less the ticks."""
    if (fins := fins_of(mesh)) is None:
        return outline
    points, triangles, planes, *_, frames, _ = blocks_of(mesh)
    shape, sights = (points, triangles, planes, rings_of(mesh)), (frames, eyes, blurs, shifts)

    def sift(share: tuple[int, int]) -> I64:
        own, kept = outline[slice(*share)], np.empty(share[1] - share[0], np.int64)
        scratch = np.zeros(len(triangles), np.int32), np.empty(_NEAR + 3, np.int32)
        return kept[: _sift(*shape, fins, *sights, own, *scratch, kept)]

    tried = len(outline) * len(fins.edges) // len(dihedrals_of(mesh).adjacent)  # About.
    shares = threading.shares(len(outline), threading.needed(tried, _SHARE, threads))
    return joined(threading.spread(sift, shares, threads))


@kernel
def _find(
    points: F64x2,
    triangles: I32x2,
    planes: F64x2,
    areas: F64,
    widths: F64,
    edges: I32x2,
    adjacent: I32x2,
    gaps: F64,
    folds: U8Out,
    heights: F64Out,
) -> int:
    """Give each vertex the height of its highest fin, and count the fins.

    A triangle's `folds` has a bit for each way in which a long side of it bends.
    """
    count = 0
    for edge in range(len(edges)):
        along = triple(points, edges[edge, 1]) - triple(points, edges[edge, 0])
        for k in range(2 if gaps[edge] > _FOLD else 0):
            t = adjacent[edge, k] >> 1
            height, longest = widths[t], 2 * areas[t] / widths[t]
            if 4 * square(along) < longest * longest or height > _THIN * longest:
                continue
            beyond = centroid(points, triangles, adjacent[edge, 1 - k] >> 1)
            onward = beyond - triple(points, triangles[t, 0])
            folds[t] |= 1 + int(dot(load(planes, 4 * t, 3), onward) > 0)
            if folds[t] == 3 and height < COARSEST:
                count += 1
                for corner in triangles[t, 0], triangles[t, 1], triangles[t, 2]:
                    heights[corner] = max(heights[corner], height)
    return count


@helper
def _behind(points: F64x2, triangles: I32x2, t: int, eye: Simd, w: float, a: Simd, b: Simd) -> int:
    """A bit for each sample from a to b whose line of sight passes through a triangle."""
    p, q = triple(points, triangles[t, 0]), triple(points, triangles[t, 1])
    r, first, last = triple(points, triangles[t, 2]), 0.0, 1.0
    facing = dot(crossed(q - p, eye - p * w), r - p)
    for _ in range(3):
        inward = crossed(q - p, eye - p * w) * facing
        start, stop = dot(inward, a - p), dot(inward, b - p)
        if start <= 0 and stop <= 0:
            return 0
        if start < 0:
            first = max(first, start / (start - stop))
        elif stop < 0:
            last = min(last, start / (start - stop))
        p, q, r = q, r, p
    return max((1 << int(last * _SAMPLES + 0.5)) - (1 << int(first * _SAMPLES + 0.5)), 0)


@kernel
def _sift(
    points: F64x2,
    triangles: I32x2,
    planes: F64x2,
    rings: I32,
    fins: Fins,
    frames: F64x2,
    eyes: F64x2,
    blurs: F64,
    shifts: I64,
    outline: I64,
    marks: I32Out,
    queue: I32Out,
    kept: I64Out,
) -> int:
    """List and count the edges that are no ticks. Triangles are tried outward from each."""
    found = 0
    for i in range(len(outline)):
        view = (outline[i] >> 32) // len(points)
        edge, place, stop = outline[i] - shifts[view], 0, len(fins.edges) - 1
        while place < stop:
            half = (place + stop) // 2
            place, stop = (half + 1, stop) if fins.edges[half] < edge else (place, half)
        left = (1 << _SAMPLES) - 1
        if fins.edges[place] == edge:
            x, y, z, w = framed_eye(frames, 0, eyes, view)
            a, b, eye = triple(points, edge >> 32), triple(points, edge & 0xFFFFFFFF), pack(x, y, z)
            t, u = int(fins.triangles[place, 0]), fins.triangles[place, 1]
            # It is moved off its own two, or edges that coincide would excuse each other.
            out = crossed(b - a, eye - a * w)
            out = out / length(out)
            aside = dot(
                out, a + a - centroid(points, triangles, t) - centroid(points, triangles, u)
            )
            clear = 3 * max(blurs[view] * frames[0, 3], LEAST_ROUNDING)
            out = out * math.copysign(clear, aside)
            queue[0], marks[t], at, count = t, i + 1, 0, int(abs(aside) > clear)
            while at < count and left:
                t, at = int(queue[at]), at + 1
                normal, offset = load(planes, 4 * t, 3), planes[t, 3]
                height = max(abs(dot(normal, a) + offset), abs(dot(normal, b) + offset))
                if height < _BEHIND * fins.heights[place]:
                    left &= ~_behind(points, triangles, t, eye, w, a + out, b + out)
                for side in range(3 * t, 3 * t + 3 if count < _NEAR else 0):
                    beside = rings[side] // 3
                    queue[count], count = beside, count + int(marks[beside] != i + 1)
                    marks[beside] = i + 1
        kept[found], found = outline[i], found + int(left != 0)
    return found
