"""What the order of a file's triangles says about its faces.

CAD programs write one face after another. Geometry alone cannot tell where two free-form faces
meet, but if another face was written between them, they are two. And triangles that were written
mixed together are one face, whatever primitives its pieces fit.
"""

import numpy as np

from rasterizer.curves.faces.evidence import ALIKE, CERTAIN, CUT, WALL
from rasterizer.curves.faces.free_form import FEWEST_ORGANIC
from rasterizer.curves.faces.surfaces import SIZE, Surfaces, free_regions
from rasterizer.curves.faces.tessellation import Tessellation
from rasterizer.jit.arrays import I32, I64, U8, I32Out, I32x2Out, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.mesh.graphs import unite

_NEAR = 100  # Triangles that are no farther apart in the file may be of one face,
_SHORT = 30  # if no more than this many of another cluster come between.
_FEWEST = 3  # Fewer triangles than this may be in a row by chance.
_EVEN = 1.25  # The ratio of areas within which two strips are alike.
_PLANE, _PLANES, _WHOLE = 6, 5, 0.8  # Of enough planes of so many triangles, a share comes whole.
LONE = 0.02  # More of a mesher's triangles than this are lone. In a model of quads, none is.


def written_together(
    mesh: Tessellation, surfaces: Surfaces, clusters: I32, marks: U8, *, has_polygons: bool
) -> I32 | None:
    """For each triangle, the first of a piece that was written in one go, if the file is by face.

    An edge that is CERTAIN or a WALL does not join a piece together, and a doubtful border is CUT
    just where something else was written between its pieces.
    """
    runs, starts = np.empty_like(clusters), np.empty(len(clusters) + 1, np.int32)
    tallies = np.zeros((len(surfaces.tallies), 2), np.int32)
    total, by_face = _find_runs(clusters, runs, starts, tallies)
    if not by_face and (has_polygons or not _planes_come_whole(mesh, surfaces)):
        return None
    pieces = np.arange(len(clusters), dtype=np.int32)
    _join(mesh, clusters, runs, starts, marks, np.zeros(total + 1, np.int32), pieces)
    _cut(mesh, pieces, surfaces.borders, runs, starts, marks)
    return pieces


def _planes_come_whole(mesh: Tessellation, surfaces: Surfaces) -> bool:
    """The sign that a free-form part is by face, as each of its clusters holds many faces.

    A modeller's n-gons come whole too, so the other triangles must be a mesher's.
    """
    regions, curved = surfaces.regions, len(surfaces.primitives.rows)
    planes = curved + np.flatnonzero(surfaces.tallies[curved:, SIZE] >= _PLANE)
    free = free_regions(surfaces).take(regions).nonzero()[0]
    if len(planes) < _PLANES or len(free) < FEWEST_ORGANIC:
        return False
    runs = np.bincount(regions[np.diff(regions, prepend=-1) != 0]).take(planes)
    return bool(np.mean(runs == 1) > _WHOLE and _count_lone(mesh, free) > LONE * len(free))


@helper
def is_lone(mesh: Tessellation, t: int) -> int:
    """1 if a triangle lies beside neither the one before it in the file nor the one after."""
    half, lone = mesh.first[t], 1
    while half >= 0:
        lone, half = lone & int(abs(mesh.owners[half ^ 1] - t) != 1), mesh.following[half]
    return lone


@kernel
def _count_lone(mesh: Tessellation, triangles: I64) -> int:
    count = 0
    for t in triangles:
        count += is_lone(mesh, t)
    return count


@kernel
def _find_runs(clusters: I32, runs: I32Out, starts: I32Out, tallies: I32x2Out) -> tuple[int, bool]:
    """Number the runs of each cluster's triangles, and count them. Also tell whether clusters
    mostly come in one or two, as they do not in a file that was sorted."""
    count = sizeable = whole = 0
    for t in range(len(clusters)):
        starts[count] = t
        count += t == 0 or clusters[t] != clusters[t - 1]
        runs[t] = count - 1
    starts[count] = len(clusters)
    for run in range(count):
        tallies[clusters[starts[run]], 0] += starts[run + 1] - starts[run]
        tallies[clusters[starts[run]], 1] += 1
    for cluster in range(len(tallies)):
        sizeable += tallies[cluster, 0] >= 8
        whole += (tallies[cluster, 0] >= 8) & (tallies[cluster, 1] <= 2)
    return count, bool(sizeable >= 3 and 2 * whole > sizeable)


@kernel
def _join(
    mesh: Tessellation,
    clusters: I32,
    runs: I32,
    starts: I32,
    marks: U8,
    blocks: I32Out,
    pieces: I32Out,
) -> None:
    """A short run of another cluster, with neighbours on either side of it, is amid their face, and
    in one block with them. At first `blocks` counts where such spans begin and end."""
    for edge in range(len(marks)):
        a, b = _triangles(mesh, edge)
        if (runs[a] != runs[b]) & (clusters[a] == clusters[b]) & (b - a <= _NEAR):
            short = starts[runs[b]] - starts[runs[a] + 1] <= _SHORT
            blocks[runs[a] + 1] += short
            blocks[runs[b] + 1] -= short
    spans = block = 0
    for run in range(len(blocks)):
        spans += blocks[run]
        block += spans == 0
        blocks[run] = block
    for edge in range(len(marks)):
        a, b = _triangles(mesh, edge)
        if (blocks[runs[a]] == blocks[runs[b]]) & (marks[edge] & (CERTAIN | WALL) == 0):
            unite(pieces, a, b)
    for t in range(len(pieces)):
        pieces[t] = pieces[pieces[t]]


@kernel
def _cut(
    mesh: Tessellation, pieces: I32, borders: I64, sizes: I32Out, lasts: I32Out, marks: U8Out
) -> None:
    for t in range(len(pieces)):
        sizes[t], lasts[pieces[t]] = 0, t
        sizes[pieces[t]] += 1
    for i in range(len(borders)):
        a, b = _triangles(mesh, borders[i])
        apart = (marks[borders[i]] & (CUT | ALIKE) == 0) & (pieces[b] > lasts[pieces[a]] + 1)
        # An outline that was extruded in one go ends beside its first strip, with one like it.
        even = max(mesh.areas[a], mesh.areas[b]) < _EVEN * min(mesh.areas[a], mesh.areas[b])
        apart &= not (even and a - pieces[a] == lasts[pieces[b]] - b < 2)
        for k in range(2):
            piece = pieces[b if k else a]
            apart &= sizes[piece] >= max(_FEWEST, 0.8 * (lasts[piece] - piece + 1))
        marks[borders[i]] |= CUT * apart


@helper
def _triangles(mesh: Tessellation, edge: int) -> tuple[int, int]:
    a, b = mesh.owners[2 * edge], mesh.owners[2 * edge + 1]
    return min(a, b), max(a, b)
