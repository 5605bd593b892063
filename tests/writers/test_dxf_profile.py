"""What is filled becomes, in a DXF, the closed loops that a cutter would follow."""

import io
from functools import reduce

import numpy as np
import pytest
import shapely
from ezdxf import read
from hypothesis import given, settings
from hypothesis import strategies as st
from plates import plate, ring

import rasterizer as rz
from rasterizer.drawing import arrangement, strands


def loops_of(subject, fill="black", edges="none"):
    """The profile's loops as polygons, from the largest down, and the layers of all entities."""
    style, view = rz.Style(edges=edges, fill=fill), rz.View("top", up="z")
    data = rz.on_page(subject, view, style, page=rz.Page(None)).encode("dxf")
    entities = list(read(io.StringIO(data.decode())).modelspace())
    loops = [entity for entity in entities if entity.dxf.layer == "profile"]
    assert all(loop.closed for loop in loops)
    polygons = [shapely.Polygon(loop.get_points("xy")) for loop in loops]
    return sorted(polygons, key=lambda each: -each.area), {entity.dxf.layer for entity in entities}


def test_only_the_rim_and_what_goes_right_through_are_cut():
    narrow, wide = ring(-20, 0, 3), ring(-20, 0, 6)
    lower, upper = plate(holes=[narrow]), plate(holes=[wide, ring(20, 5, 5)])
    lift = np.ptp(lower.bounds[:, 2])
    boss = rz.Object(rz.box(8), position=(0, 0, 2 * lift))
    part = rz.Scene([lower, rz.Object(upper, position=(0, 0, lift)), boss])
    (rim, hole), layers = loops_of(part)
    assert layers == {"profile"}
    assert rim.area == pytest.approx(80 * 50, abs=0.02)
    assert hole.area == pytest.approx(shapely.Polygon(narrow).area, abs=0.002)
    assert rim.centroid.x - hole.centroid.x == pytest.approx(20, abs=1e-3)
    assert loops_of(part, edges="feature")[1] >= {"profile", "outline"}
    assert loops_of(part, None, "feature")[0] == []


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.integers(-9, 9)] * 3, st.integers(2, 6)), min_size=1, max_size=6))
def test_boxes_of_many_colours_give_the_union_of_their_shadows(boxes):
    scene = rz.Scene([rz.Object(rz.box(2 * half), position=at) for *at, half in boxes])
    shadow = shapely.union_all([shapely.box(x - h, y - h, x + h, y + h) for x, y, _, h in boxes])
    loops, _ = loops_of(scene, "object")
    assert reduce(shapely.symmetric_difference, loops).area == pytest.approx(shadow.area, abs=0.02)
    assert sum(loop.length for loop in loops) == pytest.approx(shadow.length, abs=0.01)


def test_a_sheet_of_very_many_holes_stays_in_one_piece(monkeypatch):
    monkeypatch.setattr(arrangement, "_MOST_CORNERS", 0)
    monkeypatch.setattr(strands, "_MOST_STRANDS", 10)
    holes = [ring(-20, -10, 5), ring(20, 10, 5)]
    (rim, *found), _ = loops_of(plate(holes=holes))
    assert rim.area == pytest.approx(80 * 50, rel=1e-3)
    assert [a.area for a in found] == pytest.approx([shapely.Polygon(holes[0]).area] * 2, rel=1e-3)
