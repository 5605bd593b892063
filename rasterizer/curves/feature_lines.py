"""The lines that describe a surface's shape, for each instance of a mesh."""

from rasterizer.curves.instances import Instances
from rasterizer.curves.segments import Segments
from rasterizer.curves.surface import feature_edges
from rasterizer.scene.style import Style


def feature_lines(instances: Instances, kinds: frozenset[str], style: Style) -> list[Segments]:
    """The lines of these kinds. With "all" that is every edge, with the outline told apart."""
    mesh, eyes, blurs = instances.mesh, instances.eyes, instances.blurs
    return [instances.along_edges(feature_edges(mesh, eyes, blurs, kinds, style.crease_angle))]
