"""Joining spans into strokes wherever just two of their ends meet."""

import numpy as np

from rasterizer.curves.smooth.edges import PLEAT
from rasterizer.curves.smooth.graphs import chains_of
from rasterizer.curves.smooth.roles import BACKWARD, HIDDEN, OUTER, Roles
from rasterizer.curves.smooth.strokes import Strokes, put, reverses
from rasterizer.jit.arrays import I64, F64x2, I32Out, I32x2, I64Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.hashing import slot
from rasterizer.jit.simd import load

# Cells to a pixel, within which ends meet. The odd offset keeps round numbers off their borders.
_CELLS, _OFFSET = 256, 1e6 + 0.37
_CROWDED = -2


def linked(points: F64x2, pairs: I32x2, roles: Roles, rows: I64) -> tuple[Strokes, I64]:
    """These rows' spans as strokes, and the point numbers of each stroke's tips in turn.

    `OUTER` spans are directed, so that the solid is on the side where the cross product is
    positive. They are joined at their vertices, head to tail and not straight back. The rest come
    from sources that do not all share their points, and are joined by place and role.
    """
    numbers, nodes, partners = np.full((3, 2 * len(rows)), -1, np.int64)
    table = np.full(4 * len(rows), -1, np.int32)
    _pair(points, pairs, roles, rows, table, nodes, numbers, partners)
    entries, starts = chains_of(partners)
    strokes, tips = Strokes.blank(len(rows), starts), np.empty(2 * len(starts) - 2, np.int64)
    _lay(points, numbers, rows, entries, strokes, tips)
    return strokes, tips


@kernel
def _pair(
    points: F64x2,
    pairs: I32x2,
    roles: Roles,
    rows: I64,
    table: I32Out,
    nodes: I64Out,
    numbers: I64Out,
    partners: I64Out,
) -> None:
    """The hash `table` holds the first end at each node, whose partner is noted first."""
    for end in range(len(numbers)):
        row = rows[end >> 1]
        marks = np.int64(roles.marks[row])
        flip = int(marks & (OUTER | BACKWARD) == OUTER | BACKWARD)
        numbers[end] = number = int(pairs[row, end & 1 ^ flip])
        x, y = int(points[number, 0] * _CELLS + _OFFSET), int(points[number, 1] * _CELLS + _OFFSET)
        x, y = (number, -1) if marks & OUTER else (x, y)
        sort = marks & PLEAT if marks & OUTER else marks & HIDDEN | roles.roles[row]
        nodes[end], at = (y << 29 | x) << 5 | int(sort), slot(x, y, len(table))
        while table[at] >= 0 and nodes[table[at]] != nodes[end]:
            at = (at or len(table)) - 1
        first = table[at]
        if first < 0:
            table[at] = end
        else:
            partners[first] = end if partners[first] == -1 else _CROWDED
    for end in range(len(numbers) - 1, -1, -1):
        other = max(partners[end], -1)
        if other >= 0 and nodes[end] < 0:
            here = load(points, 4 * numbers[end], 2)
            back, on = (
                load(points, 4 * numbers[end ^ 1], 2),
                load(points, 4 * numbers[other ^ 1], 2),
            )
            other = other if (end ^ other) & 1 and not reverses(here - back, on - here) else -1
        partners[end] = other
        if other >= 0:
            partners[other] = end


@kernel
def _lay(
    points: F64x2, numbers: I64, rows: I64, entries: I64, strokes: Strokes, tips: I64Out
) -> None:
    for stroke in range(len(tips) // 2):
        tips[2 * stroke] = numbers[entries[strokes.starts[stroke]]]
        for span in range(strokes.starts[stroke], strokes.starts[stroke + 1]):
            end = entries[span]
            tips[2 * stroke + 1] = head = numbers[end ^ 1]
            p, q = load(points, 4 * numbers[end], 4), load(points, 4 * head, 4)
            put(strokes, span, p, q, rows[end >> 1])
