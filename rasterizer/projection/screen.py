"""A scene's vertices as points on the screen, and clipping by their codes."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.camera.projection import Projection
from rasterizer.jit.arrays import I32, I64, F64x2, I32x2, joined
from rasterizer.jit.recycling import Recycler
from rasterizer.projection import clipping, transforming
from rasterizer.projection.transforming import FAR, RAW
from rasterizer.scene.placing import Points
from rasterizer.scene.scene import Scene

_PER_THREAD = 16_000  # Points, which take about as long as waking a thread and waiting for it.
_points, _more_points = Recycler(np.float64), Recycler(np.float64)


class Runs(NamedTuple):
    """Pairs of point numbers. Run r is those from `starts[r]` up to `starts[r + 1]`.

    Pair k is a piece of the segment `sources[k]`. With no sources, it is all of segment k.
    """

    pairs: I32x2
    starts: I64
    sources: I32 | None = None

    def refined(self, pairs: I32x2, starts: I64, origins: I32) -> "Runs":
        """Pieces of these runs, given with room to spare and with the pair that each is from."""
        origins = origins[: starts[-1]]
        sources = origins if self.sources is None else self.sources.take(origins)
        return Runs(pairs[: starts[-1]], starts, sources)

    def exchanged(self, others: "Runs", which: Sequence[bool]) -> "Runs":
        """These runs, with the others' in some places."""
        pairs, sources = [], []
        for run, exchange in enumerate(which):
            every, starts, numbers = others if exchange else self
            start, stop = starts[run : run + 2]
            pairs.append(every[start:stop])
            sources.append(
                np.arange(start, stop, dtype="i4") if numbers is None else numbers[start:stop]
            )
        return Runs(joined(pairs), np.cumsum([0, *map(len, pairs)]), joined(sources))

    def emptied(self) -> "Runs":
        return Runs(self.pairs[:0], np.zeros(len(self.starts), np.int64))


class Screen:
    """`points[:used]` are in use; the rest is room for the points that cutting makes.

    The scene's vertices come first, then the points that curves have `made`.
    Lines are kept out to `margin` pixels beyond the projection's window.
    """

    def __init__(
        self,
        scene: Scene,
        made: Sequence[Points],
        projection: Projection,
        margin: float,
        threads: int,
    ) -> None:
        packing, (left, top, right, bottom) = scene.packing, projection.window
        self.distortion = projection.distortion
        # A flat list is half the work for numpy.
        self.camera = np.array(
            [
                *chain(*zip(*projection.clip_from_offset, strict=True)),
                *(*projection.origin, 0.0),
                *(left - margin, top - margin, 0.0, 0.0),
                *(right + margin, bottom + margin, 1.0, np.inf),
            ]
        ).reshape(7, 4)
        blocks = [(scene.posed, 0, packing.point_count)]
        blocks += [(block, block.table.item(0, 1), block.total) for block in made]
        self.used = count = sum([total for _, _, total in blocks])
        self.points: F64x2 = _points.take(4 * (count + count // 4 + 1024)).reshape(-1, 4)
        self.codes = np.empty(count, np.uint8)

        def project(job: tuple[Points, tuple[int, int]]) -> tuple[int, list[float]]:
            (block, share), extent = job, np.empty(8)
            code = transforming.project(
                *block, self.camera, *share, self.points, self.codes, extent
            )
            return code, extent.tolist()

        threads = threading.needed(count, _PER_THREAD, threads)
        jobs = [
            (block, (first + start, first + stop))
            for block, first, total in blocks
            for start, stop in threading.shares(
                total, threading.needed(total, _PER_THREAD, threads)
            )
        ]
        (self.code, self.extent), *others = threading.spread(project, jobs, threads)
        for code, extent in others:
            self.code |= code
            self.extent[:4] = map(min, self.extent[:4], extent[:4])
            self.extent[4:] = map(max, self.extent[4:], extent[4:])

    @property
    def box(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of a box that holds every clipped edge, with room."""
        (left, top), (right, bottom) = (self.extent[:2], self.extent[4:6])
        if self.code:
            (left, top), (right, bottom) = self.camera[5:, :2].tolist()
        room = 1e-3 * max(right - left, bottom - top, 1e-3)
        return left - room, top - room, right + room, bottom + room

    def make_room(self, total: int) -> bool:
        """See that `total` points fit, and say whether they did already."""
        if total <= len(self.points):
            return True
        points = _more_points.take_at_least(4 * (total + 1024)).reshape(-1, 4)
        points[: self.used] = self.points[: self.used]
        self.points = points
        return False

    def clipped_edges(self, runs: Runs) -> Runs:
        """The parts of the runs that are in the picture."""
        if not self.code:
            return runs
        pairs, starts, _ = runs
        kept = np.empty_like(pairs), np.zeros_like(starts), np.empty(len(pairs), np.int32)
        while True:
            known = self.points, self.used, self.codes, self.camera
            if self.make_room(used := clipping.clip_edges(*known, pairs, starts, *kept)):
                self.used = used
                return runs.refined(*kept)

    def clipped_triangles(self, triangles: I32x2) -> I32x2:
        """Triangles that cover the same part of the picture, with no corner left undivided."""
        return self._cut(triangles, RAW)[0] if self.code else triangles

    def triangles_in_depth(self, triangles: I32x2) -> tuple[I32x2, I32 | None]:
        """The same, cut at the far plane too; and which each is a piece of, if any was cut."""
        return self._cut(triangles, RAW | FAR) if self.code & (RAW | FAR) else (triangles, None)

    def _cut(self, triangles: I32x2, cutting: int) -> tuple[I32x2, I32]:
        count = len(triangles) + 64
        while True:
            kept, origins = np.empty((count, 3), np.int32), np.empty(count, np.int32)
            known = self.points, self.used, self.codes
            used, count = clipping.clip_triangles(*known, triangles, cutting, kept, origins)
            if self.make_room(used) and count <= len(kept):
                self.used = used
                return kept[:count], origins[:count]
