"""The depth cue: how much of its ink each piece of line keeps."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rasterizer import transform as tf
from rasterizer.camera.projection import Projection
from rasterizer.drawing import depth_levels
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import U8, F64x2, joined


class DepthRange(NamedTuple):
    """Between which depths lines fade. Depth is w, or reversed-Z under a `parallel` lens."""

    parallel: bool
    front: float
    back: float


def depth_range(projection: Projection, box: F64x2, given: Sequence[float] | None) -> DepthRange:
    """The `given` distances along the view, or the front and back of the sphere round a box, which
    no turn changes. An eye inside the sphere is its front.
    """
    parallel = projection.eye[3] == 0
    *row, constant = projection.clip_from_offset[2 if parallel else 3]
    way, (low, high) = (row[0], row[1], row[2]), box.tolist()
    if given is not None:
        near, far = (tf.dot(way, projection.ahead) * distance + constant for distance in given)
        return DepthRange(parallel, near, far if far != near else near + 1e-300)
    diagonal = tf.subtract(high, low)
    middle = tf.dot(way, tf.add(tf.subtract(low, projection.origin), diagonal, 0.5)) + constant
    radius = max(tf.length(way) * tf.length(diagonal) / 2, 1e-12 * abs(middle), 1e-300)
    if parallel:
        return DepthRange(True, middle + radius, middle - radius)
    return DepthRange(False, max(middle - radius, 0.0), max(middle + radius, 1e-300))


def faded(spans: Spans, depths: DepthRange, cue: float) -> tuple[Spans, U8]:
    """The spans cut where their shade changes, and each piece's shade out of 255."""
    count, room, starts = len(spans.pairs), len(spans.pairs) + 4096, np.zeros_like(spans.starts)
    while True:
        cuts, pieces = np.empty((room, 4)), np.empty((count + room, 2), np.int32)
        levels = np.empty(count + room, np.uint8)
        room = depth_levels.split_levels(*spans[:3], *depths, cuts, pieces, levels, starts)
        if room <= len(cuts):
            points, count = joined([spans.points, cuts[:room]]), count + room
            return Spans(points, pieces[:count], starts, spans.pens), shades_for(cue).take(
                levels[:count]
            )


@lru_cache(maxsize=8)
def shades_for(cue: float) -> U8:
    return (255.5 - 255 * cue * np.arange(depth_levels.LEVELS) / (depth_levels.LEVELS - 1)).astype(
        np.uint8
    )
