"""What hidden lines and feature edges need to know of a mesh, worked out once and on demand."""

import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, cast

from rasterizer.kernels.arrays import I32x2, frozen
from rasterizer.kernels.sides import link_sides, sides_of
from rasterizer.model.mesh import Mesh
from rasterizer.model.triangulation import triangulate

T = TypeVar("T")


class Surface:
    """The faces of one mesh. It holds the mesh's arrays but not the mesh, which so can be freed."""

    def __init__(self, mesh: Mesh) -> None:
        self._vertices, self._corners, self._starts = mesh.vertices, mesh.corners, mesh.face_starts
        self._parts: dict[str, Any] = {}
        self._lock = threading.RLock()

    def _once(self, name: str, build: Callable[[], T]) -> T:
        with self._lock:
            if name not in self._parts:
                self._parts[name] = build()
            return cast(T, self._parts[name])

    @property
    def triangles(self) -> I32x2:
        """(t, 3) vertex indices that cover the faces, in their order and with their winding."""

        def build() -> I32x2:
            triangles = triangulate(self._vertices, self._corners, self._starts)
            a, b, c = triangles.T
            proper = (a != b) & (b != c) & (c != a)
            return frozen(triangles if proper.all() else triangles[proper])

        return self._once("triangles", build)

    @property
    def neighbors(self) -> I32x2:
        """(t, 3): for the side from corner k to k + 1, 3u + j if it is side j of triangle u.

        It is -1 unless exactly two triangles share the side, however they are wound.
        """

        def build() -> I32x2:
            mates = link_sides(*sides_of(self.triangles), len(self._vertices), only_pairs=True)
            return frozen(mates.reshape(-1, 3))

        return self._once("neighbors", build)


_surfaces: weakref.WeakKeyDictionary[Mesh, Surface] = weakref.WeakKeyDictionary()


def surface_of(mesh: Mesh) -> Surface:
    """The mesh's surface, kept for as long as the mesh lives."""
    return _surfaces.get(mesh) or _surfaces.setdefault(mesh, Surface(mesh))
