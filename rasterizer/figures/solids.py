"""The connected solids of a mesh. A solid is a shell with the cavities in it."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.features import dihedrals_of, unpacked
from rasterizer.curves.intersections.search import blur_of
from rasterizer.figures.boxes import Boxes
from rasterizer.figures.duplicates import duplicates_of
from rasterizer.figures.rays import Rays
from rasterizer.jit.arrays import I32, I64, I32x2
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import components
from rasterizer.mesh.half_edges import ends_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import Each, subset
from rasterizer.mesh.shells import Shells, faces_of, group_bounds, shells_of
from rasterizer.mesh.topology import renumbered
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask
from rasterizer.scene.coloring import division_of


class Solids(NamedTuple):
    """Numbered in the order of their first faces. A line or a point belongs to the solid that it
    starts on, or else to the first.

    closed: whether it has no border, once T-junctions and the cracks of rounding are mended.
    wound: whether the winding of its faces tells its inside from its outside.
    """

    labels: Each
    firsts: I32  # Each one's first face.
    closed: Mask
    wound: Mask


@derived
def solids_of(mesh: Mesh) -> Solids:
    none = np.zeros(0, np.int64)
    faces, firsts, closed, wound = none, none.astype(np.int32), none > 0, none > 0
    if mesh.face_count and len(duplicates_of(mesh)[0]):
        copies, originals = duplicates_of(mesh)
        kept = np.delete(np.arange(mesh.face_count), copies)
        single = solids_of(subset(mesh, Each(kept, none, none)))
        faces, closed, wound = np.empty(mesh.face_count, np.int64), single.closed, single.wound
        faces[kept], firsts = single.labels.faces, kept[single.firsts].astype(np.int32)
        faces[copies] = faces[originals]
    elif mesh.face_count:
        shells = shells_of(mesh)
        owners, closed, wound = _owners(mesh, shells)
        used = places = owners
        if len(owners) > 1:
            used, places, owners = np.unique(owners, return_index=True, return_inverse=True)
        firsts, closed, wound = faces_of(mesh, shells.firsts[places]), closed[used], wound[used]
        labels = shells.of_triangles
        if len(labels) > mesh.face_count:
            labels = labels[mesh.face_starts[:-1] - 2 * np.arange(mesh.face_count)]
        faces = owners.take(labels) if len(used) > 1 else np.zeros(len(labels), np.int64)
    lines = points = none
    if len(mesh.lines) or len(mesh.points):
        at_vertices = np.zeros(len(mesh.vertices), np.int64)
        np.maximum.at(at_vertices, mesh.corners, faces.repeat(np.diff(mesh.face_starts)))
        lines, points = at_vertices[mesh.lines[:, 0]], at_vertices[mesh.points]
    return Solids(Each(faces, lines, points), firsts, closed, wound)


def _owners(mesh: Mesh, shells: Shells) -> tuple[I64, Mask, Mask]:
    """A number for each shell's solid; and by those numbers, which are closed and wound."""
    groups, leaks = _mended(mesh, shells)
    closed = np.bincount(groups, leaks) == 0
    wound = np.bincount(groups, ~(shells.sealed & shells.wound)) == 0
    volumes = np.bincount(groups, shells.volumes)
    signs = np.sign(volumes) * wound
    # An outward shell with a hole in it keeps its cavities. An inward one is more likely a room.
    leaky = ~closed & (volumes > 0) & (signs[closed] < 0).any()
    signs[leaky] = 1
    if len(own := signs[closed | leaky]) < 2 or (own * own[0] > 0).all():
        return groups, closed, wound

    # A cavity is wound against the shell round it. Where winding tells nothing, nesting does.
    labels, count = groups[shells.of_triangles], len(closed)
    corners = mesh.vertices[triangulated(mesh)]
    bounds = group_bounds(shells.bounds.reshape(-1, 3), groups.repeat(2), count)
    firsts = shells.firsts[np.unique(groups, return_index=True)[1]]
    parts = division_of(mesh, "part").faces[faces_of(mesh, firsts)]
    x, y, z = (bounds[:, 1] - bounds[:, 0]).T
    order, owners, rays = np.argsort(-(x + y + z), kind="stable"), np.arange(count), Rays(corners)
    order = order[(closed | leaky)[order]]
    boxes = Boxes(bounds[order, 0], bounds[order, 1])
    for place, inner in enumerate(order):
        if leaky[inner]:
            continue
        around = boxes.around(*bounds[inner])
        outers = order[around[around < place]]
        outers = outers[parts[outers] == parts[inner]]
        outers = outers[closed[outers] | (signs[inner] < 0)]
        if (signs[outers] * signs[inner] > 0).all():
            continue
        a, b, c = corners[firsts[inner]]
        point = 0.31 * a + 0.27 * b + 0.42 * c  # On no line of symmetry.
        over, under = (_is_odd(outers, labels[hit]) for hit in rays.through(point))
        inside = over | (under & leaky[outers])  # One of the two rays may leave by the hole.
        for outer in outers[inside][-1:]:  # The smallest that holds it.
            if owners[outer] == outer and signs[outer] * signs[inner] <= 0:
                owners[inner] = outer
                wound[outer] &= wound[inner]
    return owners[groups], closed, wound


