"""Why a picture shows nothing. It is still a right answer, but seldom the one that was meant."""

from dataclasses import replace

from rasterizer.color import rgba
from rasterizer.drawing.cutting import by_pen
from rasterizer.jobs.animation import Animation
from rasterizer.scene.style import Pen, Style
from rasterizer.threads import spaced

_FRAMES_TRIED = 16
# A colour within this many levels of the background on every channel can hardly be seen.
_FAINT = 32


def why_blank(animation: Animation, threads: int | None) -> str | None:
    """What to change, if no line can be seen in any of a sample of the frames."""
    style = animation.style
    if pens := _pens_in_view(animation, style, threads):
        *ground, opacity = rgba(style.background)
        contrast = max(abs(pen.color[i] - ground[i]) for pen in pens for i in range(3))
        if animation.over is None and opacity == 255 and contrast < _FAINT:
            return "the lines have the colour of the background: set both, or a theme such as paper"
        return None
    if _pens_in_view(animation, Style(), threads):
        return f"the picture is blank: no edges of the kind {style.edges!r} are in view"
    low, high = (",".join(f"{x:.6g}" for x in end) for end in animation.scene.bounds.tolist())
    lens = animation.camera.lens
    planes = (("near", lens.near), ("far", lens.far))
    cuts = "".join(f"; {name} is {depth:g}" for name, depth in planes if depth is not None)
    return f"the picture is blank: the scene, which runs from {low} to {high}, is out of view{cuts}"


def _pens_in_view(animation: Animation, style: Style, threads: int | None) -> tuple[Pen, ...]:
    """The pens of the first frame that has any. It looks through faces, which is far quicker."""
    trial = Animation(
        animation.scene,
        animation.camera,
        replace(style, hidden="show"),
        motion=animation.motion,
        size=animation.size,
        fps=animation.fps,
        frames=animation.frames,
    )
    drawings = (trial.trace(n, threads=threads) for n in spaced(len(trial), _FRAMES_TRIED))
    return next((by_pen(one.seen).pens for one in drawings if len(one.seen.pairs)), ())
