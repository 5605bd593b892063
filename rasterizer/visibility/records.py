"""What every method of finding hidden stretches is given, and what it gives back.

A point is (x, y, z, 1/w): pixels, then reversed-Z depth, which is greater nearer the eye.
A stretch is a part of an edge, from `start` to `stop`, as shares of its length on the screen.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, U8, F32Out, F64x2, F64x2Out, I32Out, I32x2, U8Out
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import pack, store
from rasterizer.visibility.tolerances import Tolerance

# Each edge has a byte for each of these flags. Threads may set the same one at once, but only to 1.
PART_SEEN, PART_HIDDEN, ALL_HIDDEN, SAMPLED = range(4)

# Points and the pairs of them. Each batch takes the place of the last.
Batches = Iterator[tuple[F64x2, I32x2]]


class Geometry(NamedTuple):
    points: F64x2
    triangles: I32x2
    edges: I32x2
    loose: U8  # 1 for each edge that may not lie on a triangle. Empty if they all do.
    tolerance: Tolerance


class Region(NamedTuple):
    """A box on the screen, and the numbers of the triangles and edges that may reach into it."""

    box: tuple[float, float, float, float]  # left, top, right, bottom
    triangles: I32
    edges: I32


Fronts = Callable[[int], Region]  # Finds all but back faces and their edges, on so many threads.
Culled = Callable[[], Fronts | None]  # None, unless those are many.


class Cuts(NamedTuple):
    """Hidden stretches, which may overlap, and the flags that all of a frame's cuts share.

    An edge's stretches count if it is PART_SEEN and not ALL_HIDDEN. Without any that count, it is
    hidden whole if it is PART_HIDDEN or ALL_HIDDEN.

    In a crowd a stretch has many windows, through which its edge is seen, and is still one cut.
    Its stop is then -1 - k, and `windows[k]` says how many numbers follow there: the start and the
    stop of each window, and last the stretch's own stop.
    """

    edges: I32Out
    stretches: F64x2Out
    flags: U8Out
    windows: F32Out = np.empty(0, np.float32)


@helper
def windows_of(cuts: Cuts, cut: int) -> tuple[int, int]:
    """Where a cut's numbers begin in `windows`, with their count, and how many they are in all."""
    at = int(-1 - cuts.stretches[cut, 1])
    return (at, int(cuts.windows[at]) + 1) if cuts.stretches[cut, 1] < 0 else (0, 0)


@helper
def stop_of(cuts: Cuts, cut: int) -> float:
    at, size = windows_of(cuts, cut)
    return np.float64(cuts.windows[at + size - 1]) if size else cuts.stretches[cut, 1]


@helper
def flag(flags: U8Out, edge: int, which: int) -> None:
    flags[np.uint64(4 * edge + which)] = 1


@helper
def is_partly_seen(flags: U8Out, edge: int) -> bool:
    """Only then do an edge's stretches count."""
    return bool(flags[4 * edge + PART_SEEN] > flags[4 * edge + ALL_HIDDEN])


@helper
def add_cut(cuts: Cuts, count: int, edge: int, start: float, stop: float) -> int:
    """Write a cut if there is room, and count it anyway."""
    flag(cuts.flags, edge, PART_HIDDEN)
    if count < len(cuts.edges):
        cuts.edges[count] = edge
        store(cuts.stretches, 2 * count, pack(start, stop))
    return count + 1


def collected(find: Callable[[Cuts], int], flags: U8Out, guess: int) -> Cuts:
    """The cuts that a kernel finds, with a second try if they did not fit."""
    room = guess + 256
    while True:
        cuts = Cuts(np.empty(room, np.int32), np.empty((room, 2)), flags)
        if (room := find(cuts)) <= len(cuts.edges):
            cuts.edges.resize(room, refcheck=False)  # In place, which frees the rest.
            cuts.stretches.resize((room, 2), refcheck=False)
            return cuts
