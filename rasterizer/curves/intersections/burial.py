"""Leaving out the stretches of edges that a union does not have.

Where overlapping solids have flush faces, an edge of one lies on a face of the other. Nothing is in
front of it, so hiding lines would not remove it.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.intersections.placed import Placed
from rasterizer.curves.posed import in_world, summed, world_segments
from rasterizer.curves.segments import Kind, Segments
from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32x2
from rasterizer.mesh.half_edges import ends_of
from rasterizer.mesh.shells import crowded_sides, edge_keys, is_among, twins_of
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask
from rasterizer.scene.scene import Scene


class Buried(NamedTuple):
    """On the object in `rows[k]`, the edge between the vertices `pairs[k]`, lower first, is buried
    from `shares[k, 0]` to `shares[k, 1]` of its length, give or take `slack[k]`.
    It is a side of `faces[k]`."""

    rows: I32
    faces: I32
    pairs: I32x2
    shares: F64x2
    slack: F64


class Remains(NamedTuple):
    """Edges that are not whole, as sorted keys, and the pieces that are left of `keys[of[k]]`."""

    keys: I64
    pieces: Segments
    of: I64


def stretches_of(
    rows: I32, faces: I32, pairs: I32x2, edges: F64, ends: F64, tolerances: F64
) -> Buried:
    """The stretches of (n, 2, 3) edges that segments with these ends lie along."""
    steps = edges[:, 1] - edges[:, 0]
    squares = summed(steps * steps)
    shares = summed((ends - edges[:, :1]) * steps[:, None]) / squares[:, None]
    shares = np.where(pairs[:, :1] > pairs[:, 1:], 1 - shares, shares)
    slack = 4 * tolerances / np.sqrt(squares)
    return Buried(rows, faces, np.sort(pairs, axis=1), np.sort(shares, axis=1).clip(0, 1), slack)


def buried_for_all(placed: Placed, rows: I32, sides: I32) -> Mask:
    """Which of some buried sides of triangles take their edges with them. Solids that abut in one
    mesh share edges, and such an edge stays while any of them has it."""
    gone = np.ones(len(rows), np.bool_)
    for mesh, some in placed.by_mesh(rows):
        shared, triangles = crowded_sides(mesh), triangulated(mesh)
        if not len(some := some[is_among(sides[some].astype(np.int64), shared)]):
            continue
        every = np.sort(edge_keys(ends_of(triangles, shared)))
        keys = edge_keys(ends_of(triangles, sides[some]))
        firsts, ends = every.searchsorted(keys), every.searchsorted(keys, "right")
        # Each solid has two sides along an edge, which are twins.
        copies = rows[some].astype(np.int64) << 32
        solids = copies | np.minimum(sides[some], twins_of(mesh)[sides[some]])
        _, edges = np.unique(copies | firsts, return_inverse=True)
        counts = np.bincount(edges[np.unique(solids, return_index=True)[1]])
        gone[some] = 2 * counts[edges] >= ends - firsts
    return gone


def remains_of(scene: Scene, buried: Buried) -> Remains:
    table = scene.packing.table[buried.rows]
    keys, firsts, edges = np.unique(
        edge_keys(buried.pairs + table[:, 1:2]), return_index=True, return_inverse=True
    )
    # With edge e laid from 2e to 2e + 1 and closed off at its ends, what is left are the gaps.
    every = np.arange(len(keys))
    owners = np.concatenate([every, edges, every])
    shares = np.concatenate([np.zeros((len(keys), 2)), buried.shares, np.ones((len(keys), 2))])
    starts, stops = (shares + 2.0 * owners[:, None]).T
    order = np.argsort(starts, kind="stable")
    owners, starts, reached = owners[order], starts[order], np.maximum.accumulate(stops[order])
    gaps = np.flatnonzero(
        (owners[1:] == owners[:-1]) & (starts[1:] - reached[:-1] > buried.slack[firsts][owners[1:]])
    )
    of = owners[gaps]
    shares = np.column_stack([reached[gaps], starts[gaps + 1]]) - 2.0 * of[:, None]
    rows, source = buried.rows[firsts[of]], table[firsts[of], :1]
    ends = scene.packing.vertices[buried.pairs[firsts[of]] + source]
    points = ends[:, :1] * (1 - shares[..., None]) + ends[:, 1:] * shares[..., None]
    points = in_world(points, scene.poses[rows, None]).reshape(-1, 3)
    pairs = np.arange(len(points), dtype=np.int32).reshape(-1, 2)
    faces = buried.faces[firsts[of]]
    return Remains(keys, world_segments(scene, Kind.CREASE, points, pairs, rows, faces), of)


def unburied(lines: Segments, remains: Remains) -> list[Segments]:
    """The lines, with what remains of buried edges in their place."""
    keys = edge_keys(lines.pairs)
    places = np.minimum(np.searchsorted(remains.keys, keys), len(remains.keys) - 1)
    broken = (remains.keys[places] == keys) & (lines.kinds != Kind.LOOSE)
    kinds = np.full(len(remains.keys), -1)
    kinds[places[broken]] = lines.kinds[broken]
    kinds = kinds[remains.of]
    pieces = remains.pieces._replace(kinds=kinds.astype(np.uint8))
    return [lines.taken(np.flatnonzero(~broken)), pieces.taken(np.flatnonzero(kinds >= 0))]
