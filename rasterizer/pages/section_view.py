"""A sheet's section: one more view, and the cutting line on a view that sees its plane edge on."""

from dataclasses import replace
from typing import Any

from rasterizer import checks
from rasterizer import transform as tf
from rasterizer.camera.view import View
from rasterizer.figures.cutting_plane import cutting_plane
from rasterizer.figures.sections import Cutaway
from rasterizer.pages.cutting_line import NAME, cut_in
from rasterizer.pages.panels import Panel, panel_of
from rasterizer.transform import Vector


def with_section(panels: list[Panel], plane: Any) -> list[Panel]:
    scene, like, up = panels[0].scene, panels[0].view, tf.unit(panels[0].camera.up)
    placed = cutting_plane(scene, plane, up=up)
    normal, point = checks.vector("", placed.normal), checks.vector("", placed.origin)
    cutaway, sight = Cutaway(scene, placed), tf.scaled(normal, -1.0)
    cut_open = panel_of(f"section {NAME}-{NAME}", _from(normal, like, up), cutaway.plain())

    # The top view comes first, since the front one has the most dimensions.
    order = sorted(range(len(panels)), key=lambda k: panels[k].view.name != "top")
    across = tf.cross(normal, up)
    added = _from(across if tf.length(across) > 1e-6 else tf.ground_axes(up)[1], like, up)
    for place in [*order, len(panels)]:
        panel = panels[place] if place < len(panels) else panel_of("plane", added, scene)
        if cut := cut_in(panel.camera, panel.extent, sight, point):
            panels = [*panels[:place], panel._replace(cut=cut), *panels[place + 1 :]]
            break
    return [*panels, cut_open._replace(plain=False, hatched=cutaway.hatched)]


def _from(way: Vector, like: View, up: Vector) -> View:
    azimuth, pitch = tf.yaw_pitch(way, up)
    return replace(like, name=None, azimuth=azimuth, elevation=-pitch)
