"""Where the colour in front changes along scan lines, exactly: a span buffer.

A line is a linked list of spans, each with the triangle that is nearest there so far. Every cell
of the line starts a span, so a triangle finds its place at once, or by hints where thousands of
slivers share a cell. Triangles come front to back, and a cell that is covered by nearer ones is
closed to all the rest.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.drawing.layering import Ranks, lifted
from rasterizer.drawing.solids import Solid
from rasterizer.jit.arrays import F64, F64Out, F64x2, F64x2Out, I32Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.mesh.graphs import root_of

# The columns of a triangle's row. Its corners' y rise, and its sides' slopes are dx/dy.
Y0, Y1, Y2, _X0, _X1, _LONG, _UPPER, _LOWER, _Z0, _PER_X, _PER_Y, _NEAREST, _LIFT = range(13)
_RANK, _SWATCH = 13, 14  # As in `layering`.
_CRACK = 1e-3  # In pixels. A narrower span is a T-junction's crack, or a face seen edge on.
_FAR_BACK = -1e300
_FEW = 8  # Spans that are quicker to walk along than to skip.
_HINTS = 1 << 16


class _Line(NamedTuple):
    """Span s starts at `starts[s]`, on a border with `slopes[s]`. The first ones start the cells.

    `owners` are triangles, or -1. No point of a cell is farther than its depth in `floors`, which
    is measured again after so many changes as `waits` says. `onward` leads from a closed cell
    toward the next open one. `hints` is a hash table of spans by where they were last looked for.
    """

    starts: F64Out
    slopes: F64Out
    owners: I32Out
    nexts: I32Out
    floors: F64Out
    waits: I32Out
    onward: I32Out
    hints: I32Out
    uniform: bool  # Whether all triangles have one colour.


def triangle_rows(solid: Solid, ranks: Ranks) -> F64x2:
    """A row for each triangle, the nearest first. If all have one colour, depth does not matter."""
    points = lifted(solid) * (1.0, 1.0, not solid.uniform, not solid.uniform)
    order = np.argsort(points[solid.triangles, 1], axis=1, kind="stable")
    p, q, r = (points[column].T for column in np.take_along_axis(solid.triangles, order, 1).T)
    u, v, w = q - p, r - p, r - q
    area = u[0] * v[1] - u[1] * v[0]

    def over(above: F64, below: F64) -> F64:
        return np.divide(above, below, out=np.zeros(len(area)), where=abs(below) > 1e-100)

    sides = over(v[0], v[1]), over(u[0], u[1]), over(w[0], w[1])
    plane = p[2], over(u[2] * v[1] - v[2] * u[1], area), over(v[2] * u[0] - u[2] * v[0], area)
    nearest = np.maximum(np.maximum(p[3], q[3]), r[3])
    columns = p[1], q[1], r[1], p[0], q[0], *sides, *plane, nearest, p[3] - p[2]
    rows = np.column_stack([*columns, ranks.of_triangles, ranks.swatches[ranks.of_triangles]])
    return np.asarray(rows[np.argsort(-nearest, kind="stable")], np.float64)


def borders_along(triangles: F64x2, ys: F64, edges: F64, uniform: bool) -> F64x2:
    """(line, x, slope, swatch to the right or -1) for each change of swatch along the lines at
    `ys`, line by line from the left. `edges` are the x of their cells' ends, evenly spaced."""
    spans, found = 16 * len(edges), np.empty((len(ys) * len(edges), 4))
    while True:
        starts, slopes = np.empty((2, spans))
        owners, nexts = np.empty((2, spans), np.int32)
        floors, (waits, onward) = np.empty(len(edges)), np.empty((2, len(edges)), np.int32)
        hints = np.zeros(_HINTS, np.int32)
        line = _Line(starts, slopes, owners, nexts, floors, waits, onward, hints, uniform)
        if (count := _scan(triangles, ys, edges, line, found)) >= 0:
            return found[:count]
        spans, found = 4 * spans, np.empty((4 * len(found), 4))


@helper
def _depth(triangles: F64x2, t: int, x: float, y: float) -> float:
    along, down = x - triangles[t, _X0], y - triangles[t, Y0]
    return float(triangles[t, _Z0] + along * triangles[t, _PER_X] + down * triangles[t, _PER_Y])


@helper
def _split(line: _Line, span: int, new: int, x: float, slope: float, owner: int) -> int:
    """Start a new span within one. Returns the next number that is free."""
    line.starts[new], line.slopes[new], line.owners[new] = x, slope, owner
    line.nexts[new], line.nexts[span] = line.nexts[span], new
    return new + 1


@helper
def _following(line: _Line, cell: int, span: int) -> int:
    """The next span. If there is only one colour, covered ones are first merged into this."""
    following = int(line.nexts[span])
    if line.uniform and line.owners[span] >= 0:
        while following != cell + 1 and line.owners[following] >= 0:
            line.starts[following] = np.inf  # So that no hint leads to it.
            following = line.nexts[span] = int(line.nexts[following])
    return following


@helper
def _span_at(line: _Line, cell: int, x: float, used: int) -> int:
    """The span of a cell that x is in, or else its first."""
    span, steps = cell, 0
    while line.starts[_following(line, cell, span)] <= x < line.starts[cell + 1]:
        span, steps = int(line.nexts[span]), steps + 1
        if steps == _FEW:
            span = _hinted(line, span, x, used)
    for level in range(1, 4 if steps >= _FEW else 0):
        line.hints[_slot(x, level) % _HINTS] = span
    return span


@helper
def _slot(x: float, level: int) -> int:
    """Each level's slots are a sixteenth as wide as the last one's."""
    return 4 * int(x * (1 << 4 * level)) + level


