"""Which of a scene's lines a style asks for. Later stages do not care how each was found."""

from typing import NamedTuple

from rasterizer.camera.projection import Projection
from rasterizer.curves.feature_lines import feature_lines
from rasterizer.curves.instances import instances_of
from rasterizer.curves.pens import Curves, with_pens
from rasterizer.curves.segments import Segments, merged
from rasterizer.curves.wireframe import dots, wireframe
from rasterizer.mesh.derived import derived
from rasterizer.scene.look import restyled
from rasterizer.scene.packing import Group, Packing
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import FEATURE_KINDS, Style

# A CAD model's triangles are an accident of reading it, so its wireframe is its true edges.
_CAD_WIREFRAME = frozenset(FEATURE_KINDS) - {"intersection"}


class _Plan(NamedTuple):
    """What a style comes to for a packing, whatever the view and the poses."""

    steady: Segments
    kinds: dict[int, frozenset[str]]  # Those left to find, by the first row of their group.
    finished: Curves | None  # If nothing is left to find.


def chosen_curves(scene: Scene, projection: Projection, style: Style) -> Curves:
    packing = scene.packing
    if (plan := _plan(packing, style)).finished:
        return plan.finished
    groups = [group for group in packing.groups if group.rows.start in plan.kinds]
    parts = [plan.steady]
    for instances in instances_of(scene, projection, groups):
        parts += feature_lines(instances, plan.kinds[instances.rows.start], style)
    return with_pens(merged(parts), packing, style)


@derived
def _plan(packing: Packing, style: Style) -> _Plan:
    edges, spots, left = [], [], {}
    for group in packing.groups:
        own = restyled(style, group.look)
        if (kinds := _kinds(group, own)) == {"all"} and style.outline_width is None:
            edges.append(wireframe(packing, group))
        elif kinds:
            left[group.rows.start] = kinds
        spots.append(dots(packing, group, bool(own.dots)))
    steady = merged(edges + spots)
    return _Plan(steady, left, None if left else with_pens(steady, packing, style))


def _kinds(group: Group, style: Style) -> frozenset[str]:
    is_cad = group.mesh.patches is not None
    return _CAD_WIREFRAME if is_cad and "all" in style.edge_kinds else style.edge_kinds
