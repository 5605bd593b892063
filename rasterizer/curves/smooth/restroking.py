"""Making an illustrator's strokes of the spans of organic objects, once visibility is known."""

import numpy as np

from rasterizer.camera.projection import Projection
from rasterizer.curves.instances import instances_of
from rasterizer.curves.pens import Curves
from rasterizer.curves.segments import Kind
from rasterizer.curves.smooth.edges import FIRM
from rasterizer.curves.smooth.envelope import envelope_of
from rasterizer.curves.smooth.linking import linked
from rasterizer.curves.smooth.roles import (
    CONTOUR,
    FIXED,
    HIDDEN,
    OTHER,
    OUTER,
    OUTLINE,
    Roles,
    Spans,
    assign_roles,
)
from rasterizer.curves.smooth.thinning import thinned
from rasterizer.curves.smooth.thresholds import thresholds_of
from rasterizer.curves.wireframe import floating
from rasterizer.jit.arrays import I32, I64, F64x2, I32x2, joined
from rasterizer.projection.screen import Runs, Screen
from rasterizer.scene.packing import Group
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style


def restroked(
    scene: Scene,
    groups: list[Group],
    projection: Projection,
    style: Style,
    curves: Curves,
    screen: Screen,
    seen: Runs,
    unseen: Runs,
) -> tuple[Runs, Runs]:
    """The visible and the hidden spans, with only those of these groups changed."""
    # Hidden spans matter only on objects that were given contours to draw in their place.
    segments, contoured = curves.segments, np.zeros(len(scene.poses), np.bool_)
    made = floating(segments)
    contoured[segments.objects[made & (segments.kinds == int(Kind.SILHOUETTE))]] = True
    both = (seen, unseen) if contoured.any() else (seen,)
    pairs, sources = joined([runs.pairs for runs in both]), joined([*map(_sources, both)])
    spans = Spans(screen.points, pairs, segments.taken(sources), made[sources])
    objects = spans.segments.objects

    roles, order = Roles.unknown(len(pairs)), objects.argsort(kind="stable")
    if len(both) > 1:
        order = order[(order < len(seen.pairs)) | contoured[objects[order]]]
    ordered = objects[order]
    for instances in instances_of(scene, projection, groups):
        own = np.array([instances.rows.start, instances.rows.stop], np.int32)
        start, stop = ordered.searchsorted(own)
        assign_roles(roles, order[start:stop], spans, instances, style.crease_angle)

    outer, wanted = roles.roles == OUTLINE, (roles.roles != OTHER) & (roles.roles != CONTOUR)
    if len(both) > 1:
        # Where lines are drawn through a surface, its smooth contours replace its silhouette edges.
        through = np.array(curves.exposed, np.bool_).repeat(np.diff(curves.starts))[sources]
        through[len(seen.pairs) :] = True
        through &= contoured[objects]
        roles.marks[len(seen.pairs) :] |= HIDDEN
        replaced = outer & (roles.marks & FIRM == 0)
        wanted = np.where(through, (roles.roles != OTHER) & ~replaced, wanted)
        outer &= ~through
    roles.marks[:] |= outer.view(np.uint8) * np.uint8(OUTER)
    ends, rows = _drawn(screen, spans, roles, wanted.nonzero()[0])

    untouched = (roles.roles == FIXED) | (roles.roles == OTHER)
    if len(old := untouched.nonzero()[0]):
        new = np.flatnonzero(~untouched[rows])
        ends, rows = ends.take(new, axis=0), np.concatenate([old, rows[new]])
    pairs, sources = joined([pairs.take(old, axis=0), _added(screen, ends)]), sources[rows]
    if len(both) == 1:
        return _runs(pairs, sources, curves.starts), unseen
    hidden = rows >= len(seen.pairs)
    seen, unseen = (_runs(pairs[some], sources[some], curves.starts) for some in (~hidden, hidden))
    return seen, unseen


def _drawn(screen: Screen, spans: Spans, roles: Roles, rows: I64) -> tuple[F64x2, I64]:
    """The ends and rows of what is to be drawn of these spans."""
    if not len(rows):
        return np.empty((0, 8)), rows
    objects = spans.segments.objects
    pieces, tips = linked(screen.points, spans.pairs, roles, rows)
    strokes, held, closed = envelope_of(pieces, objects, roles, tips >= len(screen.codes))
    return thinned(strokes, thresholds_of(strokes, roles, objects, held, closed))[:2]


def _sources(runs: Runs) -> I32:
    return np.arange(len(runs.pairs), dtype=np.int32) if runs.sources is None else runs.sources


def _added(screen: Screen, ends: F64x2) -> I32x2:
    """Put the ends of spans among the screen's points, and give their numbers."""
    first = screen.used
    screen.make_room(stop := first + 2 * len(ends))
    screen.points[first:stop], screen.used = ends.reshape(-1, 4), stop
    return np.arange(first, stop, dtype=np.int32).reshape(-1, 2)


def _runs(pairs: I32x2, sources: I32, starts: I64) -> Runs:
    """Spans in the runs that their segments are in."""
    order = sources.argsort(kind="stable")
    sources = sources[order]
    return Runs(pairs.take(order, axis=0), sources.searchsorted(starts).astype(np.int64), sources)
