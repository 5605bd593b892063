"""The connected solids of a mesh. A solid is a shell with the cavities in it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.features import dihedrals_of, unpacked
from rasterizer.curves.intersections.search import blur_of
from rasterizer.figures.rays import Rays
from rasterizer.jit.arrays import I64
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import components
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import Each
from rasterizer.mesh.shells import faces_of, group_bounds, shells_of
from rasterizer.mesh.triangulation import triangulated
from rasterizer.scene.coloring import division_of

Mask = NDArray[np.bool_]


class Solids(NamedTuple):
    """Numbered in the order of their first faces. A line or a point belongs to the solid that it
    starts on, or else to the first.

    closed: whether it has no border, once T-junctions and the cracks of rounding are mended.
    wound: whether the winding of its faces tells its inside from its outside.
    """

    labels: Each
    firsts: I64  # Each one's first face.
    closed: Mask
    wound: Mask


@derived
def solids_of(mesh: Mesh) -> Solids:
    faces = np.zeros(mesh.face_count, np.int64)
    closed = wound = np.zeros(0, np.bool_)
    if mesh.face_count:
        labels, closed, wound = _by_triangle(mesh)
        faces[faces_of(mesh, np.arange(len(labels)))] = labels
    at_vertices = np.zeros(len(mesh.vertices), np.int64)
    np.maximum.at(at_vertices, mesh.corners, faces.repeat(np.diff(mesh.face_starts)))
    used, firsts, faces = np.unique(faces, return_index=True, return_inverse=True)
    loose = (np.searchsorted(used, at_vertices[a]) for a in (mesh.lines[:, 0], mesh.points))
    return Solids(Each(faces, *loose), firsts, closed[used], wound[used])


def _by_triangle(mesh: Mesh) -> tuple[I64, Mask, Mask]:
    shells, triangles = shells_of(mesh), triangulated(mesh)
    groups, leaks = _mended(mesh)
    labels, count = groups[shells.of_triangles], int(groups.max()) + 1
    closed = np.bincount(groups, leaks) == 0
    wound = np.bincount(groups, ~(shells.sealed & shells.wound)) == 0
    volumes = np.bincount(groups, shells.volumes)
    bounds = group_bounds(shells.bounds.reshape(-1, 3), groups.repeat(2), count)
    firsts = np.unique(labels, return_index=True)[1]
    parts = division_of(mesh, "part").faces[faces_of(mesh, firsts)]

    # A cavity is wound against the shell round it. Where winding tells nothing, nesting does.
    x, y, z = (bounds[:, 1] - bounds[:, 0]).T
    sizes, signs, owners = x + y + z, np.sign(volumes) * wound, np.arange(count)
    order = np.argsort(-sizes, kind="stable")
    order = order[closed[order]]
    if len(order) > 1 and not (signs[order] * signs[order[0]] > 0).all():
        rays = Rays(corners := mesh.vertices[triangles])
        for place, inner in enumerate(order):
            outers = order[:place]
            around = (bounds[outers, 0] <= bounds[inner, 0]) & (
                bounds[inner, 1] <= bounds[outers, 1]
            )
            outers = outers[around.all(axis=1) & (parts[outers] == parts[inner])]
            if (signs[outers] * signs[inner] > 0).all():
                continue
            a, b, c = corners[firsts[inner]]
            point = 0.31 * a + 0.27 * b + 0.42 * c  # On no line of symmetry.
            crossings = np.bincount(labels[rays.through(point)[0]], minlength=count)
            for outer in outers[crossings[outers] % 2 == 1][-1:]:  # The smallest that holds it.
                if owners[outer] == outer and signs[outer] * signs[inner] <= 0:
                    owners[inner] = outer
                    wound[outer] &= wound[inner]
    return owners[labels], closed, wound


def _mended(mesh: Mesh) -> tuple[I64, Mask]:
    """A number for each shell, the same for open ones that meet, and whether each has a border."""
    shells, triangles = shells_of(mesh), triangulated(mesh)
    count = len(shells.sealed)
    if shells.sealed.all():
        return np.arange(count), ~shells.sealed
    unsealed = ~shells.sealed[shells.of_triangles]
    corners, owners = triangles[unsealed].ravel(), shells.of_triangles[unsealed].repeat(3)
    on_border = np.zeros(len(mesh.vertices), np.bool_)
    on_border[unpacked(dihedrals_of(mesh).borders)] = True
    cells = np.rint((mesh.vertices - mesh.bounds[0]) / (16 * blur_of(mesh) or 1.0))
    order = np.lexsort(cells.T)
    places = np.zeros(len(cells), np.int64)
    places[order[1:]] = np.cumsum(np.diff(cells[order], axis=0).any(axis=1))
    groups = components(count + len(cells), owners, count + places[corners])[:count]
    return groups, np.bincount(owners, on_border[corners], count) > 0
