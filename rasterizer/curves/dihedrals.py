"""How faces meet along each edge, and which edges are silhouettes.

A *wing* is a triangle as seen from one of its edges. Wing 2t has triangle t's plane, and wing
2t + 1 its negative; the one to use is that whose winding runs from the edge's lower vertex to its
higher. That normal is the way into the triangle, turned a quarter about the edge, so it is the
same however the mesh is wound: equal for doubled faces, and opposite where the surface is flat.

Lengths are in units of the mesh's size.
"""

import math

from rasterizer.jit.arrays import (
    F64,
    I32,
    I64,
    F64Out,
    F64x2,
    F64x2Out,
    I32x2,
    I32x2Out,
    I64Out,
)
from rasterizer.jit.decorators import helper, kernel, routine

# Files hold about six digits. A triangle that is lower than this, and than this share of its own
# length, may be three points of one line, and its normal is noise.
ROUNDING, ROUNDING_SHARE = 1e-6, 2.5e-4
BORDER = -1.0  # The bend of an edge with one wing.
BLOCK = 32
_SAME = 1e-8  # The gap of normals that belong to doubled faces.
_FLAT = 1e-12  # The gap of normals too near for a silhouette to pass between them.
_GRAZING = 0.01  # The greatest slope at which a triangle can count as thin.
_THIN = 4

Vector = tuple[float, float, float]
Eye = tuple[float, float, float, float]


@helper
def _step(points: F64x2, a: int, b: int) -> Vector:
    return points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]


@helper
def _dot(u: Vector, v: Vector) -> float:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


@helper
def _cross(u: Vector, v: Vector) -> Vector:
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


@helper
def _square(v: Vector) -> float:
    return _dot(v, v)


@helper
def _has_area(area: float, shortest: float, longest: float) -> bool:
    """Whether a shape is more than rounding, from the squares of twice its area and its sides.

    A needle is trusted further than a triangle with a straight corner: thin rods are made of them.
    """
    height = area / longest if area > 0 else 0.0
    if height > min(ROUNDING * ROUNDING, ROUNDING_SHARE * ROUNDING_SHARE * longest):
        return True
    return height > max(1e-4 * shortest, 1e-2 * ROUNDING * ROUNDING)


@kernel
def face_planes(
    points: F64x2, triangles: I32x2, starts: I32, planes: F64x2Out, normals: F64x2Out
) -> None:
    """For each triangle, its own plane and its whole face's normal; zeros if it counts for nothing.

    Both arrays start as zeros.
    """
    for face in range(len(starts) - 1):
        first, stop = starts[face] - 2 * face, starts[face + 1] - 2 * face - 2
        total = largest = (0.0, 0.0, 0.0)
        shortest, longest = math.inf, 0.0
        for t in range(first, stop):
            a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
            u, v = _step(points, a, b), _step(points, a, c)
            n = _cross(u, v)
            ab, ac, bc = _square(u), _square(v), _square(_step(points, b, c))
            low, high = min(ab, min(ac, bc)), max(ab, max(ac, bc))
            shortest, longest = min(shortest, low), max(longest, high)
            total = total[0] + n[0], total[1] + n[1], total[2] + n[2]
            if _square(n) > _square(largest):
                largest = n
            if _has_area(_square(n), low, high):
                planes[t, 0], planes[t, 1], planes[t, 2] = n
        if 4 * _square(total) < _square(largest):  # The two halves of a bow tie cancel.
            total = largest
        if not _has_area(_square(total), shortest, longest):
            continue
        scale = 1.0 / math.sqrt(_square(total))
        for t in range(first, stop):
            a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
            if a != b and b != c and c != a:
                own = math.sqrt(_square((planes[t, 0], planes[t, 1], planes[t, 2])))
                for k in range(3):
                    normals[t, k] = total[k] * scale
                    planes[t, k] = planes[t, k] / own if own > 0 else normals[t, k]
                    planes[t, 3] -= planes[t, k] * points[a, k]


@routine
def _gap(normals: F64x2, r: int, s: int) -> float:
    """The squared distance between two wings' normals: (2·sin(angle / 2))²."""
    sign, t, u = -1.0 if (r ^ s) & 1 else 1.0, r >> 1, s >> 1
    x, y = normals[t, 0] - sign * normals[u, 0], normals[t, 1] - sign * normals[u, 1]
    return _square((x, y, normals[t, 2] - sign * normals[u, 2]))


@routine
def _widest(normals: F64x2, wings: I32, ring: I32, last: int) -> tuple[int, int, float, float]:
    """The outermost two of a ring's wings, and how the others stray from them.

    If all are within half a turn, the farthest from any is at one end, and the farthest from that
    at the other. A wing is between the two if its gaps to them add up to no more than theirs.
    The last results are the most by which that fails, and the greatest gap to the nearer end.
    """
    r = s = wings[last]
    widest = outside = apart = 0.0
    for sweep in range(3):
        if sweep < 2:
            r, widest = s, 0.0
        side = last
        while True:
            gap = _gap(normals, r, wings[side])
            if sweep == 2:
                other = _gap(normals, s, wings[side])
                outside, apart = max(outside, gap + other - widest), max(apart, min(gap, other))
            elif gap > widest:
                s, widest = wings[side], gap
            side = ring[side]
            if side == last:
                break
    return r, s, outside, apart


