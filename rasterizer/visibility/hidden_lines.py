"""Hidden-line removal from end to end: find the hidden stretches, and split the edges by them."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import threads as threading
from rasterizer.camera.projection import Projection
from rasterizer.jit.arrays import I32, I32x2, U8Out, frozen
from rasterizer.jit.recycling import Recycler
from rasterizer.mesh.triangulation import triangles_of
from rasterizer.projection.screen import Runs, Screen
from rasterizer.scene.scene import Scene
from rasterizer.visibility.records import Batches, Fronts, Geometry, Region
from rasterizer.visibility.sorting import sorted_shares
from rasterizer.visibility.splitting import Output, Share, Spans, split_edges
from rasterizer.visibility.strategy import find_cuts
from rasterizer.visibility.tolerances import tolerance_for, with_owners

_KEPT = 1 << 22  # The longest count that is worth its memory between frames.
_CLEARED = 1 << 20  # The bytes that a thread clears at a time.
_flags, _spans = Recycler(np.uint8), Recycler(np.int32)


class Split(NamedTuple):
    seen: Runs
    unseen: Runs
    sampled: bool = False
    streams: Sequence[list[Batches]] = ()


def split_by_faces(
    scene: Scene,
    projection: Projection,
    screen: Screen,
    runs: Runs,
    loose: NDArray[np.bool_] | None,
    threads: int,
    objects: I32 | None = None,
    *,
    for_ink: bool = False,
    occluders: I32x2 | None = None,
    gives_up: Callable[[I32x2], bool] = lambda _: False,
) -> Split:
    """The visible and the hidden parts of runs of segments. Cuts add points to the screen.

    `loose` marks the sources that may not lie on a triangle. `objects` gives each source's row in
    the packing, so that a segment with no vertex at either end has its own object's tolerances.

    `for_ink` says that only the ink of the visible parts is wanted. A crowd's windows then count
    as hidden, and are given as `streams`, run by run.

    `occluders` are clipped triangles to use in place of the scene's. `gives_up` is shown the
    triangles before a crowd is sampled. If it says so, no parts are found at all.
    """
    pairs, starts, sources = runs
    if (triangles := occluders) is None:
        triangles = screen.clipped_triangles(scene.packing.gathered(triangles_of))
    if not len(triangles) or not len(pairs):
        return Split(runs, runs.emptied())
    if occluders is not None:  # The triangle that an edge lies on may be missing.
        loose = np.ones(len(pairs), bool)
    elif loose is None:
        loose = np.zeros(0, bool)
    elif sources is not None:
        loose = loose[sources]
    marks = np.ascontiguousarray(loose).view(np.uint8)
    tolerance = tolerance_for(scene, projection)
    if objects is not None and len(tolerance.errors) > 1:
        ends = np.minimum(pairs[:, 0], pairs[:, 1])
        if len(made := np.flatnonzero(ends >= scene.packing.point_count)):
            owners = objects[made if sources is None else sources[made]]
            tolerance = with_owners(tolerance, scene, ends[made], owners)
    geometry = Geometry(screen.points, triangles, pairs, marks, tolerance)
    count = max(len(triangles), len(pairs))
    numbers = _counting(count) if count <= _KEPT else np.arange(count, dtype=np.int32)
    everything = Region(screen.box, numbers[: len(triangles)], numbers[: len(pairs)])
    flags = _zeros(4 * len(pairs), threads)

    @cache
    def culled() -> Fronts | None:
        from rasterizer.visibility.back_faces import without_back_faces  # Only crowds need it.

        return without_back_faces(scene.packing, screen, geometry) if occluders is None else None

    found = find_cuts(geometry, everything, flags, threads, culled, partial(gives_up, triangles))
    if found is None:
        return Split(runs.emptied(), runs.emptied())
    shares, after = sorted_shares(geometry, found, flags, screen.used, threads, windows=not for_ink)
    sampled, streams = any(len(cuts.windows) for cuts in found), []
    if for_ink and sampled:
        from rasterizer.visibility.windows import windows_in

        streams = [windows_in(geometry, found, run) for run in pairwise(starts.tolist())]
    del found  # In a crowd it is large, and the output is about to be.
    output = _output_for(screen, after, len(starts) - 1)
    used = threading.spread(lambda s: split_edges(geometry, starts, *s, output), shares, threads)
    screen.used = used[-1]
    return Split(runs.refined(*output.seen), runs.refined(*output.unseen), sampled, streams)


def _zeros(count: int, threads: int) -> U8Out:
    if count < 2 * _CLEARED:
        return np.zeros(count, np.uint8)
    zeros = _flags.take(count)
    threading.spread(
        lambda at: zeros[at : at + _CLEARED].fill(0), range(0, count, _CLEARED), threads
    )
    return zeros


@lru_cache(maxsize=1)
def _counting(count: int) -> I32:
    return frozen(np.arange(count, dtype=np.int32))


def _output_for(screen: Screen, after: Share, runs: int) -> Output:
    """A crowd's spans are so many that new memory for them would cost a quarter of its time."""
    screen.make_room(after.used)
    memory, middle = _spans.take_at_least(3 * (after.shown + after.hidden)), 3 * after.shown
    seen, unseen = (
        Spans.within(memory, after.shown, runs),
        Spans.within(memory[middle:], after.hidden, runs),
    )
    return Output(seen, unseen, screen.points)
