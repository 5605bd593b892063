"""Every edge against every triangle: the answer that the fast paths are tested against."""

from rasterizer.jit.arrays import U8Out
from rasterizer.jit.decorators import kernel
from rasterizer.visibility.occlusion import edge_of, exact_stretch, occluder_of
from rasterizer.visibility.records import PART_SEEN, Cuts, Geometry, add_cut, collected, flag


def reference_cuts(geometry: Geometry, flags: U8Out) -> Cuts:
    return collected(lambda cuts: _hide_all_pairs(geometry, cuts), flags, 8 * len(geometry.edges))


@kernel
def _hide_all_pairs(geometry: Geometry, cuts: Cuts) -> int:
    points, triangles, edges, _, tolerance = geometry
    count = 0
    for triangle in range(len(triangles)):
        occluder = occluder_of(points, triangles, triangle, tolerance.errors)
        for number in range(len(edges)):
            edge = edge_of(points, edges, number, tolerance)
            start, stop = exact_stretch(occluder, edge, tolerance)
            if start < stop:
                flag(cuts.flags, number, PART_SEEN)  # So that its stretches alone decide.
                count = add_cut(cuts, count, number, start, stop)
    return count
