"""A circle with the vertices that lie on it: how much of it they cover, and how far it reaches."""

import math
from collections.abc import Iterator
from itertools import product, starmap
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from rasterizer.jit.arrays import F64, F64x2
from rasterizer.pages.circle_fits import ROUND, SAG, medians

T = TypeVar("T")

_STEP_CHORD = 0.7  # On a unit circle, the side of a prism that has nine is shorter than this.
_SAME_ANGLE = 1e-3  # A wall's top and its bottom have vertices no farther apart on a unit circle.
_HALF_CHORD = 1.999  # Across half a unit circle, give or take a fine facet of 3.6 degrees.
_COVERED = 0.7  # The share of a circle that must be there. A slot's end has half.


class Circle(NamedTuple):
    x: float
    y: float
    radius: float
    hole: bool = False
    ball: bool = False  # Then every view sees it.
    to_other_end: tuple[float, float] | None = None  # From centre to centre, if it ends a slot.
    opening: tuple[float, float] | None = None  # The way an open or a curved slot leaves this end.
    bend: float = 0.0  # The radius of a curved slot's centre line.

    @property
    def is_slot(self) -> bool:
        return bool(self.to_other_end or self.opening)

    def is_same(self, other: "Circle") -> bool:
        off = max(abs(self.x - other.x), abs(self.y - other.y), abs(self.radius - other.radius))
        return self.hole == other.hole and off < 2 * ROUND * self.radius

    @property
    def centres(self) -> list[tuple[float, float]]:
        x, y, run = self.x, self.y, self.to_other_end
        return [(x, y), (x + run[0], y + run[1])] if run else [(x, y)]

    def reach(self, x: float, y: float) -> float:
        """How far its wall, or its slot's, is from its centre in a direction. The end of an open
        or a curved slot may have none that way: then it is as far behind, which is negative."""
        if self.opening:
            return self.radius * (-1 if x * self.opening[0] + y * self.opening[1] > 0 else 1)
        (a, b), radius = self.to_other_end or (0.0, 0.0), self.radius
        length, run = math.sqrt(x * x + y * y), a * a + b * b
        if x * a + y * b <= 0:
            return radius
        along, aside = (x * a + y * b) / length, abs(x * b - y * a) / length  # Of the other end.
        if radius * along < aside * math.sqrt(run):  # It meets a flat.
            return radius * math.sqrt(run) / aside
        return along + math.sqrt(radius * radius - aside * aside)


class CircleMap(Generic[T]):
    """Things that are kept by their circles, in cells about as wide as each one's radius."""

    def __init__(self) -> None:
        self._cells: dict[tuple[int, int, int], list[T]] = {}

    def add(self, circle: Circle, thing: T) -> None:
        self._cells.setdefault(_cell(*circle[:3]), []).append(thing)

    def near(self, circle: Circle) -> Iterator[T]:
        """Those of circles that may be the same as this, the latest in each cell first."""
        reach = SAG * circle.radius
        corners = product(*((value - reach, value + reach) for value in circle[:3]))
        for cell in dict.fromkeys(starmap(_cell, corners)):
            yield from reversed(self._cells.get(cell, ()))


def _cell(x: float, y: float, radius: float) -> tuple[int, int, int]:
    size = math.frexp(radius)[1]
    return size, math.floor(math.ldexp(x, -size)), math.floor(math.ldexp(y, -size))


class Arc(NamedTuple):
    circle: Circle
    points: F64x2  # Those of its vertices that lie on it,
    weights: F64  # and how much each counts in its fit, if at all.
    step: float = 0.0  # The usual width of a facet, if its rims may be cut at different places.

    def is_covered(self) -> bool:
        """Whether enough of the circle lies between near vertices."""
        chords = self._chords()[1]
        return math.fsum(chords[chords < _STEP_CHORD].tolist()) >= _COVERED * math.tau

    def is_smooth(self) -> bool:
        """Whether it has two like chords in a row at least, with no straight run among them."""
        chords = np.sort(self._chords()[1])[:-1]  # The longest is taken for the gap.
        chords = chords[chords > _SAME_ANGLE]
        return len(chords) > 1 and bool(
            chords[-1] < min(_STEP_CHORD, 3 * chords[len(chords) // 2 - 1])
        )

    def opening(self) -> tuple[float, float] | None:
        """The unit vector toward its missing half, if it is half a circle."""
        units, chords = self._chords()
        gap = int(chords.argmax())
        (x, y), (next_x, next_y) = units[gap].tolist(), units[(gap + 1) % len(units)].tolist()
        if chords[gap] < _HALF_CHORD or not self.is_smooth():
            return None
        return (next_y - y) / float(chords[gap]), (x - next_x) / float(chords[gap])

    def is_within(self, distance: float) -> bool:
        """Whether all its points are so near to the circle."""
        return bool(abs(self._polar()[2] - self.circle.radius).max() <= distance)

    def moved_to(self, circle: Circle) -> "Arc":
        """With each point moved along its radius of that circle, to lie on it."""
        x, y, radii = self._replace(circle=circle)._polar()
        points = np.column_stack([x, y]) * (circle.radius / radii)[:, None] + circle[:2]
        return self._replace(circle=circle, points=points)

    def is_round_toward(self, axis: int, sign: int) -> bool:
        """Whether a facet like the rest lies across one way along an axis, and not a flat, a keyway
        or the arc's end. If so, it goes as far that way as its circle does."""
        units, chords = self._chords()
        distinct = chords > _SAME_ANGLE
        units, chords = units[distinct], chords[distinct]
        along, aside = sign * units[:, axis], units[:, 1 - axis]
        nearest, near = int(along.argmax()), chords * (chords < _STEP_CHORD)
        # The chord that leaves the nearest vertex, or else the one that comes to it.
        onward = sign * aside[nearest] * (-1, 1)[axis] > 0
        chord = chords[nearest - (not onward)]
        if 4 * chord >= math.fsum(near.tolist()):
            return False
        usual = medians(near, near, np.zeros(len(near), np.int64))[0]
        return bool(chord < 1.2 * max(usual, self.step / self.circle.radius))

    def _polar(self) -> tuple[F64, F64, F64]:
        """Each point's x and y from the centre, and its distance."""
        x, y = self.points[:, 0] - self.circle.x, self.points[:, 1] - self.circle.y
        return x, y, np.sqrt(x * x + y * y)

    def _chords(self) -> tuple[F64x2, F64]:
        """Its points in order on the unit circle, and the distance from each to the next."""
        x, y, radii = self._polar()
        x, y = x / radii, y / radii
        order = np.argsort(np.where(y < 0, x - 1, 1 - x), kind="stable")  # By their angles.
        x, y = units = np.array([x, y]).take(np.append(order, order[0]), axis=1)
        across, down = x[1:] - x[:-1], y[1:] - y[:-1]
        return units.T[:-1], np.sqrt(across * across + down * down)
