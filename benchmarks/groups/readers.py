"""From a file to unique edges, against rapidobj and trimesh."""

from collections.abc import Iterator
from functools import partial

import rasterizer as rz
from benchmarks import pictures
from benchmarks.harness import Row, Step
from benchmarks.model_files import WRITERS
from benchmarks.workloads import Workloads


def rows(workloads: Workloads) -> Iterator[Row]:
    for format in WRITERS:
        name, peer = ("rapidobj", _rapidobj) if format == "obj" else ("trimesh", _trimesh)
        for size in ("small",) if format == "off" else ("small", "large"):  # OFF is as text PLY.
            long = size == "large" and format != "obj"
            yield Row(
                f"read/{format}/{size}",
                partial(_ours, workloads, size, format),
                {name: partial(peer, workloads, size, format)},
                target=2 if long else 1,
                check=pictures.equal,
                once=long,
            )


def _ours(workloads: Workloads, size: str, format: str) -> Step:
    rz.load(workloads.file("medium", format))
    path = workloads.file(size, format)
    return lambda _: len(rz.load(path).edges)


def _rapidobj(workloads: Workloads, size: str, format: str) -> Step:
    """It only parses, so a tube's three edges a vertex stand for its count."""
    import rapidobj

    path = str(workloads.file(size, format))
    return lambda _: 3 * rapidobj.parse_obj(path).vertex_count


def _trimesh(workloads: Workloads, size: str, format: str) -> Step:
    import trimesh

    trimesh.load_mesh(workloads.file("small", format))
    path = workloads.file(size, format)
    return lambda _: len(trimesh.load_mesh(path, process=True).edges_unique)
