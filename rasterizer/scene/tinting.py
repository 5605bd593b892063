"""The values of a scene's objects, packed into one array."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import F64, I64
from rasterizer.scene.object import Object
from rasterizer.scene.values import DIRECT, table_of, tints


class Tinting(NamedTuple):
    """The object in row r has `tints` from `firsts[r]` on, unless that is -1. The last is NaN.

    There is one for each row of its mesh's `vertices`, or if it is `on_edges`, of its `edges`.
    They are colours if it is `direct`.
    """

    tints: F64
    firsts: I64
    on_edges: NDArray[np.bool_]
    direct: NDArray[np.bool_]


def map_of(item: Object, color_by: str | None) -> bytes | None:
    """The table of the colour map that an object's lines are drawn by, if they are."""
    if (values := item.edge_values if item.values is None else item.values) is not None:
        return DIRECT if values.colors else table_of(item.cmap)
    return DIRECT if color_by == "vertex" and item.mesh.colors is not None else None


def tinting_of(items: Sequence[Object | None]) -> Tinting:
    """For the objects of a packing's rows, with None for those that have no map."""
    parts, total, rows = [], 0, np.zeros((len(items), 3), np.int64)
    known: dict[Any, tuple[int, bool, bool]] = {}
    for row, item in enumerate(items):
        if item is None:
            rows[row, 0] = -1
            continue
        if (key := (item.mesh, item.values, item.edge_values, item.value_range)) not in known:
            on_edges = item.edge_values is not None
            values = item.edge_values if on_edges else item.values
            array = np.asarray(item.mesh.colors if values is None else values)
            extent = item.value_range or (values.extent if array.ndim == 1 else (0.0, 1.0))
            if not on_edges and len(array) != len(item.mesh.vertices):
                array = array.take(item.mesh.given_from_vertex, axis=0)
            parts.append(tints(array, extent))
            known[key], total = (total, on_edges, array.ndim == 2), total + len(array)
        rows[row] = known[key]
    firsts, by_edge, direct = rows.T.copy()
    return Tinting(np.concatenate([*parts, [np.nan]]), firsts, by_edge > 0, direct > 0)
