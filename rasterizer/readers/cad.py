"""What STEP and IGES share: OpenCascade reads them into a document of named, placed shapes."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDocStd import TDocStd_Document
from OCP.TopAbs import TopAbs_FACE, TopAbs_SOLID
from OCP.TopLoc import TopLoc_Location
from OCP.XCAFDoc import XCAFDoc_DocumentTool, XCAFDoc_ShapeTool
from OCP.XCAFPrs import XCAFPrs_DocumentExplorer

from rasterizer import limits
from rasterizer.mesh.units import MILLIMETRES
from rasterizer.readers import brep
from rasterizer.readers.assemblies import Geometry, Instance, damaged
from rasterizer.readers.brep_shapes import Shape, below, compound, shape_numbers

# What OpenCascade and other programs call a shape that nobody named.
_NO_NAME = re.compile(
    r"|NAUO\d*|=>.*|Open CASCADE .*|Next assembly relationship|(?i:none|unnamed)"
    r"|ASSEMBLY|COMPOUND|COMPSOLID|SOLID|SHELL|FACE|WIRE|EDGE|VERTEX"
)
_COPY_NUMBER = re.compile(r"[:.]\d+|-\d+|<\d+>")


def parse(reader: Any, path: Path, format: str) -> None:
    if reader.ReadFile(str(path)).name != "IFSelect_RetDone":
        raise damaged(format, "its syntax is wrong")


def transfer(reader: Any, session: Any, unit: str, source: object) -> list[Instance]:
    """The parts of what a reader has parsed, in `unit`."""
    with _document() as document:
        reader.SetColorMode(False)
        reader.SetLayerMode(False)
        instances = list(_instances(document, unit, source)) if reader.Transfer(document) else []
    if not session.TransferReader().TransientProcess().CheckList(True).IsEmpty(True):
        logging.getLogger("rasterizer").warning(
            "%s: some of its geometry is faulty, and may be missing (drawing the rest)", source
        )
    return instances


@contextmanager
def _document() -> Iterator[Any]:
    document = TDocStd_Document(TCollection_ExtendedString("BinXCAF"))
    XCAFDoc_DocumentTool.SetLengthUnit_s(document, 0.001)  # Its tolerances suit millimetres.
    try:
        yield document
    finally:
        document.Main().Root().ForgetAllAttributes(True)  # They hold each other, and the shapes.


def _instances(document: Any, unit: str, source: object) -> Iterator[Instance]:
    def tessellated(shape: Shape) -> Geometry:
        geometry = brep.tessellate(shape, source, parallel=True)
        return geometry._replace(vertices=geometry.vertices / MILLIMETRES[unit])

    known = shape_numbers()
    geometries: list[Geometry] = []
    loose = defaultdict(list)
    for name, shape in _leaves(document):
        if next(below(shape, TopAbs_SOLID), None) is None:
            loose[name].append(shape)  # Surfaces and curves, to be sewn together.
            continue
        matrix, shape = brep.matrix_of(shape.Location()), shape.Located(TopLoc_Location())
        matrix[:3, 3] /= MILLIMETRES[unit]
        if (number := known.Add(shape)) > len(geometries):
            geometries.append(tessellated(shape))
        yield Instance((name,), geometries[number - 1], matrix)
    for name, shapes in loose.items():
        yield Instance((name,), tessellated(compound(shapes)))


def _leaves(document: Any) -> Iterator[tuple[str, Shape]]:
    """Each placed shape that is no assembly. What has no name takes that of its assembly."""
    explorer, names, count = XCAFPrs_DocumentExplorer(document, 2), [""], 0  # 2: without styles.
    while explorer.More():
        node = explorer.Current()
        shape = XCAFDoc_ShapeTool.GetShape_s(node.RefLabel)
        name = _part_name(_name(node.RefLabel), _name(node.Label))
        if not shape.IsNull() and shape.ShapeType() == TopAbs_FACE and not node.IsAssembly:
            name = ""  # A lone face is no part, whatever its label.
        del names[explorer.CurrentDepth() + 1 :]
        names.append(name or names[-1])
        if not node.IsAssembly and not shape.IsNull():
            limits.check_instances(count := count + 1)
            yield names[-1], shape.Moved(node.Location, False)
        explorer.Next()


def _part_name(product: str, copy: str) -> str:
    """A copy's own name, unless that only counts it. A product's may be a part number."""
    if not copy or copy.isdecimal():
        return product
    suffix = copy.removeprefix(product)
    is_numbered = product and not product.isdecimal() and _COPY_NUMBER.fullmatch(suffix)
    return product if is_numbered else copy


def _name(label: Any) -> str:
    if not label.IsAttribute(TDataStd_Name.GetID_s()):
        return ""
    label.FindAttribute(TDataStd_Name.GetID_s(), attribute := TDataStd_Name())
    name: str = attribute.Get().ToExtString().strip()
    return "" if _NO_NAME.fullmatch(name) else name
