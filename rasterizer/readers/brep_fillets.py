"""Tessellating small fillets round large radii, ahead of the rest of a shape.

Left to itself, OpenCascade gives the larger rim more points than the smaller, and joins the two
with slivers that stand on end. Where an angle limits the steps, both rims get the same. It keeps
those triangles, and their edges, when it comes to the whole shape.
"""

import math
from collections import defaultdict

from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.GeomAbs import GeomAbs_Circle, GeomAbs_Torus
from OCP.IMeshTools import IMeshTools_Parameters
from OCP.TopAbs import TopAbs_EDGE

from rasterizer.readers.brep_shapes import Shape, below, compound, has_surface, shape_numbers, typed

_FINER = 0.85  # Angles come in such steps, so that most fillets of a part share one.


def cut_thin_fillets(faces: list[Shape], error: float, turn: float, parallel: bool) -> None:
    """Chords are within `error` of the surface, and each turns by at most `turn` radians."""
    alike, owners, numbers = defaultdict(list), dict[int, tuple[float, float]](), shape_numbers()
    for face in filter(has_surface, faces):
        if steps := _steps(face, error, turn):
            # An edge that is cut in two ways would open a crack.
            edges = [numbers.Add(edge) for edge in below(face, TopAbs_EDGE)]
            if all(owners.get(edge, steps) == steps for edge in edges):
                owners |= dict.fromkeys(edges, steps)
                alike[steps].append(face)
    for (angle, shortest), some in alike.items():
        settings = IMeshTools_Parameters()
        settings.Deflection, settings.Angle, settings.MinSize = error, angle, shortest
        settings.InParallel = parallel
        BRepMesh_IncrementalMesh(compound(some), settings)


def _steps(face: Shape, error: float, turn: float) -> tuple[float, float] | None:
    """The angle of a step along a thin fillet, and the length of one across it, which that angle
    would make needlessly short. None for any other face."""
    if (surface := BRepAdaptor_Surface(face, False)).GetType() != GeomAbs_Torus:
        return None
    ring, tube, angle = surface.Torus().MajorRadius(), surface.Torus().MinorRadius(), turn
    while (ring + tube) * angle * angle > 8 * error:
        angle *= _FINER
    if angle == turn or (ring - tube) * angle <= tube * turn:
        return None
    curves = (BRepAdaptor_Curve(typed("Edge", edge)) for edge in below(face, TopAbs_EDGE))
    if any(curve.GetType() != GeomAbs_Circle for curve in curves):
        return None
    across = 0.9 * min(tube * turn, math.sqrt(8 * tube * error))
    return angle, float(f"{across:.3g}")
