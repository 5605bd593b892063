"""Dimensions say what the model was made with, and keep out of one another's way."""

from dataclasses import replace
from itertools import combinations
from tempfile import TemporaryDirectory

import numpy as np
import pytest
import solids
from hypothesis import example, given, settings
from hypothesis import strategies as st
from plates import plate, prism, ring, written

import rasterizer as rz
from rasterizer.drawing.notes import Diameter, Text
from rasterizer.mesh.precision import precision_of
from rasterizer.pages.arcs import Arc, Circle, CircleMap
from rasterizer.pages.circles import rounds_of

TIMES, DIAMETER = "\N{MULTIPLICATION SIGN}", "\N{DIAMETER SIGN}"


def dimensions(subject, **options):
    drawing = rz.sheet(subject, page="A3", dimensions=True, **options)
    notes = tuple(note for note in drawing.notes if note.layer == "dimensions")
    return sorted(written(replace(drawing, notes=notes)))


def test_lengths_and_counted_holes():
    holes = [ring(x, y, 3.3) for x, y in ((-30, 9), (-15, -9), (15, 0), (30, 12))] + [ring(0, 0, 6)]
    expected = sorted(["80", "50.25", "6", f"4 {TIMES} {DIAMETER}6.6", f"{DIAMETER}12"])
    part = plate(80, 50.25, 6, holes)
    assert dimensions(part) == expected
    assert (
        dimensions(rz.Object(part, rotation=(90, 0, 90), scale=(1, -1, 1), position=(1e4, 0, 7)))
        == expected
    )
    single = rz.Mesh((part.vertices + 300).astype(np.float32), part.faces, up="z")
    assert dimensions(single, projection="first") == expected


def test_equal_holes_half_way_between_two_figures_are_counted_together():
    part = plate(holes=[ring(9.1 * k - 33, 1.7 * k, 3.175 / 2) for k in range(8)])
    rounded = rz.Mesh(part.vertices.astype(np.float32), part.faces, up="z")
    assert dimensions(rounded) == ["50", "6", f"8 {TIMES} {DIAMETER}3.18", "80"]


def test_what_is_not_round_gets_no_diameter():
    holes = [ring(0, 0, 5, sides=6), ring(0, 0, 5) * (1, 1.1) + (25, 0)]
    assert dimensions(plate(holes=holes)) == ["50", "6", "80"]


def test_a_block_as_wide_as_its_boss_keeps_its_widths():
    boss = rz.Mesh(*prism(ring(0, 0, 10), 6, 15), up="z")
    assert dimensions([plate(20, 20), boss]) == ["15", "20", "20", f"{DIAMETER}20"]


def slot(x, width, length, degrees=0.0, strips=12):
    turns = np.linspace(-np.pi / 2, np.pi / 2, strips + 1)
    end = (length - width) / 2 + width / 2 * np.exp(1j * turns)
    outline = x + np.append(end, -end) * np.exp(1j * np.radians(degrees))
    return np.column_stack([outline.real, outline.imag])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 2**32))
def test_slots_have_their_width_and_length_and_a_leader_that_ends_on_one(seed):
    random = np.random.default_rng(seed)
    width, strips = int(random.integers(2, 9)), int(random.integers(5, 30))
    length, turns = width + int(random.integers(1, 20)), random.choice([0, 90, 17, 135, 250], 2)
    holes = [slot(x, width, length, turn, strips) for x, turn in zip((-20, 20), turns, strict=True)]
    part = plate(holes=holes)
    part = rz.Mesh(part.vertices.astype(np.float32), part.faces, up="z")
    drawing = rz.on_page(part, rz.View("top"), page=rz.Page("A4", scale=1), dimensions=True)
    assert written(drawing)[:-1] == ["80", "50", f"2 {TIMES} SLOT {width} {TIMES} {length}"]
    (leader,) = (n.spans for n in drawing.notes if n.layer == "dimensions" and not n.meaning)
    corners = drawing.visible.reshape(-1, 2)
    x, y = leader.points[leader.pairs[0, 0], :2] - (corners.min(0) + corners.max(0)) / 2
    tip = (complex(x, -y) / drawing.paper.pixels_per_mm - 20) / np.exp(1j * np.radians(turns[1]))
    run = (length - width) / 2
    assert abs(tip - np.clip(tip.real, -run, run)) == pytest.approx(width / 2, abs=0.01)


def test_what_is_only_like_a_slot_is_none():
    outline = slot(0, 6, 20)
    rounded_rectangle = outline + np.sign(outline) * (0, 1)
    walls = [
        outline[::-1] * (1, 1.2),  # Its ends are not round.
        outline[::-1] * (1 + 0.01 * outline[::-1, :1]),  # It tapers.
        rounded_rectangle[::-1],
        outline,  # A bar.
    ]
    meshes = [rz.Mesh(*prism(wall, 0, 5), up="z") for wall in walls]
    vertices, faces = prism(outline[::-1], 0, 5)
    meshes.append(rz.Mesh(vertices, faces[:-1], up="z"))  # It is open at one side.
    assert [len(dimensions(mesh)) for mesh in meshes] == [3] * 5
    assert dimensions(rz.Mesh(vertices, faces, up="z"))[-1] == f"SLOT 6 {TIMES} 20"


