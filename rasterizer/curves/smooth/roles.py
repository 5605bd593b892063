"""What each span of an organic object is to the tidying of strokes."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rasterizer.camera.projection import Projection
from rasterizer.curves.instances import Instances
from rasterizer.curves.segments import Kind, Segments
from rasterizer.curves.smooth.graphs import Mask
from rasterizer.curves.smooth.lines import organic_edges, organic_regions, rays_to
from rasterizer.curves.smooth.regions import Regions
from rasterizer.curves.smooth.vectors import dots
from rasterizer.curves.wireframe import of_smooth_surfaces
from rasterizer.jit.arrays import F64, I32, I64, F64x2

# A silhouette edge is stubble where the cosine between the smooth normal and the view exceeds this.
_GRAZING = 0.12
_ROOM, _MOST_ROOM = 3.0, 12.0  # Pixels between a stroke and one that it doubles.


class Role(IntEnum):
    """Where two strokes are too close, that with the lower role stays."""

    FIXED = 0  # A feature edge that is not in an organic region.
    OUTLINE = 1  # A silhouette edge or a border.
    SHARP = 2
    CONTOUR = 3  # A silhouette of the smooth surface.
    RIDGE = 4
    OTHER = 5  # Neither changed nor heeded.


class Roles(NamedTuple):
    """A row for each span."""

    roles: I64
    rooms: F64  # How far from other ink it must be to count; -1 for stubble.
    firm: Mask  # On a border or a sharp crease.
    backward: Mask  # An outline that has the solid on the side where the cross product is negative.
    hemmed: Mask  # (n, 2): its segment's ends at which the organic region ends.


def roles_of(
    segments: Segments,
    ends: F64x2,
    instances: Instances,
    projection: Projection,
    crease_angle: float,
) -> Roles:
    """Row k of `ends` holds the two screen points of a span of segment k, on these instances."""
    pairs, objects, kinds, *_ = segments
    regions = organic_regions(instances.mesh)
    edges, count = organic_edges(instances.mesh, crease_angle), len(pairs)
    own = objects - instances.rows.start
    vertices = (pairs - np.int32(instances.first_point)) % np.int32(len(regions.points))
    made, folds = of_smooth_surfaces(segments), (kinds == Kind.CREASE) | (kinds == Kind.TANGENT)
    outline = (kinds == Kind.SILHOUETTE) | (kinds == Kind.BORDER)
    roles = np.where(outline | folds, Role.FIXED, Role.OTHER)
    roles[made & outline], roles[made & folds] = Role.CONTOUR, Role.RIDGE
    rows = np.flatnonzero(roles == Role.FIXED)
    places = edges.places(vertices.take(rows, axis=0))
    rows, places = rows[places >= 0], places[places >= 0]
    roles[rows] = np.where(outline[rows], Role.OUTLINE, Role.SHARP)

    sides, own = edges.sides[places], own[rows]
    twins = np.where(border := regions.twins[sides] < 0, sides, regions.twins[sides])
    start = regions.points.take(vertices[rows, 0], axis=0)
    left, right = (_apexes(regions, some) - start for some in (sides, twins))
    rays = rays_to(instances.eyes.take(own, axis=0), regions, start)
    # The side of a fold that can be seen is the convex one, however the mesh is wound.
    convex = np.where(dots(regions.normals.take(sides // 3, axis=0), right) < 0, 1.0, -1.0)
    near, far = (dots(edges.normals.take(s // 3, axis=0), rays) * convex for s in (sides, twins))
    firm, backward, rooms = (
        np.zeros(count, np.bool_),
        np.zeros(count, np.bool_),
        np.full(count, _ROOM),
    )
    firm[rows] = border | edges.sharp[places]
    noise = edges.roughness[sides // 3] * regions.size / (instances.pixels[own] + 1e-300)
    room = np.where(np.minimum(near, far) < _GRAZING, np.minimum(_ROOM + noise, _MOST_ROOM), -1.0)
    rooms[rows] = np.where(firm[rows], _ROOM / 3, room)
    backward[rows] = (
        _sides(left + right, instances.poses, own, ends.take(rows, axis=0), projection) < 0
    )
    return Roles(roles, rooms, firm, backward, edges.hemmed[vertices] & ~made[:, None])


def _apexes(regions: Regions, sides: I32) -> F64x2:
    """The corner of each side's triangle that is across from it."""
    return regions.points.take(regions.triangles[sides // 3, (sides + 2) % 3], axis=0)


def _sides(vectors: F64x2, poses: F64x2, own: I32, ends: F64x2, projection: Projection) -> F64:
    """The cross product, on the screen, of each span with a vector in its instance's mesh."""
    x, y, _, w = np.array(projection.clip_from_offset)[:, :3]
    axes = poses[:, :9].reshape(-1, 3, 3)
    dx, dy, dw = (dots(dots(axes, row).take(own, axis=0), vectors) for row in (x, y, w))
    dx, dy = dx - ends[:, 0] * dw, dy - ends[:, 1] * dw
    return (ends[:, 4] - ends[:, 0]) * dy - (ends[:, 5] - ends[:, 1]) * dx
