"""What each triangle is like, as evidence of how its mesh was made."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.smooth.vectors import Mask, crosses, lengths
from rasterizer.jit.arrays import F64, I32, U8, F64x2, I32x2
from rasterizer.mesh.topology import steps
from rasterizer.mesh.vectors import dots

# Bends are chords between unit normals: about the angle in radians.
_FLAT, _BENT, _PLEAT, _STEEP = 2e-4, 0.05, 0.25, 0.52
_SLIVER = 5  # A triangle's length over its height.
_STRIP = 0.1  # Of the square root of the area. Half a flat quad that is longer is on a CAD face.
_BLOCK = 1 << 13  # Triangles whose arrays stay in the cache.


class Facets(NamedTuple):
    normals: F64x2  # As long as twice the area.
    areas: F64
    longest: F64  # The square of its longest side.
    bent: Mask  # For each side.
    halves: Mask  # Half of a flat quad.
    curved: Mask  # On no plane, cylinder or cone of a CAD model.
    steep: F64  # The share of its sides that bend much.
    pleated: Mask  # A sliver between a convex fold and a concave one.


def facets_of(points: F64x2, triangles: I32x2, twins: I32, opposed: Mask) -> Facets:
    """`opposed` marks the sides whose twins are wound the other way."""
    count = len(triangles)
    normals, longest, shortest = np.empty((count, 3)), np.empty(count), np.empty(count, np.int8)
    blocks = [slice(*block) for block in steps(count, _BLOCK)]
    for block in blocks:
        a, b, c = (points.take(corners, axis=0) for corners in triangles[block].T)
        ways = b - a, c - b, a - c
        f, g, h = (dots(way, way) for way in ways)
        normals[block], longest[block] = crosses(ways[0], ways[1]), np.maximum(f, np.maximum(g, h))
        shortest[block] = np.where(f <= np.minimum(g, h), 0, 1 + (h < g))
    areas = lengths(normals) / 2
    units = normals / (2 * areas + 1e-300)[:, None]
    cosines = np.empty(3 * count)
    for block in blocks:
        sides = slice(3 * block.start, 3 * block.stop)
        others = units.take(twins[sides] // 3, axis=0).reshape(-1, 3, 3)
        cosines[sides] = dots(units[block, None], others).ravel()
    cosines[opposed] *= -1

    def bends(chord: float) -> Mask:
        return (cosines < 1 - chord * chord / 2) & (twins >= 0)

    flat = ~bends(_FLAT) & (twins >= 0)
    flats = _per_triangle(flat)
    halves = (flats == 1) & (_per_triangle(flat & (flats == 1).repeat(3)[twins]) == 1)
    curved = (flats == 0) | halves & (longest < _STRIP * _STRIP * np.cumsum(areas)[-1])

    pleated, folded = (flats == 0) & (longest > 2 * _SLIVER * areas), bends(_PLEAT)
    slivers, convex = np.flatnonzero(pleated), []
    for turn in (1, 2):  # Its two longer sides.
        long = 3 * slivers + (shortest[slivers] + turn) % 3
        beyond = triangles.take(twins[long] // 3 * 3 + (twins[long] + 2) % 3)
        convex.append(dots(points[beyond] - points[triangles.take(long)], normals[slivers]) < 0)
        pleated[slivers] &= folded[long]
    pleated[slivers] &= convex[0] != convex[1]
    steep = _per_triangle(bends(_STEEP)) / 3
    return Facets(normals, areas, longest, bends(_BENT), halves, curved, steep, pleated)


def _per_triangle(sides: Mask) -> U8:
    counts = sides.view(np.uint8)
    return counts[::3] + counts[1::3] + counts[2::3]
