"""Cutting a scene with a plane, and capping and hatching the solids that it goes through."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rasterizer import checks
from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.camera.view import View, camera_for
from rasterizer.camera.view_names import DEFAULT_ANGLES
from rasterizer.curves.intersections.search import blur_of
from rasterizer.curves.posed import in_world, inverse_axes, stretches, summed
from rasterizer.errors import RasterizerError
from rasterizer.figures.arranging import Member, members_of, rearranged
from rasterizer.figures.capping import Cut, filled
from rasterizer.figures.clipping import Clipped, clipped, labels_of
from rasterizer.figures.parts import check_parts, is_one_part
from rasterizer.figures.planes import parse_plane
from rasterizer.figures.scanlines import Outline
from rasterizer.figures.solids import solids_of
from rasterizer.jit.arrays import F64, I64
from rasterizer.limits import DEFAULT_SIZE
from rasterizer.mesh.numbering import Elements
from rasterizer.mesh.pieces import Each, Piece, cover_of, cuts_of, sections_of, uncut
from rasterizer.pipeline.subjects import Drawable, scene_of
from rasterizer.scene.coloring import division_of
from rasterizer.scene.scene import Scene
from rasterizer.transform import Vector

_LOOKS: dict[str, dict[str, Any]] = {
    "cap": {"edges": "none", "dots": 0.0},  # The cut surface's own border is its outline.
    "hatch": {"edges": "all", "dots": 0.0, "hidden": "hide"},
    "fold": {"edges": "all", "dots": 0.0},
}


class _Sheet(NamedTuple):
    """The plane's coordinates. Its normal points to the side that is removed."""

    origin: F64
    right: F64
    up: F64
    normal: F64
    diagonal: float  # The scene's.

    def flat(self, points: F64) -> F64:
        return np.stack([summed((points - self.origin) * a) for a in (self.right, self.up)], -1)

    def lifted(self, points: F64) -> F64:
        return self.origin + points[..., :1] * self.right + points[..., 1:] * self.up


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
    sheet, members = _sheet(scene, plane, toward), members_of(scene)
    by_solid, replacements = is_one_part(members), []
    cuts: list[Cut] = []
    # A member, the first faces of its solids, and its first cut.
    capped: list[tuple[int, list[int], int]] = []
    for number, member in enumerate(members):
        mesh = member.mesh
        tolerance = blur_of(uncut(mesh)) * float(stretches(member.pose[None])[0])
        heights = summed((in_world(mesh.vertices, member.pose) - sheet.origin) * sheet.normal)
        heights[abs(heights) <= tolerance] = 0.0
        if (heights < 0).all():
            replacements.append([member])
            continue
        found = clipped(mesh, heights, summed(member.pose[:9].reshape(3, 3) * sheet.normal))
        replacements.append([member.holding(found.body)])
        if not member.role and (outlines := _outlines(member, found, sheet, tolerance)):
            capped.append((number, list(outlines), len(cuts)))
            parts = labels_of(mesh).faces if by_solid else division_of(mesh, "part").faces
            cuts += [
                Cut(outline, (number, parts[face]), tolerance, folds)
                for face, (outline, folds) in outlines.items()
            ]
    check_parts(len(cuts))
    fills = filled(cuts, spacing, sheet.diagonal)
    for number, faces, first in capped:
        body = replacements[number][0]
        for role, shapes in zip(
            _LOOKS, zip(*fills[first : first + len(faces)], strict=True), strict=True
        ):
            if any(map(len, shapes)):
                cover = _cover(members[number], body, role, np.array(faces), shapes, sheet)
                name = "/".join(filter(None, (body.item.name, role)))
                replacements[number].append(body.holding(cover, name=name, **_LOOKS[role]))
    return rearranged(scene, replacements)


