"""Finding the few vertices that lie so far from the rest that they spoil the framing."""

from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.topology import bounds_of

_SAMPLE = 1024
_FEWEST = 20
_SHARE = 0.02  # Of the vertices, at each end of each axis, that the core leaves out.
_REACH = 3  # How many of the core's sizes from it a vertex may be, and still belong.
_DWARFED = 20  # The whole must be this many times as large as the core.


class Strays(NamedTuple):
    total: int
    farthest: tuple[float, ...]
    rest: F64x2  # The bounds of the other vertices.


def strays_of(mesh: Mesh) -> Strays | None:
    """A sample settles it for an ordinary mesh, so the cost does not grow with the mesh."""
    vertices = mesh.vertices
    if len(vertices) < _FEWEST:
        return None
    sample = np.sort(vertices[:: len(vertices) // _SAMPLE + 1], axis=0)
    spared = max(int(len(sample) * _SHARE), 1)
    low, high = sample[spared], sample[-1 - spared]
    size = (high - low).max()
    if (mesh.bounds[1] - mesh.bounds[0]).max() <= _DWARFED * size:
        return None
    x, y, z = ((vertices < low - _REACH * size) | (vertices > high + _REACH * size)).T
    far = vertices[x | y | z]
    if not 0 < len(far) <= max(len(vertices) * _SHARE, 1):
        return None
    farthest = far[abs(far - low).max(axis=1).argmax()]
    return Strays(len(far), tuple(farthest.tolist()), bounds_of(vertices[~(x | y | z)]))
