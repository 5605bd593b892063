"""Telling the tiles that are costly for their many occluders from those that hold fans."""

from functools import partial
from itertools import chain

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import U8, I32Out, U8Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.hashing import SCATTER
from rasterizer.jit.sharing import queues
from rasterizer.jit.simd import bits, vabs, vmax, vmin
from rasterizer.visibility.binning import binned
from rasterizer.visibility.grids import Batch, contents
from rasterizer.visibility.occlusion import (
    corners_of,
    edge_of,
    exact_stretch,
    mirrored,
    occluder_of,
    within_box,
)
from rasterizer.visibility.records import Cuts, Geometry, Region
from rasterizer.visibility.sampling import sampled_cuts

_PROBES, _STEPS = 12, 4096
SPARSE, LAYERED, CROWDED = range(3)
# A tile is crowded if its probes together pass behind this many outlines of small occluders,
_SMALL_OUTLINES, _SMALL = 6, 8  # which have fewer triangles than this to an outline;
_OUTLINES, _LAYERS = 30, 100  # or this many of any; or if they begin under this many layers.
_APART = 5  # Cells. Along long probes, one outline in so many is usual, and does not count.
_LAYERED = 16  # Outlines and layers: more than the one in front of a fan's far side.
_WINDOW = 9  # The most cells of the largest size across a tile that is sampled.
# A thumbnail's cells are this many pixels, though at most so many times their usual size.
_SMALL_CELL, _COARSEST = 4.0, 3


def size_of(geometry: Geometry) -> float:
    """1, or less in proportion for a thumbnail: a picture of under 768 pixels."""
    return min(geometry.tolerance.max_cell / _SMALL_CELL, 1.0)


def crowding(geometry: Geometry, batch: Batch) -> U8:
    """SPARSE, LAYERED or CROWDED, for each tile."""
    verdicts = np.empty(len(batch.tiles), np.uint8)
    _probe(geometry, batch, np.zeros(_STEPS + 1, np.int32), verdicts)
    if size_of(geometry) < 1:  # A depth buffer is quick there, even on parts.
        verdicts[verdicts == LAYERED] = CROWDED
    return verdicts


def crowd_cuts(geometry: Geometry, crowd: Region, flags: U8Out, threads: int) -> list[Cuts]:
    """Sample a region, in tiles that are small enough for float32 and the cache."""
    usual = geometry.tolerance.max_cell
    cell = min(max(usual, _SMALL_CELL), _COARSEST * usual)
    geometry = geometry._replace(tolerance=geometry.tolerance._replace(max_cell=cell))
    batch = binned(geometry, crowd, threads, _WINDOW * cell).batch()
    ends = queues(0, len(batch.tiles), threads) if len(batch.tiles) else []
    return [*chain(*threading.spread(partial(sampled_cuts, geometry, flags, batch), ends, threads))]


@kernel
def _probe(geometry: Geometry, batch: Batch, changes: I32Out, verdicts: U8Out) -> None:
    """Count the occluders that a few of each tile's edges pass behind.

    Along an edge, Appel's quantitative invisibility rises only where an occluder begins: within
    one, each triangle's stretch starts where another's stops.
    """
    points, triangles, edges, _, tolerance = geometry
    for item in range(len(batch.tiles)):
        box, members, chosen = contents(batch, item)
        hits, outlines, layers, usual = 0, 0, 0, 0.0
        for probe in range(_PROBES):
            edge = edge_of(points, edges, chosen[probe * SCATTER % len(chosen)], tolerance)
            first, last = within_box(edge.a, edge.b, box)
            bounds = vmax(mirrored(edge.a), mirrored(edge.b))
            for triangle in members if first < last else members[:0]:
                p, q, r = corners_of(points, triangles, triangle)
                if bits(vmin(vmin(mirrored(p), mirrored(q)), mirrored(r)) > bounds):
                    continue
                occluder = occluder_of(points, triangles, triangle, tolerance.errors)
                start, stop = exact_stretch(occluder, edge, tolerance)
                start, stop = max(start, first), min(stop, last)
                if start < stop:
                    hits, scale = hits + 1, _STEPS / (last - first)
                    changes[int((start - first) * scale)] += 1
                    changes[int((stop - first) * scale)] -= 1
            layers, changes[0] = layers + changes[0], 0
            for step in range(len(changes)):
                outlines, changes[step] = outlines + max(changes[step], 0), 0
            run = vabs(edge.b - edge.a) * max(last - first, 0.0)
            usual += max(run[0], run[1]) / (_APART * tolerance.max_cell)
            small = hits < _SMALL * (outlines + layers)
            verdicts[item] = LAYERED if outlines + layers >= _LAYERED else SPARSE
            if outlines - usual >= (_SMALL_OUTLINES if small else _OUTLINES) or layers >= _LAYERS:
                verdicts[item] = CROWDED
                break
