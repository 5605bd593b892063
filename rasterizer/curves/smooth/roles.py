"""What each span of an organic object is to the tidying of strokes."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rasterizer.camera.projection import Projection
from rasterizer.curves.instances import Instances
from rasterizer.curves.segments import Kind, Segments
from rasterizer.curves.smooth.lines import organic_edges, organic_regions, rays_to
from rasterizer.curves.smooth.vectors import Mask, lengths
from rasterizer.curves.wireframe import floating
from rasterizer.jit.arrays import F64, I64, F64x2
from rasterizer.mesh.vectors import dots

# A silhouette edge is stubble where the cosine between the smooth normal and the view exceeds this.
_GRAZING = 0.08
# A pleat is part of a silhouette only for the short way that it is the outermost of many.
_PLEAT_SHARE = 0.15
_RIDGE_GRAIN = 0.002  # Of the regions' scale.


class Role(IntEnum):
    """Where two strokes are too close, that with the lower role stays."""

    FIXED = 0  # A feature edge that is not in an organic region.
    OUTLINE = 1  # A silhouette edge or a border.
    CONTOUR = 2  # A silhouette of the smooth surface.
    SHARP = 3  # A crease along edges, or an intersection.
    RIDGE = 4
    OTHER = 5  # Neither changed nor heeded.


_ROLES = np.full(len(Kind), Role.OTHER, np.int64)
_ROLES[[Kind.SILHOUETTE, Kind.BORDER]], _ROLES[[Kind.CREASE, Kind.TANGENT]] = (
    Role.OUTLINE,
    Role.SHARP,
)


class Roles(NamedTuple):
    """A row for each span. Lengths are in pixels."""

    roles: I64
    grains: F64  # The size of what the mesh's sampling and noise alone could draw here.
    limits: F64  # A piece of it that is this long is stubble.
    firm: Mask  # On a border, a sharp crease or an intersection.
    pleats: Mask
    backward: Mask  # An outline that has the solid on the side where the cross product is negative.

    @staticmethod
    def unknown(count: int) -> "Roles":
        firm, pleats, backward = np.zeros((3, count), np.bool_)
        sizes = np.zeros(count), np.full(count, np.inf)
        return Roles(np.full(count, Role.OTHER), *sizes, firm, pleats, backward)


def assign_roles(
    found: Roles,
    rows: I64,
    segments: Segments,
    ends: F64x2,
    instances: Instances,
    projection: Projection,
    crease_angle: float,
) -> None:
    """Fill in these rows, which are spans of the `segments`, with these two screen points each."""
    regions, edges = organic_regions(instances.mesh), organic_edges(instances.mesh, crease_angle)
    own, roles = segments.objects - instances.rows.start, _ROLES[segments.kinds]
    # How the screen's x, y and w grow along each of the regions' axes.
    axes = instances.poses[:, :9].reshape(-1, 1, 3, 3) * regions.size
    slopes = dots(axes, np.array(projection.clip_from_offset)[(0, 1, 3), None, :3])
    slopes = slopes.take(own, axis=0) if len(slopes) > 1 else slopes
    across, down = (slopes[:, k] - ends[:, k, None] * slopes[:, 2] for k in (0, 1))
    magnifications = lengths(down) * ends[:, 3]

    made = floating(segments)
    found.grains[rows] = made * _RIDGE_GRAIN * edges.scale * magnifications
    vertices = (segments.pairs - np.int32(instances.first_point)) % np.int32(len(regions.points))
    some = np.flatnonzero((roles != Role.OTHER) & ~made)
    places = np.where(segments.faces[some] < 0, edges.places(vertices.take(some, axis=0)), -1)
    roles[some[places < 0]] = Role.FIXED
    found.firm[rows] = seams = segments.kinds == Kind.INTERSECTION
    roles[seams] = Role.SHARP
    found.roles[rows] = roles + made  # Each smooth role follows the one for edges.

    some, places = some[places >= 0], places[places >= 0]
    rows, vertices, magnifications = rows[some], vertices.take(some, axis=0), magnifications[some]
    sides = edges.sides[places]
    twins = np.where(border := regions.twins[sides] < 0, sides, regions.twins[sides])
    start, end = (regions.points.take(vertex, axis=0) for vertex in vertices.T)
    apexes = (regions.triangles.take(s - s % 3 + (s + 2) % 3) for s in (sides, twins))
    left, right = (regions.points.take(apex, axis=0) - start for apex in apexes)
    near, far = sides // 3, twins // 3
    # The side of a fold that can be seen is the convex one, however the mesh is wound.
    rays = rays_to(instances.eyes.take(own[some], axis=0), regions, start)
    rays *= np.copysign(1.0, -dots(regions.normals.take(near, axis=0), right))[:, None]
    facing = np.minimum(*(dots(edges.normals.take(t, axis=0), rays) for t in (near, far)))

    found.firm[rows] = firm = border | edges.sharp[places]
    found.pleats[rows] = pleats = regions.pleated[near] & regions.pleated[far] & ~firm
    found.grains[rows] = edges.grains[near] * magnifications * ~firm
    limits = np.where(pleats, _PLEAT_SHARE * lengths(end - start) * magnifications, np.inf)
    found.limits[rows] = np.where(firm | (facing < _GRAZING), limits, 0.0)
    x, y = (dots(slope.take(some, axis=0), left + right) for slope in (across, down))
    ends = ends.take(some, axis=0)
    found.backward[rows] = (ends[:, 4] - ends[:, 0]) * y < (ends[:, 5] - ends[:, 1]) * x
