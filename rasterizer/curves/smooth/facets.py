"""What each triangle is like, as evidence of how its mesh was made."""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, I32, I64, U8, F64Out, F64x2, F64x2Out, I32x2, U8Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import bits, pack, store
from rasterizer.jit.vectors import crossed, dot, length, triple
from rasterizer.mesh.vectors import Mask, dots

# A side has a bit for each bend that it exceeds. Those are chords between unit normals: about the
# angle in radians. It has another bit if its twin is wound the other way.
_CURVED, BENT, _FOLDED, _STEEP, OPPOSED = 1, 2, 4, 8, 16
_CHORDS = 2e-4, 0.05, 0.25, 0.52
_SLIVER = 5  # A triangle's length over its height.
_ALIKE = 0.1  # How much the squares of two pleats' lengths may differ.
_STRIP = 0.1  # Of the square root of the area. Half a flat quad that is longer is on a CAD face.


class Facets(NamedTuple):
    normals: F64x2
    areas: F64
    wholes: F64  # The area of each shell.
    longest: F64  # The square of its longest side.
    bends: U8  # For each side.
    halves: Mask  # Half of a flat quad.
    curved: Mask  # On no plane, cylinder or cone of a CAD model.
    steep: U8  # How many of its sides bend much.
    crisp: Mask  # It is, or is half of, a facet with steep sides. Noise makes few.
    pleated: Mask  # A sliver between a convex fold and a concave one, beside another like it.


def facets_of(points: F64x2, triangles: I32x2, twins: I32, shells: I64) -> Facets:
    count = len(triangles)
    normals, (areas, longest) = np.empty((count, 3)), np.empty((2, count))
    bends, wholes = np.empty(3 * count, np.uint8), np.zeros(int(shells.max()) + 1)
    _measure(points, triangles.reshape(-1), twins, shells, normals, areas, wholes, longest, bends)
    flats = _per_triangle(flat := (bends & _CURVED) == 0)
    halves, sides = np.zeros(count, np.bool_), np.flatnonzero(flat & (flats == 1).repeat(3))
    halves[sides // 3] = flats[twins[sides] // 3] == 1
    curved = (flats == 0) | halves & (longest < _STRIP * _STRIP * np.cumsum(wholes)[-1])

    folded, pleated = (bends & _FOLDED) > 0, np.zeros(count, np.bool_)
    slivers = np.flatnonzero((flats == 0) & (_per_triangle(folded) > 1))
    slivers = slivers[longest[slivers] > 2 * _SLIVER * areas[slivers]]
    corners = points[triangles[slivers]]
    ways = np.roll(corners, -1, axis=1) - corners
    long = 3 * slivers + (dots(ways, ways).argmin(axis=1) + np.array([[1], [2]])) % 3
    beyond = triangles.take(twins[long] // 3 * 3 + (twins[long] + 2) % 3)
    convex = dots(points[beyond] - points[triangles.take(long)], normals[slivers]) < 0
    pleated[slivers] = folded[long].all(axis=0) & (convex[0] != convex[1])
    # A low-polygon model has such slivers too, by chance, but a zigzag repeats itself.
    beside = twins.reshape(-1, 3)[slivers].T
    alike = abs(longest[beside // 3] - longest[slivers]) < _ALIKE * longest[slivers]
    pleated[slivers] &= (pleated[beside // 3] & alike & (beside >= 0)).any(axis=0)
    steep = _per_triangle((bends & _STEEP) > 0)
    # A twisted quad with two steep sides does not count: those run on as the helices of a gear.
    crisp = (steep + (_per_triangle((bends & BENT) > 0) < 3) == 3) | halves & (steep > 0)
    return Facets(normals, areas, wholes, longest, bends, halves, curved, steep, crisp, pleated)


def _per_triangle(sides: Mask) -> U8:
    counts = sides.view(np.uint8)
    return counts[::3] + counts[1::3] + counts[2::3]


@kernel
def _measure(
    points: F64x2,
    corners: I32,
    twins: I32,
    shells: I64,
    normals: F64x2Out,
    areas: F64Out,
    wholes: F64Out,
    longest: F64Out,
    bends: U8Out,
) -> None:
    """A border counts as curved, and no more."""
    chords = pack(_CHORDS[0], _CHORDS[1], _CHORDS[2], _CHORDS[3])
    for t in range(len(areas)):
        a, b = triple(points, corners[3 * t]), triple(points, corners[3 * t + 1])
        c = triple(points, corners[3 * t + 2])
        normal = crossed(b - a, c - b)
        size = length(normal)
        store(normals, 3 * t, normal / size)
        areas[t] = size / 2
        wholes[shells[t]] += size / 2
        longest[t] = max(dot(b - a, b - a), dot(c - b, c - b), dot(a - c, a - c))
    for side in range(len(twins)):
        bends[side], twin = _CURVED, twins[side]
        if twin >= 0:
            cosine = dot(triple(normals, side // 3), triple(normals, twin // 3))
            opposed = corners[side] == corners[twin]
            exceeded = 1 - chords * chords / 2 > (-cosine if opposed else cosine)
            bends[side] = bits(exceeded) + OPPOSED * opposed
