"""Finding open and curved slots by their ends: hollow half cylinders whose wall runs on."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping

import numpy as np

from rasterizer.jit.arrays import F64x2, I32x2, distinct
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.triangulation import triangulated
from rasterizer.pages.arcs import Arc, Circle
from rasterizer.pages.circle_fits import ROUND, refitted
from rasterizer.pages.walls import Walls

_CLEAR = 0.9  # The share of an open slot's width that must be clear all the way out,
_LEVELS = np.array([0.1, 0.5, 0.9])  # at these shares of its wall's height.


def open_and_curved_slots(
    mesh: Mesh,
    points: F64x2,
    walls: Walls,
    arcs: Mapping[int, Arc],
    closed: Container[int],
    slack: float,
) -> Iterator[Circle]:
    """Each as one of its ends. `arcs` are by their walls, and `closed` has the walls that are known
    to be closed straight slots."""
    triangles, sizes = triangulated(mesh), np.bincount(walls.numbers)
    holes = [(wall, arc) for wall, arc in arcs.items() if arc.circle.hole]
    if not (halves := [(wall, way) for wall, arc in holes if (way := arc.opening())]):
        return
    # An end is a wall of its own, and also part of a larger one that takes in the slot's sides.
    ranks = sizes[walls.numbers] * len(sizes) + walls.numbers
    largest, members = np.zeros(len(triangles), np.int64), np.argsort(walls.numbers, kind="stable")
    np.maximum.at(largest, walls.triangles, ranks)
    own = np.split(walls.triangles[members], sizes.cumsum()[:-1])
    ends = defaultdict[int, list[tuple[int, Circle]]](list)
    for wall, way in halves:
        end, whole = arcs[wall].circle._replace(opening=way), largest[own[wall][0]] % len(sizes)
        if whole not in closed and not any(end.is_same(other) for _, other in ends[whole]):
            ends[whole].append((wall, end))
    for whole, found in ends.items():
        # A slot that goes half way round has a third and larger half: its outer side.
        corners = triangles[own[whole]]
        pair = sorted((end for _, end in found), key=lambda end: end.radius)[:2]
        if pair[1:] and (slot := _curved(points[distinct(corners), :2], pair, slack)):
            yield slot
            continue
        for wall, end in found:
            heights = points[triangles[own[wall]], 2]
            levels = heights.min() + np.ptp(heights) * _LEVELS
            if _has_flats(end, points[corners], slack) and all(
                _is_open(end, level, points, triangles) for level in levels
            ):
                yield end


def _from_end(end: Circle, points: F64x2) -> tuple[F64x2, F64x2]:
    """How far each point is across the slot, and along it from the centre of this end."""
    (a, b), x, y = end.opening or (0.0, 0.0), points[..., 0] - end.x, points[..., 1] - end.y
    return y * a - x * b, x * a + y * b


def _has_flats(end: Circle, corners: F64x2, slack: float) -> bool:
    """Whether, of the triangles with these corners, some run straight on from each side of an end
    for its radius at least. With shorter sides it is a scallop."""
    (across, along), tolerance = _from_end(end, corners), ROUND * end.radius + slack
    flats = (along[(abs(across - s * end.radius) <= tolerance).all(axis=1)] for s in (-1, 1))
    return all(
        flat.size and flat.min() <= tolerance and flat.max() >= end.radius - tolerance
        for flat in flats
    )


def _is_open(end: Circle, height: float, points: F64x2, triangles: I32x2) -> bool:
    """Whether the mesh's section at this height leaves the way out of an end clear."""
    a, b, c = (points[:, 2] > height).take(triangles.T)
    corners = points[triangles[(a != b) | (b != c)]]
    tails, heads = corners.reshape(-1, 3), np.roll(corners, 1, axis=1).reshape(-1, 3)
    cut = (tails[:, 2] > height) != (heads[:, 2] > height)  # Two sides of each triangle.
    tails, heads = tails[cut], heads[cut]
    shares = (height - tails[:, 2:]) / (heads[:, 2:] - tails[:, 2:])
    lines = (tails + shares * (heads - tails)).reshape(-1, 2, 3)
    across, along = _from_end(end, lines)
    # Each line is judged by its point that is nearest to the slot's middle.
    run, rise = np.diff(across)[:, 0], np.diff(along)[:, 0]
    shares = (-across[:, 0] / np.where(run == 0, 1, run)).clip(0, 1)
    within = abs(across[:, 0] + shares * run) < _CLEAR * end.radius
    return not (within & (along[:, 0] + shares * rise > 0)).any()


def _curved(points: F64x2, ends: list[Circle], slack: float) -> Circle | None:
    """If the points are on these two ends, and on two concentric arcs that join them."""
    # The end that opens most to the left has its back to the column of callouts.
    first, last = sorted(ends, key=lambda end: (round((end.opening or (0,))[0], 2), end.y))
    radius, tolerance = first.radius, ROUND * first.radius + slack
    aside, ahead = map(float, _from_end(first, np.array(last[:2])))
    if abs(last.radius - radius) > tolerance or abs(aside) < 10 * tolerance:
        return None
    # The centre line is the circle that leaves one end the way it opens, and goes through the
    # other. Its centre is `bend` across from the first: (aside - bend)² + ahead² = bend².
    bend = (aside * aside + ahead * ahead) / (2 * aside)
    on_ends = np.zeros(len(points), np.bool_)
    for end in ends:
        x, y = _from_end(end, points)
        on_ends |= (abs(np.sqrt(x * x + y * y) - radius) <= tolerance) & (y < -tolerance)
    x, y = _from_end(first, points[~on_ends])
    outer = (x - bend) * (x - bend) + y * y > bend * bend
    if abs(bend) <= radius or outer.all() or not outer.any():
        return None
    # The way that a small end opens tells the centre far less well than the outer side does.
    weights = np.ones(np.count_nonzero(outer))
    fit = refitted(x[outer], y[outer], weights, np.zeros(len(weights), np.int64), slack)
    a, b, outside = fit[:, 0].tolist()
    side = Arc(Circle(a, b, outside), np.column_stack([x, y])[outer], weights)
    off = np.sqrt((x - a) * (x - a) + (y - b) * (y - b)) - outside + 2 * radius * ~outer
    if abs(off).max() > tolerance or not side.is_smooth():
        return None
    run = last.x - first.x, last.y - first.y
    return first._replace(to_other_end=run, bend=outside - radius)
