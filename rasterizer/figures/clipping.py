"""Cutting away what lies above a plane, from a mesh's polygons, lines and points."""

from typing import NamedTuple

import numpy as np

from rasterizer.figures.polygons import ENTRY, EXIT, FACE, Polygons, chords_of, remains
from rasterizer.figures.solids import solids_of
from rasterizer.jit.arrays import F64, I32, I64, I32x2
from rasterizer.jit.vectors import cross, dot
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.numbering import Elements
from rasterizer.mesh.pieces import Each, Piece, between, piece_of
from rasterizer.mesh.shells import edge_keys
from rasterizer.mesh.topology import ranges, starts_of


class Chords(NamedTuple):
    """Where faces were cut. Chord k runs between two `ends`, which have the numbers `pairs[k]`,
    across the face `faces[k]`."""

    ends: F64  # (n, 2, 3)
    pairs: I32x2
    faces: I32

    def only(self, chosen: I64) -> "Chords":
        return Chords(
            self.ends.take(chosen, 0), self.pairs.take(chosen, 0), self.faces.take(chosen)
        )


def clipped(mesh: Mesh, heights: F64, normal: F64) -> tuple[Piece, Chords]:
    """Keep what is below height 0.

    A vertex at 0 goes with what is above, so the chords outline the solid just below the plane.
    Lines and open surfaces that lie in the plane stay.
    """
    solids = solids_of(mesh)
    chords, marks = chords_of(mesh, heights, solids.labels.faces, solids.closed.view(np.uint8))
    edges = _crossed_sides(chords)
    lines, lines_left = mesh.lines, np.empty(0, np.int64)
    if len(lines):
        low, high = np.sort(heights[lines], axis=1).T
        lines = lines[lines_left := np.flatnonzero((low < 0) | (high == 0))]
        beyond = heights[lines] > 0
        crossing = np.where(beyond[:, :1], lines[:, ::-1], lines)[beyond.any(axis=1)]
        edges = np.concatenate([edges, crossing])
    numbers, cuts = _cuts(edges, heights)
    if len(lines):
        lines[beyond] = numbers[2 * len(chords) :]
    found = _placed(mesh, normal, chords, numbers, cuts)
    corners, starts, faces = remains(mesh, chords, found.pairs, marks)

    points_left = (heights[mesh.points] <= 0).nonzero()[0]
    elements = Elements(corners, starts, lines, mesh.points[points_left])
    body = piece_of(mesh, elements, Each(faces, lines_left, points_left), cuts, labels_of(mesh))
    return body, found.only((found.pairs[:, 0] != found.pairs[:, 1]).nonzero()[0])


def stitches(holes: Polygons, heights: F64, normal: F64) -> Chords:
    """The chords across a mesh's holes. Their ends are exactly the loose ends of its own."""
    one_solid = np.zeros(len(holes.face_starts) - 1, np.int64), np.ones(1, np.uint8)
    chords, _ = chords_of(holes, heights, *one_solid)
    return _placed(holes, normal, chords, *_cuts(_crossed_sides(chords), heights))


def _crossed_sides(chords: I32x2) -> I32x2:
    """All the exits and then all the entries, each from its kept vertex."""
    return np.concatenate([chords[:, EXIT : EXIT + 2], chords[:, ENTRY : ENTRY + 2]])


def _placed(
    mesh: Mesh | Polygons, normal: F64, chords: I32x2, numbers: I32, cuts: tuple[I32x2, F64]
) -> Chords:
    """The chords in space, given the `_cuts` of their sides."""
    pairs, count = numbers[: 2 * len(chords)].reshape(2, -1).T.copy(), len(mesh.vertices)
    ends, new = mesh.vertices.take(pairs, 0, mode="clip"), pairs >= count
    ends[new] = between(mesh.vertices.take(cuts[0], 0), cuts[1]).take(pairs[new] - count, 0)
    if np.count_nonzero(chords[1:, FACE] == chords[:-1, FACE]):
        _pair_along_the_cut(mesh, normal, chords, pairs, ends)
    return Chords(ends, pairs, chords[:, FACE])


def _pair_along_the_cut(
    mesh: Mesh | Polygons, normal: F64, chords: I32x2, pairs: I32x2, ends: F64
) -> None:
    """A concave face may be cut several times. Along the cut, its exits and entries alternate."""
    crossed, owners = np.unique(chords[:, FACE], return_inverse=True)
    sizes = mesh.face_starts[crossed + 1] - mesh.face_starts[crossed]
    corners, starts = mesh.corners[ranges(mesh.face_starts[crossed], sizes)], starts_of(sizes)
    faces, following = np.arange(len(sizes)).repeat(sizes), np.arange(1, len(corners) + 1)
    following[starts[1:] - 1] = starts[:-1]
    offsets = (mesh.vertices[corners] - mesh.vertices[corners[starts[:-1]]][faces]).T
    areas = [np.bincount(faces, part) for part in cross(offsets, offsets[:, following])]
    along = np.array(cross(areas, normal))[:, owners]
    for k, columns in enumerate([slice(EXIT, ENTRY), slice(ENTRY, FACE)]):
        order = np.lexsort((dot(ends[:, k].T, along), owners))
        chords[:, columns] = chords[order, columns]
        pairs[:, k], ends[:, k] = pairs[order, k], ends[order, k]


def labels_of(mesh: Mesh) -> Each:
    """Which solid each element is of. The lumps that a cut leaves of one solid are still one."""
    return (isinstance(mesh, Piece) and mesh.solids) or solids_of(mesh).labels


def _cuts(edges: I32x2, heights: F64) -> tuple[I32, tuple[I32x2, F64]]:
    """The vertex at which each edge, from below, reaches height 0. New ones count on from the last,
    and are given as edges and shares."""
    numbers = edges[:, 1].copy()
    new = (heights.take(numbers) > 0).nonzero()[0]
    keys = edge_keys(edges.take(new, 0))
    new, keys = new[order := keys.argsort()], keys[order]  # Equal keys are the same edge.
    fresh = np.empty(len(new), np.bool_)
    fresh[:1], fresh[1:] = True, keys[1:] != keys[:-1]
    numbers[new], edges = fresh.cumsum() + (len(heights) - 1), edges.take(new[fresh], 0)
    below, above = heights.take(edges).T
    return numbers, (edges, below / (below - above))
