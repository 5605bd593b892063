"""Which of four oriented boxes one other box may overlap, by the separating-axis test.

An object's *frame* is a row of 23 numbers: where its x, y and z axes point and where its origin
is; the same three vectors for normals; its share of the tolerance; and its scale for areas.
"""

from rasterizer.jit.arrays import F64, F64Out, F64x2
from rasterizer.jit.decorators import helper, routine
from rasterizer.jit.simd import Simd, bits, load, pack, store, vabs, vmax, vsqrt
from rasterizer.jit.vectors import cross, dot, subtract
from rasterizer.mesh.bvh import AXES, CENTRE, HALVES, SIDES, WIDE

ORIGIN, NORMALS, TOLERANCE, AREA = 9, 12, 21, 22

Vectors = tuple[Simd, Simd, Simd]


@helper
def _lanes(boxes: F64, at: int) -> Vectors:
    return load(boxes, at, WIDE), load(boxes, at + WIDE, WIDE), load(boxes, at + 2 * WIDE, WIDE)


@helper
def _spread(boxes: F64, at: int) -> Vectors:
    """One box's vector, in every lane."""
    x, y, z = boxes[at], boxes[at + WIDE], boxes[at + 2 * WIDE]
    return pack(x, x, x, x), pack(y, y, y, y), pack(z, z, z, z)


@routine
def place_boxes(boxes: F64, at: int, frames: F64x2, frame: int, placed: F64Out, to: int) -> None:
    """Copy four boxes into the world. Axes stay of unit length, and square to their faces."""
    for field in range(0, HALVES, 3 * WIDE):
        (x, y, z), first = _lanes(boxes, at + field), NORMALS if field < SIDES else 0
        for k in range(3):
            part = x * frames[frame, first + k] + y * frames[frame, first + 3 + k]
            shift = frames[frame, ORIGIN + k] if field == CENTRE else 0.0
            store(placed, to + field + WIDE * k, part + z * frames[frame, first + 6 + k] + shift)
    for k in range(3):
        x, y, z = _lanes(placed, to + AXES + 3 * WIDE * k)
        scale = 1.0 / vsqrt(x * x + y * y + z * z)
        for row in range(to + AXES + 3 * WIDE * k, to + AXES + 3 * WIDE * (k + 1), WIDE):
            store(placed, row, load(placed, row, WIDE) * scale)
        store(placed, to + HALVES + WIDE * k, load(boxes, at + HALVES + WIDE * k, WIDE) * scale)


@helper
def _along(axis: Vectors, vector: Vectors) -> Simd:
    return vabs(dot(axis, vector))


@helper
def overlapping(ones: F64, one: int, fours: F64, four: int, among: int, tolerance: float) -> int:
    """Those of some lanes of the boxes at `four` that no axis separates from the box at `one`.

    Boxes that lie flat in one plane count as apart, since nothing in them crosses.
    """
    gap = subtract(_lanes(fours, four + CENTRE), _spread(ones, one + CENTRE))
    for k in range(2, -1, -1):
        mine, theirs = _spread(ones, one + AXES + 12 * k), _lanes(fours, four + AXES + 12 * k)
        reach, back = pack(0.0, 0.0, 0.0, 0.0), load(fours, four + HALVES + WIDE * k, WIDE)
        for side in range(SIDES, CENTRE, 12):
            reach = reach + _along(mine, _lanes(fours, four + side))
            back = back + _along(theirs, _spread(ones, one + side))
        reach = reach + ones[one + HALVES + WIDE * k]
        out, home = _along(mine, gap), _along(theirs, gap)
        among &= ~bits(vmax(out - reach, home - back) > tolerance)
        among &= ~bits((out + reach <= tolerance) | (home + back <= tolerance)) if k == 2 else -1
    if among:  # Only the line square to both of them parts two rods that are askew.
        axis = cross(_spread(ones, one + AXES), _lanes(fours, four + AXES))
        apart = _along(axis, gap)
        for side in range(SIDES, CENTRE, 12):
            apart = apart - _along(axis, _lanes(fours, four + side))
            apart = apart - _along(axis, _spread(ones, one + side))
        among &= ~bits(apart > tolerance)
    return among
