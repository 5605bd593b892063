"""Which method each tile gets. A tile tries the cheapest first, and gives up when it runs out of
credit. Only counts of tests decide, so the choice is the same for any machine and any threads.

The methods that only large or crowded models need are imported when one does.
"""

from collections.abc import Callable

from rasterizer.jit.arrays import U8Out
from rasterizer.visibility.grids import Batch
from rasterizer.visibility.records import Culled, Cuts, Geometry, Region
from rasterizer.visibility.tiles import FAIR, FEW, HASTY
from rasterizer.visibility.tiling import tiled_cuts

_POLLED = 10_000  # With fewer edges, a poll has too little to save.


def find_cuts(
    geometry: Geometry,
    region: Region,
    flags: U8Out,
    threads: int,
    culled: Culled,
    gives_up: Callable[[], bool],
) -> list[Cuts] | None:
    """The hidden stretches that `reference_cuts` finds, without testing every pair.

    Before a crowd is sampled, the caller is asked if it `gives_up`. The result is then None.
    """
    edges, one_crowd = len(region.edges), False

    def judge(weight: float, polled: Batch) -> bool:
        from rasterizer.visibility.costly import is_one_crowd

        nonlocal one_crowd
        one_crowd = is_one_crowd(geometry, edges, culled, weight, polled)
        return one_crowd

    credit = FAIR if edges < FEW else HASTY
    found = tiled_cuts(
        geometry, region, credit, flags, threads, judge if edges >= _POLLED else None
    )
    if one_crowd or found.costly:
        from rasterizer.visibility.costly import sample_all, sample_some, settle_costly

        whole, crowds = one_crowd, list[Region]()
        if not one_crowd:
            whole, crowds = settle_costly(geometry, edges, found, flags, threads, culled)
        if (whole or crowds) and gives_up():
            return None
        if whole:
            left = fronts(threads) if (fronts := culled()) else region
            return sample_all(geometry, left, flags, threads)
        if crowds:
            found.cuts.extend(sample_some(geometry, crowds, flags, threads))
    if found.pruned:
        from rasterizer.visibility.pruning import piece_cuts

        return found.cuts + piece_cuts(geometry, found.pruned, flags, threads)
    return found.cuts
