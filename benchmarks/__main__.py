"""The command line of the benchmarks."""

import sys
import tempfile
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import click

from benchmarks import report, table
from benchmarks.groups import all_rows, chosen
from benchmarks.harness import Outcome
from benchmarks.processes import bpy_version
from benchmarks.workloads import Workloads

_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
_ACCURACY = "accuracy"


@click.command(
    epilog="""\b
Examples:
  python -m benchmarks --models ~/meshes --parts ~/parts --blender ~/bpy/bin/python
  python -m benchmarks --parts ~/parts accuracy
  python -m benchmarks --quick see-through hidden
  python -m benchmarks hidden/large "*/medium"
"""
)
@click.argument("names", nargs=-1)
@click.option("--models", type=_FOLDER, help="Also time the OBJ files in this folder.")
@click.option(
    "--parts", type=_FOLDER, help="Also time and score the pairs of STL and STEP files here."
)
@click.option(
    "--blender",
    type=click.Path(exists=True, dir_okay=False, executable=True, path_type=Path),
    metavar="PYTHON",
    help="A Python that has bpy, for Line Art. Default: this one, if it has.",
)
@click.option("--quick", is_flag=True, help="Few rounds, and no long jobs unless named in full.")
@click.option("--huge", is_flag=True, help="Add a mesh of 30 million edges. It needs 6 GB.")
@click.option("--list", "listing", is_flag=True, help="Name the rows, and run none.")
def main(
    names: tuple[str, ...],
    models: Path | None,
    parts: Path | None,
    blender: Path | None,
    quick: bool,
    huge: bool,
    listing: bool,
) -> None:
    """Time rasterizer beside its peers, and print tables in Markdown.

    NAMES are groups, rows, patterns with *, or `accuracy`. The exit status is 1 if a row failed
    to run.
    """
    with tempfile.TemporaryDirectory(prefix="rasterizer-benchmarks-") as folder:
        workloads = Workloads(Path(folder), models, huge, parts, _with_bpy(blender))
        if parts and not workloads.real_parts:
            raise click.UsageError(f"{parts} has no STL file with a STEP file of the same name")
        if _ACCURACY in names and not parts:
            raise click.UsageError("accuracy needs --parts")
        scored = bool(parts) and (_ACCURACY in names or not (names or quick))
        rows = all_rows(workloads)
        for name in names:
            if name != _ACCURACY and not chosen(rows, [name], quick=quick):
                raise click.UsageError(f"no row is named {name}: see --list, or drop --quick")
        rows = chosen(rows, names or ["*"], quick=quick)
        if listing:
            click.echo("\n".join([row.name for row in rows] + [_ACCURACY] * scored))
            return
        outcomes: list[Outcome] = []
        failures: list[str] = []
        scores = report.accuracy(workloads.real_parts, failures) if scored else ()
        for line in chain(report.timings(rows, outcomes, quick=quick), scores):
            click.echo(line)
        click.echo(table.machine(workloads.blender))
    sys.exit(bool(failures) or any(outcome.failure for outcome in outcomes))


def _with_bpy(python: Path | None) -> Path | None:
    """Links are not followed, since that would lead out of a virtual environment."""
    if python is None:
        return Path(sys.executable) if find_spec("bpy") else None
    if not bpy_version(python.absolute()):
        raise click.UsageError(f"{python} has no bpy: run `{python} -m pip install bpy`")
    return python.absolute()


if __name__ == "__main__":
    main()
