"""Scan conversion bins a sliver in the tiles that it crosses, by GEOS, and in no others."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from raycast import SIZE, disagreements

import rasterizer as rz
from benchmarks import shapes
from rasterizer.visibility import hidden_lines, scanning


def seen_by_visibility(mesh, view):
    found = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hidden_lines, "find_cuts", lambda *given: found.extend(given[:2]) or [])
        rz.trace(mesh, view, size=SIZE)
    return found


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.floats(-4, -1), st.sampled_from([1, 2.5]), st.booleans())
def test_slivers_are_in_the_tiles_that_they_cross(seed, thinness, zoom, upright):
    rng = np.random.default_rng(seed)
    starts, tips = rng.uniform(-1, 1, (2, 60, 3))
    if upright:  # Along the rows and columns.
        tips[:30, 0], tips[30:, 1] = starts[:30, 0], starts[30:, 1]
    corners = np.stack([starts, tips, tips + rng.normal(size=(60, 3)) * 10**thinness], 1)
    mesh = rz.Mesh(corners.reshape(-1, 3), np.arange(180).reshape(-1, 3))
    geometry, region = seen_by_visibility(mesh, rz.View("front", lens=rz.Orthographic(), zoom=zoom))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scanning, "_PER_TILE", 0.01)
        (left, top, width, height, columns, rows), *kinds = scanning.scanned(
            geometry, region, 1, scanning.Fullness()
        )
    y, x = np.divmod(np.arange(columns * rows), columns)
    x, y = left + x * width, top + y * height
    tiles, points = shapely.box(x, y, x + width, y + height), geometry.points[:, :2]
    outlines = (
        shapely.polygons(points[geometry.triangles]),
        shapely.linestrings(points[geometry.edges]),
    )
    assert columns * rows > 50
    for bins, items in zip(kinds, outlines, strict=True):
        binned = np.zeros((len(tiles), len(items)), int)
        np.add.at(binned, (np.repeat(np.arange(len(tiles)), bins.counts()), bins.members), 1)
        apart = shapely.distance(tiles[:, None], items)
        assert (binned[apart == 0] == 1).all()
        assert not binned[apart > 0.2].any()


def test_the_face_of_a_gear_is_left_to_shafts_and_is_exact(monkeypatch):
    mesh, grids, scanned = rz.Mesh(*shapes.gear(48_000)), [], scanning.scanned
    camera = rz.View().fit(mesh, size := (1920, 1080))
    monkeypatch.setattr(scanning, "scanned", lambda *a: grids.append(scanned(*a)) or grids[-1])
    rz.trace(mesh, camera, size=size)
    assert grids
    assert sum(len(grid.edges.members) for grid in grids if grid) < 4 * len(mesh.edges)
    wrong, count = disagreements(mesh, rz.View().fit(mesh, SIZE), samples=150)
    assert wrong <= count / 100


@pytest.mark.parametrize("elevation", [89, 75])
def test_fine_pins_from_above_are_scanned_and_exact(monkeypatch, elevation):
    mesh = rz.Mesh(*shapes.pins(40_000, 400))
    camera, grids, scanned = rz.View(elevation=elevation).fit(mesh, SIZE), [], scanning.scanned

    def noting(*given):
        grids.append(scanned(*given))
        return grids[-1]

    monkeypatch.setattr(scanning, "scanned", noting)
    one, three = (rz.trace(mesh, camera, size=SIZE, threads=count) for count in (1, 3))
    assert any(grids)
    assert not one.crowded
    assert np.array_equal(one.visible, three.visible)
    wrong, count = disagreements(mesh, camera, samples=300)
    assert wrong <= count / 1000
