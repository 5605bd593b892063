"""Hidden-line removal from end to end: find the hidden stretches, and split the edges by them."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from rasterizer import threads as threading
from rasterizer.camera.projection import Projection
from rasterizer.jit.arrays import I32, frozen
from rasterizer.mesh.triangulation import triangles_of
from rasterizer.projection.screen import Runs, Screen
from rasterizer.scene.scene import Scene
from rasterizer.visibility.back_faces import without_back_faces
from rasterizer.visibility.records import Geometry, Region
from rasterizer.visibility.sorting import sorted_shares
from rasterizer.visibility.splitting import Output, Spans, split_edges
from rasterizer.visibility.strategy import find_cuts
from rasterizer.visibility.tolerances import tolerance_for, with_owners


def split_by_faces(
    scene: Scene,
    projection: Projection,
    screen: Screen,
    runs: Runs,
    loose: NDArray[np.bool_] | None,
    threads: int,
    objects: I32 | None = None,
) -> tuple[Runs, Runs]:
    """The visible and the hidden parts of runs of segments. Cuts add points to the screen.

    `loose` marks the sources that may not lie on a triangle. `objects` gives each source's row in
    the packing, so that a segment with no vertex at either end has its own object's tolerances.
    """
    pairs, starts, sources = runs
    triangles = screen.clipped_triangles(scene.packing.gathered(triangles_of))
    if not len(triangles) or not len(pairs):
        return runs, runs.emptied()
    loose = np.zeros(0, bool) if loose is None else loose if sources is None else loose[sources]
    arrays = screen.points, triangles, pairs, np.ascontiguousarray(loose).view(np.uint8)
    tolerance = tolerance_for(scene, projection)
    if objects is not None and len(tolerance.errors) > 1:
        ends = np.minimum(pairs[:, 0], pairs[:, 1])
        if len(made := np.flatnonzero(ends >= scene.packing.point_count)):
            owners = objects[made if sources is None else sources[made]]
            tolerance = with_owners(tolerance, scene, ends[made], owners)
    geometry = Geometry._make([*(frozen(array.view()) for array in arrays), tolerance])
    numbers = np.arange(max(len(triangles), len(pairs)), dtype=np.int32)
    everything = Region(screen.box, numbers[: len(triangles)], numbers[: len(pairs)])
    flags = np.zeros(4 * len(pairs), np.uint8)
    culled = partial(without_back_faces, scene.packing, screen, geometry)
    found = find_cuts(geometry, everything, flags, threads, culled)
    shares, after = sorted_shares(geometry, found, flags, screen.used, threads)
    del found  # In a crowd it is large, and the output is about to be.
    screen.make_room(after.used)
    seen, unseen = (Spans.empty(room, len(starts) - 1) for room in (after.shown, after.hidden))
    output = Output(seen, unseen, screen.points)
    used = threading.spread(lambda s: split_edges(geometry, starts, *s, output), shares, threads)
    screen.used = used[-1]
    return runs.refined(*seen), runs.refined(*unseen)
