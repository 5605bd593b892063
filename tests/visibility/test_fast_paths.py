"""Each fast path, forced, against testing every edge with every triangle."""

from functools import partial

import numpy as np
import pytest
import solids
from hypothesis import given, settings
from hypothesis import strategies as st
from raycast import SIZE, cameras
from solids import SCENES

import rasterizer as rz
from benchmarks import shapes
from rasterizer.pipeline import hiding
from rasterizer.visibility import hidden_lines, scanning, sorting, tiling
from rasterizer.visibility.bundles import bundled_cuts
from rasterizer.visibility.crowds import crowd_cuts
from rasterizer.visibility.pruning import piece_cuts
from rasterizer.visibility.reference import reference_cuts
from rasterizer.visibility.tiles import Credit

SMALL = {
    **{name: SCENES[name] for name in ("soup", "torus", "voxels")},
    "crossed tori": lambda rng: solids.together(
        solids.torus(50, 20), solids.torus(30, 20, at=(0.7, 0.13, 0.2))
    ),
    "spoiled torus": lambda rng: solids.spoiled(rng, *solids.torus(60, 24)),
    "terrain": lambda rng: solids.terrain(40, 0.3),
    "layers": lambda rng: solids.layers(30),
    "hub fans": lambda rng: solids.drum(200),
    "rim fans": lambda rng: solids.drum(200, "rim"),
    "nested tori": lambda rng: solids.together(
        *((v * scale, f) for scale in np.linspace(1, 1.1, 9) for v, f in [solids.torus(24, 10)])
    ),
    "pins": lambda rng: shapes.pins(1600),
}


def reference(geometry, region, flags, threads, *asked):
    return [reference_cuts(geometry, flags)]


def tiled(geometry, region, flags, threads, credit, *, pruning):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tiling, "worth_pruning", lambda _: pruning)
        return tiling.tiled_cuts(geometry, region, credit, flags, threads)


def tiles_alone(geometry, region, flags, threads, *asked, pruning=False):
    cuts, pruned, left = tiled(
        geometry, region, flags, threads, Credit(1 << 50, 0), pruning=pruning
    )
    assert not left
    return cuts + piece_cuts(geometry, pruned, flags, threads)


def pruned_tiles(geometry, region, flags, threads, *asked):
    return tiles_alone(geometry, region, flags, threads, *asked, pruning=True)


def filter_alone(geometry, region, flags, threads, *asked):
    loose = np.frombuffer(b"\1" * len(geometry.edges), np.uint8)
    return pruned_tiles(geometry._replace(loose=loose), region, flags, threads, *asked)


