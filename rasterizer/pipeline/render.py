"""The whole pipeline: scene, screen, visibility, drawing, frame."""

from rasterizer import limits
from rasterizer import threads as threading
from rasterizer.camera.view import AnyCamera, camera_for
from rasterizer.curves.choosing import chosen_curves
from rasterizer.curves.smooth.tidying import tidied
from rasterizer.curves.wireframe import off_the_faces
from rasterizer.drawing.fading import depth_range
from rasterizer.drawing.solids import solids_of
from rasterizer.drawing.spans import Spans
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.pipeline.drawing import Drawing, draw
from rasterizer.pipeline.frame import Frame, Picture
from rasterizer.pipeline.provenance import Origin
from rasterizer.projection.screen import Runs, Screen
from rasterizer.scene.scene import Scene, Subject
from rasterizer.scene.style import Style, style_for
from rasterizer.visibility.hidden_lines import split_by_faces


def trace(
    subject: Subject,
    camera: AnyCamera = None,
    style: Style | None = None,
    *,
    size: Size = DEFAULT_SIZE,
    threads: int | None = None,
) -> Drawing:
    """Work out which lines a mesh, object or scene shows. With no camera, it is framed whole."""
    scene, size, threads = Scene.of(subject), limits.check_size(size), threading.count(threads)
    style = style_for(style)
    projection = camera_for(camera, scene, size).projection(size, scene.hull)
    curves = chosen_curves(scene, projection, style)
    screen = Screen(scene, curves.segments.points, projection, curves.widest / 2 + 1, threads)
    seen = screen.clipped_edges(Runs(curves.segments.pairs, curves.starts))
    if all(curves.exposed):
        unseen = seen.emptied()
    else:
        loose, whole = off_the_faces(scene.packing, curves.segments), seen
        seen, unseen = split_by_faces(scene, projection, screen, whole, loose, threads)
        if any(curves.exposed):
            seen = seen.exchanged(whole, curves.exposed)
            unseen = unseen.exchanged(whole.emptied(), curves.exposed)
    seen, unseen = tidied(scene, projection, style, curves, screen, seen, unseen)
    solids = solids_of(scene, projection, screen, style)
    points = screen.points[: screen.used]  # The rest is stale memory, which must not be pickled.
    spans = Spans(points, *seen[:2], curves.pens), Spans(points, *unseen[:2], curves.hidden_pens)
    depths = depth_range(projection, scene.hull, style.depth_range) if style.depth_cue else None
    origin = Origin(scene, projection, curves.segments, len(seen.pairs), seen.sources)
    return Drawing(
        size,
        style,
        projection.window,
        *spans,
        projection.pixel,
        depths,
        solids=solids,
        origins=(origin,),
    )


def render(
    subject: Subject,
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
    drawing = trace(subject, camera, style, size=size, threads=threads)
    return draw(drawing, over=backdrop, threads=threads)
