"""Telling a model's parts or materials apart by colour."""

import colorsys
from collections import defaultdict

from rasterizer.errors import RasterizerError, check_choice
from rasterizer.mesh.mesh import Mesh, extract
from rasterizer.scene.object import Object
from rasterizer.scene.scene import Scene

_GOLDEN = 0.6180339887498949  # Steps of this much of the colour wheel never crowd together.


def colored(mesh: Mesh, *, by: str = "part") -> Scene:
    """A scene with one coloured object for each "part" or each "material" of a mesh.

    Parts get hues that show on dark and light backgrounds alike, and materials their own diffuse
    colour. What has no name, or a material whose colour is unknown, keeps the style's colour.
    """
    check_choice("by", by, ("part", "material"))
    if not isinstance(mesh, Mesh):
        raise RasterizerError(f"only a Mesh can be coloured, not a {type(mesh).__name__}")
    groups = defaultdict(list)
    for section in mesh.sections:
        if section.faces or section.lines or section.points:
            name = "/".join(dict.fromkeys(section.names)) if by == "part" else section.material
            groups[name or None].append(section)
    objects = []
    for index, (name, sections) in enumerate(groups.items()):
        color = _hue(index) if by == "part" else sections[0].color
        part = mesh if len(groups) == 1 else extract(mesh, sections)
        objects.append(Object(part, name=name, color=color if name else None))
    return Scene(objects or [mesh])


def _hue(index: int) -> tuple[int, ...]:
    channels = colorsys.hsv_to_rgb((0.56 + index * _GOLDEN) % 1.0, 0.75, 0.9)
    return tuple(int(channel * 255 + 0.5) for channel in channels)
