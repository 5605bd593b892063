"""Whether what recovery leaves over could be organic. If not, `smooth` need not look at it."""

import numpy as np

from rasterizer.curves.faces.surfaces import AREA, SIZE, Surfaces, free_regions
from rasterizer.curves.features import Dihedrals
from rasterizer.jit.arrays import F64, I32, U8, F64x2Out, I32Out, I32x2
from rasterizer.jit.decorators import kernel
from rasterizer.mesh.graphs import unite

FEWEST_ORGANIC = 200  # Triangles.
# Half of what `smooth` asks of a scan on a plinth: its triangles, and its share of the area.
_SCAN, _SCAN_SHARE = 4000, 0.125
_FOLD = 0.06  # The gap of a bend of 14°. Most triangles of a thread lie between two of these.

# A region sums its folds. A shell sums its triangles, those that are free, and how much more than
# a scan's share of its area those have.
_FOLDS, _ALL, _FREE, _SPARE = range(4)


def may_be_organic(found: Dihedrals, surfaces: Surfaces, blended: I32) -> bool:
    """`blended` are triangles on tangent edges. They show their shell to be a CAD model's, on which
    only a scan or a thread is organic."""
    frees = free_regions(surfaces).view(np.uint8)
    scratch = surfaces.stretches.copy(), np.zeros((len(surfaces.tallies), _SPARE + 1))
    return _survey(found.gaps, found.adjacent, surfaces, frees, blended, *scratch)


@kernel
def _survey(
    gaps: F64,
    adjacent: I32x2,
    surfaces: Surfaces,
    frees: U8,
    blended: I32,
    shells: I32Out,
    sums: F64x2Out,
) -> bool:
    regions, tallies, count = surfaces.regions, surfaces.tallies, 0.0
    for region in range(len(tallies)):
        count += tallies[region, SIZE] * frees[region]
    if count < FEWEST_ORGANIC or not len(blended):
        return bool(count >= FEWEST_ORGANIC)
    for edge in range(len(adjacent)):
        if gaps[edge] > _FOLD:
            a, b = regions[adjacent[edge, 0] >> 1], regions[adjacent[edge, 1] >> 1]
            sums[a, _FOLDS] += 1
            sums[b, _FOLDS] += 1
            unite(shells, a, b)
    between = 0
    for region in range(len(tallies)):
        shell = shells[region] = shells[shells[region]]
        size, free = tallies[region, SIZE], frees[region] > 0
        between += free & (size == 1) & (sums[region, _FOLDS] > 1)
        sums[shell, _ALL] += size
        sums[shell, _FREE] += size * free
        sums[shell, _SPARE] += tallies[region, AREA] * (free - _SCAN_SHARE)
    for i in range(len(blended)):
        sums[shells[regions[blended[i]]], _ALL] = 0
    doubtful = between >= FEWEST_ORGANIC // 2
    for shell in range(len(sums)):
        scan = (sums[shell, _FREE] >= _SCAN) & (sums[shell, _SPARE] > 0)
        doubtful |= scan | (sums[shell, _ALL] >= FEWEST_ORGANIC)
    return bool(doubtful)
