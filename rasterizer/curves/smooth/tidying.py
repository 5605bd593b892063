"""The step after visibility, which only scenes with organic feature lines pay for."""

from rasterizer.camera.projection import Projection
from rasterizer.curves.pens import Curves
from rasterizer.curves.segments import Kind
from rasterizer.projection.screen import Runs, Screen
from rasterizer.scene.look import restyled
from rasterizer.scene.packing import Packing, per_layout
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style


def tidied(
    scene: Scene,
    projection: Projection,
    style: Style,
    curves: Curves,
    screen: Screen,
    seen: Runs,
    unseen: Runs,
) -> tuple[Runs, Runs]:
    """The visible and the hidden spans that are worth drawing. Cuts add points to the screen."""
    if not (organic := organic_groups(scene, style, curves)):
        return seen, unseen
    from rasterizer.curves.smooth.restroking import restroked

    groups = [group for group in scene.packing.groups if group.rows.start in organic]
    return restroked(scene, groups, projection, style, curves, screen, seen, unseen)


def organic_groups(scene: Scene, style: Style, curves: Curves) -> frozenset[int]:
    kinds = curves.segments.kinds
    if not len(kinds) or (kinds.strides == (0,) and kinds.item(0) == Kind.EDGE):
        return frozenset()  # A plain wireframe need not even look up its style.
    return _organic_groups(scene.packing, style)


@per_layout
def _organic_groups(packing: Packing, style: Style) -> frozenset[int]:
    """The first row of each group that has organic regions and is drawn by its feature lines."""
    from rasterizer.curves.smooth.regions import regions_of

    return frozenset(
        group.rows.start
        for group in packing.groups
        if (kinds := restyled(style, group.look).edge_kinds)
        and "all" not in kinds
        and regions_of(group.mesh) is not None
    )
