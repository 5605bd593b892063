"""The values of objects, carried to the ends of the spans that are drawn."""

import numpy as np

from rasterizer.curves.pens import Curves
from rasterizer.curves.segments import Segments
from rasterizer.curves.sources import by_group, edges_of
from rasterizer.jit.arrays import F64, I32, I64, F64x2, I32x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.triangulation import triangulated
from rasterizer.projection.screen import Runs, Screen
from rasterizer.projection.transforming import RAW
from rasterizer.scene.placing import Points
from rasterizer.scene.scene import Scene


def tints_of(
    scene: Scene, screen: Screen, curves: Curves, seen: Runs, unseen: Runs
) -> tuple[F64x2, F64x2] | None:
    """For each span, the tints at its segment's two ends, and how far along that its own ends are.

    A tint is as `values.tints` gives it, or NaN.
    """
    if all(pen.cmap is None for pen in curves.pens):
        return None
    hidden: F64x2 = np.broadcast_to(np.nan, (len(unseen.pairs), 4))
    if len(hidden) and any(pen.color[3] for pen in curves.hidden_pens):
        hidden = _of_runs(scene, screen, curves.segments, unseen)
    return _of_runs(scene, screen, curves.segments, seen), hidden


def _of_runs(scene: Scene, screen: Screen, segments: Segments, runs: Runs) -> F64x2:
    own = segments if runs.sources is None else segments.taken(runs.sources)
    rows = np.empty((len(runs.pairs), 4))
    rows[:, :2], rows[:, 2:] = _at_ends(scene, own), (0.0, 1.0)
    if runs.sources is not None:
        moved = runs.pairs != own.pairs
        cut = np.flatnonzero(moved[:, 0] | moved[:, 1])
        whole, part = (_clip_coordinates(screen, pairs[cut]) for pairs in (own.pairs, runs.pairs))
        way = whole[:, 1:] - whole[:, :1]  # Clip coordinates are linear along a line in space.
        shares = _dots(part - whole[:, :1], way) / np.maximum(_dots(way, way), 1e-300)
        rows[cut, 2:] = shares.clip(0, 1)
    return rows


def _at_ends(scene: Scene, segments: Segments) -> F64x2:
    packing, tinting = scene.packing, scene.packing.tinting
    assert tinting is not None, "only a scene with values has tints"
    objects = segments.objects if len(packing.table) > 1 else np.zeros(1, np.int32)
    shifts = np.where(tinting.firsts < 0, len(tinting.tints), tinting.firsts - packing.table[:, 1])
    # What has no value gets the last tint, which is NaN.
    ends = tinting.tints.take(segments.pairs + shifts[objects, None], mode="clip")
    if tinting.on_edges.any():
        chosen = np.flatnonzero(tinting.on_edges[segments.objects])
        edges = edges_of(own := segments.taken(chosen), packing)
        ends[chosen] = tinting.tints[
            np.where(edges < 0, -1, tinting.firsts[own.objects] + edges), None
        ]
    if segments.points:
        made = np.flatnonzero(segments.pairs.max(1) >= packing.point_count)
        ends[made] = np.nan
        valued = (tinting.firsts >= 0) & ~tinting.on_edges
        made = made[valued[segments.objects[made]] & (segments.faces[made] >= 0)]
        own = segments.taken(made)
        for group, chosen, _ in by_group(own, packing):
            for end in range(2 if len(chosen) else 0):
                ends[made[chosen], end] = _on_faces(scene, group.mesh, own.taken(chosen), end)
    return ends


def _on_faces(scene: Scene, mesh: Mesh, segments: Segments, end: int) -> F64:
    """The tints at one end of segments that cross faces, blended in the triangle that it is on."""
    packing, tinting, faces = scene.packing, scene.packing.tinting, segments.faces
    assert tinting is not None, "only a scene with values has tints"
    counts = np.diff(mesh.face_starts)[faces] - 2
    spans, firsts = np.arange(len(faces)).repeat(counts), np.cumsum(counts) - counts
    numbers = (mesh.face_starts[faces] - 2 * faces - firsts)[spans] + np.arange(len(spans))
    corners, objects = triangulated(mesh)[numbers], segments.objects[spans]
    blocks = [Points(packing.vertices, packing.table, scene.poses), *segments.points]
    a, b, c = (_in_the_world(blocks, packing.table[objects, 1] + each) for each in corners.T)
    u, v, offset = b - a, c - a, _in_the_world(blocks, segments.pairs[:, end])[spans] - a
    uu, uv, vv, ou, ov = _dots(u, u), _dots(u, v), _dots(v, v), _dots(offset, u), _dots(offset, v)
    with np.errstate(all="ignore"):
        s, t = np.array([vv * ou - uv * ov, uu * ov - uv * ou]) / (uu * vv - uv * uv)
        weights = np.nan_to_num(np.stack([1 - s - t, s, t], 1), nan=-1e9, posinf=1e9, neginf=-1e9)
    best = np.lexsort((-weights.min(1), spans))[firsts]
    weights, objects = weights[best].clip(1e-12, 1), objects[best]
    weights /= _dots(weights, np.ones(3))[:, None]
    around = tinting.tints[tinting.firsts[objects, None] + corners[best]]
    colors = np.zeros(len(best))
    for place in 1, 256, 65536:
        colors += np.floor(_dots(around // place % 256, weights) + 0.5) * place
    return np.where(tinting.direct[objects], colors, _dots(around, weights))


def _in_the_world(blocks: list[Points], numbers: I32 | I64) -> F64x2:
    """Where the points with these numbers are."""
    places = np.zeros((len(numbers), 3))
    for vertices, table, poses in blocks:
        rows = np.flatnonzero(table[:, 2])
        rows = rows[np.argsort(table[rows, 1], kind="stable")]
        if not len(rows):
            continue
        runs = rows[np.searchsorted(table[rows, 1], numbers, side="right") - 1]
        along = numbers - table[runs, 1]
        own = np.flatnonzero((along >= 0) & (along < table[runs, 2]))
        x, y, z, middle, place = poses[runs[own]].reshape(-1, 5, 3).transpose(1, 0, 2)
        a, b, c = (vertices[table[runs[own], 0] + along[own]] - middle).T[..., None]
        places[own] = a * x + b * y + c * z + place
    return places


def _clip_coordinates(screen: Screen, pairs: I32x2) -> F64:
    points = screen.points[pairs]
    raw = (screen.codes.take(pairs, mode="clip") & RAW > 0) & (pairs < len(screen.codes))
    clip = points / np.where(raw, 1.0, points[..., 3])[..., None]
    clip[..., 3] = np.where(raw, points[..., 3], 1 / np.where(raw, 1.0, points[..., 3]))
    return clip


def _dots(a: F64, b: F64) -> F64:
    """Products summed along the last axis, in a fixed order."""
    first, *others = np.moveaxis(a * b, -1, 0)
    return np.asarray(sum(others, first))
