"""The lines that describe a surface's shape, for each instance of a mesh."""

from collections.abc import Sequence

from rasterizer.curves.dihedrals import SHALLOW_ANGLE
from rasterizer.curves.features import dihedrals_of
from rasterizer.curves.instances import Instances
from rasterizer.curves.segments import Segments
from rasterizer.curves.smooth.regions import regions_of
from rasterizer.curves.surface import feature_edges
from rasterizer.scene.look import Look
from rasterizer.scene.style import Style


def feature_lines(
    instances: Instances, kinds: frozenset[str], style: Style, looks: Sequence[Look], threads: int
) -> list[Segments]:
    """The lines of these kinds. With "all" that is every edge, with the outline told apart."""
    mesh, eyes, blurs = instances.mesh, instances.eyes, instances.blurs
    known = mesh, eyes, blurs, kinds, style.crease_angle
    if mesh.face_count:
        dihedrals_of(mesh, threads=threads)  # Kept for all that follows.
    if "all" in kinds or (regions := regions_of(mesh)) is None:
        return [instances.along_edges(feature_edges(*known, threads=threads))]
    from rasterizer.curves.smooth import lines  # Late, as most pictures have no use for it.

    lines.organic_edges(mesh, style.crease_angle, threads=threads)  # Likewise.
    edges = feature_edges(*known, lines.without_stubble, threads)
    parts = [instances.along_edges(edges)]
    if "crease" in kinds:
        parts.append(lines.ridge_lines(instances, style.crease_angle))
        if style.crease_angle <= SHALLOW_ANGLE and len(regions.rims):
            parts.append(instances.along_edges(lines.rim_lines(edges, instances)))
    draws_hidden = style.hidden != "hide" or any(k.hidden not in (None, "hide") for k in looks)
    if "silhouette" in kinds and draws_hidden:
        parts.append(lines.contour_lines(instances, style.crease_angle))
    return parts
