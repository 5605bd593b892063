"""What a section needs to know of a mesh's shells, in two passes over its triangles.

`shells_of` tells more, and needs no kernel of its own, but takes ten times as long.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import F64, I32, I64, F64Out, F64x2, I32Out, I32x2, U8Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.vectors import cross, dot, step
from rasterizer.mesh.graphs import root_of
from rasterizer.mesh.half_edges import following
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import rings_of, twins_of
from rasterizer.mesh.triangulation import triangulated

_TWISTED = 8  # A triangle's flaw: it is wound against a neighbour. Bit k is an open side k.


class Survey(NamedTuple):
    """As in `Shells`, with each one's first triangle, and the sides that have no twin."""

    of_triangles: I32
    firsts: I32
    sealed: NDArray[np.bool_]
    wound: NDArray[np.bool_]
    volumes: F64
    open_sides: I64


def survey_of(mesh: Mesh) -> Survey:
    triangles = triangulated(mesh)
    tails = triangles.reshape(-1)
    labels, flaws = np.empty(len(triangles), np.int32), np.empty(len(triangles), np.uint8)
    if not _join(tails, rings_of(mesh), labels, flaws):
        _join(tails, twins_of(mesh), labels, flaws)
    firsts, volumes = np.empty_like(labels), np.empty(len(labels))
    count = _number(mesh.vertices, triangles, labels, firsts, volumes)
    flawed = np.flatnonzero(flaws != 0)
    rows, corners = np.nonzero(flaws[flawed, None] & np.array([1, 2, 4], np.uint8))
    sealed, wound = np.ones((2, count), np.bool_)
    sealed[labels[flawed[rows]]] = wound[labels[flawed[flaws[flawed] >= _TWISTED]]] = False
    return Survey(
        labels, firsts[:count], sealed, wound, volumes[:count], 3 * flawed[rows] + corners
    )


@kernel
def _join(tails: I32, twins: I32, roots: I32Out, flaws: U8Out) -> bool:
    """Unite neighbouring triangles. A side with no twin has itself or -1. Gives up, with False, at
    an edge of three sides or more."""
    for triangle in range(len(roots)):
        roots[triangle], root, flaw = triangle, triangle, 0
        for k in range(3):
            side = 3 * triangle + k
            twin = int(twins[side])
            if twin < 0 or twin == side:
                flaw |= int(tails[side] != tails[following(side)]) << k
            elif twin < side:
                if twins[twin] != side:
                    return False
                other = root_of(roots, twin // 3)
                roots[max(root, other)], root = min(root, other), min(root, other)
                flaw |= _TWISTED * int(tails[side] != tails[following(twin)])
        flaws[triangle] = flaw
    return True


@kernel
def _number(
    vertices: F64x2, triangles: I32x2, labels: I32Out, firsts: I32Out, volumes: F64Out
) -> int:
    """Turn each triangle's parent, which comes before it, into its shell's number. Count those."""
    count = 0
    for t in range(len(labels)):
        if labels[t] == t:
            labels[t], firsts[count], volumes[count] = count, t, 0.0
            count += 1
        else:
            labels[t] = labels[labels[t]]
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        normal = cross(step(vertices, a, b), step(vertices, a, c))
        volumes[labels[t]] += dot(step(vertices, 0, a), normal) / 6
    return count
