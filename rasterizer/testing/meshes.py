"""Comparing two versions of a model by drawing both through one camera."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rasterizer.camera.view import AnyCamera, camera_for
from rasterizer.color import rgba
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.mesh.mesh import Mesh
from rasterizer.pipeline.render import render
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style
from rasterizer.testing.comparison import Comparison, compare

# Seen through, a change at the back shows, and a line that only became hidden does not turn red.
_SEE_THROUGH = Style(hidden="show")


def compare_meshes(
    expected: Mesh | None,
    actual: Mesh | None,
    camera: AnyCamera = None,
    style: Style | None = None,
    *,
    size: Size = DEFAULT_SIZE,
    tolerance: int = 0,
    max_pixels: int = 0,
) -> Comparison:
    """Compare pictures of two meshes, by default see-through and framed to hold both.

    None stands for a model that is not there. Unless a tolerance is given, meshes whose lines
    differ never match, even if this view hides the change.
    """
    style = style or _SEE_THROUGH
    background = rgba(style.background)
    shared = camera_for(camera, Scene([m for m in (expected, actual) if m is not None]), size)
    pictures = [
        np.full((size[1], size[0], 4), background, np.uint8)
        if mesh is None
        else render(mesh, shared, style, size=size)
        for mesh in (expected, actual)
    ]
    found = compare(*pictures, tolerance=tolerance, max_pixels=max_pixels)
    strict = bool(found) and not (tolerance or max_pixels)
    unseen = strict and not np.array_equal(_lines(expected), _lines(actual))
    return replace(found, unseen=unseen, background=background)


def _lines(mesh: Mesh | None) -> NDArray[np.float64]:
    """A mesh's vertices, edges and dots as numbers that do not depend on its file's order."""
    if mesh is None:
        return np.empty(0)
    order = np.lexsort(mesh.vertices.T)
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    a, b = rank[mesh.edges].T
    edges = np.sort(np.minimum(a, b) * len(order) + np.maximum(a, b))
    counts = len(order), len(edges)
    return np.concatenate(
        [counts, mesh.vertices[order].ravel(), edges, np.unique(rank[mesh.points])]
    )
