"""The filter's broad phase: pairing a block of edges with the triangles that may hide them.

Which triangle matters to which edge is as good as random to the branch predictor. So each step runs
over a whole list, and compacts it for the next by table. A pair is its edge's row in the block,
shifted, plus its triangle's place in the tile.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import U8, F32Out, I16Out, I32Out, U8Out, U32Out, aligned
from rasterizer.jit.compaction import SET_BITS, add_set_bits, add_word_bits
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, cast, load, ramp, select, shuffled, store, vmax
from rasterizer.visibility.filter_setup import ENDS, FUNCTIONS, KEYS, Setups
from rasterizer.visibility.occluders import CHUNK
from rasterizer.visibility.soa import LANES

BLOCK = 32
_MOST_BYTES = 40 * BLOCK  # Of masks that are not empty. With more, other methods are quicker.
ROOM = 8 * _MOST_BYTES + 4 * LANES


class Pairs(NamedTuple):
    bounds: I16Out  # Keys, as for a group of edges.
    masks: U32Out  # A bit for each pair whose keys match.
    mask_bytes: U8Out  # The same memory.
    table: U8
    places: I32Out  # What one step lists for the next.
    pairs: I32Out
    edges_at: I32Out  # For each pair: where its edge is in `spread`,
    functions_at: I32Out  # where its triangle's functions are,
    values: F32Out  # those at both ends of its edge,
    outside: U8Out  # a bit for each that is negative,
    depth_ties: F32Out  # and its triangle's tie.
    spread: F32Out  # For each edge, its x, y and z in the lanes that they multiply.

    @staticmethod
    def empty(triangles: int) -> "Pairs":
        masks = aligned(BLOCK * triangles // CHUNK, np.uint32)
        a, b, c, d = (aligned(ROOM, np.int32) for _ in range(4))
        values, spread = aligned(8 * ROOM, np.float32), aligned(3 * LANES * BLOCK, np.float32)
        others = aligned(ROOM, np.uint8), aligned(ROOM, np.float32)
        bounds = np.zeros(KEYS * LANES, np.int16)
        return Pairs(
            bounds, masks, masks.view(np.uint8), SET_BITS, a, b, c, d, values, *others, spread
        )


@helper
def _matching(keys: tuple[Simd, ...], wanted: I16Out, at: int) -> int:
    apart = (keys[0] > wanted[at]) | (keys[1] > wanted[at + LANES])
    apart = apart | (keys[2] > wanted[at + 2 * LANES]) | (keys[3] > wanted[at + 3 * LANES])
    return bits(apart | (keys[4] > wanted[at + 4 * LANES])) ^ 0xFFFFFFFF


@routine
def match_keys(
    setups: Setups, first: int, edges: int, triangles: int, shift: int, into: Pairs
) -> int:
    """List the pairs whose boxes and depths match. Returns their number, or -1 for too many."""
    keys, wanted, words = setups.triangle_keys, setups.edge_keys, (1 << shift) // CHUNK
    for at in range(0, BLOCK * words, LANES):
        store(into.masks, at, cast(ramp(LANES) & 0, np.uint32))
    for key in range(KEYS):  # The greatest of each, as if for one edge that bounds them all.
        most = load(wanted, KEYS * first + key * LANES, LANES)
        for group in range(first + LANES, first + edges, LANES):
            most = vmax(most, load(wanted, KEYS * group + key * LANES, LANES))
        most = vmax(most, shuffled(most, 4, 5, 6, 7, 0, 1, 2, 3))
        most = vmax(most, shuffled(most, 2, 3, 0, 1, 6, 7, 4, 5))
        into.bounds[key * LANES] = max(most[0], most[1])
    for chunk in range((triangles + CHUNK - 1) // CHUNK):
        at = KEYS * CHUNK * chunk
        left, top = load(keys, at, CHUNK), load(keys, at + CHUNK, CHUNK)
        right, bottom = load(keys, at + 2 * CHUNK, CHUNK), load(keys, at + 3 * CHUNK, CHUNK)
        own = left, top, right, bottom, load(keys, at + 4 * CHUNK, CHUNK)
        for row in range(edges if _matching(own, into.bounds, 0) else 0):
            at = KEYS * (first + row & -LANES) + (row & LANES - 1)
            into.masks[row * words + chunk] = _matching(own, wanted, at)
    filled = count = 0
    for at in range(0, 4 * edges * words, 32):
        some = bits(load(into.mask_bytes, at, 32) > 0)
        filled = add_word_bits(into.places, filled, some, at, into.table)
        if filled > _MOST_BYTES:
            return -1
    for place in into.places[:filled]:
        byte = int(into.mask_bytes[np.uint32(place)])
        count = add_set_bits(into.pairs, count, byte, 8 * place, into.table)
    return count


@helper
def _twice(functions: F32Out, at: int) -> Simd:
    return shuffled(load(functions, at, 4), 0, 1, 2, 3, 0, 1, 2, 3)


@routine
def keep_hits(setups: Setups, first: int, count: int, shift: int, into: Pairs) -> int:
    """Keep the pairs whose edge is neither wholly outside a side nor in front of the plane."""
    functions, spread, low = setups.functions, into.spread, (1 << shift) - 1
    for row in range(BLOCK):
        ends, at = load(setups.ends, ENDS * (first + row), ENDS), 3 * LANES * row
        store(spread, at, shuffled(ends, 0, 0, 0, 0, 4, 4, 4, 4))
        store(spread, at + LANES, shuffled(ends, 1, 1, 1, 1, 5, 5, 5, 5))
        depths = shuffled(ends, 2, 2, 2, 2, 6, 6, 6, 6)
        store(spread, at + 2 * LANES, select(ramp(LANES) & 3 > 2, depths, 0.0))
    for at in range(0, count, LANES):
        pairs = load(into.pairs, at, LANES)
        store(into.edges_at, at, (pairs >> shift) * (3 * LANES))
        store(into.functions_at, at, (pairs & low) * FUNCTIONS)
    for item in range(count):
        edge, at = int(into.edges_at[item]), int(into.functions_at[item])
        values = _twice(functions, at) * load(spread, edge, LANES)
        values = values + _twice(functions, at + 4) * load(spread, edge + LANES, LANES)
        values = values + (_twice(functions, at + 8) - load(spread, edge + 2 * LANES, LANES))
        store(into.values, 8 * item, values)
        into.outside[item] = bits(values < 0.0)
    hits = 0
    for at in range(0, count, 32):
        outside = load(into.outside, at, 32)
        kept = bits(outside & outside >> 4 < 1) & (1 << min(count - at, 32)) - 1
        hits = add_word_bits(into.places, hits, kept, at, into.table)
    for hit in range(hits):
        at = int(into.places[hit])
        into.pairs[hit] = pair = into.pairs[np.uint64(at)]
        into.depth_ties[hit] = setups.depth_ties[np.uint64(pair & low)]
        store(into.values, 8 * hit, load(into.values, 8 * at, 8))
    return hits
