"""Which way each triangle faces, in a mesh that may be inside out or unevenly wound."""

import numpy as np

from rasterizer.jit.arrays import F64, I64, F64x2
from rasterizer.jit.vectors import TINY
from rasterizer.mesh.derived import derived
from rasterizer.mesh.half_edges import sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import uncut_triangles
from rasterizer.mesh.shells import faces_of, shells_of, to_turn_over, twins_of
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask, crosses, dots, lengths

_ALL = slice(None)


def normals_of(
    mesh: Mesh, points: F64x2, mirrored: bool, chosen: I64 | slice = _ALL
) -> tuple[F64x2, F64]:
    """The outward unit normals of some triangles, and twice their areas. One with no area is given
    the third axis. `points` are the vertices in a view, which may have `mirrored` them."""
    a, b, c = (points.T.take(corners, axis=1).T for corners in triangulated(mesh)[chosen].T)
    normals = crosses(b - a, c - a)
    areas = lengths(normals)
    normals /= ((areas + TINY) * np.where(_inward(mesh)[chosen] != mirrored, -1.0, 1.0))[:, None]
    normals[areas == 0, 2] = 1
    return normals, areas


@derived
def _inward(mesh: Mesh) -> Mask:
    """The triangles that are wound against most of their shell, or else with a closed solid that is
    inside out. A cut has opened a piece, so there its whole decides."""
    triangles = triangulated(mesh)
    whole, sources = uncut_triangles(mesh, every := np.arange(len(triangles)))
    if whole is not mesh:
        return np.asarray(_inward(whole)[sources])
    shells, inward = shells_of(mesh), np.zeros(len(triangles), np.bool_)
    if not shells.wound.all():
        twins, (tails, heads) = twins_of(mesh), sides_of(triangles)
        inward = to_turn_over(twins, tails != heads[twins])
        most = 2 * np.bincount(shells.of_triangles, inward) > np.bincount(shells.of_triangles)
        inward ^= most[shells.of_triangles]
    elif (shells.volumes >= 0).all():
        return inward
    from rasterizer.figures.solids import solids_of  # It tells cavities from what is inside out.

    solids = solids_of(mesh)
    owners = solids.labels.faces[faces_of(mesh, every)]
    a, b, c = (mesh.vertices - mesh.bounds.mean(0)).take(triangles.T, axis=0)
    volumes = np.bincount(owners, np.where(inward, -1, 1) * dots(a, crosses(b, c)))
    return np.asarray(inward ^ ((volumes < 0) & solids.closed)[owners])