@kernel
def measure_folds(
    planes: F64x2,
    normals: F64x2,
    tails: I32,
    heads: I32,
    wings: I32,
    ring: I32,
    edges: I32x2Out,
    outer: I32x2Out,
    bends: F64Out,
) -> int:
    """Describe each ring of sides where the surface is not flat, and count them.

    `outer` gets a wing and the opposite of another: the edge is a silhouette if the eye is on
    different sides of these two. The second is -1 if it never is. The bend is the gap between the
    faces, as if consistently wound, and the greatest possible where three meet.
    """
    count = 0
    for side in range(len(ring)):
        mate = ring[side]
        if mate > side:
            continue
        r, s, outside, apart = wings[side], wings[mate], 0.0, 0.0
        if ring[mate] != side:
            r, s, _, apart = _widest(normals, wings, ring, side)
        bend = 4.0 if apart > _SAME else _gap(normals, r, s ^ 1)
        if _gap(normals, r, s) <= _SAME:
            bend = BORDER
        elif ring[mate] != side:
            r, s, outside, _ = _widest(planes, wings, ring, side)
        folded = bend != BORDER and outside <= _SAME and _gap(planes, r, s ^ 1) > _FLAT
        if folded or bend > _FLAT or bend == BORDER:
            edges[count, 0] = min(tails[side], heads[side])
            edges[count, 1] = max(tails[side], heads[side])
            outer[count, 0], outer[count, 1] = r, s ^ 1 if folded else -1
            bends[count] = bend
            count += 1
    return count


@kernel
def bound_blocks(planes: F64x2, wings: I32x2, boxes: F64x2Out) -> None:
    """For each block of edges, the middle and the half size of the box round its wings' planes."""
    for block in range(len(boxes)):
        for k in range(4):
            low, high = math.inf, -math.inf
            for edge in range(block * BLOCK, min(block * BLOCK + BLOCK, len(wings))):
                for wing in (wings[edge, 0], wings[edge, 1]):
                    value = planes[wing >> 1, k] * (1 - 2 * (wing & 1))
                    low, high = min(low, value), max(high, value)
            boxes[block, k], boxes[block, 4 + k] = (low + high) / 2, (high - low) / 2


@helper
def _apply(rows: F64x2, row: int, at: int, eye: Eye) -> float:
    x, y = rows[row, at] * eye[0], rows[row, at + 1] * eye[1]
    return float(x + y + rows[row, at + 2] * eye[2] + rows[row, at + 3] * eye[3])


@routine
def _facing(points: F64x2, triangles: I32x2, t: int, height: float, eye: Eye, narrow: float) -> int:
    """How a triangle is turned, with the eye at this height over it: 1, -1, 0 or _THIN."""
    a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
    ray = (
        eye[0] - eye[3] * points[a, 0],
        eye[1] - eye[3] * points[a, 1],
        eye[2] - eye[3] * points[a, 2],
    )
    if 3 * height * height <= narrow * narrow * _square(ray):  # No triangle is longer than √3.
        return 0
    if height * height <= _GRAZING * _GRAZING * _square(ray):
        # Its width is twice its area over its longest side, both as seen along the ray.
        u, v = _cross(_step(points, a, b), ray), _cross(_step(points, a, c), ray)
        area, w = _dot(u, _step(points, a, c)), (u[0] - v[0], u[1] - v[1], u[2] - v[2])
        if area * area <= narrow * narrow * max(_square(u), max(_square(v), _square(w))):
            return _THIN
    return 1 if height > 0 else -1


@kernel
def find_silhouettes(
    points: F64x2,
    triangles: I32x2,
    planes: F64x2,
    wings: I32x2,
    boxes: F64x2,
    edges: I64,
    eyes: F64x2,
    narrows: F64,
    shifts: I64,
    found: I64Out,
) -> int:
    """List each eye's silhouette edges, plus its shift, and count them.

    A triangle faces the eye, faces away or lies in a plane that is edge-on. Where any two of these
    meet is a silhouette, so a step that is seen edge-on keeps its line. So is every fold of a
    grazed triangle that looks no wider than that eye's `narrows`.
    """
    count = 0
    for i in range(len(eyes)):
        eye = eyes[i, 0], eyes[i, 1], eyes[i, 2], eyes[i, 3]
        sizes = abs(eye[0]), abs(eye[1]), abs(eye[2]), abs(eye[3])
        low = _GRAZING * (math.sqrt(_square((eye[0], eye[1], eye[2]))) + sizes[3])
        narrow = min(narrows[i], _GRAZING)
        for block in range(len(boxes)):
            if abs(_apply(boxes, block, 0, eye)) > _apply(boxes, block, 4, sizes) + low:
                continue
            for edge in range(block * BLOCK, min(block * BLOCK + BLOCK, len(wings))):
                change = 0
                for k in range(2):
                    t, sign = wings[edge, k] >> 1, 1 - 2 * ((wings[edge, k] ^ k) & 1)
                    height = _apply(planes, t, 0, eye)
                    facing = 1 if height > 0 else -1
                    if abs(height) <= low:
                        facing = _facing(points, triangles, t, height, eye, narrow)
                    change += _THIN if facing == _THIN else sign * facing
                found[count] = edges[edge] + shifts[i]
                count += 1 if change else 0
    return count
