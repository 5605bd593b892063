"""Back-face culling, for crowds of convex solids such as bars, pipes and pins.

Seen from outside, a convex solid's front faces hide all that its back faces do, and hide each edge
between two of those. That is not so of every closed shell, as one may pass through itself.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from rasterizer import threads as threading
from rasterizer.jit.arrays import F64, I32, F64Out, F64x2, I32x2, I64Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.vectors import cross, dot
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import shells_of, twins_of
from rasterizer.mesh.triangulation import triangles_of, triangulated
from rasterizer.projection.screen import Screen
from rasterizer.projection.transforming import RAW
from rasterizer.scene.packing import Packing
from rasterizer.visibility.edge_tables import place_of
from rasterizer.visibility.occlusion import corners_of
from rasterizer.visibility.records import Fronts, Geometry, Region
from rasterizer.visibility.tolerances import DENT

_FEW = 8  # Solids. Fewer make no crowd, and finding them has its cost.
_SMALL = 200  # Corners, in all copies of a mesh. With fewer, testing it costs more than it saves.
_PER_THREAD = 10_000  # Points.


def without_back_faces(packing: Packing, screen: Screen, geometry: Geometry) -> Fronts | None:
    """How to find what is left to solve, if that is much less. The edges that go are hidden."""
    if (solids := _solids_of(packing)) is None:
        return None
    points, triangles, _, _, tolerance = geometry
    with np.errstate(all="ignore"):  # Points behind the eye have no place on the screen.
        whole = packing.gathered(triangles_of)
        areas = _areas(points, whole)
        signs = _signs(solids, screen, whole, areas)
        areas = _areas(points, triangles) if screen.code else areas
        # A face that is nearly edge-on stays, so that its edges settle their own ties.
        back = areas * signs.take(triangles[:, 0], mode="clip") < -(tolerance.max_e**2)
    few = 4 * np.count_nonzero(back) < len(back)
    return None if few else partial(_fronts, screen, geometry, back)


def _fronts(screen: Screen, geometry: Geometry, back: NDArray[np.bool_], threads: int) -> Region:
    hidden = np.empty(len(geometry.edges), np.bool_)
    backs = geometry.triangles.compress(back, axis=0)

    def mark(start: int, stop: int) -> None:
        table = np.zeros(2 * _count_sides(backs, start, stop) + 1, np.int64)
        _between(backs, geometry.edges, start, stop, table, hidden.view(np.uint8))

    threading.in_shares(mark, screen.used, _PER_THREAD, threads)
    kept = (np.flatnonzero(~gone).astype(np.int32) for gone in (back, hidden))
    return Region(screen.box, *kept)


def _areas(points: F64x2, triangles: I32x2) -> F64:
    """Twice the signed area of each on the screen."""
    _measure(points, triangles, areas := np.empty(len(triangles)))
    return areas


@kernel
def _measure(points: F64x2, triangles: I32x2, areas: F64Out) -> None:
    for row in range(len(triangles)):
        p, q, r = corners_of(points, triangles, row)
        areas[row] = (q - p)[0] * (r - p)[1] - (q - p)[1] * (r - p)[0]


@helper
def _is_own(a: int, b: int, start: int, stop: int) -> bool:
    """A thread has the sides and the edges whose lower point is in its range."""
    return (start <= min(a, b)) & (min(a, b) < stop)


@kernel
def _count_sides(triangles: I32x2, start: int, stop: int) -> int:
    count = 0
    for row in range(len(triangles)):
        for k in range(3):
            count += int(_is_own(triangles[row, k], triangles[row, k - 1 if k else 2], start, stop))
    return count


@kernel
def _between(
    triangles: I32x2, edges: I32x2, start: int, stop: int, table: I64Out, found: U8Out
) -> None:
    """Mark the edges that are sides of two triangles. A key's last bit says it has come twice."""
    for row in range(len(triangles)):
        for k in range(3):
            a, b = triangles[row, k], triangles[row, k - 1 if k else 2]
            if _is_own(a, b, start, stop):
                key, at = place_of(table, a, b)
                table[at] = key | int(table[at] != 0)
    for row in range(len(edges)):
        if _is_own(edges[row, 0], edges[row, 1], start, stop):
            found[row] = table[place_of(table, edges[row, 0], edges[row, 1])[1]] & 1


