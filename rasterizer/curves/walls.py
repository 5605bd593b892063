"""Walls that are seen exactly along the direction in which they were extruded.

Such a wall is one curve in the picture. But an exporter cuts its two rims, and its middle, at
different places along that curve, and the chords cross each other in slivers. So the rim that is
nearest to the eye stands for the whole wall.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.faces.evidence import COARSEST
from rasterizer.curves.features import dihedrals_of, unpacked
from rasterizer.jit.arrays import F64, I64, F64x2
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import lowest_connected
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.vectors import crosses, dots, units
from rasterizer.transform import Vector

_CAPS_TRIED = 256


class Walls(NamedTuple):
    """Packed edges, as in `features`."""

    outline: I64
    redundant: I64


def end_on(mesh: Mesh, eyes: F64x2) -> list[tuple[int, Walls]]:
    """The number of each homogeneous eye that looks along walls with slivers, and their edges."""
    if eyes[0, 3] or not len(caps := cap_normals(mesh)):  # All eyes are as far as the first.
        return []
    toward = directions(eyes)
    if not np.count_nonzero(square := is_square_on(toward[:, None], caps)):
        return []
    return walls_along([mesh] * len(eyes), toward, np.flatnonzero(square.any(axis=1)))


def directions(eyes: F64x2) -> F64x2:
    """Unit vectors toward eyes at infinity."""
    return units(eyes[:, :3] / (abs(eyes[:, :3]).max(axis=1, keepdims=True) + 1e-300))


def is_square_on(toward: F64, caps: F64) -> NDArray[np.bool_]:
    return np.asarray(abs(dots(toward, caps)) > 1 - 1e-6)


def walls_along(meshes: Sequence[Mesh], toward: F64x2, some: I64) -> list[tuple[int, Walls]]:
    """As `end_on`, for `some` directions that are each square on to a cap of their own mesh."""
    ways = zip(some.tolist(), toward[some].round(9).tolist(), strict=True)
    found = ((i, _walls(meshes[i], tuple(way))) for i, way in ways)
    return [(i, walls) for i, walls in found if len(walls.redundant)]


@derived
def cap_normals(mesh: Mesh) -> F64x2:
    """The normals of some faces at right-angled creases. Walls stand on one of them."""
    found = dihedrals_of(mesh)
    upright = (abs(found.gaps[: len(found.adjacent)] - 2) < 0.5).nonzero()[0]
    faces = found.adjacent.take(upright[:: len(upright) // _CAPS_TRIED + 1], axis=0)
    return found.planes.take(faces.ravel() >> 1, axis=0)[:, :3]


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
