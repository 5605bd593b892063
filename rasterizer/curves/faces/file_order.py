"""What the order of a file's triangles says about its faces.

CAD programs write one face after another. Geometry alone cannot tell where two free-form faces
meet, but if another face was written between them, they are two. And triangles that were written
mixed together are one face, whatever primitives its pieces fit.
"""

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import I32, I32x2
from rasterizer.mesh.graphs import lowest_connected

_NEAR = 100  # Triangles that are no farther apart in the file may be of one face,
_SHORT = 30  # if no more than this many of another cluster come between.
_FEWEST = 3  # Fewer triangles than this may be in a row by chance.


def is_by_face(clusters: I32) -> bool:
    """Whether clusters mostly come in one or two runs, as they do not in a file that was sorted."""
    sizeable = np.bincount(clusters) >= 8
    runs = np.bincount(clusters[_changes(clusters)])[sizeable]
    return len(runs) >= 3 and 2 * int(np.count_nonzero(runs <= 2)) > len(runs)


def written_together(
    clusters: I32, pairs: I32x2, firm: NDArray[np.bool_]
) -> tuple[I32, NDArray[np.bool_]]:
    """Pieces that were written in one go, and which pairs of triangles were written well apart.

    A pair that is `firm` does not join a piece together.
    """
    count, changes = len(clusters), _changes(clusters)
    low, high = np.minimum(pairs[:, 0], pairs[:, 1]), np.maximum(pairs[:, 0], pairs[:, 1])

    # A short run of another cluster, with neighbours on either side of it, is amid their face.
    runs, starts = np.cumsum(changes) - 1, np.append(np.flatnonzero(changes), count)
    over = (clusters.take(low) == clusters.take(high)) & (high - low <= _NEAR)
    over &= runs.take(low) != runs.take(high)
    before, after = low[over], high[over]
    short = starts[runs[after]] - starts[runs[before] + 1] <= _SHORT
    spans = np.bincount(before[short] + 1, minlength=count + 1)
    spans -= np.bincount(after[short] + 1, minlength=count + 1)
    blocks = np.cumsum(changes & (np.cumsum(spans[:-1]) == 0))

    pieces = lowest_connected(
        count, pairs.compress((blocks.take(low) == blocks.take(high)) & ~firm, axis=0)
    )
    sizes, every = np.bincount(pieces, minlength=count), np.arange(count)
    lasts = np.zeros(count, np.int64)
    np.maximum.at(lasts, pieces, every)
    whole = (sizes >= _FEWEST) & (sizes >= 0.8 * (lasts - every + 1))
    first, second = pieces.take(low), pieces.take(high)
    return pieces, whole.take(first) & whole.take(second) & (second > lasts.take(first) + 1)


def _changes(labels: I32) -> NDArray[np.bool_]:
    changes = np.ones(len(labels), np.bool_)
    changes[1:] = labels[1:] != labels[:-1]
    return changes
