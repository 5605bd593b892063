"""Models on a lattice have every crease of their union, which is known from its cells alone."""

from itertools import groupby, product

import numpy as np
import pytest
import solids
from chosen_lines import chosen

import rasterizer as rz

STYLE = rz.Style(edges="crease,border,intersection")


def creases_of(cells):
    """The middles of the unit edges round which the four cells make no flat and no solid."""
    padded, found = np.pad(cells, 1), set()
    for axis in range(3):
        turned = np.moveaxis(padded, axis, 0)
        a, b, c, d = turned[:, :-1, :-1], turned[:, 1:, :-1], turned[:, 1:, 1:], turned[:, :-1, 1:]
        for along, *across in np.argwhere(~((a == b) & (c == d) | (a == d) & (b == c))).tolist():
            found.add(tuple(np.insert(np.array(across, float), axis, along - 0.5).tolist()))
    return found


def drawn(mesh):
    """The middles of the unit edges that its lines run along."""
    found = set()
    for a, b in chosen(mesh, STYLE)[0]:
        axis = abs(b - a).argmax()
        low, high = sorted([a[axis], b[axis]])
        for along in np.arange(np.ceil(low - 0.501), high - 0.499) + 0.5:
            found.add(tuple(np.where(np.arange(3) == axis, along, a.round(6)).tolist()))
    return found


def in_strips(cells):
    """The surface, with each straight run of faces made one, as voxel editors export it."""
    padded, quads = np.pad(cells, 1).astype(int), []
    for axis in range(3):
        steps = np.diff(padded.transpose(np.roll(range(3), -axis)), axis=0)
        for level, row in product(*map(range, steps.shape[:2])):
            end = -1
            for sign, run in groupby(steps[level, row].tolist()):
                start, end = end, end + len([*run])
                corners = [(row - 1, start), (row, start), (row, end), (row - 1, end)]
                if sign:
                    quads.append([np.roll((level, *corner), axis) for corner in corners[::-sign]])
    return rz.Mesh(np.reshape(quads, (-1, 3)), np.arange(4 * len(quads)).reshape(-1, 4))


@pytest.mark.parametrize("seed", range(60))
def test_voxels_with_merged_faces(seed):
    cells = np.random.default_rng(seed).random((4, 4, 4)) < 0.5
    assert drawn(in_strips(cells)) == creases_of(cells)


@pytest.mark.parametrize("seed", range(60))
def test_two_walls_that_abut_and_a_block_that_enters_them(seed):
    random = np.random.default_rng(seed)
    low = np.array([random.integers(3, 6), 0, random.integers(0, 2)])
    boxes = [((0, 2, 0), (4, 4, 3)), ((4, 2, 0), (8, 4, 3)), (low, low + random.integers(1, 4, 3))]
    cells = np.zeros((9, 5, 5), bool)
    for start, stop in boxes:
        cells[tuple(map(slice, start, stop))] = True
    parts = [solids.cube(np.subtract(b, a), np.add(a, b) / 2) for a, b in boxes]
    for subject in rz.Mesh(*solids.together(*parts)), rz.Scene([rz.Mesh(*part) for part in parts]):
        assert creases_of(cells) <= drawn(subject)
