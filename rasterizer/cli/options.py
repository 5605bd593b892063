"""The flags that several commands share, in the groups that their help shows.

Each decorator adds a group. A command made with `cls=Command` gathers them as `**flags`, holding
None for each that was not given, and hands them to `load_scene`, or `camera` and `style`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import click

import rasterizer as rz
from rasterizer import limits
from rasterizer.camera.view_names import VIEWS
from rasterizer.cli.values import AXIS, COLOR, SIZE, Value, count, names, number, numbers
from rasterizer.config.settings import OBLIQUES, Settings, check_conflicts
from rasterizer.errors import RasterizerError
from rasterizer.scene.style import EDGE_CHOICES, HIDDEN_MODES, THEMES

F = TypeVar("F", bound=Callable[..., Any])
Flag = tuple[str, Any, str]  # Its names; its type, or `bool` for a switch; its help.


class Option(click.Option):
    def __init__(self, *arguments: Any, heading: str, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.heading = heading


class Command(click.Command):
    """Shows its options under their headings, and refuses those that conflict."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                groups.setdefault(getattr(param, "heading", "Options"), []).append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records)

    def invoke(self, ctx: click.Context) -> Any:
        ctx.params = {name: None if value == () else value for name, value in ctx.params.items()}
        try:
            shared = {param.name for param in self.params if isinstance(param, Option)}
            flags = {name: value for name, value in ctx.params.items() if name in shared}
            check_conflicts(given(flags), lambda name: "--" + name.replace("_", "-"))
        except RasterizerError as error:
            raise click.UsageError(error.cause, ctx) from None
        return super().invoke(ctx)


def group(heading: str, *flags: Flag) -> Callable[[F], F]:
    """A decorator that adds these flags under one heading."""

    def add(function: F) -> F:
        for spellings, kind, text in reversed(flags):
            if isinstance(kind, tuple | dict):
                kind = click.Choice(kind, case_sensitive=False)
            how = {"is_flag": True} if kind is bool else {"type": kind}
            how |= {"multiple": True} if spellings == "--parts" else {}
            function = click.option(
                *spellings.split(), cls=Option, heading=heading, help=text, default=None, **how
            )(function)
        return function

    return add


_XYZ, _DEGREES, _PIXELS, _UNITS = numbers("X,Y,Z"), number("DEG"), number("PX"), number("UNITS")

size_option = group("Output", ("--size", SIZE, "Pixels. Default: 1920x1080."))

picture_options = group(
    "Output",
    ("--over", Value("IMAGE", str), "Draw over this photograph, at its size."),
    ("--sheet", bool, "Draw front, top, side and iso views, labelled and at one scale."),
    ("--views", names("VIEW,...", VIEWS), "Draw a sheet of these views."),
    ("--units-per-mm", number("N"), "Write an orthographic SVG at true scale; 1 for a part in mm."),
)

model_options = group(
    "Models",
    (
        "--parts",
        Value("NAME,...", str),
        "Draw only these objects or groups; `info` lists them. May be repeated.",
    ),
    ("--color-by", ("part", "material"), "Colour lines by part, or as their material is."),
)

_placing = group(
    "Camera (with no --eye, the model is framed whole)",
    ("--view", VIEWS, "Look from this side."),
    ("--azimuth", _DEGREES, "Round from the front toward the right. Default: 35."),
    ("--elevation", _DEGREES, "Above the horizon. Default: 25."),
    ("--zoom", number("TIMES"), "Magnify. With the 2D camera: show this many times as much."),
    ("--eye", _XYZ, "Where the camera stands."),
    ("--target", _XYZ, "What it looks at. Default: the middle of the scene."),
    ("--yaw", _DEGREES, "With --eye, in place of a target: 180 looks along -Z if Y is up."),
    ("--pitch", _DEGREES, "With --eye, in place of a target: the tilt downward."),
    ("--distance", _UNITS, "With --yaw and --pitch: how far off the target is."),
    ("--up", AXIS, "The up axis. Default: that of the file's format, or y."),
    ("--stage", numbers("X,Y"), "Where the target lands, from the top left. Default: 0.5,0.5."),
    ("--viewport", numbers("X,Y,W,H"), "Draw into this part of the frame, in pixels."),
)