def scanned_tiles(geometry, region, flags, threads, *asked):
    """The tiles are small, so that even these models' triangles reach across several."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scanning, "_PER_TILE", 16)
        patch.setattr(tiling, "binned", partial(scanning.scanned, most=scanning.Fullness()))
        return pruned_tiles(geometry, region, flags, threads, *asked)


def shafts(geometry, region, flags, threads, *asked):
    return bundled_cuts(geometry, [region], False, flags, threads)[0]


def samples(geometry, region, flags, threads, *asked):
    return crowd_cuts(geometry, region, flags, threads)


def hidden_lengths(method, mesh, camera, edges=None):
    """The hidden pixels of each edge that is in the picture."""
    results, edges = [], edges or len(mesh.edges)

    def split(scene, projection, screen, *others, **_):
        found = hidden_lines.split_by_faces(scene, projection, screen, *others)
        unseen = found.unseen
        lengths = np.linalg.norm(np.diff(screen.points[unseen.pairs, :2], axis=1)[:, 0], axis=1)
        sources = unseen.sources if len(lengths) else np.zeros(0, int)
        results.append(np.bincount(sources, lengths, edges))
        return found

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hidden_lines, "find_cuts", method)
        patch.setattr(hiding, "split_by_faces", split)
        rz.trace(mesh, camera, size=SIZE, threads=1)
    return results[0]


def assert_same_as_reference(mesh, camera):
    expected = hidden_lengths(reference, mesh, camera)
    for method in tiles_alone, filter_alone, pruned_tiles, scanned_tiles, shafts:
        found = hidden_lengths(method, mesh, camera)
        # Each end of an edge may gain or lose a gap, which is at most 0.06 pixels here.
        np.testing.assert_allclose(found, expected, atol=0.13, err_msg=method.__name__)


@pytest.mark.parametrize("name", SMALL)
def test_each_path_hides_what_the_reference_does(name):
    rng = np.random.default_rng(list(name.encode()))
    mesh = rz.Mesh(*SMALL[name](rng))
    for camera in cameras(rng, mesh):
        assert_same_as_reference(mesh, camera)


@pytest.mark.parametrize(
    ("make", "triangles"), [(shapes.bolts, 2000), (shapes.gratings, 1000), (shapes.sticks, 900)]
)
def test_a_small_model_of_long_triangles_gets_a_finer_grid_and_is_exact(
    monkeypatch, make, triangles
):
    mesh, grids, scanned = rz.Mesh(*make(triangles)), [], scanning.scanned
    monkeypatch.setattr(scanning, "scanned", lambda *a: grids.append(scanned(*a)) or grids[-1])
    for azimuth in 10, 65, 200:
        view = rz.View(azimuth=azimuth)
        found = hidden_lengths(hidden_lines.find_cuts, mesh, view)
        np.testing.assert_allclose(found, hidden_lengths(reference, mesh, view), atol=0.13)
        one, three = (rz.trace(mesh, view, size=SIZE, threads=count) for count in (1, 3))
        assert not one.crowded and np.array_equal(one.visible, three.visible)
    assert any(grids)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(1, 200), st.floats(0.02, 1))
def test_each_path_agrees_on_any_soup(seed, count, size):
    mesh = rz.Mesh(*solids.soup(np.random.default_rng(seed), count, size))
    assert_same_as_reference(mesh, rz.View(azimuth=seed % 360))


@pytest.mark.parametrize("name", SMALL)
def test_sampling_hides_what_the_reference_does_within_its_spacing(name):
    rng = np.random.default_rng(list(name.encode()))
    mesh = rz.Mesh(*SMALL[name](rng))
    for camera in cameras(rng, mesh):
        found, expected = (hidden_lengths(way, mesh, camera) for way in (samples, reference))
        errors = abs(found - expected)
        # An edge that enters a face at a grazing angle lies on it for up to a whole cell.
        assert errors.max() < 1.5 * max(SIZE) / 192
        assert np.count_nonzero(errors > 0.3 + 0.005 * expected) <= 1 + len(errors) / 500


@pytest.mark.parametrize("threads", [1, 3, 50])
def test_sorting_cuts_in_shares_gives_the_spans_that_one_sort_does(monkeypatch, threads):
    rng = np.random.default_rng(3)
    parts = [rz.Mesh(*solids.soup(rng, 150, 0.5)) for _ in range(3)]
    scene = rz.Scene([rz.Object(part, color=(80 * n, 0, 99)) for n, part in enumerate(parts)])
    expected = rz.trace(scene, threads=1)
    monkeypatch.setattr(sorting, "_MANY", 0)
    monkeypatch.setattr(sorting, "_PER_THREAD", 1)
    found = rz.trace(scene, threads=threads)
    np.testing.assert_allclose(found.visible, expected.visible, atol=1e-6)
    np.testing.assert_allclose(found.hidden, expected.hidden, atol=1e-6)
    assert np.array_equal(found.seen.starts, expected.seen.starts)
    assert np.array_equal(found.sources.edge, expected.sources.edge)


def test_a_loose_line_turns_off_the_occlusion_test_only_in_its_own_tiles(monkeypatch):
    """The tiles that the occlusion test does not settle cost the filter some work."""
    find_cuts, left = hidden_lines.find_cuts, []

    def counting(geometry, region, flags, threads, *asked):
        _, (pruned,), _ = tiled(geometry, region, flags.copy(), threads, Credit(0, 0), pruning=True)
        left.append(np.count_nonzero(pruned.work))
        return find_cuts(geometry, region, flags, threads, *asked)

    monkeypatch.setattr(hidden_lines, "find_cuts", counting)
    vertices, faces = solids.together(solids.terrain(60, 0.0), solids.terrain(60, 0.0, -1))
    camera = rz.Camera((0, 9, 0), (0, 0, 0), up=(0, 0, 1), lens=rz.Orthographic(2.2))
    plain = rz.trace(rz.Mesh(vertices, faces), camera)
    piercing = [*vertices, (0.2, 0.1, 0.2), (0.25, -0.1, 0.2)]
    pierced = rz.trace(rz.Mesh(piercing, faces, [(len(vertices), len(vertices) + 1)]), camera)
    assert len(pierced.visible) == len(plain.visible) + 1
    assert len(pierced.hidden) == len(plain.hidden) + 1
    assert left[0] < left[1] <= left[0] + 4 < 100


def test_the_filter_keeps_the_tolerances_of_each_object():
    """A coarsely rounded torus through an exact one, beside one a hundredth their size."""
    vertices, faces = solids.torus(50, 20)
    meshes = rz.Mesh(vertices.round(3), faces), rz.Mesh(vertices, faces)
    scene = rz.Scene(
        [
            meshes[0],
            rz.Object(meshes[1], rotation=(90, 0, 0), position=(0.4, 0, 0)),
            rz.Object(meshes[1], scale=0.01, position=(0, 0.5, 0)),
        ]
    )
    for camera in cameras(np.random.default_rng(8), meshes[1]):
        found, expected = (
            hidden_lengths(way, scene, camera, 3 * len(meshes[1].edges))
            for way in (filter_alone, reference)
        )
        np.testing.assert_allclose(found, expected, atol=0.13)


def test_the_filter_agrees_with_the_reference_in_a_deep_row_of_small_objects():
    mesh, random = rz.Mesh(*solids.torus(16, 8)), np.random.default_rng(3)
    scene = rz.Scene(
        rz.Object(mesh, position=(*random.normal(0, 1, 2), -4 * k), rotation=random.random(3) * 360)
        for k in range(24)
    )
    for lens in rz.Orthographic(height=30), rz.Perspective(fov=20):
        found, expected = (
            hidden_lengths(way, scene, rz.Camera((0, 0, 60), lens=lens), 24 * len(mesh.edges))
            for way in (filter_alone, reference)
        )
        assert expected.sum() > 10_000
        np.testing.assert_allclose(found, expected, atol=0.13)


@pytest.mark.parametrize("level", [-2.0, -0.1], ids=["under", "through"])
def test_a_vast_ground_hides_just_what_is_below_it_and_leaves_the_rest_to_the_filter(level):
    mesh, left = rz.Mesh(*solids.torus(120, 40)), []
    ground = rz.Object(rz.box((300, 0.5, 300)), position=(0, level - 0.25, 0), edges="none")

    def counting(geometry, region, flags, threads, *asked):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(tiling, "tile_cuts", partial(counted, tiling.tile_cuts))
            return pruned_tiles(geometry, region, flags, threads, *asked)

    def counted(tile_cuts, geometry, batch, *others):
        left.append(int(batch.waiting.sum()))
        return tile_cuts(geometry, batch, *others)

    for elevation in -20, 3, 40:
        camera = rz.View(elevation=elevation, up="y").fit(mesh, SIZE)
        left.clear()
        found, expected = (
            hidden_lengths(way, rz.Scene([mesh, ground]), camera, len(mesh.edges))
            for way in (counting, reference)
        )
        np.testing.assert_allclose(found, expected, atol=0.13)
    assert level > -2 or sum(left) < len(mesh.edges) / 10


def test_the_filter_makes_few_cuts_and_their_ends_are_exact(monkeypatch):
    mesh, counts, spans = rz.Mesh(*SMALL["crossed tori"](None)), [], []

    def counting(method, *arguments):
        found = method(*arguments)
        counts.append(sum(len(cuts.edges) for cuts in found))
        return found

    for method in filter_alone, reference:
        monkeypatch.setattr(hidden_lines, "find_cuts", partial(counting, method))
        spans.append(rz.trace(mesh, size=SIZE).visible)
    np.testing.assert_allclose(*spans, atol=1e-9)
    assert counts[0] < counts[1] / 5


def test_pruning_gives_the_same_bits_with_the_jit_off(python, tmp_path):
    np.savez(tmp_path / "torus", *solids.torus(40, 14))
    code = """
