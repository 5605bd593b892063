"""What a piece keeps of the mesh that it was cut from."""

import numpy as np
import pytest
import solids
from chosen_lines import chosen, total_length

import rasterizer as rz
from rasterizer.curves.segments import Kind
from rasterizer.figures.exploding import exploded
from rasterizer.figures.sections import section
from rasterizer.mesh.pieces import Each, subset
from rasterizer.mesh.precision import precision_of


def length_below(ends, level):
    """Of the lines' parts that have y under a level."""
    low, high = np.sort(ends[..., 1], axis=1).T
    shares = np.where(high > low, (level - low) / (high - low + 1e-300), low < level).clip(0, 1)
    return (np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) * shares).sum()


def test_a_cut_through_a_fillet_keeps_the_tangent_edges_that_are_left():
    angles = np.linspace(0, np.pi / 2, 9)
    profile = [
        (4, -4),
        *zip(3 + np.cos(angles), 3 + np.sin(angles), strict=True),
        (-4, 4),
        (-4, -4),
    ]
    rings = np.array([[(x, y, z) for x, y in profile] for z in (0, 5)])
    vertices, faces = solids.sheet(rings, closed=(False, True))
    bar, style = rz.Mesh(vertices, faces), rz.Style(edges="tangent")
    assert total_length(chosen(bar, style)[0]) == pytest.approx(10)
    for plane, length in ("y=3.1", 5), ("z=1", 2):
        assert total_length(chosen(section(bar, plane), style)[0]) == pytest.approx(length)


def test_it_keeps_the_precision():
    vertices, faces = solids.torus(12, 8)
    mesh = rz.Mesh(vertices.astype(np.float32), faces)
    assert {precision_of(o.mesh) for o in section(mesh, "x=0.1").objects} == {precision_of(mesh)}


@pytest.mark.parametrize(
    "figure", [lambda s: section(s, "x=0", toward="-x"), lambda s: exploded(s, 1)]
)
def test_parts_keep_their_hues(figure):
    whole = rz.Object(rz.load("fighter"), color_by="part")
    hues = {item.mesh.parts: item.color for item in whole.parts}
    assert len(hues) > 2
    assert all(item.color == hues[item.mesh.parts] for item in figure(whole).objects)


def test_hatch_lines_are_thin():
    drawing = rz.trace(section(rz.box(), "z"), style=rz.Style(width=3))
    assert 'stroke-width="1.5"' in drawing.svg()


def test_real_parts_have_the_same_tangent_edges_when_cut(corpus):
    style = rz.Style(edges="tangent")
    for path in sorted((corpus.parent / "parts").glob("*.stl")):
        mesh = rz.load(path)
        level = float(mesh.bounds[:, 1] @ (0.47, 0.53))
        ends, kinds = chosen(section(mesh, f"y={level}", toward="y"), style)
        expected = length_below(chosen(mesh, style)[0], level)
        assert total_length(ends[kinds == Kind.TANGENT]) == pytest.approx(expected, 1e-3), path


def test_values_follow_a_cut_in_the_range_of_the_whole():
    box = rz.box(2)
    heights = box.vertices[box.vertex_from_given, 1]
    body, *covers = rz.section(rz.Object(box, values=heights), "y=0.5", toward="y").objects
    assert np.asarray(body.values) == pytest.approx(
        body.mesh.vertices[body.mesh.vertex_from_given, 1]
    )
    assert body.value_range == (-1, 1)
    assert covers and all(cover.values is None for cover in covers)


def test_values_on_edges_follow_a_cut():
    box = rz.box(2)

    def direction(mesh):
        return np.ptp(mesh.vertices[mesh.edges], axis=1).argmax(axis=1)

    body = rz.section(rz.Object(box, edge_values=direction(box)), "y=0.5", toward="y").objects[0]
    old = body.mesh.vertices[body.mesh.edges][..., 1].min(axis=1) < 0
    assert old.sum() == 8
    assert np.array_equal(np.asarray(body.edge_values)[old], direction(body.mesh)[old])


def test_a_cut_model_keeps_the_colours_of_its_vertices():
    box = rz.box()
    red = rz.Mesh(box.vertices, box.faces, colors=[(255, 0, 0)] * 8)
    cut = rz.section(rz.Object(red, color_by="vertex"), "y", toward="y")
    pixels = rz.render(cut, style=rz.Style(width=3), size=(80, 80)).pixels[..., :3]
    assert (pixels == (255, 0, 0)).all(axis=2).any()


def test_one_name_to_highlight_may_list_several():
    scene = rz.Scene([rz.Object(rz.box(), name=name) for name in "abc"])
    a, b, c = (item.color for item in rz.highlighted(scene, "a,c").objects)
    assert a == c != b


def test_flush_solids_stay_a_union_when_cut():
    cross = rz.Mesh(*solids.together(solids.cube((3, 1, 1)), solids.cube((1, 3, 1))))
    ends, _ = chosen(section(cross, "z"), rz.Style(edges="crease,intersection"))
    assert total_length(ends[ends[..., 2].max(axis=1) < -0.499]) == pytest.approx(12)


def test_figures_take_names_and_lists():
    lander = rz.load("lander")
    for figure, how in (rz.section, "y"), (rz.exploded, 0.5), (rz.highlighted, "cabin"):
        assert np.array_equal(figure(["lander"], how).bounds, figure(lander, how).bounds)


@pytest.mark.parametrize("seed", range(5))
def test_a_piece_keeps_the_name_of_each_face_line_and_point(tmp_path, seed):
    rng, text = np.random.default_rng(seed), "v 0 0 0\n"
    for part in range(30):
        text += f"o part{part}\n"
        for kind in rng.choice(["f -3 -2 -1", "l -2 -1", "p -1"], rng.integers(1, 4)):
            text += "v {} {} {}\nv {} {} {}\nv {} {} {}\n{}\n".format(*rng.random(9), kind)
    (tmp_path / "parts.obj").write_text(text)
    whole = rz.load(tmp_path / "parts.obj")
    whole = whole.select(*whole.parts[::2], *whole.parts[::3])

    def names(mesh, field):
        return [s.names for s in mesh.sections for _ in getattr(s, field)]

    counts = whole.face_count, len(whole.lines), len(whole.points)
    kept = Each._make(np.flatnonzero(rng.random(count) < 0.3) for count in counts)
    for field, some in zip(("faces", "lines", "points"), kept, strict=True):
        assert names(subset(whole, kept), field) == [names(whole, field)[k] for k in some]
