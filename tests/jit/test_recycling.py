"""Frames use memory again, but never a user's, and do not hoard it."""

import pickle
import tracemalloc

import numpy as np
import pytest

import rasterizer as rz

SIZE = (800, 600)
KEEPERS = {
    "pixels": lambda frame: frame.pixels,
    "slice": lambda frame: frame.pixels[5:, ::2, 0],
    "image": lambda frame: frame.image,
    "buffer": lambda frame: memoryview(frame.pixels),
}


@pytest.mark.parametrize("name", KEEPERS)
def test_a_kept_picture_never_changes_and_a_spoilt_one_leaves_no_trace(name):
    kept = KEEPERS[name](rz.render(rz.box(), size=SIZE))
    before = np.array(kept)
    for _ in range(3):
        rz.render(rz.axes(), size=SIZE).pixels[:] = 77
    assert np.array_equal(kept, before)
    assert np.array_equal(KEEPERS[name](rz.render(rz.box(), size=SIZE)), before)


@pytest.mark.parametrize("later", [(64, 64), SIZE])
def test_large_frames_are_let_go_when_the_size_changes(later):
    rz.render(box := rz.box(), size=later)
    tracemalloc.start()
    try:
        early, late = (rz.render(box, size=(3000, 2000), threads=1) for _ in range(2))
        del early
        rz.render(box, size=later, threads=1)
        del late
        assert tracemalloc.get_traced_memory()[0] < 3000 * 2000 * 4
    finally:
        tracemalloc.stop()


def test_a_pickled_drawing_holds_its_spans_and_no_stale_memory():
    drawing = rz.trace(rz.box(), size=SIZE)
    copy = pickle.loads(pickle.dumps(drawing))
    assert len(copy.seen.points) == 8
    assert np.array_equal(rz.draw(copy).pixels, rz.draw(drawing).pixels)


def test_importing_allocates_no_large_block_to_steer_the_allocator(python):
    code = """
import numba, tracemalloc
tracemalloc.start()
import rasterizer.jit.recycling
print(tracemalloc.get_traced_memory()[1])
"""
    assert int(python("-c", code).stdout) < 8 << 20
