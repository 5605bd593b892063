"""Crowded scenes are sampled, within the stated bounds, and ordinary ones are not."""

import numpy as np
import pytest
import raycast
import solids
from raycast import SIZE, disagreements

import rasterizer as rz
from benchmarks import shapes
from rasterizer.visibility import costly, crowds, hidden_lines, sampling, windows

CROWDS = {
    "fur": lambda: shapes.fur(60_000),
    "lawn": lambda: ((lawn := shapes.lawn(30_000)).vertices * (0.2, 1, 0.2), lawn.faces),
    "sticks": lambda: shapes.sticks(6_000),
    "gratings": lambda: shapes.gratings(6_000),
    "layers": lambda: shapes.layers(60_000),
    "bolts": lambda: shapes.bolts(30_000),
}


@pytest.fixture
def sampled(monkeypatch):
    """The number of edges in each batch that is sampled."""
    counts, sampled_cuts = [], crowds.sampled_cuts

    def counting(geometry, flags, batch, queue):
        counts.append(batch.waiting.sum() / queue.threads)
        return sampled_cuts(geometry, flags, batch, queue)

    monkeypatch.setattr(crowds, "sampled_cuts", counting)
    return counts


@pytest.fixture
def no_budget(monkeypatch):
    """Crowds of solids are sampled even where exact lines would be quick."""
    monkeypatch.setattr(costly, "budget_for", lambda geometry: 0)


@pytest.mark.parametrize("name", CROWDS)
def test_a_crowd_is_sampled_and_agrees_with_a_ray_caster(name, sampled, no_budget):
    mesh = rz.Mesh(*CROWDS[name]())
    wrong, count = disagreements(mesh, rz.View().fit(mesh, SIZE), samples=300)
    assert sum(sampled) > 1000
    assert wrong <= count / 100


@pytest.mark.parametrize("name", ["fur", "lawn", "sticks"])
def test_a_thumbnails_larger_cells_agree_with_a_ray_caster(monkeypatch, name, sampled):
    monkeypatch.setattr(raycast, "SIZE", (256, 256))
    mesh = rz.Mesh(*CROWDS[name]())
    wrong, count = disagreements(mesh, rz.View().fit(mesh, raycast.SIZE), samples=300)
    assert sum(sampled) > 1000
    assert wrong <= count / 100


def test_from_down_in_the_grass(sampled):
    mesh = rz.Mesh(*CROWDS["lawn"]())
    camera = rz.Camera((0.15, 0.015, 0.1), (0, 0.015, 0), lens=rz.Perspective(70))
    wrong, count = disagreements(mesh, camera, samples=400)
    assert sum(sampled) > 1000
    assert wrong <= count / 100


@pytest.mark.parametrize("name", ["fur", "gratings", "bolts"])
def test_a_crowd_does_not_depend_on_threads(name):
    mesh = rz.Mesh(*CROWDS[name]())
    one, three = (rz.trace(mesh, size=SIZE, threads=count) for count in (1, 3))
    assert np.array_equal(one.visible, three.visible)
    assert np.array_equal(one.hidden, three.hidden)


@pytest.mark.parametrize("name", ["dense torus", "crossed tori", "hub fans", "rim fans", "cones"])
def test_an_ordinary_model_is_not_sampled(name, sampled):
    mesh = rz.Mesh(*solids.SCENES[name](None))
    for view in rz.View(), rz.View(elevation=1), rz.View("top", lens=rz.Orthographic()):
        rz.trace(mesh, view)
    assert not sampled


def rod(sides, radius, length, at=(0, 0, 0)):
    vertices, faces = solids.drum(sides, "rim")
    return vertices * (radius, length, radius) + at, faces


