"""Finding spans that lie along one another on the screen.

Spans on the same straight line are on one rail, which is named by the first of them. Rails are
found through a hash of slope and intercept. Along a rail, each stretch goes to the first span
that claims it.
"""

import math

from rasterizer.jit.arrays import F64x2, I32Out, I32x2, I64Out, I64x2, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.hashing import slot

# How a span lies. SHARED is added if its rail holds another.
FLAT, STEEP, DOT, END_ON, SHARED = 0, 1, 2, 3, 4
# Lines nearer than this, in pixels, are the same line.
NEAR = 1 / 64


@helper
def _on_rail(points: F64x2, pairs: I32x2, span: int, rail: int, axis: int) -> bool:
    a, b = pairs[rail, 0], pairs[rail, 1]
    u, v = points[a, axis], points[a, 1 - axis]
    du, dv = points[b, axis] - u, points[b, 1 - axis] - v
    du = du if du else 1.0  # Dots are on level rails.
    for end in range(2):
        p = pairs[span, end]
        if abs((points[p, 1 - axis] - v) * du - (points[p, axis] - u) * dv) > NEAR * abs(du):
            return False
    return True


@kernel
def find_rails(
    points: F64x2,
    pairs: I32x2,
    fineness: float,
    table: I32Out,
    links: I32Out,
    rails: I32Out,
    lies: U8Out,
) -> int:
    """Write each span's rail and how it lies. Returns how many are END_ON or joined a rail.

    `table` is filled with -1. An intercept's bin is 1/`fineness` pixels.
    """
    for span in range(len(pairs)):
        a, b = pairs[span, 0], pairs[span, 1]
        run, rise = abs(points[b, 0] - points[a, 0]), abs(points[b, 1] - points[a, 1])
        length = max(run, rise)
        # The odd ratio keeps diagonals, which are common, off the border between two kinds.
        lie = STEEP if rise > 1.0371 * run else FLAT
        lies[span] = DOT if a == b else END_ON if length < 2.0**-12 else lie
        rails[span] = -1 if length > 64 else -2 if length > 8 else -3
    found = 0
    for turn in range(1, 4):  # Long spans go first: they give a rail the truest slope.
        for span in range(len(pairs)):
            if rails[span] != -turn:
                continue
            rails[span], lie = span, int(lies[span])
            if lie == END_ON:
                found += 1
                continue
            a, b, axis = pairs[span, 0], pairs[span, 1], lie & 1
            u, v = points[a, axis], points[a, 1 - axis]
            slope = 0.0 if a == b else (points[b, 1 - axis] - v) / (points[b, axis] - u)
            s, c = (slope + 4.0 * lie) * 1024.0 * fineness + 0.37, (v - slope * u) * fineness + 0.37
            # A line near the border of its bin may have been put in the next.
            for i in range(math.floor(s - 0.125), math.floor(s + 0.125) + 1):
                for j in range(math.floor(c - 0.125), math.floor(c + 0.125) + 1):
                    rail, tries = table[slot(i, j, len(table))], 0
                    while rail >= 0 and tries < 64 and rails[span] == span:
                        if lies[rail] & 3 == lie and _on_rail(points, pairs, span, rail, axis):
                            rails[span] = rail
                            lies[span] = lies[rail] = lie + SHARED
                            found += 1
                        rail, tries = links[rail], tries + 1
            if rails[span] == span:
                at = slot(math.floor(s), math.floor(c), len(table))
                links[span], table[at] = table[at], span
    return found


@kernel
def claim(stops: I64x2, onward: I64Out, won: I64Out) -> int:
    """Give each stretch between neighbouring stops to the first row of `stops` that spans it.

    `onward` starts as 0, 1, 2..., and leads from a stretch toward the next that is free.
    `won` gets a row, a first stop and a last stop for each piece. Returns their number.
    """
    count = 0
    for row in range(len(stops)):
        at, last = stops[row, 0], stops[row, 1]
        while at < last:
            if onward[at] != at:
                onward[at] = onward[onward[at]]
                at = onward[at]
                continue
            won[3 * count], won[3 * count + 1] = row, at
            while at < last and onward[at] == at:
                onward[at] = last
                at += 1
            won[3 * count + 2] = at
            count += 1
    return count
