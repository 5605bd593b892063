"""Feature edges, against brute force and against shapes whose answers are known."""

import gc
import itertools
import weakref
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from digests import knot
from PIL import Image, ImageDraw
from profiles import arc, extruded

import rasterizer as rz
from rasterizer.curves import silhouette_edges
from rasterizer.curves.features import dihedrals_of
from rasterizer.curves.segments import Kind
from rasterizer.curves.surface import feature_edges
from rasterizer.mesh.half_edges import link_sides, sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.triangulation import triangles_of
from rasterizer.scene.style import Style
from rasterizer.transform import rotation_matrices

CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
QUADS = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
HALVES = [[a, *pair] for a, b, c, d in QUADS for pair in ((b, c), (c, d))]
CUBE_EDGES = {(a, b) for a, b in itertools.combinations(range(8), 2) if (a ^ b).bit_count() == 1}
EYE = (3.1, 4.3, 7.7, 1.0)
TILT = rotation_matrices(np.array([[17.0, 41.0, 73.0]]))[0]


def features(mesh, eye=EYE, edges="feature", angle=30.0):
    """(inner, outline) as sets, having checked that no edge comes twice."""
    kinds = Style(edges=edges).edge_kinds
    eyes = np.array(eye, float).reshape(-1, 4)
    pairs, _, labels, *_ = feature_edges(mesh, eyes, np.zeros(len(eyes)), kinds, angle)
    outer = np.isin(labels, [Kind.BORDER, Kind.SILHOUETTE])
    parts = pairs[~outer], pairs[outer]
    assert all(part.dtype == np.int32 and part.shape[1:] == (2,) for part in parts)
    inner, outline = ({tuple(sorted(pair)) for pair in part.tolist()} for part in parts)
    assert len(inner | outline) == len(parts[0]) + len(parts[1])
    return inner, outline


def drawn(*arguments, **options):
    return set.union(*features(*arguments, **options))


def length(mesh, edges):
    return sum(np.linalg.norm(mesh.vertices[a] - mesh.vertices[b]) for a, b in edges)


def shuffled_winding(faces, rng):
    return [np.roll(face, rng.integers(4))[:: rng.choice([1, -1])].tolist() for face in faces]


def torus(around, across, rng=None):
    """Quads, which a generator bends at random."""
    u, v = np.indices((around, across)).reshape(2, -1)
    a, b = u * 2 * np.pi / around, v * 2 * np.pi / across
    points = np.stack([(2 + np.cos(b)) * np.cos(a), np.sin(b), (2 + np.cos(b)) * np.sin(a)], 1)
    steps = (0, 0), (1, 0), (1, 1), (0, 1)
    quads = np.stack([(u + i) % around * across + (v + j) % across for i, j in steps], 1)
    return points + (rng.normal(0, 0.01, points.shape) if rng else 0), quads


def prism(sides):
    angles = np.arange(sides) * 2 * np.pi / sides
    points = [(np.cos(a), y, np.sin(a)) for y in (-1, 1) for a in angles]
    walls = [(k, (k + 1) % sides) for k in range(sides)]
    faces = [face for a, b in walls for face in ([a, b, b + sides], [a, b + sides, a + sides])]
    return Mesh(np.round(points, 6), [*faces, range(sides), range(sides, 2 * sides)])


def random_triangles(rng, vertices, count):
    return Mesh(rng.normal(size=(vertices, 3)), rng.integers(vertices, size=(count, 3)))


def sides_by_edge(triangles):
    sides = defaultdict(list)
    for t, corners in enumerate(triangles.tolist()):
        for k in range(3):
            sides[tuple(sorted((corners[k], corners[(k + 1) % 3])))].append(3 * t + k)
    return sides


