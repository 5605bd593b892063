"""What follows from a scene's poses alone, and is kept for as long as they stay."""

from collections.abc import Callable
from threading import Lock
from typing import Any, Generic, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from rasterizer.curves.segments import Kind, Segments
from rasterizer.jit.arrays import F64, I32, F64x2, I32x2, frozen
from rasterizer.scene.packing import Packing
from rasterizer.scene.placing import Points
from rasterizer.scene.scene import Scene

R = TypeVar("R")

UNMOVED = np.eye(5, 3).reshape(1, 15)
_AXES, _SAME_AXES = UNMOVED[0, :9].tolist(), frozen(np.eye(3)[None])


class _Entry(NamedTuple):
    poses: F64x2
    options: Any
    lock: Lock
    result: list[Any]  # Empty until it is known.


class PerPoses(Generic[R]):
    """Keeps the last result of `function(scene, *options)` for each packing.

    Threads that ask for the same poses, as the views of a sheet do, wait for one answer. Those that
    draw different moments do not wait for each other. Keywords are hints, as for `derived`.
    """

    def __init__(self, function: Callable[..., R]) -> None:
        self._function = function
        self._last: WeakKeyDictionary[Packing, _Entry] = WeakKeyDictionary()

    def _entry(self, scene: Scene, options: Any) -> _Entry | None:
        if (last := self._last.get(scene.packing)) is None or last.options != options:
            return None
        return (
            last if last.poses is scene.poses or np.array_equal(last.poses, scene.poses) else None
        )

    def known(self, scene: Scene, *options: Any) -> R | None:
        entry = self._entry(scene, options)
        return cast(R, entry.result[0]) if entry and entry.result else None

    def __call__(self, scene: Scene, *options: Any, **hints: Any) -> R:
        if (entry := self._entry(scene, options)) is None:
            entry = self._last[scene.packing] = _Entry(scene.poses, options, Lock(), [])
        with entry.lock:
            if not entry.result:
                entry.result.append(self._function(scene, *options, **hints))
        return cast(R, entry.result[0])


@PerPoses
def inverses_of(scene: Scene) -> tuple[F64, F64]:
    """Each pose's `inverse_axes`, and about how long a unit of the world is to its mesh."""
    if (inverse := inverse_axes(scene.poses)) is _SAME_AXES:
        return inverse, inverse[0, 0, :1]
    return inverse, np.sqrt(summed(inverse * inverse).max(1))


def inverse_axes(poses: F64x2) -> F64:
    """For each pose, the (3, 3) rows that take a vector in the world to the mesh's coordinates."""
    if len(poses) == 1 and poses[0, :9].tolist() == _AXES:
        return _SAME_AXES
    axes = poses[:, :9].reshape(-1, 3, 3)
    sizes = abs(axes).max(axis=2, keepdims=True)  # Taken out, so that no product overflows.
    axes = axes / sizes
    a, b = axes[:, (1, 2, 0)], axes[:, (2, 0, 1)]
    rows = a[..., (1, 2, 0)] * b[..., (2, 0, 1)] - a[..., (2, 0, 1)] * b[..., (1, 2, 0)]
    return np.asarray(rows / (summed(rows * axes)[..., None] * sizes))


def summed(triples: F64) -> F64:
    return triples[..., 0] + triples[..., 1] + triples[..., 2]


def in_world(points: F64, poses: F64) -> F64:
    """(..., 3) points of meshes, placed by (..., 15) poses."""
    offsets = points - poses[..., 9:12]
    x, y, z = offsets[..., :1], offsets[..., 1:2], offsets[..., 2:]
    return x * poses[..., :3] + y * poses[..., 3:6] + z * poses[..., 6:9] + poses[..., 12:]


def boxes_in_world(bounds: F64, poses: F64x2) -> F64:
    """Boxes along the world's axes that hold (n, 2, 3) boxes of meshes, placed by n poses."""
    middles = in_world((bounds[:, 0] + bounds[:, 1]) / 2, poses)
    halves = (bounds[:, 1] - bounds[:, 0]) / 2
    reach = summed(abs(poses[:, :9]).reshape(-1, 3, 3).transpose(0, 2, 1) * halves[:, None])
    return np.stack([middles - reach, middles + reach], axis=1)


def stretches(poses: F64x2) -> F64:
    """About the most by which each pose lengthens a line."""
    return np.asarray(summed(abs(poses[:, :9]).reshape(-1, 3, 3)).max(axis=1))


def world_segments(
    scene: Scene, kind: Kind, points: F64x2, pairs: NDArray[Any], objects: NDArray[Any], faces: I32
) -> Segments:
    """Segments between new points in the world, each across a face of the object in some row."""
    first = scene.packing.point_count
    made = Points(np.ascontiguousarray(points), np.array([[0, first, len(points)]]), UNMOVED)
    segments = Segments.of((pairs + first).astype(np.int32), objects.astype(np.int32), kind)
    return segments._replace(faces=faces.astype(np.int32), points=(made,))


def instanced_segments(
    poses: F64x2, row: int, first_point: int, kind: Kind, points: F64x2, pairs: I32x2, faces: I32
) -> Segments:
    """Segments between new points of a mesh, on each of the objects from `row` on."""
    count = len(poses)
    firsts = first_point + len(points) * np.arange(count)
    table = np.column_stack([0 * firsts, firsts, 0 * firsts + len(points)])
    pairs = (pairs + firsts[:, None, None]).reshape(-1, 2).astype(np.int32)
    objects = np.arange(row, row + count, dtype=np.int32).repeat(len(faces))
    made = Points(np.ascontiguousarray(points), table, poses)
    return Segments.of(pairs, objects, kind)._replace(faces=np.tile(faces, count), points=(made,))
