"""What each span of an organic object is to the tidying of strokes."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.curves.instances import Instances
from rasterizer.curves.segments import Kind
from rasterizer.curves.smooth.edges import FIRM, PLEAT, Edges, side_between
from rasterizer.curves.smooth.lines import eyes_of, organic_edges, organic_regions, ray_to
from rasterizer.curves.smooth.vectors import following, inner, length, outer, triple
from rasterizer.jit.arrays import I32, I64, U8, F64Out, F64x2, I32x2, I64Out, U8Out, frozen
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import cast, load, pack
from rasterizer.scene.placing import mapped, pose_axes

# A silhouette edge is stubble where the cosine between the smooth normal and the view exceeds this.
_GRAZING = 0.08
# A pleat is part of a silhouette only for the short way that it is the outermost of many.
_PLEAT_SHARE = 0.15
_RIDGE_GRAIN = 0.002  # Of the regions' scale.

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
    grains: F64Out  # The size of what the mesh's sampling and noise alone could draw here.
    limits: F64Out  # A piece of it that is this long is stubble.

    @staticmethod
    def unknown(count: int) -> "Roles":
        marks, sizes = np.zeros(count, np.uint8), (np.zeros(count), np.full(count, np.inf))
        return Roles(marks + OTHER, marks, *sizes)


class Spans(NamedTuple):
    """Each span's two screen points, and its segment's two points, object, kind and face."""

    points: F64x2
    pairs: I32x2
    vertices: I32x2
    objects: I32
    kinds: U8
    faces: I32
    floating: U8


def assign_roles(
    found: Roles, rows: I64, spans: Spans, instances: Instances, crease_angle: float
) -> None:
    """Fill in these rows, which are spans of the instances."""
    edges, size = organic_edges(instances.mesh, crease_angle), organic_regions(instances.mesh).size
    camera = np.array(instances.projection.clip_from_offset) * size
    kinds = spans.kinds[rows]
    found.roles[rows], found.marks[rows] = _ROLES.take(kinds), kinds == Kind.INTERSECTION
    firsts, views = (instances.rows.start, instances.first_point), (camera, instances.poses)
    spans = Spans._make(frozen(array.view()) for array in spans)
    _assign(edges, spans, rows, *firsts, *views, eyes_of(instances), np.empty_like(rows), found)


@kernel
def _assign(
    edges: Edges,
    spans: Spans,
    rows: I64,
    first_row: int,
    first_point: int,
    camera: F64x2,
    poses: F64x2,
    eyes: F64x2,
    sides: I64Out,
    found: Roles,
) -> None:
    """Roles come as those of the kinds. The look-ups go first, so that their waits overlap."""
    points, corners = edges.points, edges.corners
    for k in range(len(rows)):
        row, sides[k] = rows[k], -1
        if spans.floating[row]:
            found.roles[row] += 1  # Each smooth role follows the one for edges.
        elif found.roles[row] != OTHER and not found.marks[row]:
            if spans.faces[row] < 0:
                shift = first_point + (spans.objects[row] - first_row) * len(points)
                a, b = spans.vertices[row, 0] - shift, spans.vertices[row, 1] - shift
                sides[k] = side_between(edges, a, b)
            found.roles[row] = FIXED if sides[k] < 0 else found.roles[row]
    for k in range(len(rows)):
        row, side = rows[k], sides[k]
        own = int(spans.objects[row]) - first_row
        p = load(spans.points, 4 * int(spans.pairs[row, 0]), 4)
        # How the screen's x and y grow along each of the world's axes, times w.
        across = load(camera, 0, 3) - load(camera, 12, 3) * p[0]
        down, axes = load(camera, 4, 3) - load(camera, 12, 3) * p[1], pose_axes(poses, own)
        zoom = length(pack(inner(axes[0], down), inner(axes[1], down), inner(axes[2], down))) * p[3]
        if side < 0:
            found.grains[row] = spans.floating[row] * _RIDGE_GRAIN * edges.scale * zoom
            continue
        twin, mark = side if edges.twins[side] < 0 else int(edges.twins[side]), edges.marks[side]
        start = triple(points, corners[side])
        way = triple(points, corners[following(side)]) - start
        left = triple(points, corners[following(following(side))]) - start
        right = triple(points, corners[following(following(twin))]) - start
        # The side of a fold that can be seen is the convex one, however the mesh is wound.
        ray = ray_to(load(eyes, 4 * own, 4), start) * math.copysign(
            1.0, -inner(outer(way, left), right)
        )
        near = cast(load(edges.traits, side // 3 * 4, 3), np.float64)
        far = cast(load(edges.traits, twin // 3 * 4, 3), np.float64)
        if mark != FIRM:
            found.grains[row] = np.float64(edges.traits[side // 3 * 4 + 3]) * zoom
            limit = _PLEAT_SHARE * length(way) * zoom if mark == PLEAT else math.inf
            found.limits[row] = limit if min(inner(near, ray), inner(far, ray)) < _GRAZING else 0.0
        inward = mapped(axes, left + right)
        step = load(spans.points, 4 * int(spans.pairs[row, 1]), 4) - p
        backward = step[0] * inner(down, inward) < step[1] * inner(across, inward)
        found.marks[row] = mark + BACKWARD * backward
