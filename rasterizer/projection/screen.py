"""A scene's vertices as points on the screen, and clipping by their codes."""

import numpy as np

from rasterizer import threads as threading
from rasterizer.camera.projection import Projection
from rasterizer.jit.arrays import I64, F64x2, I32x2
from rasterizer.jit.recycling import Recycler
from rasterizer.projection import clipping, transforming
from rasterizer.scene.scene import Scene

# Below this many points, waking another thread costs more than it saves.
_SHARED = 100_000
_points = Recycler(np.float64)


class Screen:
    """`points[:used]` are in use; the rest is room for the points that cutting makes.

    Lines are kept out to `margin` pixels beyond the projection's window.
    """

    def __init__(self, scene: Scene, projection: Projection, margin: float, threads: int) -> None:
        packing, (left, top, right, bottom) = scene.packing, projection.window
        self.camera = np.array(
            [
                *zip(*projection.clip_from_offset, strict=True),
                (*projection.origin, 0.0),
                (left - margin, top - margin, 0.0, 0.0),
                (right + margin, bottom + margin, 1.0, np.inf),
            ]
        )
        self.used = count = packing.point_count
        self.points: F64x2 = _points.take(4 * (count + count // 4 + 1024)).reshape(-1, 4)
        self.codes = np.empty(count, np.uint8)

        def project(share: tuple[int, int]) -> tuple[int, list[float]]:
            extent = np.empty(8)
            objects = packing.vertices, packing.table, scene.poses
            code = transforming.project(
                *objects, self.camera, *share, self.points, self.codes, extent
            )
            return code, extent.tolist()

        shares = threading.shares(count, threads if count > _SHARED else 1)
        (self.code, self.extent), *others = threading.spread(project, shares, threads)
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
        points = np.empty((total + 1024, 4))
        points[: self.used] = self.points[: self.used]
        self.points = points
        return False

    def clipped_edges(self, pairs: I32x2, starts: I64) -> tuple[I32x2, I64]:
        """The parts of runs of edges that are in the picture."""
        if not self.code:
            return pairs, starts
        kept, kept_starts = np.empty_like(pairs), np.zeros_like(starts)
        while True:
            known = self.points, self.used, self.codes, self.camera
            if self.make_room(
                used := clipping.clip_edges(*known, pairs, starts, kept, kept_starts)
            ):
                self.used = used
                return kept[: kept_starts[-1]], kept_starts

    def clipped_triangles(self, triangles: I32x2) -> I32x2:
        """Triangles that cover the same part of the picture, with no corner left undivided."""
        if not self.code:
            return triangles
        count, corners = len(triangles) + 64, np.empty((32, 4))
        while True:
            kept = np.empty((count, 3), np.int32)
            known = self.points, self.used, self.codes
            used, count = clipping.clip_triangles(*known, triangles, kept, corners)
            if self.make_room(used) and count <= len(kept):
                self.used = used
                return kept[:count]
