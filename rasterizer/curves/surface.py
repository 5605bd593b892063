"""The edges of a mesh that a style asks for: all of them, or its feature edges."""

from collections.abc import Callable

import numpy as np

from rasterizer.curves import features
from rasterizer.curves.dihedrals import SHALLOW_ANGLE
from rasterizer.curves.faces.boundaries import boundaries_of
from rasterizer.curves.features import dihedrals_of
from rasterizer.curves.segments import Kind, Segments
from rasterizer.curves.silhouette_edges import silhouettes
from rasterizer.curves.walls import end_on
from rasterizer.jit.arrays import F64, I64, U8, F64x2, joined
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh

_BOTH_ENDS = 1 << 32 | 1  # Added to a packed edge, this adds one to each vertex.
_NO_EDGES, _NO_SHIFT = np.empty(0, np.int64), np.zeros(1, np.int64)


def feature_edges(
    mesh: Mesh,
    eyes: F64x2,
    blurs: F64,
    kinds: frozenset[str],
    crease_angle: float,
    steady: Callable[[Mesh, frozenset[str], float], tuple[I64, U8]] | None = None,
) -> Segments:
    """The chosen edges of each instance of a mesh, none twice. Objects count the instances.

    Row i of `eyes` is the homogeneous eye of instance i, and `blurs[i]` the tolerance with which
    its lines will be hidden, both in the mesh's coordinates. That instance's vertices are numbered
    from i times their count. A silhouette may run along the diagonal of a polygon that is not flat.
    `steady` stands in for `steady_edges`.
    """
    count, step = len(eyes), len(mesh.vertices) * _BOTH_ENDS
    shifts = np.arange(count, dtype=np.int64) * step if count > 1 else _NO_SHIFT
    found, found_kinds, unwanted = _outline(mesh, eyes, blurs, kinds, shifts)
    edges, labels = (steady or steady_edges)(mesh, kinds, crease_angle)
    if len(edges):
        if count > 1:
            edges, labels = (shifts[:, None] + edges).ravel(), np.tile(labels, count)
        kept = features.absent(edges, unwanted)
        found = np.concatenate([edges[kept], found])
        found_kinds = np.concatenate([labels[kept], found_kinds])
    pairs = features.unpacked(found)
    instances = pairs[:, 0] // np.int32(len(mesh.vertices)) if count > 1 else 0
    return Segments.of(pairs, instances, found_kinds)


def _outline(
    mesh: Mesh, eyes: F64x2, blurs: F64, kinds: frozenset[str], shifts: I64
) -> tuple[I64, U8, I64]:
    """Borders and silhouettes, their kinds, and the edges that are not to be drawn besides."""
    if not mesh.face_count or kinds.isdisjoint(("all", "border", "silhouette")):
        return *_union([]), shifts[:0]
    found, parts, redundant = dihedrals_of(mesh), [], []
    if len(found.borders) and ("all" in kinds or "border" in kinds):
        parts.append(((shifts[:, None] + found.borders).ravel(), Kind.BORDER))
    if "all" in kinds or "silhouette" in kinds:
        edges = silhouettes(mesh, eyes, blurs, shifts)
        if "all" not in kinds and (walls := end_on(mesh, eyes)):
            redundant = [shifts[i] + wall.redundant for i, wall in walls]
            rims = [shifts[i] + wall.outline for i, wall in walls]
            edges = np.concatenate([edges[~np.isin(edges, np.concatenate(redundant))], *rims])
        parts.append((edges, Kind.SILHOUETTE))
    edges, labels = _union(parts)
    return edges, labels, np.concatenate([edges, *redundant]) if redundant else edges


@derived
def steady_edges(mesh: Mesh, kinds: frozenset[str], crease_angle: float) -> tuple[I64, U8]:
    """The inner edges, which do not depend on the eye, and their kinds."""
    chosen = []
    if "crease" in kinds and mesh.face_count:
        sharp = features.creases(mesh, crease_angle)
        if crease_angle >= SHALLOW_ANGLE and len(strips := boundaries_of(mesh).strips):
            sharp = sharp[~np.isin(sharp, strips)]
        chosen.append((sharp, Kind.CREASE))
        if crease_angle <= SHALLOW_ANGLE:  # A larger angle asks for only the sharper creases.
            chosen.append((boundaries_of(mesh).creases, Kind.CREASE))
    if "tangent" in kinds and mesh.face_count:
        chosen.append((boundaries_of(mesh).tangents, Kind.TANGENT))
    if kinds & {"all", "loose"}:
        chosen.append((features.packed(np.sort(mesh.lines, axis=1)), Kind.LOOSE))
    if "all" in kinds:
        chosen.append((features.packed(mesh.edges), Kind.EDGE))
    return _union(chosen)


def _union(parts: list[tuple[I64, Kind]]) -> tuple[I64, U8]:
    """The packed edges of all the parts, sorted, each once with the kind of its first part."""
    runs = [np.sort(some) for some, _ in parts]  # A stable sort is quick only at merging runs.
    kinds = np.frombuffer(b"".join([bytes([kind]) * len(some) for some, kind in parts]), np.uint8)
    edges = joined(runs or [_NO_EDGES])
    if len(parts) > 1:
        order = edges.argsort(kind="stable")
        edges, kinds = edges[order], kinds[order]
    if np.count_nonzero(again := edges[1:] == edges[:-1]):
        first = np.append(True, ~again)
        return edges[first], kinds[first]
    return edges, kinds
