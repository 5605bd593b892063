"""Finding hidden stretches tile by tile, with a finer grid inside any tile that is crowded."""

import math
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer.kernels import binning, tiles
from rasterizer.kernels.arrays import I32, F64x2, I32x2, U8Out, frozen
from rasterizer.kernels.binning import Grid
from rasterizer.kernels.occlusion import PLANES, Tolerance

Box = tuple[float, float, float, float]  # left, top, right, bottom

_PER_TILE = 96
_CROWDED = 1024
_MOST_COPIES = 4  # How many tiles a triangle or edge may lie in, on average.
_MOST_DEPTH = 6
_SHARED = 4_000  # Below this many triangles and edges, another thread costs more than it saves.


class Problem(NamedTuple):
    points: F64x2
    triangles: I32x2
    pairs: I32x2
    tolerance: Tolerance


def hidden_stretches(
    problem: Problem, box: Box, faces: I32, edges: I32, marks: U8Out, threads: int, depth: int = 0
) -> list[F64x2]:
    """Test the chosen edges against the chosen triangles within a box; see `hide_in_tiles`."""
    threads = threads if len(faces) + len(edges) > _SHARED else 1
    grid, face_bins, edge_bins = _binned(problem, box, faces, edges, threads)
    sizes = face_bins.starts[1:-1] - face_bins.starts[:-2]
    todo = np.flatnonzero(edge_bins.starts[1:-1] - edge_bins.starts[:-2]).astype(np.int32)
    crowded: list[int] = []
    if len(faces) > _CROWDED and len(sizes) > 1 and depth < _MOST_DEPTH:
        full = sizes[todo] > _CROWDED
        crowded, todo = todo[full].tolist(), todo[~full]
    room = (int(sizes[todo].max(initial=0)) // tiles.CHUNK + 1) * tiles.CHUNK

    def work(task: int | I32) -> list[F64x2]:
        if isinstance(task, int):
            left = grid.left + task % grid.columns * grid.tile_width
            top = grid.top + task // grid.columns * grid.tile_height
            inner = left, top, left + grid.tile_width, top + grid.tile_height
            own = (b.members[b.starts[task] : b.starts[task + 1]] for b in (face_bins, edge_bins))
            return hidden_stretches(problem, inner, next(own), next(own), marks, threads, depth + 1)
        scratch = tiles.Scratch(
            np.empty(PLANES * room),
            np.empty(5 * room, np.int16),
            np.empty(2 * room),
            np.empty(tiles.LEVELS + 1, np.int32),
        )
        count = len(edge_bins.members) * len(task) // len(todo) + 256
        while True:
            cuts = np.empty((count, 3))
            known = *problem, grid, task, face_bins, edge_bins
            if (count := tiles.hide_in_tiles(*known, scratch, marks, cuts)) <= len(cuts):
                return [cuts[:count]]

    shares = threading.shares(len(todo), 1 if threads == 1 else 4 * threads)
    tasks = [*crowded, *(todo[start:stop] for start, stop in shares if stop > start)]
    return [cuts for found in threading.spread(work, tasks, threads) for cuts in found]


def _binned(
    problem: Problem, box: Box, faces: I32, edges: I32, threads: int
) -> tuple[Grid, tiles.Bins, tiles.Bins]:
    """The finest grid that is worth having, with the triangles and the edges in its tiles."""
    left, top, right, bottom = box
    width, height, wanted = right - left, bottom - top, len(faces) // _PER_TILE + 1
    columns = min(max(round(math.sqrt(wanted * width / height)), 1), wanted, 4096)
    rows = min(wanted // columns, 4096)
    kinds = (problem.triangles, faces), (problem.pairs, edges)
    boxes = [np.empty(4 * len(chosen), np.int16) for _, chosen in kinds]

    def locate(kind: int) -> tuple[int, int, int]:
        margin = 0.0 if kind else 2 * problem.tolerance.most
        return binning.locate(problem.points, *kinds[kind], margin, grid, boxes[kind])

    def distribute(kind: int) -> tiles.Bins:
        starts, members = np.zeros(columns * rows + 2, np.int32), np.empty(sums[kind][2], np.int32)
        binning.distribute(kinds[kind][1], boxes[kind], columns, starts, members)
        return tiles.Bins(frozen(starts), frozen(members))

    while True:
        grid = Grid(left, top, width / columns, height / rows, columns, rows)
        sums = threading.spread(locate, (0, 1), threads)
        across, down, total = (
            of_faces + of_edges for of_faces, of_edges in zip(*sums, strict=True)
        )
        if total <= _MOST_COPIES * (len(faces) + len(edges)):
            face_bins, edge_bins = threading.spread(distribute, (0, 1), threads)
            return grid, face_bins, edge_bins
        shrink = max(1.5, math.sqrt(total / (_MOST_COPIES * (len(faces) + len(edges)))))
        if 2 * across > down:
            columns = max(int(columns / shrink), 1)
        if 2 * down > across:
            rows = max(int(rows / shrink), 1)
