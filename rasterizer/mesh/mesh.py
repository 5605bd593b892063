"""A model's geometry: vertices, and the polygons, lines and dots made of them."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rasterizer import checks
from rasterizer.errors import RasterizerError, check_choice, check_choices
from rasterizer.jit.arrays import I32, F64x2, I32x2, distinct, frozen
from rasterizer.mesh import assembly, inputs, topology
from rasterizer.mesh.naming import names_in
from rasterizer.mesh.numbering import Elements, Numbering, Section, Subset
from rasterizer.mesh.units import MILLIMETRES

__all__ = ["Mesh", "Section", "assemble", "extract", "of_facets", "report_gaps"]


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Mesh:
    """Polygons, lines and dots in space. Immutable; all its arrays are read-only.

    `vertices` is (n, 3). `faces` is an (m, k) array or a list of polygons of any sizes, `edges` is
    (m, 2) and `points` is (m,); all count vertices from 0. Vertices alone are drawn as dots.
    Equal vertices are merged and unused ones dropped, and the rest keep their order.
    """

    vertices: F64x2
    corners: I32  # Face i is corners[face_starts[i] : face_starts[i + 1]].
    face_starts: I32
    lines: I32x2  # The edges that were given as such.
    points: I32  # The vertices that are drawn as dots.
    bounds: F64x2  # The lowest corner, then the highest. Zeros, if the mesh is empty.
    sections: tuple[Section, ...]
    numbering: Numbering
    up: str | None = None  # "y" or "z", where the file's format says which way is up.
    unit: str | None = None  # A key of `units.MILLIMETRES`, where the file states one.
    patches: I32 | None = None  # For each face, the CAD face that it is a piece of.
    colors: NDArray[np.uint8] | None = None  # Red, green and blue of each vertex as first given.
    _rest: "Mesh | None" = None

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | Iterable[Sequence[int]] | None = None,
        edges: ArrayLike | None = None,
        *,
        points: ArrayLike | None = None,
        up: str | None = None,
        unit: str | None = None,
        patches: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        for name, value, choices in ("up", up, ("y", "z")), ("unit", unit, MILLIMETRES):
            if value is not None:
                check_choice(name, value, choices)
        xyz = inputs.positions(vertices)
        given = inputs.elements(len(xyz), faces, edges, points)
        if patches is not None:
            patches = inputs.patches(patches, len(given.face_starts) - 1)
        if colors is not None:
            colors = inputs.colors(colors, len(xyz))
        traits = {"up": up, "unit": unit, "patches": patches, "colors": colors}
        self.__setstate__(assembly.geometry(xyz, given) | traits)
        report_gaps(self, "Mesh")

    @classmethod
    def from_segments(cls, rows: ArrayLike, *, up: str | None = None) -> "Mesh":
        """A mesh of lines from rows of x1, y1, z1, x2, y2, z2, shaped (n, 6) or (n, 2, 3)."""
        ends = inputs.numbers("segments", rows, "(n, 6) or (n, 2, 3)", (6,), (2, 3)).reshape(-1, 3)
        return cls(ends, edges=np.arange(len(ends)).reshape(-1, 2), up=up)

    @classmethod
    def from_grid(cls, *axes: ArrayLike) -> "Mesh":
        """A surface of quads with Z up, from heights `z` (rows, columns) or from `x, y, z`.

        x follows the columns and y the rows; each is one row of numbers, or shaped like z. A cell
        with a NaN corner is a hole. Vertices and cells count as given row by row.
        """
        return assemble(*inputs.grid(*axes), up="z")

    @property
    def face_count(self) -> int:
        return len(self.face_starts) - 1

    @cached_property
    def edges(self) -> I32x2:
        """Every side of a face and every line, once, with the lower vertex first."""
        if self._rest is not None:
            return self._rest.edges
        polygons = self.face_starts, self.corners, self.lines.reshape(-1)
        return frozen(topology.unique_edges(len(self.vertices), *polygons))

    @cached_property
    def faces(self) -> I32x2 | tuple[I32, ...]:
        """Each face's vertices: an (m, k) array if all have k corners, or else a tuple of rows."""
        sizes = np.diff(self.face_starts)
        if (sizes == sizes[:1]).all():
            return self.corners.reshape(-1, sizes.max(initial=3))
        return tuple(np.split(self.corners, self.face_starts[1:-1]))

    @property
    def vertex_from_given(self) -> I32:
        """For each vertex as first given, its row in `vertices`, or -1 if it was dropped."""
        return self.numbering.vertex_from_given

    @property
    def given_from_vertex(self) -> I32:
        """For each row of `vertices`, the first of the given vertices that were merged into it."""
        return self.numbering.given_from_vertex

    @property
    def face_from_given(self) -> I32:
        """For each face as first given, its row in `faces`, or -1 if it is no face here."""
        return self.numbering.face_from_given

    @property
    def given_from_face(self) -> I32:
        """For each row of `faces`, the number that it had as first given."""
        return self.numbering.given_from_face

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of the file's objects and groups, in the order in which they first appear."""
        return tuple(dict.fromkeys(name for section in self.sections for name in section.names))

    @property
    def materials(self) -> tuple[str, ...]:
        """The names of the materials in use."""
        return tuple(dict.fromkeys(s.material for s in self.sections if s.material is not None))

    @property
    def rest(self) -> "Mesh":
        """The mesh whose index arrays this one shares: a key for caches of topology alone."""
        return self._rest or self

    def select(self, *names: str) -> "Mesh":
        """The mesh of just these objects and groups. A name may be several, joined by commas."""
        parts = dict.fromkeys(self.parts)
        if not parts:
            raise RasterizerError("the model has no named parts to select")
        check_choices("part", names := tuple(names_in(names, parts)), parts)
        wanted = set(names)
        return extract(self, [s for s in self.sections if not wanted.isdisjoint(s.names)])

    def with_vertices(self, vertices: ArrayLike) -> "Mesh":
        """The same mesh with its vertices elsewhere. They come in the order first given.

        Nothing more is merged. Vertices that were merged and now differ come apart.
        """
        numbering = self.numbering
        given = inputs.moved(vertices, numbering)
        whole = numbering.given_count == len(self.vertices)
        moved = given if whole else given.take(numbering.given_from_vertex, 0)
        bounds = topology.bounds_of(moved)
        labels = None if whole else numbering.regrouped(given)
        checked = bounds if labels is None else topology.bounds_of(given[labels >= 0])
        if numbering.gaps or not assembly.within_limit(checked):  # Other points may be NaN now.
            return self._changed(assembly.geometry(given, numbering.given, numbering.some_faces))
        if labels is not None:
            return self.rest._split(labels).with_vertices(given)
        return self._changed({"vertices": moved, "bounds": bounds}, self.rest)

    def _split(self, labels: I32) -> "Mesh":
        """This mesh with only equally labelled vertices merged. The next frame may ask again."""
        last: tuple[I32, Mesh] | None = vars(self).get("_last_split")
        if last is None or not np.array_equal(last[0], labels):
            stand_ins = labels[:, None] * np.array([1.0, 0.0, 0.0])  # Equal where the labels are.
            split = assembly.geometry(stand_ins, self.numbering.given, self.numbering.some_faces)
            vertices = self.vertices[self.vertex_from_given[split["numbering"].given_from_vertex]]
            last = labels, self._changed(split | {"vertices": vertices, "bounds": self.bounds})
            checks.settle(self, _last_split=last)
        return last[1]

    def _changed(self, changes: dict[str, Any], rest: "Mesh | None" = None) -> "Mesh":
        return _made(self.__getstate__() | changes | {"_rest": rest})

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FIELDS}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for value in state.values():
            if isinstance(value, np.ndarray):
                frozen(value)
        vars(self).update(state)

    def __repr__(self) -> str:
        return (
            f"<Mesh of {len(self.vertices):,} vertices, {len(self.edges):,} edges, "
            f"{self.face_count:,} faces>"
        )


