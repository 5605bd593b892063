"""The array types that kernels take. Each is C-contiguous; a trailing 2 means two dimensions.

`...Out` arrays are written by the kernel. The others may be read-only.
"""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Layout(NamedTuple):
    dtype: str
    dimensions: int
    writable: bool = False


F64 = Annotated[NDArray[np.float64], Layout("float64", 1)]
F64Out = Annotated[NDArray[np.float64], Layout("float64", 1, True)]
F64x2 = Annotated[NDArray[np.float64], Layout("float64", 2)]
F64x2Out = Annotated[NDArray[np.float64], Layout("float64", 2, True)]
F32Out = Annotated[NDArray[np.float32], Layout("float32", 1, True)]
I64 = Annotated[NDArray[np.int64], Layout("int64", 1)]
I64Out = Annotated[NDArray[np.int64], Layout("int64", 1, True)]
I64x2 = Annotated[NDArray[np.int64], Layout("int64", 2)]
I64x2Out = Annotated[NDArray[np.int64], Layout("int64", 2, True)]
I32 = Annotated[NDArray[np.int32], Layout("int32", 1)]
I32Out = Annotated[NDArray[np.int32], Layout("int32", 1, True)]
I32x2 = Annotated[NDArray[np.int32], Layout("int32", 2)]
I32x2Out = Annotated[NDArray[np.int32], Layout("int32", 2, True)]
I16Out = Annotated[NDArray[np.int16], Layout("int16", 1, True)]
U32 = Annotated[NDArray[np.uint32], Layout("uint32", 1)]
U32Out = Annotated[NDArray[np.uint32], Layout("uint32", 1, True)]
U8 = Annotated[NDArray[np.uint8], Layout("uint8", 1)]
U8Out = Annotated[NDArray[np.uint8], Layout("uint8", 1, True)]

LINE = 64  # Bytes.
A = TypeVar("A", bound=NDArray[Any])


def frozen(array: A) -> A:
    """Make an array read-only, and return it."""
    array.setflags(write=False)
    return array


def joined(parts: list[A]) -> A:
    """Arrays end to end. One alone is not copied."""
    filled = [part for part in parts if len(part)] or parts[:1]
    return filled[0] if len(filled) == 1 else cast(A, np.concatenate(filled))


def to_a_line(array: NDArray[Any]) -> int:
    """The bytes from an array's start to the first line of the cache that begins in it."""
    return int(-array.__array_interface__["data"][0] % LINE)


def aligned(
    count: int, dtype: DTypeLike = np.float64, make: Callable[..., NDArray[Any]] = np.zeros
) -> NDArray[Any]:
    """New items that start on a line of the cache, so that no vector of them straddles two."""
    memory = make(count + LINE, dtype)
    return memory[to_a_line(memory) // memory.itemsize :][:count]


def distinct(values: A) -> A:
    """A plain `np.unique` hashes whole numbers, which takes many times as long. It would also
    import `numpy.ma`, which is 2% of a still's whole process."""
    flat = np.sort(values, axis=None)
    return cast(A, np.concatenate([flat[:1], flat[1:][flat[1:] > flat[:-1]]]))