def _signs(solids: I32, screen: Screen, triangles: I32x2, areas: F64) -> F64:
    """For each point, the sign of its solid's front faces' areas, or 0. A last 0 is for the rest.

    That is the sign of its volume on the screen, however it is wound, posed or mirrored.
    """
    count = len(solids)
    _add_volumes(screen.points, triangles, areas, solids, volumes := np.zeros(count + 1))
    signs = np.sign(volumes)
    if screen.code & RAW:  # The near plane opens a solid, and the eye may be in it.
        signs[solids[screen.codes[:count] & RAW != 0]] = 0
    return np.append(signs.take(solids), 0.0)


@kernel
def _add_volumes(points: F64x2, triangles: I32x2, areas: F64, solids: I32, volumes: F64Out) -> None:
    """In proportion to the prisms between each triangle and the depth of its solid's point."""
    for row in range(len(triangles)):
        solid = solids[triangles[row, 0]]
        if solid < len(solids):
            p, q, r = corners_of(points, triangles, row)
            volumes[solid] += areas[row] * (p[2] + q[2] + r[2] - 3 * points[solid, 2])


@derived
def _solids_of(packing: Packing) -> I32 | None:
    """For each point, one point that stands for its convex solid, or else the count of points."""
    groups = [
        group
        for group in packing.groups
        if len(group.mesh.corners) * (group.rows.stop - group.rows.start) > _SMALL
        and _closed_shells(group.mesh) > 0
    ]
    if sum(_closed_shells(mesh) * (rows.stop - rows.start) for mesh, rows, *_ in groups) < _FEW:
        return None
    if not any(len(_convex_solids(group.mesh)) for group in groups):
        return None
    solids = np.full(packing.point_count, packing.point_count, np.int32)
    for group in groups:
        vertices, leaders = packing.repeated(group, _convex_solids(group.mesh)).T
        solids[vertices] = leaders
    return solids


def _closed_shells(mesh: Mesh) -> int:
    """A guess that costs nothing, by Euler's formula. An open shell has more edges to a corner."""
    euler = len(mesh.vertices) - len(mesh.edges) + mesh.face_count
    return max(euler // 2, 0) if 2 * len(mesh.edges) <= 1.1 * len(mesh.corners) else 0


@derived
def _convex_solids(mesh: Mesh) -> I32x2:
    """Each vertex of a convex shell that shares none, and the first of that shell's."""
    shells, triangles = shells_of(mesh), triangulated(mesh)
    if not shells.sealed.any():
        return np.empty((0, 2), np.int32)
    tails, labels = triangles.ravel(), shells.of_triangles.repeat(3)
    owners = np.full(len(mesh.vertices), -1)
    np.maximum.at(owners, tails, labels)
    shared = owners[tails] != labels
    fit = np.append(shells.sealed & shells.wound, False)
    fit[labels[shared]] = fit[owners[tails[shared]]] = False
    fit[labels[_dented(mesh, labels)]] = False
    vertices = np.flatnonzero(fit[owners])
    leaders = np.full(len(fit), len(owners))
    np.minimum.at(leaders, owners[vertices], vertices)
    return np.column_stack([vertices, leaders[owners[vertices]]]).astype(np.int32)


def _dented(mesh: Mesh, labels: NDArray[np.int64]) -> NDArray[np.bool_]:
    """For each side, whether the triangle across it rises out of the plane of its own."""
    shells, triangles = shells_of(mesh), triangulated(mesh)
    a, b, c = mesh.vertices.take(triangles.T, axis=0).transpose(0, 2, 1)
    normals = np.repeat(cross(b - a, c - a), 3, axis=1)
    tips = triangles[:, [2, 0, 1]].ravel().take(twins_of(mesh))
    rises = dot(normals, mesh.vertices.take(tips, axis=0).T - a.repeat(3, axis=1))
    slack = DENT * (shells.bounds[:, 1] - shells.bounds[:, 0]).max(1)
    limits = slack[labels] * np.sqrt(dot(normals, normals))
    return np.asarray(rises * np.where(shells.volumes < 0, -1, 1)[labels] > limits)
