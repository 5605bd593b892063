"""Hidden lines where a grid is no help: among many long thin triangles, as in CAD fans.

Edges are taken in bundles. A bundle drops the triangles that miss its shaft or lie behind it. If
one layer of triangles covers the shaft, all the bundle is hidden, however many triangles each
edge passes under. Otherwise it is halved, until testing every pair is cheap.
"""

from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import (
    F64,
    I32,
    F64Out,
    F64x2Out,
    I32Out,
    I32x2Out,
    I64Out,
    U8Out,
)
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.jit.simd import bit_count, load, pack, store
from rasterizer.mesh.half_edges import link_sides, sides_of
from rasterizer.visibility import occlusion, shafts
from rasterizer.visibility.occlusion import edge_of
from rasterizer.visibility.records import PART_SEEN, Cuts, Geometry, Region, add_cut, collected
from rasterizer.visibility.shaft_classes import BATCH, EACH, classify
from rasterizer.visibility.shafts import Piece, Shaft, piece_at, put_piece
from rasterizer.visibility.tolerances import INSET, MIN_LENGTH, MIN_SPREAD

_FEW = 5
_PER_SHARE = 1000  # Edges.
# The tests that a region may spend: at first, for each edge, and for each cell of its length.
_CREDIT, _PER_EDGE, _PER_CELL = 60_000, 160, 30
_SEED = shafts.IN_FRONT | shafts.OVER_MIDDLE


class _Scratch(NamedTuple):
    triangles: I32Out  # The region's. Those that matter to a bundle are moved to the front.
    pieces: F64x2Out  # Several rows of `Piece` for each edge. A bundle is a range of them.
    keys: F64Out  # For each piece: negative if it goes to the first half.
    waiting: I32x2Out  # A stack of bundles: first piece, end, and how many triangles matter.
    latest: I32Out  # For each edge, its last cut, or -1.
    stack: I32Out
    classes: (
        I32Out  # For each triangle of the geometry: its class, and above it the bundle's number.
    )
    credit: I64Out  # One: the tests that are left.


def bundled_cuts(
    geometry: Geometry, regions: list[Region], limited: bool, flags: U8Out, threads: int
) -> tuple[list[Cuts], list[Region]]:
    """The cuts in some regions, and if the work is `limited`, the edges that proved too costly."""
    # Only the regions' own triangles are linked, which in a large model are a small share.
    used = np.zeros(len(geometry.triangles), np.bool_)
    for region in regions:
        used[region.triangles] = True
    numbers = used.nonzero()[0]
    geometry = geometry._replace(triangles=geometry.triangles.take(numbers, axis=0))
    twins = link_sides(*sides_of(geometry.triangles), int(geometry.triangles.max(initial=0)) + 1)

    def work(region: Region) -> tuple[Cuts, bool]:
        (box, triangles, edges), room = region, 8 * len(region.edges)
        flags[4 * edges + PART_SEEN] = 1  # So that their stretches alone decide.
        credit = np.empty(1, np.int64)

        def find(cuts: Cuts) -> int:
            credit[0] = _CREDIT if limited else 1 << 62
            scratch = _Scratch(
                numbers.searchsorted(triangles).astype(np.int32),
                np.empty((room, 10)),
                np.empty(room),
                np.empty((256, 3), np.int32),
                np.full(len(edges), -1, np.int32),
                np.empty_like(triangles),
                np.zeros(len(geometry.triangles), np.int32),
                credit,
            )
            mirrored = np.array(box) * (1, 1, -1, -1)
            return hide_in_bundles(geometry, twins, mirrored, edges, scratch, cuts)

        return collected(find, flags, 2 * room), credit[0] < 0

    # The shares do not follow the threads, because a cut's last bits depend on its bundle.
    shares = [
        region._replace(edges=edges)
        for region in regions
        for edges in np.array_split(region.edges, _parts_for(len(region.edges)))
    ]
    done = threading.spread(work, shares, threads)
    left = [share for share, (_, gave_up) in zip(shares, done, strict=True) if gave_up]
    return [cuts for cuts, _ in done], left