_FIELDS = tuple(field.name for field in fields(Mesh))


def _made(state: dict[str, Any]) -> Mesh:
    mesh = object.__new__(Mesh)
    mesh.__setstate__(state)
    return mesh


def assemble(
    vertices: NDArray[Any], given: Elements, some_faces: Subset | None = None, **traits: Any
) -> Mesh:
    """A Mesh from indices that are known to be in range. It takes over the index arrays.

    `traits` are any of `up`, `unit`, `patches` and `colors`.
    """
    return _made(assembly.geometry(vertices, given, some_faces) | traits)


def of_facets(pieces: Iterable[bytes], count: int, **traits: Any) -> Mesh:
    """The mesh of `count` facets of a binary STL, which come some at a time."""
    vertices, corners = topology.welded_facets(pieces, count)
    if shape := assembly.soup(vertices, corners):
        return _made(shape | traits)
    given = inputs.elements(len(corners), np.arange(len(corners)).reshape(-1, 3), None, None)
    return assemble(vertices[corners], given, **traits)


def extract(mesh: Mesh, sections: Sequence[Section]) -> Mesh:
    """The mesh of some of a mesh's sections, in time that follows their size alone.

    What was first given still means the whole.
    """
    part, faces = assembly.gathered(mesh.numbering.drawn, sections)
    indices = np.concatenate([part.corners, part.lines.ravel(), part.points])
    if not len(indices):
        raise RasterizerError("the chosen parts hold nothing to draw")
    rows, used = mesh.vertex_from_given, None
    if len(indices) < len(rows) // 8:
        used = Subset(distinct(indices), len(rows))
        rows = rows[used.members]
    some_faces = Subset(mesh.given_from_face[faces], len(mesh.face_from_given))
    shape = assembly.geometry(mesh.vertices.take(rows, 0), part, some_faces, used)
    return mesh._changed(shape | {"patches": None if mesh.patches is None else mesh.patches[faces]})


def report_gaps(mesh: Mesh, source: object) -> None:
    """Say how many points were left out for being NaN."""
    if gaps := mesh.numbering.gaps:
        logging.getLogger("rasterizer").warning(
            "%s: left out %s of %s points, whose coordinates are NaN",
            *(source, f"{gaps:,}", f"{len(mesh.numbering.given.points):,}"),
        )
