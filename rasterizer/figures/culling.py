"""Taking whole faces from a mesh: those that a plane does not meet, or any that are chosen."""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, I32, I64, I32Out, I64Out
from rasterizer.jit.decorators import kernel
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.numbering import Elements
from rasterizer.mesh.pieces import Each, Piece, piece_of
from rasterizer.mesh.topology import ranges, starts_of


class Faces(NamedTuple):
    """Polygons as in a Mesh, and the face of the whole that each is from. Those rise."""

    corners: I32
    starts: I32
    sources: I64


def sorted_faces(mesh: Mesh, heights: F64) -> tuple[Faces, I64]:
    """The faces that lie wholly below height 0, and the numbers of those that need cutting."""
    corners, starts = np.empty_like(mesh.corners), np.zeros_like(mesh.face_starts)
    sources, crossed = np.empty(mesh.face_count, np.int64), np.empty(mesh.face_count, np.int64)
    kept, met = _sort(mesh.corners, mesh.face_starts, heights, corners, starts, sources, crossed)
    return Faces(corners[: starts[kept]], starts[: kept + 1], sources[:kept]), crossed[:met]


def subset(mesh: Mesh, chosen: Each) -> Piece:
    """The piece of some whole elements, which rise."""
    starts = mesh.face_starts[chosen.faces]
    sizes = mesh.face_starts[chosen.faces + 1] - starts
    loose = mesh.lines[chosen.lines], mesh.points[chosen.points]
    elements = Elements(mesh.corners[ranges(starts, sizes)], starts_of(sizes), *loose)
    return piece_of(mesh, elements, chosen, solids=mesh.solids if isinstance(mesh, Piece) else None)


def merged(many: Faces, few: Faces) -> Faces:
    """Both, in the order of their sources."""
    places, sizes = many.sources.searchsorted(few.sources), np.diff(few.starts)
    return Faces(
        np.insert(many.corners, many.starts[places].repeat(sizes), few.corners),
        starts_of(np.insert(np.diff(many.starts), places, sizes)),
        np.insert(many.sources, places, few.sources),
    )


@kernel
def _sort(
    corners: I32,
    starts: I32,
    heights: F64,
    kept_corners: I32Out,
    kept_starts: I32Out,
    sources: I64Out,
    crossed: I64Out,
) -> tuple[int, int]:
    """A face that lies in the plane or repeats a corner needs looking at too."""
    kept = met = used = 0
    for face in range(len(starts) - 1):
        first, size = starts[face], starts[face + 1] - starts[face]
        below = above = repeats = 0
        before = corners[first + size - 1]
        for k in range(size):
            corner = kept_corners[used + k] = corners[first + k]
            below, above = below + int(heights[corner] < 0), above + int(heights[corner] > 0)
            repeats, before = repeats + int(corner == before), corner
        if below == size and not repeats:
            used += size
            sources[kept], kept_starts[kept + 1] = face, used
            kept += 1
        elif below or not above:
            crossed[met] = face
            met += 1
    return kept, met
