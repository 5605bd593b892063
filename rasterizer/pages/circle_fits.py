"""Fitting a circle to each of many sets of points at once.

Point k is in set `sets[k]`. Those numbers rise, and leave none out. `np.bincount` adds in that
order, so sums are the same on every machine.
"""

import numpy as np

from rasterizer.jit.arrays import F64, I64
from rasterizer.mesh.vectors import Mask

ROUND = 0.002  # How far a vertex may be off its circle, as a share of the radius.
SAG = 0.065  # How far inside it a chord may run, where a cut has put a vertex on one.
FEWEST = 6  # Points that show a circle.


def fitted(
    x: F64, y: F64, weights: F64, sets: I64, sure: Mask, slack: float
) -> tuple[F64, Mask, Mask]:
    """The circle through each set's outermost points, if the others lie on its chords. Only those
    that are `sure` are fitted, where they are enough. The others may be far astray, as at the end
    of a flat that runs on from a bore.

    Gives rows of x, y and radius, the points that are on those (none for a set with no circle),
    and those of them that were fitted.
    """
    sure = sure | (np.bincount(sets, sure) < FEWEST)[sets]
    sizes = np.bincount(sets[sure])
    circles, on = np.zeros((3, len(sizes))), np.zeros(len(sets), np.bool_)
    pending, kept = np.ones(len(sizes), np.bool_), sure
    for _ in range(4):
        fits, counts = _least_squares(x[kept], y[kept], sets[kept], len(sizes))
        off, radii = _off(x, y, fits, sets), fits[2, sets]
        pending &= counts >= np.maximum(sizes // 2, FEWEST)
        astray, tolerances = abs(off) > SAG * radii, ROUND * radii + slack
        pending &= np.bincount(sets, astray & sure) == 0
        done = pending & (np.bincount(sets, (off > tolerances) & ~astray) == 0)
        kept = pending[sets] & (off >= -tolerances) & ~astray
        circles[:, done], on, kept = fits[:, done], on | (kept & done[sets]), kept & sure
        if not (pending := pending & ~done).any():
            break
    if (kept := on & sure).any():
        found, sets = np.unique(sets[kept], return_inverse=True)
        circles[:, found] = _refined(
            x[kept], y[kept], weights[kept], sets, circles[:, found], slack
        )
    return circles, on, kept


def refitted(x: F64, y: F64, weights: F64, sets: I64, slack: float) -> F64:
    """Rows of x, y and radius, for sets that are known to be round."""
    return _refined(x, y, weights, sets, _least_squares(x, y, sets, int(sets[-1]) + 1)[0], slack)


def exactly_fitted(x: F64, y: F64, sets: I64, slack: float) -> tuple[F64, Mask]:
    """Rows of x, y and radius, and whether each set is on its circle to within rounding."""
    fits, counts = _least_squares(x, y, sets, int(sets[-1]) + 1)
    astray = abs(_off(x, y, fits, sets)) > slack + 1e-6 * fits[2, sets]
    return fits, (counts > 0) & (np.bincount(sets, astray) == 0)


def _off(x: F64, y: F64, fits: F64, sets: I64) -> F64:
    a, b, radii = fits.take(sets, axis=1)
    return np.asarray(np.sqrt((x - a) * (x - a) + (y - b) * (y - b)) - radii)


def _refined(x: F64, y: F64, weights: F64, sets: I64, fits: F64, slack: float) -> F64:
    """The fits without the first rows of a fillet, which are all but on the wall and have little of
    its area: they keep what lies within a few median deviations of the median radius."""
    for _ in range(3):
        off = _off(x, y, fits, sets)
        if not (rough := np.bincount(sets, abs(off) > slack / 2) > 0).any():
            break
        some = np.flatnonzero(rough[sets])
        x, y, weights, sets, off = x[some], y[some], weights[some], sets[some], off[some]
        ranks = (rough.cumsum() - 1)[sets]
        off = abs(off - medians(off, weights, ranks)[ranks])
        kept = off <= 3 * medians(off, weights, ranks)[ranks] + slack
        better, counts = _least_squares(x[kept], y[kept], sets[kept], fits.shape[1])
        fits, before = np.where(counts >= FEWEST, better, fits), fits
        if (fits == before).all():
            break
    return fits


def medians(values: F64, weights: F64, sets: I64) -> F64:
    """Each set's weighted median."""
    order, totals = np.lexsort((values, sets)), np.bincount(sets, weights)
    shares = np.cumsum((weights / totals[sets])[order])  # Set k takes it from k to k + 1.
    return np.asarray(values[order[np.searchsorted(shares, np.arange(len(totals)) + 0.5)]])


def _least_squares(x: F64, y: F64, sets: I64, count: int) -> tuple[F64, I64]:
    """Kåsa's fit, by which x² + y² is linear in x and y along a circle; and how many points each
    had, or 0 if they are all but straight."""
    counts = np.bincount(sets, minlength=count)
    divisors = np.maximum(counts, 1)
    mean_x, mean_y = (np.bincount(sets, column, count) / divisors for column in (x, y))
    x, y = x - mean_x[sets], y - mean_y[sets]
    squares = x * x + y * y
    xx, xy, yy, xs, ys = (
        np.bincount(sets, terms, count) for terms in (x * x, x * y, y * y, x * squares, y * squares)
    )
    determinants = xx * yy - xy * xy
    bent = determinants > 1e-4 * (xx + yy) * (xx + yy)
    twice = np.where(bent, 2 * determinants, np.inf)
    a, b = (xs * yy - ys * xy) / twice, (ys * xx - xs * xy) / twice
    radii = np.sqrt(a * a + b * b + (xx + yy) / divisors)
    return np.array([mean_x + a, mean_y + b, radii]), counts * bent
