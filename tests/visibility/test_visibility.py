"""Hidden lines against a ray caster, and against answers that can be worked out by hand."""

import numpy as np
import pytest
import solids
from raycast import SIZE, cameras, disagreements, distances
from solids import SCENES

import rasterizer as rz


@pytest.mark.parametrize("name", SCENES)
def test_agrees_with_a_ray_caster(name):
    rng = np.random.default_rng(list(name.encode()))
    mesh = rz.Mesh(*SCENES[name](rng))
    counts = [disagreements(mesh, camera, samples=350) for camera in cameras(rng, mesh)]
    wrong, sampled = np.sum(counts, 0)
    assert sampled > 1000
    assert wrong <= sampled / 1000, counts


@pytest.mark.parametrize(("scale", "offset"), [(1e-30, 0), (1e30, 0), (1, 1e8), (1e-6, 1)])
def test_scale_and_distance_from_the_origin_do_not_matter(scale, offset):
    vertices, faces = solids.soup(np.random.default_rng(4), 40, 0.5)
    plain, moved = (rz.trace(rz.Mesh(v, faces)) for v in (vertices, vertices * scale + offset))
    np.testing.assert_allclose(moved.visible, plain.visible, atol=0.02)
    np.testing.assert_allclose(moved.hidden, plain.hidden, atol=0.02)


@pytest.mark.parametrize("name", ["crossed tori", "hub fans"])
def test_spans_do_not_depend_on_resolution_or_threads(name):
    mesh = rz.Mesh(*SCENES[name](None))
    small, large = (rz.trace(mesh, size=(side, side), threads=1) for side in (64, 4096))
    assert length(large.visible) == pytest.approx(64 * length(small.visible), rel=1e-5)
    assert np.array_equal(rz.trace(mesh, size=(4096, 4096), threads=3).visible, large.visible)


@pytest.mark.parametrize("name", ["dense torus", "hub fans", "rim fans", "voxels"])
def test_there_are_no_specks_or_gaps(name):
    """An edge of these is cut only at a true outline, so no piece of it is short and alone."""
    mesh = rz.Mesh(*SCENES[name](np.random.default_rng(1)))
    drawing = rz.trace(mesh, size=SIZE)
    for spans in (drawing.seen, drawing.unseen):
        inner = spans.pairs[(spans.pairs >= len(mesh.vertices)).all(1)]
        assert (np.linalg.norm(np.diff(spans.points[inner, :2], axis=1), axis=2) > 0.04).all()
    if name.endswith("fans"):  # It is convex, so only an edge on the outline can be cut at all.
        assert len(drawing.visible) + len(drawing.hidden) <= len(mesh.edges) + 8


def length(spans):
    return np.linalg.norm(spans[:, 1] - spans[:, 0], axis=1).sum()


def from_the_front(vertices, faces, segments, **style):
    """The spans of loose segments among faces, where a unit is 10 pixels from the bottom left."""
    lines = rz.Mesh.from_segments(segments)
    scene = rz.Scene([rz.Mesh(vertices, faces), lines])
    camera = rz.Camera((5, 5, 50), (5, 5, 0), lens=rz.Orthographic(10))
    drawing = rz.trace(scene, camera, rz.Style(edges="loose", **style), size=(100, 100))
    return [
        sorted(np.round(spans * (0.1, -0.1) + (0, 10), 4).reshape(-1, 4).tolist())
        for spans in (drawing.visible, drawing.hidden)
    ]


SQUARE = [(2, 2, 0), (8, 2, 0), (8, 8, 0), (2, 8, 0)]


