"""Moving the parts of an assembly apart."""

import logging
from collections.abc import Hashable
from itertools import chain

import numpy as np

from rasterizer import checks
from rasterizer.curves.posed import in_world, inverse_axes, summed
from rasterizer.figures.arranging import Member, members_of, rearranged
from rasterizer.figures.parting import Shape, parting_moves
from rasterizer.figures.parts import (
    before_cuts,
    check_parts,
    divided,
    is_one_part,
    owner_of,
    part_labels,
)
from rasterizer.mesh.mesh import Mesh
from rasterizer.pipeline.subjects import Drawable, scene_of
from rasterizer.scene.scene import Scene


def exploded(subject: Drawable, amount: float, *, seconds: float | None = None) -> Scene:
    """The subject with its parts moved away from its middle. At 0.5 they are clear of each other.

    With `seconds`, they start assembled and move so as to reach `amount` at that time. A subject of
    one part stays as it is, with a warning.
    """
    scene, amount = scene_of(subject), checks.number("amount", amount, 0, 1000)
    field, rate = "position", amount
    if seconds is not None:
        field, rate = "velocity", amount / checks.positive("seconds", seconds)
    members = members_of(scene)
    by_solid, has_faces = is_one_part(members), any(m.mesh.face_count for m in members)
    numbers: dict[Hashable, int] = {}
    splits: dict[Mesh, list[tuple[Hashable, Mesh]]] = {}
    pieces: list[list[tuple[Member, int]]] = []
    for member in members:
        mesh, owner = member.mesh, owner_of(member)
        if not len(mesh.vertices) or (has_faces and not mesh.face_count and not member.role):
            pieces.append([(member, -1)])  # A grid or a set of axes stays where it is.
            continue
        if mesh not in splits:  # Objects that share a mesh go on sharing its pieces.
            labels, keys = part_labels(mesh, by_solid)
            splits[mesh] = [(keys[label], own) for label, own in divided(mesh, labels).items()]
        pieces.append(
            [
                (member.holding(own), numbers.setdefault((owner, key), len(numbers)))
                for key, own in splits[mesh]
            ]
        )
    check_parts(len(numbers))
    if len(numbers) < 2 and amount:
        logging.getLogger("rasterizer").warning(
            "--explode does nothing without two parts or more: the model is all one piece"
        )
    if len(numbers) < 2 or not amount:
        return scene
    shapes: list[list[Shape]] = [[] for _ in numbers]
    for member, part in chain.from_iterable(pieces):
        if part >= 0 and not member.role:  # Half a screw goes where the whole one would.
            vertices, triangles = before_cuts(member.mesh)
            shapes[part].append((in_world(vertices, member.pose), triangles))
    if not (bodied := [part for part, own in enumerate(shapes) if own]):
        return scene
    moves = np.zeros((len(shapes), 3))
    moves[bodied] = parting_moves([*filter(None, shapes)], "xyz".index(scene.up or "y")) * rate

    def moved(member: Member, part: int) -> Member:
        if part < 0:
            return member
        step = summed(inverse_axes(member.outer[None])[0] * moves[part])
        return member.holding(member.mesh, **{field: getattr(member.item, field) + step})

    return rearranged(scene, [[moved(*piece) for piece in own] for own in pieces])
