"""The connected solids of a mesh. A solid is a shell with the cavities in it."""

from typing import NamedTuple

import numpy as np

from rasterizer.figures.boxes import Boxes
from rasterizer.figures.duplicates import duplicates_of
from rasterizer.figures.polygons import Polygons
from rasterizer.figures.rays import Rays
from rasterizer.figures.surfaces import Surfaces, surfaces_of
from rasterizer.jit.arrays import I32, I64
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import Each, subset
from rasterizer.mesh.shells import Shells, faces_of, group_bounds, shells_of
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask
from rasterizer.scene.coloring import division_of


class Solids(NamedTuple):
    """Numbered in the order of their first faces. A line or a point belongs to the solid that it
    starts on, or else to the first.

    closed: whether it is watertight, or would be but for cracks and small holes.
    wound: whether the winding of its faces tells its inside from its outside.
    holes: the polygons that would make the solids watertight, and `of_holes` the solid of each.
    """

    labels: Each
    firsts: I32  # Each one's first face.
    closed: Mask
    wound: Mask
    holes: Polygons
    of_holes: I64


@derived
def solids_of(mesh: Mesh) -> Solids:
    none = np.zeros(0, np.int64)
    faces, firsts, closed, wound = none, none.astype(np.int32), none > 0, none > 0
    holes, of_holes = Polygons.none(mesh), none
    if mesh.face_count and len(duplicates_of(mesh)[0]):
        copies, originals = duplicates_of(mesh)
        kept = np.delete(np.arange(mesh.face_count), copies)
        single = solids_of(piece := subset(mesh, Each(kept, none, none)))
        faces, closed, wound = np.empty(mesh.face_count, np.int64), single.closed, single.wound
        faces[kept], firsts = single.labels.faces, kept[single.firsts].astype(np.int32)
        faces[copies] = faces[originals]
        corners = piece.origins[piece.given_from_vertex[single.holes.corners], 0]
        holes = Polygons(mesh.vertices, corners, single.holes.face_starts)
        of_holes = single.of_holes
    elif mesh.face_count:
        shells = shells_of(mesh)
        surfaces = surfaces_of(mesh, shells)
        numbers, wound = _owners(mesh, shells, surfaces)
        used = places = numbers
        if len(surfaces.of_shells) > 1:
            used, places = np.unique(numbers[surfaces.of_shells], return_index=True)
            numbers = used.searchsorted(numbers)
        firsts = faces_of(mesh, shells.firsts[places])
        closed, wound = surfaces.closed[used], wound[used]
        holes, of_holes = surfaces.holes, numbers[surfaces.of_holes]
        labels, owners = shells.of_triangles, numbers[surfaces.of_shells]
        if len(labels) > mesh.face_count:
            labels = labels[mesh.face_starts[:-1] - 2 * np.arange(mesh.face_count)]
        faces = owners.take(labels) if len(used) > 1 else np.zeros(len(labels), np.int64)
    lines = points = none
    if len(mesh.lines) or len(mesh.points):
        at_vertices = np.zeros(len(mesh.vertices), np.int64)
        np.maximum.at(at_vertices, mesh.corners, faces.repeat(np.diff(mesh.face_starts)))
        lines, points = at_vertices[mesh.lines[:, 0]], at_vertices[mesh.points]
    return Solids(Each(faces, lines, points), firsts, closed, wound, holes, of_holes)


def _owners(mesh: Mesh, shells: Shells, surfaces: Surfaces) -> tuple[I64, Mask]:
    """The outer surface of each surface's solid; and by those numbers, which solids are wound."""
    groups, closed, volumes = surfaces.of_shells, surfaces.closed, surfaces.volumes
    wound, owners = surfaces.wound.copy(), np.arange(count := len(closed))
    signs = np.sign(volumes) * wound
    # An outward shell that is open keeps its cavities. An inward one is more likely a room.
    leaky = ~closed & (volumes > 0) & (signs[closed] < 0).any()
    signs[leaky] = 1
    if len(own := signs[closed | leaky]) < 2 or (own * own[0] > 0).all():
        return owners, wound

    # A cavity is wound against the shell round it. Where winding tells nothing, nesting does.
    fans, of_fans = surfaces.holes.fans()
    plugs = closed[of_fans := surfaces.of_holes[of_fans]]  # No ray may leave by a flaw.
    labels = np.append(groups[shells.of_triangles], of_fans[plugs])
    corners = mesh.vertices[np.concatenate([triangulated(mesh), fans[plugs]])]
    bounds = group_bounds(shells.bounds.reshape(-1, 3), groups.repeat(2), count)
    firsts = shells.firsts[np.unique(groups, return_index=True)[1]]
    parts = division_of(mesh, "part").faces[faces_of(mesh, firsts)]
    x, y, z = (bounds[:, 1] - bounds[:, 0]).T
    order, rays = np.argsort(-(x + y + z), kind="stable"), Rays(corners)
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
        inside = over | (under & leaky[outers])  # One of the two rays may leave by the opening.
        for outer in outers[inside][-1:]:  # The smallest that holds it.
            if owners[outer] == outer and signs[outer] * signs[inner] <= 0:
                owners[inner] = outer
                wound[outer] &= wound[inner]
    return owners, wound


def _is_odd(numbers: I64, among: I64) -> Mask:
    """Whether each number occurs an odd number of times."""
    among = np.sort(among)
    return np.asarray((among.searchsorted(numbers, "right") - among.searchsorted(numbers)) % 2 == 1)
