"""Spans that are made only as they are inked, in batches that stay in the cache."""

from collections.abc import Sequence

import numpy as np

from rasterizer.drawing.chains import check_dashes, dashed
from rasterizer.drawing.spans import Spans
from rasterizer.visibility.records import Batches

MOST_STREAMS = 8  # Each takes planes of its own, as large as the picture.
_SHARE = 1 << 14  # Spans.

# Each thread takes a share of batches at a time. It can be read only once.
Stream = Sequence[Batches]


def unjoined_ink(run: Spans) -> Stream:
    """The spans of one pen, with its dashes if it has any."""
    (points, pairs, _, pens), counts = run, list[int]()

    def share(first: int) -> Batches:
        some = pairs[first : first + _SHARE]
        spans = Spans(points, some, np.array([0, len(some)], np.int64), pens)
        if pens[0].dash:
            spans = dashed(spans, unjoined=True)
            counts.append(len(spans.pairs))
            check_dashes(sum(counts), len(pairs))
        yield spans.points, spans.pairs

    return [share(first) for first in range(0, len(pairs), _SHARE)]