TURNED = {
    "stepped shaft": lambda n: [rod(n, radius, 3 / radius) for radius in (1, 1.5, 2.2, 3)],
    "bolted flange": lambda n: [
        rod(n, 5, 0.5),
        *(rod(n // 2, 0.4, 2, 3.5 * at) for at in solids.circle(6)),
    ],
}


@pytest.mark.parametrize("sides", [64, 128, 400])
@pytest.mark.parametrize("name", TURNED)
def test_long_edges_behind_a_few_outlines_are_no_crowd(name, sides, sampled):
    mesh, rng = rz.Mesh(*solids.together(*TURNED[name](sides))), np.random.default_rng(0)
    for _ in range(8):
        rz.trace(mesh, rz.View(azimuth=rng.uniform(0, 360), elevation=rng.uniform(-60, 80)))
    assert not sampled


def spring(turns=30, steps=48, sides=10):
    along, around = np.mgrid[: turns * steps, :sides] * (2 * np.pi / np.c_[[steps, sides]])[:, None]
    radius, height = 1 + 0.1 * np.cos(around), along / 18 + 0.1 * np.sin(around)
    wire = np.stack([radius * np.cos(along), height, radius * np.sin(along)], -1)
    return solids.sheet(wire, closed=(False, True))


def tube(sides, at):
    rings = [
        solids.circle(sides, y) * (r, 1, r) for r, y in ((1, -30), (1, 30), (0.8, 30), (0.8, -30))
    ]
    return solids.sheet(np.stack(rings) + at, closed=(True, True))


def on_a_grid(count, pitch):
    return [(pitch * x, 0, pitch * z) for x in range(count) for z in range(count)]


REPEATED = {
    "spring": lambda: [spring()],
    "fins": lambda: [solids.cube((1, 40, 300), (3 * x, 0, 0)) for x in range(150)],
    "square pins": lambda: [solids.cube((2, 25, 2), at) for at in on_a_grid(40, 4)],
    "round pins": lambda: [rod(24, 1, 25, at) for at in on_a_grid(16, 4)],
    "tubes": lambda: [tube(32, at) for at in on_a_grid(8, 2.6)],
}


@pytest.mark.parametrize("edges", ["all", "feature"])
@pytest.mark.parametrize("name", REPEATED)
def test_a_part_that_repeats_along_the_line_of_sight_stays_exact(name, edges, sampled):
    mesh, square_on = rz.Mesh(*solids.together(*REPEATED[name]())), rz.Orthographic()
    views = [rz.View(), rz.View(elevation=84), rz.View(azimuth=20, elevation=3), rz.View("top")]
    for view in views + [rz.View(side, lens=square_on) for side in ("iso", "top", "front")]:
        rz.trace(mesh, view, rz.Style(edges=edges))
    assert not sampled


def test_a_deep_stack_of_open_sheets_is_not_given_a_parts_budget(sampled):
    rz.trace(rz.Mesh(*shapes.layers(100_000)))
    assert sampled


@pytest.mark.parametrize("triangles", [10_000, 20_000, 30_000, 45_000])
def test_the_choice_near_the_budget_does_not_depend_on_threads(triangles):
    mesh = rz.Mesh(*shapes.lattice(triangles))
    one, three = (rz.trace(mesh, size=SIZE, threads=count) for count in (1, 3))
    assert np.array_equal(one.visible, three.visible)


def test_a_pinhole_through_a_deep_stack_stays_open(sampled, no_budget):
    """1,500 plates, each of four strips round a hole one pixel wide, in front of a line."""
    rng, parts = np.random.default_rng(0), []
    for depth in range(1500):
        outer = solids.circle(4)[:, [0, 2, 1]] * rng.uniform(20, 30, (4, 1))
        ring = np.stack([solids.circle(4)[:, [0, 2, 1]] * 0.5, outer]) - (0, 0, depth)
        parts.append(solids.sheet(ring, closed=(False, True)))
    scene = rz.Scene(
        [
            rz.Mesh(*solids.together(*parts)),
            rz.Mesh.from_segments([(-9, 0.1, -2000, 9, 0.1, -2000)]),
        ]
    )
    camera = rz.Camera((0, 0, 50), (0, 0, 0), lens=rz.Orthographic(900))
    drawing = rz.trace(scene, camera, size=SIZE)
    (span,) = drawing.visible[drawing.sources.object == 1]
    assert sampled
    np.testing.assert_allclose(span, [(599.6, 449.9), (600.4, 449.9)], atol=0.03)


def test_a_crowd_beside_an_ordinary_model_leaves_it_exact(sampled):
    """The poll finds too few crowded edges to sample the whole picture."""
    fur, tube = shapes.fur(150_000), shapes.tube_of(500_000)
    both = rz.Mesh(*solids.together((fur.vertices - (7, 0, 0), fur.faces), tuple(tube)))
    camera = rz.View("front").fit(both, SIZE)
    assert disagreements(both, camera, samples=100)[0] <= 1
    assert 1000 < sum(sampled) < len(both.edges) / 2


def test_rows_of_pins_are_no_heap(sampled):
    vertices, faces = shapes.fans(256)
    pins = [(vertices * (1, 6, 1) + (x, 0, z), faces) for x in range(0, 30, 5) for z in (0, 9)]
    mesh = rz.Mesh(*solids.together(*pins))
    for view in rz.View(), rz.View("top", lens=rz.Orthographic()), rz.View("front"):
        rz.trace(mesh, view)
    assert not sampled


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "style",
    [
        rz.Style(),
        rz.Style(width=3, fill="navy", color="#ff000080"),
        rz.Style(edges="feature", antialias=False),
    ],
)
def test_a_picture_streams_a_crowds_windows_and_has_the_pixels_of_its_drawing(
    monkeypatch, style, threads
):
    fur, streamed, windows_in = shapes.fur(30_000), [], windows.windows_in
    scene = rz.Scene(
        [rz.Mesh(*fur), rz.Object(rz.Mesh(fur.vertices[:, ::-1], fur.faces), color="lime")]
    )
    expected = rz.draw(rz.trace(scene, style=style, size=SIZE))
    monkeypatch.setattr(
        windows, "windows_in", lambda *given: streamed.append(1) or windows_in(*given)
    )
    found = rz.render(scene, style=style, size=SIZE, threads=threads)
    assert streamed
    assert np.array_equal(found.pixels, expected.pixels)


@pytest.mark.parametrize("style", [rz.Style(hidden="dim"), rz.Style(depth_cue=0.5)])
def test_a_style_that_needs_all_of_a_crowds_spans_gets_them(style):
    mesh = rz.Mesh(*CROWDS["sticks"]())
    expected = rz.draw(rz.trace(mesh, style=style, size=SIZE))
    assert np.array_equal(rz.render(mesh, style=style, size=SIZE).pixels, expected.pixels)


def test_sampling_goes_on_where_it_ran_out_of_room(monkeypatch):
    mesh = rz.Mesh(*CROWDS["gratings"]())
    expected = rz.trace(mesh, size=SIZE)
    monkeypatch.setattr(sampling, "_SLOTS", 0)
    monkeypatch.setattr(sampling, "_ENDS", 0)
    found = rz.trace(mesh, size=SIZE)
    assert np.array_equal(found.visible, expected.visible)
    assert np.array_equal(found.hidden, expected.hidden)


def test_sampling_gives_the_same_bits_with_the_jit_off(python, tmp_path):
    np.savez(tmp_path / "fur", *shapes.fur(1600))
    code = """
import hashlib, numpy as np, rasterizer as rz
from rasterizer.visibility import crowds, hidden_lines, sampling
hidden_lines.find_cuts = lambda *given: crowds.crowd_cuts(*given[:4])
sampling._DEEP = sampling._BUSY = 12
fur = rz.Mesh(*np.load("fur.npz").values())
view = rz.View(zoom=0.1)
drawing, frame = rz.trace(fur, view, size=(200, 150)), rz.render(fur, view, size=(200, 150))
digest = hashlib.sha256(drawing.visible.tobytes() + frame.pixels.tobytes())
print(len(drawing.hidden), digest.hexdigest())
"""
    compiled, plain = (python("-c", code, NUMBA_DISABLE_JIT=off) for off in (0, 1))
    assert (plain.stderr, plain.stdout) == ("", compiled.stdout)
    assert int(plain.stdout.split()[0]) > 500


@pytest.mark.parametrize("size", [SIZE, (1000, 1000)])
def test_a_middle_line_through_a_crowd_is_divided_once(size):
    fur = rz.Mesh(*CROWDS["fur"]())
    (left, low, back), (right, high, front) = fur.bounds
    y, z = (low + high) / 2, 0.1 * back + 0.9 * front
    line = rz.Mesh.from_segments([(left, y - 1e-9, z, right, y + 1e-9, z)])
    camera = rz.View("front", lens=rz.Orthographic()).fit(fur, size)
    drawing = rz.trace(rz.Scene([fur, line]), camera, size=size)
    whole = rz.trace(rz.Scene([fur, line]), camera, rz.Style(hidden="show"), size=size)

    def length(spans):
        return np.linalg.norm(spans[:, 1] - spans[:, 0], axis=1).sum()

    assert drawing.crowded
    assert length(drawing.visible) + length(drawing.hidden) == pytest.approx(
        length(whole.visible), abs=1
    )


def test_a_vast_ground_seen_edge_on_does_not_blur_the_depths_of_its_grass():
    lawn = rz.Mesh(*CROWDS["lawn"]())
    ground = rz.Mesh([(-1e5, 0, -1e5), (1e5, 0, -1e5), (0, 0, 1e5)], [(0, 1, 2)])
    camera = rz.Camera((0, 0.01, 1), (0, 0.01, 0), lens=rz.Orthographic(0.4))

    def seen(*meshes):
        drawing = rz.trace(rz.Scene(meshes), camera, size=SIZE)
        spans = drawing.visible[drawing.sources.object == 0]
        return np.linalg.norm(spans[:, 1] - spans[:, 0], axis=1).sum()

    assert seen(lawn, ground) == pytest.approx(seen(lawn), rel=0.02)


def test_a_crowd_of_specks_is_not_tried_against_itself(sampled, monkeypatch):
    """All within a thousandth of a pixel. Each triangle is too small to count, so none hides."""
    monkeypatch.setattr(hidden_lines, "find_cuts", lambda *given: crowds.crowd_cuts(*given[:4]))
    mesh = rz.Mesh(*CROWDS["lawn"]())
    drawing = rz.trace(mesh, rz.View(zoom=1e-6), size=SIZE)
    assert sampled
    assert not len(drawing.hidden)


@pytest.mark.parametrize(("shape", "triangles"), [(shapes.tubes, 65_000), (shapes.sticks, 1_000)])
def test_fine_tubes_and_a_few_sticks_are_sampled_only_in_a_thumbnail(monkeypatch, shape, triangles):
    mesh, above = rz.Mesh(*shape(triangles)), rz.View(elevation=89)
    assert not rz.trace(mesh, above).crowded
    monkeypatch.setattr(raycast, "SIZE", (256, 256))
    assert rz.trace(mesh, above, size=raycast.SIZE).crowded
    wrong, count = disagreements(mesh, above.fit(mesh, raycast.SIZE), samples=300)
    assert wrong <= count / 100
