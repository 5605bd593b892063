"""Carrying the lines that were found on a whole mesh over to its pieces."""

from collections.abc import Sequence

import numpy as np

from rasterizer.curves.wireframe import edge_numbers
from rasterizer.jit.arrays import I32x2, distinct
from rasterizer.mesh.pieces import Piece
from rasterizer.mesh.topology import ranges, starts_of


class Inherited:
    """Some lists of a mesh's edges, indexed by vertex so that a small piece costs only its own."""

    def __init__(self, lists: Sequence[I32x2], vertex_count: int) -> None:
        self._pairs, self._stops = np.concatenate(lists), np.cumsum([*map(len, lists)])[:-1]
        ends = self._pairs.ravel()
        self._rows = ends.argsort() >> 1
        self._counts = np.bincount(ends, minlength=vertex_count).astype(np.int32)
        self._starts = starts_of(self._counts)

    def by(self, piece: Piece) -> list[I32x2]:
        """What a piece has of each list, with the lower vertex of each edge first."""
        first, second = piece.origins.T
        kept = first[first == second]
        if not np.count_nonzero(counts := self._counts[kept]):
            return [self._pairs[:0]] * (len(self._stops) + 1)
        rows = distinct(self._rows[ranges(self._starts[kept], counts)])
        pairs = self._pairs.take(rows, axis=0)
        ends = piece.vertices_on(pairs.repeat(2).reshape(-1, 2)).reshape(-1, 2)
        ends = np.sort(np.where(ends < 0, piece.vertices_on(pairs)[:, None], ends), axis=1)
        # A stretch between T-junctions is an edge of neither mesh.
        own = (edge_numbers(piece, ends) >= 0) | (edge_numbers(piece.whole, pairs) < 0)
        own &= (ends[:, 0] >= 0) & (ends[:, 0] < ends[:, 1])
        return np.split(ends[own], rows[own].searchsorted(self._stops))
