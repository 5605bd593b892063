"""However the work is shared among threads, the pixels are those of one thread."""

from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz
from rasterizer.drawing.artwork import Artwork
from rasterizer.drawing.spans import flat_spans
from rasterizer.raster import paint as painting
from rasterizer.raster.bands import balanced_bands
from rasterizer.raster.paint import paint
from rasterizer.raster.runs import BLEND_ONCE
from rasterizer.scene.style import Pen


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


def scattered(seed, count, size, width):
    """Spans of every length and slope, some beyond the picture, in two runs."""
    random = np.random.default_rng(seed)
    starts = random.uniform(-2, np.add(size, 2), (count, 2))
    steps = random.normal(size=(count, 2)) * 10 ** random.uniform(-2, 2.5, (count, 1))
    ends = np.clip(starts + steps * random.choice([1, 1, 1e-5, 0], (count, 2)), -2, np.add(size, 2))
    pens = Pen((255, 200, 9, 255), width), Pen((0, 99, 255, 200), 1.0)
    spans = flat_spans(np.stack([starts, ends], 1), pens[0])
    return spans._replace(starts=np.array([0, random.integers(count), count]), pens=pens)


def painted(spans, size, window, threads):
    none = spans._replace(pairs=spans.pairs[:0], starts=spans.starts * 0)
    return paint(Artwork(size, rz.Style(), window, spans, none), None, threads)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(seed=st.integers(0, 999), threads=st.integers(2, 9), width=st.sampled_from([0.3, 1, 2, 7]))
def test_bands_that_share_their_notes_miss_no_span(seed, threads, width):
    size = 1500, 1200
    spans = scattered(seed, 1001 + 3 * seed, size, width)
    assert len(balanced_bands(spans, size, threads)) > 2
    one, many = (painted(spans, size, (0, 0, *size), n) for n in (1, threads))
    assert np.array_equal(one, many) and len(np.unique(one)) > 2


@settings(max_examples=40, derandomize=True, deadline=None)
@given(seed=st.integers(0, 999), top=st.integers(0, 99), rows=st.integers(1, 99))
def test_spans_beyond_a_window_leave_no_ink_in_it(seed, top, rows):
    size = 120, 300
    spans = scattered(seed, 60, size, 1 + seed % 2)
    whole, part = (
        painted(spans, size, (0, a, 120, b), 1) for a, b in ((0, 300), (top, top + rows))
    )
    assert np.array_equal(whole[top : top + rows], part[top : top + rows])


@settings(max_examples=20, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 999),
    count=st.sampled_from([1, 40, 200_000]),
    threads=st.integers(1, 5),
    alphas=st.tuples(*[st.sampled_from([0, 90, 255, 255])] * 2),
)
def test_a_frame_written_in_one_pass_is_its_ink_over_its_background(seed, count, threads, alphas):
    size, paper = (1040, 1021 + seed % 4), (10, 130, 250, alphas[0])
    spans = scattered(seed, count, size, 1.0)
    spans = spans._replace(starts=np.array([0, count]), pens=(Pen((255, 9, 77, alphas[1]), 1.0),))
    none = spans._replace(pairs=spans.pairs[:0], starts=spans.starts * 0)
    artwork = Artwork(size, rz.Style(background=paper), (0, 0, *size), spans, none)
    expected = paint(artwork, np.full((size[1], size[0], 4), paper, np.uint8), 1)
    for _ in range(2):  # The second has the memory of the first, which its owner has drawn on.
        with mock.patch.object(painting, "draw_runs", wraps=painting.draw_runs) as kernel:
            frame = paint(artwork, None, threads)
        assert kernel.call_args.args[-1] & BLEND_ONCE
        assert np.array_equal(frame, expected)
        frame[:] = 7
        del frame, kernel
