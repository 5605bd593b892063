"""Using a frame's large arrays again for the next frame.

Memory that is new to the process costs a page fault for every 4 KB, which can take several times
as long as drawing into it.
"""

import weakref
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rasterizer.jit.arrays import aligned

_SMALLEST, _LARGEST, _SPARES = 1 << 20, 1 << 30, 2


class Recycler:
    """Hands out flat arrays, and takes each back once nothing refers to it or to a view of it."""

    def __init__(self, dtype: DTypeLike, *, blank: bool = False) -> None:
        """With `blank`, arrays come full of zeros, and whoever takes one must leave it so."""
        self.dtype, self._make = np.dtype(dtype), np.zeros if blank else np.empty
        self._spares: deque[NDArray[Any]] = deque(maxlen=_SPARES)
        self._loans: dict[int, tuple[object, NDArray[Any]]] = {}
        self._count = 0

    def take(self, count: int) -> NDArray[Any]:
        if count != self._count:  # Or a poster's memory would be held through all later work.
            self._count, self._spares = count, deque(maxlen=_SPARES)
            # A size is kept only once it recurs, so a lone picture leaves nothing behind. Freeing
            # it also lets glibc, which adapts to what is freed, keep later frames' scratch at hand.
            return self._make(count, self.dtype)
        if not _SMALLEST <= count * self.dtype.itemsize <= _LARGEST:
            return self._make(count, self.dtype)
        try:
            memory = self._spares.pop()
        except IndexError:
            memory = None
        if memory is None or len(memory) != count:  # Another thread may want another size.
            memory = aligned(count, self.dtype, self._make)
        # numpy points a view at the last array in its chain of bases, which the memoryview ends.
        lent = np.frombuffer(memory.data, self.dtype)
        loan = weakref.ref(lent, self._take_back)
        self._loans[id(loan)] = loan, memory
        return lent

    def take_at_least(self, count: int) -> NDArray[Any]:
        """Up to one of a few sizes, so that a size recurs as the camera moves."""
        step = 1 << max(int(count).bit_length() - 3, 2)
        return self.take((count // step + 1) * step)

    def _take_back(self, loan: object) -> None:
        _, memory = self._loans.pop(id(loan))
        if len(memory) == self._count:
            self._spares.append(memory)
