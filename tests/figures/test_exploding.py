"""Exploded views and highlights."""

import itertools

import numpy as np
import pytest
import solids
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer.color import rgba
from rasterizer.figures.exploding import exploded
from rasterizer.figures.highlighting import highlighted
from rasterizer.figures.sections import section


@pytest.fixture
def stack(tmp_path):
    """A mesh of three named boxes, one on another."""
    lines = []
    for k, name in enumerate(("base", "board", "lid")):
        vertices, faces = solids.cube((4, 1, 3), (0, k, 0))
        lines += [f"o {name}", *(f"v {x} {y} {z}" for x, y, z in vertices)]
        lines += ["f " + " ".join(str(corner - 8) for corner in face) for face in faces]
    (tmp_path / "stack.obj").write_text("\n".join(lines))
    return rz.load(tmp_path / "stack.obj")


def boxes(scene):
    return np.array([rz.Scene([item]).bounds for item in scene.objects])


def are_apart(some):
    pairs = itertools.combinations(some, 2)
    return all((a[1] < b[0]).any() or (b[1] < a[0]).any() for a, b in pairs)


cells = st.tuples(*[st.integers(-2, 2)] * 3)


@given(st.lists(st.tuples(cells, cells), min_size=2, max_size=7), st.sampled_from([0.5, 1, 3]))
@settings(max_examples=40)
def test_parts_come_apart_however_they_lie(parts, amount):
    scene = rz.Scene([rz.Object(rz.box(np.add(size, 3)), position=at) for size, at in parts])
    after = boxes(exploded(scene, amount))
    assert are_apart(after)
    assert np.ptp(after, axis=1) == pytest.approx(np.ptp(boxes(scene), axis=1))


def test_named_parts_keep_their_order_names_and_middle(stack):
    scene = exploded(stack, 1)
    assert [item.mesh.parts for item in scene.objects] == [("base",), ("board",), ("lid",)]
    assert boxes(scene).mean(axis=1) == pytest.approx(np.array([(0, -1, 0), (0, 1, 0), (0, 3, 0)]))


def test_a_shaft_leaves_along_its_axis():
    vertices, faces = solids.drum(16)
    tube, shaft = (vertices * (2, 6, 2), faces), (vertices * (1, 8, 1), faces)
    after = boxes(exploded(rz.Mesh(*solids.together(tube, shaft), up="z"), 0.5))
    assert len(after) == 2
    assert are_apart(after)
    assert after.mean(axis=1)[:, ::2] == pytest.approx(0)


@pytest.mark.parametrize("way", [1, -1])
def test_a_board_leaves_by_the_open_side_and_screws_stay_over_their_holes(way):
    vertices, faces = solids.cube((8, 4, 6))
    tray = rz.Mesh(vertices, faces[:3] + faces[4:])
    board, lid = solids.cube((5, 0.2, 3), (0, -1.5, 0)), solids.cube((8, 0.4, 6), (0, 2.2, 0))
    vertices, faces = solids.drum(12)
    screw = np.add(vertices * (0.2, 2, 0.2), (3.5, 1.8, 2.5)), faces
    parts = rz.Scene([tray, *(rz.Mesh(*part) for part in (board, lid, screw))])
    middles = boxes(exploded(rz.Object(parts, scale=(1, way, 1)), 0.5)).mean(axis=1)
    assert (np.diff(way * middles[:, 1]) > 0).all()
    assert middles[3, ::2] == pytest.approx([3.5, 2.5])


def test_a_cavity_stays_in_its_solid():
    vertices, faces = solids.cube(1)
    cavity = vertices, [face[::-1] for face in faces]
    block = rz.Mesh(*solids.together(solids.cube(4), cavity, solids.cube(1, (9, 0, 0))))
    assert [item.mesh.face_count for item in exploded(block, 1).objects] == [12, 6]


def test_with_seconds_they_start_assembled(stack):
    turned = rz.Object(rz.Object(stack), rotation=(10, 20, 30), scale=(1, 2, 3))
    moving = exploded(turned, 0.8, seconds=4)
    assert moving.bounds == pytest.approx(rz.Scene([turned]).bounds)
    assert boxes(moving.at(4)) == pytest.approx(boxes(exploded(turned, 0.8)))


def test_a_grid_and_a_lone_part_stay(stack, caplog):
    grid = rz.grid()
    assert (boxes(exploded(rz.Scene([grid, stack]), 1))[0] == grid.bounds).all()
    assert not caplog.messages
    assert (exploded(rz.box(), 1).bounds == rz.box().bounds).all()
    assert ["all one piece" in said for said in caplog.messages] == [True]


@pytest.mark.parametrize("options", [{"amount": -1}, {"amount": "a"}, {"amount": 1, "seconds": 0}])
def test_bad_amounts(options):
    with pytest.raises(rz.RasterizerError, match=list(options)[-1]):
        exploded(rz.box(), **options)


