"""Covering a mesh's polygons with triangles."""

from functools import wraps
from typing import cast

import numpy as np

from rasterizer.jit.arrays import I32, I64, F64x2, I32x2, I64x2, frozen
from rasterizer.mesh.box_tree import grid_scale, morton_codes
from rasterizer.mesh.convex import split_convex
from rasterizer.mesh.derived import F, derived
from rasterizer.mesh.ear_clipping import clip_ears
from rasterizer.mesh.half_edges import sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.tiering import tiered
from rasterizer.mesh.vectors import crosses


def topological(function: F) -> F:
    """Like `derived`, for what follows from a mesh's triangles, wherever its vertices are.

    The frames of a deforming mesh share one result, for as long as their triangles are the same.
    """
    kept = derived(function)
    return cast(F, wraps(function)(lambda mesh: kept(mesh.rest if _is_as_at_rest(mesh) else mesh)))


def _is_as_at_rest(mesh: Mesh) -> bool:
    only_triangles = len(mesh.corners) == 3 * mesh.face_count
    return only_triangles or mesh.rest is mesh or _is_cut_as_at_rest(mesh)


@derived
def _is_cut_as_at_rest(mesh: Mesh) -> bool:
    return np.array_equal(triangulated(mesh), triangulated(mesh.rest))


@topological
def triangles_of(mesh: Mesh) -> I32x2:
    """The triangles of `triangulated`, less those that name a vertex twice."""
    triangles = triangulated(mesh)
    if np.count_nonzero(repeats := np.equal(*sides_of(triangles))):
        triangles = triangles.compress(~(repeats[::3] | repeats[1::3] | repeats[2::3]), axis=0)
    return frozen(triangles)


@derived
def triangulated(mesh: Mesh) -> I32x2:
    """The n - 2 triangles of each face in turn, wound as the face is. Some may have no area."""
    vertices, corners, starts = mesh.vertices, mesh.corners, mesh.face_starts
    faces = len(starts) - 1
    if len(corners) == 3 * faces:
        return corners.reshape(faces, 3)
    triangles = np.empty((len(corners) - 2 * faces, 3), np.int32)
    concave = np.empty(faces, np.uint8)
    tiered(split_convex, len(triangles))(vertices, corners, starts, triangles, concave)
    if concave.any():
        chosen, sizes = concave.view(bool), np.diff(starts)
        own = corners[np.repeat(chosen, sizes)]
        triangles[np.repeat(chosen, sizes - 2)] = _clip_ears(vertices, own, sizes[chosen])
    return triangles


def per_triangle(mesh: Mesh, of_faces: I32) -> I32:
    """A number for each face, as one for each of its triangles."""
    if len(mesh.corners) == 3 * mesh.face_count:
        return of_faces
    return of_faces.repeat(np.diff(mesh.face_starts) - 2)


def _clip_ears(vertices: F64x2, corners: I32, sizes: I32) -> I32x2:
    starts = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
    face = np.repeat(np.arange(len(sizes)), sizes)
    first, place = starts[face], np.arange(len(corners)) - starts[face]
    before, behind = first + (place - 1) % sizes[face], first + (place + 1) % sizes[face]
    cells = _flatten(vertices[corners] - vertices[corners[first]], face, starts[:-1], behind)

    order = np.lexsort((morton_codes(cells), face))
    sorted_place = np.empty_like(place)
    sorted_place[order] = place
    links = sorted_place[before[order]], sorted_place[behind[order]]
    tree = np.empty((2 * int(sizes.max()), 5), np.int64)
    triangles = np.empty((len(corners) - 2 * len(sizes), 3), np.int32)
    clip_ears(cells[order], corners[order], starts, *links, tree, triangles)
    return triangles


def _flatten(points: F64x2, face: I64, firsts: I64, behind: I64) -> I64x2:
    """Each polygon as seen down its own normal, on a grid of whole numbers."""
    areas = crosses(points, points[behind])
    normals = np.stack([np.bincount(face, part) for part in areas.T], axis=1)
    blank = np.flatnonzero(~normals.any(axis=1))  # These are seen from where they are thinnest.
    normals[blank, np.maximum.reduceat(abs(points), firsts)[blank].argmin(axis=1)] = 1.0

    # Slide points along the normal onto the nearest axis plane: exact if they already lie in it.
    axes = (abs(normals).argmax(axis=1)[:, None] + np.arange(3)) % 3
    normals = np.take_along_axis(normals, axes, axis=1)[face]
    points = np.take_along_axis(points, axes[face], axis=1)
    flat = points[:, 1:] - points[:, :1] * (normals[:, 1:] / normals[:, :1])
    flat[:, 0] *= np.sign(normals[:, 0])
    flat -= np.minimum.reduceat(flat, firsts)[face]
    scale = grid_scale(np.maximum.reduceat(flat, firsts).max(axis=1))
    return np.ascontiguousarray(flat * scale[face, None], np.int64)
