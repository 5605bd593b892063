"""Posed objects as kernels see them, and how far they reach."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import F64, F64Out, F64x2, F64x2Out, I64x2
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import Simd, bits, load, store, vmax
from rasterizer.jit.vectors import dot


class Points(NamedTuple):
    """Runs of vertices, each put in the world by a pose.

    Row i of `table` gives a run's first row in `vertices`, its first point number and its count.
    Row i of `poses` holds five vectors: where the run's x, y and z axes point (scaled), its centre
    among the vertices, and where that centre is in the world.
    """

    vertices: F64x2
    table: I64x2
    poses: F64x2

    @property
    def total(self) -> int:
        return int(self.table[:, 2].sum())


def world_points(blocks: Sequence[Points]) -> F64x2:
    """Where each point is in the world. Between them, the blocks number the points with no gap.

    For a few points, `curves.posed.in_world` gives the same with no kernel to compile.
    """
    places = np.empty((sum(block.total for block in blocks), 3))
    for block in blocks:
        _place(*block, places)
    return places


@helper
def mapped(columns: tuple[Simd, Simd, Simd], vector: Simd) -> Simd:
    return columns[0] * vector[0] + columns[1] * vector[1] + columns[2] * vector[2]


@helper
def pose_vector(poses: F64x2, i: int, vector: int) -> Simd:
    return load(poses, 15 * i + 3 * vector, 3)


@helper
def pose_axes(poses: F64x2, i: int) -> tuple[Simd, Simd, Simd]:
    return pose_vector(poses, i, 0), pose_vector(poses, i, 1), pose_vector(poses, i, 2)


@kernel
def _place(vertices: F64x2, table: I64x2, poses: F64x2, places: F64x2Out) -> None:
    for i in range(len(table)):
        axes, middle, centre = (
            pose_axes(poses, i),
            pose_vector(poses, i, 3),
            pose_vector(poses, i, 4),
        )
        for k in range(table[i, 2]):
            offset = load(vertices, 3 * (table[i, 0] + k), 3) - middle
            store(places, 3 * (table[i, 1] + k), mapped(axes, offset) + centre)


@kernel
def reach(
    vertices: F64x2, table: I64x2, poses: F64x2, origin: F64, directions: F64x2, farthest: F64Out
) -> None:
    """Raise `farthest` to how far the objects reach from `origin` in each of eight directions.

    `directions` has rows of x, y and z parts, then of weights for a point's distance from the
    axis that `origin[3:]` gives. These let a direction sweep round that axis.
    """
    best = load(farthest, 0, 8)
    ways = load(directions, 0, 8), load(directions, 8, 8), load(directions, 16, 8)
    sweep = load(directions, 24, 8)
    sweeps = bits(sweep * sweep > 0.0)
    for i in range(len(table)):
        axes, middle = pose_axes(poses, i), pose_vector(poses, i, 3)
        centre = pose_vector(poses, i, 4) - load(origin, 0, 3)
        for at in range(table[i, 0], table[i, 0] + table[i, 2]):
            p = mapped(axes, load(vertices, 3 * at, 3) - middle) + centre
            along = mapped(ways, p)
            if sweeps:
                height = p[0] * origin[3] + p[1] * origin[4] + p[2] * origin[5]
                aside = p - load(origin, 3, 3) * height
                along = along + sweep * math.sqrt(dot(aside, aside))
            best = vmax(along, best)
    store(farthest, 0, best)
