"""What each span of an organic object is to the tidying of strokes."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.curves.instances import Instances
from rasterizer.curves.segments import Kind, Segments
from rasterizer.curves.smooth.edges import FIRM, PLEAT, Edges
from rasterizer.curves.smooth.lines import eyes_of, organic_edges, organic_regions, ray_to
from rasterizer.jit.arrays import I32, I64, F64Out, F64x2, I32x2, U8Out
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import cast, load, pack
from rasterizer.jit.vectors import crossed, dot, length, triple
from rasterizer.mesh.half_edges import following
from rasterizer.mesh.vectors import Mask
from rasterizer.scene.placing import mapped, pose_axes

# A silhouette edge is stubble where the cosine between the smooth normal and the view exceeds this.
_GRAZING = 0.08
# A pleat is part of a silhouette only for the short way that it is the outermost of many.
_PLEAT_SHARE = 0.15
_RIDGE_NOISE = 0.002  # Of the regions' scale.

# The roles. Where two strokes are too close, that with the lower role stays.
FIXED = 0  # A feature edge that is not in an organic region.
OUTLINE = 1  # A silhouette edge or a border.
CONTOUR = 2  # A silhouette of the smooth surface.
SHARP = 3  # A crease along edges, or an intersection.
RIDGE = 4
OTHER = 5  # Neither changed nor heeded.

# A span's marks are its edge's, and these. An intersection is `FIRM` too.
BACKWARD = 4  # An outline that has the solid on the side where the cross product is negative.
OUTER = 8  # An outline that is drawn as part of the envelope.
HIDDEN = 16

_ROLES = np.full(len(Kind), OTHER, np.uint8)
_ROLES[[Kind.SILHOUETTE, Kind.BORDER]] = OUTLINE
_ROLES[[Kind.CREASE, Kind.TANGENT, Kind.INTERSECTION]] = SHARP


class Roles(NamedTuple):
    """A row for each span. Lengths are in pixels."""

    roles: U8Out
    marks: U8Out
    noise: F64Out  # The size of what the mesh's sampling alone could draw here.
    limits: F64Out  # A piece of it that is this long is stubble.

    @staticmethod
    def unknown(count: int) -> "Roles":
        marks, sizes = np.zeros(count, np.uint8), (np.zeros(count), np.full(count, np.inf))
        return Roles(marks + OTHER, marks, *sizes)


class Spans(NamedTuple):
    """Each span's two screen points, the segment that it is part of, and whether that floats."""

    points: F64x2
    pairs: I32x2
    segments: Segments
    floating: Mask


def assign_roles(
    found: Roles, rows: I64, spans: Spans, instances: Instances, crease_angle: float
) -> None:
    """Fill in these rows, which are spans of the instances."""
    edges, size = organic_edges(instances.mesh, crease_angle), organic_regions(instances.mesh).size
    vertices, objects, kinds, faces, _ = spans.segments.taken(rows)
    vertices -= np.int32(instances.first_point)
    objects -= np.int32(instances.rows.start)
    if len(instances.poses) > 1:
        vertices -= (objects * np.int32(len(edges.points)))[:, None]
    roles, seams, made = _ROLES.take(kinds), kinds == Kind.INTERSECTION.value, spans.floating[rows]
    sides = np.where((faces < 0) & (roles != OTHER), edges.sides(vertices), np.int32(-1))
    roles[(sides < 0) & (roles != OTHER) & ~seams & ~made] = FIXED
    found.roles[rows] = roles + made  # Each smooth role follows the one for edges.
    found.marks[rows], found.noise[rows] = seams, made * (_RIDGE_NOISE * edges.scale)
    camera = np.array(instances.projection.clip_from_offset) * size
    views = camera, instances.poses, eyes_of(instances)
    _measure(edges, spans.points, spans.pairs, rows, sides, objects, *views, found)


@kernel
def _measure(
    edges: Edges,
    screen: F64x2,
    pairs: I32x2,
    rows: I64,
    sides: I32,
    instances: I32,
    camera: F64x2,
    poses: F64x2,
    eyes: F64x2,
    found: Roles,
) -> None:
    """Describe the spans that are on edges, and bring the noise of the others to pixels."""
    points, corners = edges.points, edges.corners
    for k in range(len(rows)):
        row, side, own = rows[k], int(sides[k]), int(instances[k])
        p = load(screen, 4 * int(pairs[row, 0]), 4)
        # How the screen's x and y grow along each of the world's axes, times w.
        across = load(camera, 0, 3) - load(camera, 12, 3) * p[0]
        down, axes = load(camera, 4, 3) - load(camera, 12, 3) * p[1], pose_axes(poses, own)
        zoom = length(pack(dot(axes[0], down), dot(axes[1], down), dot(axes[2], down))) * p[3]
        if side < 0:
            found.noise[row] *= zoom
            continue
        twin, mark = side if edges.twins[side] < 0 else int(edges.twins[side]), edges.marks[side]
        start = triple(points, corners[side])
        way = triple(points, corners[following(side)]) - start
        left = triple(points, corners[following(following(side))]) - start
        right = triple(points, corners[following(following(twin))]) - start
        # The side of a fold that can be seen is the convex one, however the mesh is wound.
        convex = math.copysign(1.0, -dot(crossed(way, left), right))
        ray = ray_to(load(eyes, 4 * own, 4), start) * convex
        near = cast(load(edges.traits, side // 3 * 4, 3), np.float64)
        far = cast(load(edges.traits, twin // 3 * 4, 3), np.float64)
        if mark != FIRM:
            found.noise[row] = np.float64(edges.traits[side // 3 * 4 + 3]) * zoom
            limit = _PLEAT_SHARE * length(way) * zoom if mark == PLEAT else math.inf
            found.limits[row] = limit if min(dot(near, ray), dot(far, ray)) < _GRAZING else 0.0
        inward = mapped(axes, left + right)
        step = load(screen, 4 * int(pairs[row, 1]), 4) - p
        backward = step[0] * dot(down, inward) < step[1] * dot(across, inward)
        found.marks[row] = mark + BACKWARD * backward
