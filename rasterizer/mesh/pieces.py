"""A mesh that was cut from another, and keeps what only the whole can tell: how it was rounded,
where its CAD faces meet, and which hue each of its parts has."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32x2, distinct
from rasterizer.mesh import assembly, topology
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.numbering import Elements, Section
from rasterizer.mesh.shells import edge_index, edge_keys, faces_of


class Each(NamedTuple):
    """A number for each face, line and point of a mesh."""

    faces: NDArray[Any]
    lines: NDArray[Any]
    points: NDArray[Any]


class Piece(Mesh):
    """Its vertex k as given is `shares[k]` of the way along `origins[k]`, two vertices of `whole`.
    They are one twice if it is no new vertex, and are in the order of their `edge_keys`.

    sources: the face of the whole that each face is from, unless it has a role.
    solids: which solid of the first whole each element is from, if a cut may have divided those.
    role: "cap", "hatch" or "fold" for what lies across the cut of `whole`, and shares no vertex
        with it. A fold is where that cap meets an earlier one.
    cuts: how many planes have cut it.
    """

    whole: Mesh
    origins: I32x2
    shares: F64
    sources: NDArray[Any] | None
    solids: Each | None
    role: str | None
    cuts: int

    def __getstate__(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in Piece.__annotations__}
        return super().__getstate__() | own

    def vertices_on(self, pairs: I32x2) -> I32:
        """Its vertex on each of these edges of the whole, or at each such vertex twice; or -1."""
        keys, wanted = edge_keys(self.origins), edge_keys(pairs)
        if not len(keys):
            return np.full(len(pairs), -1, np.int32)
        places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(keys[places] == wanted, self.vertex_from_given[places], np.int32(-1))

    def carried(self, values: NDArray[Any]) -> F64:
        """Values at the whole's vertices as first given, at this mesh's."""
        return between(values[self.whole.given_from_vertex[self.origins]], self.shares)

    def carried_on_edges(self, values: NDArray[Any]) -> NDArray[Any]:
        """Values on the whole's edges, on this mesh's. An edge that a cut has made takes that of
        the edge that it starts from."""
        ends = self.origins[self.given_from_vertex[self.edges]]
        spans = np.stack([ends.min(axis=(1, 2)), ends.max(axis=(1, 2))], axis=1)
        on_one = (ends[..., None] == spans[:, None, None]).any(axis=3).all(axis=(1, 2))
        spans[~on_one] = ends[~on_one, 0]
        keys, order = edge_index(self.whole.rest)
        places = np.searchsorted(keys, edge_keys(spans))
        return values[order[np.minimum(places, len(keys) - 1)]]


def uncut(mesh: Mesh) -> Mesh:
    return uncut(mesh.whole) if isinstance(mesh, Piece) else mesh


def cuts_of(mesh: Mesh) -> int:
    return mesh.cuts if isinstance(mesh, Piece) else 0


def uncut_triangles(mesh: Mesh, triangles: NDArray[Any]) -> tuple[Mesh, NDArray[Any]]:
    """The mesh before any cut, and a triangle of the face that each of these is from."""
    if not isinstance(mesh, Piece) or mesh.sources is None:
        return mesh, triangles
    faces = mesh.sources[faces_of(mesh, triangles)]
    return uncut_triangles(mesh.whole, mesh.whole.face_starts[faces] - 2 * faces)


def between(ends: NDArray[Any], shares: F64) -> F64:
    """What lies these shares of the way from each `ends[k, 0]` to `ends[k, 1]`."""
    first, last = ends[:, 0].astype(np.float64), ends[:, 1]
    return np.asarray(first + (last - first) * shares.reshape(-1, *[1] * (ends.ndim - 2)))


def piece_of(
    whole: Mesh,
    elements: Elements,
    sources: Each,
    cuts: tuple[I32x2, F64] | None = None,
    solids: Each | None = None,
) -> Piece:
    """A piece whose elements are, or are parts of, the whole's elements `sources`, which rise.

    Their vertices are the whole's, and after those the `cuts`: edges, and shares along them.
    `solids` numbers the whole's elements.
    """
    count, indices = len(whole.vertices), (elements.corners, elements.lines, elements.points)
    edges, along = cuts or (elements.lines[:0], np.zeros(0))
    used = _in_use(indices, total := count + len(edges))
    old = int(used.searchsorted(count))
    origins, shares = used.repeat(2).reshape(-1, 2).astype(np.int32), np.zeros(len(used))
    numbers = np.arange(len(used), dtype=np.int32)
    if old < len(used):
        origins[old:], shares[old:] = edges.take(used[old:] - count, 0), along[used[old:] - count]
        order = np.argsort(edge_keys(origins), kind="stable")
        origins, shares, numbers[order] = origins.take(order, 0), shares.take(order), numbers.copy()
    vertices, new = whole.vertices.take(origins[:, 0], 0), numbers[old:]
    vertices[new] = between(whole.vertices.take(origins.take(new, 0), 0), shares.take(new))
    corners, ends, points = _renumbered(indices, used, numbers, total)
    sections = sections_of(whole, sources)
    given = Elements(corners, elements.face_starts, ends, points, sections)
    if solids is not None:
        solids = Each._make(map(np.take, solids, sources))
    piece = _made(whole, vertices, given, origins, shares, solids)
    piece.__setstate__({"sources": sources.faces, "cuts": cuts_of(whole) + (cuts is not None)})
    if whole.patches is not None:
        piece.__setstate__({"patches": whole.patches[sources.faces]})
    if whole.colors is not None and not (isinstance(whole, Piece) and whole.role):
        piece.__setstate__({"colors": np.rint(piece.carried(whole.colors)).astype(np.uint8)})
    if isinstance(whole, Piece):
        piece.__setstate__({"role": whole.role})
    return piece


def subset(mesh: Mesh, chosen: Each) -> Piece:
    """The piece of some whole elements, which rise."""
    starts = mesh.face_starts[chosen.faces]
    sizes = mesh.face_starts[chosen.faces + 1] - starts
    loose = mesh.lines[chosen.lines], mesh.points[chosen.points]
    elements = Elements(
        mesh.corners[topology.ranges(starts, sizes)], topology.starts_of(sizes), *loose
    )
    return piece_of(mesh, elements, chosen, solids=mesh.solids if isinstance(mesh, Piece) else None)


def _in_use(indices: Sequence[I32], total: int) -> I64:
    """The numbers below `total` that occur, in order."""
    if _is_sparse(sum(some.size for some in indices), total):
        return distinct(np.concatenate([some.ravel() for some in indices])).astype(np.int64)
    return topology.in_use(indices, total).nonzero()[0]


def _renumbered(indices: Sequence[I32], used: I64, numbers: I32, total: int) -> list[I32]:
    if _is_sparse(len(used), total):
        return [numbers[used.searchsorted(some)] for some in indices]
    table = np.empty(total, np.int32)
    table[used] = numbers
    return [topology.renumbered(some, table) for some in indices]


def _is_sparse(count: int, total: int) -> bool:
    """A small part of a large mesh must cost only its own size."""
    return 64 * count < total


def cover_of(body: Mesh, role: str, vertices: F64x2, elements: Elements, solids: Each) -> Piece:
    """The cap or the hatch of a body that was cut."""
    origins = np.zeros((len(vertices), 2), np.int32)
    piece = _made(body, vertices, elements, origins, np.zeros(len(vertices)), solids)
    piece.__setstate__({"role": role, "sources": None, "cuts": 0})
    return piece


def _made(
    whole: Mesh, vertices: F64x2, given: Elements, origins: I32x2, shares: F64, solids: Each | None
) -> Piece:
    piece = object.__new__(Piece)
    own = {"whole": whole, "origins": origins, "shares": shares, "solids": solids, "role": None}
    piece.__setstate__(
        assembly.geometry(vertices, given, all_used=True)
        | own
        | {"up": whole.up, "unit": whole.unit}
    )
    return piece


def sections_of(whole: Mesh, sources: Each) -> tuple[Section, ...]:
    """The sections of elements that come from the rising `sources`, less the empty ones."""
    if not whole.sections:
        return ()
    # A small part of a mesh of many must cost only its own sections.
    runs = [_runs_in(stops, some) for stops, some in zip(_stops(whole), sources, strict=True)]
    ends, found = [0, 0, 0], []
    for number in sorted({*chain(*runs)} - {len(whole.sections)}):
        own = [some.get(number, range(end, end)) for some, end in zip(runs, ends, strict=True)]
        found.append(Section(*whole.sections[number][:3], *own))
        ends = [run.stop for run in own]
    return tuple(found)


def _runs_in(stops: I64, sources: NDArray[Any]) -> dict[int, range]:
    """For each section that has any of some rising elements, where among them those are."""
    if not len(sources):
        return {}
    owners = stops.searchsorted(sources, "right")
    firsts = [0, *((owners[1:] != owners[:-1]).nonzero()[0] + 1).tolist()]
    places = map(range, firsts, [*firsts[1:], len(owners)])
    return dict(zip(owners[firsts].tolist(), places, strict=True))


@derived
def _stops(mesh: Mesh) -> I64:
    """(3, sections): where the faces, the lines and the points of each stop."""
    stops = [(s.faces.stop, s.lines.stop, s.points.stop) for s in mesh.sections]
    return np.array(stops, np.int64).T.copy()
