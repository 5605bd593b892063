"""Spans joined end to end: for dashes to run along, and for a pen to follow."""

from typing import NamedTuple

import numpy as np

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.kernels import chains
from rasterizer.kernels.arrays import I64, F64x2, I32x2
from rasterizer.model.spans import Spans
from rasterizer.model.style import Style
from rasterizer.pipeline.overlaps import clear_of


class Chains(NamedTuple):
    """Chain c is the pairs from `firsts[c]` up to `firsts[c + 1]`, each going on from the last.

    Run r is the chains from `runs[r]` up to `runs[r + 1]`.
    """

    points: F64x2
    pairs: I32x2
    firsts: I64
    runs: I64


def chained(spans: Spans) -> Chains:
    """Join the spans of each run. Through a junction, a chain takes the straightest way on."""
    points, pairs, starts, _ = spans
    others, partners = np.empty((2, pairs.size), np.int32)
    chains.meet(points, pairs, starts, np.full(2 * pairs.size, -1, np.int32), others, partners)
    crowd = np.empty(chains.CROWD, np.int32), np.empty(2 * chains.CROWD)
    chains.pair_off(points, pairs, others, partners, *crowd)
    walked, firsts = others.reshape(-1, 2), np.empty(len(pairs) + 1, np.int64)
    chains.walk(pairs, starts, partners, walked, firsts, runs := np.zeros_like(starts))
    return Chains(points, walked[: firsts[runs[-1]]], firsts[: runs[-1] + 1], runs)


def dashed(spans: Spans, seen: Spans, style: Style) -> Spans:
    """The dashes along hidden spans. Each chain starts with a whole one."""
    if "all" not in style.edge_kinds:
        # Curves that all but coincide would fill each other's gaps. In a full wireframe the search
        # for them would cost more than the frame, and the gaps are lost in the crowd anyway.
        spans = clear_of(seen, longest_first(spans), 0.5)
    patterns = np.array([style.dash_for(pen) for pen in spans.pens], np.float64).reshape(-1)
    course, starts = chained(spans), np.zeros_like(spans.starts)
    points = np.empty((3 * len(spans.pairs) + 8192, 4))
    while (used := chains.dash(*course, patterns, points, starts)) > len(points):
        if used > 2 * limits.DASHES + 2 * len(spans.pairs):
            raise RasterizerError(
                f"the hidden lines need more than {limits.DASHES:,} dashes: "
                'use a longer dash, or hidden="dim"'
            )
        points = np.empty((used, 4))
    return Spans(points[:used], np.arange(used, dtype=np.int32).reshape(-1, 2), starts, spans.pens)


def longest_first(spans: Spans) -> Spans:
    """The spans chain by chain, and in each run the chains with the most spans first."""
    points, pairs, firsts, runs = chained(spans)
    sizes = np.diff(firsts)
    keys = np.repeat(np.arange(len(spans.pens)), np.diff(runs)) * (len(pairs) + 1) - sizes
    order = np.argsort(np.repeat(keys, sizes), kind="stable")
    return Spans(points, pairs.take(order, axis=0), firsts[runs], spans.pens)
