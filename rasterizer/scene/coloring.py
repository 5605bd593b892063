"""Telling a model's parts or materials apart by colour."""

import colorsys
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh, Section

_GOLDEN = 0.6180339887498949  # Steps of this much of the colour wheel never crowd together.


class Part(NamedTuple):
    """What has no name, or a material whose colour is unknown, has no colour of its own."""

    name: str | None
    color: tuple[int, ...] | None
    sections: list[Section]


class Division(NamedTuple):
    """A mesh's parts, and which of them each face, line and point belongs to."""

    parts: list[Part]
    faces: I32
    lines: I32
    points: I32


@derived
def division_of(mesh: Mesh, by: str) -> Division:
    """Divide a mesh by "part", which gets a hue, or by "material", with its diffuse colour."""
    groups = defaultdict(list)
    for section in mesh.sections:
        if section.faces or section.lines or section.points:
            name = "/".join(dict.fromkeys(section.names)) if by == "part" else section.material
            groups[name or None].append(section)
    counts = mesh.face_count, len(mesh.lines), len(mesh.points)
    faces, lines, points = (np.zeros(count, np.int32) for count in counts)
    parts = []
    for index, (name, sections) in enumerate(groups.items()):
        color = _hue(index) if by == "part" else sections[0].color
        parts.append(Part(name, color if name else None, sections))
        for section in sections:
            for owners, run in (
                (faces, section.faces),
                (lines, section.lines),
                (points, section.points),
            ):
                owners[run.start : run.stop] = index
    return Division(parts or [Part(None, None, [])], faces, lines, points)


def _hue(index: int) -> tuple[int, ...]:
    channels = colorsys.hsv_to_rgb((0.56 + index * _GOLDEN) % 1.0, 0.75, 0.9)
    return tuple(int(channel * 255 + 0.5) for channel in channels)
