"""From vertices and polygons as they were given to welded vertices and unique edges."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import call
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from rasterizer import threads
from rasterizer.jit.arrays import I32, U8, A, F64x2, F64x2Out, I32x2
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import store, vmax, vmin
from rasterizer.jit.vectors import triple
from rasterizer.mesh import welding

_STEP = 1 << 20  # Items for one call of a kernel, which Ctrl-C cannot stop.
_BLOCK = 1 << 15  # Indices that stay in the cache when numpy widens them to index with.


def steps(total: int, step: int = _STEP) -> Iterator[tuple[int, int]]:
    """Cut range(total) into (start, stop) pieces."""
    return ((start, min(start + step, total)) for start in range(0, total, step))


def connect(
    vertices: F64x2, indices: list[I32], face_starts: I32, *, all_used: bool = False
) -> tuple[F64x2, I32, list[I32], I32x2 | None]:
    """The distinct vertices in use, each old one's new number, the new indices, and the edges if
    they were found on the way. Feature lines and sections have no use for them.

    `indices` are the corners of the faces, the ends of the lines, and the points.
    """
    corners = indices[0]
    # In a triangle soup, such as an STL, each corner has its own vertex.
    soup = len(corners) == len(vertices) and not np.count_nonzero(corners[1:] <= corners[:-1])
    weld = partial(welded, vertices, None if soup or all_used else indices)
    # Where polygons already share their vertices, welding seldom changes a number. So another
    # core looks for the edges meanwhile.
    if len(corners) > max(3 * len(vertices), _STEP // 8) and threads.count(None) > 1:
        search = partial(unique_edges, len(vertices), face_starts, *indices[:2])
        jobs: list[Callable[[], Any]] = [weld, search]
        (distinct, numbers), edges = threads.spread(call, jobs, 2)
    else:
        (distinct, numbers), edges = weld(), None
    if len(distinct) < len(vertices):
        edges, rest = None, [renumbered(array, numbers) for array in indices[1:]]
        indices = [numbers if soup else renumbered(corners, numbers), *rest]
    return distinct, numbers, indices, edges


def renumbered(indices: I32, numbers: A) -> A:
    """`numbers[indices]`, which is slower."""
    if len(indices) <= _BLOCK:
        return cast(A, numbers.take(indices))
    result: Any = np.empty(indices.shape, numbers.dtype)
    for start, stop in steps(len(indices), _BLOCK):
        result[start:stop] = numbers.take(indices[start:stop])
    return cast(A, result)


def in_use(indices: Sequence[I32], total: int) -> NDArray[np.bool_]:
    """Which of the numbers below `total` occur."""
    marks = np.zeros(total, np.bool_)
    for array in indices:
        for start, stop in steps(len(array), _BLOCK):
            marks[array[start:stop].astype(np.intp)] = True
    return marks


def welded(vertices: F64x2, indices: list[I32] | None = None) -> tuple[F64x2, I32]:
    """The distinct vertices that `indices` use (or all), in order, and each old one's number."""
    numbers = np.empty(len(vertices), np.int32)
    numbers[:] = 1 if indices is None else in_use(indices, len(vertices))
    pieces = (vertices[a:b].reshape(-1).view(np.uint8) for a, b in steps(len(vertices)))
    return _weld(pieces, False, numbers), numbers


def welded_facets(pieces: Iterable[bytes], count: int) -> tuple[F64x2, I32]:
    """The same for the corners of `count` facets of a binary STL, which come some at a time."""
    numbers = np.empty(3 * count, np.int32)
    numbers[:] = 1
    return _weld((np.frombuffer(piece, np.uint8) for piece in pieces), True, numbers), numbers


def _weld(pieces: Iterable[U8], in_facets: bool, numbers: I32) -> F64x2:
    table = np.zeros(1 << (len(numbers) * 3 // 2).bit_length(), np.int32)
    distinct, count, stop = np.empty((len(numbers), 3)), 0, 0
    for data in pieces:
        start, stop = stop, stop + 3 * len(data) // (welding.FACET_BYTES if in_facets else 72)
        count = welding.weld(data, in_facets, table, numbers[start:stop], distinct, count)
    return distinct if count == len(distinct) else distinct[:count].copy()


def unique_edges(vertex_count: int, face_starts: I32, corners: I32, lines: I32) -> I32x2:
    """Each side and line once, as (lower, higher) and in order of the lower vertex."""
    # A line is a polygon with two corners.
    polygons = [(corners, face_starts)]
    if len(lines):
        polygons.append((lines, np.arange(0, lines.size + 1, 2, dtype=np.int32)))
    ends = np.zeros(vertex_count + 2, np.int32)

    def sort(cursors: I32, highs: I32) -> None:
        for indices, starts in polygons:
            for start, stop in steps(len(starts) - 1):
                welding.sort_sides(indices, starts[start : stop + 1], cursors, highs)

    sort(ends[2:], np.empty(0, np.int32))
    np.add.accumulate(ends, dtype=np.int32, out=ends)
    highs = np.empty(ends[-1], np.int32)
    sort(ends[1:], highs)  # Moves each cursor from the start of its vertex's sides to their end.
    edges, count = np.empty((len(highs), 2), np.int32), 0
    seen = np.zeros(vertex_count, np.int32)
    for start, stop in steps(vertex_count):
        count = welding.distinct_sides(ends, highs, start, stop, seen, edges, count)
    edges.resize((count, 2), refcheck=False)
    return edges


def starts_of(sizes: NDArray[np.int32 | np.bool_]) -> I32:
    """Where each of a row of polygons starts, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int32)
    np.add.accumulate(sizes, dtype=np.int32, out=starts[1:])
    return starts


def ranges(starts: I32, sizes: I32) -> I32:
    """The numbers from each start on, as many as its size, joined into one array."""
    places = starts_of(sizes)
    shifts: I32 = starts - places[:-1]
    return shifts.repeat(sizes) + np.arange(places[-1], dtype=np.int32)


def bounds_of(vertices: F64x2) -> F64x2:
    """The lowest and the highest corner of the box round some vertices, or NaN along an axis on
    which any is not finite."""
    if not len(vertices):
        return np.zeros((2, 3))
    bounds = np.empty((2, 3))
    _bound(vertices, bounds)
    return bounds


@kernel
def _bound(vertices: F64x2, bounds: F64x2Out) -> None:
    low = high = triple(vertices, 0)
    spoilt = low - low  # Zero, until a coordinate is not finite.
    for i in range(len(vertices)):
        vertex = triple(vertices, i)
        low, high, spoilt = vmin(vertex, low), vmax(vertex, high), spoilt + (vertex - vertex)
    store(bounds, 0, low + spoilt)
    store(bounds, 3, high + spoilt)
