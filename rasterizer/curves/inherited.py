"""Carrying the lines that were found on a whole mesh over to a piece of it."""

import numpy as np

from rasterizer.curves.wireframe import edge_numbers
from rasterizer.jit.arrays import I32x2
from rasterizer.mesh.pieces import Piece


def inherited(piece: Piece, pairs: I32x2) -> I32x2:
    """What the piece has of these edges of its whole, each with its lower vertex first."""
    ends = piece.vertices_on(pairs.repeat(2).reshape(-1, 2)).reshape(-1, 2)
    touched = ends.max(axis=1, initial=-1) >= 0
    pairs, ends = pairs[touched], ends[touched]
    ends = np.sort(np.where(ends < 0, piece.vertices_on(pairs)[:, None], ends), axis=1)
    # A stretch between T-junctions is an edge of neither mesh.
    own = (edge_numbers(piece, ends) >= 0) | (edge_numbers(piece.whole, pairs) < 0)
    return np.asarray(ends[own & (ends[:, 0] >= 0) & (ends[:, 0] < ends[:, 1])])
