"""Finding the round holes and bosses that lie along a direction, from a model's own walls."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.surface import feature_edges
from rasterizer.jit.arrays import F64, F64x2, I32x2
from rasterizer.mesh.half_edges import link_sides, sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.precision import precision_of
from rasterizer.mesh.shells import components, edge_keys
from rasterizer.mesh.triangulation import triangles_of
from rasterizer.transform import Vector

# A prism with sides this far apart, or nearer, stands for a cylinder: nine sides or more.
_STEP_DEGREES, _STEP_COSINE, _STEP_CHORD = 41.0, 0.75, 0.7
# The sines of how far a wall's triangles may lean: as in strips, and round a crossing hole.
_UPRIGHT, _LEANING = 0.005, 0.1
_ROUND = 0.002  # How far a vertex may be off its circle, as a share of the radius.
_SAG = 0.065  # How far inside it a chord may run, where a cut has put a vertex on one.
_COVERED = 0.7  # The share of a circle that must be there. A slot's end has half.
_FEWEST_TRIANGLES = 6


class Circle(NamedTuple):
    x: float
    y: float
    radius: float
    hole: bool


class _Arc(NamedTuple):
    circle: Circle
    points: F64x2  # Those of its vertices that lie on it.


def circles_of(mesh: Mesh, points: F64x2, stretch: float, mirrored: bool) -> list[Circle]:
    """The cylinders along the third axis of `points`: the mesh's vertices as a view has them.

    `stretch` is how many times as large they are there, and `mirrored` whether they are inside out.
    """
    triangles = triangles_of(mesh)
    a, b, c = (points[triangles[:, k]] for k in range(3))
    normals = np.cross(b - a, c - a) * (-1.0 if mirrored else 1.0)
    areas = np.sqrt(_dots(normals, normals))
    near = abs(normals[:, 2]) < _LEANING * areas
    if np.count_nonzero(near) < _FEWEST_TRIANGLES:
        return []
    triangles, normals, areas = triangles[near], normals[near] / areas[near, None], areas[near]
    tails, heads = sides_of(triangles)
    pairs = np.stack([np.arange(len(tails)), link_sides(tails, heads, len(points))], 1) // 3
    smooth = abs(_dots(normals[pairs[:, 0]], normals[pairs[:, 1]])) > _STEP_COSINE
    upright = (abs(normals[:, 2]) < _UPRIGHT)[pairs].all(axis=1)
    slack, arcs = 3 * precision_of(mesh) * stretch, []
    # A plain bore is a ring of upright strips. One that runs into a flat or a fillet is found
    # between the boundaries of its face.
    for joined in smooth & upright, smooth & ~_on_boundaries(mesh, tails, heads):
        labels = components(len(triangles), *pairs[joined].T)
        order = np.argsort(labels, kind="stable")
        starts = np.flatnonzero(np.diff(labels[order], prepend=-1, append=-1))
        for k in np.flatnonzero(np.diff(starts) >= _FEWEST_TRIANGLES).tolist():
            wall = order[starts[k] : starts[k + 1]]
            if arc := _fitted(points, triangles[wall], normals[wall], areas[wall], slack):
                arcs.append(arc)
    return [arc.circle for arc in _united(arcs) if _coverage(arc) >= _COVERED]


def _dots(a: F64x2, b: F64x2) -> F64:
    return np.asarray(a[:, 0] * b[:, 0] + a[:, 1] * b[:, 1] + a[:, 2] * b[:, 2])


def _on_boundaries(
    mesh: Mesh, tails: NDArray[np.int32], heads: NDArray[np.int32]
) -> NDArray[np.bool_]:
    kinds = frozenset(["crease", "tangent"])
    found = feature_edges(mesh, np.ones((1, 4)), np.zeros(1), kinds, _STEP_DEGREES).pairs
    return np.isin(edge_keys(np.stack([tails, heads], axis=1)), edge_keys(found))


def _fitted(
    points: F64x2, triangles: I32x2, normals: F64x2, areas: F64, slack: float
) -> _Arc | None:
    """The circle through a wall's outermost vertices, if the others lie on its chords."""
    used, corners = np.unique(triangles, return_inverse=True)
    every = points[used, :2]
    middle = every[0]
    kept = every = every - middle
    for _ in range(4):
        if len(kept) < max(len(every) // 2, 6) or not (fit := _least_squares(kept)):
            return None
        x, y, radius = fit
        off = _off(every, fit)
        tolerance = _ROUND * radius + slack
        if off.min() < -_SAG * radius or off.max() > _SAG * radius:
            return None
        if off.max() <= tolerance:
            spokes = points[triangles[:, 0], :2] - middle - (x, y)
            inward = spokes[:, 0] * normals[:, 0] + spokes[:, 1] * normals[:, 1] < 0
            hole = bool(2 * np.count_nonzero(inward) > len(inward))
            on, weights = off >= -tolerance, np.bincount(corners.ravel(), areas.repeat(3))
            x, y, radius = _refined(every[on], weights[on], fit, slack)
            return _Arc(Circle(x + middle[0], y + middle[1], radius, hole), every[on] + middle)
        kept = every[off >= -tolerance]
    return None


def _off(points: F64x2, fit: Vector) -> F64:
    x, y = (points - fit[:2]).T
    return np.asarray(np.sqrt(x * x + y * y) - fit[2])


def _refined(points: F64x2, weights: F64, fit: Vector, slack: float) -> Vector:
    """The fit without the first rows of a fillet, which are all but on the wall and have little of
    its area: it keeps what lies within a few median deviations of the median radius."""
    for _ in range(3):
        off = _off(points, fit)
        off = abs(off - _weighted_median(off, weights))
        kept = points[off <= 3 * _weighted_median(off, weights) + slack]
        fit = (len(kept) >= 6 and _least_squares(kept)) or fit
    return fit


def _weighted_median(values: F64, weights: F64) -> float:
    order = np.argsort(values, kind="stable")
    totals = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(totals, totals[-1] / 2)]])


