"""Following a drawing's spans back to the scene."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.camera.projection import Projection
from rasterizer.curves.segments import Kind, Segments
from rasterizer.curves.sources import edges_of, parts_of
from rasterizer.jit.arrays import I32, I64
from rasterizer.scene.scene import Scene

_NAMES = np.array([*(kind.name.lower() for kind in Kind), "label"])


class Sources(NamedTuple):
    """A row for each span. What belongs to no object, such as a label, has -1 and NaN.

    object: its place in `Scene.objects`.
    edge: its place in the mesh's `edges`, or -1 for a line that is no edge.
    kind: "edge" in a full wireframe, "loose", or the name of a kind of feature line.
    depth: (n, 2): how far along the view each of its ends is from the eye.
    """

    object: NDArray[np.int32]
    edge: NDArray[np.int32]
    kind: NDArray[np.str_]
    depth: NDArray[np.float64]


class Origin(NamedTuple):
    """One view's visible `spans` are pieces of the segments `numbers`, or of all in turn."""

    scene: Scene
    projection: Projection
    segments: Segments
    spans: int
    numbers: I32 | None


def sources_of(origins: Sequence[Origin], ends: NDArray[np.float64], spans: I64) -> Sources:
    """The sources of these spans, which count on through the origins and have these ends."""
    objects, edges, kinds = np.full((3, len(spans)), -1, np.int32)
    depths, first = np.full((len(spans), 2), np.nan), 0
    for scene, projection, segments, count, numbers in origins:
        rows = slice(*np.searchsorted(spans, [first, first + count]))
        own = spans[rows] - first
        chosen, packing = segments.taken(own if numbers is None else numbers[own]), scene.packing
        objects[rows] = packing.first_objects[chosen.objects] + parts_of(chosen, packing)
        edges[rows], kinds[rows] = edges_of(chosen, packing), chosen.kinds
        depths[rows] = projection.depths(ends[rows])
        first += count
    return Sources(objects, edges, _NAMES[kinds], depths)


def kinds_of(origins: Sequence[Origin], total: int) -> NDArray[np.str_]:
    """The kind of each of so many spans, which count on through the origins."""
    kinds = [
        o.segments.kinds if o.numbers is None else o.segments.kinds[o.numbers] for o in origins
    ]
    return np.asarray(_NAMES[np.concatenate([*kinds, np.full(total - sum(map(len, kinds)), -1)])])
