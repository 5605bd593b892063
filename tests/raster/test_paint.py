"""However the work is shared among threads, the pixels are those of one thread."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 99),
    threads=st.integers(2, 9),
    viewport=st.sampled_from([None, (3, 5, 50, 41), (20, 62, 71, 9), (0, 0, 17, 2)]),
    width=st.sampled_from([0.3, 1, 4]),
    over=st.booleans(),
)
def test_very_many_spans(seed, threads, viewport, width, over):
    random = np.random.default_rng(seed)
    hairs = random.normal(size=(40_000, 1, 3)) ** 3 + random.normal(size=(40_000, 2, 3)) / 20
    camera = rz.Camera((0, 0, 20), viewport=viewport)
    drawing = rz.trace(rz.Mesh.from_segments(hairs), camera, rz.Style(width=width), size=(91, 71))
    photo = random.integers(0, 256, (71, 91, 3), np.uint8) if over else None
    one, many = (rz.draw(drawing, over=photo, threads=n).pixels for n in (1, threads))
    assert np.array_equal(one, many) and len(np.unique(one)) > 2
