"""Finding the smooth bands of triangles that a view sees edge-on, which may be cylinders.

Points are a mesh's vertices as a view has them: right, down and ahead.
"""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, I64, F64x2
from rasterizer.mesh.derived import derived
from rasterizer.mesh.graphs import components
from rasterizer.mesh.half_edges import link_sides, sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import rings_of
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask, dots
from rasterizer.pages.patches import STEP_COSINE, face_numbers, inner_sides

# The sines of how far a wall's triangles may lean: as in strips, round a crossing hole, and between
# two rims whose vertices are staggered.
UPRIGHT, _LEANING, _ZIGZAG = 0.005, 0.1, 0.35
_FLAT = 1 - 1e-6  # The cosine between two triangles of one facet is above this.
_FEWEST_TRIANGLES = 6


class Walls(NamedTuple):
    """A row for each triangle of each wall. A triangle may be in several."""

    numbers: I64  # Of the wall. They leave none out.
    triangles: I64
    facets: I64  # Triangles that lie side by side in one plane share a number.

    def taken(self, rows: Mask) -> "Walls":
        """Some of the rows. Their numbers may then leave some out."""
        return Walls(*(column[rows] for column in self))


def walls_of(mesh: Mesh, points: F64x2, normals: F64x2, areas: F64) -> Walls | None:
    """A plain bore is a ring of upright strips. One that runs into a flat or a fillet is found
    between the boundaries of its face. Where such a boundary was not found, a flat still shows by
    being far wider than the strips. So triangles are joined in those three ways."""
    leans, zigzag = abs(normals[:, 2]), _zigzagging(mesh, normals[:, 2])
    if len(near := np.flatnonzero((leans < _LEANING) | zigzag)) < _FEWEST_TRIANGLES:
        return None
    upright = (leans[near] < UPRIGHT) | _on_upright_faces(mesh, near, normals[near, 2], areas[near])
    normals, count = normals.T.take(near, axis=1), len(near)
    tails, heads = sides_of(triangulated(mesh).take(near, axis=0))
    twins = link_sides(tails, heads, len(points))
    sides = np.flatnonzero(twins > np.arange(len(twins)))
    a, b = sides // 3, twins.take(sides).astype(np.int64) // 3
    cosines = abs(dots(normals.take(a, axis=1).T, normals.take(b, axis=1).T))
    facets, squares = components(count, a[cosines > _FLAT], b[cosines > _FLAT]), np.zeros(count)
    x, y = (column.take(tails) - column.take(heads) for column in points.T[:2])
    np.maximum.at(squares, facets.repeat(3), x * x + y * y)
    squares = squares[facets]
    alike = (squares[a] < 9 * squares[b]) & (squares[b] < 9 * squares[a])
    zigzag, inner = zigzag[near], inner_sides(mesh).take(near, axis=0).take(sides)
    upright = (upright[a] & upright[b]) | (zigzag[a] & zigzag[b])
    ways = (way & (cosines > STEP_COSINE) for way in (upright, inner, upright & alike))
    numbers, members = _distinct([components(count, a[way], b[way]) for way in ways], facets)
    return Walls(numbers, near[members], facets[members]) if len(members) else None


def _on_upright_faces(mesh: Mesh, near: I64, leans: F64, areas: F64) -> Mask:
    """Which of the triangles that are `near` to upright are on faces that are, on average. Between
    rims that are cut at different places, triangles lean a little both ways."""
    faces, sizes = face_numbers(mesh)[near], _face_sizes(mesh)
    balanced = abs(np.bincount(faces, leans * areas)) < UPRIGHT * np.bincount(faces, areas)
    whole = np.bincount(faces, abs(leans) < _LEANING) == sizes[: len(balanced)]
    return np.asarray((balanced & whole)[faces])


@derived
def _face_sizes(mesh: Mesh) -> I64:
    return np.bincount(face_numbers(mesh))


def _zigzagging(mesh: Mesh, leans: F64) -> Mask:
    """Which triangles lean as far one way as two beside them lean the other."""
    zigzag = (abs(leans) >= UPRIGHT) & (abs(leans) < _ZIGZAG)
    some = np.flatnonzero(zigzag)
    own, beside = leans[some], rings_of(mesh).reshape(-1, 3).take(some, axis=0).T // 3
    a, b, c = abs(leans.take(beside) + own) < abs(own) / 2
    zigzag[some] = (a & b) | (c & (a | b))
    return zigzag


def shared(values: I64, sets: I64) -> tuple[I64, Mask]:
    """Any one of each set's values, and whether the set has others too."""
    one = np.empty(sets.max() + 1, np.int64)
    one[sets] = values
    return one, np.bincount(sets, values != one[sets]) > 0


def _distinct(partitions: list[I64], facets: I64) -> tuple[I64, I64]:
    """The sets that are large enough and not flat, each once: a number for the set, and a member,
    in each row. A partition has a label for each member."""
    sizes = [np.bincount(labels) for labels in partitions]
    numbers, members, count = [], [], 0
    for k, labels in enumerate(partitions):
        fresh = (sizes[k] >= _FEWEST_TRIANGLES) & shared(facets, labels)[1]
        for others, other_sizes in zip(partitions[:k], sizes, strict=False):
            other, mixed = shared(others, labels)
            fresh &= mixed | (other_sizes[other] != sizes[k])
        members.append(np.flatnonzero(fresh[labels]))
        numbers.append((count - 1 + fresh.cumsum())[labels[members[-1]]])
        count += int(fresh.sum())
    return np.concatenate(numbers), np.concatenate(members)
