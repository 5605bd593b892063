"""Spans joined end to end: for dashes to run along, and for a pen to follow."""

from typing import NamedTuple

import numpy as np

from rasterizer import limits
from rasterizer.drawing import linking
from rasterizer.drawing.cutting import by_pen, replaced
from rasterizer.drawing.overlaps import clear_of
from rasterizer.drawing.spans import Spans
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64, I64, F64x2, I32x2

_BRIDGE = 1.25  # In pixels. `clear_of` samples a span at least once in each.
_SHIFTS = np.array([(0, 0), (0, 0.5), (0.5, 0), (0.5, 0.5)])[..., None]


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
    linking.meet(points, pairs, starts, np.full(2 * pairs.size, -1, np.int32), others, partners)
    crowd = np.empty(linking.CROWD, np.int32), np.empty(2 * linking.CROWD)
    linking.pair_off(points, pairs, others, partners, *crowd)
    walked, firsts = others.reshape(-1, 2), np.empty(len(pairs) + 1, np.int64)
    linking.walk(pairs, starts, partners, walked, firsts, runs := np.zeros_like(starts))
    return Chains(points, walked[: firsts[runs[-1]]], firsts[: runs[-1] + 1], runs)


def dashed(spans: Spans, *, unjoined: bool = False) -> Spans:
    """The dashes along spans whose pens have them. Each chain starts with a whole one.

    With `unjoined`, no chains are sought, and the pattern runs on from each span to the next given.
    """
    patterns = np.array([pen.dash for pen in spans.pens], np.float64).reshape(-1)
    if unjoined:
        course = Chains(*spans[:3], np.arange(len(spans.starts), dtype=np.int64))
    else:
        course = chained(spans)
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
    runs = sorted(range(len(spans.pens)), key=lambda run: (-spans.pens[run].width, -run))
    clear = clear_of(cover, _longest_first(by_pen(spans, runs)), close)
    return by_pen(clear, np.argsort(runs).tolist())


def _longest_first(spans: Spans) -> Spans:
    """The spans chain by chain, and in each run the chains with the most spans first."""
    points, pairs, firsts, runs = chained(spans)
    sizes = np.diff(firsts)
    keys = np.repeat(np.arange(len(spans.pens)), np.diff(runs)) * (len(pairs) + 1) - sizes
    order = np.argsort(np.repeat(keys, sizes), kind="stable")
    return Spans(points, pairs.take(order, axis=0), firsts[runs], spans.pens)


def mended(spans: Spans) -> Spans:
    """Spans without their crumbs, and with a bridge where one chain takes over from another."""
    points, pairs, firsts, runs = chained(spans)
    if len(firsts) < 3:
        return spans
    # Chain c has tips 2c and 2c + 1, each a span that points out of the chain.
    tips = np.stack([firsts[:-1], firsts[1:] - 1], 1).reshape(-1)
    numbers = pairs.take(tips, axis=0)
    numbers[::2] = numbers[::2, ::-1]
    inner, ends = points.take(numbers.T, axis=0)
    places, ways = ends.T[:2].copy(), ends.T[:2] - inner.T[:2]
    lengths = np.sqrt(_dots(ways, ways))
    heads = points.take(pairs[:, 1], axis=0).T[:2]
    offsets = heads - places[:, ::2].repeat(np.diff(firsts), axis=1)
    reaches = np.maximum.reduceat(_dots(offsets, offsets), firsts[:-1])
    crumbs = (reaches > 0) & (reaches < _BRIDGE * _BRIDGE / 4)
    free, kept = ~crumbs.repeat(2), ~crumbs.repeat(np.diff(firsts))
    run = np.repeat(np.arange(len(spans.pens)), 2 * np.diff(runs))
    cells, bridges = np.floor(places / (2 * _BRIDGE)), []
    columns, rows = (cells.max(1) - cells.min(1) + 2).astype(np.int64).tolist()
    for shift in _SHIFTS:  # Near tips share a cell of some grid.
        left = np.flatnonzero(free)
        x, y = np.floor(places.take(left, axis=1) / (2 * _BRIDGE) + shift).astype(np.int64)
        order = left[_stable_order((run[left] * rows + y) * columns + x)]
        gaps = np.diff(places.take(order, axis=1))
        near = np.flatnonzero(_dots(gaps, gaps) < _BRIDGE * _BRIDGE)
        a, b = order[near], order[near + 1]
        facing = _dots(ways.take(a, axis=1), ways.take(b, axis=1)) < -0.9 * lengths[a] * lengths[b]
        meet = (run[a] == run[b]) & facing
        meet[1:] &= ~meet[:-1] | (a[1:] != b[:-1])
        free[a[meet]] = free[b[meet]] = False
        bridges.append(np.stack([a[meet], b[meet]], 1))
    joins = np.concatenate(bridges)
    walked = Spans(points, pairs, firsts[runs], spans.pens)
    return replaced(walked, kept, tips[joins[:, 0]], ends.take(joins, axis=0))


def _stable_order(keys: I64) -> I64:
    """With their places in their low bits, no two keys are equal, and the fastest sort will do."""
    bits = len(keys).bit_length()
    if int(abs(keys).max(initial=0)).bit_length() + bits > 62:
        return keys.argsort(kind="stable")
    return np.sort(keys << bits | np.arange(len(keys))) & (1 << bits) - 1


def _dots(a: F64x2, b: F64x2) -> F64:
    """Of vectors that are given as a row of x and a row of y."""
    return np.asarray(a[0] * b[0] + a[1] * b[1])