@pytest.mark.parametrize(("count", "given"), [(6, 6), (7, 0)])
def test_the_slots_of_a_grille_are_left_out(count, given):
    holes = [slot(8 * k - 30, 3, 10 + k, 90) for k in range(count)]
    assert sum("SLOT" in text for text in dimensions(plate(holes=holes))) == given


def test_a_teardrop_hole_is_round_even_if_its_faces_are_not_known():
    teardrop = np.array([*ring(0, 0, 2)[6:43], (2 * 2**0.5, 0)])
    vertices, walls = prism(teardrop, 0, 5)
    one_face = rz.Mesh(vertices, [wall[::-1] for wall in walls], up="z")
    one_face.__setstate__({"patches": np.zeros(len(walls), np.int32)})
    assert f"{DIAMETER}4" in dimensions(one_face)


def test_a_boss_is_not_counted_with_a_hole_of_its_size():
    vertices, walls = prism(ring(20, 0, 4, sides=12), 6, 15)
    boss = rz.Mesh(vertices, [*walls, range(12, 24)], up="z")
    found = dimensions([plate(holes=[ring(-20, 0, 4)]), boss])
    assert found == sorted(["15", "50", "80", f"{DIAMETER}8", f"{DIAMETER}8"])


@pytest.mark.parametrize(
    ("unit", "expected"), [("inch", ["0.125", "1.5", "2"]), ("m", ["125", "1500", "2000"])]
)
def test_units(unit, expected):
    assert dimensions(plate(2, 1.5, 0.125, unit=unit)) == expected


def test_one_view_and_a_sheet_in_pixels_take_them_too():
    part = plate(holes=[ring(0, 0, 5)])
    assert written(rz.on_page(part, rz.View("top"), dimensions=True)) == [
        "80",
        "50",
        f"{DIAMETER}10",
        "SCALE 2:1 (mm)",
    ]
    assert sorted(written(rz.sheet(part, dimensions=True))) == ["50", "6", "80", f"{DIAMETER}10"]


@pytest.mark.parametrize(
    ("size", "unit", "expected"), [(3, "mm", "SCALE 1:1 (mm)"), (2, "inch", "SCALE 1:1 (inch)")]
)
def test_the_scale_of_one_view_is_below_its_dimensions_and_on_the_paper(size, unit, expected):
    part = plate(size, size, 1, unit=unit)
    drawing = rz.on_page(part, rz.View("top"), page=rz.Page(None), dimensions=True)
    *others, last = drawing.notes
    points = last.spans.points[:, :2]
    assert last.meaning.text == expected
    assert points[:, 1].min() > max(note.spans.points[:, 1].max() for note in others)
    assert ((points > 0) & (points < drawing.size)).all()


def box_of(text):
    (x, y), height, length = text.start, text.height, text.length
    return np.array(
        [(x - height, y - length), (x, y)] if text.upward else [(x, y - height), (x + length, y)]
    )


def overlap(a, b):
    return (a[0] < b[1]).all() and (b[0] < a[1]).all()


@settings(max_examples=40)
@example(2, 3, "A4", "x", "front,top,side,iso")  # A view smaller than its cutting line's marks.
@given(
    st.integers(0, 2**32),
    st.integers(0, 9),
    st.sampled_from(["A4", "A3-portrait", "A1"]),
    st.sampled_from([None, "x", "y", "z", "1,1,0", "1,-3,0"]),
    st.sampled_from(["front,top,side,iso", "top,front"]),
)
def test_text_is_clear_of_the_part_of_other_text_and_of_every_line(seed, count, page, plane, views):
    random = np.random.default_rng(seed)
    width, depth, height = np.exp(random.uniform(0, 5, 3))
    pitch = width / max(count, 1)
    holes = [
        ring(
            (k + 0.5) * pitch - width / 2,
            random.uniform(-0.2, 0.2) * depth,
            random.uniform(0.1, 0.25) * min(pitch, depth),
            24,
        )
        for k in range(count)
    ]
    drawing = rz.sheet(
        plate(width, depth, height, holes), views, page=page, dimensions=True, section=plane
    )
    meanings = dict.fromkeys(note.meaning for note in drawing.notes if note.meaning)
    boxes = [box_of(one if isinstance(one, Text) else one.text) for one in meanings]
    assert not any(overlap(a, b) for a, b in combinations(boxes, 2))
    rules = [
        n.spans.points[n.spans.pairs][..., :2]
        for n in drawing.notes
        if n.spans.pens[0].width < 0.2 * drawing.paper.pixels_per_mm and n.layer != "title"
    ]
    lines = np.concatenate([drawing.visible, *rules])
    points = lines[:, 0] + (lines[:, 1] - lines[:, 0]) * np.linspace(0, 1, 200)[:, None, None]
    for low, high in boxes:
        assert not ((points > low) & (points < high)).all(axis=-1).any()


