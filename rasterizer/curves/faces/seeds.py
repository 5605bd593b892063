"""Choosing the triangles and vertices to which a surface is fitted."""

from rasterizer.curves.faces.least_squares import ROOM
from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import F64Out, F64x2, I32Out, I32x2
from rasterizer.jit.decorators import helper, routine

# Seeds are first patches of like triangles. What those leave is mostly too narrow for a patch, so
# the second seeds run across the longest edges, from strip to strip of a cylinder or a cone.
PATCH, STRIPS = 0, 1
_PATCH_SIZE, _STRIPS_SIZE = 20, 9
_FEWEST_STRIPS = 8  # In triangles. Four strips will do, if the face seems to end after them:
_UNLIKE = 1.3  # the next triangle costs this many times as much as the last.
_SAMPLE = 32  # The triangles of a region to which its surface is fitted.


@routine
def gather_seed(
    mesh: Tessellation, labels: I32Out, way: int, queue: I32Out, marks: I32Out, costs: F64Out
) -> int:
    """Gather free triangles round the first in the queue, cheapest first; mark and count them.

    A triangle costs more the more its area differs from the first's. The two long edges of a strip
    are equally long, so by length alone rounding would choose between the next strip and a narrow
    plane beside the fillet, which spoils the fit.
    """
    area, mark = mesh.areas[queue[0]], marks[queue[0]]
    size, stop, last, costs[0] = 0, 1, 0.0, 0.0
    while size < stop and size < (_PATCH_SIZE if way == PATCH else _STRIPS_SIZE):
        best, cost = size, costs[size]
        for i in range(size + 1, stop):
            best, cost = i if costs[i] < cost else best, min(costs[i], cost)
        if way == STRIPS and size >= _FEWEST_STRIPS and cost > _UNLIKE * last:
            break
        t, last = queue[best], cost
        queue[best], costs[best] = queue[size], costs[size]
        queue[size], half = t, mesh.first[t]
        size += 1
        while half >= 0 and stop < ROOM:
            other = mesh.owners[half ^ 1]
            own = mesh.areas[other]
            ratio = max(own, area) / min(own, area)
            costs[stop] = cost + ratio * ratio if way == PATCH else ratio / mesh.lengths[half >> 1]
            free = (labels[other] < 0) & (marks[other] != mark) & (own > 0) & (own < 20 * area)
            # Always writing, and only sometimes keeping, spares branches that cannot be predicted.
            marks[other], queue[stop] = mark if free else marks[other], other
            stop += free
            half = mesh.following[half]
    return size


@routine
def sample_vertices(
    points: F64x2,
    triangles: I32x2,
    queue: I32Out,
    size: int,
    seen: I32Out,
    mark: int,
    sample: F64Out,
) -> int:
    """List the vertices of triangles from all along the queue, for `refine`, and count them."""
    count, few = 0, size if size < _SAMPLE else _SAMPLE
    for i in range(few):
        t = queue[size - 1 - (i if size < _SAMPLE else i * size // _SAMPLE)]
        for k in range(3):
            vertex = triangles[t, k]
            for axis in range(3):
                sample[ROOM * axis + count] = points[vertex, axis]
            count, seen[vertex] = count + (seen[vertex] != mark), mark
    for at in range(count, 3 * ROOM, ROOM):
        sample[at] = sample[at + 1] = sample[at + 2] = sample[at - 1]
    return count


@helper
def height_of(mesh: Tessellation, t: int) -> float:
    """A triangle's height over its longest shallow edge."""
    half, longest = mesh.first[t], 0.0
    while half >= 0:
        longest = mesh.lengths[half >> 1] if mesh.lengths[half >> 1] > longest else longest
        half = mesh.following[half]
    return float(2 * mesh.areas[t] / longest)
