"""What becomes of the tiles that run out of credit: more, a finer grid, shafts or sampling."""

from functools import partial
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import U8Out
from rasterizer.visibility.budget import budget_for, cost_of, edges_in
from rasterizer.visibility.bundles import bundled_cuts
from rasterizer.visibility.crowds import CROWDED, SPARSE, crowd_cuts, crowding, size_of
from rasterizer.visibility.grids import Batch
from rasterizer.visibility.records import ALL_HIDDEN, Culled, Cuts, Geometry, Region
from rasterizer.visibility.scanning import Fullness, scanned_cuts
from rasterizer.visibility.tiles import FAIR, FEW, PATIENT, Credit, tile_cuts
from rasterizer.visibility.tiling import Found

# To be sampled after only a hasty try, which parts of ordinary models fail too, crowded edges must
# be `_MANY` or this share of all. After a fair try `_SOME` will do.
_MANY, _SOME, _SHARE = 20_000, 8_000, 0.6
# A picture is sampled whole if a poll finds this share of its edges crowded, as trying the others
# costs more than it saves.
_MOSTLY = 0.4
_HEAP = 0.75  # So is a heap of convex solids, if this share is costly and at least layered.
_LAST = Credit(5_000, 200)  # For many edges, beyond which shafts are quicker.
# Triangles in each tile of a finer grid, as near a fan's hub; and in all of an edge's tiles, as on
# the face of a gear. Shafts are then quicker.
_HUB, _FACE = 448, 1600
# Tests for each edge, at which a finer grid is quicker than the exact test; and even one with hubs.
_SCANNED, _ANY_GRID = 200, 600


def _enough(edges: int, most: int) -> float:
    return min(_SHARE * edges, most)


def _many_of(edges: int) -> float:
    return max(_enough(edges, _MANY), edges / 10)


def is_one_crowd(
    geometry: Geometry, edges: int, culled: Culled, weight: float, polled: Batch
) -> bool:
    """By a poll's costly tiles, each of whose edges stands for a `weight` of them all."""
    least = max(_MOSTLY, _many_of(edges) / edges) / weight
    if edges_in([polled]) < least:
        return False
    verdicts = crowding(geometry, polled)
    crowded = edges_in([polled.taken(verdicts == CROWDED)]) >= least
    layered = [polled.taken(verdicts != SPARSE)]
    if not crowded and edges_in(layered) < _HEAP / weight:
        return False
    share = 1 / (weight * len(polled.tiling.edges.members))  # Of all the tiles' edges.
    budget = int(budget_for(geometry) * share)
    return cost_of(geometry, layered, budget) >= budget and (crowded or culled() is not None)


class _Tries(NamedTuple):
    """Ways to try tiles again. Each adds to what is found, and returns what ran out of credit."""

    geometry: Geometry
    found: Found
    flags: U8Out
    threads: int

    def test(self, batches: list[Batch], credit: Credit) -> list[Batch]:
        again = partial(tile_cuts, self.geometry, credit=credit, flags=self.flags)
        tried = threading.spread(again, [each for each in batches if len(each.tiles)], self.threads)
        self.found.cuts.extend(cuts for cuts, _ in tried)
        return [batch for _, batch in tried if len(batch.tiles)]

    def refine(self, batches: list[Batch], credit: Credit, most: Fullness) -> list[Batch]:
        """With a finer grid in the tiles that are full of slivers."""
        fine, others = scanned_cuts(self.geometry, batches, credit, most, self.flags, self.threads)
        self.found.cuts.extend(fine.cuts)
        self.found.pruned.extend(fine.pruned)
        return self.test(others, credit) + fine.costly

    def finish(self, batches: list[Batch], credit: Credit, cost: int) -> list[Batch]:
        """In the way that suits the `cost` that a trial has found."""
        if cost <= _SCANNED * edges_in(batches):
            return self.test(batches, credit)
        most = Fullness() if cost > _ANY_GRID * edges_in(batches) else Fullness(_HUB)
        return self.refine(batches, credit, most)


def settle_costly(
    geometry: Geometry,
    edges: int,
    found: Found,
    flags: U8Out,
    threads: int,
    culled: Culled,
) -> tuple[bool, list[Region]]:
    """Add what is hidden in the costly tiles to what is found. Returns whether they show a heap
    that is to be sampled whole, and if not, the tiles that are left to be sampled."""
    costly, crowds, tries = found.costly, list[Region](), _Tries(geometry, found, flags, threads)

    def many(fewest: float = FEW) -> bool:
        """An edge counts in each of its tiles, so a small model's may seem more than they are."""
        return min(edges, edges_in(costly)) >= fewest

    if len(costly) < threads:  # Or the others would wait for one.
        costly = [share for batch in costly for share in batch.shares(threads)]
    fewest = FEW * size_of(geometry)
    for least, last in (_many_of(edges), False), (_enough(edges, _SOME), True):
        if many(fewest) and edges_in(costly) >= (enough := max(least, fewest)):
            verdicts = threading.spread(partial(crowding, geometry), costly, threads)
            judged = list(zip(costly, verdicts, strict=True))
            crowded = edges_in([batch.taken(own == CROWDED) for batch, own in judged])
            layered = [batch.taken(own != SPARSE) for batch, own in judged]
            heap = edges_in(layered) >= _HEAP * edges
            if heap or crowded >= enough:
                sparse = [batch.taken(own == SPARSE) for batch, own in judged if SPARSE in own]
                cost = cost_of(geometry, layered, budget := budget_for(geometry))
                if cost < budget:
                    costly = sparse + tries.finish(layered, Credit(budget, 0), cost)
                elif heap and culled():
                    return True, []
                elif crowded >= enough:
                    crowds += _regions_of(layered)
                    costly = sparse
        if last:
            costly = tries.test(costly, _LAST if many() else PATIENT)
        else:
            costly = tries.refine(costly, FAIR, Fullness(_HUB, _FACE))
    if costly:
        bundled, left = bundled_cuts(geometry, _regions_of(costly), many(), flags, threads)
        found.cuts.extend(bundled)
        crowds += left
    return False, crowds


def sample_all(geometry: Geometry, region: Region, flags: U8Out, threads: int) -> list[Cuts]:
    """Start afresh. The edges that are not in the region are hidden."""
    flags.fill(0)
    if len(region.edges) < len(geometry.edges):
        hidden = flags[ALL_HIDDEN::4]
        hidden.fill(1)
        hidden[region.edges] = 0
    return crowd_cuts(geometry, region, flags, threads)


def sample_some(geometry: Geometry, crowds: list[Region], flags: U8Out, threads: int) -> list[Cuts]:
    """They are made one region, as only the tiles of one grid can share out their borders.

    Their edges may pass through other tiles within its box, so it needs all the triangles.
    """
    boxes, chosen = np.array([crowd.box for crowd in crowds]), np.zeros(len(geometry.edges), bool)
    for crowd in crowds:
        chosen[crowd.edges] = True
    low, high = boxes.min(0) - geometry.tolerance.max_e, boxes.max(0) + geometry.tolerance.max_e
    triangles = np.arange(len(geometry.triangles), dtype=np.int32)
    box, edges = (low[0], low[1], high[2], high[3]), chosen.nonzero()[0].astype(np.int32)
    return crowd_cuts(geometry, Region(box, triangles, edges), flags, threads)


def _regions_of(batches: list[Batch]) -> list[Region]:
    return [tile for batch in batches for tile in batch.regions()]