import hashlib, numpy as np, rasterizer as rz
from rasterizer.visibility import tiling
tiling.worth_pruning = lambda _: True
tube = rz.Mesh(*np.load("torus.npz").values())
scene = rz.Scene([tube, rz.Object(tube, position=(0.6, 0.2, 0.9), scale=0.5)])
drawing = rz.trace(scene, size=(200, 150), threads=2)
print(len(drawing.hidden), hashlib.sha256(drawing.visible.tobytes()).hexdigest())
"""
    compiled, plain = (python("-c", code, NUMBA_DISABLE_JIT=off) for off in (0, 1))
    assert (plain.stderr, plain.stdout) == ("", compiled.stdout)
    assert int(plain.stdout.split()[0]) > 1000


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.floats(-5, -3))
def test_needles_on_a_slanted_plane_hide_none_of_its_lines(seed, thinness):
    """A long, thin triangle's plane is found from differences that nearly cancel."""
    rng = np.random.default_rng(seed)
    starts, tips = rng.uniform(-1, 1, (2, 12, 2))
    flat = np.stack([starts, tips, tips + rng.normal(size=(12, 2)) * 10**thinness], 1)
    vertices = np.insert(flat.reshape(-1, 2), 2, 0.0, axis=1)
    mesh = rz.Mesh(vertices, np.arange(36).reshape(-1, 3))
    view = rz.View(azimuth=rng.uniform(30, 70), elevation=rng.uniform(-50, 50))
    assert not hidden_lengths(filter_alone, mesh, view).any()