_lens = group(
    "Lens",
    ("--fov", _DEGREES, "Vertical field of view. Default: 30."),
    ("--focal", number("K"), "Focal length in pixels, so that x' = K*x/z."),
    ("--keystone/--no-keystone", bool, "Keep vertical edges vertical under a tilted camera."),
    ("--ortho", bool, "Use a parallel lens."),
    ("--ortho-height", _UNITS, "The height that a parallel lens shows. Default: fitted."),
    ("--ortho-width", _UNITS, "Its width, if pixels are not to be square."),
    ("--oblique", number("K", **OBLIQUES), "A parallel lens that shifts by K*depth."),
    ("--oblique-angle", _DEGREES, "The direction of that shift. Default: 45."),
    ("--near", _UNITS, "Cut away what is nearer than this."),
    ("--far", _UNITS, "Cut away what is farther than this."),
)

_other_cameras = group(
    "2D and calibrated cameras",
    ("--center", numbers("X,Y"), "2D: the point in the middle. Needs --extent."),
    ("--extent", numbers("W,H"), "2D: the width and height shown."),
    ("--bounds", numbers("L,R,B,T"), "2D: the left, right, bottom and top shown."),
    ("--camera-matrix", numbers("FX,FY,CX,CY", 4, 9), "OpenCV's K; or all nine, by rows."),
    ("--rvec", numbers("X,Y,Z", 3, 9), "OpenCV's rotation vector; or R, by rows."),
    ("--tvec", _XYZ, "OpenCV's translation."),
)


def camera_options(function: F) -> F:
    return _placing(_lens(_other_cameras(function)))


style_options = group(
    "Style",
    ("--theme", THEMES, "A named look, which the other flags refine."),
    ("--color", COLOR, "Of the lines, as in CSS. Default: white."),
    ("--background", COLOR, "As in CSS, or transparent. Default: black."),
    ("--width", _PIXELS, "Of the lines. Default: 1."),
    ("--antialias/--no-antialias", bool, "Smooth lines (the default), or crisp ones."),
    (
        "--edges",
        Value("all|feature|KIND,...", lambda text: ",".join(names("", EDGE_CHOICES).parse(text))),
        "Kinds: silhouette, border, crease, loose, none. Default: all.",
    ),
    ("--crease-angle", _DEGREES, "A fold sharper than this is a crease. Default: 30."),
    ("--outline-width", _PIXELS, "Of silhouettes and borders."),
    ("--hidden", HIDDEN_MODES, "What becomes of lines behind a face. Default: hide."),
    ("--hidden-color", COLOR, "Of hidden lines."),
    ("--hidden-width", _PIXELS, "Of hidden lines."),
    ("--dash", numbers("DASH,GAP"), "Of dashed lines, in pixels."),
    ("--dots", _PIXELS, "Put a dot this wide on every vertex."),
    ("--depth-cue", number("0..1"), "Fade the farthest line by this much."),
)

motion_options = group(
    "Motion",
    ("--turntable", count("FRAMES", 1, limits.FRAMES), "Turn the scene once in this many frames."),
    ("--flight", Value("FILE", str), "Follow a flight that `view` recorded."),
    ("--still", bool, "Hold the camera still, though the scene file moves it."),
    ("--fps", number("N"), "Frames a second. Default: 30."),
    ("--frames", count("N", 1, limits.FRAMES), "How many frames. Default: all of the motion."),
    (
        "--duration",
        number("SECONDS"),
        "How long it lasts. With --turntable and no --fps: one turn.",
    ),
    ("--frame", count("N", 0, limits.FRAMES), "Draw only this frame, counting from 0."),
    ("--time", number("SECONDS"), "Draw only this moment."),
)


THREADS = "--threads", count("N", 1, limits.THREADS), "How many threads. Default: one a core."

job_options = group(
    "Work",
    THREADS,
    ("--resume", bool, "Keep what an earlier run finished from the same input."),
    ("--scheduler", Value("ADDRESS", str), "Draw on the Dask cluster at this address."),
)


def given(flags: Settings) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def camera(flags: Settings) -> "rz.View | rz.Camera | rz.Camera2D":
    """The camera of these flags alone, for a command that loads its own models."""
    from rasterizer.config.cameras import camera_from

    return camera_from(given(flags))


def style(flags: Settings) -> "rz.Style":
    from rasterizer.config.load import style_from

    return style_from(given(flags))
