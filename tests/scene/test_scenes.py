"""Objects, scenes, and framing them with a View."""

import gc
import io
import pickle
import weakref

import numpy as np
import pytest

import rasterizer as rz

SIZE = (640, 400)
CLOUD = rz.Mesh(np.random.default_rng(0).normal(size=(60, 3)) * (3, 1, 2) + (40, -7, 5))
LENSES = [None, rz.Perspective(100), rz.Perspective(keystone=True), rz.Perspective(focal=300)]
LENSES += [rz.Orthographic(), rz.Oblique(k=1)]


def filled(camera, points):
    """How far toward the picture's borders the farthest point lands, from 0 to 1."""
    return abs(camera.project(points, SIZE) / SIZE * 2 - 1).max()


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize("name", [None, "front", "left", "top", "bottom", "iso"])
def test_a_model_is_framed_whole_and_tightly(name, lens):
    camera = rz.View(name, lens=lens).fit(CLOUD, SIZE)
    assert filled(camera, CLOUD.vertices) == pytest.approx(0.9)


@pytest.mark.parametrize("lens", LENSES)
def test_framing_holds_through_a_turn(lens):
    camera = rz.View(lens=lens).fit(CLOUD, SIZE, turning=True)
    most = max(filled(camera.orbited(angle), CLOUD.vertices) for angle in range(360))
    assert 0.89 < most < 0.9 + 1e-9


def test_framing_holds_while_objects_move():
    scene = rz.Scene([rz.Object(CLOUD, velocity=(9, 0, 0), spin=(0, 0, 50))])
    camera = rz.View().fit(scene, SIZE, times=(0, 1, 2))
    for time in (0, 1, 2):
        drawing = rz.trace(scene.at(time), camera, size=SIZE)
        dots = drawing.seen.points[drawing.seen.pairs[:, 0], :2]
        assert len(dots) == 60
        assert abs(dots / SIZE * 2 - 1).max() < 0.9 + 1e-9


@pytest.mark.parametrize(("scale", "offset"), [(1e-40, 0), (1e40, 0), (1, 1e7), (2**-20, 1)])
def test_the_picture_is_the_same_at_any_scale_and_place(scale, offset):
    cube = rz.load("cube")
    moved = rz.Mesh(cube.vertices * scale + offset, cube.corners.reshape(-1, 4))
    assert np.array_equal(rz.render(moved, size=SIZE).pixels, rz.render(cube, size=SIZE).pixels)


@pytest.mark.parametrize("lens", [None, rz.Orthographic()])
@pytest.mark.parametrize("ends", [[(5, 5, 5), (5, 5, 5)], [(0, 0, 0), (0, 0, 1)]])
def test_a_point_or_a_line_seen_end_on_is_a_dot_in_the_middle(ends, lens):
    frame = rz.render(rz.Mesh.from_segments([ends]), rz.View("front", lens=lens), size=(9, 9))
    assert frame.pixels[4, 4, 0] == 255
    assert not frame.pixels[:2, :, 0].any()


@pytest.mark.parametrize(
    ("up", "name", "right", "top"),
    [
        ("y", "front", (1, 0, 0), (0, 1, 0)),
        ("y", "right", (0, 0, -1), (0, 1, 0)),
        ("y", "back", (-1, 0, 0), (0, 1, 0)),
        ("y", "top", (1, 0, 0), (0, 0, -1)),
        ("y", "bottom", (1, 0, 0), (0, 0, 1)),
        ("z", "front", (1, 0, 0), (0, 0, 1)),
        ("z", "left", (0, -1, 0), (0, 0, 1)),
        ("z", "top", (1, 0, 0), (0, 1, 0)),
    ],
)
def test_named_views(up, name, right, top):
    np.testing.assert_allclose(rz.View(name, up=up).fit(CLOUD).axes[:2], (right, top), atol=1e-12)