def _is_odd(numbers: I64, among: I64) -> Mask:
    """Whether each number occurs an odd number of times."""
    among = np.sort(among)
    return np.asarray((among.searchsorted(numbers, "right") - among.searchsorted(numbers)) % 2 == 1)


def _mended(mesh: Mesh, shells: Shells) -> tuple[I64, Mask]:
    """A number for each shell, the same for those of one surface, and whether each has a border."""
    count = len(shells.sealed)
    links, leaks = _collapsed(mesh, shells), ~shells.sealed
    if np.count_nonzero(leaks):
        sides = shells.open_sides()
        ends = ends_of(triangulated(mesh), sides).T.ravel()
        owners = np.tile(shells.of_triangles[sides // 3], 2)
        if np.count_nonzero(leaks) > 1:
            cells = np.rint((mesh.vertices[ends] - mesh.bounds[0]) / (16 * blur_of(mesh) or 1.0))
            order = np.lexsort(cells.T)
            x, y, z = np.diff(cells[order], axis=0).T
            same, met = (x == 0) & (y == 0) & (z == 0), owners[order]
            links = np.hstack([links, [met[:-1][same], met[1:][same]]])
        leaks = np.bincount(owners, _on_border(mesh, ends)[ends], count) > 0
    return components(count, *links) if links.size else np.arange(count), leaks


def _collapsed(mesh: Mesh, shells: Shells) -> I32x2:
    """Two rows of shells that belong together. Triangles that repeat a corner, as at a globe's
    pole, may be a shell of their own. That goes with the rest of its faces, or else a neighbour."""
    labels, triangles = shells.of_triangles, triangulated(mesh)
    a, b, c = triangles[shells.firsts].T
    empty = (shells.volumes == 0) & ((a == b) | (b == c) | (c == a))
    if not np.count_nonzero(empty):
        return np.empty((2, 0), np.int32)
    changes = np.flatnonzero(labels[1:] != labels[:-1])
    changes = changes[faces_of(mesh, changes) == faces_of(mesh, changes + 1)]
    by_face = np.stack([labels[changes], labels[changes + 1]])
    proper, at_vertices = ~empty[labels], np.full(len(mesh.vertices), -1, np.int32)
    np.maximum.at(at_vertices, triangles[proper].ravel(), labels[proper].repeat(3))
    empty[by_face] = False
    alone = np.flatnonzero(empty & (at_vertices[a] >= 0))
    return np.hstack([by_face, [alone, at_vertices[a[alone]]]], dtype=np.int32)


def _on_border(mesh: Mesh, ends: I32) -> Mask:
    """Which of the ends of open sides are still on a border when cracks are mended.

    The faces round them are enough to tell. Those at the mesh's extremes keep its scale.
    """
    wanted, on_border = np.zeros((2, len(mesh.vertices)), np.bool_)
    wanted[ends] = True
    columns = mesh.vertices.T.copy()
    wanted[columns.argmin(axis=1)] = wanted[columns.argmax(axis=1)] = True
    places = np.flatnonzero(renumbered(mesh.corners, wanted))
    if 4 * len(places) > len(mesh.corners):
        on_border[unpacked(dihedrals_of(mesh).borders)] = True
        return on_border
    faces = np.searchsorted(mesh.face_starts, places.astype(np.int32), "right") - 1
    rim = subset(mesh, Each(faces[np.diff(faces, prepend=-1) > 0], faces[:0], faces[:0]))
    on_border[rim.origins[rim.given_from_vertex[unpacked(dihedrals_of(rim).borders)], 0]] = True
    return on_border
