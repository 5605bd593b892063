"""Which of a scene's lines a style asks for, and with which pens."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rasterizer import limits
from rasterizer import transform as tf
from rasterizer.camera.projection import Projection
from rasterizer.color import rgba
from rasterizer.curves.surface import surface_of
from rasterizer.jit.arrays import F64, I64, F64x2, I32x2, joined
from rasterizer.mesh.mesh import Mesh
from rasterizer.scene.packing import Look
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Pen, Style
from rasterizer.visibility.hidden_lines import tolerance_for


class Lines(NamedTuple):
    """Pairs of point numbers in runs, as in `Spans`: inner lines, then outlines, then dots."""

    pairs: I32x2
    starts: I64
    pens: tuple[Pen, ...]
    hidden_pens: tuple[Pen, ...]
    widest: float


def chosen_lines(scene: Scene, projection: Projection, style: Style) -> Lines:
    packing, kinds = scene.packing, style.edge_kinds
    if "all" in kinds and style.outline_width is None:
        layers = {"inner": packing.gathered(_edges)}
    elif kinds:
        layers = _features(scene, projection, style)
    else:
        layers = {}
    dots = packing.gathered(_vertex_dots if style.dots else _point_dots)
    if len(dots) or not layers:
        layers["dots"] = dots

    starts = [0]
    for pairs in layers.values():  # Pairs are in the order of their objects.
        first = starts[-1]
        if len(packing.looks) > 1:
            starts += (np.searchsorted(pairs[:, 0], packing.run_points[1:]) + first).tolist()
        starts.append(first + len(pairs))
    pens = _pens(packing.looks, tuple(layers), style)
    return Lines(joined(list(layers.values())), np.array(starts, np.int64), *pens)


def _edges(mesh: Mesh) -> I32x2:
    return mesh.edges


def _point_dots(mesh: Mesh) -> I32x2:
    return np.repeat(mesh.points, 2).reshape(-1, 2)


def _vertex_dots(mesh: Mesh) -> I32x2:
    return np.repeat(np.arange(len(mesh.vertices), dtype=np.int32), 2).reshape(-1, 2)


def _features(scene: Scene, projection: Projection, style: Style) -> dict[str, I32x2]:
    axes = scene.poses[:, :9].reshape(-1, 3, 3)
    squared_scales = _summed(axes * axes)
    eyes = _local_eyes(scene.poses, squared_scales, projection)
    blurs, kinds = _blurs(scene, projection) / np.sqrt(squared_scales.min(1)), style.edge_kinds
    inner, outline = [], []
    for mesh, rows, first in scene.packing.groups:
        found = surface_of(mesh).feature_edges(eyes[rows], blurs[rows], kinds, style.crease_angle)
        inner.append(found[0] + np.int32(first) if first else found[0])
        outline.append(found[1] + np.int32(first) if first else found[1])
    return {"inner": joined(inner), "outline": joined(outline)}


def _local_eyes(poses: F64x2, squared_scales: F64x2, projection: Projection) -> F64x2:
    """The homogeneous eye in each object's own coordinates."""
    *eye, w = projection.eye
    along = _summed(poses[:, :9].reshape(-1, 3, 3) * (eye - w * poses[:, 12:])[:, None])
    eyes = np.full((len(poses), 4), w)
    eyes[:, :3] = along / squared_scales + w * poses[:, 9:12]
    return eyes


def _blurs(scene: Scene, projection: Projection) -> F64:
    """The tolerance of hidden lines at each object's centre, as a length in the world."""
    tolerance, (_, _, z, w) = tolerance_for(scene.hull, projection), projection.clip_from_offset
    depths = abs(_summed((scene.poses[:, 12:] - projection.origin) * w[:3]) + w[3])
    # The length of a pixel where w = 1. Either row may be constant.
    per_pixel = (tolerance.depth + tolerance.depth_rate) / (tf.length(z[:3]) + tf.length(w[:3]))
    return np.minimum(tolerance.per_w, tolerance.most * depths) * per_pixel


def _summed(triples: F64) -> F64:
    return triples[..., 0] + triples[..., 1] + triples[..., 2]


@lru_cache(maxsize=32)
def _pens(
    looks: tuple[Look, ...], layers: tuple[str, ...], style: Style
) -> tuple[tuple[Pen, ...], tuple[Pen, ...], float]:
    """Each run's pen, its pen for hidden lines, and the greatest width of them all."""
    pens, hidden_pens = [], []
    for layer in layers:
        for own_color, own_width in looks:
            color, plain = own_color or rgba(style.color), own_width or style.width
            width = plain
            if layer == "outline" and style.outline_width:
                width = min(style.outline_width * (plain / style.width), limits.LINE_WIDTH)
            elif layer == "dots":
                width = plain = style.dots or plain + 2
            pens.append(Pen(color, width))
            hidden_pens.append(style.hidden_pen(Pen(color, plain)))
    return tuple(pens), tuple(hidden_pens), max(pen.width for pen in pens + hidden_pens)
