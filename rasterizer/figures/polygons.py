"""Clipping polygons to what lies below height 0, by walking round them as Weiler and Atherton do.

A side that leads from a kept corner to one that is not is an *exit*, and the reverse is an *entry*.
A chord joins each exit to an entry.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, I32, I64, U8, F64x2, I32Out, I32x2, I32x2Out, I64Out
from rasterizer.jit.decorators import kernel
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.topology import ranges
from rasterizer.mesh.vectors import crosses

# The columns of a chord. For its exit and then its entry: the kept vertex, the other one, and the
# kept one's place among the corners. Last is its face.
EXIT, ENTRY, FACE = 0, 3, 6
_PLACE = 2
_KEPT, _GONE = -1, -2  # A corner's mark, unless that is the chord that it leads to.


class Polygons(NamedTuple):
    """Faces as a mesh keeps them, with nothing else."""

    vertices: F64x2
    corners: I32
    face_starts: I32

    @classmethod
    def none(cls, mesh: Mesh) -> "Polygons":
        return cls(mesh.vertices, np.empty(0, np.int32), np.zeros(1, np.int32))

    def fans(self) -> tuple[I32x2, I64]:
        """Triangles from each one's first corner, and the polygon of each triangle."""
        firsts, counts = self.face_starts[:-1], np.diff(self.face_starts) - 2
        seconds = ranges(firsts + 1, counts)
        places = np.stack([firsts.repeat(counts), seconds, seconds + 1], axis=1)
        return self.corners[places], np.arange(len(counts)).repeat(counts)


def area_normals(vertices: F64x2, triangles: I32x2) -> F64:
    """Each is as long as its triangle's area."""
    a, b, c = (vertices.take(column, axis=0) for column in triangles.T)
    return crosses(b - a, c - a) / 2


def chords_of(mesh: Mesh | Polygons, heights: F64, solids: I64, closed: U8) -> tuple[I32x2, I32]:
    """The chords, with each face's exits and entries paired in turn, and the corners' marks.

    `solids` numbers the faces. One that lies in the plane stays, unless its solid is `closed`.
    """
    marks = np.empty_like(mesh.corners)
    chords = np.empty((len(marks) // 2, FACE + 1), np.int32)
    count = _mark(mesh.corners, mesh.face_starts, heights, solids, closed, marks, chords)
    return chords[:count], marks


def remains(mesh: Mesh, chords: I32x2, ends: I32x2, marks: I32) -> tuple[I32, I32, I64]:
    """The corners and starts of the polygons that are left, and the face that each is from.

    Chord k runs between the vertices `ends[k]`. The marks are used up.
    """
    marks[chords[:, EXIT + _PLACE]] = np.arange(len(chords))
    corners = np.empty(len(marks) + 2 * len(chords) + 1, np.int32)
    room = mesh.face_count + len(chords)
    starts, sources = np.empty(room + 1, np.int32), np.empty(room, np.int64)
    count = _walk(mesh.corners, mesh.face_starts, chords, ends, marks, corners, starts, sources)
    return corners[: starts[count]], starts[: count + 1], sources[:count]


@kernel
def _mark(
    corners: I32,
    starts: I32,
    heights: F64,
    solids: I64,
    closed: U8,
    marks: I32Out,
    chords: I32x2Out,
) -> int:
    exits = entries = 0
    for face in range(len(starts) - 1):
        first, stop, below, level = starts[face], starts[face + 1], 0, True
        if stop - first == 3:
            p, q, r = (
                heights[corners[first]],
                heights[corners[first + 1]],
                heights[corners[first + 2]],
            )
            if min(p * q, p * r) > 0:  # All on one side, as most are.
                marks[first] = marks[first + 1] = marks[first + 2] = _KEPT if p < 0 else _GONE
                continue
        for at in range(first, stop):
            height = heights[corners[at]]
            marks[at] = _KEPT if height < 0 else _GONE
            below, level = below + int(height < 0), level & (height == 0)
        for at in range(first, stop if 0 < below < stop - first else first):
            onward = at + 1 if at + 1 < stop else first
            a, b = corners[at], corners[onward]
            if marks[at] != marks[onward]:
                row, k, place = (exits, EXIT, at) if heights[a] < 0 else (entries, ENTRY, onward)
                chords[row, k], chords[row, k + 1] = corners[place], a + b - corners[place]
                chords[row, k + _PLACE], chords[row, FACE] = place, face
                exits, entries = exits + (k == EXIT), entries + (k == ENTRY)
        for at in range(first, stop if level and not closed[solids[face]] else first):
            marks[at] = _KEPT
    return exits


@kernel
def _walk(
    corners: I32,
    starts: I32,
    chords: I32x2,
    ends: I32x2,
    marks: I32Out,
    kept: I32Out,
    kept_starts: I32Out,
    sources: I64Out,
) -> int:
    """Write each polygon without repeated vertices, unless it has under three. Count them."""
    count = used = kept_starts[0] = 0
    for face in range(len(starts) - 1):
        first, stop = int(starts[face]), int(starts[face + 1])
        if stop - first == 3 and (marks[first] == marks[first + 1] == marks[first + 2] < 0):
            # Most are triangles that stay or go whole. Written either way, they cost no branch.
            a, b, c = corners[first], corners[first + 1], corners[first + 2]
            kept[used], kept[used + 1], kept[used + 2] = a, b, c
            sources[count], kept_starts[count + 1] = face, used + 3
            stays = int((marks[first] == _KEPT) & (a != b) & (b != c) & (c != a))
            count, used = count + stays, used + 3 * stays
            continue
        for start in range(first, stop):
            if marks[start] == _GONE:
                continue
            at, size = start, used + 1
            while marks[at] != _GONE:
                chord, marks[at] = marks[at], _GONE
                kept[size] = corners[at]
                size, at = size + 1, at + 1 if at + 1 < stop else first
                if chord >= 0:
                    kept[size], kept[size + 1] = ends[chord, 0], ends[chord, 1]
                    size, at = size + 2, int(chords[chord, ENTRY + _PLACE])
            # A polygon starts as near to its face's first corner as it can, which may be an entry.
            low, kept[used] = used + (start == first), kept[size - 1]
            high, origin = size - (start != first), kept[low]
            size = used
            for k in range(low, high):
                vertex, after = kept[k], kept[k + 1] if k + 1 < high else origin
                kept[size] = vertex
                size += vertex != after
            if size - used > 2:
                sources[count], kept_starts[count + 1] = face, size
                count, used = count + 1, size
    return count
