"""SIMD: short vectors that the CPU works on in one instruction.

Vectors take + - * / & | ^ ~ << >> and comparisons, with each other or a number, `lanes[i]`
and `len`. Every operation is exact or correctly rounded in each lane, so the results do not depend
on which instructions a CPU has. With the JIT off, lanes are small numpy arrays and the bodies below
run; `simd_llvm` holds the compiled form of each.
"""

import threading
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rasterizer.jit.decorators import intrinsic as compiled

Simd: TypeAlias = Any  # A numpy array with the JIT off, and an LLVM vector with it on.
_ADDING = threading.Lock()


@compiled
def load(array: NDArray[Any], index: int, count: int) -> Simd:
    """`count` items from a flat index on. The count is a constant."""
    return array.reshape(-1)[index : index + count].reshape(count).copy()


@compiled
def store(array: NDArray[Any], index: int, lanes: Simd) -> None:
    array.reshape(-1)[index : index + len(lanes)] = lanes


@compiled
def store_uncached(array: NDArray[Any], index: int, lanes: Simd) -> None:
    """A non-temporal store of one whole line of the cache, which is then neither read nor kept.

    The index must be on a line. Other threads see the store once this one has taken a lock.
    """
    store(array, index, lanes)


@compiled
def pack(*values: Any) -> Simd:
    """Lanes of these numbers, in the type of the first."""
    return np.array(values, type(values[0]))


@compiled
def ramp(count: int) -> Simd:
    """0, 1, 2 and so on, as 32-bit integers."""
    return np.arange(count, dtype=np.int32)


@compiled
def cast(lanes: Simd, dtype: type[np.generic]) -> Simd:
    """Convert each lane. Floats must be in range, and lose their fraction."""
    return lanes.astype(dtype)


@compiled
def reinterpret(lanes: Simd, dtype: type[np.generic]) -> Simd:
    """The same bits, as lanes of another type. The low part of a lane comes first."""
    return np.ascontiguousarray(lanes).view(dtype)


@compiled
def select(mask: Simd, chosen: Any, otherwise: Any) -> Simd:
    return np.where(mask, chosen, otherwise)


@compiled
def vmin(a: Simd, b: Any) -> Simd:
    """The lesser in each lane; `b` where either is NaN."""
    return np.where(a < b, a, b)


@compiled
def vmax(a: Simd, b: Any) -> Simd:
    """The greater in each lane; `b` where either is NaN."""
    return np.where(a > b, a, b)


@compiled
def vabs(lanes: Simd) -> Simd:
    return np.abs(lanes)


@compiled
def vsqrt(lanes: Simd) -> Simd:
    return np.asarray(np.sqrt(lanes))


@compiled
def shuffled(lanes: Simd, *order: int) -> Simd:
    """The lanes at these constant places."""
    return lanes[list(order)]


@compiled
def concat(low: Simd, high: Simd) -> Simd:
    """The lanes of two vectors of one type."""
    return np.concatenate((low, high))


@compiled
def sliced(lanes: Simd, start: int, stop: int) -> Simd:
    """The lanes from one constant place up to another."""
    return lanes[start:stop]


@compiled
def bits(mask: Simd) -> int:
    """An integer whose bit i is set where lane i is true."""
    return sum(1 << int(lane) for lane in np.flatnonzero(mask))


@compiled
def bit_count(value: int) -> int:
    """How many bits are set."""
    return int(value).bit_count()


@compiled
def prefetch(array: NDArray[Any], index: int) -> None:
    """Start to bring an item into the cache. The index may be out of range."""


@compiled
def prefetch_to_write(array: NDArray[Any], index: int) -> None:
    """The same, but take it from other cores, which a store would otherwise wait for."""


@compiled
def lowest_bit(value: int) -> int:
    """The place of the lowest set bit."""
    return (value & -value).bit_length() - 1


@compiled
def fetch_add(array: NDArray[np.int64], index: int, amount: int) -> int:
    """Add to an item that threads share, in one indivisible step, and return what it was."""
    with _ADDING:
        array[index] += amount
        return int(array[index]) - amount
