"""Taking OpenCascade's shapes apart, and putting them together."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any

from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.TopAbs import TopAbs_FACE, TopAbs_SHAPE
from OCP.TopExp import TopExp_Explorer
from OCP.TopoDS import TopoDS, TopoDS_Compound

Shape = Any  # A TopoDS_Shape.


def collection(name: str, old_name: str) -> Any:
    """An empty collection. Version 8 renamed them, and CadQuery still comes with version 7."""
    try:
        return getattr(import_module("OCP.collections"), name)()
    except ImportError:
        return getattr(import_module(f"OCP.{old_name.partition('_')[0]}"), old_name)()


def shape_numbers() -> Any:
    """A map whose `Add(shape)` gives each distinct shape a number, from 1."""
    return collection(
        "IndexedMap_TopoDS_Shape_TopTools_ShapeMapHasher", "TopTools_IndexedMapOfShape"
    )


def below(shape: Shape, kind: Any, outside: Any = TopAbs_SHAPE) -> Iterator[Shape]:
    """The shapes of one kind in a shape, except for those within one of the kind `outside`."""
    explorer = TopExp_Explorer(shape, kind, outside)
    while explorer.More():
        yield explorer.Current()
        explorer.Next()


def faces_of(shape: Shape) -> list[Shape]:
    return [typed("Face", face) for face in below(shape, TopAbs_FACE)]


def compound(shapes: Iterable[Shape]) -> Shape:
    whole, builder = TopoDS_Compound(), BRep_Builder()
    builder.MakeCompound(whole)
    for shape in shapes:
        builder.Add(whole, shape)
    return whole


def typed(kind: str, shape: Shape) -> Any:
    return (getattr(TopoDS, kind, None) or getattr(TopoDS, f"{kind}_s"))(shape)


def has_surface(face: Shape) -> bool:
    """A face of tessellated STEP (AP242) has only triangles."""
    return BRep_Tool.Surface_s(typed("Face", face)) is not None