@pytest.mark.parametrize("sides", [9, 13, 30, 50])
def test_a_round_side_is_measured_to_its_circle(sides):
    vertices, walls = prism(ring(0, 0, 10, sides), 0, 7)
    shaft = rz.Object(rz.Mesh(vertices, walls, up="z"), rotation=(0, 0, 3), position=(5, 6, 7))
    assert dimensions(shaft) == ["7", f"{DIAMETER}20"]


def test_a_flat_on_a_shaft_is_measured_to_the_flat():
    turns = np.linspace(np.arccos(0.98), 2 * np.pi - np.arccos(0.98), 26)
    vertices, walls = prism(10 * np.stack([np.cos(turns), np.sin(turns)], 1), 0, 7)
    assert dimensions(rz.Mesh(vertices, walls, up="z")) == ["19.8", "7", f"{DIAMETER}20"]


def test_a_half_round_end_is_measured_to_its_circle():
    turns = np.linspace(-np.pi / 2, np.pi / 2, 12)
    outline = [*(10 * np.stack([np.cos(turns), np.sin(turns)], 1)), (-30, 10), (-30, -10)]
    assert dimensions(rz.Mesh(*prism(np.array(outline), 0, 7), up="z")) == ["20", "40", "7"]


@pytest.mark.parametrize(("sides", "ribs"), [(24, 2), (48, 6), (50, 4), (64, 6), (64, 8)])
def test_ribs_that_cut_the_facets_of_a_boss_do_not_change_its_diameter(sides, ribs):
    """As in OpenSCAD, a rib meets the boss on a chord, inside the circle."""
    corners, outline = ring(0, 0, 50, sides), []
    for rib in range(ribs):
        start, stop = (np.array([rib, rib + 1]) / ribs + (0.01, -0.01)) * sides
        places = [start, *range(int(start) + 1, int(stop) + 1), stop]
        arc = np.stack([np.interp(places, range(sides), way, period=sides) for way in corners.T], 1)
        outline += [1.3 * arc[0], *arc, 1.3 * arc[-1]]
    vertices, walls = prism(np.array(outline).round(3), 0, 7)
    found = dimensions(rz.Mesh(vertices, walls, up="z"))
    assert [text for text in found if DIAMETER in text] == [f"{DIAMETER}100"]


def test_a_shaft_and_its_bore_in_one_mesh_each_have_a_diameter():
    (shaft, walls), (bore, _) = (prism(ring(0, 0, radius), 0, 7) for radius in (19.95, 20))
    faces = [*walls, *(np.add(wall[::-1], len(shaft)) for wall in walls)]
    found = dimensions(rz.Mesh([*shaft, *bore], faces, up="z"))
    assert found[-2:] == [f"{DIAMETER}39.9", f"{DIAMETER}40"]


def test_a_leader_goes_to_a_hole_that_is_in_sight():
    cover = rz.Object(rz.box((20, 20, 2)), position=(20, 0, 9))
    part = plate(holes=[ring(-20, 0, 3), ring(20, 0, 3)])
    drawing = rz.on_page([part, cover], rz.View("top", up="z"), dimensions=True)
    (found,) = {n.meaning for n in drawing.notes if isinstance(n.meaning, Diameter)}
    assert found.centre[0] < drawing.visible[..., 0].max() - 50 * found.radius / 3


def test_arrows_to_small_concentric_circles_are_apart():
    collar = rz.Mesh(*prism(ring(-30, 5, 2), 6, 8), up="z")
    part = [plate(holes=[ring(-30, 5, 1)]), collar]
    drawing = rz.on_page(part, rz.View("top"), page=rz.Page("A4", scale=1), dimensions=True)
    found = {n.meaning for n in drawing.notes if isinstance(n.meaning, Diameter)}
    a, b = (np.degrees(np.arctan2(*np.subtract(one.elbow, one.centre)[::-1])) for one in found)
    assert abs(a - b) > 30


@pytest.mark.parametrize("radii", [(1, 2), (1, 1.5, 2), (1, 2, 3, 4), (1, 1.6, 2.2, 3, 4)])
@pytest.mark.parametrize(("x", "depth"), [(-30, 12), (0, 50), (35, 10)])
def test_no_leader_touches_the_arrow_of_a_concentric_circle(radii, x, depth):
    collars = [rz.Mesh(*prism(ring(x, 0, radius), 6, 8), up="z") for radius in radii[1:]]
    part = [plate(80, depth, holes=[ring(x, 0, radii[0])]), *collars]
    drawing = rz.on_page(part, rz.View("top"), page=rz.Page("A4", scale=1), dimensions=True)
    notes = {n.meaning: n for n in reversed(drawing.notes) if isinstance(n.meaning, Diameter)}
    mm, inks = drawing.paper.pixels_per_mm, []
    for meaning, note in notes.items():
        lines = note.spans.points[note.spans.pairs][..., :2]
        inks.append(np.linspace(lines[:, 0], lines[:, 1], 150).reshape(-1, 2) / mm)
        assert np.hypot(*(lines[0, 0] - meaning.centre)) == pytest.approx(meaning.radius, abs=0.01)
    assert len(inks) == len(radii)
    for a, b in combinations(inks, 2):
        assert np.linalg.norm(a[:, None] - b, axis=2).min() > 0.4


