"""Picking out some parts of a scene, and fading the rest."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from rasterizer.color import RGBA, Color, mixed, rgba
from rasterizer.errors import RasterizerError, check_choices
from rasterizer.figures.arranging import Member, members_of, rearranged
from rasterizer.figures.parts import divided
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.naming import names_in
from rasterizer.mesh.pieces import Each, uncut
from rasterizer.pipeline.subjects import Drawable, scene_of
from rasterizer.scene.scene import Scene

HIGHLIGHT = "#f26a00"
_FADED: RGBA = (128, 128, 128, 150)  # It is as faint on a light background as on a dark one.
_ONE_COLOR = dict.fromkeys(["color_by", "values", "edge_values"])
_TINT = 90  # Of 255: how much of the colour goes into the fill of what is picked out.


def highlighted(
    subject: Drawable, *names: str, color: Color | None = HIGHLIGHT, fill: Color | None = None
) -> Scene:
    """The subject with these objects and named parts in `color`, and the rest in faint grey.

    One of `names` may be several, joined by commas. With no `color` they keep their own.
    `fill` paints all faces, and tints theirs.
    """
    scene = scene_of(subject)
    members = members_of(scene)
    known = dict.fromkeys(_known(members))
    if not known:
        raise RasterizerError("the model has no named objects or parts to highlight")
    check_choices("part", names := tuple(names_in(names, known)), known)
    picked: dict[str, Any] = {} if color is None else {"color": rgba(color), **_ONE_COLOR}
    faded: dict[str, Any] = {"color": _FADED, **_ONE_COLOR}
    if fill is not None:
        faded["fill"] = paper = rgba(fill, "fill")
        picked["fill"] = "part" if color is None else mixed(rgba(color), paper, _TINT)

    wanted, replacements = set(names), []

    @cache  # Objects that share a mesh go on sharing its pieces.
    def split(mesh: Mesh, whole: bool) -> dict[int, Mesh]:
        counts = mesh.face_count, len(mesh.lines), len(mesh.points)
        labels = Each._make(np.full(count, whole) for count in counts)
        for section in mesh.sections:
            if not wanted.isdisjoint(section.names):
                for some, run in zip(labels, section[3:], strict=True):
                    some[run.start : run.stop] = True
        return divided(mesh, labels)

    for member in members:
        pieces = split(member.mesh, not wanted.isdisjoint(_names(member))).items()
        replacements.append([member.holding(own, **(picked if k else faded)) for k, own in pieces])
    return rearranged(scene, replacements)


def _known(members: list[Member]) -> Iterator[str]:
    """All names. The parts of a mesh come once, however many pieces or copies it has."""
    seen = set()
    for member in members:
        yield from _names(member)
        if (whole := uncut(member.mesh)) not in seen:
            seen.add(whole)
            yield from whole.parts


def _names(member: Member) -> list[str]:
    """Its own name and its groups', singly and as paths. A cap or a hatch goes by its body's."""
    steps = (member.name or "").split("/")[: -1 if member.role else None]
    paths = ("/".join(steps[:stop]) for stop in range(2, len(steps) + 1))
    return [name for name in (*steps, *paths) if name]
