"""The rows of the table. A row's name starts with its group."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from benchmarks.groups import (
    commands,
    comparison,
    crowds,
    features,
    frames,
    memory,
    readers,
    scaling,
    start,
    window,
    writers,
)
from benchmarks.harness import Row
from benchmarks.workloads import Workloads


def all_rows(workloads: Workloads) -> list[Row]:
    modules = (
        frames,
        readers,
        commands,
        start,
        memory,
        scaling,
        crowds,
        features,
        writers,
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
