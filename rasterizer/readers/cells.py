"""The cells of a finite-element mesh, as VTK and meshio number their corners."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import I64, F64x2, I32x2
from rasterizer.readers.assemblies import Geometry, Run
from rasterizer.readers.indices import checked_indices
from rasterizer.readers.kinds import FACE, LINE, POINTS

_Faces = list[tuple[int, ...]]


def _prism(n: int) -> _Faces:
    sides = [(i, (i + 1) % n, (i + 1) % n + n, i + n) for i in range(n)]
    return [tuple(range(n))[::-1], tuple(range(n, 2 * n)), *sides]


def _cone(n: int) -> _Faces:
    return [tuple(range(n))[::-1], *((i, (i + 1) % n, n) for i in range(n))]


# In a cell of a higher order, the corners come first and the other nodes are not used.
_FLAT = {
    "vertex": (POINTS, (0,)),
    "line": (LINE, (0, 1)),
    "triangle": (FACE, (0, 1, 2)),
    "quad": (FACE, (0, 1, 2, 3)),
    "pixel": (FACE, (0, 1, 3, 2)),
}
_SOLID = {
    "tetra": _cone(3),
    "pyramid": _cone(4),
    "wedge": _prism(3),
    "hexahedron": _prism(4),
    "voxel": [tuple((0, 1, 3, 2, 4, 5, 7, 6)[i] for i in face) for face in _prism(4)],
    "penta_prism": _prism(5),
    "hexa_prism": _prism(6),
}


def geometry(vertices: F64x2, runs: list[Run], blocks: Iterable[tuple[str, Any]]) -> Geometry:
    """Some elements, and blocks of cells: a shape's name, and a row of nodes for each cell.

    Solid cells give the faces that belong to one cell alone, and their other edges as lines.
    """
    runs, solids = list(runs), []
    for shape, rows in blocks:
        if shape == "polygon":
            runs.append(Run(np.asarray(rows), FACE))
        elif shape in _FLAT:
            runs.append(Run(np.asarray(rows)[:, _FLAT[shape][1]], _FLAT[shape][0]))
        elif shape in _SOLID:
            nodes = checked_indices(np.ravel(rows), len(vertices)).reshape(np.shape(rows))
            solids.append((_SOLID[shape], nodes))
        else:
            raise RasterizerError(f"cells of the type {shape} are not supported: give its surface")
    if solids:
        limits.check_counts(corners=sum(len(c) * sum(map(len, faces)) for faces, c in solids))
        runs += _outer_faces(vertices, solids, [run for run in runs if run.kind == FACE])
        runs.append(_inner_edges(solids, [run for run in runs if run.kind != POINTS]))
    return Geometry.of(vertices, runs if runs else [Run(np.arange(len(vertices))[None], POINTS)])


def _outer_faces(
    vertices: F64x2, solids: list[tuple[_Faces, I32x2]], given: list[Run]
) -> list[Run]:
    """The faces that no other cell has, whether solid or flat, wound to face outwards."""
    by_size = defaultdict(list)
    for faces, cells in solids:
        for face in faces:
            # With each face goes a corner that is not on it, which shows the inner side.
            inner = min(set().union(*faces).difference(face))
            by_size[len(face)].append(cells[:, (*face, inner)])
    runs = []
    for size, blocks in by_size.items():
        rows = np.concatenate(blocks)
        flat = [_rows_of(run, size) for run in given]
        rows = rows[_is_single(np.concatenate([rows[:, :-1], *flat]))[: len(rows)]]
        a, b, c, inside = (vertices[rows[:, i]] for i in (0, 1, 2, -1))
        x, y, z = (np.cross(b - a, c - a) * (inside - a)).T
        runs.append(Run(np.where((x + y + z > 0)[:, None], rows[:, -2::-1], rows[:, :-1]), FACE))
    return runs


def _rows_of(run: Run, size: int) -> NDArray[Any]:
    """The elements of a run that have this many corners."""
    sizes = np.full(len(run.indices), run.indices.shape[-1]) if run.sizes is None else run.sizes
    rows: NDArray[Any] = run.indices.ravel()[(sizes == size).repeat(sizes)]
    return rows.reshape(-1, size)


def _is_single(rows: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each row is the only one with its set of numbers."""
    columns = np.sort(rows, axis=1).T
    keys = [_paired(columns[i - 1], columns[i]) for i in range(0, len(columns), 2)]
    order = np.lexsort(keys)
    differs = np.ones(len(rows) + 1, bool)
    differs[1:-1] = np.any([np.diff(key[order]) for key in keys], axis=0)
    single = np.empty(len(rows), bool)
    single[order] = differs[:-1] & differs[1:]
    return single


def _inner_edges(solids: list[tuple[_Faces, I32x2]], drawn: list[Run]) -> Run:
    """The edges of the cells that are not yet drawn."""
    edges, known = [], [np.empty(0, np.int64)]
    for faces, cells in solids:
        sides = sorted({tuple(sorted((f[i - 1], f[i]))) for f in faces for i in range(len(f))})
        edges += [_paired(cells[:, a], cells[:, b]) for a, b in sides]
    for run in drawn:
        for rows in (_rows_of(run, size) for size in range(2 + (run.kind == FACE), 7)):
            if run.kind == FACE or rows.shape[1] == 2:
                known.append(_paired(rows, np.roll(rows, 1, axis=1)).ravel())
    keys = np.sort(np.concatenate(edges))
    keys = keys[np.diff(keys, prepend=-1) != 0]
    keys = keys[~np.isin(keys, np.concatenate(known), kind="sort")]
    return Run(np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1), LINE)


def _paired(a: NDArray[Any], b: NDArray[Any]) -> I64:
    """One number for two indices, in either order."""
    key: I64 = np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b).astype(np.int64)
    return key
