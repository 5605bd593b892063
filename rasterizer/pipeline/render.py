"""The whole pipeline: scene, screen, visibility, drawing, frame."""

from collections.abc import Sequence
from dataclasses import replace

from rasterizer import limits
from rasterizer import threads as threading
from rasterizer.camera.view import AnyCamera, camera_for
from rasterizer.curves.choosing import chosen_curves
from rasterizer.curves.smooth.tidying import tidied
from rasterizer.curves.tints import tints_of
from rasterizer.drawing.fading import depth_range
from rasterizer.drawing.solids import solids_of
from rasterizer.drawing.spans import Spans
from rasterizer.drawing.streams import Stream
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.mesh.derived import derived
from rasterizer.pipeline.drawing import Drawing, Ink, painted
from rasterizer.pipeline.frame import Frame, Picture
from rasterizer.pipeline.hiding import seen_and_unseen
from rasterizer.pipeline.provenance import Origin
from rasterizer.pipeline.subjects import Drawable, scene_of
from rasterizer.projection.bending import bent_runs, picture_points
from rasterizer.projection.screen import Screen
from rasterizer.scene.look import restyled
from rasterizer.scene.packing import Packing
from rasterizer.scene.style import Style, style_for


def trace(
    subject: Drawable,
    camera: AnyCamera = None,
    style: Style | None = None,
    *,
    size: Size = DEFAULT_SIZE,
    threads: int | None = None,
) -> Drawing:
    """Work out which lines a mesh, object or scene shows. With no camera, it is framed whole."""
    return traced(subject, camera, style, size, threads, for_ink=False)[0]


def traced(
    subject: Drawable,
    camera: AnyCamera,
    style: Style | None,
    size: Size,
    threads: int | None,
    *,
    for_ink: bool,
) -> tuple[Drawing, Sequence[Stream]]:
    """A drawing that is only `for_ink` may leave most of a crowd's spans to streams, or out."""
    scene, size, threads = scene_of(subject), limits.check_size(size), threading.count(threads)
    style, camera = style_for(style), camera_for(camera, scene, size)
    projection = camera.projection(size, scene.bounding_box)
    curves = chosen_curves(scene, projection, style, camera.upright, threads)
    screen = Screen(scene, curves.segments.points, projection, curves.widest / 2 + 1, threads)
    (seen, unseen, sampled, streams), inked = seen_and_unseen(
        scene, projection, style, curves, screen, threads, for_ink=for_ink
    )
    seen, unseen = tidied(scene, projection, style, curves, screen, seen, unseen)
    seen, unseen = bent_runs(screen, seen), bent_runs(screen, unseen)
    points = picture_points(screen, threads)
    drawing = Drawing(
        size,
        style,
        projection.picture_window,
        Spans(points, *seen[:2], curves.pens),
        Spans(points, *unseen[:2], curves.hidden_pens),
        projection.pixel,
        depth_range(projection, scene.bounding_box, style.depth_range) if style.depth_cue else None,
        tints=tints_of(scene, screen, curves, seen, unseen, threads),
        solids=solids_of(scene, projection, screen, style, threads),
        wireframe=_is_wireframe(scene.packing, style),
        crowded=sampled,
        origins=(Origin(scene, projection, curves.segments, len(seen.pairs), seen.sources),),
    )
    if inked:
        visible = Spans(points, *inked.seen[:2], curves.pens)
        hidden = Spans(points, *inked.unseen[:2], curves.hidden_pens)
        drawing = replace(drawing, ink=Ink(visible, hidden))
    return drawing, streams


@derived
def _is_wireframe(packing: Packing, style: Style) -> bool:
    """Objects with no faces, such as a grid or a hatch, have no say."""
    own = [restyled(style, group.look) for group in packing.groups if group.mesh.face_count]
    return any("all" in each.edge_kinds for each in own or [style])


def render(
    subject: Drawable,
    camera: AnyCamera = None,
    style: Style | None = None,
    *,
    size: Size | None = None,
    over: Picture | None = None,
    threads: int | None = None,
) -> Frame:
    """Draw a mesh, object or scene into pixels. With no camera, it is framed whole.

    `over` is a picture to draw on a copy of. The size defaults to its size, or to 1920 x 1080.
    """
    backdrop = None if over is None else Frame(over)  # type: ignore[arg-type]
    if size is None:
        size = DEFAULT_SIZE if backdrop is None else backdrop.size
    return painted(*traced(subject, camera, style, size, threads, for_ink=True), backdrop, threads)
