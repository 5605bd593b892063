"""The feature lines of scans and twisted extrusions, against shapes whose lines are known."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from organic import ball, peanut, ring, skyline, stroke_lengths, total_length, twisted
from raycast import behind_a_face, distances
from solids import cube, spoiled, together

import rasterizer as rz
from rasterizer.curves.smooth.regions import regions_of

SIZE, FEATURE = (500, 500), rz.Style(edges="feature")
SQUARE_ON = rz.Camera(eye=(0, 0, 9), lens=rz.Orthographic(height=2.5))  # 200 pixels to a unit.
NOISY, PEANUT = rz.Mesh(*ball(5, 0.15)), rz.Mesh(*peanut())
THREAD = rz.Mesh(*twisted(ring(32, 1, 0.15), 2, 4, 200))
SCREW = rz.Mesh(*twisted(ring(4, 1), 3, 1, 120))
views = st.builds(rz.View, azimuth=st.integers(0, 359), elevation=st.integers(-80, 80))


def trace(subject, camera=SQUARE_ON, size=SIZE, **changes):
    return rz.trace(subject, camera, rz.Style(**{"edges": "feature", **changes}), size=size)


def of_kind(drawing, kind):
    return drawing.visible[drawing.sources.kind == kind]


@settings(max_examples=8)
@given(views)
def test_a_noisy_ball_is_one_circle(view):
    drawing = trace(NOISY, camera := view.fit(NOISY, SIZE))
    radii = np.linalg.norm(drawing.visible - camera.project(np.zeros((1, 3)), SIZE), axis=2)
    assert radii.min() > 0.93 * radii.max()
    assert total_length(drawing.visible) == pytest.approx(2 * np.pi * radii.mean(), rel=0.08)
    assert set(drawing.sources.kind) == {"silhouette"}


@pytest.mark.parametrize("mesh", [NOISY, PEANUT, THREAD, SCREW], ids=["ball", "peanut", "a", "b"])
@settings(max_examples=4)
@given(views, st.sampled_from([120, 500]))
def test_the_outer_outline_has_no_gap(mesh, view, side):
    camera = view.fit(mesh, size := (side, side))
    assert distances(skyline(mesh, camera, size), trace(mesh, camera, size).visible).max() < 2.5


@settings(max_examples=6)
@given(views)
def test_strokes_are_pieces_of_the_visible_edges_and_few_are_short(view):
    camera = view.fit(PEANUT, SIZE)
    drawing, every = trace(PEANUT, camera), trace(PEANUT, camera, edges="all").visible
    assert distances(of_kind(drawing, "silhouette").mean(1), every).max() < 0.2
    assert (stroke_lengths(drawing.seen) < 6).mean() <= 0.1


@pytest.mark.parametrize(("levels", "noise"), [(5, 0.0), (5, 0.05), (6, 0.1)])
def test_a_groove_is_a_valley_along_its_floor(levels, noise):
    creases = of_kind(trace(rz.Mesh(*peanut(levels, noise))), "crease")
    floor = creases[abs(creases[..., 1] - 250).max(1) < 3]
    # The floor's radius is 170 pixels. Any other crease is a ridge on one of the groove's lips.
    assert 0.9 * 340 < total_length(floor) < 1.05 * 340
    assert abs(creases[..., 1] - 250).max() < 60


def test_ridges_are_visible_and_lie_by_the_surface():
    mesh = rz.Mesh(
        PEANUT.vertices[:, (1, 0, 2)] @ [[0.8, 0, 0.6], [0, 1, 0], [-0.6, 0, 0.8]], PEANUT.faces
    )
    drawing = trace(mesh)
    creases = drawing.sources.kind == "crease"
    across, depths = (drawing.visible[creases].mean(1) - 250) / (200, -200), drawing.sources.depth
    points = np.column_stack([across, 9 - depths[creases].mean(1)])
    corners, back = mesh.vertices[mesh.faces], np.array([0, 0, 0.1])
    assert len(points) > 30
    assert not behind_a_face(points, corners, SQUARE_ON).any()
    assert behind_a_face(points - back, corners, SQUARE_ON).all()


@pytest.mark.parametrize(("power", "stretch"), [(16, 1), (4, 10)])
def test_no_ridge_strays_outside_the_outline_of_a_coarse_model(power, stretch):
    """A rounded cube, which is convex, and whose middle may be pulled out into long triangles."""
    points, faces = ball(4, 0.02, radius=lambda p: (p**power).sum(1) ** (-1 / power))
    points[:, 0] += (stretch - 1) * np.sign(points[:, 0].round(9))
    mesh, length = rz.Mesh(points, faces), 0
    for azimuth in range(10, 90, 15):
        camera = rz.View(azimuth=azimuth, elevation=azimuth / 2).fit(mesh, SIZE)
        ridges = of_kind(trace(mesh, camera), "crease")
        body = shapely.MultiPoint(camera.project(mesh.vertices, SIZE)).convex_hull
        assert shapely.distance(shapely.points(ridges), body).max(initial=0) < 0.5
        length += total_length(ridges)
    assert length > 200


def test_kinds_select_the_lines():
    whole = trace(PEANUT)
    for kind in ("silhouette", "crease"):
        alone = trace(PEANUT, edges=kind)
        assert set(alone.sources.kind) == {kind}
        assert total_length(alone.visible) == pytest.approx(
            total_length(of_kind(whole, kind)), rel=0.1
        )
    assert not len(trace(PEANUT, edges="crease", crease_angle=180).visible)


def test_all_edges_are_left_alone():
    drawing = trace(NOISY, edges="all", hidden="show", outline_width=3)
    assert set(range(len(NOISY.edges))) == set(drawing.sources.edge.tolist())


@pytest.mark.parametrize(
    ("mesh", "radius", "height", "turns"), [(THREAD, 1.15, 2, 4), (SCREW, 1, 3, 1)], ids="ab"
)
def test_a_twisted_extrusion_shows_its_helix_and_little_else(mesh, radius, height, turns):
    middle = (0, height / 2, 0)
    camera = rz.Camera(eye=(0, height / 2, 9), target=middle, lens=rz.Orthographic(height=3.2))
    drawing, t = trace(mesh, camera), np.linspace(0.03, 0.97, 400)
    angles = 2 * np.pi * turns * t
    crest = np.column_stack([radius * np.cos(angles), height * t, radius * np.sin(angles)])
    assert distances(camera.project(crest[crest[:, 2] > 0.4], SIZE), drawing.visible).max() < 2
    every = trace(mesh, camera, edges="all")
    assert total_length(drawing.visible) < 0.12 * total_length(every.visible)


@pytest.mark.parametrize("hidden", ["dashed", "show"])
@pytest.mark.parametrize("own", [False, True])
def test_a_ball_behind_a_wall_is_one_hidden_circle(hidden, own):
    wall = rz.Object(rz.Mesh(*cube((3, 3, 0.1), at=(0, 0, 2))), edges="none")
    scene = rz.Scene([rz.Object(NOISY, hidden=hidden if own else None), wall])
    drawing = trace(scene, hidden="hide" if own else hidden)
    circle = drawing.visible if hidden == "show" else drawing.hidden
    assert abs(np.linalg.norm(circle - 250, axis=2) - 200).max() < 8
    assert total_length(circle) == pytest.approx(2 * np.pi * 200, rel=0.05)
    assert not len(drawing.hidden if hidden == "show" else drawing.visible)


def test_no_hidden_line_runs_beside_the_outline():
    assert total_length(trace(NOISY, hidden="dashed").hidden) < 30


def test_an_outline_shows_through_narrow_slits():
    bars = together(*(cube((0.08, 3, 0.1), at=(x, 0, 2)) for x in np.arange(-1.2, 1.2, 0.1)))
    scene = rz.Scene([NOISY, rz.Object(rz.Mesh(*bars), edges="none")])
    slits = np.round((trace(scene).visible.mean(1)[:, 0] - 260) / 20)
    assert set(slits) >= set(range(-9, 9))


def test_a_cube_in_the_mesh_of_a_scan_keeps_its_lines():
    box, (points, faces) = cube(0.6, at=(2, 0, 0)), peanut()
    both = rz.Mesh(*together((points, faces.tolist()), box))
    camera = rz.View(azimuth=40, elevation=30).fit(both, SIZE)
    alone, spans = trace(rz.Mesh(*box), camera).visible, trace(both, camera).visible
    assert len(alone) == 9
    assert all(abs(spans - span).max((1, 2)).min() < 1e-6 for span in alone)


def test_instances_are_drawn_as_each_is_alone():
    poses = [((-0.6, 0, 0), (0, 0, 40), 0.5), ((0.6, 0, 0), (30, 0, 0), (-0.5, 0.5, 0.4))]
    objects = [rz.Object(PEANUT, position=p, rotation=r, scale=s) for p, r, s in poses]
    both = trace(rz.Scene(objects))
    for number, one in enumerate(objects):
        own, alone = both.visible[both.sources.object == number], trace(one).visible
        assert total_length(own) == pytest.approx(total_length(alone), rel=0.01)
        assert distances(own.mean(1), alone).max() < 0.5


def test_lines_do_not_blink_in_a_turntable():
    turns = [rz.Object(PEANUT, rotation=(25, 0.25 * k, 10)) for k in range(12)]
    frames, blinks = [trace(turn).visible for turn in turns], 0.0
    for before, now, after in zip(frames, frames[1:], frames[2:], strict=False):
        gaps = np.minimum(distances(now.mean(1), before), distances(now.mean(1), after))
        blinks += total_length(now[gaps > 3]) / total_length(now)
    assert blinks / 10 < 0.005


def test_a_far_object_does_not_vanish():
    assert len(trace(rz.Object(NOISY, scale=0.004)).visible)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("hidden", ["hide", "dim"])
def test_a_damaged_scan_is_drawn_from_anywhere(seed, hidden):
    points, faces = peanut(seed=seed)
    mesh = rz.Mesh(*spoiled(np.random.default_rng(seed), points, faces.tolist()))
    for eye, target in ((0, 1, 3), (0, 0, 0)), ((0, 0, 0), (1, 1, 0)), (points[9], (0, 0, 0)):
        spans = trace(mesh, rz.Camera(eye=eye, target=target), hidden=hidden).visible
        assert len(spans)
        assert np.isfinite(spans).all()
    assert not len(trace(mesh, rz.Camera(eye=(0, 0, 3), target=(0, 0, 9)), hidden=hidden).visible)


@pytest.mark.parametrize("name", ["stanford-bunny", "beast", "spot", "teapot"])
def test_real_models_have_few_short_strokes(corpus, name):
    mesh = rz.load(corpus / "models" / f"{name}.obj")
    for azimuth, elevation in (0, 0), (100, 20), (230, -40):
        drawing = rz.trace(mesh, rz.View(azimuth=azimuth, elevation=elevation), FEATURE)
        assert (stroke_lengths(drawing.seen) < 6).mean() < 0.1


def test_tiles_on_a_curved_sheet_keep_their_folds():
    i, j = np.mgrid[:49, :49]
    heights = 0.9 * (i // 2 % 2) * (j // 2 % 2) + 3 * np.sin(i / 9 + j * j / 500) * np.cos(j / 7)
    points, at = np.stack([i, j, heights], -1).reshape(-1, 3), (49 * i + j)[:-1, :-1, None]
    mesh = rz.Mesh(points, (at + np.array([0, 49, 50, 0, 50, 1])).reshape(-1, 3))
    assert regions_of(mesh) is not None
    camera = rz.Camera((24, 24, 99), (24, 24, 0), lens=rz.Orthographic(height=50))
    drawing = rz.trace(mesh, camera, rz.Style(edges="crease"), size=(1000, 1000))
    # There are 12 x 12 tiles, each with a square top of side 1 and a foot of twice that girth.
    assert total_length(drawing.visible) / 20 > 144 * (4 + 8)
