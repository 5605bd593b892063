"""Cutting away what lies above a plane, from a mesh's polygons, lines and points."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.figures.culling import Faces, merged, sorted_faces
from rasterizer.figures.solids import solids_of
from rasterizer.jit.arrays import F64, I32, I64, I32x2, I64x2
from rasterizer.jit.vectors import cross, dot
from rasterizer.mesh.graphs import components
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.numbering import Elements
from rasterizer.mesh.pieces import Each, Piece, between, piece_of
from rasterizer.mesh.shells import edge_keys
from rasterizer.mesh.topology import ranges, starts_of


class Clipped(NamedTuple):
    """What is left, and the chords along which faces were cut. Chord k runs between two `ends`,
    which have the numbers `pairs[k]`, across the face `faces[k]` of the whole."""

    body: Piece
    ends: F64  # (n, 2, 3)
    pairs: I64x2
    faces: I64


def clipped(mesh: Mesh, heights: F64, normal: F64) -> Clipped:
    """Keep what is below height 0.

    A vertex at 0 goes with what is above, so the chords outline the solid just below the plane.
    Lines and open surfaces that lie in the plane stay.
    """
    clear, crossed = sorted_faces(mesh, heights)
    solids, sizes = solids_of(mesh), mesh.face_starts[crossed + 1] - mesh.face_starts[crossed]
    # From here on, faces are numbered among those that the plane meets.
    corners, starts = mesh.corners[ranges(mesh.face_starts[crossed], sizes)], starts_of(sizes)
    faces, following = np.arange(len(sizes)).repeat(sizes), np.arange(1, len(corners) + 1)
    following[starts[1:] - 1] = starts[:-1]
    stays = (np.bincount(faces, heights[corners] != 0) == 0) & ~solids.closed[
        solids.labels.faces[crossed]
    ]
    kept = (heights[corners] < 0) | stays[faces]
    exits, entries = (
        np.flatnonzero(kept & ~kept[following]),
        np.flatnonzero(~kept & kept[following]),
    )

    low, high = np.sort(heights[mesh.lines], axis=1).T
    lines_left = np.flatnonzero((low < 0) | (high == 0))
    lines = mesh.lines[lines_left]
    beyond = heights[lines] > 0
    sides = np.concatenate([exits, entries])
    edges = np.concatenate(
        [np.column_stack([corners[sides], corners[following[sides]]]), lines[beyond.any(axis=1)]]
    )
    numbers, cuts = _cuts(edges, heights)
    points = between(mesh.vertices[cuts[0]], cuts[1])

    def places(numbers: NDArray[Any]) -> F64:
        found, new = mesh.vertices.take(numbers, 0, mode="clip"), numbers >= len(heights)
        found[new] = points[numbers[new] - len(heights)]
        return found

    lines[beyond] = numbers[len(sides) :]
    leaving, entering = numbers[: len(exits)], numbers[len(exits) : len(sides)]

    # A concave face may be cut several times. Along the cut, its exits and entries alternate.
    if (faces[exits][1:] == faces[exits][:-1]).any():
        offsets = (mesh.vertices[corners] - mesh.vertices[corners[starts[:-1]]][faces]).T
        areas = [np.bincount(faces, part) for part in cross(offsets, offsets[:, following])]
        along = np.array(cross(areas, normal))[:, faces[exits]]
        first, second = (
            np.lexsort((dot(places(a).T, along), faces[exits])) for a in (leaving, entering)
        )
        exits, leaving, entries, entering = (
            exits[first],
            leaving[first],
            entries[second],
            entering[second],
        )

    # Each corner has two slots: one for itself, and one for the cut on the side that follows it.
    slots = np.full(2 * len(corners), -1, np.int32)
    slots[::2][kept], slots[2 * exits + 1], slots[2 * entries + 1] = (
        corners[kept],
        leaving,
        entering,
    )
    onward = (2 * following).repeat(2)
    onward[2 * exits], onward[2 * exits + 1] = 2 * exits + 1, 2 * entries + 1
    corners, starts, origins = _polygons(slots, onward)
    left = merged(clear, Faces(corners, starts, crossed[faces[origins // 2]]))

    points_left = np.flatnonzero(heights[mesh.points] <= 0)
    elements = Elements(left.corners, left.starts, lines, mesh.points[points_left])
    sources = Each(left.sources, lines_left, points_left)
    body = piece_of(mesh, elements, sources, cuts, labels_of(mesh))
    long = leaving != entering
    pairs = np.column_stack([leaving, entering])[long].astype(np.int64)
    return Clipped(body, places(pairs), pairs, crossed[faces[exits[long]]])


def labels_of(mesh: Mesh) -> Each:
    """Which solid each element is of. The lumps that a cut leaves of one solid are still one."""
    return (isinstance(mesh, Piece) and mesh.solids) or solids_of(mesh).labels


def _cuts(edges: I32x2, heights: F64) -> tuple[I32, tuple[I32x2, F64]]:
    """The vertex at which each edge reaches height 0. New ones count on from the last, and are
    given as edges and shares."""
    edges = np.where(heights[edges[:, :1]] < 0, edges, edges[:, ::-1])
    numbers, new = edges[:, 1].copy(), heights[edges[:, 1]] > 0
    _, firsts, places = np.unique(edge_keys(edges[new]), return_index=True, return_inverse=True)
    numbers[new], edges = len(heights) + places, edges[new][firsts]
    below, above = heights[edges].T
    return numbers, (edges, below / (below - above))


def _polygons(slots: I32, onward: NDArray[Any]) -> tuple[I32, I32, I64]:
    """The cycles of the slots that hold a vertex: their corners, starts and first slots.

    No two chords of a face cross, so each cycle takes its slots in their order round the face.
    """
    used = np.flatnonzero(slots >= 0)
    cycles = components(len(slots), used, onward[used])[used]
    distinct = slots[used] != slots[onward[used]]
    used, cycles = used[distinct], cycles[distinct]
    proper = np.bincount(cycles)[cycles] > 2
    used, cycles = used[proper], cycles[proper]
    used = used[np.argsort(cycles, kind="stable")]
    sizes = np.bincount(cycles).astype(np.int32)
    starts = starts_of(sizes[sizes > 0])
    return slots[used], starts, used[starts[:-1]]
