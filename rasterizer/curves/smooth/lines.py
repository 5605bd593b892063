"""Choosing the lines of organic regions, before visibility is known."""

from itertools import accumulate

import numpy as np

from rasterizer.curves.features import unpacked
from rasterizer.curves.instances import Instances
from rasterizer.curves.segments import Kind, Segments
from rasterizer.curves.smooth.diffusion import diffused
from rasterizer.curves.smooth.edges import FIRM, Edges, edges_of
from rasterizer.curves.smooth.proxy import Proxy, crossings, proxy_of
from rasterizer.curves.smooth.regions import Regions, regions_of
from rasterizer.curves.smooth.ridges import Ridges, ridges_of
from rasterizer.curves.surface import steady_edges
from rasterizer.curves.wireframe import FloatingPoints
from rasterizer.jit.arrays import F64, I32, I64, U8, F64x2, F64x2Out, I32Out, I32x2, joined
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, load, shuffled, store
from rasterizer.jit.vectors import TINY, dot, length, triple
from rasterizer.mesh.derived import derived
from rasterizer.mesh.half_edges import following
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import edge_keys, is_among

_USUAL_ANGLE = 30.0
# A ridge ends where the cosine between its normal and the view falls to this, as from there on it
# would only double a silhouette.
_GRAZING = 0.2
_FORWARD = 0.03  # Of a region's scale.
_FAIRING = 4  # Steps of smoothing along a contour.
_LEAST = 1e-100  # A height whose square is still more than 0.

_Shape = tuple[F64x2, I32x2, I32]  # Points in the regions' coordinates, pairs, and their faces.


def organic_regions(mesh: Mesh) -> Regions:
    if (regions := regions_of(mesh)) is None:
        raise ValueError("the mesh has no organic region")
    return regions


@derived
def organic_edges(mesh: Mesh, crease_angle: float, *, threads: int = 1) -> Edges:
    return edges_of(organic_regions(mesh), crease_angle, threads)


@derived
def _proxy(mesh: Mesh, crease_angle: float) -> Proxy:
    return proxy_of(organic_regions(mesh), organic_edges(mesh, crease_angle))


@derived
def _ridges(mesh: Mesh, crease_angle: float) -> Ridges:
    # As with creases, a wider angle asks for fewer lines, and at 180° there are none.
    odds = crease_angle / max(180 - crease_angle, 1e-9) * (180 - _USUAL_ANGLE) / _USUAL_ANGLE
    return ridges_of(_proxy(mesh, crease_angle), max(odds, 0.1))


def eyes_of(instances: Instances) -> F64x2:
    """The homogeneous eyes in the regions' coordinates, scaled so that no product overflows."""
    regions, eyes = organic_regions(instances.mesh), []
    for *eye, w in instances.eyes.tolist():  # For a few, plain numbers are quicker than arrays.
        eye = [
            (a - w * b) / regions.size for a, b in zip(eye, regions.centre.tolist(), strict=True)
        ]
        largest = max(abs(w), *map(abs, eye)) + 1e-300
        eyes.append([part / largest for part in (*eye, w)])
    return np.array(eyes)


@helper
def ray_to(eye: Simd, point: Simd) -> Simd:
    """The unit vector from a point toward a homogeneous eye."""
    ray = shuffled(eye, 0, 1, 2) - point * eye[3]
    return ray / length(ray)


@derived
def without_stubble(mesh: Mesh, kinds: frozenset[str], crease_angle: float) -> tuple[I64, U8]:
    """What `steady_edges` gives, less the folds that are only sampling."""
    (found, labels), edges = (
        steady_edges(mesh, kinds, crease_angle),
        organic_edges(mesh, crease_angle),
    )
    sides = edges.sides(unpacked(found))
    kept = (
        (sides < 0)
        | (labels == Kind.LOOSE)
        | (edges.marks[sides] == FIRM) & (edges.twins[sides] >= 0)
    )
    return found[kept], labels[kept]


def rim_lines(found: Segments, instances: Instances) -> Segments:
    """Where organic regions meet CAD faces at too shallow an angle for `found` to have a crease."""
    rims, count = organic_regions(instances.mesh).rims, len(instances.eyes)
    objects = np.arange(count, dtype=np.int32).repeat(len(rims))
    pairs = np.tile(rims, (count, 1)) + objects[:, None] * np.int32(len(instances.mesh.vertices))
    missing = ~is_among(edge_keys(pairs), edge_keys(found.pairs))
    return Segments.of(pairs, objects, Kind.CREASE).taken(np.flatnonzero(missing))


def ridge_lines(instances: Instances, crease_angle: float) -> Segments:
    """Ridges and valleys, on the side of the surface that each instance turns to the eye."""
    ridges = _ridges(instances.mesh, crease_angle)
    numbers = np.arange(len(ridges.ends), dtype=np.int32).reshape(-1, 2)

    def seen_from(eye: F64) -> _Shape:
        points, faces = np.empty((len(ridges.ends), 3)), np.empty_like(ridges.faces)
        count = _lift(*ridges, eye, points, faces)
        return points[: 2 * count], numbers[:count], faces[:count]

    return _placed(instances, Kind.CREASE, [*map(seen_from, eyes_of(instances))])


