"""`rasterizer compile`: fill the cache of compiled code ahead of time."""

import click


@click.command(
    "compile",
    epilog="""\b
Examples:
  rasterizer compile
  rasterizer compile --processes 4

NUMBA_CACHE_DIR chooses the folder. To use the result on other machines, set
NUMBA_CPU_NAME=generic both here and there.
""",
)
@click.option(
    "--processes",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many compile at once. [default: one for each core]",
)
def command(processes: int | None) -> None:
    """Compile everything now, so that no later run waits."""
    from rasterizer.jit.kernels import compile_all

    compiled, total, folder = compile_all(processes)
    click.echo(f"Compiled {compiled} of {total} kernels; all are ready in {folder}")
