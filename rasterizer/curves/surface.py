"""What hidden lines and feature edges need to know of a mesh, worked out once and on demand."""

import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from rasterizer.curves import features
from rasterizer.jit.arrays import F64, I64, F64x2, I32x2, frozen
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.triangulation import triangulate

T = TypeVar("T")

_ANGLES_KEPT = 8


class Surface:
    """The faces of one mesh. It holds the mesh's arrays but not the mesh, which so can be freed."""

    def __init__(self, mesh: Mesh) -> None:
        self._vertices, self._corners, self._starts = mesh.vertices, mesh.corners, mesh.face_starts
        self._edges, self._lines, self._bounds = mesh.edges, mesh.lines, mesh.bounds
        self._parts: dict[str, Any] = {}
        self._steady: dict[tuple[frozenset[str], float], I64] = {}
        self._lock = threading.RLock()

    def _once(self, name: str, build: Callable[[], T]) -> T:
        with self._lock:
            if name not in self._parts:
                self._parts[name] = build()
            return cast(T, self._parts[name])

    @property
    def _cover(self) -> I32x2:
        return self._once("cover", lambda: triangulate(self._vertices, self._corners, self._starts))

    @property
    def _folds(self) -> features.Folds:
        return self._once(
            "folds",
            lambda: features.find_folds(self._vertices, self._bounds, self._cover, self._starts),
        )

    @property
    def triangles(self) -> I32x2:
        """(t, 3) vertex indices that cover the faces, in their order and with their winding."""

        def build() -> I32x2:
            triangles = self._cover
            a, b, c = triangles.T
            proper = (a != b) & (b != c) & (c != a)
            return frozen(triangles if proper.all() else triangles[proper])

        return self._once("triangles", build)

    def feature_edges(
        self, eyes: F64x2, blurs: F64, kinds: frozenset[str], crease_angle: float
    ) -> tuple[I32x2, I32x2]:
        """The inner edges and the outline (silhouettes and borders), as pairs of vertices.

        Row i of `eyes` is the homogeneous eye of instance i, and `blurs[i]` the tolerance with
        which its lines will be hidden, both in the mesh's coordinates. That instance's vertices
        are numbered from i times their count. No edge comes twice.
        A silhouette may run along the diagonal of a polygon that is not flat.
        """
        shifts = features.packed(np.arange(len(eyes)).repeat(2) * len(self._vertices))[:, None]
        outlines = [np.empty(0, np.int64)]
        if len(self._corners) and kinds & {"all", "border"}:
            outlines.append((shifts + self._folds.borders).ravel())
        if len(self._corners) and kinds & {"all", "silhouette"}:
            outlines.append(features.silhouettes(self._folds, eyes, blurs, shifts.ravel()))
        outline = features.union(outlines)
        inner = (shifts + self._steady_edges(kinds, crease_angle)).ravel()
        return features.unpacked(features.without(inner, outline)), features.unpacked(outline)

    def _steady_edges(self, kinds: frozenset[str], crease_angle: float) -> I64:
        """The inner edges that do not depend on the eye."""
        with self._lock:
            if (kinds, crease_angle) not in self._steady:
                chosen = [features.packed(self._edges if "all" in kinds else self._edges[:0])]
                if "loose" in kinds:
                    chosen.append(features.packed(np.sort(self._lines, axis=1)))
                if "crease" in kinds and len(self._corners):
                    chosen.append(features.creases(self._folds, crease_angle))
                if len(self._steady) == _ANGLES_KEPT:
                    self._steady.clear()
                self._steady[kinds, crease_angle] = features.union(chosen)
            return self._steady[kinds, crease_angle]


_surfaces: weakref.WeakKeyDictionary[Mesh, Surface] = weakref.WeakKeyDictionary()


def surface_of(mesh: Mesh) -> Surface:
    """The mesh's surface, kept for as long as the mesh lives."""
    return _surfaces.get(mesh) or _surfaces.setdefault(mesh, Surface(mesh))
