"""Which row of a column each leader goes to, to miss the others and what is in the way, and
where it bends or breaks on the way there."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from rasterizer import transform as tf
from rasterizer.drawing.notes import Pixel
from rasterizer.jit.arrays import F64
from rasterizer.pages import pencil
from rasterizer.pages.pencil import Line

# What it costs a leader to pass through lettering, an arrow or a circle, to cross another leader,
# to lie along its own centre mark, and to be a row from where it would like to be.
LETTERING, ARROW, CIRCLE, _CROSSING, _LEVEL, _ASTRAY = 1e6, 2.0, 3.0, 8.0, 1.5, 0.1
_ADRIFT = 5.0  # And to point at a part of its circle that is not there, as at a keyway.
_SLOPE, _LEAST_SLOPE = 0.4, 0.12
# The millimetres that a fan puts between arrows, the share of them at which it is needed, and the
# degrees that it may take.
_APART, _CROWDED, _FAN = 1.3, 0.6, 150.0
_MOST_TESTS = 2_000_000  # Of a leader against a disc. Past it, only lettering is avoided.


class Disc(NamedTuple):
    """Something that a leader should go round."""

    x: float
    y: float
    radius: float
    cost: float


def rows_for(
    starts: Sequence[Pixel],
    chords: Sequence[F64 | None],
    column: float,
    rows: Sequence[float],
    discs: Sequence[Disc],
) -> list[float]:
    """A row for each leader, of the evenly spaced `rows`, which are at least as many.

    A leader starts at a circle's centre. Its arrow should land on one of that circle's `chords`.
    """
    count, pitch = len(starts), rows[1] - rows[0] if len(rows) > 1 else 1.0
    middle = (rows[0] + rows[-1] + pitch / 2) / 2
    wishes = []
    for i, (x, y) in enumerate(starts):
        # Leaders to concentric circles fan out, or their arrows would lie on one another.
        fan = [j for j, other in enumerate(starts) if math.dist(other, (x, y)) < pitch / 8]
        share = 1 - 2 * fan.index(i) / max(len(fan) - 1, 1)
        slope = share * (_SLOPE if y > middle else -_SLOPE)
        wishes.append((y + (column - x) * slope - rows[0]) / pitch)
    if count * len(rows) * len(discs) > _MOST_TESTS:
        discs = [disc for disc in discs if disc.cost == LETTERING]
    table, ys, taken = np.array(discs).reshape(-1, 4), np.array(rows), _spread(wishes, len(rows))
    hits = [
        (_hits(start, column, ys, table) + _misses(column - start[0], ys - start[1], own)).tolist()
        for start, own in zip(starts, chords, strict=True)
    ]

    def cross(i: int, j: int) -> bool:
        (x, y), (other_x, other_y) = starts[i], starts[j]
        if other_x < x:
            return cross(j, i)
        passing = y + (rows[taken[i]] - y) * (other_x - x) / (column - x)
        return (passing - other_y) * (taken[i] - taken[j]) < -1e-6

    def cost(movers: list[int]) -> float:
        total = 0.0
        for i in movers:
            crossings = sum(cross(i, j) for j in range(count) if j != i)
            total += hits[i][taken[i]] + _ASTRAY * abs(taken[i] - wishes[i]) + _CROSSING * crossings
        return total

    # Swapping the rows of two leaders that cross shortens them, so this comes to an end.
    for _ in starts:
        before = taken.copy()
        for i, j in combinations(range(count), 2):
            if cross(i, j):
                taken[i], taken[j] = taken[j], taken[i]
        if taken == before:
            break

    # Then one that hits something takes a clearer row, and any that was there takes its old one.
    for i in [*range(count)] * 2:
        for row in range(len(rows)):
            if hits[i][row] < hits[i][taken[i]]:
                movers = [i, taken.index(row)] if row in taken else [i]
                old, before = cost(movers), taken.copy()
                taken[movers[-1]], taken[i] = taken[i], row
                if cost(movers) >= old:
                    taken[:] = before
    return [rows[row] for row in taken]


def fanned(
    centres: Sequence[Pixel], radii: Sequence[float], elbows: Sequence[Pixel], mm: float
) -> list[list[Pixel]]:
    """The corners of each leader after its arrow. Rows may be too few or too far to keep apart the
    arrows to small concentric circles. Those leave at wider angles, and bend when clear."""
    paths, fans = [[elbow] for elbow in elbows], defaultdict(list)
    for i, (centre, elbow) in enumerate(zip(centres, elbows, strict=True)):
        first = next(other for other in centres if math.dist(other, centre) < _APART * mm / 2)
        fans[first].append((tf.atan2(elbow[1] - centre[1], elbow[0] - centre[0]), i))
    for fan in fans.values():
        angles, order = zip(*sorted(fan), strict=True)
        # Two leaders are nearest at the tip of the outer one's arrow.
        outer = [max(radii[i], radii[j]) for i, j in pairwise(order)]
        gaps = [min(math.degrees(_APART * mm / radius), _FAN / len(fan)) for radius in outer]
        if all(b - a > _CROWDED * gap for (a, b), gap in zip(pairwise(angles), gaps, strict=True)):
            continue
        # Pushed apart one way and the other, they have their gaps, and so does the mean.
        starts = np.cumsum([0, *gaps])
        spare = angles - starts
        turns = (
            np.maximum.accumulate(spare) + np.minimum.accumulate(spare[::-1])[::-1]
        ) / 2 - spare
        bent = [k for k, turn in enumerate(turns) if turn]
        reach = max((radii[order[k]] for k in bent), default=0.0) + pencil.ARROW * mm
        for k in bent:
            (x, y), (down, across) = centres[order[k]], tf.sin_cos(angles[k] + float(turns[k]))
            paths[order[k]].insert(0, (x + reach * across, y + reach * down))
    return paths


def broken(start: Pixel, end: Pixel, discs: Sequence[Disc]) -> list[Line]:
    """A leader, with gaps for any lettering that it could not go round."""
    run, rise = end[0] - start[0], end[1] - start[1]
    square, gaps = run * run + rise * rise, []
    for x, y, radius, _ in (disc for disc in discs if disc.cost == LETTERING and square):
        along = ((x - start[0]) * run + (y - start[1]) * rise) / square
        aside = (x - start[0]) * rise - (y - start[1]) * run
        if (half := radius * radius * square - aside * aside) > 0:
            gaps.append((along - math.sqrt(half) / square, along + math.sqrt(half) / square))
    lines, done = [], 0.0
    for first, last in [*sorted(gaps), (1.0, 1.0)]:
        if done < (first := min(first, 1.0)):
            a, b = ((start[0] + run * at, start[1] + rise * at) for at in (done, first))
            lines.append((a, b))
        done = max(done, last)
    return lines


def _spread(wishes: list[float], rows: int) -> list[int]:
    """Different rows, near those wished for and in their order."""
    taken, first = [0] * len(wishes), 0
    for place, index in enumerate(sorted(range(len(wishes)), key=wishes.__getitem__)):
        taken[index] = min(max(round(wishes[index]), first), rows - len(wishes) + place)
        first = taken[index] + 1
    return taken


def _misses(run: float, rises: F64, chords: F64 | None) -> F64:
    """The cost of each way from a centre that passes between the ends of none of its chords."""
    if chords is None:
        return np.zeros(len(rises))
    (x, y), rises = chords[:, :, None], rises[:, None]
    a, b = x * rises - y * run
    met = (a * b <= 0) & (x[0] * run + y[0] * rises > 0)
    return np.asarray(_ADRIFT * ~met.any(axis=1))


def _hits(start: Pixel, column: float, rows: F64, discs: F64) -> F64:
    """The cost of the worst that lies between a start and each row. No row avoids a disc that
    holds the start."""
    run, rises = column - start[0], rows[:, None] - start[1]
    x, y, radii, costs = (discs - (*start, 0, 0)).T
    shares = ((x * run + y * rises) / (run * run + rises * rises)).clip(0, 1)
    across, down = x - shares * run, y - shares * rises
    hit = (across * across + down * down < radii * radii) & (x * x + y * y > radii * radii)
    level = abs(rises[:, 0]) < _LEAST_SLOPE * run
    return np.asarray((hit * costs).max(axis=1, initial=0) + _LEVEL * level)
