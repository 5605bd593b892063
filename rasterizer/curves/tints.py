"""The values of objects, carried to the ends of the spans that are drawn."""

import numpy as np

from rasterizer import threads as threading
from rasterizer.curves.face_tints import tints_on_faces
from rasterizer.curves.pens import Curves
from rasterizer.curves.segments import Segments
from rasterizer.curves.sources import edges_of
from rasterizer.jit.arrays import I32, U8, F64x2, F64x2Out, I32x2
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, load, pack, store
from rasterizer.projection.screen import Runs, Screen
from rasterizer.projection.transforming import RAW
from rasterizer.scene.scene import Scene

_SHARE = 30_000  # Spans that are worth waking another thread for.


def tints_of(
    scene: Scene, screen: Screen, curves: Curves, seen: Runs, unseen: Runs, threads: int
) -> tuple[F64x2, F64x2] | None:
    """For each span, the tints at its segment's two ends, and how far along that its own ends are.

    A tint is as `values.tints` gives it, or NaN.
    """
    if all(pen.cmap is None for pen in curves.pens):
        return None
    hidden: F64x2 = np.broadcast_to(np.nan, (len(unseen.pairs), 4))
    if len(hidden) and any(pen.color[3] for pen in curves.hidden_pens):
        hidden = _of_runs(scene, screen, curves.segments, unseen, threads)
    return _of_runs(scene, screen, curves.segments, seen, threads), hidden


def _of_runs(scene: Scene, screen: Screen, segments: Segments, runs: Runs, threads: int) -> F64x2:
    rows, sources = np.empty((len(runs.pairs), 4)), runs.sources
    if sources is None or len(sources) < len(segments.pairs):  # Only the fewer are looked up.
        segments = segments if sources is None else segments.taken(sources)
        sources = np.arange(len(rows), dtype=np.int32)
    known = screen.points, screen.codes, segments.pairs, _at_ends(scene, segments, threads)

    def fill(start: int, stop: int) -> None:
        _fill(*known, runs.pairs[start:stop], sources[start:stop], rows[start:stop])

    threading.in_shares(fill, len(rows), _SHARE, threads)
    return rows


@helper
def _clip_coordinates(points: F64x2, codes: U8, point: int) -> Simd:
    place = load(points, 4 * point, 4)
    if point < len(codes) and codes[point] & RAW:
        return place
    return pack(place[0], place[1], place[2], 1.0) / place[3]


@helper
def _dot(a: Simd, b: Simd) -> float:
    return float(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3])


@kernel
def _fill(
    points: F64x2, codes: U8, ends: I32x2, tints: F64x2, pairs: I32x2, sources: I32, rows: F64x2Out
) -> None:
    """Span k is a piece of the segment `sources[k]`, which has these `ends` and `tints`."""
    for span in range(len(pairs)):
        source = sources[span]
        store(rows, 4 * span, pack(tints[source, 0], tints[source, 1], 0.0, 1.0))
        if pairs[span, 0] != ends[source, 0] or pairs[span, 1] != ends[source, 1]:
            # Clip coordinates are linear along a line in space.
            start = _clip_coordinates(points, codes, int(ends[source, 0]))
            way = _clip_coordinates(points, codes, int(ends[source, 1])) - start
            for end in range(2):
                offset = _clip_coordinates(points, codes, int(pairs[span, end])) - start
                share = _dot(offset, way) / max(_dot(way, way), 1e-300)
                rows[span, 2 + end] = min(max(share, 0.0), 1.0)


def _at_ends(scene: Scene, segments: Segments, threads: int) -> F64x2:
    packing, tinting = scene.packing, scene.packing.tinting
    assert tinting is not None, "only a scene with values has tints"
    objects = segments.objects if len(packing.table) > 1 else np.zeros(1, np.int32)
    shifts = np.where(tinting.firsts < 0, len(tinting.tints), tinting.firsts - packing.table[:, 1])
    # What has no value gets the last tint, which is NaN.
    ends = tinting.tints.take(segments.pairs + shifts[objects, None], mode="clip")
    if tinting.on_edges.any():
        chosen = np.flatnonzero(tinting.on_edges[segments.objects])
        edges = edges_of(own := segments.taken(chosen), packing)
        ends[chosen] = tinting.tints[
            np.where(edges < 0, -1, tinting.firsts[own.objects] + edges), None
        ]
    if segments.points:
        made = np.flatnonzero(np.maximum(*segments.pairs.T) >= packing.point_count)
        ends[made] = np.nan
        valued = (tinting.firsts >= 0) & ~tinting.on_edges
        made = made[valued[segments.objects[made]] & (segments.faces[made] >= 0)]
        if len(made):
            ends[made] = tints_on_faces(scene, tinting, segments.taken(made), threads)
    return ends