def test_a_leader_goes_round_another_hole():
    part = plate(holes=[ring(0, 0, 2), ring(25, 10, 6)])
    drawing = rz.on_page(part, rz.View("top"), dimensions=True)
    small, large = sorted(
        {n.meaning for n in drawing.notes if isinstance(n.meaning, Diameter)},
        key=lambda one: one.radius,
    )
    points = np.linspace(small.centre, small.elbow, 200)
    assert np.linalg.norm(points - large.centre, axis=1).min() > large.radius


@pytest.mark.parametrize("near", [9.985, 10.015])
def test_the_first_rows_of_a_fillet_do_not_change_a_diameter(near):
    radii, heights = np.array([[near, 10, 10, near], [-0.3, 0, 8, 8.3]])[..., None]
    angles = np.linspace(0, 2 * np.pi, 33) % (2 * np.pi)
    x, y = radii * np.cos(angles), radii * np.sin(angles)
    assert f"{DIAMETER}20" in dimensions(rz.Mesh.from_grid(x, y, heights + 0 * x))


@pytest.mark.parametrize(
    ("other", "near", "expected"), [(20.1, 20.05, ["40", "40.2"]), (20.04, 20.01, ["40"])]
)
def test_filleted_walls_of_close_sizes_have_no_diameter_between_theirs(other, near, expected):
    """Walls that are too close to be told apart take the size of the longer."""
    angles, walls = np.linspace(0, 2 * np.pi, 33) % (2 * np.pi), []
    for radius, rim, low, high in (20, 20.03, 0, 16), (other, near, 20, 28):
        rows = [rim, radius, radius, rim], [low - 0.5, low, high, high + 0.5]
        radii, heights = np.array(rows)[..., None]
        x, y = radii * np.cos(angles), radii * np.sin(angles)
        walls.append(rz.Mesh.from_grid(x, y, heights + 0 * x))
    first, second = walls
    faces = [*first.faces, *(face + len(first.vertices) for face in second.faces)]
    found = dimensions(rz.Mesh([*first.vertices, *second.vertices], faces))
    assert [text[1:] for text in found if DIAMETER in text] == expected


@pytest.mark.parametrize(("diameter", "height", "fillet"), [(30, 15, 3.1), (4, 4, 0.7)])
def test_a_filleted_hole_of_a_solid_has_its_true_diameter(diameter, height, fillet):
    """OpenCascade gives a fillet's first row more vertices than the wall beside it."""
    pytest.importorskip("OCP")
    from OCP.BRepAdaptor import BRepAdaptor_Curve
    from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut
    from OCP.BRepFilletAPI import BRepFilletAPI_MakeFillet
    from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeCylinder
    from OCP.gp import gp_Pnt
    from OCP.TopAbs import TopAbs_EDGE
    from OCP.TopExp import TopExp_Explorer
    from OCP.TopoDS import TopoDS

    block = BRepPrimAPI_MakeBox(gp_Pnt(-diameter, -diameter, 0), gp_Pnt(diameter, diameter, height))
    drill = BRepPrimAPI_MakeCylinder(diameter / 2, height)
    drilled = BRepAlgoAPI_Cut(block.Shape(), drill.Shape()).Shape()
    rounded, edges = BRepFilletAPI_MakeFillet(drilled), TopExp_Explorer(drilled, TopAbs_EDGE)
    as_edge = getattr(TopoDS, "Edge", None) or TopoDS.Edge_s
    while edges.More():
        if BRepAdaptor_Curve(edge := as_edge(edges.Current())).IsClosed():
            rounded.Add(fillet, edge)
        edges.Next()
    found = dimensions(rz.load(rounded.Shape()))
    assert found == sorted([f"{2 * diameter}"] * 2 + [f"{height}", f"{DIAMETER}{diameter}"])


def test_a_hole_with_a_slight_draft_gets_no_diameter():
    vertices, walls = prism(ring(0, 0, 22.5), 0, 4)
    vertices[48:] = [(x, y, 4) for x, y in ring(0, 0, 22.57)]  # One degree.
    hole = rz.Mesh(vertices, [wall[::-1] for wall in walls], up="z")
    assert dimensions(hole) == ["4", "45.14", "45.14"]


@pytest.mark.parametrize("length", np.linspace(104, 124, 6))
def test_figures_keep_clear_of_the_border(length):
    drawing = rz.sheet(plate(length, 50, 6), "top,iso", page="200x150", dimensions=True)
    points = np.concatenate([n.spans.points for n in drawing.notes if n.layer == "dimensions"])
    assert points[:, 0].min() / drawing.paper.pixels_per_mm > 11