@pytest.mark.parametrize("named", [True, False])
def test_caps_and_hatches_go_with_their_parts(stack, named):
    subject = stack if named else rz.Mesh(stack.vertices, stack.faces)
    after = boxes(exploded(section(subject, "z"), 1))[..., 1].reshape(3, 3, 2)
    assert after[1] == pytest.approx(after[0])
    assert after[2] == pytest.approx(after[0])
    assert (after[0, 1:, 0] > after[0, :-1, 1]).all()


def colors(scene):
    return [item.color for item in scene.objects]


def test_a_highlight_colours_named_parts_and_fades_the_rest(stack):
    scene = highlighted(rz.Object(stack, color_by="part"), "lid", "base", color="red")
    rest, picked = scene.objects
    assert (rest.mesh.parts, picked.mesh.parts) == (("board",), ("base", "lid"))
    assert picked.color == rgba("red")
    assert rest.color[3] < 255
    assert colors(exploded(scene, 1)).count(rgba("red")) == 2


def test_a_highlight_takes_objects_and_groups_with_their_caps():
    wheels = rz.Scene([rz.Object(rz.box(), name=n, position=(k, 0, 0)) for k, n in enumerate("ab")])
    scene = section(
        rz.Scene([rz.Object(wheels, name="wheels"), rz.Object(rz.box(), position=(3, 0, 0))]), "z"
    )
    for name, count in ("wheels", 6), ("a", 3), ("wheels/b", 3):
        assert colors(highlighted(scene, name, color="red")).count(rgba("red")) == count


def test_a_highlight_lists_the_parts_of_an_exploded_mesh_once(stack, monkeypatch):
    scene, asked, parts = exploded(stack, 0.5), [], stack.parts
    monkeypatch.setattr(rz.Mesh, "parts", property(lambda mesh: asked.append(mesh) or parts))
    assert colors(highlighted(scene, "lid", color="red")).count(rgba("red")) == 1
    assert asked == [stack]


def test_copies_of_a_mesh_share_its_highlighted_pieces(stack):
    copies = [rz.Object(stack, name=f"copy{k}", position=(5 * k, 0, 0)) for k in range(4)]
    scene = highlighted(copies, "lid", "copy2", color="red")
    assert [color == rgba("red") for color in colors(scene)] == [0, 1, 0, 1, 1, 0, 1]
    assert len({item.mesh for item in scene.objects}) == 3


def test_a_highlight_can_fill(stack):
    pixels = np.asarray(rz.render(highlighted(stack, "lid", color="red", fill="white")))[..., :3]
    assert (pixels == (255, 165, 165)).all(axis=2).sum() > 10_000
    assert (pixels == 255).all(axis=2).sum() > 10_000


def test_an_unknown_name_lists_the_known(stack):
    with pytest.raises(rz.RasterizerError, match="base, board, lid, not 'top'"):
        highlighted(stack, "top")
    with pytest.raises(rz.RasterizerError, match="no named"):
        highlighted(rz.box(), "top")


def test_halved_screws_stay_in_line_with_their_holes():
    vertices, faces = solids.drum(16)
    screws = [(vertices * (0.5, 2, 0.5) + (x, 1, 0), faces) for x in (-6, 6)]
    model = rz.Mesh(*solids.together(solids.cube((20, 2, 12)), *screws))
    whole, halved = exploded(model, 0.5), exploded(section(model, "z=0", toward="z"), 0.5)
    assert boxes(halved)[:3, :, :2] == pytest.approx(boxes(whole)[..., :2])
    assert boxes(halved)[1:3, :, 0].mean(axis=1) == pytest.approx([-6, 6])
    assert boxes(halved)[:, 1, 2] == pytest.approx(0)  # Bodies, caps and hatches.


@pytest.mark.parametrize("sides", [6, 16])
def test_fasteners_of_thin_plates_stay_in_line_with_their_holes(sides):
    def pin(sides, radius, low, high, x, z):
        vertices, faces = solids.drum(sides)
        return rz.Mesh(vertices * (radius, high - low, radius) + (x, (low + high) / 2, z), faces)

    parts = [rz.Mesh(*solids.cube((120, 2, 70), (0, y, 0))) for y in (-1, 21)]
    holes = list(itertools.product((-50, 50), (-25, 25)))
    for hole in holes:  # A spacer, a long screw and a nut. The middle of none is within a plate.
        parts += [pin(sides, 5, 0, 20, *hole), pin(16, 2, -7, 24, *hole), pin(6, 4, -5, -2, *hole)]
    after = boxes(exploded(rz.Scene(parts), 0.5))
    assert are_apart(after)
    assert after.mean(axis=1)[:2, ::2] == pytest.approx(0)
    assert after.mean(axis=1)[2:, ::2] == pytest.approx(np.repeat(holes, 3, axis=0))


@pytest.mark.parametrize(
    ("settings", "color"), [({"color": "teal"}, "teal"), ({"theme": "paper"}, "#f26a00")]
)
def test_the_colour_that_is_set_is_that_of_the_highlight(settings, color):
    scene = rz.load_scene("lander", highlight=["cabin"], **settings).scene
    assert colors(scene) == colors(highlighted(rz.load("lander"), "cabin", color=color))
    assert rgba(color) in colors(scene)
