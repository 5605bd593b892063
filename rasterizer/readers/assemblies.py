"""What glTF and 3MF share: trimesh decodes their geometry, and copies of it are put in place."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import limits
from rasterizer.errors import RasterizerError, missing_extra
from rasterizer.jit.arrays import F64x2, I32x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers.elements import Label, build, checked_indices


class Geometry(NamedTuple):
    vertices: F64x2
    rows: I32x2  # The vertices of each element.
    kind: int

    @staticmethod
    def of(vertices: NDArray[Any], rows: NDArray[Any], kind: int) -> "Geometry":
        indices = checked_indices(rows.ravel(), len(vertices))
        if len(indices) < len(vertices):  # Many may share one long array, which none should copy.
            used, places = np.unique(indices, return_inverse=True)
            vertices, indices = vertices[used], places.astype(np.int32)
        return Geometry(np.asarray(vertices, np.float64), indices.reshape(rows.shape), kind)


class Instance(NamedTuple):
    name: str
    geometry: Geometry
    world_from_local: F64x2


@contextmanager
def decoding(format: str, *libraries: str) -> Iterator[None]:
    """Check that the libraries are there, and turn what they raise into a message."""
    if not all(map(find_spec, libraries)):
        raise missing_extra(f"reading {format}", "gltf")
    try:
        with np.errstate(all="ignore"):
            yield
    except (RasterizerError, MemoryError, ImportError):
        raise
    except Exception as error:  # A damaged file can fail anywhere in them, in any way.
        detail = f"{type(error).__name__}: {error}".rstrip(": ").splitlines()[0][:200]
        raise RasterizerError(f"it is damaged, truncated or not {format} ({detail})") from error


def times(rows: NDArray[Any], matrix: F64x2) -> F64x2:
    """`rows @ matrix`, added up in a fixed order so that every machine agrees."""
    result: F64x2 = rows[:, :1] * matrix[0]
    for k in range(1, len(matrix)):
        result += rows[:, k : k + 1] * matrix[k]
    return result


def joined(instances: Sequence[Instance], up: str) -> Mesh:
    """One mesh, with each instance as a part."""
    if not instances:
        raise RasterizerError("it holds no geometry, so there is nothing to draw")
    geometries = [instance.geometry for instance in instances]
    limits.check_counts(
        sum(len(each.vertices) for each in geometries),
        sum(each.rows.size for each in geometries),
    )
    vertices, indices, labels = [], [], []
    vertex = element = 0
    for name, geometry, matrix in instances:
        moved = not np.array_equal(matrix, np.identity(4))
        xyz = geometry.vertices
        vertices.append(times(xyz, matrix[:3, :3].T) + matrix[:3, 3] if moved else xyz)
        indices.append(geometry.rows.ravel() + np.int32(vertex))
        labels.append(Label(element, (name,) if name else ()))
        vertex, element = vertex + len(xyz), element + len(geometry.rows)
    counts, sizes = np.array([each.rows.shape for each in geometries], np.int32).T
    kinds = np.array([each.kind for each in geometries], np.uint8)
    arrays = np.concatenate(vertices), np.concatenate(indices), sizes.repeat(counts)
    return build(*arrays, kinds.repeat(counts), labels=labels, up=up)
