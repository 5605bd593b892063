"""Making an illustrator's strokes of the spans of organic objects, once visibility is known."""

import numpy as np

from rasterizer.camera.projection import Projection
from rasterizer.curves.instances import instances_of
from rasterizer.curves.pens import Curves
from rasterizer.curves.segments import Kind
from rasterizer.curves.smooth.envelope import envelope_of
from rasterizer.curves.smooth.regions import regions_of
from rasterizer.curves.smooth.roles import Role, Roles, roles_of
from rasterizer.curves.smooth.strokes import Strokes, linked, stacked
from rasterizer.curves.smooth.thinning import Terms, thinned
from rasterizer.jit.arrays import I32, I64, F64x2, I32x2
from rasterizer.projection.screen import Runs, Screen
from rasterizer.scene.look import restyled
from rasterizer.scene.packing import Group
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style

# The pixels of a stroke that must be clear of others.
_NEEDS = {
    Role.FIXED: 0.0,
    Role.OUTLINE: 12.0,
    Role.SHARP: 7.0,
    Role.CONTOUR: 12.0,
    Role.RIDGE: 12.0,
}


def tidied(
    scene: Scene,
    projection: Projection,
    style: Style,
    curves: Curves,
    screen: Screen,
    seen: Runs,
    unseen: Runs,
) -> tuple[Runs, Runs]:
    """The visible and the hidden spans that are worth drawing. Cuts add points to the screen."""
    segments = curves.segments
    if not (groups := [group for group in scene.packing.groups if _is_organic(group, style)]):
        return seen, unseen
    # Hidden spans matter only on objects that were given contours to draw in their place.
    contoured = np.zeros(len(scene.poses), np.bool_)
    contoured[segments.objects[(segments.faces >= 0) & (segments.kinds == Kind.SILHOUETTE)]] = True
    both = (seen, unseen) if contoured.any() else (seen,)
    pairs, sources = (
        np.concatenate(a) for a in zip(*((r.pairs, _sources(r)) for r in both), strict=True)
    )
    hidden, objects = np.arange(len(pairs)) >= len(seen.pairs), segments.objects[sources]

    count = len(pairs)
    flags = np.zeros(count, np.bool_), np.zeros(count, np.bool_), np.zeros((count, 2), np.bool_)
    roles = Roles(np.full(count, Role.OTHER), np.zeros(count), *flags)
    order = np.argsort(objects, kind="stable")
    ordered = objects[order]
    for instances in instances_of(scene, projection, groups):
        start, stop = np.searchsorted(ordered, (instances.rows.start, instances.rows.stop))
        rows = order[start:stop]
        ends = screen.points.take(pairs.take(rows, axis=0).ravel(), axis=0).reshape(-1, 8)
        found = roles_of(
            segments.taken(sources[rows]), ends, instances, projection, style.crease_angle
        )
        for column, values in zip(roles, found, strict=True):
            column[rows] = values
    roles.roles[hidden & ~contoured[objects]] = Role.OTHER

    # Where hidden lines are drawn, the smooth surface's contours stand in for silhouette edges.
    exposed = np.repeat(curves.exposed, np.diff(curves.starts))[sources]
    through = (hidden | exposed) & contoured[objects]
    outline = roles.roles == Role.OUTLINE
    unwanted = np.where(through, outline & ~roles.firm, roles.roles == Role.CONTOUR)
    untouched = (roles.roles == Role.FIXED) | (roles.roles == Role.OTHER)
    parts = [_outlines(screen, pairs, objects, roles, np.flatnonzero(outline & ~through))]
    others = np.flatnonzero(~unwanted & ~(outline & ~through) & (roles.roles != Role.OTHER))
    parts.append(_others(screen.points, pairs, roles.roles + len(Role) * hidden, others))
    strokes = stacked([strokes for strokes, _ in parts])
    if not len(strokes.rows):
        ends, rows = strokes.ends, strokes.rows
    else:
        terms = Terms._make(map(np.concatenate, zip(*(terms for _, terms in parts), strict=True)))
        ends, rows = thinned(strokes, terms, roles.rooms)
    new = np.flatnonzero(~untouched[rows])
    rows = np.concatenate([np.flatnonzero(untouched), rows[new]])
    pairs = np.concatenate([pairs[untouched], _added(screen, ends.take(new, axis=0))])
    sources, hidden = sources[rows], hidden[rows]
    seen = _runs(pairs[~hidden], sources[~hidden], curves.starts)
    return seen, _runs(pairs[hidden], sources[hidden], curves.starts) if len(both) > 1 else unseen


