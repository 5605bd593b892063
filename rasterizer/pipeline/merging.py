"""Several views as one drawing."""

from collections.abc import Sequence
from dataclasses import replace

from rasterizer.drawing.cutting import stacked
from rasterizer.drawing.spans import Spans
from rasterizer.pipeline.drawing import Drawing


def merged(drawings: Sequence[Drawing], extra: Spans | None = None) -> Drawing:
    """Drawings of one size as one, with `extra` spans on top. It has the first one's style.

    Parallel views of a scene at one scale share their range of depth.
    """
    first = drawings[0]
    return replace(
        first,
        window=(0, 0, *first.size),
        seen=stacked([drawing.seen for drawing in drawings] + ([extra] if extra else [])),
        unseen=stacked([drawing.unseen for drawing in drawings]),
        notes=tuple(note for drawing in drawings for note in drawing.notes),
        solids=tuple(solid for drawing in drawings for solid in drawing.solids),
        origins=tuple(origin for drawing in drawings for origin in drawing.origins),
    )
