"""Which of a scene's lines a style asks for. Later stages do not care how each was found."""

from typing import NamedTuple

from rasterizer.camera.projection import Projection
from rasterizer.curves.pens import Curves, with_pens
from rasterizer.curves.segments import Kind, Segments, merged
from rasterizer.curves.wireframe import dots, wireframe
from rasterizer.mesh.pieces import Piece
from rasterizer.scene.look import restyled
from rasterizer.scene.packing import Group, Packing, per_layout
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import FEATURE_KINDS, Style
from rasterizer.transform import Vector

# A CAD model's triangles are an accident of reading it, so its wireframe is its true edges.
_CAD_WIREFRAME = frozenset(FEATURE_KINDS) - {"intersection"}
_BY_ROLE = {"hatch": Kind.HATCH, "fold": Kind.BORDER}  # A fold is part of a cap's outline.


class _Plan(NamedTuple):
    """What a style comes to for a packing, whatever the view and the poses."""

    steady: Segments
    kinds: dict[int, frozenset[str]]  # Those left to find, by the first row of their group.
    crossing: frozenset[int]  # The first rows of the groups whose intersections are drawn.
    finished: Curves | None  # If nothing is left to find.


def chosen_curves(
    scene: Scene, projection: Projection, style: Style, up: Vector | None = None, threads: int = 1
) -> Curves:
    """`up` is the axis of contours where the style names none. By default it is the file's."""
    packing = scene.packing
    if (plan := _plan(packing, style)).finished:
        return plan.finished
    from rasterizer.curves.finding import found_lines  # A wireframe need not wait to import it.

    parts = found_lines(scene, projection, style, plan.kinds, plan.crossing, up, threads)
    return with_pens(merged([plan.steady, *parts]), packing, style)


def search_ahead(scene: Scene, style: Style, threads: int) -> None:
    """Find and keep the intersections that a style draws, for a caller that has other work to do
    before it knows its views."""
    from rasterizer.curves.intersections.lines import intersections

    if crossing := _crossing(scene.packing, style):
        intersections(scene, crossing, threads=threads)


def _crossing(packing: Packing, style: Style) -> frozenset[int]:
    return frozenset(
        group.rows.start
        for group in packing.groups
        if group.mesh.face_count and "intersection" in _kinds(group, restyled(style, group.look))
    )


@per_layout
def _plan(packing: Packing, style: Style) -> _Plan:
    edges, spots, left = [], [], {}
    for group in packing.groups:
        own = restyled(style, group.look)
        kinds = _kinds(group, own)
        if kinds and isinstance(group.mesh, Piece) and group.mesh.role in _BY_ROLE:
            edges.append(Segments.of(*wireframe(packing, group)[:2], _BY_ROLE[group.mesh.role]))
        elif kinds == {"all"} and style.outline_width is None:
            edges.append(wireframe(packing, group))
        elif kinds:
            left[group.rows.start] = kinds
        spots.append(dots(packing, group, bool(own.dots)))
    steady = merged(edges + spots)
    finished = None if left or style.contours else with_pens(steady, packing, style)
    return _Plan(steady, left, _crossing(packing, style) if left else frozenset(), finished)


def _kinds(group: Group, style: Style) -> frozenset[str]:
    is_cad = group.mesh.patches is not None
    return _CAD_WIREFRAME if is_cad and "all" in style.edge_kinds else style.edge_kinds
