"""Whether two faces meet smoothly or at an angle, from their triangles alone."""

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import I32, I64, F64Out, I32Out, I32x2
from rasterizer.jit.decorators import kernel
from rasterizer.jit.hashing import slot
from rasterizer.jit.vectors import cross, dot, row, step, unit

_LEAST_ANGLE = 0.03  # Radians. Faces that are meant to be tangent can be a degree or two off.
_TURNS = 0.9  # In place of a half, for uneven triangles.
_FAN = 12  # The most triangles that are looked at round one vertex.


def is_tangent(mesh: Tessellation, faces: I32, boundary: I64, sides: I32x2) -> NDArray[np.bool_]:
    """For each boundary edge, whether most of the boundary between its two `sides` is smooth.

    A chord leaves its curve at half the angle by which the next chord turns. So where faces are
    tangent, their triangles meet at about half the sum of those turns.
    """
    smooth = np.empty(len(boundary))
    _measure(mesh, faces, boundary, smooth, np.empty(_FAN, np.int32))
    if np.count_nonzero(smooth <= 0):
        size = 2 * len(sides) + 1
        _pool(sides, smooth, np.zeros(size, np.int32), np.empty(len(sides), np.int32))
    return smooth > 0


@kernel
def _pool(sides: I32x2, values: F64Out, table: I32Out, firsts: I32Out) -> None:
    """Give each edge the sum of the values of all between its two sides. The hash table holds the
    first of each such set of edges, counted from 1."""
    for i in range(len(sides)):
        low, high = min(sides[i, 0], sides[i, 1]), max(sides[i, 0], sides[i, 1])
        at = slot(int(low), int(high), len(table))
        while table[at]:
            a, b = sides[table[at] - 1, 0], sides[table[at] - 1, 1]
            if (min(a, b) == low) & (max(a, b) == high):
                values[table[at] - 1] += values[i]
                break
            at = at + 1 if at + 1 < len(table) else 0
        table[at] = table[at] or i + 1
        firsts[i] = table[at] - 1
    for i in range(len(sides)):
        values[i] = values[firsts[i]]


@kernel
def _measure(mesh: Tessellation, faces: I32, boundary: I64, smooth: F64Out, fan: I32Out) -> None:
    """Each edge's length, negated if its angle is more than the faces' turns at the next vertices
    account for."""
    for i in range(len(boundary)):
        edge = boundary[i]
        along = step(mesh.points, mesh.edges[edge, 0], mesh.edges[edge, 1])
        across = unit(cross(along, row(mesh.planes, mesh.owners[2 * edge + 1])))
        needed = (abs(dot(across, row(mesh.planes, mesh.owners[2 * edge]))) - _LEAST_ANGLE) / _TURNS
        for side in range(2 * edge, 2 * edge + 2 if needed >= 0 else 0):
            own, tip, turn = mesh.owners[side], mesh.tips[side], 0.0
            across = unit(cross(along, row(mesh.planes, own)))
            # Walk round the tip, both ways. `fan` lists the half-edges that triangles were met by.
            fan[0], at, stop = side, 0, 1
            while at < stop and turn <= needed:
                half = mesh.first[mesh.owners[fan[at]]]
                while half >= 0 and stop < _FAN:
                    at_tip = (mesh.edges[half >> 1, 0] == tip) | (mesh.edges[half >> 1, 1] == tip)
                    t = mesh.owners[half ^ 1]
                    if at_tip & (half != fan[at]) & (faces[t] == faces[own]):
                        turn = max(turn, abs(dot(across, row(mesh.planes, t))))
                        fan[stop] = half ^ 1
                        stop += 1
                    half = mesh.following[half]
                at += 1
            needed -= turn
        smooth[i] = mesh.lengths[edge] if needed < 0 else -mesh.lengths[edge]
