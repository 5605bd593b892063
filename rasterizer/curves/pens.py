"""Giving each segment a pen, by its kind and by the look of its object or part."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rasterizer import limits
from rasterizer.color import Color, rgba
from rasterizer.curves.segments import Kind, Segments
from rasterizer.curves.sources import parts_of
from rasterizer.jit.arrays import I64, U8
from rasterizer.scene.coloring import division_of, legible
from rasterizer.scene.look import Look, restyled
from rasterizer.scene.packing import Packing, per_layout
from rasterizer.scene.style import NO_INK, Pen, Style

# What a line is to the pen that draws it. Later roles are drawn over earlier ones.
_HATCH, _THIN, _INNER, _OUTLINE, _DOT = range(5)


class Curves(NamedTuple):
    """Segments in the order of drawing. Run r is those from `starts[r]` up to `starts[r + 1]`,
    and is drawn with `pens[r]` where it is visible and `hidden_pens[r]` where it is not."""

    segments: Segments
    starts: I64
    pens: tuple[Pen, ...]
    hidden_pens: tuple[Pen, ...]
    exposed: tuple[bool, ...]  # The runs that nothing hides.
    widest: float


def with_pens(segments: Segments, packing: Packing, style: Style) -> Curves:
    looks, (_, objects, kinds, *_) = packing.looks, segments
    if style.fill or packing.has_fills:
        looks = _beside_fills(packing, style.fill)
    if len(looks) == 1 and kinds.strides == (0,):  # As for a plain wireframe: nothing to sort.
        runs = _roles(style)[kinds[:1]].tolist()
        starts = np.array([0, len(kinds)][: len(runs) + 1], np.int64)
        return Curves(segments, starts, *_pens(looks, tuple(runs), style))
    keys = _roles(style).take(kinds)
    if len(looks) > 1:
        keys = keys * np.int32(len(looks)) + packing.first_looks[objects]
        keys += parts_of(segments, packing)
    if np.count_nonzero(keys[1:] < keys[:-1]):
        order = keys.argsort(kind="stable")
        segments, keys = segments.taken(order), keys[order]
    lasts = (keys[1:] != keys[:-1]).nonzero()[0].tolist()
    starts = np.array([-1, *lasts, len(keys) - 1][: len(keys) + 1], np.int64) + 1
    return Curves(segments, starts, *_pens(looks, tuple(keys[starts[:-1]].tolist()), style))


@per_layout
def _beside_fills(packing: Packing, fill: Color | None) -> tuple[Look, ...]:
    """The looks, less the colours that go to the faces: lines of the same would not be seen."""
    looks = list(packing.looks)
    for mesh, rows, _, color_by, _ in packing.groups:
        parts = np.unique(division_of(mesh, color_by).faces) if color_by else [0][: mesh.face_count]
        for number in np.add.outer(np.unique(packing.first_looks[rows]), parts).ravel().tolist():
            if (looks[number].fill or fill or "none") in ("object", looks[number].colored_by):
                looks[number] = looks[number]._replace(color=None, colored_by=None)
    return tuple(looks)


@lru_cache(maxsize=32)
def _roles(style: Style) -> U8:
    """The role of each kind."""
    roles = np.full(len(Kind), _INNER, np.uint8)
    roles[[Kind.BORDER, Kind.SILHOUETTE, Kind.DOT]] = _OUTLINE, _OUTLINE, _DOT
    roles[Kind.HATCH] = _HATCH
    if style.tangent_width is not None:
        roles[Kind.TANGENT] = _THIN
    return roles


@lru_cache(maxsize=32)
def _pens(
    looks: tuple[Look, ...], runs: tuple[int, ...], style: Style
) -> tuple[tuple[Pen, ...], tuple[Pen, ...], tuple[bool, ...], float]:
    """The last four fields of `Curves`, for runs that are numbered by role and then by look."""
    each = [_pens_of(run // len(looks), looks[run % len(looks)], style) for run in runs]
    pens, hidden_pens, exposed = zip(*each, strict=True) if each else ((), (), ())
    return pens, hidden_pens, exposed, max((pen.width for pen in pens + hidden_pens), default=0.0)


@lru_cache(maxsize=1 << 14)  # In an assembly of many colours, each view has a few other runs.
def _pens_of(role: int, look: Look, style: Style) -> tuple[Pen, Pen, bool]:
    """A run's pen, that of its hidden parts, and whether it is exposed."""
    own = restyled(style, look._replace(color=None))
    color, width = look.color or rgba(style.color), own.width
    if look.colored_by == "part":
        color = legible(color, rgba(style.background))
    if special := {_OUTLINE: style.outline_width, _THIN: style.tangent_width}.get(role):
        width = min(special * (own.width / style.width), limits.LINE_WIDTH)
    elif role == _HATCH:
        width = own.width / 2
    elif role == _DOT:
        width = own.dots or own.width + 2
    hidden = own.hidden_pen(Pen(color, own.width if role == _OUTLINE else width))
    if role <= _THIN:  # As draughtsmen do.
        hidden = Pen(NO_INK, width)
    elif own.hidden_color is None:
        hidden = hidden._replace(cmap=look.cmap)
    return Pen(color, width, cmap=look.cmap), hidden, own.hidden == "show"
