"""In a crowd's pixels, triangles far thinner than a pixel hide nothing, and that cannot be seen."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from raycast import behind_a_face, distances

import rasterizer as rz
from benchmarks import shapes
from rasterizer.visibility import crowds
from rasterizer.visibility.hairlines import WIDTH, without_hairlines

SIZE = 128, 128
CROWDS = {
    "needles": lambda: rz.Mesh(*shapes.needles(30_000)),
    "lawn": lambda: rz.Mesh(*shapes.lawn(80_000)),
    "gratings": lambda: rz.Mesh(*shapes.gratings(24_000)),
}


def with_a_wall(mesh):
    """A square through the middle."""
    turns = 2 * np.pi * np.arange(4) / 4
    rim = np.stack([np.cos(turns), np.sin(turns), 0 * turns], 1) * np.ptp(mesh.bounds, 0).max() / 2
    wall = rz.Mesh(rim + mesh.bounds.mean(0), [[0, 1, 2, 3]])
    return rz.Scene([rz.Object(mesh), rz.Object(wall)])


def ink(frame):
    return frame.pixels[..., 0].astype(int)


@pytest.mark.parametrize("name", CROWDS)
@pytest.mark.parametrize("walled", [False, True])
def test_the_pixels_are_all_but_those_of_the_visible_spans(name, walled):
    subject = with_a_wall(CROWDS[name]()) if walled else CROWDS[name]()
    drawing = rz.trace(subject, size=SIZE)
    assert drawing.ink
    quick, slow = ink(rz.draw(drawing)), ink(rz.draw(replace(drawing, ink=None)))
    errors = abs(quick - slow)[quick + slow > 0]
    assert errors.mean() < 1
    assert errors.max() < 255 * 2 * WIDTH  # A slanting line is a little wider than a level one.


@pytest.mark.parametrize(
    "style",
    [
        rz.Style(),
        rz.Style(edges="feature", hidden="dashed"),
        rz.Style(depth_cue=0.8),
        rz.Style(fill="gray", antialias=False),
    ],
)
@pytest.mark.parametrize("threads", [1, 3])
def test_render_gives_the_pixels_of_the_trace(style, threads):
    scene = with_a_wall(CROWDS["needles"]())
    drawing = rz.trace(scene, style=style, size=SIZE)
    assert drawing.ink
    frame = rz.render(scene, style=style, size=SIZE, threads=threads)
    assert np.array_equal(frame.pixels, rz.draw(drawing).pixels)


def test_a_still_and_a_movie_sample_nothing(monkeypatch, tmp_path):
    animation = rz.Animation(CROWDS["gratings"](), size=SIZE, frames=2)
    traced = rz.draw(animation.trace(0))
    monkeypatch.delattr(crowds, "sampled_cuts")
    assert np.array_equal(animation.render(0).pixels, traced.pixels)
    animation.save(tmp_path / "turning.apng")
    with Image.open(tmp_path / "turning.apng") as movie:
        assert np.array_equal(np.array(movie.convert("RGBA")), traced.pixels)


def test_a_wide_face_of_thin_triangles_still_hides():
    needles = CROWDS["needles"]()
    behind = rz.Mesh(needles.vertices * (0.6, 0.6, 0.2) - (0, 0, 1), needles.corners.reshape(-1, 3))
    turns = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    disc = rz.Mesh(np.stack([np.cos(turns), np.sin(turns), 0 * turns], 1), [list(range(2000))])
    beside = rz.Object(needles, position=(2.3, 0, 0))
    scene, size = rz.Scene([rz.Object(behind), rz.Object(disc), beside]), (160, 80)
    camera = rz.Camera((1.2, 0, 9), (1.2, 0, 0), lens=rz.Orthographic(2.6))
    drawing = rz.trace(scene, camera, size=size)
    assert drawing.ink
    x, y = camera.project(np.zeros((1, 3)), size)[0].astype(int)
    assert not ink(rz.draw(drawing))[y - 15 : y + 15, x - 15 : x + 15].any()


@pytest.mark.parametrize(
    "style",
    [
        rz.Style(hidden="dim", color="#ffffff80"),
        rz.Style(hidden="dim", hidden_width=2),
        rz.Style(hidden="dim", width=0.5),
        rz.Style(hidden="dim", depth_cue=0.8),
    ],
)
def test_hidden_ink_that_could_show_beside_a_visible_line_is_kept(style):
    drawing = rz.trace(CROWDS["needles"](), style=style, size=SIZE)
    assert drawing.crowded
    assert not drawing.ink


def test_lines_of_two_colours_hide_each_other():
    needles = CROWDS["needles"]()
    scene = rz.Scene([rz.Object(needles), rz.Object(needles, position=(0.1, 0, 0), color="red")])
    drawing = rz.trace(scene, size=SIZE)
    assert drawing.crowded
    assert not drawing.ink


def test_a_fine_mesh_that_is_no_crowd_is_inked_exactly():
    assert not rz.trace(rz.Mesh(*shapes.fans(8_000)), size=(64, 64)).ink


@pytest.mark.parametrize("seed", range(6))
def test_what_hairlines_hide_is_within_their_width_of_a_line_that_a_ray_caster_sees(seed):
    """Blades and two plates in a patch of 3 x 3 pixels. One side of each blade is not drawn."""
    random, count = np.random.default_rng(seed), 120
    feet, tips = random.uniform(0, 3, (2, count, 3))
    sideways = np.cross(tips - feet, (0, 0, 1))
    sideways *= random.uniform(0, 0.06, (count, 1)) / np.linalg.norm(sideways, axis=1)[:, None]
    sideways[:2] *= 12
    corners = np.stack([feet - sideways, feet + sideways, tips], 1)
    corners[..., 2] = random.uniform(0, 3, (count, 1))  # So that none passes through another.
    points = np.pad(corners.reshape(-1, 3), ((0, 0), (0, 1)))
    triangles = np.arange(3 * count, dtype=np.int32).reshape(-1, 3)
    sides = np.stack([triangles, np.roll(triangles, 1, 1)], 2)
    drawn = np.ones((count, 3), bool)
    drawn[np.arange(2, count), random.integers(3, size=count - 2)] = False
    thick = without_hairlines(points, triangles, sides[drawn], 1)
    assert len(thick) <= 2

    a, b = points[sides[drawn].T, :3]
    on_lines = (a + (b - a) * np.linspace(0, 1, 80)[:, None, None]).reshape(-1, 3)
    camera = rz.Camera((0, 0, 9), (0, 0, 0), lens=rz.Orthographic(9))
    hidden = behind_a_face(on_lines, corners, camera)
    added = on_lines[hidden][::10]
    added = added[~behind_a_face(added, points[thick, :3], camera)]
    assert len(added) > 100
    step = np.linalg.norm(b - a, axis=1).max() / 79
    seen = np.repeat(on_lines[~hidden, None, :2], 2, 1)
    assert distances(added[:, :2], seen).max() <= WIDTH + step
