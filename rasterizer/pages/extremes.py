"""How far a mesh would reach along each axis, were its cones, spheres and tori not faceted.

An end is one of the six ways along the axes: end 2k goes down axis k, and end 2k + 1 up it.
"""

from itertools import product

import numpy as np

from rasterizer.jit.arrays import F64, I64, F64x2, distinct
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import Piece
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask, dots, lengths, units
from rasterizer.pages.arcs import Arc, Circle
from rasterizer.pages.circle_fits import FEWEST, SAG
from rasterizer.pages.facing import normals_of
from rasterizer.pages.patches import (
    Patches,
    Tori,
    face_numbers,
    grown,
    neighbours,
    patches_of,
    rows_of,
    spheres_of,
    tori_of,
)

_STEPS = 12  # From triangle to triangle: enough for six more facets each way.
_FACING = 0.02  # The least cosine between a triangle and its end.
_WAYS = np.array([sign * way for way in np.eye(3) for sign in (-1, 1)], np.float64)
_MOST_FACES = 8  # At one end. More are copies of these, as a rule.


def bounds_of(mesh: Mesh, points: F64x2, slack: float, mirrored: bool) -> F64x2:
    """The least and the greatest x, y and z. The arguments are those of `rounds_of`."""
    heights = [sign * column for column in points.T for sign in (-1, 1)]
    reaches = np.array([each.max() for each in heights])
    if mesh.face_count and len((seeds := _seeds(mesh, heights, reaches - slack))[0]):
        triangles, numbers = grown(mesh, *seeds[:2], _STEPS)
        # What has turned from the end may be another face, whose boundary was not found.
        normals, ends = normals_of(mesh, points, mirrored, triangles)[0], seeds[2]
        if (kept := dots(normals, _WAYS[ends[numbers]]) > _FACING).any():
            left, numbers = np.unique(numbers[kept], return_inverse=True)
            patches, ends = patches_of(mesh, triangles[kept], numbers), ends[left]
            np.maximum.at(reaches, ends, _reaches(points, patches, ends, slack))
    return np.array([-reaches[::2], reaches[1::2]])


def kept_bounds(piece: Piece, points: F64x2, bounds: F64x2) -> F64x2:
    """Those of its whole's `bounds` that a piece still comes to, and for the others none at all.
    `points` are the whole's.

    A cut ends a round face on a chord, so the piece alone shows no surface there. But near a crown,
    distance grows as the square root of the gap beneath it. That tells how far the crown is from
    the outermost vertex, both by the model's size and along each edge. A piece that comes about as
    near to that vertex keeps it.
    """
    kept, extents = np.array([[np.inf] * 3, [-np.inf] * 3]), np.ptp(bounds, axis=0)
    runs = lengths(np.diff(points[piece.origins], axis=1)[:, 0])
    for (side, sign), axis in product(enumerate((-1, 1)), range(3)):
        gaps = np.maximum(sign * (bounds[side, axis] - points[:, axis]), 0)
        gap, roots = gaps.min(), np.sqrt(gaps[piece.origins])
        rows, ends = np.nonzero(gaps[piece.origins] <= 1.5 * gap)
        shares = abs(ends - piece.shares[rows])  # Of its edge, from the outermost vertex.
        diameter = min(extents[axis], np.delete(extents, axis).max())
        near = shares * runs[rows] <= np.sqrt(2 * gap * diameter)
        if (near & (shares * roots[rows].sum(axis=1) <= 1.5 * roots[rows, ends])).any():
            kept[side, axis] = bounds[side, axis]
    return kept


def _seeds(mesh: Mesh, heights: list[F64], limits: F64) -> tuple[I64, I64, I64]:
    """The triangles that touch an end which has no flat, with a number that those of one face and
    end share; and the end of each number."""
    marks = np.zeros(len(mesh.vertices), np.uint8)  # A bit for each end that a vertex is at.
    for end, each in enumerate(heights):
        marks[each >= limits[end]] |= 1 << end
    a, b, c = marks.take(triangulated(mesh)).T
    touching, lying = np.flatnonzero(a | b | c), a & b & c
    # A facet across a crown lies in the end too, but its face goes on beyond it.
    beside = lying.take(neighbours(mesh, touching))
    flats = np.bitwise_or.reduce(lying[touching] & beside[:, 0] & beside[:, 1] & beside[:, 2])
    bits = (a | b | c)[touching] & ~flats
    ends, rows = np.nonzero(bits >> np.arange(6)[:, None] & 1)
    keys = ends << 32 | face_numbers(mesh)[touching[rows]]
    found = distinct(keys)
    found = found[np.arange(len(found)) - found.searchsorted(found >> 32 << 32) < _MOST_FACES]
    kept = np.isin(keys, found)
    return touching[rows[kept]], found.searchsorted(keys[kept]), found >> 32


