"""Joining loose surfaces into bodies."""

from typing import Any

from OCP.BRep import BRep_Tool
from OCP.BRepBuilderAPI import BRepBuilderAPI_Sewing
from OCP.TopAbs import TopAbs_COMPOUND, TopAbs_EDGE, TopAbs_FACE, TopAbs_SOLID
from OCP.TopoDS import TopoDS_Iterator

from rasterizer.readers.brep_shapes import Shape, below, compound, has_surface, shape_numbers, typed

_SEWN_GAP = 2e-5  # Of a part's diagonal.


def sewn(shape: Shape, size: float) -> Shape:
    """The shape with its loose faces joined along their edges, as those of IGES seldom are."""
    bodies: list[Shape] = []
    rest = _open_runs(_open_surfaces(shape, size, bodies), size, bodies)
    if rest:  # Even one is sewn, as a ball or a tube meets itself.
        bodies.append(_sewing(rest, size).SewedShape())
    if not bodies:
        return shape
    # Sewing would drop the faces that have only triangles.
    meshes = [face for face in below(shape, TopAbs_FACE, TopAbs_SOLID) if not has_surface(face)]
    return compound([*below(shape, TopAbs_SOLID), *bodies, *meshes])


def _open_surfaces(shape: Shape, size: float, bodies: list[Shape]) -> list[Shape]:
    """The loose surfaces that are left when each group in `shape` that closes by itself has gone
    to `bodies`. Such a group is a part, and must not be sewn to those that it touches."""
    if shape.ShapeType() != TopAbs_COMPOUND:
        return list(filter(has_surface, below(shape, TopAbs_FACE, TopAbs_SOLID)))
    groups, children = [], TopoDS_Iterator(shape)
    while children.More():
        if faces := _open_surfaces(children.Value(), size, bodies):
            groups.append(faces)
        children.Next()
    rest: list[Shape] = []
    for faces in groups:
        if min(len(groups), len(faces)) > 1 and not (sewing := _sewing(faces, size)).NbFreeEdges():
            bodies.append(sewing.SewedShape())
        else:
            rest += faces
    return rest


def _open_runs(surfaces: list[Shape], size: float, bodies: list[Shape]) -> list[Shape]:
    """Likewise for a flat list, in which programs write one body's faces after another's. A run
    of them may close where each of its edges has been met an even number of times."""
    if len(surfaces) < 2 or not (touching := _sewing(surfaces, size, True)).NbMultipleEdges():
        return surfaces
    numbers, unpaired, start = shape_numbers(), set[int](), 0
    for stop, face in enumerate(surfaces, 1):
        for edge in below(touching.Modified(face), TopAbs_EDGE):
            if not BRep_Tool.Degenerated_s(typed("Edge", edge)):
                unpaired ^= {numbers.Add(edge)}
        if not unpaired and not (sewing := _sewing(surfaces[start:stop], size)).NbFreeEdges():
            bodies.append(sewing.SewedShape())
            start = stop
    return surfaces[start:]


def _sewing(surfaces: list[Shape], size: float, non_manifold: bool = False) -> Any:
    sewing = BRepBuilderAPI_Sewing(size * _SEWN_GAP)
    sewing.SetNonManifoldMode(non_manifold)
    for face in surfaces:
        sewing.Add(face)
    sewing.Perform()
    return sewing
