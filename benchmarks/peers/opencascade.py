"""OpenCascade on a solid: its exact hidden-line removal, and its tessellation of a STEP file."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepLib import BRepLib
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.GCPnts import GCPnts_TangentialDeflection
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt
from OCP.HLRAlgo import HLRAlgo_Projector
from OCP.HLRBRep import HLRBRep_Algo, HLRBRep_HLRToShape
from OCP.ShapeUpgrade import ShapeUpgrade_UnifySameDomain
from OCP.STEPControl import STEPControl_Reader
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE
from OCP.TopExp import TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS

from rasterizer.readers.brep_fillets import cut_thin_fillets

_TURN = 0.3  # Radians between the segments of a curve, at most.


class Curves(NamedTuple):
    """What can be seen of a solid, as compounds of edges in the picture's plane."""

    sharp: Any
    outlines: Any
    tangent: Any
    seams: Any  # Where one surface meets itself. A drawing may have them or not.


def read(path: Path) -> Any:
    reader = STEPControl_Reader()
    if reader.ReadFile(str(path)).name != "IFSelect_RetDone" or not reader.TransferRoots():
        raise RuntimeError(f"OpenCascade cannot read {path.name}")
    return reader.OneShape()


def drawable(shape: Any) -> Any:
    """The shape with its tangent edges marked, and one face for each surface, as a mesh has."""
    (union := ShapeUpgrade_UnifySameDomain(shape)).Build()
    BRepLib.EncodeRegularity_s(whole := union.Shape(), math.radians(1))
    return whole


def visible(
    solid: Any, origin: Sequence[float], back: Sequence[float], right: Sequence[float]
) -> Curves:
    """An orthographic view, from the side that `back` points to."""
    removal = HLRBRep_Algo()
    removal.Add(solid)
    removal.Projector(HLRAlgo_Projector(gp_Ax2(gp_Pnt(*origin), gp_Dir(*back), gp_Dir(*right))))
    removal.Update()
    removal.Hide()
    seen = HLRBRep_HLRToShape(removal)
    return Curves(
        seen.VCompound(), seen.OutLineVCompound(), seen.Rg1LineVCompound(), seen.RgNLineVCompound()
    )


def flattened(compound: Any, chord_error: float) -> NDArray[np.float64]:
    """(n, 2, 2) segments along one of the `Curves`."""
    segments: list[Any] = []
    for edge in _within(compound, TopAbs_EDGE):
        curve = BRepAdaptor_Curve(TopoDS.Edge(edge))
        steps = GCPnts_TangentialDeflection(curve, _TURN, chord_error)
        segments += pairwise(steps.Value(n + 1).Coord()[:2] for n in range(steps.NbPoints()))
    return np.array(segments).reshape(-1, 2, 2)


def triangle_count(shape: Any, chord_error: float) -> int:
    """Tessellate a shape with the calls that we make. The triangles stay inside OpenCascade."""
    faces = [*map(TopoDS.Face, _within(shape, TopAbs_FACE))]
    cut_thin_fillets(faces, chord_error, _TURN, True)
    BRepMesh_IncrementalMesh(shape, chord_error, False, _TURN, True)
    meshes = (BRep_Tool.Triangulation_s(face, TopLoc_Location()) for face in faces)
    return sum(mesh.NbTriangles() for mesh in meshes if mesh is not None)


def _within(shape: Any, kind: Any) -> Iterator[Any]:
    explorer = TopExp_Explorer(shape, kind)
    while explorer.More():
        yield explorer.Current()
        explorer.Next()
