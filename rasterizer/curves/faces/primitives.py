"""Region growing for curved faces: triangles whose vertices lie on one fitted surface.

An exporter puts its vertices on the true surface, so a fit is exact to within rounding or wrong.
A small seed is fitted, and grows as far as the fit holds, which is renewed as it goes.
"""

import math
from typing import NamedTuple

import numpy as np

from rasterizer.curves.faces import axes, revolution
from rasterizer.curves.faces.facets import Facets
from rasterizer.curves.faces.least_squares import ROOM, SYSTEM
from rasterizer.curves.faces.revolution import CYLINDER, TORUS, Surface, cylindrical, probe
from rasterizer.curves.faces.sags import UPRIGHT, even_sag, sag_of
from rasterizer.curves.faces.seeds import (
    PATCH,
    STRIPS,
    gather_seed,
    height_of,
    sample_vertices,
)
from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import F64, I32, F64Out, F64x2, F64x2Out, I32Out, aligned
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.jit.vectors import add, dot, row, scaled, unit

# A primitive is a row: its surface, then its shape, its triangles, on how many rulings (or for a
# torus, circles) its vertices lie, and its sag: how far a triangle's middle gets from the surface.
SHAPE, SIZE, PLACES, SAG = 10, 11, 12, 13

# The search ends after this many seeds have failed, and this many more for each primitive found.
_PATIENCE, _REWARD = 600, 40
_ALIKE = 0.98  # A triangle with this share of a strip's area may be of the same face.
_REGULAR = 0.9  # The share of a prism's triangles that rounding leaves on its sides.


class Primitives(NamedTuple):
    of_triangle: I32  # -1 where there is none.
    rows: F64x2


