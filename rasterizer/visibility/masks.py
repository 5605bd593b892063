"""Coverage masks, as in an A-buffer, but along the pieces of edges within one cell.

Occluders clear a piece's bits, a packet at a time and front to back, until none is left or the rest
are behind it. Small occluders thus add up, and a hidden piece meets only the front of a crowd.
Each step is done for many pieces before the next, so that no piece decides a branch.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I64, U8, F32Out, I32Out, I64Out, aligned, frozen
from rasterizer.jit.compaction import SET_BITS, add_set_bits
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, cast, load, ramp, reinterpret, select, store, vmax, vmin
from rasterizer.visibility.packets import (
    CONSTANT,
    PER_X,
    PER_Y,
    PLANE,
    SLOPE,
    WIDTH,
    Occluders,
    load_packet,
)
from rasterizer.visibility.pieces import RECORD, SAMPLES, WORDS, Pieces
from rasterizer.visibility.soa import LANES

_PLANE = 4  # The function after the four sides.
_FROM = WORDS * (SAMPLES + 1)  # Where the second half of the table of masks begins.
_EVERY_FOURTH = 0x2222222222222222
_BATCH = 32  # Pieces, whose stretches stay in the first cache.


def _masks() -> I64:
    """Row k of the first half has the samples before k, and of the second half those from k on."""
    before = np.tri(SAMPLES + 1, k=-1, dtype=np.bool_)
    rows = np.packbits(np.vstack([before, ~before & before[-1]]), bitorder="little")
    masks = aligned(len(rows) // 8, np.int64)
    masks[:] = rows.view("<i8")
    return frozen(masks)


_MASKS = _masks()


class Lists(NamedTuple):
    groups: I32Out  # The first of each eight pieces of which a packet may change some,
    behind: I32Out  # those of them that are behind all of it,
    among: I32Out  # and the others.
    roots: F32Out  # For each piece of a batch, where it enters and leaves each occluder's shadow,
    stretches: I32Out  # and the same as rows of `masks`.
    hits: I32Out  # The places there of those that hold a sample.
    left: I64Out  # For each piece of a batch, what the packet leaves of it.
    masks: I64
    table: U8

    @staticmethod
    def empty(pieces: Pieces) -> "Lists":
        groups, behind, among = np.empty((3, len(pieces.nears)), np.int32)
        roots = aligned(2 * WIDTH * _BATCH, np.float32)
        hits = np.empty(WIDTH * (_BATCH + 1), np.int32)
        left = aligned(WORDS * _BATCH, np.int64)
        return Lists(
            groups, behind, among, roots, roots.view(np.int32), hits, left, _MASKS, SET_BITS
        )


@helper
def _is_seen(mask: Simd) -> int:
    """1 or 0, by every fourth sample, so that a pinhole does not keep a piece alive."""
    return int(bits(mask & _EVERY_FOURTH > 0) != 0)


@helper
def _clip(
    packet: F32Out, function: int, pieces: Pieces, piece: int, enter: Simd, leave: Simd
) -> tuple[Simd, Simd]:
    """Cyrus-Beck, for one function of a packet's occluders, in steps along a piece."""
    own, at = pieces.records, RECORD * piece
    rows = (PER_X + function, PER_Y + function, CONSTANT + function)
    x, y, constant = (PLANE, PLANE + 1, PLANE + 2) if function == _PLANE else rows
    per_x, per_y = load(packet, x * WIDTH, WIDTH), load(packet, y * WIDTH, WIDTH)
    short = load(packet, constant * WIDTH, WIDTH)
    short = short - per_x * own[at] - per_y * own[at + 1]
    rate = per_x * own[at + 4] + per_y * own[at + 5]
    if function == _PLANE:
        short, rate = short + own[at + 2], rate - own[at + 6]
    # A lane of all ones is a NaN, which has no say. Nor has that of a piece along a side.
    root, falling = reinterpret(short / rate, np.int32), reinterpret(rate, np.int32) >> 31
    enter = vmax(reinterpret(root | falling, np.float32), enter)
    leave = vmin(reinterpret(root | ~falling, np.float32), leave)
    if function == _PLANE:
        tie = load(packet, SLOPE * WIDTH, WIDTH) * own[at + 7] + own[at + 3]
        leave = select(rate * select(falling < 0, enter, leave) - short > tie, leave, 0.0)
    return enter, leave


