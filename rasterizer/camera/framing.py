"""Placing a camera so that a scene just fills the picture.

With the target at s and the eye D behind it, a point p lands row·(p - s) / (w·(p - s) + D) from
the stage. That is within `half` on one side when n·(p - s) <= half·D, where n = ±row - half·w.
So the scene's reach along each side's n fixes D. For a parallel lens w = 0, and the same sum
gives the lens's height.
"""

from collections.abc import Iterable
from dataclasses import replace

from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.camera.lenses import Orthographic
from rasterizer.errors import RasterizerError
from rasterizer.limits import Size
from rasterizer.scene.scene import Scene
from rasterizer.transform import Vector

FILL = 0.9


def framed(
    aim: Camera,
    scenes: Iterable[Scene],
    size: Size,
    middle: Vector,
    diagonal: float,
    *,
    centring: bool,
    turning: bool,
) -> Camera:
    """Move `aim`, which looks at the origin from 1 away, to frame scenes that lie round `middle`.

    `centring` lets the target leave the middle; `turning` keeps it on the up axis through it.
    """
    lens, axis = aim.lens, tf.unit(aim.up)
    right, up, ahead = aim.axes
    extent = size if aim.viewport is None else aim.viewport[2:]
    if not all(0 < share < 1 for share in aim.stage):
        raise RasterizerError(f"stage must be between 0 and 1 to frame a model, not {aim.stage}")
    halves = [
        FILL * side * min(share, 1 - share) for side, share in zip(extent, aim.stage, strict=True)
    ]
    unit_lens = replace(lens, height=1, width=None) if isinstance(lens, Orthographic) else lens
    x, y, w = (row[:3] for row in aim.rows(unit_lens, extent))
    sides = [(x, halves[0], 1), (x, halves[0], -1), (y, halves[1], 1), (y, halves[1], -1)]
    normals = [tf.add(tf.scaled(row, sign), w, -half) for row, half, sign in sides] + [aim.eye]

    # Turned every way about the axis, n·p is at most (n·axis)·height + |n across it|·radius.
    directions = [
        (*tf.scaled(axis, tf.dot(n, axis)), tf.length(tf.cross(n, axis))) if turning else (*n, 0.0)
        for n in normals
    ]
    each = (scene.reach(directions, middle, axis) for scene in scenes)
    reach = [max(column) for column in zip(*each, strict=True)]

    shift: Vector = (0.0, 0.0, 0.0)
    for side, way in ([(2, axis)] if turning else [(0, right), (2, up)]) if centring else ():
        between = tf.subtract(normals[side], normals[side + 1])
        if abs(rate := tf.dot(between, way)) > 0.2 * tf.length(between):
            shift = tf.add(shift, way, (reach[side] - reach[side + 1]) / rate)
    reach = [far - tf.dot(n, shift) for far, n in zip(reach, normals, strict=True)]
    needed = max(reach[side] / halves[side // 2] for side in range(4))

    if isinstance(lens, Orthographic):
        distance = max(reach[4], 0.0) + 2 * diagonal
        if lens.height is None:
            lens = replace(lens, height=needed if needed > 1e-9 * diagonal else diagonal)
    else:
        distance = max(needed, max(reach[4], 0.0) + 0.05 * diagonal)
    target = tf.add(middle, shift)
    return replace(aim, eye=tf.add(target, ahead, -distance), target=target, lens=lens)
