"""Checking a file's indices, and finding the line of a bad one."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import I32


def checked_indices(
    values: NDArray[Any],
    vertices: int,
    *,
    lowest: int = 0,
    line_of: Callable[[int], int | None] = lambda place: None,
) -> I32:
    """A file's numbers as indices, if each is whole and numbers a vertex from 0."""
    limits.check_counts(corners=len(values))
    with np.errstate(invalid="ignore"):
        indices = values.astype(np.int32)
        whole = indices == values
    if whole.all() and lowest <= indices.min(initial=0) and indices.max(initial=-1) < vertices:
        return indices
    place = int(np.argmin(whole & (indices >= lowest) & (indices < vertices)))
    if (value := float(values[place])).is_integer():
        cause = f"index {value:.15g} is out of range: there are {vertices:,} vertices, from 0"
    else:
        cause = "an index is not a whole number"
    raise RasterizerError(cause, line=line_of(place))


def line_holding(place: int, sizes: I32, lines: I32) -> int:
    """The line of the element that holds this one of all the indices."""
    return int(lines[np.searchsorted(np.cumsum(sizes), place, side="right")])
