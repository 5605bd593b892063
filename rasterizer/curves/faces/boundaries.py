"""The shallow edges of a mesh at which one face of its solid meets another."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.dihedrals import SHALLOW
from rasterizer.curves.faces.continuity import is_tangent
from rasterizer.curves.faces.free_form import may_be_organic
from rasterizer.curves.faces.recovery import recover_faces
from rasterizer.curves.faces.steep import steep_strips
from rasterizer.curves.faces.surfaces import fit_surfaces
from rasterizer.curves.faces.tessellation import Tessellation, tessellation
from rasterizer.curves.features import dihedrals_of, packed, unpacked
from rasterizer.curves.inherited import Inherited
from rasterizer.jit.arrays import I32, I64, frozen
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import Piece
from rasterizer.mesh.precision import precision_of
from rasterizer.mesh.topology import starts_of
from rasterizer.mesh.triangulation import per_triangle


class Boundaries(NamedTuple):
    """Packed edges, as in `features`."""

    creases: I64
    tangents: I64
    strips: I64  # Edges that are as sharp as creases, but lie inside a recovered face.


_NO_EDGES = frozen(np.empty(0, np.int64))
_NONE = Boundaries(_NO_EDGES, _NO_EDGES, _NO_EDGES)


@derived
def boundaries_of(mesh: Mesh) -> Boundaries:
    """From the mesh's own patches if it has them, and else from the faces that can be recovered."""
    if isinstance(mesh, Piece):
        return Boundaries._make(frozen(packed(some)) for some in _inherited(mesh.whole).by(mesh))
    return _recovered(mesh)[0]


@derived
def _inherited(whole: Mesh) -> Inherited:
    return Inherited([*map(unpacked, boundaries_of(whole))], len(whole.vertices))


def has_free_form(mesh: Mesh) -> bool:
    """Whether enough triangles are on no plane, cylinder, cone, sphere or torus to be organic."""
    return _recovered(mesh.whole if isinstance(mesh, Piece) else mesh)[1]


@derived
def _recovered(mesh: Mesh) -> tuple[Boundaries, bool]:
    found = dihedrals_of(mesh)
    if not np.count_nonzero((found.gaps > 0) & (found.gaps <= SHALLOW)):
        return _NONE, True
    graph = tessellation(found, found.shallow_edges, found.shallow_pairs)
    if mesh.patches is not None:
        faces = per_triangle(mesh, mesh.patches)
        return _between(graph, faces, _NO_EDGES)[0], False
    polygons, boundaries, blended = _polygons(mesh), _NONE, graph.owners[:0]
    if (surfaces := fit_surfaces(graph, precision_of(mesh) * found.scale, polygons)) is None:
        return _NONE, True
    if (recovered := recover_faces(graph, surfaces, polygons)) is not None:
        boundaries, blended = _between(graph, *steep_strips(found, graph, surfaces, recovered))
    return boundaries, may_be_organic(found, surfaces, blended)


def _between(graph: Tessellation, faces: I32, strips: I64) -> tuple[Boundaries, I32]:
    """The boundaries of these faces, and a triangle on each tangent edge."""
    boundary, sides = graph.between(faces)
    edges, tangent = packed(graph.edges)[boundary], is_tangent(graph, faces, boundary, sides)
    boundaries = Boundaries(frozen(edges[~tangent]), frozen(edges[tangent]), frozen(strips))
    return boundaries, graph.owners[::2][boundary[tangent]]


def _polygons(mesh: Mesh) -> I32 | None:
    """The first triangle of each triangle's polygon, unless all are triangles."""
    if len(mesh.corners) == 3 * mesh.face_count:
        return None
    counts = np.diff(mesh.face_starts) - 2
    return starts_of(counts)[:-1].repeat(counts)
