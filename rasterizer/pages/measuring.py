"""What a view's dimensions say. It is measured on the model, in the view's right and down."""

import logging
import math
from collections import defaultdict
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from rasterizer import threads as threading
from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.jit.arrays import F64, F64x2
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import Piece
from rasterizer.mesh.precision import precision_of
from rasterizer.mesh.units import MILLIMETRES
from rasterizer.mesh.vectors import Mask
from rasterizer.pages.arcs import Circle
from rasterizer.pages.circle_fits import ROUND
from rasterizer.pages.circles import Rounds, rounds_of
from rasterizer.pages.extremes import bounds_of, kept_bounds
from rasterizer.pages.patches import STEP_COSINE
from rasterizer.scene.scene import Scene
from rasterizer.transform import Vector

Place = tuple[float, float]

_MOST_TRIED, _FEWEST_LINES = 16, 6
_MOST_SLOTS = 6  # More sizes in one view are a grille, and would crowd out the holes.
_MOST_DIAMETERS = 50  # More are a pattern, such as a halftone, whose list nobody would read.


class Units(NamedTuple):
    """The unit in which lengths are written, and how many of them a unit of the model is."""

    name: str
    factor: float

    @staticmethod
    def of(model_unit: str) -> "Units":
        name = (
            "inch" if model_unit in ("microinch", "mil", "inch", "foot", "yard", "mile") else "mm"
        )
        return Units(name, MILLIMETRES[model_unit] / MILLIMETRES[name])

    def written(self, length: float) -> str:
        """To a hundredth of a millimetre or a thousandth of an inch, and three figures at least."""
        value, decimals = length * self.factor, 2 if self.name == "mm" else 3
        while decimals < 12 and value * 10**decimals < 99.5:
            decimals += 1
        # An eighth of an inch is 3.175 mm. Rounding in the file must not make it 3.17 at one hole
        # and 3.18 at the next, so what is all but half way goes up.
        return f"{value + 0.04 / 10**decimals:.{decimals}f}".rstrip("0").rstrip(".")


class Callout(NamedTuple):
    """Equal circles or slots, and what is written of them. The leader goes to the first.

    `in_sight` has the view's visible lines along that one, from its centre, if they are many.
    """

    text: str
    circles: list[Circle]
    in_sight: F64 | None = None


class Measures(NamedTuple):
    """`across` is the leftmost and rightmost point, each as low as can be, if the view gives its
    width. `down` is the top and bottom point, each as far left as can be, likewise."""

    across: tuple[Place, Place] | None = None
    down: tuple[Place, Place] | None = None
    callouts: tuple[Callout, ...] = ()


class _Survey(NamedTuple):
    circles: list[Circle]
    tips: F64x2  # The outermost vertices.
    reaches: list[
        tuple[Vector, float]
    ]  # A direction, and how far along it the model starts or ends.


def measures_of(
    scene: Scene, cameras: list[Camera | None], units: Units, threads: int = 1
) -> list[Measures]:
    """Each overall length and each circle, once, on the first of the views that shows it. A length
    that is a diameter is given as that."""
    given = {k: camera for k, camera in enumerate(cameras) if camera is not None}
    looked: list[Vector] = []
    views = [(camera, k == min(given)) for k, camera in given.items()]
    surveys = threading.spread(lambda view: _survey(scene, *view), views, threads)
    reaches = [reach for survey in surveys for reach in survey.reaches]
    circles = _balls_once(
        [
            survey.circles if _is_new(camera.axes[2], looked) else []
            for camera, survey in zip(given.values(), surveys, strict=True)
        ],
        units,
    )
    ends = {
        (number, axis): _ends(survey.tips, axis, camera, reaches)
        for (number, camera), survey in zip(given.items(), surveys, strict=True)
        for axis in (0, 1)
    }
    measured = [
        camera.axes[axis]
        for (number, camera), survey in zip(given.items(), surveys, strict=True)
        for axis in (0, 1)
        if _is_diameter(survey, axis, ends[number, axis], units)
    ]
    found = [Measures()] * len(cameras)
    for (number, camera), own in zip(given.items(), circles, strict=True):
        across, down = (
            ends[number, axis] if _is_new(camera.axes[axis], measured) else None for axis in (0, 1)
        )
        found[number] = Measures(across, down, _callouts(own, units))
    return found


