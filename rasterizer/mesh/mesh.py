"""A model's geometry: vertices, and the polygons, lines and dots made of them."""

import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rasterizer import checks, limits
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.jit.arrays import I32, F64x2, I32x2, frozen
from rasterizer.mesh import topology


class Section(NamedTuple):
    """A run of a mesh's faces, lines and points that share their names and material."""

    names: tuple[str, ...]  # Its object, then its groups.
    material: str | None
    color: tuple[int, int, int] | None  # The material's.
    faces: range
    lines: range
    points: range


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Mesh:
    """Polygons, lines and dots in space. Immutable; all its arrays are read-only.

    `vertices` is (n, 3). `faces` is an (m, k) array or a list of polygons of any sizes, `edges` is
    (m, 2) and `points` is (m,); all count vertices from 0. Vertices alone are drawn as dots.
    Equal vertices are merged and unused ones dropped, and the rest keep their order.
    """

    vertices: F64x2
    edges: I32x2  # Every side of a face and every line, once, with the lower vertex first.
    corners: I32  # Face i is corners[face_starts[i] : face_starts[i + 1]].
    face_starts: I32
    lines: I32x2  # The edges that were given as such.
    points: I32  # The vertices that are drawn as dots.
    bounds: F64x2  # The lowest corner, then the highest.
    up: str | None  # "y" or "z", where the file's format says which way is up.
    sections: tuple[Section, ...]

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | Iterable[Sequence[int]] | None = None,
        edges: ArrayLike | None = None,
        *,
        points: ArrayLike | None = None,
        up: str | None = None,
    ) -> None:
        if up is not None:
            check_choice("up", up, ("y", "z"))
        xyz = _array("vertices", vertices, "(n, 3)", (3,))
        corners, face_starts = _polygons(faces)
        lines = _array("edges", [] if edges is None else edges, "(n, 2)", (2,))
        dots = _array("points", [] if points is None else points, "(n,)", ())
        given = {"faces": corners, "edges": lines, "points": dots}
        corners, lines, dots = (_indices(name, array, len(xyz)) for name, array in given.items())
        self.__setstate__(vars(assemble(xyz, corners, face_starts, lines, dots, up=up)))

    @classmethod
    def from_segments(cls, rows: ArrayLike, *, up: str | None = None) -> "Mesh":
        """A mesh of lines from rows of x1, y1, z1, x2, y2, z2, shaped (n, 6) or (n, 2, 3)."""
        ends = _array("segments", rows, "(n, 6) or (n, 2, 3)", (6,), (2, 3)).reshape(-1, 3)
        return cls(ends, edges=np.arange(len(ends)).reshape(-1, 2), up=up)

    @property
    def face_count(self) -> int:
        return len(self.face_starts) - 1

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of the file's objects and groups, in the order in which they first appear."""
        return tuple(dict.fromkeys(name for section in self.sections for name in section.names))

    @property
    def materials(self) -> tuple[str, ...]:
        """The names of the materials in use."""
        return tuple(dict.fromkeys(s.material for s in self.sections if s.material is not None))

    def select(self, *names: str) -> "Mesh":
        """The mesh of just these objects and groups."""
        parts = dict.fromkeys(self.parts)
        if not parts:
            raise RasterizerError("the model has no named parts to select")
        for name in names or (None,):
            check_choice("part", name, parts)
        wanted = set(names)
        return extract(self, [s for s in self.sections if not wanted.isdisjoint(s.names)])

    def __setstate__(self, fields: dict[str, Any]) -> None:
        checks.settle(
            self, **{k: frozen(v) if isinstance(v, np.ndarray) else v for k, v in fields.items()}
        )

    def __repr__(self) -> str:
        return (
            f"<Mesh of {len(self.vertices):,} vertices, {len(self.edges):,} edges, "
            f"{self.face_count:,} faces>"
        )


def assemble(
    vertices: NDArray[Any],
    corners: I32,
    face_starts: I32,
    lines: I32x2,
    points: I32,
    *,
    up: str | None = None,
    sections: tuple[Section, ...] = (),
) -> Mesh:
    """A Mesh from indices that are known to be in range. It takes over the index arrays."""
    if not len(vertices):
        raise RasterizerError("there are no vertices, so there is nothing to draw")
    limits.check_counts(len(vertices), corners.size + lines.size + points.size)
    vertices = _coordinates(vertices)
    if not corners.size + lines.size + points.size:
        points = np.arange(len(vertices), dtype=np.int32)
    vertices, edges = topology.connect(vertices, corners, face_starts, lines, points)
    if not len(edges) and not len(points):  # Everything has shrunk to dots.
        points = np.arange(len(vertices), dtype=np.int32)
    long = lines[:, 0] != lines[:, 1]
    if not long.all():
        kept = topology.starts_of(long)
        lines = lines[long]
        sections = tuple(
            s._replace(lines=range(kept[s.lines.start], kept[s.lines.stop])) for s in sections
        )
    if len(points) and not sections:  # Parts may share a dot, and each must keep it.
        points = np.flatnonzero(np.bincount(points)).astype(np.int32)
    mesh = object.__new__(Mesh)
    mesh.__setstate__(
        {
            "vertices": vertices,
            "edges": edges,
            "corners": corners,
            "face_starts": face_starts,
            "lines": lines,
            "points": points,
            "bounds": topology.bounds_of(vertices),
            "up": up,
            "sections": sections,
        }
    )
    return mesh


