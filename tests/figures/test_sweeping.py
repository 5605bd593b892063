"""The kernels behind a section, against shapely."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer.figures import capping, sections
from rasterizer.figures.capping import Cut, caps_of
from rasterizer.figures.scanlines import Outline, hatch_lines, sides_of, trapezoids
from rasterizer.figures.solids import solids_of

seeds = given(st.integers(0, 2**32))


def outline(rings, wound):
    chords = np.concatenate([np.stack([ring, np.roll(ring, -1, 0)], 1) for ring in rings])
    return Outline(chords, wound)


@settings(max_examples=40, deadline=None, derandomize=True)
@seeds
def test_trapezoids_and_hatch_fill_crossing_rings_less_another_outline(seed):
    random = np.random.default_rng(seed)
    corners, wound = random.integers(0, 12, (7, 3, 2)) / 3, bool(seed % 2)
    shapes = shapely.orient_polygons(shapely.polygons(corners))
    shapes = shapes[shapely.area(shapes) > 1e-9]
    rings = [shapely.get_coordinates(shape)[:-1] for shape in shapes]
    own = shapes[1]
    for shape in shapes[2:]:
        own = own | shape if wound else own ^ shape
    region, outlines = own - shapes[0], [outline(rings[1:], wound), outline(rings[:1], True)]
    found = shapely.polygons(cap := trapezoids(outlines, 1e-9)[0])
    assert shapely.area(found).sum() == pytest.approx(region.area, abs=1e-6)
    solid = found[shapely.area(found) > 1e-12]  # Rounding leaves slivers where chords coincide.
    assert shapely.dwithin(region, shapely.centroid(solid), 1e-6).all()
    levels = shapely.multilinestrings([[(-1, y), (5, y)] for y in np.arange(0.0715, 4, 0.143)])
    lengths = np.diff(hatch_lines(sides_of(cap), 0.143, 1e-9)[..., 0]) if len(cap) else cap
    assert lengths.sum() == pytest.approx((levels & region).length, abs=1e-6)


@settings(max_examples=25, deadline=None, derandomize=True)
@seeds
def test_each_cap_is_its_solid_less_all_the_smaller_ones(seed):
    """Discs and rings of many sizes, so that some are nested, some cross and some are apart."""
    random = np.random.default_rng(seed)
    centres, radii = shapely.points(random.normal(0, 1, (12, 2))), 4 * random.random(12) ** 2 + 0.1
    shapes = shapely.buffer(centres, radii, quad_segs=3)
    shapes[::2] = shapes[::2] - shapely.buffer(centres, 0.7 * radii, quad_segs=2)[::2]
    rings = [[shapely.get_coordinates(r)[:-1] for r in shapely.get_rings(s)] for s in shapes]
    cuts = [Cut(outline(own, False), k, 1e-9, np.empty((0, 2, 2))) for k, own in enumerate(rings)]
    for cap, shape, radius in zip(caps_of(cuts, 10.0), shapes, radii, strict=True):
        region = shape - shapely.union_all(shapes[radii < radius])
        assert shapely.area(shapely.polygons(cap.trapezoids)).sum() == pytest.approx(region.area)
        hatch = cap.hatch(0.01)
        assert shapely.dwithin(region, shapely.points(hatch.mean(1)), 1e-6).all()
        # No line is broken where two trapezoids meet.
        assert shapely.dwithin(region.boundary, shapely.points(hatch), 1e-6).all()
        length = np.linalg.norm(hatch[:, 1] - hatch[:, 0], axis=1).sum()
        assert length * 0.01 == pytest.approx(region.area, rel=0.02, abs=2e-3)


def test_nested_solids_take_one_sweep(monkeypatch):
    calls = []
    monkeypatch.setattr(capping, "trapezoids", lambda *given: calls.append(1) or trapezoids(*given))
    cut = rz.section(rz.Scene([rz.box(size) for size in range(1, 21)]), "x")
    assert sum(item.name == "cap" for item in cut.members) == 20
    assert len(calls) == 1


@pytest.mark.parametrize("holed", [False, True])
def test_one_t_junction_in_a_large_solid_is_told_from_one_hole(holed):
    u, v = np.indices((30, 20)).reshape(2, -1)
    a, b = u * np.pi / 15, v * np.pi / 10
    points = np.column_stack([(3 + np.cos(b)) * np.cos(a), (3 + np.cos(b)) * np.sin(a), np.sin(b)])
    steps = (0, 0), (1, 0), (1, 1), (0, 1)
    quads = np.column_stack([(u + i) % 30 * 20 + (v + j) % 20 for i, j in steps]).tolist()
    p, q, r, s = quads.pop(77)
    faces = [*quads, [p, 600, s], [600, q, r], [600, r, s]][: -1 if holed else None]
    mesh = rz.Mesh(np.vstack([points, (points[p] + points[q]) / 2]), faces)
    solid = solids_of(mesh)
    assert solid.closed.tolist() == [True]
    a, b, c = mesh.vertices[solid.holes.fans()[0].T]
    lost = np.cross(*(points[[r, s]] - mesh.vertices[-1])) * holed
    assert np.cross(b - a, c - a).sum(axis=0) == pytest.approx(lost)


def test_a_sheet_cuts_once(monkeypatch):
    calls, clipped = [], sections.clipped
    monkeypatch.setattr(sections, "clipped", lambda *given: calls.append(1) or clipped(*given))
    assert "hatch" in rz.sheet(rz.box(), section="x", page="A4").sources.kind
    assert len(calls) == 1
