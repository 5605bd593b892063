"""Which method each tile gets. A tile tries the cheapest first, and gives up when it runs out of
credit. Only counts of tests decide, so the choice is the same for any machine and any threads."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from rasterizer import threads as threading
from rasterizer.jit.arrays import U8Out
from rasterizer.visibility.binning import Batch
from rasterizer.visibility.bundles import bundled_cuts
from rasterizer.visibility.crowds import CROWDED, SPARSE, crowd_cuts, crowding
from rasterizer.visibility.pruning import piece_cuts
from rasterizer.visibility.records import ALL_HIDDEN, Cuts, Geometry, Region
from rasterizer.visibility.tiles import Credit, tile_cuts
from rasterizer.visibility.tiling import tiled_cuts

_HASTY, _FAIR, _PATIENT = Credit(2_000, 30), Credit(40_000, 100), Credit(400_000, 500)
# Sampling is for at least `_FEW` crowded edges. To be chosen after only a hasty try, which parts of
# ordinary models fail too, they must be `_MANY` or this share of all.
_FEW, _MANY, _SHARE = 1_500, 20_000, 0.6
# A picture is sampled whole if a poll finds this share of its edges crowded, as trying the others
# costs more than it saves.
_MOSTLY = 0.4
_HEAP = 0.75  # So is a heap of convex solids, if this share is costly and at least layered.
_POLLED = 10_000  # With fewer edges, a poll has too little to save.

Culled = Callable[[], Region | None]  # All but back faces and their edges, if those are many.


def find_cuts(
    geometry: Geometry, region: Region, flags: U8Out, threads: int, culled: Culled
) -> list[Cuts]:
    """The hidden stretches that `reference_cuts` finds, without testing every pair."""
    edges, one_crowd = len(region.edges), False
    many = max(min(_SHARE * edges, _MANY), _FEW, edges / 10)

    def judge(left: Batch, weight: float) -> bool:
        nonlocal one_crowd
        least = max(_MOSTLY, many / edges) / weight
        if _edges_in([left]) >= least:
            one_crowd = _edges_in([left.taken(crowding(geometry, left) == CROWDED)]) >= least
        return one_crowd

    def sample(crowds: Sequence[Batch | Region]) -> None:
        work = partial(crowd_cuts, geometry, flags=flags, threads=threads)
        found.extend(chain(*threading.spread(work, crowds, threads)))

    credit = _PATIENT if edges < _FEW else _HASTY
    found, pruned, costly = tiled_cuts(
        geometry, region, credit, flags, threads, judge if edges >= _POLLED else None
    )
    if one_crowd:
        return _sample_all(geometry, culled() or region, flags, threads)
    if len(costly) < threads:  # Or the others would wait for one.
        costly = [share for batch in costly for share in batch.shares(threads)]
    for enough, credit in ((many, _FAIR), (_FEW, _PATIENT)) if edges >= _FEW and costly else ():
        if _edges_in(costly) >= enough:
            verdicts = threading.spread(partial(crowding, geometry), costly, threads)
            judged = list(zip(costly, verdicts, strict=True))
            crowded = _edges_in([batch.taken(own == CROWDED) for batch, own in judged])
            layered = [batch.taken(own != SPARSE) for batch, own in judged]
            if _edges_in(layered) >= _HEAP * edges and (fronts := culled()):
                return _sample_all(geometry, fronts, flags, threads)
            if crowded >= enough:
                sample(layered)
                costly = [batch.taken(own == SPARSE) for batch, own in judged if SPARSE in own]
        again = partial(tile_cuts, geometry, credit=credit, flags=flags)
        tried = threading.spread(again, costly, threads)
        found.extend(cuts for cuts, _ in tried)
        costly = [batch for _, batch in tried if len(batch.tiles)]
    if costly:
        tiles = [tile for batch in costly for tile in batch.regions()]
        bundled, left = bundled_cuts(geometry, tiles, _edges_in(costly) >= _FEW, flags, threads)
        found.extend(bundled)
        sample(left)
    return found + piece_cuts(geometry, pruned, flags, threads)


def _sample_all(geometry: Geometry, region: Region, flags: U8Out, threads: int) -> list[Cuts]:
    """Start afresh. The edges that are not in the region are hidden."""
    flags.fill(0)
    if len(region.edges) < len(geometry.edges):
        hidden = flags[ALL_HIDDEN::4]
        hidden.fill(1)
        hidden[region.edges] = 0
    return crowd_cuts(geometry, region, flags, threads)


def _edges_in(batches: list[Batch]) -> int:
    return sum(int(batch.waiting.sum()) for batch in batches)