def _least_squares(points: F64x2) -> Vector | None:
    """Kåsa's fit: x² + y² is linear in x and y along a circle. Sums are exact, so order is moot."""
    mean_x, mean_y = (math.fsum(column) / len(points) for column in points.T.tolist())
    x, y = (points - (mean_x, mean_y)).T
    squares = x * x + y * y
    xx, xy, yy, xs, ys = (
        math.fsum(terms.tolist()) for terms in (x * x, x * y, y * y, x * squares, y * squares)
    )
    if not (determinant := xx * yy - xy * xy) > 1e-4 * (xx + yy) * (xx + yy):  # All but straight.
        return None
    a, b = (xs * yy - ys * xy) / determinant / 2, (ys * xx - xs * xy) / determinant / 2
    return mean_x + a, mean_y + b, math.sqrt(a * a + b * b + (xx + yy) / len(points))


def same_circle(a: Circle, b: Circle) -> bool:
    return max(abs(p - q) for p, q in zip(a[:3], b[:3], strict=True)) < 2 * _ROUND * a.radius


def _united(arcs: list[_Arc]) -> list[_Arc]:
    """Arcs of one circle as one, with the fit that had the most points."""
    united: list[_Arc] = []
    for arc in sorted(arcs, key=lambda arc: arc.circle):
        for back in range(len(united) - 1, -1, -1):
            if same_circle(arc.circle, (other := united[back]).circle):
                best = max(other, arc, key=lambda one: len(one.points)).circle
                united[back] = _Arc(best, np.concatenate([other.points, arc.points]))
                break
            if arc.circle.x - other.circle.x > arc.circle.radius:
                united.append(arc)
                break
        else:
            united.append(arc)
    return united


def _coverage(arc: _Arc) -> float:
    """The share of the circle that lies between near vertices."""
    x, y = ((arc.points - arc.circle[:2]) / arc.circle.radius).T
    order = np.argsort(np.where(y < 0, x - 1, 1 - x), kind="stable")  # Rises with the angle.
    across, down = (np.diff(column[order], append=column[order[0]]) for column in (x, y))
    chords = np.sqrt(across * across + down * down)
    return math.fsum(chords[chords < _STEP_CHORD].tolist()) / math.tau