@pytest.mark.parametrize("lens", [None, rz.Orthographic()])
def test_zoom_enlarges_about_the_middle(lens):
    plain, zoomed = (rz.View(zoom=zoom, lens=lens).fit(CLOUD, SIZE) for zoom in (1, 2.5))
    assert filled(zoomed, CLOUD.vertices) == pytest.approx(2.5 * filled(plain, CLOUD.vertices))


def test_an_object_turns_and_scales_about_its_own_centre():
    bar = rz.Mesh.from_segments([(9, 0, 0, 11, 0, 0)])
    placed = rz.Object(bar, position=(0, 5, 0), rotation=(0, 0, 90), scale=3)
    np.testing.assert_allclose(rz.Scene([placed]).bounds, [(10, 2, 0), (10, 8, 0)])
    moving = rz.Scene([rz.Object(bar, velocity=(0, 0, 2), spin=(0, 30, 0))]).at(1).at(1)
    np.testing.assert_allclose(moving.bounds, [(9.5, 0, 4 - 0.75**0.5), (10.5, 0, 4 + 0.75**0.5)])
    assert moving.objects[0].position == (0, 0, 4)
    assert np.array_equal(pickle.loads(pickle.dumps(moving)).bounds, moving.bounds)


@pytest.mark.parametrize("edges", ["all", "feature"])
def test_objects_that_share_a_mesh_draw_as_copies_of_it_do(edges):
    rng, ship = np.random.default_rng(5), rz.load("ship")
    poses = [
        {"position": rng.normal(0, 3, 3), "rotation": rng.uniform(0, 360, 3), "scale": (1, -2, 1)}
        for _ in range(30)
    ]
    shared = [rz.Object(ship, **pose) for pose in poses]
    copies = [rz.Object(pickle.loads(pickle.dumps(ship)), **pose) for pose in poses]
    a, b = (
        rz.render(rz.Scene(o), None, rz.Style(edges=edges), size=SIZE) for o in (shared, copies)
    )
    assert np.array_equal(a.pixels, b.pixels)


def test_each_object_keeps_its_colour_and_width():
    bar = rz.Mesh.from_segments([(0, 0, 0, 10, 0, 0)])
    looks = [{"color": "red"}, {"width": 3}, {"color": "red"}, {"color": "lime"}]
    rows = (8.5, 5.5, 2.5, 0.5)
    scene = rz.Scene(
        rz.Object(bar, position=(0, y, 0), **o) for y, o in zip(rows, looks, strict=True)
    )
    frame = rz.render(scene, rz.Camera2D.from_bounds(0, 10, 0, 10), size=(10, 10))
    names = {(0, 0, 0): ".", (255, 0, 0): "r", (255, 255, 255): "w", (0, 255, 0): "g"}
    assert "".join(names[tuple(pixel)] for pixel in frame.pixels[:, 5, :3].tolist()) == ".r.www.r.g"


def test_an_outline_scaled_by_an_object_s_width_stays_within_the_limit():
    style = rz.Style(width=0.001, outline_width=2)
    drawing = rz.trace(rz.Object(rz.box(), width=5), None, style, size=SIZE)
    assert [pen.width for pen in drawing.seen.pens] == [5, 1000]


@pytest.mark.parametrize("plane", [{"near": 5}, {"far": -5}])
def test_one_clip_plane_far_from_a_speck_cuts_it_away(plane):
    view = rz.View(lens=rz.Orthographic(1, **plane))
    assert not rz.render(rz.Mesh([(1, 2, 3)]), view, size=(9, 9)).pixels[..., 0].any()


