"""Flags, made from settings, in the groups that their help shows.

Each decorator adds a group. A command made with `cls=Command` gathers them as `**flags`, holding
None for each that was not given, and hands them to `load_scene`, or `camera` and `style`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import click

import rasterizer as rz
from rasterizer import limits
from rasterizer.config import keys
from rasterizer.config.conflicts import Settings, check_conflicts
from rasterizer.errors import RasterizerError
from rasterizer.settings import SWITCH, Kind, Setting, count

F = TypeVar("F", bound=Callable[..., Any])

_SHORT = {"output": ["-o"]}


class _Value(click.ParamType):  # type: ignore[type-arg]
    def __init__(self, kind: Kind) -> None:
        self.name, self.parse = kind.form, kind.parse

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.parse(value) if isinstance(value, str) else value
        except RasterizerError as error:
            self.fail(error.cause, param, ctx)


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
            check_conflicts(given(ctx.params), lambda name: "--" + name.replace("_", "-"))
        except RasterizerError as error:
            raise click.UsageError(error.cause, ctx) from None
        return super().invoke(ctx)


def group(heading: str, *settings: Setting) -> Callable[[F], F]:
    """A decorator that adds the flags of these settings under one heading."""

    def add(function: F) -> F:
        for name, kind, text, _ in (one for one in reversed(settings) if one.kind.form):
            word = name.replace("_", "-")
            if kind.stored is bool:
                flag, how = kind.form.format(word), dict[str, Any](is_flag=True)
            else:
                value = click.Choice(kind.choices, False) if kind.choices else _Value(kind)
                flag, how = f"--{word}", {"type": value, "multiple": kind.repeats}
            how |= {"cls": Option, "heading": heading, "help": text, "default": None}
            function = click.option(*_SHORT.get(name, ()), flag, **how)(function)
        return function

    return add


def camera_options(function: F) -> F:
    function = group("2D and calibrated cameras", *keys.OTHER_CAMERAS)(function)
    function = group("Lens", *keys.LENS)(function)
    return group("Camera (with no --eye, the model is framed whole)", *keys.PLACING)(function)


model_options = group("Models", *keys.MODELS)
page_options = group("Page", *keys.PAGE)
figure_options = group("Figure", *keys.FIGURE)
style_options = group("Style", *keys.STYLE)

THREADS = Setting(
    "threads", count("N", 1, limits.THREADS), "How many threads. Default: one a core."
)

job_options = group(
    "Work",
    THREADS,
    Setting("buffers", SWITCH, "Write mask, depth, object and face as .npz beside each picture."),
    Setting("resume", SWITCH, "Keep what an earlier run finished from the same input."),
    Setting("prune", SWITCH, "Remove the pictures of an earlier run that are now stale."),
    Setting("scheduler", Kind(str, "ADDRESS"), "Draw on the Dask cluster at this address."),
)


def given(flags: Settings) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def camera(flags: Settings) -> "rz.View | rz.Camera | rz.Camera2D":
    """The camera of these flags alone, for a command that loads its own models."""
    from rasterizer.config.cameras import camera_from, for_paper, leaves_lens

    return for_paper(camera_from(settings := given(flags)), leaves_lens(settings))


def style(flags: Settings, *, on_paper: "rz.Layout | None" = None) -> "rz.Style":
    from rasterizer.config.layouts import style_from

    return style_from(given(flags), on_paper=on_paper)


def layout(flags: Settings) -> "rz.Layout":
    from rasterizer.config.layouts import layout_from

    return layout_from(given(flags))
