"""Several views as one drawing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rasterizer.drawing.cutting import compacted, stacked
from rasterizer.drawing.spans import Spans
from rasterizer.jit.arrays import F64x2
from rasterizer.pipeline.drawing import Drawing


def merged(drawings: Sequence[Drawing], extra: Spans | None = None) -> Drawing:
    """Drawings of one size as one, with `extra` spans on top. It has the first one's style.

    Parallel views of a scene at one scale share their range of depth.
    """
    first, tints = drawings[0], None
    if any(drawing.tints for drawing in drawings):
        blank = [np.full((len(extra.pairs), 4), np.nan)] if extra else []
        seen, unseen = zip(*map(_tints, drawings), strict=True)
        tints = np.concatenate([*seen, *blank]), np.concatenate(unseen)
    seens, unseens = zip(*map(_layers, drawings), strict=True)
    visible = stacked([*seens, extra] if extra else seens)
    # The hidden spans have the same points, so only their count is wanted a second time.
    hidden = stacked([spans._replace(points=spans.points[:, :0]) for spans in unseens])
    return replace(
        first,
        window=(0, 0, *first.size),
        seen=visible,
        unseen=hidden._replace(points=visible.points),
        notes=tuple(note for drawing in drawings for note in drawing.notes),
        solids=tuple(solid for drawing in drawings for solid in drawing.solids),
        tints=tints,
        crowded=any(drawing.crowded for drawing in drawings),
        origins=tuple(origin for drawing in drawings for origin in drawing.origins),
        ink=None,
    )


def _layers(drawing: Drawing) -> list[Spans]:
    """Its points include all the model's vertices, of which feature lines use few."""
    both = [drawing.seen, drawing.unseen]
    return both if drawing.wireframe else compacted(both)


def _tints(drawing: Drawing) -> tuple[F64x2, ...]:
    both = drawing.seen, drawing.unseen
    return drawing.tints or tuple(np.full((len(spans.pairs), 4), np.nan) for spans in both)
