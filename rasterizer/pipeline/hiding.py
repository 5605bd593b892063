"""Splitting a picture's curves into seen and unseen, with the short cuts that its pens allow."""

from functools import partial

from rasterizer.camera.projection import Projection
from rasterizer.curves.pens import Curves
from rasterizer.curves.smooth.tidying import organic_groups
from rasterizer.curves.wireframe import off_the_faces
from rasterizer.drawing.streams import MOST_STREAMS
from rasterizer.jit.arrays import I32x2
from rasterizer.projection.screen import Runs, Screen
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style
from rasterizer.visibility.hidden_lines import Split, split_by_faces


def seen_and_unseen(
    scene: Scene,
    projection: Projection,
    style: Style,
    curves: Curves,
    screen: Screen,
    threads: int,
    *,
    for_ink: bool,
) -> tuple[Split, Split | None]:
    """The curves' parts and, in a crowd of hairline triangles, the simpler parts that are inked
    in their place. If the parts are only `for_ink`, just those are found, and they come first."""
    segments, exposed = curves.segments, curves.exposed
    whole = screen.clipped_edges(Runs(segments.pairs, curves.starts))
    if all(exposed):
        return Split(whole, whole.emptied()), None
    loose = off_the_faces(scene.packing, segments)
    split = partial(
        split_by_faces, scene, projection, screen, whole, loose, threads, segments.objects
    )
    if any(exposed):
        found = split()
        seen = found.seen.exchanged(whole, exposed)
        unseen = found.unseen.exchanged(whole.emptied(), exposed)
        return found._replace(seen=seen, unseen=unseen), None

    thick: I32x2 | None = None

    def is_left_as_split() -> bool:
        return screen.distortion is None and not organic_groups(scene, style, curves)

    def gives_up(triangles: I32x2) -> bool:
        from rasterizer.visibility.hairlines import without_hairlines  # Only crowds need it.

        nonlocal thick
        if _is_one_ink(style, curves) and is_left_as_split():
            thick = without_hairlines(screen.points, triangles, segments.pairs, threads)
        return for_ink and thick is not None

    streamed = for_ink and _is_plain(style, curves) and is_left_as_split()
    found = split(for_ink=streamed, gives_up=gives_up)
    if thick is None:
        return found, None
    inked = split(for_ink=streamed, occluders=thick)
    return (inked._replace(sampled=True), None) if for_ink else (found, inked)


def _is_plain(style: Style, curves: Curves) -> bool:
    """Whether only the visible spans are inked, with a few pens of one colour each."""
    return (
        len(curves.pens) <= MOST_STREAMS
        and not any(pen.cmap is not None for pen in curves.pens)
        and not any(pen.color[3] for pen in curves.hidden_pens)
        and not style.depth_cue
    )


def _is_one_ink(style: Style, curves: Curves) -> bool:
    """Whether a line adds nothing to a picture where it runs along a nearer, visible one."""
    pen, *others = {*curves.pens}
    # A line of under a pixel is drawn faint, and is fainter at some slants than at others.
    if others or pen.cmap is not None or pen.width < 1:
        return False
    hidden = [each.width for each in curves.hidden_pens if each.color[3]]
    return not hidden or (pen.color[3] == 255 and not style.depth_cue and max(hidden) <= pen.width)
