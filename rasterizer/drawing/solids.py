"""The filled faces of one view, as coloured triangles on the screen."""

from typing import NamedTuple

import numpy as np

from rasterizer.camera.distortion import SAG
from rasterizer.camera.projection import Projection, Window
from rasterizer.color import Color, packed, rgba
from rasterizer.drawing.shading import shaded
from rasterizer.jit.arrays import I32, F64x2, I32x2, joined
from rasterizer.mesh.derived import derived
from rasterizer.mesh.half_edges import link_sides, sides_of
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import uncut
from rasterizer.mesh.triangulation import triangulated
from rasterizer.projection.facets import facets_of, triangle_faces, triangle_objects, triangle_parts
from rasterizer.projection.screen import Screen
from rasterizer.scene.coloring import division_of, hue, part_numbers
from rasterizer.scene.packing import Packing
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style
from rasterizer.visibility.tolerances import GAP, tolerance_for

# What stands for a colour that is yet to be looked up. No colour is below zero.
_EACH = {"object": -1, "part": -2, "material": -3}
_NO_MATERIAL = packed((128, 128, 128, 255))
_HUES = 4096


class Ties(NamedTuple):
    """A face at depth z is level with one that is up to e·(depth + rate·z) nearer.

    e is in pixels, as for hidden lines: `e_times_w` over w, but no more than `max_e`. Under lens
    distortion, faces may also have been put `aside` by so many pixels.
    """

    e_times_w: float
    max_e: float
    depth: float
    rate: float
    aside: float


class Solid(NamedTuple):
    """Triangles of `points` as in `Spans`, each with a colour as the bits of a pixel.

    One with colour 0 is not painted, but hides what is behind it. `lit` is the colours once
    shaded, if they are. `uniform` says that there is only one. `twins` is from `link_sides`.
    """

    points: F64x2
    triangles: I32x2
    colors: I32
    lit: I32 | None
    uniform: bool
    twins: I32 | None
    window: Window
    ties: Ties


def solids_of(
    scene: Scene, projection: Projection, screen: Screen, style: Style, threads: int
) -> tuple[Solid, ...]:
    """A view's solid, if any of it is filled."""
    packing = scene.packing
    if not (style.fill or packing.has_fills) or not (paint := _paint(packing, style.fill)):
        return ()
    facets, (colors, uniform) = facets_of(packing, screen), paint
    if not len(facets.triangles):
        return ()
    colors, lit, twins = facets.own(colors), None, None
    if style.shading:
        faces = facets.own(triangle_objects(packing)), facets.own(triangle_faces(packing))
        lit = shaded(facets, *faces, colors, projection, threads)
    if facets.sources is None:
        twins = _twins(packing)
    ties = ties_for(scene, projection)
    return (Solid(*facets[:2], colors, lit, uniform, twins, projection.picture_window, ties),)


def ties_for(scene: Scene, projection: Projection) -> Ties:
    lines = tolerance_for(scene, projection)
    depths, aside = (
        (lines.pixel_depth, lines.pixel_depth_rate),
        2 * SAG * bool(projection.distortion),
    )
    return Ties(lines.gap_times_w / GAP, lines.max_e, *depths, aside)


@derived
def _twins(packing: Packing) -> I32:
    return link_sides(*sides_of(packing.gathered(triangulated)), packing.point_count)


@derived
def _paint(packing: Packing, fill: Color | None) -> tuple[I32, bool] | None:
    """The colour of each of a scene's triangles and whether all are alike, unless none has one."""
    of_looks = np.array([_word(look.fill or fill, look.color) for look in packing.looks])
    parts = [np.empty(0, np.int32)]
    for mesh, rows, _, color_by, _ in packing.groups:
        own = triangle_parts(mesh, color_by)
        words = of_looks[packing.first_looks[rows, None] + own]
        for by in "material", "part":
            if (chosen := words == _EACH[by]).any():
                words = np.where(chosen, _part_words(mesh, by)[triangle_parts(mesh, by)], words)
        if (chosen := words == _EACH["object"]).any():
            numbers = (packing.first_objects[rows, None] + own) % _HUES
            present = np.flatnonzero(np.bincount(numbers[chosen]))
            hues = np.zeros(_HUES, np.int64)
            hues[present] = [packed(hue(number)) for number in present.tolist()]
            words = np.where(chosen, hues[numbers], words)
        parts.append(words.astype(np.int32).ravel())
    colors = joined(parts)
    return (colors, bool((colors == colors[0]).all())) if colors.any() else None


def _word(fill: Color | None, own: Color | None) -> int:
    if fill is None or fill == "none":
        return 0
    if fill == "object" and own is not None:
        fill = own
    if isinstance(fill, str) and fill in _EACH:
        return _EACH[fill]
    return packed(color) if (color := rgba(fill))[3] else 0


def _part_words(mesh: Mesh, by: str) -> np.ndarray:
    """A mesh with no parts is one part, like any other object."""
    lacking = _NO_MATERIAL if by == "material" else _EACH["object"]
    parts = division_of(mesh, by).parts
    if by == "part" and len(numbers := part_numbers(uncut(mesh))) > 1:
        return np.array([packed(hue(numbers.get(part.name, 0))) for part in parts])
    return np.array([_word(p.color, None) if p.color and by != "part" else lacking for p in parts])
