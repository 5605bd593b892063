"""The machine parts that are timed, modelled with OpenCascade and exported as CAD tools do."""

from itertools import product
from pathlib import Path
from typing import Any

from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut, BRepAlgoAPI_Fuse
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox
from OCP.STEPControl import STEPControl_AsIs, STEPControl_Writer
from OCP.StlAPI import StlAPI_Writer

from examples.make_flange import filleted, flange, turned
from rasterizer.readers.brep import silence
from rasterizer.readers.brep_shapes import compound


def write(name: str, stl: Path) -> None:
    """Write a part as an STL file, and as a STEP file beside it."""
    solid = {"link": _link, "flange": flange, "manifold": _manifold}[name]()
    with silence():
        step = STEPControl_Writer()
        step.Transfer(solid, STEPControl_AsIs)
        step.Write(str(stl.with_suffix(".step")))
    BRepMesh_IncrementalMesh(solid, 0.02, False, 0.3)
    mesh = StlAPI_Writer()
    mesh.ASCIIMode = False
    mesh.Write(solid, str(stl))


def _link() -> Any:
    """A bar with rounded corners and two holes."""
    bar = filleted(BRepPrimAPI_MakeBox(60, 20, 6).Shape(), 6, lambda x, y, z: z == 3)
    holes = compound(turned([(4, 0), (4, 6)], x, 10) for x in (12, 48))
    return BRepAlgoAPI_Cut(bar, holes).Shape()


def _manifold() -> Any:
    """A plate with 36 filleted and counterbored ports."""
    places = list(product(range(20, 171, 30), repeat=2))
    plate = filleted(BRepPrimAPI_MakeBox(190, 190, 12).Shape(), 8, lambda x, y, z: z == 6)
    ports = compound(turned([(9, 12), (9, 25), (8, 26)], *place) for place in places)
    part = BRepAlgoAPI_Fuse(plate, ports).Shape()
    part = filleted(part, 3, lambda x, y, z: z == 12 and (x, y) in places)
    bores = compound(turned([(3, 0), (3, 20), (6, 20), (6, 26)], *place) for place in places)
    return BRepAlgoAPI_Cut(part, bores).Shape()
