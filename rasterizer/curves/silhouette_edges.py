"""Which edges are silhouettes. Faces are oriented and lengths scaled as in `dihedrals`."""

import math

from rasterizer.curves.dihedrals import LEAST_ROUNDING
from rasterizer.jit.arrays import F64, I64, F64x2, F64x2Out, I32x2, I64Out
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.jit.vectors import add, cross, dot, row, square, step

BLOCK = 32
_GRAZING = 0.01  # The greatest slope at which a triangle can count as thin.
_THIN = 4

Eye = tuple[float, float, float, float]


@kernel
def bound_blocks(planes: F64x2, adjacent: I32x2, boxes: F64x2Out) -> None:
    """For each block of edges, the middle and the half size of the box round its faces' planes."""
    for block in range(len(boxes)):
        for k in range(4):
            low, high = math.inf, -math.inf
            for edge in range(block * BLOCK, min(block * BLOCK + BLOCK, len(adjacent))):
                for face in (adjacent[edge, 0], adjacent[edge, 1]):
                    value = planes[face >> 1, k] * (1 - 2 * (face & 1))
                    low, high = min(low, value), max(high, value)
            boxes[block, k], boxes[block, 4 + k] = (low + high) / 2, (high - low) / 2


@helper
def _apply(rows: F64x2, i: int, at: int, eye: Eye) -> float:
    x, y = rows[i, at] * eye[0], rows[i, at + 1] * eye[1]
    return float(x + y + rows[i, at + 2] * eye[2] + rows[i, at + 3] * eye[3])


@routine
def _facing(points: F64x2, triangles: I32x2, t: int, height: float, eye: Eye, narrow: float) -> int:
    """How a triangle is turned, with the eye at this height over it: 1, -1, 0 or _THIN."""
    a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
    ray = (
        eye[0] - eye[3] * points[a, 0],
        eye[1] - eye[3] * points[a, 1],
        eye[2] - eye[3] * points[a, 2],
    )
    if 3 * height * height <= narrow * narrow * square(ray):  # No triangle is longer than √3.
        return 0
    if height * height <= _GRAZING * _GRAZING * square(ray):
        # Its width is twice its area over its longest side, both as seen along the ray.
        u, v = cross(step(points, a, b), ray), cross(step(points, a, c), ray)
        area, w = dot(u, step(points, a, c)), (u[0] - v[0], u[1] - v[1], u[2] - v[2])
        if area * area <= narrow * narrow * max(square(u), max(square(v), square(w))):
            return _THIN
    return 1 if height > 0 else -1


@kernel
def find_silhouettes(
    points: F64x2,
    triangles: I32x2,
    planes: F64x2,
    adjacent: I32x2,
    boxes: F64x2,
    edges: I64,
    centre: F64,
    scale: float,
    eyes: F64x2,
    blurs: F64,
    shifts: I64,
    found: I64Out,
) -> int:
    """List each eye's silhouette edges, plus its shift, and count them.

    A triangle faces the eye, faces away or lies in a plane that is edge-on. Where any two of these
    meet is a silhouette, so a step that is seen edge-on keeps its line. So is every bent edge of a
    grazed triangle that looks hardly wider than that eye's blur. When lines are hidden, one within
    a blur of a nearer one is behind it, so the far side needs the near side to stand in.

    Eyes and blurs are in the mesh's coordinates, which `centre` and `scale` take to the points'.
    """
    count = 0
    for i in range(len(eyes)):
        x, y, z = add(row(eyes, i), (centre[0], centre[1], centre[2]), -eyes[i, 3])
        w = eyes[i, 3] / scale
        largest = max(max(abs(x), abs(y)), max(abs(z), abs(w))) + 1e-300
        eye = x / largest, y / largest, z / largest, w / largest
        sizes = abs(eye[0]), abs(eye[1]), abs(eye[2]), abs(eye[3])
        low = _GRAZING * (math.sqrt(square((eye[0], eye[1], eye[2]))) + sizes[3])
        narrow = min(3 * max(blurs[i] * scale, 2 * LEAST_ROUNDING), _GRAZING)
        for block in range(len(boxes)):
            if abs(_apply(boxes, block, 0, eye)) > _apply(boxes, block, 4, sizes) + low:
                continue
            for edge in range(block * BLOCK, min(block * BLOCK + BLOCK, len(adjacent))):
                change = 0
                for k in range(2):
                    t, sign = adjacent[edge, k] >> 1, 1 - 2 * ((adjacent[edge, k] ^ k) & 1)
                    height = _apply(planes, t, 0, eye)
                    facing = 1 if height > 0 else -1
                    if abs(height) <= low:
                        facing = _facing(points, triangles, t, height, eye, narrow)
                    change += _THIN if facing == _THIN else sign * facing
                found[count] = edges[edge] + shifts[i]
                count += 1 if change else 0
    return count
