"""The command line of the benchmarks."""

import sys
import tempfile
from pathlib import Path

import click

from benchmarks import harness, table
from benchmarks.groups import all_rows, chosen
from benchmarks.workloads import Workloads


@click.command(
    epilog="""\b
Examples:
  python -m benchmarks --models ~/meshes
  python -m benchmarks --quick see-through hidden
  python -m benchmarks hidden/large "*/medium"
"""
)
@click.argument("names", nargs=-1)
@click.option(
    "--models",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Also time the OBJ files in this folder.",
)
@click.option("--quick", is_flag=True, help="Few rounds, and no long jobs unless named in full.")
@click.option("--huge", is_flag=True, help="Add a mesh of 30 million edges. It needs 6 GB.")
@click.option("--list", "listing", is_flag=True, help="Name the rows, and run none.")
def main(
    names: tuple[str, ...], models: Path | None, quick: bool, huge: bool, listing: bool
) -> None:
    """Time rasterizer beside its peers, and print a Markdown table.

    NAMES are groups, rows, or patterns with *. The exit status is 1 if a row failed to run.
    """
    with tempfile.TemporaryDirectory(prefix="rasterizer-benchmarks-") as folder:
        rows = all_rows(Workloads(Path(folder), models, huge))
        if unknown := [name for name in names if not chosen(rows, [name], quick=quick)]:
            raise click.UsageError(f"no row is named {unknown[0]}: see --list, or drop --quick")
        rows = chosen(rows, names or ["*"], quick=quick)
        if listing:
            click.echo("\n".join(row.name for row in rows))
            return
        click.echo(table.HEAD)
        outcomes = []
        for row in rows:
            outcomes.append(harness.run(row, quick=quick))
            click.echo(table.line(outcomes[-1]))
        click.echo(table.closing(outcomes))
    sys.exit(any(outcome.failure for outcome in outcomes))


if __name__ == "__main__":
    main()
