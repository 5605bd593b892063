"""Model a flanged bearing housing with OpenCascade, and write it as flange.stl.

python examples/make_flange.py

It needs the `step` extra. Lengths are millimetres, and Z is up.
"""

from pathlib import Path

from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut, BRepAlgoAPI_Fuse
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace, BRepBuilderAPI_MakePolygon
from OCP.BRepFilletAPI import BRepFilletAPI_MakeFillet
from OCP.BRepGProp import BRepGProp
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeCylinder, BRepPrimAPI_MakeRevol
from OCP.gp import gp_Ax1, gp_Ax2, gp_Dir, gp_Pnt
from OCP.GProp import GProp_GProps
from OCP.StlAPI import StlAPI_Writer
from OCP.TopAbs import TopAbs_EDGE
from OCP.TopExp import TopExp_Explorer
from OCP.TopoDS import TopoDS


def turned(profile, x=0, y=0):
    """The solid that a profile of (radius, z) points sweeps round the upright through (x, y)."""
    outline = BRepBuilderAPI_MakePolygon()
    for radius, z in [(0, profile[0][1]), *profile, (0, profile[-1][1])]:
        outline.Add(gp_Pnt(x + radius, y, z))
    outline.Close()
    face = BRepBuilderAPI_MakeFace(outline.Wire()).Face()
    return BRepPrimAPI_MakeRevol(face, gp_Ax1(gp_Pnt(x, y, 0), gp_Dir(0, 0, 1))).Shape()


def filleted(solid, radius, chosen):
    """Round the edges whose centre of mass `chosen(x, y, z)` accepts."""
    fillet, edges = BRepFilletAPI_MakeFillet(solid), TopExp_Explorer(solid, TopAbs_EDGE)
    while edges.More():
        mass = GProp_GProps()
        BRepGProp.LinearProperties_s(edges.Current(), mass)
        if chosen(*(round(value, 3) for value in mass.CentreOfMass().Coord())):
            fillet.Add(radius, TopoDS.Edge(edges.Current()))
        edges.Next()
    return fillet.Shape()


def flange():
    plate = BRepPrimAPI_MakeBox(gp_Pnt(-35, -27, 0), gp_Pnt(35, 27, 10)).Shape()
    plate = filleted(plate, 10, lambda x, y, z: z == 5)
    plate = filleted(plate, 1.5, lambda x, y, z: z == 10)
    boss = turned([(17, 10), (17, 30.5), (15.5, 32)])
    part = filleted(BRepAlgoAPI_Fuse(plate, boss).Shape(), 4, lambda *at: at == (0, 0, 10))

    # A seat for a 24 mm bearing above a shoulder, a grease hole, and four holes for M5 bolts.
    holes = [
        turned([(9, 0), (8, 1), (8, 16), (12, 16), (12, 31), (13, 32)]),
        BRepPrimAPI_MakeCylinder(gp_Ax2(gp_Pnt(0, 0, 23), gp_Dir(1, 0, 0)), 2.5, 20).Shape(),
    ]
    bolt = [(2.75, 0), (2.75, 6), (5, 6), (5, 10)]
    holes += [turned(bolt, x, y) for x in (-25, 25) for y in (-17, 17)]
    for hole in holes:
        part = BRepAlgoAPI_Cut(part, hole).Shape()
    return part


if __name__ == "__main__":
    part = flange()
    BRepMesh_IncrementalMesh(part, 0.05, False, 0.4)  # Chord error in mm, turn in radians.
    writer = StlAPI_Writer()
    writer.ASCIIMode = False
    writer.Write(part, str(Path(__file__).with_name("flange.stl")))