def extract(mesh: Mesh, sections: Sequence[Section]) -> Mesh:
    """The mesh of some of a mesh's sections, in time that follows their size alone."""

    def gather(runs: list[range]) -> tuple[I32, list[range]]:
        starts, sizes = np.array([(run.start, len(run)) for run in runs], np.int32).T
        places = topology.starts_of(sizes).tolist()
        return topology.ranges(starts, sizes), list(map(range, places, places[1:]))

    faces, face_runs = gather([section.faces for section in sections])
    lines, line_runs = gather([section.lines for section in sections])
    points, point_runs = gather([section.points for section in sections])
    sizes = mesh.face_starts[faces + 1] - mesh.face_starts[faces]
    corners = mesh.corners[topology.ranges(mesh.face_starts[faces], sizes)]
    indices = np.concatenate([corners, mesh.lines[lines].ravel(), mesh.points[points]])
    used = np.unique(indices) if len(indices) < len(mesh.vertices) // 8 else None
    if used is not None:
        indices = np.searchsorted(used, indices).astype(np.int32)
    if not len(indices):
        raise RasterizerError("the chosen parts hold nothing to draw")
    corners, lines, points = np.split(indices, [len(corners), len(indices) - len(points)])
    runs = zip(sections, face_runs, line_runs, point_runs, strict=True)
    return assemble(
        mesh.vertices if used is None else mesh.vertices[used],
        corners,
        topology.starts_of(sizes),
        lines.reshape(-1, 2),
        points,
        up=mesh.up,
        sections=tuple(s._replace(faces=a, lines=b, points=c) for s, a, b, c in runs),
    )


def _array(name: str, values: Any, wanted: str, *rows: tuple[int, ...]) -> NDArray[Any]:
    """Numbers in an array whose rows have one of these shapes."""
    try:
        array = np.asarray(values)
        if array.dtype == object:  # Fractions, or integers too large for numpy.
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        array = None
    if array is None or array.dtype.kind not in "iuf" or array.ndim == 0:
        raise RasterizerError(
            f"{name} must be numbers in an array of shape {wanted}, not {reprlib.repr(values)}"
        )
    if len(array) == 0:
        return array.reshape(0, *rows[0])
    if array.shape[1:] not in rows:
        raise RasterizerError(f"{name} must have shape {wanted}, not {array.shape}")
    return array


def _polygons(faces: Any) -> tuple[NDArray[Any], I32]:
    """All the faces' corners in one row, and where each face starts."""
    if hasattr(faces, "__array__") and (array := np.asarray(faces)).ndim == 2:
        corners, sizes = array.ravel(), np.full(len(array), array.shape[1], np.int32)
    else:
        try:
            polygons = [] if faces is None else list(faces)
            sizes = np.array([len(polygon) for polygon in polygons], np.int32)
        except TypeError:
            raise RasterizerError(
                "faces must be an array of shape (n, corners) or a list of polygons, "
                f"not {reprlib.repr(faces)}"
            ) from None
        corners = list(chain.from_iterable(polygons))  # type: ignore[assignment]
    if len(short := np.flatnonzero(sizes < 3)):
        raise RasterizerError(
            f"a face needs at least 3 corners, and face {short[0]} has {sizes[short[0]]}; "
            "give lines as edges"
        )
    return _array("the corners of faces", corners, "(n,)", ()), topology.starts_of(sizes)


def _indices(name: str, indices: NDArray[Any], count: int) -> I32:
    """A copy of whole numbers from 0 to below `count`."""
    if indices.dtype.kind == "f" and len(broken := indices[indices != np.floor(indices)]):
        raise RasterizerError(f"{name} must hold whole numbers, not {broken[0]}")
    if indices.size and not 0 <= indices.min() <= indices.max() < count:
        raise RasterizerError(
            f"index {indices[(indices < 0) | (indices >= count)][0]:.0f} in {name} is out of "
            f"range: there are {count:,} vertices, numbered from 0"
        )
    return np.array(indices, np.int32, order="C")


def _coordinates(vertices: NDArray[Any]) -> F64x2:
    with np.errstate(invalid="ignore", over="ignore"):
        vertices = np.require(vertices, np.float64, ["C", "A", "E"])
    if not -limits.COORDINATE <= vertices.min() <= vertices.max() <= limits.COORDINATE:
        row, axis = np.argwhere(~(abs(vertices) <= limits.COORDINATE))[0]
        checks.number(f"{'xyz'[axis]} of vertex {row}", float(vertices[row, axis]))
    return vertices
