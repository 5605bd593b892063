"""Polylines as the text of DXF entities. ezdxf would take fifty times as long, one at a time."""

import numpy as np

from rasterizer.drawing.plotting import Polylines
from rasterizer.jit.arrays import I32, F64x2
from rasterizer.mesh.topology import ranges, starts_of
from rasterizer.writers.measure import Measure

_JOINED = 0.05  # In pixels: a polyline whose ends are this near is closed.


def entities(lines: Polylines, page: Measure, layer: str, owner: str, first_handle: int) -> str:
    """An LWPOLYLINE for each, or a POINT for a dot. Their handles count on from the first."""
    points, starts = _corners(lines)
    sizes = np.diff(starts)
    gaps = abs(points[starts[:-1]] - points[starts[1:] - 1]).max(axis=1)
    dots, closed = (sizes == 2) & (gaps == 0), (sizes > 3) & (gaps < _JOINED)
    places = (points * page.pixel * (1, -1) + (0, page.size[1])).round(page.decimals + 2)
    places = np.delete(places, starts[1:][dots | closed] - 1, axis=0)
    sizes -= dots | closed

    def template(size: int, is_closed: int) -> str:
        common = f"  5\n%X\n330\n{owner}\n100\nAcDbEntity\n  8\n{layer.replace('%', '%%')}\n100\n"
        if size == 1:
            return f"  0\nPOINT\n{common}AcDbPoint\n 10\n%r\n 20\n%r\n 30\n0.0\n"
        head = f"  0\nLWPOLYLINE\n{common}AcDbPolyline\n 90\n{size}\n 70\n{is_closed}\n"
        return head + " 10\n%r\n 20\n%r\n" * size

    forms = (2 * sizes + closed).tolist()
    templates = {form: template(*divmod(form, 2)) for form in set(forms)}
    handles = range(first_handle, first_handle + len(sizes))
    values = np.insert(places.ravel().astype(object), 2 * starts_of(sizes)[:-1], handles)
    return "".join(map(templates.__getitem__, forms)) % tuple(values.tolist())


def _corners(lines: Polylines) -> tuple[F64x2, I32]:
    """The points in the order of plotting, without those that lie on a straight way, and where
    each polyline's start."""
    pairs, firsts = lines.pairs[lines.firsts[0] : lines.firsts[-1]], lines.firsts - lines.firsts[0]
    tails, heads = lines.points[:, :2][pairs.T]
    (x, y), (next_x, next_y) = (heads - tails).T, np.roll(heads - tails, -1, axis=0).T
    turns = abs(x * next_y - y * next_x) >= 1e-9 * (x * next_x + y * next_y)
    turns[firsts[1:] - 1] = True
    bounds = starts_of(turns)[firsts]
    points = np.insert(heads[turns], bounds[:-1], tails[firsts[:-1]], axis=0)
    bounds += np.arange(len(bounds), dtype=np.int32)
    start, stop = bounds[lines.visits >> 1], bounds[(lines.visits >> 1) + 1]
    # A chain that is run backward counts up from minus its last point's place.
    order = abs(ranges(np.where(lines.visits & 1, 1 - stop, start), stop - start))
    return points[order], starts_of(stop - start)