def test_views_that_are_worked_on_side_by_side_give_the_same_sheet():
    def part():
        holes = [ring(x, x / 3, 2 + x / 40, 1200) for x in range(-32, 33, 8)]
        return plate(80, 50, 6, holes)

    assert len(part().vertices) > 20_000
    one, four = (
        rz.sheet(part(), page="A3", dimensions=True, threads=count).svg() for count in (1, 4)
    )
    assert one == four


def lathed(profile, sides=64, closed=False):
    rows = [
        np.column_stack([ring(0, 0, radius, sides=sides), [z] * sides]) for radius, z in profile
    ]
    return rz.Mesh(*solids.sheet(np.array(rows), closed=(closed, True)), up="z")


def diameters(mesh):
    return sorted(
        2 * c.radius for c in rounds_of(mesh, mesh.vertices, 3 * precision_of(mesh), False).circles
    )


@pytest.mark.parametrize("strips", [7, 13, 41, 101])
@pytest.mark.parametrize("way", [-1, 1])
def test_a_round_groove_or_bead_is_measured_to_its_crown(strips, way):
    turns = np.linspace(0, np.pi, strips + 1)  # An odd count leaves a chord across the crown.
    profile = [
        (30, -9),
        *zip(30 + way * 2 * np.sin(turns), -2 * np.cos(turns), strict=True),
        (30, 9),
    ]
    assert diameters(lathed(profile)) == pytest.approx(sorted([60, 60 + 4 * way]), abs=1e-4)


@pytest.mark.parametrize("rotation", [(0, 0, 0), (90, 0, 0), (31, 47, 5)])
def test_a_ball_has_its_true_diameter_however_it_is_turned(rotation):
    turns = np.linspace(0, np.pi, 62)
    ball = lathed(zip(25 * np.sin(turns), 25 * np.cos(turns), strict=True), 120)
    assert dimensions(rz.Object(ball, rotation=rotation)) == [f"{DIAMETER}50"]


def arc(middle, radius, start, stop, strips):
    """A profile that is part of a circle, from one angle in degrees down to another."""
    turns = np.radians(np.linspace(start, stop, strips + 1))
    return [*zip(middle + radius * np.cos(turns), -radius * np.sin(turns), strict=True)]


@pytest.mark.parametrize("rotation", [(0, 0, 0), (31, 47, 5)])
@pytest.mark.parametrize(("strips", "sides"), [(12, 25), (13, 26)])
def test_a_coarse_ball_is_measured_to_its_sphere(strips, sides, rotation):
    ball = rz.Object(lathed(arc(0, 10, -90, 90, strips), sides), rotation=rotation)
    *lengths, diameter = dimensions(ball)  # Only the view down its poles may find it round.
    assert diameter == f"{DIAMETER}20" and lengths in ([], ["20"])


def test_balls_in_a_row_are_counted_in_the_view_that_shows_them_all():
    ball = lathed(arc(0, 5, -90, 90, 15), 30)
    row = [rz.Object(ball, position=(0, 12 * k, 0)) for k in range(3)]
    assert dimensions(row) == [f"3 {TIMES} {DIAMETER}10", "34"]


@pytest.mark.parametrize("bore", [1, 2, 6])
def test_a_drilled_ball_is_only_as_high_as_its_rims(bore):
    latitude = np.degrees(np.arccos(bore / 10))
    profile = arc(0, 10, -latitude, latitude, 13)
    bead = rz.Object(lathed(profile, 25, True), rotation=(0, 0, 3))
    height = f"{2 * (100 - bore**2) ** 0.5:.4g}"
    assert dimensions(bead) == sorted([height, f"{DIAMETER}20", f"{DIAMETER}{2 * bore}"])


@pytest.mark.parametrize(("strips", "start"), [(26, 0), (24, 7.5), (25, 3)])
@pytest.mark.parametrize("rotation", [(0, 0, 2), (90, 0, 0)])
def test_an_o_ring_is_measured_to_its_torus(strips, start, rotation):
    seal = rz.Object(
        lathed(arc(15, 2, start, start + 360, strips)[1:], 41, True), rotation=rotation
    )
    assert dimensions(seal) == ["4", f"{DIAMETER}26", f"{DIAMETER}34"]


@pytest.mark.parametrize("sides", [13, 25, 30])
def test_a_cone_is_measured_to_the_circle_of_its_rim(sides):
    cone = rz.Object(lathed([(0, 30), (15, 30), (20, 0), (0, 0)], sides), rotation=(0, 0, 3))
    assert dimensions(cone) == ["30", "40", "40"]


def test_a_round_groove_does_not_add_to_a_width():
    groove = [(60 - radius, z) for radius, z in arc(30, 2, -90, 90, 12)]
    piston = lathed([(0, 2), *groove, (0, -2)])
    assert dimensions(piston) == ["4", "60", "60", f"{DIAMETER}56"]


