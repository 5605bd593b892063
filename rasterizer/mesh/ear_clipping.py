"""Ear clipping, for polygons that may be concave, have keyholes or touch themselves.

Corners lie on a grid of whole numbers, so all sums are exact. The ear with the shortest diagonal
goes first, which keeps triangles small. One box tree finds both that ear and the corners near it.
"""

from rasterizer.jit.arrays import I32, I64, I32x2Out, I64Out, I64x2, I64x2Out
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.mesh.box_tree import EMPTY, GRID_BITS, after, refit

# Corners are clipped in this order. Only a polygon that crosses itself gets to the last two.
_SPIKE = 0  # Doubles back, and so has no area.
_CLEAR = 1
_GRAZING = 2  # The diagonal runs through another corner, or this is a spike but for rounding.
_DOUBLED = 3  # The outline runs back along both sides, so the ear may lie inside or outside.
_BLOCKED = 4
_REFLEX = 5
_RANK = 4  # The tree's column for class << _CLASS_SHIFT | diagonal².
_CLASS_SHIFT = 2 * GRID_BITS + 3

Point = tuple[int, int]


@helper
def _turn(a: Point, b: Point, c: Point) -> int:
    """Positive if c is left of the line from a to b."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


@routine
def _side(a: Point, b: Point, c: Point) -> int:
    """The turn, or 0 if rounding to the grid may be all there is to it."""
    turn = _turn(a, b, c)
    doubt = abs(b[0] - a[0]) + abs(b[1] - a[1]) + abs(c[0] - a[0]) + abs(c[1] - a[1])
    return turn if abs(turn) > doubt else 0


@helper
def _dot(origin: Point, a: Point, b: Point) -> int:
    return (a[0] - origin[0]) * (b[0] - origin[0]) + (a[1] - origin[1]) * (b[1] - origin[1])


@helper
def _point(cells: I64x2, index: int) -> Point:
    return cells[index, 0], cells[index, 1]


@routine
def _box_outside(tree: I64x2Out, row: int, a: Point, b: Point, slack: int) -> bool:
    """Whether all of a box is more than `slack` to the right of the line from a to b."""
    x = tree[row, 0] if b[1] > a[1] else -tree[row, 2]
    y = -tree[row, 3] if b[0] > a[0] else tree[row, 1]
    return _turn(a, b, (x, y)) < -slack * (abs(b[0] - a[0]) + abs(b[1] - a[1]))


@routine
def _enters(p: Point, q: Point, a: Point, b: Point, c: Point) -> bool:
    """Whether the segment pq meets the inside of the triangle abc: no line separates them."""
    below = above = False
    for _ in range(3):
        if max(_side(a, b, p), _side(a, b, q)) <= 0:
            return False
        side = _side(p, q, a)
        below, above = below or side < 0, above or side > 0
        a, b, c = b, c, a
    return below and above


@routine
def _judge(cells: I64x2, before: I64Out, behind: I64Out, tree: I64x2Out, tip: int) -> int:
    """The class of a convex corner, from the edges at the corners in or beside its ear."""
    count = len(cells)
    a, b, c = _point(cells, before[tip]), _point(cells, tip), _point(cells, behind[tip])
    left, right = min(a[0], min(b[0], c[0])), max(a[0], max(b[0], c[0]))
    low, high = min(a[1], min(b[1], c[1])), max(a[1], max(b[1], c[1]))
    # Rounding can put a corner that touches a side just across it.
    slack = 2 + ((right - left + high - low) >> 17)
    fresh = tree[count + tip, _RANK] >> _CLASS_SHIFT == _CLEAR
    doubled, row = 0, 2
    while row > 1:
        if not (
            tree[row, 0] > right + slack
            or tree[row, 1] > high + slack
            or -tree[row, 2] < left - slack
            or -tree[row, 3] < low - slack
            or _box_outside(tree, row, c, a, slack)
            or _box_outside(tree, row, a, b, slack)
            or _box_outside(tree, row, b, c, slack)
        ):
            if row < count:
                row *= 2
                continue
            p = _point(cells, row - count)
            for end in range(2):
                q = _point(cells, behind[row - count] if end else before[row - count])
                if _enters(p, q, a, b, c):
                    return _BLOCKED
                back = a if end else c
                if _dot(b, p, p) == 0 and _side(b, back, q) == 0 and _dot(b, back, q) > 0:
                    doubled |= 1 << end
            if fresh and _side(a, c, p) == 0 and _dot(p, a, c) < 0:
                return _GRAZING  # Or worse, as will show if its turn ever comes.
        row = after(row)
    return _DOUBLED if doubled == 3 else _CLEAR


@routine
def _queue(cells: I64x2, before: I64Out, behind: I64Out, tree: I64x2Out, tip: int) -> None:
    """Put a corner in the tree, in the best class that its own shape allows."""
    a, b, c = _point(cells, before[tip]), _point(cells, tip), _point(cells, behind[tip])
    turn, sharpness = _turn(a, b, c), _dot(b, a, c)
    best = _REFLEX
    if sharpness >= 0 and _side(b, a, c) == 0:
        best = _SPIKE
    elif turn > 0:
        best = _CLEAR
    elif -turn <= sharpness >> 17:
        best = _GRAZING
    row = len(cells) + tip
    tree[row, 0], tree[row, 1], tree[row, 2], tree[row, 3] = b[0], b[1], -b[0], -b[1]
    tree[row, _RANK] = best << _CLASS_SHIFT | _dot(a, c, c)
    refit(tree, row)


@kernel
def clip_ears(
    cells: I64x2,
    corners: I32,
    starts: I64,
    before: I64Out,
    behind: I64Out,
    tree: I64x2Out,
    triangles: I32x2Out,
) -> None:
    """Write the n - 2 triangles of each polygon.

    `cells` are anticlockwise places of `corners`, in the tree's order within each polygon.
    `before` and `behind` give their neighbours, counted from the polygon's start.
    """
    written = 0
    for polygon in range(len(starts) - 1):
        first, stop = starts[polygon], starts[polygon + 1]
        own, back, on = cells[first:stop], before[first:stop], behind[first:stop]
        count = stop - first
        for row in range(2 * count):
            for column in range(_RANK + 1):
                tree[row, column] = EMPTY
        for tip in range(count):
            _queue(own, back, on, tree, tip)
        last = written + count - 2
        while written < last:
            rank, row = tree[1, _RANK], 1
            while row < count:
                row = 2 * row if tree[2 * row, _RANK] == rank else 2 * row + 1
            tip = row - count
            a, c = back[tip], on[tip]
            if _side(_point(own, tip), _point(own, c), _point(own, a)) > 0:
                demotion = _judge(own, back, on, tree, tip) - (rank >> _CLASS_SHIFT)
                if demotion > 0:
                    tree[row, _RANK] += demotion << _CLASS_SHIFT
                    refit(tree, row)
                    continue
            triangles[written, 0] = corners[first + a]
            triangles[written, 1] = corners[first + tip]
            triangles[written, 2] = corners[first + c]
            written += 1
            for column in range(_RANK + 1):
                tree[row, column] = EMPTY
            refit(tree, row)
            on[a], back[c] = c, a
            _queue(own, back, on, tree, a)
            _queue(own, back, on, tree, c)
