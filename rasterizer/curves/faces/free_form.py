"""Whether what recovery leaves over could be organic. If not, `smooth` need not look at it."""

import numpy as np

from rasterizer.curves.faces.surfaces import AREA, SIZE, Surfaces
from rasterizer.curves.features import Dihedrals
from rasterizer.jit.arrays import I32
from rasterizer.mesh.graphs import lowest_connected

FEWEST_ORGANIC = 200  # Triangles.
# Half of what `smooth` asks of a scan on a plinth: its triangles, and its share of the area.
_SCAN, _SCAN_SHARE = 4000, 0.125
_FOLD = 0.06  # The gap of a bend of 14°. Most triangles of a thread lie between two of these.


def may_be_organic(found: Dihedrals, surfaces: Surfaces, blended: I32) -> bool:
    """`blended` are triangles on tangent edges. They show their shell to be a CAD model's, on which
    only a scan or a thread is organic."""
    sizes, areas = surfaces.tallies[:, SIZE], surfaces.tallies[:, AREA]
    free = sizes < 3  # Any flat quad is a facet, so only larger facets count as planes.
    free[: len(surfaces.primitives.rows)] = False
    if (count := sizes[free].sum()) < FEWEST_ORGANIC or not len(blended):
        return bool(count >= FEWEST_ORGANIC)
    folds = found.adjacent.compress(found.gaps[: len(found.adjacent)] > _FOLD, axis=0)
    sides = surfaces.regions.take(folds >> 1)
    between = np.bincount(sides.ravel(), minlength=len(sizes)) > 1
    if np.count_nonzero(between & free & (sizes == 1)) >= FEWEST_ORGANIC // 2:
        return True
    stretches = surfaces.stretches
    shells = lowest_connected(len(sizes), stretches.take(sides)).take(stretches).astype(np.intp)
    doubtful = np.bincount(shells, sizes) >= FEWEST_ORGANIC
    doubtful[shells.take(surfaces.regions.take(blended))] = False
    if count >= _SCAN:
        spare = np.bincount(shells, areas * (free - _SCAN_SHARE))
        doubtful |= (np.bincount(shells, sizes * free) >= _SCAN) & (spare > 0)
    return bool(np.count_nonzero(doubtful))
