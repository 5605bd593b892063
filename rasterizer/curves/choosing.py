"""Which of a scene's lines a style asks for. Later stages do not care how each was found."""

import numpy as np

from rasterizer.camera.projection import Projection
from rasterizer.curves.pens import Curves, with_pens
from rasterizer.curves.segments import Segments, merged
from rasterizer.curves.surface import feature_edges
from rasterizer.curves.wireframe import dots, wireframe
from rasterizer.jit.arrays import F64, F64x2
from rasterizer.mesh.derived import derived
from rasterizer.scene.packing import Packing
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style
from rasterizer.visibility.tolerances import world_tolerances


def chosen_curves(scene: Scene, projection: Projection, style: Style) -> Curves:
    packing, kinds = scene.packing, style.edge_kinds
    if not kinds or ("all" in kinds and style.outline_width is None):
        return _steady_curves(packing, style)
    parts = [*_features(scene, projection, style), dots(packing, bool(style.dots))]
    return with_pens(merged(parts), packing, style)


@derived
def _steady_curves(packing: Packing, style: Style) -> Curves:
    """The lines of a style that needs neither the eye nor the objects' poses."""
    edges = [wireframe(packing)] if style.edge_kinds else []
    return with_pens(merged([*edges, dots(packing, bool(style.dots))]), packing, style)


def _features(scene: Scene, projection: Projection, style: Style) -> list[Segments]:
    axes = scene.poses[:, :9].reshape(-1, 3, 3)
    squared_scales = _summed(axes * axes)
    eyes = _local_eyes(scene.poses, squared_scales, projection)
    blurs = world_tolerances(scene, projection) / np.sqrt(squared_scales.min(1))
    parts = []
    for mesh, rows, first, _ in scene.packing.groups:
        found = feature_edges(mesh, eyes[rows], blurs[rows], style.edge_kinds, style.crease_angle)
        if first:
            found = found._replace(
                pairs=found.pairs + np.int32(first), objects=found.objects + np.int32(rows.start)
            )
        parts.append(found)
    return parts


def _local_eyes(poses: F64x2, squared_scales: F64x2, projection: Projection) -> F64x2:
    """The homogeneous eye in each object's own coordinates."""
    *eye, w = projection.eye
    along = _summed(poses[:, :9].reshape(-1, 3, 3) * (eye - w * poses[:, 12:])[:, None])
    eyes = np.full((len(poses), 4), w)
    eyes[:, :3] = along / squared_scales + w * poses[:, 9:12]
    return eyes


def _summed(triples: F64) -> F64:
    return triples[..., 0] + triples[..., 1] + triples[..., 2]
