"""A crowd's regions, from where its colour changes along close scan lines.

In hair or grass nearly all crossings of outlines are hidden, and they grow with the square of the
crowd. Scan lines meet only what shows. A border that goes straight on from one line to the next
is one *strand*. Between two lines, an even number of each colour's strands end, and however those
are joined in pairs, the even-odd rule fills the lines themselves exactly. Neighbours are joined,
at the corner where they meet if they do.
"""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from rasterizer import threads as threading
from rasterizer.drawing import linking
from rasterizer.drawing.layering import Ranks
from rasterizer.drawing.solids import Solid
from rasterizer.drawing.span_buffer import Y0, Y2, borders_along, triangle_rows
from rasterizer.jit.arrays import F64, I32, I64, F64x2

# Scan lines to a pixel, and along the window's longer side, at least.
_PER_PIXEL, _PER_SIDE = 4, 7680
_CELL = 8  # A cell's width, in gaps between lines.
_BAND, _AT_ONCE = 64, 6  # Lines that are scanned together, and such bands for each thread.
_STRAIGHT = 1e-2  # In gaps between lines: how far a strand may be from where it was heading.
# A picture is cut across after so many strands, as XML parsers refuse an attribute of 10 MB.
_MOST_STRANDS = 150_000


def scanned_rings(
    solid: Solid, ranks: Ranks, threads: int, *, whole: bool
) -> Iterator[tuple[int, F64x2, I64]]:
    """Colours as the bits of a pixel, each with points and where each ring's start. With `whole`,
    the picture is never cut across."""
    left, top, right, bottom = solid.window
    per_pixel = max(_PER_PIXEL, math.ceil(_PER_SIDE / max(right - left, bottom - top, 1)))
    ys = top + (np.arange((bottom - top) * per_pixel) + 0.5) / per_pixel
    cells = math.ceil((right - left) * per_pixel / _CELL)
    edges = left + (right - left) * np.arange(cells + 1) / max(cells, 1)
    colors = ranks.colors
    triangles, held = triangle_rows(solid, ranks), list[F64]()
    tops, bottoms = triangles[:, Y0].copy(), triangles[:, Y2].copy()

    def scan(start: int) -> F64 | None:
        some = ys[start : start + _BAND]
        if not len(near := np.flatnonzero((tops <= some[-1]) & (bottoms > some[0]))):
            return None
        borders = borders_along(triangles.take(near, axis=0), some, edges, solid.uniform)
        return _strands(borders, start, 1 / per_pixel, colors)

    starts, step = range(0, len(ys) if cells else 0, _BAND), _AT_ONCE * threads
    for first in range(0, len(starts), step):
        for strands in threading.spread(scan, starts[first : first + step], threads):
            held += [] if strands is None else [strands]
            if not whole and sum(map(len, held)) > _MOST_STRANDS:
                yield from _rings(np.concatenate(held), colors, solid, 1 / per_pixel)
                held.clear()
    if held:
        yield from _rings(np.concatenate(held), colors, solid, 1 / per_pixel)


def _strands(borders: F64x2, first_line: int, gap: float, colors: I32) -> F64:
    """(n, 2, 4): the upper and lower end of each strand, once for the colour on either side.

    An end is its line, its x, its slope and the number of that colour.
    """
    lines, x, slopes, rights = borders.T.copy()
    lefts, numbers = np.roll(rights, 1), np.arange(len(x))  # Each line ends with no colour.
    heading, stride = x + slopes * gap, x.max(initial=0) + 1
    nexts = np.searchsorted(lines * stride + x, (lines + 1) * stride + heading - _STRAIGHT * gap)
    nexts = nexts.clip(max=len(x) - 1)
    goes_on = (lines[nexts] == lines + 1) & (abs(x[nexts] - heading) < _STRAIGHT * gap)
    goes_on &= (slopes[nexts] == slopes) & (lefts[nexts] == lefts) & (rights[nexts] == rights)
    firsts, onward = numbers.copy(), np.flatnonzero(goes_on)
    firsts[nexts[onward[::-1]]] = onward[::-1]  # If two lead to one border, the first has it.
    is_last = np.ones(len(x), np.bool_)
    is_last[firsts[firsts != numbers]] = False
    for start, stop in pairwise(np.searchsorted(lines, np.arange(_BAND + 1))):
        firsts[start:stop] = firsts[firsts[start:stop]]
    lasts = np.flatnonzero(is_last)
    both = np.tile(borders[np.column_stack([firsts[lasts], lasts])], (2, 1, 1))
    both[: len(lasts), :, 3] = lefts[lasts, None]
    both[..., 0] += first_line
    return np.asarray(both[np.append(colors, 0)[both[:, 0, 3].astype(np.int64)] != 0])


