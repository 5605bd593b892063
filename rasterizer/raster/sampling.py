"""What lies at the centre of each pixel: its depth, its object and its face."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import threads as threading
from rasterizer.camera.distortion import Distortion
from rasterizer.camera.projection import DepthFormula, Projection
from rasterizer.drawing.solids import Ties
from rasterizer.jit.arrays import I32, F32Out, F64x2, I32Out, I32x2, U8Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.recycling import Recycler
from rasterizer.jit.simd import pack
from rasterizer.limits import Size
from rasterizer.projection.bending import moved
from rasterizer.projection.facets import Facets, barycentric, corners, mix
from rasterizer.raster.scanning import STRIPS, Cells, scan_band
from rasterizer.raster.sheets import CENTRES, LANES, Sheet, sheet_of

_BAND = STRIPS * LANES
_masks, _depths, _objects, _faces = map(Recycler, (np.uint8, np.float32, np.int32, np.int32))


class _Planes(NamedTuple):
    mask: U8Out
    depth: F32Out
    object: I32Out
    face: I32Out


def sampled(
    facets: Facets,
    objects: I32,
    faces: I32,
    projection: Projection,
    ties: Ties,
    size: Size,
    threads: int,
) -> tuple[NDArray[np.bool_], NDArray[np.float32], NDArray[np.int32], NDArray[np.int32]]:
    """The mask, depth, object and face of each pixel, given each of the scene's triangles'."""
    (width, height), window = size, projection.picture_window
    labels, lens, own_faces = facets.sources, projection.distortion, faces
    if lens is not None:  # At first `face` gets the numbers of the triangles.
        objects, own_faces, labels = facets.own(objects), facets.own(faces), None
        faces = np.arange(len(objects), dtype=np.int32)
    labels = np.empty(0, np.int32) if labels is None else labels
    sheet = sheet_of(*facets[:2], labels, -1, ties, CENTRES, window, threads)
    planes = _Planes(*(kind.take(width * height) for kind in (_masks, _depths, _objects, _faces)))
    formula = projection.depth_formula
    known = objects, faces, formula, window[1], window[3], planes
    # Threads take turns of a few bands, so that they finish together and Ctrl-C is heard.
    step = _BAND * (4 if len(facets.triangles) < 100_000 else 1)
    turns = iter(range(0, height, step))

    def sample(_: int) -> None:
        cells = Cells.of(width)
        for first in turns:
            rows = first, min(first + step, height)
            _sample_rows(sheet, cells, *known, *rows)
            if lens is not None:
                bent = facets.points, facets.unbent, facets.triangles, facets.wholes, own_faces
                _refine_depths(lens, *bent, formula, planes, width, *rows)

    threading.spread(sample, range(min(threads, -(-height // step))), threads)
    mask, depth, object, face = (plane.reshape(height, width) for plane in planes)
    return mask.view(np.bool_), depth, object, face  # type: ignore[return-value]


@helper
def _blank(planes: _Planes, start: int, stop: int) -> None:
    mask, depth = planes.mask[start:stop], planes.depth[start:stop]
    object, face = planes.object[start:stop], planes.face[start:stop]
    for at in range(len(mask)):
        mask[at] = 0
    for at in range(len(mask)):
        depth[at] = np.inf
    for at in range(len(mask)):
        object[at] = -1
    for at in range(len(mask)):
        face[at] = -1


@kernel
def _sample_rows(
    sheet: Sheet,
    cells: Cells,
    objects: I32,
    faces: I32,
    formula: DepthFormula,
    top: int,
    bottom: int,
    planes: _Planes,
    first: int,
    last: int,
) -> None:
    """Write rows `first` up to `last`. Those outside `top` and `bottom` are empty."""
    for band in range(first, last, _BAND):
        scan_band(sheet, cells, band // LANES, band // LANES + STRIPS - 1)
        for row in range(band, min(band + _BAND, last)):
            strip, start = (row - band) // LANES, row * cells.width
            _blank(planes, start, start + cells.width)
            stop = int(cells.extents[2 * strip + 1]) if top <= row < bottom else 0
            base = strip * cells.width * LANES + row % LANES
            on_row = formula.per_y * (row + 0.5) + formula.per_x * 0.5 + formula.constant
            for column in range(cells.extents[2 * strip], stop):
                sample, at = np.uint64(base + column * LANES), np.uint64(start + column)
                if cells.labels[sample] >= 0:
                    source, z = np.uint32(cells.labels[sample]), cells.depths[sample]
                    above = on_row + formula.per_x * column + formula.per_z * z
                    planes.depth[at] = above / (formula.below + formula.below_per_z * z)
                    planes.mask[at] = 1
                    planes.object[at], planes.face[at] = objects[source], faces[source]


@kernel
def _refine_depths(
    lens: Distortion,
    points: F64x2,
    unbent: F64x2,
    triangles: I32x2,
    wholes: I32x2,
    faces: I32,
    formula: DepthFormula,
    planes: _Planes,
    width: int,
    first: int,
    last: int,
) -> None:
    """Take each depth on its pixel's true ray, which a flat piece of a bent face only comes near.

    One step of Newton's method finds that ray. Triangles' numbers become their faces'.
    """
    for row in range(first, last):
        for at in range(row * width, (row + 1) * width):
            number = int(planes.face[at])
            if number < 0:
                continue
            x, y = at - row * width + 0.5, row + 0.5
            (a, b, c), (p, q, r) = (
                corners(points, triangles, number),
                corners(unbent, triangles, number),
            )
            guess = mix(p, q, r, barycentric(a, b, c, x, y))
            here = moved(lens, guess)
            across = moved(lens, guess + pack(1e-3, 0.0, 0.0, 0.0))
            down = moved(lens, guess + pack(0.0, 1e-3, 0.0, 0.0))
            step = barycentric(here, across, down, x, y) * 1e-3
            p, q, r = corners(unbent, wholes, number)
            z = mix(p, q, r, barycentric(p, q, r, guess[0] + step[1], guess[1] + step[2]))[2]
            if abs(step[1]) + abs(step[2]) < 1 and abs(z - guess[2]) < 0.5 * guess[2]:
                above = formula.per_z * z + formula.constant  # A pinhole's has no x or y in it.
                planes.depth[at] = above / (formula.below + formula.below_per_z * z)
            planes.face[at] = faces[number]
