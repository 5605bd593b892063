"""What the order of a file's triangles says about its faces.

CAD programs write one face after another. Geometry alone cannot tell where two free-form faces
meet, but if another face was written between them, they are two. And triangles that were written
mixed together are one face, whatever primitives its pieces fit.
"""

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import I32, I64, I32x2
from rasterizer.mesh.graphs import lowest_connected

_NEAR = 100  # Triangles that are no farther apart in the file may be of one face,
_SHORT = 30  # if no more than this many of another cluster come between.
_FEWEST = 3  # Fewer triangles than this may be in a row by chance.


def is_by_face(clusters: I32) -> bool:
    """Whether clusters mostly come in one or two runs, as they do not in a file that was sorted."""
    sizeable = np.bincount(clusters) >= 8
    runs = np.bincount(clusters[_changes(clusters)])[sizeable]
    return len(runs) >= 3 and 2 * int(np.count_nonzero(runs <= 2)) > len(runs)


def written_together(mesh: Tessellation, clusters: I32, firm: I64) -> I32:
    """For each triangle, the first of a piece that was written in one go.

    An edge that is `firm` does not join a piece together.
    """
    starts = _changes(clusters).nonzero()[0]
    stops = np.append(starts[1:], len(clusters))
    runs = np.arange(len(starts), dtype=np.int32).repeat(stops - starts)
    edges, sides = mesh.between(runs)
    a, b = mesh.pairs.take(edges, axis=0).T
    before, after = np.minimum(*sides.T), np.maximum(*sides.T)

    # A short run of another cluster, with neighbours on either side of it, is amid their face.
    over = (clusters.take(a) == clusters.take(b)) & (abs(a - b) <= _NEAR)
    over &= starts.take(after) - stops.take(before) <= _SHORT
    spans = np.bincount(before[over] + 1, minlength=len(starts) + 1)
    spans -= np.bincount(after[over] + 1, minlength=len(starts) + 1)
    blocks = (spans.cumsum() == 0).cumsum()

    links = mesh.pairs.copy()
    links[firm] = links[edges[blocks.take(before) != blocks.take(after)]] = 0
    return lowest_connected(len(clusters), links)


def written_apart(pieces: I32, pairs: I32x2) -> NDArray[np.bool_]:
    """Which pairs of triangles are of whole pieces, with something else written between them."""
    every, (a, b) = np.arange(len(pieces), dtype=np.int32), pairs.T
    lasts, some = every.copy(), _changes(pieces[::-1])[::-1].nonzero()[0]  # The last of each run.
    np.maximum.at(lasts, pieces[some], every[some])
    ends = pieces.take([np.minimum(a, b), np.maximum(a, b)])
    sizes, lasts = np.bincount(pieces).take(ends), lasts.take(ends)
    whole = (sizes >= _FEWEST) & (sizes >= 0.8 * (lasts - ends + 1))
    return np.asarray(whole[0] & whole[1] & (ends[1] > lasts[0] + 1))


def _changes(labels: I32) -> NDArray[np.bool_]:
    changes = np.ones(len(labels), np.bool_)
    changes[1:] = labels[1:] != labels[:-1]
    return changes
