"""What glTF and 3MF share: trimesh decodes their geometry, and copies of it are put in place."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import limits
from rasterizer.errors import RasterizerError, missing_extra
from rasterizer.formats.elements import Label, build, checked_indices
from rasterizer.kernels.arrays import I32, F64x2
from rasterizer.kernels.obj_text import FACE, LINE, POINTS
from rasterizer.model.mesh import Mesh


class Geometry(NamedTuple):
    vertices: F64x2
    indices: I32
    sizes: I32
    kind: int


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


def geometry_of(fields: dict[str, Any]) -> Geometry:
    """Triangles, polylines or points, from the arguments that trimesh would build its own with."""
    vertices = np.asarray(fields["vertices"], np.float64)
    if vertices.shape[1:] != (3,):
        raise RasterizerError("a position must be three numbers")
    if "faces" in fields:
        indices, sizes, kind = np.ravel(fields["faces"]), np.full(len(fields["faces"]), 3), FACE
    elif "entities" in fields:
        lines = [line.points for line in fields["entities"]]
        indices, sizes, kind = np.concatenate(lines), np.array(list(map(len, lines))), LINE
    else:
        indices, sizes, kind = np.arange(len(vertices)), np.array([len(vertices)]), POINTS
    return Geometry(vertices, checked_indices(indices, len(vertices)), sizes.astype(np.int32), kind)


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
        sum(len(each.indices) for each in geometries),
    )
    vertices, indices, labels = [], [], []
    vertex = element = 0
    for name, geometry, matrix in instances:
        moved = not np.array_equal(matrix, np.identity(4))
        xyz = geometry.vertices
        vertices.append(times(xyz, matrix[:3, :3].T) + matrix[:3, 3] if moved else xyz)
        indices.append(geometry.indices + np.int32(vertex))
        labels.append(Label(element, (name,) if name else ()))
        vertex, element = vertex + len(xyz), element + len(geometry.sizes)
    sizes = [each.sizes for each in geometries]
    kinds = np.repeat(np.array([each.kind for each in geometries], np.uint8), list(map(len, sizes)))
    arrays = np.concatenate(vertices), np.concatenate(indices), np.concatenate(sizes)
    return build(*arrays, kinds, labels=labels, up=up)
