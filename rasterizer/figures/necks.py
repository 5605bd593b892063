"""Telling the mouth of a bottle from a hole that is a flaw, which may be just as small.

A flaw lies along the surface that lost it, or else is ragged. A mouth is flat, and across a neck.
"""

import numpy as np

from rasterizer.figures.polygons import Polygons, area_normals
from rasterizer.jit.arrays import I64, F64x2
from rasterizer.mesh.half_edges import ends_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask, dots, lengths

_COSINE = 0.7  # A neck meets its mouth at 45° or more.
_WARP = 0.01  # How far a rim may be off its plane on average, as a share of the root of its area.


def across_necks(mesh: Mesh, open_sides: I64, holes: Polygons, normals: F64x2, wound: Mask) -> Mask:
    """Which holes are mouths. Each has one of the `normals`, as long as its area, and `wound` says
    whether its surface is all wound one way."""
    triangles, beside = triangulated(mesh), np.zeros(len(mesh.vertices), np.int64)
    np.maximum.at(beside, ends_of(triangles, open_sides).ravel(), (open_sides // 3).repeat(2))
    sizes = np.diff(holes.face_starts)
    areas, owners = lengths(normals), np.arange(len(sizes)).repeat(sizes)
    rims = area_normals(mesh.vertices, triangles[beside[holes.corners]])
    points = mesh.vertices[holes.corners]
    with np.errstate(invalid="ignore", divide="ignore"):  # What has no area is no mouth.
        units = (normals / areas[:, None])[owners]
        cosines = np.nan_to_num(dots(rims, units) / lengths(rims), nan=1.0)
        heights = dots(points - points[holes.face_starts[owners]], units)
    cosines = np.where(wound[owners], cosines, abs(cosines))
    steep = np.bincount(owners, cosines, len(sizes)) < _COSINE * sizes
    flat = np.bincount(owners, abs(heights), len(sizes)) < _WARP * np.sqrt(areas) * sizes
    return np.asarray(steep & flat)
