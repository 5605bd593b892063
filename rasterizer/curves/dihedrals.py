"""The dihedral angles at which faces meet along each edge.

An edge's adjacent faces are *oriented*: 2t has triangle t's plane, and 2t + 1 its negative; the one
to use is that whose winding runs from the edge's lower vertex to its higher. That normal is the way
into the triangle, turned a quarter about the edge, so it is the same however the mesh is wound:
equal for doubled faces, and opposite where the surface is flat.

An angle is kept as its *gap*, the squared distance between two unit normals. Lengths are in units
of the mesh's size.
"""

import math
from functools import lru_cache

from rasterizer.jit.arrays import (
    F64,
    I32,
    I64,
    F64Out,
    F64x2,
    F64x2Out,
    I16Out,
    I32Out,
    I32x2,
    I32x2Out,
    I64Out,
)
from rasterizer.jit.decorators import helper, kernel, routine
from rasterizer.jit.simd import load, store
from rasterizer.jit.vectors import TINY, Vector, cross, dot, row, scaled, square, step, triple
from rasterizer.transform import sin_cos

# The rounding of a mesh that shows less. It may have been rounded and then transformed in doubles.
LEAST_ROUNDING = 1e-6
BORDER = -1.0  # The gap of an edge with one face.
UNBENT = 0x7FFF  # The bucket of edges that are never silhouettes.
SHALLOW_ANGLE = 30.0  # Degrees. Exporters cut curved faces more finely than this.
_SAME = 1e-8  # The gap of normals that belong to doubled faces.
_FLAT = 1e-12  # The gap of normals too near for a silhouette to pass between them.
_ANGLE_SLACK = 0.02  # Degrees. The twelve sides of a rounded prism are all creases at 30°, or none.


@lru_cache(maxsize=8)
def gap_of(degrees: float) -> float:
    """The greatest gap that is no sharper than an angle."""
    chord = 2 * sin_cos(min(degrees + _ANGLE_SLACK, 180.0) / 2)[0]
    return chord * chord


SHALLOW = gap_of(SHALLOW_ANGLE)


@helper
def slenderness(rounding: float) -> float:
    """A triangle lower than the rounding and than this share of its length may be a line."""
    return min(250 * rounding, 0.02)


@helper
def _has_area(area: float, shortest: float, longest: float, rounding: float) -> bool:
    """Whether a normal is more than noise, from the squares of twice the area and the sides.

    A needle is trusted further than a triangle with a straight corner: thin rods are made of them.
    """
    height, share = area / longest if area > 0 else 0.0, slenderness(rounding)
    if height > min(rounding * rounding, share * share * longest):
        return True
    needle = (0.5 if rounding > LEAST_ROUNDING else 0.1) * rounding
    return height > max(1e-4 * shortest, needle * needle)


@kernel
def face_planes(
    vertices: F64x2,
    triangles: I32x2,
    starts: I32,
    centre: F64,
    scale: float,
    rounding: float,
    points: F64x2Out,
    planes: F64x2Out,
    areas: F64Out,
    widths: F64Out,
    normals: F64x2Out,
    sides: I32x2Out,
) -> int:
    """Move and scale the vertices. Give each triangle its plane, area, width and face's normal.

    Planes and normals start as zeros, and stay so if a triangle counts for nothing. Where all faces
    are triangles, `normals` is empty. The `sides` of those that count are listed, in rows of tails,
    heads and oriented faces. Returns how many.
    """
    for i in range(len(points)):
        store(points, 3 * i, (triple(vertices, i) - load(centre, 0, 3)) * scale)
    for face in range(len(starts) - 1):
        first, stop = starts[face] - 2 * face, starts[face + 1] - 2 * face - 2
        total = largest = (0.0, 0.0, 0.0)
        shortest, longest = math.inf, 0.0
        for t in range(first, stop):
            a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
            u, v = step(points, a, b), step(points, a, c)
            n = cross(u, v)
            ab, ac, bc = square(u), square(v), square(step(points, b, c))
            low, high, size = min(ab, min(ac, bc)), max(ab, max(ac, bc)), math.sqrt(square(n))
            areas[t], widths[t] = 0.5 * size, size / (math.sqrt(high) + TINY)
            if _has_area(square(n), low, high, rounding):
                _set_plane(planes, t, (n[0] / size, n[1] / size, n[2] / size), row(points, a))
            if len(normals):
                shortest, longest = min(shortest, low), max(longest, high)
                total = total[0] + n[0], total[1] + n[1], total[2] + n[2]
                if square(n) > square(largest):
                    largest = n
        if 4 * square(total) < square(largest):  # The two halves of a bow tie cancel.
            total = largest
        if not len(normals) or not _has_area(square(total), shortest, longest, rounding):
            continue
        total = scaled(total, 1.0 / math.sqrt(square(total)))
        for t in range(first, stop):
            a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
            if a != b and b != c and c != a:
                normals[t, 0], normals[t, 1], normals[t, 2] = total
                if square(row(planes, t)) == 0:
                    _set_plane(planes, t, total, row(points, a))
    count = 0
    for t in range(len(triangles)):
        for k in range(3):
            tail, head = triangles[t, k], triangles[t, (k + 1) % 3]
            sides[0, count + k], sides[1, count + k] = tail, head
            sides[2, count + k] = 2 * t + (tail > head)
        count += 3 * (square(row(normals, t) if len(normals) else row(planes, t)) > 0)
    return count


