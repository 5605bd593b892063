"""The hierarchy of oriented boxes, against its own triangles."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer.mesh.bvh import AXES, CENTRE, HALVES, START, STOP, WIDE, box_of, bvh_of


@settings(max_examples=10)
@given(st.integers(0, 999), st.integers(1, 2000), st.sampled_from([0.01, 1.0]))
def test_each_box_holds_all_its_triangles_and_each_triangle_is_listed_once(seed, count, size):
    random = np.random.default_rng(seed)
    corners = random.random((count, 1, 3)) + random.normal(0, size, (count, 3, 3)) * (1, 0.2, 0.05)
    bvh = bvh_of(rz.Mesh(corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)))
    assert sorted(bvh.numbers) == [*range(count)]
    for node, (start, stop) in enumerate(bvh.nodes[:, [START, STOP]]):
        box = bvh.boxes[box_of(node) :: WIDE]
        axes = box[AXES // WIDE :][:9].reshape(3, 3)
        offsets = corners[bvh.numbers[start:stop]] - box[CENTRE // WIDE :][:3]
        assert (abs(offsets @ axes.T) <= box[HALVES // WIDE :][:3] + 1e-12).all()