@helper
def _lifted(ends: F64x2, end: int, eye: F64) -> tuple[Simd, float]:
    """An end of a ridge's segment, and the cosine between its normal and the view.

    It is lifted toward the eye, since along its normal it could pass outside the outline. The slant
    counts only up to twice the lift, or it would show through a thin wall.
    """
    point, normal = load(ends, 7 * end, 3), load(ends, 7 * end + 3, 3)
    ray = ray_to(load(eye, 0, 4), point)
    facing = dot(normal, ray)
    return point + ray * (ends[end, 6] / max(abs(facing), 0.5)), facing


@kernel
def _lift(ends: F64x2, faces: I32, eye: F64, points: F64x2Out, kept_faces: I32Out) -> int:
    """Give two points and a face for each segment that the view does not graze, and count those."""
    count = 0
    for k in range(len(faces)):
        (p, a), (q, b) = _lifted(ends, 2 * k, eye), _lifted(ends, 2 * k + 1, eye)
        if max(abs(a), abs(b)) > _GRAZING and a * b > 0:
            # The end of a line slides along it as the view turns, and does not jump by a segment.
            cut = p + (q - p) * ((abs(a) - _GRAZING) / (abs(a) - abs(b) + 1e-300))
            store(points, 6 * count, cut if abs(a) < _GRAZING else p)
            store(points, 6 * count + 3, cut if abs(b) < _GRAZING else q)
            kept_faces[count], count = faces[k], count + 1
    return count


def contour_lines(instances: Instances, crease_angle: float) -> Segments:
    """The silhouettes of the smooth surface, by Hertzmann and Zorin's interpolation.

    They lie within the mesh's true outline, so they serve only where hidden lines are drawn: there
    the mesh's own silhouette would be seen with all its zigzags.
    """
    proxy = _proxy(instances.mesh, crease_angle)
    margins = np.ones(len(proxy.points))

    def seen_from(eye: F64) -> _Shape:
        heights = np.zeros_like(proxy.points)
        _heights(proxy.points, proxy.normals, eye, heights)
        sides, partners = crossings(proxy, heights, margins)
        points = np.empty((len(sides), 3))
        _interpolate(
            proxy.points, proxy.scales, proxy.triangles.ravel(), heights, sides, eye, points
        )
        pairs = np.maximum(partners, np.arange(len(sides))).astype(np.int32).reshape(-1, 2)
        fair = diffused(points, pairs, np.ones(len(pairs)), _FAIRING)
        return fair, pairs, proxy.faces[sides[::2] // 3]

    return _placed(instances, Kind.SILHOUETTE, [*map(seen_from, eyes_of(instances))])


@kernel
def _heights(points: F64x2, normals: F64x2, eye: F64, heights: F64x2Out) -> None:
    """How far the eye is over each point's tangent plane, as a vector along x that is never 0."""
    for point in range(len(points)):
        normal = triple(normals, point)
        height = dot(normal, load(eye, 0, 3)) - eye[3] * dot(normal, triple(points, point))
        heights[point, 0] = max(height, _LEAST) if height > 0 else min(height, -_LEAST)


@kernel
def _interpolate(
    points: F64x2, scales: F64, corners: I32, heights: F64x2, sides: I64, eye: F64, found: F64x2Out
) -> None:
    """Where along each of these sides the surface is seen edge-on."""
    for k in range(len(sides)):
        a, b = corners[sides[k]], corners[following(sides[k])]
        p, q = triple(points, a), triple(points, b)
        here = heights[a, 0] / (length(load(eye, 0, 3) - p * eye[3]) + 1e-300)
        there = heights[b, 0] / (length(load(eye, 0, 3) - q * eye[3]) + 1e-300)
        point = p + (q - p) * (here / (here - there))
        # Brought forward, a contour is not hidden by the bumps of its own surface.
        ray = load(eye, 0, 3) - point * eye[3]
        store(found, 3 * k, point + ray / (length(ray) + TINY) * (_FORWARD * scales[a]))


def _placed(instances: Instances, kind: Kind, shapes: list[_Shape]) -> Segments:
    """A shape on each instance, with all their points in one block."""
    regions, (points, pairs, faces) = organic_regions(instances.mesh), zip(*shapes, strict=True)
    sizes, counts = [*map(len, points)], [*map(len, pairs)]
    made, firsts = instances.first_made_point, [0, *accumulate(sizes[:-1])]
    table = [(first, made + first, size) for first, size in zip(firsts, sizes, strict=True)]
    placed = joined([*points]) * regions.size
    for axis in range(3):  # numpy is slow along short rows.
        placed[:, axis] += regions.centre[axis]
    block = FloatingPoints(placed, np.array(table, np.int64), instances.poses)
    numbers = joined([some + np.int32(row[1]) for some, row in zip(pairs, table, strict=True)])
    objects = np.arange(instances.rows.start, instances.rows.stop, dtype=np.int32).repeat(counts)
    kinds = np.full(len(objects), kind.value, np.uint8)
    return Segments(numbers, objects, kinds, joined([*faces]), (block,))
