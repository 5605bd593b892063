"""A scene's faces as triangles on the screen, each of which knows where it came from."""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, F64x2, I32x2, joined
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import Simd, load, pack, shuffled
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.triangulation import per_triangle, triangulated
from rasterizer.projection.bending import bent_triangles, picture_points
from rasterizer.projection.screen import Screen
from rasterizer.scene.coloring import division_of
from rasterizer.scene.packing import Packing

SHARED = 50_000  # Triangles, below which another thread costs more than it saves.


class Facets(NamedTuple):
    """Triangle k is a piece of the scene's triangle `sources[k]`, or with none, all of number k.

    `unbent` is the points as they were before any lens distortion, and `wholes` is each triangle
    as it was before it was halved for that.
    """

    points: F64x2
    triangles: I32x2
    sources: I32 | None
    unbent: F64x2
    wholes: I32x2

    def own(self, values: I32) -> I32:
        """A value for each of these triangles, from one for each of the scene's."""
        return values if self.sources is None else values.take(self.sources)


@helper
def corners(points: F64x2, triangles: I32x2, number: int) -> tuple[Simd, Simd, Simd]:
    i, j, k = int(triangles[number, 0]), int(triangles[number, 1]), int(triangles[number, 2])
    return load(points, 4 * i, 4), load(points, 4 * j, 4), load(points, 4 * k, 4)


@helper
def barycentric(p: Simd, q: Simd, r: Simd, x: float, y: float) -> Simd:
    """A place's barycentric coordinates in a triangle."""
    xs, ys = pack(p[0], q[0], r[0]) - x, pack(p[1], q[1], r[1]) - y
    areas = shuffled(xs, 1, 2, 0) * shuffled(ys, 2, 0, 1) - shuffled(xs, 2, 0, 1) * shuffled(
        ys, 1, 2, 0
    )
    return areas / (areas[0] + areas[1] + areas[2])


@helper
def mix(p: Simd, q: Simd, r: Simd, weights: Simd) -> Simd:
    return p + (q - p) * weights[1] + (r - p) * weights[2]


def facets_of(packing: Packing, screen: Screen) -> Facets:
    """All that lies between the near and the far plane. It may reach far beyond the window."""
    triangles, sources = screen.triangles_in_depth(packing.gathered(triangulated))
    wholes = triangles
    if screen.distortion is not None:
        triangles, origins = bent_triangles(screen, screen.distortion, triangles)
        wholes = wholes.take(origins, axis=0)
        sources = origins if sources is None else sources.take(origins)
    return Facets(picture_points(screen), triangles, sources, screen.points, wholes)


@derived
def triangle_objects(packing: Packing) -> I32:
    """For each of a scene's triangles, its place in `Scene.objects`."""
    objects = [np.empty(0, np.int32)]
    for mesh, rows, _, color_by, _ in packing.groups:
        objects.append((packing.first_objects[rows, None] + triangle_parts(mesh, color_by)).ravel())
    return joined(objects)


@derived
def triangle_faces(packing: Packing) -> I32:
    """For each of a scene's triangles, the number that its face had as first given."""
    faces = [np.empty(0, np.int32)]
    for mesh, rows, *_ in packing.groups:
        faces.append(np.tile(per_triangle(mesh, mesh.given_from_face), rows.stop - rows.start))
    return joined(faces)


def triangle_parts(mesh: Mesh, by: str | None) -> I32:
    """For each of a mesh's triangles, its part when the mesh is divided `by` this."""
    if by is None:
        return np.zeros(len(mesh.corners) - 2 * mesh.face_count, np.int32)
    return per_triangle(mesh, division_of(mesh, by).faces)
