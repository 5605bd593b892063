"""Cutting edges into visible and hidden spans, once it is known which stretches are hidden."""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I64, U8, F64x2, F64x2Out, I32Out, I32x2, I32x2Out, I64Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import load, store
from rasterizer.visibility.occlusion import Tolerance, corners_of, tolerances
from rasterizer.visibility.tiles import ALL_HIDDEN, PART_HIDDEN


class Output(NamedTuple):
    pairs: I32x2Out
    starts: I64Out
    origins: I32Out  # The pair that each piece is cut from.


@helper
def _add(runs: Output, count: int, i: int, j: int, origin: int) -> int:
    runs.origins[count] = origin
    runs.pairs[count, 0], runs.pairs[count, 1] = i, j
    return count + 1


@kernel
def split_edges(
    points: F64x2Out,
    used: int,
    pairs: I32x2,
    starts: I64,
    tolerance: Tolerance,
    marks: U8,
    cuts: F64x2,
    seen: Output,
    unseen: Output,
) -> int:
    """Deal each run of pairs out to `seen` and `unseen`. Returns the points in use.

    An edge with rows in `cuts`, which is sorted, is split by them; the others go by their marks.
    There must be room for two points and one more pair of each kind for every cut.
    """
    shown = hidden = cut = 0
    for run in range(len(starts) - 1):
        edge = starts[run]
        while edge < starts[run + 1]:
            plain = min(starts[run + 1], int(cuts[cut, 0]) if cut < len(cuts) else len(pairs))
            for whole in range(edge, plain):
                pair = load(pairs, 2 * whole, 2)
                store(seen.pairs, 2 * shown, pair)
                store(unseen.pairs, 2 * hidden, pair)
                seen.origins[np.uint64(shown)] = unseen.origins[np.uint64(hidden)] = whole
                behind = int(marks[4 * whole + ALL_HIDDEN] | marks[4 * whole + PART_HIDDEN])
                shown, hidden = shown + 1 - behind, hidden + behind
            if plain == starts[run + 1]:
                break
            a, b, _ = corners_of(points, pairs, plain)
            gap = tolerances(a, b, tolerance)[1]
            tip, end, reached = int(pairs[plain, 0]), int(pairs[plain, 1]), 0.0
            while cut < len(cuts) and cuts[cut, 0] == plain:
                start, stop = cuts[cut, 1], cuts[cut, 2]
                while cut < len(cuts) and cuts[cut, 0] == plain and cuts[cut, 1] <= stop + gap:
                    stop = max(stop, cuts[cut, 2])
                    cut += 1
                if stop - start < gap:
                    continue
                if start > gap:
                    store(points, 4 * used, a + (b - a) * start)
                    shown = _add(seen, shown, tip, used, plain)
                    tip, used = used, used + 1
                reached = stop if stop < 1 - gap else 1.0
                store(points, 4 * used, a + (b - a) * reached)
                hidden = _add(unseen, hidden, tip, used if reached < 1 else end, plain)
                tip, used = used, used + 1
            if reached < 1:
                shown = _add(seen, shown, tip, end, plain)
            edge = plain + 1
        seen.starts[run + 1], unseen.starts[run + 1] = shown, hidden
    return used
