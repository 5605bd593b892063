"""Whether a crowd of solids can be solved exactly in about the time that a depth buffer takes.

Threads, springs, pins and tubes repeat a feature along the line of sight, so they look like crowds.
But they are parts, whose drawings are measured, and are sampled only if nothing else is quick.
Work is counted in tests of a pair, never in time, so the answer is the same on every machine.
"""

import numpy as np

from rasterizer.jit.arrays import I32Out, I32x2
from rasterizer.jit.decorators import kernel
from rasterizer.jit.hashing import SCATTER
from rasterizer.jit.simd import pack
from rasterizer.visibility.blocks import BLOCK, Block, hide_in_block, put_edge
from rasterizer.visibility.crowds import size_of
from rasterizer.visibility.grids import Batch, contents
from rasterizer.visibility.occluders import MAX_KEY, SortedOccluders, sort_occluders
from rasterizer.visibility.occlusion import edge_of
from rasterizer.visibility.records import Geometry
from rasterizer.visibility.tolerances import MAX_CELL

# The tests that take as long as llvmpipe spends on a frame, on a triangle, and on each pixel across
# a triangle or along an edge, less what we spend on them besides.
_PER_FRAME, _PER_TRIANGLE, _ACROSS, _ALONG = 5_000_000, 20, 2, 7
_OPEN = 16  # With fewer triangles to each vertex on a rim, a model is not made of solids.
_HOLE = 150  # In tests: what a cut in the middle of an edge costs, until its spans are drawn.
_MEASURED, _TRIED = 1024, 512  # Triangles or edges.


def budget_for(geometry: Geometry) -> int:
    """The tests that exact lines are worth. Blades, leaves and open sheets are worth few."""
    size = size_of(geometry)
    rims, least = np.zeros(len(geometry.points), np.int32), int(_PER_FRAME * size * size)
    _mark_rims(geometry.triangles, rims)
    if _OPEN * np.count_nonzero(rims) > len(geometry.triangles):
        return least
    across, along = _pixels(geometry, geometry.triangles), _pixels(geometry, geometry.edges)
    return least + _PER_TRIANGLE * len(geometry.triangles) + _ACROSS * across + _ALONG * along


def _pixels(geometry: Geometry, rows: I32x2) -> int:
    """The sum of the longer extents of some triangles or edges, going by a few of them."""
    some = rows[np.arange(_MEASURED, dtype=np.int64) * SCATTER % len(rows)]
    extents = np.maximum(*np.ptp(geometry.points.take(some.T, axis=0), axis=0).T[:2])
    side = geometry.tolerance.max_cell / MAX_CELL  # In a close-up, one may be far longer.
    return int(np.minimum(extents, side).astype(np.int64).sum()) * len(rows) // _MEASURED


def edges_in(batches: list[Batch]) -> int:
    return sum(int(batch.waiting.sum()) for batch in batches)


def cost_of(geometry: Geometry, batches: list[Batch], budget: int) -> int:
    """The tests that would finish these tiles, going by a trial of a few of their edges. The trial
    stops once it has reached the budget."""
    stride, block, left = edges_in(batches) // _TRIED + 1, Block.empty(), budget
    for batch in batches:
        if left > 0 and len(batch.tiles):
            occluders = SortedOccluders.empty(int(batch.sizes().max()))
            left = _try_tiles(geometry, batch, stride, left, occluders, block)
    return budget - left


@kernel
def _mark_rims(triangles: I32x2, rims: I32Out) -> None:
    """Off a rim, a vertex meets each neighbour in two triangles, so their numbers cancel."""
    for row in range(len(triangles)):
        a, b, c = triangles[row, 0], triangles[row, 1], triangles[row, 2]
        rims[a] ^= b ^ c
        rims[b] ^= c ^ a
        rims[c] ^= a ^ b


@kernel
def _try_tiles(
    geometry: Geometry,
    batch: Batch,
    stride: int,
    budget: int,
    occluders: SortedOccluders,
    block: Block,
) -> int:
    """What is left of a budget, if one edge in each `stride` stands for the others of its tile.

    It stops early only once nothing is left, so the order of the tiles does not decide that.
    """
    points, _, edges, _, tolerance = geometry
    across, down = MAX_KEY / batch.tiling.grid.tile_width, MAX_KEY / batch.tiling.grid.tile_height
    scale = pack(across, down, across, down)
    for item in range(len(batch.tiles)):
        box, members, waiting = contents(batch, item)
        quantiser = sort_occluders(geometry, members, box, scale, occluders)
        count = min((len(waiting) - 1) // stride + 1, BLOCK)
        for row in range(count):
            number = waiting[(row + 1) * SCATTER % len(waiting)]
            put_edge(block, row, edge_of(points, edges, number, tolerance), quantiser)
        credit = budget * count // len(waiting) + 1
        holes, left = hide_in_block(block, count, occluders, quantiser, tolerance, credit)
        budget -= (credit - left + _HOLE * holes) * len(waiting) // count
        if holes < 0 or budget <= 0:
            return 0
    return budget
