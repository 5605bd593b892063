"""The tints of points that lie on faces, as those of contours and intersections do."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.curves.segments import Segments
from rasterizer.curves.sources import by_group
from rasterizer.jit.arrays import F64, I32, I64, U8, F64x2, F64x2Out, I32x2, I64x2
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.vectors import Vector, dot, step
from rasterizer.mesh.triangulation import triangulated
from rasterizer.scene.placing import world_points
from rasterizer.scene.scene import Scene
from rasterizer.scene.tinting import Tinting

_SHARE = 5_000  # Segments that are worth waking another thread for.


class _Objects(NamedTuple):
    """Where all points are in the world, the packing's table, and fields of `Tinting`."""

    places: F64x2
    table: I64x2
    tints: F64
    firsts: I64
    direct: U8


def tints_on_faces(scene: Scene, tinting: Tinting, segments: Segments, threads: int) -> F64x2:
    """At both ends of segments that cross faces: those of the corners round each end, blended."""
    places, found = world_points([scene.posed, *segments.points]), np.empty(segments.pairs.shape)
    direct = tinting.direct.view(np.uint8)
    objects = _Objects(places, scene.packing.table, tinting.tints, tinting.firsts, direct)
    known = objects, segments.pairs, segments.objects, segments.faces
    jobs = [
        (triangulated(group.mesh), group.mesh.face_starts, chosen[start:stop])
        for group, chosen, _ in by_group(segments, scene.packing)
        for start, stop in threading.shares(len(chosen), 1 + len(chosen) // _SHARE)
        if start < stop
    ]
    threads = threading.needed(len(found), _SHARE, threads)
    threading.spread(lambda job: _blend(*known, *job, found), jobs, threads)
    return found


@helper
def _weights(places: F64x2, a: int, b: int, c: int, point: int) -> Vector:
    """The barycentric coordinates of a point in a triangle's plane."""
    u, v, offset = step(places, a, b), step(places, a, c), step(places, a, point)
    uu, uv, vv, ou, ov = dot(u, u), dot(u, v), dot(v, v), dot(offset, u), dot(offset, v)
    area = uu * vv - uv * uv
    if not area > 0:
        return -1e9, -1e9, -1e9  # Any other triangle is better. If there is none, all weigh alike.
    s, t = (vv * ou - uv * ov) / area, (uu * ov - uv * ou) / area
    return 1 - s - t, s, t


@helper
def _mixed(tints: Vector, weights: Vector, direct: bool) -> float:
    a, b, c = (
        min(max(weights[0], 1e-12), 1.0),
        min(max(weights[1], 1e-12), 1.0),
        min(max(weights[2], 1e-12), 1.0),
    )
    shares = a / (a + b + c), b / (a + b + c), c / (a + b + c)
    if not direct:
        return float(dot(tints, shares))
    color = 0
    for shift in range(0, 24, 8):
        p, q, r = int(tints[0]) >> shift, int(tints[1]) >> shift, int(tints[2]) >> shift
        color |= math.floor(dot((p & 255, q & 255, r & 255), shares) + 0.5) << shift
    return float(color)


@kernel
def _blend(
    objects: _Objects,
    pairs: I32x2,
    rows: I32,
    faces: I32,
    triangles: I32x2,
    face_starts: I32,
    chosen: I64,
    found: F64x2Out,
) -> None:
    """Of its face's triangles, each end takes the one that it is farthest inside."""
    for segment in chosen:
        row, face = rows[segment], int(faces[segment])
        first, tints = objects.table[row, 1], objects.tints[objects.firsts[row] :]
        start, stop = face_starts[face] - 2 * face, face_starts[face + 1] - 2 * face - 2
        for end in range(2):
            best, weights = start, (-np.inf, 0.0, 0.0)
            for t in range(start, stop):
                a, b, c = first + triangles[t, 0], first + triangles[t, 1], first + triangles[t, 2]
                own = _weights(objects.places, a, b, c, int(pairs[segment, end]))
                if min(own[0], own[1], own[2]) > min(weights[0], weights[1], weights[2]):
                    best, weights = t, own
            around = tints[triangles[best, 0]], tints[triangles[best, 1]], tints[triangles[best, 2]]
            found[segment, end] = _mixed(around, weights, objects.direct[row] > 0)