def test_a_tilted_cylinder_is_not_measured_to_the_sphere_that_its_rims_are_on():
    rod = rz.Object(lathed([(0, 8), (10, 8), (10, 0), (0, 0)]), rotation=(15, 0, 0))
    sine, cosine = np.sin(np.radians(15)), np.cos(np.radians(15))
    expected = [20, 20 * cosine + 8 * sine, 20 * sine + 8 * cosine]
    assert [*map(float, dimensions(rod))] == pytest.approx(sorted(expected), abs=0.005)


def test_one_view_measures_a_shaft_that_it_sees_from_the_side_to_its_circle():
    shaft = rz.Mesh(*prism(ring(0, 0, 10, 25), 0, 7), up="z")
    assert written(rz.on_page(shaft, rz.View("front"), dimensions=True))[:2] == ["20", "7"]


@pytest.mark.parametrize("height", [0.6, 1, 3, 10, 50])
@pytest.mark.parametrize("sides", [24, 61])
def test_a_band_between_staggered_rims_has_its_diameter(sides, height):
    rims = ring(0, 0, 20, sides=2 * sides)
    vertices = np.column_stack([rims, [0, height] * sides])
    strip = (np.arange(2 * sides)[:, None] + [(0, 2, 1), (0, 1, 2)] * sides) % (2 * sides)
    caps = [range(2 * sides - 2, -1, -2), range(1, 2 * sides, 2)]
    found = dimensions(rz.Mesh(vertices, [*strip, *caps], up="z"))
    assert found == sorted([f"{height}", f"{DIAMETER}40"])


@pytest.mark.parametrize("rotation", [(0, 0, 0), (180, 0, 0), (90, 0, 0)])
@pytest.mark.parametrize(
    ("profile", "expected"),
    [
        ([(2.25, 0), (2.25, 2), (4.25, 4), (9, 4)], ["18", "4.5", "8.5"]),
        ([(2.25, 0), (2.25, 3.5), (2.75, 4), (9, 4)], ["18", "4.5"]),  # A chamfer,
        ([(2.25, 0), (2.25, 6), (5, 4), (9, 4)], ["18", "4.5"]),  # a nozzle,
        ([(2.25, 0), (6.25, 4), (9, 4)], ["18"]),  # and a cone that leads to no hole.
    ],
)
def test_a_countersink_has_the_diameter_of_its_rim(profile, expected, rotation):
    washer = rz.Object(lathed([*profile, (9, 0)], 26, True), rotation=rotation)
    assert [text[1:] for text in dimensions(washer) if DIAMETER in text] == expected


@pytest.mark.parametrize("turn", range(-45, 46, 15))
def test_an_arrow_does_not_point_into_a_keyway(turn):
    bore = np.array([*ring(0, 0, 10)[3:46], (13, -3.8), (13, 3.8)])
    vertices, walls = prism(bore, 0, 5)
    hole = rz.Mesh(vertices, [wall[::-1] for wall in walls], up="z")
    drawing = rz.on_page(rz.Object(hole, rotation=(0, 0, turn)), rz.View("top"), dimensions=True)
    (found,) = {n.meaning for n in drawing.notes if isinstance(n.meaning, Diameter)}
    across, down = np.subtract(found.elbow, found.centre)
    assert abs(np.degrees(np.arctan2(-down, across)) - turn) > 22


def test_many_vertices_on_a_short_arc_do_not_pass_for_a_circle():
    """Near the ends of a diameter, a vertex that is a little off its circle seems far round it."""
    turns = np.linspace(-0.8, 0.8, 400)
    radii = np.random.default_rng(0).uniform(1.997, 2.003, len(turns))
    points = np.column_stack([radii * np.cos(turns), radii * np.sin(turns)])
    assert not Arc(Circle(0, 0, 2), points, np.ones(len(points))).is_covered()


def test_a_short_wall_between_two_tapers_or_twisted_rims_is_no_crown():
    assert diameters(lathed([(19.8, -2), (20, -0.5), (20, 0.5), (19.8, 2)])) == pytest.approx([40])
    band = lathed([(20, -1), (20, 1)])
    vertices = band.vertices.copy()
    vertices[64:112, :2] = ring(0, 0, 20, sides=128)[1:96:2]  # Most of one rim is out of step.
    assert diameters(rz.Mesh(vertices, band.faces)) == pytest.approx([40])


def test_a_page_that_is_too_short_for_the_diameters_says_so_and_names_one_that_is_not():
    model = plate(200, holes=[ring(6 * k - 87, 0, 1 + k / 20) for k in range(30)])
    with pytest.raises(rz.RasterizerError, match=r"column of 30 diameters.*fits on A3$"):
        rz.sheet(model, up="z", dimensions=True, page="A4")
    with pytest.raises(rz.RasterizerError, match="column of 30 diameters"):
        rz.sheet(model, up="z", dimensions=True, size=(800, 200))
    sheet = rz.sheet(model, up="z", dimensions=True, page="A3")
    assert sum(DIAMETER in text for text in written(sheet)) == 30


