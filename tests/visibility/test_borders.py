"""Each stretch of a line is sampled in one tile only, however it lies to their borders."""

import numpy as np
import pytest
import solids

import rasterizer as rz
from benchmarks import shapes
from rasterizer.visibility import costly, crowds, hidden_lines

SIZE = (640, 480)
CAMERA = rz.Camera((0, 0, 900), (0, 0, 0), lens=rz.Orthographic(SIZE[1]))  # A unit is a pixel.


def length(spans):
    return np.linalg.norm(spans[:, 1] - spans[:, 0], axis=1).sum()


@pytest.mark.parametrize("upright", [False, True])
@pytest.mark.parametrize("lean", [0, 1e-13, -1e-13, 1e-9, 1e-4, -1e-3])
def test_a_line_along_a_border_is_divided_once(monkeypatch, lean, upright):
    """Lines on all the borders, behind 98 slats that each hide one pixel in four of them."""
    grids, sampled_cuts = [], crowds.sampled_cuts

    def noting(geometry, flags, batch, queue):
        grids.append(batch.tiling.grid)
        return sampled_cuts(geometry, flags, batch, queue)

    monkeypatch.setattr(crowds, "sampled_cuts", noting)
    monkeypatch.setattr(hidden_lines, "find_cuts", lambda *given: crowds.crowd_cuts(*given[:4]))
    axes = [1, 0, 2] if upright else [0, 1, 2]
    slats, faces = solids.together(
        *(solids.cube((1, 440, 1), (x, 0, 9)) for x in range(-198, 200, 4))
    )
    slats = rz.Mesh(slats[:, axes], faces)
    rz.trace(slats, CAMERA, size=SIZE)
    left, top, width, height, *_ = grids[0]
    steps = np.arange(2, 11)
    places = left + steps * width - 320 if upright else 240 - top - steps * height
    ends = np.array([[(-196, at - lean, 0), (196, at + lean, 0)] for at in places])
    lines = rz.Mesh.from_segments(ends[..., axes].reshape(-1, 6))
    drawing = rz.trace(rz.Scene([slats, lines]), CAMERA, size=SIZE)
    seen = drawing.visible[drawing.sources.object == 1]
    assert grids[-1] == grids[0]
    assert len(seen) == 99 * len(places)
    assert length(seen) == pytest.approx(294 * len(places), rel=1e-3)


@pytest.mark.parametrize("threads", [1, 3])
def test_crowded_tiles_side_by_side_do_not_overlap(monkeypatch, threads):
    """The tiles that the exact test gives up are far larger than those that are sampled."""
    mesh = rz.Mesh(*shapes.fur(80_000))
    monkeypatch.setattr(costly, "budget_for", lambda geometry: 1 << 40)
    exact = rz.trace(mesh, size=SIZE)
    monkeypatch.setattr(costly, "budget_for", lambda geometry: 0)
    monkeypatch.setattr(costly, "_MOSTLY", 2)
    monkeypatch.setattr(costly, "_HEAP", 9)
    monkeypatch.setattr(
        costly, "crowding", lambda _, some: np.full(len(some.tiles), crowds.CROWDED)
    )
    drawing = rz.trace(mesh, size=SIZE, threads=threads)
    assert drawing.crowded
    assert not exact.crowded
    assert length(drawing.visible) == pytest.approx(length(exact.visible), rel=3e-4)
    assert length(drawing.hidden) == pytest.approx(length(exact.hidden), rel=3e-4)
