"""The steps of a mesh's analysis, against dense algebra and shapes with known curvature."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from organic import ball, peanut

import rasterizer as rz
from rasterizer.curves.smooth.curvature import curvatures_of, slopes_of
from rasterizer.curves.smooth.diffusion import diffuse_across, diffused
from rasterizer.curves.smooth.edges import edges_of
from rasterizer.curves.smooth.proxy import proxy_of
from rasterizer.curves.smooth.regions import regions_of


@given(st.integers(0, 999), st.integers(1, 9), st.integers(0, 5))
def test_diffusion_is_a_power_of_the_lazy_random_walk(seed, columns, steps):
    random = np.random.default_rng(seed)
    links = np.array([random.choice(7, 2, replace=False) for _ in range(9)], np.int32)
    weights, rows, matrix = random.random(9) + 0.1, random.random((8, columns)), np.zeros((8, 8))
    np.add.at(matrix, (links.ravel(), links[:, ::-1].ravel()), weights.repeat(2))
    matrix += np.diag(matrix.sum(1) + (matrix.sum(1) == 0))
    walk = np.linalg.matrix_power(matrix / matrix.sum(1, keepdims=True), steps)
    assert diffused(rows, links, weights, steps) == pytest.approx(walk @ rows)


def test_values_flow_across_sides_in_their_shares():
    twins, shares = np.int32([3, -1, -1, 0, -1, -1]), np.float32([0.25, 0, 0, 0.5, 0, 0])
    diffuse_across(twins, shares, values := np.float32([[16, 0, 1, 2], [0, 16, 1, 2]]), 2)
    assert values.tolist() == [[11, 5, 1, 2], [10, 6, 1, 2]]


def test_each_edge_is_found_by_its_vertices_and_no_other_pair_is():
    points, faces = ball(4, 0.1)
    mesh = rz.Mesh(points, faces[40:])
    edges = edges_of(regions := regions_of(mesh), 30)
    others = np.random.default_rng(0).integers(0, len(mesh.vertices), (500, 2), np.int32)
    known = set(map(frozenset, mesh.edges.tolist()))
    pairs = np.concatenate([mesh.edges, mesh.edges[:, ::-1], others])
    for pair, side in zip(map(frozenset, pairs.tolist()), edges.sides(pairs), strict=True):
        own = np.roll(regions.triangles[side // 3], -side)[:2]
        assert set(own) == pair if pair in known else side == -1


def test_an_ellipsoid_has_its_slopes_and_curvatures():
    points, faces = ball(5, 0.0)
    axes = np.array([1.0, 0.8, 0.6])
    regions = regions_of(rz.Mesh(points * axes, faces))
    proxy, axes = proxy_of(regions, edges_of(regions, 30)), axes / regions.size
    gradients = proxy.points / axes**2
    normals = gradients / np.linalg.norm(gradients, axis=1, keepdims=True)
    (slopes,) = slopes_of(proxy, proxy.points[:, :1].copy())
    assert abs(slopes - ((1, 0, 0) - normals * normals[:, :1])).max() < 0.03

    most, least, across, along = curvatures_of(proxy)
    gaussian = 1 / (axes.prod() * (gradients**2).sum(1)) ** 2
    assert np.median(abs(most * least / proxy.scales**2 / gaussian - 1)) < 0.02
    tip = proxy.points[:, 0].argmax()  # There it curves most toward its shortest axis.
    assert abs(across[tip, 2]) > 0.99 and abs(along[tip, 1]) > 0.99


def test_a_deformed_mesh_has_the_lines_of_one_made_afresh():
    (points, faces), style = peanut(), rz.Style(edges="feature")
    rest, moved = rz.Mesh(points, faces), points * (1, 1.2, 0.9)
    rz.trace(rest.with_vertices(points * 2), style=style)
    frames = rest.with_vertices(moved), rz.Mesh(moved, faces)
    one, other = (rz.trace(mesh, style=style).visible for mesh in frames)
    assert len(one) and np.array_equal(one, other)


def test_threads_that_share_the_analysis_change_nothing(monkeypatch):
    for module in "smooth.diffusion.SHARE", "smooth.edges.SHARE", "silhouette_edges._SHARE":
        monkeypatch.setattr(f"rasterizer.curves.{module}", 7)
    style = rz.Style(edges="feature")
    one, many = (rz.trace(rz.Mesh(*ball(4, 0.1)), None, style, threads=n) for n in (1, 5))
    assert len(one.visible) > 50
    assert np.array_equal(one.visible, many.visible)
