"""Putting chains in an order that saves a pen's travel, and writing them as SVG path data.

Tip t is the start of chain t // 2 if t is even, and otherwise its end.
"""

import math

import numpy as np

from rasterizer.jit.arrays import I64, F64x2, F64x2Out, I32x2, I64Out, U8Out
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.jit.simd import bits, load, pack, store, vmax, vmin

# The most bytes that a point takes.
POINT_BYTES = 36
_PATH_BYTES = 1 << 16
_MOVE, _LINE, _SPACE, _POINT, _ZERO, _BREAK = b"ML .0\n"


@helper
def _gap(tree: F64x2, node: int, x: float, y: float) -> float:
    """The squared distance to a node's box."""
    out = vmax(load(tree, 4 * node, 4) - pack(x, y, -x, -y), 0.0)
    return float((out[0] + out[2]) * (out[0] + out[2]) + (out[1] + out[3]) * (out[1] + out[3]))


@kernel
def tour(
    tips: F64x2, order: I64, leaves: I64, tree: F64x2Out, stack: I64Out, visits: I64Out
) -> None:
    """From the top left, always go on to the nearest tip of a chain not yet drawn.

    `order` lists the tips with neighbours together, and `leaves` is its inverse. `tree` is a heap
    of boxes (left, top, -right, -bottom) round the tips that are left, in that order.
    """
    count = len(tips)
    for tip in range(count):
        x, y = tips[tip, 0], tips[tip, 1]
        store(tree, 4 * (count + leaves[tip]), pack(x, y, -x, -y))
    for node in range(count - 1, 0, -1):
        store(tree, 4 * node, vmin(load(tree, 8 * node, 4), load(tree, 8 * node + 4, 4)))
    x = y = 0.0
    stack[0], height = 1, 1
    for visit in range(len(visits)):
        best, nearest = np.inf, 0
        while height:
            height -= 1
            node = stack[height]
            gap = _gap(tree, node, x, y)
            while gap < best and node < count:
                left, right = _gap(tree, 2 * node, x, y), _gap(tree, 2 * node + 1, x, y)
                node, gap = 2 * node + (right < left), min(left, right)
                stack[height] = node ^ 1
                height += max(left, right) < best
            if gap < best:
                best, nearest = gap, order[node - count]
        visits[visit] = nearest
        x, y = tips[nearest ^ 1, 0], tips[nearest ^ 1, 1]
        for side in range(2):
            node, box = count + leaves[nearest ^ side], pack(np.inf, np.inf, np.inf, np.inf)
            while node and bits(box > load(tree, 4 * node, 4)):
                store(tree, 4 * node, box)
                node, box = node >> 1, vmin(box, load(tree, 4 * (node ^ 1), 4))
        # The next search works outward from this leaf, through the siblings of its ancestors.
        leaf = count + leaves[nearest ^ 1]
        while leaf >> height > 1:
            height += 1
        for level in range(height):
            stack[height - 1 - level] = leaf >> level ^ 1


@routine
def _write(text: U8Out, at: int, before: int, value: float, decimals: int) -> int:
    """Write a byte, then a whole number divided by 10**decimals. Returns where that ends."""
    number = max(int(value), 0)
    while decimals and number % 10 == 0:
        number, decimals = number // 10, decimals - 1
    digits, rest = 0, number
    while rest or digits <= decimals:
        digits, rest = digits + 1, rest // 10
    text[at] = before
    end = at + digits + (decimals > 0)
    for place in range(end, at, -1):
        if decimals and end - place == decimals:
            text[place] = _POINT
        else:
            text[place], number = _ZERO + number % 10, number // 10
    return end + 1


@kernel
def path_data(
    points: F64x2,
    pairs: I32x2,
    firsts: I64,
    visits: I64,
    scale_x: float,
    scale_y: float,
    decimals: int,
    text: U8Out,
) -> int:
    """Write the chains from their visited tips, a line for each path. Returns the text's length.

    The scales take pixels to units of the last decimal. Points on a straight way are left out.
    """
    at = begun = 0
    for tip in visits:
        if at - begun > _PATH_BYTES:
            text[at] = _BREAK
            at = begun = at + 1
        first, last, back = firsts[tip >> 1], firsts[(tip >> 1) + 1], tip & 1
        x = y = way_x = way_y = 0.0
        command = _MOVE
        for step in range(last - first + 2):  # A point is written once the next is known.
            along = min(max(step - 1, 0), last - first - 1)
            point = pairs[last - 1 - along if back else first + along, back ^ (step > 0)]
            to_x = float(math.floor(points[point, 0] * scale_x + 0.5))
            to_y = float(math.floor(points[point, 1] * scale_y + 0.5))
            dx, dy = to_x - x, to_y - y
            if 0 < step < last - first and abs(dx) + abs(dy) < 6:
                continue  # Rounding would turn steps this small into stairs.
            turns = dx * way_y != dy * way_x or dx * way_x + dy * way_y < 0
            if step and (command == _MOVE or turns or step > last - first):
                at = _write(text, _write(text, at, command, x, decimals), _SPACE, y, decimals)
                command = _LINE if command == _MOVE else _SPACE
            if step and (dx or dy):
                way_x, way_y = dx, dy
            x, y = to_x, to_y
    return at
