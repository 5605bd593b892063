"""From the faces, polylines and points that a reader found to a Mesh."""

import os
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import I32
from rasterizer.mesh.assembly import BadVertexError
from rasterizer.mesh.mesh import Mesh, assemble
from rasterizer.mesh.numbering import Elements, Section, Subset
from rasterizer.mesh.topology import ranges, starts_of
from rasterizer.readers.kinds import FACE, POINTS

NOT_FINITE = "a coordinate is not a finite number"


class Label(NamedTuple):
    """The names and material of the elements from `first` on."""

    first: int
    names: tuple[str, ...]
    material: str | None = None
    color: tuple[int, int, int] | None = None


def build(
    vertices: NDArray[Any],
    indices: I32,
    sizes: I32,
    kinds: NDArray[Any] | int = FACE,
    *,
    labels: Sequence[Label] = (),
    line_of_vertex: Callable[[int], int] | None = None,
    **traits: Any,
) -> Mesh:
    """A mesh of elements, each of a kind and with `size` of the indices, which are in range.

    A face of two corners is a line, and a face or line of one is a point. With no elements, each
    vertex is a point. `traits` are those of `assemble`.
    """
    starts = starts_of(sizes)
    firsts = [*(label.first for label in labels), len(sizes)]
    is_face = (kinds == FACE) & (sizes >= 3)
    some_faces = None
    if np.count_nonzero(is_face) == len(sizes):
        lines = np.empty((0, 2), np.int32)
        points = np.arange(0 if len(sizes) else len(vertices), dtype=np.int32)
        marks = [firsts, [0] * len(firsts), [0] * len(firsts)]
    else:
        stayed = is_face[np.broadcast_to(kinds == FACE, sizes.shape)]
        some_faces = Subset(np.flatnonzero(stayed).astype(np.int32), len(stayed))
        dots = sizes * ((kinds == POINTS) | (sizes == 1))
        segments = np.maximum(sizes - 1, 0) * (~is_face & (dots == 0))
        points, tails = indices[ranges(starts[:-1], dots)], ranges(starts[:-1], segments)
        lines = np.stack([indices[tails], indices[tails + 1]], axis=1)
        indices, starts = indices[np.repeat(is_face, sizes)], starts_of(sizes[is_face])
        marks = [starts_of(counts)[firsts].tolist() for counts in (is_face, segments, dots)]
    runs = (map(range, mark, mark[1:]) for mark in marks)
    sections = tuple(
        Section(*label[1:], *own)
        for label, stop, *own in zip(labels, firsts[1:], *runs, strict=True)
        if label.first < stop
    )
    given = Elements(indices, starts, lines, points, sections)
    try:
        return assemble(vertices, given, some_faces, **traits)
    except BadVertexError as error:
        if line_of_vertex is None:
            raise
        raise RasterizerError(NOT_FINITE, line=line_of_vertex(error.vertex)) from None


def strip_triangles(indices: NDArray[Any], sizes: I32) -> NDArray[Any]:
    """The triangles of strips, all wound alike, without the flat ones that join strips.

    An index of -1 starts a new strip.
    """
    indices = np.insert(indices, starts_of(sizes)[:-1], -1)
    breaks = np.flatnonzero(indices < 0).astype(np.int32)
    counts = np.maximum(np.diff(breaks, append=len(indices)) - 3, 0).astype(np.int32)
    firsts = ranges(breaks + 1, counts)
    odd = (firsts - np.repeat(breaks + 1, counts)) & 1
    a, b, c = indices[firsts + odd], indices[firsts + 1 - odd], indices[firsts + 2]
    triangles: NDArray[Any] = np.stack([a, b, c], axis=1)[(a != b) & (b != c) & (a != c)]
    return triangles


def truncated(claim: str) -> RasterizerError:
    return RasterizerError(f"the file is truncated: its header claims {claim}, more than it holds")


def size_of(file: BinaryIO) -> int:
    """The length of a file, whose position is kept."""
    place, size = file.tell(), file.seek(0, os.SEEK_END)
    file.seek(place)
    return size
