"""Making an illustrator's strokes of the spans of organic objects, once visibility is known."""

import numpy as np

from rasterizer.camera.projection import Projection
from rasterizer.curves.instances import instances_of
from rasterizer.curves.pens import Curves
from rasterizer.curves.segments import Kind
from rasterizer.curves.smooth import terms
from rasterizer.curves.smooth.roles import Role, Roles, assign_roles
from rasterizer.curves.smooth.strokes import stacked
from rasterizer.curves.smooth.thinning import Terms, thinned
from rasterizer.curves.smooth.vectors import Mask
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
    contoured[segments.objects[floating(segments) & (segments.kinds == Kind.SILHOUETTE)]] = True
    both = (seen, unseen) if contoured.any() else (seen,)
    pairs, sources = joined([runs.pairs for runs in both]), joined([*map(_sources, both)])
    hidden, objects = np.arange(len(pairs)) >= len(seen.pairs), segments.objects[sources]

    roles, order = Roles.unknown(len(pairs)), np.argsort(objects, kind="stable")
    order = order[~hidden[order] | contoured[objects[order]]]
    ordered = objects[order]
    for instances in instances_of(scene, projection, groups):
        rows = order[slice(*np.searchsorted(ordered, (instances.rows.start, instances.rows.stop)))]
        ends = screen.points.take(pairs.take(rows, axis=0).ravel(), axis=0).reshape(-1, 8)
        own = segments.taken(sources[rows])
        assign_roles(roles, rows, own, ends, instances, projection, style.crease_angle)

    exposed = np.array(curves.exposed, np.bool_).repeat(np.diff(curves.starts))[sources]
    through = (hidden | exposed) & contoured[objects]
    ends, rows = _chosen(screen, pairs, objects, roles, hidden, through)
    untouched = (roles.roles == Role.FIXED) | (roles.roles == Role.OTHER)
    new, old = np.flatnonzero(~untouched[rows]), np.flatnonzero(untouched)
    pairs = np.concatenate([pairs.take(old, axis=0), _added(screen, ends.take(new, axis=0))])
    rows = np.concatenate([old, rows[new]])
    sources, hidden = sources[rows], hidden[rows]
    seen = _runs(pairs, sources, ~hidden, curves.starts)
    return seen, _runs(pairs, sources, hidden, curves.starts) if len(both) > 1 else unseen


def _chosen(
    screen: Screen, pairs: I32x2, objects: I32, roles: Roles, hidden: Mask, through: Mask
) -> tuple[F64x2, I64]:
    """The ends and rows of the spans to draw.

    Where lines are drawn `through` the surface, its smooth contours replace its silhouette edges.
    """
    outline = roles.roles == Role.OUTLINE
    skipped = np.where(through, outline & ~roles.firm, outline | (roles.roles == Role.CONTOUR))
    parts = []
    if len(rows := np.flatnonzero(outline & ~through)):
        parts.append(terms.outlines(screen, pairs, objects, roles, rows))
    if len(rows := np.flatnonzero(~skipped & (roles.roles != Role.OTHER))):
        ranks = roles.roles + len(Role) * hidden
        parts.append(terms.others(screen.points, pairs, ranks, roles, rows))
    if not parts:
        return np.empty((0, 8)), rows
    strokes, all_terms, rooms = zip(*parts, strict=True)
    columns = map(np.concatenate, zip(*all_terms, strict=True))
    return thinned(stacked(strokes), Terms._make(columns), np.concatenate(rooms))


def _sources(runs: Runs) -> I32:
    return np.arange(len(runs.pairs), dtype=np.int32) if runs.sources is None else runs.sources


def _added(screen: Screen, ends: F64x2) -> I32x2:
    """Put the ends of spans among the screen's points, and give their numbers."""
    first = screen.used
    screen.make_room(stop := first + 2 * len(ends))
    screen.points[first:stop], screen.used = ends.reshape(-1, 4), stop
    return np.arange(first, stop, dtype=np.int32).reshape(-1, 2)


def _runs(pairs: I32x2, sources: I32, chosen: Mask, starts: I64) -> Runs:
    """The chosen spans, in the runs that their segments are in."""
    rows = np.flatnonzero(chosen)
    rows = rows[np.argsort(sources[rows], kind="stable")]
    own_starts = np.searchsorted(sources[rows], starts).astype(np.int64)
    return Runs(pairs.take(rows, axis=0), own_starts, sources[rows])