def _survey(scene: Scene, camera: Camera, first: bool) -> _Survey:
    """Of all objects. Only the `first` view looks for how far they reach along all three ways."""
    circles, tips, reaches, ways = [], [np.empty((0, 2))], [], _ways(camera)
    for mesh, rows, *_ in scene.packing.groups:
        turned = cache(partial(_in_view, mesh))  # Copies that are turned alike measure alike.
        for pose in scene.poses[rows].tolist():
            own, rounds = turned(tuple(pose[:12]), ways, first)
            x, y = (tf.dot(tf.subtract(pose[12:], camera.target), way) for way in ways[:2])
            circles += [c._replace(x=c.x + x, y=c.y + y) for c in rounds.circles]
            tips.append(np.add(own, (x, y)))
            reaches.append(rounds.bounds + [tf.dot(pose[12:], way) for way in ways[: 2 + first]])
    ends = [np.min(reaches, axis=(0, 1)), np.max(reaches, axis=(0, 1))] if reaches else []
    pairs = [pair for end in ends for pair in zip(ways, end.tolist(), strict=False)]
    return _Survey(circles, np.concatenate(tips), pairs)


def _is_diameter(
    survey: _Survey, axis: int, ends: tuple[Place, Place] | None, units: Units
) -> bool:
    """Whether a boss alone spans the model. A block as wide as its boss has a width of its own."""
    if ends is None:
        return False
    size, tips = units.written(ends[1][axis] - ends[0][axis]), _corners(survey.tips, axis).tolist()
    return any(
        _size(circle, units) == (f"\N{DIAMETER SIGN}{size}", False)
        and all(_length(x - circle.x, y - circle.y) < (1 + ROUND) * circle.radius for x, y in tips)
        for circle in survey.circles
        if not circle.hole
    )


def _length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


def _balls_once(views: list[list[Circle]], units: Units) -> list[list[Circle]]:
    """Each view's circles, with balls of one size only in the first that shows the most of them."""
    most: dict[tuple[str, bool], tuple[int, int]] = {}
    for view, circles in enumerate(views):
        for size, same in _grouped([one for one in circles if one.ball], units).items():
            most[size] = max(most.get(size, (0, 0)), (len(same), -view))
    return [
        [one for one in circles if not one.ball or most[_size(one, units)][1] == -view]
        for view, circles in enumerate(views)
    ]


def _ways(camera: Camera) -> tuple[Vector, Vector, Vector]:
    right, up, ahead = camera.axes
    return right, tf.scaled(up, -1.0), ahead


def _is_new(way: Vector, known: list[Vector]) -> bool:
    known.append(way)
    return all(abs(tf.dot(way, other)) < 0.999 for other in known[:-1])


@derived
def _in_view(
    mesh: Mesh, pose: tuple[float, ...], ways: tuple[Vector, ...], first: bool
) -> tuple[F64x2, Rounds]:
    """Its outermost vertices and its round walls, as right and down from its centre."""
    x, y, z, centre = ((pose[k], pose[k + 1], pose[k + 2]) for k in range(0, 12, 3))

    def points_of(some: Mesh) -> F64x2:
        a, b, c = (some.vertices - centre).T
        return np.array([a * tf.dot(x, w) + b * tf.dot(y, w) + c * tf.dot(z, w) for w in ways]).T

    points, mirrored = points_of(mesh), tf.dot(x, tf.cross(y, z)) < 0
    tips = np.concatenate([_corners(points[:, :2], axis) for axis in (0, 1)])
    slack = 3 * precision_of(mesh) * max(map(tf.length, (x, y, z)))
    rounds = rounds_of(mesh, points, slack, mirrored)
    if first:
        bounds = bounds_of(mesh, points, slack, mirrored)
        bounds[0, :2] = np.minimum(bounds[0, :2], rounds.bounds[0])
        bounds[1, :2] = np.maximum(bounds[1, :2], rounds.bounds[1])
        if isinstance(mesh, Piece) and mesh.cuts:
            uncut = _in_view(mesh.whole, pose, ways, first)[1].bounds
            low, high = kept_bounds(mesh, points_of(mesh.whole), uncut)
            bounds = np.array([np.minimum(bounds[0], low), np.maximum(bounds[1], high)])
        rounds = rounds._replace(bounds=bounds)
    return tips, rounds


def _extremes(points: F64x2, axis: int) -> F64x2:
    """The two ends along an axis, each as near as can be to where the dimension goes."""
    along, aside = points[:, axis], points[:, 1 - axis] * (1.0, -1.0)[axis]
    low, high = along.min(), along.max()
    ends = np.array(
        [
            points[np.where(abs(along - end) <= 1e-5 * (high - low), aside, -np.inf).argmax()]
            for end in (low, high)
        ]
    )
    ends[:, axis] = low, high
    return ends


