"""Which triangles of a mesh hang together, and which of those shells enclose a volume.

Triangles are the rows of `triangulated(mesh)`. Side 3t + k runs from corner k of triangle t.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import F64, I32, I64, U8, F64Out, F64x2, I32Out, I32x2, U8Out, frozen
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import concat, load, store, vmax, vmin
from rasterizer.jit.vectors import crossed, dot, length, triple
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import components, root_of
from rasterizer.mesh.half_edges import ends_of, following, link_sides, sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.tiering import tiered
from rasterizer.mesh.topology import renumbered
from rasterizer.mesh.triangulation import per_triangle, topological, triangulated

_TWISTED = 8  # A triangle's flaw: it is wound against a neighbour. Bit k is an open side k.


class Shells(NamedTuple):
    """Triangles that are joined by their sides, numbered in the order of their first triangles.

    sealed: whether each of a shell's sides has a twin.
    wound: whether its triangles are all wound the same way.
    volumes: positive if that is outward. Those of open shells add up to that of their whole.
    """

    of_triangles: I64
    firsts: I32
    sealed: NDArray[np.bool_]
    wound: NDArray[np.bool_]
    volumes: F64
    areas: F64
    bounds: F64  # (shells, 2, 3)
    flaws: U8

    def open_sides(self) -> I64:
        """Those that have no twin."""
        flawed = (self.flaws != 0).nonzero()[0]
        rows, corners = np.nonzero(self.flaws[flawed, None] & np.array([1, 2, 4], np.uint8))
        return np.asarray(3 * flawed[rows] + corners)


def edge_keys(pairs: NDArray[Any]) -> I64:
    """One number for each pair of vertices, in whichever order they come."""
    a, b = pairs.T.astype(np.int64, order="C")
    return np.asarray(np.minimum(a, b) << 32 | np.maximum(a, b))


@derived
def edge_index(mesh: Mesh) -> tuple[I64, I32]:
    """The rising keys of `mesh.edges`, and the edge of each."""
    keys = edge_keys(mesh.edges)
    order = np.argsort(keys, kind="stable").astype(np.int32)
    return keys[order], order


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
    return per_triangle(mesh, np.arange(mesh.face_count, dtype=np.int32))


@topological
def rings_of(mesh: Mesh) -> I32:
    """`link_sides` of all its sides."""
    return frozen(link_sides(*sides_of(triangulated(mesh)), len(mesh.vertices)))


@topological
def crowded_sides(mesh: Mesh) -> I64:
    """Those along edges that have three sides or more."""
    ring = rings_of(mesh)
    return frozen(np.flatnonzero(renumbered(ring, ring) != np.arange(len(ring), dtype=np.int32)))


@topological
def twins_of(mesh: Mesh) -> I32:
    """For each side, the other side along the same edge, or -1.

    Where solids share an edge, its sides pair off in turn, as files list one solid after another.
    """
    ring = rings_of(mesh)
    lone, crowded = ring == np.arange(len(ring), dtype=np.int32), crowded_sides(mesh)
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


def to_turn_over(twins: I32, opposed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The triangles to turn over, so that twins are wound alike even if they were `opposed`."""
    sides = np.flatnonzero(twins > np.arange(len(twins), dtype=np.int32))
    # Node 2t is triangle t as it is wound, and 2t + 1 is its back.
    own, alike = sides // 3 * 2, twins[sides] // 3 * 2 + opposed[sides]
    sheets = components(len(twins) // 3 * 2, np.r_[own, own + 1], np.r_[alike, alike ^ 1])
    return sheets[::2] > sheets[1::2]


@derived
def shells_of(mesh: Mesh) -> Shells:
    triangles = triangulated(mesh)
    tails, total = triangles.reshape(-1), len(triangles)
    labels, flaws, join = np.empty(total, np.int32), np.empty(total, np.uint8), tiered(_join, total)
    if (count := join(tails, rings_of(mesh), labels, flaws)) < 0:
        count = join(tails, twins_of(mesh), labels, flaws)
    firsts, sound = np.empty(count, np.int32), np.empty(2 * count, np.uint8)
    (volumes, areas), bounds = np.empty((2, count)), np.empty(6 * count)
    found = firsts, sound, volumes, areas, bounds
    tiered(_measure, total)(mesh.vertices, triangles, labels, flaws, *found)
    sealed, wound = sound.view(np.bool_).reshape(2, count)
    boxes = bounds.reshape(count, 2, 3)
    return Shells(labels.astype(np.int64), firsts, sealed, wound, volumes, areas, boxes, flaws)


@kernel
def _join(tails: I32, twins: I32, roots: I32Out, flaws: U8Out) -> int:
    """Number each triangle's shell, and count the shells. A side with no twin has itself or -1.
    Gives up, with -1, at an edge of three sides or more."""
    for triangle in range(len(roots)):
        roots[triangle], root, flaw = triangle, triangle, 0
        for k in range(3):
            side = 3 * triangle + k
            twin = int(twins[side])
            if twin < 0 or twin == side:
                flaw |= int(tails[side] != tails[following(side)]) << k
            elif twin < side:
                if twins[twin] != side:
                    return -1
                other = root_of(roots, twin // 3)
                roots[max(root, other)], root = min(root, other), min(root, other)
                flaw |= _TWISTED * int(tails[side] != tails[following(twin)])
        flaws[triangle] = flaw
    count = 0
    for triangle in range(len(roots)):  # Its parent comes before it, and so has its number.
        is_first = roots[triangle] == triangle
        roots[triangle] = count if is_first else roots[roots[triangle]]
        count += is_first
    return count


@kernel
def _measure(
    vertices: F64x2,
    triangles: I32x2,
    labels: I32,
    flaws: U8,
    firsts: I32Out,
    sound: U8Out,
    volumes: F64Out,
    areas: F64Out,
    bounds: F64Out,
) -> None:
    """`sound` is a row for whether each shell is sealed, and then one for whether it is wound."""
    count = start = 0
    while start < len(labels):  # A shell's triangles come in runs, whose sums stay in registers.
        shell, t = labels[start], start
        if shell == count:
            firsts[shell], volumes[shell], areas[shell], count = t, 0.0, 0.0, count + 1
            sound[shell] = sound[len(firsts) + shell] = 1
            corner = triple(vertices, triangles[t, 0])
            store(bounds, 6 * shell, concat(corner, corner))
        low, high = load(bounds, 6 * shell, 3), load(bounds, 6 * shell + 3, 3)
        volume, area, flaw = 0.0, 0.0, 0
        while t < len(labels) and labels[t] == shell:
            p, q = triple(vertices, triangles[t, 0]), triple(vertices, triangles[t, 1])
            r = triple(vertices, triangles[t, 2])
            low, high = vmin(vmin(vmin(p, q), r), low), vmax(vmax(vmax(p, q), r), high)
            normal = crossed(q - p, r - p)
            volume, area = volume + dot(p - triple(vertices, 0), normal), area + length(normal)
            flaw, t = flaw | flaws[t], t + 1
        store(bounds, 6 * shell, concat(low, high))
        volumes[shell], start = volumes[shell] + volume / 6, t
        areas[shell] += area / 2
        sound[shell] &= flaw % _TWISTED == 0
        sound[len(firsts) + shell] &= flaw < _TWISTED
