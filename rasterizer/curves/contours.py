"""Contour lines: where evenly spaced planes cut a scene's faces."""

import numpy as np

from rasterizer import transform as tf
from rasterizer.curves.posed import PerPoses, stretches, summed, world_segments
from rasterizer.curves.segments import NO_SEGMENTS, Kind, Segments
from rasterizer.jit.arrays import F64, I32, F64x2, F64x2Out, I32x2, joined
from rasterizer.jit.decorators import kernel
from rasterizer.jit.simd import store
from rasterizer.jit.vectors import triple
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.precision import precision_of
from rasterizer.mesh.shells import faces_of
from rasterizer.mesh.slicing import sliced
from rasterizer.mesh.triangulation import triangulated
from rasterizer.scene.placing import world_points
from rasterizer.scene.scene import Scene
from rasterizer.transform import Vector


@PerPoses
def contours(scene: Scene, count: int, axis: Vector) -> Segments:
    """The scene's extent along the axis is cut into `count` equal layers, and each is sliced
    through its middle."""
    packing, groups = scene.packing, list(scene.packing.groups)
    if not any(group.mesh.face_count for group in groups):
        return NO_SEGMENTS
    way = np.array(tf.unit(axis))
    points, scales = world_points([scene.posed]), stretches(scene.poses).tolist()
    blur = max(precision_of(mesh) * max(scales[rows]) for mesh, rows, *_ in groups)
    heights = summed(points * way)
    low, high = float(heights.min()), float(heights.max())
    noise = 2 * blur + 1e-14 * float(abs(scene.bounding_box).max())
    if high - low <= 2 * noise:  # It is flat, and all that could be sliced is its rounding.
        return NO_SEGMENTS
    step = (high - low) / count
    triangles = packing.gathered(triangulated)
    levels = low + (np.arange(count) + 0.5) * step
    edges, shares, pairs, crossed = sliced(heights, triangles, levels, min(noise, step / 4))
    _interpolate(points, edges, shares, cuts := np.empty((len(edges), 3)))
    objects = np.searchsorted(packing.table[:, 1], triangles[crossed, 0], "right") - 1
    faces = joined([np.tile(_faces(g.mesh), g.rows.stop - g.rows.start) for g in groups])
    return world_segments(scene, Kind.CONTOUR, cuts, pairs, objects, faces[crossed])


@kernel
def _interpolate(points: F64x2, edges: I32x2, shares: F64, cuts: F64x2Out) -> None:
    for cut in range(len(cuts)):
        a, b = triple(points, edges[cut, 0]), triple(points, edges[cut, 1])
        store(cuts, 3 * cut, a * (1 - shares[cut]) + b * shares[cut])


def _faces(mesh: Mesh) -> I32:
    return faces_of(mesh, np.arange(len(triangulated(mesh))))
