"""Cutting the easy polygons into triangles: quads, and convex ones of any size."""

from rasterizer.jit.arrays import I32, F64x2, I32x2Out, U8Out
from rasterizer.jit.decorators import kernel

# A quad is split from its first corner, as most programs split it, unless that makes a triangle
# that faces backward or is this many times smaller than the other diagonal would.
_SLIVER = 1000.0


@kernel
def split_convex(
    vertices: F64x2, corners: I32, starts: I32, triangles: I32x2Out, concave: U8Out
) -> None:
    """Write the n - 2 triangles of each face, and flag the faces that need ear clipping instead."""
    row = 0
    for face in range(len(starts) - 1):
        first, count = int(starts[face]), int(starts[face + 1] - starts[face])
        nx = ny = nz = ux = uy = uz = 0.0
        origin = corners[first]
        for at in range(first + 1, first + count):
            p = corners[at]
            vx = vertices[p, 0] - vertices[origin, 0]
            vy = vertices[p, 1] - vertices[origin, 1]
            vz = vertices[p, 2] - vertices[origin, 2]
            nx, ny, nz = nx + uy * vz - uz * vy, ny + uz * vx - ux * vz, nz + ux * vy - uy * vx
            ux, uy, uz = vx, vy, vz
        scale = 1.0 / (abs(nx) + abs(ny) + abs(nz) + 1e-300)
        nx, ny, nz = nx * scale, ny * scale, nz * scale

        # The least turn about the normal, at the even corners and at the odd ones.
        even = odd = 1e300
        p = corners[first + count - 1]
        for k in range(count + 1):
            q = corners[first + k] if k < count else origin
            vx = vertices[q, 0] - vertices[p, 0]
            vy = vertices[q, 1] - vertices[p, 1]
            vz = vertices[q, 2] - vertices[p, 2]
            turn = nx * (uy * vz - uz * vy) + ny * (uz * vx - ux * vz) + nz * (ux * vy - uy * vx)
            if k & 1:
                even = min(even, turn)
            elif k:
                odd = min(odd, turn)
            p, ux, uy, uz = q, vx, vy, vz

        concave[face] = count > 4 and min(even, odd) <= 0
        pinched = count == 4 and corners[first + 1] == corners[first + 3]
        shift = 1 if pinched or (count == 4 and even > _SLIVER * odd) else 0
        # Every other corner is clipped, round and round: a fan's triangles would all be long.
        step = 1
        while 2 * step < count:
            for k in range(shift, count - step + shift, 2 * step):
                last = min(k + 2 * step, count + shift)
                middle = k + step
                triangles[row, 0] = corners[first + k]
                triangles[row, 1] = corners[first + (middle if middle < count else 0)]
                triangles[row, 2] = corners[first + (last if last < count else shift)]
                row += 1
            step *= 2
