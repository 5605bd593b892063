"""Which kernels a job will come to, told from those that it has called.

Workers compile them ahead. A kernel that is left out is compiled when it is called, and one that
is named in vain costs a worker a moment, so this need only know the slow and the usual ones.
"""

from collections.abc import Iterator, Mapping

# The first kernel that looks for lines, and the length of its first argument from which tiles are
# pruned (see `visibility.tiling`): the sides of a wireframe, or the vertices of feature lines.
_WIREFRAME, _FEATURES = "mesh.welding:sort_sides", "curves.dihedrals:face_planes"
_PRUNED = {_WIREFRAME: 8_000, _FEATURES: 30_000}
_TILES, _PRUNING = "visibility.tiles", "visibility.pruning"

# What follows once a kernel has been called: single kernels, or all those of a module or package.
_AFTER = {
    _FEATURES: "curves.dihedrals:measure_dihedrals curves.silhouette_edges curves.fins "
    "drawing.coincident drawing.rails drawing.collinear drawing.bridges",
    "curves.walls:_square_on": "curves.walls",
    "mesh.bvh:_divide": "mesh.bvh curves.intersections.traversal:find_meetings",
    "curves.faces.primitives:_find": "curves.faces drawing.linking",
    "curves.smooth.edges:_index": "curves.smooth",
}


def forecast(called: Mapping[str, int], vector: bool) -> Iterator[str]:
    """`called` has the length of each kernel's first argument, in the order of their first calls.
    `vector` is whether the picture is known to be written as lines, and not as pixels."""
    yield from ("projection.transforming", "visibility.splitting")
    if vector:
        yield from ("drawing.cutting", "drawing.linking", "drawing.plotting", "writers.path_data")
    else:
        yield from ("raster.runs", "writers.png_filters")
    if first := next((name for name in called if name in _PRUNED), None):
        if called[first] < _PRUNED[first]:
            yield _TILES
        else:
            yield from (_PRUNING, "visibility.binning", "raster.bands")
            if first == _WIREFRAME:
                yield "visibility.sorting"
                if f"{_TILES}:hide_in_tiles" in called:  # Pruning left tiles over, as in a crowd.
                    yield from ("visibility.sampling", "visibility.windows")
    for name in called:
        yield from _AFTER.get(name, "").split()
