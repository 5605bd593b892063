"""Where each part of an exploded view goes.

Every part moves out from the middle by its own distance from it. That leaves parts that are stacked
or nested in each other's way, so those are also drawn out along the assembly's one main axis.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from rasterizer.figures.rays import Rays
from rasterizer.jit.arrays import F64, I64, F64x2, I32x2
from rasterizer.mesh.topology import bounds_of
from rasterizer.mesh.vectors import Mask

Shape = tuple[F64x2, I32x2]  # Vertices in the world, and triangles.

_CLEAR = 0.5  # From this amount on, the boxes round the parts do not overlap.
_GAP = 0.1  # What lies between stacked ones then, as a share of the assembly's longest side.
_HEXAGON = 0.85  # Just under its width across the flats, as a share of that across the corners.


def parting_moves(parts: Sequence[Sequence[Shape]], up: int) -> F64:
    """How far each part goes for an amount of 1. `up` is the main axis, all else being equal."""
    boxes = np.array([bounds_of(np.concatenate([v for v, _ in shapes])) for shapes in parts])
    sizes = boxes[:, 1] - boxes[:, 0]
    # A shaft, a ring or a screw is as wide one way as another, and comes out along the third.
    alike = abs(sizes[:, (1, 2, 0)] - sizes[:, (2, 0, 1)]) <= 0.02 * sizes[:, (1, 2, 0)]
    even = alike.sum(axis=1, keepdims=True) > 1
    alike &= ~even
    # Nuts and bolts with six sides are too little alike to choose the axis, but they keep to it.
    ends = sizes[:, (1, 2, 0)], sizes[:, (2, 0, 1)]
    pins = (np.minimum(*ends) >= _HEXAGON * np.maximum(*ends)) & ~even
    by_size = np.argsort(-(sizes[:, 0] + sizes[:, 1] + sizes[:, 2]), kind="stable")
    ranks, nests = np.argsort(by_size), list(_nests(boxes, by_size))
    votes, plans = np.count_nonzero(alike, axis=0), []
    for axis in np.flatnonzero(votes == votes.max()).tolist():
        moves, height = _along(parts, boxes, ranks, nests, axis, pins[:, axis])
        plans.append((height * (1.0 if axis == up else 3.0), axis != up, axis, moves))
    return min(plans, key=lambda plan: plan[:3])[3]


def _nests(boxes: F64, by_size: I64) -> Iterator[tuple[int, int]]:
    """From the largest on, each part whose middle is in a larger one's box, and the least such."""
    low, high = boxes[by_size].transpose(1, 2, 0).copy()
    for rank, (x, y, z) in enumerate(((low + high) / 2).T.tolist()):
        near = np.flatnonzero((low[0, :rank] <= x) & (x <= high[0, :rank]))
        (_, front, floor), (_, back, roof) = low[:, near], high[:, near]
        if len(around := near[(front <= y) & (y <= back) & (floor <= z) & (z <= roof)]):
            yield int(by_size[rank]), int(by_size[around[-1]])


def _seats(boxes: F64, ranks: I64, is_pin: Mask, slack: float) -> Iterator[tuple[int, int]]:
    """From the largest on, each pin along z whose axis meets a larger part, and the least such."""
    by_size = np.argsort(ranks)
    low, high = boxes[by_size].transpose(1, 2, 0).copy()
    for rank in np.flatnonzero(is_pin[by_size]).tolist():
        (x, y, _), foot, head = (low[:, rank] + high[:, rank]) / 2, low[2, rank], high[2, rank]
        near = np.flatnonzero((low[0, :rank] <= x) & (x <= high[0, :rank]))
        (_, front, floor), (_, back, roof) = low[:, near], high[:, near]
        meets = (floor <= head + slack) & (foot - slack <= roof)
        if len(around := near[(front <= y) & (y <= back) & meets]):
            yield int(by_size[rank]), int(by_size[around[-1]])


def _along(
    parts: Sequence[Sequence[Shape]],
    boxes: F64,
    ranks: I64,
    nests: list[tuple[int, int]],
    axis: int,
    is_pin: Mask,
) -> tuple[F64, float]:
    """The moves for one main axis, and how much they had to add along it."""
    boxes = np.roll(boxes, 2 - axis, axis=2)  # The axis is now z.
    low, high, middles = boxes[:, 0], boxes[:, 1], (boxes[:, 0] + boxes[:, 1]) / 2
    moves = middles - (low.min(0) + high.max(0)) / 2
    gap = _GAP * float((high.max(0) - low.min(0)).max())

    @cache
    def rays(part: int) -> Rays:
        return Rays(np.concatenate([np.roll(v, 2 - axis, axis=1)[t] for v, t in parts[part]]))

    # Parts are stacked in the order of their outer ends, either side of the largest part, and so
    # a screw comes after the lid that it goes through.
    level = middles[ranks == 0, 2]
    places = np.where(middles[:, 2] >= level - 1e-6 * gap, high[:, 2], low[:, 2])
    places[ranks == 0] = level
    for pin, seat in _seats(boxes, ranks, is_pin, 0.01 * gap):  # It stays in line with its hole.
        moves[pin, :2] = moves[seat, :2]
    for part, holder in nests:
        over, under = rays(holder).through(middles[part])
        way = bool(len(under)) - bool(len(over))
        if way * (places[part] - places[holder]) < 0:  # It would leave through a floor.
            floor = low[holder, 2] if way > 0 else high[holder, 2]
            places[part] = places[holder] + 1e-4 * (middles[part, 2] - floor)

    order = np.lexsort((ranks, places))
    lifts = _lifts((boxes + _CLEAR * moves[:, None])[order], moves[order, 2], gap)[
        np.argsort(order)
    ]
    moves[:, 2] += (lifts - lifts.max() / 2) / _CLEAR
    return np.roll(moves, axis - 2, axis=1), float(lifts.max())


def _lifts(boxes: F64, rises: F64, gap: float) -> F64:
    """How far each box must be lifted to be a gap above the earlier ones that it is in line with.

    `rises` is how fast each goes up already. None may end up slower than one under it, or the two
    would meet again at a larger amount.
    """
    (left, near, low), (right, far, high) = boxes.transpose(1, 2, 0).copy()
    lifts = np.zeros(len(boxes))
    for k in range(1, len(boxes)):
        under = (left[:k] <= right[k]) & (left[k] <= right[:k])
        under = np.flatnonzero(under & (near[:k] <= far[k]) & (near[k] <= far[:k]))
        needs = np.maximum(high[under] + gap - low[k], _CLEAR * (rises[under] - rises[k]))
        lifts[k] = (lifts[under] + needs).max(initial=0)
    return lifts
