"""Finding hidden stretches tile by tile, with a finer grid inside any tile that is crowded."""

import math

import numpy as np

from rasterizer import threads as threading
from rasterizer.jit.arrays import I32, F64x2, frozen
from rasterizer.visibility import binning, blocks, occluders, tiles
from rasterizer.visibility.binning import Grid
from rasterizer.visibility.bundling import bundled_stretches
from rasterizer.visibility.occlusion import PLANES
from rasterizer.visibility.problem import Box, Problem, listed

_PER_TILE = 56
_CROWDED = 1024
_MOST_DEPTH = 6
_COPIES = 2  # How many tiles a triangle or edge may lie in, on average.
_SHARED = 4_000  # Below this many triangles and edges, another thread costs more than it saves.


def hidden_stretches(
    problem: Problem, box: Box, faces: I32, edges: I32, threads: int, depth: int = 0
) -> list[F64x2]:
    """Test the chosen edges against the chosen triangles within a box; see `hide_in_tiles`."""
    threads = threads if len(faces) + len(edges) > _SHARED else 1
    grid, bins = _binned(problem, box, faces, edges, threads)
    sizes, edge_counts = (starts[1:-1] - starts[:-2] for starts, _ in bins)
    todo = np.flatnonzero(edge_counts).astype(np.int32)
    crowded: list[int] = []
    if len(faces) > _CROWDED and depth < _MOST_DEPTH:
        # Where all tiles are full, it is the triangles that are large, and no finer grid helps.
        full = sizes[todo] > max(_CROWDED, 4 * len(bins[0].members) // len(sizes))
        crowded, todo = todo[full].tolist(), todo[~full]
    most = int(sizes[todo].max(initial=0))
    unfinished = np.zeros(len(sizes), np.int32)

    def contents(tile: int) -> tuple[Box, I32, I32]:
        left = grid.left + tile % grid.columns * grid.tile_width
        top = grid.top + tile // grid.columns * grid.tile_height
        faces, edges = (members[starts[tile] : starts[tile + 1]] for starts, members in bins)
        return (left, top, left + grid.tile_width, top + grid.tile_height), faces, edges

    def work(task: int | I32) -> list[F64x2]:
        if isinstance(task, int):
            return hidden_stretches(problem, *contents(task), threads, depth + 1)
        job = problem.all_on_faces, grid, task, *bins
        known = *problem.geometry, *job, *_scratch(most), problem.marks, unfinished
        guess = len(bins[1].members) * len(task) // len(todo)
        return [listed(lambda cuts: tiles.hide_in_tiles(*known, cuts), guess)]

    def finish(tile: int) -> list[F64x2]:
        box, faces, edges = contents(tile)
        return bundled_stretches(problem, box, faces, edges[-unfinished[tile] :], threads)

    # Tiles differ much in cost, so each thread takes several shares.
    parts = 1 if threads == 1 else threads * min(3 + len(todo) // 128, 32)
    shares = threading.shares(len(todo), parts)
    tasks: list[int | I32] = [
        *crowded,
        *(todo[start:stop] for start, stop in shares if stop > start),
    ]
    found = threading.spread(work, tasks, threads)
    found += threading.spread(finish, np.flatnonzero(unfinished).tolist(), threads)
    return [cuts for part in found for cuts in part]


def _scratch(triangles: int) -> tuple[occluders.Lineup, blocks.Block]:
    room = (triangles // blocks.ROUND + 1) * blocks.ROUND
    return occluders.Lineup(
        np.empty(PLANES * room),
        np.empty(5 * room, np.int16),
        np.empty(2 * room),
        np.empty(occluders.LEVELS + 1, np.int32),
        np.empty(4 * room, np.uint64),
    ), blocks.Block(
        np.empty((blocks.BLOCK, blocks.ROW)),
        np.empty(8 * blocks.BLOCK, np.int16),
        np.empty((blocks.BLOCK, 2), np.int32),
        np.empty((blocks.HITS, 2), np.int32),
        np.empty((blocks.HITS, 2)),
    )


def _binned(
    problem: Problem, box: Box, faces: I32, edges: I32, threads: int
) -> tuple[Grid, tuple[tiles.Bins, tiles.Bins]]:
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
        if total <= _COPIES * (len(faces) + len(edges)):
            face_bins, edge_bins = threading.spread(distribute, (0, 1), threads)
            return grid, (face_bins, edge_bins)
        shrink = max(1.5, math.sqrt(total / (_COPIES * (len(faces) + len(edges)))))
        if 2 * across > down:
            columns = max(int(columns / shrink), 1)
        if 2 * down > across:
            rows = max(int(rows / shrink), 1)
        if columns * rows < 12 and len(faces) > _CROWDED:  # So few tiles are not worth the copies.
            columns = rows = 1
