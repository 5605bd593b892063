"""The edges of a mesh that a style asks for: all of them, or its feature edges."""

from collections.abc import Callable

import numpy as np

from rasterizer.curves import features
from rasterizer.curves.dihedrals import SHALLOW_ANGLE
from rasterizer.curves.faces.boundaries import boundaries_of
from rasterizer.curves.features import dihedrals_of
from rasterizer.curves.fins import without_ticks
from rasterizer.curves.segments import Kind, Segments
from rasterizer.curves.silhouette_edges import blocks_of, silhouettes
from rasterizer.curves.walls import Walls, end_on
from rasterizer.jit.arrays import F64, I64, U8, F64x2, I32x2, joined
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh

BOTH_ENDS = 1 << 32 | 1  # Added to a packed edge, this adds one to each vertex.
_NO_EDGES, _NO_KINDS, _NO_SHIFT = (
    np.empty(0, np.int64),
    np.empty(0, np.uint8),
    np.zeros(1, np.int64),
)


def feature_edges(
    mesh: Mesh,
    eyes: F64x2,
    blurs: F64,
    kinds: frozenset[str],
    crease_angle: float,
    steady: Callable[[Mesh, frozenset[str], float], tuple[I64, U8]] | None = None,
    threads: int = 1,
) -> Segments:
    """The chosen edges of each instance of a mesh, none twice. Objects count the instances.

    Row i of `eyes` is the homogeneous eye of instance i, and `blurs[i]` the tolerance with which
    its lines will be hidden, both in the mesh's coordinates. That instance's vertices are numbered
    from i times their count. A silhouette may run along the diagonal of a polygon that is not flat.
    `steady` stands in for `steady_edges` on an organic mesh, whose silhouettes are tidied later.
    """
    count, step = len(eyes), len(mesh.vertices) * BOTH_ENDS
    shifts = np.arange(count, dtype=np.int64) * step if count > 1 else _NO_SHIFT
    borders, outline, walls = border_edges(mesh, kinds), _NO_EDGES, []
    if mesh.face_count and has_silhouettes(kinds):
        sights = np.zeros(count, np.int64), eyes, blurs, shifts
        outline = silhouettes(blocks_of(mesh, threads=threads), *sights, threads)
        walls = [] if "all" in kinds else end_on(mesh, eyes)
        if "all" not in kinds and steady is None:
            outline = without_ticks(mesh, outline, eyes, blurs, shifts, threads)
    edges, labels = (steady or steady_edges)(mesh, kinds, crease_angle)
    if count > 1:
        edges, labels = (shifts[:, None] + edges).ravel(), np.tile(labels, count)
        borders = (shifts[:, None] + borders).ravel()
    pairs, labels = with_outline(edges, labels, borders, outline, walls, shifts)
    instances = pairs[:, 0] // np.int32(len(mesh.vertices)) if count > 1 else 0
    return Segments.of(pairs, instances, labels)


def has_silhouettes(kinds: frozenset[str]) -> bool:
    return "all" in kinds or "silhouette" in kinds


def border_edges(mesh: Mesh, kinds: frozenset[str]) -> I64:
    wanted = mesh.face_count and ("all" in kinds or "border" in kinds)
    return dihedrals_of(mesh).borders if wanted else _NO_EDGES


def with_outline(
    steady: I64, labels: U8, borders: I64, outline: I64, walls: list[tuple[int, Walls]], shifts: I64
) -> tuple[I32x2, U8]:
    """Steady edges, and then the borders and silhouettes that they give way to, with the kinds of
    all. `steady` and `borders` are sorted. Only the walls' edges lack their instances' shifts."""
    if walls:
        rims, redundant = (
            shifted([wall[k] for _, wall in walls], shifts[[i for i, _ in walls]]) for k in (0, 1)
        )
        outline = np.concatenate([features.without(outline, redundant), rims])
    edges, kinds = _union([(borders, Kind.BORDER), (np.sort(outline), Kind.SILHOUETTE)])
    if len(steady):
        kept = features.absent(steady, np.concatenate([edges, redundant]) if walls else edges)
        edges, kinds = np.concatenate([steady[kept], edges]), np.concatenate([labels[kept], kinds])
    return features.unpacked(edges), kinds


def shifted(edges: list[I64], shifts: I64) -> I64:
    """Runs of packed edges end to end, each with its own shift added."""
    return np.concatenate(edges) + shifts.repeat([len(some) for some in edges])


@derived
def steady_edges(mesh: Mesh, kinds: frozenset[str], crease_angle: float) -> tuple[I64, U8]:
    """The inner edges, which do not depend on the eye, and their kinds."""
    chosen = []
    if "crease" in kinds and mesh.face_count:
        sharp = features.creases(mesh, crease_angle)
        if crease_angle >= SHALLOW_ANGLE and len(strips := boundaries_of(mesh).strips):
            sharp = features.without(sharp, strips)
        chosen.append((sharp, Kind.CREASE))
        if crease_angle <= SHALLOW_ANGLE:  # A larger angle asks for only the sharper creases.
            chosen.append((boundaries_of(mesh).creases, Kind.CREASE))
    if "tangent" in kinds and mesh.face_count:
        chosen.append((boundaries_of(mesh).tangents, Kind.TANGENT))
    if len(mesh.lines) and kinds & {"all", "loose"}:
        chosen.append((features.packed(np.sort(mesh.lines, axis=1)), Kind.LOOSE))
    if "all" in kinds:
        chosen.append((features.packed(mesh.edges), Kind.EDGE))
    return _union([(np.sort(edges), kind) for edges, kind in chosen])


def _union(parts: list[tuple[I64, Kind]]) -> tuple[I64, U8]:
    """The packed edges of some sorted parts, sorted, each once with the kind of its first part."""
    if not (parts := [part for part in parts if len(part[0])]):
        return _NO_EDGES, _NO_KINDS
    kinds = np.frombuffer(b"".join([bytes([kind]) * len(some) for some, kind in parts]), np.uint8)
    edges = joined([some for some, _ in parts])
    if len(parts) > 1:  # A stable sort is quick at merging runs.
        order = edges.argsort(kind="stable")
        edges, kinds = edges[order], kinds[order]
    if np.count_nonzero(again := edges[1:] == edges[:-1]):
        first = np.append(True, ~again)
        return edges[first], kinds[first]
    return edges, kinds