def test_a_corner_that_pokes_into_a_tile_counts_whatever_its_number():
    """A sheet with a small tent behind it, whose tip lies just inside one tile after another."""
    sheet, faces = solids.terrain(40, 0.0)
    camera = rz.Camera((0, 9, 0), (0, 0, 0), up=(0, 0, 1), lens=rz.Orthographic(2.2))
    for x in np.linspace(0, 0.3, 7):
        tent = [(x, -1, 0.01), (x - 0.6, -1, -0.02), (x - 0.6, -1, 0.03)]
        mesh = rz.Mesh([*tent, *sheet], [(0, 1, 2), *(np.array(faces) + 3)])
        found, expected = (hidden_lengths(way, mesh, camera) for way in (pruned_tiles, reference))
        assert np.count_nonzero(expected) == 3
        np.testing.assert_allclose(found, expected, atol=0.13)


@pytest.mark.parametrize("seed", range(4))
def test_the_filter_tells_thin_walls_in_a_tile_far_deeper_than_its_objects(seed, monkeypatch):
    """Each unit square has a smaller one just behind it, by far less than float32 can tell over the
    scene's depth, and one in its own plane. They are side by side, and face the eye."""
    random = np.random.default_rng(seed)
    square = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) / 2
    corners = np.vstack([square, 0.5 * square - (0, 0, 2e-5), 0.25 * square])
    corners += random.normal(0, 1e-9, corners.shape)  # So that they pass for precise numbers.
    mesh = rz.Mesh(corners, np.arange(12).reshape(3, 4))
    places = np.column_stack([*(2 * np.indices((5, 5)).reshape(2, -1)), random.uniform(0, 250, 25)])
    scene = rz.Scene(
        rz.Object(mesh, position=place, rotation=(0, 0, random.uniform(0, 90))) for place in places
    )
    monkeypatch.setattr(tiling, "worth_pruning", lambda _: True)
    monkeypatch.setattr(tiling, "tile_cuts", None)  # The filter must settle all.
    camera = rz.Camera((4, 4, 300), (4, 4, 0), lens=rz.Orthographic(height=100))
    ends = rz.trace(scene, camera, size=(1000, 1000)).visible
    assert np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1).sum() == pytest.approx(25 * 10 * (4 + 1))
