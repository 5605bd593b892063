"""Hidden-line removal from end to end: find the hidden stretches, and split the edges by them."""

import numpy as np
from numpy.typing import NDArray

from rasterizer.camera.projection import Projection
from rasterizer.jit.arrays import I32, U8Out, frozen
from rasterizer.mesh.triangulation import triangles_of
from rasterizer.projection.screen import Runs, Screen
from rasterizer.scene.scene import Scene
from rasterizer.visibility.bundles import bundled_cuts
from rasterizer.visibility.records import Cuts, Geometry, Region
from rasterizer.visibility.splitting import Spans, sorted_cuts, split_edges
from rasterizer.visibility.tiling import tiled_cuts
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
    cuts = sorted_cuts(find_cuts(geometry, everything, flags, threads), flags, threads)
    screen.make_room(screen.used + 2 * len(cuts.edges))
    seen, unseen = (Spans.empty(len(pairs) + len(cuts.edges), starts) for _ in range(2))
    screen.used = split_edges(geometry, starts, cuts, screen.points, screen.used, seen, unseen)
    return runs.refined(*seen), runs.refined(*unseen)


def find_cuts(geometry: Geometry, region: Region, flags: U8Out, threads: int) -> list[Cuts]:
    """The same hidden stretches as `reference_cuts` finds, without testing every pair."""
    found, costly = tiled_cuts(geometry, region, flags, threads)
    return found + bundled_cuts(geometry, costly, flags, threads) if costly else found
