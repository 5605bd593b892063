"""Spans joined end to end: for dashes to run along, and for a pen to follow."""

from typing import NamedTuple

import numpy as np

from rasterizer import limits
from rasterizer import threads as threading
from rasterizer.drawing import linking
from rasterizer.drawing.cutting import by_pen
from rasterizer.drawing.overlaps import clear_of, widest_first
from rasterizer.drawing.spans import Spans
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import I64, F64x2, I32x2
from rasterizer.mesh.topology import ranges

_PER_THREAD = 20_000  # Ends.


class Chains(NamedTuple):
    """Chain c is the pairs from `firsts[c]` up to `firsts[c + 1]`, each going on from the last.

    Run r is the chains from `runs[r]` up to `runs[r + 1]`.
    """

    points: F64x2
    pairs: I32x2
    firsts: I64
    runs: I64


def chained(spans: Spans, threads: int = 1) -> Chains:
    """Join the spans of each run. Through a junction, a chain takes the straightest way on."""
    points, pairs, starts, _ = spans
    others, partners = np.empty((2, pairs.size), np.int32)
    linking.meet(points, pairs, starts, np.full(2 * pairs.size, -1, np.int32), others, partners)

    def pair_off(start: int, stop: int) -> None:
        crowd = np.empty(linking.CROWD, np.int32), np.empty(2 * linking.CROWD)
        linking.pair_off(points, pairs, others, partners, *crowd, start, stop)

    threading.in_shares(pair_off, pairs.size, _PER_THREAD, threads)
    walked, firsts = others.reshape(-1, 2), np.empty(len(pairs) + 1, np.int64)
    linking.walk(pairs, starts, partners, walked, firsts, runs := np.zeros_like(starts))
    return Chains(points, walked[: firsts[runs[-1]]], firsts[: runs[-1] + 1], runs)


def dashed(spans: Spans, *, unjoined: bool = False, threads: int = 1) -> Spans:
    """The dashes along spans whose pens have them. Each chain starts with a whole one.

    With `unjoined`, no chains are sought, and the pattern runs on from each span to the next given.
    """
    patterns = np.array([pen.dash for pen in spans.pens], np.float64).reshape(-1)
    if unjoined:
        course = Chains(*spans[:3], np.arange(len(spans.starts), dtype=np.int64))
    else:
        course = chained(spans, threads)
    starts = np.zeros_like(spans.starts)
    points = np.empty((3 * len(spans.pairs) + 8192, 4))
    while (used := linking.dash(*course, unjoined, patterns, points, starts)) > len(points):
        check_dashes(used // 2, len(spans.pairs))
        points = np.empty((used, 4))
    return Spans(points[:used], np.arange(used, dtype=np.int32).reshape(-1, 2), starts, spans.pens)


def check_dashes(dashes: int, spans: int) -> None:
    if dashes > limits.DASHES + spans:
        raise RasterizerError(
            f"the hidden lines need more than {limits.DASHES:,} dashes: "
            'use a longer dash, or hidden="dim"'
        )


def thinned(cover: Spans, spans: Spans, close: float) -> Spans:
    """Spans, one run to a pen, less what runs within `close` pixels of the cover or another span.

    The wider pen stays, then the later run, then the longer chain.
    """
    if not len(spans.pairs):
        return spans
    runs = widest_first(spans.pens)
    clear = clear_of(cover, _longest_first(by_pen(spans, runs)), close)
    return by_pen(clear, np.argsort(runs).tolist())


def _longest_first(spans: Spans) -> Spans:
    """The spans chain by chain, and in each run the chains with the most spans first."""
    points, pairs, firsts, runs = chained(spans)
    sizes, starts = (firsts[1:] - firsts[:-1]).astype(np.int32), firsts[runs]
    order = (starts[1:].repeat(runs[1:] - runs[:-1]) - sizes).argsort(kind="stable")
    return Spans(
        points,
        pairs.take(ranges(firsts[order].astype(np.int32), sizes[order]), axis=0),
        starts,
        spans.pens,
    )
