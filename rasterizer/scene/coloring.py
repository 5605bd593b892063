"""Telling a model's parts or materials apart by colour."""

import colorsys
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rasterizer.color import RGBA, mixed
from rasterizer.jit.arrays import I32
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh, Section
from rasterizer.mesh.pieces import uncut

COLOR_BY = ("part", "material", "vertex")
COLOR_SOURCES = {"part": "named parts", "material": "coloured materials"}  # A model may lack them.
_GOLDEN = 0.6180339887498949  # Steps of this much of the colour wheel never crowd together.
_CONTRAST = 3.0001  # What WCAG asks of graphics.
# sRGB's levels as light. They are rounded, because a power's last bits differ between machines.
_LINEAR = [
    round(level / 255 / 12.92 if level <= 10 else ((level / 255 + 0.055) / 1.055) ** 2.4, 7)
    for level in range(256)
]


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


def division_of(mesh: Mesh, by: str) -> Division:
    """Divide a mesh by "part", which gets a hue, or by "material", with its diffuse colour."""
    return _division(mesh.rest, by)


@derived
def _division(mesh: Mesh, by: str) -> Division:
    groups = defaultdict(list)
    for section in mesh.sections:
        if section.faces or section.lines or section.points:
            name = "/".join(dict.fromkeys(section.names)) if by == "part" else section.material
            groups[name or None].append(section)
    counts = mesh.face_count, len(mesh.lines), len(mesh.points)
    faces, lines, points = (np.zeros(count, np.int32) for count in counts)
    parts = []
    numbers = {} if uncut(mesh) is mesh else part_numbers(uncut(mesh))
    for index, (name, sections) in enumerate(groups.items()):
        color = hue(numbers.get(name, index))[:3] if by == "part" else sections[0].color
        parts.append(Part(name, color if name else None, sections))
        for section in sections:
            for owners, run in (
                (faces, section.faces),
                (lines, section.lines),
                (points, section.points),
            ):
                owners[run.start : run.stop] = index
    return Division(parts or [Part(None, None, [])], faces, lines, points)


@derived
def part_numbers(mesh: Mesh) -> dict[str | None, int]:
    """The number of each part's hue, which the pieces of a mesh keep."""
    return {part.name: number for number, part in enumerate(division_of(mesh, "part").parts)}


def hue(index: int) -> RGBA:
    """The colour of the part or object with this number."""
    channels = colorsys.hsv_to_rgb((0.56 + index * _GOLDEN) % 1.0, 0.75, 0.9)
    red, green, blue = (int(channel * 255 + 0.5) for channel in channels)
    return red, green, blue, 255


@lru_cache(maxsize=4096)
def legible(color: RGBA, background: RGBA) -> RGBA:
    """The colour, darkened or lightened just enough for a line of it to stand out.

    What will lie behind a clear background is not known, so there it stays as it is.
    """
    if background[3] < 128:
        return color
    ground = _luminance(background)
    extreme = (0, 0, 0, 255) if ground * ground > 0.05 * 1.05 else (255, 255, 255, 255)
    for share in range(0, 256, 3):
        own = _luminance(mixed(extreme, color, share))
        if max(own / ground, ground / own) >= _CONTRAST:
            break
    return mixed(extreme, color, share)


def _luminance(color: RGBA) -> float:
    """WCAG's relative luminance, plus the 0.05 of flare that its contrast ratio adds."""
    red, green, blue = (_LINEAR[channel] for channel in color[:3])
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
