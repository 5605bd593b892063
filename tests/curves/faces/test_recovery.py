"""Recovered face boundaries, on solids whose faces are known by construction."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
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


def arc(centre, radius, start, stop, steps):
    angles = np.radians(np.linspace(start, stop, steps + 1))
    return list(centre + radius * np.stack([np.cos(angles), np.sin(angles)], 1))


def ring(radius, height, sides):
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.stack([radius * np.cos(angles), radius * np.sin(angles), np.full(sides, height)], 1)


def lathe(profile, sides):
    """A profile of (radius, height), turned about Z."""
    return sheet(np.stack([ring(*point, sides) for point in profile]), closed=(False, True))


def extruded(profile, length=15):
    return sheet(np.array([[(x, y, z) for z in (0, length)] for x, y in profile], float))


def rounded_box(half, radius, steps):
    """Six planes, twelve cylinders and eight pieces of sphere."""
    around = [
        (sx, sy, angle)
        for quarter, (sx, sy) in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)])
        for angle in np.linspace(quarter, quarter + 1, steps + 1) * np.pi / 2
    ]
    up = [
        (sz, (a + (sz - 1) / 2) * np.pi / 2) for sz in (-1, 1) for a in np.linspace(0, 1, steps + 1)
    ]
    net = [
        [
            np.multiply((sx, sy, sz), half)
            + radius * np.array([np.cos(b) * np.cos(a), np.cos(b) * np.sin(a), np.sin(b)])
            for sx, sy, a in around
        ]
        for sz, b in up
    ]
    points, faces = sheet(np.round(net, 12), closed=(False, True))
    for first in 0, len(points) - len(around):
        a, b, c, d = first + np.arange(4) * (steps + 1)
        faces += [[a, b, c], [a, c, d]]
    return points, faces


def lengths(mesh):
    """The whole length of the recovered creases, and of the tangent edges."""
    ends = (mesh.vertices[unpacked(edges)] for edges in boundaries_of(mesh)[:2])
    return [np.linalg.norm(pairs[:, 0] - pairs[:, 1], axis=1).sum() for pairs in ends]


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


def beside_bores(*parts):
    """With enough faces that were written in one go for the file to seem to be written by face."""
    bores = [lathe([(2, 30 + 2 * k), (2, 31 + 2 * k)], 32) for k in range(12)]
    return rz.Mesh(*together(*parts, *bores))


def test_walls_that_were_written_amid_their_rounded_corners_keep_their_ends():
    centres = (6, 6), (-6, 6), (-6, -6), (6, -6)
    profile = [p for k, at in enumerate(centres) for p in arc(at, 4, 90 * k, 90 * k + 90, 8)]
    points, faces = extruded([*profile, profile[0]], 5)
    quads = np.reshape(faces, (4, 9, 2, 3))[:, [0, 1, 2, 3, 8, 4, 5, 6, 7]]
    oval = extruded(ring(1, 0, 48)[[*range(48), 0], :2] * (1, 2), 1)
    plate = beside_bores((points, quads.reshape(-1, 3).tolist()), oval)
    assert lengths(plate) == pytest.approx([0, 8 * 5])


@pytest.mark.parametrize("way", [1, -1])
def test_an_extruded_outline_has_no_line_where_it_began(way):
    turns = np.linspace(0, 2 * np.pi, 81)[::way]
    outline = np.stack([np.cos(turns) * 14, np.sin(turns) * 9], 1).round(12)
    outline[[20, 60]] *= 0.8  # Two notches, whose creases part the outline into faces.
    box = rounded_box((2, 2, 2), 1, 5)
    rest = box[0] + 20, box[1]
    assert lengths(beside_bores(extruded(outline), rest)) == pytest.approx(lengths(rz.Mesh(*box)))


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


def wave_and_wave(between):
    """Two free-form faces that meet smoothly at x = 0, with something written between them."""
    left, right = (np.linspace(0, stop, 12) for stop in (-10, 10))
    waves = [
        extruded(np.stack([x, np.sin(x / k) * k * x / 40], 1)) for x, k in ((left, 3), (right, 4))
    ]
    box = rounded_box((2, 2, 2), 1, 5)
    loose = [lathe([(2, 30 + k), (2, 30.5 + k)], 20) for k in range(40)]
    order = [waves[0], *loose, waves[1]] if between else [*waves, *loose]
    return rz.Mesh(*together(*order, (box[0] + 20, box[1])))


def test_free_form_faces_are_told_apart_by_what_was_written_between_them():
    (_, apart), (_, in_a_row) = lengths(wave_and_wave(True)), lengths(wave_and_wave(False))
    assert apart - in_a_row == pytest.approx(15)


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
