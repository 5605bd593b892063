"""Patches of a mesh's faces, and the spheres and tori that they lie on to within rounding."""

from typing import NamedTuple

import numpy as np

from rasterizer.curves.faces.boundaries import boundaries_of
from rasterizer.curves.features import unpacked
from rasterizer.curves.surface import feature_edges
from rasterizer.jit.arrays import F64, I64, F64x2, distinct
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import components
from rasterizer.mesh.half_edges import ends_of, sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import edge_keys, is_among, rings_of
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask, crosses, dots, lengths
from rasterizer.pages.circle_fits import exactly_fitted

# A prism with sides this far apart, or nearer, stands for a cylinder: nine sides or more.
_STEP_DEGREES, STEP_COSINE = 41.0, 0.75
_LEVELS = 10_000  # Vertices that share one of so many heights are a row.
_LOW = 0xFFFFFFFF


@derived
def inner_sides(mesh: Mesh) -> Mask:
    """For each triangle, which of its three sides are on no boundary of a face."""
    kinds = frozenset(["crease", "tangent", "border"])
    found = feature_edges(mesh, np.ones((1, 4)), np.zeros(1), kinds, _STEP_DEGREES).pairs
    found = np.concatenate([found, unpacked(boundaries_of(mesh).creases)])  # However shallow.
    triangles, bounding = triangulated(mesh), np.zeros(len(mesh.vertices), np.bool_)
    bounding[found] = True
    tails, heads = sides_of(triangles)
    outer = bounding.take(tails) & bounding.take(heads)
    sides = np.flatnonzero(outer)
    outer[sides] = is_among(edge_keys(ends_of(triangles, sides)), edge_keys(found))
    return ~outer.reshape(-1, 3)


def neighbours(mesh: Mesh, triangles: I64) -> I64:
    """The three beside each triangle in its face. At a boundary, it stands in for one itself."""
    beside = rings_of(mesh).reshape(-1, 3).take(triangles, axis=0) // 3
    return np.where(inner_sides(mesh).take(triangles, axis=0), beside, triangles[:, None])


@derived
def face_numbers(mesh: Mesh) -> I64:
    """The face of each triangle."""
    sides = np.flatnonzero(inner_sides(mesh)).astype(np.int32)
    return components(len(inner_sides(mesh)), sides // 3, rings_of(mesh).take(sides) // 3)


class Patches(NamedTuple):
    """Rows for their triangles and for their vertices, each with the rising number of its patch."""

    corners: I64  # Each triangle's three rows of `vertices`.
    of_triangles: I64
    vertices: I64
    of_vertices: I64
    inside: Mask  # Whether a patch has more than two vertices on no boundary of its face.


def grown(mesh: Mesh, seeds: I64, numbers: I64, steps: int) -> tuple[I64, I64]:
    """Numbered sets of triangles, each with those near it in its face. The numbers rise."""
    members = distinct(numbers << 32 | seeds)
    for _ in range(steps):
        beside = members[:, None] & ~_LOW | neighbours(mesh, members & _LOW)
        members = distinct(np.append(members, beside))
    return members & _LOW, members >> 32


def vertices_of(mesh: Mesh, triangles: I64, numbers: I64) -> tuple[I64, I64, I64]:
    """Of numbered sets of triangles: each set's vertices, once each; the rising number of the set
    that each is in; and the place among them of each corner of each triangle."""
    ends = numbers[:, None] << 32 | triangulated(mesh).take(triangles, axis=0)
    keys, corners = np.unique(ends.ravel(), return_inverse=True)
    return keys & _LOW, keys >> 32, corners


def patches_of(mesh: Mesh, triangles: I64, numbers: I64) -> Patches:
    """The `numbers` leave none out."""
    vertices, sets, corners = vertices_of(mesh, triangles, numbers)
    outer = ~inner_sides(mesh).take(triangles, axis=0)
    bounding = np.bincount(corners, (outer | np.roll(outer, 1, axis=1)).ravel())  # At both ends.
    inside = np.bincount(sets, bounding == 0) > 2  # Where a patch stops, two may seem so.
    return Patches(corners.reshape(-1, 3), numbers, vertices, sets, inside)


def rows_of(heights: F64, sets: I64) -> tuple[I64, I64]:
    """The row of each vertex, which it shares with those of its patch and height; and the patch of
    each row."""
    levels = (heights - heights.min()) / (np.ptp(heights) or 1.0) * _LEVELS + 0.37
    keys, rows = np.unique(sets << 32 | levels.astype(np.int64), return_inverse=True)
    return rows, keys >> 32


class Tori(NamedTuple):
    """For each patch, the circle of one of its rows and the profile that is turned round its axis.

    `rings` has rows of x, y and radius, and `profiles` of distance from the axis, z and radius.
    """

    rings: F64x2
    on_ring: Mask
    profiles: F64x2
    on_torus: Mask


def tori_of(points: F64x2, patches: Patches, one: Mask, row_counts: I64, slack: float) -> Tori:
    """Round the third axis. `one` row of each patch says where that is."""
    (x, y, z), sets = points.T, patches.of_vertices
    rings, on_ring = exactly_fitted(x[one], y[one], sets[one], slack)
    x, y = x - rings[0, sets], y - rings[1, sets]
    profiles, on_profile = exactly_fitted(np.sqrt(x * x + y * y), z, sets, slack)
    # Any four rows that mirror each other are on a torus.
    return Tori(rings, on_ring, profiles, on_profile & patches.inside & (row_counts > 4))


def spheres_of(points: F64x2, patches: Patches, slack: float) -> tuple[F64x2, F64, Mask]:
    """Each patch's centre and radius, and whether it is on that sphere. The fit is Kåsa's, by
    Cramer's rule."""
    sets, sizes = patches.of_vertices, np.bincount(patches.of_vertices)

    def means(columns: F64x2) -> F64x2:
        return np.array([np.bincount(sets, each) / sizes for each in columns.T]).T

    offsets = points - (middles := means(points))[sets]
    a, b, c, d = (means(offsets * each[:, None]) for each in (*offsets.T, dots(offsets, offsets)))
    centres = crosses(b, c) * d[:, :1] + crosses(c, a) * d[:, 1:2] + crosses(a, b) * d[:, 2:]
    with np.errstate(all="ignore"):  # Points in a plane give no centre.
        centres /= 2 * dots(a, crosses(b, c))[:, None]
        distances = lengths(offsets - centres[sets])
        radii = means(distances[:, None])[:, 0]
        on = abs(distances - radii[sets]) <= slack + 1e-6 * radii[sets]
    # The two rims of a cylinder or a cone are on a sphere too, but have nothing between them.
    exact = (np.bincount(sets, ~on) == 0) & patches.inside
    return np.where(exact[:, None], middles + centres, 0), np.where(exact, radii, 0), exact
