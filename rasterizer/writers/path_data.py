"""Polylines as the text of SVG paths, or of PDF's."""

import math

import numpy as np

from rasterizer.drawing.plotting import Polylines
from rasterizer.jit.arrays import I64, U8, F64x2, I32x2, U8Out
from rasterizer.jit.decorators import kernel, routine

# The most bytes that a point takes.
_POINT_BYTES = 38
_PATH_BYTES = 1 << 16
_MOVE, _LINE, _SPACE, _POINT, _ZERO, _BREAK, _CLOSE = b"ML .0\nZ"
_LOWER_CASE = ord("a") - ord("A")
_SVG, _CLOSING_SVG, _PDF = range(3)


def paths(lines: Polylines, across: float, down: float, decimals: int, closing: bool) -> list[str]:
    """The data of as many paths as it takes. A pixel is `across` by `down` on the page.

    With `closing`, a polyline that ends where it began is marked as closed.
    """
    form = _CLOSING_SVG if closing else _SVG
    return str(_spelled(lines, across, down, decimals, form).data, "ascii").split("\n")


def operators(lines: Polylines, across: float, down: float, decimals: int) -> bytes:
    """The same as one path of PDF, in which each point has a line and its command follows it."""
    return _spelled(lines, across, down, decimals, _PDF)[1:].tobytes() + b"\n"


def _spelled(lines: Polylines, across: float, down: float, decimals: int, form: int) -> U8:
    room = (lines.firsts[-1] - lines.firsts[0] + len(lines.firsts)) * _POINT_BYTES
    text, scale = np.empty(room, np.uint8), 10**decimals
    return text[: _spell(*lines, across * scale, down * scale, decimals, form, text)]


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
def _spell(
    points: F64x2,
    pairs: I32x2,
    firsts: I64,
    visits: I64,
    scale_x: float,
    scale_y: float,
    decimals: int,
    form: int,
    text: U8Out,
) -> int:
    """Write the chains from their visited tips, a line for each path. Returns the text's length.

    The scales take pixels to units of the last decimal. Points on a straight way are left out.
    """
    at = begun = 0
    for tip in visits:
        if at - begun > _PATH_BYTES and form != _PDF:
            text[at] = _BREAK
            at = begun = at + 1
        first, last, back = firsts[tip >> 1], firsts[(tip >> 1) + 1], tip & 1
        x = y = way_x = way_y = start_x = start_y = 0.0
        command, corners = _MOVE, 0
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
                at = _write(text, at, _BREAK if form == _PDF else command, x, decimals)
                at = _write(text, at, _SPACE, y, decimals)
                if form == _PDF:
                    text[at], text[at + 1] = _SPACE, (_LINE if corners else _MOVE) + _LOWER_CASE
                    at += 2
                if command == _MOVE:
                    start_x, start_y = x, y
                command, corners = _LINE if command == _MOVE else _SPACE, corners + 1
            if step and (dx or dy):
                way_x, way_y = dx, dy
            x, y = to_x, to_y
        if form == _CLOSING_SVG and corners > 3 and abs(x - start_x) + abs(y - start_y) < 6:
            text[at] = _CLOSE
            at += 1
    return at