@pytest.mark.parametrize("faces", [[[0, 1, 2, 3]], [[0, 1, 2], [0, 2, 3]], [[0, 1, 2], [3, 2, 0]]])
@pytest.mark.parametrize(
    ("segment", "visible", "hidden"),
    [
        ((0, 5, -1, 10, 5, -1), [[0, 5, 2, 5], [8, 5, 10, 5]], [[2, 5, 8, 5]]),
        ((0, 5, 1, 10, 5, 1), [[0, 5, 10, 5]], []),
        ((0, 5, 0, 10, 5, 0), [[0, 5, 10, 5]], []),
        ((0, 5, -1e-3, 10, 5, -1e-3), [[0, 5, 2, 5], [8, 5, 10, 5]], [[2, 5, 8, 5]]),
        ((0, 5, 4, 10, 5, -6), [[0, 5, 4, 5], [8, 5, 10, 5]], [[4, 5, 8, 5]]),
        ((1, 1, -1, 9, 9, -1), [[1, 1, 2, 2], [8, 8, 9, 9]], [[2, 2, 8, 8]]),
        ((1, 2, -1, 9, 2, -1), [[1, 2, 2, 2], [8, 2, 9, 2]], [[2, 2, 8, 2]]),
    ],
    ids=["behind", "in front", "on it", "just behind", "through", "behind the seam", "at a side"],
)
def test_a_line_and_a_square(faces, segment, visible, hidden):
    assert from_the_front(SQUARE, faces, [segment]) == [visible, hidden]


def test_a_t_junction_lets_nothing_through():
    vertices = [*SQUARE, (5, 2, 0), (5, 8, 0), (5, 4.7, 0), (8, 4.7, 0)]
    faces = [[0, 4, 5, 3], [4, 1, 7, 6], [6, 7, 2, 5]]
    assert from_the_front(vertices, faces, [(5, 3, -1, 5, 7, -1)]) == [[], [[5, 3, 5, 7]]]


def test_a_line_shows_through_the_notch_of_a_concave_face():
    outline = [(1, 1), (9, 1), (9, 9), (6, 9), (6, 3), (4, 3), (4, 9), (1, 9)]
    found = from_the_front([(*xy, 0) for xy in outline], [range(8)], [(2, 6, -1, 8, 6, -1)])
    assert found == [[[4, 6, 6, 6]], [[2, 6, 4, 6], [6, 6, 8, 6]]]


def test_lines_on_tilted_faces_show_though_a_file_rounds_them():
    rng = np.random.default_rng(2)
    for _ in range(20):
        corners = rng.uniform(-1, 1, (3, 3))
        ends = rng.dirichlet((1, 1, 1), 20) @ corners
        pairs = np.arange(3, 23).reshape(-1, 2)
        mesh = rz.Mesh(np.round([*corners, *ends], 6), [[0, 1, 2]], pairs)
        assert not len(rz.trace(mesh).hidden)


def test_a_cube_shows_nine_edges_and_hides_three():
    drawing = rz.trace(rz.Mesh(*solids.cube()))
    assert (len(drawing.visible), len(drawing.hidden)) == (9, 3)
    shown = rz.trace(rz.Mesh(*solids.cube()), None, rz.Style(hidden="show"))
    assert (len(shown.visible), len(shown.hidden)) == (12, 0)


def test_from_inside_a_cube_its_walls_hide_what_is_outside():
    room = rz.Mesh(*solids.together(solids.cube(2), solids.cube(at=(0, 0, -4))))
    drawing = rz.trace(room, rz.Camera((0, 0, 0), (0, 0, -1), lens=rz.Perspective(120)))
    assert (len(drawing.visible), len(drawing.hidden)) == (8, 12)


def test_a_dot_behind_a_face_is_hidden():
    mesh = rz.Mesh([*SQUARE, (4, 4, -1), (6, 6, 1)], [[0, 1, 2, 3]], points=[4, 5])
    camera = rz.Camera((5, 5, 50), (5, 5, 0), lens=rz.Orthographic(10))
    pixels = rz.render(mesh, camera, size=(100, 100)).pixels
    assert (pixels[60, 40, 0], pixels[40, 60, 0]) == (0, 255)


def test_objects_hide_one_another():
    cube = rz.Mesh(*solids.cube())
    scene = rz.Scene([rz.Object(cube, scale=3), rz.Object(cube, position=(0, 0, -4), color="red")])
    drawing = rz.trace(scene, rz.View("front"), size=SIZE)
    assert (len(drawing.visible), len(drawing.hidden)) == (4, 20)
    assert distances([np.divide(SIZE, 2)], drawing.visible) > 300


@pytest.mark.parametrize("name", ["teapot", "fandisk", "ship_kenney_craft_miner", "stanford-bunny"])
def test_real_models_agree_with_a_ray_caster(corpus, name):
    mesh = rz.load(corpus / "models" / f"{name}.obj")
    camera = rz.View(azimuth=200, zoom=1.2).fit(mesh, SIZE)
    assert disagreements(mesh, camera, samples=250)[0] == 0