def _parts_for(edges: int) -> int:
    """Each share looks through all the triangles, so only a large region has more than four."""
    if edges <= 4 * _PER_SHARE:
        return 2 if edges > _PER_SHARE else 1
    return min(max(edges // (8 * _PER_SHARE), 4), 32)


@routine
def _partition(pieces: F64x2Out, keys: F64Out, start: int, stop: int) -> int:
    """Move the pieces whose key is negative to the front, and return where the others begin."""
    for row in range(start, stop):
        if keys[row] < 0:
            moved = piece_at(pieces, row)
            put_piece(pieces, row, piece_at(pieces, start))
            put_piece(pieces, start, moved)
            start += 1
    return start


@helper
def _halved(
    shaft: Shaft, pieces: F64x2Out, keys: F64Out, start: int, stop: int, surplus: int
) -> tuple[int, int]:
    """Split a bundle in the way that the fewest pieces and triangles end up in both halves.

    `surplus` more triangles lie on its long axis than on its short one. Returns where the second
    half begins and ends.
    """
    thickness, between = shaft.slab.thickness, 0
    for row in range(start, stop):
        p, q, _, _ = piece_at(pieces, row)
        keys[row] = shafts.height(shaft.slab, (p + q) * 0.5) - thickness / 2
        between += abs(keys[row]) < thickness / 6
    spreads, widest = shaft.highest - shaft.lowest, 0
    for lane in range(1, 4):
        widest = lane if spreads[lane] > spreads[widest] else widest
    count, depth = stop - start, thickness / shaft.pixel_depth
    layered = between == 0 and thickness > 4 * shaft.max_depth_tolerance
    cuttable = shaft.length > MIN_LENGTH * piece_at(pieces, start).e and stop + count <= len(pieces)
    cut = cuttable and surplus > count and max(spreads[widest], depth) < 2 * shaft.length
    if layered or (not cut and depth > 2 * spreads[widest]):
        middle = _partition(pieces, keys, start, stop)
        if start < middle < stop:
            return middle, stop
    if not cut and spreads[widest] > MIN_SPREAD * piece_at(pieces, start).e:
        centre = (shaft.lowest + shaft.highest) * 0.5
        for row in range(start, stop):
            p, q, _, _ = piece_at(pieces, row)
            keys[row] = (shafts.along_and_across(shaft.axis, p, q) - centre)[widest]
        return _partition(pieces, keys, start, stop), stop
    if not cuttable:
        return start, stop
    for row in range(start, stop):
        p, q, item, e = piece_at(pieces, row)
        put_piece(pieces, row, Piece(p, (p + q) * 0.5, item, e))
        put_piece(pieces, row + count, Piece((p + q) * 0.5, q, item, e))
    return stop, stop + count


@routine
def _sift(
    geometry: Geometry, shaft: Shaft, members: I32Out, known: int, number: int, classes: I32Out
) -> tuple[int, int, int]:
    """Move those of the first `known` members that matter to the front, and note their classes.

    Returns how many they are; how many more lie on the long axis than on the short one; and a seed
    for `covered`, or -1.
    """
    (points, triangles, _, _, tolerance), kept, surplus, seed = geometry, 0, 0, -1
    for first in range(0, known, BATCH):
        found = classify(shaft, points, triangles, members, first, known - 1, tolerance)
        surplus += bit_count(found & shafts.ON_LONG_AXIS * EACH)
        surplus -= bit_count(found & shafts.ON_SHORT_AXIS * EACH)
        for member in range(first, min(first + BATCH, known) if found else first):
            triangle, own, found = int(members[member]), found & 255, found >> 8
            members[member], members[kept] = members[kept], triangle
            classes[triangle], kept = number << 8 | own, kept + int(own != 0)
            if own & _SEED == _SEED and (seed < 0 or own & occlusion.SIDES == 0):
                seed = triangle
    return kept, surplus, seed


@kernel
def hide_in_bundles(
    geometry: Geometry, twins: I32, box: F64, chosen: I32, scratch: _Scratch, cuts: Cuts
) -> int:
    """Cut the chosen edges within a mirrored box. Returns the number of cuts, fitting or not."""
    points, triangles, edges, _, tolerance = geometry
    members, pieces, keys, waiting, latest, stack, classes, credit = scratch
    stop = count = number = 0
    for item in range(len(chosen)):
        edge = edge_of(points, edges, chosen[item], tolerance)
        first, last = occlusion.within_box(edge.a, edge.b, load(box, 0, 4) - edge.e / 2)
        if first < last:
            inset = INSET * min(edge.gap, last - first)
            a = pack(edge.a[0], edge.a[1], edge.a[2], 0.0)
            step = pack(edge.b[0], edge.b[1], edge.b[2], 1.0) - a
            p, q = a + step * (first + inset), a + step * (last - inset)
            put_piece(pieces, stop, Piece(p, q, item, edge.e))
            cells = max(abs(q[0] - p[0]), abs(q[1] - p[1])) / tolerance.max_cell
            stop, credit[0] = stop + 1, credit[0] + _PER_EDGE + int(_PER_CELL * cells)
    store(waiting, 0, pack(np.int32(0), stop, len(members)))
    depth = 1 if stop else 0

    while depth and credit[0] >= 0:
        depth, number = depth - 1, number % 0x7FFFFF + 1
        start, stop, known = int(waiting[depth, 0]), int(waiting[depth, 1]), int(waiting[depth, 2])
        shaft = shafts.fit(pieces, start, stop, tolerance)
        kept, surplus, seed = _sift(geometry, shaft, members, known, number, classes)
        credit[0] -= known + stop - start
        if shaft.speck and stop - start > _FEW:  # As at a fan's hub: its middle decides.
            whole, kept = seed >= 0, 0
        else:
            whole = seed >= 0 and shafts.covered(points, triangles, twins, classes, seed, stack)
        if not whole and min(kept, stop - start) > _FEW and depth + 2 <= len(waiting):
            middle, end = _halved(shaft, pieces, keys, start, stop, surplus)
            if start < middle < end:
                store(waiting, 3 * depth, pack(np.int32(start), middle, kept, middle, end, kept))
                depth += 2
                continue
        credit[0] -= 0 if whole else kept * (stop - start)
        for member in range(1 if whole else kept):
            occluder = occlusion.occluder_of(points, triangles, members[member], tolerance.errors)
            for row in range(start, stop):
                p, q, item, _ = piece_at(pieces, row)
                first, last = min(p[3], q[3]), max(p[3], q[3])
                if not whole:
                    edge = edge_of(points, edges, chosen[item], tolerance)
                    if not occlusion.may_hide(occluder, edge, tolerance):
                        continue
                    hidden = occlusion.hidden_by(occluder, edge, tolerance)
                    first, last = max(first, hidden[0]), min(last, hidden[1])
                if first < last and not _extended(cuts.stretches, latest[item], first, last):
                    latest[item], count = count, add_cut(cuts, count, chosen[item], first, last)
    return count


@helper
def _extended(stretches: F64x2Out, row: int, start: float, stop: float) -> bool:
    """Make a stretch part of an earlier one, if there is one and they touch."""
    if not (0 <= row < len(stretches) and start <= stretches[row, 1] and stop >= stretches[row, 0]):
        return False
    store(stretches, 2 * row, pack(min(start, stretches[row, 0]), max(stop, stretches[row, 1])))
    return True
