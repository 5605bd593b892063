"""What the order of a file's triangles adds to their geometry."""

import numpy as np
import pytest
from profiles import arc, beside_bores, extruded, lathe, lengths, ring, rounded_box
from solids import together

import rasterizer as rz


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


def free_form(seed, seams, wobble=0.0):
    """A wavy sheet that is 12 long and 8 wide, as triangles by rows, with a flat end on each side.

    Returns its points, the triangles of each face between the `seams` and of each flat end, and the
    length of each column of vertices. The order of a face's triangles is left to the caller.
    """
    rng = np.random.default_rng(seed)
    x, y = np.meshgrid(np.arange(-1.0, 38), np.arange(25.0), indexing="ij")
    inside = (x > 0) & (x < 36) & (y > 0) & (y < 24)
    x += inside * np.where(np.isin(x, seams), wobble * (-1) ** y, rng.uniform(-0.2, 0.2, x.shape))
    x[[0, -1]] = [[-30], [66]]
    z = np.sin(x.clip(0, 36) * np.pi / 36) ** 2 * (3 + np.sin(y / 5 + x / 9))
    net = np.stack([x, y, z], -1) / 3
    n = np.arange(x.size).reshape(x.shape)
    a, b, c, d = n[:-1, :-1], n[1:, :-1], n[1:, 1:], n[:-1, 1:]
    columns = np.stack([a, b, c, a, c, d], -1).reshape(len(a), -1, 3)
    faces = [some.reshape(-1, 3) for some in np.split(columns, np.add([0, *seams, 36], 1))]
    return net.reshape(-1, 3), faces, np.linalg.norm(np.diff(net[1:], axis=1), axis=2).sum(1)


def tangent_length(points, faces):
    return lengths(beside_bores((points, np.vstack(faces).tolist())))[1]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("seams", [[], [11], [7, 22], [8, 15, 27]])
def test_free_form_faces_in_a_row_are_told_apart_if_each_was_written_untidily(seed, seams):
    points, faces, columns = free_form(seed, seams)
    faces = map(np.random.default_rng(seed).permutation, faces)
    assert tangent_length(points, [*faces]) == pytest.approx(columns[[0, *seams, 36]].sum())


def test_the_middle_of_a_model_that_was_written_in_halves_is_no_boundary():
    points, faces, columns = free_form(0, [18])
    faces = map(np.random.default_rng(0).permutation, faces)
    assert tangent_length(points, [*faces]) == pytest.approx(columns[[0, 36]].sum())


def test_patches_of_quads_are_not_told_apart():
    points, faces, columns = free_form(0, [11])
    faces = [np.random.default_rng(0).permutation(f.reshape(-1, 6)).reshape(-1, 3) for f in faces]
    assert tangent_length(points, faces) == pytest.approx(columns[[0, 36]].sum())


@pytest.mark.parametrize(("wobble", "drawn"), [(0, [0, 11, 36]), (0.1, [0, 36])])
def test_a_boundary_that_decimation_has_bent_to_and_fro_is_left_out(wobble, drawn):
    points, (a, b, c, d), columns = free_form(0, [11], wobble)
    assert tangent_length(points, [b, a, d, c]) == pytest.approx(columns[drawn].sum())


def test_whole_planes_show_a_file_to_be_by_face_when_its_clusters_do_not():
    """Each sheet's three faces have others between them, so its one cluster comes in three runs."""
    points, (a, b, c, d, e), columns = free_form(0, [7, 22])
    faces = np.vstack([np.random.default_rng(0).permutation(f) for f in (b, a, c, e, d)]).tolist()
    sheets = [(np.add(points, (0, 0, 3 * k)), faces) for k in range(3)]
    cups = [lathe([(1, 20 + k), (1, 20.5 + k)], 16) for k in range(14)]
    points, faces = together(*sheets, *cups)
    scattered = np.reshape(faces[-14 * 32 :], (14, 4, 8, 3)).swapaxes(0, 1).reshape(-1, 3)
    mesh = rz.Mesh(points, faces[: -14 * 32] + scattered.tolist())
    assert lengths(mesh)[1] == pytest.approx(3 * columns[[0, 7, 22, 36]].sum())
