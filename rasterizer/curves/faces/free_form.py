"""Whether what recovery leaves over could be organic. If not, `smooth` need not look at it."""

import numpy as np

from rasterizer.curves.faces.surfaces import Surfaces
from rasterizer.curves.features import Dihedrals
from rasterizer.mesh.graphs import lowest_connected

FEWEST_ORGANIC = 200  # Triangles.
# Half of what `smooth` asks of a scan on a plinth: its triangles, and its share of the area.
_SCAN, _SCAN_SHARE = 4000, 0.125
_FOLD = 0.06  # The gap of a bend of 14°. Most triangles of a thread lie between two of these.


def may_be_organic(found: Dihedrals, surfaces: Surfaces, *, has_tangents: bool) -> bool:
    """A solid with tangent edges is a CAD model, and only a scan or a thread on it is organic."""
    curved = len(surfaces.primitives.rows)
    sizes = surfaces.sizes[curved:]
    free = sizes < 3  # Any flat quad is a facet, so only larger facets count as planes.
    if (count := sizes[free].sum()) < FEWEST_ORGANIC or not has_tangents:
        return bool(count >= FEWEST_ORGANIC)
    areas = surfaces.areas
    if count >= _SCAN and areas[curved:][free].cumsum()[-1] > _SCAN_SHARE * areas.cumsum()[-1]:
        return True
    folds = found.adjacent.compress(found.gaps[: len(found.adjacent)] > _FOLD, axis=0)
    sides = surfaces.regions.take(folds >> 1)
    between = np.bincount(sides.ravel(), minlength=len(areas))[curved:] > 1
    if np.count_nonzero(between & (sizes == 1)) >= FEWEST_ORGANIC // 2:
        return True
    stretches = surfaces.stretches
    shells = lowest_connected(len(areas), stretches.take(sides)).take(stretches[surfaces.sizes > 0])
    return bool((shells != shells[0]).any())  # Another shell may have no tangent edges.
