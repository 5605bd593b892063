"""Setting aside a tile's vast triangles that hide nothing in it, such as the ground under a model.

Their far corners would leave float32 too coarse for the tile's other triangles.
"""

import numpy as np

from rasterizer.jit.arrays import I32, I32Out
from rasterizer.jit.decorators import routine
from rasterizer.jit.simd import Simd, bits, pack, vabs, vmax, vmin
from rasterizer.visibility.occlusion import corners_of, functions_at, occluder_of
from rasterizer.visibility.records import Geometry
from rasterizer.visibility.tolerances import BIN_MARGIN

VAST = 24.0  # In half tiles.
_MOST = 24  # A tile with more such triangles is among long slivers, which will not all go.


@routine
def set_aside(geometry: Geometry, members: I32Out, chosen: I32, box: Simd) -> int:
    """Move to the end those that miss a tile's mirrored box, or lie behind all its edges there.
    Returns how many are left, which is at least one."""
    points, triangles, edges, _, tolerance = geometry
    farthest, margin = np.inf, BIN_MARGIN * tolerance.max_e
    for edge in chosen:
        a, b, _ = corners_of(points, edges, edge)
        farthest = min(farthest, min(a[2], b[2]))
    across, down = -(box[0] + box[2]) / 2, -(box[1] + box[3]) / 2
    middle = pack(box[0] + across, box[1] + down, farthest, 0.0)
    count, tried = len(members), 0
    for place in range(len(members) - 1, -1, -1):
        member = members[place]
        p, q, r = corners_of(points, triangles, member)
        size = vmax(vmax(p, q), r) - vmin(vmin(p, q), r)
        if max(size[0], size[1]) > VAST / 2 * max(across, down):
            tried += 1
            if tried > _MOST or count == 1:
                break
            own = occluder_of(points, triangles, member, tolerance.errors)
            spread = vabs(own.per_x) * (across + margin) + vabs(own.per_y) * (down + margin)
            if bits(functions_at(own, middle) + spread < 0.0):
                count -= 1
                members[place], members[count] = members[count], member
    return count
