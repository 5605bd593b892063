"""Tessellating OpenCascade's shapes. Each triangle remembers the CAD face that it came from."""

import logging
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.GCPnts import GCPnts_TangentialDeflection
from OCP.Message import Message, Message_Printer
from OCP.ShapeUpgrade import ShapeUpgrade_UnifySameDomain
from OCP.TopAbs import (
    TopAbs_EDGE,
    TopAbs_FACE,
    TopAbs_REVERSED,
    TopAbs_SHELL,
    TopAbs_VERTEX,
)
from OCP.TopLoc import TopLoc_Location

from rasterizer import limits
from rasterizer.jit.arrays import I32, F64x2, I32x2
from rasterizer.readers.assemblies import Geometry, Run, times
from rasterizer.readers.brep_arrays import arrays_of
from rasterizer.readers.brep_fillets import cut_thin_fillets
from rasterizer.readers.brep_sewing import sewn
from rasterizer.readers.brep_shapes import (
    Shape,
    below,
    faces_of,
    has_surface,
    shape_numbers,
    typed,
)
from rasterizer.readers.kinds import FACE, LINE

# As shares of a part's diagonal. The first is 0.4 pixels when that spans 2,000.
_CHORD_ERROR = 2e-4
_SLACK = 0.05
_ROUNDING = 2.0**-32
# The most that a curve turns in one step, in radians, so that small holes are round too.
_TURN = 0.3

_lock = threading.RLock()


@contextmanager
def silence() -> Iterator[None]:
    """Keep OpenCascade from printing. Its settings are global, so threads take turns."""
    with _lock:
        messenger = Message.DefaultMessenger_s()
        printers = list(messenger.Printers())
        messenger.RemovePrinters(Message_Printer.get_type_descriptor_s())
        try:
            yield
        finally:
            for printer in printers:
                messenger.AddPrinter(printer)


def matrix_of(location: Any) -> F64x2:
    value = location.Transformation().Value
    rows = [[value(row, column) for column in (1, 2, 3, 4)] for row in (1, 2, 3)]
    return np.array([*rows, [0.0, 0.0, 0.0, 1.0]])


def tessellate(shape: Shape, source: object, *, parallel: bool = False) -> Geometry:
    """The triangles of a shape's faces, and polylines along the edges that bound no face.

    parallel: use OpenCascade's pool of threads, which would not survive a fork of the process.
    """
    shape = BRepBuilderAPI_Copy(shape, True, False).Shape()  # The caller's keeps its own triangles.
    size = _diagonal(shape) or 1.0
    curves = [_polyline(edge, size) for edge in below(shape, TopAbs_EDGE, TopAbs_FACE)]
    knows_faces = not _holds_a_mesh(shape)
    shape = sewn(shape, size)
    faces = faces_of(shape)
    labels = _patches(shape, faces)
    cut_thin_fillets(faces, size * _CHORD_ERROR, _TURN, parallel)
    BRepMesh_IncrementalMesh(shape, size * _CHORD_ERROR, False, _TURN, parallel)
    points, triangles, counts = _triangles(faces)
    if missing := np.count_nonzero(counts == 0):
        logging.getLogger("rasterizer").warning(
            "%s: %d of a part's %d faces could not be tessellated (drawing the rest)",
            *(source, missing, len(faces)),
        )
    sizes = np.array([len(curve) for curve in curves], np.int32)
    runs = Run(triangles, FACE), Run(len(points) + np.arange(sizes.sum()), LINE, sizes)
    geometry = Geometry.of(_snapped(np.concatenate([points, *curves]), size), runs)
    patches = np.array(labels, np.int32).repeat(counts)
    return geometry._replace(patches=patches if knows_faces else None)


def _holds_a_mesh(shape: Shape) -> bool:
    """Whether some body is one set of triangles, which does not tell its CAD faces."""
    bodies = map(faces_of, [*below(shape, TopAbs_SHELL), *below(shape, TopAbs_FACE, TopAbs_SHELL)])
    return any(len(faces) == 1 and not has_surface(faces[0]) for faces in bodies)


def _patches(shape: Shape, faces: list[Shape]) -> list[int]:
    """A number for each face, shared by neighbours on one surface, such as a bore's two halves.

    Only the numbers are taken from the merged shape, whose faces may fail to tessellate.
    """
    merging = ShapeUpgrade_UnifySameDomain(shape, False, True, False)
    try:
        merging.Build()
    except Exception:  # OpenCascade's errors have no other base in common.
        return list(range(len(faces)))
    history = merging.History()
    numbers = shape_numbers()
    merged = ((face, history.Modified(face)) for face in faces)
    return [numbers.Add(face if into.IsEmpty() else into.First()) - 1 for face, into in merged]


def _diagonal(shape: Shape) -> float:
    """That of a box round the shape, to within about `_SLACK`.

    A face's exact box takes a search, and all of them take as long as tessellating. So they are
    sought only where a quick box, which is too large, sticks out of what is known.
    """
    box = Bnd_Box()
    for edge in below(shape, TopAbs_EDGE, TopAbs_FACE):
        BRepBndLib.AddOptimal_s(edge, box, False, False)
    for vertex in below(shape, TopAbs_VERTEX):
        box.Add(BRep_Tool.Pnt_s(typed("Vertex", vertex)))
    for face in below(shape, TopAbs_FACE):
        BRepBndLib.Add_s(face, quick := Bnd_Box(), False)
        quick.Add(box)
        if quick.SquareExtent() > (1 + _SLACK) ** 2 * box.SquareExtent():
            BRepBndLib.AddOptimal_s(face, box, False, False)
    return math.sqrt(box.SquareExtent())


def _triangles(faces: list[Shape]) -> tuple[F64x2, I32x2, I32]:
    """The faces' points, their triangles wound anticlockwise from outside, and each one's count."""
    locations = [TopLoc_Location() for _ in faces]
    found = list(map(BRep_Tool.Triangulation_s, faces, locations))
    points, triangles, count = [np.empty((0, 3))], [np.empty((0, 3), np.int32)], 0
    for face, location, (nodes, corners) in zip(faces, locations, arrays_of(found), strict=True):
        if not location.IsIdentity():
            matrix = matrix_of(location)
            nodes = times(nodes, matrix[:3, :3].T) + matrix[:3, 3]
        points.append(nodes)
        corners = corners[:, ::-1] if face.Orientation() == TopAbs_REVERSED else corners
        triangles.append(corners + np.int32(count - 1))
        limits.check_counts(count := count + len(nodes))
    counts = np.array([len(each) for each in triangles[1:]], np.int32)
    return np.concatenate(points), np.concatenate(triangles), counts


def _polyline(edge: Shape, size: float) -> F64x2:
    edge = typed("Edge", edge)
    if BRep_Tool.Degenerated_s(edge) or not BRep_Tool.IsGeometric_s(edge):
        return np.empty((0, 3))
    along = GCPnts_TangentialDeflection(BRepAdaptor_Curve(edge), _TURN, size * _CHORD_ERROR)
    return np.array([along.Value(i + 1).Coord() for i in range(along.NbPoints())]).reshape(-1, 3)


def _snapped(points: F64x2, size: float) -> F64x2:
    """Make the copies of a point exactly equal. Each face keeps its own, in its own frame."""
    cells = np.rint(points / (math.ldexp(_ROUNDING, math.frexp(size)[1]))).astype(np.int64)
    order = np.lexsort(cells.T)
    opens = np.diff(cells[order], axis=0, prepend=cells[order[:1]] - 1).any(axis=1)
    points[order] = points[order[opens]][np.cumsum(opens) - 1]
    return points