@helper
def _clip_batch(
    packet: F32Out,
    pieces: Pieces,
    listed: I32Out,
    first: int,
    count: int,
    sides: int,
    planes: bool,
    lists: Lists,
) -> None:
    for place in range(count):
        piece, at = int(np.uint32(listed[first + place])), 2 * WIDTH * place
        enter = cast(ramp(WIDTH) & 0, np.float32)
        enter, leave = _clip(packet, 0, pieces, piece, enter, enter + float(SAMPLES))
        enter, leave = _clip(packet, 1, pieces, piece, enter, leave)
        if sides > 2:
            enter, leave = _clip(packet, 2, pieces, piece, enter, leave)
        if sides > 3:
            enter, leave = _clip(packet, 3, pieces, piece, enter, leave)
        if planes:
            enter, leave = _clip(packet, _PLANE, pieces, piece, enter, leave)
        store(lists.roots, at, enter)
        store(lists.roots, at + WIDTH, leave)


@routine
def _hide(
    packet: F32Out,
    pieces: Pieces,
    listed: I32Out,
    total: int,
    sides: int,
    planes: bool,
    lists: Lists,
) -> None:
    """Clear what a packet hides of some pieces."""
    stretches, ones = lists.stretches, load(lists.masks, WORDS * SAMPLES, WORDS)
    for first in range(0, total, _BATCH):
        count, hits = min(total - first, _BATCH), 0
        if planes:
            _clip_batch(packet, pieces, listed, first, count, sides, True, lists)
        else:
            _clip_batch(packet, pieces, listed, first, count, sides, False, lists)
        for place in range(count):
            store(lists.left, WORDS * place, ones)
            at = 2 * WIDTH * place
            firsts = cast(vmin(load(lists.roots, at, WIDTH), float(SAMPLES)), np.int32)
            ends = cast(vmax(load(lists.roots, at + WIDTH, WIDTH), 0.0), np.int32)
            store(stretches, at, firsts * WORDS)
            store(stretches, at + WIDTH, ends * WORDS)
            some = bits(firsts < ends)
            hits = add_set_bits(lists.hits, hits, some & 255, at, lists.table)
            hits = add_set_bits(lists.hits, hits, some >> LANES, at + LANES, lists.table)
        left, last = ones, -1
        for hit in range(hits):
            at = int(np.uint32(lists.hits[hit]))
            before, after = int(np.uint32(stretches[at])), int(np.uint32(stretches[at + WIDTH]))
            seen = load(lists.masks, before, WORDS) | load(lists.masks, _FROM + after, WORDS)
            # A new piece starts from all ones. Its mask is not read back, which would be slow.
            place = at // (2 * WIDTH)
            fresh = load(lists.masks, WORDS * SAMPLES * int(place != last), WORDS)
            left, last = (left | fresh) & seen, place
            store(lists.left, WORDS * place, left)
        for place in range(count):
            piece = int(np.uint32(listed[first + place]))
            mask = load(pieces.masks, WORDS * piece, WORDS) & load(lists.left, WORDS * place, WORDS)
            store(pieces.masks, WORDS * piece, mask)
            pieces.showing[piece] = _is_seen(mask)


@routine
def settle(
    occluders: Occluders,
    count: int,
    cell: tuple[int, int],
    pieces: Pieces,
    span: tuple[int, int],
    floor: float,
    lists: Lists,
) -> float:
    """Find the masks of a span of pieces, given `count` occluders in the cell and a depth behind
    which all of it is hidden. Returns a depth behind all the occluders that had to be tried."""
    whole, deepest, groups = load(lists.masks, WORDS * SAMPLES, WORDS), np.inf, 0
    for at in range(span[0], span[1], LANES):
        above = (load(pieces.nears, at, LANES) > floor) & (ramp(LANES) + at < span[1])
        store(pieces.showing, at, select(above, ramp(LANES) * 0 + 1, 0))
        for lane in range(LANES):
            store(pieces.masks, WORDS * (at + lane), whole)
        lists.groups[groups], groups = at, groups + 1
    for first in range(0, count, WIDTH):
        front, back, sides = load_packet(occluders, first, cell)
        if not sides:
            continue
        kept = behind = among = 0
        for group in range(groups):
            at = int(np.uint32(lists.groups[group]))
            showing, fars = load(pieces.showing, at, LANES), load(pieces.fars, at, LANES)
            going = bits((showing > 0) & (fars <= front))
            clear = bits(load(pieces.nears, at, LANES) < back)
            behind = add_set_bits(lists.behind, behind, going & clear, at, lists.table)
            among = add_set_bits(lists.among, among, going & ~clear, at, lists.table)
            lists.groups[kept], kept = at, kept + int(going != 0)
        groups = kept
        if not groups:
            break
        _hide(occluders.packet, pieces, lists.behind, behind, sides, False, lists)
        _hide(occluders.packet, pieces, lists.among, among, sides, True, lists)
        deepest = min(deepest, back)
    return deepest
