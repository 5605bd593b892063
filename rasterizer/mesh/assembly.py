"""From vertices and elements as they were given to the arrays of a mesh."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterizer import checks, limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import I32, F64x2
from rasterizer.mesh import topology
from rasterizer.mesh.numbering import Elements, Numbering, Section, Subset


class BadVertexError(RasterizerError):
    """It tells a reader which vertex to find the line of."""

    def __init__(self, cause: str, vertex: int) -> None:
        super().__init__(cause)
        self.args, self.vertex = (cause, vertex), vertex


def geometry(
    vertices: NDArray[Any],
    given: Elements,
    some_faces: Subset | None = None,
    some_vertices: Subset | None = None,
    *,
    all_used: bool = False,
) -> dict[str, Any]:
    """The fields of a Mesh that follow from its shape. Indices must be in range.

    With `some_vertices`, whose members rise, `vertices` holds only those. `all_used` promises that
    an element names each vertex.
    """
    limits.check_counts(len(vertices), given.corners.size + given.lines.size + given.points.size)
    with np.errstate(invalid="ignore", over="ignore"):
        vertices = np.require(vertices, np.float64, ["C", "A", "E"])
    bounds = topology.bounds_of(vertices)
    drawn = given if within_limit(bounds) else _without_gaps(vertices, given)
    indices = [drawn.corners, drawn.lines.reshape(-1), drawn.points]
    if some_vertices:
        indices = [np.searchsorted(some_vertices.members, a).astype(np.int32) for a in indices]
    welded, numbers, (corners, ends, points), edges = topology.connect(
        vertices, indices, given.face_starts, all_used=all_used
    )
    lines = ends.reshape(-1, 2)
    if len(lines) and not (long := lines[:, 0] != lines[:, 1]).all():
        lines, drawn = lines[long], _keeping(drawn, "lines", long)
    if len(welded) < len(numbers) and np.count_nonzero(numbers < 0):  # Some were not used.
        bounds = topology.bounds_of(welded)
    is_cloud = not (len(corners) or len(ends) or drawn.sections)
    if is_cloud or not (
        len(lines) or len(points) or _has_side(corners, given.face_starts)
    ):  # Or everything has shrunk to dots.
        points = np.arange(len(welded), dtype=np.int32)
    elif len(points) and not drawn.sections:  # Parts may share a dot, and each must keep it.
        points = np.flatnonzero(np.bincount(points)).astype(np.int32)
    return ({} if edges is None else {"edges": edges}) | {
        "vertices": welded,
        "corners": corners,
        "face_starts": given.face_starts,
        "lines": lines,
        "points": points,
        "bounds": bounds,
        "sections": drawn.sections,
        "numbering": Numbering(given, drawn, numbers, len(welded), some_vertices, some_faces),
    }


def soup(vertices: F64x2, corners: I32) -> dict[str, Any] | None:
    """`geometry`, for triangles that gave each corner its own vertex and have been welded since.
    None if they need more care."""
    bounds = topology.bounds_of(vertices)
    if not (len(corners) and corners[1] and within_limit(bounds)):
        return None
    starts, none = np.arange(0, len(corners) + 1, 3, dtype=np.int32), np.empty(0, np.int32)
    given = Elements(np.arange(len(corners), dtype=np.int32), starts, none.reshape(0, 2), none)
    numbering = Numbering(given, given, corners, len(vertices), None, None)
    shape = given._replace(corners=corners)._asdict()
    return shape | {"vertices": vertices, "bounds": bounds, "numbering": numbering}


def _has_side(corners: I32, starts: I32) -> bool:
    """Whether any face has two vertices. Nearly always the first face tells."""
    if len(set(corners[:3].tolist())) != 1:
        return len(corners) > 0
    return bool((corners != corners[starts[:-1]].repeat(np.diff(starts))).any())


def within_limit(bounds: F64x2) -> bool:
    """Whether they are finite, and not too large."""
    return all(abs(value) <= limits.COORDINATE for value in bounds.ravel().tolist())


def _without_gaps(vertices: F64x2, given: Elements) -> Elements:
    """Leave out the points that are NaN, as scanners mark a miss. Refuse any other bad vertex."""
    x, y, z = np.isnan(vertices).T
    gaps = x | y | z
    excused = gaps.copy()
    excused[given.corners] = excused[given.lines] = False
    if len(bad := np.argwhere(~(abs(vertices) <= limits.COORDINATE) & ~excused[:, None])):
        row, axis = bad[0]
        try:
            checks.number(f"{'xyz'[axis]} of vertex {row}", float(vertices[row, axis]))
        except RasterizerError as error:
            raise BadVertexError(error.cause, int(row)) from None
    return _keeping(given, "points", ~gaps[given.points])


def _keeping(elements: Elements, field: str, kept: NDArray[np.bool_]) -> Elements:
    """The elements with only some of their "lines" or "points"."""
    places = topology.starts_of(kept)

    def shortened(section: Section) -> Section:
        run = getattr(section, field)
        change: dict[str, Any] = {field: range(places[run.start], places[run.stop])}
        return section._replace(**change)

    sections = tuple(map(shortened, elements.sections))
    return elements._replace(**{field: getattr(elements, field)[kept]}, sections=sections)


def gathered(whole: Elements, sections: Sequence[Section]) -> tuple[Elements, I32]:
    """The elements of some sections, and the numbers that their faces have in the whole."""

    def gather(runs: list[range]) -> tuple[I32, list[range]]:
        starts, sizes = np.array([(run.start, len(run)) for run in runs], np.int32).T
        places = topology.starts_of(sizes).tolist()
        return topology.ranges(starts, sizes), list(map(range, places, places[1:]))

    faces, face_runs = gather([section.faces for section in sections])
    lines, line_runs = gather([section.lines for section in sections])
    points, point_runs = gather([section.points for section in sections])
    sizes = whole.face_starts[faces + 1] - whole.face_starts[faces]
    runs = zip(sections, face_runs, line_runs, point_runs, strict=True)
    part = Elements(
        whole.corners[topology.ranges(whole.face_starts[faces], sizes)],
        topology.starts_of(sizes),
        whole.lines[lines],
        whole.points[points],
        tuple(s._replace(faces=a, lines=b, points=c) for s, a, b, c in runs),
    )
    return part, faces
