"""Which method each tile gets. A tile tries the cheapest first, and gives up when it runs out of
credit. Only counts of tests decide, so the choice is the same for any machine and any threads."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

from rasterizer import threads as threading
from rasterizer.jit.arrays import U8Out
from rasterizer.visibility.binning import Batch
from rasterizer.visibility.bundles import bundled_cuts
from rasterizer.visibility.crowds import CROWDED, SPARSE, crowd_cuts, crowding
from rasterizer.visibility.records import Cuts, Geometry, Region
from rasterizer.visibility.tiles import Credit, tile_cuts
from rasterizer.visibility.tiling import tiled_cuts

_HASTY, _FAIR, _PATIENT = Credit(2_000, 30), Credit(40_000, 100), Credit(400_000, 500)
# Sampling is for at least `_FEW` crowded edges. To be chosen after only a hasty try, which parts of
# ordinary models fail too, they must be `_MANY` or this share of all.
_FEW, _MANY, _SHARE = 1_500, 20_000, 0.6


def find_cuts(geometry: Geometry, region: Region, flags: U8Out, threads: int) -> list[Cuts]:
    """The hidden stretches that `reference_cuts` finds, without testing every pair."""
    edges = len(region.edges)
    found, costly = tiled_cuts(
        geometry, region, _PATIENT if edges < _FEW else _HASTY, flags, threads
    )

    def sample(crowds: Sequence[Batch | Region]) -> None:
        work = partial(crowd_cuts, geometry, flags=flags, threads=threads)
        found.extend(chain(*threading.spread(work, crowds, threads)))

    stages = (max(min(_SHARE * edges, _MANY), _FEW, edges / 10), _FAIR), (_FEW, _PATIENT)
    for enough, credit in stages if edges >= _FEW and costly else ():
        if _edges_in(costly) >= enough:
            verdicts = threading.spread(partial(crowding, geometry), costly, threads)
            judged = list(zip(costly, verdicts, strict=True))
            if _edges_in([batch.taken(own == CROWDED) for batch, own in judged]) >= enough:
                sample([batch.taken(own != SPARSE) for batch, own in judged])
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
    return found


def _edges_in(batches: list[Batch]) -> int:
    return sum(int(batch.waiting.sum()) for batch in batches)
