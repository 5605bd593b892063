"""What counts as a part: an object, or each named part of its mesh; or, if that makes only one
part of the whole scene, each connected solid."""

from collections.abc import Hashable, Sequence

import numpy as np

from rasterizer.errors import RasterizerError
from rasterizer.figures.arranging import Member
from rasterizer.figures.clipping import labels_of
from rasterizer.figures.solids import solids_of
from rasterizer.jit.arrays import I64, F64x2, I32x2, distinct
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.pieces import Each, cuts_of, subset, uncut, uncut_triangles
from rasterizer.mesh.shells import faces_of
from rasterizer.mesh.topology import ranges
from rasterizer.mesh.triangulation import triangulated
from rasterizer.scene.coloring import division_of

MOST_PARTS = 20_000


def is_one_part(members: Sequence[Member]) -> bool:
    """Whether only connected solids can tell parts apart. Lines alone, as of a grid, are none."""
    bodies = [m.mesh for m in members if m.mesh.face_count and not m.role]
    return len(bodies) == 1 and len(division_of(bodies[0], "part").parts) == 1


def owner_of(member: Member) -> Hashable:
    """What an object has in common with its cap, its hatch and any other piece of it."""
    item = member.item
    motion = item.matrix, item.position, item.rotation, item.scale, item.velocity, item.spin
    return uncut(member.mesh), motion, item.centre_of_turn, member.outer.tobytes()


def part_labels(mesh: Mesh, by_solid: bool) -> tuple[Each, Sequence[Hashable]]:
    """A number for each element's part, and a key for each number. A body, its cap and its hatch
    have the same key for the same part."""
    if by_solid:
        labels = labels_of(mesh)
        return labels, range(max(int(a.max(initial=0)) for a in labels) + 1)
    parts, *numbers = division_of(mesh, "part")
    return Each(*numbers), [part.name for part in parts]


def divided(mesh: Mesh, labels: Each) -> dict[int, Mesh]:
    """The mesh of each label that is in use."""
    used = distinct(np.concatenate(labels))
    if len(used) < 2:
        return {int(label): mesh for label in used}
    check_parts(len(used))
    groups = []
    for some in labels:
        order = np.argsort(some, kind="stable")
        groups.append(np.split(order, np.searchsorted(some[order], used[1:])))
    pieces = (subset(mesh, Each(*chosen)) for chosen in zip(*groups, strict=True))
    return dict(zip(used.tolist(), pieces, strict=True))


def before_cuts(mesh: Mesh) -> tuple[F64x2, I32x2]:
    """Its vertices and triangles, with each solid as it was before any section."""
    triangles = triangulated(mesh)
    if not (cuts_of(mesh) and len(triangles)):
        return mesh.vertices, triangles
    whole, sources = uncut_triangles(mesh, np.arange(len(triangles)))
    labels, order, starts = _lumps(whole)
    own = distinct(labels[sources])
    chosen = order[ranges(starts[own], starts[own + 1] - starts[own])]
    used, corners = np.unique(triangulated(whole)[chosen].ravel(), return_inverse=True)
    return whole.vertices[used], corners.reshape(-1, 3).astype(np.int32)


@derived
def _lumps(mesh: Mesh) -> tuple[I64, I64, I64]:
    """A number that triangles of one solid and one named part share; the triangles in the order of
    those; and where each number's start."""
    keys = solids_of(mesh).labels.faces.astype(np.int64) << 32 | division_of(mesh, "part").faces
    faces = faces_of(mesh, np.arange(len(triangulated(mesh))))
    labels = np.unique(keys, return_inverse=True)[1][faces]
    return labels, np.argsort(labels, kind="stable"), np.cumsum([0, *np.bincount(labels)])


def check_parts(count: int) -> None:
    if count > MOST_PARTS:
        raise RasterizerError(f"{count:,} parts is past the limit of {MOST_PARTS:,} for a figure")
