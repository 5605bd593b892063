"""What the formats of scenes share: copies of pieces of geometry, each put in its place.

OpenCascade's process imports this, so it must not import numba.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import limits
from rasterizer.errors import RasterizerError, printable
from rasterizer.jit.arrays import F64, I32, U8, F64x2, frozen
from rasterizer.jit.arrays import joined as end_to_end
from rasterizer.readers.indices import checked_indices

IDENTITY = frozen(np.identity(4))


class Run(NamedTuple):
    """Elements of one kind."""

    indices: NDArray[Any]  # A row for each element, or with `sizes`, all their rows end to end.
    kind: int
    sizes: NDArray[Any] | None = None


class Geometry(NamedTuple):
    vertices: F64x2
    indices: I32
    sizes: I32
    kinds: U8
    patches: I32 | None = None  # For each face, counting from 0.
    pieces: tuple[tuple[int, tuple[str, ...]], ...] = ((0, ()),)  # First elements, and their names.

    @staticmethod
    def of(vertices: NDArray[Any], runs: Sequence[Run]) -> "Geometry":
        indices, sizes, kinds = [np.empty(0, np.int32)], [np.empty(0, np.int32)], [np.empty(0, "B")]
        limits.check_counts(len(vertices), sum(run.indices.size for run in runs))
        for rows, kind, counts in runs:
            indices.append(checked_indices(rows.ravel(), len(vertices)))
            sizes.append(
                np.full(len(rows), rows.shape[-1], "i4") if counts is None else counts.astype("i4")
            )
            kinds.append(np.full(len(sizes[-1]), kind, np.uint8))
        return Geometry(vertices, end_to_end(indices), end_to_end(sizes), end_to_end(kinds))

    def trimmed(self) -> "Geometry":
        """Without its unused vertices."""
        used, places = np.unique(self.indices, return_inverse=True)
        return self._replace(vertices=self.vertices[used], indices=places.astype(np.int32))


class Instance(NamedTuple):
    names: tuple[str, ...]
    geometry: Geometry
    world_from_local: F64 = IDENTITY  # (4, 4), or (copies, 4, 4).

    @property
    def copies(self) -> int:
        return self.world_from_local.size // 16


@contextmanager
def decoding(format: str) -> Iterator[None]:
    """Turn whatever a damaged file makes the code or a library raise into a message."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (RasterizerError, MemoryError, ImportError):
        raise
    except Exception as error:
        detail = printable(f"{type(error).__name__}: {error}".rstrip(": ").splitlines()[0][:200])
        raise damaged(format, detail) from error


def damaged(format: str, detail: str) -> RasterizerError:
    return RasterizerError(f"it is damaged, truncated or not {format} ({detail})")


def times(left: NDArray[Any], right: F64) -> F64:
    """`left @ right`, added up in a fixed order so that every machine agrees."""
    result: F64 = left[..., :1] * right[..., :1, :]
    for k in range(1, right.shape[-2]):
        result += left[..., k : k + 1] * right[..., k : k + 1, :]
    return result
