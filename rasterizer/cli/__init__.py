"""The command line. Each command lives in its own file and only makes public Python calls.

Command files import numba and the library inside their bodies, so help and usage errors are quick.
"""

import os
from importlib import import_module

import click

from rasterizer import __version__
from rasterizer.cli.process import errors_reported, run
from rasterizer.readers import formats

# Each is the function `command` in the module of that name.
COMMANDS: tuple[str, ...] = (
    "render",
    "view",
    "batch",
    "info",
    "compare",
    "compile",
)


class _Commands(click.Group):
    parse_args = errors_reported()(click.Group.parse_args)
    invoke = errors_reported()(click.Group.invoke)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:  # A shell is completing the word.
                return None
            ctx.fail(f"No such command {cmd_name!r}: use one of {', '.join(COMMANDS)}.")
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if any(format and format.extra == "step" for format in map(formats.of_name, args)):
            from rasterizer.readers import cad_process

            cad_process.start_early()
            import_module("rasterizer.curves.finding")  # While there is time to spare.
        name, command, words = super().resolve_command(ctx, args)
        if os.name == "nt" and command is not None:
            from rasterizer.cli.patterns import expanded

            words = list(expanded(command, words))
        return name, command, words


@click.group("rasterizer", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="rasterizer %(version)s")
def group() -> None:
    """Turn 3D models into line pictures, with no GPU, OpenGL or screen."""


def main() -> None:
    run(lambda: group.main(prog_name="rasterizer", windows_expand_args=False))