@helper
def _set_plane(planes: F64x2Out, t: int, normal: Vector, point: Vector) -> None:
    planes[t, 0], planes[t, 1], planes[t, 2] = normal
    planes[t, 3] = -dot(normal, point)


@routine
def _gap(normals: F64x2, r: int, s: int) -> float:
    """The squared distance between the normals of two oriented faces: (2·sin(angle / 2))²."""
    sign, t, u = -1.0 if (r ^ s) & 1 else 1.0, r >> 1, s >> 1
    x, y = normals[t, 0] - sign * normals[u, 0], normals[t, 1] - sign * normals[u, 1]
    return square((x, y, normals[t, 2] - sign * normals[u, 2]))


@routine
def _widest(normals: F64x2, adjacent: I32, ring: I32, last: int) -> tuple[int, int, float, float]:
    """The outermost two of the faces round an edge, and how the others stray from them.

    If all are within half a turn, the farthest from any is at one end, and the farthest from that
    at the other. A face is between the two if its gaps to them add up to no more than theirs.
    The last results are the most by which that fails, and the greatest gap to the nearer end.
    """
    r = s = adjacent[last]
    widest = outside = apart = 0.0
    for sweep in range(3):
        if sweep < 2:
            r, widest = s, 0.0
        side = last
        while True:
            gap = _gap(normals, r, adjacent[side])
            if sweep == 2:
                other = _gap(normals, s, adjacent[side])
                outside, apart = max(outside, gap + other - widest), max(apart, min(gap, other))
            elif gap > widest:
                s, widest = adjacent[side], gap
            side = ring[side]
            if side == last:
                break
    return r, s, outside, apart


@kernel
def measure_dihedrals(
    planes: F64x2,
    normals: F64x2,
    tails: I32,
    heads: I32,
    adjacent: I32,
    ring: I32,
    edges: I32x2Out,
    outer: I32x2Out,
    gaps: F64Out,
    buckets: I16Out,
    shallow_edges: I32x2Out,
    shallow_pairs: I32x2Out,
) -> tuple[int, int, int]:
    """Describe each ring of half-edges where the surface is not flat. Count those, the ones that
    can be silhouettes, and the shallow.

    `outer` gets an oriented face and the opposite of another: the edge is a silhouette if the eye
    is on different sides of these two. The second is -1 if it never is; if not, the first is even.
    The gap is that between the faces, as if consistently wound, and the greatest possible where
    three meet.

    Edges that face alike get the same bucket. A block of these is mostly all facing the eye, or all
    away, and is passed over at once. Sharp edges would spoil that, and come later; those that are
    never silhouettes come last.

    A shallow edge has just two triangles, which are listed, and a gap of at most SHALLOW.
    """
    count = bends = shallow = 0
    for side in range(len(ring)):
        twin = ring[side]
        if twin > side:
            continue
        low, high = min(tails[side], heads[side]), max(tails[side], heads[side])
        r, s, outside, apart = adjacent[side], adjacent[twin], 0.0, 0.0
        if ring[twin] != side:
            r, s, _, apart = _widest(normals, adjacent, ring, side)
        gap = 4.0 if apart > _SAME else _gap(normals, r, s ^ 1)
        if gap > 3 and _gap(normals, r, s) <= _SAME:
            gap = BORDER
        elif ring[twin] != side:
            r, s, outside, _ = _widest(planes, adjacent, ring, side)
        elif gap <= SHALLOW:
            shallow_edges[shallow, 0], shallow_edges[shallow, 1] = low, high
            shallow_pairs[shallow, 0], shallow_pairs[shallow, 1] = r >> 1, s >> 1
            shallow += 1
        bent = gap != BORDER and outside <= _SAME and _gap(planes, r, s ^ 1) > _FLAT
        if bent or gap > _FLAT or gap == BORDER:
            edges[count, 0], edges[count, 1] = low, high
            outer[count, 0], outer[count, 1] = r & ~int(bent), s ^ 1 ^ r & 1 if bent else -1
            bucket = 0 if gap > 0.1 else -1
            for k in range(3):
                bucket = 32 * bucket + int((planes[r >> 1, k] + 1) * 15.4)
            gaps[count], buckets[count] = gap, bucket if bent else UNBENT
            count, bends = count + 1, bends + bent
    return count, bends, shallow


@kernel
def sort_by_bucket(
    buckets: I16Out,
    edges: I64,
    outer: I64,
    gaps: F64,
    places: I32Out,
    sorted_edges: I64Out,
    sorted_outer: I64Out,
    sorted_gaps: F64Out,
) -> None:
    """A stable counting sort. `places` has a zero for each possible bucket."""
    for bucket in buckets:
        places[bucket + UNBENT + 1] += 1
    total = 0
    for bucket in range(len(places)):
        places[bucket], total = total, total + places[bucket]
    for edge in range(len(edges)):
        at = places[buckets[edge] + UNBENT + 1]
        places[buckets[edge] + UNBENT + 1] = at + 1
        sorted_edges[at], sorted_outer[at], sorted_gaps[at] = edges[edge], outer[edge], gaps[edge]