def brute_outline(mesh, eye):
    """Edges whose triangles all lie on one side of the plane through the edge and the eye."""
    triangles, points, eye = triangles_of(mesh), mesh.vertices, np.array(eye)
    outline = set()
    for (a, b), sides in sides_by_edge(triangles).items():
        normal = np.cross(points[b] - points[a], eye[:3] - eye[3] * points[a])
        tips = points[[triangles[side // 3, (side + 2) % 3] for side in sides]]
        if len(set((tips - points[a]) @ normal > 0)) == 1:
            outline.add((a, b))
    return outline


@pytest.mark.parametrize(("vertices", "count"), [(5, 6), (12, 40), (40, 500), (300, 500)])
def test_sides_along_one_edge_are_linked_in_a_ring(vertices, count):
    triangles = triangles_of(random_triangles(np.random.default_rng(count), vertices, count))
    assert all(len(set(corners)) == 3 for corners in triangles.tolist())
    expected = np.full(triangles.size, -1)
    for sides in sides_by_edge(triangles).values():
        expected[sides] = np.roll(sides, -1)
    assert link_sides(*sides_of(triangles), vertices).tolist() == expected.tolist()


def test_a_surface_is_shared_read_only_and_freed_with_its_mesh():
    mesh = Mesh(*torus(20, 10))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda mesh: triangles_of(mesh), [mesh] * 8))
    assert all(array is found[0] for array in found)
    assert not found[0].flags.writeable
    features(mesh)
    surface = weakref.ref(dihedrals_of(mesh).planes)
    gc.disable()
    try:
        del mesh
        assert surface() is None
    finally:
        gc.enable()


def test_a_mesh_without_faces():
    mesh = Mesh(CORNERS[:3], edges=[(1, 0), (0, 1), (1, 2)])
    assert triangles_of(mesh).shape == (0, 3)
    assert features(mesh) == features(mesh, edges="all") == ({(0, 1), (1, 2)}, set())
    assert not drawn(mesh, edges="silhouette,border,crease")


CUBES = {
    "quads": QUADS,
    "triangles": HALVES,
    "inside out": [face[::-1] for face in HALVES],
    "mixed winding": shuffled_winding(HALVES, np.random.default_rng(0)),
    "doubled": QUADS + [face[::-1] for face in QUADS] + HALVES,
    "degenerate faces": [*HALVES, [0, 0, 7], [1, 1, 1], [0, 3, 0, 5]],
}


@pytest.mark.parametrize("name", CUBES)
def test_a_cube_has_twelve_feature_edges_from_everywhere(name):
    mesh = Mesh(CORNERS, CUBES[name])
    for eye in itertools.product((-1, 0, 1, 3), (-1, 0, 1), (0, 1, 5), (0, 1)):
        assert drawn(mesh, eye) == CUBE_EDGES
    assert len(features(mesh)[1]) == 6
    assert features(mesh, (0, 0, 5, 1))[1] == {(1, 3), (3, 7), (5, 7), (1, 5)}
    assert not drawn(mesh, edges="border")


@pytest.mark.parametrize(("scale", "offset"), [(1e-90, 0), (1e90, 0), (1, 1e9), (1e-3, 1e4)])
def test_size_and_place_do_not_matter(scale, offset):
    eye = (*(np.array(EYE[:3]) * scale + offset), 1)
    assert features(Mesh(CORNERS * scale + offset, HALVES), eye) == features(Mesh(CORNERS, HALVES))


def test_each_kind_alone():
    box = Mesh(np.vstack([CORNERS, (0, 0, 0)]), QUADS[:5], edges=[(8, 0)])
    rim = {(1, 3), (3, 7), (5, 7), (1, 5)}
    assert features(box, edges="border") == (set(), rim)
    assert features(box, edges="crease") == (CUBE_EDGES - rim, set())
    assert features(box, edges="loose") == ({(0, 8)}, set())
    assert features(box, edges="silhouette") == (set(), brute_outline(box, EYE) - rim)
    assert features(box, edges="none") == (set(), set())
    assert drawn(box, edges="all") == CUBE_EDGES | {(0, 8)}


@pytest.mark.parametrize(("angle", "count"), [(0, 36), (29.9, 36), (30, 24), (89.9, 24), (90, 0)])
def test_creases_are_sharper_than_the_angle(angle, count):
    assert len(drawn(prism(12), edges="crease", angle=angle)) == count


@pytest.mark.parametrize("sides", [30, 32, 33])
def test_a_cylinder_from_the_side_has_lines_only_on_its_outline(sides):
    mesh = prism(sides)
    ends = mesh.vertices[list(drawn(mesh, (0, 0, 1, 0)))]
    upright = ends[ends[:, 0, 1] != ends[:, 1, 1]]
    assert set(upright[..., 0].ravel()) == set(mesh.bounds[:, 0])
    assert (upright[:, 0, ::2] == upright[:, 1, ::2]).all()
    assert len(ends) - len(upright) == 2 * sides


def test_a_step_seen_edge_on_keeps_its_line():
    profile = [(0, 0), (1, 0), (1, 1), (2, 1)]
    points = [(x, y, z) for x, y in profile for z in (0, 1)]
    mesh = Mesh(points, [[k, k + 1, k + 3, k + 2] for k in (0, 2, 4)])
    assert drawn(mesh, (0, 1, 0, 0), "silhouette") == {(2, 3), (4, 5)}


@pytest.mark.parametrize("seed", range(8))
def test_outlines_of_tangled_triangles_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    mesh, eye = random_triangles(rng, 14, 120), (*rng.normal(size=3), seed % 2)
    assert features(mesh, eye)[1] == brute_outline(mesh, eye)


@pytest.mark.parametrize("seed", range(4))
def test_the_silhouette_of_bent_quads_is_closed(seed):
    rng = np.random.default_rng(seed)
    points, quads = torus(30, 14, rng)
    mesh, eye = Mesh(points, shuffled_winding(quads, rng)), (*rng.normal(0, 4, 3), seed % 2)
    inner, outline = features(mesh, eye, "all")
    # A triangle that is all but edge-on has lines on both sides, as eyes a hair apart would see.
    nearby = [np.add(eye, (*shift, 0)) for shift in CORNERS * 1e-3]
    assert brute_outline(mesh, eye) <= outline
    assert outline <= set.union(*(brute_outline(mesh, other) for other in nearby))
    assert min(Counter(itertools.chain(*outline)).values()) >= 2
    assert inner == set(map(tuple, mesh.edges.tolist())) - outline


def test_instances_have_their_own_eyes_and_vertices():
    mesh = Mesh(CORNERS, QUADS[:5])
    eyes = np.random.default_rng(0).normal(size=(5, 4))
    for part, together in enumerate(features(mesh, eyes)):
        alone = [features(mesh, eye)[part] for eye in eyes]
        assert together == {(a + 8 * i, b + 8 * i) for i in range(5) for a, b in alone[i]}


def test_a_fin_on_a_flat_sheet_has_a_line_at_its_foot():
    points = [(0, 0, 0), (0, 0, 1), (1, 0, 0), (-1, 0, 0), (0, 1, 0)]
    assert features(Mesh(points, [[0, 1, 2], [0, 1, 3], [0, 1, 4]]))[0] == {(0, 1)}


def bricks(rng):
    """A unit square of rectangles that meet at T-junctions."""
    rows = np.linspace(0, 1, 5)
    for low, high in itertools.pairwise(rows):
        for left, right in itertools.pairwise([0, *np.sort(rng.uniform(0.1, 0.9, 3)), 1]):
            yield [(left, low), (right, low), (right, high), (left, high)]


@pytest.mark.parametrize("digits", [6, 16])
def test_t_junctions_are_not_drawn(digits):
    rng = np.random.default_rng(digits)
    walls = [
        np.insert(list(bricks(rng)), axis, side, axis=2) for axis in range(3) for side in (0, 1)
    ]
    for count, borders, total in ((1, 4, 4), (5, 4, 12), (6, 0, 12)):
        points = np.round(np.reshape(walls[:count], (-1, 3)) @ TILT, digits)
        mesh = Mesh(points, shuffled_winding(np.arange(len(points)).reshape(-1, 4), rng))
        assert length(mesh, drawn(mesh, edges="border")) == pytest.approx(borders, abs=1e-4)
        assert length(mesh, drawn(mesh)) == pytest.approx(total, abs=1e-4)


def test_a_patch_against_the_middle_of_an_edge():
    bar, stem = [(0, 0), (3, 0), (3, 1), (0, 1)], [(1, 1), (2, 1), (2, 2), (1, 2)]
    mesh = Mesh(np.insert(bar + stem, 2, 0, axis=1), [range(4), range(4, 8)])
    assert length(mesh, drawn(mesh)) == 10


def test_a_sliver_that_fills_a_t_junction_is_not_drawn():
    points = np.vstack([CORNERS, CORNERS[0] * 0.3 + CORNERS[3] * 0.7]) @ TILT
    faces = [[0, 1, 8], [8, 1, 3], [0, 8, 3], *HALVES[1:]]
    assert drawn(Mesh(np.round(points, 6), faces)) == CUBE_EDGES


def test_a_long_edge_is_cut_by_thousands_of_neighbours():
    x = np.linspace(0, 1, 5001)
    teeth = np.array([[(a, 0, 0), (b, 0, 0), (a, -0.1, 0)] for a, b in itertools.pairwise(x)])
    points = np.vstack([[(0, 0, 0), (1, 0, 0), (0.5, 1, 0)], *teeth])
    mesh = Mesh(points @ TILT, np.arange(len(points)).reshape(-1, 3))
    assert length(mesh, drawn(mesh)) == pytest.approx(5**0.5 + 500 + np.hypot(1, 500))


def test_a_seam_of_vertices_that_differ_by_rounding_is_not_drawn():
    a, b = np.meshgrid(np.linspace(0, 2 * np.pi, 41), np.linspace(0, np.pi, 21))
    points = np.stack([np.sin(b) * np.cos(a), np.cos(b), np.sin(b) * np.sin(a)], 2).reshape(-1, 3)
    firsts = np.arange(len(points)).reshape(21, 41)[:-1, :-1].reshape(-1, 1)
    assert not drawn(Mesh(points, firsts + np.array([0, 1, 42, 41])), edges="border,crease")


def test_a_keyhole_s_bridge_is_not_drawn():
    outline = [(0, 0), (6, 0), (6, 6), (0, 6), (0, 0), (2, 2), (2, 4), (4, 4), (4, 2), (2, 2)]
    mesh = Mesh(np.insert(outline, 2, 0, axis=1), [range(10)])
    assert length(mesh, drawn(mesh)) == 32


def test_a_thin_rod_in_a_large_scene_is_drawn():
    points = np.vstack([CORNERS * (2e-4, 2e-4, 10), (1000, 0, 0)])
    assert drawn(Mesh(points, HALVES, points=[8])) == CUBE_EDGES


def test_hiding_lines_leaves_the_outline_of_bent_quads_unbroken():
    """Each pixel between the model and the background is next to ink."""
    mesh, size = Mesh(*torus(40, 20, np.random.default_rng(0))), (400, 300)
    camera = rz.View(azimuth=20, elevation=40).fit(mesh, size)
    ink = rz.render(mesh, camera, Style(edges="silhouette", width=5), size=size).pixels[..., 0] > 0
    body = Image.new("1", size)
    for corners in camera.project(mesh.vertices, size)[triangles_of(mesh)]:
        ImageDraw.Draw(body).polygon(corners.ravel().tolist(), fill=1)
    inside = np.array(body)
    rim = (inside != np.roll(inside, 1, axis=0)) | (inside != np.roll(inside, 1, axis=1))
    assert rim.sum() > 500
    assert ink[rim].all()
    assert ink.sum() < inside.sum() / 4


@pytest.mark.parametrize("name", ["spot", "spot_control_mesh", "spot_quadrangulated"])
def test_outlines_of_real_models_match_brute_force(corpus, name):
    mesh = rz.load(corpus / "models" / f"{name}.obj")
    assert {len(sides) for sides in sides_by_edge(triangles_of(mesh)).values()} == {2}
    assert features(mesh)[1] == brute_outline(mesh, EYE)


@pytest.mark.parametrize("offset", [0, 100, 900])
def test_slivers_and_cracks_are_judged_by_the_precision_of_the_file(offset):
    """Six digits far from the origin put a vertex well off the edge that it should lie on."""
    middles = [CORNERS[0] * share + CORNERS[3] * (1 - share) for share in (0.3, 0.55)]
    points = np.vstack([CORNERS, *middles]) @ TILT + offset
    points = np.array([[float(f"{value:.6g}") for value in row] for row in points])
    fan = [[0, 1, 9], [9, 1, 8], [8, 1, 3], *HALVES[1:]]
    assert drawn(Mesh(points, fan)) == CUBE_EDGES
    assert drawn(Mesh(points, [*fan, [0, 9, 8], [0, 8, 3]])) == CUBE_EDGES


@pytest.mark.parametrize("lift", [0, 1e-4])
def test_a_sliver_that_is_folded_back_inside_a_patch_makes_no_line(lift):
    corners = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    points = np.array([*corners, (-0.5, 0, 0), (0.5, 0, 0), (0, -0.01, lift)])
    around = [[0, 1, 5], [0, 5, 4], [1, 2, 5], [2, 6, 5], [2, 3, 6], [3, 4, 6], [3, 0, 4]]
    mesh = Mesh(points, [[4, 5, 6], *around], patches=np.zeros(8, int))
    assert features(mesh) == (set(), {(0, 1), (1, 2), (2, 3), (0, 3)})


def test_a_doubled_triangle_in_one_patch_keeps_its_border():
    mesh = Mesh(np.eye(3), [[0, 1, 2], [2, 1, 0]], patches=np.zeros(2, int))
    assert drawn(mesh) == {(0, 1), (1, 2), (0, 2)}


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_that_share_the_search_find_each_eyes_own_silhouette(threads, monkeypatch):
    """The shares begin and end in the middle of an eye's blocks."""
    monkeypatch.setattr(silhouette_edges, "_SHARE", 1)
    mesh, eyes = knot(60, 12), np.random.default_rng(0).normal(0, 9, (3, 4))
    found = feature_edges(mesh, eyes, np.zeros(3), frozenset(["silhouette"]), 30, threads=threads)
    for number, eye in enumerate(eyes):
        own = found.pairs[found.objects == number] - number * len(mesh.vertices)
        assert {*map(tuple, own.tolist())} == drawn(mesh, eye, "silhouette") != set()


@pytest.mark.parametrize("radius", [1e-4, 2e-4, 4e-4, 7e-4, 1e-3])
def test_the_outline_of_a_tiny_fillet_is_whole_from_every_side(radius):
    """Its strips are so narrow that one which is far from edge-on looks as thin as a tolerance."""
    corner = arc((0.5, 0.5), radius, 0, 90, 12)
    points, faces = extruded([(corner[0][0], -0.5), *corner, (-0.5, corner[-1][1])], 1)
    mesh, style = rz.Mesh(points, faces), rz.Style(edges="silhouette,border")
    for angle in np.radians(np.linspace(30, 37.5, 60)):
        eye = 5 * np.array([np.sin(angle), -np.cos(angle), 0.1])
        camera = rz.Camera(eye=eye, target=(0, 0, 0.5), up="z", lens=rz.Orthographic(height=2))
        right = camera.project(points, (400, 400))[:, 0].max()
        lines = rz.trace(mesh, camera, style, size=(400, 400)).visible
        outline = lines[(abs(lines[..., 0] - right) < 0.05).all(axis=1)]
        assert np.ptp(outline[..., 1], axis=1).sum() > 199