@pytest.mark.parametrize("edges", ["all", "feature"])
@pytest.mark.parametrize(
    "change",
    [{"position": (0.4, 0.2, 0)}, {"scale": 3}, {"color": "red"}, {"edges": "none"}, {"dots": 4}],
)
def test_an_earlier_scene_of_the_same_meshes_leaves_no_trace_in_the_next(edges, change):
    def pixels(first, second, **change):
        scene = rz.Scene([first, rz.Object(second, rotation=(10, 20, 30), **change)])
        return scene, rz.render(scene, style=rz.Style(edges=edges), size=(64, 48)).pixels

    meshes = rz.box(), rz.box((2, 0.5, 0.5))
    (earlier, _), (later, found) = pixels(*meshes), pixels(*meshes, **change)
    assert (found == pixels(rz.box(), rz.box((2, 0.5, 0.5)), **change)[1]).all()
    moved = not change.keys().isdisjoint({"position", "scale"})
    assert (later.packing.vertices is earlier.packing.vertices) == moved


def test_a_scene_does_not_keep_its_meshes_alive():
    meshes = [rz.box(1 + k) for k in range(9)]
    rz.render(rz.Scene(meshes), style=rz.Style(edges="feature"), size=(8, 8))
    reference = weakref.ref(meshes[0])
    del meshes
    gc.collect()
    assert reference() is None


def test_rendering_a_mesh_does_not_keep_it_alive():
    mesh = rz.box()
    rz.render(mesh, size=(8, 8))
    reference = weakref.ref(mesh)
    gc.disable()
    try:
        del mesh
        assert reference() is None
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rz.Scene(CLOUD), "list of objects"),
        (lambda: rz.Object("ship.obj"), "expected a Mesh"),
        (lambda: rz.render(CLOUD, rz.Style()), "camera must be"),
        (lambda: rz.render(CLOUD, None, "dark"), "style must be"),
        (lambda: rz.Object(CLOUD, scale=(1, 0, 1)), "scale must not be 0"),
        (lambda: rz.render(rz.Object(CLOUD, scale=1e100)), "past the limit"),
        (lambda: rz.Object(CLOUD).at("1"), "seconds must be a finite number"),
        (lambda: rz.Style(antialias=np.ones(2)), "antialias must be True or False"),
        (lambda: rz.render(CLOUD, size=SIZE).save(io.BytesIO()), "a str or a Path"),
        (lambda: rz.trace(CLOUD).save(None), "a str or a Path"),
        (lambda: rz.View("rear"), "front, back"),
        (lambda: rz.View("top", eye=(1, 2, 3)), "not both"),
        (lambda: rz.View(stage=(0.5, 1.2)).fit(CLOUD), "stage must be between"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(rz.RasterizerError, match=message):
        call()


def test_corpus_cases(corpus):
    def case(name):
        return rz.load(corpus / "cases" / f"{name}.obj")

    quads = rz.render(case("quads")).pixels
    assert np.array_equal(rz.render(case("far_from_origin")).pixels, quads)
    assert np.array_equal(rz.render(case("tiny")).pixels, quads)
    ends = rz.trace(case("look_straight_down"), rz.Camera((0, 10, 0))).visible.reshape(-1, 2)
    assert max(np.ptp(ends, axis=0)) == pytest.approx(2 * min(np.ptp(ends, axis=0)))
    assert not len(rz.trace(case("concave_u"), rz.View("front")).hidden)
    for edges in ("all", "feature"):
        assert len(rz.trace(case("polyline"), None, rz.Style(edges=edges)).visible) == 4
    spire = case("z_up_spire")
    pixels = rz.View(up="z").fit(spire).project(spire.vertices, (1920, 1080))
    assert pixels[:, 1].argmin() == spire.vertices[:, 2].argmax()


def test_an_object_s_own_feature_lines_are_drawn_as_the_style_s_are():
    part, look = rz.load("lander"), {"edges": "feature", "hidden": "dashed"}
    own = rz.trace(rz.Object(part, **look), size=(320, 240))
    styled = rz.trace(part, style=rz.Style(**look), size=(320, 240))
    assert np.array_equal(rz.draw(own).pixels, rz.draw(styled).pixels)
    assert own.svg() == styled.svg()
