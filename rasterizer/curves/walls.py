"""Walls that are seen exactly along the direction in which they were extruded.

Such a wall is one curve in the picture. But an exporter cuts its two rims, and its middle, at
different places along that curve, and the chords cross each other in slivers. So the rim that is
nearest to the eye stands for the whole wall.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rasterizer.curves.faces.evidence import COARSEST
from rasterizer.curves.features import dihedrals_of, unpacked
from rasterizer.jit.arrays import F64, I32, I64, F64x2, F64x2Out, I32x2, I64Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import load
from rasterizer.jit.vectors import TINY, centroid, crossed, dot, row, scaled, square, triple, unit
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import lowest_connected
from rasterizer.mesh.mesh import Mesh
from rasterizer.transform import Vector

_CAPS_TRIED = 256
_ELSEWHERE, _OUTLINE, _REDUNDANT = range(3)  # The parts that an edge can play.


class Walls(NamedTuple):
    """Packed edges, as in `features`."""

    outline: I64
    redundant: I64


def end_on(mesh: Mesh, eyes: F64x2) -> list[tuple[int, Walls]]:
    """The number of each homogeneous eye that looks along walls with slivers, and their edges."""
    if eyes[0, 3] or not len(caps := cap_planes(mesh)):  # All eyes are as far as the first.
        return []
    return walls_along([mesh] * len(eyes), eyes, caps, np.array([0, len(caps)], np.int64))


def walls_along(
    meshes: Sequence[Mesh], eyes: F64x2, caps: F64x2, starts: I64
) -> list[tuple[int, Walls]]:
    """As `end_on`, for eyes at infinity that each have a mesh, whose `caps` run from its start to
    the next. One run alone is that of all."""
    some, toward = np.empty(len(eyes), np.int64), np.empty((len(eyes), 3))
    if not (count := _square_on(eyes, caps, starts, some, toward)):
        return []
    ways = zip(some[:count].tolist(), toward[:count].round(9).tolist(), strict=True)
    found = ((i, _walls(meshes[i], tuple(way))) for i, way in ways)
    return [(i, walls) for i, walls in found if len(walls.redundant)]


@kernel
def _square_on(eyes: F64x2, caps: F64x2, starts: I64, some: I64Out, toward: F64x2Out) -> int:
    """List the eyes that are square on to a cap, and the unit vectors toward them. Count them."""
    count = 0
    for i in range(len(eyes)):
        largest = max(abs(eyes[i, 0]), abs(eyes[i, 1]), abs(eyes[i, 2]))
        way = unit(scaled(row(eyes, i), 1.0 / (largest + TINY)))
        run, nearest = i if len(starts) > 2 else 0, 0.0
        for cap in range(starts[run], starts[run + 1]):
            nearest = max(nearest, abs(dot(way, row(caps, cap))))
        some[count], (toward[count, 0], toward[count, 1], toward[count, 2]) = i, way
        count += nearest > 1 - 1e-6
    return count


@derived
def cap_planes(mesh: Mesh) -> F64x2:
    """The planes of some faces at right-angled creases. Walls stand on one of them."""
    found = dihedrals_of(mesh)
    upright = (abs(found.gaps[: len(found.adjacent)] - 2) < 0.5).nonzero()[0]
    faces = found.adjacent.take(upright[:: len(upright) // _CAPS_TRIED + 1], axis=0)
    return found.planes.take(faces.ravel() >> 1, axis=0)


@derived
def _stretches(mesh: Mesh) -> I32:
    """For each triangle, the lowest that it reaches without crossing a crease."""
    found = dihedrals_of(mesh)
    return lowest_connected(len(found.triangles), found.shallow_pairs)


@derived
def _walls(mesh: Mesh, direction: Vector) -> Walls:
    found, stretches = dihedrals_of(mesh), _stretches(mesh)
    shape = found.points, found.triangles, stretches, np.array(direction)
    leans, parts = np.zeros((len(stretches), 2)), np.empty(len(found.adjacent), np.uint8)
    _measure_leans(*shape, found.rounding, leans)
    _sort_edges(*shape, leans, unpacked(found.edges), found.adjacent, parts)
    edges = found.edges[: len(parts)]
    return Walls(edges[parts == _OUTLINE], edges[parts == _REDUNDANT])


@kernel
def _measure_leans(
    points: F64x2,
    triangles: I32x2,
    stretches: I32,
    direction: F64,
    rounding: float,
    leans: F64x2Out,
) -> None:
    """Sum each stretch's areas as they are seen: with their signs, and without. The second is -1
    if it is not all slivers.

    Three points of a curve make a sliver whose sides all run along it. On a wall that is really
    tapered or crowned, some side runs across, or all the triangles lean the same way.
    """
    toward, noise = load(direction, 0, 3), rounding * rounding
    for t in range(len(triangles)):
        own = stretches[t]
        if leans[own, 1] < 0:
            continue
        a, b = triple(points, triangles[t, 0]), triple(points, triangles[t, 1])
        c = triple(points, triangles[t, 2])
        a, b, c = (
            a - toward * dot(a, toward),
            b - toward * dot(b, toward),
            c - toward * dot(c, toward),
        )
        longest = b - a
        for side in c - b, a - c:
            longest = side if square(side) > square(longest) else longest
        reach, area = square(longest), dot(crossed(b - a, c - b), toward)
        thin = area * area <= COARSEST * COARSEST * reach
        for side in b - a, c - b, a - c:
            along = dot(side, longest)
            thin &= (along * along >= 0.75 * square(side) * reach) | (square(side) <= noise)
        lean = area if area * area > noise * reach else 0.0
        leans[own, 0] += lean
        leans[own, 1] = leans[own, 1] + abs(lean) if thin else -1.0


@helper
def _is_wall(leans: F64x2, stretch: int) -> bool:
    return bool(abs(leans[stretch, 0]) < 0.8 * leans[stretch, 1])


@kernel
def _sort_edges(
    points: F64x2,
    triangles: I32x2,
    stretches: I32,
    direction: F64,
    leans: F64x2,
    edges: I32x2,
    adjacent: I32x2,
    parts: U8Out,
) -> None:
    """Tell the part that each edge plays. A rim is outline if its wall goes away from the eye."""
    toward = load(direction, 0, 3)
    for edge in range(len(parts)):
        t, u = adjacent[edge, 0] >> 1, adjacent[edge, 1] >> 1
        first, second = _is_wall(leans, stretches[t]), _is_wall(leans, stretches[u])
        parts[edge] = _REDUNDANT if first | second else _ELSEWHERE
        if first != second:
            t, start = t if first else u, triple(points, edges[edge, 0])
            run = triple(points, edges[edge, 1]) - start
            inward = centroid(points, triangles, t) - start
            # How far the wall comes toward the eye, at right angles to its rim.
            if dot(inward, toward) * square(run) < dot(inward, run) * dot(run, toward):
                parts[edge] = _OUTLINE