def _reaches(points: F64x2, patches: Patches, ends: I64, slack: float) -> F64:
    """How far each patch's surface goes toward its end."""
    own, sets = points[patches.vertices], patches.of_vertices
    axes, signs, ways = ends // 2, ends % 2 * 2 - 1, _WAYS[ends]
    heights = dots(own, ways[sets])
    outermost = np.lexsort((heights, sets))[np.bincount(sets).cumsum() - 1]
    faceted, corners = heights[outermost], own[patches.corners]

    def to_tips(tips: F64x2, known: F64, radii: F64, exact: Mask) -> F64:
        """A tip counts if it is no further past what is `known` than a facet sags."""
        if (kept := exact & (dots(tips, ways) < known + SAG * radii)).any():
            kept &= _is_over(tips, corners, patches.of_triangles, axes)
        return np.where(kept, dots(tips, ways), faceted)

    centres, radii, on_ball = spheres_of(own, patches, slack)
    found = [faceted, to_tips(centres + ways * radii[:, None], faceted, radii, on_ball)]
    for axis in range(3):
        turn = [(axis + 1) % 3, (axis + 2) % 3, axis]  # So that this axis is the third.
        turned, (rows, owners) = own[:, turn], rows_of(own[:, axis], sets)
        rims = rows == rows[outermost][sets]
        if (sizes := np.bincount(sets, rims)).max() < 3:
            continue
        tori, back = tori_of(turned, patches, rims, np.bincount(owners), slack), np.argsort(turn)
        radii, is_rim = tori.rings[2], tori.on_ring & (axes != axis)
        tips = np.column_stack([*tori.rings[:2], own[outermost, axis]])[:, back]
        tips += ways * radii[:, None]
        crowns = _tips(tori, ways[:, turn], turned[outermost])[:, back]
        known = np.where(is_rim, dots(tips, ways), faceted)
        found.append(to_tips(crowns, known, tori.profiles[2], tori.on_torus))
        # A sharp rim, as of a cone, reaches as far as its circle, unless it has a flat.
        reaches = to_tips(tips, faceted, radii, is_rim & (sizes >= FEWEST))
        for k in np.flatnonzero(reaches > np.max(found, axis=0) + slack).tolist():
            rim = turned[rims & (sets == k), :2]
            arc = Arc(Circle(*tori.rings[:, k].tolist()), rim, np.ones(len(rim)))
            if arc.is_round_toward(turn.index(axes[k]), signs[k]):
                found[-1][k] = reaches[k]
    return np.asarray(np.max(found, axis=0))


def _tips(tori: Tori, ways: F64x2, near: F64x2) -> F64x2:
    """The point of each torus that is furthest one way. Along its axis a whole ring is, and then it
    is the point of that which is beside `near`."""
    (x, y, _), _, (major, z, minor), _ = tori
    middles = np.column_stack([x, y, z])
    outward = np.where(ways[:, 2:] == 0, ways, units((near - middles) * (1, 1, 0)))
    return np.asarray(middles + outward * major[:, None] + ways * minor[:, None])


def _is_over(tips: F64x2, corners: F64, owners: I64, axes: I64) -> Mask:
    """Whether each patch, seen along its axis, has a triangle round its tip. It has none if a hole
    or a flat has taken the tip away."""
    offsets, rows = corners - tips[owners, None], np.arange(len(owners))
    x, y = (offsets[rows, :, (axes[owners] + k) % 3].T for k in (1, 2))
    a, b, c = (x[k - 1] * y[k] - y[k - 1] * x[k] for k in range(3))
    within = abs(a) + abs(b) + abs(c) < 1.001 * abs(a + b + c)  # They have one sign.
    return np.bincount(owners, within) > 0
