"""Telling surfaces that pass through each other from those that touch.

Two triangles that meet in their interiors cross. If they meet along a side of one, that depends on
its two *wings*, the triangle and its neighbour there: they must lie on opposite sides of the other
surface.
"""

import math

from rasterizer.jit.arrays import F64, F64x2, I32x2Out
from rasterizer.jit.decorators import kernel, routine
from rasterizer.jit.vectors import Vector, add, cross, dot, length, row, scaled, square, step

# The columns of a contact.
# CROSSING: the surfaces pass through each other here.
# GRAZING: but by no more than their tessellation accounts for, as a shaft does its bore.
# SIDE, for each triangle: the side that the meeting runs along, or -1.
# UNDER, for each: if both wings of that side are on or behind a flat place of the other surface,
#     -1; if on or in front of it, 1; or else 0.
CROSSING, GRAZING, SIDE, UNDER, CONTACT = 0, 1, 2, 4, 6

_SMOOTH = 0.79  # The cosine of the sharpest bend that may be a curve's tessellation: a decagon's.
# The sine of 0.2°. Flush faces cross at less, in a file that was rounded and then transformed.
_PARALLEL = 0.0035

# A triangle's unit normal; the direction of its side that is nearest to a meeting, and the near and
# the far wing of that, as vectors square to it; and the triangle's least height.
Wedge = tuple[Vector, Vector, Vector, Vector, float]


@kernel
def classify(points: F64x2, ends: F64x2, tolerances: F64, contacts: I32x2Out) -> None:
    """Each meeting has two `ends` and twelve `points`: for each triangle in turn, its corners, and
    then the far corner of the neighbour across each side, or NaN."""
    for i in range(len(contacts)):
        first, last, tolerance = row(ends, 2 * i), row(ends, 2 * i + 1), tolerances[i]
        one, side, inset, turn, sag = _describe(points, 12 * i, first, last)
        two, other_side, other_inset, other_turn, other_sag = _describe(
            points, 12 * i + 6, first, last
        )
        sine = length(cross(one[0], two[0]))
        grazing = sine < _PARALLEL
        if sine <= 0.55 * (turn + other_turn):
            depth = _depth(points, 12 * i, 12 * i + 6, two[0])
            grazing |= min(depth, _depth(points, 12 * i + 6, 12 * i, one[0])) <= sag + other_sag
        along = inset * sine <= tolerance, other_inset * sine <= tolerance
        contacts[i, CROSSING], contacts[i, GRAZING] = 1, grazing
        for k in range(2):
            contacts[i, SIDE + k], contacts[i, UNDER + k] = -1, 0
            if along[k]:
                crossing, under = _by_wings(one, two, along[1 - k], tolerance)
                contacts[i, SIDE + k], contacts[i, UNDER + k] = other_side if k else side, under
                contacts[i, CROSSING] &= crossing
            one, two = two, one


@routine
def _describe(
    points: F64x2, at: int, first: Vector, last: Vector
) -> tuple[Wedge, int, float, float, float]:
    """A triangle's wedge at a meeting, which side that is on, and how far the meeting is from it;
    then how far the surface may turn, and sag, between the triangle and the curve it stands for.

    A facet's normal is within half a bend of the curve's, and its sagitta is width·bend / 8.
    """
    normal = cross(step(points, at, at + 1), step(points, at + 1, at + 2))
    area = length(normal)
    way = near = far = normal = scaled(normal, 1.0 / area)
    nearest, least, lowest, turns, sag = 0, math.inf, math.inf, 0.0, 0.0
    for k in range(3):
        corner, side = row(points, at + k), step(points, at + k, at + (k + 1) % 3)
        scale = 1.0 / length(side)
        side, height, wing = scaled(side, scale), area * scale, step(points, at + k, at + 3 + k)
        inward, wing = cross(normal, side), add(wing, side, -dot(wing, side))
        span, lowest = length(wing), min(lowest, height)
        if dot(wing, inward) < -_SMOOTH * span:
            bend = abs(dot(wing, normal)) / span
            turns, sag = turns + bend * bend, max(sag, bend * min(height, span) / 4)
        inset = max(dot(add(first, corner, -1.0), inward), dot(add(last, corner, -1.0), inward))
        if inset < least:
            nearest, least, way, near, far = k, inset, side, scaled(inward, height), wing
    return (normal, way, near, far, lowest), nearest, least, math.sqrt(turns), sag


@routine
def _depth(points: F64x2, at: int, other: int, normal: Vector) -> float:
    """How far a triangle gets through another's plane, on the side where that is less."""
    low, high = math.inf, -math.inf
    for corner in range(at, at + 3):
        level = dot(step(points, other, corner), normal)
        low, high = min(low, level), max(high, level)
    return min(high, -low)


@routine
def _side_of(wing: Vector, normal: Vector, width: float, tolerance: float) -> int:
    """1 in front of a plane, -1 behind it and 0 on it. Rounding tilts the plane of a narrow
    triangle, which tells more the farther a wing reaches."""
    slack, height = tolerance * (1 + length(wing) / (width + 1e-300)), dot(wing, normal)
    return int(height > slack) - int(height < -slack)


@routine
def _by_wings(own: Wedge, other: Wedge, along: bool, tolerance: float) -> tuple[bool, int]:
    """Whether one's wings are on opposite sides of the other's surface, and UNDER. That surface
    is a plane unless the meeting is `along` its side too."""
    normal, way, _, far, lowest = other
    span, fold = length(far), _side_of(far, normal, lowest, tolerance) if along else 0
    product, total = 1, 0
    for k in range(2):
        wing = own[3] if k else own[2]
        place = _side_of(wing, normal, lowest, tolerance)
        if fold:
            second = _side_of(wing, scaled(cross(far, way), 1.0 / span), span, tolerance)
            place = max(place, second) if fold < 0 else min(place, second)
        product, total = product * place, total + place
    flat = (square(own[3]) > 0) & (fold == 0) & ((square(far) > 0) | (not along))
    return product < 0, int(total > 0) - int(total < 0) if flat else 0