@helper
def _hinted(line: _Line, span: int, x: float, used: int) -> int:
    """A span from this one up to x. A stale hint does no harm, as its span says where it is."""
    for level in range(1, 4):
        for back in range(2):
            hint = int(line.hints[(_slot(x, level) - 4 * back) % _HINTS])
            if hint < used and line.starts[span] < line.starts[hint] <= x:
                span = hint
    return span


@helper
def _measure_floor(triangles: F64x2, y: float, line: _Line, cell: int) -> None:
    span, floor, steps = cell, np.inf, 0
    while span != cell + 1 and floor > _FAR_BACK:
        old, low, span = int(line.owners[span]), line.starts[span], int(line.nexts[span])
        if old < 0:
            floor = _FAR_BACK
        else:
            a, b = _depth(triangles, old, low, y), _depth(triangles, old, line.starts[span], y)
            floor, steps = min(floor, min(a, b)), steps + 1
    line.floors[cell], line.waits[cell] = floor, steps // _FEW


@helper
def _insert(
    triangles: F64x2,
    t: int,
    y: float,
    ends: tuple[float, float, float, float],
    line: _Line,
    cell: int,
    used: int,
) -> int:
    """Give a triangle what it wins of a cell. `ends` are the x and slope of its left and right
    sides. Returns how many spans are then in use, or -1 if there is no room."""
    span, before = _span_at(line, cell, ends[0], used), used
    while span != cell + 1 and line.starts[span] < ends[2]:
        following, old = _following(line, cell, span), int(line.owners[span])
        low, high = max(line.starts[span], ends[0]), min(line.starts[following], ends[2])
        low_slope, high_slope = ends[1], ends[3]
        if low < high and old >= 0:
            # The later rank wins a tie. Of one rank, the triangle that is there stays.
            later = triangles[t, _RANK] > triangles[old, _RANK]
            lift = triangles[t, _LIFT] if later else -triangles[old, _LIFT]
            a = _depth(triangles, t, low, y) - _depth(triangles, old, low, y) + lift
            b = _depth(triangles, t, high, y) - _depth(triangles, old, high, y) + lift
            if a <= 0 and b <= 0:
                high = low
            elif a < 0 or b < 0:
                cut = min(low + (high - low) * (a / (a - b)), high)
                across = triangles[t, _PER_X] - triangles[old, _PER_X]
                slope = (triangles[old, _PER_Y] - triangles[t, _PER_Y]) / (across or 1.0)
                if a < 0:
                    low, low_slope = cut, slope
                else:
                    high, high_slope = cut, slope
        if low < high:
            if used + 2 > len(line.starts):
                return -1
            if high < line.starts[following]:
                used = _split(line, span, used, high, high_slope, old)
            if low > line.starts[span]:
                used = _split(line, span, used, low, low_slope, t)
            else:
                line.owners[span], before = t, -1
        span = following
    if used != before:
        line.waits[cell] -= 1
        if line.waits[cell] < 0:
            _measure_floor(triangles, y, line, cell)
    return used


@helper
def _note_borders(triangles: F64x2, line: _Line, row: int, found: F64x2Out, count: int) -> int:
    """A border is noted where the swatch first changes, and kept if a wide span bears that out."""
    span, current, is_noted = 0, -1.0, False
    while span >= 0:
        owner, x, following = line.owners[span], line.starts[span], int(line.nexts[span])
        swatch = triangles[owner, _SWATCH] if owner >= 0 else -1.0
        if swatch != current and not is_noted:
            found[count, 0], found[count, 1], found[count, 2] = row, x, line.slopes[span]
            is_noted = True
        if following < 0 or line.starts[following] - x > _CRACK:
            if swatch != current:
                found[count, 3], count = swatch, count + 1
            current, is_noted = swatch, False
        span = following
    return count


@kernel
def _scan(triangles: F64x2, ys: F64, edges: F64, line: _Line, found: F64x2Out) -> int:
    """Returns the number of borders, or -1 if there is no room."""
    count, cells = 0, len(edges) - 1
    per_pixel = cells / (edges[cells] - edges[0])
    for row in range(len(ys)):
        y, used = ys[row], cells + 1
        for cell in range(cells + 1):
            line.starts[cell], line.slopes[cell], line.floors[cell] = edges[cell], 0.0, _FAR_BACK
            line.owners[cell], line.nexts[cell] = -1, cell + 1 if cell < cells else -1
            line.onward[cell], line.waits[cell] = cell, 0
        for t in range(len(triangles)):
            if not triangles[t, Y0] <= y < triangles[t, Y2]:
                continue
            # A side is followed from its upper end, so both of its triangles get the same x.
            lower = int(y >= triangles[t, Y1])
            long, short = triangles[t, _LONG], triangles[t, _UPPER + lower]
            a = triangles[t, _X0] + (y - triangles[t, Y0]) * long
            b = triangles[t, _X0 + lower] + (y - triangles[t, Y0 + lower]) * short
            ends = (a, long, b, short) if a < b else (b, short, a, long)
            first = min(max((ends[0] - edges[0]) * per_pixel, 0.0), float(cells))
            stop = min(max((ends[2] - edges[0]) * per_pixel + 1.0, 0.0), float(cells))
            cell = root_of(line.onward, int(first))
            while cell < int(stop):
                if triangles[t, _NEAREST] > line.floors[cell]:
                    used = _insert(triangles, t, y, ends, line, cell, used)
                    if used < 0:
                        return -1
                else:
                    line.onward[cell] = cell + 1
                cell = root_of(line.onward, cell + 1)
        if count + used > len(found):
            return -1
        count = _note_borders(triangles, line, row, found, count)
    return count
