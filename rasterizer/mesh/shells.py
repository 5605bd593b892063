"""Which triangles of a mesh hang together, and which of those shells enclose a volume.

Triangles are the rows of `triangulated(mesh)`. Side 3t + k runs from corner k of triangle t.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import F64, I32, I64, frozen
from rasterizer.jit.vectors import cross, dot
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import components
from rasterizer.mesh.half_edges import ends_of, link_sides, sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.topology import renumbered
from rasterizer.mesh.triangulation import topological, triangulated


class Shells(NamedTuple):
    """Triangles that are joined by their sides, numbered in the order of their first triangles.

    sealed: whether each of a shell's sides has a twin.
    wound: whether its triangles are all wound the same way.
    volumes: positive if that is outward. Those of open shells add up to that of their whole.
    """

    of_triangles: I64
    sealed: NDArray[np.bool_]
    wound: NDArray[np.bool_]
    volumes: F64
    bounds: F64  # (shells, 2, 3)


def edge_keys(pairs: NDArray[Any]) -> I64:
    """One number for each pair of vertices, in whichever order they come."""
    a, b = pairs.T.astype(np.int64, order="C")
    return np.asarray(np.minimum(a, b) << 32 | np.maximum(a, b))


def is_among(edges: I64, others: I64) -> NDArray[np.bool_]:
    """It is several times as quick as `np.isin`."""
    if not len(others):
        return np.zeros(len(edges), np.bool_)
    others = np.sort(others)
    return np.asarray(others.take(others.searchsorted(edges), mode="clip") == edges)


def group_bounds(points: F64, groups: NDArray[Any], count: int) -> F64:
    """The (count, 2, 3) corners of the boxes round groups of points."""
    bounds = np.full((2, 3, count), np.inf)
    bounds[1] = -np.inf
    for axis in range(3):
        np.minimum.at(bounds[0, axis], groups, points[:, axis])
        np.maximum.at(bounds[1, axis], groups, points[:, axis])
    return bounds.transpose(2, 0, 1)


def faces_of(mesh: Mesh, triangles: NDArray[Any]) -> I32:
    """The face that each of these triangles is a piece of."""
    if len(mesh.corners) == 3 * mesh.face_count:
        return triangles.astype(np.int32)
    return _faces(mesh.rest).take(triangles)


@derived
def _faces(mesh: Mesh) -> I32:
    return np.arange(mesh.face_count, dtype=np.int32).repeat(np.diff(mesh.face_starts) - 2)


@topological
def rings_of(mesh: Mesh) -> I32:
    """`link_sides` of all its sides."""
    return frozen(link_sides(*sides_of(triangulated(mesh)), len(mesh.vertices)))


@topological
def twins_of(mesh: Mesh) -> I32:
    """For each side, the other side along the same edge, or -1.

    Where solids share an edge, its sides pair off in turn, as files list one solid after another.
    """
    ring = rings_of(mesh)
    sides = np.arange(len(ring), dtype=np.int32)
    lone, crowded = ring == sides, (renumbered(ring, ring) != sides).nonzero()[0]
    if not (lone.any() or len(crowded)):
        return ring
    twins = ring.copy()
    twins[lone] = -1
    if len(crowded):
        edges = edge_keys(ends_of(triangulated(mesh), crowded))
        order = np.argsort(edges, kind="stable")
        crowded, edges = crowded[order], edges[order]
        even = (np.searchsorted(edges, edges, "right") - np.searchsorted(edges, edges)) % 2 == 0
        twins[crowded] = -1
        pairs = crowded[even].reshape(-1, 2)
        twins[pairs] = pairs[:, ::-1]
    return frozen(twins)


@topological
def shell_numbers(mesh: Mesh) -> I64:
    """The first field of `Shells`, for much less than all of them."""
    twins = twins_of(mesh)
    sides = (twins > np.arange(len(twins), dtype=np.int32)).nonzero()[0]
    return components(len(twins) // 3, sides // 3, twins.take(sides) // 3)


@derived
def shells_of(mesh: Mesh) -> Shells:
    triangles, twins = triangulated(mesh), twins_of(mesh)
    tails, heads = sides_of(triangles)
    sides = np.flatnonzero(twins > np.arange(len(twins)))
    labels = shell_numbers(mesh)
    count = int(labels.max(initial=-1)) + 1
    sealed, wound = np.ones((2, count), np.bool_)
    sealed[labels[np.flatnonzero((twins < 0) & (tails != heads)) // 3]] = False
    corners = mesh.vertices[tails]
    bounds = group_bounds(corners, labels.repeat(3), count)
    a, b, c = (corners.reshape(-1, 3, 3) - mesh.bounds[0]).transpose(1, 2, 0)
    volumes = np.bincount(labels, dot(a, cross(b, c)), count) / 6
    wound[labels[sides[tails[sides] != heads[twins[sides]]] // 3]] = False
    return Shells(labels, sealed, wound, volumes, bounds)
