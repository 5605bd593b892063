"""Merging equal vertices, and finding each edge once. Both take time linear in the mesh."""

import numpy as np

from rasterizer.jit.arrays import I32, U8, F64x2Out, I32Out, I32x2Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, cast, load, prefetch, reinterpret, shuffled, store

# A facet of a binary STL is 50 bytes: a normal and three corners in float32, and two spare.
FACET_BYTES = 50
_MIX = 0x2545F4914F6CDD1D  # Odd, with its bits well spread.
_BATCH = 256


@helper
def _vertex(data: U8, i: int, in_facets: bool) -> Simd:
    """Adding zero turns -0.0 into 0.0."""
    if in_facets:
        singles = reinterpret(load(data, 8 + 12 * i + 14 * int(np.uint32(i) // 3), 16), np.float32)
        return cast(shuffled(singles, 1, 2, 3), np.float64) + 0.0
    return reinterpret(load(data, 24 * i, 24), np.float64) + 0.0


@kernel
def weld(
    data: U8, in_facets: bool, table: I32Out, numbers: I32Out, welded: F64x2Out, count: int
) -> int:
    """Add the new ones among some vertices to the `count` in `welded`; return the new count.

    `data` is rows of three float64, or facets. `numbers` is 0 for a vertex to leave out, and gets
    each other's place in `welded`. `table` is an open hash table, a power of two long. An entry is
    a place + 1 in its low bits and more of the hash above them, which settles most comparisons.
    """
    mask = len(table) - 1
    for first in range(0, len(numbers), _BATCH):
        last = min(first + _BATCH, len(numbers))
        # Asking for a batch's slots ahead overlaps the cache misses.
        for i in range(first, last):
            parts = reinterpret(_vertex(data, i, in_facets), np.int64)
            key = (parts[0] ^ parts[0] >> 32) * _MIX + (parts[1] ^ parts[1] >> 32)
            key = key * _MIX + (parts[2] ^ parts[2] >> 32)
            key = ((key ^ key >> 32) * _MIX >> 33) & 0x7FFFFFFF
            numbers[i] = key if numbers[i] else -1
            prefetch(table, key & mask)
        for i in range(first, last):
            if numbers[i] < 0:
                continue
            slot, tag, vertex = numbers[i] & mask, numbers[i] & ~mask, _vertex(data, i, in_facets)
            while True:
                place = (table[slot] ^ tag) - 1
                if table[slot] == 0:
                    place = count
                    count += 1
                    table[slot] = tag | count
                    store(welded, 3 * place, vertex)
                    break
                if place < mask:  # By their bits NaNs too are alike, or they would pile up.
                    known = reinterpret(load(welded, 3 * place, 3), np.int64)
                    unlike = known ^ reinterpret(vertex, np.int64)
                    if unlike[0] | unlike[1] | unlike[2] == 0:
                        break
                slot = (slot + 1) & mask
            numbers[i] = place
    return count


@kernel
def sort_sides(corners: I32, starts: I32, cursors: I32Out, highs: I32Out) -> None:
    """File the higher vertex of each side of each polygon under its lower vertex.

    This is both passes of a counting sort: with an empty `highs` it only counts.
    """
    filing = len(highs) > 0
    for face in range(len(starts) - 1):
        stop = starts[face + 1]
        a = np.uint32(corners[stop - 1])
        for corner in range(starts[face], stop):
            b = np.uint32(corners[np.uint32(corner)])
            low = a if a < b else b
            if filing:
                highs[np.uint32(cursors[low])] = b if a < b else a
            cursors[low] += 1
            a = b


@kernel
def distinct_sides(
    ends: I32, highs: I32, start: int, stop: int, seen: I32Out, edges: I32x2Out, count: int
) -> int:
    """Add the edges filed under these vertices to the `count` in `edges`; return the new count.

    `seen` holds, for each vertex, 1 + the last lower vertex that it was joined to.
    """
    for low in range(start, stop):
        seen[low] = low + 1  # No edge joins a vertex to itself.
        for side in range(ends[low], ends[low + 1]):
            high = np.uint32(highs[np.uint32(side)])
            # Always writing, and only sometimes keeping, spares a branch that cannot be predicted.
            edges[np.uint32(count), 0] = low
            edges[np.uint32(count), 1] = high
            count += int(seen[high] != low + 1)
            seen[high] = low + 1
    return count
