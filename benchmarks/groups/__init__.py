"""The rows of the table. A row's name starts with its group."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from benchmarks.groups import (
    cad,
    commands,
    comparison,
    crowds,
    deforming,
    features,
    frames,
    line_art,
    memory,
    readers,
    scaling,
    slices,
    solids,
    start,
    threads,
    vectors,
    window,
    writers,
)
from benchmarks.harness import Row
from benchmarks.workloads import Workloads


def all_rows(workloads: Workloads) -> list[Row]:
    modules = (
        frames,
        crowds,
        cad,
        line_art,
        slices,
        deforming,
        solids,
        readers,
        commands,
        start,
        memory,
        threads,
        scaling,
        features,
        writers,
        vectors,
        comparison,
        window,
    )
    return [row for module in modules for row in module.rows(workloads)]


def chosen(rows: list[Row], names: Sequence[str], *, quick: bool = False) -> list[Row]:
    """The rows that groups, names or patterns select. `quick` takes long ones by name alone."""

    def wanted(row: Row) -> bool:
        if quick and (row.once or row.name.endswith("large")):
            return False
        return any(fnmatchcase(f"{row.name}/", f"{name.rstrip('/')}/*") for name in names)

    return [row for row in rows if row.name in names or wanted(row)]
