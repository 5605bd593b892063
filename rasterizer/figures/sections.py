"""Cutting a scene with a plane, and capping and hatching the solids that it goes through."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rasterizer import checks, limits
from rasterizer.curves.intersections.search import blur_of
from rasterizer.curves.posed import inverse_axes, stretches, summed
from rasterizer.errors import RasterizerError
from rasterizer.figures.arranging import Member, members_of, rearranged
from rasterizer.figures.capping import Cut, caps_of
from rasterizer.figures.clipping import clipped, labels_of
from rasterizer.figures.cutting_plane import CuttingPlane, cutting_plane
from rasterizer.figures.outlines import outlines_of
from rasterizer.figures.parts import check_parts, is_one_part
from rasterizer.jit.arrays import F64, I64
from rasterizer.mesh.numbering import Elements
from rasterizer.mesh.pieces import Each, Piece, cover_of, sections_of, uncut
from rasterizer.pipeline.subjects import Drawable, scene_of
from rasterizer.scene.coloring import division_of
from rasterizer.scene.scene import Scene

_LOOKS: dict[str, dict[str, Any]] = {
    "cap": {"edges": "none", "dots": 0.0},  # The cut surface's own border is its outline.
    "hatch": {"edges": "all", "dots": 0.0, "hidden": "hide"},
    "fold": {"edges": "all", "dots": 0.0},
}


def section(
    subject: Drawable, plane: Any, *, toward: Any = None, spacing: float | None = None
) -> Scene:
    """The subject with one side of a plane removed, and its closed parts capped and hatched.

    plane: "y=0", "y" for through the middle, "nx,ny,nz=d", or a (normal, point) pair.
    toward: says which side goes: a camera, a view, a point, or a direction such as "-y". By
        default it is the side that the default view looks from.
    spacing: of the hatch lines, in the model's units.
    """
    scene = scene_of(subject)
    spacing = None if spacing is None else checks.positive("spacing", spacing)
    return Cutaway(scene, cutting_plane(scene, plane, toward)).hatched(spacing)


class Cutaway:
    """A scene that has been cut and capped, and can then be hatched at any spacing."""

    def __init__(self, scene: Scene, plane: CuttingPlane) -> None:
        self._scene, self._plane, self._members = scene, plane, members_of(scene)
        self._bodies: list[Member] = []
        # For each member with caps: the first faces of its solids, and which of the cuts are its.
        self._capped: dict[int, tuple[I64, slice]] = {}
        by_solid, cuts = is_one_part(self._members), list[Cut]()
        for number, member in enumerate(self._members):
            mesh = member.mesh
            tolerance = blur_of(uncut(mesh)) * float(stretches(member.pose[None])[0])
            heights, normal = plane.heights(mesh.vertices, member.pose, tolerance)
            if not np.count_nonzero(heights >= 0):
                self._bodies.append(member)
                continue
            body, chords = clipped(mesh, heights, normal)
            self._bodies.append(member.holding(body))
            if not member.role and (outlines := outlines_of(member, chords, plane, tolerance)):
                own = slice(len(cuts), len(cuts) + len(outlines))
                self._capped[number] = np.array(list(outlines)), own
                parts = labels_of(mesh).faces if by_solid else division_of(mesh, "part").faces
                cuts += [
                    Cut(outline, (number, parts[face]), tolerance, folds)
                    for face, (outline, folds) in outlines.items()
                ]
        check_parts(len(cuts))
        self._caps = caps_of(cuts, plane.diagonal)
        self._lids = self._covers("cap", [cap.trapezoids for cap in self._caps])
        self._folds = self._covers("fold", [cut.folds for cut in cuts])

    def plain(self) -> Scene:
        """With no hatch."""
        return self._with(self._lids, self._folds)

    def hatched(self, spacing: float | None) -> Scene:
        if self._caps and spacing and self._plane.diagonal / spacing > limits.GRID_LINES:
            raise RasterizerError(
                f"a spacing of {spacing:g} takes a hatch past the limit of "
                f"{limits.GRID_LINES:,} lines"
            )
        hatches = self._covers("hatch", [cap.hatch(spacing) for cap in self._caps])
        return self._with(self._lids, hatches, self._folds)

    def _covers(self, role: str, shapes: list[F64]) -> dict[int, Member]:
        """For each member, an object of the shapes of its cuts, if they have any."""
        covers = {}
        for number, (faces, own) in self._capped.items():
            if any(map(len, shapes[own])):
                member, body = self._members[number], self._bodies[number]
                cover = _cover(member, body, role, faces, shapes[own], self._plane)
                name = "/".join(filter(None, (body.item.name, role)))
                covers[number] = body.holding(cover, name=name, **_LOOKS[role])
        return covers

    def _with(self, *covers: dict[int, Member]) -> Scene:
        replacements = [
            [body, *(some[number] for some in covers if number in some)]
            for number, body in enumerate(self._bodies)
        ]
        return rearranged(self._scene, replacements)


def _cover(
    member: Member, body: Member, role: str, faces: I64, shapes: Sequence[F64], plane: CuttingPlane
) -> Piece:
    """One mesh of the trapezoids or lines of several solids, each named as its first face is."""
    pose, sources = member.pose, faces.repeat([len(some) for some in shapes])
    offsets = plane.lifted(np.concatenate(shapes)).reshape(-1, 1, 3) - pose[12:]
    vertices = summed(offsets * inverse_axes(pose[None])) + pose[9:12]
    numbers = np.arange(len(vertices), dtype=np.int32)
    none, labels = numbers[:0], labels_of(member.mesh).faces[sources]
    sections = sections_of(member.mesh, Each(sources, none, none))
    if role == "cap":
        starts = np.arange(0, len(numbers) + 1, 4, dtype=np.int32)
        elements = Elements(numbers, starts, none.reshape(0, 2), none, sections)
        return cover_of(body.mesh, role, vertices, elements, Each(labels, none, none))
    sections = tuple(s._replace(faces=range(0), lines=s.faces) for s in sections)
    elements = Elements(none, np.zeros(1, np.int32), numbers.reshape(-1, 2), none, sections)
    return cover_of(body.mesh, role, vertices, elements, Each(none, labels, none))
