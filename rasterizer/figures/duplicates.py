"""Faces that a mesh lists more than once, as when it was exported twice or made two-sided."""

import numpy as np

from rasterizer.jit.arrays import I64, distinct
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import components
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import crowded_sides, edge_keys, faces_of
from rasterizer.mesh.topology import ranges, starts_of
from rasterizer.scene.coloring import division_of


@derived
def duplicates_of(mesh: Mesh) -> tuple[I64, I64]:
    """The faces that only repeat an earlier one of their part, and the first of each.

    Solids that touch have a face twice as well, and need both: with one, three faces would meet at
    its edges. So copies that hang together count only if none of their edges is left like that.
    """
    crowded = crowded_sides(mesh)
    faces = distinct(faces_of(mesh, crowded // 3)).astype(np.int64)
    if not len(faces):
        return faces, faces
    sizes = mesh.face_starts[faces + 1] - mesh.face_starts[faces]
    tails, starts = mesh.corners[ranges(mesh.face_starts[faces], sizes)], starts_of(sizes)
    heads, owners = np.roll(tails, -1), np.arange(len(faces)).repeat(sizes)
    heads[starts[1:] - 1] = tails[starts[:-1]]
    edges = np.unique(edge_keys(np.stack([tails, heads], axis=1)), return_inverse=True)[1]
    edges += len(edges) * division_of(mesh, "part").faces[faces][owners].astype(np.int64)
    edges = np.unique(edges, return_inverse=True)[1]

    firsts = np.arange(len(faces))
    for size in distinct(sizes):
        own = np.flatnonzero(sizes == size)
        rows = np.sort(edges[starts[own, None] + np.arange(size)], axis=1)
        _, places, kinds = np.unique(rows, axis=0, return_index=True, return_inverse=True)
        firsts[own] = own[places[kinds.ravel()]]
    copies = firsts != np.arange(len(faces))
    copied = copies[owners]
    left = np.bincount(edges, ~copied)[edges]
    patches = components(len(faces) + len(edges), owners[copied], len(faces) + edges[copied])
    needed = patches[owners[copied & (left > 1) & (left % 2 == 1)]]
    if 2 * np.count_nonzero(copies) < mesh.face_count:
        # Unless all is two-sided, a whole shell wound both ways is a cavity and what fills it.
        ways = np.minimum.reduceat(2 * edges + (tails < heads), starts[:-1])
        lone = np.bincount(firsts)[firsts] == 1
        joined = patches[len(faces) + edges[lone[owners]]]
        needed = np.append(
            needed, np.setdiff1d(patches[: len(faces)][ways != ways[firsts]], joined)
        )
    copies &= ~np.isin(patches[: len(faces)], needed)
    return faces[copies], faces[firsts[copies]]
