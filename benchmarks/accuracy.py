"""The lines that we find in a part's STL file, scored against OpenCascade's of its solid."""

from dataclasses import dataclass
from functools import cache, cached_property, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import rasterizer as rz
from benchmarks.lines import Lines, Share, covered
from benchmarks.workloads import mesh, step_file
from rasterizer.transform import scaled

_SIDE = 2000  # The pixels that a part's diagonal spans.
_SIDES = (28, 31), (151, 42), (253, -37)  # Azimuths and elevations, clear of any symmetry.
_FEATURES = rz.Style(edges="feature")


class Score(NamedTuple):
    sharp: Share = Share()  # Of the solid's sharp edges and outlines, what we drew.
    tangent: Share = Share()  # Of its edges between faces that meet smoothly, what we drew.
    true: Share = Share()  # Of our lines, what the solid has.

    def plus(self, other: "Score") -> "Score":
        return Score(*map(Share.plus, self, other))


@dataclass(frozen=True)
class Part:
    """An STL file and the STEP file beside it, drawn from the same three sides in turn."""

    stl: Path

    @cached_property
    def diagonal(self) -> float:
        return float(np.linalg.norm(np.ptp(mesh(self.stl).bounds, axis=0)))

    @cached_property
    def cameras(self) -> list[rz.Camera]:
        lens, model = rz.Orthographic(height=self.diagonal), mesh(self.stl)
        views = (rz.View(azimuth=a, elevation=e, up="z", lens=lens) for a, e in _SIDES)
        return [view.fit(model, (_SIDE, _SIDE)) for view in views]

    @cached_property
    def solid(self) -> Any:
        from benchmarks.peers import opencascade

        return opencascade.drawable(opencascade.read(step_file(self.stl)))

    def ours(self, n: int) -> Lines:
        """From the file on disk, so nothing is left of an earlier view."""
        camera = self.cameras[n % len(_SIDES)]
        return rz.trace(rz.load(self.stl), camera, _FEATURES, size=(_SIDE, _SIDE)).visible

    def theirs(self, n: int) -> Any:
        from benchmarks.peers import opencascade

        camera = self.cameras[n % len(_SIDES)]
        right, _, forward = camera.axes
        return opencascade.visible(self.solid, camera.target, scaled(forward, -1), right)

    def score(self, ours: Lines, theirs: Any) -> Score:
        from benchmarks.peers import opencascade

        pixel = self.diagonal / _SIDE
        sharp, outlines, tangent, seams = (
            opencascade.flattened(curves, pixel / 5) / (pixel, -pixel) + _SIDE / 2
            for curves in theirs
        )
        return score(ours, np.vstack([sharp, outlines]), tangent, seams)


part = cache(Part)


def score(ours: Lines, sharp: Lines, tangent: Lines, seams: Lines) -> Score:
    """A tangent edge that runs along a sharp one is left out, as any drawing would have it."""
    true = covered(ours, np.vstack([sharp, tangent, seams]))
    return Score(covered(sharp, ours), covered(tangent, ours, away_from=sharp), true)


def whole_score(stl: Path) -> Score:
    drawn = part(stl)
    views = (drawn.score(drawn.ours(n), drawn.theirs(n)) for n in range(len(_SIDES)))
    return reduce(Score.plus, views)
