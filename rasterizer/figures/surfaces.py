"""Which shells of a mesh make one surface, and which surfaces are closed but for their flaws."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.figures.holes import LOOP, WIDE_CRACK, Holes, holes_of
from rasterizer.figures.necks import across_necks
from rasterizer.figures.polygons import Polygons, area_normals
from rasterizer.jit.arrays import F64, I64, I32x2
from rasterizer.mesh.graphs import components
from rasterizer.mesh.half_edges import ends_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import Shells, faces_of
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask, dots, lengths

_FEW_SIDES = 6  # A hole with no more is a few missing triangles, however large they are.
_SMALL = 0.05  # The share of a closed surface that may be missing, by area and by triangles.
_FLAT = 0.5  # Holes with this share of a surface's area make it a sheet, whatever their sides.
_DAMAGED = 8  # Other holes and cracks for each neck.
_PINHOLE = 0.001  # A smaller share of the area is a flaw, even at the end of a neck.


class Surfaces(NamedTuple):
    """Shells that meet along cracks or at the corners of their borders.

    closed: whether it bounds a solid, and its holes are only flaws.
    wound: whether all of it is wound one way.
    volumes: positive if that is outward.
    holes: the polygons that make the surfaces watertight.
    """

    of_shells: I64
    closed: Mask
    wound: Mask
    volumes: F64
    holes: Polygons
    of_holes: I64


def surfaces_of(mesh: Mesh, shells: Shells) -> Surfaces:
    count, links = len(shells.sealed), _collapsed(mesh, shells)
    if shells.sealed.all():
        labels = components(count, *links) if links.size else np.arange(count)
        wound = np.bincount(labels, ~shells.wound) == 0
        volumes = np.asarray(np.bincount(labels, shells.volumes), np.float64)
        none = Polygons.none(mesh)
        return Surfaces(labels, np.ones(len(wound), np.bool_), wound, volumes, none, labels[:0])

    sides = shells.open_sides()
    holes = holes_of(mesh, sides)
    fans, of_fans = holes.polygons.fans()
    # Each shell is linked to the vertices of its open sides, and of the holes beside it.
    beside = np.append((sides // 3).repeat(2), holes.beside[of_fans].repeat(3))
    vertices = np.append(ends_of(triangulated(mesh), sides), fans)
    links = np.hstack([links, [shells.of_triangles[beside], count + vertices]])
    labels = components(count + len(mesh.vertices), *links)[:count]

    of_triangles = labels[shells.of_triangles]
    wound = np.bincount(labels, ~shells.wound) == 0
    wound[of_triangles[holes.twisted]] = False
    normals = area_normals(mesh.vertices, fans)
    areas = np.asarray(np.bincount(of_fans, lengths(normals), len(holes.beside)), np.float64)
    of_holes = of_triangles[holes.beside]
    hole_normals = np.zeros((len(of_holes), 3))
    np.add.at(hole_normals, of_fans, normals)
    necks = across_necks(mesh, sides, holes.polygons, hole_normals, wound[of_holes])
    closed = _closed(of_triangles, np.bincount(labels, shells.areas), holes, areas, necks)
    # A shell's volume is that of the cone to it from vertex 0, and so must its holes' be.
    cones = dots(mesh.vertices[fans[:, 0]] - mesh.vertices[0], normals) / 3
    volumes = np.asarray(np.bincount(labels, shells.volumes), np.float64)
    volumes += closed * np.bincount(of_holes[of_fans], cones, len(closed))
    return Surfaces(labels, closed, wound, volumes, holes.polygons, of_holes)


def _closed(labels: I64, whole: NDArray[Any], holes: Holes, areas: F64, necks: Mask) -> Mask:
    """Tell flaws from openings, given each triangle's surface and the surfaces' and holes' areas.

    A cup's mouth is large. The ends of a long pipe are not, but they would take about as many
    triangles as the pipe has. Each hole's first triangle is free, so that a box may lack two.
    A bottle's mouth is small both ways, but is one of the holes across `necks`. Where other holes
    outweigh or far outnumber those, all are taken for damage.
    """
    sides, loops = np.diff(holes.polygons.face_starts), holes.kinds == LOOP
    # The mouth of a tiny cup in a large mesh is zipped as a wide crack.
    wide = (loops & (sides > _FEW_SIDES)) | (holes.kinds == WIDE_CRACK)
    necks = necks & wide & loops
    spanned, mouths, of_necks, triangles, spare = (
        np.bincount(labels[holes.beside], weights, len(whole))
        for weights in (
            areas,
            areas * wide,
            areas * necks,
            (sides - 3) * loops,
            np.where(necks, -_DAMAGED, 1),
        )
    )
    small = (mouths <= _SMALL * whole) & (triangles <= _SMALL * np.bincount(labels))
    small &= (of_necks < _PINHOLE * whole) | (2 * of_necks < mouths) | (spare > 0)
    return np.asarray(small & (spanned <= _FLAT * whole))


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
