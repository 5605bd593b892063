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
from rasterizer.jit.arrays import I64, F64x2, F64x2Out, I64Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.vectors import TINY, dot, row, scaled, unit
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import lowest_connected
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.vectors import crosses, dots
from rasterizer.transform import Vector

_CAPS_TRIED = 256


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
def _walls(mesh: Mesh, direction: Vector) -> Walls:
    found, toward = dihedrals_of(mesh), np.array(direction)
    depths = dots(found.points, toward)
    corners = (found.points - depths[:, None] * toward)[found.triangles]
    sides = np.roll(corners, -1, axis=1) - corners  # As they are seen.
    squares = dots(sides, sides)
    longest = sides[np.arange(len(sides)), squares.argmax(axis=1)]
    areas = dots(crosses(sides[:, 0], sides[:, 1]), toward)
    reach, noise = squares.max(axis=1), found.rounding * found.rounding

    # Three points of a curve make a sliver whose sides all run along it. On a wall that is really
    # tapered or crowned, some side runs across, or all the triangles lean the same way.
    along = dots(sides, longest[:, None])
    thin = ((along * along >= 0.75 * squares * reach[:, None]) | (squares <= noise)).all(axis=1)
    thin &= areas * areas <= COARSEST * COARSEST * reach
    stretches = lowest_connected(len(thin), found.shallow_pairs)
    leaning = np.where(areas * areas > noise * reach, areas, 0.0)
    wall = np.bincount(stretches, ~thin) == 0
    wall &= abs(np.bincount(stretches, leaning)) < 0.8 * np.bincount(stretches, abs(leaning))

    triangles = found.adjacent >> 1
    in_wall, edges = wall[stretches[triangles]], found.edges[: len(triangles)]
    inner, rim = in_wall[:, 0] & in_wall[:, 1], in_wall[:, 0] != in_wall[:, 1]
    own = found.triangles[triangles[rim][in_wall[rim]]]
    a, b = unpacked(edges[rim]).T
    run = found.points[b] - found.points[a]
    inward = found.points[own[:, 0]] + found.points[own[:, 1]] + found.points[own[:, 2]]
    inward = inward / 3 - found.points[a]
    # How far the wall comes toward the eye, at right angles to its rim.
    rise = dots(inward, toward) * dots(run, run) - dots(inward, run) * dots(run, toward)
    return Walls(edges[rim][rise < 0], np.concatenate([edges[inner], edges[rim][rise >= 0]]))
