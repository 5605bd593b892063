"""Straight pieces of line in space, each of which knows where it came from."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import I32, U8, I32x2, joined
from rasterizer.scene.placing import Points


class Kind(IntEnum):
    """Why a line is drawn. In lower case, these are the names that users see."""

    EDGE = 0  # Any edge of a full wireframe.
    LOOSE = 1
    CREASE = 2
    TANGENT = 3
    INTERSECTION = 4
    CONTOUR = 5
    BORDER = 6
    SILHOUETTE = 7
    DOT = 8
    HATCH = 9  # Across the cap of a section.


class Segments(NamedTuple):
    """Segment k joins the points `pairs[k]`, on the object in row `objects[k]` of the packing.

    Without `points`, pairs are the scene's own point numbers. With them, a source has made points
    that are no vertices: they are numbered from the scene's `point_count` on, and `faces` holds
    the face that each such segment crosses. A dot is a segment from a point to itself.
    """

    pairs: I32x2
    objects: I32
    kinds: U8
    faces: I32
    points: tuple[Points, ...] = ()

    @staticmethod
    def of(pairs: I32x2, objects: I32 | int, kinds: U8 | Kind) -> "Segments":
        """Segments between vertices. One object or kind stands for all, and takes no memory."""
        count = len(pairs)
        return Segments(
            pairs, _each(objects, count, np.int32), _each(kinds, count, np.uint8), _each(-1, count)
        )

    def taken(self, chosen: NDArray[Any]) -> "Segments":
        """The segments at these indices."""
        pairs, objects, kinds, faces, points = self
        return Segments(
            pairs.take(chosen, axis=0), objects[chosen], kinds[chosen], faces[chosen], points
        )


def _each(values: Any, count: int, dtype: Any = np.int32) -> Any:
    if isinstance(values, np.ndarray):
        return values
    return np.ndarray(count, dtype, np.array(values, dtype).tobytes(), strides=(0,))


NO_SEGMENTS = Segments.of(np.empty((0, 2), np.int32), 0, Kind.EDGE)


def merged(parts: Sequence[Segments]) -> Segments:
    """The segments of all the parts in turn. Each part's own points go after the last part's."""
    parts = [part for part in parts if len(part.pairs)]
    if len(parts) < 2:
        return parts[0] if parts else NO_SEGMENTS
    pairs: list[I32x2] = []
    points: list[Points] = []
    total = 0
    for part in parts:
        shift = total if part.points else 0
        total += sum(block.total for block in part.points)
        pairs.append(part.pairs + np.int32(shift) if shift else part.pairs)
        points += [
            block._replace(table=np.add(block.table, (0, shift, 0))) for block in part.points
        ]
    objects, kinds, faces = map(np.concatenate, zip(*(part[1:4] for part in parts), strict=True))
    return Segments(joined(pairs), objects, kinds, faces, tuple(points))