def _sheet(scene: Scene, plane: Any, toward: Any) -> _Sheet:
    normal, offset = parse_plane(plane)
    low, high = scene.bounds.tolist()
    middle, size = tf.add(low, tf.subtract(high, low), 0.5), tf.length(tf.subtract(high, low))
    level = tf.dot(normal, middle)
    ahead, behind = scene.reach([(*normal, 0.0), (*tf.scaled(normal, -1.0), 0.0)], middle)
    shift = (ahead - behind) / 2 if offset is None else offset - level
    if not -behind - 1e-6 * size <= shift <= ahead + 1e-6 * size:
        raise RasterizerError(
            f"the section's plane at {level + shift:g} misses the model, "
            f"which reaches from {level - behind:g} to {level + ahead:g} that way"
        )
    origin, up = tf.add(middle, normal, shift), checks.axis("up", scene.up or "y")
    usual = tf.direction(DEFAULT_ANGLES[0], -DEFAULT_ANGLES[1], up)
    ways = usual if toward is None else _way(scene, toward, origin), usual, normal
    side = next(s for way in ways if abs(s := tf.dot(way, normal)) > 1e-9 * tf.length(way))
    normal = normal if side > 0 else tf.scaled(normal, -1.0)
    right, top, _ = Camera(normal, up=up).axes
    return _Sheet(np.array(origin), np.array(right), np.array(top), np.array(normal), size)


def _way(scene: Scene, toward: Any, origin: Vector) -> Vector:
    """From the plane's origin to the eye."""
    if isinstance(toward, str):
        return checks.axis("toward", toward)
    if not isinstance(toward, Camera | View):
        return tf.subtract(checks.vector("toward", toward), origin)
    x, y, z, w = camera_for(toward, scene, DEFAULT_SIZE).projection(DEFAULT_SIZE).eye
    return tf.add((x, y, z), origin, -w)


def _outlines(
    member: Member, found: Clipped, sheet: _Sheet, tolerance: float
) -> dict[int, tuple[Outline, F64]]:
    """The outline and the folds of each closed solid that was cut, by its first face."""
    mesh, outlines = member.mesh, {}
    again = cuts_of(mesh) == 1  # The solids are open, but only along one plane.
    solids = solids_of(uncut(mesh) if again else mesh)
    by_face = labels_of(mesh).faces if again else solids.labels.faces
    chords, labels = sheet.flat(in_world(found.ends, member.pose)), by_face[found.faces]
    order = np.argsort(labels, kind="stable")
    used, starts = np.unique(labels[order], return_index=True)
    firsts = dict(zip(*np.unique(by_face, return_index=True), strict=True))
    for solid, own in zip(used, np.split(order, starts[1:]), strict=False):
        if solids.closed[solid] and np.ptp(chords[own], axis=(0, 1)).all():
            _, ends, counts = np.unique(found.pairs[own], return_index=True, return_counts=True)
            loose, folds = ends[counts % 2 == 1], chords[:0]
            wound = bool(solids.wound[solid]) and not len(loose)
            if again and len(loose):
                if not solids.wound[solid] or len(loose) % 2:  # Some may be at T-junctions.
                    continue
                folds, loose = _paired(chords[own].reshape(-1, 2)[loose]), loose[:0]
            outline = Outline(np.concatenate([chords[own], folds]), loose, 8 * tolerance, wound)
            outlines[int(firsts[solid])] = outline, folds
    return dict(sorted(outlines.items()))


def _paired(ends: F64) -> F64:
    """Chords between points in a line, which goes into a solid and out of it by turns."""
    along = ends[:, np.ptp(ends, axis=0).argmax()]
    return np.asarray(ends[np.argsort(along, kind="stable")].reshape(-1, 2, 2))


def _cover(
    member: Member, body: Member, role: str, faces: I64, shapes: Sequence[F64], sheet: _Sheet
) -> Piece:
    """One mesh of the trapezoids or lines of several solids, each named as its first face is."""
    pose, sources = member.pose, faces.repeat([len(some) for some in shapes])
    offsets = sheet.lifted(np.concatenate(shapes)).reshape(-1, 1, 3) - pose[12:]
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
