"""Why a picture is blank, a speck, a blot or askew: a right answer, but seldom the one meant."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import product

import numpy as np

from rasterizer.camera.lenses import Orthographic, Pinhole
from rasterizer.color import rgba
from rasterizer.config.unused import is_filled
from rasterizer.drawing.cutting import by_pen
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import F64x2
from rasterizer.jobs.animation import Animation
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.strays import strays_of
from rasterizer.scene.object import Object
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style
from rasterizer.threads import spaced

_FRAMES_TRIED = 16
# A colour within this many levels of the background on every channel can hardly be seen.
_FAINT = 32
_SPECK = 0.1  # Of the picture's height.
_MODELS_TRIED = 64
# With this many edges, and this much of their box's area in ink if seen through, about half of a
# model is ink.
_DENSE, _INKY = 5_000, 0.75
# A principal point is seldom this share of a side from the middle. Turning 4:3 makes it 1/6.
_OFF_CENTRE = 0.12


def why_misplaced(animation: Animation) -> str | None:
    """What to check, if a calibration seems to be for a photograph of another size."""
    camera, (width, height) = animation.camera, animation.size
    if animation.over is None or camera.viewport or not isinstance(lens := camera.lens, Pinhole):
        return None
    if max(abs(lens.cx / width - 0.5), abs(lens.cy / height - 0.5)) <= _OFF_CENTRE:
        return None
    return (
        f"the photograph is {width}x{height}, but the camera matrix has its centre at "
        f"{_listed((lens.cx - 0.5, lens.cy - 0.5))}: "
        "if the photograph was resized or turned since the calibration, the lines will miss"
    )


def why_blank(animation: Animation, threads: int | None, *, colored: bool = True) -> str | None:
    """What to change, if no line can be seen in a sample of the frames, or only a speck.
    `colored` says that the format takes the style's colours."""
    style = animation.style
    filled = is_filled(style, animation.scene)
    if spans := _in_view(animation, style, threads):
        pens = by_pen(spans).pens
        *ground, opacity = rgba(style.background)
        contrast = max(abs(pen.color[i] - ground[i]) for pen in pens for i in range(3))
        plain = animation.over is None and not filled and all(pen.cmap is None for pen in pens)
        if colored and plain and opacity == 255 and contrast < _FAINT:
            return "the lines have the colour of the background: set both, or a theme such as paper"
        tiny, has_faces = (
            _why_tiny(animation),
            any(g.mesh.face_count for g in animation.scene.packing.groups),
        )
        return tiny or (_why_inky(spans) if has_faces and style.edges == "all" else None)
    if _in_view(animation, Style(), threads):
        lacking = f"the picture is blank: no edges of the kind {style.edges!r} are in view"
        return None if filled else lacking
    if not animation.scene.packing.point_count:
        return "the picture is blank: the scene is empty"
    low, high = map(_listed, animation.scene.bounds.tolist())
    lens = animation.camera.lens
    planes = (("near", lens.near), ("far", lens.far))
    cuts = "".join(f"; {name} is {depth:g}" for name, depth in planes if depth is not None)
    if isinstance(lens, Pinhole):
        cuts += "; tvec must be in the model's units, with z ahead of the camera"
    return f"the picture is blank: the scene, which runs from {low} to {high}, is out of view{cuts}"


def _why_inky(spans: Spans) -> str | None:
    """What to do about a wireframe so dense that its lines run together."""
    if (count := len(spans.pairs)) < _DENSE:
        return None
    ends = spans.points[spans.pairs[:: count // 4096 + 1], :2]
    ink = np.hypot(*(ends[:, 1] - ends[:, 0]).T).mean() * count * spans.pens[0].width
    if ink <= _INKY * np.ptp(ends, axis=(0, 1)).prod():
        return None
    return "the mesh is so dense that its edges fill the picture with ink: try --edges feature"


def _why_tiny(animation: Animation) -> str | None:
    """How to frame a model that a few stray points have shrunk to a speck."""
    camera, members = animation.camera, animation.scene.members
    if len(members) > _MODELS_TRIED:
        return None
    found = [strays_of(item.mesh) if isinstance(item.mesh, Mesh) else None for item in members]
    if not (strays := [each for each in found if each]):
        return None
    rest = Scene(
        _with_bounds(item, each.rest) if each else item
        for item, each in zip(members, found, strict=True)
    )
    pixels = camera.project(_corners(rest.bounds), animation.size)
    if not np.ptp(pixels, axis=0).max() < _SPECK * min(animation.size):
        return None
    target, diagonal = rest.bounds.mean(axis=0), math.dist(*rest.bounds) or 1.0
    eye = target - np.multiply(camera.axes[2], 2 * diagonal)
    digits = 4 + max(int(math.log10(1 + abs(target).max() / diagonal)), 0)
    flags = f"--eye {_listed(eye, digits)} --target {_listed(target, digits)}"
    if isinstance(camera.lens, Orthographic):
        flags += f" --ortho-height {diagonal:.4g}"
    count, place = sum(each.total for each in strays), _listed(strays[0].farthest)
    which = f"{count:,} stray points, such as {place}, lie"
    return (
        f"{which if count > 1 else f'a stray point at {place} lies'} far from the rest of the "
        f"model, which comes out tiny: frame the rest with {flags}"
    )


def _with_bounds(item: Object, bounds: F64x2) -> Object:
    """A box, placed as the object is."""
    place = {name: getattr(item, name) for name in ("matrix", "position", "rotation", "scale")}
    return Object(Mesh(_corners(bounds)), pivot=item.centre_of_turn, **place)


def _corners(bounds: F64x2) -> list[tuple[float, ...]]:
    return list(product(*bounds.T.tolist()))


def _listed(numbers: Iterable[float], digits: int = 6) -> str:
    return ",".join(f"{x:.{digits}g}" for x in numbers)


def _in_view(animation: Animation, style: Style, threads: int | None) -> Spans | None:
    """The spans of the first frame that has any. It looks through faces, which is far quicker."""
    trial = Animation(
        animation.scene,
        animation.camera,
        replace(style, hidden="show", fill=None),
        motion=animation.motion,
        size=animation.size,
        fps=animation.fps,
        frames=animation.frames,
    )
    drawings = (trial.trace(n, threads=threads) for n in spaced(len(trial), _FRAMES_TRIED))
    return next((one.seen for one in drawings if len(one.seen.pairs)), None)
