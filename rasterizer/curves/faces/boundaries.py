"""The shallow edges of a mesh at which one face of its solid meets another."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.dihedrals import SHALLOW
from rasterizer.curves.faces.continuity import is_tangent
from rasterizer.curves.faces.recovery import recover_faces
from rasterizer.curves.faces.tessellation import tessellation
from rasterizer.curves.features import dihedrals_of, packed, unpacked
from rasterizer.curves.inherited import inherited
from rasterizer.jit.arrays import I64, frozen
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import Piece
from rasterizer.mesh.precision import precision_of


class Boundaries(NamedTuple):
    """Packed edges, as in `features`."""

    creases: I64
    tangents: I64


_NONE = Boundaries(frozen(np.empty(0, np.int64)), frozen(np.empty(0, np.int64)))


@derived
def boundaries_of(mesh: Mesh) -> Boundaries:
    """From the mesh's own patches if it has them, and else from the faces that can be recovered."""
    if isinstance(mesh, Piece):
        pairs = (inherited(mesh, unpacked(edges)) for edges in boundaries_of(mesh.whole))
        return Boundaries._make(frozen(packed(some)) for some in pairs)
    found = dihedrals_of(mesh)
    if not (found.gaps[found.gaps <= SHALLOW] > 0).any():
        return _NONE
    graph = tessellation(
        found.points, found.triangles, found.planes, found.shallow_edges, found.shallow_pairs
    )
    counts = np.diff(mesh.face_starts) - 2
    if mesh.patches is not None:
        faces = mesh.patches.repeat(counts)
    else:
        polygons = None
        if len(counts) < len(found.triangles):
            polygons = (np.cumsum(counts, dtype=np.int32) - counts).repeat(counts)
        if (faces := recover_faces(graph, precision_of(mesh) * found.scale, polygons)) is None:
            return _NONE
    sides = faces[graph.pairs]
    boundary = np.flatnonzero(sides[:, 0] != sides[:, 1])
    edges, tangent = packed(graph.edges)[boundary], is_tangent(graph, faces, boundary)
    return Boundaries(frozen(edges[~tangent]), frozen(edges[tangent]))
