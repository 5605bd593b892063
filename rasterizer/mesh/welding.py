"""Merging equal vertices, and finding each edge once. Both take time linear in the mesh."""

import numpy as np

from rasterizer.jit.arrays import I32, F64x2, F64x2Out, I32Out, I32x2Out, I64x2
from rasterizer.jit.decorators import kernel

_MIX = 0x2545F4914F6CDD1D  # Odd, with its bits well spread.
_BATCH = 256
_MAGNITUDE = (1 << 63) - 1


@kernel
def weld(
    vertices: F64x2,
    bits: I64x2,
    start: int,
    stop: int,
    table: I32Out,
    numbers: I32Out,
    welded: F64x2Out,
    count: int,
) -> tuple[int, int]:
    """Add the new ones among these vertices to the `count` in `welded`; return the new count first.

    `bits` is `vertices` seen as integers. `numbers` is 0 for a vertex to leave out, and gets each
    other's place in `welded`. `table` is an open hash table, a power of two long. An entry is a
    place + 1 in its low bits and more of the hash above them, which settles most comparisons.
    """
    mask = len(table) - 1
    fetched = 0
    for first in range(start, stop, _BATCH):
        last = first + _BATCH if first + _BATCH < stop else stop
        # Reading a batch's slots in a loop that waits on none of them overlaps the cache misses.
        for i in range(first, last):
            key = 0
            for axis in range(3):
                part = bits[i, axis]
                key = (key ^ (part if part & _MAGNITUDE else 0)) * _MIX
                key ^= key >> 32
            key = (key * _MIX >> 33) & 0x7FFFFFFF
            numbers[i] = key if numbers[i] else -1
            fetched |= table[key & mask]
        for i in range(first, last):
            if numbers[i] < 0:
                continue
            slot, tag = numbers[i] & mask, numbers[i] & ~mask
            x, y, z = vertices[i, 0], vertices[i, 1], vertices[i, 2]
            while True:
                place = (table[slot] ^ tag) - 1
                if table[slot] == 0:
                    place = count
                    count += 1
                    table[slot] = tag | count
                    # Adding zero turns -0.0 into 0.0.
                    welded[place, 0], welded[place, 1], welded[place, 2] = x + 0.0, y + 0.0, z + 0.0
                    break
                if place < mask and (
                    (welded[place, 0] == x) & (welded[place, 1] == y) & (welded[place, 2] == z)
                ):
                    break
                slot = (slot + 1) & mask
            numbers[i] = place
    return count, fetched  # Returning `fetched` keeps its loads from being optimised away.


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