def _rings(strands: F64, colors: I32, solid: Solid, gap: float) -> Iterator[tuple[int, F64x2, I64]]:
    strands = strands[np.argsort(strands[:, 0, 3], kind="stable")]
    present, starts = np.unique(strands[:, 0, 3].astype(np.int64), return_index=True)
    starts = np.append(starts, len(strands)).astype(np.int64)
    partners, corners, counts = _joints(strands, gap)
    corners += (0, solid.window[1])
    corners[..., 0] = corners[..., 0].clip(solid.window[0], solid.window[2])

    ends = np.arange(2 * len(strands), dtype=np.int32).reshape(-1, 2)
    walked, firsts, runs = np.empty_like(ends), np.empty(len(ends) + 1, "i8"), np.zeros_like(starts)
    linking.walk(ends, starts, partners, walked, firsts, runs)
    left_by = walked[:, 1]
    points = corners[left_by][np.arange(2) < counts[left_by, None]]
    places = np.append(0, np.cumsum(counts[left_by]))[firsts[: runs[-1] + 1]]
    for swatch, (first, stop) in zip(present, pairwise(runs), strict=True):
        own = places[first : stop + 1]
        if len(own := own[np.diff(own, prepend=-1) > 0]) > 1:
            yield int(colors[swatch]), points[own[0] : own[-1]], own - own[0]


def _joints(strands: F64, gap: float) -> tuple[I32, F64, I64]:
    """For each end, the end that it is joined to; then two points on the way there, and how many
    of those it takes. Their y is from the window's top."""
    lines, x, slopes, swatches = strands.reshape(-1, 4).T.copy()
    is_lower = np.arange(len(x)) % 2
    levels, way = lines + is_lower, (is_lower - 0.5) * gap  # To halfway to the next line.
    exact = x + slopes * way
    reached = exact.clip(x - _CELL * gap, x + _CELL * gap)  # A flat side may end long before.
    # One key sorts several times as quickly as three. No picture has 2**18 lines or gaps across.
    keys = ((reached - reached.min(initial=np.inf)) * (64 / gap)).astype(np.int64)
    keys |= (swatches * 2**18 + levels).astype(np.int64) << 24
    a, b = np.argsort(keys, kind="stable").astype(np.int32).reshape(-1, 2).T.copy()
    partners = np.empty(len(x), np.int32)
    partners[a], partners[b] = b, a

    apart, closing = exact[b] - exact[a], slopes[a] - slopes[b]
    meet = abs(apart) < abs(closing) * gap / 2
    down = np.divide(apart, closing, out=np.zeros(len(a)), where=meet)
    at, reach = exact[a] + slopes[a] * down, _CELL * gap
    meet &= (np.minimum(x[a], x[b]) - reach < at) & (at < np.maximum(x[a], x[b]) + reach)
    straight = (closing == 0) & (abs(apart) < _STRAIGHT * gap) & (is_lower[a] != is_lower[b])

    corners, counts = np.empty((len(x), 2, 2)), np.empty(len(x), np.int64)
    corners[:, 0, 0], corners[:, 1, 0] = reached, reached[partners]
    corners[..., 1] = (levels * gap)[:, None]
    for ends in a, b:
        corners[ends[meet], 0, 0] = at[meet]
        corners[ends[meet], 0, 1] += down[meet]
        counts[ends] = np.where(straight, 0, 2 - meet)
    return partners, corners, counts
