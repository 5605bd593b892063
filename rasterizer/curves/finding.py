"""The lines that depend on the view or the poses: features, intersections and contours."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from operator import call
from typing import Any

from rasterizer import checks
from rasterizer import threads as threading
from rasterizer.camera.projection import Projection
from rasterizer.curves.assemblies import FEWEST, Assembly, assembly_of
from rasterizer.curves.contours import contours
from rasterizer.curves.feature_lines import feature_lines
from rasterizer.curves.instances import instances_of, sights_of
from rasterizer.curves.intersections.lines import intersections
from rasterizer.curves.segments import Segments
from rasterizer.scene.packing import Packing, per_layout
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style
from rasterizer.transform import Vector

Kinds = dict[int, frozenset[str]]  # By the first row of their group.

_SHARED = 700  # Below this many vertices, waking another thread costs more than it saves.


def found_lines(
    scene: Scene,
    projection: Projection,
    style: Style,
    kinds: Kinds,
    crossing: frozenset[int],
    up: Vector | None,
    threads: int,
) -> list[Segments]:
    """`crossing` has the first rows of the groups whose intersections are drawn."""
    jobs: list[Callable[[], Any]] = [partial(_features, scene, projection, style, kinds, threads)]
    if scene.packing.point_count < _SHARED:
        threads = 1
    if crossing:
        jobs.append(partial(intersections, scene, crossing, threads=threads))
    if style.contours:
        axis = checks.axis("contour_axis", style.contour_axis or up or scene.up or "y")
        jobs.append(partial(contours, scene, style.contours, axis))
    # Intersections and contours are kept for the next view. At first they run beside the features.
    is_new = (crossing and not intersections.known(scene, crossing)) or (
        style.contours and not contours.known(scene, style.contours, axis)
    )
    parts, *kept = threading.spread(call, jobs, threads if is_new else 1)
    return [*kept[0].added_to(parts), *kept[1:]] if crossing else [*parts, *kept]


def _features(
    scene: Scene, projection: Projection, style: Style, kinds: Kinds, threads: int
) -> list[Segments]:
    packing, parts, alone = scene.packing, [], set(kinds)
    if len(kinds) >= FEWEST:
        assemblies, alone = _assemblies(packing, tuple(kinds.items()), style.crease_angle)
        parts = [assembly.edges(*sights_of(scene, projection), threads) for assembly in assemblies]
    if alone:
        groups = [group for group in packing.groups if group.rows.start in alone]
        for instances in instances_of(scene, projection, groups):
            own = kinds[instances.rows.start]
            parts += feature_lines(instances, own, style, packing.looks, threads)
    return parts


@per_layout
def _assemblies(
    packing: Packing, kinds: tuple[tuple[int, frozenset[str]], ...], crease_angle: float
) -> tuple[list[Assembly], set[int]]:
    """One for each set of kinds that many small meshes draw, and the other groups' first rows."""
    groups, alike = {group.rows.start: group for group in packing.groups}, defaultdict(list)
    for row, own in kinds:
        alike[own].append(groups[row])
    found = [made for own in alike if (made := assembly_of(alike[own], own, crease_angle))]
    return found, {row for row, _ in kinds}.difference(*(made.rows.tolist() for made in found))