def _is_organic(group: Group, style: Style) -> bool:
    kinds = restyled(style, group.look).edge_kinds
    return bool(kinds) and "all" not in kinds and regions_of(group.mesh) is not None


def _outlines(
    screen: Screen, pairs: I32x2, objects: I32, roles: Roles, rows: I64
) -> tuple[Strokes, Terms]:
    """The strokes of visible silhouettes and borders, less the stubble at their ends."""
    directed = np.where(roles.backward[:, None], pairs[:, ::-1], pairs)
    pieces, tips = linked(screen.points, directed, rows, None)
    if not len(rows):
        return pieces, Terms(rows, np.empty(0), np.empty(0, np.bool_))
    strong, cut = roles.rooms >= 0, tips.ravel() >= len(screen.codes)
    held = np.isin(tips.ravel(), pairs[roles.hemmed])
    strokes, closed, held = envelope_of(pieces, objects, strong, cut, held)

    labels, starts = strokes.labels, strokes.starts
    counts = np.concatenate([[0], np.cumsum(strong[strokes.rows])])
    begun = (counts[1:] > counts[starts[:-1]][labels]) | (closed | held[:, 0])[labels]
    unfinished = (counts[:-1] < counts[starts[1:]][labels]) | (closed | held[:, 1])[labels]
    real = np.diff(counts[starts]) > 0
    strokes = strokes.only(begun & unfinished & real[labels])
    # A stroke that is held at both ends would leave a gap, however short it is.
    needs = np.where(held[real].all(axis=1), 0.0, _NEEDS[Role.OUTLINE])
    # Nor may an object vanish when it is far away: its longest stroke stays.
    owners, sizes = (
        objects[strokes.rows[strokes.starts[:-1]]],
        np.diff(strokes.distances()[strokes.starts]),
    )
    order = np.lexsort((-sizes, owners))
    needs[order[np.diff(owners[order], prepend=-1) > 0]] = 0.0
    return strokes, Terms(np.full(len(needs), Role.OUTLINE), needs, np.ones(len(needs), np.bool_))


def _others(points: F64x2, pairs: I32x2, ranks: I64, rows: I64) -> tuple[Strokes, Terms]:
    """A rank is a role, plus the number of roles if the span is hidden."""
    strokes, _ = linked(points, pairs, rows, ranks)
    ranks = ranks[strokes.rows[strokes.starts[:-1]]]
    needs = np.array([*_NEEDS.values(), 0.0])[ranks % len(Role)]
    return strokes, Terms(ranks, needs, ranks % len(Role) <= Role.SHARP)


def _sources(runs: Runs) -> I32:
    return np.arange(len(runs.pairs), dtype=np.int32) if runs.sources is None else runs.sources


def _added(screen: Screen, ends: F64x2) -> I32x2:
    """Put the ends of spans among the screen's points, and give their numbers."""
    first = screen.used
    screen.make_room(stop := first + 2 * len(ends))
    screen.points[first:stop], screen.used = ends.reshape(-1, 4), stop
    return np.arange(first, stop, dtype=np.int32).reshape(-1, 2)


def _runs(pairs: I32x2, sources: I32, starts: I64) -> Runs:
    order = np.argsort(sources, kind="stable")
    sources = sources[order]
    return Runs(
        pairs.take(order, axis=0), np.searchsorted(sources, starts).astype(np.int64), sources
    )
