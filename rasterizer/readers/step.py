"""STEP (ISO 10303-21), through OpenCascade."""

from pathlib import Path
from typing import Any, BinaryIO

from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.STEPConstruct import STEPConstruct_ExternRefs

from rasterizer.errors import RasterizerError, printable
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.units import unit_named
from rasterizer.readers import brep, cad, text
from rasterizer.readers.assemblies import decoding


def read(file: BinaryIO, path: Path | None) -> Mesh:
    if "ISO-10303-21" not in text.head(file).upper():
        raise RasterizerError("not a STEP model: it does not begin with 'ISO-10303-21'")
    if b"END-ISO-10303-21" not in text.tail(file, 1 << 16).upper():
        raise RasterizerError("the file is truncated: it does not end with 'END-ISO-10303-21'")
    file.seek(0)
    with brep.silence(), decoding("STEP"):
        reader = STEPCAFControl_Reader()
        for mode in reader.SetGDTMode, reader.SetPropsMode, reader.SetMatMode, reader.SetViewMode:
            mode(False)
        cad.parse(reader, text.pieces(file), "STEP")
        _check(reader.ChangeReader())
        return cad.transfer(
            reader, reader.ChangeReader().WS(), _unit(reader.ChangeReader()), path or "STEP"
        )


def _check(reader: Any) -> None:
    """OpenCascade would go on without what it could not parse, and open any file that is named."""
    if (faults := reader.StepModel().GlobalCheck(True)).HasFailed():
        fault = faults.CFail(1).strip().removeprefix("Undefined Parsing: ")
        raise cad.damaged("STEP", printable(fault[:120]))
    others = STEPConstruct_ExternRefs(reader.WS())
    others.LoadExternRefs()
    if others.NbExternRefs():
        name = text.quoted(others.FileName(1) or "")
        raise RasterizerError(f"it keeps parts in other files, such as {name}: export it as one")


def _unit(reader: Any) -> str:
    """The file's first unit of length. One that has no name here is converted to millimetres."""
    lengths, angles, solid_angles = (
        brep.collection("Sequence_TCollection_AsciiString", "TColStd_SequenceOfAsciiString")
        for _ in range(3)
    )
    reader.FileUnits(lengths, angles, solid_angles)
    return (None if lengths.IsEmpty() else unit_named(lengths.First().ToCString())) or "mm"
