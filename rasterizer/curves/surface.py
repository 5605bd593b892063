"""The edges of a mesh that a style asks for: all of them, or its feature edges."""

import numpy as np

from rasterizer.curves import features
from rasterizer.curves.dihedrals import SHALLOW_ANGLE
from rasterizer.curves.faces.boundaries import boundaries_of
from rasterizer.curves.features import dihedrals_of
from rasterizer.curves.segments import Kind, Segments, merged
from rasterizer.curves.walls import end_on
from rasterizer.jit.arrays import F64, I64, U8, F64x2
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh


def feature_edges(
    mesh: Mesh, eyes: F64x2, blurs: F64, kinds: frozenset[str], crease_angle: float
) -> Segments:
    """The chosen edges of each instance of a mesh, none twice. Objects count the instances.

    Row i of `eyes` is the homogeneous eye of instance i, and `blurs[i]` the tolerance with which
    its lines will be hidden, both in the mesh's coordinates. That instance's vertices are numbered
    from i times their count. A silhouette may run along the diagonal of a polygon that is not flat.
    """
    shifts = features.packed(np.arange(len(eyes)).repeat(2) * len(mesh.vertices))[:, None]
    outlines, unwanted = [], np.empty(0, np.int64)
    if mesh.face_count and kinds & {"all", "border"}:
        outlines.append(((shifts + dihedrals_of(mesh).borders).ravel(), Kind.BORDER))
    if mesh.face_count and kinds & {"all", "silhouette"}:
        found = features.silhouettes(dihedrals_of(mesh), eyes, blurs, shifts.ravel())
        if "all" not in kinds and (walls := end_on(mesh, eyes)):
            unwanted = np.concatenate([shifts[i] + wall.redundant for i, wall in walls])
            rims = [shifts[i] + wall.outline for i, wall in walls]
            found = np.concatenate([found[~np.isin(found, unwanted)], *rims])
        outlines.append((found, Kind.SILHOUETTE))
    outline = _union(outlines)
    edges, labels = _steady_edges(mesh, kinds, crease_angle)
    edges, labels = (shifts + edges).ravel(), np.tile(labels, len(eyes))
    kept = features.absent(edges, np.concatenate([outline[0], unwanted]))
    parts = []
    for some, their_kinds in (edges[kept], labels[kept]), outline:
        pairs = features.unpacked(some)
        instances = pairs[:, 0] // np.int32(len(mesh.vertices)) if len(eyes) > 1 else 0
        parts.append(Segments.of(pairs, instances, their_kinds))
    return merged(parts)


@derived
def _steady_edges(mesh: Mesh, kinds: frozenset[str], crease_angle: float) -> tuple[I64, U8]:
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
    edges = np.concatenate([np.empty(0, np.int64), *(some for some, _ in parts)])
    kinds = np.array([kind for _, kind in parts], np.uint8).repeat([len(some) for some, _ in parts])
    order = np.argsort(edges, kind="stable")
    edges, first = edges[order], np.ones(len(edges), np.bool_)
    first[1:] = edges[1:] != edges[:-1]
    return edges[first], kinds[order[first]]
