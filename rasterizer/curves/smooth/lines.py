"""Choosing the lines of organic regions, before visibility is known."""

import numpy as np

from rasterizer.curves.instances import Instances
from rasterizer.curves.segments import Kind, Segments
from rasterizer.curves.smooth.edges import Edges, edges_of
from rasterizer.curves.smooth.proxy import Proxy, crossings, proxy_of
from rasterizer.curves.smooth.regions import Regions, regions_of
from rasterizer.curves.smooth.ridges import Ridges, ridges_of
from rasterizer.curves.smooth.vectors import diffused, units
from rasterizer.curves.wireframe import FloatingPoints
from rasterizer.jit.arrays import F64, I32, F64x2, I32x2, joined
from rasterizer.mesh.derived import derived
from rasterizer.mesh.half_edges import sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import edge_keys
from rasterizer.mesh.vectors import dots

_USUAL_ANGLE = 30.0
# A ridge ends where the cosine between its normal and the view falls to this, as from there on it
# would only double a silhouette.
_GRAZING = 0.2
_FORWARD = 0.03  # Of a region's scale.
_FAIRING = 4  # Steps of smoothing along a contour.

_Shape = tuple[F64x2, I32x2, I32]  # Points in the regions' coordinates, pairs, and their faces.


def organic_regions(mesh: Mesh) -> Regions:
    if (regions := regions_of(mesh)) is None:
        raise ValueError("the mesh has no organic region")
    return regions


@derived
def organic_edges(mesh: Mesh, crease_angle: float) -> Edges:
    return edges_of(organic_regions(mesh), crease_angle)


@derived
def _proxy(mesh: Mesh, crease_angle: float) -> Proxy:
    return proxy_of(organic_regions(mesh), organic_edges(mesh, crease_angle))


@derived
def _ridges(mesh: Mesh, crease_angle: float) -> Ridges:
    # As with creases, a wider angle asks for fewer lines, and at 180° there are none.
    odds = crease_angle / max(180 - crease_angle, 1e-9) * (180 - _USUAL_ANGLE) / _USUAL_ANGLE
    return ridges_of(_proxy(mesh, crease_angle), max(odds, 0.1))


def rays_to(eye: F64, regions: Regions, points: F64x2) -> F64x2:
    """Unit vectors from some of the regions' points toward a homogeneous eye, or one each."""
    w = eye[..., 3:]
    rays = (eye[..., :3] - w * regions.centre) / regions.size - w * points
    return units(rays / (abs(rays).max(initial=0.0) + 1e-300))


def without_stubble(found: Segments, mesh: Mesh, crease_angle: float) -> Segments:
    """Feature edges as `feature_edges` gives them, less the folds that are only sampling."""
    edges = organic_edges(mesh, crease_angle)
    folds = np.flatnonzero((found.kinds == Kind.CREASE) | (found.kinds == Kind.TANGENT))
    places = edges.places(found.pairs.take(folds, axis=0) % np.int32(len(mesh.vertices)))
    kept = np.ones(len(found.pairs), np.bool_)
    kept[folds] = (places < 0) | edges.sharp[places]
    return found.taken(np.flatnonzero(kept))


def rim_lines(found: Segments, instances: Instances) -> Segments:
    """Where organic regions meet CAD faces at too shallow an angle for `found` to have a crease."""
    rims, count = organic_regions(instances.mesh).rims, len(instances.eyes)
    objects = np.arange(count, dtype=np.int32).repeat(len(rims))
    pairs = np.tile(rims, (count, 1)) + objects[:, None] * np.int32(len(instances.mesh.vertices))
    missing = np.isin(edge_keys(pairs), edge_keys(found.pairs), invert=True)
    return Segments.of(pairs, objects, Kind.CREASE).taken(np.flatnonzero(missing))


def ridge_lines(instances: Instances, crease_angle: float) -> Segments:
    """Ridges and valleys, on the side of the surface that each instance turns to the eye."""
    regions = organic_regions(instances.mesh)
    points, normals, lifts, pairs, faces = _ridges(instances.mesh, crease_angle)

    def seen_from(eye: F64) -> _Shape:
        facing = dots(normals, rays_to(eye, regions, points))
        lifted = points + normals * np.copysign(lifts, facing)[:, None]
        margins, (a, b) = abs(facing) - _GRAZING, facing.take(pairs.T)
        kept = np.flatnonzero((np.maximum(abs(a), abs(b)) > _GRAZING) & (a * b > 0))
        numbers = pairs.take(kept, axis=0).ravel()
        # The end of a line slides along it as the view turns, and does not jump by a segment.
        ends = np.flatnonzero(margins[numbers] < 0)
        outer, inner = numbers[ends], numbers[ends ^ 1]
        shares = margins[inner] / (margins[inner] - margins[outer])
        cuts = lifted[inner] + (lifted[outer] - lifted[inner]) * shares[:, None]
        numbers[ends] = len(points) + np.arange(len(ends))
        return np.vstack([lifted, cuts]), numbers.reshape(-1, 2), faces[kept]

    return _placed(instances, Kind.CREASE, [*map(seen_from, instances.eyes)])


def contour_lines(instances: Instances, crease_angle: float) -> Segments:
    """The silhouettes of the smooth surface, by Hertzmann and Zorin's interpolation.

    They lie within the mesh's true outline, so they serve only where hidden lines are drawn: there
    the mesh's own silhouette would be seen with all its zigzags.
    """
    regions, proxy = organic_regions(instances.mesh), _proxy(instances.mesh, crease_angle)
    tails, heads = sides_of(proxy.triangles)

    def seen_from(eye: F64) -> _Shape:
        rays = rays_to(eye, regions, proxy.points)
        front = (facing := dots(proxy.normals, rays)) > 0
        sides, partners = crossings(proxy, front.take(tails) != front.take(heads))
        a, b = tails[sides], heads[sides]
        shares = (facing[a] / (facing[a] - facing[b]))[:, None]
        points = proxy.points[a] + (proxy.points[b] - proxy.points[a]) * shares
        # Brought forward, a contour is not hidden by the bumps of its own surface.
        points += rays_to(eye, regions, points) * (_FORWARD * proxy.scales[a])[:, None]
        pairs = np.maximum(partners, np.arange(len(sides))).astype(np.int32).reshape(-1, 2)
        fair = diffused(points, pairs, np.ones(len(pairs)), _FAIRING)
        return fair, pairs, proxy.faces[sides[::2] // 3]

    return _placed(instances, Kind.SILHOUETTE, [*map(seen_from, instances.eyes)])


def _placed(instances: Instances, kind: Kind, shapes: list[_Shape]) -> Segments:
    """A shape on each instance, with all their points in one block."""
    regions, (points, pairs, faces) = organic_regions(instances.mesh), zip(*shapes, strict=True)
    sizes, counts = np.array([*map(len, points)]), [*map(len, pairs)]
    firsts = np.cumsum(sizes) - sizes
    table = np.column_stack([firsts, firsts + instances.first_made_point, sizes]).astype(np.int64)
    block = FloatingPoints(
        joined([*points]) * regions.size + regions.centre, table, instances.poses
    )
    numbers = np.concatenate(pairs) + table[:, 1:2].astype(np.int32).repeat(counts, axis=0)
    objects = np.arange(instances.rows.start, instances.rows.stop, dtype=np.int32).repeat(counts)
    return Segments(
        numbers, objects, np.full(len(objects), kind, np.uint8), joined([*faces]), (block,)
    )