def test_a_spigot_that_runs_into_a_loft_at_a_shallow_fold_has_its_diameter():
    """The loft is upright along one side, where nothing but the fold ends the cylinder."""
    rows = [(0, 10, -4), *((k / 4, 10 + k / 4, 3 * k) for k in range(9))]
    net = np.array([np.c_[ring(x, 0, radius, 96), np.full(96, z)] for x, radius, z in rows])
    net[..., 1] *= 1 + np.maximum(net[..., 2], 0) / 80
    points, faces = solids.sheet(net, closed=(False, True))
    mesh = rz.Mesh(points, faces, patches=np.repeat([0, 1], [2 * 96, 16 * 96]))
    assert f"{DIAMETER}20" in written(rz.sheet(mesh, up="z", dimensions=True, page="A4"))


@given(st.integers(0, 999), st.integers(-30, 30))
def test_a_map_of_circles_finds_all_that_are_the_same_and_few_others(seed, power):
    random, found = np.random.default_rng(seed), CircleMap()
    # Whole numbers and powers of two are on the borders of its cells.
    rows = np.column_stack(
        [random.integers(-4, 4, (150, 2)) * 3, 2.0 ** random.integers(0, 2, 150)]
    )
    circles = [Circle(*row) for row in (rows + random.normal(0, 0.002, rows.shape)) * 2.0**power]
    for circle in circles:
        found.add(circle, circle)
    for circle in circles[:20]:
        near = [*found.near(circle)]
        assert {*filter(circle.is_same, circles)} <= {*near}
        assert len(near) < 30


def test_the_holes_of_a_halftone_are_left_out_with_a_warning(caplog):
    model = plate(400, holes=[ring(6 * k - 180, 0, 1 + k / 40) for k in range(60)])
    assert dimensions(model) == ["400", "50", "6"]
    assert "60 different diameters" in caplog.text


def rewound(mesh, which):
    faces = [face[::-1] if turn else face for face, turn in zip(mesh.faces, which, strict=False)]
    return rz.Mesh(mesh.vertices, faces, up="z")


@pytest.mark.parametrize("share", [0.05, 0.5, 0.95, 1])
def test_winding_does_not_tell_holes_from_bosses(share):
    part = plate(holes=[slot(-20, 6, 20), ring(10, 0, 4), ring(25, 0, 4), slot(-2, 6, 20, 90)])
    part = rewound(part, np.random.default_rng(1).random(part.face_count) < share)
    expected = [f"2 {TIMES} SLOT 6 {TIMES} 20", f"2 {TIMES} {DIAMETER}8", "50", "6", "80"]
    assert dimensions(part) == expected
    opened = rz.section(part, "z=4", toward="z")
    found = written(rz.on_page(opened, rz.View("top"), dimensions=True))[:-1]
    assert sorted([*found, "6"]) == expected


def test_a_mirrored_copy_in_one_mesh_counts_with_its_original_but_a_cavity_is_a_hole():
    def drum(x, radius, low, high, mirror=1):
        vertices, walls = prism(ring(0, 0, radius), low, high)
        faces = [*walls, range(48, 96), range(47, -1, -1)]
        return np.multiply(vertices, (mirror, 1, 1)) + np.array([x, 0, 0]), [*map(list, faces)]

    mirrored = rz.Mesh(*solids.together(drum(0, 10, 0, 9), drum(30, 10, 0, 9, -1)), up="z")
    assert f"2 {TIMES} {DIAMETER}20" in dimensions(mirrored)
    hollow = solids.together(drum(0, 10, 0, 9), drum(0, 4, 2, 7, -1), drum(30, 4, 0, 9))
    assert dimensions(rz.Mesh(*hollow, up="z")).count(f"{DIAMETER}8") == 2


@pytest.mark.parametrize("sides", [13, 25, 30, 41])
@pytest.mark.parametrize("plane", ["x", "y", "x=0", "y=0"])
@pytest.mark.parametrize("length", [25, 1500])
def test_a_shaft_cut_along_its_axis_is_as_wide_as_its_circle(sides, plane, length):
    vertices, walls = prism(ring(0, 0, 30, sides), 0, length)
    caps = range(sides, 2 * sides), range(sides - 1, -1, -1)
    shaft = rz.Mesh(vertices, [*walls, *caps], up="z")
    view = rz.View("right" if "x" in plane else "front")

    def width(plane):
        drawing = rz.on_page(rz.section(shaft, plane, toward=view), view, dimensions=True)
        return float(written(drawing)[0])

    assert width(plane) == 60
    # Well past the axis, less is left: a chord of 48, but for facets that sag by up to 0.88.
    assert 48 - 2 * 0.88 / 0.8 < width("x=-18" if "x" in plane else "y=18") <= 48


@pytest.mark.parametrize("rows", [41, 81, 161])
@pytest.mark.parametrize("bulge", [5, -5])
def test_a_vase_is_measured_where_its_profile_turns_back(rows, bulge):
    heights = np.linspace(0, 60, rows)
    profile = np.column_stack([20 + bulge * np.sin(np.pi * heights / 60), heights])
    assert diameters(lathed(profile, 96)) == pytest.approx([40 + 2 * bulge])


