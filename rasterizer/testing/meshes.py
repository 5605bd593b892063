"""Comparing two versions of a model by drawing both through one camera."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rasterizer.camera.view import AnyCamera, camera_for
from rasterizer.color import rgba
from rasterizer.jit.arrays import distinct
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.mesh.mesh import Mesh
from rasterizer.pages.sheet import sheet
from rasterizer.pipeline.drawing import draw
from rasterizer.pipeline.render import trace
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
    views: Sequence[str] = (),
    tolerance: int = 0,
    max_pixels: int = 0,
) -> Comparison:
    """Compare pictures of two meshes, by default see-through and framed to hold both.

    None stands for a model that is not there. Unless a tolerance is given, meshes whose lines
    differ never match, even if this view hides the change. With `views`, the pictures are sheets.
    """
    style = style or _SEE_THROUGH
    background = rgba(style.background)
    scenes = [Scene([] if mesh is None else [mesh]) for mesh in (expected, actual)]
    both = Scene([mesh for mesh in (expected, actual) if mesh is not None])
    if views:
        up = getattr(camera, "up", None)
        drawings = [sheet(scene, views, style, size=size, up=up, framing=both) for scene in scenes]
    else:
        shared = camera_for(camera, both, size)
        drawings = [trace(scene, shared, style, size=size) for scene in scenes]
    pictures = map(draw, drawings)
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
        [counts, mesh.vertices[order].ravel(), edges, distinct(rank[mesh.points])]
    )
