"""Coverage masks, as in an A-buffer, but along a piece of an edge within one cell.

The piece has a bit for each of `SAMPLES` points. Triangles clear bits, a packet at a time and front
to back, until none is left or the rest are behind the piece. Small occluders thus add up, and the
work for a piece stays bounded however deep the crowd is.
"""

import numpy as np

from rasterizer.jit.arrays import I64, F32Out, frozen
from rasterizer.jit.compaction import add_set_bits
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import (
    Simd,
    bits,
    cast,
    load,
    pack,
    ramp,
    select,
    shuffled,
    store,
    vmax,
    vmin,
)
from rasterizer.visibility.cells import (
    CONSTANT,
    PER_X,
    PER_Y,
    ROWS,
    SLOPE,
    WIDTH,
    Cells,
    Layout,
    depth_key,
)
from rasterizer.visibility.tolerances import MIN_RATE, SINGLE

WORDS, BITS = 4, 63  # A mask is four words. Their signs are not used.
SAMPLES, FULL = WORDS * BITS, (1 << BITS) - 1
_BEFORE = [
    (1 << min(max(k - BITS * word, 0), BITS)) - 1
    for k in range(SAMPLES + 1)
    for word in range(WORDS)
]
# Row k of the first half has the samples before k, and of the second half those from k on.
MASKS = frozen(np.array(_BEFORE + [FULL - word for word in _BEFORE], np.int64))

_SCAN_LINES = 24  # Across a cell, and as many down it.
_DEEP = 10  # Packets. A cell with fewer has too little behind any floor to pay for scanning.


@helper
def _clip(
    packets: F32Out, at: int, start: Simd, step: Simd, plane: bool, enter: Simd, leave: Simd
) -> tuple[Simd, Simd]:
    """Cyrus-Beck, for one function of a packet's triangles, in steps from `start`."""
    per_x = load(packets, at + PER_X * WIDTH, WIDTH)
    per_y = load(packets, at + PER_Y * WIDTH, WIDTH)
    short = load(packets, at + CONSTANT * WIDTH, WIDTH) - (per_x * start[0] + per_y * start[1])
    rate = per_x * step[0] + per_y * step[1] + MIN_RATE
    if plane:
        short, rate = short + start[2], rate - step[2]
    root, falling = short / rate, rate < 0.0
    enter = vmax(select(falling, 0.0, root), enter)
    leave = vmin(select(falling, root, np.inf), leave)
    if plane:  # Lane 3 of `start` and `step` holds the ties.
        tie = load(packets, at + (SLOPE - 3) * WIDTH, WIDTH) * step[3] + start[3]
        leave = select(rate * select(falling, enter, leave) - short > tie, leave, 0.0)
    return enter, leave


@helper
def _coarse_mask(enter: Simd, leave: Simd) -> int:
    """Every fourth sample that a packet's stretches hide. Those fit one word, and need no table."""
    before, after = cast(enter + 1 >> 2, np.int64), cast(leave + 1 >> 2, np.int64)
    hidden = (-1 << before) & (FULL >> BITS - after)
    hidden8 = shuffled(hidden, 0, 1, 2, 3, 4, 5, 6, 7) | shuffled(
        hidden, 8, 9, 10, 11, 12, 13, 14, 15
    )
    hidden4 = shuffled(hidden8, 0, 1, 2, 3) | shuffled(hidden8, 4, 5, 6, 7)
    hidden2 = shuffled(hidden4, 0, 1) | shuffled(hidden4, 2, 3)
    return int(hidden2[0] | hidden2[1])


@helper
def clip_piece(
    cells: Cells, layout: Layout, cell: int, p: Simd, q: Simd, ties: Simd
) -> tuple[int, float]:
    """List in `rows` what the triangles hide of the piece from p to q. Returns how many `hits`
    they are, or -1 once its coarse mask is full, and a depth behind all of those.

    It lies on a face that is within both `ties`: one of depth, and one in pixels times the slope.
    """
    near, far, back = max(p[2], q[2]), min(p[2], q[2]), np.inf
    bias, step = ties[0] + SINGLE * (near - layout.origin[2]), (q - p) * (1 / SAMPLES)
    # Sample k is k + 1 steps from here, so that roots need only be truncated.
    first = p - layout.origin - step * 0.5
    start = cast(pack(first[0], first[1], first[2], bias), np.float32)
    step, hidden, count = cast(pack(step[0], step[1], step[2], ties[1] / 2), np.float32), 0, 0
    packets, packet, key, row = cells.packets, cell, depth_key(layout, far), 0
    while cells.links[np.uint64(2 * packet + 1)] <= key:
        at, back = ROWS * WIDTH * packet, cells.backs[np.uint64(packet)]
        enter = cast(ramp(WIDTH) & 0, np.float32)
        enter, leave = _clip(packets, at, start, step, False, enter, enter + float(SAMPLES))
        enter, leave = _clip(packets, at + WIDTH, start, step, False, enter, leave)
        enter, leave = _clip(packets, at + 2 * WIDTH, start, step, False, enter, leave)
        if back <= near:
            enter, leave = _clip(packets, at + 3 * WIDTH, start, step, True, enter, leave)
        firsts, ends = cast(vmin(enter, float(SAMPLES)), np.int32), cast(vmax(leave, 0.0), np.int32)
        hidden |= _coarse_mask(firsts, ends)
        if hidden == FULL:
            return -1, back
        store(cells.rows, row, firsts * WORDS)
        store(cells.rows, row + WIDTH, (ends + (SAMPLES + 1)) * WORDS)
        touching = bits(firsts < ends)
        for half in 0, 8:
            count = add_set_bits(cells.hits, count, touching >> half & 255, row + half, cells.table)
        packet, row = int(cells.links[np.uint64(2 * packet)]), row + 2 * WIDTH
        if not packet:
            break
    return count, back


@helper
def seen_samples(cells: Cells, masks: I64, hits: int) -> Simd:
    """The mask of a piece that has been clipped."""
    seen, rows = load(masks, WORDS * SAMPLES, WORDS), cells.rows
    for hit in range(hits):
        at = np.uint32(cells.hits[np.uint64(hit)])
        before, after = np.uint32(rows[at]), np.uint32(rows[at + np.uint32(WIDTH)])
        seen = seen & (load(masks, int(before), WORDS) | load(masks, int(after), WORDS))
    return seen


@routine
def raise_floors(cells: Cells, layout: Layout) -> None:
    """Occluder fusion: find the depth by which all of a grid of lines over a cell is hidden."""
    for cell in range(layout.columns * layout.rows):
        packet, depth = int(cells.links[2 * cell]), 1
        while packet and depth < _DEEP:
            packet, depth = int(cells.links[2 * packet]), depth + 1
        size = pack(layout.cell_width, layout.cell_height, 0.0, 0.0)
        corner = layout.origin + size * pack(
            float(cell % layout.columns), cell // layout.columns, 0, 0
        )
        floor = np.inf if packet else -np.inf
        for line in range(2 * _SCAN_LINES):
            if floor <= cells.floors[cell]:
                break
            along = size * pack(float(line & 1), 1 - (line & 1), 0, 0)
            p = corner + (size - along) * ((line // 2 + 0.5) / _SCAN_LINES)
            tried, back = clip_piece(cells, layout, cell, p, p + along, pack(0.0, 0.0))
            floor = -np.inf if tried >= 0 else min(floor, back)
        cells.floors[cell] = max(cells.floors[cell], floor)
