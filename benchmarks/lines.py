"""Comparing line drawings as geometry. Lines are (n, 2, 2) ends of segments, in pixels."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from benchmarks.pictures import Wrong

Lines = NDArray[np.float64]

REACH = 3.0  # Lines this near are the same line.


class Share(NamedTuple):
    """So much of a length."""

    part: float = 0.0
    whole: float = 0.0

    def plus(self, other: "Share") -> "Share":
        return Share(self.part + other.part, self.whole + other.whole)

    def __str__(self) -> str:
        """Never rounded up to 100%."""
        return f"{int(1000 * self.part / self.whole + 1e-6) / 10:.1f}%" if self.whole else "none"


def covered(lines: Lines, by: Lines, *, away_from: Lines | None = None) -> Share:
    """How much of the lines' length is within reach of others.

    What is within reach of `away_from` counts neither way.
    """
    points, lengths = _samples(lines)
    if away_from is not None:
        lengths = lengths * ~_near(points, away_from)
    return Share(float(lengths[_near(points, by)].sum()), float(lengths.sum()))


def lie_on(lines: Lines, others: Lines, least: float, whose: str) -> None:
    """A check that there are lines, and that at least a share of them is among the others."""
    share = covered(lines, others)
    if not share.whole or share.part < least * share.whole:
        raise Wrong(f"{share} of {whose} lines are in both drawings")


def _samples(lines: Lines) -> tuple[NDArray[np.object_], NDArray[np.float64]]:
    """The middles and lengths of pieces of the lines, none longer than the reach."""
    starts, ways = lines[:, 0], lines[:, 1] - lines[:, 0]
    lengths = np.hypot(*ways.T)
    counts = np.ceil(lengths / REACH).astype(int)
    line = np.arange(len(lines)).repeat(counts)
    piece = np.arange(len(line)) - (counts.cumsum() - counts)[line]
    middles = starts[line] + ways[line] * ((piece + 0.5) / counts[line])[:, None]
    return shapely.points(middles), lengths[line] / counts[line]


def _near(points: NDArray[np.object_], lines: Lines) -> NDArray[np.bool_]:
    tree, near = shapely.STRtree(shapely.linestrings(lines)), np.zeros(len(points), bool)
    near[tree.query_nearest(points, max_distance=REACH, all_matches=False)[0]] = True
    return near