def test_a_coarse_waist_has_one_diameter():
    turns = np.radians(np.arange(-28.05, 29, 5.1))
    profile = np.column_stack([52.5 - 42.5 * np.cos(turns), 42.5 * np.sin(turns)])
    assert diameters(lathed(profile, 39)) == pytest.approx([20])


@pytest.mark.parametrize("sides", [18, 24, 25, 30, 50])
@pytest.mark.parametrize(("width", "run"), [(6, 15), (5, 20j), (9, 9 + 12j)])
def test_the_hull_of_two_polygons_is_a_slot_of_their_circles(sides, width, run):
    corners = ring(0, 0, width / 2, sides) @ (1, 1j) / (run / abs(run))
    # Going round, the hull changes ends at the corners that are furthest to either side.
    corners = np.roll(corners, -corners.imag.argmin())
    top = corners.imag.argmax()
    outline = np.r_[corners[: top + 1] + abs(run), corners[top:], corners[0]] * run / abs(run)
    part = plate(holes=[np.column_stack([outline.real, outline.imag])])
    assert f"SLOT {width} {TIMES} {width + abs(run):g}" in dimensions(part)


def test_a_slot_may_have_flats_shorter_than_its_facets():
    assert f"SLOT 9 {TIMES} 10" in dimensions(plate(holes=[slot(0, 9, 10)]))


def tessellated(shape):
    """As a coarse STL has it: with no CAD faces, in single precision."""
    from OCP.BRepMesh import BRepMesh_IncrementalMesh
    from OCP.StlAPI import StlAPI_Writer

    with TemporaryDirectory() as folder:
        BRepMesh_IncrementalMesh(shape, 0.1, False, 0.5)
        StlAPI_Writer().Write(shape, path := f"{folder}/part.stl")
        return rz.load(path)


@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        ("keyway", ["60", f"SLOT 6 {TIMES} 21", f"{DIAMETER}20"]),
        ("clip", ["10", "27", f"{DIAMETER}24", f"{DIAMETER}30"]),
        ("castellations", ["20", f"{DIAMETER}20", f"{DIAMETER}30"]),
    ],
)
def test_coarse_meshes_of_solids(feature, expected):
    pytest.importorskip("OCP", exc_type=ImportError)
    from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut
    from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeCylinder
    from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt

    def rod(diameter, length, start=(0, 0, 0), way=(0, 0, 1)):
        axes = gp_Ax2(gp_Pnt(*start), gp_Dir(*way))
        return BRepPrimAPI_MakeCylinder(axes, diameter / 2, length).Shape()

    def block(corner, *sides):
        return BRepPrimAPI_MakeBox(gp_Pnt(*corner), *sides).Shape()

    shape, *cutters = {
        "keyway": [
            rod(20, 60, way=(1, 0, 0)),
            *(rod(6, 9, (x, 0, 6.5)) for x in (20, 35)),
            block((20, -3, 6.5), 15, 6, 9),
        ],
        "clip": [rod(30, 10), rod(24, 10), block((-9, 0, 0), 18, 30, 10)],
        "castellations": [
            rod(30, 20),
            rod(20, 20),
            block((-20, -3, 12), 40, 6, 8),
            block((-3, -20, 12), 6, 40, 8),
        ],
    }[feature]
    for cutter in cutters:
        shape = BRepAlgoAPI_Cut(shape, cutter).Shape()
    assert dimensions(tessellated(shape)) == expected


@pytest.mark.parametrize("seed", range(5))
def test_an_unevenly_wound_cylinder_is_not_measured_to_the_sphere_of_its_rims(seed):
    vertices, walls = prism(ring(0, 0, 20, 25), 0, 15)
    faces = [*walls, range(25, 50), range(24, -1, -1)]
    fans = [(f[0], f[k], f[k + 1]) for f in faces for k in range(1, len(f) - 1)]
    turned = np.random.default_rng(seed).random(len(fans)) < 0.5
    assert dimensions(rewound(rz.Mesh(vertices, fans), turned)) == ["15", f"{DIAMETER}40"]


@pytest.mark.parametrize("rows", [41, 61, 81, 161])
@pytest.mark.parametrize("bulge", [8, -8])
def test_a_vase_that_is_tilted_or_dented_gets_no_false_diameter(rows, bulge):
    heights = np.linspace(0, 60, rows)
    vase = lathed(np.column_stack([20 + bulge * np.sin(np.pi * heights / 60), heights]), 96)
    dented = vase.vertices.copy()
    dented[96 * (rows // 2), :] += (-0.05, 0, 0.3)
    tilted = vase.vertices @ [
        (1, 0, 0),
        (0, np.cos(0.03), np.sin(0.03)),
        (0, -np.sin(0.03), np.cos(0.03)),
    ]
    for vertices in dented, tilted:
        found = diameters(rz.Mesh(vertices, vase.faces))  # None at all will do.
        assert found == pytest.approx([40 + 2 * bulge] * len(found), abs=0.012)
