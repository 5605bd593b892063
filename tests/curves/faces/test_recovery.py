"""Recovered face boundaries, on solids whose faces are known by construction."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from profiles import arc, bent_rod, extruded, lathe, lengths, ring, rounded_box
from solids import sheet, soup, spoiled, terrain, together, torus

import rasterizer as rz
from rasterizer.curves.faces.boundaries import boundaries_of
from rasterizer.curves.faces.multicut import merged
from rasterizer.curves.features import dihedrals_of, unpacked
from rasterizer.curves.segments import Kind
from rasterizer.curves.surface import feature_edges
from rasterizer.mesh.graphs import lowest_connected
from rasterizer.transform import rotation_matrices

QUICK = settings(max_examples=12, derandomize=True, deadline=None, database=None)


def rim(radius, sides):
    return 2 * sides * radius * np.sin(np.pi / sides)


def six_digits(points):
    return np.array([float(f"{value:.6g}") for value in points.ravel()]).reshape(-1, 3)


@st.composite
def exports(draw):
    """A function that turns, moves, rounds and shuffles a solid as files do."""
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    rounded = draw(st.sampled_from([np.float64, np.float32, six_digits]))
    shuffled = draw(st.booleans())

    def export(points, faces):
        turn = rotation_matrices(rng.uniform(0, 360, (1, 3)))[0]
        faces = (
            [face[:: rng.choice([1, -1])] for face in rng.permutation(faces)] if shuffled else faces
        )
        return rz.Mesh(rounded(points @ turn + rng.uniform(-40, 40, 3)), faces)

    return export


@QUICK
@given(exports(), st.integers(5, 12))
def test_a_rounded_box_has_all_its_tangent_edges(export, steps):
    creases, tangents = lengths(export(*rounded_box((12, 8, 5), 3, steps)))
    assert creases == 0
    # Each of the twelve cylinders has two straight sides, and a quarter circle at each end.
    assert tangents == pytest.approx(8 * (24 + 16 + 10) + 6 * rim(3, 4 * steps), rel=2e-3)


@QUICK
@given(exports(), st.sampled_from([24, 36, 60]), st.integers(5, 9))
def test_a_turned_part_has_its_fillets_and_its_shallow_cone(export, sides, steps):
    profile = [(20, 0), *arc((12, 2), 2, 270, 180, steps), (10, 14), *arc((5, 25), 3, 0, 90, steps)]
    profile.insert(steps + 3, (8, 20))
    creases, tangents = lengths(export(*lathe([*profile, (1, 28)], sides)))
    assert creases == pytest.approx(rim(10, sides) + rim(8, sides), rel=1e-3)
    assert tangents == pytest.approx(sum(rim(r, sides) for r in (12, 10, 8, 5)), rel=1e-3)


@pytest.mark.parametrize("sides", [24, 26, 42, 45])  # With 26 and 42, a bend's top row is flat.
@pytest.mark.parametrize(
    ("straight", "bends"),
    [(20, [(10, 180, 16)]), (12, [(9, 60, 6), (14, -45, 5)]), (1.5, [(12, 90, 10)])],
)
@settings(QUICK, max_examples=4)
@given(export=exports())
def test_a_bent_rod_has_a_line_at_each_end_of_each_bend(export, sides, straight, bends):
    found = lengths(export(*bent_rod(3, sides, straight, bends)))
    assert found == pytest.approx([0, 2 * len(bends) * rim(3, sides)], rel=0.02)


@pytest.mark.parametrize("sides", [16, 20, 26])
def test_an_elbow_has_its_lines_though_no_face_plainly_ends(sides):
    points, faces = bent_rod(3, sides, 0.6, [(9, 90, 12)])
    assert lengths(rz.Mesh(np.float32(points), faces)) == pytest.approx([0, 2 * rim(3, sides)])


def test_a_flat_that_is_ground_on_a_ring_keeps_its_edges():
    profile = [*arc((20, 0), 5, -60, 70, 13), *arc((20, 0), 5, 110, 240, 13)]
    radii = 20 + 5 * np.cos(np.radians([70, 110]))
    assert sum(lengths(rz.Mesh(*lathe(profile, 60)))) == pytest.approx(rim(radii, 60).sum())


@QUICK
@given(exports())
def test_two_cylinders_that_are_tangent_have_a_line_between_them(export):
    profile = [(30, -20), *arc((20, 0), 10, 0, 50, 7)[:-1]]
    profile += arc(arc((20, 0), 7, 50, 50, 0)[0], 3, 50, 130, 8)
    assert lengths(export(*extruded(profile))) == pytest.approx([0, 30], abs=0.01)


@QUICK
@given(exports(), st.floats(2, 29))
def test_a_shallow_fold_between_planes_is_a_crease(export, angle):
    profile = [(-10, 0), (0, 0), arc((0, 0), 10, angle, angle, 0)[0]]
    assert lengths(export(*extruded(profile))) == pytest.approx([15, 0], abs=0.01)


def test_an_uneven_row_of_ramps_has_every_fold():
    profile = [(0, 0), (20, 0), (28, 3), (45, 5), (52, 8), (75, 10), (85, 6)]
    assert lengths(rz.Mesh(*extruded(profile))) == pytest.approx([5 * 15, 0])


def test_a_narrow_flat_on_a_shaft_has_both_its_edges():
    profile = arc((0, 0), 10, 20, 340, 64)
    assert lengths(rz.Mesh(*extruded([*profile, profile[0]]))) == pytest.approx([30, 0])


@QUICK
@given(exports())
def test_strips_that_were_cut_as_a_mesh_stay_in_their_cylinder(export):
    profile = arc((0, 0), 10, 0, 270, 24)
    for k in range(14, 8, -1):
        profile.insert(k, 0.4 * profile[k - 1] + 0.6 * profile[k])
    assert lengths(export(*extruded([(10, -40), *profile]))) == pytest.approx([0, 15], abs=0.01)


@QUICK
@given(exports(), st.sampled_from([24, 32, 48]))
def test_strips_with_windows_stay_in_a_cylinder_that_is_coarser_than_the_rest(export, sides):
    low, high = ring(12, 0, sides), ring(12, 16, sides)
    parts = [sheet(np.roll([low, high], -4, axis=1)[:, : sides - 3])]
    for k in range(4):
        corners = np.array([low[k], low[k + 1], high[k + 1], high[k]])
        window = (corners + corners.mean(axis=0)) / 2
        parts.append(sheet(np.stack([corners, window]), closed=(False, True)))
    parts += [lathe([(1, 20 + 2 * k), (1, 21 + 2 * k)], 24) for k in range(12)]
    assert lengths(export(*together(*parts))) == [0, 0]


@pytest.mark.parametrize("sides", [24, 32])
@pytest.mark.parametrize("steps", [5, 6, 8, 10])
@pytest.mark.parametrize("width", [1, 2])
def test_a_bevelled_prism_has_the_two_rims_of_its_fillet(sides, steps, width):
    # A bevel is round across each side of the prism, so it is no torus. The cap has no centre.
    profile = [(10, -18), *arc((10 - width, 0), width, 0, 90, steps)]
    radii = [10 - (10 - r) / np.cos(np.pi / sides) for r, _ in profile]
    points, faces = lathe([(r, z) for r, (_, z) in zip(radii, profile, strict=True)], sides)
    cap = list(range(len(points) - sides, len(points)))
    while len(cap) > 3:
        faces.append(cap[:3])
        cap = [*cap[2:], cap[0]]
    creases, tangents = lengths(rz.Mesh(np.float32(points), [*faces, cap]))
    assert creases == 0
    assert tangents == pytest.approx(rim(10, sides) + rim(radii[-1], sides), rel=1e-5)


def test_quads_that_a_hole_has_nicked_stay_in_their_sphere():
    points, faces = lathe(arc((0, 0), 10, -56.25, 56.25, 10), 32)
    for t in 264, 330, 396:  # Of these triangles, only a scrap beside the quad's diagonal is left.
        a, _, c = faces[t]
        points = np.vstack([points, points[faces[t]].mean(axis=0)])
        faces[t] = [a, len(points) - 1, c]
    box = rounded_box((2, 2, 2), 1, 5)
    both = rz.Mesh(*together((points, faces), (box[0] + 20, box[1])))
    assert lengths(both) == pytest.approx(lengths(rz.Mesh(*box)))


def contract(nodes, pairs, weights):
    return merged(np.arange(nodes, dtype=np.int32), pairs.copy(), weights.copy(), nodes)


def test_two_faces_that_repel_do_not_merge_through_a_scrap():
    pairs = np.array([(0, 1), (0, 2), (1, 2)], np.int32)
    clusters = contract(3, pairs, np.array([-100.0, 1, 2]))
    assert clusters[0] != clusters[1] == clusters[2]


def crease_length(mesh, angle=30):
    found = feature_edges(
        mesh, np.array([(1.0, 2, 3, 0)]), np.zeros(1), frozenset({"crease"}), angle
    )
    return np.linalg.norm(np.diff(mesh.vertices[found.pairs], axis=1), axis=2).sum()


@QUICK
@given(exports())
def test_a_steep_edge_inside_a_fillet_is_no_crease(export):
    profile = [(20, 0), *arc((12, 2), 2, 270, 180, 8), (10, 14), (1, 14)]
    net = np.stack([ring(*point, 60) for point in profile])
    for row, angle in zip(range(3, 8), (258, 257, 225, 193, 192), strict=True):
        net[row, 20:24] = ring(*arc((12, 2), 2, angle, angle, 0)[0], 60)[20:24]
    mesh = export(*sheet(net, closed=(False, True)))
    assert crease_length(mesh) == pytest.approx(rim(10, 60), rel=1e-3)
    assert crease_length(mesh, 29) > rim(10, 60) + 2


@QUICK
@given(exports())
def test_slivers_that_stand_on_end_in_a_thin_torus_make_no_lines(export):
    profile = [(30, 0), *arc((21, 1), 1, 270, 180, 12), (20, 14), (1, 14)]
    net = np.stack([ring(*point, 48) for point in profile])
    for row in 5, 7, 9:  # Out of step with the rows beside them, which are far nearer than that.
        net[row, 20:26] = ring(*profile[row], 96)[41:53:2]
    mesh = export(*sheet(net, closed=(False, True)))
    assert crease_length(mesh, 29) > rim(20, 48) + 20
    assert crease_length(mesh) == pytest.approx(rim(20, 48), rel=1e-3)
    assert sum(lengths(mesh)) == pytest.approx(rim(21, 48) + rim(20, 48), rel=1e-3)


def test_a_crease_that_fades_out_on_a_low_polygon_model_stays():
    tent = [[(x, y, (x == 0) * max(y - 1, 0) * 0.1) for x in (-1, 0, 1)] for y in range(7)]
    box = rounded_box((2, 2, 2), 1, 5)
    mesh = rz.Mesh(*together(sheet(np.array(tent, float)), (box[0] + 10, box[1])))
    assert not len(boundaries_of(mesh).strips)
    assert crease_length(mesh) > 2


def smooth_shapes(n):
    half, along = np.linspace(0, np.pi, n // 2 + 1), np.linspace(0, 3, n // 2 + 4)
    ball = lathe(np.stack([np.sin(half).round(15), np.cos(half)], 1), n)
    yield from (ball, (ball[0] * (1, 1, 1.6), ball[1]), (ball[0] * (1, 2, 0.5), ball[1]))
    yield from (torus(n, n // 2 + 4), torus(n, 4 * n + 2), terrain(n, 0.1))
    yield lathe(np.stack([1 + 0.3 * np.sin(2.5 * along), along], 1), n)
    yield extruded(ring(1, 0, n)[[*range(n), 0], :2] * (1, 2.5), 1)


@pytest.mark.parametrize("n", [16, 24, 32, 64])
@pytest.mark.parametrize("rounded", [np.float64, np.float32, six_digits])
def test_smooth_shapes_gain_no_lines(n, rounded):
    for points, faces in smooth_shapes(n):
        assert lengths(rz.Mesh(rounded(points), faces)) == [0, 0]


@QUICK
@given(exports(), st.integers(0, 99))
def test_no_recovered_curve_stops_in_the_middle_of_a_face(export, seed):
    points, faces = rounded_box((12, 8, 5), 3, 6)
    dented = np.random.default_rng(seed).integers(len(points), size=6)
    points[dented] *= 0.998
    mesh = export(points, faces)
    found = dihedrals_of(mesh)
    ends = np.bincount(
        unpacked(np.concatenate([*boundaries_of(mesh), found.edges[found.gaps > 0.268]])).ravel()
    )
    recovered = unpacked(np.concatenate(boundaries_of(mesh)))
    assert len(recovered) > 100
    assert ends[recovered].min() >= 2


@pytest.mark.parametrize("seed", range(4))
def test_broken_meshes_give_only_their_own_edges(seed):
    rng = np.random.default_rng(seed)
    mesh = rz.Mesh(*spoiled(rng, *together(rounded_box((3, 2, 1), 1, 5), soup(rng, 30, 1))))
    recovered = unpacked(np.concatenate(boundaries_of(mesh))).tolist()
    assert recovered
    assert set(map(tuple, recovered)) <= set(map(tuple, mesh.edges.tolist()))


def test_patches_are_taken_as_they_are():
    points, faces = extruded([(-9, 0), *arc((0, 5), 5, 270, 310, 4), (9, 9)])
    mesh = rz.Mesh(points, faces, patches=np.repeat([0, 1, 1, 2, 2, 3], 2))
    assert lengths(mesh) == pytest.approx([15, 30])  # The last plane is 13° off the tangent.


def kinds_drawn(mesh, edges, angle):
    kinds = rz.Style(edges=edges).edge_kinds
    found = feature_edges(mesh, np.array([(1.0, 2, 3, 0)]), np.zeros(1), kinds, angle)
    return sorted(map(Kind, found.kinds))


def test_kinds_and_the_crease_angle_choose_among_the_boundaries():
    mesh = rz.Mesh(*extruded([(-30, -7), (-10, 0), *arc((10, -4), 4, 90, 0, 9), (14, -20)]))
    assert kinds_drawn(mesh, "crease", 30) == [Kind.CREASE]
    assert kinds_drawn(mesh, "tangent", 30) == [Kind.TANGENT] * 2
    assert kinds_drawn(mesh, "crease,tangent", 45) == [Kind.TANGENT] * 2
    assert kinds_drawn(mesh, "crease", 7) == [Kind.CREASE] * 9  # And eight edges of the fillet.


@QUICK
@given(st.integers(0, 999))
def test_contraction_leaves_no_clusters_that_attract(seed):
    rng = np.random.default_rng(seed)
    pairs, weights = rng.integers(30, size=(70, 2), dtype=np.int32), rng.normal(-0.5, 1, 70)
    clusters = contract(30, pairs, weights)
    sides = np.sort(clusters[pairs], axis=1)
    for a, b in itertools.combinations(np.unique(clusters), 2):
        assert weights[(sides == (a, b)).all(axis=1)].sum() <= 0
    assert (lowest_connected(30, pairs[sides[:, 0] == sides[:, 1]]) == clusters).all()
    assert (contract(30, pairs, -abs(weights)) == np.arange(30)).all()


def rough_bend(seed, extra=()):
    """Two planes and the half cylinder between them, whose vertices are too far off for a fit.
    Its upper rim has vertices at some `extra` angles."""
    rng, turns = np.random.default_rng(seed), np.linspace(0, np.pi, 25)
    rims = turns, np.sort([*turns, *extra])
    points = []
    for z, angles in enumerate(rims):
        radii = np.r_[9, rng.normal(9, 1e-3, len(angles) - 2), 9]
        curve = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
        points += [(x, y, 6 * z) for x, y in [(9, -20), *curve, (-9, -20)]]
    faces, low, high = [], 0, 27
    for step in np.argsort([*rims[0], 4, *rims[1], 4], kind="stable") < 26:
        faces.append([low, low + 1 if step else high + 1, high])
        low, high = low + step, high + (not step)
    return np.array(points), faces


@pytest.mark.parametrize("seed", range(3))
def test_a_sliver_between_the_strips_of_a_rough_cylinder_is_no_face(seed):
    points, faces = rough_bend(seed, np.linspace(0, np.pi, 25)[3:-3:4] + 0.01)
    shuffled = np.random.default_rng(seed).permutation(faces)
    assert sum(lengths(rz.Mesh(points, shuffled))) == pytest.approx(2 * 6)


def test_many_tiny_bores_do_not_make_the_strips_of_a_large_face_seem_flat():
    """With them, too few facets of the rough face count to tell the deflection."""
    points, faces = rough_bend(0)
    tube = lathe([(9, 10), (9, 16)], 48)
    bores = [lathe([(0.3, k / 8), (0.3, k / 8 + 0.1)], 48) for k in range(20)]
    threads = [extruded(ring(0.3, 0, 48)[:40, :2] * (1, 1.5 + k / 9), 0.1) for k in range(8)]
    points, faces = together((points, faces), tube, *bores, *threads)
    shuffled = np.random.default_rng(0).permutation(faces)
    assert sum(lengths(rz.Mesh(points, shuffled))) == pytest.approx(2 * 6, abs=1)