def _corners(points: F64x2, axis: int) -> F64x2:
    """The two ends along an axis, each as far as it goes to either side."""
    return np.concatenate([_extremes(points, axis), -_extremes(-points, axis)])


def _ends(
    points: F64x2, axis: int, camera: Camera, reaches: list[tuple[Vector, float]]
) -> tuple[Place, Place] | None:
    """None if the model has no length this way. Facets fall short of a round side, so a shaft of
    20 would be 19.98 high, but for the `reaches` along each direction that other views found."""
    if not len(points) or np.ptp(points[:, axis]) <= 1e-9 * np.ptp(points):
        return None
    ends, along = _extremes(points, axis).tolist(), _ways(camera)[axis]
    for way, reach in reaches:
        if abs(sign := tf.dot(way, along)) > 1 - 1e-12:
            at = sign * reach - tf.dot(camera.target, along)
            ends[0][axis], ends[1][axis] = min(ends[0][axis], at), max(ends[1][axis], at)
    (a, b), (c, d) = ends
    return (a, b), (c, d)


def _size(circle: Circle, units: Units) -> tuple[str, bool]:
    """What is written of it, and whether it is a hole."""
    width = units.written(2 * circle.radius)
    if circle.opening:
        more = f"ON R{units.written(circle.bend)}" if circle.bend else "WIDE"
        return f"SLOT {width} {more}", circle.hole
    if circle.to_other_end:
        length = units.written(2 * circle.radius + _length(*circle.to_other_end))
        return f"SLOT {width} \N{MULTIPLICATION SIGN} {length}", circle.hole
    return f"\N{DIAMETER SIGN}{width}", circle.hole


def _grouped(circles: list[Circle], units: Units) -> dict[tuple[str, bool], list[Circle]]:
    groups: dict[tuple[str, bool], dict[tuple[int, int], Circle]] = defaultdict(dict)
    for circle in circles:
        same = groups[_size(circle, units)]
        # Holes in line, in several parts, are one circle in this view.
        step = next(iter(same.values()), circle).radius / 8
        same.setdefault((round(circle.x / step + 0.37), round(circle.y / step + 0.37)), circle)
    return {size: [*same.values()] for size, same in groups.items()}


def _callouts(circles: list[Circle], units: Units) -> tuple[Callout, ...]:
    callouts, groups = [], _grouped(circles, units)
    if sum(same[0].is_slot for same in groups.values()) > _MOST_SLOTS:
        groups = {size: same for size, same in groups.items() if not same[0].is_slot}
    if (diameters := sum(not same[0].is_slot for same in groups.values())) > _MOST_DIAMETERS:
        groups = {size: same for size, same in groups.items() if same[0].is_slot}
        logging.getLogger("rasterizer").warning(
            "a view has %s different diameters, which is over the limit of %s, so it gives none",
            f"{diameters:,}",
            _MOST_DIAMETERS,
        )
    for (size, _), same in groups.items():
        count = f"{len(same)} \N{MULTIPLICATION SIGN} " * (len(same) > 1)
        from_right = sorted(same, key=lambda one: (-round(one.x / one.radius), one.y))
        callouts.append(Callout(count + size, from_right))
    return tuple(callouts)


def seen_first(callout: Callout, lines: F64) -> Callout:
    """With a circle in front that is in sight, if one of its first few is: that is, many of the
    view's visible `lines` are short chords of it. Those have x and y, each for two ends."""
    for place, (x, y, radius, *_) in enumerate(callout.circles[:_MOST_TRIED]):
        across, down = lines[0, 0] - x, lines[1, 0] - y
        near = np.flatnonzero(_is_on(across, down, radius))
        across, down = chords = lines[..., near] - [[[x]], [[y]]]
        short = across[0] * across[1] + down[0] * down[1] > STEP_COSINE * radius * radius
        if np.count_nonzero(on := short & _is_on(across[1], down[1], radius)) >= _FEWEST_LINES:
            circles = callout.circles[place:] + callout.circles[:place]
            return Callout(callout.text, circles, chords[..., on])
    return callout


def _is_on(x: F64, y: F64, radius: float) -> Mask:
    return np.asarray(abs(x * x + y * y - radius * radius) < 0.02 * radius * radius)