def find_primitives(mesh: Tessellation, facets: Facets, tolerance: float) -> Primitives:
    count = len(mesh.triangles)
    labels, marks, tried = (np.empty_like(mesh.first) for _ in range(3))
    seen, sample = np.zeros(len(mesh.points), np.int32), np.empty(3 * ROOM)
    rows, queue = np.empty((count // 4 + 1, SAG + 1)), np.empty(count + 1, np.int32)
    scratch = queue, marks, tried, seen, sample, np.empty((axes.SURVEY, 3)), aligned(SYSTEM)
    found = _find(mesh, facets, tolerance, labels, rows, *scratch)
    return Primitives(labels, rows[:found].copy())


@helper
def surface_of(rows: F64x2, i: int) -> Surface:
    centre, axis = (rows[i, 0], rows[i, 1], rows[i, 2]), (rows[i, 3], rows[i, 4], rows[i, 5])
    return centre, axis, rows[i, 6], rows[i, 7], rows[i, 8], rows[i, 9]


@helper
def _is_even(areas: F64, queue: I32Out, size: int) -> bool:
    """Whether no triangle in the queue is more than a few times as large as another."""
    least, most = math.inf, 0.0
    for i in range(size):
        area = areas[queue[i]]
        least, most = area if area < least else least, area if area > most else most
    return most < 4 * least


@routine
def _count_places(
    surface: Surface, sample: F64Out, count: int, apart: float, seen: F64Out
) -> tuple[int, int]:
    """On how many circles of latitude, and on how many meridians, a sample lies; up to 8."""
    circles = meridians = 0
    for i in range(count):
        r, z, (x, y, w) = cylindrical(surface, (sample[i], sample[ROOM + i], sample[2 * ROOM + i]))
        new_circle, new_meridian = circles < 8, meridians < 8 and r > apart
        for j in range(0, 5 * circles, 5):
            new_circle &= abs(seen[j] - r) + abs(seen[j + 1] - z) > apart
        for j in range(2, 5 * meridians, 5):
            gap = abs(r * seen[j] - x) + abs(r * seen[j + 1] - y) + abs(r * seen[j + 2] - w)
            new_meridian &= gap > apart
        seen[5 * circles], seen[5 * circles + 1] = r, z
        at = 5 * meridians
        seen[at + 2], seen[at + 3], seen[at + 4] = x / r, y / r, w / r
        circles, meridians = circles + new_circle, meridians + new_meridian
    return circles, meridians


@helper
def _is_sphere(surface: Surface, apart: float) -> bool:
    """Whether the centre of a torus's profile is on its axis."""
    return abs(surface[2] * surface[5] + surface[3]) < apart * abs(surface[5])


@routine
def _about_its_middle(mesh: Tessellation, sphere: Surface, queue: I32Out, size: int) -> Surface:
    """Enough of a sphere for `cylindrical`, with the mean normal of these triangles for an axis."""
    centre = add(sphere[0], sphere[1], sphere[4] / sphere[5])
    total = scaled(sphere[1], 1e-12)  # A whole sphere's normals cancel.
    for i in range(size):
        t = queue[i]
        normal, out = row(mesh.planes, t), add(row(mesh.points, mesh.triangles[t, 0]), centre, -1.0)
        total = add(total, normal, mesh.areas[t] if dot(normal, out) > 0 else -mesh.areas[t])
    return centre, unit(total), 0.0, 0.0, 0.0, 0.0


@routine
def _spread(
    mesh: Tessellation,
    facets: Facets,
    labels: I32Out,
    rows: F64x2Out,
    surface: Surface,
    tolerance: float,
    sag: float,
    size: int,
    queue: I32Out,
    marks: I32Out,
) -> tuple[int, float, bool]:
    """Add to the queue what is next to it and on the surface.

    Return its new size and sag, and whether a better fit might go farther. A band of a torus is
    also a cone, so a region may enter others that are not far larger.
    """
    at, mark, near = 0, marks[queue[0]], False
    while at < size:
        half = mesh.first[queue[at]]
        at += 1
        while half >= 0:
            twin, half = half ^ 1, mesh.following[half]
            t = mesh.owners[twin]
            if marks[t] == mark or (labels[t] >= 0 and rows[labels[t], SIZE] > 2 * size):
                continue
            off = abs(probe(surface, row(mesh.points, mesh.tips[twin]))[0])
            near |= tolerance < off < 12 * tolerance
            if off <= tolerance:
                own = sag_of(mesh, facets, t, surface, tolerance, sag)
                if own <= 8 * sag + tolerance:  # A flat on a shaft has its corners on the shaft.
                    marks[t], queue[size] = mark, t
                    size, sag = size + 1, own if own > sag else sag
    return size, sag, near


@routine
def _is_on_prism(
    mesh: Tessellation, facets: Facets, t: int, surface: Surface, tolerance: float, sag: float
) -> bool:
    """Whether a triangle is on a side of the regular prism that stands for a cylinder.

    Every side is as deep as the rest, which is 9/8 of the sag of a triangle.
    """
    normal, radius = row(mesh.planes, facets.largest[facets.of_triangle[t]]), surface[2]
    if abs(dot(normal, surface[1])) > UPRIGHT:
        return False
    for k in range(3):
        out, _, away = cylindrical(surface, row(mesh.points, mesh.triangles[t, k]))
        depth = radius - abs(dot(normal, away))
        if out > radius + tolerance or abs(depth - 9 / 8 * sag) > 0.02 * sag + tolerance:
            return False
    return True


@routine
def _spread_over_cut_strips(
    mesh: Tessellation,
    facets: Facets,
    labels: I32Out,
    surface: Surface,
    tolerance: float,
    sag: float,
    size: int,
    queue: I32Out,
    marks: I32Out,
) -> int:
    """Add to a cylinder's queue the strips in which a cut left vertices, and return its new size.

    A program that cuts meshes, such as OpenSCAD, has a regular prism for a cylinder. A piece of a
    free-form blend can fit a cylinder too, but is no prism, and is left as it is.
    """
    regular = 0
    for i in range(size):
        regular += _is_on_prism(mesh, facets, queue[i], surface, tolerance, sag)
    if regular < _REGULAR * size:
        return size
    at, mark = 0, marks[queue[0]]
    while at < size:
        half = mesh.first[queue[at]]
        at += 1
        while half >= 0:
            twin, half = half ^ 1, mesh.following[half]
            t = mesh.owners[twin]
            if marks[t] == mark or labels[t] >= 0:
                continue
            if _is_on_prism(mesh, facets, t, surface, tolerance, sag):
                marks[t], queue[size] = mark, t
                size += 1
    return size


@kernel
def _find(
    mesh: Tessellation,
    facets: Facets,
    tolerance: float,
    labels: I32Out,
    rows: F64x2Out,
    queue: I32Out,
    marks: I32Out,
    tried: I32Out,
    seen: I32Out,
    sample: F64Out,
    surveyed: F64x2Out,
    scratch: F64Out,
) -> int:
    """Label the triangles of each primitive, fill in its row, and count the primitives."""
    points, triangles = mesh.points, mesh.triangles
    for t in range(len(labels)):
        labels[t] = marks[t] = tried[t] = -1
    found = mark = 0
    for way in range(PATCH, STRIPS + 1):
        failed = 0
        for index in range(len(facets.largest)):
            seed = facets.largest[index]
            if labels[seed] >= 0 or tried[seed] == way:
                continue
            if found == len(rows) or failed > _PATIENCE + _REWARD * found:
                break
            mark += 2
            queue[0], marks[seed] = seed, mark - 1
            size = gather_seed(mesh, labels, way, queue, marks, scratch)
            flat = 0
            for i in range(size):
                marks[queue[i]] = mark
                flat += facets.of_triangle[queue[i]] == index
            if 2 * flat > size or size < 5:  # Mostly one plane.
                continue
            # A seed that starts on a narrow plane runs on into the fillets, and fails. Their
            # strips are smaller than its first triangle, and keep their own turns as seeds.
            planar = way == STRIPS and facets.sizes[index] > 1
            least = _ALIKE * mesh.areas[seed] if planar else 0.0
            for i in range(size):
                t = queue[i]
                if mesh.areas[t] >= least or facets.sizes[facets.of_triangle[t]] == 1:
                    tried[t] = way
            count = sample_vertices(points, triangles, queue, size, seen, mark, sample)
            total = axes.survey(points, triangles, queue, size, scratch, surveyed)

            sag, shape, fitted = math.inf, CYLINDER - 1, 0
            while sag == math.inf and shape < TORUS - way and shape + 3 <= count:
                shape += 1
                surface = axes.guess(surveyed, total, shape)
                if surface[2] < 0:
                    continue
                surface, worst = revolution.refine(
                    surface, sample, count, shape, tolerance, True, scratch
                )
                if worst <= tolerance:
                    sag = even_sag(mesh, facets, queue, size, surface, tolerance)
            if not 0.3 * tolerance < sag < math.inf:
                failed += count > CYLINDER + 1
                continue

            while size > fitted:
                fitted = size
                size, sag, near = _spread(
                    mesh, facets, labels, rows, surface, tolerance, sag, size, queue, marks
                )
                if size > fitted:
                    mark += 1
                    count = sample_vertices(points, triangles, queue, size, seen, mark, sample)
                    if not near:
                        break
                    surface, _ = revolution.refine(
                        surface, sample, count, shape, tolerance, False, scratch
                    )
            # Any three parallel lines lie on a cylinder, and any three coaxial circles on a torus.
            apart = 8 * tolerance + 0.2 * height_of(mesh, seed)
            circles, meridians = _count_places(surface, sample, count, apart, scratch)
            # So do four that are symmetric, such as a wall's and the first of each of its fillets.
            enough = circles > (3 if _is_even(mesh.areas, queue, size) else 4)
            proven = meridians > 3 if shape < TORUS else meridians > 2 and enough
            if proven and shape == TORUS and _is_sphere(surface, apart):
                # Any two coaxial circles lie on a sphere, whose fit need not have found their axis.
                upright = _about_its_middle(mesh, surface, queue, size)
                proven = _count_places(upright, sample, count, apart, scratch)[0] > 2
            if proven and shape == CYLINDER:
                size = _spread_over_cut_strips(
                    mesh, facets, labels, surface, tolerance, sag, size, queue, marks
                )
            for i in range(size):
                t = queue[i]
                tried[t] = way
                if proven and (labels[t] < 0 or rows[labels[t], SIZE] < size):
                    labels[t] = found
            numbers = (*surface[0], *surface[1], *surface[2:], 1.0 * shape, 1.0 * size)
            for i in range(PLACES):
                rows[found, i] = numbers[i]
            rows[found, PLACES], rows[found, SAG] = meridians if shape < TORUS else circles, sag
            found += proven
    return found
