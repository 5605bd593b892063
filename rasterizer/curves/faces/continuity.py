"""Whether two faces meet smoothly or at an angle, from their triangles alone."""

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import I32, I64, F64x2Out, I32Out, I32x2
from rasterizer.jit.decorators import kernel
from rasterizer.jit.vectors import cross, dot, row, step, unit
from rasterizer.mesh.shells import edge_keys

_LEAST_ANGLE = 0.03  # Radians. Faces that are meant to be tangent can be a degree or two off.
_TURNS = 0.9  # In place of a half, for uneven triangles.
_FAN = 12  # The most triangles that are looked at round one vertex.


def is_tangent(mesh: Tessellation, faces: I32, boundary: I64, sides: I32x2) -> NDArray[np.bool_]:
    """For each boundary edge, whether most of the boundary between its two `sides` is smooth.

    A chord leaves its curve at half the angle by which the next chord turns. So where faces are
    tangent, their triangles meet at about half the sum of those turns.
    """
    turns = np.zeros((len(boundary), 3))
    _measure(mesh, faces, boundary, turns, np.empty(_FAN, np.int32))
    smooth = turns[:, 2] < _LEAST_ANGLE + _TURNS * (turns[:, 0] + turns[:, 1])
    keys = edge_keys(sides)
    curves = np.sort(keys).searchsorted(keys)
    return np.bincount(curves, mesh.lengths[boundary] * (smooth - 0.5))[curves] > 0


@kernel
def _measure(mesh: Tessellation, faces: I32, boundary: I64, turns: F64x2Out, fan: I32Out) -> None:
    """For each edge, how far each face turns across it at the next vertex, and its own angle."""
    for i in range(2 * len(boundary)):
        edge = boundary[i >> 1]
        own, tip = mesh.owners[2 * edge + (i & 1)], mesh.tips[2 * edge + (i & 1)]
        along = step(mesh.points, mesh.edges[edge, 0], mesh.edges[edge, 1])
        across = unit(cross(along, row(mesh.planes, own)))
        turns[i >> 1, 2] = abs(dot(across, row(mesh.planes, mesh.owners[2 * edge + 1 - (i & 1)])))
        # Walk round the tip, both ways. `fan` lists the half-edges by which triangles were entered.
        fan[0], at, stop = 2 * edge + (i & 1), 0, 1
        while at < stop:
            t = mesh.owners[fan[at]]
            turn, half = abs(dot(across, row(mesh.planes, t))), mesh.first[t]
            if turn > turns[i >> 1, i & 1]:
                turns[i >> 1, i & 1] = turn
            while half >= 0 and stop < _FAN:
                at_tip = mesh.edges[half >> 1, 0] == tip or mesh.edges[half >> 1, 1] == tip
                if at_tip and half != fan[at] and faces[mesh.owners[half ^ 1]] == faces[own]:
                    fan[stop] = half ^ 1
                    stop += 1
                half = mesh.following[half]
            at += 1
