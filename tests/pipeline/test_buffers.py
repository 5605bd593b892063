import io
import pickle
import zipfile

import numpy as np
import pytest
from digests import knot
from hypothesis import given, settings
from hypothesis import strategies as st
from pixel_rays import CAMERAS, cast, crossing_boxes

import rasterizer as rz

SIZE = (117, 83)


@pytest.mark.parametrize("name", CAMERAS)
def test_buffers_agree_with_a_ray_caster(name):
    scene, camera = crossing_boxes(), CAMERAS[name]
    found, (depth, objects, faces) = rz.buffers(scene, camera, size=SIZE), cast(scene, camera, SIZE)
    assert len(np.unique(objects)) > 3
    assert (found.object == objects).all() and (found.face == faces).all()
    assert (found.mask == (faces >= 0)).all()
    np.testing.assert_allclose(found.depth, depth, rtol=2e-7, atol=1e-9)


def test_objects_are_parts_and_faces_keep_their_first_numbers(tmp_path):
    (path := tmp_path / "two.obj").write_text(
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nv 2 1 0\n"
        "o left\nf 1 2 3 4\no right\nf 2 5 6\nf 2 6 3\n"
    )
    mesh, camera = rz.load(path), rz.Camera2D.from_bounds(0, 2, 0, 2)
    scene = rz.Scene([rz.Object(mesh.select("right"), position=(-1, 1, 0)), rz.colored(mesh)])
    found = rz.buffers(scene, camera, size=(20, 20))
    rows, columns = [8, 1, 15, 18, 11, 5], [8, 1, 5, 18, 11, 15]
    assert found.object[rows, columns].tolist() == [0, 0, 1, 2, 2, -1]
    assert found.face[rows, columns].tolist() == [1, 2, 0, 1, 2, -1]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from([0, 0.5, 1e-13, 0.37]))
def test_a_sheet_has_no_holes_even_with_vertices_on_pixel_centres(seed, jitter):
    random = np.random.default_rng(seed)
    y, x = np.indices((12, 12)) * 3 - 2.5 + jitter * random.integers(-1, 2, (2, 12, 12))
    sheet = rz.Mesh.from_grid(x, y, random.random((12, 12)))
    assert rz.buffers(sheet, rz.Camera2D.from_bounds(0, 27, 0, 27), size=(27, 27)).mask.all()


def test_of_faces_in_one_plane_the_later_wins_throughout():
    plates = [rz.Object(rz.box((side, side, 1))) for side in (3, 1)]
    scene, camera = rz.Object(rz.Scene(plates), rotation=(20, 30, 10)), rz.Camera((0, 0, 7))
    front = rz.buffers(rz.Object(plates[1], rotation=(20, 30, 10)), camera, size=SIZE)
    top = front.face == front.face[41, 62]
    assert top.sum() > 200 and (rz.buffers(scene, camera, size=SIZE).object[top] == 1).all()


def test_any_number_of_threads_gives_the_same_bits():
    tube = knot(700, 40)
    one, *others = (rz.buffers(tube, size=(640, 481), threads=n) for n in (1, 2, 7))
    assert 0.1 < one.mask.mean() < 0.9
    assert all(other.encode() == one.encode() for other in others)


@pytest.mark.parametrize("subject", [rz.Scene([]), rz.grid(), rz.Mesh([(0, 0, 0)])])
def test_what_has_no_faces_is_empty(subject):
    found = rz.buffers(subject, size=(9, 5))
    assert found.size == (9, 5) and not found.mask.any() and np.isposinf(found.depth).all()
    assert (found.object == -1).all() and (found.face == -1).all()


def test_buffers_are_saved_as_numpy_reads_them(tmp_path):
    found = pickle.loads(pickle.dumps(rz.buffers(crossing_boxes(), size=SIZE)))
    assert zipfile.ZipFile(io.BytesIO(found.encode())).testzip() is None
    with np.load(found.save(tmp_path / "a.npz")) as stored:
        assert list(stored) == ["mask", "depth", "object", "face"]
        for name, array in vars(found).items():
            np.testing.assert_array_equal(stored[name], array, strict=True)
    with pytest.raises(rz.RasterizerError, match=r"must end in \.npz"):
        found.save(tmp_path / "a.png")


def test_depths_that_no_buffer_holds_are_refused():
    with pytest.raises(rz.RasterizerError, match="scale the scene"):
        rz.buffers(rz.box(1e60), size=SIZE)
